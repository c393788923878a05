//! The array of nodes, and the marking and renumbering that garbage collection does on it.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use bitvec::vec::BitVec;
use foregone_core::rules::Result;

use super::{node::NodeId, pages::Pages};

/// The bits in one word of a [`BitVec`].
const WORD_BITS: usize = usize::BITS as usize;

/// A counter on a cache line of its own, so that writing it does not slow the threads that read the
/// fields beside it.
#[repr(align(128))]
#[derive(Default)]
pub struct PaddedCounter(pub AtomicUsize);

/// Nodes by id. Threads may add to it at once, up to a fixed capacity.
pub struct NodeArray<const N: usize> {
    words: Pages<[AtomicU32; N]>,
    length: PaddedCounter,
}

impl<const N: usize> NodeArray<N> {
    /// An array with room for `capacity` nodes, which starts with these.
    pub fn new(
        capacity: usize,
        nodes: impl Iterator<Item = Result<[u32; N]>>,
    ) -> Result<NodeArray<N>> {
        let mut array = NodeArray {
            words: Pages::new(capacity)?,
            length: PaddedCounter::default(),
        };
        for (id, node) in nodes.enumerate() {
            array.set(NodeId::new(id as u32), &node?);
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

    /// Gives out `count` consecutive ids and returns the first, unless there is no room for them.
    #[inline]
    pub fn reserve(&self, count: usize) -> Option<u32> {
        let first = self.length.0.fetch_add(count, Relaxed);
        (first + count <= self.capacity()).then_some(first as u32)
    }

    /// Relaxed loads are enough: an id reaches another thread only by a release and an acquire.
    #[inline(always)]
    pub fn get(&self, id: NodeId) -> [u32; N] {
        let words = &self.words[id.index()];
        std::array::from_fn(|word| words[word].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.words.prefetch(id.index());
    }

    /// Fills in a node whose id no other thread has yet.
    #[inline(always)]
    pub fn set(&self, id: NodeId, node: &[u32; N]) {
        for (word, &value) in self.words[id.index()].iter().zip(node) {
            word.store(value, Relaxed);
        }
    }

    /// Marks the constants, and the nodes that `roots` reach.
    pub fn live(&self, branches: usize, constants: u32, roots: &[NodeId]) -> LiveNodes {
        let mut marks = BitVec::<usize>::repeat(false, self.len());
        marks[..constants as usize].fill(true);
        for root in roots {
            marks.set(root.index(), true);
        }

        // Children have lower ids than parents, so one pass downwards marks everything. It uses the
        // raw words, because indexing bits is several times slower here.
        let words = marks.as_raw_mut_slice();
        for id in (constants as usize..self.len()).rev() {
            if words[id / WORD_BITS] >> (id % WORD_BITS) & 1 == 1 {
                for &child in &self.get(NodeId::new(id as u32))[..branches] {
                    words[child as usize / WORD_BITS] |= 1 << (child as usize % WORD_BITS);
                }
            }
        }

        let mut before = Vec::with_capacity(words.len());
        let mut count = 0;
        for word in words {
            before.push(count);
            count += word.count_ones();
        }
        LiveNodes {
            marks,
            before,
            branches,
            count: count as usize,
        }
    }
}

/// A set of nodes that holds all their children too. They get new ids, in the order of the old.
pub struct LiveNodes {
    marks: BitVec<usize>,
    /// The number of marks before each word of them.
    before: Vec<u32>,
    branches: usize,
    pub count: usize,
}

impl LiveNodes {
    /// The new id of a live node.
    #[inline]
    pub fn new_id(&self, id: NodeId) -> NodeId {
        let word = id.index() / WORD_BITS;
        let bit = id.index() % WORD_BITS;
        let lower_marks = self.marks.as_raw_slice()[word] & ((1 << bit) - 1);
        NodeId::new(self.before[word] + lower_marks.count_ones())
    }

    /// The nodes in the order of their new ids, which their branches then use.
    pub fn renumbered<'a, const N: usize>(
        &'a self,
        nodes: &'a NodeArray<N>,
    ) -> impl Iterator<Item = [u32; N]> + 'a {
        self.marks.iter_ones().map(|id| {
            let mut node = nodes.get(NodeId::new(id as u32));
            for child in &mut node[..self.branches] {
                *child = self.new_id(NodeId::new(*child)).get();
            }
            node
        })
    }
}
