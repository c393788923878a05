//! A stride: a run of cells that is solved as a unit.
//!
//! Each colouring of its cells is a *prefix*. A prefix depends only on those with one stone more,
//! so all with the same number of empty cells, a *tier*, can be solved in one batch.
//!
//! A colouring's index has a digit in base 3 for each cell, which is its [`Branch`]. The last cell
//! has the lowest digit. A mask of cells has a bit for each digit.

use std::ops::Range;

use foregone_core::{kit::subsets::binomial, rules::Side};

use super::{
    branch::{Branch, Pair},
    mirror::Mirror,
};
use crate::{manager::Manager, node::NodeId, operation::Halt};

/// The most cells in a stride.
pub const MOST_CELLS: usize = 16;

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

/// The widths of the first strides of a word of so many cells, as measured on Hex. A long word
/// needs wider ones, or the batches at its far end are too small for their loads to overlap.
pub fn usual_widths(cells: usize) -> Vec<usize> {
    if cells > 40 {
        vec![13, 5, 5, 3, 3, 3, 2, 2]
    } else {
        vec![cells / 3, 4, 3, 2, 2, 2]
    }
}

/// Cuts a word into strides, which begin with these widths and go on one cell at a time. A stride that
/// would end inside a pair of the mirror's takes one cell more, or if it is wide, one less.
pub fn cut(cells: usize, widths: &[usize], mirror: Option<Mirror>) -> Vec<usize> {
    let mut strides = Vec::new();
    let mut start = 0;
    while start < cells || strides.is_empty() {
        let mut end = cells.min(start + widths.get(strides.len()).unwrap_or(&1));
        if mirror.is_some_and(|mirror| mirror.cuts_a_pair(end)) {
            let is_wide = end - start > 8;
            end = if is_wide { end - 1 } else { end + 1 };
        }
        strides.push(end - start);
        start = end;
    }
    strides
}

/// The number of colourings of so many cells.
pub fn colourings(cells: usize) -> usize {
    3usize.pow(cells as u32)
}

/// A colouring of a stride's cells.
#[derive(Clone, Copy, Default)]
pub struct Prefix {
    pub index: u32,
    /// The mask of its empty cells.
    pub moves: u16,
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

/// The colourings of a run of cells, listed.
pub struct Stride {
    pub cells: usize,
    /// Every colouring, by its tier and then its index.
    pub prefixes: Vec<Prefix>,
    /// The ranges of `prefixes` with 0, 1, 2, ... empty cells.
    pub tiers: Vec<Range<usize>>,
    /// With a mirror: for each index, that of the colouring as White sees it.
    pub twins: Vec<u32>,
    /// Each index that is lower than its twin, with that twin.
    exchanges: Vec<(u32, u32)>,
}

impl Stride {
    /// The stride of the cells at these places of the word.
    pub fn new(places: Range<usize>, mirror: Option<Mirror>) -> Stride {
        let cells = places.len();
        // The empty cells of each colouring, by its index.
        let mut masks = vec![0u16];
        for _ in 0..cells {
            let longer = |mask: &u16| [mask << 1, mask << 1 | 1, mask << 1];
            masks = masks
                .iter()
                .map(longer)
                .collect::<Vec<_>>()
                .into_flattened();
        }

        let mut tiers = Vec::new();
        let mut start = 0;
        for empty in 0..=cells {
            tiers.push(start..start);
            start += (binomial(cells, empty) as usize) << (cells - empty);
        }
        let mut prefixes = vec![Prefix::default(); masks.len()];
        for (index, moves) in (0..).zip(masks) {
            let tier = &mut tiers[moves.count_ones() as usize];
            prefixes[tier.end] = Prefix { index, moves };
            tier.end += 1;
        }
        let twins = mirror.map_or(Vec::new(), |mirror| mirror.twin_colourings(places));
        let all = (0..).zip(twins.iter().copied());
        Stride {
            exchanges: all.filter(|(index, twin)| index < twin).collect(),
            cells,
            prefixes,
            tiers,
            twins,
        }
    }

    /// A checksum of the order of the prefixes.
    pub fn order_checksum(&self) -> u32 {
        let indexes = self
            .prefixes
            .iter()
            .map(|prefix| prefix.index.to_le_bytes());
        crc32fast::hash(indexes.collect::<Vec<_>>().as_flattened())
    }

    /// Whether the prefixes are in the order of checkpoints that do not record theirs.
    pub fn has_original_order(&self) -> bool {
        self.prefixes
            .is_sorted_by_key(|prefix| (prefix.moves.count_ones(), prefix.index))
    }

    /// The tier that follows the first `done` prefixes, or the last tier if none does.
    pub fn tier_after(&self, done: usize) -> usize {
        let finished = self.tiers.partition_point(|tier| tier.end <= done);
        finished.min(self.cells)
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
            cost += prefixes as f64 * (1.0 + 1.8f64.powi(empty - self.cells as i32 / 2));
        }
        cost
    }

    /// The pair that is left after each colouring, for each of these pairs in turn.
    pub fn spread(&self, manager: &Manager<3>, subgames: &[Pair]) -> Vec<Pair> {
        let children = |&[black, white]: &Pair| {
            let black = manager.node(black);
            let white = manager.node(white);
            Branch::ALL.map(|branch| [black[branch], white[branch]])
        };
        let mut pairs = subgames.to_vec();
        for cell in 0..self.cells {
            // The nodes of the first cell were prefetched with the requests.
            if cell > 0 {
                for &f in pairs.as_flattened() {
                    manager.prefetch(f);
                }
            }
            let next: Vec<[Pair; 3]> = pairs.iter().map(children).collect();
            pairs = next.into_flattened();
        }
        self.turn(&mut pairs, Side::Second);
        pairs
    }

    /// With a mirror, exchanges one function of each colouring's pair with that of its twin. The
    /// nodes of a function in White's view read the colouring as White sees it.
    fn turn(&self, pairs: &mut [Pair], which: Side) {
        for subgame in pairs.chunks_exact_mut(self.prefixes.len()) {
            for &(index, twin) in &self.exchanges {
                let f = subgame[index as usize][which];
                subgame[index as usize][which] = subgame[twin as usize][which];
                subgame[twin as usize][which] = f;
            }
        }
    }

    /// Makes a solution of those of the colourings, for each subgame in turn.
    pub fn gather(&self, manager: &Manager<3>, mut pairs: Vec<Pair>) -> Result<Vec<Pair>, Halt> {
        self.turn(&mut pairs, Side::First);
        let parents_of =
            |children: &[Pair; 3]| Side::BOTH.map(|side| children.map(|pair| pair[side]));
        let mut ids = pairs.into_flattened();
        for _ in 0..self.cells {
            let children = ids.as_chunks().0.as_chunks().0;
            let nodes: Vec<[[NodeId; 3]; 2]> = children.iter().map(parents_of).collect();
            ids = manager.make_all(nodes.as_flattened())?;
        }
        Ok(ids.as_chunks().0.to_vec())
    }
}
