//! Where a job's time went, and how its caches did.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Progress;

/// What solvers and searches have reported of their work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// The time by the clock in each phase, in the order that they first ended.
    pub phases: Vec<PhaseTime>,
    /// The use of each cache.
    pub caches: Vec<CacheUse>,
}

/// The time spent in one phase.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PhaseTime {
    /// What was being done.
    pub name: String,
    /// The time by the clock, over all its spells.
    pub seconds: f64,
}

/// How often one cache was asked, and how often it knew.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CacheUse {
    /// What it holds.
    pub name: String,
    /// The times that it was asked.
    pub probes: u64,
    /// The times that it had the answer.
    pub hits: u64,
}

impl Usage {
    /// Adds time to a phase.
    pub fn add_time(&mut self, name: &str, seconds: f64) {
        match self.phases.iter_mut().find(|phase| phase.name == name) {
            Some(phase) => phase.seconds += seconds,
            None => self.phases.push(PhaseTime {
                name: name.into(),
                seconds,
            }),
        }
    }

    /// Adds probes and hits to a cache.
    pub fn add_probes(&mut self, name: &str, probes: u64, hits: u64) {
        match self.caches.iter_mut().find(|cache| cache.name == name) {
            Some(cache) => {
                cache.probes += probes;
                cache.hits += hits;
            }
            None => self.caches.push(CacheUse {
                name: name.into(),
                probes,
                hits,
            }),
        }
    }
}

/// Times a phase until it is dropped. [`Progress::phase`] starts one.
#[must_use = "the phase ends when this is dropped"]
pub struct Phase<'a> {
    pub(super) progress: &'a Progress,
    pub(super) name: &'static str,
    pub(super) started: Instant,
}

impl Drop for Phase<'_> {
    fn drop(&mut self) {
        let seconds = self.started.elapsed().as_secs_f64();
        self.progress.usage().add_time(self.name, seconds);
    }
}
