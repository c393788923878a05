//! A game with its chosen methods. Its types are erased here, once: from [`AnyGame`] on it is text in, data out.

mod answer;
mod any_game;
mod book;
mod export;
mod family;
mod files;
mod folder;
mod journal;
mod lock;
mod oracle;
mod order;
mod report;
mod review;
mod searcher;
mod source;
mod typed;
mod view;

pub use answer::{Answer, Basis, Detail, MoveAnswer};
pub use any_game::{AnyGame, Options};
pub use book::Book;
pub use export::{Filter, MAX_SAMPLE};
pub use family::{Family, Request};
pub use files::{Files, GameFile};
pub use folder::{Folder, Solution, Unfinished};
pub use oracle::Oracle;
pub use report::{Block, Example, Finding, Report};
pub use review::{Mistake, Review};
pub use searcher::Searcher;
pub use typed::Entry;
pub use view::{Played, View};
