//! What the tests share: a scratch folder, and a plain minimax to check every method against.

use std::hash::Hash;

use foregone_engine::{
    AnyGame, Book, Catalog, Folder, Job, Options, Table,
    entry::{Entry, Filter, Oracle},
    rules::{Game, Notation, Value},
    table::Writer,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn open(name: &str) -> AnyGame {
    Catalog::standard().open(name).unwrap()
}

/// Options from words such as `sweep distance pieces=4 from=c3 b4`.
pub fn options(words: &str) -> Options {
    let mut options = Options::default();
    let words = match words.split_once("from=") {
        Some((words, from)) => {
            options.from = Some(from.into());
            words
        }
        None => words,
    };
    for word in words.split_whitespace() {
        match word.strip_prefix("pieces=") {
            Some(pieces) => options.pieces = pieces.parse().ok(),
            None if word.starts_with("plies=") => {
                options.plies = word["plies=".len()..].parse().ok()
            }
            None if word == "distance" => options.distance = true,
            None => options.method = Some(word.into()),
        }
    }
    options
}

/// A temporary folder of tables, and the job that builds them.
pub struct Scratch {
    pub folder: Folder,
    pub job: Job,
    _guard: TempDir,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch::with(Job::new(Some(2)).unwrap())
    }

    pub fn with(job: Job) -> Scratch {
        let guard = tempfile::tempdir().unwrap();
        Scratch {
            folder: Folder::new(guard.path()),
            job,
            _guard: guard,
        }
    }

    pub fn try_solve(&self, name: &str, words: &str) -> foregone_engine::Result<Table> {
        let game = open(name);
        Ok(self
            .folder
            .solve(&game, &game.label(&options(words))?, &self.job)?
            .table)
    }

    pub fn solve(&self, name: &str, words: &str) -> Table {
        self.try_solve(name, words).unwrap()
    }

    pub fn book(&self, name: &str, words: &str) -> Book {
        open(name).book(vec![self.solve(name, words)]).unwrap()
    }

    pub fn oracle<G: Notation>(&self, entry: &Entry<G>, words: &str) -> Oracle<G> {
        self.folder
            .oracle(entry, &options(words), &self.job)
            .unwrap()
    }

    /// The positions that an export gives.
    pub fn export(&self, book: &Book, filter: &Filter) -> foregone_engine::Result<Vec<String>> {
        let mut bytes = Vec::new();
        let render = |answers: &[foregone_engine::Answer]| {
            Ok(answers
                .iter()
                .flat_map(|answer| answer.position.bytes().chain([b'\n']))
                .collect())
        };
        book.export(filter, &self.job, render, |more| {
            bytes.extend(more);
            Ok(())
        })?;
        Ok(String::from_utf8(bytes)
            .unwrap()
            .lines()
            .map(String::from)
            .collect())
    }

    /// A copy of a table with one section changed, and with checksums to match.
    pub fn forge(&self, table: &Table, section: &str, change: impl FnOnce(&mut Vec<u8>)) -> Table {
        let path = self.folder.path().join("forged");
        let mut change = Some(change);
        let mut writer =
            Writer::create(&path.with_extension("draft"), table.header().clone()).unwrap();
        for (name, storage) in table.sections() {
            let mut bytes = table.section(name).unwrap().read_all().unwrap();
            if name == section
                && let Some(change) = change.take()
            {
                change(&mut bytes);
            }
            writer.section(name, storage).unwrap();
            writer.write(&bytes).unwrap();
        }
        writer.publish(&path).unwrap();
        Table::open(path).unwrap()
    }
}

/// Minimax with a memo, and nothing else.
pub struct Minimax<G: Game> {
    game: G,
    pub known: FxHashMap<G::Position, Value>,
}

impl<G: Game<Position: Hash + Eq>> Minimax<G> {
    pub fn new(game: &G) -> Minimax<G> {
        Minimax {
            game: game.clone(),
            known: FxHashMap::default(),
        }
    }

    pub fn value(&mut self, at: &G::Position) -> Value {
        if let Some(&value) = self.known.get(at) {
            return value;
        }
        let steps: Vec<_> = self
            .game
            .legal_moves(at)
            .into_iter()
            .map(|mv| self.game.play(at, mv))
            .collect();
        let value = steps
            .iter()
            .map(|step| step.worth(self.value(&step.next)))
            .max()
            .or(self.game.end(at))
            .unwrap();
        self.known.insert(at.clone(), value);
        value
    }
}

/// The positions of one random game from `at`, that one and the last included.
pub fn playout<G: Game>(game: &G, at: G::Position, random: &mut ChaCha8Rng) -> Vec<G::Position> {
    let next = |at: &G::Position| {
        let moves = game.legal_moves(at);
        (!moves.is_empty()).then(|| {
            game.play(at, moves[random.random_range(0..moves.len())])
                .next
        })
    };
    std::iter::successors(Some(at), next).collect()
}

/// Every word of this length over these letters.
pub fn words(letters: &[&str], length: usize) -> Vec<String> {
    (0..length).fold(vec![String::new()], |words, _| {
        words
            .iter()
            .flat_map(|word| letters.iter().map(move |letter| format!("{word}{letter}")))
            .collect()
    })
}

/// The deals of this many cards a hand, as owners.
pub fn deals(cards: usize) -> Vec<String> {
    words(&["E", "W"], 2 * cards)
        .into_iter()
        .filter(|deal| deal.matches('W').count() == cards)
        .collect()
}

/// The notation of a game whose positions and moves are numbers.
macro_rules! numbers_as_notation {
    ($game:ty) => {
        impl foregone_engine::rules::Notation for $game {
            fn name(&self) -> String {
                "graph".into()
            }

            fn read_set_up<'a>(
                &self,
                text: &'a str,
            ) -> foregone_engine::Result<Option<(usize, &'a str)>> {
                Ok(text.parse().ok().map(|at| (at, "")))
            }

            fn show(&self, at: &usize) -> String {
                at.to_string()
            }

            fn show_move(&self, _: &usize, mv: usize) -> String {
                mv.to_string()
            }

            fn mover(&self, _: &usize) -> &'static str {
                "mover"
            }
        }
    };
}
pub(crate) use numbers_as_notation;
