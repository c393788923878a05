//! The options that several commands share, and the parsers of their values.

use std::{ops::RangeInclusive, path::PathBuf, time::Duration};

use clap::{Args, ValueHint};
use foregone_engine::{Options, entry::Keeping, job::Settings};

use crate::log;

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The folder of tables [default: $FOREGONE_DIR, else the platform's data folder]
    #[arg(long, global = true)]
    pub dir: Option<PathBuf>,
    /// How many threads to use; bench takes a list, as in 1,2,4 [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_delimiter = ',')]
    pub threads: Vec<usize>,
    /// The limit on resident memory, as in 512M or 8G [default: three quarters of what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<u64>,
    /// Stop after this long, as in 90s or 2h, and keep the work done so far
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Print JSON, one object per line
    #[arg(long, global = true)]
    pub json: bool,
    /// Do not print progress or notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Print progress, notes and errors as text with times, or as JSON lines; auto gives a terminal
    /// bars, and a log text
    #[arg(
        long,
        global = true,
        value_name = "STYLE",
        default_value = "auto",
        ignore_case = true
    )]
    pub progress: log::Style,
    /// Also say where the time and the memory went
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

/// The options that choose one of a game's tables.
#[derive(Args, Clone)]
pub struct Scope {
    /// The solving method, such as diagram or sweep; an unknown name lists the game's methods
    /// [default: the first that suits the game]
    #[arg(long, value_hint = ValueHint::Other)]
    method: Option<String>,
    /// The table also stores the number of plies to the end of the game
    #[arg(long)]
    distance: bool,
    /// The table covers only the positions that can be reached from this one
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
    /// The table is an opening book, made by search: every position up to this many plies from the
    /// start
    #[arg(long, value_name = "N", conflicts_with = "pieces")]
    plies: Option<u32>,
}

impl Scope {
    /// The same choice, in the engine's terms.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.method = self.method.clone();
        options.distance = self.distance;
        options.from = self.from.clone();
        options.pieces = self.pieces;
        options.plies = self.plies;
        options
    }

    /// These options, with `defaults` for those that were not given.
    pub fn over(&self, defaults: &Scope) -> Scope {
        let limits_positions = self.from.is_some() || self.pieces.is_some() || self.plies.is_some();
        Scope {
            method: self.method.clone().or(defaults.method.clone()),
            distance: self.distance || defaults.distance,
            ..if limits_positions { self } else { defaults }.clone()
        }
    }

    /// Whether any of these options was given.
    pub fn is_given(&self) -> bool {
        self.method.is_some()
            || self.distance
            || self.from.is_some()
            || self.pieces.is_some()
            || self.plies.is_some()
    }
}

/// The option that changes a solver's settings.
#[derive(Args, Clone, Default)]
pub struct Tuning {
    /// Change a setting that affects speed but never a result; `foregone settings GAME` lists them
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub assignments: Vec<(String, String)>,
}

impl Tuning {
    /// The values that were chosen. Of two for one setting, the later stands.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        for (name, value) in &self.assignments {
            settings = settings.with(name, value);
        }
        settings
    }
}

/// The option that limits each item of a batch. [`crate::monitor::Monitor::watch_item`] enforces it.
#[derive(Args, Clone, Copy, Default)]
pub struct EachLimit {
    /// Give up on one item of a batch after this long, keep its work, and go on to the next
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub each_limit: Option<Duration>,
}

/// The option that says how often work is saved.
#[derive(Args)]
pub struct Saving {
    /// How often to save the work
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = duration)]
    pub checkpoint_every: Duration,
}

/// The options of a command that searches, and may keep what it proves.
#[derive(Args)]
pub struct Searching {
    /// Store what is proved as a table, which every command then reads [default: if a position
    /// takes over 10 seconds]
    #[arg(long, overrides_with = "no_keep")]
    keep: bool,
    /// Do not store what is proved, however long it takes
    #[arg(long, overrides_with = "keep")]
    no_keep: bool,
    #[command(flatten)]
    pub saving: Saving,
    #[command(flatten)]
    pub limit: EachLimit,
    #[command(flatten)]
    pub tuning: Tuning,
}

impl Searching {
    /// Which results become a table.
    pub fn keeping(&self) -> Keeping {
        if self.keep {
            Keeping::Always
        } else if self.no_keep {
            Keeping::Never
        } else {
            Keeping::IfSlow
        }
    }
}

/// Parses `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() && !value.trim().is_empty() => {
            Ok((name.trim().into(), value.trim().into()))
        }
        _ => Err("write a setting as NAME=VALUE, as in id-bits=40".into()),
    }
}

/// Parses a size. Units are binary: 8G and 8GB are both 8 GiB.
pub fn bytes(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|cause| format!("{cause}; write a size as 512M or 8G"))
}

/// Parses a length of time, such as `90s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|cause| format!("{cause}; write a time as 90s, 10m or 2h"))
}

/// Parses `A..B`, which includes both ends, or a single number. Either end may be left out.
pub fn range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |digits: &str, default| {
        if digits.is_empty() {
            Ok(default)
        } else {
            digits.trim().parse()
        }
    };
    match (end(first, 0), end(last, u32::MAX)) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write a rising range, as in 4..10".into()),
    }
}
