//! Counts a table of values by result, and gives the facts of its sequence.

use foregone_core::{
    job::Job,
    methods::{Statistics, grundy::Grid},
    rules::{Result, Value, Verdict, text::grouped},
};
use rustc_hash::FxHashMap;

use super::{rules::Heaps, value_table::ValueTable};

/// The values of this many heaps are shown.
const SHOWN: u64 = 40;
/// With more different distances than this, the counts leave them out: each of 2^31 heaps may have
/// its own.
const MOST_DISTANCES: usize = 10_000;

type Facts = serde_json::Map<String, serde_json::Value>;

/// Positions counted by their result for the mover.
#[derive(Clone, Copy, Default)]
struct Counts {
    lost: u64,
    won: u64,
}

impl Counts {
    #[inline]
    fn add(&mut self, value: u32, positions: u64) {
        if value == 0 {
            self.lost += positions;
        } else {
            self.won += positions;
        }
    }
}

#[derive(Default)]
struct Tally {
    total: Counts,
    /// The counts for each distance, while the table has few enough distances.
    by_distance: Option<FxHashMap<u32, Counts>>,
    greatest_value: u32,
    /// The first place that has the greatest value.
    greatest_place: u64,
}

impl ValueTable {
    /// Counts the positions of the game by result.
    pub fn count(&self, job: &Job) -> Result<Statistics> {
        let largest = self.extent()?;
        let mut facts = Facts::new();
        let mut tally = Tally {
            by_distance: self.plies.is_some().then(FxHashMap::default),
            ..Tally::default()
        };
        self.table.expect_scan();
        let population = if self.game.is_pair() {
            self.count_pairs(&mut tally, largest, job)?;
            format!(
                "the pairs of heaps from 0 to {}, in both orders",
                grouped(largest)
            )
        } else {
            facts = self.count_heaps(&mut tally, largest, job)?;
            format!("the single heaps from 0 to {}", grouped(largest))
        };
        if !self.game.misere {
            facts.insert("largest_grundy".into(), tally.greatest_value.into());
        }
        let mut rows = Vec::new();
        let mut add_rows = |plies: Option<u32>, counts: Counts| {
            for (wins, positions) in [(false, counts.lost), (true, counts.won)] {
                let value = Value {
                    plies,
                    ..Heaps::result(wins)
                };
                rows.push((Verdict::of(value), positions.into()));
            }
        };
        if let Some(by_distance) = tally.by_distance {
            for (plies, counts) in by_distance {
                add_rows(Some(plies), counts);
            }
        } else {
            add_rows(None, tally.total);
        }
        Ok(Statistics {
            facts,
            ..Statistics::new(population, rows)
        })
    }

    fn count_pairs(&self, tally: &mut Tally, largest: u64, job: &Job) -> Result<()> {
        for y in 0..=largest {
            job.check_stopped()?;
            for x in 0..=y {
                let orders = if x == y { 1 } else { 2 };
                self.add(tally, Grid::index(x, y), orders)?;
            }
        }
        Ok(())
    }

    /// Counts the single heaps, and returns the facts about their sequence.
    fn count_heaps(&self, tally: &mut Tally, largest: u64, job: &Job) -> Result<Facts> {
        // Without distances, each heap of the period is counted for all that repeat it.
        let period = if self.plies.is_none() {
            self.period
        } else {
            None
        };
        let end = period
            .map_or(u64::MAX, |period| period.end())
            .min(largest + 1);
        let stride = period.map_or(0, |period| period.period);
        let mut last_lost = None;
        for heap in 0..end {
            job.check_stopped()?;
            let heaps = period.map_or(1, |period| period.unfolded(heap, largest));
            if self.add(tally, heap, heaps)? == 0 {
                last_lost = last_lost.max(Some(heap + (heaps - 1) * stride));
            }
        }

        let mut facts = Facts::new();
        // A larger table may know the period, but the same question must get the same answer from
        // any table.
        if let Some(period) = self.period
            && self.period_evidence() <= Some(largest + 1)
        {
            facts.insert("period".into(), period.period.into());
            facts.insert("preperiod".into(), period.preperiod.into());
        }
        if let Some(heap) = last_lost {
            facts.insert("last_losing_heap".into(), heap.into());
        }
        if !self.game.misere {
            let first = (0..SHOWN.min(largest + 1)).map(|heap| self.value_in(heap));
            let first = first.collect::<Result<Vec<_>>>()?;
            facts.insert("first_grundy_values".into(), first.into());
            facts.insert("largest_grundy_heap".into(), tally.greatest_place.into());
        }
        Ok(facts)
    }

    /// Counts a place for so many positions, and returns its value.
    #[inline]
    fn add(&self, tally: &mut Tally, place: u64, positions: u64) -> Result<u32> {
        let folded = self.period.map_or(place, |period| period.fold(place));
        let value = self.values.get(folded)?;
        tally.total.add(value, positions);
        if let (Some(plies), Some(by_distance)) = (&self.plies, &mut tally.by_distance) {
            let counts = by_distance.entry(plies.get(place)?).or_default();
            counts.add(value, positions);
            if by_distance.len() > MOST_DISTANCES {
                tally.by_distance = None;
            }
        }
        if value > tally.greatest_value {
            tally.greatest_value = value;
            tally.greatest_place = place;
        }
        Ok(value)
    }
}
