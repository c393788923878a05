//! `solve`: builds tables.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use clap::Args;
use foregone_engine::{
    Answer, Book, Detail, Error, Job, Result, Table,
    rules::{Label, text::grouped},
};
use serde::{Deserialize, Serialize};

use super::{
    plan::{self, Target},
    stats,
    tables::Description,
};
use crate::{
    arguments::{self, EachLimit, Scope, Tuning},
    context::Context,
    monitor::Monitor,
    output::{self, Failure, Subject},
    table_cache::is_not_covered,
    wording,
};

/// Build the complete table of each game
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone solve hex:5 pawns:1..12 bridge:13
  foregone solve hex:4 --method sweep --distance
  foregone solve pawns:8x8 --pieces 4
  foregone solve hex:7x6 --memory 16G --time-limit 2h

A solve that is stopped keeps its work, and the same command resumes it.")]
pub struct Solve {
    /// The games, as in hex:5; a range such as pawns:1..20 is a batch
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    limit: EachLimit,
    /// Build a table again, even if it exists
    #[arg(long)]
    force: bool,
    /// Try a solve that would be refused because of its estimated cost
    #[arg(long)]
    ignore_plan: bool,
    /// How often to save the work
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = arguments::duration)]
    checkpoint_every: Duration,
}

/// How one solve went. It may be sent from one rank to another.
#[derive(Clone, Serialize, Deserialize)]
struct Attempt {
    /// Whether the table was built now.
    built: Result<bool>,
    /// Whether the whole batch had been told to stop by then.
    ends_batch: bool,
    seconds: f64,
    work: BTreeMap<String, u64>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    table: Description,
    positions: Option<String>,
    seconds: f64,
    built: bool,
    work: &'a BTreeMap<String, u64>,
    start: Option<Answer>,
}

/// How the solves of a batch went.
#[derive(Default)]
struct Tally {
    solved: usize,
    already_finished: usize,
    failed: usize,
}

impl Tally {
    fn describe(&self, total: usize) -> String {
        let mut text = format!(
            "{total} tables: {} solved, {} already finished, {} failed",
            self.solved, self.already_finished, self.failed
        );
        let left = total - self.solved - self.already_finished - self.failed;
        if left > 0 {
            text += &format!(", {left} left to do");
        }
        text
    }
}

impl Solve {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let targets = plan::targets(context, &self.games, &self.scope)?;
        let local_job = context
            .job()?
            .clone()
            .with_settings(self.tuning.settings())
            .with_checkpoints_every(self.checkpoint_every);
        let peers = context.ranks.as_ref().map(|ranks| ranks.peers());
        let shared_job = local_job.clone().with_peers(peers);
        let monitor = context.monitor(local_job.progress()).catch_signals()?;

        // The solves that cannot be split among the ranks are dealt out to them, and done first.
        let mut own_attempts = Vec::new();
        for index in dealt_to_this_rank(&targets, &shared_job) {
            let attempt = self.attempt(context, &targets[index], &local_job, &monitor);
            own_attempts.push((index, attempt));
        }
        let all_attempts = shared_job.share(own_attempts)?;
        let mut dealt: BTreeMap<usize, Attempt> = all_attempts.into_iter().flatten().collect();

        let mut tally = Tally::default();
        let mut code = None;
        let mut stopped = false;
        for (index, target) in targets.iter().enumerate() {
            let attempt = match dealt.remove(&index) {
                Some(attempt) => attempt,
                None if stopped => continue,
                None => self.attempt(context, target, &shared_job, &monitor),
            };
            stopped |= attempt.ends_batch && attempt.built.as_ref().is_err_and(is_stop);
            if shared_job.rank() > 0 {
                continue;
            }
            match report(context, target, &attempt) {
                Ok(true) => tally.solved += 1,
                Ok(false) => tally.already_finished += 1,
                Err(error) => {
                    // A stop decides the exit code, so that a scheduler's script can tell that
                    // there is more to do.
                    if stopped || code.is_none() {
                        code = Some(error.code());
                    }
                    if !is_stop(&error) {
                        tally.failed += 1;
                    }
                    print_failure(context, &target.label, error)?;
                }
            }
        }
        if targets.len() > 1 {
            context.note(&tally.describe(targets.len()));
        }
        Ok(code.unwrap_or(0))
    }

    /// Runs one solve on all the ranks of `job`, and adds up their work.
    fn attempt(&self, context: &Context, target: &Target, job: &Job, monitor: &Monitor) -> Attempt {
        let work = |item: &Job| self.attempt_on(context, target, item, job);
        monitor.watch_item(&target.label.game, self.limit.each_limit, job, work)
    }

    fn attempt_on(&self, context: &Context, target: &Target, job: &Job, batch: &Job) -> Attempt {
        let started = Instant::now();
        let built = self.solve(context, target, job);
        let stops = job.share(batch.check_stopped().is_err());
        let mut own_work = Vec::new();
        for (what, amount) in job.progress().take_work() {
            own_work.push((what.to_string(), amount));
        }
        let mut work = BTreeMap::new();
        let all_work = job.share(own_work).unwrap_or_default();
        for (what, amount) in all_work.into_iter().flatten() {
            *work.entry(what).or_default() += amount;
        }
        Attempt {
            built,
            ends_batch: stops.unwrap_or_default().contains(&true),
            seconds: started.elapsed().as_secs_f64(),
            work,
            notes: job.progress().take_notes(),
        }
    }

    /// Returns whether the table was built now.
    fn solve(&self, context: &Context, target: &Target, job: &Job) -> Result<bool> {
        // The ranks start only if all of them can.
        for verdict in job.share(self.check_may_start(context, target, job))? {
            verdict?;
        }
        let Target { game, label } = target;
        let solved = if self.force {
            context.folder.solve_again(game, label, job)?
        } else {
            context.folder.solve(game, label, job)?
        };
        Ok(solved.built)
    }

    fn check_may_start(&self, context: &Context, target: &Target, job: &Job) -> Result<()> {
        job.check_stopped()?;
        let is_needed = !context.folder.holds(&target.game, &target.label)? || self.force;
        if is_needed
            && !self.ignore_plan
            && let Some(refusal) = plan::refusal(context, target, &self.scope.options(), job)?
        {
            return Err(refusal);
        }
        Ok(())
    }
}

/// The indices of the targets that this rank solves alone.
fn dealt_to_this_rank(targets: &[Target], job: &Job) -> Vec<usize> {
    if job.ranks() == 1 {
        return Vec::new();
    }
    (0..targets.len())
        .filter(|&index| !targets[index].game.splits(&targets[index].label))
        .skip(job.rank())
        .step_by(job.ranks())
        .collect()
}

fn is_stop(error: &Error) -> bool {
    matches!(error.root(), Error::Stopped(_))
}

fn print_failure(context: &Context, label: &Label, mut error: Error) -> Result<()> {
    if matches!(error.root(), Error::Stopped(_) | Error::Exhausted(_)) {
        let words = if context.folder.has_saved_work(label) {
            "the work saved so far is kept, and the same command resumes it"
        } else {
            "no work was saved"
        };
        error = wording::advised(error, words.into());
    }
    let failure = Failure::of(&error);
    let game = label.game.clone();
    if failure.error.starts_with(&game) {
        output::error(&failure.error);
    } else {
        output::error(&format!("{game}: {}", failure.error));
    }
    if context.shared.json {
        output::json(&failure.about(Subject::Game { game }))?;
    }
    Ok(())
}

/// Prints an attempt's notes and, if it succeeded, its table. Returns whether that was built now.
fn report(context: &Context, target: &Target, attempt: &Attempt) -> Result<bool> {
    for note in &attempt.notes {
        context.note(note);
    }
    let built = attempt.built.clone()?;
    let Target { game, label } = target;
    let table = Table::open_for(context.folder.path_of(label), label)?;
    let book = game.book(vec![table.clone()])?;
    let start = answer_start(target, &book)?;
    let positions = match book.covered() {
        Ok(covered) => covered.map(|positions| positions.to_string()),
        // A pattern database holds estimates, and no position's result.
        Err(error) if is_not_covered(&error) => Some("0".into()),
        Err(error) => return Err(error),
    };
    if context.shared.json {
        output::json(&Printed {
            table: Description::of(&table),
            positions,
            seconds: attempt.seconds,
            built,
            work: &attempt.work,
            start,
        })?;
        return Ok(built);
    }
    let result = match &start {
        Some(start) => describe_start(start),
        None => describe_contents(context, &book)?,
    };
    let positions = positions.map_or("all".into(), grouped);
    let size = output::size(table.bytes() as f64);
    let time = if built {
        output::time(attempt.seconds)
    } else {
        "already finished".into()
    };
    let path = table.path().display();
    output::line(format!(
        "{label}\n{result}\n  {positions} positions, {size}, {time}\n  {path}"
    ))?;
    Ok(built)
}

/// The answer for the position from which the table starts, if it covers one.
fn answer_start(target: &Target, book: &Book) -> Result<Option<Answer>> {
    let position = match &target.label.from {
        Some(from) => from.as_str(),
        None if target.game.has_start() => "",
        None => return Ok(None),
    };
    match book.lookup(position, Detail::Moves) {
        Ok(answer) => Ok(Some(answer)),
        Err(error) if is_not_covered(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn describe_start(start: &Answer) -> String {
    let moves: Vec<_> = start.winning_moves().collect();
    let moves = if moves.is_empty() {
        "none".into()
    } else {
        output::moves(&moves)
    };
    format!(
        "  {} to move: {}\n  winning moves: {moves}",
        start.to_move, start.verdict
    )
}

/// The statistics of a table that covers no starting position.
fn describe_contents(context: &Context, book: &Book) -> Result<String> {
    // The job may have been told to stop by now, and a finished table should still be reported.
    let job = context.job()?.clone().with_progress(Default::default());
    match book.statistics(&job) {
        Ok((_, statistics)) => Ok(stats::summary(&statistics)),
        Err(error) if is_not_covered(&error) => {
            Ok("  it holds estimates for prove, and no results".into())
        }
        Err(error) => Err(error),
    }
}
