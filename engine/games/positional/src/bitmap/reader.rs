//! Reads a table of bitmaps. It covers the colourings of alternate play.

use std::{ops::RangeInclusive, sync::OnceLock};

use foregone_core::{
    job::Job,
    kit::subsets::Alternations,
    methods::{Audit, BigUint, Listing, Population, Reader, Statistics, audit::Auditor},
    rules::{Result, Side, Value},
    table::{Section, Table},
};
use foregone_diagram::placing::Region;

use super::{
    layout::{BitLayout, Block, cells_of, counts_section, place, stones_on, values_section},
    ply::{self, Results, Word},
};
use crate::{
    rules::{BLACK, Position, Positional, WHITE},
    statistics::{self, ClassCounts, ValueCounts},
};

/// An audit checks every position of a board with at most this many colourings, and else a sample.
const MOST_AUDITED: usize = 1 << 20;
const SAMPLE: usize = 100_000;
const BATCH: usize = 1 << 10;

pub struct BitmapReader {
    layout: BitLayout,
    region: Region<Positional>,
    table: Table,
    plies: Vec<StoredPly>,
}

struct StoredPly {
    values: Section,
    /// Its blocks, once they are needed.
    blocks: OnceLock<Vec<Block>>,
}

/// Where the two bits of a position are.
struct Location<'a> {
    values: &'a Section,
    word: usize,
    bit: usize,
}

impl BitmapReader {
    pub fn open(layout: BitLayout, table: &Table) -> Result<BitmapReader> {
        let mut plies = Vec::new();
        for ply in 0..=layout.game.size {
            plies.push(StoredPly {
                values: table.section(&values_section(ply))?,
                blocks: OnceLock::new(),
            });
        }
        Ok(BitmapReader {
            region: Region::new(&layout.game, table.label())?,
            layout,
            table: table.clone(),
            plies,
        })
    }

    /// `None`: alternate play does not give the position.
    fn locate(&self, at: &Position) -> Option<Location<'_>> {
        let layout = &self.layout;
        let [black, white] = at.stones.map(|stones| stones.count_ones() as usize);
        if black != white + at.mover.index() {
            return None;
        }
        let ply = self.plies.get(black + white)?;
        let within = |cells: u32| {
            stones_on(at.stones[BLACK] as u32 & cells, BLACK)
                | stones_on(at.stones[WHITE] as u32 & cells, WHITE)
        };
        let (head, symmetry) = layout.least(within(layout.head_cells()));
        let tail = layout.images(within(layout.tail_cells()))[symmetry];

        let in_head = cells_of(head).map(|cells| cells.count_ones() as usize);
        let blocks = ply.blocks.get_or_init(|| layout.blocks(black + white));
        let block = blocks.iter().find(|block| block.head == in_head)?;
        let row = place(layout.tails(block.tail), tail);
        let column = place(layout.heads(block.head), head);
        Some(Location {
            values: &ply.values,
            word: block.start + row * block.width + column / 64,
            bit: column % 64,
        })
    }

    /// The stored counts of the unfinished positions with `mover` to move, if they add up.
    fn count_values(&self, mover: Side, classes: &ClassCounts) -> Result<Option<ValueCounts>> {
        let mut counts = Vec::new();
        let mut total = 0;
        for ply in (mover.index()..self.plies.len()).step_by(2) {
            let results: Results = self.table.json(&counts_section(ply))?;
            for (margin, count) in [-1, 0, 1].into_iter().zip(results.map(u128::from)) {
                counts.push((Value::of(margin), count));
                total += count;
            }
        }
        Ok((total == classes.unfinished()).then_some(counts))
    }
}

impl Reader<Positional> for BitmapReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        let Some(Location { values, word, bit }) = self.locate(at) else {
            return Ok(None);
        };
        let start = word * size_of::<Word>();
        let bytes = values.read(start..start + size_of::<Word>())?;
        let stored = bytes.first_chunk().map(ply::from_bytes);
        // The bits say whether the other player wins, and whether they at least tie.
        let margin = match stored.map(|word| word.map(|bits| bits >> bit & 1)) {
            Some([1, 1]) => -1,
            Some([0, 1]) if !self.layout.game.breaker => 0,
            Some([0, 0]) => 1,
            _ => {
                return Err(self
                    .table
                    .damaged(format!("word {word} of a ply is impossible")));
            }
        };
        Ok(Some(Value::of(margin)))
    }

    fn check(&self) -> Result<()> {
        for (ply, stored) in self.plies.iter().enumerate() {
            if stored.values.len() != size_of::<Word>() * self.layout.words(ply) {
                return Err(self.table.damaged("its length does not fit its board"));
            }
        }
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.layout.game,
            reader: self,
            table: &self.table,
        };
        let listing = self.region.listing(&(0..=u32::MAX));
        if let Ok(slots @ ..=MOST_AUDITED) = usize::try_from(listing.slots()) {
            let positions = |batch: usize| listing.positions(&(batch * BATCH).into(), BATCH);
            return auditor.check_all(slots.div_ceil(BATCH), job, positions);
        }
        let sampled = auditor.sample(&*listing, SAMPLE, job)?;
        Ok(Audit::sampled(
            sampled,
            "there are too many to check each".into(),
        ))
    }

    fn as_population(&self) -> Option<&dyn Population<Positional>> {
        Some(self)
    }
}

impl Population<Positional> for BitmapReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        let colourings = Alternations::new(self.layout.game.size, |_| true);
        Ok(Some(colourings.count().into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        statistics::of_table(&self.region, &self.table, job, &|mover, classes| {
            self.count_values(mover, classes)
        })
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Positional> + '_>> {
        Ok(self.region.listing(plies))
    }
}
