//! What the search is told about a positional game. None of it holds in misère play, where a stone may harm its owner.
//!
//! A side's *potential* is the sum of 2^-n over the sets still open to it, where n is the number of cells that it lacks.
//! By the theorem of Erdős and Selfridge, the other side can stop it if that is below 1 with the other to move, or
//! below 1/2 with itself to move.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::search::{Bounds, Guide},
    rules::Game,
};

use super::rules::{BLACK, Position, Positional, WHITE};

/// A potential of 1. A set that lacks more cells than this has bits is rounded up.
const ONE: u64 = 1 << 40;
/// Symmetric positions are common only while there are this few stones.
const FEW_STONES: u32 = 6;

/// The guide.
#[derive(Clone, Copy)]
pub struct Threats;

#[inline]
fn weight(lacking: u128) -> u64 {
    ONE >> lacking.count_ones().min(ONE.ilog2())
}

impl Positional {
    /// What `side` lacks of each set in which the other has no stone.
    #[inline]
    fn open_sets(&self, at: &Position, side: usize) -> impl Iterator<Item = u128> {
        let (own, others) = (at.stones[side], at.stones[1 - side]);
        self.sets(side)
            .iter()
            .filter(move |&set| set & others == 0)
            .map(move |set| set & !own)
    }

    /// The cells that would complete a set for `side`, and its potential.
    #[inline]
    fn standing(&self, at: &Position, side: usize) -> (u128, u64) {
        self.open_sets(at, side)
            .fold((0, 0), |(threats, potential), lacking| {
                (
                    threats
                        | if lacking.is_power_of_two() {
                            lacking
                        } else {
                            0
                        },
                    potential + weight(lacking),
                )
            })
    }
}

impl Guide<Positional> for Threats {
    type Key = ([u64; 4], bool);

    const ENCODING: &'static str = "positional-bounds/1";

    fn key(&self, game: &Positional, at: &Position) -> Option<Self::Key> {
        let stones = if at.filled().count_ones() <= FEW_STONES {
            game.images(at).into_iter().min()?
        } else {
            at.stones
        };
        let [black, white] = stones;
        Some((
            [black, black >> 64, white, white >> 64].map(|word| word as u64),
            at.mover == WHITE,
        ))
    }

    fn bounds(&self, game: &Positional, at: &Position) -> Bounds {
        if game.misere {
            return Bounds::within(1);
        }
        let [(wins, own), (threats, other)] =
            [at.mover, 1 - at.mover].map(|side| game.standing(at, side));
        let (may_win, may_lose) = (own >= ONE / 2, other >= ONE);
        match (game.breaker, at.mover) {
            _ if wins != 0 => Bounds::exactly(1),
            _ if threats.count_ones() > 1 => Bounds::exactly(-1),
            (false, _) => Bounds {
                low: -i16::from(may_lose),
                high: may_win.into(),
            },
            (true, BLACK) if !may_win => Bounds::exactly(-1),
            (true, WHITE) if !may_lose => Bounds::exactly(1),
            _ => Bounds::within(1),
        }
    }

    /// A win at once, or else a forced block, or else the cells in open sets by the potential that passes through them.
    fn moves(&self, game: &Positional, at: &Position, mut each: impl FnMut(u8)) {
        if game.misere {
            return game.moves(at, each);
        }
        let sides = [at.mover, 1 - at.mover];
        if let Some(urgent) = sides
            .into_iter()
            .find_map(|side| members(game.standing(at, side).0).next())
        {
            return each(urgent as u8);
        }
        let mut weights = [0; 128];
        for lacking in sides.into_iter().flat_map(|side| game.open_sets(at, side)) {
            members(lacking).for_each(|cell| weights[cell] += weight(lacking));
        }
        let mut cells: ArrayVec<u8, 128> = members(game.empty_cells(at))
            .map(|cell| cell as u8)
            .collect();
        cells.sort_by_key(|&cell| Reverse(weights[usize::from(cell)]));
        let useful = cells
            .iter()
            .take_while(|&&cell| weights[usize::from(cell)] > 0)
            .count();
        cells.into_iter().take(useful.max(1)).for_each(each);
    }
}
