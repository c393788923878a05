//! Hex as arrays. Row 0 is row 1 of the board, and an action is a cell.

use foregone_core::{
    entry::{ArrayShape, Tensor},
    rules::{Result, Side},
};

use super::{
    bitboard::Bitboard,
    rules::{BLACK, Cell, Hex, Position, WHITE},
};

impl<const W: usize> Tensor for Hex<W> {
    fn shape(&self) -> ArrayShape {
        ArrayShape::of_cells(self.rows(), self.columns())
    }

    #[inline]
    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Position<W>> {
        let mut stones = [Bitboard::EMPTY; 2];
        for (word, cells) in cells.chunks(64).enumerate() {
            [stones[BLACK].0[word], stones[WHITE].0[word]] = ArrayShape::bitboards(cells);
        }
        Ok(Position::new(stones, mover))
    }

    fn write_cells(&self, at: &Position<W>, cells: &mut [i8]) -> Side {
        for (cell, code) in cells.iter_mut().enumerate() {
            let holds = |&side: &Side| at.stones[side].has(cell);
            *code = ArrayShape::code(Side::BOTH.into_iter().find(holds));
        }
        at.mover()
    }

    fn action(&self, _: &Position<W>, Cell(cell): Cell) -> usize {
        cell.into()
    }
}
