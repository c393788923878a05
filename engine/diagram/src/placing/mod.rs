//! The diagram method for games in which Black and White take turns to put a stone on an empty
//! cell. With [gravity](StoneBoard::HAS_GRAVITY), it must be the lowest empty cell of a column.
//!
//! A word gives the colour of each cell, and the constants rise from White's best value to Black's.
//! Black is [`Side::First`](foregone_core::rules::Side::First).
//!
//! There are two levels:
//!
//! - A game implements [`StoneBoard`] and [`StoneGame`], and registers [`StoneSolver`]. That gives
//!   it tables, checkpoints, lookups, statistics and a proof of its tables.
//! - Under that, [`Placing`] describes one function to the recursion, which knows nothing of
//!   positions and is compiled once for all games.
//!
//! `docs/diagrams.md` explains the recursion, and `examples/stones` is a whole game.

mod arrangement;
mod branch;
mod builder;
mod count;
mod finder;
mod game;
mod gravity;
mod mirror;
mod proof;
mod reader;
mod region;
mod rules;
mod solver;
mod steps;
mod stride;
mod subgame;
mod table;

pub use branch::{Branch, Pair};
pub use builder::{AnySet, Builder};
pub use count::{Balanced, Leaf, count_classes};
pub use game::{Estimate, Question, StoneGame};
pub use gravity::{Columns, Reachable};
pub use region::{Region, StoneBoard};
pub use rules::Placing;
pub use solver::StoneSolver;
pub use table::{Root, StoneTable};
