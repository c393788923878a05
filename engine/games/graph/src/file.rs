//! Reads a game graph. A line is a move, `a b` or `a -> b`, or a keyword and vertices: `start:`, or the result of the
//! game for a player who must move there, `win:`, `loss:` or `tie:`. In an adjacency list, a line is a vertex and all
//! that it has moves to.

use std::io::Read;

use foregone_core::{
    kit::game_file::{Content, Contents, Interner, Line, Names, START, Syntax},
    methods::retrograde::Lists,
    rules::{
        Error, Result,
        text::{quote, size},
    },
};

/// The results, by their margins from -1.
const RESULTS: [&str; 3] = ["loss", "tie", "win"];
const SYNTAX: Syntax = Syntax {
    content: Content::Moves,
    keywords: &[START, RESULTS[0], RESULTS[1], RESULTS[2]],
    signs: &["->", "<-"],
};
/// The most moves, and the most results. Vertices and distances then fit in 30 bits.
const MOST_MOVES: usize = 250_000_000;
/// The most text in the distinct names. It may be more than the file's, which can be UTF-16 or leave out quotes.
const MOST_NAME_BYTES: usize = 4_290_000_000;

/// What a file says.
pub struct Network {
    /// In the order of their first use in a move.
    pub names: Names,
    pub moves: Lists,
    pub start: u32,
    /// The mover's margin at each vertex, should it have no moves.
    pub margins: Vec<i8>,
    pub contents: Contents,
}

#[derive(Default)]
struct Statements {
    /// The two ends of each move.
    ends: Interner,
    /// The vertices that are alone on a line of an adjacency list.
    lone_vertices: Interner,
    /// The vertices with a result, and for each its line and its margin.
    final_vertices: Interner,
    results: Vec<(u32, i8)>,
    start: Option<(usize, String)>,
}

impl Statements {
    /// The memory that reading will take if the file ends here. Half as much again as the names and the moves covers
    /// first the growth of their index, and then the lists of moves.
    #[inline]
    fn bytes(&self) -> u64 {
        let interned = self.ends.bytes() + self.lone_vertices.bytes() + self.final_vertices.bytes();
        (interned / 2 * 3 + size_of_val(&self.results[..])) as u64
    }

    #[inline]
    fn add(&mut self, line: &Line) -> Result<()> {
        if self.ends.text_bytes()
            + self.lone_vertices.text_bytes()
            + self.final_vertices.text_bytes()
            > MOST_NAME_BYTES
        {
            return Err(line.past(MOST_NAME_BYTES, "bytes of names"));
        }
        match (line.keyword, line.names) {
            (None, [alone]) if self.lone_vertices.len() < MOST_MOVES => {
                self.lone_vertices.push(alone)
            }
            (None, [_]) => return Err(line.past(MOST_MOVES, "vertices with no move")),
            (None, names) => {
                for to in &names[1..] {
                    if self.ends.len() == 2 * MOST_MOVES {
                        return Err(line.past(MOST_MOVES, "moves"));
                    }
                    self.ends.push(&names[0]);
                    self.ends.push(to);
                }
            }
            (Some(START), [name]) => match self.start.replace((line.number, name.to_string())) {
                Some((earlier, other)) if Names::from_iter([&*other, name]).len() > 1 => {
                    return Err(line.mistake(format!(
                        "line {earlier} has already made {} the start",
                        quote(&other)
                    )));
                }
                _ => {}
            },
            (Some(keyword @ START), _) | (Some(keyword), []) => {
                return Err(line.mistake(format!("'{keyword}:' is followed by a vertex")));
            }
            (_, names) if self.results.len() + names.len() > MOST_MOVES => {
                return Err(line.past(MOST_MOVES, "results"));
            }
            (Some(result), names) => {
                let margin = RESULTS.iter().take_while(|&&other| other != result).count() as i8 - 1;
                for name in names {
                    self.final_vertices.push(name);
                    self.results.push((line.number as u32, margin));
                }
            }
        }
        Ok(())
    }
}

/// It stops at the line that takes it past so many bytes of `memory`.
pub fn read(file: &mut dyn Read, memory: u64) -> Result<Network> {
    let mut said = Statements::default();
    let reading = SYNTAX.read(file, &mut |line| {
        said.add(&line)?;
        if said.bytes() > memory {
            let number = line.number;
            let memory = size(memory as f64);
            return Err(Error::Exhausted(format!(
                "out of memory: by line {number}, the graph cannot fit in {memory}"
            )));
        }
        Ok(())
    })?;
    let (mut names, ends) = said.ends.finish();
    let (lone_names, _) = said.lone_vertices.finish();
    for name in lone_names.iter() {
        names.add(name);
    }
    let listed = names.len();
    let (final_names, finals) = said.final_vertices.finish();
    let vertices: Vec<u32> = final_names.iter().map(|name| names.add(name)).collect();
    if names.len() == 0 {
        return Err(Error::Input(
            "it has no moves; a line is 'a b', a move from a to b".into(),
        ));
    }
    let mut moves = Lists::new(names.len(), ends.as_chunks().0.iter().copied());
    drop(ends);
    moves.tidy();
    reading.confirm(&names, |vertex| {
        !moves.of(vertex).is_empty() || lone_names.find(names.get(vertex as usize)).is_some()
    })?;

    let misspelt = names.case_twins(listed);
    let mut margins = vec![-1; names.len()];
    let mut stated = vec![None; vertices.len()];
    for (place, (line, margin)) in finals.into_iter().zip(said.results) {
        let vertex = vertices[place as usize];
        let wrong = |cause: String| {
            Err(Error::Input(format!(
                "line {line}: {} {cause}",
                quote(names.get(vertex as usize))
            )))
        };
        if let Some([_, twin]) = misspelt.filter(|&[marked, _]| marked == vertex) {
            let twin = quote(names.get(twin as usize));
            return wrong(format!(
                "is in no move, and {twin} is; write it as {twin}, or give it another name"
            ));
        }
        if let Some(&next) = moves.of(vertex).first() {
            return wrong(format!(
                "has a move, to {}, so the game does not end there",
                quote(names.get(next as usize))
            ));
        }
        if let Some(earlier) = stated[place as usize]
            .replace(line)
            .filter(|_| margins[vertex as usize] != margin)
        {
            return wrong(format!("has another result on line {earlier}"));
        }
        margins[vertex as usize] = margin;
    }

    // The word for the first position must not mean anything else.
    let called_start = [START, "Start", "START"]
        .into_iter()
        .find_map(|word| names.find(word));
    let start = match said
        .start
        .map(|(line, name)| (line, names.find(&name), quote(&name)))
    {
        None => called_start.unwrap_or(0),
        Some((_, Some(vertex), _)) if called_start.is_none_or(|other| other == vertex) => vertex,
        Some((line, Some(_), name)) => {
            return Err(Error::Input(format!(
                "line {line}: the start is {name}, so no other vertex may be called 'start'"
            )));
        }
        Some((line, None, name)) => {
            return Err(Error::Input(format!(
                "line {line}: the start, {name}, is in no move"
            )));
        }
    };
    let unusual = margins.iter().zip(0..).filter(|(margin, _)| **margin != -1);
    let results: Vec<u32> = unusual
        .map(|(&margin, vertex)| 2 * vertex + margin as u32)
        .collect();
    let contents = Contents::new("graph/1", &names)
        .words(&moves.starts)
        .words(&moves.items)
        .words(&results)
        .words(&[start]);
    Ok(Network {
        names,
        moves,
        start,
        margins,
        contents,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_when_the_memory_is_full() {
        let path: String = (0..10_000)
            .map(|vertex| format!("{vertex} {}\n", vertex + 1))
            .collect();
        assert!(matches!(
            read(&mut path.as_bytes(), 100_000),
            Err(Error::Exhausted(_))
        ));
        assert_eq!(
            read(&mut path.as_bytes(), 1 << 20).unwrap().names.len(),
            10_001
        );
    }
}
