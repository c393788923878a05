//! The values of single heaps, from 0 upwards, until there are enough or their period is proved.

use super::{
    Code, Period,
    sparse::{SparseSpace, VALUE_LIMIT},
};
use crate::rules::{Error, Result, text::grouped};

/// The most heaps that are computed one by one.
pub const MAX_HEAPS: u64 = 1 << 31;
/// Moves tried in one call of [`Sequence::advance`]: a millisecond or two.
const SLICE_WORK: u64 = 1 << 21;
/// For each heap: its value, room to grow, and the search for a period.
const HEAP_BYTES: f64 = 6.5;
const WORK_SECONDS: f64 = 1e-9;
/// What a heap costs besides its moves.
const HEAP_SECONDS: f64 = 60e-9;
/// Slices that a forecast tries before it extrapolates.
const TRIAL_SLICES: u64 = 3;
/// About where a sparse space has most of its rare heaps behind it.
const SETTLED_HEAPS: f64 = 50_000.0;

/// Grundy values; or in misère play, where the code must not split, 0 for a lost heap and 1 for a
/// won one.
pub struct Sequence {
    code: Code,
    misere: bool,
    values: Vec<u16>,
    space: SparseSpace,
    period: Option<Period>,
    /// The number of values at which the mask and the period are next looked for.
    next_review: usize,
}

/// About what a sequence will need.
pub struct Forecast {
    /// The heaps that will be computed.
    pub heaps: f64,
    /// The most memory that it will hold.
    pub bytes: f64,
    /// The time that it will take.
    pub seconds: f64,
    /// The trial went to the end, so the figures are no guess.
    pub certain: bool,
}

impl Sequence {
    /// The bytes of each value in [`Sequence::pieces`].
    pub const SAVED_BYTES: usize = 2;

    /// A sequence with no values yet.
    pub fn new(code: &Code, misere: bool) -> Sequence {
        Sequence {
            code: code.clone(),
            misere,
            values: Vec::new(),
            space: SparseSpace::new(),
            period: None,
            next_review: 0,
        }
    }

    /// Takes back the next of the values that were saved, as little-endian bytes. Returns `None` if
    /// they cannot be values.
    pub fn restore(&mut self, bytes: &[u8]) -> Option<()> {
        let (pairs, []) = bytes.as_chunks::<{ Sequence::SAVED_BYTES }>() else {
            return None;
        };
        let values = pairs.iter().map(|&pair| u16::from_le_bytes(pair));
        self.next_review = 0;
        if values
            .clone()
            .any(|value| usize::from(value) >= VALUE_LIMIT)
        {
            return None;
        }
        self.values.extend(values);
        Some(())
    }

    /// The values in pieces, for [`Sequence::restore`].
    pub fn pieces(&self) -> impl Iterator<Item = Vec<u8>> {
        self.values
            .chunks(1 << 18)
            .map(|piece| piece.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    /// The values so far; with a period, those before the first repeat.
    #[inline]
    pub fn values(&self) -> &[u16] {
        match self.period {
            Some(period) => &self.values[..period.end() as usize],
            None => &self.values,
        }
    }

    /// The value of a heap, if it has been computed or follows from the period.
    #[inline]
    pub fn get(&self, heap: u64) -> Option<u16> {
        let heap = self.period.map_or(heap, |period| period.fold(heap));
        self.values.get(usize::try_from(heap).ok()?).copied()
    }

    /// The period, once one has been proved.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// The number of heaps that have been computed.
    #[inline]
    pub fn computed(&self) -> u64 {
        self.values.len() as u64
    }

    /// The most that it holds, up to its next search for a period.
    pub fn bytes(&self) -> u64 {
        (self.values.len() as f64 * HEAP_BYTES) as u64
    }

    /// Does a little of the work towards the heap `last`, and says whether its value is now known.
    pub fn advance(&mut self, last: u64) -> Result<bool> {
        let enough = self.space.work + SLICE_WORK;
        let end = last.saturating_add(1).min(MAX_HEAPS) as usize;
        if self.period.is_none() && self.values.len() >= self.next_review {
            self.look_for_period();
            self.space.choose(&self.code, &self.values);
            self.next_review = self.values.len() + self.values.len() / 4 + 64;
            self.values
                .reserve_exact(self.next_review.min(end).saturating_sub(self.values.len()));
        }
        while self.period.is_none()
            && self.values.len() < self.next_review.min(end)
            && self.space.work < enough
        {
            let value = self
                .next()
                .ok_or_else(|| value_too_large(self.values.len()))?;
            self.values.push(value);
        }
        match self.get(last) {
            None if self.computed() == MAX_HEAPS => Err(Error::Refused(format!(
                "at most {} heaps are computed, and they prove no period",
                grouped(MAX_HEAPS)
            ))),
            value => Ok(value.is_some()),
        }
    }

    /// Looks at all the values so far. [`Sequence::advance`] does so only now and then.
    pub fn look_for_period(&mut self) {
        if self.period.is_none() {
            self.period = Period::find(&self.code, &self.values);
        }
    }

    #[inline]
    fn next(&mut self) -> Option<u16> {
        if !self.misere {
            return self.space.next(&self.code, &self.values);
        }
        let heap = self.computed();
        self.space.work += 8 + self.code.take.len() as u64;
        let wins = !self.code.has_move(heap)
            || self
                .code
                .unsplit(heap)
                .any(|left| self.values[left as usize] == 0);
        Some(wins.into())
    }

    /// Tries the first heaps, and extrapolates to `last`. A period that comes later makes the work
    /// shorter.
    pub fn forecast(code: &Code, misere: bool, last: u64) -> Result<Forecast> {
        let mut trial = Sequence::new(code, misere);
        let mut done = false;
        while !done && trial.space.work < TRIAL_SLICES * SLICE_WORK {
            done = trial.advance(last)?;
        }
        let tried = trial.values.len();
        let work = trial.space.work as f64;
        let heaps = if done {
            tried as f64
        } else {
            last.saturating_add(1).min(MAX_HEAPS) as f64
        };
        // While rare heaps keep coming, the work for each heap grows with it. In a game that has a
        // sparse space they thin out early and then all but stop.
        let early = if code.splits() {
            1.1 + (4.0 * trial.space.density(tried / 2, tried))
                .sqrt()
                .min(0.9)
        } else {
            1.0
        };
        let late = if early < 1.95 { early.min(1.1) } else { 1.8 };
        let turn = SETTLED_HEAPS.clamp(tried as f64, heaps);
        let work = work * (turn / tried as f64).powf(early) * (heaps / turn).powf(late);
        let seconds = work * WORK_SECONDS + heaps * HEAP_SECONDS;
        Ok(Forecast {
            heaps,
            bytes: heaps * HEAP_BYTES,
            seconds,
            certain: done,
        })
    }
}

#[cold]
fn value_too_large(heap: usize) -> Error {
    Error::Refused(format!(
        "Grundy values must be below {}, and that of heap {} is not",
        grouped(VALUE_LIMIT),
        grouped(heap)
    ))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::methods::grundy::mex;

    /// A period is tested too, on the heaps past those that proved it.
    #[test]
    fn the_sparse_space_gives_the_plain_mex() {
        let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(7);
        let mut periods = 0;
        for round in 0..150 {
            let mut amounts =
                |least: u64| (least..5).filter(|_| random.random_ratio(1, 3)).collect();
            let code = Code {
                whole: amounts(1),
                take: amounts(1),
                split: amounts(0),
                unequal: round % 5 == 0,
            };
            let mut fast = Sequence::new(&code, false);
            let mut plain = Vec::<u16>::new();
            for heap in 0..700 {
                let left = code
                    .moves(heap, u64::MAX)
                    .map(|[a, b]| plain[a as usize] ^ plain[b as usize]);
                plain.push(mex(left) as u16);
                while !fast.advance(heap).unwrap() {}
                assert_eq!(
                    fast.get(heap).as_ref(),
                    plain.last(),
                    "heap {heap} of {code:?}"
                );
                if heap == 300 && fast.period().is_none() {
                    let saved: Vec<_> = std::mem::replace(&mut fast, Sequence::new(&code, false))
                        .pieces()
                        .collect();
                    for piece in &saved {
                        fast.restore(piece).unwrap();
                    }
                }
            }
            if fast.period().is_some() {
                periods += 1;
            }
        }
        assert!((30..120).contains(&periods), "{periods}");
    }
}
