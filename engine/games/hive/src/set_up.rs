//! Boards with no history, as rows of letters: `.Qa/g(Ab*)q w`.
//!
//! Capitals are White's, and a dot is an empty cell. Each row starts half a cell further right than the one before.
//! A stack is in brackets, from the ground up. A star follows a piece that rests because it has just been moved.
//! Like pieces are numbered in reading order.

use foregone_core::rules::{Error, Result, text};

use super::{
    board::{Board, Cell},
    pieces::{BLACK, Bug, Piece, Pieces, SIDES, WHITE},
};

/// The most rows, and cells in a row. A hive needs no more than 28.
const MOST_CELLS: usize = 64;

impl Board {
    pub(super) fn show_rows(&self) -> String {
        let board = self.without_idle_rest();
        let (corner, [columns, rows]) = board.bounds();
        let letter = |&piece: &Piece| {
            let letter = [
                piece.bug().letter(),
                piece.bug().letter().to_ascii_lowercase(),
            ][piece.side()];
            format!(
                "{letter}{}",
                if board.resting.has(piece) { "*" } else { "" }
            )
        };
        let cell = |column: usize, row: usize| match &board
            .stack(corner.plus([column as i32, row as i32]))[..]
        {
            [] => ".".into(),
            [only] => letter(only),
            stack => format!("({})", stack.iter().map(letter).collect::<String>()),
        };
        let row = |row| {
            (0..columns.max(1))
                .map(|column| cell(column, row))
                .collect::<String>()
        };
        format!(
            "{} {}",
            (0..rows.max(1)).map(row).collect::<Vec<_>>().join("/"),
            &SIDES[self.mover()][..1]
        )
    }

    /// Puts the pieces of these rows on an empty board.
    pub(super) fn with_rows(&self, rows: &str, mover: usize) -> Result<Board> {
        let wrong = |cause: &str| Error::Input(format!("the set-up {} {cause}", text::quote(rows)));
        let mut board = self.turned_to(mover);
        for (row, letters) in rows.split('/').enumerate() {
            // `last` is the piece that the letter before was, or the top of the stack that has just closed.
            let (mut column, mut in_stack, mut last) = (0, false, None);
            for letter in letters.chars() {
                if row.max(column) >= MOST_CELLS {
                    return Err(Error::Refused(format!(
                        "a set-up may have at most {MOST_CELLS} rows and columns"
                    )));
                }
                match (letter, last) {
                    ('.', _) if !in_stack => (column, last) = (column + 1, None),
                    ('(', _) if !in_stack => (in_stack, last) = (true, None),
                    (')', Some(_)) if in_stack => (column, in_stack) = (column + 1, false),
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
                        board.put(
                            piece,
                            Cell::ORIGIN.plus([column as i32, row as i32]),
                            last.filter(|_| in_stack),
                        );
                        (column, last) = (column + usize::from(!in_stack), Some(piece));
                    }
                }
            }
            if in_stack {
                return Err(wrong("leaves a bracket open"));
            }
        }
        board
            .fault()
            .map_or_else(|| Ok(board.tidied()), |fault| Err(wrong(fault)))
    }

    /// What keeps pieces that were put down freely from being a board.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let mut reached = Vec::from_iter(self.tops().first());
        let touches = |piece, reached: &[Piece]| {
            reached
                .iter()
                .any(|&it| self.cell(it).touches(self.cell(piece)))
        };
        while let Some(piece) = self
            .tops()
            .find(|&piece| !reached.contains(&piece) && touches(piece, &reached))
        {
            reached.push(piece);
        }
        let faults = [
            (reached.len() < self.tops().len(), "is not one hive"),
            (
                !(self.raised - Pieces::CLIMBERS).is_empty(),
                "has a piece on top that is not a beetle or a mosquito",
            ),
            (
                !(self.resting & self.covered).is_empty(),
                "has a covered piece that has just been moved",
            ),
            (
                !(self.resting & Pieces::of(self.mover())).is_empty()
                    && ((self.placed & Bug::Pillbug.pieces()).is_empty()
                        || !(self.resting & self.raised).is_empty()),
                "has a piece of the mover's resting, which no pillbug can have thrown",
            ),
        ];
        faults
            .into_iter()
            .find_map(|(holds, fault)| holds.then_some(fault))
    }
}
