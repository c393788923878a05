//! A set of cells in `W` words. Cell `row * columns + column` is that bit, counting from the first
//! word's lowest.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};

use foregone_core::kit::subsets::members;

/// A set of cells, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bitboard<const W: usize>(pub [u64; W]);

impl<const W: usize> Bitboard<W> {
    pub const EMPTY: Self = Bitboard([0; W]);

    /// The set whose first 64 cells are these bits, and which has no others.
    #[inline]
    pub fn from_word(word: u64) -> Self {
        let mut words = [0; W];
        words[0] = word;
        Bitboard(words)
    }

    #[inline]
    pub fn has(self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 == 1
    }

    /// The set with this cell added.
    #[inline]
    #[must_use]
    pub fn with(mut self, cell: usize) -> Self {
        self.0[cell / 64 % W] |= 1 << (cell % 64);
        self
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The cells, lowest first.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = usize> {
        (0..W).flat_map(move |place| members(self.0[place]).map(move |bit| 64 * place + bit))
    }
}

impl<const W: usize> FromIterator<usize> for Bitboard<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        cells.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl<const W: usize> BitAnd for Bitboard<W> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Bitboard(std::array::from_fn(|place| self.0[place] & other.0[place]))
    }
}

impl<const W: usize> BitOr for Bitboard<W> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Bitboard(std::array::from_fn(|place| self.0[place] | other.0[place]))
    }
}

impl<const W: usize> Not for Bitboard<W> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Bitboard(self.0.map(|word| !word))
    }
}

/// Shifts by fewer than 64 places.
impl<const W: usize> Shl<usize> for Bitboard<W> {
    type Output = Self;

    #[inline]
    fn shl(self, by: usize) -> Self {
        let carry = |place: usize| {
            place
                .checked_sub(1)
                .map_or(0, |lower| self.0[lower] >> 1 >> (63 - by))
        };
        Bitboard(std::array::from_fn(|place| {
            self.0[place] << by | carry(place)
        }))
    }
}

/// Shifts by fewer than 64 places.
impl<const W: usize> Shr<usize> for Bitboard<W> {
    type Output = Self;

    #[inline]
    fn shr(self, by: usize) -> Self {
        let carry = |place: usize| {
            self.0
                .get(place + 1)
                .map_or(0, |higher| higher << 1 << (63 - by))
        };
        Bitboard(std::array::from_fn(|place| {
            self.0[place] >> by | carry(place)
        }))
    }
}
