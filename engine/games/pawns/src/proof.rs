//! Proves an automaton against the rules, for every word at once.
//!
//! It must cover every start, cover whatever a move leads to from a word that it covers, and give
//! each covered word the best of its moves. Games are finite, so only the true scores do that. The
//! proof reads words with a subset construction: beside the automaton's own state it keeps the
//! states that each move made so far has led to. There are finitely many such records, so it visits
//! them all. The proof's moves come from the plain rules, not from the solver's.
//!
//! A word fails because one of its moves is uncovered or too good, or because none is good enough.
//! So a record needs no visit if, among the visited records that differ from it only in their moves,
//! some have each of its moves, and one has no others: whatever suffix fails it fails one of those.

use foregone_core::{job::Progress, rules::Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    automaton::{Automaton, State},
    grid::{Grid, WHITE},
    letters::{FULL, LETTERS, flipped},
    variant::Variant,
};

/// The letters that the opponent sees after a move, or `None` if it reaches the far rank.
type MoveResult = Option<Vec<usize>>;

/// The results of the moves that change every file of a word of one or two letters.
fn rewrites(word: &[usize]) -> Vec<MoveResult> {
    let grid = Grid::of_word(word, WHITE);
    let moves = grid
        .moves(Variant::PLAIN)
        .filter(|mv| mv.from.file.abs_diff(mv.to.file) + 1 == word.len());
    moves
        .map(|mv| grid.rewrite(mv).map(|rewrite| rewrite.letters))
        .collect()
}

/// All that matters about a prefix, apart from where its moves lead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Prefix {
    state: State,
    /// The last letter, which a capture may yet change.
    last: Option<u8>,
    /// The state of the opponent's view, before the last letter.
    unmoved: State,
    can_move: bool,
    can_cross: bool,
    /// It has a capture, and captures are forced. Its steps are then not among its moves.
    must_capture: bool,
}

#[derive(Clone)]
struct Record {
    prefix: Prefix,
    /// The states of the opponent's view after each move so far, in order.
    moved: Vec<State>,
}

/// The moves of the records with one [`Prefix`] that have been visited.
#[derive(Default)]
struct Visited {
    any: FxHashSet<State>,
    /// Those records' lists of moves, except any that holds another.
    least: Vec<Vec<State>>,
}

/// Whether a sorted list has every member of another.
fn includes(larger: &[State], smaller: &[State]) -> bool {
    let mut rest = larger.iter();
    smaller
        .iter()
        .all(|state| rest.find(|&other| other >= state) == Some(state))
}

impl Visited {
    /// Adds a record's moves, and says whether it needs a visit.
    fn add(&mut self, moved: &[State]) -> bool {
        let known = self.any.len();
        self.any.extend(moved);
        if self.least.iter().any(|least| includes(moved, least)) {
            return self.any.len() > known;
        }
        self.least.retain(|least| !includes(least, moved));
        self.least.push(moved.to_vec());
        true
    }
}

impl Record {
    /// Adds moves whose letters the opponent reads from the state `before`.
    fn add_moves(&mut self, automaton: &Automaton, before: State, moves: &[MoveResult]) {
        for result in moves {
            self.prefix.can_move = true;
            match result {
                Some(letters) => self
                    .moved
                    .push(automaton.run(before, letters.iter().copied())),
                None => self.prefix.can_cross = true,
            }
        }
    }

    /// Whether the word that ends here has the score of its best move, if it is covered at all.
    fn is_right(&self, automaton: &Automaton, variant: Variant) -> bool {
        let Some(score) = automaton.score(self.prefix.state) else {
            return true;
        };
        let replies: Option<Vec<i8>> = self
            .moved
            .iter()
            .map(|&state| automaton.score(state))
            .collect();
        let Some(replies) = replies else { return false };
        let crossing = self.prefix.can_cross.then_some(variant.crossing());
        let best = replies.iter().map(|reply| -reply).chain(crossing).max();
        score == best.unwrap_or(variant.stalemated())
    }
}

/// The moves of every file and every pair of adjacent files.
struct LocalMoves {
    variant: Variant,
    /// The steps, by letter.
    steps: Vec<Vec<MoveResult>>,
    /// The captures, by `left letter * LETTERS + right letter`.
    captures: Vec<Vec<MoveResult>>,
}

impl LocalMoves {
    fn new(variant: Variant) -> LocalMoves {
        LocalMoves {
            variant,
            steps: (0..LETTERS).map(|letter| rewrites(&[letter])).collect(),
            captures: (0..LETTERS * LETTERS)
                .map(|pair| rewrites(&[pair / LETTERS, pair % LETTERS]))
                .collect(),
        }
    }

    /// The record of a prefix with one more letter.
    fn extend(&self, automaton: &Automaton, record: &Record, letter: usize) -> Record {
        let Record { prefix, moved } = record;
        let last = prefix.last.map(usize::from);
        let captures = last.map_or(&[][..], |last| &self.captures[last * LETTERS + letter]);
        let mut next = Record {
            prefix: Prefix {
                state: automaton.step(prefix.state, letter),
                last: Some(letter as u8),
                unmoved: automaton.run(prefix.unmoved, last.map(flipped)),
                ..*prefix
            },
            moved: moved
                .iter()
                .map(|&state| automaton.step(state, flipped(letter)))
                .collect(),
        };
        if self.variant.forced_capture && !captures.is_empty() && !prefix.must_capture {
            next.prefix.must_capture = true;
            next.prefix.can_cross = false;
            next.moved.clear();
        }
        if !next.prefix.must_capture {
            next.add_moves(automaton, next.prefix.unmoved, &self.steps[letter]);
        }
        next.add_moves(automaton, prefix.unmoved, captures);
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
    variant: Variant,
    progress: &Progress,
) -> Result<Option<Vec<usize>>> {
    if let Some(files) = uncovered_start(automaton, files) {
        return Ok(Some(vec![FULL; files]));
    }
    let moves = LocalMoves::new(variant);
    let is_dead = |state: State| {
        automaton.score(state).is_none() && automaton.next[state as usize] == [state; LETTERS]
    };
    let first = Record {
        prefix: Prefix {
            state: automaton.start,
            last: None,
            unmoved: automaton.start,
            can_move: false,
            can_cross: false,
            must_capture: false,
        },
        moved: Vec::new(),
    };
    // The new records of the current length, each with the index of its link.
    let mut level = vec![(first, 0)];
    let mut links = vec![Link::default()];
    let mut seen = FxHashMap::<Prefix, Visited>::default();
    for length in 0.. {
        progress.check()?;
        if files.is_none_or(|files| files == length) {
            for (record, link) in &level {
                if !record.is_right(automaton, variant) {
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
            progress.check()?;
            for letter in 0..LETTERS {
                if is_dead(automaton.step(record.prefix.state, letter)) {
                    continue;
                }
                let next = moves.extend(automaton, &record, letter);
                if seen.entry(next.prefix).or_default().add(&next.moved) {
                    level.push((next, links.len()));
                    links.push(Link { letter, previous });
                }
            }
        }
    }
    Ok(None)
}
