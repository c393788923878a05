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
};

/// The name of the game on three ranks and every width.
pub const ANY: &str = "pawns:any";

/// The size of a game's board.
#[derive(Clone, Copy)]
pub struct Size {
    pub ranks: usize,
    /// `None` if each position has its own width.
    pub files: Option<usize>,
}

impl Size {
    /// The game's full name.
    pub fn name(self) -> String {
        match self.files {
            Some(files) => format!("pawns:{}x{files}", self.ranks),
            None => ANY.into(),
        }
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
        }
    }

    fn grid<'a>(&self, at: &'a Position<B>) -> Cow<'a, Grid> {
        let mut squares = vec![None; self.ranks * self.files];
        for side in Side::BOTH {
            for square in members(at.pawns[side]) {
                squares[square] = Some(side);
            }
        }
        Cow::Owned(Grid {
            files: self.files,
            squares,
            mover: at.mover,
        })
    }

    fn position_of(&self, grid: Grid) -> Position<B> {
        let mut pawns = [B::zero(); 2];
        for (square, &occupant) in grid.squares.iter().enumerate() {
            if let Some(side) = occupant {
                pawns[side] = pawns[side] | B::one() << square;
            }
        }
        Position {
            pawns,
            mover: grid.mover,
        }
    }

    fn shift(&self, mv: Move) -> Shift {
        let square = |bit: u8| Square {
            rank: usize::from(bit) / self.files,
            file: usize::from(bit) % self.files,
        };
        Shift {
            from: square(mv.from),
            to: square(mv.to),
        }
    }
}

impl<B> Pawns<B> {
    /// The inverse of [`Board::shift`].
    pub(super) fn move_of(&self, shift: Shift) -> Move {
        let bit = |square: Square| (square.rank * self.files + square.file) as u8;
        Move {
            from: bit(shift.from),
            to: bit(shift.to),
        }
    }
}
