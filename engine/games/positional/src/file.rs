//! Reads a hypergraph. A line is a winning set, or it is `vertices:` and the names of vertices that
//! need not be in any set.

use std::{collections::BTreeSet, io::Read};

use foregone_core::{
    kit::game_file::{Content, Contents, Draft, Syntax},
    rules::{Error, Result, text},
};

use super::rules::{Board, Cells, NamedCells};

const SYNTAX: Syntax = Syntax {
    content: Content::Sets,
    keywords: &["vertices"],
    signs: &[],
};
const MOST_SETS: usize = 100_000;

/// Reads the board in a file.
pub fn read(file: &mut dyn Read) -> Result<Board> {
    let mut draft = Draft::default();
    let mut sets = BTreeSet::new();
    let reading = SYNTAX.read(file, &mut |line| {
        let mut set = 0u128;
        for name in line.names {
            let vertex = 1 << draft.add(name, &line)?;
            if set & vertex != 0 {
                return Err(line.mistake(format!(
                    "it has {} twice; if it is counts or a title, put # before it",
                    text::quote(name)
                )));
            }
            set |= vertex;
        }
        if line.keyword.is_none() {
            sets.insert(set);
        }
        if sets.len() > MOST_SETS {
            return Err(line.past(MOST_SETS, "winning sets"));
        }
        Ok(())
    })?;
    if sets.is_empty() {
        return Err(Error::Input(
            "it has no winning sets; a line is the names of one set's vertices".into(),
        ));
    }
    reading.confirm(&draft.0, |_| false)?;
    let (vertices, renumber) = draft.sorted();
    let mut sets: Vec<u128> = sets.into_iter().map(renumber).collect();
    // Dictionary order: the sets with the first vertex come first.
    sets.sort_unstable_by_key(|set| !set.reverse_bits());
    let contents = Contents::new("positional/1", &vertices.0).masks(&sets);
    Ok(Board {
        sets,
        cells: Cells::Named(Box::new(NamedCells { vertices, contents })),
    })
}
