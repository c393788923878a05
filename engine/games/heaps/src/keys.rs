//! The sweep's keys for sums of heaps.
//!
//! A key is a 1, and then for each heap that has a move, from the smallest, one more than its gap
//! from the one before (the first, from 1) in Elias's gamma code: as many zeros as the number has
//! bits after its first, then the number.
//!
//! ```text
//! 1,1,4  =  1  1  1  00100
//! ```

use arrayvec::ArrayVec;
use foregone_core::{
    methods::sweep::Keyed,
    rules::{Game, Value},
};

use super::rules::{Heaps, Position};

/// The tier of a finished game. Other tiers count down from it.
const LAST_TIER: u32 = 1 << 30;
/// A heap in a key is below this, so that the potential of 127 heaps is below [`LAST_TIER`].
const HEAP_LIMIT: u64 = LAST_TIER as u64 >> 8;

impl Heaps {
    /// A number that every move lowers, even one that splits a heap and takes nothing.
    pub fn potential(&self, at: &Position) -> u64 {
        let splits_freely = self
            .code()
            .is_some_and(|code| code.split.first() == Some(&0));
        let weight = |heap: u64| {
            if splits_freely {
                heap.saturating_add(heap - 1)
            } else {
                heap
            }
        };
        self.live(at).map(weight).fold(0, u64::saturating_add)
    }

    /// Gives `at`, and each way to add to it heaps no larger than `largest` with at most so many
    /// tokens in all.
    fn extensions(
        &self,
        at: &mut Position,
        largest: u64,
        tokens: u64,
        each: &mut impl FnMut(Position),
    ) {
        each(if at.heaps.is_empty() {
            Position::new([0])
        } else {
            at.clone()
        });
        for heap in (1..=largest.min(tokens)).filter(|&heap| self.is_live(heap)) {
            at.heaps.push(heap);
            self.extensions(at, heap, tokens - heap, each);
            at.heaps.pop();
        }
    }
}

impl Keyed for Heaps {
    type Key = u128;

    fn key(&self, at: &Position) -> Option<u128> {
        let mut heaps = ArrayVec::<u64, 127>::new();
        for heap in self.live(at) {
            if heap >= HEAP_LIMIT {
                return None;
            }
            heaps.try_push(heap).ok()?;
        }
        heaps.sort_unstable();
        let mut key = 1u128;
        let mut previous = 1;
        for &heap in &heaps {
            let number = heap - previous + 1;
            let bits = 2 * number.ilog2() + 1;
            if key.leading_zeros() < bits {
                return None;
            }
            key = (key << bits) | u128::from(number);
            previous = heap;
        }
        Some(key)
    }

    fn position(&self, key: u128) -> Option<Position> {
        let mut unread_bits = key.checked_ilog2()?;
        let mut heaps = Vec::new();
        let mut heap = 1u64;
        while unread_bits > 0 {
            let unread = key & ((1 << unread_bits) - 1);
            let zeros = unread_bits - unread.checked_ilog2()? - 1;
            unread_bits = unread_bits.checked_sub(2 * zeros + 1)?;
            let number = u64::try_from(unread >> unread_bits).ok()?;
            heap = heap.checked_add(number - 1)?;
            heaps.push(heap);
        }
        let fewest_heaps = if self.is_pair() { 2 } else { 1 };
        while heaps.len() < fewest_heaps {
            heaps.insert(0, 0);
        }
        (!self.is_pair() || heaps.len() == 2).then(|| Position::new(heaps))
    }

    fn tier(&self, at: &Position) -> u32 {
        u64::from(LAST_TIER).saturating_sub(self.potential(at)) as u32
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    fn settled(&self, at: &Position) -> Option<Value> {
        self.end(at)
    }

    fn seeds(&self, mut each: impl FnMut(Position)) {
        let largest = self.largest.unwrap_or(0);
        if !self.is_pair() {
            self.extensions(&mut Position::new([]), largest, largest, &mut each);
            return;
        }
        for y in 0..=largest {
            for x in 0..=y {
                each(Position::new([x, y]));
            }
        }
    }

    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        Some(self.sweep_size(from).keys)
    }
}
