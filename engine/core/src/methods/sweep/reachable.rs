//! The sweep of the positions that play can reach, and the reader of its tables.

use std::ops::{Range, RangeInclusive};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    METHOD,
    adapter::{Adapter, ByKey, Numbering},
    budget::Costs,
    kernel::HasKernel,
    keyed::Keyed,
    settings,
    sorted_table::{GROUP_KEYS, SortedTable},
};
use crate::{
    job::{Job, Plan, Setting, Task},
    methods::{Audit, Listing, Population, Reader, Solver, Statistics, audit::Auditor},
    rules::{Error, Label, Notation, Result, Value},
    table::Table,
};

/// The number of keys that a plan assumes for a game that gives no estimate.
const ASSUMED_KEYS: f64 = 1e8;
/// How many groups are audited together.
const AUDIT_GROUPS: usize = 32;

/// The solver for any [`Keyed`] game. It solves every position that play can reach from the game's
/// seeds, or from the position that the table's label gives as `from`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep;

/// The position that a table starts from, unless it starts from the game's seeds.
fn root<G: Notation>(game: &G, label: &Label) -> Result<Option<G::Position>> {
    match &label.from {
        Some(from) => game.read(from).map(Some),
        None => Ok(None),
    }
}

impl<G: Notation + Keyed> Solver<G> for Sweep {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, game: &G, label: &Label) -> bool {
        label.pieces.is_none() && (label.distance || game.tiers_rise())
    }

    fn splits(&self, game: &G) -> bool {
        game.tiers_rise()
    }

    fn settings(&self, game: &G, _: &Label) -> Vec<Setting> {
        if game.tiers_rise() {
            settings::with_keys()
        } else {
            settings::for_values()
        }
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let from = root(game, label)?;
        let first = from.clone().or_else(|| game.start());
        if first.is_some_and(|first| game.key(&first).is_none()) {
            return Err(Error::Refused(format!(
                "the positions of {} are too large for the sweep's keys",
                game.name()
            )));
        }
        let keys = game.estimate(from.as_ref());
        Ok(Plan {
            rough: keys.is_none() || from.is_some(),
            ..Costs::with_keys(label.distance).plan(keys.unwrap_or(ASSUMED_KEYS), job)
        })
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let label = task.label();
        let estimate = game.estimate(root(game, label)?.as_ref());
        let space = Adapter {
            game,
            numbering: ByKey,
            label,
        };
        G::Key::kernel().solve(&space, estimate, task)
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        Ok(Box::new(SortedReader {
            sorted: SortedTable::open(table)?,
            game: game.clone(),
        }))
    }
}

struct SortedReader<G> {
    game: G,
    sorted: SortedTable,
}

impl<G: Notation + Keyed> SortedReader<G> {
    /// The game's [`Keyed::population`], which applies only to a complete table.
    fn population(&self) -> Option<(String, impl Fn(&G::Position) -> bool)> {
        let is_complete = self.sorted.table.label().from.is_none();
        self.game.population().filter(|_| is_complete)
    }

    /// Appends a position for each key of a group that is at one of these indexes.
    fn decode_positions(
        &self,
        number: usize,
        indexes: Range<usize>,
        positions: &mut Vec<G::Position>,
    ) -> Result<()> {
        let game = &self.game;
        let group = G::Key::kernel().group(&self.sorted, number)?;
        for &key in group.keys.iter().take(indexes.end).skip(indexes.start) {
            match game.position(key) {
                Some(at) if ByKey.locate(game, &at) == Some((group.tier, key)) => {
                    positions.push(at);
                }
                _ => return Err(self.sorted.impossible(number)),
            }
        }
        Ok(())
    }
}

impl<G: Notation + Keyed> Reader<G> for SortedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        Ok(self.values(std::slice::from_ref(at))?[0])
    }

    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        let locate = |at| ByKey.locate(&self.game, at);
        let locations: Vec<_> = positions.iter().map(locate).collect();
        G::Key::kernel().values(&self.sorted, &locations)
    }

    fn check(&self) -> Result<()> {
        G::Key::kernel().check(&self.sorted)
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: &self.sorted.table,
        };
        let groups = self.sorted.count_groups();
        auditor.check_all(groups.div_ceil(AUDIT_GROUPS), job, |batch| {
            let first = batch * AUDIT_GROUPS;
            let mut positions = Vec::new();
            for group in first..groups.min(first + AUDIT_GROUPS) {
                self.decode_positions(group, 0..GROUP_KEYS, &mut positions)?;
            }
            Ok(positions)
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Notation + Keyed> Population<G> for SortedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.sorted.tally.covered.into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        let description = self.population().map(|(description, _)| description);
        Ok(self.sorted.statistics(description))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }

    fn is_closure(&self) -> bool {
        if self.sorted.table.label().from.is_some() {
            return true;
        }
        let start = self.game.start().and_then(|start| self.game.key(&start));
        let mut has_other_seeds = false;
        self.game
            .seeds(|seed| has_other_seeds |= self.game.key(&seed) != start);
        !has_other_seeds
    }
}

/// Every group is given room for [`GROUP_KEYS`] entries, and every entry as many slots as the most
/// positions that share a key.
impl<G: Notation + Keyed> Listing<G> for &SortedReader<G> {
    fn slots(&self) -> BigUint {
        let entries = (self.sorted.count_groups() * GROUP_KEYS) as u128;
        BigUint::from(entries * u128::from(self.sorted.tally.most_twins))
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let slots_per_entry = self.sorted.tally.most_twins as usize;
        let first = first.to_usize().unwrap_or(usize::MAX - count);
        let slots = first..first + count;
        let entries = slots.start / slots_per_entry..slots.end.div_ceil(slots_per_entry);
        let population = self.population();
        let is_counted = |at: &G::Position| population.as_ref().is_none_or(|(_, holds)| holds(at));

        let mut positions = Vec::new();
        for group in entries.start / GROUP_KEYS..entries.end.div_ceil(GROUP_KEYS) {
            let group_start = group * GROUP_KEYS;
            let first_entry = entries.start.max(group_start);
            let indexes = first_entry - group_start..entries.end - group_start;
            let mut stored = Vec::new();
            self.decode_positions(group, indexes, &mut stored)?;
            for (entry, at) in (first_entry..).zip(stored) {
                let mut slot = entry * slots_per_entry;
                let mut add = |at: G::Position| {
                    if slots.contains(&slot) && is_counted(&at) {
                        positions.push(at);
                    }
                    slot += 1;
                };
                add(at.clone());
                self.game.twins(&at, add);
            }
        }
        Ok(positions)
    }
}
