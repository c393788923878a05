//! How nodes lie in a file: one after another as a stream of bits, the lowest bit first.
//!
//! ```text
//! node   | edge_bits for each branch | 32 bits for each other word |
//! ```

use std::ops::Range;

use foregone_core::{
    rules::Result,
    table::{Storage, Table, Writer},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    live::waves,
    node::{MOST_ID_BITS, Numbering},
};

const SECTION: &str = "packing";
/// The bits of a word that is not a branch, and of any word where no packing is recorded.
pub const WORD_BITS: usize = 32;

/// The section `packing`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Packing {
    pub nodes: usize,
    pub edge_bits: usize,
    /// How many ids are skipped after the constants.
    pub id_gap: u64,
}

impl Packing {
    /// The tightest packing of so many nodes.
    pub fn of_table(numbering: Numbering, nodes: usize) -> Packing {
        Packing {
            nodes,
            edge_bits: numbering.bits(nodes - 1) as usize,
            id_gap: numbering.gap,
        }
    }

    /// A checkpoint is read once, so it has whole words while its ids fit in them.
    pub fn of_checkpoint(numbering: Numbering, nodes: usize) -> Packing {
        let tightest = Packing::of_table(numbering, nodes);
        Packing {
            edge_bits: tightest.edge_bits.max(WORD_BITS),
            ..tightest
        }
    }

    /// The packing of a file whose nodes have so many words and branches, and take so many bytes.
    pub fn read(file: &Table, words: usize, branches: usize, bytes: usize) -> Result<Packing> {
        let packing = if file.sections().any(|(name, _)| name == SECTION) {
            file.json(SECTION)?
        } else {
            Packing {
                nodes: 8 * bytes / (words * WORD_BITS),
                edge_bits: WORD_BITS,
                id_gap: 0,
            }
        };
        let is_possible = (1..=MOST_ID_BITS as usize).contains(&packing.edge_bits)
            && [0, Numbering::WIDEST_GAP].contains(&packing.id_gap)
            && packing.id_gap.saturating_add(packing.nodes as u64) <= 1 << packing.edge_bits
            && bytes == packing.bytes(words, branches);
        if is_possible {
            Ok(packing)
        } else {
            Err(file.damaged("its nodes have an impossible length"))
        }
    }

    /// Whether every word has 32 bits. Such a packing needs no section.
    fn is_plain(self) -> bool {
        self.edge_bits == WORD_BITS
    }

    pub fn node_bits(self, words: usize, branches: usize) -> usize {
        branches * self.edge_bits + (words - branches) * WORD_BITS
    }

    fn bytes(self, words: usize, branches: usize) -> usize {
        (self.nodes * self.node_bits(words, branches)).div_ceil(8)
    }

    fn pack<const N: usize>(self, nodes: &[[u64; N]], branches: usize) -> Vec<u8> {
        let length = (nodes.len() * self.node_bits(N, branches)).div_ceil(8);
        let mut bytes = Vec::with_capacity(length + 8);
        let mut waiting = 0u128;
        let mut waiting_bits = 0;
        for node in nodes {
            for (place, &word) in node.iter().enumerate() {
                waiting |= u128::from(word) << waiting_bits;
                waiting_bits += if place < branches {
                    self.edge_bits
                } else {
                    WORD_BITS
                };
                if waiting_bits >= 64 {
                    bytes.extend((waiting as u64).to_le_bytes());
                    waiting >>= 64;
                    waiting_bits -= 64;
                }
            }
        }
        bytes.extend((waiting as u64).to_le_bytes());
        bytes.truncate(length);
        bytes
    }
}

/// Gives the nodes at some places of a list.
pub type Nodes<'a, const N: usize> = dyn Fn(Range<usize>) -> Vec<[u64; N]> + Sync + 'a;

/// Writes the section `nodes`.
pub struct NodeWriter<'a, const N: usize> {
    out: &'a mut Writer,
    packing: Packing,
    branches: usize,
    /// Nodes that wait for more. Only eight are sure to fill whole bytes.
    waiting: Vec<[u64; N]>,
}

impl<'a, const N: usize> NodeWriter<'a, N> {
    pub fn start(out: &'a mut Writer, packing: Packing, branches: usize) -> Result<Self> {
        if !packing.is_plain() {
            out.json(SECTION, &packing)?;
        }
        out.section("nodes", Storage::Raw)?;
        Ok(NodeWriter {
            out,
            packing,
            branches,
            waiting: Vec::new(),
        })
    }

    /// Adds a list of `count` nodes. Each wave is packed while the one before is written.
    pub fn write(&mut self, count: usize, nodes: &Nodes<N>) -> Result<()> {
        let NodeWriter {
            packing, branches, ..
        } = *self;
        let start = count.min(8 - self.waiting.len());
        let end = count - (count - start) % 8;
        if start > 0 {
            self.waiting.extend(nodes(0..start));
        }
        if self.waiting.len() < 8 {
            return Ok(());
        }
        let mut packed = vec![packing.pack(&std::mem::take(&mut self.waiting), branches)];
        let mut write = |packed: &[Vec<u8>]| packed.iter().try_for_each(|run| self.out.write(run));
        for wave in waves(start..end) {
            let pack = |places| packing.pack(&nodes(places), branches);
            let (written, next) = rayon::join(
                || write(&packed),
                || wave.into_par_iter().map(pack).collect(),
            );
            written?;
            packed = next;
        }
        write(&packed)?;
        if end < count {
            self.waiting = nodes(end..count);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let last = self.packing.pack(&self.waiting, self.branches);
        self.out.write(&last)
    }
}
