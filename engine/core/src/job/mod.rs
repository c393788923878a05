//! What any long run needs: threads, a memory budget, progress, stopping, checkpoints and peers.
//!
//! A generic function is compiled again in every crate that calls it. So the generic functions here
//! are thin shells, which hand their work to a body that takes trait objects.

mod address_space;
mod aligner;
mod checkpoint;
mod collective;
mod joint;
mod layout;
mod lease;
mod machine;
mod peers;
mod progress;
mod settings;
mod system;
mod task;
mod usage;
mod vector;

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use serde::Serialize;

use crate::rules::{Error, Result};
use address_space::Stacks;

pub(crate) use aligner::{Aligner, Stretch};
pub(crate) use checkpoint::Checkpoint;
pub(crate) use joint::JointWriter;
pub use layout::Layout;
pub use lease::Lease;
pub use machine::{default_memory, free_disk};
pub use peers::{Peers, decode, encode};
pub use progress::{Progress, Status};
pub use settings::{Setting, Settings};
pub use system::address_space_limit;
pub use task::Task;
pub use usage::{CacheUse, Phase, PhaseTime, Usage};
pub use vector::vectorised;

/// The most threads that a job may have.
pub const MAX_THREADS: usize = 1024;
/// The program, its stacks and the allocator's slack: resident memory that no solver controls.
pub const OVERHEAD_BYTES: u64 = 20 << 20;

/// The resources of a run, and the means to follow and stop it. One job can serve many solves, one
/// at a time.
///
/// ```
/// use foregone_core::{job::Job, rules::Interruption};
///
/// let job = Job::new(Some(2))?.with_memory(256 << 20);
/// assert_eq!(job.map(1..=3, |n| Ok(n * n))?, [1, 4, 9]);
///
/// job.progress().stop(Interruption::TimeLimit);
/// assert!(job.check_stopped().is_err());
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone)]
pub struct Job {
    pool: Arc<ThreadPool>,
    _stacks: Arc<Stacks>,
    memory: u64,
    pub(crate) checkpoint_every: Duration,
    progress: Arc<Progress>,
    peers: Option<Arc<dyn Peers>>,
    settings: Arc<Settings>,
}

impl Job {
    /// A job on so many threads, or one for each core, with the default memory budget and a
    /// checkpoint every 10 minutes. It has fewer threads if `ulimit` leaves no room for their
    /// stacks.
    pub fn new(threads: Option<usize>) -> Result<Job> {
        let threads = threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Input(format!(
                "the number of threads must be from 1 to {MAX_THREADS}, not {threads}"
            )));
        }
        let stacks = Stacks::reserve(threads);
        let progress = Progress::default();
        if stacks.threads < threads {
            progress.note(format!(
                "ulimit leaves room for {} of {threads} threads",
                stacks.threads
            ));
        }
        let pool = ThreadPoolBuilder::new()
            .num_threads(stacks.threads)
            .stack_size(stacks.bytes_each)
            .build();
        let pool = pool.map_err(|cause| {
            Error::Failed(format!("cannot start {} threads: {cause}", stacks.threads))
        })?;
        Ok(Job {
            pool: pool.into(),
            _stacks: stacks.into(),
            memory: default_memory(),
            checkpoint_every: Duration::from_secs(600),
            progress: progress.into(),
            peers: None,
            settings: Arc::default(),
        })
    }

    /// Sets the most bytes that the process may hold resident.
    #[must_use]
    pub fn with_memory(self, memory: u64) -> Job {
        Job { memory, ..self }
    }

    /// Sets how often a solve saves its work.
    #[must_use]
    pub fn with_checkpoints_every(self, checkpoint_every: Duration) -> Job {
        Job {
            checkpoint_every,
            ..self
        }
    }

    /// Reports to `progress`, and stops when it says so.
    #[must_use]
    pub fn with_progress(self, progress: Arc<Progress>) -> Job {
        Job { progress, ..self }
    }

    /// Shares each solve with other processes, which must all ask for the same solves in the same
    /// order.
    #[must_use]
    pub fn with_peers(self, peers: Option<Arc<dyn Peers>>) -> Job {
        Job { peers, ..self }
    }

    /// Chooses values for the settings of its solvers and searches.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Job {
        let settings = settings.into();
        Job { settings, ..self }
    }

    /// The values that were chosen for settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The memory budget in bytes: what was set, or less if `ulimit -v` or `ulimit -d` leaves less.
    pub fn memory(&self) -> u64 {
        self.memory
            .min(address_space::most_memory().unwrap_or(u64::MAX))
    }

    /// The job's progress and its stop switch.
    #[inline]
    pub fn progress(&self) -> &Arc<Progress> {
        &self.progress
    }

    /// Fails with [`Error::Stopped`] once the job has been told to stop.
    #[inline]
    pub fn check_stopped(&self) -> Result<()> {
        self.progress.check()
    }

    /// Runs `work` so that rayon's parallel calls inside it use this job's threads.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let mut work = Some(work);
        let mut result = None;
        self.install(&mut || result = work.take().map(|work| work()));
        result.expect("the pool runs the work once")
    }

    fn install(&self, work: &mut (dyn FnMut() + Send)) {
        self.pool.install(work);
    }

    /// Does `work` on each item as a task of its own, and returns the results in order, or the
    /// first failure.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut calls = Vec::new();
        for item in items {
            calls.push(Call {
                work: &work,
                item: Some(item),
                result: None,
            });
        }
        self.map_calls(calls)
    }

    /// The part of [`Job::map`] that depends only on the types of the items and the results.
    fn map_calls<T: Send, R: Send>(&self, mut calls: Vec<Call<T, R>>) -> Result<Vec<R>> {
        self.run_all(&mut calls.iter_mut().map(|call| call as &mut dyn Run))?;
        let mut results = Vec::with_capacity(calls.len());
        for call in &mut calls {
            if let Some(result) = call.result.take() {
                results.push(result);
            }
        }
        Ok(results)
    }

    fn run_all(&self, calls: &mut dyn Iterator<Item = &mut dyn Run>) -> Result<()> {
        let calls: Vec<_> = calls.map(Mutex::new).collect();
        self.each(calls.len(), &|index| calls[index].lock().run())
    }

    /// Does `work` for each number below `count`. It is not generic, so rayon's loop is compiled
    /// only once. Work that cannot be shared is done on the calling thread, so work that needs a
    /// deep stack must be inside [`Job::parallel`].
    pub fn each(&self, count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        // A rank does little between exchanges. Waking its one thread for that would keep the other
        // ranks waiting.
        let is_lone_thread_of_rank = self.peers.is_some() && self.threads() == 1;
        if count == 1 || is_lone_thread_of_rank {
            return (0..count).try_for_each(work);
        }
        let numbers = (0..count).into_par_iter().with_max_len(1 + count / 4096);
        self.pool.install(|| numbers.try_for_each(work))
    }

    /// The part of the budget that no solver controls.
    pub fn overhead(&self) -> u64 {
        let transport = if self.peers.is_some() {
            OVERHEAD_BYTES
        } else {
            0
        };
        OVERHEAD_BYTES + transport + ((self.threads() as u64) << 21)
    }

    /// The bytes that a solver may allocate.
    pub fn usable_memory(&self) -> u64 {
        self.memory().saturating_sub(self.overhead())
    }

    /// An empty list with room for so many items. It is for loading a checkpoint, whose map may
    /// have taken that room.
    pub fn allocate<T>(&self, capacity: usize, what: &str) -> Result<Vec<T>> {
        let mut list = Vec::new();
        list.try_reserve_exact(capacity)
            .map_err(|_| self.out_of_memory(what))?;
        Ok(list)
    }

    /// The error for work that needs more memory than the budget.
    pub fn out_of_memory(&self, what: &str) -> Error {
        let budget = self.memory();
        let is_limited =
            address_space::most_memory().is_some_and(|most| most < budget + OVERHEAD_BYTES);
        let cause = format!("{what} cannot fit in {}", bytesize::ByteSize(budget));
        if is_limited {
            Error::Exhausted(format!(
                "out of memory: {cause}; raise the limit of ulimit -v or -d"
            ))
        } else {
            Error::out_of_memory(cause)
        }
    }
}

/// One item of [`Job::map`], and then its result.
struct Call<'a, T, R> {
    work: &'a (dyn Fn(T) -> Result<R> + Sync),
    item: Option<T>,
    result: Option<R>,
}

/// A [`Call`] with its types erased.
trait Run: Send {
    fn run(&mut self) -> Result<()>;
}

impl<T: Send, R: Send> Run for Call<'_, T, R> {
    fn run(&mut self) -> Result<()> {
        if let Some(item) = self.item.take() {
            self.result = Some((self.work)(item)?);
        }
        Ok(())
    }
}

/// The sum of `work` over the numbers below `count`, on the threads of the job that this is running
/// on.
pub fn sum(count: usize, work: &(dyn Fn(usize) -> Result<u64> + Sync)) -> Result<u64> {
    (0..count).into_par_iter().map(work).sum()
}

/// An estimate of what a solve needs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Plan {
    /// Peak resident bytes, within the budget if the solve can keep to it.
    pub memory: f64,
    /// The smallest budget that it can finish in.
    pub least_memory: f64,
    /// Peak bytes on disk: the table, and work that is spilled.
    pub disk: f64,
    /// Wall time on the job's threads.
    pub seconds: f64,
    /// The figures are a guess from little evidence, so a solve is never refused because of them.
    pub rough: bool,
}
