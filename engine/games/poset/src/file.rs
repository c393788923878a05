//! Reads a poset. A line is `a b` or `a < b`, for a below b, or one element alone; the order is all that follows.
//! In an adjacency list, a line is an element and some that are above it.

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

/// What a file says.
pub struct Order {
    pub elements: Vertices,
    /// For each element, itself and all above it.
    pub above: Vec<u128>,
    pub contents: Contents,
}

/// The order so far.
struct Relations {
    elements: Draft,
    /// For each element, those that a line puts above it and that did not follow from earlier lines.
    stated: [u128; 128],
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

    fn put_below(&mut self, low: usize, high: usize, line: &Line) -> Result<()> {
        if self.above[high] >> low & 1 == 1 {
            let onwards = |&at: &usize| {
                members(self.stated[at]).find(|&next| self.above[next] >> low & 1 == 1)
            };
            let cycle = std::iter::once(low).chain(std::iter::successors(Some(high), onwards));
            let names: Vec<_> = cycle.map(|element| self.elements.0.get(element)).collect();
            let advice = if line.names.len() > 2 {
                "; name any other columns in a heading, as in 'below above weight'"
            } else {
                ""
            };
            return Err(line.mistake(format!(
                "it closes a cycle, which a poset cannot have: {}{advice}",
                names.join(" < ")
            )));
        }
        if self.above[low] >> high & 1 == 0 {
            self.stated[low] |= 1 << high;
            let more = self.above[high];
            for above in self
                .above
                .iter_mut()
                .filter(|above| **above >> low & 1 == 1)
            {
                *above |= more;
            }
        }
        Ok(())
    }
}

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
