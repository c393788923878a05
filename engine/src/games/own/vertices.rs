//! The vertices of a game whose positions are sets of them, and those sets in text: `[a b c]`.

use super::{Line, Names, START};
use crate::{
    games::subsets::members,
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
            return Err(
                line.mistake(format!("'{name}' is the word for the first position; call the vertex something else"))
            );
        }
        let number = self.0.add(name) as usize;
        if number < MOST_VERTICES { Ok(number) } else { Err(line.past(MOST_VERTICES, "vertices")) }
    }

    /// The vertices in the order of their names, with `v9` before `v10`, and what that order makes of a set.
    pub fn sorted(&self) -> (Vertices, impl Fn(u128) -> u128 + use<>) {
        let mut order: Vec<&str> = self.0.iter().collect();
        order.sort_by_key(|&name| (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name));
        let mut names = Names::default();
        order.iter().for_each(|name| _ = names.add(name));
        let places: Vec<u32> = self.0.iter().map(|name| names.add(name)).collect();
        (Vertices(names), move |set| members(set).map(|old| 1 << places[old]).sum())
    }
}

/// At most 128 names.
pub struct Vertices(pub Names);

impl Vertices {
    pub fn show(&self, set: u128) -> String {
        format!("[{}]", members(set).map(|vertex| self.0.get(vertex)).collect::<Vec<_>>().join(" "))
    }

    /// Reads the set that `text` starts with, if it does, and returns it with the rest.
    pub fn read<'a>(&self, text: &'a str) -> Result<Option<(u128, &'a str)>> {
        let Some(inside) = text.trim_start_matches(text::is_separator).strip_prefix('[') else { return Ok(None) };
        let (inside, rest) = inside.split_once(']').ok_or_else(|| Error::Input("a '[' has no ']'".into()))?;
        let mut words = inside.split(text::is_separator).filter(|word| !word.is_empty());
        Ok(Some((words.try_fold(0, |set, word| self.0.read(word).map(|vertex| set | 1 << vertex))?, rest)))
    }
}
