//! Method 3: forward proof from one position, in parallel, over an exact table of bounded size.
//!
//! [`AlphaBeta`] proves any game whose play must end, scores included; a [`Guide`] gives it keys and sound shortcuts.
//! A game that is only won or lost, and whose proofs can refute other moves, does better by proof-number search.
//! A puzzle is solved by iterative deepening.

mod alpha_beta;
mod archive;
mod deepening;
mod guide;
mod proof_numbers;
mod provable;
mod prover;
mod shelf;
mod table;
mod worker;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;

pub use alpha_beta::{AlphaBeta, MAX_PLIES};
pub use archive::{Archive, Knowledge, Pieces, senseless};
pub use deepening::{Deepening, Descent, Reach, WAYS};
pub use guide::{Bounds, ByKey, ByText, Guide};
pub use proof_numbers::Search;
pub use provable::{Child, Expansion, Numbers, Provable, Proved};
pub use prover::{Abilities, Controls, Proofs, Prover};
pub use shelf::TableSource;
pub use table::{SHARDS, Table};

/// What a search has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// Positions whose moves were looked at.
    pub expanded: u64,
    /// Positions that a solved table settled.
    pub table_hits: u64,
}

impl Work {
    /// The work done since `earlier` was read.
    pub fn since(self, earlier: Work) -> Work {
        Work {
            expanded: self.expanded - earlier.expanded,
            table_hits: self.table_hits - earlier.table_hits,
        }
    }
}

/// [`Work`] as the threads add to it.
#[derive(Default)]
struct Counters {
    expanded: AtomicU64,
    table_hits: AtomicU64,
}

impl Counters {
    fn read(&self) -> Work {
        Work {
            expanded: self.expanded.load(Relaxed),
            table_hits: self.table_hits.load(Relaxed),
        }
    }
}
