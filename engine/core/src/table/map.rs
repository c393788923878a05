//! A file's bytes in memory, and the means to tell that another program has changed them.
//!
//! Foregone never writes to a published file: a new solve renames another file over it, and the map
//! keeps the old one. But `cp` and `rsync --inplace` write into the file itself, and the map then
//! shows their bytes. So whoever reads the map asks afterwards whether it is still the file that
//! was opened, and throws away what was read if it is not.
#![allow(unsafe_code)]

use std::{
    fs::{File, Metadata},
    io,
    path::Path,
    sync::atomic::{AtomicBool, AtomicU64, Ordering, fence},
    time::{Duration, Instant},
};

use memmap2::{Mmap, MmapMut};

use super::format::PRELUDE_BYTES;

/// The file system is asked about a file at most this often, since asking takes as long as several
/// lookups.
const ASK_EVERY: Duration = Duration::from_micros(100);

/// A read-only map of a whole file.
#[derive(Debug)]
pub struct Map {
    // It is dropped before the bytes are unmapped.
    #[cfg(unix)]
    _guard: super::sigbus::Guard,
    bytes: Mmap,
    /// What [`ends`] gave when the file was opened.
    ends: [u64; 2],
    /// That of its file, if it has one.
    metadata: Option<Metadata>,
    opened: Instant,
    /// When the file system is next asked, in microseconds from `opened`.
    next_ask: AtomicU64,
    /// Once a change is seen, the map is never trusted again: blocks that passed their checksums
    /// may be others now.
    changed: AtomicBool,
}

/// The prelude's two checksums, and the file's last bytes.
///
/// A copy writes from the start, so the checksums change before any section does. A cut takes the
/// last bytes first.
#[inline]
fn ends(bytes: &[u8]) -> [u64; 2] {
    let Some(prelude) = bytes.get(..PRELUDE_BYTES) else {
        return [0; 2];
    };
    [prelude, bytes].map(|part| {
        // SAFETY: the reference is to eight bytes of the map. The read is volatile because they may
        // have changed.
        part.last_chunk().map_or(0, |last| {
            u64::from_le_bytes(unsafe { std::ptr::read_volatile(last) })
        })
    })
}

#[cfg(unix)]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    a.dev() == b.dev() && a.ino() == b.ino()
}

/// Windows lets nobody write to a file that is mapped, so there a change is always another file.
#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}

impl Map {
    /// Maps `file`, which has this metadata.
    pub fn new(file: &File, metadata: Metadata) -> io::Result<Map> {
        // SAFETY: the bytes are only ever read as plain numbers, whose uses are bounds-checked. If
        // the file is cut, the guard puts zeros in its place. Either change is then seen by
        // `is_unchanged`.
        let bytes = unsafe { Mmap::map(file) }?;
        // The map keeps the lock after the file is closed. It tells whoever would remove the file
        // that it is in use. Nothing else rests on it, so it may fail.
        let _ = file.try_lock_shared();
        #[cfg(unix)]
        let _ = bytes.advise(memmap2::Advice::Random);
        Ok(Map::of(bytes, Some(metadata)))
    }

    /// A copy of bytes that are in no file.
    pub fn copy_of(bytes: &[u8]) -> io::Result<Map> {
        let mut copy = MmapMut::map_anon(bytes.len())?;
        copy.copy_from_slice(bytes);
        Ok(Map::of(copy.make_read_only()?, None))
    }

    fn of(bytes: Mmap, metadata: Option<Metadata>) -> Map {
        Map {
            #[cfg(unix)]
            _guard: super::sigbus::Guard::new(&bytes),
            ends: ends(&bytes),
            bytes,
            metadata,
            opened: Instant::now(),
            next_ask: AtomicU64::new(0),
            changed: AtomicBool::new(false),
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Asks the system to read ahead.
    pub fn expect_scan(&self) {
        #[cfg(unix)]
        let _ = self.bytes.advise(memmap2::Advice::Normal);
    }

    /// Whether the file has been neither cut nor overwritten by another. It costs two reads of
    /// memory.
    #[inline]
    pub fn is_unchanged(&self) -> bool {
        // The fence keeps the reads that are being validated ahead of this check.
        fence(Ordering::Acquire);
        if ends(&self.bytes) != self.ends {
            self.changed.store(true, Ordering::Relaxed);
        }
        !self.changed.load(Ordering::Relaxed)
    }

    /// Asks the file system whether the file, which was opened at `path`, has been written to. That
    /// also finds a write that left both ends as they were.
    pub fn look_for_writes(&self, path: &Path) {
        let elapsed = self.opened.elapsed();
        if (elapsed.as_micros() as u64) < self.next_ask.load(Ordering::Relaxed) {
            return;
        }
        if let Some(then) = &self.metadata
            && let Ok(now) = path.metadata()
            && is_same_file(then, &now)
            && (then.len() != now.len() || then.modified().ok() != now.modified().ok())
        {
            self.changed.store(true, Ordering::Relaxed);
        }
        self.ask_later();
    }

    /// A network's file system is slow to answer, so the wait is counted from its answer.
    fn ask_later(&self) {
        let next = self.opened.elapsed() + ASK_EVERY;
        self.next_ask
            .store(next.as_micros() as u64, Ordering::Relaxed);
    }
}
