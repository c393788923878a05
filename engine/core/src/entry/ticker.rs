//! Paces the reports of a search that runs on several threads.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

const PROGRESS_MILLISECONDS: u64 = 200;

/// Picks one thread to report progress in each interval.
pub struct Ticker {
    started: Instant,
    ticks: AtomicU64,
}

impl Ticker {
    pub fn new() -> Ticker {
        Ticker {
            started: Instant::now(),
            ticks: AtomicU64::new(0),
        }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        let tick = (now - self.started).as_millis() as u64 / PROGRESS_MILLISECONDS;
        self.ticks.load(Relaxed) < tick && self.ticks.fetch_max(tick, Relaxed) < tick
    }
}
