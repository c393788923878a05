//! Cuts a section into blocks, and checksums and compresses them on every thread.

use std::io;

use rayon::prelude::*;

use super::format::BLOCK_BYTES;
use crate::rules::{Error, Result};

const ZSTD_LEVEL: i32 = 1;
/// The bytes that are worth a task of their own.
const COMPRESS_TASK_BYTES: usize = 16 * BLOCK_BYTES;
const CHECKSUM_TASK_BYTES: usize = 128 * BLOCK_BYTES;

/// The block list of a section, as far as the section has been written.
#[derive(Default)]
pub struct BlockList {
    entries: Vec<u8>,
    /// The bytes that the section has in the file.
    stored: u64,
    /// The checksum so far of a raw block that is not full.
    partial: crc32fast::Hasher,
}

impl BlockList {
    /// The part of a list that follows so many stored bytes of compressed blocks.
    pub fn starting_at(stored: u64) -> BlockList {
        BlockList {
            stored,
            ..BlockList::default()
        }
    }

    pub fn stored(&self) -> u64 {
        self.stored
    }

    /// Adds bytes of a raw section, which may start and end within blocks.
    pub fn add_raw(&mut self, bytes: &[u8]) {
        let room = (self.stored.next_multiple_of(BLOCK_BYTES as u64) - self.stored) as usize;
        self.stored += bytes.len() as u64;
        let Some((filling, rest)) = bytes.split_at_checked(room) else {
            return self.partial.update(bytes);
        };
        if room > 0 {
            self.partial.update(filling);
            self.end_partial();
        }
        let (whole, tail) = rest.split_at(rest.len() / BLOCK_BYTES * BLOCK_BYTES);
        if whole.len() <= CHECKSUM_TASK_BYTES {
            self.entries.extend(checksums(whole));
        } else {
            let lists: Vec<_> = whole
                .par_chunks(CHECKSUM_TASK_BYTES)
                .map(checksums)
                .collect();
            self.entries.extend(lists.into_iter().flatten());
        }
        self.partial.update(tail);
    }

    fn end_partial(&mut self) {
        let checksum = std::mem::take(&mut self.partial).finalize();
        self.entries.extend(checksum.to_le_bytes());
    }

    /// Ends a raw section, whose last block may be short.
    pub fn end_raw(&mut self) {
        if !self.stored.is_multiple_of(BLOCK_BYTES as u64) {
            self.end_partial();
        }
    }

    /// Adds compressed blocks.
    pub fn add_frames(&mut self, frames: &[Frame]) {
        for frame in frames {
            self.stored += u64::from(frame.length);
            self.entries.extend(frame.checksum.to_le_bytes());
            self.entries.extend(self.stored.to_le_bytes());
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.entries
    }
}

fn checksums(blocks: &[u8]) -> Vec<u8> {
    blocks
        .chunks(BLOCK_BYTES)
        .flat_map(|block| crc32fast::hash(block).to_le_bytes())
        .collect()
}

/// One compressed block.
#[derive(Clone, Copy)]
pub struct Frame {
    pub checksum: u32,
    pub length: u32,
}

/// Consecutive blocks, each compressed by itself.
#[derive(Default)]
pub struct Compressed {
    pub frames: Vec<Frame>,
    pub bytes: Vec<u8>,
}

impl Compressed {
    /// Compresses bytes that start a block, in parallel.
    pub fn new(bytes: &[u8]) -> Result<Compressed> {
        let failed = |cause| Error::Failed(format!("cannot compress a table's section: {cause}"));
        if bytes.len() <= COMPRESS_TASK_BYTES {
            return compress(bytes).map_err(failed);
        }
        let shares = bytes.par_chunks(COMPRESS_TASK_BYTES).map(compress);
        let shares = shares.collect::<io::Result<Vec<_>>>().map_err(failed)?;
        let mut all = Compressed::default();
        all.bytes
            .reserve_exact(shares.iter().map(|share| share.bytes.len()).sum());
        for share in shares {
            all.frames.extend(share.frames);
            all.bytes.extend(share.bytes);
        }
        Ok(all)
    }
}

fn compress(share: &[u8]) -> io::Result<Compressed> {
    let mut zstd = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
    let mut compressed = Compressed::default();
    let mut frame = Vec::with_capacity(zstd::zstd_safe::compress_bound(BLOCK_BYTES));
    for block in share.chunks(BLOCK_BYTES) {
        zstd.compress_to_buffer(block, &mut frame)?;
        compressed.frames.push(Frame {
            checksum: crc32fast::hash(&frame),
            length: frame.len() as u32,
        });
        compressed.bytes.extend_from_slice(&frame);
    }
    Ok(compressed)
}
