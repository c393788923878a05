//! Writes a file section by section, under a temporary name until it is whole and synced.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use serde::Serialize;

use super::format::{
    self, BLOCK_BYTES, Directory, Extent, Fingerprint, Header, PRELUDE_BYTES, Storage,
};
use crate::rules::{Error, Result};

/// Bytes gathered before their blocks are compressed together, in parallel.
const BUFFER_BYTES: usize = 256 * BLOCK_BYTES;
const ZSTD_LEVEL: i32 = 1;

/// A table file that is being written. Dropping it before [`Writer::publish`] removes the file.
///
/// A solver gets one from its [`Task`](crate::job::Task), which also publishes it. Used alone:
///
/// ```
/// use foregone_core::{
///     rules::Label,
///     table::{Header, Storage, Table, Writer},
/// };
///
/// let path = std::env::temp_dir().join(format!("example-{}.fgt", std::process::id()));
/// let header = Header::new(Label::default(), "1".into(), "example/1");
/// let mut writer = Writer::create(&path.with_extension("draft"), header)?;
/// writer.section("values", Storage::Raw)?;
/// writer.write(&7u32.to_le_bytes())?;
/// writer.json("count", &1)?;
/// writer.publish(&path)?;
///
/// let table = Table::open(&path)?;
/// assert_eq!(table.section("values")?.word(0)?, 7);
/// assert_eq!(table.json::<u32>("count")?, 1);
/// # drop(table);
/// # std::fs::remove_file(&path).unwrap();
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
pub struct Writer {
    draft: Draft,
    header: Header,
    fingerprint: Fingerprint,
    finished: Vec<Extent>,
    open: Option<Extent>,
    buffer: Vec<u8>,
    block_list: Vec<u8>,
}

struct Draft {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Draft {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len() as u64;
        self.file
            .write_all(bytes)
            .map_err(|cause| Error::io("write", &self.path, &cause))
    }

    /// Fills in the prelude of a file that ends with this directory, syncs it, and renames it.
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
        let _ = fs::remove_file(&self.path);
    }
}

impl Writer {
    /// Starts a file at `draft`, a name that no one else uses, on the file system where it will be
    /// published.
    pub fn create(draft: &Path, header: Header) -> Result<Writer> {
        let file = File::create(draft).map_err(|cause| Error::io("create", draft, &cause))?;
        let mut draft = Draft {
            path: draft.into(),
            file,
            length: 0,
        };
        draft.append(&[0; PRELUDE_BYTES])?;
        let fingerprint = Fingerprint::new(&header);
        Ok(Writer {
            draft,
            header,
            fingerprint,
            finished: vec![],
            open: None,
            buffer: vec![],
            block_list: vec![],
        })
    }

    /// Ends the section being written, and starts another.
    pub fn section(&mut self, name: &str, storage: Storage) -> Result<()> {
        self.end_section()?;
        self.open = Some(Extent {
            name: name.into(),
            storage,
            offset: self.draft.length,
            stored: 0,
            length: 0,
        });
        Ok(())
    }

    /// Adds bytes to the current section.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() >= BUFFER_BYTES - self.buffer.len() {
            return self.write_and_flush(bytes);
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    fn write_and_flush(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some((filling, rest)) = bytes.split_at_checked(BUFFER_BYTES - self.buffer.len()) {
            self.buffer.extend_from_slice(filling);
            self.flush()?;
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Stores the whole blocks that are waiting, so that the work comes evenly. The file is the
    /// same either way.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        let rest = self
            .buffer
            .split_off(self.buffer.len() / BLOCK_BYTES * BLOCK_BYTES);
        self.flush()?;
        self.write(&rest)
    }

    /// Writes a whole section that holds `value` as JSON.
    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.json_section(name, serde_json::to_vec(value))
    }

    fn json_section(&mut self, name: &str, json: serde_json::Result<Vec<u8>>) -> Result<()> {
        self.section(name, Storage::Zstd)?;
        self.write(&json.map_err(cannot_encode)?)
    }

    fn flush(&mut self) -> Result<()> {
        let extent = self
            .open
            .as_mut()
            .ok_or_else(|| Error::Failed("bytes were written outside a section".into()))?;
        let pack = || match extent.storage {
            Storage::Raw => Ok(Vec::new()),
            Storage::Zstd => compress(&self.buffer),
        };
        let ((), packed) = rayon::join(|| self.fingerprint.contents(&self.buffer), pack);
        let packed = packed.map_err(|cause| Error::io("compress", &self.draft.path, &cause))?;
        extent.length += self.buffer.len() as u64;
        if extent.storage == Storage::Raw {
            for block in self.buffer.chunks(BLOCK_BYTES) {
                self.block_list.extend(crc32fast::hash(block).to_le_bytes());
            }
            extent.stored = extent.length;
            self.draft.append(&self.buffer)?;
        } else {
            for block in &packed {
                extent.stored += block.len() as u64;
                self.block_list.extend(crc32fast::hash(block).to_le_bytes());
                self.block_list.extend(extent.stored.to_le_bytes());
            }
            self.draft.append(&packed.concat())?;
        }
        self.buffer.clear();
        Ok(())
    }

    fn end_section(&mut self) -> Result<()> {
        if !self.buffer.is_empty() {
            self.flush()?;
        }
        if let Some(extent) = self.open.take() {
            self.draft.append(&std::mem::take(&mut self.block_list))?;
            self.fingerprint.end_section(&extent);
            self.finished.push(extent);
        }
        Ok(())
    }

    /// Completes the file, syncs it and gives it the name `path` in one step.
    pub fn publish(mut self, path: &Path) -> Result<()> {
        self.end_section()?;
        let Writer {
            mut draft,
            header,
            fingerprint,
            finished,
            ..
        } = self;
        let directory = Directory {
            header,
            sections: finished,
            sha256: fingerprint.finish(),
        };
        let directory = serde_json::to_vec(&directory).map_err(cannot_encode)?;
        draft.append(&directory)?;
        draft
            .commit(&directory, path)
            .map_err(|cause| Error::io("write", path, &cause))
    }
}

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

/// Compresses each block by itself, in parallel.
fn compress(bytes: &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let shares = bytes.par_chunks(32 * BLOCK_BYTES).map(compress_share);
    let shares = shares.collect::<io::Result<Vec<_>>>()?;
    Ok(shares.into_iter().flatten().collect())
}

fn compress_share(share: &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let mut zstd = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
    share
        .chunks(BLOCK_BYTES)
        .map(|block| zstd.compress(block))
        .collect()
}

fn cannot_encode(cause: serde_json::Error) -> Error {
    Error::Failed(format!("cannot encode a table's section: {cause}"))
}
