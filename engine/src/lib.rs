//! Solves games completely, stores the results as tables, and answers from them. It never prints.
//!
//! ```
//! # use foregone_engine::{Catalog, Detail, Folder, Job, Options, Outcome};
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path();
//! let game = Catalog::standard().open("hex:4")?;
//! let folder = Folder::new(path);
//! folder.solve(&game, &game.label(&Options::default())?, &Job::new(None)?)?;
//! let answer = folder.book(&game)?.lookup("b3 c2", Detail::Moves)?;
//! assert_eq!(answer.verdict.outcome, Outcome::Win);
//! # Ok::<(), foregone_engine::Error>(())
//! ```
//!
//! This crate is a facade. [`rules`], [`table`], [`job`], [`methods`], [`entry`] and [`kit`] are
//! the core, and each uses only those before it. Each of the [`games`] is a crate that uses the
//! core alone, and has a cargo feature.

pub mod catalog;
pub mod survey;
pub mod values;

pub use catalog::Catalog;
/// # Example
///
/// ```
/// let game = foregone_engine::Catalog::standard().open("hex:3")?;
/// let played = game.play("start", "b2")?;
/// assert_eq!(game.view(&played.next)?.moves.len(), 8);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
#[doc(inline)]
pub use entry::AnyGame;
/// # Example
///
/// ```
/// # use foregone_engine::{Catalog, Detail, Folder, Job, Options};
/// # let scratch = tempfile::tempdir().unwrap();
/// # let path = scratch.path();
/// let game = Catalog::standard().open("hex:2")?;
/// # let label = game.label(&Options::default())?;
/// # let table = Folder::new(path).solve(&game, &label, &Job::new(Some(1))?)?.table;
/// let book = game.book(vec![table])?;
/// let answer = book.lookup("start", Detail::Moves)?;
/// assert_eq!(Vec::from_iter(answer.winning_moves()), ["b1", "a2"]);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
#[doc(inline)]
pub use entry::Book;
/// # Example
///
/// ```
/// # use foregone_engine::{Catalog, Folder, Job, Options};
/// # let scratch = tempfile::tempdir().unwrap();
/// # let path = scratch.path();
/// let folder = Folder::new(path);
/// let game = Catalog::standard().open("hex:3")?;
/// let label = game.label(&Options::default())?;
/// let job = Job::new(Some(1))?;
/// assert!(folder.solve(&game, &label, &job)?.built);
/// // The second time, the table is there already.
/// assert!(!folder.solve(&game, &label, &job)?.built);
/// assert_eq!(folder.book(&game)?.tables().len(), 1);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
#[doc(inline)]
pub use entry::Folder;
/// # Example
///
/// ```
/// # use foregone_engine::{Catalog, Job, Outcome};
/// let game = Catalog::standard().open("hex:5")?;
/// let job = Job::new(None)?;
/// let mut searcher = game.book(Vec::new())?.searcher(None, &job)?;
/// assert_eq!(searcher.prove("a1", false, &job)?.verdict.outcome, Outcome::Win);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
#[doc(inline)]
pub use entry::Searcher;
pub use entry::{Answer, Detail, Options};
pub use foregone_core::{entry, job, kit, rules, table};
#[cfg(feature = "matrix")]
pub use foregone_matrix as matrix;
pub use foregone_partizan as partizan;
pub use job::Job;
pub use rules::{Error, Outcome, Result};
pub use table::Table;

/// Ways to solve a game, and to read the tables that they write.
pub mod methods {
    pub use foregone_core::methods::*;
    pub use foregone_diagram as diagram;
}

/// The built-in games. Each can be had by name from a [`Catalog`]; some can also be asked with
/// their own types.
pub mod games {
    #[cfg(feature = "bridge")]
    pub use foregone_bridge as bridge;
    #[cfg(feature = "chomp")]
    pub use foregone_chomp as chomp;
    #[cfg(feature = "connect4")]
    pub use foregone_connect4 as connect4;
    #[cfg(feature = "domineering")]
    pub use foregone_domineering as domineering;
    #[cfg(feature = "graph")]
    pub use foregone_graph as graph;
    #[cfg(feature = "heaps")]
    pub use foregone_heaps as heaps;
    #[cfg(feature = "hex")]
    pub use foregone_hex as hex;
    #[cfg(feature = "hive")]
    pub use foregone_hive as hive;
    #[cfg(feature = "pawns")]
    pub use foregone_pawns as pawns;
    #[cfg(feature = "poset")]
    pub use foregone_poset as poset;
    #[cfg(feature = "positional")]
    pub use foregone_positional as positional;
    #[cfg(feature = "slide")]
    pub use foregone_slide as slide;
    #[cfg(feature = "toads")]
    pub use foregone_toads as toads;
}
