//! What the search is told about a positional game. None of it holds in misère play, where a stone
//! may harm its owner.
//!
//! A side's *potential* is the sum of 2^-n over the sets still open to it, where n is the number of
//! cells that it lacks. By the theorem of Erdős and Selfridge, the other side can stop it if that
//! is below 1 with the other to move, or below 1/2 with itself to move.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::search::{Bounds, Guide},
    rules::{Game, Side},
};

use super::rules::{BLACK, Position, Positional, WHITE};

/// A potential of 1. The weight of a set that lacks more than 40 cells is rounded up.
const ONE: u64 = 1 << 40;
/// Symmetric positions are common only while there are this few stones.
const FEW_STONES: u32 = 6;

/// The guide to the search, by threats and potentials.
#[derive(Clone, Copy)]
pub struct Threats;

/// What a set that lacks these cells adds to a potential.
#[inline]
fn weight(lacking: u128) -> u64 {
    ONE >> lacking.count_ones().min(ONE.ilog2())
}

/// How near a side is to completing a set.
struct Prospects {
    /// The cells that would complete one.
    winning_cells: u128,
    potential: u64,
}

impl Prospects {
    #[inline]
    fn of(game: &Positional, at: &Position, side: Side) -> Prospects {
        let mut winning_cells = 0;
        let mut potential = 0;
        for lacking in game.open_sets(at, side) {
            if lacking.is_power_of_two() {
                winning_cells |= lacking;
            }
            potential += weight(lacking);
        }
        Prospects {
            winning_cells,
            potential,
        }
    }
}

impl Guide<Positional> for Threats {
    type Key = ([u64; 4], bool);

    const ENCODING: &'static str = "positional-bounds/1";

    fn key(&self, game: &Positional, at: &Position) -> Option<Self::Key> {
        let [black, white] = if at.filled().count_ones() <= FEW_STONES {
            game.images(at).into_iter().min()?
        } else {
            at.stones
        };
        let words = [black, black >> 64, white, white >> 64].map(|word| word as u64);
        Some((words, at.mover == WHITE))
    }

    fn bounds(&self, game: &Positional, at: &Position) -> Bounds {
        if game.misere {
            return Bounds::within(1);
        }
        let own = Prospects::of(game, at, at.mover);
        if own.winning_cells != 0 {
            return Bounds::exactly(1);
        }
        let other = Prospects::of(game, at, !at.mover);
        if other.winning_cells.count_ones() > 1 {
            return Bounds::exactly(-1);
        }
        let may_win = own.potential >= ONE / 2;
        let may_lose = other.potential >= ONE;
        if !game.breaker {
            Bounds {
                low: if may_lose { -1 } else { 0 },
                high: if may_win { 1 } else { 0 },
            }
        } else if at.mover == BLACK && !may_win {
            Bounds::exactly(-1)
        } else if at.mover == WHITE && !may_lose {
            Bounds::exactly(1)
        } else {
            Bounds::within(1)
        }
    }

    /// A win at once, or else a forced block, or else the cells in open sets, by the potential that
    /// passes through them.
    fn moves(&self, game: &Positional, at: &Position, mut each: impl FnMut(u8)) {
        if game.misere {
            return game.moves(at, each);
        }
        let sides = [at.mover, !at.mover];
        for side in sides {
            if let Some(cell) = members(Prospects::of(game, at, side).winning_cells).next() {
                return each(cell as u8);
            }
        }

        let mut weights = [0; 128];
        for side in sides {
            for lacking in game.open_sets(at, side) {
                for cell in members(lacking) {
                    weights[cell] += weight(lacking);
                }
            }
        }
        let mut cells: ArrayVec<u8, 128> = members(game.empty_cells(at))
            .map(|cell| cell as u8)
            .collect();
        cells.sort_by_key(|&cell| Reverse(weights[usize::from(cell)]));
        // If no cell is in an open set, any one move will do.
        let useful = cells.partition_point(|&cell| weights[usize::from(cell)] > 0);
        for cell in cells.into_iter().take(useful.max(1)) {
            each(cell);
        }
    }
}
