//! Solves games completely, stores the results as tables, and answers from them. It never prints.
//!
//! ```
//! # use foregone_engine::{Catalog, Detail, Folder, Job, Options, Outcome};
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path();
//! let (game, folder) = (Catalog::standard().open("hex:4")?, Folder::new(path));
//! folder.solve(&game, &game.label(&Options::default())?, &Job::new(None)?)?;
//! let answer = folder.book(&game)?.lookup("b3 c2", Detail::Moves)?;
//! assert_eq!(answer.verdict.outcome, Outcome::Win);
//! # Ok::<(), foregone_engine::Error>(())
//! ```
//!
//! Each module uses only those before it: [`rules`], [`table`], [`job`], [`methods`], [`entry`], [`games`], [`catalog`].

pub mod catalog;
pub mod entry;
pub mod games;
pub mod job;
pub mod matrix;
pub mod methods;
pub mod rules;
pub mod table;

pub use catalog::Catalog;
pub use entry::{Answer, AnyGame, Book, Detail, Folder, Options, Searcher};
pub use job::Job;
pub use rules::{Error, Outcome, Result};
pub use table::Table;
