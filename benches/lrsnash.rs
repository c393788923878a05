//! Times `equilibria` beside lrsnash on seeded random games, and checks that both find the same
//! equilibria.
//!
//! `cargo bench --bench lrsnash -- --peer PATH/TO/lrsnash [--side 14] [--games 5] [--range 100]`
//!
//! Both read the same file. Times are of the whole process. Without a peer, only Foregone is timed.

mod common;

use std::{
    collections::BTreeSet, fs, num::NonZeroUsize, path::PathBuf, process::Command, time::Instant,
};

use clap::Parser;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use common::{Result, rounds};

#[derive(Parser)]
struct Options {
    /// lrslib's lrsnash
    #[arg(long)]
    peer: Option<PathBuf>,
    /// The strategies of each player
    #[arg(long, default_value_t = 14)]
    side: usize,
    /// How many games to time, one in each round
    #[arg(long, default_value_t = rounds::USUAL)]
    games: NonZeroUsize,
    /// Payoffs are whole numbers below this; 2 or 3 gives degenerate games
    #[arg(long, default_value_t = 100)]
    range: u64,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each as the row player's probabilities and then the column player's.
type Equilibria = BTreeSet<Vec<String>>;

/// What a program prints, and how many seconds it takes.
fn time(command: &mut Command) -> Result<(String, f64)> {
    let started = Instant::now();
    let output = command.output()?;
    assert!(output.status.success(), "{command:?} failed: {output:?}");
    Ok((
        String::from_utf8(output.stdout)?,
        started.elapsed().as_secs_f64(),
    ))
}

fn read_ours(output: &str) -> Result<Equilibria> {
    #[derive(serde::Deserialize)]
    struct Equilibrium {
        row: Vec<String>,
        column: Vec<String>,
    }
    let mut answer: serde_json::Value = serde_json::from_str(output)?;
    let all: Vec<Equilibrium> = serde_json::from_value(answer["equilibria"].take())?;
    Ok(all
        .into_iter()
        .map(|found| [found.row, found.column].concat())
        .collect())
}

/// lrsnash prints some lines for player 2, and then the line for player 1 that goes with each. A
/// payoff ends every line.
fn read_theirs(output: &str) -> Equilibria {
    let mut all = Equilibria::new();
    let mut columns = Vec::new();
    for line in output.lines() {
        let words: Vec<_> = line.split_whitespace().map(String::from).collect();
        match &words[..] {
            [player, mix @ .., _] if player == "2" => columns.push(mix.to_vec()),
            [player, mix @ .., _] if player == "1" => {
                all.extend(columns.drain(..).map(|column| [mix, &column].concat()))
            }
            _ => {}
        }
    }
    all
}

/// A square matrix of payoffs below `range`, as text.
fn random_matrix(side: usize, range: u64, random: &mut ChaCha8Rng) -> String {
    let mut text = String::new();
    for _ in 0..side {
        for _ in 0..side {
            text += &format!("{} ", random.random_range(0..range));
        }
        text.push('\n');
    }
    text
}

fn main() -> Result<()> {
    let Options {
        peer,
        side,
        games,
        range,
        ..
    } = Options::parse();
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("game");
    let mut seeds = 0..;
    let mut count = 0;
    let [alone, together, theirs] = rounds::measure(games, || {
        let seed = seeds.next().expect("the range has no end");
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let first = random_matrix(side, range, &mut random);
        let second = random_matrix(side, range, &mut random);
        fs::write(&file, format!("{side} {side}\n\n{first}\n{second}"))?;
        let ours = |threads: &[&str]| {
            time(
                Command::new(env!("CARGO_BIN_EXE_foregone"))
                    .args(["equilibria", "--json"])
                    .arg(&file)
                    .args(threads),
            )
        };
        let (alone, alone_seconds) = ours(&["--threads", "1"])?;
        let (together, together_seconds) = ours(&[])?;
        assert_eq!(alone, together, "game {seed} depends on the threads");
        let equilibria = read_ours(&alone)?;
        count += equilibria.len();
        let Some(peer) = &peer else {
            return Ok([alone_seconds, together_seconds, 0.0]);
        };
        let (theirs, peer_seconds) = time(Command::new(peer).arg(&file))?;
        assert_eq!(equilibria, read_theirs(&theirs), "game {seed}");
        Ok([alone_seconds, together_seconds, peer_seconds])
    })?;
    println!(
        "{games} games of {side} x {side}, with payoffs below {range}, have {count} \
         extreme equilibria"
    );
    println!("  Foregone took {alone:.3} s a game on one thread, and {together:.3} s on all");
    if peer.is_some() {
        println!(
            "  lrsnash took {theirs:.3} s, which is {:.1} and {:.1} times as long",
            theirs.over(&alone),
            theirs.over(&together)
        );
    }
    Ok(())
}
