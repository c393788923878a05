//! The vertices of a game whose positions are sets of them, and those sets in text: `[a b c]`.

use super::{Line, Names, START, first_word, quotes::quoted};
use crate::{
    kit::subsets::members,
    rules::{Error, Result, text},
};

/// A set of them is one `u128`.
const MOST_VERTICES: usize = 128;

/// The vertices of a file that is being read, in the order of their first use.
#[derive(Default)]
pub struct Draft(pub Names);

impl Draft {
    /// The number of one of a line's names.
    pub fn add(&mut self, name: &str, line: &Line) -> Result<usize> {
        if name.eq_ignore_ascii_case(START) {
            return Err(line.mistake(format!(
                "'{name}' is the word for the first position; call the vertex something else"
            )));
        }
        let number = self.0.add(name) as usize;
        if number < MOST_VERTICES {
            Ok(number)
        } else {
            Err(line.past(MOST_VERTICES, "vertices"))
        }
    }

    /// The vertices in the order of their names, with `v9` before `v10`, and what that order makes
    /// of a set.
    pub fn sorted(&self) -> (Vertices, impl Fn(u128) -> u128 + use<>) {
        let mut order: Vec<&str> = self.0.iter().collect();
        order.sort_by_key(|&name| {
            (
                name.trim_end_matches(|c: char| c.is_ascii_digit()),
                name.len(),
                name,
            )
        });
        let mut names: Names = order.into_iter().collect();
        let places: Vec<u32> = self.0.iter().map(|name| names.add(name)).collect();
        (Vertices(names), move |set| {
            members(set).map(|old| 1 << places[old]).sum()
        })
    }
}

/// At most 128 names.
pub struct Vertices(pub Names);

impl Vertices {
    /// Writes a set of vertices, as in `[a b c]`.
    pub fn show(&self, set: u128) -> String {
        format!(
            "[{}]",
            members(set)
                .map(|vertex| self.0.get(vertex))
                .collect::<Vec<_>>()
                .join(" ")
        )
    }

    /// Reads the set that `text` starts with, if it does, and returns it with the rest.
    pub fn read<'a>(&self, text: &'a str) -> Result<Option<(u128, &'a str)>> {
        let Some(mut rest) = text
            .trim_start_matches(text::is_separator)
            .strip_prefix('[')
        else {
            return Ok(None);
        };
        let mut set = 0;
        loop {
            rest = rest.trim_start_matches(text::is_separator);
            if let Some(after) = rest.strip_prefix(']') {
                return Ok(Some((set, after)));
            }
            let (mut word, _) = first_word(rest);
            if word.is_empty() {
                return Err(Error::Input("a '[' has no ']'".into()));
            }
            if quoted(word).is_none() {
                word = word.split(']').next().unwrap_or(word);
            }
            set |= 1 << self.0.read(word)?;
            rest = &rest[word.len()..];
        }
    }
}
