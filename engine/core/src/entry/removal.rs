//! Removes tables and saved work from a folder, unless a running job uses them.
//!
//! | a job that | shows it by |
//! |---|---|
//! | builds the table `NAME.fgt`, in `NAME.work` | the lease `NAME.lock` |
//! | searches, and saves in `NAME.work` | a lease in that folder |
//! | reads a table | a shared `flock` on the file, for as long as that is mapped |

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::folder::{Folder, list};
use crate::{
    job::Lease,
    rules::{Error, Result},
};

/// A program that only lists the folder has each table open for a moment, so a reader is waited
/// for this many times.
const READER_POLLS: u32 = 5;
const POLL_EVERY: Duration = Duration::from_millis(10);

impl Folder {
    /// The path of every table and of every folder of work, sound or not, in order of name.
    pub fn contents(&self) -> Result<Vec<PathBuf>> {
        let mut paths = list(self.path(), None)?;
        paths.retain(|path| is_table(path) || is_work(path));
        Ok(paths)
    }

    /// Whether a solve or a search is at work on one of the folder's [`Folder::contents`].
    pub fn is_being_written(&self, path: &Path) -> bool {
        Lease::seems_held(&path.with_extension("lock")) || has_live_lease(path)
    }

    /// Fails as [`Folder::remove`] would, and changes nothing.
    pub fn check_removable(&self, path: &Path) -> Result<()> {
        self.check_owns(path)?;
        if self.is_being_written(path) {
            return Err(being_written(path));
        }
        exclude_readers(path).map(drop)
    }

    /// Deletes one of the folder's [`Folder::contents`]. It is [`Error::Refused`] if a running job
    /// writes or reads that, as this process does while it has the table open.
    pub fn remove(&self, path: &Path) -> Result<()> {
        self.check_owns(path)?;
        let Some(_lease) = Lease::try_take(&path.with_extension("lock"))? else {
            return Err(being_written(path));
        };
        if has_live_lease(path) {
            return Err(being_written(path));
        }
        let _exclusive = exclude_readers(path)?;
        // Neither call follows a symbolic link.
        let removed = if is_work(path) {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        };
        match removed {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::io("remove", path, &cause))
            }
            _ => Ok(()),
        }
    }

    fn check_owns(&self, path: &Path) -> Result<()> {
        let is_here = path
            .file_name()
            .is_some_and(|name| self.path().join(name) == path);
        if is_here && (is_table(path) || is_work(path)) {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} is not a table or saved work in {}",
            path.display(),
            self.path().display()
        )))
    }
}

fn is_table(path: &Path) -> bool {
    path.extension() == Some("fgt".as_ref()) && !path.is_dir()
}

/// Other programs name their folders `.work` too, so it must hold only what a job leaves.
fn is_work(path: &Path) -> bool {
    let is_ours = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("rank-") || name.ends_with(".fgc") || name.ends_with(".draft")
    };
    path.extension() == Some("work".as_ref())
        && path.is_dir()
        && list(path, None).is_ok_and(|files| files.iter().any(is_ours))
}

fn has_live_lease(path: &Path) -> bool {
    let leases = list(path, Some("lock")).unwrap_or_default();
    leases.iter().any(|lease| Lease::seems_held(lease))
}

fn being_written(path: &Path) -> Error {
    Error::Refused(format!(
        "{} is kept, since a running job is working on it",
        path.display()
    ))
}

/// Takes the exclusive `flock` of a table. A file system without `flock` shows no readers.
fn exclude_readers(path: &Path) -> Result<Option<File>> {
    if !path.is_file() {
        return Ok(None);
    }
    // NFS grants an exclusive lock only on a file that is open for writing.
    let writable = File::options().read(true).write(true).open(path);
    let Ok(file) = writable.or_else(|_| File::open(path)) else {
        return Ok(None);
    };
    for _ in 0..READER_POLLS {
        if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(Some(file));
        }
        std::thread::sleep(POLL_EVERY);
    }
    Err(Error::Refused(format!(
        "{} is kept, since a running job is reading it",
        path.display()
    )))
}
