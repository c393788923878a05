//! A table with a value for each number, for a game whose positions are numbered without gaps.
//!
//! ```text
//! with distances     32 bits each   | 30 bits: plies | 2 bits: 1 loss, 2 tie, 3 win |     0 is not covered, 4 a draw
//! without            1 bit each, lowest first: 1 is a win, 0 a loss
//! ```

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::{Audit, Count, Listing, Reader, Statistics, audit::Auditor};
use crate::{
    job::{Job, Task},
    methods::Population,
    rules::{Notation, Outcome, Result, Value, Verdict},
    table::{Section, Storage, Table, Writer},
};

const ENCODING: &str = "numbered-values/1";
const SECTION: &str = "values";
/// Positions that are audited together.
const BATCH: u64 = 1 << 12;
/// With more kinds of result than this, the census leaves out distances.
const MOST_ROWS: usize = 10_000;

/// A game whose positions are numbered from 0.
pub trait Numbered: Notation {
    /// How many positions there are.
    fn count(&self) -> u64;

    fn number(&self, at: &Self::Position) -> u64;

    /// The position with a number below the count.
    fn numbered(&self, number: u64) -> Self::Position;

    /// All the positions, in words.
    fn population(&self) -> &'static str;
}

/// A win, tie or loss with its distance, or a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub u32);

impl Code {
    pub const ABSENT: Code = Code(0);
    pub const DRAW: Code = Code(4);

    /// `margin` is -1, 0 or 1, and `plies` below 2^30.
    #[inline]
    pub fn new(margin: i16, plies: u32) -> Code {
        Code(plies << 2 | (margin + 2) as u32)
    }

    #[inline]
    pub fn value(self) -> Option<Value> {
        match self.0 & 3 {
            0 => (self == Code::DRAW).then_some(Value::DRAW),
            kind => Some(Value::after(kind as i16 - 2, self.0 >> 2)),
        }
    }
}

/// Writes the section of values, in a table or a checkpoint.
pub fn write_words(out: &mut Writer, mut words: impl Iterator<Item = u32>) -> Result<()> {
    out.section(SECTION, Storage::Raw)?;
    words.try_for_each(|word| out.write(&word.to_le_bytes()))
}

/// Opens that section, which must have so many words.
pub fn read_words(table: &Table, words: u64) -> Result<Section> {
    let section = Some(table.section(SECTION)?)
        .filter(|section| section.len() as u128 == 4 * u128::from(words));
    section.ok_or_else(|| table.damaged("its length does not fit its game"))
}

/// Writes the task's table, in which so many positions are `covered`.
pub fn write(task: &Task, covered: u64, words: impl Iterator<Item = u32> + Send) -> Result<()> {
    let job = task.job();
    job.progress().advance("writing the table", 1.0);
    task.write_table(ENCODING, |out| {
        job.parallel(|| write_words(out, words).and_then(|()| out.json("covered", &covered)))
    })
}

pub fn open<G: Numbered>(game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
    table.require_encoding(ENCODING)?;
    let (count, distance) = (game.count(), table.label().distance);
    let (words, covered) = (
        read_words(table, if distance { count } else { count.div_ceil(32) })?,
        table.json("covered")?,
    );
    Ok(Box::new(NumberedReader {
        game: game.clone(),
        words,
        count,
        covered,
        distance,
    }))
}

struct NumberedReader<G> {
    game: G,
    words: Section,
    count: u64,
    covered: u64,
    distance: bool,
}

impl<G: Numbered> NumberedReader<G> {
    fn get(&self, number: u64) -> Result<Option<Value>> {
        if !self.distance {
            let wins = self.words.word((number / 32) as usize)? >> (number % 32) & 1 == 1;
            return Ok(Some(Value::of(if wins { 1 } else { -1 })));
        }
        let code = Code(self.words.word(number as usize)?);
        match code.value() {
            None if code != Code::ABSENT || self.words.table().label().from.is_none() => Err(self
                .words
                .table()
                .damaged(format!("value {number} is impossible"))),
            value => Ok(value),
        }
    }

    /// How many positions have each value, unless they do not add up to those covered.
    fn tally(&self, go_on: impl Fn() -> Result<()>) -> Result<Vec<(Value, u64)>> {
        self.words.table().expect_scan();
        let (mut counts, mut wins) = (FxHashMap::<Value, u64>::default(), 0);
        for word in 0..self.words.len() / 4 {
            go_on()?;
            match self.distance {
                true => self
                    .get(word as u64)?
                    .into_iter()
                    .for_each(|value| *counts.entry(value).or_default() += 1),
                false => wins += u64::from(self.words.word(word)?.count_ones()),
            }
        }
        if !self.distance {
            counts.extend([
                (Value::of(1), wins),
                (Value::of(-1), self.count.saturating_sub(wins)),
            ]);
        }
        let is_whole = counts.values().sum::<u64>() == self.covered;
        let counts = is_whole.then(|| counts.into_iter().collect());
        counts.ok_or_else(|| {
            self.words
                .table()
                .damaged("its values do not fit its count of positions")
        })
    }
}

impl<G: Numbered> Reader<G> for NumberedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        self.get(self.game.number(at))
    }

    fn check(&self) -> Result<()> {
        self.tally(|| Ok(())).map(drop)
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: self.words.table(),
        };
        auditor.check_all(self.count.div_ceil(BATCH) as usize, job, |batch| {
            (&self).positions(&(batch as u64 * BATCH).into(), BATCH as usize)
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Numbered> Population<G> for NumberedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.covered.into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        let counts = self.tally(|| job.check_stopped())?;
        let by_distance = counts.len() <= MOST_ROWS;
        let row = |&(value, count): &(Value, u64)| {
            (Verdict::of(value.keeping(by_distance)), count.into())
        };
        let population = match &self.words.table().label().from {
            Some(from) => format!("the positions reachable from '{from}', finished games included"),
            None => self.game.population().into(),
        };
        let mut census = Statistics::new(population, counts.iter().map(row));
        census.finished = Count::list(
            counts
                .iter()
                .filter(|(value, _)| value.plies == Some(0))
                .map(row),
        );
        let wins = counts
            .iter()
            .filter(|(value, _)| value.outcome() == Outcome::Win);
        census.facts.extend(
            wins.filter_map(|(value, _)| value.plies)
                .max()
                .map(|most| ("longest_win".into(), most.into())),
        );
        Ok(census)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

impl<G: Numbered> Listing<G> for &NumberedReader<G> {
    fn slots(&self) -> BigUint {
        self.count.into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let position = |number| {
            self.get(number)
                .map(|value| value.map(|_| self.game.numbered(number)))
                .transpose()
        };
        (first.to_u64().unwrap_or(self.count)..self.count)
            .take(count)
            .filter_map(position)
            .collect()
    }
}
