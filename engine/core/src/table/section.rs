//! Reads a section's bytes. None is returned before its block has passed its checksum.

use std::{cell::RefCell, ops::Range, sync::atomic::AtomicUsize};

use bitvec::{slice::BitSlice, vec::BitVec};
use serde::de::DeserializeOwned;
use zstd::bulk::Decompressor;

use super::{
    Table,
    format::{BLOCK_BYTES, Extent, Fingerprint, Storage, read_number},
};
use crate::rules::{Error, Result};

thread_local!(static ZSTD: RefCell<Decompressor<'static>> = RefCell::default());

impl Table {
    /// Opens the section with this name.
    pub fn section(&self, name: &str) -> Result<Section> {
        match self.extents().iter().find(|extent| extent.name == name) {
            Some(extent) => Ok(Section::new(self.clone(), extent)),
            None => Err(self.damaged(format!("it has no section '{name}'"))),
        }
    }

    /// Reads a section that [`Writer::json`](super::Writer::json) wrote.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let bytes = self.read_section(name)?;
        serde_json::from_slice(&bytes).map_err(|cause| self.bad_json(name, cause))
    }

    fn read_section(&self, name: &str) -> Result<Vec<u8>> {
        self.section(name)?.read_all()
    }

    #[cold]
    fn bad_json(&self, name: &str, cause: serde_json::Error) -> Error {
        self.damaged(format!("section '{name}' makes no sense: {cause}"))
    }

    /// Checks every block's checksum, and the SHA-256.
    pub fn verify(&self) -> Result<()> {
        self.expect_scan();
        let mut fingerprint = Fingerprint::new(self.header());
        for extent in self.extents() {
            Section::new(self.clone(), extent).scan(|bytes| {
                fingerprint.contents(bytes);
                Ok(())
            })?;
            fingerprint.end_section(extent);
        }
        if fingerprint.finish() == self.sha256() {
            Ok(())
        } else {
            Err(self.damaged("its SHA-256 is wrong"))
        }
    }
}

/// One named run of bytes in a table.
pub struct Section {
    table: Table,
    name: String,
    storage: Storage,
    /// Where the stored blocks lie in the file. The block list follows them.
    stored: Range<usize>,
    length: usize,
    /// The raw blocks that have passed their checksum.
    checked: BitVec<AtomicUsize>,
}

impl Section {
    fn new(table: Table, extent: &Extent) -> Section {
        let stored = extent.offset as usize..(extent.offset + extent.stored) as usize;
        let length = extent.length as usize;
        let raw_blocks = if extent.storage == Storage::Raw {
            length.div_ceil(BLOCK_BYTES)
        } else {
            0
        };
        let checked = BitVec::repeat(false, raw_blocks);
        Section {
            table,
            name: extent.name.clone(),
            storage: extent.storage,
            stored,
            length,
            checked,
        }
    }

    /// The number of bytes, uncompressed.
    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The file that it is part of.
    #[inline]
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The little-endian `u32` at this index of a raw section. [`Table::check_unchanged`] must
    /// follow a run of these.
    #[inline]
    pub fn word(&self, index: usize) -> Result<u32> {
        self.ensure_checked(index / (BLOCK_BYTES / 4))?;
        let rest = self.stored_bytes().get(index * 4..);
        match rest.and_then(<[u8]>::first_chunk) {
            Some(bytes) => Ok(u32::from_le_bytes(*bytes)),
            None => Err(self.past_the_end()),
        }
    }

    /// The little-endian `u64` that starts at this byte of a raw section, for fields that are
    /// packed. Bytes past the end are zeros, but the first must be in the section.
    /// [`Table::check_unchanged`] must follow a run of these.
    #[inline]
    pub fn u64_at(&self, offset: usize) -> Result<u64> {
        if offset % BLOCK_BYTES <= BLOCK_BYTES - 8
            && self.is_checked(offset / BLOCK_BYTES)
            && let Some(rest) = self.stored_bytes().get(offset..)
            && let Some(bytes) = rest.first_chunk()
        {
            return Ok(u64::from_le_bytes(*bytes));
        }
        self.u64_at_edge(offset)
    }

    /// [`Section::u64_at`] for bytes that are not checked yet, or not all in one block.
    #[cold]
    fn u64_at_edge(&self, offset: usize) -> Result<u64> {
        if offset >= self.length {
            return Err(self.past_the_end());
        }
        let end = self.length.min(offset + 8);
        self.raw(offset..end).map(read_number)
    }

    /// The bytes in `range` of a raw section, where they lie in the map.
    #[inline]
    pub fn raw(&self, range: Range<usize>) -> Result<&[u8]> {
        for block in blocks_of(&range) {
            self.ensure_checked(block)?;
        }
        match self.stored_bytes().get(range) {
            Some(bytes) if self.storage == Storage::Raw => Ok(bytes),
            _ => Err(self.past_the_end()),
        }
    }

    /// The bytes in `range`.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        if range.start > range.end || range.end > self.length {
            return Err(self.past_the_end());
        }
        let mut bytes = Vec::new();
        let mut buffer = [0; BLOCK_BYTES];
        for block in blocks_of(&range) {
            let contents = self.block(block, &mut buffer)?;
            let base = block * BLOCK_BYTES;
            let start = range.start.saturating_sub(base);
            let end = contents.len().min(range.end - base);
            bytes.extend_from_slice(&contents[start..end]);
        }
        self.table.check_unchanged()?;
        Ok(bytes)
    }

    /// All the bytes.
    pub fn read_all(&self) -> Result<Vec<u8>> {
        self.read(0..self.length)
    }

    /// Gives all the bytes in order, a block at a time.
    pub fn scan(&self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.scan_blocks(&mut each)
    }

    fn scan_blocks(&self, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut buffer = [0; BLOCK_BYTES];
        for block in blocks_of(&(0..self.length)) {
            each(self.block(block, &mut buffer)?)?;
        }
        self.table.check_unchanged()
    }

    fn block<'a>(&'a self, block: usize, buffer: &'a mut [u8; BLOCK_BYTES]) -> Result<&'a [u8]> {
        if self.storage == Storage::Raw {
            self.ensure_checked(block)?;
            return Ok(self.raw_block(block));
        }
        let end_of = |block| read_number(&self.entry(block)[4..]) as usize;
        let start = if block == 0 { 0 } else { end_of(block - 1) };
        let packed = match self.stored_bytes().get(start..end_of(block)) {
            Some(packed) if self.passes_checksum(block, packed) => packed,
            _ => return Err(self.bad_block(block)),
        };
        let length = BLOCK_BYTES.min(self.length - block * BLOCK_BYTES);
        match ZSTD.with_borrow_mut(|zstd| zstd.decompress_to_buffer(packed, &mut buffer[..])) {
            Ok(unpacked) if unpacked == length => Ok(&buffer[..length]),
            _ => Err(self.bad_block(block)),
        }
    }

    /// The section as it lies in the file, without its block list.
    #[inline]
    fn stored_bytes(&self) -> &[u8] {
        &self.table.map()[self.stored.clone()]
    }

    /// Checks a raw block's checksum, unless it has passed before.
    #[inline]
    fn ensure_checked(&self, block: usize) -> Result<()> {
        if self.is_checked(block) {
            Ok(())
        } else {
            self.check_raw(block)
        }
    }

    /// Reads the flag's word directly: this is the inner loop of a lookup, and indexing the bit is
    /// slower.
    #[inline]
    fn is_checked(&self, block: usize) -> bool {
        let word = block / usize::BITS as usize;
        let bit = block % usize::BITS as usize;
        let flags = self.checked.as_raw_slice().get(word);
        flags.is_some_and(|flags| flags.load(std::sync::atomic::Ordering::Relaxed) >> bit & 1 == 1)
    }

    #[cold]
    fn check_raw(&self, block: usize) -> Result<()> {
        if block >= self.checked.len() {
            return Err(self.past_the_end());
        }
        if !self.passes_checksum(block, self.raw_block(block)) {
            return Err(self.bad_block(block));
        }
        BitSlice::set_aliased(&self.checked, block, true);
        Ok(())
    }

    fn raw_block(&self, block: usize) -> &[u8] {
        let rest = &self.stored_bytes()[block * BLOCK_BYTES..];
        &rest[..rest.len().min(BLOCK_BYTES)]
    }

    /// The block's entry in the block list.
    fn entry(&self, block: usize) -> &[u8] {
        let size = self.storage.entry_bytes();
        &self.table.map()[self.stored.end + block * size..][..size]
    }

    fn passes_checksum(&self, block: usize, stored: &[u8]) -> bool {
        read_number(&self.entry(block)[..4]) == u64::from(crc32fast::hash(stored))
    }

    fn bad_block(&self, block: usize) -> Error {
        self.table.damaged(format!(
            "block {block} of section '{}' fails its checksum",
            self.name
        ))
    }

    #[cold]
    fn past_the_end(&self) -> Error {
        self.table
            .damaged(format!("it points past the end of section '{}'", self.name))
    }
}

/// The blocks that hold this range of bytes.
#[inline]
fn blocks_of(bytes: &Range<usize>) -> Range<usize> {
    bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES)
}
