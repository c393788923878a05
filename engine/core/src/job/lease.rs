//! A lock between processes that rests only on what every file system has: exclusive creation, and
//! renaming.
//!
//! Whoever creates the lock's file holds it. The file names its holder, who rewrites it every few
//! seconds. File locks are missing on some cluster file systems and local to each machine on
//! others, so `flock` serves only as a sign of life. The next process takes over a file whose
//! holder is known to have ended, or has been silent for a whole term. A holder that was only
//! suspended finds that out before it next writes.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Progress, machine::Machine, progress::Revocable, system};
use crate::rules::{Error, Interruption, Result};

const RENEW_EVERY: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(50);
/// The term of a lease, 30 s. It is counted in polls, so that neither another machine's clock nor a
/// stalled file server can make a live holder look silent.
const TERM_POLLS: u32 = 600;
/// A holder writes its name as soon as it has made the file, so a file with no name gets only 3 s.
const NAMELESS_POLLS: u32 = 60;
/// One who cannot wait to watch a lease goes by the age of its file. After a silence this long its
/// holder has gone, even if clocks differ a little.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const MOST_RECORD_BYTES: u64 = 4096;

/// The contents of the file, as JSON.
#[derive(Clone, Serialize, Deserialize)]
struct Holder {
    machine: Machine,
    process: u32,
    /// Whether it holds `flock` on the file.
    flocked: bool,
    /// When it took the lease, which tells apart the leases of one process.
    since: Duration,
    renewals: u64,
}

impl Holder {
    fn write(&self, mut file: &File) -> io::Result<()> {
        file.rewind()?;
        // A record is never shorter than the one before it.
        file.write_all(&serde_json::to_vec(self)?)?;
        // This sends it to the file server, where other machines look.
        file.sync_data()
    }
}

/// An exclusive lock, named by a file, which is held until this is dropped or the process ends.
pub struct Lease {
    path: PathBuf,
    file: Arc<File>,
    /// Dropping the sender ends the thread.
    renewer: Option<(mpsc::Sender<()>, thread::JoinHandle<()>)>,
}

impl Lease {
    /// Waits for the lease at `path`, unless `progress` says to stop. `on_wait` is called before
    /// each pause.
    pub fn take(path: &Path, progress: &Progress, on_wait: &mut dyn FnMut()) -> Result<Lease> {
        let mut last_record = Vec::new();
        let mut silent_polls = 0;
        loop {
            match File::create_new(path) {
                Ok(file) => return Lease::begin(path, file, progress),
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::io("create", path, &cause)),
            }
            match Observation::of(path)? {
                Some(seen) if !seen.is_flocked() => {
                    if seen.record != last_record {
                        last_record.clone_from(&seen.record);
                        silent_polls = 0;
                    }
                    if seen.is_abandoned(silent_polls)
                        && let Some(lease) =
                            Lease::take_over(path, &seen.record, progress, on_wait)?
                    {
                        return Ok(lease);
                    }
                    silent_polls += 1;
                }
                _ => silent_polls = 0,
            }
            on_wait();
            progress.check()?;
            thread::sleep(POLL_EVERY);
        }
    }

    /// Takes the lease at `path` at once, unless it [seems held](Lease::seems_held).
    pub fn try_take(path: &Path) -> Result<Option<Lease>> {
        if Lease::seems_held(path) {
            return Ok(None);
        }
        let impatient = Progress::default();
        impatient.stop(Interruption::TimeLimit);
        let taken = match Observation::of(path)? {
            Some(seen) if is_silent(path) => {
                Lease::take_over(path, &seen.record, &impatient, &mut || ())
            }
            _ => Lease::take(path, &impatient, &mut || ()).map(Some),
        };
        match taken {
            Err(Error::Stopped(_)) => Ok(None),
            taken => taken,
        }
    }

    /// Whether there is a lease at `path` whose holder may be alive, as far as one look can tell.
    pub fn seems_held(path: &Path) -> bool {
        match Observation::of(path) {
            Ok(None) => false,
            Ok(Some(seen)) => seen.is_flocked() || !(seen.is_abandoned(0) || is_silent(path)),
            Err(_) => true,
        }
    }

    /// Replaces the file if it still has this record. A second lease keeps two processes from both
    /// doing so, and its file becomes the new one.
    fn take_over(
        path: &Path,
        record: &[u8],
        progress: &Progress,
        on_wait: &mut dyn FnMut(),
    ) -> Result<Option<Lease>> {
        let mut successor = Lease::take(&path.with_added_extension("lock"), progress, on_wait)?;
        if Observation::of(path)?.is_none_or(|now| now.is_flocked() || now.record != record) {
            return Ok(None);
        }
        fs::rename(&successor.path, path).map_err(|cause| Error::io("replace", path, &cause))?;
        successor.path = path.into();
        Ok(Some(successor))
    }

    fn begin(path: &Path, file: File, progress: &Progress) -> Result<Lease> {
        // From here on, a failure removes the file.
        let mut lease = Lease {
            path: path.into(),
            file: Arc::new(file),
            renewer: None,
        };
        let flocked = loop {
            match lease.file.try_lock() {
                // Another process is looking at the file.
                Err(TryLockError::WouldBlock) if progress.check().is_ok() => {
                    thread::sleep(Duration::from_millis(1))
                }
                locked => break locked.is_ok(),
            }
        };
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let mut holder = Holder {
            machine: Machine::this(),
            process: std::process::id(),
            flocked,
            since,
            renewals: 0,
        };
        holder
            .write(&lease.file)
            .map_err(|cause| Error::io("write", path, &cause))?;

        let file = Arc::clone(&lease.file);
        let (sender, receiver) = mpsc::channel();
        let renew = move || {
            while receiver.recv_timeout(RENEW_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                holder.renewals += 1;
                // If this keeps failing the lease may be lost, which `check` reports.
                let _ = holder.write(&file);
            }
        };
        let renewer = thread::Builder::new()
            .spawn(renew)
            .map_err(|cause| Error::io("lock", path, &cause))?;
        lease.renewer = Some((sender, renewer));
        Ok(lease)
    }

    /// Fails if another process has taken the lease over.
    pub fn check(&self) -> Result<()> {
        let failed = |cause| Error::io("check the lock", &self.path, &cause);
        let own = self
            .file
            .try_clone()
            .and_then(same_file::Handle::from_file)
            .map_err(failed)?;
        match same_file::Handle::from_path(&self.path) {
            Ok(current) if current == own => Ok(()),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(failed(cause)),
            _ => Err(Error::Failed(format!(
                "the lock {} was removed, or was taken over while this process was suspended",
                self.path.display()
            ))),
        }
    }
}

impl Revocable for Lease {
    fn check_held(&self) -> Result<()> {
        self.check()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((sender, renewer)) = self.renewer.take() {
            drop(sender);
            let _ = renewer.join();
        }
        if self.check().is_ok() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn is_silent(path: &Path) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|time| time.elapsed().ok()) > Some(LONGEST_SILENCE)
}

/// One look at a lease's file.
struct Observation {
    /// The outcome of asking for `flock`.
    flock: std::result::Result<(), TryLockError>,
    record: Vec<u8>,
}

impl Observation {
    /// Returns `None` if the file has gone. It is opened afresh each time, since only that makes
    /// NFS look for changes.
    fn of(path: &Path) -> Result<Option<Observation>> {
        match Observation::read(path) {
            Ok(seen) => Ok(Some(seen)),
            Err(cause) if cause.kind() == io::ErrorKind::StaleNetworkFileHandle => Ok(None),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(None),
            Err(cause) => Err(Error::io("read", path, &cause)),
        }
    }

    fn read(path: &Path) -> io::Result<Observation> {
        let file = File::open(path)?;
        let mut seen = Observation {
            flock: file.try_lock_shared(),
            record: Vec::new(),
        };
        if !seen.is_flocked() {
            file.take(MOST_RECORD_BYTES).read_to_end(&mut seen.record)?;
        }
        Ok(seen)
    }

    fn is_flocked(&self) -> bool {
        matches!(self.flock, Err(TryLockError::WouldBlock))
    }

    /// Whether the holder has gone, given that it holds no `flock` that shows here.
    fn is_abandoned(&self, silent_polls: u32) -> bool {
        if self.record.is_empty() {
            return silent_polls >= NAMELESS_POLLS;
        }
        silent_polls >= TERM_POLLS
            || serde_json::from_slice(&self.record).is_ok_and(|holder| self.has_ended(&holder))
    }

    /// Whether the holder's process is known to have ended, which only its own machine can tell.
    fn has_ended(&self, holder: &Holder) -> bool {
        let here = Machine::this();
        if holder.flocked && self.flock.is_ok() && here.has_kernel_of(&holder.machine) {
            return true;
        }
        here.has_processes_of(&holder.machine) && system::has_ended(holder.process)
    }
}
