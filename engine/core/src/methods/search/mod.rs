//! Proves one position by forward search, in parallel, within a bounded amount of memory.
//!
//! There are three searches to build on, and a way to write another:
//!
//! | the game | implement | and use |
//! |---|---|---|
//! | any whose play must end, with or without scores | [`Guide`] | [`AlphaBeta`] |
//! | won or lost, where one proof can refute many moves | [`Provable`] | [`Search`] (df-pn) |
//! | a one-player puzzle | [`Descent`] | [`Deepening`] (IDA*) |
//! | anything else | [`Prover`] and [`Proofs`] | a [`TranspositionTable`], if it helps |
//!
//! A [`Prover`] is what a game's `Entry` takes. [`AlphaBeta`] is one already. [`Search`] and
//! [`Deepening`] work on their own kinds of position, so a game wraps them in a [`Proofs`] that
//! converts its positions and moves. Every prover gets progress reports, time limits, checkpoints
//! and solved tables at its leaves from the caller, through [`Controls`].
//!
//! A prover or a guide declares what users may set in its `settings`, and gets their values in
//! [`Proofs::configure`] or [`Guide::configure`].
//!
//! This guide gives alpha-beta a key, and tells it that the game has no scores:
//!
//! ```
//! use foregone_core::{
//!     methods::search::{AlphaBeta, Bounds, Controls, Guide, Prover},
//!     rules::{Game, Step, Value},
//! };
//!
//! /// Take one or two tokens from a heap. The last player to move wins.
//! #[derive(Clone)]
//! struct Tokens;
//!
//! impl Game for Tokens {
//!     type Position = u32;
//!     type Move = u32;
//!
//!     fn start(&self) -> Option<u32> {
//!         None
//!     }
//!
//!     fn end(&self, heap: &u32) -> Option<Value> {
//!         (*heap == 0).then_some(Value::after(-1, 0))
//!     }
//!
//!     fn moves(&self, heap: &u32, mut each: impl FnMut(u32)) {
//!         for taken in 1..=2.min(*heap) {
//!             each(taken);
//!         }
//!     }
//!
//!     fn play(&self, heap: &u32, taken: u32) -> Step<u32> {
//!         Step::turn(heap - taken)
//!     }
//! }
//!
//! #[derive(Clone)]
//! struct ByHeap;
//!
//! impl Guide<Tokens> for ByHeap {
//!     type Key = u32;
//!
//!     const ENCODING: &'static str = "bounds-by-heap/1";
//!
//!     fn key(&self, _: &Tokens, heap: &u32) -> Option<u32> {
//!         Some(*heap)
//!     }
//!
//!     fn bounds(&self, _: &Tokens, _: &u32) -> Bounds {
//!         Bounds::within(1)
//!     }
//! }
//!
//! let proofs = AlphaBeta(ByHeap).open(&Tokens, 1 << 20, 1);
//! let (value, taken) = proofs.prove(&20, &Controls::default())?.unwrap();
//! assert_eq!(value.margin, 1);
//! assert_eq!(taken, 2);
//! # Ok::<(), foregone_core::rules::Error>(())
//! ```

mod alpha_beta;
mod archive;
mod deepening;
mod guide;
mod proof_numbers;
mod provable;
mod prover;
mod transposition;
mod tuning;

pub use alpha_beta::{AlphaBeta, MAX_PLIES};
pub use archive::{Archive, Knowledge, Pieces, invalid_record};
pub use deepening::{Deepening, Descent, Reach, WAYS};
pub use guide::{Bounds, ByKey, ByText, Guide};
pub use proof_numbers::Search;
pub use provable::{Child, Expansion, Numbers, Provable, Proved};
pub use prover::{Abilities, Controls, Probe, Proofs, Prover, TableSource, Work};
pub use transposition::{SHARDS, TranspositionTable};
pub use tuning::cache_setting;
