//! The sweep: retrograde analysis for any game. It shares no solving code with the decision
//! diagrams, so each method checks the other.
//!
//! A *tier* is a set of positions that play never returns to once it has left. [`Sweep`] finds the
//! reachable positions forwards, as sorted keys, and [`IndexedSweep`] takes them from a perfect
//! index. Both then back the values up from the last tier to the first. [`PuzzleSweep`] solves a
//! puzzle by breadth-first search from its goal.
//!
//! Keys and values are held in small compressed blocks, which go to disk when they outgrow the
//! memory budget. Each key belongs to one rank (process) of the job, so no rank holds the whole
//! game. `shuffle` moves keys between ranks, to write the table or to resume on other ranks.
//!
//! # Build time
//!
//! Only the loops over positions are generic over the game. They are in `adapter`, behind the
//! object-safe traits of `space`, which take a batch of keys at a time. Everything else sees only
//! keys and values, and `kernel` compiles it in this crate, once for each width of key. Code that
//! is generic over the game must reach it through `kernel` or through a function with no type
//! parameters, or every game's crate will compile it again.

mod adapter;
mod backward;
mod blob;
mod budget;
mod closure;
mod codec;
mod cycles;
mod draft;
mod entries;
mod forward;
mod gather;
mod indexed;
mod indexed_table;
mod kernel;
mod keyed;
pub mod layers;
mod merge;
mod probe;
mod puzzle;
mod reachable;
mod redeal;
mod settings;
mod shuffle;
mod sorted_table;
mod space;
mod tally;
mod unmoves;
mod window;
mod witness;
mod work;

pub use cycles::{cycle_bytes, solve_cycles};
pub use indexed::{Index, IndexTier, Indexed, IndexedSweep};
pub use kernel::Key;
pub use keyed::Keyed;
pub use puzzle::{Puzzle, PuzzleSweep};
pub use reachable::Sweep;

/// The name of this method.
pub const METHOD: &str = "sweep";
