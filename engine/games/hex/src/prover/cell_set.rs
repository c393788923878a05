//! The set algebra that the prover adds to a bitboard. Its cells are 16 bits wide, which keeps its
//! lists small.

use std::{
    array::from_fn,
    ops::{BitAndAssign, BitOrAssign, Sub, SubAssign},
};

use crate::bitboard::Bitboard;

/// A cell's index: `row * columns + column`.
pub type Cell = u16;

impl<const W: usize> Bitboard<W> {
    /// Every bit, whether or not it is a cell.
    pub const ALL: Self = Self([!0; W]);

    /// The set if the condition holds, and else nothing, without a branch.
    #[inline(always)]
    pub fn only_if(self, condition: bool) -> Self {
        self & Self([u64::from(condition).wrapping_neg(); W])
    }

    /// The lowest cell alone, if there is one.
    #[inline(always)]
    pub fn lowest(mut self) -> Self {
        let mut is_wanted = true;
        for word in &mut self.0 {
            *word &= word.wrapping_neg() & u64::from(is_wanted).wrapping_neg();
            is_wanted &= *word == 0;
        }
        self
    }

    /// One cell, or none if it is past the width.
    #[inline(always)]
    pub fn of(cell: Cell) -> Self {
        Self(from_fn(|word| {
            u64::from(usize::from(cell / 64) == word) << (cell % 64)
        }))
    }

    /// Whether `cell`, which may be past the width, is in the set.
    #[inline(always)]
    pub fn holds(self, cell: Cell) -> bool {
        self.0
            .get(usize::from(cell / 64))
            .is_some_and(|word| word >> (cell % 64) & 1 == 1)
    }

    /// Whether the sets share a cell.
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Whether every cell is also in `other`.
    #[inline(always)]
    pub fn within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// The number of cells.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.count() as usize
    }

    /// The lowest cell.
    #[inline(always)]
    pub fn first(self) -> Option<Cell> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word as Cell * 64 + self.0[word].trailing_zeros() as Cell)
    }

    /// The cells, lowest first.
    #[inline(always)]
    pub fn members(mut self) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let cell = self.first()?;
            let word = &mut self.0[usize::from(cell / 64)];
            *word &= *word - 1;
            Some(cell)
        })
    }

    /// The same cells in another width, which must hold them.
    pub fn resized<const V: usize>(self) -> Bitboard<V> {
        Bitboard(from_fn(|word| self.0.get(word).copied().unwrap_or(0)))
    }

    /// Maps cell `i` to `cells - 1 - i`.
    pub fn reversed(self, cells: usize) -> Self {
        let slack = W * 64 - cells;
        let word = |i: usize| {
            if i + slack / 64 < W {
                self.0[W - 1 - i - slack / 64].reverse_bits()
            } else {
                0
            }
        };
        Self(from_fn(word)) >> (slack % 64)
    }
}

impl<const W: usize> FromIterator<Cell> for Bitboard<W> {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        cells
            .into_iter()
            .fold(Self::EMPTY, |set, cell| set | Self::of(cell))
    }
}

impl<const W: usize> Sub for Bitboard<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }
}

macro_rules! in_place {
    ($operation:ident $name:ident $sign:tt) => {
        impl<const W: usize> $operation for Bitboard<W> {
            #[inline(always)]
            fn $name(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    };
}

in_place!(BitAndAssign bitand_assign &);
in_place!(BitOrAssign bitor_assign |);
in_place!(SubAssign sub_assign -);

impl<const W: usize> Default for Bitboard<W> {
    fn default() -> Self {
        Self::EMPTY
    }
}
