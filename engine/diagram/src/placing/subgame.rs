//! The recursion for games of placing stones.
//!
//! A *subgame* is a pair of functions of the cells not yet read: the best that Black can get by a
//! move among the cells already read, and the same for White. Solving it gives the values with
//! Black and with White to move. Prefixes that leave the same pair are the same game from there on,
//! which is where all the saving comes from.

use foregone_core::rules::Side;

use super::{
    branch::Pair,
    rules::Moves,
    stride::{Prefix, Stride, successor},
};
use crate::{
    join::Operands,
    manager::{Halt, Manager, Operation, Triage},
    node::NodeId,
};

/// Solves subgames on the cells of these strides.
pub struct Subgame<'a> {
    pub moves: &'a Moves,
    pub strides: &'a [Stride],
}

/// A prefix that is being solved.
struct OpenPrefix {
    /// Where its pair is.
    index: usize,
    /// The best of each side so far.
    pair: Pair,
    /// The moves that each side has yet to try.
    moves: [u16; 2],
}

/// One side of an open prefix.
#[derive(Clone, Copy)]
struct Turn {
    prefix: u32,
    side: Side,
}

impl Subgame<'_> {
    /// Replaces the pairs at these prefixes of one tier of the first stride by their solutions, in
    /// every subgame that `pairs` holds. The earlier tiers must be solved.
    ///
    /// If it halts, some of the prefixes may be solved, and can be solved again.
    pub fn solve_prefixes(
        &self,
        manager: &Manager<3>,
        prefixes: &[Prefix],
        pairs: &mut [Pair],
    ) -> Result<(), Halt> {
        let mut open = self.open_prefixes(prefixes, pairs);
        self.try_moves(manager, &mut open, pairs)?;
        let inner = Subgame {
            moves: self.moves,
            strides: &self.strides[1..],
        };
        let subgames: Vec<Pair> = open.iter().map(|prefix| prefix.pair).collect();
        let solutions = manager.apply_all(&inner, &subgames)?;
        for (prefix, solution) in open.iter().zip(solutions) {
            pairs[prefix.index] = solution;
        }
        Ok(())
    }

    /// Solves the prefixes that have a dead cell, and lists the others with the moves worth trying.
    fn open_prefixes(&self, prefixes: &[Prefix], pairs: &mut [Pair]) -> Vec<OpenPrefix> {
        let colourings = self.strides[0].shape.colourings();
        let mut open = Vec::with_capacity(prefixes.len() * (pairs.len() / colourings));
        for start in (0..pairs.len()).step_by(colourings) {
            for prefix in prefixes {
                let index = start + prefix.index as usize;
                let moves = if !self.moves.is_monotone {
                    [prefix.moves; 2]
                } else if let Some(solution) = solve_by_dead_cell(pairs, index, prefix.moves) {
                    pairs[index] = solution;
                    continue;
                } else {
                    [
                        undominated(pairs, index, prefix.moves, Side::First),
                        undominated(pairs, index, prefix.moves, Side::Second),
                    ]
                };
                open.push(OpenPrefix {
                    index,
                    pair: pairs[index],
                    moves,
                });
            }
        }
        open
    }

    /// Joins the values of the moves into each prefix's pair. Each round is one batch, with one
    /// more move of each side of every prefix that has one left.
    fn try_moves(
        &self,
        manager: &Manager<3>,
        open: &mut [OpenPrefix],
        pairs: &[Pair],
    ) -> Result<(), Halt> {
        let both_turns = |prefix| Side::BOTH.map(|side| Turn { prefix, side });
        let mut turns: Vec<Turn> = (0..open.len() as u32).flat_map(both_turns).collect();
        loop {
            turns.retain(|turn| open[turn.prefix as usize].moves[turn.side] != 0);
            if turns.is_empty() {
                return Ok(());
            }

            let mut values = vec![NodeId::default(); turns.len()];
            for (value, &Turn { prefix, side }) in values.iter_mut().zip(&turns) {
                let prefix = &mut open[prefix as usize];
                let digit = prefix.moves[side].trailing_zeros() as usize;
                prefix.moves[side] &= prefix.moves[side] - 1;
                *value = pairs[successor(prefix.index, side, digit)][!side];
            }
            self.count_the_move(manager, &turns, &mut values)?;

            let best_of = |(turn, &value): (&Turn, &NodeId)| {
                Operands::best(turn.side, open[turn.prefix as usize].pair[turn.side], value)
            };
            let joins: Vec<Operands> = turns.iter().zip(&values).map(best_of).collect();
            manager.apply(&self.moves.join, &joins, &mut values)?;
            for (turn, best) in turns.iter().zip(values) {
                open[turn.prefix as usize].pair[turn.side] = best;
            }
        }
    }

    /// Turns the values after these moves into the values before them, where the two differ.
    fn count_the_move(
        &self,
        manager: &Manager<3>,
        turns: &[Turn],
        values: &mut [NodeId],
    ) -> Result<(), Halt> {
        let Some(steps) = &self.moves.steps else {
            return Ok(());
        };
        for side in Side::BOTH {
            let places: Vec<usize> = (0..turns.len())
                .filter(|&place| turns[place].side == side)
                .collect();
            let after: Vec<NodeId> = places.iter().map(|&place| values[place]).collect();
            let before = manager.apply_all(&steps[side], &after)?;
            for (place, value) in places.into_iter().zip(before) {
                values[place] = value;
            }
        }
        Ok(())
    }
}

impl Operation<3> for Subgame<'_> {
    type Request = Pair;
    type Answer = Pair;
    type Shift = ();
    const WIDE: bool = true;
    const GRAIN: usize = 1;

    #[inline(always)]
    fn triage(&self, pair: Pair) -> Triage<Pair, Pair, ()> {
        // In a monotone game, cells that neither function depends on are not worth a move. In any
        // other, they still decide who moves last.
        let is_settled =
            self.moves.is_monotone && pair[0].max(pair[1]).get() < self.moves.join.constants;
        if is_settled || self.strides.is_empty() {
            Triage::Known(pair)
        } else {
            Triage::Ask(pair, ())
        }
    }

    /// For the same reason, only a game that is not monotone has the depth in its key.
    #[inline(always)]
    fn key(&self, pair: Pair, id_bits: u32) -> u128 {
        let depth = if self.moves.is_monotone {
            0
        } else {
            self.strides.len() as u128
        };
        depth << (2 * id_bits) | u128::from(self.pack(pair, id_bits))
    }

    #[inline(always)]
    fn pack(&self, [black, white]: Pair, id_bits: u32) -> u64 {
        u64::from(black.get()) << id_bits | u64::from(white.get())
    }

    #[inline(always)]
    fn unpack(&self, _: Pair, packed: u64, id_bits: u32) -> Pair {
        let black = packed >> id_bits;
        let white = packed & ((1 << id_bits) - 1);
        [NodeId::new(black as u32), NodeId::new(white as u32)]
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, [black, white]: Pair) {
        manager.prefetch(black);
        manager.prefetch(white);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Pair],
        answers: &mut [Pair],
    ) -> Result<(), Halt> {
        let stride = &self.strides[0];
        let mut pairs = stride.spread(manager, requests);
        for tier in &stride.tiers {
            self.solve_prefixes(manager, &stride.prefixes[tier.clone()], &mut pairs)?;
        }
        answers.copy_from_slice(&stride.gather(manager, &pairs)?);
        Ok(())
    }
}

/// The digits in a mask, the first cell's first.
#[inline(always)]
fn digits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let digit = mask.checked_ilog2()?;
        mask ^= 1 << digit;
        Some(digit as usize)
    })
}

/// The solution of a prefix in a monotone game, if one of its empty cells is dead.
///
/// The value with a cell empty lies between those with it white and with it black, so if those two
/// are equal it is known. Equal functions have equal ids, so the test is exact and needs no
/// patterns.
#[inline(always)]
fn solve_by_dead_cell(pairs: &[Pair], index: usize, empty: u16) -> Option<Pair> {
    for digit in digits(empty) {
        let with_black = pairs[successor(index, Side::First, digit)];
        let with_white = pairs[successor(index, Side::Second, digit)];
        if with_black == with_white {
            return Some(with_black);
        }
    }
    None
}

/// The moves of `side` in a monotone game, without those that are dominated: a move is no better
/// than another after which a stone on its cell would add nothing.
#[inline(always)]
fn undominated(pairs: &[Pair], index: usize, empty: u16, side: Side) -> u16 {
    let mut moves = empty;
    for better in digits(empty) {
        if moves >> better & 1 == 0 {
            continue;
        }
        let after = successor(index, side, better);
        for worse in digits(moves & !(1 << better)) {
            // The test cannot be predicted, so it clears the bit without a branch.
            let adds_nothing = pairs[successor(after, side, worse)][!side] == pairs[after][!side];
            moves ^= u16::from(adds_nothing) << worse;
        }
    }
    moves
}
