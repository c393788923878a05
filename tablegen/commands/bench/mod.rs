//! `bench`: times a fixed suite of solves and lookups.

mod results;
mod suite;

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use foregone_engine::{Error, Folder, Job, Result, job::Progress};

use self::{
    results::{Results, Timing},
    suite::{CASES, Case},
};
use crate::{context::Context, output};

/// A case that looks slower gets up to this many more sets of runs before it is called slower.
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
    /// Compare the times with this earlier output of bench --json
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// How many times to run each case
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Run only the cases whose names contain this text
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    only: String,
}

/// One case on one number of threads, and its times so far.
struct Trial<'a> {
    case: &'a Case,
    job: &'a Job,
    timing: Timing,
}

impl Trial<'_> {
    fn run(&mut self, context: &Context, folder: &Folder, old: Option<&Results>) -> Result<()> {
        let seconds = self.case.run(&context.catalog, folder, self.job)?;
        let work = self.job.progress().take_work().into_iter();
        let work = work.map(|(what, amount)| (what.into(), amount)).collect();
        self.timing.add_run(seconds, work);
        self.timing.change = old.and_then(|old| old.change_to(&self.timing));
        Ok(())
    }
}

impl Bench {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let old = self.compare.as_deref().map(Results::read).transpose()?;
        let jobs = jobs(context)?;
        let mut trials = Vec::new();
        for case in self.cases(context)? {
            for job in &jobs {
                let timing = Timing::new(case.name, job.threads());
                trials.push(Trial { case, job, timing });
            }
        }
        if let Some(old) = &old
            && trials
                .iter()
                .all(|trial| old.change_to(&trial.timing).is_none())
        {
            return Err(Error::Input(
                "the old results have none of these cases on these numbers of threads".into(),
            ));
        }
        let progress = Arc::new(Progress::default());
        context.monitor(&progress).watch("bench", || {
            self.run_trials(context, &mut trials, old.as_ref(), &progress)
        })?;
        let results = Results {
            cases: trials.into_iter().map(|trial| trial.timing).collect(),
        };
        if context.shared.json {
            output::json(&results)?;
        } else {
            output::line(results.describe())?;
        }
        let is_slower = results.cases.iter().any(Timing::is_slower);
        Ok(if is_slower { 1 } else { 0 })
    }

    /// The cases that `--only` asks for, among those whose games are in this build.
    fn cases(&self, context: &Context) -> Result<Vec<&'static Case>> {
        let mut cases: Vec<_> = CASES
            .iter()
            .filter(|case| context.catalog.family_of(case.game()).is_ok())
            .collect();
        if cases.is_empty() {
            return Err(Error::Input(
                "this foregone was built with none of the benchmark's games".into(),
            ));
        }
        let names: Vec<_> = cases.iter().map(|case| case.name).collect();
        cases.retain(|case| case.name.contains(&self.only));
        if cases.is_empty() {
            return Err(Error::Input(format!(
                "no case has that in its name; they are: {}",
                names.join("; ")
            )));
        }
        Ok(cases)
    }

    /// The trials take turns, so that a busy spell of the machine does not fall on one alone.
    fn run_trials(
        &self,
        context: &Context,
        trials: &mut [Trial],
        old: Option<&Results>,
        progress: &Progress,
    ) -> Result<()> {
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::io("create", &std::env::temp_dir(), &cause))?;
        let folder = Folder::new(scratch.path());
        let runs = usize::from(self.runs);
        for round in 0..runs * (1 + SECOND_CHANCES) {
            for trial in trials.iter_mut() {
                progress.check()?;
                progress.advance(trial.case.name, round as f64 / runs as f64);
                if round < runs || trial.timing.is_slower() {
                    trial.run(context, &folder, old)?;
                }
            }
        }
        Ok(())
    }
}

/// A job for each number in `--threads`.
fn jobs(context: &Context) -> Result<Vec<Job>> {
    if context.shared.threads.is_empty() {
        return Ok(vec![context.job_on(None)?]);
    }
    let counts = context.shared.threads.iter();
    counts
        .map(|&threads| context.job_on(Some(threads)))
        .collect()
}
