//! Times Hive's perft beside nokamute's, on one thread each, and checks both programs' counts.
//!
//! `cargo bench --bench nokamute -- --peer PATH/TO/nokamute [--cases FILE.tsv]`
//!
//! Each program times its own count. Without a peer, only Foregone is timed.

mod common;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::Parser;

use common::{Result, rounds};

/// The empty board, and its counts from depth 1.
const START: &str = "Base\t4,96,1440,21600,516240,12219480,181641900";

#[derive(Parser)]
struct Options {
    /// nokamute's program
    #[arg(long)]
    peer: Option<PathBuf>,
    /// More positions: a heading, and then on each line a GameString, a tab, and its counts from
    /// depth 1, with commas
    #[arg(long)]
    cases: Option<PathBuf>,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

struct Case {
    game: String,
    depth: usize,
    count: String,
}

impl Case {
    fn read(line: &str) -> Result<Case> {
        let (game, counts) = line
            .split_once('\t')
            .ok_or(format!("'{line}' is not a GameString and its counts"))?;
        let (depth, count) = counts.split(',').enumerate().last().unwrap_or_default();
        Ok(Case {
            game: game.into(),
            depth: depth + 1,
            count: count.trim().into(),
        })
    }

    /// Foregone's time in milliseconds. Its reply ends `perft(7) = 181,641,900 in 1204.3 ms`.
    fn ours(&self) -> Result<f64> {
        let mut engine = Command::new(env!("CARGO_BIN_EXE_foregone"));
        let mut engine = engine
            .args(["uhp", "--threads", "1"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        write!(
            engine.stdin.take().ok_or("no pipe")?,
            "newgame {}\nperft {}\n",
            self.game,
            self.depth
        )?;
        let replies = String::from_utf8(engine.wait_with_output()?.stdout)?.replace(',', "");
        let expected = format!("perft({}) = {} in ", self.depth, self.count);
        let time = replies
            .lines()
            .find_map(|line| line.strip_prefix(&expected)?.strip_suffix(" ms"));
        Ok(time
            .ok_or(format!("Foregone does not count {}: {replies}", self.count))?
            .parse()?)
    }

    /// nokamute's time in milliseconds. It prints the depth, the count and a time such as `81.3ms`,
    /// and goes deeper until it is ended.
    fn theirs(&self, peer: &Path) -> Result<f64> {
        let mut engine = Command::new(peer)
            .args(["perft", &self.game])
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(engine.stdout.take().ok_or("no pipe")?)
            .lines()
            .map_while(std::io::Result::ok);
        let line =
            lines.find(|line| line.split_whitespace().next() == Some(&self.depth.to_string()));
        engine.kill()?;
        engine.wait()?;
        let words: Vec<_> = line
            .iter()
            .flat_map(|line| line.split_whitespace())
            .collect();
        assert_eq!(
            words.get(1),
            Some(&self.count.as_str()),
            "nokamute on {}",
            self.game
        );
        let units = [("ns", 1e-6), ("µs", 1e-3), ("ms", 1.0), ("s", 1e3)];
        let time = units.iter().find_map(|(unit, scale)| {
            Some(words.get(2)?.strip_suffix(unit)?.parse::<f64>().ok()? * scale)
        });
        Ok(time.ok_or("nokamute gave no time")?)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut cases = vec![Case::read(START)?];
    if let Some(path) = &options.cases {
        for line in fs::read_to_string(path)?.lines().skip(1) {
            if !line.trim().is_empty() {
                cases.push(Case::read(line)?);
            }
        }
    }
    for case in cases {
        let [ours, theirs] = rounds::measure(options.rounds, || {
            let theirs = options.peer.as_ref().map(|peer| case.theirs(peer));
            Ok([case.ours()?, theirs.unwrap_or(Ok(0.0))?])
        })?;
        let name = case.game.split(';').take(3).collect::<Vec<_>>().join(";");
        println!(
            "{name}, depth {}, {} lines: Foregone took {ours:.1} ms",
            case.depth, case.count
        );
        if options.peer.is_some() {
            println!(
                "  nokamute took {theirs:.1}, which is {:.1} times as long",
                theirs.over(&ours)
            );
        }
    }
    Ok(())
}
