//! A file under a temporary name, which is removed unless it is published.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::format::{self, PRELUDE_BYTES};
use crate::rules::{Error, Result};

/// The disk is asked to start on the file each time that it has grown by so much.
const WRITE_BACK_BYTES: u64 = 8 << 20;

pub struct Draft {
    path: PathBuf,
    file: File,
    /// Whether this process created the file, and so must remove it.
    is_own: bool,
    /// Where the next bytes go.
    length: u64,
    /// The bytes before this are on their way to the disk.
    written_back: u64,
}

impl Draft {
    /// Creates the file, with room for its prelude.
    pub fn create(path: &Path) -> Result<Draft> {
        let file = File::create(path).map_err(|cause| Error::io("create", path, &cause))?;
        let mut draft = Draft {
            path: path.into(),
            file,
            is_own: true,
            length: 0,
            written_back: 0,
        };
        draft.append(&[0; PRELUDE_BYTES])?;
        Ok(draft)
    }

    /// Opens a draft that another process has created, to write parts of it.
    pub fn join(path: &Path) -> Result<Draft> {
        Ok(Draft {
            path: path.into(),
            file: open(path)?,
            is_own: false,
            length: 0,
            written_back: 0,
        })
    }

    /// Opens the file again, which makes a network file system look for others' writes.
    pub fn reopen(&mut self) -> Result<()> {
        self.file = open(&self.path)?;
        Ok(())
    }

    /// Writes bytes at an offset that is no less than those before.
    pub fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file
            .seek(SeekFrom::Start(offset))
            .map_err(|cause| Error::io("write", &self.path, &cause))?;
        self.length = offset;
        self.append(bytes)
    }

    pub fn sync(&self) -> Result<()> {
        self.file
            .sync_all()
            .map_err(|cause| Error::io("write", &self.path, &cause))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        for part in bytes.chunks(WRITE_BACK_BYTES as usize) {
            self.file
                .write_all(part)
                .map_err(|cause| Error::io("write", &self.path, &cause))?;
            self.length += part.len() as u64;
            if self.length - self.written_back >= WRITE_BACK_BYTES {
                start_write_back(&self.file, self.written_back);
                self.written_back = self.length;
            }
        }
        Ok(())
    }

    /// Ends the file with this directory, syncs it, and renames it.
    pub fn publish(mut self, directory: &[u8], path: &Path) -> Result<()> {
        self.append(directory)?;
        self.commit(directory, path)
            .map_err(|cause| Error::io("write", path, &cause))
    }

    fn commit(&mut self, directory: &[u8], path: &Path) -> io::Result<()> {
        self.file.rewind()?;
        self.file
            .write_all(&format::prelude(directory, self.length))?;
        self.file.sync_all()?;
        fs::rename(&self.path, path)?;
        path.parent().map_or(Ok(()), sync_folder)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Once published, nothing is left under this name.
        if self.is_own {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn open(path: &Path) -> Result<File> {
    let file = File::options().write(true).open(path);
    file.map_err(|cause| Error::io("open", path, &cause))
}

/// Has the disk start on the bytes from `offset` on, without waiting, so that the final sync has
/// little left to do. That sync reports any failure.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn start_write_back(file: &File, offset: u64) {
    use std::os::fd::AsRawFd;
    // SAFETY: the descriptor is open, and the call touches no memory of this process.
    unsafe {
        libc::sync_file_range(
            file.as_raw_fd(),
            offset as _,
            0,
            libc::SYNC_FILE_RANGE_WRITE,
        );
    }
}

#[cfg(not(target_os = "linux"))]
fn start_write_back(_: &File, _: u64) {}

/// Makes a new name in this folder last through a power cut, where that can be asked for. It cannot
/// on Windows, on many network shares, or in a folder that may be written but not read. The file is
/// whole under its name all the same.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    if !cfg!(unix) || !folder.is_dir() {
        return Ok(());
    }
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(cause) if matches!(cause.kind(), InvalidInput | Unsupported | PermissionDenied) => {
            Ok(())
        }
        synced => synced,
    }
}
