//! Reads a game graph. A line is a move, `a b` or `a -> b`, or a keyword and vertices: `start:`, or the result of the
//! game for a player who must move there, `win:`, `loss:` or `tie:`.

use std::io::Read;

use crate::{
    games::own::{Contents, Interner, Line, Names, START, Syntax},
    methods::retrograde::Lists,
    rules::{
        Error, Result,
        text::{quote, size},
    },
};

/// The results, by their margins from -1.
const RESULTS: [&str; 3] = ["loss", "tie", "win"];
const SYNTAX: Syntax = Syntax { keywords: &[START, RESULTS[0], RESULTS[1], RESULTS[2]], signs: &["->", "<-"] };
/// The most moves, and the most results. Vertices and distances then fit in 30 bits.
const MOST_MOVES: usize = 250_000_000;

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
        ((self.ends.bytes() + self.final_vertices.bytes()) / 2 * 3 + size_of_val(&self.results[..])) as u64
    }

    #[inline]
    fn add(&mut self, line: &Line) -> Result<()> {
        match (line.keyword, line.names) {
            (None, _) if self.ends.len() == 2 * MOST_MOVES => return Err(line.past(MOST_MOVES, "moves")),
            (None, &[one, other]) => {
                let [from, to] = if line.sign == Some("<-") { [other, one] } else { [one, other] };
                self.ends.push(from);
                self.ends.push(to);
            }
            (None, [alone]) => {
                return Err(line.mistake(format!("{} is alone, and a move is 'a b', from a to b", quote(alone))));
            }
            (None, names) => {
                return Err(line.mistake(format!("it has {} names, and a move is 'a b', from a to b", names.len())));
            }
            (Some(START), &[name]) => match self.start.replace((line.number, name.into())) {
                Some((earlier, other)) if other != name => {
                    return Err(line.mistake(format!("line {earlier} has already made {} the start", quote(&other))));
                }
                _ => {}
            },
            (Some(keyword @ START), _) | (Some(keyword), []) => {
                return Err(line.mistake(format!("'{keyword}:' is followed by a vertex")));
            }
            (_, names) if self.results.len() + names.len() > MOST_MOVES => return Err(line.past(MOST_MOVES, "results")),
            (Some(result), names) => {
                let margin = RESULTS.iter().take_while(|&&other| other != result).count() as i8 - 1;
                names.iter().for_each(|name| self.final_vertices.push(name));
                self.results.extend(names.iter().map(|_| (line.number as u32, margin)));
            }
        }
        Ok(())
    }
}

/// It stops at the line that takes it past so many bytes of `memory`.
pub fn read(file: &mut dyn Read, memory: u64) -> Result<Network> {
    let mut said = Statements::default();
    SYNTAX.read(file, &mut |line| {
        said.add(&line)?;
        if said.bytes() > memory {
            let (number, memory) = (line.number, size(memory as f64));
            return Err(Error::Exhausted(format!("out of memory: by line {number}, the graph cannot fit in {memory}")));
        }
        Ok(())
    })?;
    let ((mut names, ends), (final_names, finals)) = (said.ends.finish(), said.final_vertices.finish());
    let vertices: Vec<u32> = final_names.iter().map(|name| names.add(name)).collect();
    if names.len() == 0 {
        return Err(Error::Input("it has no moves; a line is 'a b', a move from a to b".into()));
    }
    names.check_spelling()?;
    let mut moves = Lists::new(names.len(), ends.as_chunks().0.iter().copied());
    drop(ends);
    moves.tidy();

    let (mut margins, mut stated) = (vec![-1; names.len()], vec![None; vertices.len()]);
    for (place, (line, margin)) in finals.into_iter().zip(said.results) {
        let vertex = vertices[place as usize];
        let wrong =
            |cause: String| Err(Error::Input(format!("line {line}: {} {cause}", quote(names.get(vertex as usize)))));
        if let Some(&next) = moves.of(vertex).first() {
            return wrong(format!(
                "has a move, to {}, so the game does not end there",
                quote(names.get(next as usize))
            ));
        }
        if let Some(earlier) = stated[place as usize].replace(line).filter(|_| margins[vertex as usize] != margin) {
            return wrong(format!("has another result on line {earlier}"));
        }
        margins[vertex as usize] = margin;
    }

    // The word for the first position must not mean anything else.
    let called_start = [START, "Start", "START"].into_iter().find_map(|word| names.find(word));
    let start = match said.start.map(|(line, name)| (line, names.find(&name), quote(&name))) {
        None => called_start.unwrap_or(0),
        Some((_, Some(vertex), _)) if called_start.is_none_or(|other| other == vertex) => vertex,
        Some((line, Some(_), name)) => {
            return Err(Error::Input(format!(
                "line {line}: the start is {name}, so no other vertex may be called 'start'"
            )));
        }
        Some((line, None, name)) => return Err(Error::Input(format!("line {line}: the start, {name}, is in no move"))),
    };
    let unusual = margins.iter().zip(0..).filter(|(margin, _)| **margin != -1);
    let results: Vec<u32> = unusual.map(|(&margin, vertex)| 2 * vertex + margin as u32).collect();
    let contents =
        Contents::new("graph/1", &names).words(&moves.starts).words(&moves.items).words(&results).words(&[start]);
    Ok(Network { names, moves, start, margins, contents })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_when_the_memory_is_full() {
        let path: String = (0..10_000).map(|vertex| format!("{vertex} {}\n", vertex + 1)).collect();
        assert!(matches!(read(&mut path.as_bytes(), 100_000), Err(Error::Exhausted(_))));
        assert_eq!(read(&mut path.as_bytes(), 1 << 20).unwrap().names.len(), 10_001);
    }
}
