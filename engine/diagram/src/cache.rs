//! The operation cache (the "computed table" of a BDD package). It may forget, but is never wrong.
//!
//! A key's low bits, plus a hash of the others, pick its slot, and the others are stored as the
//! tag. So slot and tag together are the whole key. An answer too wide for one word is spread over
//! `W` words, each with the whole tag. A key has only one answer, so an entry that is torn between
//! two writers is either a miss or right, on any processor.
//!
//! ```text
//! word   | tag + 1 | one W-th of the answer |      0 is empty
//! ```

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Release},
};

use foregone_core::rules::Result;

use super::pages::Pages;

/// A direct-mapped cache whose entries have `W` words.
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
    /// Whether the two stand for the same key. It does not branch, as `==` would.
    #[inline(always)]
    pub fn has_key_of(self, other: Probe) -> bool {
        (self.slot == other.slot) & (self.tag == other.tag)
    }
}

/// The fewest slots with which the tag of such a key fits beside such an answer in `words` words.
pub fn fewest_slots(words: u32, key_bits: u32, answer_bits: u32) -> u64 {
    let bits_needed = key_bits + 1 + answer_bits.div_ceil(words);
    let slot_bits = bits_needed.saturating_sub(64).clamp(8, 62);
    1 << slot_bits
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

    /// Finds a key's slot, and prefetches it.
    #[inline(always)]
    pub fn probe(&self, key: u128) -> Probe {
        // The remainder tells the compiler that the shift is a short one.
        let slot_bits = self.slot_bits % 64;
        let slots = self.entries.len();
        let tag = (key >> slot_bits) as u64 + 1;
        debug_assert!(
            (key >> slot_bits) + 1 < 1 << (64 - self.part_bits),
            "the key is wider than its shape says"
        );
        let hash = tag.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let offset = ((u128::from(hash) * slots as u128) >> 64) as usize;
        let slot = offset + (key as usize & ((1 << slot_bits) - 1));
        let slot = if slot >= slots { slot - slots } else { slot };
        self.entries.prefetch(slot);
        Probe {
            slot,
            tag: tag << self.part_bits,
        }
    }

    /// Whether the key is here, and its answer if so. This is no `Option`, so that the caller need
    /// not branch.
    #[inline(always)]
    pub fn get(&self, probe: Probe) -> (bool, u64) {
        let mut all_parts = 0;
        let mut answer = 0;
        for word in self.entries[probe.slot].iter().rev() {
            let part = word.load(Acquire) ^ probe.tag;
            all_parts |= part;
            answer = answer << self.part_bits | part;
        }
        let is_hit = all_parts >> self.part_bits == 0;
        (is_hit, answer)
    }

    /// Stores an answer, in place of whatever its slot held.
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

    fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        /// The keys differ in few bits and the slots are few, so they collide often.
        #[test]
        fn a_hit_is_always_the_last_answer_put(
            slots in 256..700usize,
            keys in prop::collection::vec((0..40u32, 0..600u64), 2000),
        ) {
            let cache = OperationCache::<2>::new(slots, 40).unwrap();
            let mut truth = HashMap::new();
            for (turn, (shift, bits)) in keys.into_iter().enumerate() {
                let key = u128::from(bits) << shift;
                let answer = (turn as u64) << 28 | 5;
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
