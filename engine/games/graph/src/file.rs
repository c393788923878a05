//! Reads a game graph from a file.
//!
//! A line is a move, `a b` or `a -> b`, or a keyword followed by vertices. The keyword is `start:`,
//! or the result for a player who must move there: `win:`, `loss:` or `tie:`. In an adjacency list,
//! a line is a vertex followed by all the vertices that it has moves to.

use std::io::Read;

use foregone_core::{
    kit::game_file::{Content, Contents, Interner, Line, Names, START, Syntax},
    methods::retrograde::Lists,
    rules::{
        Error, Place, Result,
        text::{quote, size},
    },
};

/// The results, in the order of their margins: -1, 0 and 1.
const RESULTS: [&str; 3] = ["loss", "tie", "win"];
const SYNTAX: Syntax = Syntax {
    content: Content::Moves,
    keywords: &[START, RESULTS[0], RESULTS[1], RESULTS[2]],
    signs: &["->", "<-"],
};
/// The most moves, and the most results. Vertices and distances then fit in 30 bits.
const MOST_MOVES: usize = 250_000_000;
/// The most text in the distinct names. That may be more than the size of the file, which can be
/// in UTF-16 or leave out quotes.
const MOST_NAME_BYTES: usize = 4_290_000_000;
/// The mover's margin at a vertex with no moves, unless the file gives a result for it.
const DEFAULT_MARGIN: i8 = -1;

/// The graph that a file describes.
pub struct Network {
    /// The names of the vertices, in the order of their first use in a move.
    pub names: Names,
    pub moves: Lists,
    pub start: u32,
    /// The mover's margin at each vertex, which counts only if it has no moves.
    pub margins: Vec<i8>,
    pub contents: Contents,
}

/// The result that a line gives to one vertex.
struct StatedResult {
    line: u32,
    margin: i8,
}

/// The vertex that a line makes the start.
struct StatedStart {
    line: usize,
    name: String,
}

/// What the lines so far have said.
#[derive(Default)]
struct Statements {
    /// The two ends of each move.
    ends: Interner,
    /// The vertices that are alone on a line of an adjacency list.
    lone_vertices: Interner,
    /// The vertex that each of `results` is about.
    final_vertices: Interner,
    results: Vec<StatedResult>,
    start: Option<StatedStart>,
}

impl Statements {
    /// The memory that reading will take if the file ends here. It adds half to the names and the
    /// moves, which covers first the growth of their index, and then the lists of moves.
    #[inline]
    fn bytes(&self) -> u64 {
        let interned = self.ends.bytes() + self.lone_vertices.bytes() + self.final_vertices.bytes();
        (interned / 2 * 3 + size_of_val(&self.results[..])) as u64
    }

    #[inline]
    fn add(&mut self, line: &Line) -> Result<()> {
        let name_bytes = self.ends.text_bytes()
            + self.lone_vertices.text_bytes()
            + self.final_vertices.text_bytes();
        if name_bytes > MOST_NAME_BYTES {
            return Err(line.past(MOST_NAME_BYTES, "bytes of names"));
        }
        match (line.keyword, line.names) {
            (None, [alone]) => self.add_lone_vertex(alone, line),
            (None, _) => self.add_moves(line),
            (Some(START), [name]) => self.set_start(name, line),
            (Some(keyword @ START), _) | (Some(keyword), []) => {
                Err(line.mistake(format!("'{keyword}:' is followed by a vertex")))
            }
            (Some(result), _) => self.add_results(result, line),
        }
    }

    fn add_lone_vertex(&mut self, name: &str, line: &Line) -> Result<()> {
        if self.lone_vertices.len() >= MOST_MOVES {
            return Err(line.past(MOST_MOVES, "vertices with no move"));
        }
        self.lone_vertices.push(name);
        Ok(())
    }

    #[inline]
    fn add_moves(&mut self, line: &Line) -> Result<()> {
        for to in &line.names[1..] {
            if self.ends.len() == 2 * MOST_MOVES {
                return Err(line.past(MOST_MOVES, "moves"));
            }
            self.ends.push(&line.names[0]);
            self.ends.push(to);
        }
        Ok(())
    }

    fn set_start(&mut self, name: &str, line: &Line) -> Result<()> {
        // `Names` decides whether two spellings are the same name.
        if let Some(earlier) = &self.start
            && Names::from_iter([earlier.name.as_str(), name]).len() > 1
        {
            return Err(line.mistake(format!(
                "line {} has already made {} the start",
                earlier.line,
                quote(&earlier.name)
            )));
        }
        self.start = Some(StatedStart {
            line: line.number,
            name: name.into(),
        });
        Ok(())
    }

    fn add_results(&mut self, result: &str, line: &Line) -> Result<()> {
        if self.results.len() + line.names.len() > MOST_MOVES {
            return Err(line.past(MOST_MOVES, "results"));
        }
        let margin = RESULTS.iter().take_while(|&&other| other != result).count() as i8 - 1;
        for name in line.names {
            self.final_vertices.push(name);
            self.results.push(StatedResult {
                line: line.number as u32,
                margin,
            });
        }
        Ok(())
    }
}

/// Reads a graph. It stops at the first line that takes it past so many bytes of `memory`.
pub fn read(file: &mut dyn Read, memory: u64) -> Result<Network> {
    let mut statements = Statements::default();
    let reading = SYNTAX.read(file, &mut |line| {
        statements.add(&line)?;
        if statements.bytes() > memory {
            return Err(Error::Exhausted(format!(
                "out of memory: by line {}, the graph cannot fit in {}",
                line.number,
                size(memory as f64)
            )));
        }
        Ok(())
    })?;

    let (mut names, ends) = statements.ends.finish();
    let (lone_names, _) = statements.lone_vertices.finish();
    for name in lone_names.iter() {
        names.add(name);
    }
    let listed = names.len();
    let (final_names, name_of_result) = statements.final_vertices.finish();
    let final_vertices: Vec<u32> = final_names.iter().map(|name| names.add(name)).collect();
    if names.is_empty() {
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

    let results = Results {
        stated: statements.results,
        indexes: name_of_result,
        vertices: final_vertices,
    };
    let margins = results.margins(&names, listed, &moves)?;
    let start = find_start(&names, statements.start)?;
    let contents = Contents::new("graph/1", &names)
        .words(&moves.starts)
        .words(&moves.items)
        .words(&unusual_results(&margins))
        .words(&[start]);
    Ok(Network {
        names,
        moves,
        start,
        margins,
        contents,
    })
}

/// The results that a file states, with their vertices.
struct Results {
    stated: Vec<StatedResult>,
    /// For each stated result, an index into `vertices`.
    indexes: Vec<u32>,
    /// The distinct vertices that have results.
    vertices: Vec<u32>,
}

impl Results {
    /// The margin at every vertex. The first `listed` names are those that occur outside results.
    fn margins(self, names: &Names, listed: usize, moves: &Lists) -> Result<Vec<i8>> {
        let quoted = |vertex: u32| quote(names.get(vertex as usize));
        let misspelt = names.near_twins(listed);
        let mut margins = vec![DEFAULT_MARGIN; names.len()];
        let mut last_lines = vec![None; self.vertices.len()];
        for (index, StatedResult { line, margin }) in self.indexes.into_iter().zip(self.stated) {
            let vertex = self.vertices[index as usize];
            let mistake = |cause: String| {
                let error = Error::Input(format!("{} {cause}", quoted(vertex)));
                error.at(Place::Line(line as usize))
            };
            if let Some([marked, twin]) = misspelt
                && marked == vertex
            {
                let twin = quoted(twin);
                return Err(mistake(format!(
                    "is in no move, and {twin} is; write it as {twin}, or give it another name"
                )));
            }
            if let Some(&next) = moves.of(vertex).first() {
                let next = quoted(next);
                return Err(mistake(format!(
                    "has a move, to {next}, so the game does not end there"
                )));
            }
            if let Some(earlier) = last_lines[index as usize]
                && margins[vertex as usize] != margin
            {
                return Err(mistake(format!("has another result on line {earlier}")));
            }
            last_lines[index as usize] = Some(line);
            margins[vertex as usize] = margin;
        }
        Ok(margins)
    }
}

/// The start: the vertex that the file names, or else one called `start`, or else the first.
fn find_start(names: &Names, stated: Option<StatedStart>) -> Result<u32> {
    let spellings = [START, "Start", "START"];
    let called_start = spellings.into_iter().find_map(|word| names.find(word));
    let Some(stated) = stated else {
        return Ok(called_start.unwrap_or(0));
    };
    let name = quote(&stated.name);
    let mistake = |cause: String| Error::Input(cause).at(Place::Line(stated.line));
    let Some(vertex) = names.find(&stated.name) else {
        return Err(mistake(format!("the start, {name}, is in no move")));
    };
    // As a position, the word `start` must not mean anything else.
    if called_start.is_some_and(|other| other != vertex) {
        return Err(mistake(format!(
            "the start is {name}, so no other vertex may be called 'start'"
        )));
    }
    Ok(vertex)
}

/// A word for each vertex whose result is a tie or a win, for the graph's fingerprint.
fn unusual_results(margins: &[i8]) -> Vec<u32> {
    let mut words = Vec::new();
    for (vertex, &margin) in (0u32..).zip(margins) {
        if margin != DEFAULT_MARGIN {
            words.push(2 * vertex + margin as u32);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_when_the_memory_is_full() {
        let path: String = (0..10_000)
            .map(|vertex| format!("{vertex} {}\n", vertex + 1))
            .collect();
        let error = read(&mut path.as_bytes(), 100_000).err().unwrap();
        assert!(matches!(error.root(), Error::Exhausted(_)));
        let network = read(&mut path.as_bytes(), 1 << 20).unwrap();
        assert_eq!(network.names.len(), 10_001);
    }
}
