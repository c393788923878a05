//! An open table of values. Its *places* are single heaps, or pairs of heaps in the order of
//! [`Grid::index`].

use foregone_core::{
    methods::grundy::{Grid, MAX_HEAPS, MAX_SIDE, Numbers, Period},
    rules::{Error, Game, Notation, Result, Value},
    table::Table,
};

use super::{
    format::{ENCODING, HEAP_PLIES, PAIR_PLIES, Shape},
    rules::{Heaps, Move, Position},
    sums::HeapValues,
};

/// A table of values, opened for one game. The table's own game may have another size.
pub struct ValueTable {
    pub game: Heaps,
    pub table: Table,
    /// The largest heap of the table's own game.
    last: u64,
    pub period: Option<Period>,
    pub values: Numbers,
    pub plies: Option<Numbers>,
}

impl ValueTable {
    pub fn open(game: &Heaps, table: &Table) -> Result<ValueTable> {
        table.require_encoding(ENCODING)?;
        let Shape {
            value_bytes,
            period,
        } = table.json("shape")?;
        let impossible = || table.damaged("its shape is impossible");
        let last = game
            .same_rules(&table.label().game)
            .and_then(|own| own.largest)
            .ok_or_else(impossible)?;
        let has_false_period = period.is_some_and(|period| !is_provable(game, period, last));
        if value_bytes > 2 || has_false_period || (game.is_pair() && last > MAX_SIDE) {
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
        let plies = if table.label().distance {
            Some(Numbers::open(table, "plies", places, plies_bytes)?)
        } else {
            None
        };
        Ok(ValueTable {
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
        let mut live = self.game.live(at);
        let first = live.next().unwrap_or(0);
        let second = live.next().unwrap_or(0);
        if first.max(second) > self.last {
            None
        } else if self.game.is_pair() {
            Some(Grid::index(first, second))
        } else {
            (second == 0).then_some(first)
        }
    }

    /// How many heaps prove the table's period, if it has one.
    pub fn period_evidence(&self) -> Option<u64> {
        self.period?.evidence(self.game.code()?)
    }

    pub fn with_heap_values<T: Default>(
        &self,
        ask: impl FnOnce(HeapValues) -> Result<T>,
    ) -> Result<T> {
        let Some(code) = self.game.code() else {
            return Ok(T::default());
        };
        ask(HeapValues {
            game: &self.game,
            code,
            value: &|heap| self.value_in(heap),
            span: self.values.len(),
        })
    }

    /// A number that is 0 just when the mover loses.
    pub fn sum(&self, at: &Position) -> Result<Option<u64>> {
        if !self.game.is_pair() {
            return self.with_heap_values(|values| values.sum(at));
        }
        match self.place(at) {
            Some(place) => self.value_in(place),
            None => Ok(None),
        }
    }

    /// A table with distances holds only the positions whose distance it knows, so that it hides no
    /// other that does.
    pub fn stored(&self, at: &Position) -> Result<Option<Value>> {
        let value = self.sum(at)?.map(|sum| Heaps::result(sum != 0));
        let Some(plies) = &self.plies else {
            return Ok(value);
        };
        match (value, self.place(at)) {
            (Some(value), Some(place)) => Ok(Some(Value::after(value.margin, plies.get(place)?))),
            _ => Ok(None),
        }
    }

    /// The move that keeps to the distance of a single heap. With it, a best line is held to the
    /// limit on its length, where it could otherwise have a move for each token.
    pub fn quickest_move(&self, at: &Position) -> Result<Option<Move>> {
        let Some(own) = self.stored(at)?.filter(|_| !self.game.is_pair()) else {
            return Ok(None);
        };
        for mv in self.game.iter_moves(at) {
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

    /// The number of positions of the game: its single heaps, or its pairs in both orders.
    pub fn population(&self) -> Result<u64> {
        let sizes = self.extent()? + 1;
        Ok(if self.game.is_pair() {
            sizes * sizes
        } else {
            sizes
        })
    }
}

/// Whether the heaps up to `last` are enough to prove this period.
fn is_provable(game: &Heaps, period: Period, last: u64) -> bool {
    if !(1..=MAX_HEAPS).contains(&period.period) || period.preperiod > MAX_HEAPS {
        return false;
    }
    let evidence = game.code().and_then(|code| period.evidence(code));
    evidence.is_some_and(|heaps| heaps <= MAX_HEAPS.min(last + 1))
}
