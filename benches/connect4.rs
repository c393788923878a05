//! Times Connect Four beside other programs, and checks that all give the right answers.
//!
//! `cargo bench --bench connect4 -- [--sets FOLDER [--pons PROGRAM]] [--boeck PROGRAM]`
//!
//! - `--sets` proves the positions of Pascal Pons's six test sets on one thread, beside his solver
//!   (github.com/PascalPons/connect4) without its opening book.
//! - `--boeck` builds a complete table on one thread, beside Markus Böck's program
//!   (github.com/markus7800/Connect4-Strong-Solver). That program also builds and counts the sets of
//!   reachable positions, so Foregone's time is given with `stats` too.

mod common;

use std::{
    cell::OnceCell,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::Command,
};

use clap::Parser;
use serde_json::Value;

use common::{Result, cpu::children_seconds, rounds};

/// From the easiest to the hardest.
const SETS: [&str; 6] = ["L3_R1", "L2_R1", "L1_R1", "L2_R2", "L1_R2", "L1_R3"];

#[derive(Parser)]
struct Options {
    /// The folder of Pons's test sets, Test_L1_R1 and so on
    #[arg(long)]
    sets: Option<PathBuf>,
    /// Pons's solver
    #[arg(long)]
    pons: Option<PathBuf>,
    /// How many positions to take from each set
    #[arg(long, default_value_t = 1000)]
    lines: usize,
    /// How many to take from the hardest set
    #[arg(long, default_value_t = 50)]
    hard_lines: usize,
    /// Böck's solve.out
    #[arg(long)]
    boeck: Option<PathBuf>,
    /// The rows of the board for Böck's program
    #[arg(long, default_value_t = 4)]
    rows: usize,
    /// Its columns
    #[arg(long, default_value_t = 6)]
    columns: usize,
    /// The logarithms of the node tables to give Böck's program. The fastest that fits is compared
    #[arg(long, value_delimiter = ',', default_value = "22,23,24")]
    node_tables: Vec<u32>,
    /// Foregone's program, if not the one that is built with this benchmark
    #[arg(long, default_value = env!("CARGO_BIN_EXE_foregone"))]
    program: PathBuf,
    /// The sets to prove
    #[arg(long, value_delimiter = ',', default_values = SETS)]
    only: Vec<String>,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// What a program printed, and the CPU time that it took.
struct Run {
    printed: String,
    seconds: f64,
}

/// Runs a program in a folder, with this text as its input.
fn run(program: &Path, arguments: &str, input: &str, folder: &Path) -> Result<Run> {
    let input_path = folder.join("input");
    fs::write(&input_path, input)?;
    let mut command = Command::new(fs::canonicalize(program)?);
    command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env("FOREGONE_DIR", folder)
        .stdin(fs::File::open(input_path)?);
    let before = children_seconds()?;
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(Run {
        printed: String::from_utf8(output.stdout)?,
        seconds: children_seconds()? - before,
    })
}

/// Pons's score for an answer after so many moves: 22 less the winner's discs at the end.
fn score(answer: &Value, moves: usize) -> Option<i64> {
    let winners_discs = (moves as i64 + answer["distance"].as_i64()? + 1) / 2;
    match answer["outcome"].as_str()? {
        "win" => Some(22 - winners_discs),
        "loss" => Some(winners_discs - 22),
        "tie" => Some(0),
        _ => None,
    }
}

fn compare_search(options: &Options, set: &Path, lines: usize) -> Result<()> {
    let mut positions = String::new();
    let mut expected = Vec::new();
    for line in fs::read_to_string(set)?.lines().take(lines) {
        let (moves, score) = line.split_once(' ').ok_or("a line is moves and a score")?;
        positions += &format!("{moves}\n");
        expected.push(Some(score.trim().parse::<i64>()?));
    }
    let [ours, theirs] = rounds::measure(options.rounds, || {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        let arguments = "prove connect4 - --json --quiet --threads 1";
        let ours = run(&options.program, arguments, &positions, folder)?;
        let mut scores = Vec::new();
        for (line, moves) in ours.printed.lines().zip(positions.lines()) {
            scores.push(score(&serde_json::from_str(line)?, moves.len()));
        }
        assert_eq!(scores, expected, "Foregone's scores");

        let Some(pons) = &options.pons else {
            return Ok([ours.seconds, 0.0]);
        };
        // The folder has no opening book for it to find.
        let theirs = run(pons, "", &positions, folder)?;
        let last_number = |line: &str| line.rsplit(' ').next()?.parse().ok();
        let scores: Vec<Option<i64>> = theirs.printed.lines().map(last_number).collect();
        assert_eq!(scores, expected, "Pons's scores");
        Ok([ours.seconds, theirs.seconds])
    })?;

    let name = set.file_name().unwrap_or_default().display();
    print!(
        "{name}, {} positions: Foregone {ours:.3} CPU s",
        expected.len()
    );
    if options.pons.is_some() {
        print!(
            "; Pons {theirs:.3} CPU s, {:.1} times as long",
            theirs.over(&ours)
        );
    }
    println!();
    Ok(())
}

/// The wins, ties and losses for the mover at each ply, from Foregone's statistics.
fn our_counts(statistics: &Value) -> Option<Vec<[u64; 3]>> {
    let mut plies = Vec::new();
    for ply in statistics["by_ply"].as_array()? {
        let mut counts = [0; 3];
        for count in ply["counts"].as_array()? {
            let place = ["win", "tie", "loss"]
                .iter()
                .position(|&it| count["outcome"] == it)?;
            counts[place] += count["positions"].as_str()?.parse::<u64>().ok()?;
        }
        plies.push(counts);
    }
    Some(plies)
}

/// The same from Böck's program, which prints a line for each ply, the last ply first.
fn boecks_counts(printed: &str) -> Option<Vec<[u64; 3]>> {
    let counts = |line: &str| {
        let field = |name| line.split_once(name)?.1.split(' ').next()?.parse().ok();
        Some([field("win=")?, field("draw=")?, field("loss=")?])
    };
    let lines = printed.lines().rev().filter(|line| line.contains(" win="));
    lines.map(counts).collect()
}

fn compare_table(options: &Options, boeck: &Path) -> Result<()> {
    let Options { rows, columns, .. } = options;
    let game = format!("connect4:{rows}x{columns}");
    let counts = OnceCell::new();
    let [solve, stats] = rounds::measure(options.rounds, || {
        let folder = tempfile::tempdir()?;
        let ours = |command| {
            let arguments = format!("{command} {game} --json --quiet --threads 1");
            run(&options.program, &arguments, "", folder.path())
        };
        let solve = ours("solve")?;
        let stats = ours("stats --by-ply")?;
        let _ = counts.set(our_counts(&serde_json::from_str(&stats.printed)?));
        Ok([solve.seconds, stats.seconds])
    })?;
    println!("{game}: Foregone solves it in {solve:.3} CPU s, and counts it in {stats:.3}");

    let mut fastest = None::<f64>;
    for bits in &options.node_tables {
        let folder = tempfile::tempdir()?;
        match run(
            boeck,
            &format!("{bits} {columns} {rows}"),
            "",
            folder.path(),
        ) {
            Ok(theirs) => {
                assert_eq!(Some(&boecks_counts(&theirs.printed)), counts.get());
                println!("Böck, with 2^{bits} nodes: {:.1} CPU s", theirs.seconds);
                fastest = Some(fastest.map_or(theirs.seconds, |best| best.min(theirs.seconds)));
            }
            Err(error) => println!("Böck, with 2^{bits} nodes: {error}"),
        }
    }
    let theirs = fastest.ok_or("Böck's program finished with none of the node tables")?;
    println!(
        "The counts agree at every ply. Böck takes {:.0} times as long as the solve, and {:.0} \
         times as long as the solve and the count",
        theirs / solve.median(),
        theirs / (solve.median() + stats.median())
    );
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.sets.is_none() && options.boeck.is_none() {
        println!("connect4: skipped, since neither --sets nor --boeck was given");
    }
    if let Some(folder) = &options.sets {
        for set in &options.only {
            let is_hardest = set == SETS[SETS.len() - 1];
            let lines = if is_hardest {
                options.hard_lines
            } else {
                options.lines
            };
            compare_search(&options, &folder.join(format!("Test_{set}")), lines)?;
        }
    }
    if let Some(boeck) = &options.boeck {
        compare_table(&options, boeck)?;
    }
    Ok(())
}
