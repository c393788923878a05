//! Writes a file section by section, under a temporary name until it is whole and synced.
//!
//! Checksums and compression use every thread of the caller's pool. The SHA-256 and the writing
//! must go in order, so in a large file each has a thread of its own, and overlaps with the caller.

use std::{mem, path::Path, sync::Arc};

use serde::Serialize;

use super::{
    blocks::{BlockList, Compressed},
    draft::Draft,
    format::{BLOCK_BYTES, Directory, Extent, Fingerprint, Header, PRELUDE_BYTES, Storage},
    stage::Stage,
};
use crate::rules::{Error, Result};

/// Bytes gathered before they are stored together.
const BUFFER_BYTES: usize = 256 * BLOCK_BYTES;
/// Less than this at a time is not worth a thread.
const DETACH_BYTES: usize = BUFFER_BYTES / 4;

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
    draft: Stage<Draft>,
    fingerprint: Stage<Fingerprint>,
    header: Header,
    finished: Vec<Extent>,
    open: Option<Extent>,
    /// Where the open section starts, or the next one will.
    offset: u64,
    buffer: Vec<u8>,
    block_list: BlockList,
}

impl Writer {
    /// Starts a file at `draft`, a name that no one else uses, on the file system where it will be
    /// published.
    pub fn create(draft: &Path, header: Header) -> Result<Writer> {
        Ok(Writer {
            draft: Stage::new(Draft::create(draft)?),
            fingerprint: Stage::new(Fingerprint::new(&header)),
            header,
            finished: vec![],
            open: None,
            offset: PRELUDE_BYTES as u64,
            buffer: vec![],
            block_list: BlockList::default(),
        })
    }

    /// Ends the section being written, and starts another.
    pub fn section(&mut self, name: &str, storage: Storage) -> Result<()> {
        self.end_section()?;
        self.open = Some(Extent::new(name, storage, self.offset));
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
            let full = mem::replace(&mut self.buffer, Vec::with_capacity(BUFFER_BYTES));
            self.store(full)?;
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// [`Writer::write`] for many bytes, of any length, which a raw section takes without a copy.
    /// They are hashed and written while the caller makes the next, so the writer may still hold
    /// the last two that it was given.
    pub fn hand_over(&mut self, bytes: Vec<u8>) -> Result<()> {
        if self.open_section()?.storage != Storage::Raw || bytes.len() < DETACH_BYTES {
            return self.write(&bytes);
        }
        self.flush()?;
        self.store(bytes)
    }

    /// Writes a whole section that holds `value` as JSON.
    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.json_section(name, serde_json::to_vec(value))
    }

    fn json_section(&mut self, name: &str, json: serde_json::Result<Vec<u8>>) -> Result<()> {
        self.section(name, Storage::Zstd)?;
        self.write(&json.map_err(cannot_encode)?)
    }

    fn open_section(&mut self) -> Result<&mut Extent> {
        self.open
            .as_mut()
            .ok_or_else(|| Error::Failed("bytes were written outside a section".into()))
    }

    fn flush(&mut self) -> Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let waiting = mem::take(&mut self.buffer);
        self.store(waiting)
    }

    /// In a compressed section, only the last bytes may end within a block.
    fn store(&mut self, bytes: Vec<u8>) -> Result<()> {
        let extent = self.open_section()?;
        extent.length += bytes.len() as u64;
        let storage = extent.storage;
        if bytes.len() >= DETACH_BYTES && rayon::current_num_threads() > 1 {
            self.fingerprint.detach();
            self.draft.detach();
        }
        let bytes = Arc::new(bytes);
        let to_hash = Arc::clone(&bytes);
        self.fingerprint.run(move |fingerprint| {
            fingerprint.contents(&to_hash);
            Ok(())
        })?;
        if storage == Storage::Raw {
            self.block_list.add_raw(&bytes);
            self.draft.run(move |draft| draft.append(&bytes))
        } else {
            let compressed = Compressed::new(&bytes)?;
            self.block_list.add_frames(&compressed.frames);
            self.draft.run(move |draft| draft.append(&compressed.bytes))
        }
    }

    fn end_section(&mut self) -> Result<()> {
        self.flush()?;
        let Some(mut extent) = self.open.take() else {
            return Ok(());
        };
        let mut block_list = mem::take(&mut self.block_list);
        if extent.storage == Storage::Raw {
            block_list.end_raw();
        }
        extent.stored = block_list.stored();
        let block_list = block_list.into_bytes();
        self.offset += extent.stored + block_list.len() as u64;
        self.finished.push(extent.clone());
        self.draft.run(move |draft| draft.append(&block_list))?;
        self.fingerprint.run(move |fingerprint| {
            fingerprint.end_section(&extent);
            Ok(())
        })
    }

    /// Completes the file, syncs it and gives it the name `path` in one step.
    pub fn publish(mut self, path: &Path) -> Result<()> {
        self.end_section()?;
        let directory = Directory {
            header: self.header,
            sections: self.finished,
            sha256: self.fingerprint.finish()?.finish(),
        };
        let directory = serde_json::to_vec(&directory).map_err(cannot_encode)?;
        self.draft.finish()?.publish(&directory, path)
    }
}

fn cannot_encode(cause: serde_json::Error) -> Error {
    Error::Failed(format!("cannot encode a table's section: {cause}"))
}
