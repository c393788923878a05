//! Solves the first few cells of many subgames together.
//!
//! A subgame is spread into a pair for each colouring of those cells, its *prefixes*. A prefix depends only on those
//! with a stone more, so all with the same number of empty cells, a *tier*, go in one batch.

use std::ops::Range;

use super::{BLACK, EMPTY, Moves, Pair, Subgame, WHITE};
use crate::methods::diagram::{Core, Flow, NodeId, Operands};

/// The most cells in a stride.
const MOST_CELLS: usize = 16;
/// A colouring's index has a digit in base 3 for each cell, the last cell's lowest.
const PLACE_VALUES: [usize; MOST_CELLS] = {
    let (mut powers, mut digit) = ([1; MOST_CELLS], 1);
    while digit < MOST_CELLS {
        powers[digit] = 3 * powers[digit - 1];
        digit += 1;
    }
    powers
};

/// A colouring of a stride's cells.
#[derive(Clone, Copy)]
pub struct Prefix {
    index: u32,
    /// A bit for each digit that is [`EMPTY`].
    empty: u16,
}

/// A run of cells that is solved as a unit.
pub struct Stride {
    cells: usize,
    /// Every colouring, by its number of empty cells.
    pub prefixes: Vec<Prefix>,
    /// The ranges of `prefixes` with 0, 1, 2, ... empty cells.
    pub tiers: Vec<Range<usize>>,
    facts: u32,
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

/// The index of a colouring after `side` fills the empty cell at `digit`.
#[inline(always)]
fn filled(index: usize, side: usize, digit: usize) -> usize {
    const _: () = assert!(WHITE + 1 == EMPTY && EMPTY + 1 == BLACK);
    if side == 0 { index + PLACE_VALUES[digit] } else { index - PLACE_VALUES[digit] }
}

/// A prefix that must be solved: where its pair is, the pair so far, and the moves that each side has yet to add.
struct Open {
    index: usize,
    pair: Pair,
    moves: [u16; 2],
}

impl Stride {
    pub fn new(cells: usize) -> Stride {
        let mut prefixes = vec![Prefix { index: 0, empty: 0 }];
        for _ in 0..cells {
            let extend = |prefix: &Prefix| {
                let Prefix { index, empty } = *prefix;
                [0, 1, 2].map(|digit| Prefix { index: 3 * index + digit, empty: empty << 1 | (digit as u16 & 1) })
            };
            prefixes = prefixes.iter().flat_map(extend).collect();
        }
        prefixes.sort_by_cached_key(|prefix| prefix.empty.count_ones() as u8);
        let start = |tier: usize| prefixes.partition_point(|prefix| (prefix.empty.count_ones() as usize) < tier);
        let tiers = (0..=cells).map(|tier| start(tier)..start(tier + 1)).collect();
        Stride { cells, prefixes, tiers, facts: super::tune("FACTS", 13.0) as u32 }
    }

    /// The tier that follows the first `done` prefixes, and the share of the time that those take.
    pub fn progress(&self, done: usize) -> (usize, f64) {
        // Measured on Hex: each empty cell more makes a prefix about this much dearer.
        let cost = |upto: usize| -> f64 {
            let tiers = self.tiers.iter().zip(0..);
            tiers.map(|(tier, empty)| (upto.clamp(tier.start, tier.end) - tier.start) as f64 * 3f64.powi(empty)).sum()
        };
        (self.tiers.partition_point(|tier| tier.end <= done).min(self.cells), cost(done) / cost(usize::MAX))
    }

    /// The pair after each colouring, for each of these subgames in turn.
    pub fn spread(&self, core: &Core<3>, subgames: &[Pair]) -> Vec<Pair> {
        let mut pairs = subgames.to_vec();
        for cell in 0..self.cells {
            if cell > 0 {
                pairs.as_flattened().iter().for_each(|&f| core.prefetch(f));
            }
            let branches = |&[black, white]: &Pair| {
                let (black, white) = (core.node(black), core.node(white));
                [WHITE, EMPTY, BLACK].map(|branch| [black[branch], white[branch]])
            };
            pairs = pairs.iter().map(branches).collect::<Vec<_>>().into_flattened();
        }
        pairs
    }

    /// The inverse of [`Stride::spread`].
    pub fn gather(&self, core: &Core<3>, pairs: &[Pair]) -> Flow<Vec<Pair>> {
        let mut pairs = std::borrow::Cow::from(pairs);
        for _ in 0..self.cells {
            let nodes = |branches: &[Pair; 3]| [0, 1].map(|side| branches.map(|pair| pair[side]));
            let nodes: Vec<[[NodeId; 3]; 2]> = pairs.as_chunks().0.iter().map(nodes).collect();
            let mut parents = vec![Pair::default(); nodes.len()];
            core.make(nodes.as_flattened(), |place, id| parents[place / 2][place % 2] = id)?;
            pairs = parents.into();
        }
        Ok(pairs.into_owned())
    }

    /// Replaces the pairs at these prefixes of one tier by their solutions, in every subgame that `pairs` holds.
    /// The earlier tiers must be solved. If it halts, some prefixes may be solved, and can be settled again.
    pub fn settle(&self, core: &Core<3>, inner: &Subgame, prefixes: &[Prefix], pairs: &mut [Pair]) -> Flow<()> {
        let moves = inner.moves;
        let mut open = Vec::with_capacity(prefixes.len() * (pairs.len() / self.prefixes.len()));
        for base in (0..pairs.len()).step_by(self.prefixes.len()) {
            for &Prefix { index, empty } in prefixes {
                let index = base + index as usize;
                match (moves.monotone && self.facts & 3 != 0).then(|| known(pairs, index, empty, self.facts)).flatten()
                {
                    Some(solution) => pairs[index] = solution,
                    None => open.push(Open::new(moves, pairs, index, empty, self.facts)),
                }
            }
        }
        let mut busy: Vec<(u32, u8)> = (0..open.len() as u32).flat_map(|place| [(place, 0), (place, 1)]).collect();
        loop {
            busy.retain(|&(place, side)| open[place as usize].moves[usize::from(side)] != 0);
            if busy.is_empty() {
                break;
            }
            let next = |&(place, side): &(u32, u8)| {
                let (open, side) = (&mut open[place as usize], usize::from(side));
                let digit = open.moves[side].trailing_zeros() as usize;
                open.moves[side] &= open.moves[side] - 1;
                pairs[filled(open.index, side, digit)][1 - side]
            };
            let mut options: Vec<NodeId> = busy.iter().map(next).collect();
            for (side, step) in moves.steps.iter().flatten().enumerate() {
                let own = busy.iter().zip(&mut options).filter(|(busy, _)| usize::from(busy.1) == side);
                let own: Vec<&mut NodeId> = own.map(|(_, option)| option).collect();
                let before = core.all(step, &own.iter().map(|option| **option).collect::<Vec<_>>())?;
                own.into_iter().zip(before).for_each(|(option, before)| *option = before);
            }
            let join = |(&(place, side), &option): (&(u32, u8), &NodeId)| Operands::new(side == 1, open[place as usize].pair[usize::from(side)], option);
            core.apply(&moves.join, &busy.iter().zip(&options).map(join).collect::<Vec<_>>(), &mut options)?;
            busy.iter().zip(options).for_each(|(&(place, side), best)| open[place as usize].pair[usize::from(side)] = best);
        }
        let solutions = core.all(inner, &open.iter().map(|open| open.pair).collect::<Vec<_>>())?;
        open.iter().zip(solutions).for_each(|(open, solution)| pairs[open.index] = solution);
        Ok(())
    }
}

/// The solution of a prefix in a monotone game, where its solved neighbours tell it. Equal functions have equal ids,
/// so these facts are exact, and need no patterns.
#[inline(always)]
fn known(pairs: &[Pair], index: usize, empty: u16, facts: u32) -> Option<Pair> {
    // Dead: the value with a cell empty lies between those with it white and black.
    for digit in digits(empty) {
        if facts & 1 != 0 && pairs[filled(index, 0, digit)] == pairs[filled(index, 1, digit)] {
            return Some(pairs[filled(index, 0, digit)]);
        }
    }
    None
}

impl Open {
    #[inline(always)]
    fn new(moves: &Moves, pairs: &[Pair], index: usize, empty: u16, facts: u32) -> Open {
        let mut open = Open { index, pair: pairs[index], moves: [empty; 2] };
        if moves.monotone {
            for side in 0..2 {
                open.prune(side, moves.join.neutral(side == 0), pairs, facts);
            }
        }
        open
    }

    /// Drops moves of a monotone game that cannot change the solution.
    #[inline(always)]
    fn prune(&mut self, side: usize, strongest: NodeId, pairs: &[Pair], facts: u32) {
        let empty = self.moves[side];
        for digit in digits(empty) {
            // The value lies between that of a move and that of the same stone with the turn kept. If they are equal
            // it is known, and starting from the solution itself leaves the solution as it is.
            let after = pairs[filled(self.index, side, digit)];
            if facts & 4 != 0 && (after[0] == after[1] || after[1 - side] == strongest) {
                (self.pair[side], self.moves[side]) = (after[1 - side], 0);
                return;
            }
            if facts & 32 != 0 && after[side] == pairs[filled(self.index, 1 - side, digit)][side] {
                (self.pair[side], self.moves[side]) = (after[side], 0);
                return;
            }
        }
        if facts & 8 == 0 {
            return;
        }
        // Dominated: a move is no better than another after which its cell would add nothing.
        for better in digits(empty) {
            if self.moves[side] >> better & 1 == 0 {
                continue;
            }
            let after = filled(self.index, side, better);
            for worse in digits(self.moves[side] & !(1 << better)) {
                if pairs[filled(after, side, worse)][1 - side] == pairs[after][1 - side] {
                    self.moves[side] ^= 1 << worse;
                }
            }
        }
    }
}
