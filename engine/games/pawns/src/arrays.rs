//! Pawns as arrays. Row 0 is White's first rank.
//!
//! An action is the number of the pawn's square times the number of kinds of move, plus the kind:
//! 0 captures towards file a, 1 steps, 2 captures the other way, and with `+chess` 3 steps twice.
//! With `+chess`, the square on which a pawn can capture en passant holds 3.

use foregone_core::{
    entry::{ArrayShape, Tensor},
    methods::sweep::Key,
    rules::{Error, Result, Side},
};

use super::{
    board::{Board, Size},
    grid::{Grid, Shift, Square, Strip},
    rules::{Move, Pawns, Position},
};

const EN_PASSANT: i8 = 3;
const DOUBLE_STEP: usize = 3;

impl Size {
    fn kinds_of_move(self) -> usize {
        3 + usize::from(self.variant.chess)
    }

    /// The game of every width has no columns, and so no arrays.
    fn shape(self) -> ArrayShape {
        let plain = ArrayShape::of_cells(self.ranks, self.files.unwrap_or(0));
        ArrayShape {
            actions: plain.cells() * self.kinds_of_move(),
            greatest_cell: if self.variant.chess { EN_PASSANT } else { 2 },
            ..plain
        }
    }

    fn read_cells(self, cells: &[i8], mover: Side) -> Result<Grid> {
        let files = self.shape().columns;
        let occupant = |&code: &i8| {
            let is_own = |&side: &Side| ArrayShape::code(Some(side)) == code;
            Side::BOTH.into_iter().find(is_own)
        };
        let mut grid = Grid {
            files,
            squares: cells.iter().map(occupant).collect(),
            mover,
            passed: None,
        };
        grid.check_pawns(self.variant)?;
        let mut marked = (0..cells.len()).filter(|&place| cells[place] == EN_PASSANT);
        if let Some(place) = marked.next() {
            let square = Square {
                rank: place / files,
                file: place % files,
            };
            grid.set_passed(square, self.variant)?;
        }
        if marked.next().is_some() {
            let cause = "more than one cell is 3, which marks the en passant square";
            return Err(Error::Input(cause.into()));
        }
        Ok(grid)
    }

    fn action(self, Shift { from, to }: Shift) -> usize {
        let kind = if from.rank.abs_diff(to.rank) == 2 {
            DOUBLE_STEP
        } else {
            to.file + 1 - from.file
        };
        (from.rank * self.shape().columns + from.file) * self.kinds_of_move() + kind
    }
}

impl Grid {
    fn write_cells(&self, cells: &mut [i8]) -> Side {
        for (code, &occupant) in cells.iter_mut().zip(&self.squares) {
            *code = ArrayShape::code(occupant);
        }
        if let Some(passed) = self.passed {
            cells[passed.rank * self.files + passed.file] = EN_PASSANT;
        }
        self.mover
    }
}

impl Tensor for Strip {
    fn shape(&self) -> ArrayShape {
        self.size().shape()
    }

    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Grid> {
        self.size().read_cells(cells, mover)
    }

    fn write_cells(&self, at: &Grid, cells: &mut [i8]) -> Side {
        at.write_cells(cells)
    }

    fn action(&self, _: &Grid, mv: Shift) -> usize {
        self.size().action(mv)
    }
}

impl<B: Key> Tensor for Pawns<B> {
    fn shape(&self) -> ArrayShape {
        self.size().shape()
    }

    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Position<B>> {
        Ok(self.position_of(self.size().read_cells(cells, mover)?))
    }

    fn write_cells(&self, at: &Position<B>, cells: &mut [i8]) -> Side {
        self.grid(at).write_cells(cells)
    }

    fn action(&self, _: &Position<B>, mv: Move) -> usize {
        self.size().action(self.shift(mv))
    }
}
