//! A rectangle of cells, numbered row by row.

/// The most cells of a board, so that a cell and a tile are each a byte.
pub const MAX_CELLS: usize = 256;

/// A byte for each cell. Those past the end of the board are 0.
pub type Cells = [u8; MAX_CELLS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
}

impl Grid {
    pub fn cells(self) -> usize {
        self.rows * self.columns
    }

    /// The cells above, to the left, to the right and below. A *direction* is an index into this
    /// list, so opposite directions sum to 3.
    pub fn beside(self, cell: usize) -> [Option<usize>; 4] {
        let column = cell % self.columns;
        [
            cell.checked_sub(self.columns),
            (column > 0).then(|| cell - 1),
            (column + 1 < self.columns).then_some(cell + 1),
            Some(cell + self.columns).filter(|&below| below < self.cells()),
        ]
    }

    /// The Manhattan distance between two cells.
    pub fn steps(self, from: usize, to: usize) -> usize {
        (from / self.columns).abs_diff(to / self.columns)
            + (from % self.columns).abs_diff(to % self.columns)
    }

    /// A cell's number on the transposed board.
    pub fn transposed(self, cell: usize) -> usize {
        cell % self.columns * self.rows + cell / self.columns
    }

    /// The same rectangle, with no more columns than rows.
    pub fn upright(self) -> Grid {
        Grid {
            rows: self.rows.max(self.columns),
            columns: self.rows.min(self.columns),
        }
    }
}
