//! Cache entries of four words under a sequence lock, for keys and answers of any width.
//!
//! ```text
//! word 0        the version: odd while a writer is at work
//! words 1, 2    | 32 bits: the answer's high bits | 1 bit: epoch | 95 bits: the key |
//! word 3        the answer's low 64 bits
//! ```
//!
//! Nobody waits. A writer that finds the entry locked drops its answer, and a reader misses.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
    fence,
};

use foregone_core::rules::Result;

use super::{Cache, Widths, mask};
use crate::{
    key::{Cached, Key},
    node::NodeId,
    pages::Pages,
};

const EPOCH: u128 = 1 << 95;
const STAMP_BITS: u32 = 96;

pub struct Locked {
    entries: Pages<[AtomicU64; 4]>,
    widths: Widths,
    epoch: u128,
}

#[derive(Clone, Copy)]
pub struct Probe {
    slot: usize,
    /// The epoch and the key.
    stamp: u128,
}

impl Locked {
    pub fn new(widths: Widths, slots: usize) -> Result<Locked> {
        assert!(widths.code + widths.first + widths.id < STAMP_BITS);
        Ok(Locked {
            entries: Pages::new(slots)?,
            widths,
            epoch: 0,
        })
    }

    /// The stamp and the answer in a slot. The stamp is 0 if it is empty or being written.
    #[inline(always)]
    fn read(&self, slot: usize) -> (u128, Cached) {
        let [version, words @ ..] = &self.entries[slot];
        let before = version.load(Acquire);
        let [low, high, answer_low] = words.each_ref().map(|word| word.load(Relaxed));
        fence(Acquire);
        let is_whole = (before & 1 == 0) & (version.load(Relaxed) == before);

        let stamp = u128::from(high & mask(32)) << 64 | u128::from(low);
        let bits = u128::from(high >> 32) << 64 | u128::from(answer_low);
        let answer = Cached {
            node: NodeId::new(answer_low & mask(self.widths.id)),
            extra: (bits >> (self.widths.id % 64)) as u64,
        };
        (if is_whole { stamp } else { 0 }, answer)
    }

    #[inline(always)]
    fn write(&self, slot: usize, contents: [u64; 3]) {
        let [version, words @ ..] = &self.entries[slot];
        let before = version.load(Relaxed) & !1;
        let lock = version.compare_exchange(before, before + 1, Acquire, Relaxed);
        if lock.is_ok() {
            fence(Release);
            for (word, value) in words.iter().zip(contents) {
                word.store(value, Relaxed);
            }
            version.store(before + 2, Release);
        }
    }
}

impl Cache for Locked {
    type Probe = Probe;

    #[inline(always)]
    fn probe(&self, key: Key) -> Probe {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let head = self.widths.head(key);
        let hash = (head.wrapping_mul(ODD).rotate_left(29) ^ key.last.get()).wrapping_mul(ODD);
        let bits = u128::from(head) << (self.widths.id % 64) | u128::from(key.last.get());
        Probe {
            slot: ((u128::from(hash) * self.entries.len() as u128) >> 64) as usize,
            stamp: bits | self.epoch,
        }
    }

    #[inline(always)]
    fn slot(probe: Probe) -> usize {
        probe.slot
    }

    #[inline(always)]
    fn is_same(one: Probe, other: Probe) -> bool {
        one.stamp == other.stamp
    }

    #[inline(always)]
    fn prefetch(&self, slot: usize) {
        self.entries.prefetch(slot);
    }

    #[inline(always)]
    fn get(&self, probe: Probe) -> (bool, Cached) {
        let (stamp, answer) = self.read(probe.slot);
        (stamp == probe.stamp, answer)
    }

    #[inline(always)]
    fn put(&self, probe: Probe, answer: Cached) {
        let bits =
            u128::from(answer.extra) << (self.widths.id % 64) | u128::from(answer.node.get());
        let words = probe.stamp | bits >> 64 << STAMP_BITS;
        self.write(
            probe.slot,
            [words as u64, (words >> 64) as u64, bits as u64],
        );
    }

    fn retire(&mut self) {
        self.epoch ^= EPOCH;
    }

    /// If the entry is locked, a writer of the new epoch is replacing it.
    #[inline]
    fn drop_retired(&self, slot: usize) {
        if self.retired(slot).is_some() {
            self.write(slot, [0; 3]);
        }
    }

    #[inline]
    fn retired(&self, slot: usize) -> Option<(Key, Cached)> {
        let (stamp, answer) = self.read(slot);
        if stamp == 0 || stamp & EPOCH == self.epoch {
            return None;
        }
        Some((self.widths.key(stamp & !EPOCH), answer))
    }
}
