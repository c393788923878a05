//! A game together with its methods: text in, data out.
//!
//! An [`Entry`] joins a game's rules to its solvers and its search. [`Entry::erase`] hides the
//! game's types in an [`AnyGame`], and a [`Family`] makes one of those from a name.
//!
//! A lookup has three layers:
//!
//! 1. A [`Folder`] finds and builds tables.
//! 2. A [`Book`] holds one game's tables, and chooses the one that covers a position.
//! 3. A table's [`Reader`](crate::methods::Reader) gives the position's value.
//!
//! A [`Searcher`] proves what a book does not cover, and keeps what it has proved as a table. An [`Oracle`] is a book that takes the game's
//! own positions in place of text.
//!
//! Generic code is compiled again for every game, so almost nothing here is generic. The module
//! `dynamic` declares a game's traits without its types, `adapter` implements them for any game,
//! and the rest is written against `dynamic`.

mod adapter;
mod answer;
mod any_game;
mod arrays;
mod book;
mod by_ply;
mod checkpoint;
mod dynamic;
mod export;
mod family;
mod files;
mod find;
mod folder;
mod found;
mod kept;
mod known;
mod lock;
mod natural_move;
mod open_table;
mod oracle;
mod redundancy;
mod removal;
mod report;
mod review;
mod searcher;
mod sharing;
mod ticker;
mod typed;
mod view;

pub use answer::{Answer, Basis, Detail, MoveAnswer};
pub use any_game::{AnyGame, Options};
pub use arrays::{ArrayShape, Arrays, Boards, Tensor};
pub use book::Book;
pub use export::{Filter, Folds, MAX_FOLDS, MAX_SAMPLE};
pub use family::{Family, Request};
pub use files::{Files, GameFile};
pub use find::{Findings, Order, Query};
pub use folder::{Folder, Solution, Unfinished, Workspace};
pub use oracle::Oracle;
pub use report::{Block, Example, Finding, Report};
pub use review::{Mistake, Review};
pub use searcher::{Keeping, Searcher, Wanted};
pub use typed::Entry;
pub use view::{Played, View};
