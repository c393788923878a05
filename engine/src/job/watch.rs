//! The line between a running job and whoever watches it: progress and notes go out, and the order to stop comes in.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::rules::{Error, Interruption, Result};

/// How far a piece of work has come.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub activity: String,
    /// The share of the whole time that has passed, as well as can be told: from 0 to 1.
    pub fraction: f64,
}

/// Shared by a job and its watcher, who polls it from any thread.
#[derive(Debug, Default)]
pub struct Watch {
    stop: OnceLock<Interruption>,
    progress: Mutex<Progress>,
    notes: Mutex<Vec<String>>,
    work: Mutex<BTreeMap<&'static str, u64>>,
    /// Every peer has heard of the current failure.
    failure_known: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    /// Tells the job to save its work and return [`Error::Stopped`]. The first reason stands.
    pub fn stop(&self, why: Interruption) {
        let _ = self.stop.set(why);
    }

    /// Fails once the job has been told to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.stop.get().map_or(Ok(()), |&why| Err(Error::Stopped(why)))
    }

    /// The latest progress.
    pub fn progress(&self) -> Progress {
        lock(&self.progress).clone()
    }

    /// Reports progress.
    pub fn advance(&self, activity: impl Into<String>, fraction: f64) {
        *lock(&self.progress) = Progress { activity: activity.into(), fraction: fraction.clamp(0.0, 1.0) };
    }

    /// Leaves a message for the user, such as that a checkpoint was resumed.
    pub fn note(&self, note: String) {
        lock(&self.notes).push(note);
    }

    /// The messages left since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.notes))
    }

    /// Adds to a count of work done, such as of nodes made.
    pub fn count(&self, what: &'static str, amount: u64) {
        *lock(&self.work).entry(what).or_default() += amount;
    }

    /// The work counted since the last call.
    pub fn take_work(&self) -> BTreeMap<&'static str, u64> {
        std::mem::take(&mut lock(&self.work))
    }

    pub(super) fn set_failure_known(&self, known: bool) -> bool {
        self.failure_known.swap(known, Ordering::Relaxed)
    }
}
