//! A stride: a run of cells that is solved as a unit.
//!
//! Each colouring of its cells is a *prefix*. A prefix depends only on those with one stone more,
//! so all with the same number of empty cells, a *tier*, can be solved in one batch. A stride is
//! plain data: its prefixes, their tiers, and the moves that lead from each to its successors.
//!
//! A colouring's index has a digit in base 3 for each cell, which is its [`Branch`]. The last cell
//! has the lowest digit. A mask of cells has a bit for each digit.

use std::{borrow::Cow, ops::Range};

use foregone_core::rules::Side;

use super::branch::{Branch, Pair};
use crate::{
    manager::{Halt, Manager},
    node::NodeId,
};

/// The most cells in a stride.
const MOST_CELLS: usize = 16;
/// With free placement, the cells in the strides after the first. Later cells go one at a time.
const INNER_STRIDES: [usize; 5] = [4, 3, 2, 2, 2];

/// The powers of 3.
const PLACE_VALUES: [usize; MOST_CELLS] = {
    let mut powers = [1; MOST_CELLS];
    let mut digit = 1;
    while digit < MOST_CELLS {
        powers[digit] = 3 * powers[digit - 1];
        digit += 1;
    }
    powers
};

/// A run of cells in the word, and the moves that are legal in it.
#[derive(Clone, Copy)]
pub struct StrideShape {
    /// The number of cells, at most 16.
    pub cells: usize,
    /// From the mask of the empty cells, the mask of those that may be filled next. The last cell
    /// has the lowest bit. `None`: no position has just these cells empty.
    pub moves: fn(u16) -> Option<u16>,
}

impl StrideShape {
    /// Strides for so many cells, of which any empty one may be filled.
    pub fn free_placement(cells: usize) -> Vec<StrideShape> {
        let first = (cells / 3).min(13);
        let mut strides = vec![StrideShape {
            cells: first,
            moves: Some,
        }];
        let mut widths = INNER_STRIDES.into_iter();
        let mut left = cells - first;
        while left > 0 {
            let width = widths.next().unwrap_or(1).min(left);
            strides.push(StrideShape {
                cells: width,
                moves: Some,
            });
            left -= width;
        }
        strides
    }

    /// The number of colourings, possible or not.
    pub(super) fn colourings(&self) -> usize {
        3usize.pow(self.cells as u32)
    }
}

/// A possible colouring of a stride's cells.
#[derive(Clone, Copy)]
pub struct Prefix {
    pub index: u32,
    /// The mask of the cells that may be filled next.
    pub moves: u16,
    /// The number of empty cells.
    tier: u8,
}

/// The index of the successor of a colouring, in which `side` has filled the cell at `digit`.
#[inline(always)]
pub fn successor(index: usize, side: Side, digit: usize) -> usize {
    const _: () = assert!(Branch::White.index() + 1 == Branch::Empty.index());
    const _: () = assert!(Branch::Empty.index() + 1 == Branch::Black.index());
    match side {
        Side::First => index + PLACE_VALUES[digit],
        Side::Second => index - PLACE_VALUES[digit],
    }
}

/// The colourings of a [`StrideShape`], listed.
pub struct Stride {
    pub shape: StrideShape,
    /// Every possible colouring, by its tier and then its index.
    pub prefixes: Vec<Prefix>,
    /// The ranges of `prefixes` with 0, 1, 2, ... empty cells.
    pub tiers: Vec<Range<usize>>,
    /// The indexes of the other colourings.
    impossible: Vec<u32>,
}

impl Stride {
    pub fn new(shape: StrideShape) -> Stride {
        // The empty cells of each colouring, by its index.
        let mut masks = vec![0u16];
        for _ in 0..shape.cells {
            masks = masks
                .iter()
                .flat_map(|mask| [mask << 1, mask << 1 | 1, mask << 1])
                .collect();
        }

        let mut prefixes = Vec::with_capacity(masks.len());
        let mut impossible = Vec::new();
        for (index, empty) in (0..).zip(masks) {
            match (shape.moves)(empty) {
                Some(moves) => prefixes.push(Prefix {
                    index,
                    moves,
                    tier: empty.count_ones() as u8,
                }),
                None => impossible.push(index),
            }
        }
        prefixes.sort_by_cached_key(|prefix| prefix.tier);

        let start = |tier| prefixes.partition_point(|prefix| usize::from(prefix.tier) < tier);
        let tiers = (0..=shape.cells)
            .map(|tier| start(tier)..start(tier + 1))
            .collect();
        Stride {
            shape,
            prefixes,
            tiers,
            impossible,
        }
    }

    /// A checksum of the order of the prefixes.
    pub fn order_checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for prefix in &self.prefixes {
            hasher.update(&prefix.index.to_le_bytes());
        }
        hasher.finalize()
    }

    /// Whether the prefixes are in the order of checkpoints that do not record theirs.
    pub fn has_original_order(&self) -> bool {
        self.prefixes
            .is_sorted_by_key(|prefix| (prefix.tier, prefix.index))
    }

    /// The tier that follows the first `done` prefixes, or the last tier if none does.
    pub fn tier_after(&self, done: usize) -> usize {
        let finished = self.tiers.partition_point(|tier| tier.end <= done);
        finished.min(self.shape.cells)
    }

    /// The share of the time that the first `done` prefixes take.
    pub fn time_share(&self, done: usize) -> f64 {
        self.cost(done) / self.cost(usize::MAX)
    }

    /// Measured on Hex: prefixes cost the same until half their cells are empty, then ever more.
    fn cost(&self, done: usize) -> f64 {
        let mut cost = 0.0;
        for (tier, empty) in self.tiers.iter().zip(0..) {
            let prefixes = done.clamp(tier.start, tier.end) - tier.start;
            cost += prefixes as f64 * (1.0 + 1.8f64.powi(empty - self.shape.cells as i32 / 2));
        }
        cost
    }

    /// The pair that is left after each colouring, for each of these pairs in turn.
    ///
    /// An impossible colouring is never solved. It gets a constant, which takes no nodes.
    pub fn spread(&self, manager: &Manager<3>, subgames: &[Pair]) -> Vec<Pair> {
        let children = |&[black, white]: &Pair| {
            let black = manager.node(black);
            let white = manager.node(white);
            Branch::ALL.map(|branch| [black[branch], white[branch]])
        };
        let mut pairs = subgames.to_vec();
        for cell in 0..self.shape.cells {
            // The nodes of the first cell were prefetched with the requests.
            if cell > 0 {
                for &f in pairs.as_flattened() {
                    manager.prefetch(f);
                }
            }
            let next: Vec<[Pair; 3]> = pairs.iter().map(children).collect();
            pairs = next.into_flattened();
        }
        for &index in &self.impossible {
            for subgame in pairs.chunks_mut(self.shape.colourings()) {
                subgame[index as usize] = Pair::default();
            }
        }
        pairs
    }

    /// The inverse of [`Stride::spread`].
    pub fn gather(&self, manager: &Manager<3>, pairs: &[Pair]) -> Result<Vec<Pair>, Halt> {
        let parents_of =
            |children: &[Pair; 3]| Side::BOTH.map(|side| children.map(|pair| pair[side]));
        let mut pairs = Cow::from(pairs);
        for _ in 0..self.shape.cells {
            let nodes: Vec<[[NodeId; 3]; 2]> = pairs.as_chunks().0.iter().map(parents_of).collect();
            let mut parents = vec![Pair::default(); nodes.len()];
            let ids = parents.as_flattened_mut();
            manager.make(nodes.as_flattened(), |place, id| ids[place] = id)?;
            pairs = parents.into();
        }
        Ok(pairs.into_owned())
    }
}
