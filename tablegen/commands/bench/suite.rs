//! The cases of the benchmark, and the answers that they must give.

use std::time::Instant;

use foregone_engine::{
    Answer, Book, Catalog, Detail, Error, Folder, Job, Options, Outcome, Result, entry::Filter,
};
use rayon::prelude::*;

/// A solve, or lookups in its table.
pub struct Case {
    /// The arguments of `solve`, or `lookups in` and a game.
    pub name: &'static str,
    /// The positions of the census, or of the lookups, that the mover wins.
    wins: &'static str,
}

pub const CASES: [Case; 7] = [
    Case {
        name: "hex:5x6",
        wins: "23023244271858",
    },
    Case {
        name: "bridge:22",
        wins: "574078420560",
    },
    Case {
        name: "pawns:24",
        wins: "22866479082702975240",
    },
    Case {
        name: "hex:4 --method sweep --distance",
        wins: "6675566",
    },
    Case {
        name: "pawns:4x6",
        wins: "2174321",
    },
    Case {
        name: "pawns:7x7 --pieces 4",
        wins: "2230728",
    },
    Case {
        name: "lookups in hex:5",
        wins: "65908",
    },
];

const LOOKUPS: usize = 100_000;

impl Case {
    /// Runs the case once, checks its answer and returns its time.
    pub fn run(&self, catalog: &Catalog, folder: &Folder, job: &Job) -> Result<f64> {
        let lookups = self.name.strip_prefix("lookups in ");
        let words: Vec<_> = lookups.unwrap_or(self.name).split(' ').collect();
        let after = |flag| {
            words
                .windows(2)
                .find(|pair| pair[0] == flag)
                .map(|pair| pair[1])
        };
        let mut options = Options::default();
        (options.method, options.distance) = (
            after("--method").map(String::from),
            words.contains(&"--distance"),
        );
        options.pieces = after("--pieces").and_then(|pieces| pieces.parse().ok());

        let (game, started) = (catalog.open(words[0])?, Instant::now());
        let table = folder
            .solve_again(&game, &game.label(&options)?, job)?
            .table;
        let (seconds, book) = (started.elapsed().as_secs_f64(), game.book(vec![table])?);
        let (seconds, wins) = match lookups {
            Some(_) => look_up(&book, job)?,
            None => {
                let counts = book
                    .statistics(job)?
                    .1
                    .counts
                    .into_iter()
                    .filter(|count| count.verdict.outcome == Outcome::Win);
                (
                    seconds,
                    counts
                        .map(|count| count.positions)
                        .sum::<foregone_engine::methods::BigUint>()
                        .to_string(),
                )
            }
        };
        if wins == self.wins {
            return Ok(seconds);
        }
        Err(Error::Failed(format!(
            "{} gave a wrong answer: the mover wins {wins} positions, not {}",
            self.name, self.wins
        )))
    }
}

/// Times lookups of sampled positions with all their moves, and counts the wins.
fn look_up(book: &Book, job: &Job) -> Result<(f64, String)> {
    let (mut filter, mut lines) = (Filter::default(), Vec::new());
    filter.sample = Some(LOOKUPS);
    let render = |answers: &[Answer]| {
        Ok(answers
            .iter()
            .flat_map(|answer| answer.position.bytes().chain([b'\n']))
            .collect())
    };
    book.export(&filter, job, render, |bytes| {
        lines.extend(bytes);
        Ok(())
    })?;
    job.progress().take_work();
    let (positions, started) = (String::from_utf8_lossy(&lines), Instant::now());
    let look_up = |position: &str| {
        let answer = book.lookup(position, Detail::Moves)?;
        Ok((
            u64::from(answer.verdict.outcome == Outcome::Win),
            answer.moves.map_or(0, |moves| moves.len() as u64),
        ))
    };
    let (wins, moves) = job.parallel(|| {
        positions
            .par_lines()
            .map(look_up)
            .try_reduce(|| (0, 0), |a, b| Ok((a.0 + b.0, a.1 + b.1)))
    })?;
    job.progress().count("positions", LOOKUPS as u64);
    job.progress().count("moves", moves);
    Ok((started.elapsed().as_secs_f64(), wins.to_string()))
}
