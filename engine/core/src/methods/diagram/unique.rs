//! The unique table: an array of nodes, and an index that finds a node by its contents. Equal functions get equal ids.

use std::sync::atomic::{
    AtomicU32, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

use bitvec::vec::BitVec;
use rayon::prelude::*;

use super::{Halt, NodeId, manager::PREFETCHES, pages::Pages};
use crate::rules::Error;

/// Index slots for each node of capacity.
pub const SLOTS_PER_NODE: f64 = 1.5;

/// Keeps a counter that every thread writes off the cache line of fields that every thread reads.
#[repr(align(128))]
#[derive(Default)]
pub struct PaddedCounter(pub AtomicUsize);

/// Nodes by id.
pub struct Nodes<const N: usize> {
    words: Pages<[AtomicU32; N]>,
    length: PaddedCounter,
}

impl<const N: usize> Nodes<N> {
    /// An array with room for `capacity` nodes, which starts with these.
    pub fn new(
        capacity: usize,
        nodes: impl Iterator<Item = Result<[u32; N], Error>>,
    ) -> Result<Nodes<N>, Error> {
        let mut array = Nodes {
            words: Pages::new(capacity)?,
            length: PaddedCounter::default(),
        };
        for (id, node) in nodes.enumerate() {
            array.set(id, &node?);
            *array.length.0.get_mut() += 1;
        }
        Ok(array)
    }

    /// How many ids have been given out.
    pub fn len(&self) -> usize {
        self.length.0.load(Relaxed).min(self.capacity())
    }

    pub fn capacity(&self) -> usize {
        self.words.len()
    }

    /// Relaxed loads are enough: an id reaches another thread only through a release and an acquire.
    #[inline(always)]
    pub fn get(&self, id: NodeId) -> [u32; N] {
        let words = &self.words[id.index()];
        std::array::from_fn(|word| words[word].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.words.prefetch(id.index());
    }

    #[inline(always)]
    fn set(&self, id: usize, node: &[u32; N]) {
        self.words[id]
            .iter()
            .zip(node)
            .for_each(|(word, &value)| word.store(value, Relaxed));
    }

    /// The constants, and the nodes that `roots` reach.
    pub fn live(&self, branches: usize, constants: u32, roots: &[NodeId]) -> Live {
        let mut marks = BitVec::<usize>::repeat(false, self.len());
        (0..constants)
            .chain(roots.iter().map(|root| root.get()))
            .for_each(|id| marks.set(id as usize, true));
        // Raw words, because indexing bits is several times slower here.
        let (words, width) = (marks.as_raw_mut_slice(), usize::BITS as usize);
        for id in (constants as usize..self.len()).rev() {
            if words[id / width] >> (id % width) & 1 == 1 {
                for &child in &self.get(NodeId::new(id as u32))[..branches] {
                    words[child as usize / width] |= 1 << (child as usize % width);
                }
            }
        }
        let before = marks.as_raw_slice().iter().scan(0, |sum, word| {
            Some(std::mem::replace(sum, *sum + word.count_ones()))
        });
        Live {
            before: before.collect(),
            count: marks.count_ones(),
            marks,
            branches,
        }
    }
}

/// A set of nodes that is closed under children, numbered afresh in the same order.
pub struct Live {
    marks: BitVec<usize>,
    /// The number of marks before each word of them.
    before: Vec<u32>,
    branches: usize,
    pub count: usize,
}

impl Live {
    #[inline]
    pub fn new_id(&self, id: NodeId) -> NodeId {
        let id = id.get();
        let (word, bit) = ((id / usize::BITS) as usize, id % usize::BITS);
        NodeId::new(
            self.before[word] + (self.marks.as_raw_slice()[word] & ((1 << bit) - 1)).count_ones(),
        )
    }

    /// The nodes in the order of their new ids, which their branches then use.
    pub fn renumbered<'a, const N: usize>(
        &'a self,
        nodes: &'a Nodes<N>,
    ) -> impl Iterator<Item = [u32; N]> + 'a {
        self.marks.iter_ones().map(|id| {
            let mut node = nodes.get(NodeId::new(id as u32));
            node[..self.branches]
                .iter_mut()
                .for_each(|child| *child = self.new_id(NodeId::new(*child)).get());
            node
        })
    }
}

/// Nodes, and an open-addressed index of them that threads fill by compare-and-swap.
///
/// ```text
/// slot   | tag: the bits that ids leave free | id + 1 |      0 is empty
/// ```
pub struct UniqueTable<const N: usize> {
    pub nodes: Nodes<N>,
    index: Pages<AtomicU32>,
    id_mask: u32,
}

/// Where a search of the index stands.
#[derive(Clone, Copy)]
struct Cursor {
    slot: usize,
    tag: u32,
}

impl<const N: usize> UniqueTable<N> {
    /// An empty index for a store of this capacity.
    pub fn index(capacity: usize) -> Result<Pages<AtomicU32>, Error> {
        Pages::new((capacity as f64 * SLOTS_PER_NODE) as usize)
    }

    pub fn new(nodes: Nodes<N>, index: Pages<AtomicU32>) -> UniqueTable<N> {
        let store = UniqueTable {
            id_mask: u32::MAX >> (nodes.capacity() as u32).leading_zeros(),
            nodes,
            index,
        };
        (0..store.nodes.len() as u32)
            .into_par_iter()
            .map(NodeId::new)
            .chunks(PREFETCHES)
            .for_each(|ids| {
                let cursors: Vec<_> = ids
                    .iter()
                    .map(|&id| store.start(&store.nodes.get(id)))
                    .collect();
                ids.iter()
                    .zip(cursors)
                    .for_each(|(&id, cursor)| _ = store.insert(cursor, &store.nodes.get(id), id));
            });
        store
    }

    /// Hashes a node, and prefetches its first slot.
    #[inline(always)]
    fn start(&self, node: &[u32; N]) -> Cursor {
        let hash = node
            .chunks(2)
            .fold(0x243f_6a88_85a3_08d3, |hash: u64, pair| {
                let word = u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
                let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
                product as u64 ^ (product >> 64) as u64
            });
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
            match self.index[cursor.slot].load(Acquire) {
                0 => return None,
                entry if entry & !self.id_mask == cursor.tag => {
                    return Some(NodeId::new((entry & self.id_mask) - 1));
                }
                _ => self.skip(cursor),
            }
        }
    }

    #[inline(always)]
    fn skip(&self, cursor: &mut Cursor) {
        cursor.slot = if cursor.slot + 1 == self.index.len() {
            0
        } else {
            cursor.slot + 1
        };
    }

    #[inline(always)]
    fn find(&self, cursor: &mut Cursor, node: &[u32; N]) -> Option<NodeId> {
        loop {
            let id = self.candidate(cursor)?;
            if self.nodes.get(id) == *node {
                return Some(id);
            }
            self.skip(cursor);
        }
    }

    /// Enters `id`, unless an equal node got there first. Then `id` is garbage that nothing refers to.
    #[inline(always)]
    fn insert(&self, mut cursor: Cursor, node: &[u32; N], id: NodeId) -> NodeId {
        loop {
            if let Some(earlier) = self.find(&mut cursor, node) {
                return earlier;
            }
            if self.index[cursor.slot]
                .compare_exchange(0, cursor.tag | (id.get() + 1), Release, Relaxed)
                .is_ok()
            {
                return id;
            }
        }
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id.
    pub fn make<W: Copy + Into<u32>>(
        &self,
        nodes: &[[W; N]],
        mut each: impl FnMut(usize, NodeId),
    ) -> Result<(), Halt> {
        for (batch, nodes) in nodes.chunks(PREFETCHES).enumerate() {
            let mut cursors: Vec<Cursor> = nodes
                .iter()
                .map(|node| self.start(&node.map(W::into)))
                .collect();
            cursors
                .iter_mut()
                .filter_map(|cursor| self.candidate(cursor))
                .for_each(|id| self.nodes.prefetch(id));
            let mut missing = Vec::with_capacity(nodes.len());
            for (place, (cursor, node)) in cursors.iter_mut().zip(nodes).enumerate() {
                match self.find(cursor, &node.map(W::into)) {
                    Some(id) => each(batch * PREFETCHES + place, id),
                    None => missing.push(place),
                }
            }
            if missing.is_empty() {
                continue;
            }
            // The children exist already, so these ids are higher than theirs.
            let first = self.nodes.length.0.fetch_add(missing.len(), Relaxed);
            if first + missing.len() > self.nodes.capacity() {
                return Err(Halt::Full);
            }
            for (id, place) in (first..).zip(missing) {
                self.nodes.set(id, &nodes[place].map(W::into));
                each(
                    batch * PREFETCHES + place,
                    self.insert(
                        cursors[place],
                        &nodes[place].map(W::into),
                        NodeId::new(id as u32),
                    ),
                );
            }
        }
        Ok(())
    }
}
