//! A table with a value for each number, for a game whose positions are numbered without gaps.
//!
//! A solver for a [`Numbered`] game computes the values in its own way, and passes them to
//! [`write()`]. Then [`open`] gives it a reader, with lookups, statistics, export and audit.
//!
//! The values are stored in words of 32 bits, in one of two forms:
//!
//! ```text
//! with distances   a word each:   | 30 bits: plies | 2 bits: 1 loss, 2 tie, 3 win |
//!                  the word 0 is a position that is not covered, and 4 is a draw
//! without          a bit each, lowest first: 1 is a win, and 0 a loss
//! ```

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::{Audit, Count, Listing, Population, Reader, Statistics, audit::Auditor};
use crate::{
    job::{Job, Task},
    rules::{Notation, Outcome, Result, Value, Verdict},
    table::{Section, Storage, Table, Writer},
};

const ENCODING: &str = "numbered-values/1";
/// The name of the section that holds the values.
pub const SECTION: &str = "values";
/// How many positions are audited together.
const AUDIT_BATCH: u64 = 1 << 12;
/// With more distinct values than this, the statistics leave out distances.
const MOST_ROWS: usize = 10_000;

/// A game whose positions are numbered from 0, without gaps.
pub trait Numbered: Notation {
    /// How many positions there are.
    fn count(&self) -> u64;

    /// A position's number, which is less than the count.
    fn number(&self, at: &Self::Position) -> u64;

    /// The position with this number, which must be less than the count.
    fn numbered(&self, number: u64) -> Self::Position;

    /// A description of all the positions, for statistics.
    fn population(&self) -> &'static str;
}

/// A value as one word of a table with distances: a win, tie or loss with its distance, or a draw.
///
/// ```
/// use foregone_core::{methods::numbered::Code, rules::Value};
///
/// assert_eq!(Code::new(1, 3).value(), Some(Value::after(1, 3)));
/// assert_eq!(Code::DRAW.value(), Some(Value::DRAW));
/// assert_eq!(Code::ABSENT.value(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub u32);

impl Code {
    /// A position that the table does not cover. Only a table whose label has `from` may have any.
    pub const ABSENT: Code = Code(0);
    /// Play that never ends.
    pub const DRAW: Code = Code(4);

    /// Encodes a result. `margin` must be -1, 0 or 1, and `plies` less than 2^30.
    #[inline]
    pub fn new(margin: i16, plies: u32) -> Code {
        Code(plies << 2 | (margin + 2) as u32)
    }

    /// The value, or `None` for [`Code::ABSENT`] and for a word that is not valid.
    #[inline]
    pub fn value(self) -> Option<Value> {
        match self.0 & 3 {
            0 => (self == Code::DRAW).then_some(Value::DRAW),
            result => Some(Value::after(result as i16 - 2, self.0 >> 2)),
        }
    }
}

/// Writes the section of values, in a table or a checkpoint.
pub fn write_words(out: &mut Writer, words: impl Iterator<Item = u32>) -> Result<()> {
    out.section(SECTION, Storage::Raw)?;
    for word in words {
        out.write(&word.to_le_bytes())?;
    }
    Ok(())
}

/// Opens the section of values, which must have so many words.
pub fn read_words(table: &Table, words: u64) -> Result<Section> {
    let section = table.section(SECTION)?;
    if section.len() as u128 != 4 * u128::from(words) {
        return Err(table.damaged("its length does not fit its game"));
    }
    Ok(section)
}

/// Writes the task's table, which gives values to `covered` positions. The words are [`Code`]s if
/// the task's label asks for distances, and otherwise hold a bit for each position.
pub fn write(task: &Task, covered: u64, mut words: impl Iterator<Item = u32> + Send) -> Result<()> {
    write_table(task, covered, &mut words)
}

/// The body of [`write()`]. It is not generic, so it is compiled only once.
fn write_table(
    task: &Task,
    covered: u64,
    words: &mut (dyn Iterator<Item = u32> + Send),
) -> Result<()> {
    let job = task.job();
    job.progress().advance("writing the table", 1.0);
    task.write_table(ENCODING, |out| {
        job.parallel(|| {
            write_words(out, words)?;
            out.json("covered", &covered)
        })
    })
}

/// Opens a table that [`write()`] made for this game.
pub fn open<G: Numbered>(game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
    Ok(Box::new(NumberedReader {
        stored: NumberedTable::open(table, game.count())?,
        game: game.clone(),
    }))
}

/// The part of a reader that does not depend on the game.
struct NumberedTable {
    words: Section,
    count: u64,
    covered: u64,
    distance: bool,
}

impl NumberedTable {
    fn open(table: &Table, count: u64) -> Result<NumberedTable> {
        table.require_encoding(ENCODING)?;
        let distance = table.label().distance;
        let words = if distance { count } else { count.div_ceil(32) };
        Ok(NumberedTable {
            words: read_words(table, words)?,
            count,
            covered: table.json("covered")?,
            distance,
        })
    }

    fn table(&self) -> &Table {
        self.words.table()
    }

    fn get(&self, number: u64) -> Result<Option<Value>> {
        if !self.distance {
            let is_win = self.words.word((number / 32) as usize)? >> (number % 32) & 1 == 1;
            return Ok(Some(Value::of(if is_win { 1 } else { -1 })));
        }
        let code = Code(self.words.word(number as usize)?);
        match code.value() {
            Some(value) => Ok(Some(value)),
            None if code == Code::ABSENT && self.table().label().from.is_some() => Ok(None),
            None => Err(self
                .table()
                .damaged(format!("value {number} is impossible"))),
        }
    }

    /// How many positions have each value. It fails unless they add up to those covered, and stops
    /// if `job` is told to.
    fn count_values(&self, job: Option<&Job>) -> Result<Vec<(Value, u64)>> {
        self.table().expect_scan();
        let mut counts = FxHashMap::<Value, u64>::default();
        let mut wins = 0;
        for word in 0..self.words.len() / 4 {
            if let Some(job) = job {
                job.check_stopped()?;
            }
            if !self.distance {
                wins += u64::from(self.words.word(word)?.count_ones());
            } else if let Some(value) = self.get(word as u64)? {
                *counts.entry(value).or_default() += 1;
            }
        }
        if !self.distance {
            counts.insert(Value::of(1), wins);
            counts.insert(Value::of(-1), self.count.saturating_sub(wins));
        }
        if counts.values().sum::<u64>() != self.covered {
            let cause = "its values do not fit its count of positions";
            return Err(self.table().damaged(cause));
        }
        Ok(counts.into_iter().collect())
    }

    /// The statistics. `all_positions` describes what a complete table covers.
    fn statistics(&self, all_positions: &str, job: &Job) -> Result<Statistics> {
        let counts = self.count_values(Some(job))?;
        let by_distance = counts.len() <= MOST_ROWS;
        let row = |&(value, count): &(Value, u64)| {
            (Verdict::of(value.keeping(by_distance)), count.into())
        };
        let population = match &self.table().label().from {
            Some(from) => format!("the positions reachable from '{from}', finished games included"),
            None => all_positions.into(),
        };
        let mut statistics = Statistics::new(population, counts.iter().map(row));
        let finished = counts.iter().filter(|(value, _)| value.plies == Some(0));
        statistics.finished = Count::list(finished.map(row));
        let longest_win = counts
            .iter()
            .filter(|(value, _)| value.outcome() == Outcome::Win)
            .filter_map(|(value, _)| value.plies)
            .max();
        if let Some(plies) = longest_win {
            statistics.facts.insert("longest_win".into(), plies.into());
        }
        Ok(statistics)
    }
}

struct NumberedReader<G> {
    game: G,
    stored: NumberedTable,
}

impl<G: Numbered> NumberedReader<G> {
    /// The positions that the table covers, among `count` numbers from `first`.
    fn covered_positions(&self, first: u64, count: usize) -> Result<Vec<G::Position>> {
        let mut positions = Vec::new();
        for number in (first..self.stored.count).take(count) {
            if self.stored.get(number)?.is_some() {
                positions.push(self.game.numbered(number));
            }
        }
        Ok(positions)
    }
}

impl<G: Numbered> Reader<G> for NumberedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        self.stored.get(self.game.number(at))
    }

    fn check(&self) -> Result<()> {
        self.stored.count_values(None)?;
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: self.stored.table(),
        };
        let batches = self.stored.count.div_ceil(AUDIT_BATCH) as usize;
        auditor.check_all(batches, job, |batch| {
            self.covered_positions(batch as u64 * AUDIT_BATCH, AUDIT_BATCH as usize)
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Numbered> Population<G> for NumberedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.stored.covered.into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        self.stored.statistics(self.game.population(), job)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

impl<G: Numbered> Listing<G> for &NumberedReader<G> {
    fn slots(&self) -> BigUint {
        self.stored.count.into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        self.covered_positions(first.to_u64().unwrap_or(u64::MAX), count)
    }
}
