//! A position of a take-and-break game, answered from the values of its heaps, wherever those come
//! from.

use foregone_core::{methods::grundy::Code, rules::Result};

use super::rules::{Heaps, Move, Position};

/// The values of single heaps, as a [`Sequence`](foregone_core::methods::grundy::Sequence) gives
/// them.
pub struct HeapValues<'a> {
    pub game: &'a Heaps,
    pub code: &'a Code,
    pub value: &'a dyn Fn(u64) -> Result<Option<u64>>,
    /// Any heap from this one on has no value, or repeats an earlier one's.
    pub span: u64,
}

impl HeapValues<'_> {
    /// A number that is 0 just when the mover loses: in normal play, the Grundy value.
    pub fn sum(&self, at: &Position) -> Result<Option<u64>> {
        let mut sum = None;
        for heap in self.game.live(at) {
            let Some(value) = (self.value)(heap)? else {
                return Ok(None);
            };
            // Misère values do not add up.
            if self.game.misere && sum.is_some() {
                return Ok(None);
            }
            sum = Some(sum.unwrap_or(0) ^ value);
        }
        let finished = if self.game.misere { 1 } else { 0 };
        Ok(Some(sum.unwrap_or(finished)))
    }

    /// A winning move in each of the first `most` heaps that are sure to have one, or else any
    /// move.
    pub fn best_moves(&self, at: &Position, most: usize) -> Result<Vec<Move>> {
        Ok(self.game.or_any_move(at, self.moves_to(at, 0, most)?))
    }

    /// A move that leaves the sum `wanted`, in each of the first `most` heaps that are sure to have
    /// one.
    ///
    /// A heap has a move to each value below its own. Some split that leaves it has a part below
    /// `span`, because a period can be moved from the smaller part to the larger.
    pub fn moves_to(&self, at: &Position, wanted: u64, most: usize) -> Result<Vec<Move>> {
        let change = self.sum(at)?.unwrap_or(0) ^ wanted;
        let mut moves = Vec::new();
        for (place, &heap) in at.heaps.iter().enumerate() {
            if !self.game.is_live(heap) {
                continue;
            }
            let own = self.value_or_zero(heap)?;
            let target = own ^ change;
            if target < own
                && let Some(parts) = self.move_to_value(heap, target)?
            {
                moves.push(Move::One(place, parts));
            }
            if moves.len() == most {
                break;
            }
        }
        Ok(moves)
    }

    /// The parts that a move leaves of this heap, for the first move that leaves the value
    /// `target`.
    fn move_to_value(&self, heap: u64, target: u64) -> Result<Option<[u64; 2]>> {
        for [smaller, larger] in self.code.moves(heap, self.span) {
            let mut value = self.value_or_zero(larger)?;
            if smaller > 0 {
                value ^= self.value_or_zero(smaller)?;
            }
            if value == target {
                return Ok(Some([smaller, larger]));
            }
        }
        Ok(None)
    }

    fn value_or_zero(&self, heap: u64) -> Result<u64> {
        Ok((self.value)(heap)?.unwrap_or(0))
    }
}
