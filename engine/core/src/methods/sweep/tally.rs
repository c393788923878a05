//! Counts positions by result, for a table's statistics.

use serde::{Deserialize, Serialize};

use crate::{
    methods::{Count, Statistics},
    rules::{Outcome, Verdict},
};

/// The section of a table that holds its counts, as JSON.
pub const SECTION: &str = "census";

/// A verdict, and whether the game is over, in a form that both JSON and postcard can store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kind {
    outcome: Outcome,
    score: Option<i32>,
    distance: Option<u32>,
    finished: bool,
}

impl Kind {
    #[inline(always)]
    pub fn new(verdict: Verdict, finished: bool) -> Kind {
        Kind {
            outcome: verdict.outcome,
            score: verdict.score,
            distance: verdict.distance,
            finished,
        }
    }

    fn verdict(self) -> Verdict {
        Verdict {
            outcome: self.outcome,
            score: self.score,
            distance: self.distance,
        }
    }
}

/// Positions, counted by result.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The number of entries stored.
    pub keys: u64,
    /// The number of positions, with symmetric ones counted separately.
    pub covered: u64,
    /// The most positions that share an entry.
    pub most_twins: u64,
    /// The number of positions of each kind, sorted by kind.
    pub counts: Vec<(Kind, u64)>,
}

impl Tally {
    /// The index of a kind in `counts`. A kind that is missing is added.
    pub fn row(&mut self, kind: Kind) -> usize {
        match self.counts.binary_search_by_key(&kind, |row| row.0) {
            Ok(row) => row,
            Err(row) => {
                self.counts.insert(row, (kind, 0));
                row
            }
        }
    }

    pub fn add(&mut self, other: &Tally) {
        self.keys += other.keys;
        self.covered += other.covered;
        self.most_twins = self.most_twins.max(other.most_twins);
        for &(kind, positions) in &other.counts {
            let row = self.row(kind);
            self.counts[row].1 += positions;
        }
    }

    /// Takes away positions that were added.
    pub fn remove(&mut self, other: &Tally) {
        self.keys -= other.keys;
        self.covered -= other.covered;
        for &(kind, positions) in &other.counts {
            let row = self.row(kind);
            self.counts[row].1 -= positions;
        }
    }

    pub fn statistics(&self, population: String) -> Statistics {
        let count = |&(kind, positions): &(Kind, u64)| (kind.verdict(), positions.into());
        let finished = self.counts.iter().filter(|(kind, _)| kind.finished);
        Statistics {
            finished: Count::list(finished.map(count)),
            ..Statistics::new(population, self.counts.iter().map(count))
        }
    }
}
