//! Connect Four as arrays. Row 0 is the bottom, and an action is a column.

use foregone_core::{
    entry::{ArrayShape, Tensor},
    kit::subsets::members,
    rules::{Error, Result, Side},
};

use super::rules::{Connect4, Position};

impl Connect4 {
    /// The cell at a place in an array.
    fn cell_of_array(&self, place: usize) -> u128 {
        let columns = self.size().columns;
        self.board.cell(place / columns, place % columns)
    }
}

impl Tensor for Connect4 {
    fn shape(&self) -> ArrayShape {
        let size = self.size();
        ArrayShape {
            actions: size.columns,
            ..ArrayShape::of_cells(size.rows, size.columns)
        }
    }

    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Position> {
        let on_board = |places: u128| members(places).map(|it| self.cell_of_array(it)).sum();
        let at = Position {
            discs: ArrayShape::bitboards(cells).map(on_board),
            mover,
        };
        if let Some(column) = self.floating_column(&at) {
            return Err(Error::Input(format!(
                "column {column} has a disc above an empty cell; an array gives the bottom row first"
            )));
        }
        self.check_one_winner(&at)?;
        Ok(at)
    }

    fn write_cells(&self, at: &Position, cells: &mut [i8]) -> Side {
        for (place, code) in cells.iter_mut().enumerate() {
            *code = ArrayShape::code(at.owner(self.cell_of_array(place)));
        }
        at.mover
    }

    fn action(&self, _: &Position, column: u8) -> usize {
        column.into()
    }
}
