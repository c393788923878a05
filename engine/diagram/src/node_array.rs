//! The array of nodes.
//!
//! While ids fit in 32 bits, a node is its `N` words. Past that, each word has a fifth byte, and
//! those follow the words, so that a node of three words still lies in one cache line.
//!
//! ```text
//! narrow   | word 0 | word 1 | word 2 |
//! wide     | word 0 | word 1 | word 2 | bits 32 to 39 of words 0, 1 and 2 |
//! ```

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use foregone_core::rules::Result;

use super::{
    node::{NodeId, Numbering},
    pages::Pages,
};

/// A counter on a cache line of its own, so that writing it does not slow the threads that read the
/// fields beside it.
#[repr(align(128))]
#[derive(Default)]
pub struct PaddedCounter(pub AtomicUsize);

/// Nodes by id. Threads may add to it at once, up to a fixed capacity.
pub struct NodeArray<const N: usize> {
    words: Pages<AtomicU32>,
    capacity: usize,
    is_wide: bool,
    pub numbering: Numbering,
    /// It is boxed so that the array's own fields never change, and can stay in registers.
    length: Box<PaddedCounter>,
}

/// The 32-bit words that store a node of `words` words, with ids of so many bits.
pub const fn stored_words(words: usize, id_bits: u32) -> usize {
    if id_bits > 32 {
        words + words.div_ceil(4)
    } else {
        words
    }
}

impl<const N: usize> NodeArray<N> {
    const WIDE_WORDS: usize = stored_words(N, 40);

    /// An array with room for `capacity` nodes, which holds the constants.
    pub fn new(capacity: usize, numbering: Numbering) -> Result<NodeArray<N>> {
        let words = stored_words(N, numbering.bits(capacity));
        let array = NodeArray {
            words: Pages::new(capacity * words)?,
            capacity,
            is_wide: words > N,
            numbering,
            length: Box::default(),
        };
        for constant in (0..numbering.constants).map(NodeId::constant) {
            array.set(constant, &[constant.get(); N]);
        }
        array.set_len(numbering.constants as usize);
        Ok(array)
    }

    /// How many places have been given out.
    pub fn len(&self) -> usize {
        self.length.0.load(Relaxed).min(self.capacity)
    }

    /// Says that the first so many places are taken. No operation may be running.
    pub fn set_len(&self, length: usize) {
        self.length.0.store(length, Relaxed);
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes that so many of its nodes take.
    pub fn bytes(&self, count: usize) -> f64 {
        let words = if self.is_wide { Self::WIDE_WORDS } else { N };
        (4 * words * count) as f64
    }

    /// Gives out `count` consecutive ids and returns the first, unless there is no room for them.
    #[inline]
    pub fn reserve(&self, count: usize) -> Option<u64> {
        let first = self.length.0.fetch_add(count, Relaxed);
        (first + count <= self.capacity).then_some(first as u64 + self.numbering.gap)
    }

    #[inline(always)]
    fn narrow(&self, id: NodeId) -> &[AtomicU32; N] {
        &self.words.as_chunks().0[id.index()]
    }

    #[inline(always)]
    fn wide(&self, id: NodeId) -> &[AtomicU32] {
        &self.words[self.numbering.place(id) * Self::WIDE_WORDS..][..Self::WIDE_WORDS]
    }

    /// Relaxed loads are enough: an id reaches another thread only by a release and an acquire.
    #[inline(always)]
    pub fn get(&self, id: NodeId) -> [u64; N] {
        if self.is_wide {
            let words = self.wide(id);
            std::array::from_fn(|word| {
                let high_byte = (words[N + word / 4].load(Relaxed) >> (8 * (word % 4))) as u8;
                u64::from(high_byte) << 32 | u64::from(words[word].load(Relaxed))
            })
        } else {
            let words = self.narrow(id);
            std::array::from_fn(|word| words[word].load(Relaxed).into())
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        if self.is_wide {
            let place = self.numbering.place(id);
            self.words.prefetch(place.wrapping_mul(Self::WIDE_WORDS));
        } else {
            // A node may lie across two cache lines.
            let first = id.index().wrapping_mul(N);
            self.words.prefetch(first);
            self.words.prefetch(first.wrapping_add(N - 1));
        }
    }

    /// Fills in a node that no other thread is reading.
    #[inline(always)]
    pub fn set(&self, id: NodeId, node: &[u64; N]) {
        let words = if self.is_wide {
            let words = self.wide(id);
            for (word, four) in words[N..].iter().zip(node.chunks(4)) {
                let high_bytes = four.iter().rev().map(|value| (value >> 32) as u32);
                word.store(high_bytes.fold(0, |all, byte| all << 8 | byte), Relaxed);
            }
            words
        } else {
            self.narrow(id)
        };
        for (word, &value) in words.iter().zip(node) {
            word.store(value as u32, Relaxed);
        }
    }
}
