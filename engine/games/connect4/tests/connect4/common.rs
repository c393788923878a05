//! What the tests share.

use foregone_connect4::Connect4;
use foregone_core::{entry::Searcher, job::Job};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::plain::Plain;

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn game(rows: usize, columns: usize) -> Connect4 {
    Connect4::new(rows, columns).unwrap()
}

pub fn job(threads: usize) -> Job {
    Job::new(Some(threads)).unwrap()
}

/// A search with no tables, which saves nothing.
pub fn searcher(game: Connect4, job: &Job) -> Searcher {
    let book = game.entry().erase().book(Vec::new()).unwrap();
    book.searcher(None, job).unwrap()
}

/// A random unfinished position with so many empty cells.
pub fn late_position(rows: usize, columns: usize, empty: usize, random: &mut ChaCha8Rng) -> Plain {
    let mut at = Plain::start(rows, columns);
    while (at.discs() as usize) + empty < rows * columns {
        let mut moves = at.moves();
        moves.retain(|(_, next)| next.end().is_none());
        at = match moves.choose(random) {
            Some((_, next)) => next.clone(),
            None => Plain::start(rows, columns),
        };
    }
    at
}

/// The rows, columns, position and outcome of each known answer.
pub fn known_answers() -> Vec<(usize, usize, String, String)> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../data/connect4.tsv");
    let text = std::fs::read_to_string(path).unwrap();
    let answer = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let size = fields[0].strip_prefix("connect4:").unwrap();
        let (rows, columns) = size.split_once('x').unwrap();
        (
            rows.parse().unwrap(),
            columns.parse().unwrap(),
            fields[1].into(),
            fields[2].into(),
        )
    };
    text.lines().skip(1).map(answer).collect()
}
