//! Reads a table of Pawns on three ranks, of one width or of all, as an automaton.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    methods::{Audit, Listing, Population, Reader, Shortcuts, Statistics, diagram},
    rules::{Error, Notation, Result, Value, Verdict},
    table::Table,
};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{
    automaton::{Automaton, State},
    grid::{Grid, WHITE},
    letters::{self, LETTERS},
    line,
    notation::Board,
    proof,
    widths::MOST_FILES,
};

pub struct PawnsReader<G> {
    pub game: G,
    pub automaton: Automaton,
    pub table: Table,
}

impl<G: Board + Notation> PawnsReader<G> {
    fn value_at(&self, state: State) -> Option<Value> {
        self.automaton
            .score(state)
            .map(|score| Value::of(score.into()))
    }

    /// The covered words of this many files, by their value.
    fn words(&self, files: usize, job: &Job) -> Result<Vec<(Verdict, BigUint)>> {
        let edges = |state: State| Ok(self.automaton.next[state as usize].map(|next| (next, 0)));
        let ends = diagram::count_words::<_, BigUint, _>(
            self.automaton.start,
            files,
            |_| 0..1,
            edges,
            job,
        )?;
        Ok(ends
            .into_iter()
            .filter_map(|(state, mut counts)| {
                Some((Verdict::scored(self.value_at(state)?), counts.pop()?))
            })
            .collect())
    }
}

impl<G: Board + Notation> Reader<G> for PawnsReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        let grid = self.game.grid(at);
        let has_word = !grid.has_crossed(0) && !grid.has_crossed(1);
        Ok(self
            .value_at(
                self.automaton
                    .run(self.automaton.start, grid.word(grid.mover)),
            )
            .filter(|_| has_word))
    }

    /// A move changes two letters at most, and few states are possible at each file. Remembering where each led keeps
    /// the time in line with the width.
    fn move_values(
        &self,
        game: &G,
        at: &G::Position,
        moves: &[G::Move],
    ) -> Result<Vec<Option<Value>>> {
        let (grid, automaton) = (game.grid(at), &self.automaton);
        let word: Vec<usize> = grid.word(1 - grid.mover).collect();
        let before = word.iter().scan(automaton.start, |state, &letter| {
            Some(std::mem::replace(state, automaton.step(*state, letter)))
        });
        let (before, mut ends) = (
            before.collect::<Vec<_>>(),
            FxHashMap::<(usize, State), State>::default(),
        );
        let worth = |&mv: &G::Move| {
            let Some((first, letters)) = grid.rewrite(game.shift(mv)) else {
                return Some(Value::of(2));
            };
            let (mut here, mut path) = (
                (first + letters.len(), automaton.run(before[first], letters)),
                Vec::new(),
            );
            while here.0 < word.len() && !ends.contains_key(&here) {
                path.push(here);
                here = (here.0 + 1, automaton.step(here.1, word[here.0]));
            }
            let end = ends.get(&here).copied().unwrap_or(here.1);
            ends.extend(path.into_iter().map(|passed| (passed, end)));
            Some(self.value_at(end)?.before(0, false))
        };
        Ok(moves.iter().map(worth).collect())
    }

    fn check(&self) -> Result<()> {
        // Opening it read and checked all of it.
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let files = self
            .game
            .size()
            .1
            .filter(|_| self.table.label().game != super::ANY);
        let Some(word) = proof::prove(&self.automaton, files, job.progress())? else {
            return Ok(Audit::exhaustive(
                "proved: it covers the start, is closed under moves, and equals its one-move back-up",
            ));
        };
        let at = if word.is_empty() {
            "the board of no files".into()
        } else {
            super::Strip::any().show(&Grid::of_word(&word, WHITE))
        };
        Err(self
            .table
            .damaged(format!("its value for '{at}' is not that of its best move")))
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<G> {
        self
    }
}

impl<G: Board + Notation> Shortcuts<G> for PawnsReader<G> {
    fn best_line(&self, at: &G::Position) -> Result<Option<Vec<String>>> {
        let line = line::best_line(&self.automaton, self.game.grid(at).into_owned());
        let line = line.ok_or_else(|| {
            self.table
                .damaged("one of its values is not that of the best move")
        })?;
        // A move's name does not depend on the position.
        Ok(Some(
            line.into_iter()
                .map(|shift| self.game.show_move(at, self.game.move_of(shift)))
                .collect(),
        ))
    }
}

impl<G: Board + Notation> Population<G> for PawnsReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        let words = |files| Words::new(self, files, &(0..=u32::MAX)).slots();
        Ok(self
            .game
            .size()
            .1
            .filter(|&files| files <= MOST_FILES)
            .map(words))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        let Some(files) = self.game.size().1 else {
            let (scores, period) = self.automaton.starts();
            let facts = [
                ("states", self.automaton.next.len()),
                ("period", period),
                ("preperiod", scores.len() - period),
            ];
            let facts = facts
                .into_iter()
                .map(|(name, number)| (name.into(), number.into()))
                .collect();
            return Ok(Statistics {
                facts,
                ..Statistics::new(
                    "every width, so there is no end to the positions; name a width to count it"
                        .into(),
                    [],
                )
            });
        };
        let population = "the words that the table covers: placements as the player to move sees them, with no pawn across the board";
        Ok(Statistics::new(population.into(), self.words(files, job)?))
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        match self.game.size().1 {
            Some(files @ ..=MOST_FILES) => Ok(Box::new(Words::new(self, files, plies))),
            Some(_) => Err(Error::Refused(format!("positions are listed for at most {MOST_FILES} files"))),
            None => Err(Error::Input(
                "pawns:any has no end of positions; name a width, as in pawns:20, or give --automaton".into(),
            )),
        }
    }

    fn automaton(&self) -> Option<String> {
        (self.table.label().game == super::ANY).then(|| self.automaton.to_text())
    }
}

/// The covered words of one width and a range of plies, in the order of their letters.
struct Words<'a, G> {
    reader: &'a PawnsReader<G>,
    /// For each number of files read: by the state and the plies so far, the ways to finish the word.
    ways: Vec<FxHashMap<(State, usize), BigUint>>,
    /// Whether plies are told apart. If not, they all count as 0.
    by_ply: bool,
}

impl<'a, G: Board + Notation> Words<'a, G> {
    fn new(reader: &'a PawnsReader<G>, files: usize, plies: &RangeInclusive<u32>) -> Words<'a, G> {
        let by_ply = *plies.start() > 0 || (*plies.end() as usize) < 2 * files;
        let mut words = Words {
            reader,
            ways: vec![FxHashMap::from_iter([(
                (reader.automaton.start, 0),
                BigUint::ZERO,
            )])],
            by_ply,
        };
        for read in 0..files {
            let next = words.ways[read]
                .keys()
                .flat_map(|&place| words.after(place));
            let next = next
                .filter(|place| place.1 <= *plies.end() as usize)
                .map(|place| (place, BigUint::ZERO))
                .collect();
            words.ways.push(next);
        }
        for (&(state, ply), ways) in &mut words.ways[files] {
            *ways = u8::from(
                reader.automaton.score(state).is_some()
                    && (!by_ply || plies.contains(&(ply as u32))),
            )
            .into();
        }
        for read in (0..files).rev() {
            let count = |&place| {
                (
                    place,
                    words
                        .after(place)
                        .iter()
                        .filter_map(|next| words.ways[read + 1].get(next))
                        .sum(),
                )
            };
            words.ways[read] = words.ways[read].keys().map(count).collect();
        }
        words
    }

    fn after(&self, (state, ply): (State, usize)) -> [(State, usize); LETTERS] {
        std::array::from_fn(|letter| {
            (
                self.reader.automaton.step(state, letter),
                ply + usize::from(self.by_ply) * letters::plies(letter),
            )
        })
    }

    /// The side to move is the one whose turn it is after so many plies.
    fn nth(&self, mut number: BigUint) -> Option<G::Position> {
        let mut place = (self.reader.automaton.start, 0);
        let letter = |ways: &FxHashMap<(State, usize), BigUint>| {
            for (letter, next) in self.after(place).into_iter().enumerate() {
                match ways.get(&next) {
                    Some(ways) if number < *ways => {
                        place = next;
                        return Some(letter);
                    }
                    ways => number -= ways.unwrap_or(&BigUint::ZERO),
                }
            }
            None
        };
        let word: Vec<usize> = self.ways[1..].iter().map(letter).collect::<Option<_>>()?;
        let mover = word
            .iter()
            .map(|&letter| letters::plies(letter))
            .sum::<usize>()
            % 2;
        Some(self.reader.game.position_of(Grid::of_word(&word, mover)))
    }
}

impl<G: Board + Notation> Listing<G> for Words<'_, G> {
    fn slots(&self) -> BigUint {
        self.ways[0].values().sum()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        Ok((0..count)
            .map_while(|step| self.nth(first + step))
            .collect())
    }
}
