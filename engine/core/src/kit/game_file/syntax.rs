//! What a family's files may hold, and the lines that are read from them.

use std::{borrow::Cow, fmt::Display};

use crate::rules::{Error, text};

/// The edits that settle whether a line is part of the game.
pub const SETTLE: &str =
    "put # before it if it is no part of the game, or else braces round it, as in {a b}";

/// What the lines of a file list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// The moves of a graph.
    Moves,
    /// The pairs of an order, or its elements alone.
    Relations,
    /// Sets of any size.
    Sets,
}

/// What one family's files may hold.
pub struct Syntax {
    /// What its lines list.
    pub content: Content,
    /// The words that may start a line, before a colon.
    pub keywords: &'static [&'static str],
    /// The signs, such as an arrow, that may stand between two names.
    pub signs: &'static [&'static str],
}

/// A line that is part of the game.
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The word before a colon, if it starts with one.
    pub keyword: Option<&'static str>,
    /// As they are printed, so in quotes where they need them. Of a pair, the source or the lower
    /// one comes first.
    pub names: &'a [Cow<'a, str>],
}

impl Line<'_> {
    /// The error for a mistake on this line.
    pub fn mistake(&self, cause: impl Display) -> Error {
        mistake(self.number, cause)
    }

    /// The error for a line that takes the file past a limit.
    pub fn past(&self, most: usize, what: &str) -> Error {
        Error::Refused(format!(
            "line {}: there may be at most {} {what}",
            self.number,
            text::grouped(most)
        ))
    }
}

pub fn mistake(number: usize, cause: impl Display) -> Error {
    Error::Input(format!("line {number}: {cause}"))
}
