//! Cache entries of one or two words, which need no lock.
//!
//! A key's low bits, plus a hash of the others, pick its slot, and the others are stored as the
//! tag. So slot and tag together are the whole key. An answer is spread over the `W` words, each
//! with the whole tag. A key has only one answer, so an entry that is torn between two writers is
//! either a miss or right, on any processor.
//!
//! ```text
//! word   | tag | 1 bit: epoch | one W-th of the answer |      0 is empty
//! ```
//!
//! A tag always has the key's opcode, so it is never 0.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use foregone_core::rules::Result;

use super::{Cache, Widths, mask};
use crate::{
    key::{Cached, Key},
    node::NodeId,
    pages::Pages,
};

pub struct Striped<const W: usize> {
    entries: Pages<[AtomicU64; W]>,
    widths: Widths,
    /// How many of a key's low bits the slot stands for.
    slot_bits: u32,
    /// The shifts that bring a key's head to its place in the tag. One of them is 0.
    head_up: u32,
    head_down: u32,
    /// How many bits of the answer each word holds.
    part_bits: u32,
    /// The epoch's bit, in its place in a word.
    epoch: u64,
    /// The slots as a number of 32 bits, and 32 less the bits that were shifted out of it.
    slots_scaled: (u32, u32),
}

#[derive(Clone, Copy)]
pub struct Probe {
    slot: usize,
    /// The tag and the epoch, in their places in a word.
    stamp: u64,
}

fn slot_bits(widths: Widths, slots: usize) -> u32 {
    slots.ilog2().min(widths.first + widths.id)
}

fn part_bits(widths: Widths, words: usize) -> u32 {
    (widths.extra + widths.id).div_ceil(words as u32)
}

/// Whether such keys and answers fit in entries of so many words, in a cache of so many slots.
pub fn fits(widths: Widths, words: usize, slots: usize) -> bool {
    let tag_bits = widths.code + widths.first + widths.id - slot_bits(widths, slots);
    widths.extra + widths.id <= 64 && tag_bits + 1 + part_bits(widths, words) <= 64
}

impl<const W: usize> Striped<W> {
    pub fn new(widths: Widths, slots: usize) -> Result<Striped<W>> {
        assert!(fits(widths, W, slots));
        let slot_bits = slot_bits(widths, slots);
        let excess = slots.ilog2().saturating_sub(31);
        Ok(Striped {
            entries: Pages::new(slots)?,
            widths,
            slot_bits,
            head_up: widths.id.saturating_sub(slot_bits),
            head_down: slot_bits.saturating_sub(widths.id),
            part_bits: part_bits(widths, W),
            epoch: 0,
            slots_scaled: ((slots >> excess) as u32, 32 - excess),
        })
    }

    #[inline]
    fn is_retired(&self, word: u64) -> bool {
        word != 0 && word & 1 << self.part_bits != self.epoch
    }

    /// The slot of the keys with this tag whose low bits are 0.
    #[inline(always)]
    fn first_slot(&self, tag: u64) -> usize {
        let hash = tag.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // A product of two 32-bit numbers, unlike a wider one, is a vector instruction.
        let (units, shift) = self.slots_scaled;
        (((hash >> 32) * u64::from(units)) >> (shift % 64)) as usize
    }
}

// Each remainder by 64 tells the compiler that a shift is a short one.
impl<const W: usize> Cache for Striped<W> {
    type Probe = Probe;

    #[inline(always)]
    fn probe(&self, key: Key) -> Probe {
        let head = self.widths.head(key);
        let last = key.last.get();
        let low_bits = (head << (self.widths.id % 64) | last) & mask(self.slot_bits);
        let tag =
            (head << (self.head_up % 64)) >> (self.head_down % 64) | last >> (self.slot_bits % 64);
        let slot = self.first_slot(tag) + low_bits as usize;
        Probe {
            slot: slot.min(slot.wrapping_sub(self.entries.len())),
            stamp: (tag << 1) << (self.part_bits % 64) | self.epoch,
        }
    }

    #[inline(always)]
    fn slot(probe: Probe) -> usize {
        probe.slot
    }

    #[inline(always)]
    fn is_same(one: Probe, other: Probe) -> bool {
        (one.slot == other.slot) & (one.stamp == other.stamp)
    }

    #[inline(always)]
    fn prefetch(&self, slot: usize) {
        self.entries.prefetch(slot);
    }

    #[inline(always)]
    fn get(&self, probe: Probe) -> (bool, Cached) {
        let part_bits = self.part_bits % 64;
        let mut all_parts = 0;
        let mut bits = 0;
        for word in self.entries[probe.slot].iter().rev() {
            let part = word.load(Acquire) ^ probe.stamp;
            all_parts |= part;
            bits = bits << part_bits | part;
        }
        let answer = Cached {
            node: NodeId::new(bits & mask(self.widths.id)),
            extra: bits >> (self.widths.id % 64),
        };
        (all_parts >> part_bits == 0, answer)
    }

    #[inline(always)]
    fn put(&self, probe: Probe, answer: Cached) {
        let mut bits = answer.extra << (self.widths.id % 64) | answer.node.get();
        for word in &self.entries[probe.slot] {
            word.store(probe.stamp | bits & mask(self.part_bits), Release);
            bits >>= self.part_bits % 64;
        }
    }

    fn retire(&mut self) {
        self.epoch ^= 1 << self.part_bits;
    }

    #[inline]
    fn drop_retired(&self, slot: usize) {
        for word in &self.entries[slot] {
            if self.is_retired(word.load(Relaxed)) {
                word.store(0, Relaxed);
            }
        }
    }

    #[inline]
    fn retired(&self, slot: usize) -> Option<(Key, Cached)> {
        let stamp = self.entries[slot][0].load(Relaxed) & !mask(self.part_bits);
        let (is_whole, answer) = self.get(Probe { slot, stamp });
        if !is_whole || !self.is_retired(stamp) {
            return None;
        }
        let tag = stamp >> self.part_bits >> 1;
        let distance = slot.wrapping_sub(self.first_slot(tag));
        let low_bits = distance.min(distance.wrapping_add(self.entries.len()));
        let key = self
            .widths
            .key(u128::from(tag) << self.slot_bits | low_bits as u128);
        Some((key, answer))
    }
}
