//! Dawson's chess: three ranks with forced captures. This builds an automaton for the words that its
//! play reaches. Nothing here is trusted, since the automaton is then proved against the rules.
//!
//! A step starts an *exchange*, a series of forced captures that empties the files on both sides and
//! leaves a blocked pair of pawns. So a word is made of runs of full files, blocked pairs and empty
//! files, with at most one exchange under way. The runs are independent heaps of an impartial game.
//! The automaton adds up their Grundy values, which repeat with the length of the run.
//!
//! Guessing it from solved widths, as is done for the plain game, would take hundreds of files.

use std::{collections::BTreeSet, hash::Hash};

use rustc_hash::FxHashMap;

use super::{
    automaton::{Automaton, State},
    grid::{Grid, WHITE},
    letters::{self, ENEMY_HOME, ENEMY_MIDDLE, FULL, LETTERS, OWN_HOME, OWN_MIDDLE},
    variant::Variant,
};

/// The variant that this file is about.
pub const RULES: Variant = Variant {
    forced_capture: true,
    ..Variant::PLAIN
};

const EMPTY: usize = 0;
const BLOCKED: [usize; 2] = [OWN_MIDDLE | ENEMY_HOME, ENEMY_MIDDLE | OWN_HOME];
/// A period is looked for in the Grundy values of this many lengths of run.
const RUNS: usize = 512;

/// The Grundy value of a run, by its length.
struct Heaps {
    /// The values up to the end of the first period.
    values: Vec<usize>,
    period: usize,
}

impl Heaps {
    fn compute() -> Heaps {
        let mut values: Vec<usize> = Vec::new();
        for files in 0..RUNS {
            let options: BTreeSet<usize> = (0..files)
                .map(|step| {
                    values[step.saturating_sub(1)] ^ values[(files - step).saturating_sub(2)]
                })
                .collect();
            values.push((0..).take_while(|value| options.contains(value)).count());
        }
        let late = &values[RUNS / 2..];
        let period = (1..late.len())
            .find(|&period| late.starts_with(&late[period..]))
            .unwrap_or(1);
        // A run of no files keeps a length of its own.
        while values.len() > period + 1 && values.last() == values.get(values.len() - 1 - period) {
            values.pop();
        }
        Heaps { values, period }
    }

    /// The length of a run with one more file, or a shorter one that behaves the same.
    fn longer(&self, run: usize) -> usize {
        if run + 1 == self.values.len() {
            run + 1 - self.period
        } else {
            run + 1
        }
    }
}

/// The three files of every exchange that is under way, as the player to move sees them.
fn exchanges() -> BTreeSet<[usize; 3]> {
    let mut grids = Vec::new();
    for left in [EMPTY, FULL] {
        for right in [EMPTY, FULL] {
            let grid = Grid::of_word(&[left, FULL, right], WHITE);
            let steps = grid.moves(RULES).filter(|mv| mv.from.file == 1);
            grids.extend(steps.map(|mv| grid.play(mv)));
        }
    }
    let mut words = BTreeSet::new();
    while let Some(grid) = grids.pop() {
        if grid.can_capture() {
            let word: Vec<usize> = grid.word(grid.mover).collect();
            words.insert([word[0], word[1], word[2]]);
            grids.extend(grid.moves(RULES).map(|mv| grid.play(mv)));
        }
    }
    words
}

/// How much of an exchange has been read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Exchange {
    Nothing,
    One(usize),
    Two(usize, usize),
    Whole { has_odd_plies: bool },
}

/// What the last file allows next to it without a capture.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Neighbour {
    Empty,
    AtHome,
    Blocked,
}

/// One way to understand the files read so far. A full file may belong to a run or to an exchange.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Reading {
    /// The nim-sum of the runs that have ended.
    sum: usize,
    run: usize,
    last: Neighbour,
    exchange: Exchange,
}

struct Grammar {
    heaps: Heaps,
    exchanges: BTreeSet<[usize; 3]>,
}

impl Grammar {
    /// Every reading of a prefix with one more letter.
    fn after(&self, readings: &BTreeSet<Reading>, letter: usize) -> BTreeSet<Reading> {
        let both = |&reading| {
            [
                self.quiet(reading, letter),
                self.exchanging(reading, letter),
            ]
        };
        readings.iter().flat_map(both).flatten().collect()
    }

    /// The reading after a file that ends the current run.
    fn ended(&self, reading: Reading, last: Neighbour) -> Reading {
        Reading {
            sum: reading.sum ^ self.heaps.values[reading.run],
            run: 0,
            last,
            ..reading
        }
    }

    /// Reads a letter as no part of an exchange.
    fn quiet(&self, reading: Reading, letter: usize) -> Option<Reading> {
        if matches!(reading.exchange, Exchange::One(..) | Exchange::Two(..)) {
            return None;
        }
        match (letter, reading.last) {
            (EMPTY, _) => Some(self.ended(reading, Neighbour::Empty)),
            (FULL, Neighbour::Empty | Neighbour::AtHome) => Some(Reading {
                run: self.heaps.longer(reading.run),
                last: Neighbour::AtHome,
                ..reading
            }),
            (_, Neighbour::Empty) if BLOCKED.contains(&letter) => {
                Some(self.ended(reading, Neighbour::Blocked))
            }
            _ => None,
        }
    }

    /// Reads a letter as the next part of the exchange.
    fn exchanging(&self, reading: Reading, letter: usize) -> Option<Reading> {
        let begins = |prefix: &[usize]| self.exchanges.iter().any(|word| word.starts_with(prefix));
        let is_clear = letter == EMPTY || reading.last != Neighbour::Blocked;
        let exchange = match reading.exchange {
            Exchange::Nothing if is_clear && begins(&[letter]) => Exchange::One(letter),
            Exchange::One(left) if begins(&[left, letter]) => Exchange::Two(left, letter),
            // Each pawn that is still at home beside the middle file will make one capture.
            Exchange::Two(left, middle) if begins(&[left, middle, letter]) => Exchange::Whole {
                has_odd_plies: (letters::plies(left) + letters::plies(letter)) % 2 == 1,
            },
            _ => return None,
        };
        let last = if letter == EMPTY {
            Neighbour::Empty
        } else {
            Neighbour::AtHome
        };
        Some(Reading {
            exchange,
            ..self.ended(reading, last)
        })
    }

    /// The score of a word with these readings. A side of the board acts as an empty file.
    fn score(&self, readings: &BTreeSet<Reading>) -> Option<i8> {
        self.after(readings, EMPTY).iter().find_map(|reading| {
            let wins = match reading.exchange {
                Exchange::Nothing => reading.sum != 0,
                Exchange::Whole { has_odd_plies } => (reading.sum != 0) != has_odd_plies,
                _ => return None,
            };
            Some(if wins { 1 } else { -1 })
        })
    }

    /// The subset construction. State 0 is the one from which no word is covered.
    fn automaton(&self) -> Automaton {
        let nothing_read = Reading {
            sum: 0,
            run: 0,
            last: Neighbour::Empty,
            exchange: Exchange::Nothing,
        };
        let mut states = vec![BTreeSet::new(), self.after(&[nothing_read].into(), EMPTY)];
        let mut numbers: FxHashMap<_, State> = states.iter().cloned().zip(0..).collect();
        let mut automaton = Automaton {
            start: 1,
            scores: Vec::new(),
            next: Vec::new(),
        };
        while let Some(readings) = states.get(automaton.next.len()).cloned() {
            automaton.scores.push(self.score(&readings));
            automaton.next.push(std::array::from_fn(|letter| {
                let after = self.after(&readings, letter);
                *numbers.entry(after).or_insert_with_key(|after| {
                    states.push(after.clone());
                    states.len() as State - 1
                })
            }));
        }
        minimised(&automaton)
    }
}

/// Numbers the distinct items in the order in which they first come. Returns each item's number,
/// and how many there are.
fn classify<T: Hash + Eq>(items: impl Iterator<Item = T>) -> (Vec<State>, usize) {
    let mut numbers = FxHashMap::default();
    let mut classes = Vec::new();
    for item in items {
        let fresh = numbers.len() as State;
        classes.push(*numbers.entry(item).or_insert(fresh));
    }
    (classes, numbers.len())
}

/// Merges the states that no suffix tells apart, by Moore's algorithm. State 0 keeps its number.
fn minimised(automaton: &Automaton) -> Automaton {
    let (mut classes, mut count) = classify(automaton.scores.iter());
    let edges =
        |classes: &[State], state: usize| automaton.next[state].map(|to| classes[to as usize]);
    loop {
        let signatures = (0..classes.len()).map(|state| (classes[state], edges(&classes, state)));
        let (finer, finer_count) = classify(signatures);
        if finer_count == count {
            break;
        }
        classes = finer;
        count = finer_count;
    }
    let mut merged = Automaton {
        start: classes[automaton.start as usize],
        scores: vec![None; count],
        next: vec![[0; LETTERS]; count],
    };
    for (state, &class) in classes.iter().enumerate() {
        merged.scores[class as usize] = automaton.scores[state];
        merged.next[class as usize] = edges(&classes, state);
    }
    merged
}

/// A guess at the automaton of every width, in normal play.
pub fn guess() -> Automaton {
    let grammar = Grammar {
        heaps: Heaps::compute(),
        exchanges: exchanges(),
    };
    grammar.automaton()
}

/// A small automaton that covers the same words, and whose scores mean nothing. Play reaches the
/// same positions whether or not it is misère. From state 0, no word is covered.
pub fn reachable() -> Automaton {
    let heaps = Heaps {
        values: vec![0; 2],
        period: 1,
    };
    let grammar = Grammar {
        heaps,
        exchanges: exchanges(),
    };
    grammar.automaton()
}
