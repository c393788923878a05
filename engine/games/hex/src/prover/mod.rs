//! The Hex knowledge that the proof-number search uses: inferior cells, virtual connections, earlier
//! proofs, and a network that orders moves.
//!
//! Three facts are used throughout. A full board has exactly one winner. An extra stone never hurts
//! its owner. And a position's *carrier* is a set of empty cells such that the winner still wins if
//! the loser is given all the others.

mod block;
mod board;
mod cell_set;
mod circuit;
mod connections;
#[cfg(any(test, feature = "training"))]
mod examples;
mod features;
mod inferior;
mod lessons;
mod link;
mod lookahead;
mod must_play;
mod network;
mod node;
mod ring;
mod settings;
mod shortest_win;
mod solver;
mod steps;
mod switches;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "training"))]
pub mod training;
mod vectors;

pub use solver::HexProver;
