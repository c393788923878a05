//! Ways to solve a game, and to read what they wrote. No method names a game.

pub mod audit;
pub mod diagram;
pub mod grundy;
pub mod numbered;
pub mod retrograde;
pub mod sample;
pub mod search;
mod solver;
mod statistics;
pub mod sweep;

pub use audit::Audit;
pub use num_bigint::BigUint;
pub use solver::{Listing, Population, Reader, Shortcuts, Solver, Theory, step_values};
pub use statistics::{Count, Statistics};
