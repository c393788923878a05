//! What is known of a position while its tier is solved by un-moves. A block's *draft* is that
//! knowledge for all its positions, compressed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{
    blob::{Blob, Packs},
    codec::{Code, Number},
    work::{Block, BlockId, Work, garbled},
};
use crate::{
    job::Job,
    rules::{Error, Result},
};

/// How many blocks are compressed at a time.
const BLOCKS_PER_ROUND: usize = 64;

/// The state of one position, in a word that can be updated atomically.
///
/// ```text
/// | 32 bits: worth of the best move so far | 32 bits: unsolved children in the same tier |
/// ```
///
/// The count may instead be [`UNCOUNTED`] or [`SOLVED`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node(pub u64);

const UNCOUNTED: u32 = u32::MAX;
const SOLVED: u32 = u32::MAX - 1;

impl Node {
    #[inline(always)]
    fn new(best: Code, waiting: u32) -> Node {
        Node(u64::from(best.0) << 32 | u64::from(waiting))
    }

    /// An unsolved position whose children have not been counted.
    pub fn uncounted(best: Code) -> Node {
        Node::new(best, UNCOUNTED)
    }

    #[inline(always)]
    pub fn load(cell: &AtomicU64) -> Node {
        Node(cell.load(Relaxed))
    }

    /// Atomically replaces the node in `cell`, unless `change` returns `None`. If it was replaced,
    /// returns what it was before.
    #[inline(always)]
    pub fn update(cell: &AtomicU64, change: impl Fn(Node) -> Option<Node>) -> Option<Node> {
        let before = cell.fetch_update(Relaxed, Relaxed, |bits| Some(change(Node(bits))?.0));
        before.ok().map(Node)
    }

    #[inline(always)]
    pub fn best(self) -> Code {
        Code((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn waiting(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn is_solved(self) -> bool {
        self.waiting() == SOLVED
    }

    #[inline(always)]
    pub fn solved(self) -> Node {
        Node::new(self.best(), SOLVED)
    }

    /// Whether its children are still to be counted. Only a position that may be lost needs that.
    #[inline(always)]
    pub fn needs_count(self) -> bool {
        self.waiting() == UNCOUNTED && self.best() < Code::DRAW
    }

    #[inline(always)]
    pub fn with_count(self, children: u32) -> Node {
        Node::new(self.best(), children)
    }

    /// Whether it is ready to be queued. A loss is ready only once every move is known.
    #[inline(always)]
    pub fn is_certain(self) -> bool {
        if self.best() < Code::DRAW {
            self.waiting() == 0
        } else {
            self.best() > Code::DRAW && !self.is_solved()
        }
    }

    /// The node once the worth of its moves to one more child is known. Returns `None` if it was
    /// counted as having no more children.
    #[inline(always)]
    pub fn with_child(self, worth: Code) -> Option<Node> {
        if self.is_solved() {
            return Some(self);
        }
        let best = self.best().max(worth);
        let waiting = if best < Code::DRAW {
            self.waiting().checked_sub(1)?
        } else {
            self.waiting()
        };
        Some(Node::new(best, waiting))
    }
}

/// Makes the draft of a block with these nodes.
pub fn compress(nodes: impl Iterator<Item = Node>) -> Result<Blob> {
    let words: Vec<_> = nodes.map(|node| node.0.to_le_bytes()).collect();
    let compressed = zstd::bulk::compress(words.as_flattened(), 1)
        .map_err(|cause| Error::Failed(format!("cannot compress work: {cause}")))?;
    Ok(Blob::Held(compressed[..].into()))
}

/// The nodes in a block's draft.
pub fn read<K>(block: &Block<K>, packs: &Packs) -> Result<Vec<Node>> {
    let length = block.run.count as usize * size_of::<Node>();
    let compressed = packs.read(block.draft.as_ref().ok_or_else(garbled)?)?;
    let bytes = zstd::bulk::decompress(&compressed, length).map_err(|_| garbled())?;
    if bytes.len() != length {
        return Err(garbled());
    }
    let (words, _) = bytes.as_chunks();
    let nodes = words.iter().map(|&word| Node(u64::from_le_bytes(word)));
    Ok(nodes.collect())
}

/// Replaces the drafts of a tier, given the nodes of all its positions.
pub fn save<K: Number>(
    mut nodes: &[AtomicU64],
    work: &mut Work<K>,
    tier: u32,
    job: &Job,
) -> Result<()> {
    let mut by_block = Vec::new();
    for block in &work.tiers[&tier].blocks {
        let (own, rest) = nodes.split_at(block.run.count as usize);
        by_block.push(own);
        nodes = rest;
    }
    let mut index = 0;
    for round in by_block.chunks(BLOCKS_PER_ROUND) {
        for draft in job.map(round, |cells| compress(cells.iter().map(Node::load)))? {
            work.set_draft(BlockId { tier, index }, Some(draft));
            index += 1;
        }
    }
    Ok(())
}
