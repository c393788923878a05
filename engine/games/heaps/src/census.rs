//! Counts a table of values by result, and gives the facts of its sequence.

use foregone_core::{
    job::Job,
    methods::{Statistics, grundy::Grid},
    rules::{Result, Value, Verdict, text::grouped},
};
use rustc_hash::FxHashMap;

use super::{reader::ValueReader, rules::Heaps};

/// The values of this many heaps are shown.
const SHOWN: u64 = 40;
/// With more different distances than this, the counts leave them out: each of 2^31 heaps may have its own.
const MOST_DISTANCES: usize = 10_000;

struct Tally {
    /// Positions that are lost and that are won.
    plain: [u64; 2],
    /// The same by their distance, while the table has few enough.
    distant: Option<FxHashMap<u32, [u64; 2]>>,
    /// The greatest value, and the first place that has it.
    greatest: (u32, u64),
}

impl ValueReader {
    #[inline]
    fn add(&self, tally: &mut Tally, place: u64, positions: u64) -> Result<u32> {
        let value = self
            .values
            .get(self.period.map_or(place, |period| period.fold(place)))?;
        tally.plain[usize::from(value != 0)] += positions;
        if let (Some(plies), Some(distant)) = (&self.plies, &mut tally.distant) {
            distant.entry(plies.get(place)?).or_default()[usize::from(value != 0)] += positions;
            tally
                .distant
                .take_if(|distant| distant.len() > MOST_DISTANCES);
        }
        if value > tally.greatest.0 {
            tally.greatest = (value, place);
        }
        Ok(value)
    }

    pub fn count(&self, job: &Job) -> Result<Statistics> {
        let (largest, mut facts) = (self.extent()?, serde_json::Map::new());
        let mut tally = Tally {
            plain: [0; 2],
            distant: self.plies.is_some().then(FxHashMap::default),
            greatest: (0, 0),
        };
        self.table.expect_scan();
        let population = if self.game.is_pair() {
            for y in 0..=largest {
                job.check_stopped()?;
                (0..=y).try_for_each(|x| {
                    self.add(&mut tally, Grid::index(x, y), 1 + u64::from(x < y))
                        .map(drop)
                })?;
            }
            format!(
                "the pairs of heaps from 0 to {}, in both orders",
                grouped(largest)
            )
        } else {
            // Without distances, each heap of the period is counted for all that repeat it.
            let (period, mut last_lost) = (self.period.filter(|_| self.plies.is_none()), None);
            for heap in 0..period
                .map_or(u64::MAX, |period| period.end())
                .min(largest + 1)
            {
                job.check_stopped()?;
                let heaps = period.map_or(1, |period| period.unfolded(heap, largest));
                if self.add(&mut tally, heap, heaps)? == 0 {
                    last_lost = last_lost.max(Some(
                        heap + (heaps - 1) * period.map_or(0, |period| period.period),
                    ));
                }
            }
            // A larger table may know the period, but the same question must get the same answer from any table.
            let evidence = self
                .period
                .zip(self.game.code())
                .and_then(|(period, code)| period.evidence(code));
            if let Some(period) = self.period.filter(|_| evidence <= Some(largest + 1)) {
                facts.extend([
                    ("period".into(), period.period.into()),
                    ("preperiod".into(), period.preperiod.into()),
                ]);
            }
            facts.extend(last_lost.map(|heap| ("last_losing_heap".into(), heap.into())));
            if !self.game.misere {
                let first = (0..SHOWN.min(largest + 1)).map(|heap| self.value_in(heap));
                facts.insert(
                    "first_grundy_values".into(),
                    first.collect::<Result<Vec<_>>>()?.into(),
                );
                facts.insert("largest_grundy_heap".into(), tally.greatest.1.into());
            }
            format!("the single heaps from 0 to {}", grouped(largest))
        };
        facts.extend(
            (!self.game.misere).then(|| ("largest_grundy".into(), tally.greatest.0.into())),
        );
        let rows = match tally.distant {
            Some(distant) => distant
                .into_iter()
                .map(|(plies, counts)| (Some(plies), counts))
                .collect(),
            None => vec![(None, tally.plain)],
        };
        let counts = rows.into_iter().flat_map(|(plies, counts)| {
            [false, true].map(|wins| {
                (
                    Verdict::of(Value {
                        plies,
                        ..Heaps::result(wins)
                    }),
                    counts[usize::from(wins)].into(),
                )
            })
        });
        Ok(Statistics {
            facts,
            ..Statistics::new(population, counts)
        })
    }
}
