//! `bench`

mod compare;
mod suite;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use clap::Args;
use foregone_engine::{Error, Folder, Job, Result, job::Progress, rules::text::grouped};
use serde::{Deserialize, Serialize};

use self::{
    compare::Change,
    suite::{CASES, Case},
};
use crate::{context::Context, output};

/// A case that looks slower is run this many times more, at most, before it is called slower.
const SECOND_CHANCES: usize = 4;

/// Time a fixed suite of solves and lookups, and check its answers
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone bench --json > before.json
  foregone bench --compare before.json
  foregone bench --threads 1,2,4 --only hex

With --compare, the exit code is 1 if a case has become slower.")]
pub struct Bench {
    /// Show what has changed since this output of bench --json
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// How many times to run each case
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Run only the cases whose names hold this
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    only: String,
}

#[derive(Serialize, Deserialize)]
struct Results {
    cases: Vec<Timing>,
}

/// One case on one number of threads.
#[derive(Default, Serialize, Deserialize)]
struct Timing {
    name: String,
    threads: usize,
    /// The best of the runs. Noise only ever adds time, so that is the steadiest figure.
    seconds: f64,
    #[serde(default)]
    runs: Vec<f64>,
    /// Counts of the work in the best run. On one thread they are the same every time.
    #[serde(default)]
    work: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    change: Option<Change>,
}

impl Timing {
    fn run(&mut self, case: &Case, context: &Context, folder: &Folder, job: &Job) -> Result<()> {
        let seconds = case.run(&context.catalog, folder, job)?;
        let work = job
            .progress()
            .take_work()
            .into_iter()
            .map(|(what, amount)| (what.into(), amount))
            .collect();
        if self.runs.is_empty() || seconds < self.seconds {
            (self.seconds, self.work) = (seconds, work);
        }
        self.runs.push(seconds);
        Ok(())
    }
}

impl Bench {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let old = self.compare.as_deref().map(compare::read).transpose()?;
        let jobs = match &context.shared.threads[..] {
            [] => vec![context.job_on(None)?],
            threads => threads
                .iter()
                .map(|&threads| context.job_on(Some(threads)))
                .collect::<Result<_>>()?,
        };
        let cases = CASES.iter().filter(|case| case.name.contains(&self.only));
        let timing = |case: &Case, job: &Job| Timing {
            name: case.name.into(),
            threads: job.threads(),
            ..Timing::default()
        };
        let mut trials: Vec<_> = cases
            .flat_map(|case| jobs.iter().map(move |job| (case, job, timing(case, job))))
            .collect();
        if trials.is_empty() {
            let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
            return Err(Error::Input(format!(
                "no case has that in its name; they are: {}",
                names.join("; ")
            )));
        }
        if old.as_ref().is_some_and(|old| {
            trials
                .iter()
                .all(|(_, _, timing)| compare::change(old, timing).is_none())
        }) {
            return Err(Error::Input(
                "the old results have none of these cases on these numbers of threads".into(),
            ));
        }
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::io("create", &std::env::temp_dir(), &cause))?;
        let (folder, runs) = (Folder::new(scratch.path()), usize::from(self.runs));
        // The cases take turns, so that a busy spell of the machine does not fall on one alone.
        let watch = Arc::new(Progress::default());
        context.monitor(&watch).watch("bench", || -> Result<()> {
            for round in 0..runs * (1 + SECOND_CHANCES) {
                for (case, job, timing) in &mut trials {
                    watch.check()?;
                    watch.advance(case.name, round as f64 / runs as f64);
                    if round < runs || timing.change.is_some_and(Change::is_slower) {
                        timing.run(case, context, &folder, job)?;
                        timing.change = old.as_ref().and_then(|old| compare::change(old, timing));
                    }
                }
            }
            Ok(())
        })?;
        let results = Results {
            cases: trials.into_iter().map(|(_, _, timing)| timing).collect(),
        };
        if context.shared.json {
            output::json(&results)
        } else {
            output::line(show(&results.cases))
        }?;
        Ok(results
            .cases
            .iter()
            .any(|timing| timing.change.is_some_and(Change::is_slower))
            .into())
    }
}

fn show(timings: &[Timing]) -> String {
    let row = |timing: &Timing| {
        let first = timings
            .iter()
            .find(|other| other.name == timing.name)
            .unwrap_or(timing);
        let mut runs = timing.runs.clone();
        runs.sort_by(f64::total_cmp);
        let work: Vec<_> = timing
            .work
            .iter()
            .map(|(what, amount)| format!("{} {what}", grouped(amount)))
            .collect();
        vec![
            timing.name.clone(),
            timing.threads.to_string(),
            format!("{:.3}", timing.seconds),
            format!("{:.3}", runs[runs.len() / 2]),
            format!("{:.2}", first.seconds / timing.seconds),
            timing
                .change
                .map_or(String::new(), |change| change.to_string()),
            work.join(", "),
        ]
    };
    let heading = [
        "case",
        "threads",
        "best (s)",
        "median (s)",
        "speed-up",
        "change",
        "work",
    ]
    .map(String::from)
    .to_vec();
    let mut rows: Vec<_> = std::iter::once(heading)
        .chain(timings.iter().map(row))
        .collect();
    let unused = [
        (5, timings.iter().all(|timing| timing.change.is_none())),
        (
            4,
            timings
                .iter()
                .all(|timing| timing.threads == timings[0].threads),
        ),
    ];
    for (column, _) in unused.into_iter().filter(|&(_, unused)| unused) {
        rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }
    output::columns(&rows, "")
}
