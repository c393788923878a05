//! Reads a game from text: Gambit's `.nfg`, nested lists, or a table as people type it and programs
//! save it.
//!
//! Most of the work in a table is to tell payoffs from the numbers around them. `table` lists the
//! steps. A step that finds two readings takes its [`Hints`] field, and without one it is an error.

mod arrays;
mod commas;
mod index;
mod labels;
mod layout;
mod lines;
mod long;
mod margins;
mod marks;
mod nfg;
mod number;
mod payoffs;
mod size;
mod summary;
mod table;

use foregone_core::rules::{Advice, Error, Place, Result, text};

use super::Game;

/// The longest text that is read as a game.
pub const MAX_FILE_BYTES: usize = 64 << 20;

const CUT_SHORT: &str =
    "the print leaves out part of the matrix; print all of it, or save it as CSV";

/// What a comma means inside one cell of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comma {
    /// `1,500` is the payoffs 1 and 500.
    Pair,
    /// `1,500` is one and a half.
    Decimal,
    /// `1,500` is fifteen hundred.
    Thousands,
}

/// Answers to the questions that a table can leave open. With `None`, the text must settle the
/// question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hints {
    /// What a comma means inside a cell.
    pub comma: Option<Comma>,
    /// Whether a first line of numbers gives the game's size or labels its columns.
    pub header: Option<bool>,
    /// Whether a first column of numbers labels the rows.
    pub index: Option<bool>,
    /// Whether there is a row or column of minima, maxima, totals or means.
    pub margins: Option<bool>,
    /// Whether each line is one cell of the game: two strategies and their payoffs.
    pub long: Option<bool>,
}

impl Game {
    /// Reads either form of `.nfg`, a matrix of pairs, two matrices, one matrix for a zero-sum
    /// game, or a list of cells. A text that could well mean two games is an error, unless `comma`
    /// settles it.
    ///
    /// ```
    /// use foregone_matrix::{Comma, Game};
    ///
    /// let game = Game::read("Left Right\nTop 2,1 0,0\nBottom 0,0 1,2", Some(Comma::Pair))?;
    /// assert_eq!(game.strategies()[0], ["Top", "Bottom"]);
    /// assert_eq!(game.payoffs(0, 0).map(|payoff| payoff.to_string()), ["2", "1"]);
    /// # Ok::<(), foregone_core::rules::Error>(())
    /// ```
    pub fn read(text: &str, comma: Option<Comma>) -> Result<Game> {
        let hints = Hints {
            comma,
            ..Hints::default()
        };
        Game::read_with(text, hints)
    }

    /// As [`Game::read`], with answers to more questions.
    ///
    /// ```
    /// use foregone_matrix::{Game, Hints};
    ///
    /// let mut hints = Hints::default();
    /// hints.header = Some(true);
    /// let game = Game::read_with("0,1\n3,-1\n-2,4", hints)?;
    /// assert_eq!(game.strategies()[1], ["0", "1"]);
    /// # Ok::<(), foregone_core::rules::Error>(())
    /// ```
    pub fn read_with(text: &str, hints: Hints) -> Result<Game> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::Refused(format!(
                "a game may be at most {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        let text = text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{feff}', "");
        let (first, rest) = text::first_word(&text);
        match (
            first.to_ascii_uppercase().as_str(),
            text::first_word(rest).0,
        ) {
            ("NFG", _) => nfg::read(&text),
            ("EFG", "2") => Err(Error::Input(
                "it is a game tree; have Gambit convert it to a .nfg file".into(),
            )),
            _ => arrays::read(&text).unwrap_or_else(|| size::read(&text, hints)),
        }
    }
}

fn fault(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::Input(cause.to_string()).at(Place::Line(line))
}

/// The error for a text with two readings. It asks a question, which the field `hint` of [`Hints`]
/// answers.
fn doubt(line: usize, question: &str, hint: &str) -> Error {
    fault(line, format!("{question}?")).advised(Advice::give(hint, &["yes", "no"]))
}

/// Adds the line to an error.
fn placed(line: usize, error: Error) -> Error {
    error.at(Place::Line(line))
}

/// As in `1 row` and `2 rows`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
