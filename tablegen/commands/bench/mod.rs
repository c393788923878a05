//! `bench`: times cases, and compares builds or settings.
//!
//! Every run is a process of its own, in an empty folder. This file reads the options and the cases,
//! and [`Session`] runs them.

mod answers;
mod case;
mod child;
mod comparisons;
mod interval;
mod plot;
mod program;
mod provenance;
mod reference;
mod session;
mod sheet;
mod suite;
mod timings;
mod trial;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use clap::Args;
use foregone_engine::{
    Error, Result,
    job::{self, Progress},
    rules::text::quote,
};

use self::{
    case::Case,
    interval::MAX_PAIRS,
    program::{Lab, Program},
    provenance::Machine,
    session::Session,
};
use crate::{arguments, context::Context, output};

/// The most combinations of values that `--vary` takes.
const MAX_VARIANTS: usize = 64;

/// Time solves, searches and lookups, or compare builds or settings
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone bench 'solve hex:5x6' 'prove hex:7 d4' --against ./foregone-before
  foregone bench 'solve hex:5x6' --vary batch=64,256 --markdown
  foregone bench 'lookup hex:5 - < positions.txt'
  foregone bench --threads 1,2,4 --only hex --svg scaling.svg
  foregone bench --json > before.json
  foregone bench --compare before.json

The exit code is 1 if answers differ, or with --compare if a case has become slower.")]
pub struct Bench {
    /// Commands to time, each in quotes: solve, prove or lookup [default: the built-in suite]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Read cases from this file, or from standard input for -: one on each line
    #[arg(long, value_name = "FILE")]
    suite: Vec<PathBuf>,
    /// Run only the cases whose names contain this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Run this build and that one in turns, and check that their answers agree
    #[arg(long, value_name = "PROGRAM", group = "baseline")]
    against: Option<PathBuf>,
    /// Compare values of a setting with the first; separate them by ; if one has a comma
    #[arg(long, value_name = "NAME=A,B", value_parser = arguments::assignment, group = "baseline")]
    vary: Vec<(String, String)>,
    /// Compare the times with this earlier output of bench --json
    #[arg(long, value_name = "OLD.json", group = "baseline")]
    compare: Option<PathBuf>,
    /// How many times to run each case [default: 7; with --against or --vary, until the interval is
    /// tight or the time is up]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
    /// An interval is tight when it reaches this many percent to either side
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = percent)]
    precision: f64,
    /// Print the results as a Markdown table
    #[arg(long)]
    markdown: bool,
    /// Also plot the results in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

/// Parses `2` or `2%` as 0.02.
fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    match text.trim().trim_end_matches('%').trim().parse::<f64>() {
        Ok(percent) if percent > 0.0 && percent <= 100.0 => Ok(percent / 100.0),
        _ => Err("write a percentage above 0 and up to 100, as in 2 or 0.5"),
    }
}

impl Bench {
    pub fn run(&self, context: &Context) -> Result<u8> {
        self.check_options(context)?;
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::io("create", &std::env::temp_dir(), &cause))?;
        let cases = self.cases(context, scratch.path())?;
        self.check_destination(&cases)?;
        if cfg!(debug_assertions) {
            context.note("this is a debug build; measure one made with cargo build --release");
        }
        let progress = Arc::new(Progress::default());
        let monitor = context.monitor(&progress).catch_signals()?;
        let lab = Lab {
            scratch: scratch.path(),
            memory: context.shared.memory.unwrap_or_else(job::default_memory),
            progress: &progress,
        };
        let machine = Machine::this();
        let session = Session {
            context,
            monitor: &monitor,
            runs: self.runs.map(usize::from),
            precision: self.precision,
            markdown: self.markdown,
            svg: self.svg.as_deref(),
            threads: thread_counts(context, &machine)?,
            machine,
            this: Rc::new(Program::this()?),
            lab,
        };
        if let Some(other) = &self.against {
            session.compare_builds(&cases, other)
        } else if self.vary.is_empty() {
            session.time(&cases, self.compare.as_deref())
        } else {
            session.compare_settings(&cases, &self.variants()?)
        }
    }

    fn check_options(&self, context: &Context) -> Result<()> {
        let is_paired = self.against.is_some() || !self.vary.is_empty();
        let problem = if self.markdown && context.shared.json {
            "give --markdown or --json, not both".into()
        } else if context.ranks.is_some() {
            "bench starts its own processes, so it cannot be run as several MPI ranks".into()
        } else if is_paired && self.runs.is_some_and(|runs| usize::from(runs) > MAX_PAIRS) {
            format!("a comparison has at most {MAX_PAIRS} runs of each side")
        } else {
            return Ok(());
        };
        Err(Error::Input(problem))
    }

    fn check_destination(&self, cases: &[Case]) -> Result<()> {
        let Some(path) = &self.svg else {
            return Ok(());
        };
        let mut inputs: Vec<_> = cases.iter().flat_map(Case::inputs).collect();
        let own_files = self.suite.iter().chain(&self.compare).chain(&self.against);
        inputs.extend(own_files.cloned());
        output::check_destination(path, &inputs)
    }

    /// The cases that `--only` asks for, among the user's or else the built-in ones.
    fn cases(&self, context: &Context, scratch: &Path) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for text in &self.cases {
            cases.push(Case::parse(text, &context.catalog)?);
        }
        for path in &self.suite {
            cases.extend(suite::read(path, &context.catalog)?);
        }
        if cases.is_empty() {
            cases = suite::built_in(&context.catalog, scratch)?;
        }
        let names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
        cases.retain(|case| case.name.contains(self.only.as_deref().unwrap_or_default()));
        if cases.is_empty() {
            return Err(Error::Input(format!(
                "no case has that in its name; they are: {}",
                names.join("; ")
            )));
        }
        Ok(cases)
    }

    /// Every combination of the values of `--vary`, each as a list of `NAME=VALUE`.
    fn variants(&self) -> Result<Vec<Vec<String>>> {
        let mut variants = vec![Vec::new()];
        for (name, list) in &self.vary {
            let separator = if list.contains(';') { ';' } else { ',' };
            let values = list.split(separator).map(str::trim);
            let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
            if values.len() < 2 {
                return Err(Error::Input(format!(
                    "--vary needs two or more values of {}, as in NAME=A,B",
                    quote(name)
                )));
            }
            if variants.len() * values.len() > MAX_VARIANTS {
                return Err(Error::Input(format!(
                    "--vary compares at most {MAX_VARIANTS} combinations of values"
                )));
            }
            let mut longer = Vec::new();
            for variant in &variants {
                for value in &values {
                    longer.push([&variant[..], &[format!("{name}={value}")]].concat());
                }
            }
            variants = longer;
        }
        Ok(variants)
    }
}

fn thread_counts(context: &Context, machine: &Machine) -> Result<Vec<usize>> {
    let most = job::MAX_THREADS;
    match &context.shared.threads[..] {
        [] => Ok(vec![machine.cores.min(most)]),
        counts if counts.iter().all(|count| (1..=most).contains(count)) => Ok(counts.into()),
        _ => Err(Error::Input(format!(
            "the number of threads must be from 1 to {most}"
        ))),
    }
}
