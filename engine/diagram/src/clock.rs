//! Times the phases of a solve. Whatever is outside them is done by one thread, and is reported as
//! the phase `serial`.

use std::time::Instant;

use foregone_core::job::Job;
use parking_lot::Mutex;

const SERIAL: &str = "serial";

/// The clock of one solve. It runs until it is dropped.
pub struct Clock<'a> {
    pub job: &'a Job,
    phase_started: Mutex<Instant>,
}

impl<'a> Clock<'a> {
    pub fn start(job: &'a Job) -> Clock<'a> {
        let phase_started = Instant::now().into();
        Clock { job, phase_started }
    }

    /// Runs work that is shared among the job's threads, as the phase of this name.
    pub fn parallel<T: Send>(&self, name: &'static str, work: impl FnOnce() -> T + Send) -> T {
        self.end_phase(SERIAL);
        let result = self.job.parallel(work);
        self.end_phase(name);
        result
    }

    fn end_phase(&self, name: &str) {
        let mut started = self.phase_started.lock();
        let now = Instant::now();
        self.job.progress().add_time(name, now - *started);
        *started = now;
    }
}

impl Drop for Clock<'_> {
    fn drop(&mut self) {
        self.end_phase(SERIAL);
    }
}
