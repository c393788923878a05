//! What [`Strip`] and [`Pawns`] have in common: their positions and moves convert to and from those
//! of a [`Grid`].

use std::borrow::Cow;

use foregone_core::{
    kit::subsets::members,
    methods::sweep::Key,
    rules::{Game, Side},
};

use super::{
    grid::{Grid, Shift, Square, Strip},
    rules::{Move, Pawns, Position},
    variant::Variant,
};

/// The name of the plain game on three ranks and every width.
pub const ANY: &str = "pawns:any";

/// The size of a game's board, and the variant that is played on it.
#[derive(Clone, Copy)]
pub struct Size {
    pub ranks: usize,
    /// `None` if each position has its own width.
    pub files: Option<usize>,
    pub variant: Variant,
}

impl Size {
    /// The game's full name.
    pub fn name(self) -> String {
        match self.files {
            Some(files) => format!("pawns:{}x{files}{}", self.ranks, self.variant),
            None => format!("{ANY}{}", self.variant),
        }
    }

    /// The name of the same variant on three ranks and every width.
    pub fn every_width(self) -> String {
        Size {
            files: None,
            ..self
        }
        .name()
    }
}

/// A form of Pawns whose positions and moves convert to and from those of a [`Grid`].
pub trait Board: Game {
    fn size(&self) -> Size;
    fn grid<'a>(&self, at: &'a Self::Position) -> Cow<'a, Grid>;
    fn position_of(&self, grid: Grid) -> Self::Position;
    fn shift(&self, mv: Self::Move) -> Shift;
}

impl Board for Strip {
    fn size(&self) -> Size {
        Size {
            ranks: 3,
            files: self.files,
            variant: self.variant,
        }
    }

    fn grid<'a>(&self, at: &'a Grid) -> Cow<'a, Grid> {
        Cow::Borrowed(at)
    }

    fn position_of(&self, grid: Grid) -> Grid {
        grid
    }

    fn shift(&self, mv: Shift) -> Shift {
        mv
    }
}

impl<B: Key> Board for Pawns<B> {
    fn size(&self) -> Size {
        Size {
            ranks: self.ranks,
            files: Some(self.files),
            variant: self.variant,
        }
    }

    fn grid<'a>(&self, at: &'a Position<B>) -> Cow<'a, Grid> {
        let mut squares = vec![None; self.ranks * self.files];
        for side in Side::BOTH {
            for square in members(self.unmarked(at).pawns[side]) {
                squares[square] = Some(side);
            }
        }
        let mut grid = Grid {
            files: self.files,
            squares,
            mover: at.mover,
            passed: None,
        };
        if let Some(exposed) = members(at.exposed()).next() {
            grid.passed = grid.ahead(at.mover, self.square(exposed));
        }
        Cow::Owned(grid)
    }

    fn position_of(&self, grid: Grid) -> Position<B> {
        let mut pawns = [B::zero(); 2];
        for (square, &occupant) in grid.squares.iter().enumerate() {
            if let Some(side) = occupant {
                pawns[side] = pawns[side] | B::one() << square;
            }
        }
        if let Some(exposed) = grid
            .passed
            .and_then(|passed| grid.ahead(!grid.mover, passed))
        {
            pawns[grid.mover] = pawns[grid.mover] | B::one() << self.bit(exposed);
        }
        Position {
            pawns,
            mover: grid.mover,
        }
    }

    fn shift(&self, mv: Move) -> Shift {
        Shift {
            from: self.square(mv.from.into()),
            to: self.square(mv.to.into()),
        }
    }
}

impl<B> Pawns<B> {
    fn square(&self, bit: usize) -> Square {
        Square {
            rank: bit / self.files,
            file: bit % self.files,
        }
    }

    fn bit(&self, square: Square) -> usize {
        square.rank * self.files + square.file
    }

    /// The inverse of [`Board::shift`].
    pub(super) fn move_of(&self, shift: Shift) -> Move {
        Move {
            from: self.bit(shift.from) as u8,
            to: self.bit(shift.to) as u8,
        }
    }
}
