//! The rules of Domineering on a bitboard, and its keys for the sweep.

use foregone_core::{
    kit::{
        sides::stuck,
        squares::Squares,
        subsets::{lowest, members},
    },
    methods::sweep::Keyed,
    rules::{Game, Step, Value},
};

/// The most squares. A key has a bit for each, and one for the mover.
pub const MOST_SQUARES: usize = 127;
pub const VERTICAL: usize = 0;
pub const HORIZONTAL: usize = 1;

#[derive(Clone)]
pub struct Domineering {
    pub board: Squares,
    pub misere: bool,
    /// For each side, the number of a domino's second square less that of its first.
    pub reach: [usize; 2],
    /// For each side, the squares that may be a domino's first.
    firsts: [u128; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// A bit for each square that is not covered.
    pub free: u128,
    /// [`VERTICAL`] or [`HORIZONTAL`].
    pub mover: usize,
}

/// A move: the domino's first square, which is its upper or its left.
#[derive(Clone, Copy)]
pub struct Domino(pub u8);

impl Domineering {
    pub fn new(board: Squares, misere: bool) -> Domineering {
        let not_last_column = (0..board.rows)
            .map(|row| lowest(board.columns - 1) << (row * board.columns))
            .sum();
        Domineering {
            board,
            misere,
            reach: [board.columns, 1],
            firsts: [lowest(board.count()), not_last_column],
        }
    }

    /// The first squares of the dominoes that `side` could lay within `free`.
    #[inline]
    pub fn room(&self, free: u128, side: usize) -> u128 {
        free & free >> self.reach[side] & self.firsts[side]
    }

    /// The squares under the dominoes of `side` that start at `firsts`.
    #[inline]
    pub fn under(&self, firsts: u128, side: usize) -> u128 {
        firsts | firsts << self.reach[side]
    }
}

impl Game for Domineering {
    type Position = Position;
    type Move = Domino;

    fn start(&self) -> Option<Position> {
        Some(Position {
            free: lowest(self.board.count()),
            mover: VERTICAL,
        })
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        (self.room(at.free, at.mover) == 0).then(|| stuck(self.misere))
    }

    #[inline]
    fn moves(&self, at: &Position, mut each: impl FnMut(Domino)) {
        for first in members(self.room(at.free, at.mover)) {
            each(Domino(first as u8));
        }
    }

    #[inline]
    fn play(&self, at: &Position, Domino(first): Domino) -> Step<Position> {
        Step::turn(Position {
            free: at.free & !self.under(1 << first, at.mover),
            mover: 1 - at.mover,
        })
    }

    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let images = self.board.images(at.free);
        for (index, &free) in images.iter().enumerate() {
            if free != at.free && !images[..index].contains(&free) {
                each(Position { free, ..*at });
            }
        }
    }
}

/// A key holds the least mirror image of the free squares:
///
/// ```text
/// | 1 bit: Horizontal is to move | a bit for each square: it is free |
/// ```
impl Keyed for Domineering {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Position) -> Option<u128> {
        let images = self.board.images(at.free);
        let least = images.into_iter().fold(at.free, u128::min);
        Some((at.mover as u128) << self.board.count() | least)
    }

    fn position(&self, key: u128) -> Option<Position> {
        let mover = key >> self.board.count();
        (mover < 2).then(|| Position {
            free: key & lowest(self.board.count()),
            mover: mover as usize,
        })
    }

    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        self.board.count() as u32 - at.free.count_ones()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// A formula fitted to the boards from 4x4 to 5x6. It adds a third, because these keys are
    /// slower to make than the sweep expects.
    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let free = from.copied().or(self.start())?.free;
        let vertical = f64::from(self.room(free, VERTICAL).count_ones());
        let horizontal = f64::from(self.room(free, HORIZONTAL).count_ones());
        let bits = 0.293 * f64::from(free.count_ones()) + 0.3 * (vertical + horizontal);
        // Play ends when the side with less room has used it up.
        let positions = bits.min(8.0 + 2.0 * vertical.min(horizontal)).exp2();
        let symmetries = if from.is_some() { 1.0 } else { 4.0 };
        Some(positions / symmetries)
    }
}
