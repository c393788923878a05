//! How the sweep sees a position.

use foregone_core::{
    kit::subsets::{binomial, lowest},
    methods::sweep::Keyed,
    rules::Side,
};

use super::rules::{Connect4, Position, RED};

/// ```text
/// key   | Yellow to move | the encoding of Red's discs, or of their mirror image if that is less |
/// ```
impl Keyed for Connect4 {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Position) -> Option<u128> {
        let code = self.board.encode(at.discs[RED], at.filled());
        let mover = (at.mover.index() as u128) << self.code_bits();
        Some(mover | code.min(self.board.mirror(code)))
    }

    fn position(&self, key: u128) -> Option<Position> {
        let mover = *Side::BOTH.get(usize::try_from(key >> self.code_bits()).ok()?)?;
        let pitch = self.board.pitch();
        let mut filled = 0;
        for column in 0..self.size().columns {
            let height = (key >> (column * pitch) & lowest(pitch)).checked_ilog2()?;
            filled |= lowest(height as usize) << (column * pitch);
        }
        Some(Position {
            discs: [key & filled, !key & filled],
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

    /// The colourings of alternate play, each weighted by the chance that it has no line of four.
    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let base = from.unwrap_or(&Position::EMPTY);
        // The ways to stack so many more discs, whatever their colours.
        let mut shapes = vec![1.0];
        for column in 0..self.size().columns {
            let room = (self.board.column(column) & !base.filled()).count_ones() as usize;
            let mut wider = vec![0.0; shapes.len() + room];
            for (discs, count) in shapes.iter().enumerate() {
                for sum in &mut wider[discs..=discs + room] {
                    *sum += count;
                }
            }
            shapes = wider;
        }

        let lines = self.lines().len() as f64;
        let cells = self.size().count() as f64;
        let mut positions = 0.0;
        for (added, count) in shapes.iter().enumerate() {
            let filled_share = (f64::from(self.tier(base)) + added as f64) / cells;
            let expected_fours = lines * filled_share.powi(3) / 8.0;
            let colourings = count * binomial(added, added / 2) as f64;
            positions += colourings * (-FOURS_OVERLAP * expected_fours).exp();
        }
        Some(if from.is_some() {
            positions
        } else {
            positions / 2.0
        })
    }
}

/// Lines of four come in clusters, and finished games count too, so lines rule out fewer colourings
/// than their number suggests. This is fitted to the counts of positions from 4x4 to 6x7.
const FOURS_OVERLAP: f64 = 0.55;

impl Connect4 {
    #[inline]
    fn code_bits(&self) -> usize {
        self.board.pitch() * self.size().columns
    }
}
