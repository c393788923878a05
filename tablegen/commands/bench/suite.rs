//! The cases of the benchmark, and the answers that they must give.

use std::time::Instant;

use foregone_engine::{
    Answer, Book, Catalog, Detail, Error, Folder, Job, Options, Outcome, Result, entry::Filter,
    methods::BigUint,
};
use rayon::prelude::*;

/// A solve, or lookups in its table.
pub struct Case {
    /// The arguments of `solve`, or `lookups in` and a game.
    pub name: &'static str,
    /// How many of the table's positions, or of those looked up, the mover wins.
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

const LOOKUPS_PREFIX: &str = "lookups in ";

/// The time that a case took, and its answer.
struct Measurement {
    seconds: f64,
    wins: BigUint,
}

impl Case {
    /// The game and its options, as `solve` would take them.
    fn words(&self) -> Vec<&'static str> {
        let arguments = self.name.trim_start_matches(LOOKUPS_PREFIX);
        arguments.split(' ').collect()
    }

    /// The name of the case's game.
    pub fn game(&self) -> &'static str {
        self.words()[0]
    }

    fn options(&self) -> Options {
        let words = self.words();
        let value_of = |flag| {
            let index = words.iter().position(|&word| word == flag)?;
            words.get(index + 1).copied()
        };
        let mut options = Options::default();
        options.method = value_of("--method").map(String::from);
        options.distance = words.contains(&"--distance");
        options.pieces = value_of("--pieces").and_then(|pieces| pieces.parse().ok());
        options
    }

    /// Runs the case once, checks its answer and returns its time.
    pub fn run(&self, catalog: &Catalog, folder: &Folder, job: &Job) -> Result<f64> {
        let options = self.options();
        let game = catalog.open(self.game())?;
        let started = Instant::now();
        let solved = folder.solve_again(&game, &game.label(&options)?, job)?;
        let seconds = started.elapsed().as_secs_f64();
        let book = game.book(vec![solved.table])?;
        let measurement = if self.name.starts_with(LOOKUPS_PREFIX) {
            time_lookups(&book, job)?
        } else {
            let wins = count_wins(&book, job)?;
            Measurement { seconds, wins }
        };
        if measurement.wins.to_string() != self.wins {
            return Err(Error::Failed(format!(
                "{} gave a wrong answer: the mover wins {} positions, not {}",
                self.name, measurement.wins, self.wins
            )));
        }
        Ok(measurement.seconds)
    }
}

fn count_wins(book: &Book, job: &Job) -> Result<BigUint> {
    let (_, statistics) = book.statistics(job)?;
    let counts = statistics.counts.iter();
    let wins = counts.filter(|count| count.verdict.outcome == Outcome::Win);
    Ok(wins.map(|count| &count.positions).sum())
}

/// A fixed sample of a table's positions, one on each line.
fn sample_positions(book: &Book, job: &Job) -> Result<String> {
    let mut filter = Filter::default();
    filter.sample = Some(LOOKUPS);
    let render = |answers: &[Answer]| {
        let mut bytes = Vec::new();
        for answer in answers {
            bytes.extend_from_slice(answer.position.as_bytes());
            bytes.push(b'\n');
        }
        Ok(bytes)
    };
    let mut lines = Vec::new();
    book.export(&filter, job, render, |bytes| {
        lines.extend(bytes);
        Ok(())
    })?;
    Ok(String::from_utf8_lossy(&lines).into_owned())
}

/// What some lookups have found.
#[derive(Default)]
struct Totals {
    wins: u64,
    moves: u64,
}

impl Totals {
    fn of(answer: Answer) -> Totals {
        Totals {
            wins: u64::from(answer.verdict.outcome == Outcome::Win),
            moves: answer.moves.map_or(0, |moves| moves.len() as u64),
        }
    }

    fn plus(self, other: Totals) -> Totals {
        Totals {
            wins: self.wins + other.wins,
            moves: self.moves + other.moves,
        }
    }
}

/// Times lookups of sampled positions with all their moves, and counts the wins.
fn time_lookups(book: &Book, job: &Job) -> Result<Measurement> {
    let positions = sample_positions(book, job)?;
    // The solve and the sampling do not count as this case's work.
    job.progress().take_work();
    let started = Instant::now();
    let totals = job.parallel(|| {
        positions
            .par_lines()
            .map(|position| book.lookup(position, Detail::Moves).map(Totals::of))
            .try_reduce(Totals::default, |a, b| Ok(a.plus(b)))
    })?;
    job.progress().count("positions", LOOKUPS as u64);
    job.progress().count("moves", totals.moves);
    Ok(Measurement {
        seconds: started.elapsed().as_secs_f64(),
        wins: totals.wins.into(),
    })
}
