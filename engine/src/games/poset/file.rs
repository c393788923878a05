//! Reads a poset. A line is `a b` or `a < b`, for a below b, or one element alone; the order is all that follows.

use std::io::Read;

use crate::{
    games::{
        own::{Contents, Draft, Line, Syntax, Vertices},
        subsets::members,
    },
    rules::{Error, Result},
};

const SYNTAX: Syntax = Syntax { keywords: &[], signs: &["<", ">"] };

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
}

impl Relations {
    fn add(&mut self, line: &Line) -> Result<()> {
        let [low, high] = match *line.names {
            [alone] => return self.elements.add(alone, line).map(drop),
            [one, other] => [self.elements.add(one, line)?, self.elements.add(other, line)?],
            _ => {
                return Err(
                    line.mistake(format!("it has {} names, and a line is 'a b', for a below b", line.names.len()))
                );
            }
        };
        let (low, high) = if line.sign == Some(">") { (high, low) } else { (low, high) };
        if self.above[high] >> low & 1 == 1 {
            let onwards = |&at: &usize| members(self.stated[at]).find(|&next| self.above[next] >> low & 1 == 1);
            let cycle = std::iter::once(low).chain(std::iter::successors(Some(high), onwards));
            let names: Vec<_> = cycle.map(|element| self.elements.0.get(element)).collect();
            return Err(line.mistake(format!("it closes a cycle, which a poset cannot have: {}", names.join(" < "))));
        }
        if self.above[low] >> high & 1 == 0 {
            self.stated[low] |= 1 << high;
            let more = self.above[high];
            self.above.iter_mut().filter(|above| **above >> low & 1 == 1).for_each(|above| *above |= more);
        }
        Ok(())
    }
}

pub fn read(file: &mut dyn Read) -> Result<Order> {
    let mut relations =
        Relations { elements: Draft::default(), stated: [0; 128], above: std::array::from_fn(|own| 1 << own) };
    SYNTAX.read(file, &mut |line| relations.add(&line))?;
    relations.elements.0.check_spelling()?;
    let (elements, renumber) = relations.elements.sorted();
    let mut above = vec![0; elements.0.len()];
    if above.is_empty() {
        return Err(Error::Input("it has no elements; a line is 'a b', for a below b".into()));
    }
    (0..above.len()).for_each(|old| above[renumber(1 << old).ilog2() as usize] = renumber(relations.above[old]));
    Ok(Order { contents: Contents::new("poset/1", &elements.0).masks(&above), elements, above })
}
