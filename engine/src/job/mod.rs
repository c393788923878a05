//! What any long run needs: threads, a memory budget, progress, stopping, checkpoints and peers.

mod checkpoint;
mod machine;
mod peers;
mod task;
mod watch;

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

pub use machine::{default_memory, free_disk};
pub use peers::Peers;
pub(crate) use peers::{decode, encode};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use serde::Serialize;
pub(crate) use task::Task;
pub use watch::{Progress, Watch};

use crate::rules::{Error, Result};

/// The most threads that a job may have.
pub const MAX_THREADS: usize = 1024;
/// The program, its stacks and the allocator's slack: resident memory that no solver controls.
pub(crate) const OVERHEAD_BYTES: u64 = 20 << 20;
/// Diagram operations recurse once for each letter of a word. Only the pages that they touch are resident.
const STACK_BYTES: usize = 256 << 20;

/// The resources of a run, and the means to watch and stop it. One job can serve many solves, one at a time.
#[derive(Clone)]
pub struct Job {
    pool: Arc<ThreadPool>,
    memory: u64,
    pub(crate) checkpoint_every: Duration,
    watch: Arc<Watch>,
    peers: Option<Arc<dyn Peers>>,
}

impl Job {
    /// A job on so many threads, or one for each core, with the default memory budget and a checkpoint every 10 minutes.
    pub fn new(threads: Option<usize>) -> Result<Job> {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Input(format!("the number of threads must be from 1 to {MAX_THREADS}, not {threads}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))?;
        let checkpoint_every = Duration::from_secs(600);
        Ok(Job { pool: pool.into(), memory: default_memory(), checkpoint_every, watch: Arc::default(), peers: None })
    }

    /// Sets the most bytes that the process may hold resident.
    #[must_use]
    pub fn with_memory(self, memory: u64) -> Job {
        Job { memory, ..self }
    }

    /// Sets how often a solve saves its work.
    #[must_use]
    pub fn with_checkpoints_every(self, checkpoint_every: Duration) -> Job {
        Job { checkpoint_every, ..self }
    }

    /// Reports to `watch`, and stops when it says so.
    #[must_use]
    pub fn with_watch(self, watch: Arc<Watch>) -> Job {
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

    /// The memory budget in bytes.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// The job's progress and its stop switch.
    pub fn watch(&self) -> &Arc<Watch> {
        &self.watch
    }

    /// Runs `work` so that rayon's parallel calls inside it use this job's threads.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Does `work` on each item as a task of its own, and returns the results in order, or the first failure.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        self.each(slots.len(), &|place| {
            let (item, result) = &mut *slots[place].lock().unwrap_or_else(PoisonError::into_inner);
            item.take().map(&work).transpose().map(|done| *result = done)
        })?;
        Ok(slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect())
    }

    /// Does `work` for each number below `count`. It is not generic, so rayon's loop is compiled only once.
    pub(crate) fn each(&self, count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        match count {
            1 => work(0),
            _ => self.pool.install(|| (0..count).into_par_iter().with_max_len(1 + count / 4096).try_for_each(work)),
        }
    }

    /// The bytes that a solver may allocate.
    pub(crate) fn usable_memory(&self) -> u64 {
        let transport = if self.peers.is_some() { OVERHEAD_BYTES } else { 0 };
        self.memory.saturating_sub(OVERHEAD_BYTES + transport + ((self.threads() as u64) << 21))
    }

    /// The error for work that needs more memory than the budget.
    pub(crate) fn out_of_memory(&self, what: &str) -> Error {
        let budget = bytesize::ByteSize(self.memory);
        Error::Exhausted(format!("out of memory: {what} cannot fit in {budget}; raise --memory"))
    }
}

/// The sum of `work` over the numbers below `count`, on the threads of the job that this is running on.
pub(crate) fn sum(count: usize, work: &(dyn Fn(usize) -> Result<u64> + Sync)) -> Result<u64> {
    (0..count).into_par_iter().map(work).sum()
}

/// An estimate of what a solve needs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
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
