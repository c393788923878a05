//! A board of squares, numbered along the rows from a1: its size, its rows as text, its mirror images and its picture.

use super::{
    pasted::{Marks, Pasted},
    subsets::lowest,
};
use crate::{
    entry::Request,
    rules::{Error, Paint, Picture, Point, Result, Shape, text},
};

/// The editor's buttons.
pub const CLEAR: &str = "Clear the board";
pub const PASS: &str = "Change who is to move";

/// A board's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Squares {
    pub rows: usize,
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
        let too_large =
            || Error::Refused(format!("a board of {family} has at most {most} squares"));
        (self.rows.saturating_mul(self.columns) <= most)
            .then_some(self)
            .ok_or_else(too_large)
    }

    pub fn count(self) -> usize {
        self.rows * self.columns
    }

    /// The board with its longer side one shorter.
    pub fn smaller(self) -> Option<Squares> {
        let Squares { rows, columns } = self;
        let (rows, columns) = if columns >= rows {
            (rows, columns - 1)
        } else {
            (rows - 1, columns)
        };
        (columns > 0).then_some(Squares { rows, columns })
    }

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

    pub fn read(self, word: &str) -> Result<usize> {
        self.read_first(word)
            .and_then(|(square, rest)| rest.is_empty().then_some(square).ok_or_else(not_a_cell))
    }

    /// Reads the rows that `position` starts with, if it does. Returns each square's mark in lower case, and the rest.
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
        let fault = |(row, number): (&String, usize)| {
            let is_mark =
                |mark: char| mark == '.' || marks.filled.contains(mark.to_ascii_lowercase());
            let length = row.chars().count();
            match row.chars().find(|&mark| !is_mark(mark)) {
                Some(other) => Some(format!(
                    "has {other:?} in row {number}, which is none of '.{}'",
                    marks.filled
                )),
                None if length != self.columns => Some(format!(
                    "has {length} cells in row {number}, not {}",
                    self.columns
                )),
                None => None,
            }
        };
        let height = (rows.len() != self.rows)
            .then(|| format!("has {} rows, not {}", rows.len(), self.rows));
        let Some(fault) = height.or_else(|| rows.iter().zip(1..).find_map(fault)) else {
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

    pub fn show(self, mark: impl Fn(usize) -> char) -> String {
        let mut shown = String::with_capacity(self.count() + self.rows + 1);
        for row in 0..self.rows {
            shown.extend(
                (row > 0)
                    .then_some('/')
                    .into_iter()
                    .chain((row * self.columns..).take(self.columns).map(&mark)),
            );
        }
        shown
    }

    pub fn draw(self, mark: impl Fn(usize) -> char) -> String {
        let width = text::column(self.columns - 1).len();
        let line = |head: String, cell: &dyn Fn(usize) -> String| {
            (0..self.columns).fold(format!("{head:>3} "), |line, column| {
                line + &format!(" {:>width$}", cell(column))
            })
        };
        let row = |row: usize| {
            line((row + 1).to_string(), &|column| {
                mark(row * self.columns + column).into()
            })
        };
        std::iter::once(line(String::new(), &text::column))
            .chain((0..self.rows).map(row))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn centre(self, square: usize) -> Point {
        [
            (square % self.columns) as f32,
            (square / self.columns) as f32,
        ]
    }

    /// The board, with each square a spot that has this paint and holds this.
    pub fn picture(self, look: impl Fn(usize) -> (Paint, &'static str)) -> Picture {
        let mut picture = Picture::default();
        picture.shapes.extend(
            (0..self.columns)
                .map(|column| Shape::text([column as f32, -0.85], text::column(column))),
        );
        picture
            .shapes
            .extend((0..self.rows).map(|row| Shape::text([-0.9, row as f32], row + 1)));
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
        let row = |row: usize| {
            (set >> (row * self.columns) & lowest(self.columns))
                << ((self.rows - 1 - row) * self.columns)
        };
        let flipped = (0..self.rows).map(row).fold(0, |all, row| all | row);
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
    squares
        .iter()
        .rev()
        .fold(0, |set, &mark| set << 1 | u128::from(marks.contains(mark)))
}
