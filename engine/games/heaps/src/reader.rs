//! Answers lookups, audits, statistics and listings from a table of values.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    methods::{Audit, Listing, Population, Reader, Shortcuts, Statistics, grundy::Remoteness},
    rules::{Insight, Result, Value},
};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    rules::{Heaps, Move, Position},
    value_table::ValueTable,
};

impl Reader<Heaps> for ValueTable {
    /// The quickest move of a crowded position would take a look at them all, so that is left to a
    /// table of results.
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        if self.plies.is_some() && self.game.is_crowded(at) {
            Ok(None)
        } else {
            self.stored(at)
        }
    }

    fn values(&self, positions: &[Position]) -> Result<Vec<Option<Value>>> {
        positions.iter().map(|at| self.stored(at)).collect()
    }

    fn check(&self) -> Result<()> {
        let places = match &self.plies {
            Some(plies) => plies.len(),
            None if self.game.misere => self.values.len(),
            // Any number could be a Grundy value.
            None => 0,
        };
        for place in 0..places {
            let value = self.value_in(place)?.unwrap_or(0);
            let is_lost = match &self.plies {
                Some(plies) => Remoteness::is_lost(plies.get(place)?, self.game.misere),
                None => value == 0,
            };
            if is_lost != (value == 0) || (self.game.misere && value > 1) {
                return Err(self
                    .table
                    .damaged(format!("its entry {place} is impossible")));
            }
        }
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.check_values(job)
    }

    fn as_population(&self) -> Option<&dyn Population<Heaps>> {
        self.extent().is_ok().then_some(self)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<Heaps> {
        self
    }
}

impl Shortcuts<Heaps> for ValueTable {
    fn grundy(&self, at: &Position) -> Result<Option<u64>> {
        if self.game.misere {
            Ok(None)
        } else {
            self.sum(at)
        }
    }

    fn best_moves(&self, at: &Position) -> Result<Vec<Move>> {
        if self.plies.is_some() {
            return self.quickest_move(at).map(Vec::from_iter);
        }
        let most = if self.game.is_crowded(at) {
            Heaps::move_limit(at)
        } else {
            1
        };
        self.with_heap_values(|parts| parts.best_moves(at, most))
    }
}

impl Population<Heaps> for ValueTable {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.population()?.into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        self.count(job)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Heaps> + '_>> {
        Ok(Box::new(AllPositions {
            game: &self.game,
            largest: self.extent()?,
            count: self.population()?,
        }))
    }
}

/// The single heaps in order, or the pairs by their first heap and then their second.
struct AllPositions<'a> {
    game: &'a Heaps,
    largest: u64,
    count: u64,
}

impl Listing<Heaps> for AllPositions<'_> {
    fn slots(&self) -> BigUint {
        self.count.into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position>> {
        let sizes = self.largest + 1;
        let position = |slot: u64| {
            if self.game.is_pair() {
                Position::new([slot / sizes, slot % sizes])
            } else {
                Position::new([slot])
            }
        };
        Ok((first.to_u64().unwrap_or(self.count)..self.count)
            .take(count)
            .map(position)
            .collect())
    }

    fn most_moves(&self) -> u64 {
        if self.game.is_pair() {
            self.game.count_moves(&[self.largest, self.largest])
        } else {
            self.game.count_moves(&[self.largest])
        }
    }
}
