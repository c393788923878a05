//! Solves the first few cells of many subgames together.
//!
//! A subgame is spread into a pair for each colouring of those cells, its *prefixes*. A prefix depends only on those
//! with a stone more, so all with the same number of empty cells, a *tier*, go in one batch.

use std::ops::Range;

use super::{BLACK, EMPTY, Pair, Subgame, WHITE};
use crate::methods::diagram::{Halt, Manager, NodeId, Operands};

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
    if side == 0 {
        index + PLACE_VALUES[digit]
    } else {
        index - PLACE_VALUES[digit]
    }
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
                [0, 1, 2].map(|digit| Prefix {
                    index: 3 * index + digit,
                    empty: empty << 1 | (digit as u16 & 1),
                })
            };
            prefixes = prefixes.iter().flat_map(extend).collect();
        }
        prefixes.sort_by_cached_key(|prefix| prefix.empty.count_ones() as u8);
        let start = |tier: usize| {
            prefixes.partition_point(|prefix| (prefix.empty.count_ones() as usize) < tier)
        };
        let tiers = (0..=cells)
            .map(|tier| start(tier)..start(tier + 1))
            .collect();
        Stride {
            cells,
            prefixes,
            tiers,
        }
    }

    /// A checksum of the order of the prefixes.
    pub fn order_checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for prefix in &self.prefixes {
            hasher.update(&prefix.index.to_le_bytes());
        }
        hasher.finalize()
    }

    /// Whether the prefixes are in the order of checkpoints that do not record theirs.
    pub fn has_original_order(&self) -> bool {
        self.prefixes
            .is_sorted_by_key(|prefix| (prefix.empty.count_ones(), prefix.index))
    }

    /// The tier that follows the first `done` prefixes, and the share of the time that those take.
    pub fn progress(&self, done: usize) -> (usize, f64) {
        // Measured on Hex: prefixes cost the same until half of their cells are empty, and then ever more.
        let cost = |upto: usize| -> f64 {
            let tiers = self.tiers.iter().zip(0..);
            tiers
                .map(|(tier, empty)| {
                    (upto.clamp(tier.start, tier.end) - tier.start) as f64
                        * (1.0 + 1.8f64.powi(empty - self.cells as i32 / 2))
                })
                .sum()
        };
        (
            self.tiers
                .partition_point(|tier| tier.end <= done)
                .min(self.cells),
            cost(done) / cost(usize::MAX),
        )
    }

    /// The pair after each colouring, for each of these subgames in turn.
    pub fn spread(&self, manager: &Manager<3>, subgames: &[Pair]) -> Vec<Pair> {
        let mut pairs = subgames.to_vec();
        for cell in 0..self.cells {
            if cell > 0 {
                pairs
                    .as_flattened()
                    .iter()
                    .for_each(|&f| manager.prefetch(f));
            }
            let branches = |&[black, white]: &Pair| {
                let (black, white) = (manager.node(black), manager.node(white));
                [
                    [black[WHITE], white[WHITE]],
                    [black[EMPTY], white[EMPTY]],
                    [black[BLACK], white[BLACK]],
                ]
            };
            pairs = pairs
                .iter()
                .map(branches)
                .collect::<Vec<_>>()
                .into_flattened();
        }
        pairs
    }

    /// The inverse of [`Stride::spread`].
    pub fn gather(&self, manager: &Manager<3>, pairs: &[Pair]) -> Result<Vec<Pair>, Halt> {
        let mut pairs = std::borrow::Cow::from(pairs);
        for _ in 0..self.cells {
            let nodes = |[white, empty, black]: &[Pair; 3]| {
                [
                    [white[0], empty[0], black[0]],
                    [white[1], empty[1], black[1]],
                ]
            };
            let nodes: Vec<[[NodeId; 3]; 2]> = pairs.as_chunks().0.iter().map(nodes).collect();
            let mut parents = vec![Pair::default(); nodes.len()];
            manager.make(nodes.as_flattened(), |place, id| {
                parents[place / 2][place % 2] = id
            })?;
            pairs = parents.into();
        }
        Ok(pairs.into_owned())
    }

    /// Replaces the pairs at these prefixes of one tier by their solutions, in every subgame that `pairs` holds.
    /// The earlier tiers must be solved. If it halts, some prefixes may be solved, and can be settled again.
    pub fn settle(
        &self,
        manager: &Manager<3>,
        inner: &Subgame,
        prefixes: &[Prefix],
        pairs: &mut [Pair],
    ) -> Result<(), Halt> {
        let moves = inner.moves;
        let mut open = Vec::with_capacity(prefixes.len() * (pairs.len() / self.prefixes.len()));
        for base in (0..pairs.len()).step_by(self.prefixes.len()) {
            for &Prefix { index, empty } in prefixes {
                let index = base + index as usize;
                if !moves.monotone {
                    open.push(Open {
                        index,
                        pair: pairs[index],
                        moves: [empty; 2],
                    });
                } else if let Some(solution) = with_a_dead_cell(pairs, index, empty) {
                    pairs[index] = solution;
                } else {
                    let moves = [
                        undominated(pairs, index, empty, 0),
                        undominated(pairs, index, empty, 1),
                    ];
                    open.push(Open {
                        index,
                        pair: pairs[index],
                        moves,
                    });
                }
            }
        }
        // Each round joins in one more move of each side, for every prefix that has one.
        let mut busy: Vec<(u32, u8)> = (0..open.len() as u32)
            .flat_map(|place| [(place, 0), (place, 1)])
            .collect();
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
                let own = busy
                    .iter()
                    .zip(&mut options)
                    .filter(|(busy, _)| usize::from(busy.1) == side);
                let own: Vec<&mut NodeId> = own.map(|(_, option)| option).collect();
                let before = manager
                    .apply_all(step, &own.iter().map(|option| **option).collect::<Vec<_>>())?;
                own.into_iter()
                    .zip(before)
                    .for_each(|(option, before)| *option = before);
            }
            let join = |(&(place, side), &option): (&(u32, u8), &NodeId)| {
                Operands::best(
                    crate::rules::Side::after(side.into()),
                    open[place as usize].pair[usize::from(side)],
                    option,
                )
            };
            manager.apply(
                &moves.join,
                &busy.iter().zip(&options).map(join).collect::<Vec<_>>(),
                &mut options,
            )?;
            busy.iter().zip(options).for_each(|(&(place, side), best)| {
                open[place as usize].pair[usize::from(side)] = best
            });
        }
        let solutions = manager.apply_all(
            inner,
            &open.iter().map(|open| open.pair).collect::<Vec<_>>(),
        )?;
        open.iter()
            .zip(solutions)
            .for_each(|(open, solution)| pairs[open.index] = solution);
        Ok(())
    }
}

/// The solution of a prefix in a monotone game, if one of its empty cells is dead: the value with a cell empty lies
/// between those with it white and black. Equal functions have equal ids, so the test is exact and needs no patterns.
#[inline(always)]
fn with_a_dead_cell(pairs: &[Pair], index: usize, empty: u16) -> Option<Pair> {
    let coloured = |digit| {
        (
            pairs[filled(index, 0, digit)],
            pairs[filled(index, 1, digit)],
        )
    };
    digits(empty)
        .map(coloured)
        .find(|(black, white)| black == white)
        .map(|(either, _)| either)
}

/// The moves of `side` in a monotone game, less those that are dominated: a move is no better than another after which
/// a stone on its cell would add nothing.
#[inline(always)]
fn undominated(pairs: &[Pair], index: usize, empty: u16, side: usize) -> u16 {
    let mut moves = empty;
    for better in digits(empty) {
        if moves >> better & 1 == 1 {
            let after = filled(index, side, better);
            for worse in digits(moves & !(1 << better)) {
                moves ^= u16::from(
                    pairs[filled(after, side, worse)][1 - side] == pairs[after][1 - side],
                ) << worse;
            }
        }
    }
    moves
}
