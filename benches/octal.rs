//! Times the proofs of octal games' periods beside the C++ in `old/` of
//! github.com/tczajka/octal-games, and checks both programs' answers. Then it times Wythoff's
//! Grundy values to 10,000 x 10,000.
//!
//! `cargo bench --bench octal -- --peer PATH/TO/old/bin/analyze`
//!
//! Each runs as a whole program on one thread, and stops when it has its proof. Without a peer,
//! only Foregone is timed.

mod common;

use std::{num::NonZeroUsize, path::PathBuf, process::Command, time::Instant};

use clap::Parser;

use common::{Result, rounds};

/// A code, its preperiod and its period.
const GAMES: [(&str, u64, u64); 3] = [
    ("0.56", 326_640, 144),
    ("0.16", 105_351, 149_459),
    ("0.127", 46_578, 4),
];
/// The largest heap that the peer would go to.
const LARGEST: u64 = 1 << 28;

#[derive(Parser)]
struct Options {
    /// The peer's `analyze`
    #[arg(long)]
    peer: Option<PathBuf>,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// The seconds that a command takes, start-up included. It must print each of `answers`.
fn time(command: &mut Command, answers: &[String]) -> Result<f64> {
    let started = Instant::now();
    let output = command.output()?;
    let seconds = started.elapsed().as_secs_f64();
    let printed = String::from_utf8(output.stdout)?;
    assert!(
        output.status.success() && answers.iter().all(|answer| printed.contains(answer)),
        "{command:?}: {printed}"
    );
    Ok(seconds)
}

fn solve(game: &str, answers: &[String]) -> Result<f64> {
    let scratch = tempfile::tempdir()?;
    let mut foregone = Command::new(env!("CARGO_BIN_EXE_foregone"));
    foregone.args(["solve", game, "--threads", "1", "--quiet", "--dir"]);
    foregone.arg(scratch.path());
    time(&mut foregone, answers)
}

fn main() -> Result<()> {
    let options = Options::parse();
    for (code, preperiod, period) in GAMES {
        let [ours, theirs] = rounds::measure(options.rounds, || {
            let answers = [
                format!(" preperiod: {preperiod}\n"),
                format!(" period: {period}\n"),
            ];
            let ours = solve(&format!("octal:{code}:{LARGEST}"), &answers)?;
            let Some(peer) = &options.peer else {
                return Ok([ours, 0.0]);
            };
            let answer = format!("start={preperiod} period={period}\n");
            Ok([ours, time(Command::new(peer).arg(code), &[answer])?])
        })?;
        println!("{code}, period {period} from {preperiod}: Foregone took {ours:.3} s");
        if options.peer.is_some() {
            println!(
                "  the peer took {theirs:.3} s, which is {:.1} times as long",
                theirs.over(&ours)
            );
        }
    }
    // The pairs (floor(k phi), floor(k phi^2)) for k from 0 to 3,820, all but the first in both
    // orders.
    let answers = [" 7,641\n".into(), "100,020,001".into()];
    let [seconds] = rounds::measure(options.rounds, || Ok([solve("wythoff:10000", &answers)?]))?;
    println!("wythoff:10000: Foregone took {seconds:.2} s");
    Ok(())
}
