//! The unique table, which finds a node by its contents, so that equal functions get equal ids.

use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use foregone_core::rules::Error;
use rayon::prelude::*;

use super::{
    list::List,
    node::NodeId,
    node_array::NodeArray,
    pages::{Pages, Word},
};

/// Index slots for each node of capacity.
const SLOTS_PER_NODE: f64 = 1.5;
/// The widest ids that leave a useful tag in a slot of 32 bits.
const MOST_NARROW_BITS: u32 = 30;
/// The most loads that are prefetched together. More would be evicted before their use.
pub const PREFETCHES: usize = 512;

/// The table has no room for another node.
pub struct Full;

/// The bytes of index for each node of capacity, with ids of so many bits.
pub fn index_bytes(id_bits: u32) -> f64 {
    let slot_bytes = if id_bits > MOST_NARROW_BITS { 8.0 } else { 4.0 };
    SLOTS_PER_NODE * slot_bytes
}

/// Nodes, and an index of them.
pub struct UniqueTable<const N: usize> {
    pub nodes: NodeArray<N>,
    index: AnyIndex,
}

/// An index with slots as wide as the ids need.
pub enum AnyIndex {
    Narrow(Index<AtomicU32>),
    Wide(Index<AtomicU64>),
}

impl AnyIndex {
    /// An empty index for these nodes.
    pub fn new<const N: usize>(nodes: &NodeArray<N>) -> Result<AnyIndex, Error> {
        let id_bits = nodes.numbering.bits(nodes.capacity());
        let slots = (nodes.capacity() as f64 * SLOTS_PER_NODE) as usize;
        Ok(if id_bits > MOST_NARROW_BITS {
            AnyIndex::Wide(Index::new(slots, id_bits)?)
        } else {
            AnyIndex::Narrow(Index::new(slots, id_bits)?)
        })
    }
}

impl<const N: usize> UniqueTable<N> {
    /// Enters these nodes in an empty index, in parallel.
    pub fn new(nodes: NodeArray<N>, index: AnyIndex) -> UniqueTable<N> {
        let firsts = (0..nodes.len()).into_par_iter().step_by(PREFETCHES);
        firsts.for_each(|first| {
            let places = first..nodes.len().min(first + PREFETCHES);
            let ids: Vec<NodeId> = places.map(|place| nodes.numbering.id(place)).collect();
            match &index {
                AnyIndex::Narrow(index) => index.enter(&nodes, &ids),
                AnyIndex::Wide(index) => index.enter(&nodes, &ids),
            }
        });
        UniqueTable { nodes, index }
    }

    /// Finds or adds each of at most [`PREFETCHES`] nodes, and returns their ids.
    #[inline]
    pub fn make<W: Copy + Into<u64>>(&self, wanted: &[[W; N]]) -> Result<List<NodeId>, Full> {
        match &self.index {
            AnyIndex::Narrow(index) => index.make(&self.nodes, wanted),
            AnyIndex::Wide(index) => index.make(&self.nodes, wanted),
        }
    }
}

/// A slot of an index.
pub trait Slot: Word {
    /// The bits that it has.
    const MASK: u64;

    fn entry(&self) -> u64;

    /// Stores an entry if the slot is empty, and returns whether it was.
    fn claim(&self, entry: u64) -> bool;
}

macro_rules! slot {
    ($atomic:ty, $plain:ty) => {
        impl Slot for $atomic {
            const MASK: u64 = <$plain>::MAX as u64;

            #[inline(always)]
            fn entry(&self) -> u64 {
                self.load(Acquire).into()
            }

            #[inline(always)]
            fn claim(&self, entry: u64) -> bool {
                let exchange = self.compare_exchange(0, entry as $plain, Release, Relaxed);
                exchange.is_ok()
            }
        }
    };
}
slot!(AtomicU32, u32);
slot!(AtomicU64, u64);

/// An open-addressed hash table of ids, which threads fill by compare-and-swap.
///
/// ```text
/// slot   | tag: hash bits in the room that ids leave | id + 1 |      0 is empty
/// ```
pub struct Index<S> {
    slots: Pages<S>,
    id_bits: u32,
}

/// Where a search of the index stands.
#[derive(Clone, Copy)]
struct Cursor {
    slot: usize,
    tag: u64,
}

impl<S: Slot> Index<S> {
    fn new(slots: usize, id_bits: u32) -> Result<Index<S>, Error> {
        let slots = Pages::new(slots)?;
        Ok(Index { slots, id_bits })
    }

    /// Enters nodes of the array.
    fn enter<const N: usize>(&self, nodes: &NodeArray<N>, ids: &[NodeId]) {
        let cursors: Vec<Cursor> = ids.iter().map(|&id| self.start(&nodes.get(id))).collect();
        for (&id, cursor) in ids.iter().zip(cursors) {
            self.insert(nodes, cursor, &nodes.get(id), id);
        }
    }

    /// Hashes a node, and prefetches its first slot.
    #[inline(always)]
    fn start<const N: usize>(&self, node: &[u64; N]) -> Cursor {
        let mut hash: u64 = 0x243f_6a88_85a3_08d3;
        for pair in node.chunks(2) {
            let word = pair[0] ^ pair.get(1).map_or(0, |second| second.rotate_left(32));
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            hash = product as u64 ^ (product >> 64) as u64;
        }
        let slot = ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize;
        self.slots.prefetch(slot);
        Cursor {
            slot,
            tag: hash << (self.id_bits % 64) & S::MASK,
        }
    }

    /// Moves to the next slot that is empty or has the right tag, and returns the id there.
    #[inline(always)]
    fn candidate(&self, cursor: &mut Cursor) -> Option<NodeId> {
        loop {
            let entry = self.slots[cursor.slot].entry();
            if entry == 0 {
                return None;
            }
            if (entry ^ cursor.tag) >> (self.id_bits % 64) == 0 {
                return Some(NodeId::new((entry ^ cursor.tag) - 1));
            }
            self.advance(cursor);
        }
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut Cursor) {
        let next = cursor.slot + 1;
        cursor.slot = if next == self.slots.len() { 0 } else { next };
    }

    /// The id of a node. If it has none, the cursor is left at an empty slot.
    #[inline(always)]
    fn find<const N: usize>(
        &self,
        nodes: &NodeArray<N>,
        cursor: &mut Cursor,
        node: &[u64; N],
    ) -> Option<NodeId> {
        loop {
            let id = self.candidate(cursor)?;
            let words = nodes.get(id);
            if (0..N).all(|word| words[word] == node[word]) {
                return Some(id);
            }
            self.advance(cursor);
        }
    }

    /// Enters `id` and returns it, unless an equal node got there first. Then it returns that
    /// node's id, and `id` is garbage that nothing refers to.
    #[inline(always)]
    fn insert<const N: usize>(
        &self,
        nodes: &NodeArray<N>,
        mut cursor: Cursor,
        node: &[u64; N],
        id: NodeId,
    ) -> NodeId {
        let entry = cursor.tag | (id.get() + 1);
        loop {
            if let Some(earlier) = self.find(nodes, &mut cursor, node) {
                return earlier;
            }
            if self.slots[cursor.slot].claim(entry) {
                return id;
            }
        }
    }

    #[inline(never)]
    fn make<const N: usize, W: Copy + Into<u64>>(
        &self,
        nodes: &NodeArray<N>,
        wanted: &[[W; N]],
    ) -> Result<List<NodeId>, Full> {
        // Prefetch all the slots, and then all the nodes that they name.
        let start = |node: &[W; N]| self.start(&node.map(W::into));
        let mut ids = List::with_capacity(wanted.len());
        let mut cursors = List::of(wanted.iter().map(start));
        for cursor in cursors.iter_mut() {
            if let Some(id) = self.candidate(cursor) {
                nodes.prefetch(id);
            }
        }

        let mut missing = List::with_capacity(wanted.len());
        for (place, (cursor, node)) in cursors.iter_mut().zip(wanted).enumerate() {
            let found = self.find(nodes, cursor, &node.map(W::into));
            missing.push_if(found.is_none(), place);
            ids.push(found.unwrap_or_default());
        }
        if missing.is_empty() {
            return Ok(ids);
        }

        // The children exist already, so these ids are higher than theirs.
        let first = nodes.reserve(missing.len()).ok_or(Full)?;
        for (number, &place) in (first..).zip(missing.iter()) {
            let id = NodeId::new(number);
            let node = wanted[place].map(W::into);
            nodes.set(id, &node);
            ids[place] = self.insert(nodes, cursors[place], &node, id);
        }
        Ok(ids)
    }
}
