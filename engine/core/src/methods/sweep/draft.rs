//! What is known of a position while `retreat` works on its tier, and that knowledge as a blob for each piece.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{
    Key,
    blob::{Blob, Packs},
    codec::Code,
    work::{Piece, Work, garbled},
};
use crate::{
    job::Job,
    rules::{Error, Result},
};

/// ```text
/// | 32 bits: the best move so far | 32 bits: the positions in its tier that it leads to, and that are not solved |
/// ```
#[derive(Clone, Copy)]
pub struct Node(pub u64);

const UNCOUNTED: u32 = u32::MAX;
const SOLVED: u32 = u32::MAX - 1;

impl Node {
    #[inline(always)]
    fn new(best: Code, waiting: u32) -> Node {
        Node(u64::from(best.0) << 32 | u64::from(waiting))
    }

    #[inline(always)]
    pub fn of(place: &AtomicU64) -> Node {
        Node(place.load(Relaxed))
    }

    pub fn fresh(best: Code) -> Node {
        Node::new(best, UNCOUNTED)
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

    /// Only a position that may yet be lost has any use for the count.
    #[inline(always)]
    pub fn needs_count(self) -> bool {
        self.waiting() == UNCOUNTED && self.best() < Code::DRAW
    }

    #[inline(always)]
    pub fn counted(self, children: u32) -> Node {
        Node::new(self.best(), children)
    }

    /// Whether it is to be queued. A loss is, only once every move is known.
    #[inline(always)]
    pub fn is_certain(self) -> bool {
        if self.best() < Code::DRAW {
            self.waiting() == 0
        } else {
            self.best() > Code::DRAW && !self.is_solved()
        }
    }

    /// With the worth of its moves to one more position. `None`: it has fewer than that.
    #[inline(always)]
    pub fn told(self, worth: Code) -> Option<Node> {
        let best = self.best().max(worth);
        match self.is_solved() {
            true => Some(self),
            false => Some(Node::new(
                best,
                self.waiting().checked_sub(u32::from(best < Code::DRAW))?,
            )),
        }
    }
}

pub fn pack(nodes: impl Iterator<Item = Node>) -> Result<Blob> {
    let packed = zstd::bulk::compress(
        nodes
            .map(|node| node.0.to_le_bytes())
            .collect::<Vec<_>>()
            .as_flattened(),
        1,
    );
    Ok(Blob::Held(
        packed.map_err(|cause| Error::Failed(format!("cannot compress work: {cause}")))?[..].into(),
    ))
}

pub fn read<K>(piece: &Piece<K>, packs: &Packs) -> Result<Vec<Node>> {
    let length = piece.run.count as usize * size_of::<Node>();
    let bytes = zstd::bulk::decompress(
        &packs.read(piece.draft.as_ref().ok_or_else(garbled)?)?,
        length,
    );
    let bytes = bytes
        .ok()
        .filter(|bytes| bytes.len() == length)
        .ok_or_else(garbled)?;
    Ok(bytes
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| Node(u64::from_le_bytes(bytes)))
        .collect())
}

/// Makes these nodes, which are all of a tier's, its drafts.
pub fn save<K: Key>(
    mut nodes: &[AtomicU64],
    work: &mut Work<K>,
    tier: u32,
    job: &Job,
) -> Result<()> {
    let stretch = |piece: &Piece<K>| nodes.split_off(..piece.run.count as usize);
    let stretches: Vec<_> = work.tiers[&tier].pieces.iter().map_while(stretch).collect();
    for (first, stretches) in (0..).step_by(64).zip(stretches.chunks(64)) {
        let drafts = job.map(stretches, |nodes| pack(nodes.iter().map(Node::of)))?;
        (first..)
            .zip(drafts)
            .for_each(|(place, draft)| work.set_draft((tier, place), Some(draft)));
    }
    Ok(())
}
