//! The sweep over a game's perfect index, which needs no forward pass, and the reader of its
//! tables.

use std::ops::{Range, RangeInclusive};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    METHOD,
    adapter::{Adapter, Numbering},
    backward,
    budget::Costs,
    gather,
    indexed_table::{self, ENCODING, IndexedTable},
    keyed::Keyed,
    redeal, settings,
    space::{Location, Space},
    work::{BLOCK_KEYS, Block, Run, Tier},
};
use crate::{
    job::{Job, Plan, Setting, Task},
    methods::{Audit, Listing, Population, Reader, Solver, Statistics, audit::Auditor},
    rules::{Game, Label, Notation, Result, Value},
    table::Table,
};

const BLOCK_NUMBERS: u64 = BLOCK_KEYS as u64;

/// A game with a perfect index: a numbering, without gaps, of all its positions or of those with
/// few pieces.
pub trait Indexed: Keyed {
    /// The numbering.
    type Index: Index<Self>;

    /// Whether it has an index of the positions with at most this many pieces or, given `None`, of
    /// the whole game.
    fn has_index(&self, pieces: Option<u32>) -> bool;

    /// That index. It fails if the positions are too many.
    fn index(&self, pieces: Option<u32>) -> Result<Self::Index>;
}

/// One tier of an index.
#[derive(Clone, Debug)]
pub struct IndexTier {
    /// Its numbers, which follow on from those of the tier before.
    pub numbers: Range<u64>,
    /// The tiers that its moves may lead to, as indexes into [`Index::tiers`]. They are all later.
    pub next: Vec<u32>,
}

/// Numbers for a set of positions that play never leaves, except by ending.
pub trait Index<G: Game>: Send + Sync + 'static {
    /// How many symmetric positions share each number.
    const FOLDED: usize;

    /// A description of its positions, for statistics.
    fn population(&self) -> String;

    /// The tiers in order, starting at number 0.
    fn tiers(&self) -> &[IndexTier];

    /// Whether a position may be in the set. Where this is `true` for one that is not,
    /// [`Index::rank`] must return `None`.
    fn holds(&self, _at: &G::Position) -> bool {
        true
    }

    /// A position's tier, as an index into [`Index::tiers`], and its number.
    fn rank(&self, at: &G::Position) -> Option<(u32, u64)>;

    /// Gives a position for each of these numbers, in order.
    fn unrank(&self, numbers: Range<u64>, each: impl FnMut(G::Position));

    /// Gives the other positions with this one's number.
    fn unfold(&self, _at: &G::Position, _each: impl FnMut(G::Position)) {}
}

/// How many numbers an index with these tiers has.
fn size(tiers: &[IndexTier]) -> u64 {
    tiers.last().map_or(0, |tier| tier.numbers.end)
}

/// The numbering whose keys are the numbers of an index.
struct ByIndex<'a, I>(&'a I);

impl<G: Keyed, I: Index<G>> Numbering<G> for ByIndex<'_, I> {
    type Key = u64;

    /// The keys must be consecutive, as they are in a block.
    #[inline(always)]
    fn positions(&self, _: &G, keys: &[u64], each: impl FnMut(G::Position)) -> Option<()> {
        let last = keys.last().filter(|&&last| last < size(self.0.tiers()))?;
        self.0.unrank(keys[0]..last + 1, each);
        Some(())
    }

    #[inline(always)]
    fn locate(&self, _: &G, at: &G::Position) -> Option<Location<u64>> {
        self.0.rank(at)
    }

    #[inline(always)]
    fn count_twins(&self, _: &G, at: &G::Position) -> u64 {
        let mut count = 0;
        self.0.unfold(at, |_| count += 1);
        count
    }

    /// Blocks are dealt to the ranks in turn.
    #[inline(always)]
    fn owner(key: u64, ranks: usize) -> usize {
        // This saves a division on a single rank.
        if ranks == 1 {
            return 0;
        }
        (key / BLOCK_NUMBERS % ranks as u64) as usize
    }
}

/// The solver for an [`Indexed`] game. It solves every position of the index that the table's
/// label chooses by `pieces`.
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

    fn settings(&self, _: &G, _: &Label) -> Vec<Setting> {
        settings::for_values()
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let keys = size(game.index(label.pieces)?.tiers());
        Ok(Costs::with_index(label.distance).plan(keys as f64, job))
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let label = task.label();
        let index = game.index(label.pieces)?;
        let space = Adapter {
            game,
            numbering: ByIndex(&index),
            label,
        };
        solve_tiers(&space, index.tiers(), task)
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        table.require_encoding(ENCODING)?;
        let index = game
            .index(table.label().pieces)
            .map_err(|cause| table.damaged(cause))?;
        Ok(Box::new(IndexedReader {
            values: IndexedTable::open(table, size(index.tiers()))?,
            game: game.clone(),
            index,
        }))
    }
}

/// Solves an index and writes its table. It is not generic, so it is compiled only in this crate.
fn solve_tiers(space: &dyn Space<u64>, tiers: &[IndexTier], task: &Task) -> Result<()> {
    let mut work = redeal::open(space, task)?;
    if work.is_new() {
        for (number, tier) in (0..).zip(tiers) {
            work.tiers.insert(number, own_part(space, tier, task.job()));
        }
    }
    work.choose_witnesses(space);
    backward::run(space, None, &mut work, 0.0..gather::PROGRESS_AT_START, task)?;
    gather::write(space, &mut work, &indexed_table::encoding(), task)
}

/// The blocks of a tier that this rank holds. The tier is cut at multiples of the size of a block.
fn own_part(space: &dyn Space<u64>, tier: &IndexTier, job: &Job) -> Tier<u64> {
    let mut blocks = Vec::new();
    let mut first = tier.numbers.start;
    while first < tier.numbers.end {
        let boundary = (first + 1).next_multiple_of(BLOCK_NUMBERS);
        let end = boundary.min(tier.numbers.end);
        if space.owner(first, job.ranks()) == job.rank() {
            blocks.push(Block::new(Run {
                first,
                last: end - 1,
                count: (end - first) as u32,
                gaps: None,
            }));
        }
        first = end;
    }
    Tier {
        blocks,
        next: tier.next.iter().copied().collect(),
    }
}

struct IndexedReader<G: Indexed> {
    game: G,
    index: G::Index,
    values: IndexedTable,
}

impl<G: Indexed> IndexedReader<G> {
    fn number(&self, at: &G::Position) -> Option<u64> {
        if !self.index.holds(at) {
            return None;
        }
        let (_, number) = self.index.rank(at)?;
        Some(number)
    }

    fn unrank(&self, numbers: Range<u64>) -> Vec<G::Position> {
        let mut positions = Vec::new();
        self.index.unrank(numbers, |at| positions.push(at));
        positions
    }
}

impl<G: Notation + Indexed> Reader<G> for IndexedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        Ok(self.values.values(&[self.number(at)])?[0])
    }

    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        let numbers: Vec<_> = positions.iter().map(|at| self.number(at)).collect();
        self.values.values(&numbers)
    }

    fn check(&self) -> Result<()> {
        self.values.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: &self.values.table,
        };
        let size = self.values.tally.keys;
        auditor.check_all(size.div_ceil(BLOCK_NUMBERS) as usize, job, |batch| {
            let first = batch as u64 * BLOCK_NUMBERS;
            Ok(self.unrank(first..size.min(first + BLOCK_NUMBERS)))
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Notation + Indexed> Population<G> for IndexedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.values.tally.covered.into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        Ok(self.values.tally.statistics(self.index.population()))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

/// Each number has a slot for every position that shares it.
impl<G: Indexed> Listing<G> for &IndexedReader<G> {
    fn slots(&self) -> BigUint {
        BigUint::from(u128::from(self.values.tally.keys) * G::Index::FOLDED as u128)
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let first = first.to_u64().unwrap_or(0);
        let folded = G::Index::FOLDED as u64;
        let mut positions = Vec::new();
        for at in self.unrank(first / folded..(first + count as u64).div_ceil(folded)) {
            positions.push(at.clone());
            self.index.unfold(&at, |twin| positions.push(twin));
        }
        let skipped = (first % folded) as usize;
        positions.drain(..skipped.min(positions.len()));
        positions.truncate(count);
        Ok(positions)
    }
}
