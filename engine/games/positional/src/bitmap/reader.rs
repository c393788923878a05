//! Reads a table of bitmaps. It covers the colourings of alternate play.

use std::{ops::RangeInclusive, sync::OnceLock};

use foregone_core::{
    job::Job,
    kit::subsets::Alternations,
    methods::{Audit, Listing, Population, Reader, Statistics, audit::Auditor},
    rules::{Result, Value},
    table::{Section, Table},
};
use num_bigint::BigUint;

use super::{
    counts_section,
    layout::{Block, Layout, place},
    ply::{self, Word},
    values_section,
};
use crate::{
    census,
    diagram::Region,
    reader::Reachable,
    rules::{BLACK, Position, Positional, WHITE},
};

/// An audit checks every position of a board with at most this many colourings, and else a sample.
const MOST_AUDITED: usize = 1 << 20;
const SAMPLE: usize = 100_000;
const BATCH: usize = 1 << 10;

pub struct BitmapReader {
    layout: Layout,
    region: Region,
    table: Table,
    /// Each ply's values, and its blocks once they are needed.
    plies: Vec<(Section, OnceLock<Vec<Block>>)>,
}

impl BitmapReader {
    pub fn open(layout: Layout, table: &Table) -> Result<BitmapReader> {
        let plies = (0..=layout.game.size)
            .map(|ply| Ok((table.section(&values_section(ply))?, OnceLock::new())));
        let (plies, region) = (
            plies.collect::<Result<_>>()?,
            Region::new(&layout.game, table.label())?,
        );
        Ok(BitmapReader {
            layout,
            region,
            table: table.clone(),
            plies,
        })
    }

    /// The values of a ply, with the word and the bit of a position in it. `None`: play does not alternate.
    fn locate(&self, at: &Position) -> Option<(&Section, usize, usize)> {
        let (layout, [black, white]) = (
            &self.layout,
            at.stones.map(|stones| stones.count_ones() as usize),
        );
        let (section, blocks) = self
            .plies
            .get(black + white)
            .filter(|_| black == white + at.mover)?;
        let within = |cells: u32| {
            u64::from(at.stones[WHITE] as u32 & cells) << 32
                | u64::from(at.stones[BLACK] as u32 & cells)
        };
        let (head, symmetry) = layout.least(within(layout.head_cells()));
        let stones = [head as u32, (head >> 32) as u32].map(|stones| stones.count_ones() as usize);
        let block = blocks
            .get_or_init(|| layout.blocks(black + white))
            .iter()
            .find(|block| block.head == stones)?;
        let row = place(
            layout.tails(block.tail),
            layout.images(within(layout.tail_cells()))[symmetry],
        );
        let column = place(layout.heads(block.head), head);
        Some((
            section,
            block.start + row * block.width + column / 64,
            column % 64,
        ))
    }
}

impl Reader<Positional> for BitmapReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        let Some((section, word, bit)) = self.locate(at) else {
            return Ok(None);
        };
        let bytes = section.read(word * size_of::<Word>()..(word + 1) * size_of::<Word>())?;
        let margin = match bytes
            .first_chunk()
            .map(|bytes| ply::from_bytes(bytes).map(|bits| bits >> bit & 1))
        {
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
        let fits = |(ply, (section, _)): (usize, &(Section, _))| {
            section.len() == size_of::<Word>() * self.layout.words(ply)
        };
        if self.plies.iter().enumerate().all(fits) {
            Ok(())
        } else {
            Err(self.table.damaged("its length does not fit its board"))
        }
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let (auditor, listing) = (
            Auditor {
                game: &self.layout.game,
                reader: self,
                table: &self.table,
            },
            Reachable::new(&self.region, &(0..=u32::MAX)),
        );
        match usize::try_from(listing.slots()) {
            Ok(slots @ ..=MOST_AUDITED) => auditor.check_all(slots.div_ceil(BATCH), job, |batch| {
                listing.positions(&(batch * BATCH).into(), BATCH)
            }),
            _ => Ok(Audit::sampled(
                auditor.sample(&listing, SAMPLE, job)?,
                "there are too many to check each".into(),
            )),
        }
    }

    fn as_population(&self) -> Option<&dyn Population<Positional>> {
        Some(self)
    }
}

impl Population<Positional> for BitmapReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(
            Alternations::new(self.layout.game.size, |_| true)
                .count()
                .into(),
        ))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        census::take(&self.region, &self.table, job, &|mover, open| {
            let mut counts = Vec::new();
            for ply in (mover..self.plies.len()).step_by(2) {
                let results: [u64; 3] = self.table.json(&counts_section(ply))?;
                counts.extend((-1..).map(Value::of).zip(results.map(u128::from)));
            }
            let is_whole =
                counts.iter().map(|(_, count)| count).sum::<u128>() == census::unfinished(open);
            Ok(is_whole.then_some(counts))
        })
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Positional> + '_>> {
        Ok(Box::new(Reachable::new(&self.region, plies)))
    }
}
