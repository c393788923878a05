//! The values of sums of games, from text to text.
//!
//! ```
//! use foregone_engine::{Catalog, Job, partizan::OutcomeClass, values::Calculator};
//!
//! let calculator = Calculator::new(&Catalog::standard(), &Job::new(None)?);
//! let sum = calculator.sum(&["domineering:2x3", "toads t.f", "1/2"], true)?;
//! assert_eq!(sum.value.as_deref(), Some("{5/2*|*}"));
//! assert_eq!(sum.outcome_class, OutcomeClass::Left);
//! let left = sum.winning_moves.and_then(|moves| moves.left).unwrap();
//! assert_eq!(left.name.as_deref(), Some("b1b2"));
//! # Ok::<(), foregone_engine::Error>(())
//! ```

mod calculator;
mod evaluation;
mod refusals;
mod terms;

pub use calculator::{Calculator, MAX_TERMS};
pub use evaluation::{Evaluation, TermValue, WinningMove, WinningMoves};
