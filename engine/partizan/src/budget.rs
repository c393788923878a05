//! A count of the memory that tables have taken.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foregone_core::{
    job::Job,
    rules::{Error, Result},
};

/// So many bytes, which threads take and never give back.
pub struct Budget {
    left: AtomicU64,
    exhausted: Error,
}

impl Budget {
    /// The job, if there is one, words the error.
    pub fn new(bytes: u64, job: Option<&Job>) -> Budget {
        let exhausted = match job {
            Some(job) => job.out_of_memory("the values"),
            None => Error::out_of_memory("the values do not fit"),
        };
        Budget {
            left: bytes.into(),
            exhausted,
        }
    }

    pub fn take(&self, bytes: usize) -> Result<()> {
        let rest = |left: u64| left.checked_sub(bytes as u64);
        match self.left.fetch_update(Relaxed, Relaxed, rest) {
            Ok(_) => Ok(()),
            Err(_) => Err(self.exhausted.clone()),
        }
    }
}
