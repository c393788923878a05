//! The search's transposition table, which threads share. It may forget, but is never wrong.
//!
//! A bucket has four words. A key of up to [`NARROW_BITS`] bits is scrambled one to one. The top
//! bits of the result pick the bucket and the rest are the entry's tag, so one word is exact, and
//! needs no lock. A wider key is stored whole, in two words that are read under the bucket's lock.
//!
//! ```text
//! narrow   |                tag: 45 | low: 7 | high: 7 | work: 5 |      0 is empty
//! wide     | lock: 1 |     key: 108 | low: 7 | high: 7 | work: 5 |
//! ```

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use foregone_core::{methods::search::Bounds, rules::Result};
use foregone_diagram::Pages;

/// The bits of the widest key that has entries of one word.
pub const NARROW_BITS: u32 = TAG_BITS + FEWEST_INDEX_BITS;

const WORK_BITS: u32 = 5;
const SCORE_BITS: u32 = 7;
const FACT_BITS: u32 = 2 * SCORE_BITS + WORK_BITS;
const TAG_BITS: u32 = 64 - FACT_BITS;
const FEWEST_INDEX_BITS: u32 = 12;
/// Added to a score, so that it is positive.
const SCORE_OFFSET: i16 = 64;
const LOCK: u64 = 1 << 63;
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

type Bucket = [AtomicU64; 4];

/// What an entry says of its key: bounds on the score, and the logarithm of the work that they cost.
#[derive(Clone, Copy)]
struct Facts(u64);

impl Facts {
    #[inline(always)]
    fn new(bounds: Bounds, work: u64) -> Facts {
        let field = |score: i16| (score + SCORE_OFFSET) as u64;
        let log_work = u64::from((work | 1).ilog2()).min((1 << WORK_BITS) - 1);
        Facts((field(bounds.low) << SCORE_BITS | field(bounds.high)) << WORK_BITS | log_work)
    }

    /// The facts in the low word of an entry.
    #[inline(always)]
    fn of(word: u64) -> Facts {
        Facts(word & ((1 << FACT_BITS) - 1))
    }

    #[inline(always)]
    fn bounds(self) -> Bounds {
        let score = |field: u64| (field % (1 << SCORE_BITS)) as i16 - SCORE_OFFSET;
        Bounds {
            low: score(self.0 >> (SCORE_BITS + WORK_BITS)),
            high: score(self.0 >> WORK_BITS),
        }
    }

    #[inline(always)]
    fn log_work(self) -> u64 {
        self.0 % (1 << WORK_BITS)
    }
}

/// Where a key belongs.
#[derive(Clone, Copy)]
pub struct Slot {
    bucket: usize,
    /// The tag, or the whole of a wide key.
    tag: u128,
}

/// Bounds on scores, by key.
pub struct Cache<const WIDE: bool> {
    buckets: Pages<Bucket>,
    index_bits: u32,
}

impl<const WIDE: bool> Cache<WIDE> {
    pub fn smallest() -> Result<Self> {
        Self::with_index_bits(FEWEST_INDEX_BITS)
    }

    fn with_index_bits(index_bits: u32) -> Result<Self> {
        Ok(Cache {
            buckets: Pages::new(1 << index_bits)?,
            index_bits,
        })
    }

    pub fn bytes(&self) -> usize {
        self.buckets.len() * size_of::<Bucket>()
    }

    /// The number of entries that it has room for.
    pub fn capacity(&self) -> u64 {
        self.buckets.len() as u64 * if WIDE { 2 } else { 4 }
    }

    /// A copy with so many more bits in a bucket's index.
    pub fn grown(&self, doublings: u32) -> Result<Self> {
        let larger = Self::with_index_bits(self.index_bits + doublings)?;
        for (index, bucket) in (0u64..).zip(self.buckets.iter()) {
            if WIDE {
                let entries = locked(bucket, |entries| *entries).unwrap_or_default();
                for entry in entries.into_iter().filter(|&entry| entry != 0) {
                    larger.store(larger.slot(entry >> FACT_BITS), Facts::of(entry as u64));
                }
                continue;
            }
            let top = index >> (self.index_bits - FEWEST_INDEX_BITS) << TAG_BITS;
            for entry in bucket.iter().map(|word| word.load(Relaxed)) {
                if entry != 0 {
                    let slot = larger.narrow_slot(top | entry >> FACT_BITS);
                    larger.store(slot, Facts::of(entry));
                }
            }
        }
        Ok(larger)
    }

    #[inline(always)]
    fn narrow_slot(&self, scrambled: u64) -> Slot {
        Slot {
            bucket: (scrambled >> (NARROW_BITS - self.index_bits)) as usize,
            tag: (scrambled % (1 << TAG_BITS)).into(),
        }
    }

    /// Finds where a key belongs, and starts to load its bucket. The key must not be 0.
    #[inline(always)]
    pub fn slot(&self, key: u128) -> Slot {
        let slot = if WIDE {
            let folded = key as u64 ^ ((key >> 64) as u64).wrapping_mul(SCRAMBLE);
            let hash = (folded ^ folded >> 32).wrapping_mul(SCRAMBLE);
            Slot {
                bucket: (hash >> (64 - self.index_bits)) as usize,
                tag: key,
            }
        } else {
            // Each step is one to one on numbers of this many bits.
            let mixed = key as u64 ^ key as u64 >> 29;
            self.narrow_slot(mixed.wrapping_mul(SCRAMBLE) % (1 << NARROW_BITS))
        };
        self.buckets.prefetch(slot.bucket);
        slot
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Bounds> {
        let bucket = &self.buckets[slot.bucket];
        let word = if WIDE {
            let entries = locked(bucket, |entries| *entries)?;
            let mut found = entries.into_iter();
            found.find(|entry| entry >> FACT_BITS == slot.tag)? as u64
        } else {
            let mut found = 0;
            for word in bucket {
                let entry = word.load(Relaxed);
                if entry >> FACT_BITS == slot.tag as u64 {
                    found = entry;
                }
            }
            found
        };
        (word != 0).then(|| Facts::of(word).bounds())
    }

    /// Stores bounds that cost so many expansions, in place of the key's old ones or else of the
    /// bucket's cheapest.
    #[inline(always)]
    pub fn put(&self, slot: Slot, bounds: Bounds, work: u64) {
        self.store(slot, Facts::new(bounds, work));
    }

    #[inline(always)]
    fn store(&self, slot: Slot, facts: Facts) {
        let bucket = &self.buckets[slot.bucket];
        // The entry of the least worth is replaced.
        let worth = |tag: u128, word: u64| {
            let kept = Facts::of(word).log_work() + 1 + u64::from(word != 0);
            if tag == slot.tag { 0 } else { kept }
        };
        if WIDE {
            locked(bucket, |entries| {
                let [first, second] = entries.map(|entry| worth(entry >> FACT_BITS, entry as u64));
                entries[usize::from(second < first)] = slot.tag << FACT_BITS | u128::from(facts.0);
            });
            return;
        }
        let mut least = u64::MAX;
        for (place, word) in (0..).zip(bucket) {
            let entry = word.load(Relaxed);
            least = least.min(worth((entry >> FACT_BITS).into(), entry) << 2 | place);
        }
        bucket[least as usize % 4].store((slot.tag as u64) << FACT_BITS | facts.0, Relaxed);
    }
}

/// Lets `visit` read and change the two wide entries of a bucket, unless another thread is at them.
#[inline(always)]
fn locked<T>(bucket: &Bucket, visit: impl FnOnce(&mut [u128; 2]) -> T) -> Option<T> {
    let first = bucket[0].fetch_or(LOCK, Acquire);
    if first & LOCK != 0 {
        return None;
    }
    let word = |place: usize| u128::from(bucket[place].load(Relaxed));
    let mut entries = [u128::from(first) << 64 | word(1), word(2) << 64 | word(3)];
    let result = visit(&mut entries);
    bucket[3].store(entries[1] as u64, Relaxed);
    bucket[2].store((entries[1] >> 64) as u64, Relaxed);
    bucket[1].store(entries[0] as u64, Relaxed);
    bucket[0].store((entries[0] >> 64) as u64, Release);
    Some(result)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    /// The keys differ in few bits, and are more than fit.
    fn check<const WIDE: bool>(key_bits: u32) {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let cache = Cache::<WIDE>::smallest().unwrap();
        let mut truth = HashMap::new();
        for _ in 0..60_000 {
            let key = random.random_range(1..4096u128) << random.random_range(0..=key_bits - 12);
            let bounds = Bounds {
                low: random.random_range(-45..=0),
                high: random.random_range(0..=45),
            };
            let slot = cache.slot(key);
            assert!(
                cache
                    .get(slot)
                    .is_none_or(|found| truth.get(&key) == Some(&found))
            );
            cache.put(
                slot,
                bounds,
                random.random::<u64>() >> random.random_range(0..64),
            );
            truth.insert(key, bounds);
            assert_eq!(cache.get(slot), Some(bounds));
        }
        let larger = cache.grown(2).unwrap();
        for &key in truth.keys() {
            assert_eq!(larger.get(larger.slot(key)), cache.get(cache.slot(key)));
        }
    }

    #[test]
    fn a_hit_is_the_last_entry_put_and_survives_growth() {
        check::<false>(NARROW_BITS);
        check::<true>(100);
    }
}
