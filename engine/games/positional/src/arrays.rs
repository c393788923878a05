//! A positional game as arrays. Row 0 is row 1 of the board, and an action is a cell. The vertices
//! of a game from a file make a single row.

use foregone_core::{
    entry::{ArrayShape, Tensor},
    rules::{Result, Side},
};

use super::rules::{Cells, Position, Positional};

impl Tensor for Positional {
    fn shape(&self) -> ArrayShape {
        match self.board.cells {
            Cells::Grid(squares) => ArrayShape::of_cells(squares.rows, squares.columns),
            Cells::Named(_) => ArrayShape::of_cells(1, self.size),
        }
    }

    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Position> {
        let at = Position {
            stones: ArrayShape::bitboards(cells),
            mover,
        };
        self.check_one_winner(&at)?;
        Ok(at)
    }

    fn write_cells(&self, at: &Position, cells: &mut [i8]) -> Side {
        for (cell, code) in cells.iter_mut().enumerate() {
            *code = ArrayShape::code(at.owner(cell));
        }
        at.mover
    }

    fn action(&self, _: &Position, cell: u8) -> usize {
        cell.into()
    }
}
