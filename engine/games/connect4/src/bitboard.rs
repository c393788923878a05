//! Sets of cells as the bits of a word, and the lines of four among them.
//!
//! Each column has a bit for each row, from the bottom up, and a spare bit above. The spare bits
//! hold no disc, so no line wraps from one column into the next. On the standard board:
//!
//! ```text
//!  6 13 20 27 34 41 48   spare
//!  5 12 19 26 33 40 47
//!  4 11 18 25 32 39 46
//!  3 10 17 24 31 38 45
//!  2  9 16 23 30 37 44
//!  1  8 15 22 29 36 43
//!  0  7 14 21 28 35 42
//! ```

use foregone_core::kit::{squares::Squares, subsets::lowest};
use num_traits::{PrimInt, WrappingAdd, WrappingSub};

/// A word that holds a set of cells.
pub trait Bits: PrimInt + WrappingAdd + WrappingSub + Into<u128> + Send + Sync + 'static {
    /// The low bits of a wider set.
    fn truncate(set: u128) -> Self;
}

impl Bits for u64 {
    #[inline(always)]
    fn truncate(set: u128) -> u64 {
        set as u64
    }
}

impl Bits for u128 {
    #[inline(always)]
    fn truncate(set: u128) -> u128 {
        set
    }
}

/// The shape of a board. `ROWS` is its number of rows, which makes every shift a constant, or 0 if
/// that is known only at run time.
#[derive(Clone, Copy)]
pub struct Board<B, const ROWS: usize = 0> {
    size: Squares,
    /// Every cell.
    pub cells: B,
    /// The lowest cell of each column.
    pub bottom: B,
}

impl<B: Bits, const ROWS: usize> Board<B, ROWS> {
    /// The board must fit in the word.
    pub fn new(size: Squares) -> Self {
        let mut bottom = 0;
        for column in 0..size.columns {
            bottom |= 1 << (column * (size.rows + 1));
        }
        Board {
            size,
            cells: B::truncate(bottom * lowest(size.rows)),
            bottom: B::truncate(bottom),
        }
    }

    #[inline(always)]
    pub fn size(&self) -> Squares {
        Squares {
            rows: if ROWS > 0 { ROWS } else { self.size.rows },
            columns: self.size.columns,
        }
    }

    /// The bits of one column, with its spare bit.
    #[inline(always)]
    pub fn pitch(&self) -> usize {
        self.size().rows + 1
    }

    /// The steps along a row and along the two diagonals.
    #[inline(always)]
    fn sideways(&self) -> [usize; 3] {
        [self.pitch(), self.pitch() - 1, self.pitch() + 1]
    }

    /// The steps along a line in each direction.
    #[inline(always)]
    pub fn directions(&self) -> [usize; 4] {
        let [row, falling, rising] = self.sideways();
        [1, row, falling, rising]
    }

    /// One cell, whose row counts from the bottom.
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> B {
        B::one() << (column * self.pitch() + row)
    }

    /// The cells of a column.
    #[inline(always)]
    pub fn column(&self, column: usize) -> B {
        ((B::one() << self.size().rows) - B::one()) << (column * self.pitch())
    }

    /// The column of the first of some cells.
    #[inline(always)]
    pub fn column_of(&self, cells: B) -> usize {
        cells.trailing_zeros() as usize / self.pitch()
    }

    /// The lowest empty cell of each column that has one.
    #[inline(always)]
    pub fn playable(&self, filled: B) -> B {
        filled.wrapping_add(&self.bottom) & self.cells
    }

    /// The cells that lie above any of these, in the same column.
    #[inline(always)]
    pub fn above(&self, set: B) -> B {
        // With its spare bit set, each column has a first bit, so no borrow leaves it.
        let capped = set | (self.cells + self.bottom);
        !(capped ^ capped.wrapping_sub(&self.bottom)) & self.cells
    }

    /// Whether a set holds a line of four.
    #[inline(always)]
    pub fn has_four(&self, set: B) -> bool {
        let mut starts = B::zero();
        for step in self.directions() {
            starts = starts | line_starts(set, step);
        }
        !starts.is_zero()
    }

    /// The cells of every line of four in a set.
    pub fn in_fours(&self, set: B) -> B {
        let mut cells = B::zero();
        for step in self.directions() {
            cells = cells | line_cells(line_starts(set, step), step);
        }
        cells
    }

    /// The *threats* of a player with these discs: the empty cells that would give them four.
    #[inline(always)]
    pub fn threats(&self, discs: B, filled: B) -> B {
        // A vertical line can only be finished from above.
        let mut threats = (discs << 1) & (discs << 2) & (discs << 3);
        for step in self.sideways() {
            let before = discs << step;
            let after = discs >> step;
            let two_before = before & (discs << (2 * step));
            let two_after = after & (discs >> (2 * step));
            threats = threats
                | two_before & (after | two_before << step)
                | two_after & (before | two_after >> step);
        }
        threats & self.cells & !filled
    }

    /// A number that tells the filled cells, and which of them hold these discs: in each column,
    /// the discs and a bit above the filled cells.
    #[inline(always)]
    pub fn encode(&self, discs: B, filled: B) -> B {
        discs | filled.wrapping_add(&self.bottom)
    }

    /// A set, or a number from [`Board::encode`], reflected from left to right.
    #[inline(always)]
    pub fn mirror(&self, mut set: B) -> B {
        let one_column = (B::one() << self.pitch()) - B::one();
        let mut image = B::zero();
        for _ in 0..self.size.columns {
            image = image << self.pitch() | set & one_column;
            set = set >> self.pitch();
        }
        image
    }
}

/// The first cell of each line of four in a set, in one direction.
#[inline(always)]
pub fn line_starts<B: Bits>(set: B, step: usize) -> B {
    let pairs = set & (set >> step);
    pairs & (pairs >> (2 * step))
}

/// The cells of the lines that start at these cells, in one direction.
#[inline(always)]
pub fn line_cells<B: Bits>(starts: B, step: usize) -> B {
    let pairs = starts | (starts << step);
    pairs | (pairs << (2 * step))
}

/// The first cell of a set, or no cell if it is empty.
#[inline(always)]
pub fn first_cell<B: Bits>(set: B) -> B {
    set & B::zero().wrapping_sub(&set)
}
