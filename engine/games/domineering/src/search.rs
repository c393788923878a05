//! What the search is told about Domineering: who is sure to run out of room first, and which moves to try.

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::{
        search::{Bounds, Guide},
        sweep::Keyed,
    },
    rules::Game,
};

use super::rules::{Domineering, Domino, HORIZONTAL, MOST_SQUARES, Position, VERTICAL};

/// The guide.
#[derive(Clone, Copy)]
pub struct Room;

impl Domineering {
    /// The most dominoes that `side` could lay within `free`, if left alone.
    #[inline]
    fn most(&self, mut free: u128, side: usize) -> u32 {
        let mut count = 0;
        while let room @ 1.. = self.room(free, side) {
            // One at the start of every run of free squares.
            let firsts = room & !(room << self.reach[side]);
            count += firsts.count_ones();
            free &= !self.under(firsts, side);
        }
        count
    }

    /// For each side, the most dominoes that it could lay, and how many of them lie where the other can never play.
    #[inline]
    fn prospects(&self, free: u128) -> [[u32; 2]; 2] {
        [VERTICAL, HORIZONTAL].map(|side| {
            let contested = self.under(self.room(free, 1 - side), 1 - side);
            [self.most(free, side), self.most(free & !contested, side)]
        })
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
        let prospects = game.prospects(at.free);
        let ([most, safe], [other_most, other_safe]) =
            (prospects[at.mover], prospects[1 - at.mover]);
        match game.misere {
            false if safe > other_most => Bounds::exactly(1),
            false if other_safe >= most => Bounds::exactly(-1),
            _ => Bounds::within(1),
        }
    }

    fn moves(&self, game: &Domineering, at: &Position, each: impl FnMut(Domino)) {
        let mut moves = ArrayVec::<(i32, u8), MOST_SQUARES>::new();
        for first in members(game.room(at.free, at.mover)).map(|first| first as u8) {
            let free = game.play(at, Domino(first)).next.free;
            let prospects = game.prospects(free);
            let worth = |side: usize| {
                (4 * (prospects[side][0] + prospects[side][1]) + game.room(free, side).count_ones())
                    as i32
            };
            let lead = worth(at.mover) - worth(1 - at.mover);
            moves.push((if game.misere { lead } else { -lead }, first));
        }
        moves.sort_unstable();
        moves
            .into_iter()
            .map(|(_, first)| Domino(first))
            .for_each(each);
    }
}
