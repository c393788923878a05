//! The command line: the options that all commands share, and the forms of their values.

use std::{ffi::OsString, ops::RangeInclusive, path::PathBuf, time::Duration};

use clap::{Args, Parser, ValueHint};
use foregone_engine::{Catalog, Options};

use crate::commands::Command;

/// Solves games completely, and answers from the tables at once.
#[derive(Parser)]
#[command(
    name = "foregone",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  foregone solve hex:5 pawns:1..12 bridge:13
  foregone lookup hex:5 c3 b4
  foregone games

Exit codes: 0 done, 1 other failure, 2 bad usage or input, 3 no table covers it, 4 damaged table, 5 out of time, \
memory or disk, 6 refused before starting, 129, 130 and 143 stopped by a signal."
)]
pub struct Arguments {
    #[command(flatten)]
    pub shared: Shared,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The folder of tables [default: $FOREGONE_DIR, else the platform's data folder]
    #[arg(long, global = true)]
    pub dir: Option<PathBuf>,
    /// How many threads to use; bench takes a list, as in 1,2,4 [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_delimiter = ',')]
    pub threads: Vec<usize>,
    /// The most resident memory, as in 512M or 8G [default: three quarters of what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<u64>,
    /// Stop after this long, as in 90s or 2h, and keep the work
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

/// Which of a game's tables is meant.
#[derive(Args, Clone)]
pub struct Scope {
    /// The method, such as diagram or sweep; a wrong name lists the game's [default: the first that suits it]
    #[arg(long, value_hint = ValueHint::Other)]
    method: Option<String>,
    /// The table also holds plies to the end
    #[arg(long)]
    distance: bool,
    /// The table covers only what follows from this position
    #[arg(
        long,
        value_name = "POSITION",
        conflicts_with = "pieces",
        allow_hyphen_values = true
    )]
    pub from: Option<String>,
    /// The table covers every endgame with at most this many pieces
    #[arg(long, value_name = "N")]
    pieces: Option<u32>,
}

impl Scope {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.method, options.distance) = (self.method.clone(), self.distance);
        (options.from, options.pieces) = (self.from.clone(), self.pieces);
        options
    }

    pub fn is_given(&self) -> bool {
        self.method.is_some() || self.distance || self.from.is_some() || self.pieces.is_some()
    }
}

/// The words of a command line, in the form that the parser needs to read them as they were meant.
pub fn as_meant(typed: impl Iterator<Item = OsString>, catalog: &Catalog) -> Vec<OsString> {
    let is_bare_game = |word: &OsString| {
        word.to_str().is_some_and(|word| {
            word.chars().all(char::is_alphabetic) && catalog.family_of(word).is_ok()
        })
    };
    let mut words: Vec<OsString> = Vec::new();
    for word in typed {
        match (word.to_str(), words.last_mut()) {
            // A move such as ->3,2,5 is no option, and a space before it tells the parser so.
            (Some(arrow), _) if arrow.starts_with("->") => words.push(format!(" {arrow}").into()),
            // A game and its board, as in Hex 5x5, are one name.
            (Some(size), Some(game)) if is_board_size(size) && is_bare_game(game) => {
                game.push(format!(":{size}"))
            }
            _ => words.push(word),
        }
    }
    words
}

/// Whether a word starts with rows and columns, as `5x5` and `4x4+misere` do.
fn is_board_size(word: &str) -> bool {
    let size = word.split([':', '+']).next().unwrap_or_default();
    let sides = size.split_once(['x', 'X', '×']);
    sides.is_some_and(|(rows, columns)| {
        rows.parse::<u32>().is_ok() && columns.parse::<u32>().is_ok()
    })
}

/// The first paragraph of the parser's message, on one line.
pub fn cause_of(misuse: &clap::Error) -> String {
    let message = misuse.to_string();
    let lines = message
        .trim_start_matches("error: ")
        .lines()
        .take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Sizes are binary: 8G and 8GB are both 8 GiB.
fn bytes(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|cause| format!("{cause}; write a size as 512M or 8G"))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|cause| format!("{cause}; write a time as 90s, 10m or 2h"))
}

/// `A..B` includes both ends, either of which may be left out. A lone number is itself.
pub fn range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |digits: &str, open| {
        if digits.is_empty() {
            Ok(open)
        } else {
            digits.trim().parse()
        }
    };
    match (end(first, 0), end(last, u32::MAX)) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write a rising range, as in 4..10".into()),
    }
}
