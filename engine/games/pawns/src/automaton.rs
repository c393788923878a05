//! A finite automaton that reads a word of files, and whose final state gives the score. The
//! automaton for all widths is guessed from solved widths. The diagram of one width is such an
//! automaton too.

use foregone_diagram::NodeId;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    grid::Grid,
    letters::{FULL, LETTERS},
};

/// The scores that a state can have, in the order of a diagram's constants. `None` stands for no
/// move yet, or for a word that is not covered.
pub const SCORES: [Option<i8>; 5] = [None, Some(-2), Some(-1), Some(1), Some(2)];

pub type State = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Automaton {
    pub start: State,
    /// The score of the player to move, for a word that ends in each state. `None`: the word is not
    /// covered.
    pub scores: Vec<Option<i8>>,
    pub next: Vec<[State; LETTERS]>,
}

/// The scores of the starting positions of every width.
pub struct Starts {
    /// The scores for 0, 1, 2, ... files. The last `period` of them repeat for ever.
    pub scores: Vec<Option<i8>>,
    /// The least period.
    pub period: usize,
}

impl Starts {
    /// The width from which the scores are periodic.
    pub fn preperiod(&self) -> usize {
        self.scores.len() - self.period
    }
}

impl Automaton {
    /// Guesses an automaton from the diagrams of widths 0, 1, 2, ... by merging the prefixes that
    /// agree on all suffixes of up to `depth` files. `None` if new states still appear when the
    /// widths run out.
    pub fn guess(
        node: impl Fn(NodeId) -> [NodeId; LETTERS],
        widths: &[NodeId],
        depth: usize,
    ) -> Option<Automaton> {
        // A state is kept as the nodes that its shortest prefix leads to, by the number of files
        // still to come.
        let mut states = vec![widths.to_vec()];
        let mut numbers = FxHashMap::from_iter([(widths.get(..=depth)?.to_vec(), 0)]);
        let mut automaton = Automaton {
            start: 0,
            scores: Vec::new(),
            next: Vec::new(),
        };
        while let Some(state) = states.get(automaton.next.len()).cloned() {
            let mut next = [0; LETTERS];
            for (letter, next) in next.iter_mut().enumerate() {
                let after: Vec<NodeId> = state[1..].iter().map(|&id| node(id)[letter]).collect();
                *next = *numbers
                    .entry(after.get(..=depth)?.to_vec())
                    .or_insert_with(|| {
                        states.push(after);
                        states.len() as State - 1
                    });
            }
            automaton.scores.push(*SCORES.get(state[0].index())?);
            automaton.next.push(next);
        }
        Some(automaton)
    }

    /// Whether every edge leads to a state, and every score is one of the game's.
    pub fn is_sound(&self) -> bool {
        let exists = |&state: &State| (state as usize) < self.next.len();
        self.scores.len() == self.next.len()
            && exists(&self.start)
            && self.next.as_flattened().iter().all(exists)
            && self.scores.iter().all(|score| SCORES.contains(score))
    }

    #[inline]
    pub fn step(&self, state: State, letter: usize) -> State {
        self.next[state as usize][letter]
    }

    pub fn run(&self, state: State, word: impl IntoIterator<Item = usize>) -> State {
        word.into_iter()
            .fold(state, |state, letter| self.step(state, letter))
    }

    #[inline]
    pub fn score(&self, state: State) -> Option<i8> {
        self.scores[state as usize]
    }

    /// The score of the player to move. No pawn may have crossed.
    pub fn score_of(&self, grid: &Grid) -> Option<i8> {
        self.score(self.run(self.start, grid.word(grid.mover)))
    }

    pub fn starts(&self) -> Starts {
        let mut first_seen = FxHashMap::default();
        let mut scores = Vec::new();
        let mut state = self.start;
        while *first_seen.entry(state).or_insert(scores.len()) == scores.len() {
            scores.push(self.score(state));
            state = self.step(state, FULL);
        }
        // The scores may repeat sooner than the states do, and from earlier on.
        let cycle = &scores[first_seen[&state]..];
        let repeats = |&period: &usize| {
            (0..cycle.len()).all(|place| cycle[place] == cycle[(place + period) % cycle.len()])
        };
        let period = (1..cycle.len()).find(repeats).unwrap_or(cycle.len());
        while scores.len() > period && scores.last() == scores.get(scores.len() - 1 - period) {
            scores.pop();
        }
        Starts { scores, period }
    }

    pub fn to_text(&self) -> String {
        let mut text = format!(
            "# Pawns on three ranks. Read the files from left to right, as the player to move sees \
             them.\n\
             # A file's letter is the sum of: 1 own pawn at home, 2 enemy pawn at home, 4 own or 8 \
             enemy pawn in the middle.\n\
             # A row is a state, the mover's score if the word ends there (- if it is not \
             covered), and the next state\n\
             # for each letter from 0 to 11.\n\
             start {}\n",
            self.start
        );
        for (state, (score, next)) in self.scores.iter().zip(&self.next).enumerate() {
            let score = score.map_or("-".into(), |score| score.to_string());
            let next = next.map(|state| state.to_string()).join(" ");
            text += &format!("{state} {score} {next}\n");
        }
        text
    }
}
