//! What searches need to share a folder without ever waiting for one another.

use std::{
    fs::{self, File, TryLockError},
    hash::{BuildHasher, RandomState},
    path::Path,
    time::{Duration, SystemTime},
};

use crate::{
    job::{Lease, Progress},
    rules::{Interruption, Result},
};

/// A lock is rewritten every few seconds. After a silence this long its holder has gone, even if
/// clocks differ a little.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// A part of a file's name that no other call gives, on any machine.
pub fn unique_name() -> String {
    let random = RandomState::new().hash_one(SystemTime::now());
    format!("{}-{random:016x}", std::process::id())
}

/// Takes a lease at once, or not at all. A search cannot wait to see whether a holder on another
/// machine is alive, so it goes by the age of the file. A holder that was only suspended finds out
/// from [`Lease::check`], which must come before each change that the lease allows.
pub fn try_lease(path: &Path) -> Result<Lease> {
    if is_silent(path) && !is_held_here(path) {
        // If it stays, the lease is refused.
        let _ = fs::remove_file(path);
    }
    let stopped = Progress::default();
    stopped.stop(Interruption::TimeLimit);
    Lease::take(path, &stopped, &mut || ())
}

/// Whether a file has not been written for so long that its writer must have gone.
pub fn is_silent(path: &Path) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|time| time.elapsed().ok()) > Some(LONGEST_SILENCE)
}

fn is_held_here(lock: &Path) -> bool {
    let is_held = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    File::open(lock).is_ok_and(is_held)
}
