//! A minimax over positions as text, with rules that the tests write afresh, and what every game must pass against it.

use std::collections::{BTreeMap, BTreeSet};

use foregone_engine::{
    Answer, Book, Detail,
    entry::Filter,
    rules::{Value, Verdict},
};

use crate::common::{Scratch, open};

/// The mover's margin in a finished game, or else each move with the position that it leaves.
pub type Options = Result<i16, Vec<(String, String)>>;

pub struct Plain<'a> {
    rules: &'a dyn Fn(&str) -> Options,
    pub known: BTreeMap<String, Value>,
}

impl<'a> Plain<'a> {
    /// Solves all that follows from `first`.
    pub fn new(rules: &'a dyn Fn(&str) -> Options, first: &str) -> Plain<'a> {
        let mut plain = Plain {
            rules,
            known: BTreeMap::new(),
        };
        plain.value(first);
        plain
    }

    pub fn value(&mut self, at: &str) -> Value {
        if let Some(&value) = self.known.get(at) {
            return value;
        }
        let value = match (self.rules)(at) {
            Ok(margin) => Value::after(margin, 0),
            Err(moves) => moves
                .iter()
                .map(|(_, next)| self.value(next).before(0, false))
                .max()
                .unwrap(),
        };
        self.known.insert(at.into(), value);
        value
    }

    fn compare(&self, at: &str, answer: Answer, distance: bool) {
        let verdict = |value: Value| Verdict::of(value.keeping(distance));
        assert_eq!(
            (&*answer.position, answer.verdict),
            (at, verdict(self.known[at])),
            "{}",
            answer.game
        );
        let worth =
            |(name, next): (String, String)| (name, verdict(self.known[&next].before(0, false)));
        let expected: BTreeMap<_, _> = (self.rules)(at)
            .err()
            .into_iter()
            .flatten()
            .map(worth)
            .collect();
        let found: BTreeMap<_, _> = answer
            .moves
            .unwrap()
            .into_iter()
            .map(|mv| (mv.name, mv.verdict))
            .collect();
        assert_eq!(found, expected, "{} {at}", answer.game);
    }

    /// Checks every position known, with its moves.
    pub fn check_lookups(&self, book: &Book, distance: bool) {
        self.known
            .keys()
            .for_each(|at| self.compare(at, book.lookup(at, Detail::Moves).unwrap(), distance));
    }

    /// Builds a table that must hold just the positions known, and checks its answers, census, export and audit.
    pub fn check_table(&self, scratch: &Scratch, game: &str, words: &str) {
        let (book, distance) = (scratch.book(game, words), words.contains("distance"));
        self.check_lookups(&book, distance);
        let (census, mut counts) = (
            book.statistics(&scratch.job).unwrap().1,
            [BTreeMap::new(), BTreeMap::new()],
        );
        for value in self.known.values() {
            let lists = counts
                .iter_mut()
                .take(1 + usize::from(value.plies == Some(0)));
            lists.for_each(|list| {
                *list
                    .entry(Verdict::of(value.keeping(distance)))
                    .or_insert(0u64) += 1
            });
        }
        for (found, expected) in [census.counts, census.finished].into_iter().zip(counts) {
            let found: BTreeMap<_, u64> = found
                .into_iter()
                .map(|row| (row.verdict, row.positions.try_into().unwrap()))
                .collect();
            assert!(
                found == expected || (found.is_empty() && words == "sieve"),
                "{game} {words}: {found:?}, {expected:?}"
            );
        }
        let mut listed = scratch.export(&book, &Filter::default()).unwrap();
        listed.sort();
        assert!(listed.iter().eq(self.known.keys()), "{game} {words}");
        assert!(book.audit(&scratch.job).unwrap().exhaustive);
    }

    /// Checks the search, with no table, on every position known.
    pub fn check_search(&self, game: &str) {
        let job = foregone_engine::Job::new(Some(1))
            .unwrap()
            .with_memory(64 << 20);
        let mut searcher = open(game)
            .book(Vec::new())
            .unwrap()
            .searcher(None, &job)
            .unwrap();
        let every = 1 + self.known.len() / 1500;
        self.known
            .keys()
            .step_by(every)
            .for_each(|at| self.compare(at, searcher.prove(at, true, &job).unwrap(), false));
    }

    /// Checks that each move reads back and has a gesture on the picture, and that the editor gives sound set-ups.
    pub fn check_pictures(&self, name: &str) {
        let game = open(name);
        for at in self.known.keys().step_by(1 + self.known.len() / 40) {
            let picture = game.view(at).unwrap().picture;
            let spots: Vec<&str> = picture
                .shapes
                .iter()
                .map(|shape| &*shape.spot)
                .filter(|spot| !spot.is_empty())
                .collect();
            assert_eq!(spots.iter().collect::<BTreeSet<_>>().len(), spots.len());
            for (mv, next) in (self.rules)(at).err().into_iter().flatten() {
                assert_eq!(game.view(&format!("{at} {mv}")).unwrap().position, next);
                let gesture = picture
                    .gestures
                    .iter()
                    .find(|gesture| gesture.name == mv)
                    .unwrap();
                assert!(gesture.spots.iter().all(|spot| spots.contains(&&**spot)));
            }
            let edits = spots
                .iter()
                .chain(&picture.tools)
                .map(|spot| game.edit(at, &[spot]).unwrap().unwrap());
            assert!(
                edits
                    .filter(|edited| game.view(edited).unwrap().position != *at)
                    .count()
                    > 0
            );
        }
    }
}

/// Positional rules on a row of marks, `b`, `w` or a dot: the mover's margin if the game is over.
pub fn positional_end(
    cells: &[char],
    mover: char,
    sets: &[Vec<usize>],
    breaker: bool,
    misere: bool,
) -> Option<i16> {
    let holds = |side: char| {
        sets.iter()
            .any(|set| set.iter().all(|&cell| cells[cell] == side))
    };
    let winner = match (holds('b'), holds('w') && !breaker, cells.contains(&'.')) {
        (true, ..) => 'b',
        (_, true, _) => 'w',
        (.., true) => return None,
        _ if breaker => 'w',
        _ => return Some(0),
    };
    Some(if (winner == mover) != misere { 1 } else { -1 })
}

/// A game's name, and the same in misère play.
pub fn both_ways(name: String) -> [(String, bool); 2] {
    [(name.clone(), false), (name + "+misere", true)]
}
