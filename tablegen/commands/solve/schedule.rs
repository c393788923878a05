//! Runs a batch in one process, in order. A large solve has all the threads and all the memory.
//! Small ones gain little from threads, so neighbours among them run side by side, each on one
//! thread and in an equal share of the memory.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering},
        mpsc,
    },
};

use foregone_engine::{Error, Job, Result, job};

use super::attempt::{Attempt, Runner};
use crate::{commands::batch::Item, system};

/// The least share of the memory budget.
const LEAST_SHARE: u64 = 64 << 20;
/// No solve is small that is planned to take longer than this on one thread.
const MOST_SECONDS: f64 = 60.0;
/// A solve that is this quick is small, even if it takes longer than all its neighbours together.
const FEW_SECONDS: f64 = 0.25;
/// Plans are good to a factor of two. A small solve has that much to spare in memory, and twice
/// that in time.
const SLACK: f64 = 2.0;

/// The stack of a thread that drives a solve: as much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Takes the attempts, in the order of their items.
pub type Sink<'a> = dyn FnMut(&Item, Attempt) -> Result<()> + 'a;

/// Makes one attempt at each item.
pub fn run(runner: &Runner, items: &[&Item], sink: &mut Sink) -> Result<()> {
    let workers = workers(runner, items.len())?;
    let mut rest = items;
    while !rest.is_empty() {
        let seconds = small_neighbours(runner, rest, &workers);
        let (group, later) = rest.split_at(seconds.len().max(1));
        // A solve that would outlast all the others would leave threads idle.
        let longest = (seconds.iter().sum::<f64>() / workers.len().max(1) as f64).max(FEW_SECONDS);
        let mut first = 0;
        for run in seconds.chunk_by(|&a, &b| a <= longest && b <= longest) {
            let run = &group[first..first + run.len()];
            first += run.len();
            match run {
                [item] => sink(item, runner.attempt(item, runner.whole))?,
                _ => run_side_by_side(runner, run, &workers, sink)?,
            }
        }
        for item in &group[first..] {
            sink(item, runner.attempt(item, runner.whole))?;
        }
        rest = later;
    }
    Ok(())
}

/// A job of one thread for each solve that may run at a time. There are none unless there can be
/// two.
fn workers(runner: &Runner, items: usize) -> Result<Vec<Job>> {
    let memory = runner.whole.usable_memory();
    let count = items
        .min(runner.whole.threads())
        .min((memory / LEAST_SHARE) as usize);
    // Peak memory is known only for the whole process, so `--verbose` runs one solve at a time.
    // Under `ulimit`, more threads would take room from every solve.
    if count < 2 || runner.context.shared.verbose || job::address_space_limit().is_some() {
        return Ok(Vec::new());
    }
    let worker = |_| Ok(Job::new(Some(1))?.with_memory(memory / count as u64));
    (0..count).map(worker).collect()
}

/// The planned seconds of the first items, for as long as they are small and all differ.
fn small_neighbours(runner: &Runner, items: &[&Item], workers: &[Job]) -> Vec<f64> {
    let Some(worker) = workers.first() else {
        return Vec::new();
    };
    let mut files = HashSet::new();
    let seconds_if_small = |item: &&Item| {
        let target = item.target.as_ref().ok()?;
        let options = &item.options;
        let has_own_resources = options.threads.is_some() || options.memory.is_some();
        if has_own_resources
            || runner.whole.check_stopped().is_err()
            || !files.insert(target.label.file_name())
        {
            return None;
        }
        let job = item.job(runner.context, worker).ok()?;
        let plan = target.game.plan(&target.label, &job).ok()?;
        let limit = options.limit.each_limit;
        let is_small = !plan.rough
            && plan.seconds <= MOST_SECONDS
            && limit.is_none_or(|limit| 2.0 * SLACK * plan.seconds <= limit.as_secs_f64())
            && SLACK * plan.memory <= job.memory() as f64;
        is_small.then_some(plan.seconds)
    };
    items.iter().map_while(seconds_if_small).collect()
}

/// A solve that outgrows its share is run again by itself once the others have ended, and resumes
/// from its checkpoint.
fn run_side_by_side(
    runner: &Runner,
    items: &[&Item],
    workers: &[Job],
    sink: &mut Sink,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let is_abandoned = AtomicBool::new(false);
    let mut waiting = BTreeMap::new();
    let mut reported = 0;
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for worker in workers.iter().take(items.len()) {
            let sender = sender.clone();
            let next = &next;
            let is_abandoned = &is_abandoned;
            let work = move || {
                while !is_abandoned.load(Ordering::Relaxed) {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    let attempt = attempt_on_worker(runner, item, worker);
                    if !is_out_of_room(&attempt) {
                        let _ = sender.send((index, attempt));
                    }
                }
            };
            // What no thread takes is run afterwards.
            let _ = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work);
        }
        drop(sender);
        for (index, attempt) in receiver {
            waiting.insert(index, attempt);
            while let Some(attempt) = waiting.remove(&reported) {
                sink(items[reported], attempt)
                    .inspect_err(|_| is_abandoned.store(true, Ordering::Relaxed))?;
                reported += 1;
            }
        }
        Ok(())
    })?;
    for (index, item) in items.iter().enumerate().skip(reported) {
        let attempt = waiting.remove(&index);
        sink(
            item,
            attempt.unwrap_or_else(|| runner.attempt(item, runner.whole)),
        )?;
    }
    Ok(())
}

/// The process's CPU time includes that of the other solves, so this takes that of two threads: the
/// one that drives the solve, and the worker's.
fn attempt_on_worker(runner: &Runner, item: &Item, worker: &Job) -> Attempt {
    let cpu_time = || system::thread_cpu_time() + worker.parallel(system::thread_cpu_time);
    let before = cpu_time();
    let mut attempt = runner.attempt(item, worker);
    attempt.usage.cpu_seconds = (cpu_time() - before).as_secs_f64();
    attempt
}

fn is_out_of_room(attempt: &Attempt) -> bool {
    let built = attempt.built.as_ref();
    built.is_err_and(|error| matches!(error.root(), Error::Exhausted(_)))
}
