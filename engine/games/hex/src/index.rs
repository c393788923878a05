//! A perfect index of the colourings that alternate play gives on a small board. With it, the sweep
//! needs no forward pass to find the positions.
//!
//! A tier is a number of stones. The cells are split into a low and a high half. Within a tier,
//! colourings are ordered by their high halves, and then by their low halves among those with as
//! many stones of each colour.

use std::ops::Range;

use foregone_core::{
    methods::sweep::{Index, IndexTier, Indexed},
    rules::{Error, Result, Side},
};

use super::{
    bitboard::Bitboard,
    rules::{BLACK, Hex, Position, WHITE},
};

/// Past this many cells, the index's own tables would be slow to make for a single lookup.
const MOST_CELLS: usize = 20;

/// Each side's stones in half of the board.
type Half = [u16; 2];

/// The numbering behind the sweep of a whole board.
pub struct HexIndex {
    low_cells: usize,
    /// A mask's bits as digits in base 3. A half's *code* is that of its black stones plus twice
    /// that of its white.
    ternary: Vec<u32>,
    /// The high halves, by code.
    highs: Vec<Half>,
    /// The low halves, by their black and their white stones.
    lows: Vec<Vec<Vec<Half>>>,
    /// By the code of a low half: its place in its list.
    places: Vec<u32>,
    /// By tier and the code of a high half: the first number that has them.
    firsts: Vec<u32>,
    /// The number of stones, by code.
    stones: Vec<u8>,
    tiers: Vec<IndexTier>,
}

impl<const W: usize> Indexed for Hex<W> {
    type Index = HexIndex;

    fn has_index(&self, pieces: Option<u32>) -> bool {
        pieces.is_none() && self.cells() <= MOST_CELLS
    }

    fn index(&self, _: Option<u32>) -> Result<HexIndex> {
        if self.cells() > MOST_CELLS {
            return Err(Error::Refused(format!(
                "a Hex board has an index up to {MOST_CELLS} cells"
            )));
        }
        Ok(HexIndex::new(self.cells()))
    }
}

/// Every colouring of so many cells, in the order of their codes.
fn colourings(cells: usize) -> Vec<Half> {
    let mut halves = vec![[0, 0]];
    for cell in 0..cells {
        let without = halves.clone();
        let bit = 1 << cell;
        halves.extend(without.iter().map(|&[black, white]| [black | bit, white]));
        halves.extend(without.iter().map(|&[black, white]| [black, white | bit]));
    }
    halves
}

impl HexIndex {
    fn new(cells: usize) -> HexIndex {
        let low_cells = cells / 2;
        let high_cells = cells.div_ceil(2);
        let highs = colourings(high_cells);
        let digits = |mask: u32| {
            (0..high_cells)
                .rev()
                .fold(0, |code, bit| 3 * code + (mask >> bit & 1))
        };
        let mut lows = vec![vec![Vec::new(); low_cells + 1]; low_cells + 1];
        let mut places = Vec::new();
        for &half in &highs[..3usize.pow(low_cells as u32)] {
            let [black, white] = half.map(|stones| stones.count_ones() as usize);
            let list = &mut lows[black][white];
            places.push(list.len() as u32);
            list.push(half);
        }
        let stones = highs
            .iter()
            .map(|half| (half[BLACK] | half[WHITE]).count_ones() as u8)
            .collect();
        let ternary = (0..1 << high_cells).map(digits).collect();
        let mut index = HexIndex {
            low_cells,
            ternary,
            highs,
            lows,
            places,
            firsts: vec![],
            stones,
            tiers: vec![],
        };
        let mut total = 0;
        for tier in 0..=cells {
            let first = total;
            for high in 0..index.highs.len() {
                index.firsts.push(total);
                total += index.lows_under(tier, index.highs[high]).len() as u32;
            }
            let next = if tier < cells {
                vec![tier as u32 + 1]
            } else {
                Vec::new()
            };
            index.tiers.push(IndexTier {
                numbers: first.into()..total.into(),
                next,
            });
        }
        index
    }

    /// The low halves that complete this high one in a tier.
    fn lows_under(&self, tier: usize, high: Half) -> &[Half] {
        let left = |side: Side, stones: usize| stones.checked_sub(high[side].count_ones() as usize);
        let list = || {
            let black = left(BLACK, tier.div_ceil(2))?;
            let white = left(WHITE, tier / 2)?;
            self.lows.get(black)?.get(white)
        };
        list().map_or(&[], Vec::as_slice)
    }
}

impl<const W: usize> Index<Hex<W>> for HexIndex {
    const FOLDED: usize = 1;

    fn population(&self) -> String {
        "the colourings of alternate play, finished games included".into()
    }

    fn tiers(&self) -> &[IndexTier] {
        &self.tiers
    }

    fn holds(&self, at: &Position<W>) -> bool {
        let black = at.stones[BLACK].count();
        let white = at.stones[WHITE].count();
        if at.mover() == BLACK {
            black == white
        } else {
            black == white + 1
        }
    }

    #[inline(always)]
    fn rank(&self, at: &Position<W>) -> Option<(u32, u64)> {
        let [black, white] = at.stones.map(|stones| stones.0[0] as usize);
        let code =
            |black: usize, white: usize| (self.ternary[black] + 2 * self.ternary[white]) as usize;
        let mask = (1 << self.low_cells) - 1;
        let low = code(black & mask, white & mask);
        let high = code(black >> self.low_cells, white >> self.low_cells);
        let tier = self.stones[low] + self.stones[high];
        let first = self.firsts[usize::from(tier) * self.highs.len() + high];
        Some((tier.into(), (first + self.places[low]).into()))
    }

    #[inline(always)]
    fn unrank(&self, numbers: Range<u64>, mut each: impl FnMut(Position<W>)) {
        let start = self
            .firsts
            .partition_point(|&first| u64::from(first) <= numbers.start)
            - 1;
        for (row, &first) in self.firsts.iter().enumerate().skip(start) {
            let wanted = numbers.end.saturating_sub(first.into());
            if wanted == 0 {
                return;
            }
            let tier = row / self.highs.len();
            let high = self.highs[row % self.highs.len()];
            let lows = self.lows_under(tier, high).iter().take(wanted as usize);
            for low in lows.skip(numbers.start.saturating_sub(first.into()) as usize) {
                let stones = |side: Side| {
                    Bitboard::from_word(
                        u64::from(high[side]) << self.low_cells | u64::from(low[side]),
                    )
                };
                each(Position::new(
                    [stones(BLACK), stones(WHITE)],
                    Side::after(tier),
                ));
            }
        }
    }
}
