//! Methods of solving a game, and of reading the tables that they write. No method names a game.
//!
//! | module | what it does |
//! |---|---|
//! | `diagram`, in its own crate | Stores a game's value function as a multi-valued decision diagram. |
//! | [`sweep`] | Retrograde analysis of any game whose positions have keys or an index. |
//! | [`search`] | Proves single positions, by alpha-beta, proof-number search or IDA*. |
//! | [`grundy`] | Sprague-Grundy values of heap games, and their periods. |
//! | [`retrograde`] | Retrograde analysis of a graph whose moves are all listed. |
//! | [`numbered`] | A ready-made table and reader, for a solver that numbers its positions. |
//! | [`audit`] | Checks a table's values against the rules. |
//! | [`sample`] | Lists a table's positions, or draws a uniform sample of them. |
//!
//! A new method implements [`Solver`], which opens its tables as a [`Reader`].

pub mod audit;
mod audit_report;
mod finder;
pub mod grundy;
pub mod numbered;
pub mod retrograde;
pub mod sample;
mod saved;
pub mod search;
mod solver;
mod statistics;
pub mod sweep;

pub use audit_report::Audit;
pub use finder::{Finder, Pattern, Visitor};
pub use num_bigint::BigUint;
pub use saved::SavedSection;
pub use solver::{Listing, Population, Reader, Shortcuts, Solver, Theory, step_values};
pub use statistics::{Count, PlyCounts, Statistics};
