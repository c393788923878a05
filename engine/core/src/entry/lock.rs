//! The lock that keeps two writers of one file apart, on one machine or on several.

use std::{fs, path::Path, sync::Arc};

use crate::{
    job::{Job, Lease},
    rules::{Error, Result},
};

/// The right to build one table. It passes to the next process when this one ends, however that
/// happens.
pub struct Lock {
    /// Whether another process held it first.
    pub waited: bool,
    _lease: Arc<Lease>,
}

impl Lock {
    /// Waits for the lock, unless the job is told to stop. If the lock is lost later, the job's
    /// solves write no more.
    pub fn take(table: &Path, job: &Job) -> Result<Lock> {
        let path = table.with_extension("lock");
        if let Some(folder) = table.parent() {
            fs::create_dir_all(folder).map_err(|cause| Error::io("create", &path, &cause))?;
        }
        let mut waited = false;
        let mut on_wait = || {
            if !waited {
                job.progress()
                    .note(format!("waiting for another solve of {}", table.display()));
            }
            waited = true;
        };
        let lease = Arc::new(Lease::take(&path, job.progress(), &mut on_wait)?);
        job.progress().depend_on(&lease);
        Ok(Lock {
            waited,
            _lease: lease,
        })
    }
}
