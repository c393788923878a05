//! A plain minimax over positions as text, for rules that the tests write independently, and the
//! checks that every game must pass against it.

use std::collections::{BTreeMap, BTreeSet};

use foregone_engine::{
    Answer, Book, Detail, Job,
    entry::Filter,
    methods::Count,
    rules::{Value, Verdict},
};

use crate::common::{Scratch, open};

/// What the rules say of a position. `Ok` is the mover's margin in a finished game, and `Err` lists
/// each move with the position that it leads to.
pub type Options = Result<i16, Vec<(String, String)>>;

/// The minimax solver.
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

    /// Each move of a position, with the position that it leads to.
    fn moves(&self, at: &str) -> Vec<(String, String)> {
        (self.rules)(at).err().unwrap_or_default()
    }

    /// Checks the engine's answer for a position, and for each of its moves.
    fn compare(&self, at: &str, answer: Answer, distance: bool) {
        let verdict = |value: Value| Verdict::of(value.keeping(distance));
        assert_eq!(&*answer.position, at, "{}", answer.game);
        assert_eq!(
            answer.verdict,
            verdict(self.known[at]),
            "{} {at}",
            answer.game
        );
        let mut expected = BTreeMap::new();
        for (name, next) in self.moves(at) {
            expected.insert(name, verdict(self.known[&next].before(0, false)));
        }
        let mut found = BTreeMap::new();
        for mv in answer.moves.unwrap() {
            found.insert(mv.name, mv.verdict);
        }
        assert_eq!(found, expected, "{} {at}", answer.game);
    }

    /// Checks every known position, with its moves.
    pub fn check_lookups(&self, book: &Book, distance: bool) {
        for at in self.known.keys() {
            self.compare(at, book.lookup(at, Detail::Moves).unwrap(), distance);
        }
    }

    /// Builds a table that must hold exactly the known positions, and checks its answers,
    /// statistics, export and audit.
    pub fn check_table(&self, scratch: &Scratch, game: &str, words: &str) {
        let book = scratch.book(game, words);
        let distance = words.contains("distance");
        self.check_lookups(&book, distance);

        let mut all = BTreeMap::new();
        let mut finished = BTreeMap::new();
        for value in self.known.values() {
            let verdict = Verdict::of(value.keeping(distance));
            *all.entry(verdict).or_insert(0) += 1;
            if value.plies == Some(0) {
                *finished.entry(verdict).or_insert(0) += 1;
            }
        }
        let (_, statistics) = book.statistics(&scratch.job).unwrap();
        assert_eq!(by_verdict(statistics.counts), all, "{game} {words}");
        // The sieve's table does not know which games are finished.
        if words != "sieve" || !statistics.finished.is_empty() {
            assert_eq!(by_verdict(statistics.finished), finished, "{game} {words}");
        }

        let mut listed = scratch.export(&book, &Filter::default()).unwrap();
        listed.sort();
        assert!(listed.iter().eq(self.known.keys()), "{game} {words}");
        assert!(book.audit(&scratch.job).unwrap().exhaustive);
    }

    /// Checks the search, with no table, on up to 1,500 of the known positions.
    pub fn check_search(&self, game: &str) {
        let job = Job::new(Some(1)).unwrap().with_memory(64 << 20);
        let book = open(game).book(Vec::new()).unwrap();
        let mut searcher = book.searcher(None, &job).unwrap();
        for at in self.known.keys().step_by(1 + self.known.len() / 1500) {
            self.compare(at, searcher.prove(at, true, &job).unwrap(), false);
        }
    }

    /// Checks that each move reads back and has a gesture on the picture, and that the editor can
    /// make another valid set-up.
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
            for (mv, next) in self.moves(at) {
                assert_eq!(game.view(&format!("{at} {mv}")).unwrap().position, next);
                let mut gestures = picture.gestures.iter();
                let gesture = gestures.find(|gesture| gesture.name == mv).unwrap();
                assert!(gesture.spots.iter().all(|spot| spots.contains(&&**spot)));
            }
            let mut any_edit_changes_it = false;
            for spot in spots.iter().chain(&picture.tools) {
                let edited = game.edit(at, &[spot]).unwrap().unwrap();
                any_edit_changes_it |= game.view(&edited).unwrap().position != *at;
            }
            assert!(any_edit_changes_it);
        }
    }
}

fn by_verdict(counts: Vec<Count>) -> BTreeMap<Verdict, u64> {
    counts
        .into_iter()
        .map(|count| (count.verdict, count.positions.try_into().unwrap()))
        .collect()
}

/// The mover's margin in a positional game, if it is over. Each cell is `b`, `w` or a dot.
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
    let winner = if holds('b') {
        'b'
    } else if holds('w') && !breaker {
        'w'
    } else if cells.contains(&'.') {
        return None;
    } else if breaker {
        'w'
    } else {
        return Some(0);
    };
    Some(if (winner == mover) != misere { 1 } else { -1 })
}

/// The names of a game in normal and in misère play, each with whether it is misère.
pub fn both_ways(name: String) -> [(String, bool); 2] {
    [(name.clone(), false), (name + "+misere", true)]
}
