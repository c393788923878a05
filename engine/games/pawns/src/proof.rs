//! Proves an automaton against the rules, for every word at once.
//!
//! It must cover every start, cover whatever a move leads to from a word that it covers, and give each covered word the
//! best of its moves. Games are finite, so only the true scores do that. The proof reads words with a subset
//! construction: beside the automaton's own state it keeps the states that each move made so far has led to. There are
//! finitely many such records, so it visits them all. Its moves come from the plain rules, not from the solver's.

use foregone_core::{job::Progress, rules::Result};
use rustc_hash::FxHashSet;

use super::{
    automaton::{Automaton, State},
    grid::{Grid, WHITE},
    letters::{FULL, LETTERS, flipped},
};

/// The moves that change every file of a word of one or two: what the opponent then sees, or `None` for a crossing.
fn rewrites(word: &[usize]) -> Vec<Option<Vec<usize>>> {
    let grid = Grid::of_word(word, WHITE);
    let moves = grid
        .moves()
        .filter(|mv| mv.from.1.abs_diff(mv.to.1) + 1 == word.len());
    moves
        .map(|mv| grid.rewrite(mv).map(|(_, letters)| letters))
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
    fn is_right(&self, automaton: &Automaton) -> bool {
        let Some(score) = automaton.score(self.state) else {
            return true;
        };
        let replies: Option<Vec<i8>> = self
            .moved
            .iter()
            .map(|&state| automaton.score(state))
            .collect();
        replies.is_some_and(|replies| {
            score
                == if self.can_cross {
                    2
                } else {
                    replies.iter().min().map_or(-1, |reply| -reply)
                }
        })
    }
}

/// Proves the automaton on the words of this many files, or of any number. Returns a word at which it fails.
pub fn prove(
    automaton: &Automaton,
    files: Option<usize>,
    watch: &Progress,
) -> Result<Option<Vec<usize>>> {
    let start_is_covered = |&files: &usize| {
        automaton
            .score(automaton.run(automaton.start, vec![FULL; files]))
            .is_some()
    };
    let uncovered = match files {
        Some(files) => Some(files).filter(|files| !start_is_covered(files)),
        None => automaton.starts().0.iter().position(Option::is_none),
    };
    if let Some(files) = uncovered {
        return Ok(Some(vec![FULL; files]));
    }
    let alone: Vec<_> = (0..LETTERS).map(|letter| rewrites(&[letter])).collect();
    let across: Vec<_> = (0..LETTERS * LETTERS)
        .map(|pair| rewrites(&[pair / LETTERS, pair % LETTERS]))
        .collect();
    let is_dead = |state: State| {
        automaton.score(state).is_none() && automaton.next[state as usize] == [state; LETTERS]
    };
    let extend = |record: &Record, letter: usize| {
        let last = record.last.map(usize::from);
        let unmoved = automaton.run(record.unmoved, last.map(flipped));
        let steps = alone[letter].iter().map(|rewrite| (unmoved, rewrite));
        let captures = last
            .iter()
            .flat_map(|last| &across[last * LETTERS + letter])
            .map(|rewrite| (record.unmoved, rewrite));
        let mut moved: Vec<State> = record
            .moved
            .iter()
            .map(|&state| automaton.step(state, flipped(letter)))
            .collect();
        let mut can_cross = record.can_cross;
        for (state, rewrite) in steps.chain(captures) {
            can_cross |= rewrite.is_none();
            moved.extend(
                rewrite
                    .as_ref()
                    .map(|letters| automaton.run(state, letters.iter().copied())),
            );
        }
        moved.sort_unstable();
        moved.dedup();
        Record {
            state: automaton.step(record.state, letter),
            last: Some(letter as u8),
            unmoved,
            moved,
            can_cross,
        }
    };

    let first = Record {
        state: automaton.start,
        last: None,
        unmoved: automaton.start,
        moved: Vec::new(),
        can_cross: false,
    };
    // The trail holds each record's letter and the place of the record before it, to spell a word that fails.
    let (mut level, mut seen, mut trail) = (vec![(first, 0)], FxHashSet::default(), vec![(0, 0)]);
    for length in 0.. {
        watch.check()?;
        if let Some(&(_, place)) = level.iter().find(|(record, _)| {
            files.is_none_or(|files| files == length) && !record.is_right(automaton)
        }) {
            let mut word: Vec<_> =
                std::iter::successors(Some(trail[place]), |&(_, before)| Some(trail[before]))
                    .take(length)
                    .collect();
            word.reverse();
            return Ok(Some(word.into_iter().map(|(letter, _)| letter).collect()));
        }
        if level.is_empty() || files == Some(length) {
            break;
        }
        if files.is_some() {
            seen.clear();
        }
        for (record, place) in std::mem::take(&mut level) {
            for letter in
                (0..LETTERS).filter(|&letter| !is_dead(automaton.step(record.state, letter)))
            {
                let next = extend(&record, letter);
                if !seen.contains(&next) {
                    seen.insert(next.clone());
                    level.push((next, trail.len()));
                    trail.push((letter, place));
                }
            }
        }
    }
    Ok(None)
}
