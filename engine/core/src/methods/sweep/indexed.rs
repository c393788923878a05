//! A sweep over a game's perfect index, which needs no forward pass and stores no keys.
//!
//! ```text
//! groups     the values of each 4,096 numbers in turn
//! directory  for each group, 8 bytes: its end in `groups`
//! ```

use std::ops::{Range, RangeInclusive};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    Costs, Keyed, METHOD, backward,
    codec::{self, Code},
    gather::{self, Encoder},
    space::{Numbering, Space},
    tally::Tally,
    work::{PIECE_KEYS, Piece, Run, Tier, Work},
};
use crate::{
    job::{Job, Plan, Task},
    methods::{Audit, Listing, Population, Reader, Solver, Statistics, audit::Auditor},
    rules::{Game, Notation, Result, Value},
    table::{Label, Section, Table},
};

const ENCODING: &str = "indexed-values/1";
const GROUP_KEYS: usize = 1 << 12;

/// A game whose positions, or those with few pieces, can be numbered without gaps.
pub trait Indexed: Keyed {
    /// The numbering.
    type Index: Index<Self>;

    /// Whether it has a numbering of the positions with at most this many pieces, or with `None` of the whole game.
    fn has_index(&self, pieces: Option<u32>) -> bool;

    /// That numbering, unless the positions are too many.
    fn index(&self, pieces: Option<u32>) -> Result<Self::Index>;
}

/// A stretch of an index.
#[derive(Clone, Debug)]
pub struct IndexTier {
    /// Its numbers. They follow on from those of the tier before.
    pub numbers: Range<u64>,
    /// The places of the tiers that its moves may lead to, which are all later.
    pub next: Vec<u32>,
}

/// Numbers for a set of positions that play never leaves, except by ending.
pub trait Index<G: Game>: Send + Sync + 'static {
    /// How many positions share each number.
    const FOLDED: usize;

    /// Its positions, in words.
    fn population(&self) -> String;

    /// The tiers in order, from number 0.
    fn tiers(&self) -> &[IndexTier];

    /// Whether a position may be one of its own. If this says so wrongly, [`Index::rank`] must say `None`.
    fn holds(&self, _at: &G::Position) -> bool {
        true
    }

    /// The place of a position's tier, and its number.
    fn rank(&self, at: &G::Position) -> Option<(u32, u64)>;

    /// Gives a position for each of these numbers, in order.
    fn unrank(&self, numbers: Range<u64>, each: impl FnMut(G::Position));

    /// Gives the other positions with this one's number.
    fn unfold(&self, _at: &G::Position, _each: impl FnMut(G::Position)) {}
}

fn size<G: Game>(index: &impl Index<G>) -> u64 {
    index.tiers().last().map_or(0, |tier| tier.numbers.end)
}

struct ByIndex<'a, I>(&'a I);

impl<G: Keyed, I: Index<G>> Numbering<G> for ByIndex<'_, I> {
    type Key = u64;

    #[inline(always)]
    fn positions(&self, _: &G, keys: &[u64], each: impl FnMut(G::Position)) -> Option<()> {
        let last = keys.last().filter(|&&last| last < size(self.0))?;
        self.0.unrank(keys[0]..last + 1, each);
        Some(())
    }

    #[inline(always)]
    fn locate(&self, _: &G, at: &G::Position) -> Option<(u32, u64)> {
        self.0.rank(at)
    }

    #[inline(always)]
    fn count_twins(&self, _: &G, at: &G::Position) -> u64 {
        let mut count = 0;
        self.0.unfold(at, |_| count += 1);
        count
    }

    #[inline(always)]
    fn owner(key: u64, ranks: usize) -> usize {
        if ranks == 1 {
            0
        } else {
            (key / PIECE_KEYS as u64 % ranks as u64) as usize
        }
    }
}

/// Solves every position of the game's index for the label's `pieces`.
#[derive(Clone, Copy, Debug, Default)]
pub struct IndexedSweep;

impl<G: Notation + Indexed> Solver<G> for IndexedSweep {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, game: &G, label: &Label) -> bool {
        game.has_index(label.pieces) && label.from.is_none()
    }

    fn splits(&self, _: &G) -> bool {
        true
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let values = 1.0 + f64::from(u8::from(label.distance));
        let costs = Costs {
            work_bytes: values,
            table_bytes: 0.05 * values * values,
            nanoseconds: 330.0,
        };
        Ok(costs.plan(size(&game.index(label.pieces)?) as f64, job))
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let (index, job, distance) = (
            game.index(task.label().pieces)?,
            task.job(),
            task.label().distance,
        );
        let space = Space::new(game, ByIndex(&index), task.label());
        let mut work = Work::open(&space, task)?;
        for (number, IndexTier { numbers, next }) in (0..)
            .zip(index.tiers())
            .filter(|_| work.is_new())
            .collect::<Vec<_>>()
        {
            let step = PIECE_KEYS as u64;
            let run = |stretch: u64| {
                let (first, end) = (
                    numbers.start.max(stretch * step),
                    numbers.end.min((stretch + 1) * step),
                );
                let mine =
                    <ByIndex<G::Index> as Numbering<G>>::owner(first, job.ranks()) == job.rank();
                (mine && first < end).then(|| {
                    Piece::new(Run {
                        first,
                        last: end - 1,
                        count: (end - first) as u32,
                        gaps: None,
                    })
                })
            };
            let pieces = (numbers.start / step..numbers.end.div_ceil(step))
                .filter_map(run)
                .collect();
            work.tiers.insert(
                number,
                Tier {
                    pieces,
                    next: next.iter().copied().collect(),
                },
            );
        }
        work.choose_witnesses(&space);
        backward::run(&space, None, &mut work, 0.0..0.92, task)?;
        gather::write(
            &mut work,
            Groups {
                distance,
                ..Groups::default()
            },
            task,
        )
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        table.require_encoding(ENCODING)?;
        let index = game
            .index(table.label().pieces)
            .map_err(|cause| table.damaged(cause))?;
        let (groups, directory, tally) = (
            table.section("groups")?,
            table.section("directory")?,
            table.json::<Tally>("census")?,
        );
        if tally.keys != size(&index)
            || directory.len() as u64 != 8 * tally.keys.div_ceil(GROUP_KEYS as u64)
        {
            return Err(table.damaged("its length does not fit its index"));
        }
        Ok(Box::new(IndexedReader {
            game: game.clone(),
            index,
            table: table.clone(),
            groups,
            directory,
            tally,
        }))
    }
}

#[derive(Default)]
struct Groups {
    distance: bool,
    codes: Vec<Code>,
    length: u64,
    directory: Vec<u8>,
}

impl Groups {
    /// Encodes the first `count` values that are waiting.
    fn flush(&mut self, count: usize, out: &mut Vec<u8>) {
        for codes in self.codes[..count].chunks(GROUP_KEYS) {
            let start = out.len();
            codec::put_values(codes, self.distance, out);
            self.length += (out.len() - start) as u64;
            self.directory.extend(self.length.to_le_bytes());
        }
        self.codes.drain(..count);
    }
}

impl Encoder<u64> for Groups {
    const ENCODING: &'static str = ENCODING;

    fn add(&mut self, _: u32, _: &[u64], codes: &[Code], out: &mut Vec<u8>) {
        self.codes.extend(codes);
        self.flush(self.codes.len() / GROUP_KEYS * GROUP_KEYS, out);
    }

    fn end(mut self, out: &mut Vec<u8>) -> Vec<u8> {
        self.flush(self.codes.len(), out);
        self.directory
    }
}

struct IndexedReader<G: Indexed> {
    game: G,
    index: G::Index,
    table: Table,
    groups: Section,
    directory: Section,
    tally: Tally,
}

impl<G: Indexed> IndexedReader<G> {
    fn group(&self, group: usize) -> Result<Vec<Code>> {
        let end = |group: usize| -> Result<usize> {
            Ok((u64::from(self.directory.word(2 * group)?)
                | u64::from(self.directory.word(2 * group + 1)?) << 32) as usize)
        };
        let bytes = self
            .groups
            .read(group.checked_sub(1).map_or(Ok(0), end)?..end(group)?)?;
        let count = GROUP_KEYS.min(self.tally.keys as usize - group * GROUP_KEYS);
        let codes = codec::take_values(count, self.table.label().distance, &bytes);
        codes.ok_or_else(|| self.table.damaged(format!("group {group} is impossible")))
    }
}

impl<G: Notation + Indexed> Reader<G> for IndexedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        Ok(self.values(std::slice::from_ref(at))?[0])
    }

    /// Takes the positions in the table's order, so that each group is decoded once.
    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        let locate = |(place, at)| {
            Some((
                self.index.holds(at).then(|| self.index.rank(at))??.1 as usize,
                place,
            ))
        };
        let mut wanted: Vec<_> = positions.iter().enumerate().filter_map(locate).collect();
        wanted.sort_unstable();
        let mut values = vec![None; positions.len()];
        for wanted in wanted.chunk_by(|a, b| a.0 / GROUP_KEYS == b.0 / GROUP_KEYS) {
            let codes = self.group(wanted[0].0 / GROUP_KEYS)?;
            for &(number, place) in wanted {
                values[place] = Some(codes[number % GROUP_KEYS].value(self.table.label().distance));
            }
        }
        Ok(values)
    }

    fn check(&self) -> Result<()> {
        self.table.expect_scan();
        crate::job::sum(self.directory.len() / 8, &|group| {
            self.group(group).map(|_| 0)
        })
        .map(drop)
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let (auditor, step) = (
            Auditor {
                game: &self.game,
                reader: self,
                table: &self.table,
            },
            PIECE_KEYS as u64,
        );
        auditor.check_all(self.tally.keys.div_ceil(step) as usize, job, |batch| {
            let (first, mut positions) = (batch as u64 * step, Vec::new());
            self.index
                .unrank(first..self.tally.keys.min(first + step), |at| {
                    positions.push(at)
                });
            Ok(positions)
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Notation + Indexed> Population<G> for IndexedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.tally.covered.into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        Ok(self.tally.statistics(self.index.population()))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

impl<G: Indexed> Listing<G> for &IndexedReader<G> {
    fn slots(&self) -> BigUint {
        BigUint::from(self.tally.keys) * G::Index::FOLDED
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let (first, folded, mut positions) = (
            first.to_u64().unwrap_or(0),
            G::Index::FOLDED as u64,
            Vec::new(),
        );
        self.index.unrank(
            first / folded..(first + count as u64).div_ceil(folded),
            |at| {
                positions.push(at.clone());
                self.index.unfold(&at, |twin| positions.push(twin));
            },
        );
        Ok(positions
            .into_iter()
            .skip((first % folded) as usize)
            .take(count)
            .collect())
    }
}
