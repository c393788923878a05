//! A cache of answers that may forget but is never wrong.
//!
//! A key's low bits, shifted by a hash of the others, pick its slot, and the others are stored as the tag. So slot and
//! tag together are the whole key. An answer too wide for one word is spread over `W`, each with the whole tag. A key
//! has only one answer, so an entry torn between two writers is a miss or right, on any processor.
//!
//! ```text
//! word   | tag + 1 | one W-th of the answer |      0 is empty
//! ```

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Release},
};

use super::pages::Pages;
use crate::rules::Result;

pub struct OperationCache<const W: usize> {
    entries: Pages<[AtomicU64; W]>,
    /// How many of a key's low bits the slot stands for.
    slot_bits: u32,
    /// How many bits of the answer each word holds.
    part_bits: u32,
}

/// A key, as the cache knows it.
#[derive(Clone, Copy)]
pub struct Probe {
    pub slot: usize,
    tag: u64,
}

impl Probe {
    /// Whether the two are of one key. It does not branch, as `==` would.
    #[inline(always)]
    pub fn is(self, other: Probe) -> bool {
        (self.slot == other.slot) & (self.tag == other.tag)
    }
}

/// The fewest slots that leave room in `words` words for the tag of such a key beside such an answer.
pub fn fewest_slots(words: u32, key_bits: u32, answer_bits: u32) -> u64 {
    1 << (key_bits + 1 + answer_bits.div_ceil(words))
        .saturating_sub(64)
        .clamp(8, 62)
}

impl<const W: usize> OperationCache<W> {
    /// `slots` must be at least [`fewest_slots`] for the keys that it will be given.
    pub fn new(slots: usize, answer_bits: u32) -> Result<OperationCache<W>> {
        Ok(OperationCache {
            entries: Pages::new(slots)?,
            slot_bits: slots.ilog2(),
            part_bits: answer_bits.div_ceil(W as u32),
        })
    }

    /// Places a key, and prefetches its slot.
    #[inline(always)]
    pub fn probe(&self, key: u128) -> Probe {
        let (slot_bits, slots) = (self.slot_bits % 64, self.entries.len());
        let tag = (key >> slot_bits) as u64 + 1;
        debug_assert!(
            (key >> slot_bits) + 1 < 1 << (64 - self.part_bits),
            "the key is wider than its shape says"
        );
        let hash = tag.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = ((u128::from(hash) * slots as u128) >> 64) as usize
            + (key as usize & ((1 << slot_bits) - 1));
        let slot = if slot >= slots { slot - slots } else { slot };
        self.entries.prefetch(slot);
        Probe {
            slot,
            tag: tag << self.part_bits,
        }
    }

    /// Whether the key is here, and its answer if so.
    #[inline(always)]
    pub fn get(&self, probe: Probe) -> (bool, u64) {
        let mut parts = [0; W];
        for (part, word) in parts.iter_mut().zip(&self.entries[probe.slot]) {
            *part = word.load(Acquire) ^ probe.tag;
        }
        let hit = parts.iter().fold(0, |all, part| all | part) >> self.part_bits == 0;
        (
            hit,
            parts
                .iter()
                .rev()
                .fold(0, |answer, part| answer << self.part_bits | part),
        )
    }

    #[inline(always)]
    pub fn put(&self, probe: Probe, mut answer: u64) {
        for word in &self.entries[probe.slot] {
            word.store(probe.tag | answer & ((1 << self.part_bits) - 1), Release);
            answer >>= self.part_bits;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// The keys are few bits apart and the slots are few, so they collide often.
        #[test]
        fn a_hit_is_always_the_last_answer_put(slots in 256..700usize, keys in prop::collection::vec((0..40u32, 0..600u64), 2000)) {
            let (cache, mut truth) = (OperationCache::<2>::new(slots, 40).unwrap(), HashMap::new());
            for (turn, (shift, bits)) in keys.into_iter().enumerate() {
                let (key, answer) = (u128::from(bits) << shift, (turn as u64) << 28 | 5);
                let probe = cache.probe(key);
                let (is_hit, found) = cache.get(probe);
                prop_assert!(!is_hit || truth.get(&key) == Some(&found));
                cache.put(probe, answer);
                truth.insert(key, answer);
                prop_assert_eq!(cache.get(probe), (true, answer));
            }
        }
    }
}
