//! Times the Hex solver beside Benzene's, or beside another build of Foregone, on one thread each,
//! and checks every program's answers.
//!
//! `cargo bench --bench benzene -- [--peer PATH/TO/mohex] [--baseline PATH/TO/foregone]`
//!
//! All get the same script of protocol commands. With neither option, only this build is timed.
//! With `--puzzles FILE`, this build solves a list of puzzles instead.

mod common;

use std::{
    collections::BTreeMap,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::Command,
};

use clap::Parser;

use common::{
    Result,
    cpu::children_seconds,
    rounds::{self, Sample},
};

/// Black's winning openings on 7x7, up to the centre. The other half of the board is the same,
/// rotated by 180 degrees.
const OPENINGS: &str = concat!("......w", "..w.www", ".wwwww.", "wwww");

#[derive(Parser)]
struct Options {
    /// Benzene's mohex or wolve
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Another build of Foregone
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Solve these puzzles. The columns are name, size, black, white, to_move, winner, winning_moves
    #[arg(long)]
    puzzles: Option<PathBuf>,
    /// The time limit for each puzzle
    #[arg(long, default_value = "1m")]
    each_limit: String,
    /// Leave out the puzzles on boards of a longer side
    #[arg(long, default_value_t = 19)]
    largest: usize,
    /// Time these files of known answers, and not the 7x7 openings and data/hex8_{hard,random}.tsv
    #[arg(long)]
    cases: Vec<PathBuf>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// A program that speaks the protocol.
struct Engine {
    name: &'static str,
    path: PathBuf,
    arguments: &'static [&'static str],
}

/// Protocol commands, and the winners that they must name.
#[derive(Default)]
struct Suite {
    name: String,
    script: String,
    winners: Vec<&'static str>,
}

impl Suite {
    fn add(&mut self, size: &str, moves: &str, mover_wins: bool) {
        let is_blacks_turn = moves.split_whitespace().count().is_multiple_of(2);
        let mover = if is_blacks_turn { "black" } else { "white" };
        let winner = if is_blacks_turn == mover_wins {
            "black"
        } else {
            "white"
        };
        self.script += &format!("boardsize {size}\nplay-game {moves}\ndfpn-solve-state {mover}\n");
        self.winners.push(winner);
    }

    /// One transposition table serves all the openings.
    fn openings() -> Suite {
        let mut suite = Suite {
            name: "7x7 openings".into(),
            ..Suite::default()
        };
        for (cell, mark) in (0..).zip(OPENINGS.chars()) {
            let opening = format!("{}{}", char::from(b'a' + cell % 7), cell / 7 + 1);
            suite.add("7 7", &opening, mark != 'w');
        }
        suite
    }

    /// Each case starts with an empty transposition table.
    fn cases(path: PathBuf) -> Result<Suite> {
        let mut suite = Suite {
            name: path.file_name().unwrap_or_default().display().to_string(),
            ..Suite::default()
        };
        for line in fs::read_to_string(&path)?.lines().skip(1) {
            let [game, moves, outcome, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(format!(
                    "{}: '{line}' is not a game, a position and an outcome",
                    suite.name
                )
                .into());
            };
            suite.script += "dfpn-clear-tt\n";
            // The protocol gives the columns first.
            let sides: Vec<_> = game.trim_start_matches("hex:").rsplit('x').collect();
            suite.add(&sides.join(" "), moves, outcome == "win");
        }
        Ok(suite)
    }

    /// The CPU seconds that an engine takes, start-up included.
    fn time(&self, mut engine: Command) -> Result<f64> {
        let scratch = tempfile::tempdir()?;
        let script = scratch.path().join("script");
        fs::write(&script, &self.script)?;
        let before = children_seconds()?;
        let output = engine
            .current_dir(scratch.path())
            .env("FOREGONE_DIR", scratch.path())
            .stdin(fs::File::open(&script)?)
            .output()?;
        let replies = String::from_utf8(output.stdout)?;
        let winners: Vec<_> = replies
            .split_whitespace()
            .filter(|&word| word != "=")
            .collect();
        assert_eq!(winners, self.winners, "{engine:?} on {}", self.name);
        Ok(children_seconds()? - before)
    }
}

/// A puzzle's position as rows from the top, without the mover.
fn rows(side: usize, black: &str, white: &str) -> Result<String> {
    let mut rows = vec![vec!['.'; side]; side];
    for (cells, mark) in [(black, 'b'), (white, 'w')] {
        for cell in cells.split_whitespace() {
            let column = ('a'..='z').position(|letter| cell.starts_with(letter));
            let row: usize = cell.get(1..).unwrap_or_default().parse()?;
            let place = rows.get_mut(row.wrapping_sub(1)).zip(column);
            *place
                .and_then(|(row, column)| row.get_mut(column))
                .ok_or(format!("{cell} is not on the board"))? = mark;
        }
    }
    let rows: Vec<_> = rows.iter().map(String::from_iter).collect();
    Ok(rows.join("/"))
}

/// Whether the mover wins, if a fresh search shows it in time.
fn proves(side: usize, position: &str, limit: &str) -> Result<Option<bool>> {
    let scratch = tempfile::tempdir()?;
    let output = Command::new(env!("CARGO_BIN_EXE_foregone"))
        .args([
            "prove",
            &format!("hex:{side}"),
            position,
            "--no-moves",
            "--json",
        ])
        .args(["--threads", "1", "--time-limit", limit])
        .env("FOREGONE_DIR", scratch.path())
        .output()?;
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    match answer["outcome"].as_str() {
        Some("win") => Ok(Some(true)),
        Some("loss") => Ok(Some(false)),
        Some("unknown") => Ok(None),
        _ => Err(format!("{position}: {answer}").into()),
    }
}

/// Checks each puzzle's winner, and then each of its listed moves. A wrong answer is an error.
fn solve_puzzles(path: &Path, options: &Options) -> Result<()> {
    // For each side, the puzzles that were solved and those that were tried.
    let mut tallies = BTreeMap::<usize, [usize; 2]>::new();
    for line in fs::read_to_string(path)?.lines().skip(1) {
        let fields: Vec<_> = line.split('\t').collect();
        let [name, side, black, white, mover, winner, moves] = fields[..] else {
            return Err(format!("'{line}' does not have seven columns").into());
        };
        let side = side.parse()?;
        if side > options.largest {
            continue;
        }
        let position = format!("{} {mover}", rows(side, black, white)?);
        let before = children_seconds()?;
        let wins = proves(side, &position, &options.each_limit)?;
        let seconds = children_seconds()? - before;
        let [solved, tried] = tallies.entry(side).or_default();
        *tried += 1;
        let Some(wins) = wins else {
            println!("{name}: not solved in {seconds:.1} CPU seconds");
            continue;
        };
        *solved += 1;
        assert_eq!(wins, mover == winner, "{name}");
        println!("{name}: right in {seconds:.1} CPU seconds");
        for cell in moves.split_whitespace().filter(|word| word.len() > 1) {
            match proves(side, &format!("{position} {cell}"), &options.each_limit)? {
                Some(is_refuted) => assert!(!is_refuted, "{name}: {cell}"),
                None => println!("  {cell} was not solved"),
            }
        }
    }
    for (side, [solved, tried]) in tallies {
        println!("{side}x{side}: {solved} of {tried} solved");
    }
    Ok(())
}

/// The programs to time, this build first.
fn engines(options: &Options) -> Result<Vec<Engine>> {
    let ours = PathBuf::from(env!("CARGO_BIN_EXE_foregone"));
    let htp = &["htp", "--threads", "1", "--quiet"][..];
    let mut engines = Vec::new();
    for (name, path, arguments) in [
        ("Foregone", Some(&ours), htp),
        ("the baseline", options.baseline.as_ref(), htp),
        ("Benzene", options.peer.as_ref(), &["--use-logfile=false"]),
    ] {
        if let Some(path) = path {
            let path = fs::canonicalize(path)?;
            engines.push(Engine {
                name,
                path,
                arguments,
            });
        }
    }
    Ok(engines)
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(path) = &options.puzzles {
        return solve_puzzles(path, &options);
    }
    let mut suites = Vec::new();
    for path in &options.cases {
        suites.push(Suite::cases(path.clone())?);
    }
    if suites.is_empty() {
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("data");
        suites.push(Suite::openings());
        for name in ["hex8_hard.tsv", "hex8_random.tsv"] {
            suites.push(Suite::cases(data.join(name))?);
        }
    }
    let engines = engines(&options)?;
    for suite in suites {
        let mut times: Vec<_> = engines.iter().map(|_| Sample::default()).collect();
        for _ in 0..options.rounds.get() {
            for (engine, times) in engines.iter().zip(&mut times) {
                let mut command = Command::new(&engine.path);
                command.args(engine.arguments);
                times.push(suite.time(command)?);
            }
        }
        println!("{}, {} positions:", suite.name, suite.winners.len());
        for (engine, theirs) in engines.iter().zip(&times) {
            println!(
                "  {} took {theirs:.1} CPU seconds, a ratio of {:.1}",
                engine.name,
                theirs.over(&times[0])
            );
        }
    }
    Ok(())
}
