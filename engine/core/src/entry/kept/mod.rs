//! Tables of what searches have proved.
//!
//! There are two kinds, in one format. *Kept proofs* hold whatever searches of a game have found,
//! and grow with each. An *opening book* holds every position up to some number of plies from the
//! start, and is the same however it was built.
//!
//! Positions are kept by their text, so any game that can be searched has both kinds, and none of
//! this is compiled again for each game.

mod audit;
mod file;
mod hints;
mod keeper;
mod leaves;
mod listing;
mod reader;
mod solver;
mod tree;

pub use hints::restore as restore_hints;
pub use keeper::{Keeper, SLOW_SEARCH};
pub use solver::solvers;
