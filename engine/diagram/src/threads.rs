//! Shares batches among threads, and counts what each thread does.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{clock::Clock, node_array::PaddedCounter, operation::Halt};

/// A function that answers a batch of requests.
pub type BatchWork<'a, R, A> = dyn Fn(&[R], &mut [A]) -> Result<(), Halt> + Sync + 'a;

/// A count that only one thread writes, and which so needs no atomic addition.
#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    #[inline(always)]
    pub fn add(&self, amount: usize) {
        self.set(self.get() + amount as u64);
    }

    #[inline(always)]
    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    fn set(&self, count: u64) {
        self.0.store(count, Relaxed);
    }
}

/// What one thread has done.
#[repr(align(128))]
#[derive(Default)]
pub struct Counts {
    pub expansions: Count,
    /// For the narrow cache and the wide.
    pub probes: [Count; 2],
    pub hits: [Count; 2],
    /// The batches that had to run one after another to get here: the *critical path*. Where work
    /// is split, only the longer half counts.
    pub dependent_batches: Count,
}

/// The threads that work on one manager.
pub struct Threads<'a> {
    counts: Vec<Counts>,
    /// About how many are at work.
    busy: Box<PaddedCounter>,
    /// Whether any work is split.
    is_split: Box<AtomicBool>,
    clock: &'a Clock<'a>,
}

impl<'a> Threads<'a> {
    pub fn new(clock: &'a Clock<'a>) -> Threads<'a> {
        Threads {
            counts: (0..clock.job.threads())
                .map(|_| Counts::default())
                .collect(),
            busy: Box::new(PaddedCounter(1.into())),
            is_split: Box::default(),
            clock,
        }
    }

    /// The counts of the thread that calls this.
    #[inline]
    pub fn own_counts(&self) -> &Counts {
        let thread = rayon::current_thread_index().and_then(|thread| self.counts.get(thread));
        thread.unwrap_or(&self.counts[0])
    }

    /// The sum of one count over the threads.
    pub fn total(&self, count: impl Fn(&Counts) -> &Count) -> u64 {
        self.counts.iter().map(|counts| count(counts).get()).sum()
    }

    /// Whether some thread is idle, and this one has no work on offer.
    #[inline]
    pub fn one_needs_work(&self) -> bool {
        self.busy.0.load(Relaxed) < self.counts.len()
            && rayon_core::current_thread_has_pending_tasks() == Some(false)
    }

    /// Offers half of a batch to another thread.
    pub fn split<R: Sync, A: Send>(
        &self,
        requests: &[R],
        answers: &mut [A],
        work: &BatchWork<R, A>,
    ) -> Result<(), Halt> {
        let (first, second) = requests.split_at(requests.len() / 2);
        let (first_answers, second_answers) = answers.split_at_mut(first.len());
        self.both(&mut || work(first, first_answers), &mut || {
            work(second, second_answers)
        })
    }

    fn both(&self, first: Half, second: Half) -> Result<(), Halt> {
        if self.is_split.load(Relaxed) {
            return self.join(first, second);
        }
        self.is_split.store(true, Relaxed);
        let result = self.clock.parallel("solving", || self.join(first, second));
        self.is_split.store(false, Relaxed);
        result
    }

    /// Runs two halves, and keeps count of the threads that are at work.
    fn join(&self, first: Half, second: Half) -> Result<(), Halt> {
        let busy = &self.busy.0;
        let is_stolen = AtomicBool::new(false);
        let mut waits = false;
        let do_first = |_| {
            let result = self.measure(first);
            // If another thread has the second half, this one is idle until that is done.
            waits = is_stolen.load(Relaxed);
            if waits {
                busy.fetch_sub(1, Relaxed);
            }
            result
        };
        let do_second = |context: rayon::FnContext| {
            if !context.migrated() {
                return self.measure(second);
            }
            is_stolen.store(true, Relaxed);
            busy.fetch_add(1, Relaxed);
            let result = self.measure(second);
            busy.fetch_sub(1, Relaxed);
            result
        };
        let (first_path, second_path) = rayon::join_context(do_first, do_second);
        if waits {
            busy.fetch_add(1, Relaxed);
        }
        let longer = first_path?.max(second_path?);
        self.own_counts().dependent_batches.add(longer as usize);
        Ok(())
    }

    /// Runs one half, and returns its critical path without adding it to this thread's.
    fn measure(&self, half: Half) -> Result<u64, Halt> {
        let path = &self.own_counts().dependent_batches;
        let before = path.get();
        let result = half();
        let length = path.get() - before;
        path.set(before);
        result.map(|()| length)
    }
}

/// One half of a split batch.
type Half<'a> = &'a mut (dyn FnMut() -> Result<(), Halt> + Send);
