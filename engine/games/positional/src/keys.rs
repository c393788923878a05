//! How the methods see a position: as a key for the sweep, and as stones on numbered cells.

use foregone_core::{
    kit::subsets::{Alternations, lowest, members},
    methods::sweep::Keyed,
    rules::{Game, Side},
};
use foregone_diagram::placing::{Region, StoneBoard};

use super::rules::{BLACK, Position, Positional, WHITE};

/// The most cells of a game that has keys.
const MOST_KEYED_CELLS: usize = 63;
/// The colourings from which the share of reachable ones is estimated.
const SAMPLE: u128 = 256;

/// ```text
/// key   | White to move | White's cells | Black's cells |
/// ```
impl Keyed for Positional {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Position) -> Option<u128> {
        let size = self.size;
        if size > MOST_KEYED_CELLS {
            return None;
        }
        let images = self.images(at).into_iter();
        let stones = images.map(|[black, white]| white << size | black).min()?;
        Some((at.mover.index() as u128) << (2 * size) | stones)
    }

    fn position(&self, key: u128) -> Option<Position> {
        let size = self.size;
        if size > MOST_KEYED_CELLS {
            return None;
        }
        let mover = match key >> (2 * size) {
            0 => BLACK,
            1 => WHITE,
            _ => return None,
        };
        let black = key & lowest(size);
        let white = key >> size & lowest(size);
        (black & white == 0).then_some(Position {
            stones: [black, white],
            mover,
        })
    }

    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        at.filled().count_ones()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// The colourings of alternate play, times the share of a sample of them that play can reach.
    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let base = *from.unwrap_or(&Position::EMPTY);
        let region = Region {
            game: self.clone(),
            base,
            cells: members(self.empty_cells(&base)).take(64).collect(),
            distance: false,
        };
        let ways = Alternations::new(region.cells.len(), |_| true);
        let mut reached = 0.0;
        for step in 0..SAMPLE {
            let number = ways.count() * step / SAMPLE;
            for added in ways.list(&number.into(), 1) {
                if self.reaches(&base, &region.after(added)) {
                    reached += 1.0;
                }
            }
        }
        let symmetries = if from.is_some() {
            1
        } else {
            self.images(&base).len()
        };
        Some(ways.count() as f64 * reached / SAMPLE as f64 / symmetries as f64)
    }
}

impl StoneBoard for Positional {
    fn cell_count(&self) -> usize {
        self.size
    }

    #[inline(always)]
    fn has_stone(&self, at: &Position, side: Side, cell: usize) -> bool {
        at.stones[side] >> cell & 1 == 1
    }

    #[inline(always)]
    fn side_to_move(&self, at: &Position) -> Side {
        at.mover
    }

    fn with_stones(
        &self,
        base: &Position,
        added: impl Iterator<Item = (Side, usize)>,
        mover: Side,
    ) -> Position {
        let mut stones = base.stones;
        for (side, cell) in added {
            stones[side] |= 1 << cell;
        }
        Position { stones, mover }
    }

    fn is_open(&self, base: &Position) -> bool {
        self.end(base).is_none()
    }

    /// A colouring is left out if the game would have ended before it.
    fn is_listed(&self, base: &Position, at: &Position) -> bool {
        self.reaches(base, at)
    }
}
