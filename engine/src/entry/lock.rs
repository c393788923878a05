//! The lock that keeps two solves of one table apart.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    job::Job,
    rules::{Error, Result},
};

/// The right to build one table. The system releases it when the process ends, however that happens.
pub struct Lock {
    path: PathBuf,
    pub waited: bool,
    _file: File,
}

impl Lock {
    pub fn take(table: &Path, job: &Job) -> Result<Lock> {
        let (path, mut waited) = (table.with_extension("lock"), false);
        let failed = |cause| Error::io("create", &path, &cause);
        table.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        loop {
            let file = File::create(&path).map_err(failed)?;
            match file.try_lock() {
                // The last holder removes the file, so the lock counts only if it is on the file that is there now.
                Ok(()) => {
                    let held = file.try_clone().and_then(same_file::Handle::from_file).map_err(failed)?;
                    if same_file::Handle::from_path(&path).is_ok_and(|current| current == held) {
                        return Ok(Lock { path, waited, _file: file });
                    }
                }
                Err(TryLockError::WouldBlock) => {
                    if !std::mem::replace(&mut waited, true) {
                        job.watch().note(format!("waiting for another solve of {}", table.display()));
                    }
                    job.watch().check()?;
                    std::thread::sleep(Duration::from_millis(50));
                }
                Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path, &cause)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
