//! Ways to solve a game, and to read what they wrote. No method names a game.

pub(crate) mod audit;
mod statistics;
pub(crate) mod diagram;
pub(crate) mod grundy;
pub(crate) mod numbered;
pub(crate) mod retrograde;
pub(crate) mod sample;
pub mod search;
mod solver;
pub mod sweep;

pub use audit::Audit;
pub use statistics::{Statistics, Count};
pub use num_bigint::BigUint;
pub(crate) use solver::{Listing, Population, Reader, Shortcuts, Solver, Theory, step_values};
