//! What any long run needs: threads, a memory budget, progress, stopping, checkpoints and peers.

mod address_space;
mod checkpoint;
mod layout;
mod lease;
mod machine;
mod peers;
mod progress;
mod system;
mod task;

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use serde::Serialize;

use crate::rules::{Error, Result};
use address_space::Stacks;

pub use layout::Layout;
pub use lease::Lease;
pub use machine::{default_memory, free_disk};
pub use peers::Peers;
pub use peers::{decode, encode};
pub use progress::{Progress, Status};
pub use system::address_space_limit;
pub use task::Task;

/// The most threads that a job may have.
pub const MAX_THREADS: usize = 1024;
/// The program, its stacks and the allocator's slack: resident memory that no solver controls.
pub const OVERHEAD_BYTES: u64 = 20 << 20;

/// The resources of a run, and the means to watch and stop it. One job can serve many solves, one at a time.
#[derive(Clone)]
pub struct Job {
    pool: Arc<ThreadPool>,
    _stacks: Arc<Stacks>,
    memory: u64,
    pub(crate) checkpoint_every: Duration,
    watch: Arc<Progress>,
    peers: Option<Arc<dyn Peers>>,
}

impl Job {
    /// A job on so many threads, or one for each core, with the default memory budget and a checkpoint every 10 minutes.
    /// It has fewer threads if `ulimit` leaves no room for their stacks.
    pub fn new(threads: Option<usize>) -> Result<Job> {
        let threads = threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Input(format!(
                "the number of threads must be from 1 to {MAX_THREADS}, not {threads}"
            )));
        }
        let stacks = Stacks::reserve(threads);
        let watch = Progress::default();
        if stacks.threads < threads {
            watch.note(format!(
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
            watch: watch.into(),
            peers: None,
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

    /// Reports to `watch`, and stops when it says so.
    #[must_use]
    pub fn with_progress(self, watch: Arc<Progress>) -> Job {
        Job { watch, ..self }
    }

    /// Shares each solve with other processes, which must all ask for the same solves in the same order.
    #[must_use]
    pub fn with_peers(self, peers: Option<Arc<dyn Peers>>) -> Job {
        Job { peers, ..self }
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
    pub fn progress(&self) -> &Arc<Progress> {
        &self.watch
    }

    /// Fails with [`Error::Stopped`] once the job has been told to stop.
    #[inline]
    pub fn check_stopped(&self) -> Result<()> {
        self.watch.check()
    }

    /// Runs `work` so that rayon's parallel calls inside it use this job's threads.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Does `work` on each item as a task of its own, and returns the results in order, or the first failure.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let slots: Vec<_> = items
            .into_iter()
            .map(|item| Mutex::new((Some(item), None)))
            .collect();
        self.each(slots.len(), &|place| {
            let (item, result) = &mut *slots[place].lock().unwrap_or_else(PoisonError::into_inner);
            item.take()
                .map(&work)
                .transpose()
                .map(|done| *result = done)
        })?;
        Ok(slots
            .into_iter()
            .filter_map(|slot| slot.into_inner().ok()?.1)
            .collect())
    }

    /// Does `work` for each number below `count`. It is not generic, so rayon's loop is compiled only once.
    pub fn each(&self, count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        match count {
            1 => work(0),
            _ => self.pool.install(|| {
                (0..count)
                    .into_par_iter()
                    .with_max_len(1 + count / 4096)
                    .try_for_each(work)
            }),
        }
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

    /// An empty list with room for so many items. It is for loading a checkpoint, whose map may have taken that room.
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
        match is_limited {
            true => Error::Exhausted(format!(
                "out of memory: {cause}; raise the limit of ulimit -v or -d"
            )),
            false => Error::out_of_memory(cause),
        }
    }
}

/// The sum of `work` over the numbers below `count`, on the threads of the job that this is running on.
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
    /// The figures are a guess from little evidence, so a solve is not refused on their word.
    pub rough: bool,
}
