//! Games with gravity, in which only the lowest empty cell of a column may be filled.
//!
//! The word reads each column from the bottom up. Every cell above an empty one is empty too, so
//! the first empty cell is a column's last letter. Every word is then a possible colouring, and no
//! node is spent on cells that can hold nothing.

mod columns;
mod first_columns;
mod listing;
mod one_move;
mod reachable;
mod steps;
mod subgame;
mod tally;

pub use columns::Columns;
pub(super) use listing::Stacks;
pub(super) use one_move::{Direction, OneMove};
pub use reachable::Reachable;
pub(super) use steps::{GravityGame, shape};
