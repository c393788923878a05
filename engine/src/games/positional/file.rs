//! Reads a hypergraph. A line is a winning set, or `vertices:` and some that need be in no set.

use std::{collections::BTreeSet, io::Read};

use super::rules::{Board, Cells};
use crate::{
    games::own::{Contents, Draft, Syntax},
    rules::{Error, Result, text},
};

const SYNTAX: Syntax = Syntax { keywords: &["vertices"], signs: &[] };
const MOST_SETS: usize = 100_000;

pub fn read(file: &mut dyn Read) -> Result<Board> {
    let (mut draft, mut sets) = (Draft::default(), BTreeSet::new());
    SYNTAX.read(file, &mut |line| {
        let set = line.names.iter().try_fold(0u128, |set, name| match 1 << draft.add(name, &line)? {
            vertex if set & vertex == 0 => Ok(set | vertex),
            _ => Err(line.mistake(format!("it has {} twice", text::quote(name)))),
        })?;
        sets.extend(line.keyword.is_none().then_some(set));
        if sets.len() <= MOST_SETS { Ok(()) } else { Err(line.past(MOST_SETS, "winning sets")) }
    })?;
    if sets.is_empty() {
        return Err(Error::Input("it has no winning sets; a line is the names of one set's vertices".into()));
    }
    draft.0.check_spelling()?;
    let (vertices, renumber) = draft.sorted();
    let mut sets: Vec<u128> = sets.into_iter().map(renumber).collect();
    // As in a dictionary: those with the first vertex first.
    sets.sort_unstable_by_key(|set| !set.reverse_bits());
    let contents = Contents::new("positional/1", &vertices.0).masks(&sets);
    Ok(Board { sets, cells: Cells::Named(Box::new((vertices, contents))) })
}
