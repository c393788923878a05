//! Counts positions by result, for a table's census.

use serde::{Deserialize, Serialize};

use crate::{
    methods::{Count, Statistics},
    rules::{Outcome, Verdict},
};

/// A verdict, and whether the game is over, in a form that every format can store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kind {
    outcome: Outcome,
    score: Option<i32>,
    distance: Option<u32>,
    finished: bool,
}

impl Kind {
    #[inline(always)]
    pub fn new(
        Verdict {
            outcome,
            score,
            distance,
        }: Verdict,
        finished: bool,
    ) -> Kind {
        Kind {
            outcome,
            score,
            distance,
            finished,
        }
    }
}

/// Positions by result. In a table it is the section `census`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Entries stored.
    pub keys: u64,
    /// Positions, with symmetries unfolded.
    pub covered: u64,
    /// The most positions that share an entry.
    pub most_twins: u64,
    /// Sorted by kind.
    pub counts: Vec<(Kind, u64)>,
}

impl Tally {
    pub fn row(&mut self, kind: Kind) -> usize {
        self.counts
            .binary_search_by_key(&kind, |row| row.0)
            .unwrap_or_else(|place| {
                self.counts.insert(place, (kind, 0));
                place
            })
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

    pub fn statistics(&self, population: String) -> Statistics {
        let count = |&(
            Kind {
                outcome,
                score,
                distance,
                ..
            },
            positions,
        ): &(Kind, u64)| {
            (
                Verdict {
                    outcome,
                    score,
                    distance,
                },
                positions.into(),
            )
        };
        let finished = Count::list(self.counts.iter().filter(|row| row.0.finished).map(count));
        Statistics {
            finished,
            ..Statistics::new(population, self.counts.iter().map(count))
        }
    }
}
