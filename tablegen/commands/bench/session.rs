//! Makes a trial of each case, runs the trials until each has had enough rounds, and prints the
//! results.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    path::Path,
    rc::Rc,
    time::Instant,
};

use foregone_engine::{
    Error, Result,
    rules::{Interruption, text::quote},
};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{
    case::Case,
    comparisons,
    interval::{LEAST_PAIRS, MAX_PAIRS},
    program::{Lab, Program},
    provenance::{Build, Machine},
    reference,
    sheet::Sheet,
    timings::{Timing, Timings},
    trial::{Contender, Trial},
};
use crate::{
    context::Context,
    monitor::Monitor,
    output::{self, Failure},
};

const DEFAULT_RUNS: usize = 7;
/// A case that seems slower than its saved result gets up to this many times its runs.
const SECOND_CHANCES: usize = 5;
/// This many runs give an interval even against a single saved run.
const ALWAYS_ENOUGH_RUNS: usize = 39;
/// With no time limit, a comparison gives a case this long for each contender.
const SECONDS_EACH: f64 = 30.0;

/// One run of `bench`.
pub struct Session<'a> {
    pub context: &'a Context,
    pub monitor: &'a Monitor,
    pub runs: Option<usize>,
    pub precision: f64,
    pub markdown: bool,
    pub svg: Option<&'a Path>,
    pub threads: Vec<usize>,
    pub machine: Machine,
    pub this: Rc<Program>,
    pub lab: Lab<'a>,
}

/// What `--against` and `--vary` do.
impl Session<'_> {
    pub fn compare_builds(&self, cases: &[Case], other: &Path) -> Result<u8> {
        let other = Rc::new(Program::other(other, &self.lab)?);
        let mut notes = self.notes();
        notes.insert(1, format!("the other build: {}", other.build));
        let builds = [("the other build", &other), ("this build", &self.this)];
        self.compare(cases, notes, &|case, threads| {
            let contender = |(label, program): (&str, _)| {
                Contender::new(label.into(), program, threads, case.clone())
            };
            Ok(builds.map(contender).into())
        })
    }

    /// Each variant is a list of `NAME=VALUE`.
    pub fn compare_settings(&self, cases: &[Case], variants: &[Vec<String>]) -> Result<u8> {
        self.compare(cases, self.notes(), &|case, threads| {
            let mut contenders = Vec::new();
            for settings in variants {
                let label = settings.join(" ");
                let case = case.with_settings(settings)?;
                contenders.push(Contender::new(label, &self.this, threads, case));
            }
            Ok(contenders)
        })
    }

    /// `contenders` gives those of a case on a number of threads.
    fn compare(
        &self,
        cases: &[Case],
        notes: Vec<String>,
        contenders: &dyn Fn(&Case, usize) -> Result<Vec<Contender>>,
    ) -> Result<u8> {
        let mut trials = Vec::new();
        for case in cases {
            for &threads in self.threads_for(case) {
                trials.push(Trial::new(&case.name, contenders(case, threads)?));
            }
        }
        let ended = self.take_turns(&mut trials, &mut |_, trial| self.is_settled(trial));

        let comparisons = comparisons::of(&trials, &self.machine);
        if self.context.shared.json {
            for comparison in &comparisons {
                output::json(comparison)?;
            }
        }
        if !comparisons.is_empty() {
            let svg = || comparisons::svg(&comparisons, &notes);
            self.present(&comparisons::sheet(&comparisons, notes.clone()), &svg)?;
        }
        if let Err(disagreement) = check_answers(&trials) {
            // The JSON has said so already, in the object of its case.
            output::error(&disagreement.to_string());
            return Ok(disagreement.code());
        }
        // The time limit is one of the usual ends of a comparison.
        let is_timed_out = ended == Err(Error::Stopped(Interruption::TimeLimit));
        if !is_timed_out || trials.iter().any(|trial| trial.rounds() == 0) {
            ended?;
        }
        if trials.iter().any(|trial| trial.rounds() < LEAST_PAIRS) {
            let note = format!("an interval needs at least {LEAST_PAIRS} runs of each side");
            self.context.note(&note);
        }
        Ok(0)
    }

    fn is_settled(&self, trial: &Trial) -> bool {
        if let Some(runs) = self.runs {
            return trial.rounds() >= runs;
        }
        let baseline = &trial.contenders[0];
        let is_tight = |it: &Contender| it.speedup_over(baseline).is_tight(self.precision);
        // The least number of pairs gives an interval too wide to be of much use.
        let is_out_of_time = self.context.shared.time_limit.is_none()
            && trial.rounds() >= LEAST_PAIRS + 3
            && trial.seconds >= SECONDS_EACH * trial.contenders.len() as f64;
        is_out_of_time || trial.rounds() >= MAX_PAIRS || trial.contenders[1..].iter().all(is_tight)
    }
}

/// What `bench` does with one build alone.
impl Session<'_> {
    pub fn time(&self, cases: &[Case], saved: Option<&Path>) -> Result<u8> {
        let mut trials = Vec::new();
        for case in cases {
            let contender = |&threads: &usize| {
                let label = format!("--threads {threads}");
                Contender::new(label, &self.this, threads, case.clone())
            };
            let contenders = self.threads_for(case).iter().map(contender).collect();
            trials.push(Trial::new(&case.name, contenders));
        }
        let mut notes = self.notes();
        let old = saved.map(|path| self.saved_timings(path, &trials, &mut notes));
        let old = old.transpose()?;
        let old = old.as_ref();
        let no_references = |trial: &Trial| vec![Vec::new(); trial.contenders.len()];
        let mut references: Vec<_> = trials.iter().map(no_references).collect();
        let mut is_done = |index: usize, trial: &Trial| {
            let references: &mut Vec<Vec<f64>> = &mut references[index];
            for (times, contender) in references.iter_mut().zip(&trial.contenders) {
                times.push(reference::seconds(contender.threads));
            }
            self.has_enough_runs(trial, &|| Timing::of(trial, references, old))
        };
        let ended = self.take_turns(&mut trials, &mut is_done);
        check_answers(&trials)?;

        let mut timings = Timings {
            cases: Vec::new(),
            build: Build::this(),
            machine: Some(self.machine.clone()),
            failure: ended.as_ref().err().map(Failure::of),
        };
        for (trial, references) in trials.iter().zip(&references) {
            if trial.rounds() > 0 {
                timings.cases.extend(Timing::of(trial, references, old));
            }
        }
        if timings.cases.is_empty() {
            return ended.map(|()| 0);
        }
        if self.context.shared.json {
            output::json(&timings)?;
        }
        self.present(&timings.sheet(notes.clone()), &|| timings.svg(&notes))?;
        if let Some(failure) = &timings.failure {
            output::error(&failure.error);
            return Ok(failure.code);
        }
        let mut changes = timings.cases.iter().filter_map(|timing| timing.change);
        Ok(changes.any(|change| change.is_slower()).into())
    }

    /// The results of `--compare`. What the reader should know of them is added to `notes`.
    fn saved_timings(
        &self,
        path: &Path,
        trials: &[Trial],
        notes: &mut Vec<String>,
    ) -> Result<Timings> {
        let old = Timings::read(path)?;
        let is_saved = |trial: &Trial| {
            let mut threads = trial.contenders.iter().map(|contender| contender.threads);
            threads.any(|threads| old.find(&trial.name, threads).is_some())
        };
        if !trials.iter().any(is_saved) {
            return Err(Error::Input(
                "the old results have none of these cases on these numbers of threads".into(),
            ));
        }
        notes.push(match &old.machine {
            None => "the saved results leave out the start and the end of each process".into(),
            Some(machine) if *machine == self.machine => format!("saved results: {}", old.build),
            Some(machine) => format!(
                "saved results: {}, on ANOTHER machine: {machine}",
                old.build
            ),
        });
        Ok(old)
    }

    fn has_enough_runs(&self, trial: &Trial, timings: &dyn Fn() -> Vec<Timing>) -> bool {
        let runs = self.runs.unwrap_or(DEFAULT_RUNS);
        let needs_more = |timing: &Timing| {
            timing.change.is_some_and(|change| {
                let lacks_interval = !change.has_interval() && trial.rounds() < ALWAYS_ENOUGH_RUNS;
                change.seems_slower() && (lacks_interval || trial.rounds() < SECOND_CHANCES * runs)
            })
        };
        trial.rounds() >= runs && !timings().iter().any(needs_more)
    }
}

impl Session<'_> {
    /// A case that names its own number of threads is run on that alone.
    fn threads_for(&self, case: &Case) -> &[usize] {
        match case.timed.option("--threads") {
            Some(_) => &self.threads[..1],
            None => &self.threads,
        }
    }

    /// Gives each trial a round in turn, so that a busy spell of the machine does not fall on one
    /// alone. After each round, `is_done` is asked about the trial, which it gets with its index.
    fn take_turns(
        &self,
        trials: &mut [Trial],
        is_done: &mut dyn FnMut(usize, &Trial) -> bool,
    ) -> Result<()> {
        let mut random = ChaCha8Rng::seed_from_u64(RandomState::new().hash_one(Instant::now()));
        let total = trials.len();
        let mut open: VecDeque<usize> = (0..total).collect();
        self.monitor.watch("bench", || {
            while let Some(index) = open.pop_front() {
                let trial = &mut trials[index];
                let status = format!("{}, round {}", trial.name, trial.rounds() + 1);
                let done = total - 1 - open.len();
                self.lab
                    .progress
                    .advance(status, done as f64 / total as f64);
                trial.run_round(&mut random, &self.lab)?;
                if is_done(index, trial) || trial.disagreement.is_some() {
                    trial.close();
                } else {
                    open.push_back(index);
                }
            }
            Ok(())
        })
    }

    fn notes(&self) -> Vec<String> {
        vec![
            format!("this build: {}", self.this.build),
            format!("machine: {}", self.machine),
        ]
    }

    /// Prints the table unless JSON was asked for, and writes the plot if it was.
    fn present(&self, sheet: &Sheet, svg: &dyn Fn() -> String) -> Result<()> {
        if self.markdown {
            output::line(sheet.markdown())?;
        } else if !self.context.shared.json {
            output::line(sheet.text())?;
        }
        if let Some(path) = self.svg {
            std::fs::write(path, svg()).map_err(|cause| Error::io("write", path, &cause))?;
        }
        Ok(())
    }
}

fn check_answers(trials: &[Trial]) -> Result<()> {
    for trial in trials {
        if let Some(disagreement) = &trial.disagreement {
            let name = quote(&trial.name);
            return Err(Error::Failed(format!("in {name}, {disagreement}")));
        }
    }
    Ok(())
}
