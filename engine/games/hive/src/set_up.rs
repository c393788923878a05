//! Boards with no history, as rows of letters: `.Qa/g(Ab*)q w`.
//!
//! Capitals are White's, and a dot is an empty cell. Each row starts half a cell further right than
//! the one before. A stack is in brackets, from the ground up. A star follows a piece that rests
//! because it has just been moved. Like pieces are numbered in reading order.

use foregone_core::rules::{Error, Result, Side, text};

use super::{
    board::{Board, Cell},
    pieces::{BLACK, Bug, Piece, Pieces, SIDES, WHITE},
};

/// The most rows, and cells in a row. A hive needs no more than 28.
const MOST_CELLS: usize = 64;

impl Board {
    /// The board as a set-up: its rows, and the mover's initial.
    pub(super) fn show_rows(&self) -> String {
        let board = self.without_idle_rest();
        let (corner, [columns, rows]) = board.bounds();
        let mut shown = String::new();
        for row in 0..rows.max(1) {
            if row > 0 {
                shown.push('/');
            }
            for column in 0..columns.max(1) {
                shown += &board.show_stack(corner.plus([column as i32, row as i32]));
            }
        }
        format!("{shown} {}", &SIDES[self.mover()][..1])
    }

    /// One cell of a set-up.
    fn show_stack(&self, cell: Cell) -> String {
        let stack = self.stack(cell);
        let mut letters = String::new();
        for &piece in &stack {
            let letter = piece.bug().letter();
            if piece.side() == WHITE {
                letters.push(letter);
            } else {
                letters.push(letter.to_ascii_lowercase());
            }
            if self.resting.has(piece) {
                letters.push('*');
            }
        }
        match stack.len() {
            0 => ".".into(),
            1 => letters,
            _ => format!("({letters})"),
        }
    }

    /// Puts the pieces of these rows on an empty board.
    pub(super) fn with_rows(&self, rows: &str, mover: Side) -> Result<Board> {
        let wrong = |cause: &str| Error::Input(format!("the set-up {} {cause}", text::quote(rows)));
        let mut board = self.with_mover(mover);
        for (row, letters) in rows.split('/').enumerate() {
            // `last` is the piece that the letter before was, or the top of the stack that has just
            // closed.
            let mut column = 0;
            let mut in_stack = false;
            let mut last = None;
            for letter in letters.chars() {
                if row.max(column) >= MOST_CELLS {
                    return Err(Error::Refused(format!(
                        "a set-up may have at most {MOST_CELLS} rows and columns"
                    )));
                }
                match (letter, last) {
                    ('.', _) if !in_stack => {
                        column += 1;
                        last = None;
                    }
                    ('(', _) if !in_stack => {
                        in_stack = true;
                        last = None;
                    }
                    (')', Some(_)) if in_stack => {
                        column += 1;
                        in_stack = false;
                    }
                    ('*', Some(piece)) if board.resting.is_empty() => {
                        board.resting = Pieces::only(piece)
                    }
                    _ => {
                        let misplaced = || {
                            wrong(&format!(
                                "has {} out of place",
                                text::quote(&letter.to_string())
                            ))
                        };
                        let bug = Bug::of_letter(letter).ok_or_else(misplaced)?;
                        let side = if letter.is_ascii_uppercase() {
                            WHITE
                        } else {
                            BLACK
                        };
                        let piece = (board.hand(side) & bug.pieces()).first().ok_or_else(|| {
                            wrong(&format!(
                                "has more {} {}s than the game does",
                                SIDES[side],
                                bug.name()
                            ))
                        })?;
                        let cell = Cell::ORIGIN.plus([column as i32, row as i32]);
                        let under = if in_stack { last } else { None };
                        board.put(piece, cell, under);
                        last = Some(piece);
                        if !in_stack {
                            column += 1;
                        }
                    }
                }
            }
            if in_stack {
                return Err(wrong("leaves a bracket open"));
            }
        }
        match board.fault() {
            Some(fault) => Err(wrong(fault)),
            None => Ok(board.normalised()),
        }
    }

    /// Why pieces that were put down freely are not a legal board, if they are not.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let mut reached = Vec::from_iter(self.tops().first());
        let touches = |piece, reached: &[Piece]| {
            reached
                .iter()
                .any(|&other| self.cell(other).touches(self.cell(piece)))
        };
        while let Some(piece) = self
            .tops()
            .find(|&piece| !reached.contains(&piece) && touches(piece, &reached))
        {
            reached.push(piece);
        }
        let is_own_resting = !(self.resting & Pieces::of(self.mover())).is_empty();
        let may_have_been_thrown = self.has_pillbug() && (self.resting & self.raised).is_empty();
        if reached.len() < self.tops().len() {
            Some("is not one hive")
        } else if !(self.raised - Pieces::CLIMBERS).is_empty() {
            Some("has a piece on top that is not a beetle or a mosquito")
        } else if !(self.resting & self.covered).is_empty() {
            Some("has a covered piece that has just been moved")
        } else if is_own_resting && !may_have_been_thrown {
            Some("has a piece of the mover's resting, which no pillbug can have thrown")
        } else {
            None
        }
    }
}
