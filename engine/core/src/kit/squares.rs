//! A board of squares, numbered along the rows from a1: its size, its rows as text, its mirror
//! images and its picture.

use super::{
    pasted::{Marks, Pasted},
    subsets::lowest,
};
use crate::{
    entry::Request,
    rules::{Error, Paint, Picture, Point, Result, Shape, text},
};

/// The editor's button that empties the board.
pub const CLEAR: &str = "Clear the board";
/// The editor's button that gives the move to the other player.
pub const PASS: &str = "Change who is to move";

/// A board's size.
///
/// ```
/// use foregone_core::kit::squares::Squares;
///
/// let board = Squares { rows: 2, columns: 3 };
/// assert_eq!(board.read("b2"), Ok(4));
/// assert_eq!(board.show(|square| if square == 4 { 'x' } else { '.' }), ".../.x.");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Squares {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
}

impl Squares {
    /// The size in a game's name, or else that of a set-up in these `marks`.
    pub fn asked(request: &Request, marks: Marks, example: &str) -> Result<Squares> {
        if let Some((rows, columns)) = request.dimensions()? {
            return Ok(Squares {
                rows,
                columns: columns.unwrap_or(rows),
            });
        }
        let board = marks.read(request.position.unwrap_or_default(), None)?;
        let (rows, columns) = board.ok_or_else(|| request.needs_size(example))?.size();
        Ok(Squares {
            rows,
            columns: columns.max(1),
        })
    }

    /// The same board, unless it has more squares than a game of this family may.
    pub fn at_most(self, most: usize, family: &str) -> Result<Squares> {
        if self.rows.saturating_mul(self.columns) > most {
            return Err(Error::Refused(format!(
                "a board of {family} has at most {most} squares"
            )));
        }
        Ok(self)
    }

    /// The number of squares.
    #[inline]
    pub fn count(self) -> usize {
        self.rows * self.columns
    }

    /// The board with its longer side one shorter.
    pub fn smaller(mut self) -> Option<Squares> {
        if self.columns >= self.rows {
            self.columns -= 1;
        } else {
            self.rows -= 1;
        }
        (self.columns > 0).then_some(self)
    }

    /// The name of a square, such as `c3`.
    pub fn name(self, square: usize) -> String {
        text::square(square / self.columns, square % self.columns)
    }

    /// Reads the square that `word` starts with, and returns it with the rest.
    pub fn read_first(self, word: &str) -> Result<(usize, &str)> {
        match text::read_square(word) {
            Some(((row, column), rest)) if row < self.rows && column < self.columns => {
                Ok((row * self.columns + column, rest))
            }
            Some(_) => Err(Error::Input(format!(
                "it is off the board, which ends at {}",
                self.name(self.count() - 1)
            ))),
            None => Err(not_a_cell()),
        }
    }

    /// Reads a word that is exactly one square.
    pub fn read(self, word: &str) -> Result<usize> {
        match self.read_first(word)? {
            (square, "") => Ok(square),
            _ => Err(not_a_cell()),
        }
    }

    /// Reads the rows that `position` starts with, if it does. Returns each square's mark in lower
    /// case, and the rest.
    pub fn read_rows(self, position: &str, marks: Marks) -> Result<Option<(Vec<char>, &str)>> {
        let size = (self.rows, self.columns);
        let Some(Pasted { rows, rest }) = marks.read(position, Some(size))? else {
            return Ok(None);
        };
        let cells: Vec<_> = rows
            .iter()
            .flat_map(|row| row.chars())
            .map(|mark| mark.to_ascii_lowercase())
            .collect();
        let Some(fault) = self.find_fault(&rows, marks.filled) else {
            return Ok(Some((cells, rest)));
        };
        let next = text::first_word(rest).0;
        if cells.len() < self.count() && !next.is_empty() && !marks.starts_with_mover(rest) {
            return Err(Error::Input(format!(
                "the set-up {fault}; it ends before {}",
                text::quote(next)
            )));
        }
        Err(Error::Input(format!("the set-up {fault}")))
    }

    /// The first way in which these rows do not fit the board, in words.
    fn find_fault(self, rows: &[String], filled: &str) -> Option<String> {
        if rows.len() != self.rows {
            return Some(format!("has {} rows, not {}", rows.len(), self.rows));
        }
        let is_mark = |mark: char| mark == '.' || filled.contains(mark.to_ascii_lowercase());
        for (number, row) in (1..).zip(rows) {
            if let Some(other) = row.chars().find(|&mark| !is_mark(mark)) {
                return Some(format!(
                    "has {other:?} in row {number}, which is none of '.{filled}'"
                ));
            }
            let length = row.chars().count();
            if length != self.columns {
                return Some(format!(
                    "has {length} cells in row {number}, not {}",
                    self.columns
                ));
            }
        }
        None
    }

    /// Writes the board as a set-up: a mark for each square, and a slash between rows.
    pub fn show(self, mark: impl Fn(usize) -> char) -> String {
        let mut shown = String::with_capacity(self.count() + self.rows + 1);
        for row in 0..self.rows {
            if row > 0 {
                shown.push('/');
            }
            for column in 0..self.columns {
                shown.push(mark(row * self.columns + column));
            }
        }
        shown
    }

    /// Draws the board for a terminal, with its rows and columns labelled.
    pub fn draw(self, mark: impl Fn(usize) -> char) -> String {
        self.draw_with(&mark)
    }

    fn draw_with(self, mark: &dyn Fn(usize) -> char) -> String {
        let width = text::column(self.columns - 1).len();
        let mut drawing = " ".repeat(4);
        for column in 0..self.columns {
            drawing += &format!(" {:>width$}", text::column(column));
        }
        for row in 0..self.rows {
            drawing += &format!("\n{:>3} ", row + 1);
            for column in 0..self.columns {
                drawing += &format!(" {:>width$}", mark(row * self.columns + column));
            }
        }
        drawing
    }

    /// The centre of a square in the picture.
    pub fn centre(self, square: usize) -> Point {
        [
            (square % self.columns) as f32,
            (square / self.columns) as f32,
        ]
    }

    /// The board as a picture. Each square is a spot, and `look` gives its paint and what it holds.
    pub fn picture(self, look: impl Fn(usize) -> (Paint, &'static str)) -> Picture {
        self.picture_with(&look)
    }

    fn picture_with(self, look: &dyn Fn(usize) -> (Paint, &'static str)) -> Picture {
        let mut picture = Picture::default();
        for column in 0..self.columns {
            picture.add(Shape::text([column as f32, -0.85], text::column(column)));
        }
        for row in 0..self.rows {
            picture.add(Shape::text([-0.9, row as f32], row + 1));
        }
        for square in 0..self.count() {
            let (paint, holds) = look(square);
            picture.add(
                Shape::rectangle(self.centre(square), 1.0, 1.0, paint)
                    .spot(self.name(square), holds),
            );
        }
        picture
    }

    /// A set of up to 128 squares upside down, turned half round, and mirrored left to right.
    #[inline]
    pub fn images(self, set: u128) -> [u128; 3] {
        let turned = |set: u128| set.reverse_bits() >> (128 - self.count());
        let mut flipped = 0;
        for row in 0..self.rows {
            let squares = (set >> (row * self.columns)) & lowest(self.columns);
            flipped |= squares << ((self.rows - 1 - row) * self.columns);
        }
        [flipped, turned(set), turned(flipped)]
    }
}

impl std::fmt::Display for Squares {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}

fn not_a_cell() -> Error {
    Error::Input("it is not a cell, such as a1".into())
}

/// The squares that have one of these marks.
pub fn marked(squares: &[char], marks: &str) -> u128 {
    let mut set = 0;
    for &mark in squares.iter().rev() {
        set <<= 1;
        if marks.contains(mark) {
            set |= 1;
        }
    }
    set
}
