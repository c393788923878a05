//! A matrix of integers of any size, for the work outside the hot loops.

use num_bigint::BigInt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Grid {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub cells: Vec<BigInt>,
}

impl Grid {
    pub fn new(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> BigInt) -> Grid {
        Grid {
            rows,
            columns,
            cells: (0..rows * columns)
                .map(|place| cell(place / columns, place % columns))
                .collect(),
        }
    }

    pub fn row(&self, row: usize) -> &[BigInt] {
        &self.cells[row * self.columns..][..self.columns]
    }

    pub fn at(&self, row: usize, column: usize) -> &BigInt {
        &self.row(row)[column]
    }

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Grid {
        Grid::new(rows.len(), columns.len(), |row, column| {
            self.at(rows[row], columns[column]).clone()
        })
    }

    pub fn transposed(&self) -> Grid {
        Grid::new(self.columns, self.rows, |row, column| {
            self.at(column, row).clone()
        })
    }

    /// The least cell and the greatest.
    pub fn range(&self) -> (BigInt, BigInt) {
        (
            self.cells.iter().min().cloned().unwrap_or_default(),
            self.cells.iter().max().cloned().unwrap_or_default(),
        )
    }

    /// The length of the longest cell.
    pub fn bits(&self) -> usize {
        self.cells.iter().map(BigInt::bits).max().unwrap_or(0) as usize
    }

    /// About how much memory it holds, the allocator's share included.
    pub fn bytes(&self) -> u64 {
        self.cells.iter().map(|cell| 48 + cell.bits() / 8).sum()
    }
}
