//! The channel between a running job and its caller: progress and notes go out, and the request to
//! stop comes in.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use super::usage::{Phase, Usage};
use crate::rules::{Error, Interruption, Result};

/// The file, in a folder of work, that says how much was done at the last checkpoint.
const RECORD: &str = "progress.txt";

/// How far a piece of work has come.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// What is being done.
    pub activity: String,
    /// The share of the whole time that has passed, as well as can be told: from 0 to 1.
    pub fraction: f64,
}

/// A lock on files, which another process may take over.
pub(crate) trait Revocable: Send + Sync {
    /// Fails if the lock has been lost.
    fn check_held(&self) -> Result<()>;
}

/// The progress of a job, and the switch that stops it. The job's caller may poll it from any
/// thread.
#[derive(Debug, Default)]
pub struct Progress {
    stop: OnceLock<Interruption>,
    status: Mutex<Status>,
    notes: Mutex<Vec<String>>,
    work: Mutex<BTreeMap<&'static str, u64>>,
    usage: Mutex<Usage>,
    /// Every peer has heard of the current failure.
    failure_known: AtomicBool,
    /// The leases on the files that the job is writing.
    leases: Mutex<Vec<Weak<dyn Revocable>>>,
}

impl Progress {
    /// Tells the job to save its work and return [`Error::Stopped`]. The first reason stands.
    pub fn stop(&self, why: Interruption) {
        let _ = self.stop.set(why);
    }

    /// Fails once the job has been told to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.stop.get() {
            Some(&why) => Err(Error::Stopped(why)),
            None => Ok(()),
        }
    }

    /// The latest progress.
    pub fn status(&self) -> Status {
        self.status.lock().clone()
    }

    /// Reports progress.
    pub fn advance(&self, activity: impl Into<String>, fraction: f64) {
        self.set_status(activity.into(), fraction);
    }

    fn set_status(&self, activity: String, fraction: f64) {
        let fraction = fraction.clamp(0.0, 1.0);
        *self.status.lock() = Status { activity, fraction };
    }

    /// Writes the fraction done into a folder of work. It is only for estimates, so it is kept out
    /// of the checkpoints, some of which become tables, and a failure to write it is ignored.
    pub(super) fn record(&self, folder: &Path) {
        let fraction = self.status().fraction;
        // A job that is stopped as soon as it resumes has not yet said how far it is.
        if fraction > 0.0 {
            let _ = fs::write(folder.join(RECORD), format!("{fraction:.4}\n"));
        }
    }

    /// The fraction that was done when work was last saved in this folder, if that is known.
    pub(crate) fn recorded(folder: &Path) -> Option<f64> {
        let fraction = fs::read_to_string(folder.join(RECORD)).ok()?.trim().parse();
        fraction.ok().filter(|done| (0.0..=1.0).contains(done))
    }

    /// Leaves a message for the user, such as that a checkpoint was resumed.
    pub fn note(&self, note: String) {
        self.notes.lock().push(note);
    }

    /// The messages left since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// Adds to a count of work done, such as of nodes made.
    pub fn count(&self, what: &'static str, amount: u64) {
        *self.work.lock().entry(what).or_default() += amount;
    }

    /// The work counted since the last call.
    pub fn take_work(&self) -> BTreeMap<&'static str, u64> {
        std::mem::take(&mut self.work.lock())
    }

    /// Starts to time a phase, which lasts until the result is dropped. Phases should not overlap.
    pub fn phase(&self, name: &'static str) -> Phase<'_> {
        Phase {
            progress: self,
            name,
            started: Instant::now(),
        }
    }

    /// Adds time to a phase, for work that times itself.
    pub fn add_time(&self, phase: &str, time: Duration) {
        self.usage().add_time(phase, time.as_secs_f64());
    }

    /// Adds to the counts of a cache. It takes a lock, so count in bulk and call it seldom.
    pub fn count_probes(&self, cache: &str, probes: u64, hits: u64) {
        self.usage().add_probes(cache, probes, hits);
    }

    /// The phases and caches reported since the last call.
    pub fn take_usage(&self) -> Usage {
        std::mem::take(&mut self.usage())
    }

    pub(super) fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock()
    }

    /// Makes [`Progress::check_leases`] look at this lease for as long as it lives.
    pub(crate) fn depend_on(&self, lease: &Arc<impl Revocable + 'static>) {
        let mut leases = self.leases.lock();
        leases.retain(|lease| lease.strong_count() > 0);
        let lease = Arc::downgrade(lease);
        leases.push(lease);
    }

    /// Fails if another process has taken over files that the job is writing.
    pub(super) fn check_leases(&self) -> Result<()> {
        for lease in self.leases.lock().iter().filter_map(Weak::upgrade) {
            lease.check_held()?;
        }
        Ok(())
    }

    /// Records whether every peer has heard of the current failure, and returns the old setting.
    pub(super) fn set_failure_known(&self, known: bool) -> bool {
        self.failure_known.swap(known, Ordering::Relaxed)
    }
}
