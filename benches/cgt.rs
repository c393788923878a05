//! Finds the values of all the Domineering positions on one board, beside `cgt-cli` of
//! github.com/t4ccer/cgt-tools, and checks that their temperatures agree.
//!
//! `cargo bench --bench cgt -- --peer PATH/TO/cgt-cli`
//!
//! Each runs as a whole program on one thread. Foregone reads every set of free squares, and prints
//! its value, outcome class, mean and temperature. The peer lists the sets itself, leaves out those
//! that do not reach all four edges, and prints only temperatures. Without a peer, only Foregone is
//! timed.

mod common;

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{BufWriter, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::Command,
};

use clap::Parser;

use common::{Result, cpu::children_seconds, rounds};

#[derive(Parser)]
struct Options {
    /// The peer's `cgt-cli`
    #[arg(long)]
    peer: Option<PathBuf>,
    #[arg(long, default_value_t = 4)]
    rows: usize,
    #[arg(long, default_value_t = 5)]
    columns: usize,
    /// Value only the connected positions that reach all four edges, as the peer does by default
    #[arg(long, requires = "peer")]
    connected: bool,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

fn cpu_seconds(command: &mut Command) -> Result<f64> {
    let before = children_seconds()?;
    assert!(command.status()?.success(), "{command:?} failed");
    Ok(children_seconds()? - before)
}

/// Writes every board, one to a line.
fn write_boards(options: &Options, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let squares = options.rows * options.columns;
    for covered in 0..1u64 << squares {
        let marks: Vec<u8> = (0..squares)
            .map(|square| b".x"[(covered >> square & 1) as usize])
            .collect();
        let rows: Vec<_> = marks.chunks(options.columns).collect();
        file.write_all(&rows.join(&b'/'))?;
        file.write_all(b"\n")?;
    }
    Ok(file.flush()?)
}

fn run_ours(options: &Options, boards: &Path, output: &Path) -> Result<f64> {
    let game = format!("domineering:{}x{}", options.rows, options.columns);
    let mut command = Command::new(env!("CARGO_BIN_EXE_foregone"));
    command.args(["value", &game, "-", "--no-moves", "--threads=1", "--quiet"]);
    command.stdin(File::open(boards)?);
    cpu_seconds(command.stdout(File::create(output)?))
}

fn run_peer(options: &Options, peer: &Path, output: &Path) -> Result<f64> {
    let mut command = Command::new(peer);
    command.args(["domineering", "exhaustive-search", "--progress-interval=0"]);
    command.arg(format!("--height={}", options.rows));
    command.arg(format!("--width={}", options.columns));
    if !options.connected {
        command.arg("--include-decompositions");
    }
    command.arg("--output-path").arg(output);
    cpu_seconds(command.env("RAYON_NUM_THREADS", "1"))
}

/// The peer's boards as Foregone writes them, each with its temperature.
fn peer_results(path: &Path) -> Result<Vec<[String; 2]>> {
    let mut results = Vec::new();
    for line in fs::read_to_string(path)?.lines() {
        let result: serde_json::Value = serde_json::from_str(line)?;
        let field = |name: &str| result[name].as_str().ok_or("a result lacks a field");
        let board = field("grid")?.replace('|', "/").replace('#', "x");
        results.push([board, field("temperature")?.into()]);
    }
    Ok(results)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let [boards, our_output, peer_output] =
        ["boards", "ours", "theirs"].map(|name| scratch.path().join(name));
    write_boards(&options, &boards)?;
    let mut results = Vec::new();
    let [ours, theirs] = rounds::measure(options.rounds, || {
        let mut theirs = 0.0;
        if let Some(peer) = &options.peer {
            theirs = run_peer(&options, peer, &peer_output)?;
            results = peer_results(&peer_output)?;
        }
        if options.connected {
            let lines: Vec<_> = results.iter().map(|[board, _]| &**board).collect();
            fs::write(&boards, lines.join("\n"))?;
        }
        Ok([run_ours(&options, &boards, &our_output)?, theirs])
    })?;
    let printed = fs::read_to_string(&our_output)?;
    let mut temperatures = HashMap::new();
    for line in printed.lines() {
        let fields: Vec<_> = line.split([' ', '\t']).collect();
        temperatures.insert(fields[1], fields[5]);
    }
    for [board, temperature] in &results {
        assert_eq!(temperatures[&**board], temperature, "{board}");
    }
    let count = temperatures.len();
    println!("Foregone: {count} positions in {ours:.2} s of CPU time");
    if options.peer.is_some() {
        println!(
            "the peer: {} positions in {theirs:.2} s, which is {:.1} times as long; their \
             temperatures agree",
            results.len(),
            theirs.over(&ours)
        );
    }
    Ok(())
}
