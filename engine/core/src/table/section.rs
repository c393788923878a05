//! Reads a section's bytes. None is returned before its block has passed its checksum.

use std::{cell::RefCell, ops::Range, sync::atomic::AtomicUsize};

use bitvec::{slice::BitSlice, vec::BitVec};
use zstd::bulk::Decompressor;

use super::{
    Table,
    format::{BLOCK_BYTES, Extent, Storage, number},
};
use crate::rules::{Error, Result};

thread_local!(static ZSTD: RefCell<Decompressor<'static>> = RefCell::default());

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
    pub(super) fn new(table: Table, extent: &Extent) -> Section {
        let (stored, length) = (
            extent.offset as usize..(extent.offset + extent.stored) as usize,
            extent.length as usize,
        );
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
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The file that it is part of.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The little-endian `u32` at this index of a raw section. [`Table::check_unchanged`] must follow a run of these.
    #[inline]
    pub fn word(&self, index: usize) -> Result<u32> {
        let (offset, block) = (index * 4, index / (BLOCK_BYTES / 4));
        if !self.is_checked(block) {
            self.check_raw(block)?;
        }
        match self.table.map()[self.stored.clone()]
            .get(offset..)
            .and_then(<[u8]>::first_chunk)
        {
            Some(bytes) => Ok(u32::from_le_bytes(*bytes)),
            None => Err(self.past_the_end()),
        }
    }

    /// The bytes in `range` of a raw section, where they lie in the map.
    pub fn raw(&self, range: Range<usize>) -> Result<&[u8]> {
        let bytes = self.table.map()[self.stored.clone()]
            .get(range.clone())
            .filter(|_| self.storage == Storage::Raw);
        let blocks = range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES);
        blocks
            .filter(|&block| !self.is_checked(block))
            .try_for_each(|block| self.check_raw(block))?;
        bytes.ok_or_else(|| self.past_the_end())
    }

    /// The bytes in `range`.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        if range.start > range.end || range.end > self.length {
            return Err(self.past_the_end());
        }
        let (mut bytes, mut buffer) = (Vec::new(), [0; BLOCK_BYTES]);
        for block in range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES) {
            let (contents, base) = (self.block(block, &mut buffer)?, block * BLOCK_BYTES);
            bytes.extend_from_slice(
                &contents[range.start.saturating_sub(base)..contents.len().min(range.end - base)],
            );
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
        let mut buffer = [0; BLOCK_BYTES];
        (0..self.length.div_ceil(BLOCK_BYTES))
            .try_for_each(|block| each(self.block(block, &mut buffer)?))?;
        self.table.check_unchanged()
    }

    fn block<'a>(&'a self, block: usize, buffer: &'a mut [u8; BLOCK_BYTES]) -> Result<&'a [u8]> {
        if self.storage == Storage::Raw {
            if !self.is_checked(block) {
                self.check_raw(block)?;
            }
            return Ok(self.raw_block(block));
        }
        let end = |block| number(&self.entry(block)[4..]) as usize;
        let packed = self.table.map()[self.stored.clone()]
            .get(block.checked_sub(1).map_or(0, end)..end(block));
        let packed = packed
            .filter(|bytes| self.passes(block, bytes))
            .ok_or_else(|| self.bad_block(block))?;
        let length = BLOCK_BYTES.min(self.length - block * BLOCK_BYTES);
        match ZSTD.with_borrow_mut(|zstd| zstd.decompress_to_buffer(packed, &mut buffer[..])) {
            Ok(unpacked) if unpacked == length => Ok(&buffer[..length]),
            _ => Err(self.bad_block(block)),
        }
    }

    /// Reads the flag's word directly: this is the inner loop of a lookup, and indexing the bit is slower.
    #[inline]
    fn is_checked(&self, block: usize) -> bool {
        let (word, bit) = (block / usize::BITS as usize, block % usize::BITS as usize);
        let flags = self.checked.as_raw_slice().get(word);
        flags.is_some_and(|flags| flags.load(std::sync::atomic::Ordering::Relaxed) >> bit & 1 == 1)
    }

    #[cold]
    fn check_raw(&self, block: usize) -> Result<()> {
        if block >= self.checked.len() {
            return Err(self.past_the_end());
        }
        if !self.passes(block, self.raw_block(block)) {
            return Err(self.bad_block(block));
        }
        BitSlice::set_aliased(&self.checked, block, true);
        Ok(())
    }

    fn raw_block(&self, block: usize) -> &[u8] {
        let rest = &self.table.map()[self.stored.clone()][block * BLOCK_BYTES..];
        &rest[..rest.len().min(BLOCK_BYTES)]
    }

    fn entry(&self, block: usize) -> &[u8] {
        let size = self.storage.entry_bytes();
        &self.table.map()[self.stored.end + block * size..][..size]
    }

    fn passes(&self, block: usize, stored: &[u8]) -> bool {
        number(&self.entry(block)[..4]) == u64::from(crc32fast::hash(stored))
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
