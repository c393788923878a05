//! Times the Hex solver beside Benzene's, on one thread each, and checks both programs' answers.
//!
//! `cargo bench --bench benzene -- --peer PATH/TO/mohex [--cases FILE.tsv]...`
//!
//! Both get the same script of protocol commands. Without a peer, only Foregone is timed.

use std::{error::Error, fs, path::PathBuf, process::Command};

use clap::Parser;

/// Black's winning openings on 7x7, up to the centre. The other half of the board is the same,
/// rotated by 180 degrees.
const OPENINGS: &str = concat!("......w", "..w.www", ".wwwww.", "wwww");

#[derive(Parser)]
struct Options {
    /// Benzene's mohex or wolve
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Time these files of known answers, and not the 7x7 openings and data/hex8_hard.tsv
    #[arg(long)]
    cases: Vec<PathBuf>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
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
    fn cases(path: PathBuf) -> Result<Suite, Box<dyn Error>> {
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
    fn time(&self, mut engine: Command) -> Result<f64, Box<dyn Error>> {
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

/// The CPU time of the children that have ended.
#[cfg(unix)]
fn children_seconds() -> Result<f64, Box<dyn Error>> {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1e3)
}

#[cfg(not(unix))]
fn children_seconds() -> Result<f64, Box<dyn Error>> {
    Err("this benchmark needs Unix, as Benzene does".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let hard = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("data/hex8_hard.tsv");
    let mut suites = Vec::new();
    for path in options.cases {
        suites.push(Suite::cases(path)?);
    }
    if suites.is_empty() {
        suites = vec![Suite::openings(), Suite::cases(hard)?];
    }
    for suite in suites {
        let mut foregone = Command::new(env!("CARGO_BIN_EXE_foregone"));
        foregone.args(["htp", "--threads", "1", "--quiet"]);
        let ours = suite.time(foregone)?;
        println!(
            "{}, {} positions: Foregone took {ours:.1} CPU seconds",
            suite.name,
            suite.winners.len()
        );
        if let Some(peer) = &options.peer {
            let mut benzene = Command::new(fs::canonicalize(peer)?);
            benzene.arg("--use-logfile=false");
            let theirs = suite.time(benzene)?;
            println!(
                "  Benzene took {theirs:.1}, which is {:.1} times as long",
                theirs / ours
            );
        }
    }
    Ok(())
}
