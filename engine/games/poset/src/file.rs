//! Reads a poset from a file.
//!
//! A line is `a b` or `a < b`, which puts a below b, or is one element alone. In an adjacency list,
//! a line is an element followed by some that are above it. The order is the transitive closure.

use std::io::Read;

use foregone_core::{
    kit::{
        game_file::{Content, Contents, Draft, Line, Syntax, Vertices},
        subsets::members,
    },
    rules::{Error, Result},
};

const SYNTAX: Syntax = Syntax {
    content: Content::Relations,
    keywords: &[],
    signs: &["<", ">"],
};

/// The poset that a file describes.
pub struct Order {
    pub elements: Vertices,
    /// For each element, itself and all above it.
    pub above: Vec<u128>,
    pub contents: Contents,
}

/// The order so far.
struct Relations {
    elements: Draft,
    /// For each element, those that a line puts above it, unless earlier lines implied that.
    stated: [u128; 128],
    /// For each element, itself and all above it.
    above: [u128; 128],
    /// The elements that are the first name of a line.
    line_starts: u128,
}

impl Relations {
    fn add(&mut self, line: &Line) -> Result<()> {
        let low = self.elements.add(&line.names[0], line)?;
        self.line_starts |= 1 << low;
        for name in &line.names[1..] {
            let high = self.elements.add(name, line)?;
            self.put_below(low, high, line)?;
        }
        Ok(())
    }

    fn is_at_or_below(&self, low: usize, high: usize) -> bool {
        self.above[low] >> high & 1 == 1
    }

    fn put_below(&mut self, low: usize, high: usize, line: &Line) -> Result<()> {
        if self.is_at_or_below(high, low) {
            return Err(self.cycle(low, high, line));
        }
        if self.is_at_or_below(low, high) {
            return Ok(());
        }
        self.stated[low] |= 1 << high;
        for element in 0..self.above.len() {
            if self.is_at_or_below(element, low) {
                self.above[element] |= self.above[high];
            }
        }
        Ok(())
    }

    /// The error for a line that puts `low` below `high`, when `high` is already at or below it.
    fn cycle(&self, low: usize, high: usize, line: &Line) -> Error {
        let mut names = vec![self.elements.0.get(low)];
        let mut next = Some(high);
        while let Some(element) = next {
            names.push(self.elements.0.get(element));
            next = members(self.stated[element]).find(|&higher| self.is_at_or_below(higher, low));
        }
        let hint = if line.names.len() > 2 {
            "; name any other columns in a heading, as in 'below above weight'"
        } else {
            ""
        };
        line.mistake(format!(
            "it closes a cycle, which a poset cannot have: {}{hint}",
            names.join(" < ")
        ))
    }
}

/// Reads a poset, and renumbers its elements in the order of their names.
pub fn read(file: &mut dyn Read) -> Result<Order> {
    let mut relations = Relations {
        elements: Draft::default(),
        stated: [0; 128],
        above: std::array::from_fn(|own| 1 << own),
        line_starts: 0,
    };
    let reading = SYNTAX.read(file, &mut |line| relations.add(&line))?;
    reading.confirm(&relations.elements.0, |element| {
        relations.line_starts >> element & 1 == 1
    })?;
    let (elements, renumber) = relations.elements.sorted();
    let mut above = vec![0; elements.0.len()];
    if above.is_empty() {
        return Err(Error::Input(
            "it has no elements; a line is 'a b', for a below b".into(),
        ));
    }
    for old in 0..above.len() {
        above[renumber(1 << old).ilog2() as usize] = renumber(relations.above[old]);
    }
    Ok(Order {
        contents: Contents::new("poset/1", &elements.0).masks(&above),
        elements,
        above,
    })
}
