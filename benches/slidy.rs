//! Times optimal solutions of the 15-puzzle beside the `slidy` crate's solver, and checks both
//! programs' lengths.
//!
//! `cargo bench --bench slidy -- --cases korf100.tsv [--peer PROGRAM]`
//!
//! The peer is any program that reads a board from each line (16 tiles, 0 for the blank, whose home
//! is last) and prints the length of a shortest solution: a loop around
//! `slidy::solver::Solver4x4Stm`. Its time includes building its tables, and is also given without
//! them. Without a peer, only Foregone is timed.

mod common;

use std::{fs, num::NonZeroUsize, path::PathBuf, process::Command, time::Instant};

use clap::Parser;

use common::{Result, rounds};

/// One move from the goal, so that its time is only the program's start-up.
const WARM_UP: &str = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15\n";

#[derive(Parser)]
struct Options {
    /// A heading, and then lines of a name, the tiles with the blank's home first, and the fewest
    /// moves, separated by tabs
    #[arg(long)]
    cases: Option<PathBuf>,
    /// A program around slidy's solver
    #[arg(long)]
    peer: Option<PathBuf>,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// The boards, rotated by 180 degrees so that the blank's home is last, and their lengths.
fn read_cases(text: &str) -> Result<(String, Vec<u64>)> {
    let mut boards = String::new();
    let mut lengths = Vec::new();
    for line in text.lines().skip(1) {
        let [_, tiles, length] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("'{line}' is not a name, a board and a length").into());
        };
        let mut rotated = Vec::new();
        for tile in tiles.split_whitespace().rev() {
            let tile: i64 = tile.parse()?;
            rotated.push((16 - tile).rem_euclid(16).to_string());
        }
        boards += &rotated.join(" ");
        boards.push('\n');
        lengths.push(length.trim().parse()?);
    }
    Ok((boards, lengths))
}

/// The seconds that a solver takes, start-up included. Each line that it prints is a length, or
/// JSON with one.
fn time(solver: &mut Command, boards: &str, lengths: &[u64]) -> Result<f64> {
    let input = tempfile::NamedTempFile::new()?;
    fs::write(&input, boards)?;
    let started = Instant::now();
    let output = solver.stdin(fs::File::open(&input)?).output()?;
    let seconds = started.elapsed().as_secs_f64();
    let length = |line| {
        let answer: serde_json::Value = serde_json::from_str(line).ok()?;
        answer.get("distance").unwrap_or(&answer).as_u64()
    };
    let found: Vec<_> = str::from_utf8(&output.stdout)?
        .lines()
        .filter_map(length)
        .collect();
    assert_eq!(
        found,
        lengths,
        "{solver:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(seconds)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let Some(cases) = options.cases else {
        println!("slidy: skipped, since no --cases were given");
        return Ok(());
    };
    let (boards, lengths) = read_cases(&fs::read_to_string(cases)?)?;
    let folder = tempfile::tempdir()?;
    let foregone = |threads: usize| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_foregone"));
        command.args([
            "prove",
            "slide:4x4",
            "-",
            "--json",
            "--quiet",
            "--threads",
            &threads.to_string(),
        ]);
        command.env("FOREGONE_DIR", folder.path());
        command
    };
    let cores = std::thread::available_parallelism()?.get();
    println!(
        "Foregone built its databases in {:.2} s on {cores} threads",
        time(&mut foregone(cores), WARM_UP, &[1])?
    );
    let peer = options.peer.map(fs::canonicalize).transpose()?;
    let mut peer = peer.map(Command::new);
    let [alone, together, theirs, tables] = rounds::measure(options.rounds, || {
        let alone = time(&mut foregone(1), &boards, &lengths)?;
        let together = time(&mut foregone(cores), &boards, &lengths)?;
        let Some(peer) = &mut peer else {
            return Ok([alone, together, 0.0, 0.0]);
        };
        let theirs = time(peer, &boards, &lengths)?;
        Ok([alone, together, theirs, time(peer, WARM_UP, &[1])?])
    })?;
    println!(
        "{} boards: Foregone took {alone} s on one thread, and {together} s on {cores}",
        lengths.len()
    );
    if peer.is_some() {
        println!(
            "  slidy took {theirs} s, of which {tables} s went on its tables: {:.1} and {:.1} \
             times as long",
            theirs.over(&alone),
            theirs.over(&together)
        );
    }
    Ok(())
}
