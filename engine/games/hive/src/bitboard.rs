//! Sets of cells as bitboards of `W` words, row by row. The smallest that holds the hive and a
//! margin is used.
//!
//! ```text
//! W = 2:  11 x 11     0  1  2 ... 10        cell 12 touches 1 2 11 13 22 23
//! W = 4:  16 x 16      11 12 13 ... 21
//! W = 16: 32 x 32        22 23 24 ... 32
//! ```

use std::{
    array::from_fn,
    ops::{BitAnd, BitOr, BitXor, Sub},
};

/// A set of cells of a square grid that fills `W` words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bitboard<const W: usize>([u64; W]);

impl<const W: usize> Bitboard<W> {
    pub const EMPTY: Self = Bitboard([0; W]);
    /// The cells in a row, and the rows.
    pub const SIDE: usize = (64 * W).isqrt();
    /// How far each neighbour's bit is, in the order of [`DIRECTIONS`](super::board::DIRECTIONS).
    pub const STEPS: [isize; 6] = {
        let side = Self::SIDE as isize;
        [1, side, side - 1, -1, -side, 1 - side]
    };

    #[inline(always)]
    pub fn only(bit: usize) -> Self {
        if W > 4 {
            let mut words = [0; W];
            words[bit / 64 % W] = 1 << (bit % 64);
            return Bitboard(words);
        }
        // A few words stay in registers only if none is picked by its index.
        Bitboard(from_fn(|word| u64::from(bit / 64 == word) << (bit % 64)))
    }

    #[inline(always)]
    pub fn has(&self, bit: usize) -> bool {
        self.0[bit / 64 % W] >> (bit % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Visits the bit of each cell, lowest first.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(usize)) {
        for (number, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * number + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// Every cell moved one step in a direction.
    #[inline(always)]
    pub fn stepped(self, direction: usize) -> Self {
        let step = Self::STEPS[direction % 6];
        let by = step.unsigned_abs();
        let words = self.0;
        Bitboard(from_fn(|at| {
            if step > 0 {
                let carry = if at > 0 {
                    words[at - 1] >> (64 - by)
                } else {
                    0
                };
                words[at] << by | carry
            } else {
                let carry = if at + 1 < W {
                    words[at + 1] << (64 - by)
                } else {
                    0
                };
                words[at] >> by | carry
            }
        }))
    }

    /// The cells that touch any of these.
    #[inline(always)]
    pub fn around(self) -> Self {
        let right = self.stepped(0);
        let left = self.stepped(3);
        right | left | (self | left).stepped(1) | (self | right).stepped(4)
    }

    /// For each direction, the cells whose neighbour that way is one of these.
    #[inline(always)]
    pub fn neighbours_by_direction(self) -> [Self; 6] {
        [
            self.stepped(3),
            self.stepped(4),
            self.stepped(5),
            self.stepped(0),
            self.stepped(1),
            self.stepped(2),
        ]
    }

    /// All that repeated steps reach from these cells, themselves included.
    #[inline(always)]
    pub fn flood(mut self, step: impl Fn(Self) -> Self) -> Self {
        loop {
            let grown = self | step(self);
            if (grown ^ self).is_empty() {
                return self;
            }
            self = grown;
        }
    }
}

macro_rules! word_by_word {
    ($name:ident, $method:ident, $combine:expr) => {
        impl<const W: usize> $name for Bitboard<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Bitboard(from_fn(|at| $combine(self.0[at], other.0[at])))
            }
        }
    };
}

word_by_word!(BitAnd, bitand, u64::bitand);
word_by_word!(BitOr, bitor, u64::bitor);
word_by_word!(BitXor, bitxor, u64::bitxor);
word_by_word!(Sub, sub, |these: u64, those: u64| these & !those);
