//! The recursion for games of placing stones.
//!
//! A *subgame* is a pair of functions of the cells not yet read: the best that Black can get by a
//! move among the cells already read, and the same for White. Solving it gives the values with
//! Black and with White to move. Prefixes that leave the same pair are the same game from there on,
//! which is where all the saving comes from.
//!
//! With a [mirror](super::mirror), each function of a subgame is in its own side's view. Each
//! function of a solution is in the view of the side that is *not* to move, which is the side that
//! joins it into a subgame. So nothing is ever turned from one view to the other but constants.

use std::hint::select_unpredictable;

use foregone_core::rules::Side;

use super::{
    branch::Pair,
    rules::Moves,
    stride::{Prefix, Stride, successor},
};
use crate::{
    join::Operands,
    key::{Key, Opcode},
    list::List,
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
};

const SUBGAME: Opcode = Opcode::new(0);

/// Solves subgames on the cells of these strides.
pub struct Subgame<'a> {
    pub moves: &'a Moves,
    pub strides: &'a [Stride],
    pub is_mirrored: bool,
}

/// A prefix that is being solved.
#[derive(Clone, Copy)]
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

/// Where a prefix's pair is, and its solution.
pub type Solution = (usize, Pair);

impl Subgame<'_> {
    /// Solves these prefixes of one tier of the first stride, in every subgame that `pairs` holds.
    /// The pairs of the earlier tiers must have been replaced by their solutions.
    pub fn solve_prefixes(
        &self,
        manager: &Manager<3>,
        prefixes: &[Prefix],
        pairs: &[Pair],
    ) -> Result<List<Solution>, Halt> {
        let count = prefixes.len() * (pairs.len() / self.strides[0].prefixes.len());
        let mut solved = List::with_capacity(count);
        let mut open = List::with_capacity(count);
        self.open_prefixes(prefixes, pairs, &mut solved, &mut open);
        self.try_moves(manager, &mut open, pairs)?;
        let inner = Subgame {
            strides: &self.strides[1..],
            ..*self
        };
        let subgames = List::of(open.iter().map(|prefix| prefix.pair));
        let mut solutions = List::filled(open.len(), Pair::default());
        manager.apply(&inner, &subgames, &mut solutions)?;
        for (prefix, &solution) in open.iter().zip(solutions.iter()) {
            solved.push((prefix.index, solution));
        }
        Ok(solved)
    }

    /// Solves the prefixes that have a dead cell, and lists the others with the moves worth trying.
    fn open_prefixes(
        &self,
        prefixes: &[Prefix],
        pairs: &[Pair],
        solved: &mut List<Solution>,
        open: &mut List<OpenPrefix>,
    ) {
        let colourings = self.strides[0].prefixes.len();
        for start in (0..pairs.len()).step_by(colourings) {
            for prefix in prefixes {
                let index = start + prefix.index as usize;
                let moves = if !self.moves.is_monotone {
                    [prefix.moves; 2]
                } else if let Some(solution) = solve_by_dead_cell(pairs, index, prefix.moves) {
                    solved.push((index, solution));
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

            let mut values = List::filled(turns.len(), NodeId::default());
            for (value, &Turn { prefix, side }) in values.iter_mut().zip(&turns) {
                let prefix = &mut open[prefix as usize];
                // The first cell goes first: that order takes 6% fewer expansions on Hex.
                let digit = prefix.moves[side].ilog2() as usize;
                prefix.moves[side] ^= 1 << digit;
                *value = pairs[successor(prefix.index, side, digit)][!side];
            }
            self.count_the_move(manager, &turns, &mut values)?;

            let best_of = |(turn, &value): (&Turn, &NodeId)| {
                let so_far = open[turn.prefix as usize].pair[turn.side];
                Operands::best(self.role(turn.side), so_far, value)
            };
            let joins = List::of(turns.iter().zip(values.iter()).map(best_of));
            manager.apply(&self.moves.join, &joins, &mut values)?;
            for (turn, &best) in turns.iter().zip(values.iter()) {
                open[turn.prefix as usize].pair[turn.side] = best;
            }
        }
    }

    /// The side that a player is in the view that its functions are kept in.
    #[inline(always)]
    fn role(&self, side: Side) -> Side {
        if self.is_mirrored { Side::First } else { side }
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
                .filter(|&place| self.role(turns[place].side) == side)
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
    /// Whether the two sides have been swapped.
    type Shift = bool;
    const WIDE: bool = true;
    const GRAIN: usize = 1;

    #[inline(always)]
    fn triage(&self, pair: Pair) -> Triage<Pair, Pair, bool> {
        let constants = self.moves.join.constants;
        // In a monotone game, cells that neither function depends on are not worth a move. In any
        // other, they still decide who moves last.
        let is_settled = self.moves.is_monotone & pair[0].max(pair[1]).is_constant(constants);
        let is_known = is_settled | self.strides.is_empty();
        if !self.is_mirrored {
            // Where one side has its best value everywhere, the other side's moves all lead to that
            // value, and so add nothing.
            let [worst, best] = Side::BOTH.map(|side| self.moves.join.worst(side));
            let is_decided = self.moves.steps.is_none() & ((pair[0] == best) | (pair[1] == worst));
            return Triage::Either(is_known | is_decided, pair, pair, false);
        }
        let negated = |f: NodeId| NodeId::new(u64::from(constants - 1).wrapping_sub(f.get()));
        let is_swapped = pair[0] > pair[1];
        let ordered = self.adjust(pair, is_swapped);
        Triage::Either(is_known, pair.map(negated), ordered, is_swapped)
    }

    /// For the same reason, a monotone game needs no depth in its key, unless the depth tells which
    /// cells the mirror exchanges.
    #[inline(always)]
    fn key(&self, [black, white]: Pair) -> Key {
        let has_depth = self.is_mirrored || !self.moves.is_monotone;
        let depth = if has_depth { self.strides.len() } else { 0 };
        Key::binary(SUBGAME, black, white).with_detail(depth as u8)
    }

    #[inline(always)]
    fn adjust(&self, [black, white]: Pair, is_swapped: bool) -> Pair {
        [
            select_unpredictable(is_swapped, white, black),
            select_unpredictable(is_swapped, black, white),
        ]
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
            let prefixes = &stride.prefixes[tier.clone()];
            for &(index, solution) in self.solve_prefixes(manager, prefixes, &pairs)?.iter() {
                pairs[index] = solution;
            }
        }
        answers.copy_from_slice(&stride.gather(manager, pairs)?);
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
