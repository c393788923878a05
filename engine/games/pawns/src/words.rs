//! Numbers the words of one width that an automaton covers, so that they can be listed and sampled.

use std::ops::RangeInclusive;

use foregone_core::rules::Side;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{
    automaton::{Automaton, State},
    grid::Grid,
    letters::{self, LETTERS},
};

/// All that matters about the files read so far.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Prefix {
    state: State,
    plies: usize,
}

/// The covered words of one width and a range of plies, in the order of their letters.
pub struct Words<'a> {
    automaton: &'a Automaton,
    /// For each number of files read, and each prefix: the number of ways to finish the word.
    completions: Vec<FxHashMap<Prefix, BigUint>>,
    /// Whether plies are counted. If the range excludes none, every prefix counts as 0 plies.
    by_ply: bool,
}

impl<'a> Words<'a> {
    pub fn new(automaton: &'a Automaton, files: usize, plies: &RangeInclusive<u32>) -> Words<'a> {
        let most_plies = *plies.end() as usize;
        let by_ply = *plies.start() > 0 || most_plies < 2 * files;
        let mut words = Words {
            automaton,
            completions: Vec::new(),
            by_ply,
        };

        // Find the prefixes from the left, and then count their completions from the right.
        let mut completions = vec![FxHashMap::from_iter([(
            words.empty_prefix(),
            BigUint::ZERO,
        )])];
        for read in 0..files {
            let longer = completions[read]
                .keys()
                .flat_map(|&prefix| words.after(prefix))
                .filter(|prefix| prefix.plies <= most_plies)
                .map(|prefix| (prefix, BigUint::ZERO))
                .collect();
            completions.push(longer);
        }
        for (word, count) in &mut completions[files] {
            let is_in_range = !by_ply || plies.contains(&(word.plies as u32));
            if is_in_range && automaton.score(word.state).is_some() {
                *count = 1u8.into();
            }
        }
        for read in (0..files).rev() {
            let (shorter, longer) = completions.split_at_mut(read + 1);
            for (&prefix, count) in &mut shorter[read] {
                *count = words
                    .after(prefix)
                    .iter()
                    .filter_map(|next| longer[0].get(next))
                    .sum();
            }
        }
        words.completions = completions;
        words
    }

    fn empty_prefix(&self) -> Prefix {
        Prefix {
            state: self.automaton.start,
            plies: 0,
        }
    }

    /// The prefix after each letter.
    fn after(&self, prefix: Prefix) -> [Prefix; LETTERS] {
        std::array::from_fn(|letter| {
            let plies = if self.by_ply {
                letters::plies(letter)
            } else {
                0
            };
            Prefix {
                state: self.automaton.step(prefix.state, letter),
                plies: prefix.plies + plies,
            }
        })
    }

    pub fn count(&self) -> BigUint {
        self.completions[0].values().sum()
    }

    /// The position of the word with this number. The side to move follows from the word's plies.
    pub fn nth(&self, mut number: BigUint) -> Option<Grid> {
        let mut prefix = self.empty_prefix();
        let mut word = Vec::new();
        'files: for completions in &self.completions[1..] {
            for (letter, next) in self.after(prefix).into_iter().enumerate() {
                let Some(count) = completions.get(&next) else {
                    continue;
                };
                if number < *count {
                    prefix = next;
                    word.push(letter);
                    continue 'files;
                }
                number -= count;
            }
            return None;
        }
        let plies = word.iter().map(|&letter| letters::plies(letter)).sum();
        Some(Grid::of_word(&word, Side::after(plies)))
    }
}
