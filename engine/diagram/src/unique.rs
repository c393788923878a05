//! The unique table, which finds a node by its contents, so that equal functions get equal ids.

use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Relaxed, Release},
};

use foregone_core::rules::Error;
use rayon::prelude::*;

use super::{node::NodeId, node_array::NodeArray, pages::Pages};

/// Index slots for each node of capacity.
pub const SLOTS_PER_NODE: f64 = 1.5;
/// The most loads that are prefetched together. More would be evicted before their use.
const PREFETCHES: usize = 512;

/// The table has no room for another node.
pub struct Full;

/// Nodes, and an open-addressed index of them that threads fill by compare-and-swap.
///
/// ```text
/// slot   | tag: hash bits in the room that ids leave | id + 1 |      0 is empty
/// ```
pub struct UniqueTable<const N: usize> {
    pub nodes: NodeArray<N>,
    index: Pages<AtomicU32>,
    id_mask: u32,
}

/// Where a search of the index stands.
#[derive(Clone, Copy)]
struct Cursor {
    slot: usize,
    tag: u32,
}

/// An empty index for a table of this capacity.
pub fn empty_index(capacity: usize) -> Result<Pages<AtomicU32>, Error> {
    Pages::new((capacity as f64 * SLOTS_PER_NODE) as usize)
}

impl<const N: usize> UniqueTable<N> {
    /// Enters these nodes in an empty index, in parallel.
    pub fn new(nodes: NodeArray<N>, index: Pages<AtomicU32>) -> UniqueTable<N> {
        let table = UniqueTable {
            id_mask: u32::MAX >> (nodes.capacity() as u32).leading_zeros(),
            nodes,
            index,
        };
        let ids = (0..table.nodes.len() as u32)
            .into_par_iter()
            .map(NodeId::new);
        ids.chunks(PREFETCHES).for_each(|ids| table.enter(&ids));
        table
    }

    /// Enters nodes of the array in the index.
    fn enter(&self, ids: &[NodeId]) {
        let cursors: Vec<Cursor> = ids
            .iter()
            .map(|&id| self.start(&self.nodes.get(id)))
            .collect();
        for (&id, cursor) in ids.iter().zip(cursors) {
            self.insert(cursor, &self.nodes.get(id), id);
        }
    }

    /// Hashes a node, and prefetches its first slot.
    #[inline(always)]
    fn start(&self, node: &[u32; N]) -> Cursor {
        let mut hash: u64 = 0x243f_6a88_85a3_08d3;
        for pair in node.chunks(2) {
            let word = u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            hash = product as u64 ^ (product >> 64) as u64;
        }
        let slot = ((u128::from(hash) * self.index.len() as u128) >> 64) as usize;
        self.index.prefetch(slot);
        Cursor {
            slot,
            tag: hash as u32 & !self.id_mask,
        }
    }

    /// Moves to the next slot that is empty or has the right tag, and returns the id there.
    #[inline(always)]
    fn candidate(&self, cursor: &mut Cursor) -> Option<NodeId> {
        loop {
            let entry = self.index[cursor.slot].load(Acquire);
            if entry == 0 {
                return None;
            }
            if entry & !self.id_mask == cursor.tag {
                return Some(NodeId::new((entry & self.id_mask) - 1));
            }
            self.advance(cursor);
        }
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut Cursor) {
        let next = cursor.slot + 1;
        cursor.slot = if next == self.index.len() { 0 } else { next };
    }

    /// The id of a node. If it has none, the cursor is left at an empty slot.
    #[inline(always)]
    fn find(&self, cursor: &mut Cursor, node: &[u32; N]) -> Option<NodeId> {
        loop {
            let id = self.candidate(cursor)?;
            if self.nodes.get(id) == *node {
                return Some(id);
            }
            self.advance(cursor);
        }
    }

    /// Enters `id` and returns it, unless an equal node got there first. Then it returns that
    /// node's id, and `id` is garbage that nothing refers to.
    #[inline(always)]
    fn insert(&self, mut cursor: Cursor, node: &[u32; N], id: NodeId) -> NodeId {
        let entry = cursor.tag | (id.get() + 1);
        loop {
            if let Some(earlier) = self.find(&mut cursor, node) {
                return earlier;
            }
            let slot = &self.index[cursor.slot];
            if slot.compare_exchange(0, entry, Release, Relaxed).is_ok() {
                return id;
            }
        }
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id.
    pub fn make<W: Copy + Into<u32>>(
        &self,
        nodes: &[[W; N]],
        mut each: impl FnMut(usize, NodeId),
    ) -> Result<(), Full> {
        for (batch, nodes) in nodes.chunks(PREFETCHES).enumerate() {
            let batch_start = batch * PREFETCHES;

            // Prefetch all the slots, and then all the nodes that they name.
            let mut cursors: Vec<Cursor> = nodes
                .iter()
                .map(|node| self.start(&node.map(W::into)))
                .collect();
            for cursor in &mut cursors {
                if let Some(id) = self.candidate(cursor) {
                    self.nodes.prefetch(id);
                }
            }

            let mut missing = Vec::with_capacity(nodes.len());
            for (place, (cursor, node)) in cursors.iter_mut().zip(nodes).enumerate() {
                match self.find(cursor, &node.map(W::into)) {
                    Some(id) => each(batch_start + place, id),
                    None => missing.push(place),
                }
            }
            if missing.is_empty() {
                continue;
            }

            // The children exist already, so these ids are higher than theirs.
            let first = self.nodes.reserve(missing.len()).ok_or(Full)?;
            for (number, place) in (first..).zip(missing) {
                let id = NodeId::new(number);
                let node = nodes[place].map(W::into);
                self.nodes.set(id, &node);
                each(batch_start + place, self.insert(cursors[place], &node, id));
            }
        }
        Ok(())
    }
}
