//! Plays out a best line on three ranks, in time that grows with the width and not with its square.
//!
//! Each ply is the best move nearest to the one before. A move changes two files at most, so what
//! the automaton has read to the left and to the right of them still holds.

use std::ops::Range;

use foregone_core::rules::Side;

use super::{
    automaton::{Automaton, State},
    grid::{BLACK, Grid, Shift, Square, WHITE},
    letters::{Rewrite, flipped},
    variant::Variant,
};

/// The board as one player sees it, with a cache of the automaton's states along it.
struct Word<'a> {
    automaton: &'a Automaton,
    letters: Vec<usize>,
    /// The state before each file, as far to the right as it has been needed.
    before: Vec<State>,
    /// For each file: some states before it, each with the state that the rest of the word leads
    /// to.
    ends: Vec<Vec<(State, State)>>,
    /// No file to the left of this one has any `ends`.
    first_with_ends: usize,
}

impl<'a> Word<'a> {
    fn new(automaton: &'a Automaton, grid: &Grid, viewer: Side) -> Word<'a> {
        Word {
            automaton,
            letters: grid.word(viewer).collect(),
            before: vec![automaton.start],
            ends: vec![Vec::new(); grid.files],
            first_with_ends: grid.files,
        }
    }

    /// The viewer's score, if the word had these letters from the file `first` on.
    fn score_with(&mut self, first: usize, letters: &[usize]) -> Option<i8> {
        for file in self.before.len() - 1..first {
            self.before
                .push(self.automaton.step(self.before[file], self.letters[file]));
        }
        let mut state = self
            .automaton
            .run(self.before[first], letters.iter().copied());
        let rest = first + letters.len();
        let mut passed = Vec::new();
        for file in rest..self.letters.len() {
            if let Some(&(_, end)) = self.ends[file].iter().find(|(known, _)| *known == state) {
                state = end;
                break;
            }
            passed.push(state);
            state = self.automaton.step(state, self.letters[file]);
        }
        for (ends, start) in self.ends[rest..].iter_mut().zip(passed) {
            ends.push((start, state));
        }
        self.first_with_ends = self.first_with_ends.min(rest);
        self.automaton.score(state)
    }

    fn replace(&mut self, first: usize, letters: &[usize]) {
        let rest = first + letters.len();
        self.letters[first..rest].copy_from_slice(letters);
        self.before.truncate(first + 1);
        for file in self.first_with_ends..rest {
            self.ends[file].clear();
        }
        self.first_with_ends = self.first_with_ends.max(rest);
    }
}

/// The files of a board, nearest to `centre` first.
fn outwards(centre: usize, files: usize) -> impl Iterator<Item = usize> {
    let both_ways = move |distance| [centre.checked_sub(distance), Some(centre + distance + 1)];
    (0..files)
        .flat_map(both_ways)
        .flatten()
        .filter(move |&file| file < files)
}

/// How many pairs of pawns can capture each other, across the borders on the right of these files.
fn contacts(grid: &Grid, files: Range<usize>) -> usize {
    let mut count = 0;
    for left in files.start..files.end.min(grid.files - 1) {
        for (white, black) in [(left, left + 1), (left + 1, left)] {
            let meet = |&rank: &usize| {
                grid.rank(rank)[white] == Some(WHITE) && grid.rank(rank + 1)[black] == Some(BLACK)
            };
            count += (0..2).filter(meet).count();
        }
    }
    count
}

/// Best play from an unfinished position to the end. `None`: the automaton has a score that no move
/// keeps.
pub fn best_line(automaton: &Automaton, mut grid: Grid, variant: Variant) -> Option<Vec<Shift>> {
    let mut words = Side::BOTH.map(|viewer| Word::new(automaton, &grid, viewer));
    let mut score = words[grid.mover].score_with(0, &[])?;
    let mut line: Vec<Shift> = Vec::new();
    let mut captures = contacts(&grid, 0..grid.files);
    loop {
        let must_capture = variant.forced_capture && captures > 0;
        let mover = grid.mover;
        let opponent = !mover;
        let keeps_score = |&mv: &Shift| match grid.rewrite(mv) {
            Some(Rewrite { first, letters }) => {
                words[opponent].score_with(first, &letters) == Some(-score)
            }
            None => score == variant.crossing(),
        };
        let files = outwards(line.last().map_or(0, |last| last.to.file), grid.files);
        let squares = files.flat_map(|file| (0..3).map(move |rank| Square { rank, file }));
        let Some(mv) = squares
            .flat_map(|square| grid.moves_from(square, variant))
            .filter(|mv| mv.is_capture() || !must_capture)
            .find(keeps_score)
        else {
            return grid.end(variant).map(|_| line);
        };
        line.push(mv);
        let Some(Rewrite { first, letters }) = grid.rewrite(mv) else {
            return Some(line);
        };
        words[opponent].replace(first, &letters);
        let own_letters: Vec<usize> = letters.into_iter().map(flipped).collect();
        words[mover].replace(first, &own_letters);
        let changed = first.saturating_sub(1)..first + 2;
        captures -= contacts(&grid, changed.clone());
        grid.play_in_place(mv);
        captures += contacts(&grid, changed);
        score = -score;
    }
}
