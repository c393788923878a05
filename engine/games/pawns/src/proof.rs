//! Proves an automaton against the rules, for every word at once.
//!
//! It must cover every start, cover whatever a move leads to from a word that it covers, and give
//! each covered word the best of its moves. Games are finite, so only the true scores do that. The
//! proof reads words with a subset construction: beside the automaton's own state it keeps the
//! states that each move made so far has led to. There are finitely many such records, so it visits
//! them all. The proof's moves come from the plain rules, not from the solver's.

use foregone_core::{job::Progress, rules::Result};
use rustc_hash::FxHashSet;

use super::{
    automaton::{Automaton, State},
    grid::{Grid, WHITE},
    letters::{FULL, LETTERS, flipped},
};

/// The letters that the opponent sees after a move, or `None` if it reaches the far rank.
type MoveResult = Option<Vec<usize>>;

/// The results of the moves that change every file of a word of one or two letters.
fn rewrites(word: &[usize]) -> Vec<MoveResult> {
    let grid = Grid::of_word(word, WHITE);
    let moves = grid
        .moves()
        .filter(|mv| mv.from.file.abs_diff(mv.to.file) + 1 == word.len());
    moves
        .map(|mv| grid.rewrite(mv).map(|rewrite| rewrite.letters))
        .collect()
}

/// All that matters about a prefix.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Record {
    state: State,
    /// The last letter, which a capture may yet change.
    last: Option<u8>,
    /// The state of the opponent's view, before the last letter.
    unmoved: State,
    /// The states of the opponent's view after each move so far, in order.
    moved: Vec<State>,
    can_cross: bool,
}

impl Record {
    /// Adds moves whose letters the opponent reads from the state `before`.
    fn add_moves(&mut self, automaton: &Automaton, before: State, moves: &[MoveResult]) {
        for result in moves {
            match result {
                Some(letters) => self
                    .moved
                    .push(automaton.run(before, letters.iter().copied())),
                None => self.can_cross = true,
            }
        }
    }

    /// Whether the word that ends here has the score of its best move, if it is covered at all.
    fn is_right(&self, automaton: &Automaton) -> bool {
        let Some(score) = automaton.score(self.state) else {
            return true;
        };
        let replies: Option<Vec<i8>> = self
            .moved
            .iter()
            .map(|&state| automaton.score(state))
            .collect();
        let Some(replies) = replies else { return false };
        let best = if self.can_cross {
            2
        } else {
            replies.iter().min().map_or(-1, |reply| -reply)
        };
        score == best
    }
}

/// The moves of every file and every pair of adjacent files.
struct LocalMoves {
    /// The steps, by letter.
    steps: Vec<Vec<MoveResult>>,
    /// The captures, by `left letter * LETTERS + right letter`.
    captures: Vec<Vec<MoveResult>>,
}

impl LocalMoves {
    fn new() -> LocalMoves {
        LocalMoves {
            steps: (0..LETTERS).map(|letter| rewrites(&[letter])).collect(),
            captures: (0..LETTERS * LETTERS)
                .map(|pair| rewrites(&[pair / LETTERS, pair % LETTERS]))
                .collect(),
        }
    }

    /// The record of a prefix with one more letter.
    fn extend(&self, automaton: &Automaton, record: &Record, letter: usize) -> Record {
        let last = record.last.map(usize::from);
        let mut next = Record {
            state: automaton.step(record.state, letter),
            last: Some(letter as u8),
            unmoved: automaton.run(record.unmoved, last.map(flipped)),
            moved: record
                .moved
                .iter()
                .map(|&state| automaton.step(state, flipped(letter)))
                .collect(),
            can_cross: record.can_cross,
        };
        next.add_moves(automaton, next.unmoved, &self.steps[letter]);
        if let Some(last) = last {
            next.add_moves(
                automaton,
                record.unmoved,
                &self.captures[last * LETTERS + letter],
            );
        }
        next.moved.sort_unstable();
        next.moved.dedup();
        next
    }
}

/// How a record was reached, so that a word that fails can be spelled out.
#[derive(Clone, Copy, Default)]
struct Link {
    letter: usize,
    /// The index of the link for the letter before.
    previous: usize,
}

/// The word of this length whose last letter has the link with index `last`.
fn spell(links: &[Link], mut last: usize, length: usize) -> Vec<usize> {
    let mut word = vec![0; length];
    for letter in word.iter_mut().rev() {
        *letter = links[last].letter;
        last = links[last].previous;
    }
    word
}

/// A width whose start is not covered: the given one, or else the least.
fn uncovered_start(automaton: &Automaton, files: Option<usize>) -> Option<usize> {
    let Some(files) = files else {
        return automaton.starts().scores.iter().position(Option::is_none);
    };
    let end = automaton.run(automaton.start, vec![FULL; files]);
    automaton.score(end).is_none().then_some(files)
}

/// Proves the automaton on the words of this many files, or of any number. Returns a word on which
/// it fails, if there is one.
pub fn prove(
    automaton: &Automaton,
    files: Option<usize>,
    progress: &Progress,
) -> Result<Option<Vec<usize>>> {
    if let Some(files) = uncovered_start(automaton, files) {
        return Ok(Some(vec![FULL; files]));
    }
    let moves = LocalMoves::new();
    let is_dead = |state: State| {
        automaton.score(state).is_none() && automaton.next[state as usize] == [state; LETTERS]
    };
    let first = Record {
        state: automaton.start,
        last: None,
        unmoved: automaton.start,
        moved: Vec::new(),
        can_cross: false,
    };
    // The new records of the current length, each with the index of its link.
    let mut level = vec![(first, 0)];
    let mut links = vec![Link::default()];
    let mut seen = FxHashSet::default();
    for length in 0.. {
        progress.check()?;
        if files.is_none_or(|files| files == length) {
            for (record, link) in &level {
                if !record.is_right(automaton) {
                    return Ok(Some(spell(&links, *link, length)));
                }
            }
        }
        if level.is_empty() || files == Some(length) {
            break;
        }
        if files.is_some() {
            seen.clear();
        }
        for (record, previous) in std::mem::take(&mut level) {
            for letter in 0..LETTERS {
                if is_dead(automaton.step(record.state, letter)) {
                    continue;
                }
                let next = moves.extend(automaton, &record, letter);
                if !seen.contains(&next) {
                    seen.insert(next.clone());
                    level.push((next, links.len()));
                    links.push(Link { letter, previous });
                }
            }
        }
    }
    Ok(None)
}
