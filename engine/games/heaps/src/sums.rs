//! A position of a take-and-break game, answered from the values of its heaps, wherever those come from.

use foregone_core::{methods::grundy::Code, rules::Result};

use super::rules::{Heaps, Move, Position};

/// The values of single heaps, as a [`Sequence`](foregone_core::methods::grundy::Sequence) gives them.
pub struct Parts<'a> {
    pub game: &'a Heaps,
    pub code: &'a Code,
    pub value: &'a dyn Fn(u64) -> Result<Option<u64>>,
    /// Any heap from this one on has no value, or repeats an earlier one's.
    pub span: u64,
}

impl Parts<'_> {
    /// A number that is 0 just when the mover loses: in normal play, the Grundy value.
    pub fn sum(&self, at: &Position) -> Result<Option<u64>> {
        let mut sum = None;
        for heap in self.game.live(at) {
            // Misère values do not add up.
            let Some(value) = (self.value)(heap)?.filter(|_| !self.game.misere || sum.is_none())
            else {
                return Ok(None);
            };
            sum = Some(sum.unwrap_or(0) ^ value);
        }
        Ok(sum.or(Some(self.game.misere.into())))
    }

    /// A winning move in each of the first `most` heaps that are sure to have one, or else any move.
    ///
    /// A heap has a move to each value below its own. Some split that leaves it has a part below `span`, because a
    /// period can be moved from the smaller part to the larger.
    pub fn best_moves(&self, at: &Position, most: usize) -> Result<Vec<Move>> {
        let value = |heap| Ok((self.value)(heap)?.unwrap_or(0));
        let (sum, mut moves) = (self.sum(at)?.unwrap_or(0), Vec::new());
        for (place, &heap) in at
            .heaps
            .iter()
            .enumerate()
            .filter(|&(_, &heap)| self.game.is_live(heap))
        {
            let own = value(heap)?;
            for left @ [smaller, larger] in self
                .code
                .moves(heap, self.span)
                .take_while(|_| own ^ sum < own)
            {
                if value(larger)? ^ if smaller > 0 { value(smaller)? } else { 0 } == own ^ sum {
                    moves.push(Move::One(place, left));
                    break;
                }
            }
            if moves.len() == most {
                break;
            }
        }
        Ok(if moves.is_empty() {
            self.game.options(at).take(1).collect()
        } else {
            moves
        })
    }
}
