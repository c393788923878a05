//! Reads a game from text: Gambit's `.nfg`, or a matrix as people type it and spreadsheets save it.

mod layout;
mod lines;
mod marks;
mod nfg;
mod number;
mod plain;

use foregone_core::rules::{Error, Result, text};

use super::Game;

/// The longest text that is read as a game.
pub const MAX_FILE_BYTES: usize = 64 << 20;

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

impl Game {
    /// Reads either form of `.nfg`, a matrix of pairs, two matrices, or one matrix for a zero-sum game. Without `comma`,
    /// a text whose commas could well mean two things is an error.
    pub fn read(text: &str, comma: Option<Comma>) -> Result<Game> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::Refused(format!(
                "a game may be at most {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        if text.contains('\0') {
            return Err(Error::Input(
                "it is not UTF-8 text; save it as that, or as CSV".into(),
            ));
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
            _ => plain::read(&text, comma),
        }
    }
}

fn fault(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("line {line}: {cause}"))
}

/// Adds the line to an error.
fn placed(line: usize, error: Error) -> Error {
    match error {
        Error::Refused(cause) => Error::Refused(format!("line {line}: {cause}")),
        other => fault(line, other),
    }
}

/// As in `1 row` and `2 rows`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
