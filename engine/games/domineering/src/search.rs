//! Guides the search in Domineering: which side is sure to run out of room first, and which moves
//! to try first.

use std::sync::Arc;

use arrayvec::ArrayVec;
use foregone_core::{
    job::Setting,
    kit::subsets::members,
    methods::{
        search::{AlphaBeta, Bounds, Guide, Proofs, Prover},
        sweep::Keyed,
    },
    rules::Game,
};

use super::{
    rules::{Domineering, Domino, HORIZONTAL, MOST_SQUARES, Position, VERTICAL},
    strips::Strips,
};

/// The most memory for the values of strips. They get no more than a quarter of a search's.
const MOST_STRIP_BYTES: usize = 1 << 30;

/// Alpha-beta search, guided by [`Room`].
pub struct Search;

impl Prover<Domineering> for Search {
    fn open(
        &self,
        game: &Domineering,
        bytes: usize,
        threads: usize,
    ) -> Box<dyn Proofs<Domineering>> {
        if game.misere {
            return AlphaBeta(Room::default()).open(game, bytes, threads);
        }
        let strip_bytes = (bytes / 4).min(MOST_STRIP_BYTES);
        let strips = Some(Arc::new(Strips::new(game.board, strip_bytes)));
        AlphaBeta(Room { strips }).open(game, bytes - strip_bytes, threads)
    }

    fn bounds(&self, game: &Domineering, at: &Position) -> Bounds {
        Room::default().bounds(game, at)
    }

    fn settings(&self, game: &Domineering) -> Vec<Setting> {
        AlphaBeta(Room::default()).settings(game)
    }
}

/// The guide, which judges a position by the room that each side has and by its strips.
#[derive(Clone, Default)]
struct Room {
    /// There are none in misère play, or outside a search.
    strips: Option<Arc<Strips>>,
}

/// How many dominoes one side can still lay.
#[derive(Clone, Copy)]
struct Prospects {
    /// The most that it could lay, if the other side laid none.
    most: u32,
    /// How many it could lay where the other side can never play.
    safe: u32,
}

impl Domineering {
    /// The most dominoes that `side` could lay within `free`, if left alone.
    #[inline]
    fn most(&self, mut free: u128, side: usize) -> u32 {
        let mut count = 0;
        while let room @ 1.. = self.room(free, side) {
            // Lay one at the start of every run of free squares.
            let firsts = room & !(room << self.reach[side]);
            count += firsts.count_ones();
            free &= !self.under(firsts, side);
        }
        count
    }

    #[inline]
    fn prospects(&self, free: u128, side: usize) -> Prospects {
        let other = 1 - side;
        let contested = self.under(self.room(free, other), other);
        Prospects {
            most: self.most(free, side),
            safe: self.most(free & !contested, side),
        }
    }

    /// A heuristic score of one side's room, for ordering moves.
    #[inline]
    fn room_score(&self, free: u128, side: usize) -> i32 {
        let Prospects { most, safe } = self.prospects(free, side);
        (4 * (most + safe) + self.room(free, side).count_ones()) as i32
    }
}

impl Guide<Domineering> for Room {
    type Key = u128;

    const ENCODING: &'static str = "domineering-bounds/1";

    /// A square that no domino can cover may as well be covered.
    fn key(&self, game: &Domineering, at: &Position) -> Option<u128> {
        let usable = |side| game.under(game.room(at.free, side), side);
        game.key(&Position {
            free: usable(VERTICAL) | usable(HORIZONTAL),
            ..*at
        })
    }

    fn bounds(&self, game: &Domineering, at: &Position) -> Bounds {
        if game.misere {
            return Bounds::within(1);
        }
        let mover = game.prospects(at.free, at.mover);
        let other = game.prospects(at.free, 1 - at.mover);
        if mover.safe > other.most {
            return Bounds::exactly(1);
        }
        if other.safe >= mover.most {
            return Bounds::exactly(-1);
        }
        match &self.strips {
            Some(strips) if strips.worth(at.free, at.mover).wins_first() => Bounds::exactly(1),
            Some(strips) if strips.worth(at.free, 1 - at.mover).wins_second() => {
                Bounds::exactly(-1)
            }
            _ => Bounds::within(1),
        }
    }

    /// The moves that leave the mover furthest ahead in room come first, or last in misère play.
    fn moves(&self, game: &Domineering, at: &Position, mut each: impl FnMut(Domino)) {
        let mut moves = ArrayVec::<(i32, u8), MOST_SQUARES>::new();
        for first in members(game.room(at.free, at.mover)).map(|first| first as u8) {
            let free = game.play(at, Domino(first)).next.free;
            let lead = game.room_score(free, at.mover) - game.room_score(free, 1 - at.mover);
            let order = if game.misere { lead } else { -lead };
            moves.push((order, first));
        }
        moves.sort_unstable();
        for (_, first) in moves {
            each(Domino(first));
        }
    }
}
