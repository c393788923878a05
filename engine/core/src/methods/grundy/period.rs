//! Finds and proves the period of a sequence of values.
//!
//! Let a move take at most t tokens, and let G(n + p) = G(n) from some n = s >= 1 on, as far as G
//! is known.
//!
//! - If no move splits, each value past t follows from the t before it. So t repeats are a proof.
//! - Otherwise `s + p + t` repeats are a proof (Guy and Smith). Past them, the larger part of any
//!   split of `n + p` is at least `s + p`, so taking p from it gives a split of n with the same
//!   value, and the other way round.
//!
//! Where the parts must differ, that pairing of splits fails, so no period is claimed.

use serde::{Deserialize, Serialize};

use super::Code;

/// From the heap `preperiod` on, the values repeat every `period` heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    /// The first heap of the periodic part.
    pub preperiod: u64,
    /// The length of the period.
    pub period: u64,
}

impl Period {
    /// The least period, with its least preperiod, if these values prove one. It takes linear time.
    pub fn find(code: &Code, values: &[u16]) -> Option<Period> {
        let known = values.len();
        let back = |place: usize| values[values.len() - 1 - place];
        let bound = Bound::of(code)?;
        let longest = (known as u64).saturating_sub(bound.reach) as usize / bound.factor as usize;
        // The Z algorithm, from the end: `repeats[p]` of the last values equal those p before them.
        let mut repeats = vec![0u32];
        let mut shift = 0;
        let mut end = 0;
        repeats.reserve_exact(longest);
        for period in 1..=longest {
            let mut count = if period < end {
                (repeats[period - shift] as usize).min(end - period)
            } else {
                0
            };
            while period + count < known && back(count) == back(period + count) {
                count += 1;
            }
            if period + count > end {
                shift = period;
                end = period + count;
            }
            repeats.push(count as u32);
            let found = Period {
                preperiod: (known - period - count) as u64,
                period: period as u64,
            };
            if bound.evidence(found) <= known as u64 {
                return Some(found);
            }
        }
        None
    }

    /// How many heaps, from 0, must keep to this period to prove it.
    pub fn evidence(self, code: &Code) -> Option<u64> {
        Some(Bound::of(code)?.evidence(self))
    }

    /// The number of heaps before the first repeat.
    #[inline]
    pub fn end(self) -> u64 {
        self.preperiod + self.period
    }

    /// The heap before [`Period::end`] that stands for this one.
    #[inline]
    pub fn fold(self, heap: u64) -> u64 {
        if heap < self.end() {
            heap
        } else {
            self.preperiod + (heap - self.preperiod) % self.period
        }
    }

    /// How many of the heaps up to `last` fold to this one.
    #[inline]
    pub fn unfolded(self, heap: u64, last: u64) -> u64 {
        if heap > last {
            0
        } else if heap < self.preperiod {
            1
        } else {
            1 + (last - heap) / self.period
        }
    }
}

/// How many heaps prove a period: `factor` times those before the first repeat, and `reach` more.
#[derive(Clone, Copy)]
struct Bound {
    factor: u64,
    reach: u64,
}

impl Bound {
    /// Returns `None` for a code whose periods cannot be proved.
    fn of(code: &Code) -> Option<Bound> {
        if code.unequal {
            return None;
        }
        let factor = if code.splits() { 2 } else { 1 };
        Some(Bound {
            factor,
            reach: code.reach(),
        })
    }

    #[inline]
    fn evidence(self, period: Period) -> u64 {
        self.factor * (period.preperiod.max(1) + period.period) + self.reach
    }
}
