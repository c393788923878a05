//! What turns the search into a Hex solver.
//!
//! Three facts are used throughout. A full board has exactly one winner. An extra stone never hurts its owner. And a
//! position's *carrier* is a set of empty cells such that the winner still wins if the loser is given all the others.

mod advice;
mod bits;
mod board;
mod circuit;
mod connections;
mod features;
mod haste;
mod inferior;
mod link;
mod mustplay;
mod network;
mod node;
mod ring;
mod solver;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod training;

use super::bitboard::Bitboard;
use bits::Cell;
use board::{Board, Colour, Position};
pub use solver::HexProver;
