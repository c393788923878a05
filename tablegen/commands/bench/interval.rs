//! The statistics of a benchmark: a speed-up with its 95% interval.
//!
//! All the arithmetic is on the logarithms of ratios of times.

use std::fmt;

use serde::Serialize;

/// The most pairs that are used. With more, a bettor's wealth could overflow.
pub const MAX_PAIRS: usize = 1000;
/// With fewer pairs than this, no bettor can win enough, so the interval has no ends.
pub const LEAST_PAIRS: usize = 7;
/// The most runs on each side of an unpaired comparison. More would overflow its counts.
const MAX_UNPAIRED: usize = 50;

/// Each end of an interval may be wrong once in this many times, which makes 95% in all.
const ODDS: f64 = 40.0;
/// The share of its wealth that a bettor stakes. Bold ones suit a quiet machine.
const STAKES: [f64; 3] = [0.35, 0.65, 0.95];
/// The difference that wins or loses a bettor's whole stake. Small ones suit a quiet machine.
const SCALES: [f64; 7] = [0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32];

/// How many times as fast one thing is as another.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speedup {
    pub speedup: f64,
    /// It runs from 0 to the largest number while there are too few runs to say anything.
    pub interval: [f64; 2],
}

/// What an interval shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Faster,
    Slower,
    NoClearChange,
}

impl Speedup {
    /// The speed-up from pairs of runs, where a coin chose which of each pair ran first.
    ///
    /// A usual interval is right 95% of the time only if the number of runs is fixed beforehand.
    /// This one is a *confidence sequence*: with 95% probability it holds the truth after every
    /// pair at once, so a run may stop whenever it likes. It assumes nothing about the noise, except
    /// that the noise does not know the coin. See [`wealth`].
    pub fn paired(old: &[f64], new: &[f64]) -> Speedup {
        let pairs = old.iter().zip(new).take(MAX_PAIRS);
        let gains: Vec<f64> = pairs.map(|(old, new)| (old / new).ln()).collect();
        let losses: Vec<f64> = gains.iter().map(|gain| -gain).collect();
        Speedup::from_logs(median(&gains), lower_bound(&gains), -lower_bound(&losses))
    }

    /// The speed-up from two separate sets of runs: the Hodges-Lehmann estimate, with the exact
    /// interval of the Mann-Whitney test. It assumes that the machine was the same for both.
    pub fn unpaired(old: &[f64], new: &[f64]) -> Speedup {
        let old = &old[..old.len().min(MAX_UNPAIRED)];
        let new = &new[..new.len().min(MAX_UNPAIRED)];
        let mut gains = Vec::new();
        for old in old {
            gains.extend(new.iter().map(|new| (old / new).ln()));
        }
        gains.sort_by(f64::total_cmp);
        let (low, high) = match critical_count(old.len(), new.len()) {
            Some(count) => (gains[count], gains[gains.len() - 1 - count]),
            None => (f64::NEG_INFINITY, f64::INFINITY),
        };
        Speedup::from_logs(median(&gains), low, high)
    }

    fn from_logs(estimate: f64, low: f64, high: f64) -> Speedup {
        Speedup {
            speedup: estimate.max(low).min(high).exp(),
            interval: [low.exp(), high.exp().min(f64::MAX)],
        }
    }

    /// Widens the interval, so that it holds whether or not this other speed-up explains part of it.
    pub fn allowing_for(self, other: f64) -> Speedup {
        let [low, high] = self.interval;
        let interval = [low / other.max(1.0), (high / other.min(1.0)).min(f64::MAX)];
        Speedup { interval, ..self }
    }

    /// Whether the interval has both its ends.
    pub fn is_bounded(&self) -> bool {
        self.interval[0] > 0.0 && self.interval[1] < f64::MAX
    }

    pub fn verdict(&self) -> Verdict {
        match self.interval {
            [low, _] if low > 1.0 => Verdict::Faster,
            [_, high] if high < 1.0 => Verdict::Slower,
            _ => Verdict::NoClearChange,
        }
    }

    /// Whether more runs would add little: the interval reaches no further than `precision` (such
    /// as 0.02) from its middle, or than a fifth of the change itself.
    pub fn is_tight(&self, precision: f64) -> bool {
        let [low, high] = self.interval.map(f64::ln);
        let change = f64::midpoint(low, high).abs();
        self.is_bounded() && (high - low) / 2.0 <= precision.ln_1p().max(change / 5.0)
    }

    /// The interval for people. It is rounded outwards.
    pub fn describe_interval(&self) -> String {
        if !self.is_bounded() {
            return "too few runs".into();
        }
        let low = (self.interval[0] * 1000.0).floor() / 1000.0;
        let high = (self.interval[1] * 1000.0).ceil() / 1000.0;
        format!("{low:.3} to {high:.3}")
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Verdict::Faster => "faster",
            Verdict::Slower => "slower",
            Verdict::NoClearChange => "no clear change",
        })
    }
}

/// The middle value, or 0 if there is none.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    match sorted.len() {
        0 => 0.0,
        count => f64::midpoint(sorted[(count - 1) / 2], sorted[count / 2]),
    }
}

/// The mean wealth of some bettors who start with 1, and bet on each gain being above `claim`.
///
/// If `claim` is the true gain, the coin makes each gain as likely to fall above it as equally far
/// below. Every bet is then fair, and by Ville's inequality the wealth ever reaches [`ODDS`] with a
/// probability of at most 1 / `ODDS`. A bet is capped, so one wild run costs little.
fn wealth(gains: &[f64], claim: f64) -> f64 {
    let mut total = 0.0;
    for scale in SCALES {
        let mut wealths = [1.0; STAKES.len()];
        for gain in gains {
            let payout = ((gain - claim) / scale).clamp(-1.0, 1.0);
            for (wealth, stake) in wealths.iter_mut().zip(STAKES) {
                *wealth *= 1.0 + stake * payout;
            }
        }
        total += wealths.iter().sum::<f64>();
    }
    total / (SCALES.len() * STAKES.len()) as f64
}

/// The greatest claim that the gains refute as too low. The wealth falls as the claim rises.
fn lower_bound(gains: &[f64]) -> f64 {
    let mut refuted = gains.iter().copied().fold(f64::MAX, f64::min) - 1.0;
    let mut unrefuted = gains.iter().copied().fold(f64::MIN, f64::max);
    if wealth(gains, refuted) < ODDS {
        return f64::NEG_INFINITY;
    }
    while unrefuted - refuted > 1e-4 {
        let claim = f64::midpoint(refuted, unrefuted);
        if wealth(gains, claim) >= ODDS {
            refuted = claim;
        } else {
            unrefuted = claim;
        }
    }
    refuted
}

/// The greatest count of wins, among all pairs from samples of these sizes, such that so few happen
/// by chance at most once in [`ODDS`] times.
fn critical_count(first: usize, second: usize) -> Option<usize> {
    // The orderings with each count are the coefficients of a Gaussian binomial.
    let mut orderings = vec![0i128; first * second + 1];
    orderings[0] = 1;
    for step in 1..=first {
        for count in (second + step..orderings.len()).rev() {
            orderings[count] -= orderings[count - second - step];
        }
        for count in step..orderings.len() {
            orderings[count] += orderings[count - step];
        }
    }
    let total: i128 = orderings.iter().sum();
    let mut so_far = 0;
    let rare = orderings.iter().take_while(|&&ways| {
        so_far += ways;
        so_far * ODDS as i128 <= total
    });
    rare.count().checked_sub(1)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    /// A simulated machine. Its noise only ever adds time.
    struct Machine {
        random: ChaCha8Rng,
        /// The mean of the jitter of every run.
        jitter: f64,
        /// The chance, at each run, that another process starts or stops.
        restlessness: f64,
        is_loaded: bool,
    }

    impl Machine {
        fn quiet(seed: u64) -> Machine {
            Machine {
                random: ChaCha8Rng::seed_from_u64(seed),
                jitter: 0.04,
                restlessness: 0.0,
                is_loaded: false,
            }
        }

        fn busy(seed: u64) -> Machine {
            Machine {
                jitter: 0.1,
                restlessness: 0.15,
                ..Machine::quiet(seed)
            }
        }

        fn time(&mut self, work: f64) -> f64 {
            self.is_loaded ^= self.random.random_bool(self.restlessness);
            let load = if self.is_loaded { 1.6 } else { 1.0 };
            let is_stalled = self.random.random_bool(0.02);
            let stall = if is_stalled { 4.0 } else { 1.0 };
            let jitter = -self.jitter * (1.0 - self.random.random::<f64>()).ln();
            work * load * stall * (1.0 + jitter)
        }

        /// The times of the old build and of the new. Whichever runs second finds warm caches.
        fn pair(&mut self, speedup: f64) -> (f64, f64) {
            if self.random.random() {
                let old = self.time(speedup);
                (old, self.time(0.95))
            } else {
                let new = self.time(1.0);
                (self.time(0.95 * speedup), new)
            }
        }

        /// Runs pairs until the interval is tight, as `bench` does.
        fn compare(&mut self, speedup: f64, most_pairs: usize) -> Speedup {
            let mut old = Vec::new();
            let mut new = Vec::new();
            loop {
                for _ in 0..5 {
                    let pair = self.pair(speedup);
                    old.push(pair.0);
                    new.push(pair.1);
                }
                let found = Speedup::paired(&old, &new);
                if found.is_tight(0.02) || old.len() >= most_pairs {
                    return found;
                }
            }
        }
    }

    /// This user looks after every pair, and stops at the first sign of a change.
    #[test]
    fn stopping_at_the_worst_moment_gives_few_false_verdicts() {
        for machine in [Machine::quiet, Machine::busy] {
            let is_fooled = |&seed: &u64| {
                let mut machine = machine(seed);
                let mut gains = Vec::new();
                let mut losses = Vec::new();
                (0..80).any(|_| {
                    let (old, new) = machine.pair(1.0);
                    gains.push((old / new).ln());
                    losses.push((new / old).ln());
                    wealth(&gains, 0.0).max(wealth(&losses, 0.0)) >= ODDS
                })
            };
            let fooled = (0..200).filter(is_fooled).count();
            assert!(fooled <= 10, "{fooled} of 200");
        }
    }

    #[test]
    fn the_interval_holds_the_truth_on_a_busy_machine() {
        for truth in [0.5, 1.0, 1.1] {
            let misses = (0..40).filter(|&seed| {
                let [low, high] = Machine::busy(seed).compare(truth, 40).interval;
                !(low..=high).contains(&truth)
            });
            assert!(misses.count() <= 2, "{truth}");
        }
    }

    #[test]
    fn a_tenth_slower_is_found_on_a_quiet_machine() {
        let verdict = |seed| Machine::quiet(seed).compare(1.0 / 1.1, 40).verdict();
        let found = (0..100).filter(|&seed| verdict(seed) == Verdict::Slower);
        let found = found.count();
        assert!(found >= 95, "{found} of 100");
    }

    #[test]
    fn too_few_pairs_give_no_interval_and_no_verdict() {
        let with = |pairs| Speedup::paired(&vec![9.0; pairs], &vec![1.0; pairs]);
        let early = with(LEAST_PAIRS - 1);
        assert_eq!(early.interval, [0.0, f64::MAX]);
        assert_eq!(early.verdict(), Verdict::NoClearChange);
        assert!(!early.is_tight(0.02));
        assert_eq!(with(LEAST_PAIRS).verdict(), Verdict::Faster);
        let [low, high] = with(2 * MAX_PAIRS).interval;
        assert!(8.99 < low && low < 9.0 && 9.0 < high && high < 9.01);
    }

    #[test]
    fn critical_counts_are_those_of_listing_every_ordering() {
        for (first, second) in [(1, 1), (3, 4), (4, 4), (2, 9), (7, 7), (9, 5)] {
            let wins = |places: u32| {
                let is_first = |place: &u32| places >> place & 1 == 1;
                let above: u32 = (0..32).filter(is_first).sum();
                above as usize - first * (first - 1) / 2
            };
            let orderings = (0..1u32 << (first + second))
                .filter(|places| places.count_ones() as usize == first);
            let all: Vec<usize> = orderings.map(wins).collect();
            let is_rare =
                |&most: &usize| 40 * all.iter().filter(|&&won| won <= most).count() <= all.len();
            let expected = (0..first * second).rfind(is_rare);
            assert_eq!(critical_count(first, second), expected);
        }
        assert!(critical_count(MAX_UNPAIRED, MAX_UNPAIRED).is_some());
    }

    #[test]
    fn a_change_in_the_machine_is_not_taken_for_one_in_the_build() {
        let old = [2.0, 2.02, 2.04, 2.06, 2.08];
        let found = Speedup::unpaired(&old, &old.map(|seconds| seconds / 2.0));
        assert_eq!(found.verdict(), Verdict::Faster);
        assert_eq!(found.allowing_for(2.0).verdict(), Verdict::NoClearChange);
        assert_eq!(found.allowing_for(0.5).verdict(), Verdict::Faster);
    }
}
