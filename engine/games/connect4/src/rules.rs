//! The rules of Connect Four.

use foregone_core::{
    entry::Request,
    kit::{squares::Squares, subsets::members},
    rules::{Error, Game, Result, Side, Step, Value},
};

use super::bitboard::{Board, line_cells, line_starts};

pub const RED: Side = Side::First;
pub const YELLOW: Side = Side::Second;

pub const STANDARD: Squares = Squares {
    rows: 6,
    columns: 7,
};
pub const MOST_ROWS: usize = 9;
pub const MOST_COLUMNS: usize = 10;

/// Connect Four on a board of one size. A move is a column, counted from 0.
#[derive(Clone, Copy)]
pub struct Connect4 {
    pub(crate) board: Board<u128>,
}

/// The discs on a board, and the player to move. No disc has an empty cell under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(crate) discs: [u128; 2],
    pub(crate) mover: Side,
}

impl Position {
    pub(crate) const EMPTY: Position = Position {
        discs: [0, 0],
        mover: RED,
    };

    #[inline]
    pub(crate) fn filled(&self) -> u128 {
        self.discs[RED] | self.discs[YELLOW]
    }

    /// Whose disc is in a cell.
    pub(crate) fn owner(&self, cell: u128) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.discs[side] & cell != 0)
    }
}

impl Connect4 {
    /// The game on a board of at most 9 rows and 10 columns.
    pub fn new(rows: usize, columns: usize) -> Result<Connect4> {
        if rows == 0 || columns == 0 {
            return Err(Error::Input(
                "a board of connect4 has at least one row and one column".into(),
            ));
        }
        if rows > MOST_ROWS || columns > MOST_COLUMNS {
            return Err(Error::Refused(format!(
                "a board of connect4 has at most {MOST_ROWS} rows and {MOST_COLUMNS} columns, and \
                 its size gives the rows first"
            )));
        }
        Ok(Connect4 {
            board: Board::new(Squares { rows, columns }),
        })
    }

    /// The game that a name asks for. With no size, it is the standard board.
    pub(crate) fn asked(request: &Request) -> Result<Connect4> {
        request.has_variant(None)?;
        match request.dimensions()? {
            Some((rows, columns)) => Connect4::new(rows, columns.unwrap_or(rows)),
            None => Connect4::new(STANDARD.rows, STANDARD.columns),
        }
    }

    /// The numbers of rows and columns.
    #[inline]
    pub fn size(&self) -> Squares {
        self.board.size()
    }

    /// The cell that a disc dropped in a column falls to, or no cell if the column is full.
    #[inline]
    pub(crate) fn landing(&self, at: &Position, column: usize) -> u128 {
        self.board.playable(at.filled()) & self.board.column(column)
    }

    /// The cells of each line of four on the board.
    pub(crate) fn lines(&self) -> Vec<u128> {
        let mut lines = Vec::new();
        for step in self.board.directions() {
            for start in members(line_starts(self.board.cells, step)) {
                lines.push(line_cells(1 << start, step));
            }
        }
        lines
    }

    /// Whether both players have four in a line, which no game leads to.
    pub(crate) fn has_two_winners(&self, at: &Position) -> bool {
        at.discs.iter().all(|&discs| self.board.has_four(discs))
    }

    /// Refuses such a position.
    pub(crate) fn check_one_winner(&self, at: &Position) -> Result<()> {
        if self.has_two_winners(at) {
            return Err(Error::Input(
                "both sides have four in a line, and the game ends with the first".into(),
            ));
        }
        Ok(())
    }

    /// The first column that has a disc above an empty cell.
    pub(crate) fn floating_column(&self, at: &Position) -> Option<usize> {
        let floating = at.filled() & self.board.above(self.board.cells ^ at.filled());
        (floating != 0).then(|| self.board.column_of(floating))
    }
}

impl Game for Connect4 {
    type Position = Position;
    type Move = u8;

    fn start(&self) -> Option<Position> {
        Some(Position::EMPTY)
    }

    /// Only a set-up can give the mover four in a line.
    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        if self.board.has_four(at.discs[!at.mover]) {
            Some(Value::after(-1, 0))
        } else if self.board.has_four(at.discs[at.mover]) {
            Some(Value::after(1, 0))
        } else {
            (at.filled() == self.board.cells).then_some(Value::after(0, 0))
        }
    }

    #[inline]
    fn moves(&self, at: &Position, mut each: impl FnMut(u8)) {
        for column in 0..self.size().columns {
            if self.landing(at, column) != 0 {
                each(column as u8);
            }
        }
    }

    #[inline]
    fn play(&self, at: &Position, column: u8) -> Step<Position> {
        let mut discs = at.discs;
        discs[at.mover] |= self.landing(at, column.into());
        Step::turn(Position {
            discs,
            mover: !at.mover,
        })
    }

    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let discs = at.discs.map(|discs| self.board.mirror(discs));
        if discs != at.discs {
            each(Position { discs, ..*at });
        }
    }
}
