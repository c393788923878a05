//! Runs the solve of one item of a batch.

use std::{collections::BTreeMap, time::Instant};

use foregone_engine::{
    Error, Job, Result,
    rules::{Advice, Interruption},
};
use serde::{Deserialize, Serialize};

use crate::{
    commands::{batch::Item, plan},
    context::Context,
    monitor::Monitor,
    usage::{Meter, UsageReport},
};

/// How one solve went. It may be sent from one rank to another.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    /// Whether the table was built now.
    pub built: Result<bool>,
    /// It is false if the batch had been stopped before its turn.
    pub was_started: bool,
    pub seconds: f64,
    pub work: BTreeMap<String, u64>,
    pub usage: UsageReport,
    pub notes: Vec<String>,
}

impl Attempt {
    fn of(built: Result<bool>) -> Attempt {
        Attempt {
            built,
            was_started: true,
            seconds: 0.0,
            work: BTreeMap::new(),
            usage: UsageReport::default(),
            notes: Vec::new(),
        }
    }
}

/// Runs the items of a batch, under one monitor.
pub struct Runner<'a> {
    pub context: &'a Context,
    /// All the threads and the memory of this process. It is stopped when the batch is.
    pub whole: &'a Job,
    monitor: Monitor,
}

impl<'a> Runner<'a> {
    pub fn start(context: &'a Context) -> Result<Runner<'a>> {
        let whole = context.job()?;
        Ok(Runner {
            context,
            whole,
            monitor: context.monitor(whole.progress()).catch_signals()?,
        })
    }

    /// Runs an item in this process, with the threads and the memory of `resources`.
    pub fn attempt(&self, item: &Item, resources: &Job) -> Attempt {
        item.job(self.context, resources)
            .and_then(|job| self.attempt_on(item, &job))
            .unwrap_or_else(|error| Attempt::of(Err(error)))
    }

    /// Every rank must call this for the same items in the same order.
    pub fn attempt_on_all_ranks(&self, item: &Item) -> Result<Attempt> {
        let peers = self.context.ranks.as_ref().map(|ranks| ranks.peers());
        self.attempt_on(item, &item.job(self.context, self.whole)?.with_peers(peers))
    }

    /// It fails only if the ranks cannot talk to each other.
    fn attempt_on(&self, item: &Item, job: &Job) -> Result<Attempt> {
        let stops = job.share(self.whole.check_stopped())?;
        if let Some(stop) = stops.into_iter().find_map(Result::err) {
            return Ok(Attempt {
                was_started: false,
                ..Attempt::of(Err(stop))
            });
        }
        let limit = item.options.limit.each_limit;
        self.monitor
            .watch_item(&item.name, limit, job, |job| self.measure(item, job))
    }

    /// Solves an item on all the ranks of `job`, and adds up their work.
    fn measure(&self, item: &Item, job: &Job) -> Result<Attempt> {
        let started = Instant::now();
        let meter = Meter::start();
        let built = self.solve(item, job);
        let mut attempt = Attempt::of(built.map_err(|error| self.blame_limit(item, error)));
        let mut own_work = Vec::new();
        for (what, amount) in job.progress().take_work() {
            own_work.push((what.to_string(), amount));
        }
        for (work, usage) in job.share((own_work, meter.finish(job.progress())))? {
            for (what, amount) in work {
                *attempt.work.entry(what).or_default() += amount;
            }
            attempt.usage.add(&usage);
        }
        attempt.seconds = started.elapsed().as_secs_f64();
        // The monitor prints the notes as they come, but not those of the other ranks.
        if self.context.shared.quiet {
            attempt.notes = job.progress().take_notes();
        }
        Ok(attempt)
    }

    /// Names the option that has stopped an item, if the batch goes on.
    fn blame_limit(&self, item: &Item, error: Error) -> Error {
        let is_own_limit = *error.root() == Error::Stopped(Interruption::TimeLimit)
            && item.options.limit.each_limit.is_some()
            && self.whole.check_stopped().is_ok();
        if is_own_limit {
            error.advised(Advice::Raise("each-limit".into()))
        } else {
            error
        }
    }

    /// Returns whether the table was built now.
    fn solve(&self, item: &Item, job: &Job) -> Result<bool> {
        // The ranks start only if all of them can.
        for verdict in job.share(self.check_may_start(item, job))? {
            verdict?;
        }
        let target = item.target.as_ref().map_err(Error::clone)?;
        let folder = &self.context.folder;
        let solved = if item.options.force {
            folder.solve_again(&target.game, &target.label, job)?
        } else {
            folder.solve(&target.game, &target.label, job)?
        };
        Ok(solved.built)
    }

    fn check_may_start(&self, item: &Item, job: &Job) -> Result<()> {
        let target = item.target.as_ref().map_err(Error::clone)?;
        let options = &item.options;
        let is_needed = !self.context.folder.holds(&target.game, &target.label)? || options.force;
        if is_needed
            && !options.ignore_plan
            && let Some(refusal) =
                plan::refusal(self.context, target, &options.scope.options(), job)?
        {
            return Err(refusal);
        }
        Ok(())
    }
}
