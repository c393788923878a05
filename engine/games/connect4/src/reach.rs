//! Whether play leads from one position to another.
//!
//! It is not enough that the players have the right numbers of discs. There must be an order in
//! which to drop them by turns, with no four in a line before the last.

use foregone_core::{kit::subsets::members, rules::Game};
use rustc_hash::FxHashSet;

use super::rules::{Connect4, Position};

impl Connect4 {
    /// Whether some moves, or none, lead from the first position to the second.
    pub fn reaches(&self, from: &Position, to: &Position) -> bool {
        if from == to {
            return true;
        }
        let keeps_discs = to.discs.map(|discs| discs & from.filled()) == from.discs;
        let added = to.filled() & !from.filled();
        let plies = added.count_ones();
        let is_alternate = (to.mover == from.mover) == plies.is_multiple_of(2)
            && (added & to.discs[from.mover]).count_ones() == plies.div_ceil(2);
        if !keeps_discs || !is_alternate {
            return false;
        }
        // A four stays on the board, so if the position before the last move has none, nor has any
        // earlier one.
        let mut failed = FxHashSet::default();
        self.take_backs(from, *to)
            .any(|before| self.end(&before).is_none() && self.has_order(from, before, &mut failed))
    }

    /// The positions that one move can have led from, with the discs of `from` still in place.
    fn take_backs(&self, from: &Position, at: Position) -> impl Iterator<Item = Position> + use<> {
        let tops = at.filled() & !(at.filled() >> 1);
        let last_mover = !at.mover;
        members(tops & at.discs[last_mover] & !from.filled()).map(move |bit| Position {
            discs: at.discs.map(|discs| discs & !(1 << bit)),
            mover: last_mover,
        })
    }

    /// Whether the discs that `at` has beyond `from` can be taken back by turns. `failed` holds the
    /// filled cells of positions where they cannot.
    fn has_order(&self, from: &Position, at: Position, failed: &mut FxHashSet<u128>) -> bool {
        if at.filled() == from.filled() {
            return true;
        }
        if failed.contains(&at.filled()) {
            return false;
        }
        let mut befores = self.take_backs(from, at);
        let has_order = befores.any(|before| self.has_order(from, before, failed));
        if !has_order {
            failed.insert(at.filled());
        }
        has_order
    }
}
