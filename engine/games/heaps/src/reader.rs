//! Reads a table of values. Its places are single heaps, or pairs of heaps in the order of [`Grid::index`].

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    methods::{
        Audit, Listing, Population, Reader, Shortcuts, Statistics,
        grundy::{Grid, MAX_HEAPS, MAX_SIDE, Numbers, Period, Remoteness},
    },
    rules::{Error, Game, Insight, Notation, Result, Value},
    table::Table,
};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    rules::{Heaps, Move, Position},
    solver::{ENCODING, HEAP_PLIES, Layout, PAIR_PLIES},
    sums::Parts,
};

pub struct ValueReader {
    pub game: Heaps,
    pub table: Table,
    /// The largest heap of the table's own game.
    last: u64,
    pub period: Option<Period>,
    pub values: Numbers,
    pub plies: Option<Numbers>,
}

impl ValueReader {
    pub fn open(game: &Heaps, table: &Table) -> Result<ValueReader> {
        table.require_encoding(ENCODING)?;
        let (
            Layout {
                value_bytes,
                period,
            },
            impossible,
        ) = (table.json("shape")?, || {
            table.damaged("its shape is impossible")
        });
        let last = game
            .relative(&table.label().game)
            .and_then(|own| own.largest)
            .ok_or_else(impossible)?;
        let is_provable = |period: Period| {
            let evidence = || period.evidence(game.code()?);
            (1..=MAX_HEAPS).contains(&period.period)
                && period.preperiod <= MAX_HEAPS
                && evidence().is_some_and(|heaps| heaps <= MAX_HEAPS.min(last + 1))
        };
        if value_bytes > 2 || !period.is_none_or(is_provable) || (game.is_pair() && last > MAX_SIDE)
        {
            return Err(impossible());
        }
        let (places, plies_bytes) = if game.is_pair() {
            (Grid::index(0, last + 1), PAIR_PLIES)
        } else {
            (last + 1, HEAP_PLIES)
        };
        let values = Numbers::open(
            table,
            "values",
            period.map_or(places, Period::end),
            value_bytes,
        )?;
        let plies = table
            .label()
            .distance
            .then(|| Numbers::open(table, "plies", places, plies_bytes))
            .transpose()?;
        Ok(ValueReader {
            game: game.clone(),
            table: table.clone(),
            last,
            period,
            values,
            plies,
        })
    }

    /// The value in a place, if the table reaches it.
    #[inline]
    pub fn value_in(&self, place: u64) -> Result<Option<u64>> {
        let place = self.period.map_or(place, |period| period.fold(place));
        if place < self.values.len() {
            Ok(Some(self.values.get(place)?.into()))
        } else {
            Ok(None)
        }
    }

    /// The place of a position that is a pair, or has at most one heap with a move.
    fn place(&self, at: &Position) -> Option<u64> {
        let mut live = self.game.live(at).chain([0; 2]);
        let (a, b) = (live.next()?, live.next()?);
        (a.max(b) <= self.last && (self.game.is_pair() || b == 0)).then(|| {
            if self.game.is_pair() {
                Grid::index(a, b)
            } else {
                a
            }
        })
    }

    fn with_parts<T: Default>(&self, ask: impl FnOnce(Parts) -> Result<T>) -> Result<T> {
        let Some(code) = self.game.code() else {
            return Ok(T::default());
        };
        ask(Parts {
            game: &self.game,
            code,
            value: &|heap| self.value_in(heap),
            span: self.values.len(),
        })
    }

    /// A number that is 0 just when the mover loses.
    fn sum(&self, at: &Position) -> Result<Option<u64>> {
        match self.game.is_pair() {
            true => self
                .place(at)
                .map_or(Ok(None), |place| self.value_in(place)),
            false => self.with_parts(|parts| parts.sum(at)),
        }
    }

    /// A table with distances holds only the positions whose distance it knows, so that it hides no other that does.
    fn stored(&self, at: &Position) -> Result<Option<Value>> {
        let value = self.sum(at)?.map(|sum| Heaps::result(sum != 0));
        let Some(plies) = &self.plies else {
            return Ok(value);
        };
        value
            .zip(self.place(at))
            .map(|(value, place)| Ok(Value::after(value.margin, plies.get(place)?)))
            .transpose()
    }

    /// The move that keeps to the distance of a single heap. With it, a best line is held to the limit on its length,
    /// where it could otherwise have a move for each token.
    fn quickest_move(&self, at: &Position) -> Result<Option<Move>> {
        let Some(own) = self.stored(at)?.filter(|_| !self.game.is_pair()) else {
            return Ok(None);
        };
        for mv in self.game.options(at) {
            let step = self.game.play(at, mv);
            if self
                .stored(&step.next)?
                .is_some_and(|next| step.worth(next) == own)
            {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }

    /// The game's largest heap, if the table has every result up to it.
    pub fn extent(&self) -> Result<u64> {
        let reaches = |&largest: &u64| {
            largest <= self.last || (self.period.is_some() && self.plies.is_none())
        };
        self.game
            .largest
            .filter(reaches)
            .ok_or_else(|| Error::not_covered(self.game.name()))
    }

    fn population(&self) -> Result<u64> {
        self.extent()
            .map(|largest| (largest + 1).pow(if self.game.is_pair() { 2 } else { 1 }))
    }
}

impl Reader<Heaps> for ValueReader {
    /// The quickest move of a crowded position would take a look at them all, so that is left to a table of results.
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
        let places = self.plies.as_ref().map_or(
            if self.game.misere {
                self.values.len()
            } else {
                0
            },
            Numbers::len,
        );
        for place in 0..places {
            let value = self.value_in(place)?.unwrap_or(0);
            let plies = self
                .plies
                .as_ref()
                .map(|plies| plies.get(place))
                .transpose()?;
            let is_lost = plies.map_or(value == 0, |plies| {
                Remoteness::is_lost(plies, self.game.misere)
            });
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

impl Shortcuts<Heaps> for ValueReader {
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
            Heaps::few(at)
        } else {
            1
        };
        self.with_parts(|parts| parts.best_moves(at, most))
    }
}

impl Population<Heaps> for ValueReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.population()?.into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        self.count(job)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Heaps> + '_>> {
        Ok(Box::new(Everything {
            game: &self.game,
            largest: self.extent()?,
            count: self.population()?,
        }))
    }
}

/// The single heaps in order, or the pairs by their first heap and then their second.
struct Everything<'a> {
    game: &'a Heaps,
    largest: u64,
    count: u64,
}

impl Listing<Heaps> for Everything<'_> {
    fn slots(&self) -> BigUint {
        self.count.into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position>> {
        let position = |slot: u64| match self.game.is_pair() {
            true => Position::new([slot / (self.largest + 1), slot % (self.largest + 1)]),
            false => Position::new([slot]),
        };
        Ok((first.to_u64().unwrap_or(self.count)..self.count)
            .take(count)
            .map(position)
            .collect())
    }

    fn most_moves(&self) -> u64 {
        self.game
            .count_moves(&[self.largest; 2][usize::from(!self.game.is_pair())..])
    }
}
