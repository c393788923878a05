//! Splits a table's statistics by the number of moves made.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::{
    book::Book,
    dynamic::{DynListing, Positions, Rendered},
    open_table::OpenTable,
};
use crate::{
    job::Job,
    methods::{PlyCounts, Statistics, sample::SCAN_SLOTS},
    rules::{Advice, Error, Result, Verdict, text},
    table::Table,
};

/// The most slots that are gone through one by one.
const MOST_SLOTS: u64 = 100_000_000_000;

/// Positions by their ply, by whether the game is over, and by their result.
type Tally = BTreeMap<(u32, bool, Verdict), u64>;

impl Book {
    /// [`Book::statistics`] with [`Statistics::by_ply`]. If the table does not count by ply itself,
    /// its positions are listed.
    pub fn statistics_by_ply(&self, job: &Job) -> Result<(Table, Statistics)> {
        self.ask_population(|open, population| {
            let mut statistics = population.statistics(job)?;
            if statistics.by_ply.is_empty() {
                let listing = population.listing(&(0..=u32::MAX))?;
                statistics.by_ply = self.count_listed(open, &*listing, job)?;
            }
            Ok((open.table.clone(), statistics))
        })
    }

    fn count_listed(
        &self,
        open: &OpenTable,
        listing: &dyn DynListing,
        job: &Job,
    ) -> Result<Vec<PlyCounts>> {
        if listing.slots() > MOST_SLOTS.into() {
            return Err(without_plies(Error::Refused(format!(
                "this table is counted by ply by listing its positions, of which there may be at \
                 most {}",
                text::grouped(MOST_SLOTS)
            ))));
        }
        let total = Mutex::new(Tally::new());
        let count = |batch: Box<dyn Positions>| {
            let tally = self.tally(open, &*batch)?;
            let mut total = total.lock();
            for (kind, positions) in tally {
                *total.entry(kind).or_default() += positions;
            }
            Ok(Rendered::default())
        };
        listing.scan(SCAN_SLOTS, job, &count, &mut |_| Ok(()))?;

        let mut plies = BTreeMap::<u32, [Vec<_>; 2]>::new();
        let total = total.into_inner();
        for ((ply, is_finished, verdict), positions) in total {
            plies.entry(ply).or_default()[usize::from(is_finished)]
                .push((verdict, positions.into()));
        }
        let counts = |(ply, [unfinished, finished]): (u32, [Vec<_>; 2])| {
            PlyCounts::new(ply, unfinished, finished)
        };
        Ok(plies.into_iter().map(counts).collect())
    }

    fn tally(&self, open: &OpenTable, positions: &dyn Positions) -> Result<Tally> {
        let rules = self.rules();
        let mut tally = Tally::new();
        for (index, value) in open
            .listed_values(rules, positions)?
            .into_iter()
            .enumerate()
        {
            let at = positions.at(index);
            let Some(ply) = rules.ply(at) else {
                let name = self.game().name();
                let cause = format!("a position of {name} does not tell its ply");
                return Err(without_plies(Error::Input(cause)));
            };
            let kind = (ply, rules.end(at).is_some(), rules.verdict(at, value));
            *tally.entry(kind).or_default() += 1;
        }
        Ok(tally)
    }
}

fn without_plies(error: Error) -> Error {
    error.advised(Advice::Omit(vec!["by-ply".into()]))
}
