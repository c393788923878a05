//! Reads the positions of a [`Listing`]: all of them in order, or an exactly uniform sample,
//! without repeats, of those that pass a test.
//!
//! The bookkeeping is in types that know nothing of the game, so that it is compiled only once.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::{Rng, RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use rustc_hash::FxHashSet;

use super::Listing;
use crate::{
    job::Job,
    rules::{Advice, Error, Game, Result, text::grouped},
};

/// How many slots one thread takes at a time when it reads a listing in order.
pub const SCAN_SLOTS: usize = 1 << 14;
/// The most slots that are drawn in one round. It is fixed, so that a sample does not depend on
/// the number of threads.
const ROUND_SLOTS: usize = 1 << 12;
/// How many of a round's slots one thread tests at a time.
const SHARE_SLOTS: usize = 64;
/// A listing of up to this many slots is read through when drawing from it would be slower.
pub const MOST_SLOTS_TO_SCAN: u64 = 1 << 34;
/// About how many slots can be read in order in the time of one draw.
const SLOTS_PER_DRAW: u64 = 64;
/// Drawing from a listing that is too large to read is given up after this many misses in a row.
const MOST_MISSES: usize = 1 << 21;

/// A test of positions. It takes a batch, and returns those that pass.
pub type Sieve<'a, P> = dyn Fn(Vec<P>) -> Result<Vec<P>> + Sync + 'a;

/// An endless series of independent, uniform numbers below a bound. It is empty if the bound is 0.
pub struct Draws {
    bound: BigUint,
    random: ChaCha8Rng,
}

impl Draws {
    /// The numbers below `bound` that this seed gives.
    pub fn new(bound: BigUint, seed: u64) -> Draws {
        Draws {
            bound,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }
}

impl Iterator for Draws {
    type Item = BigUint;

    /// Draws numbers with as many bits as the bound, until one is less than it.
    fn next(&mut self) -> Option<BigUint> {
        let bits = self.bound.bits();
        if bits == 0 {
            return None;
        }
        let words = bits.div_ceil(32);
        loop {
            let digits = (0..words).map(|_| self.random.next_u32()).collect();
            let number = BigUint::new(digits) >> (words * 32 - bits);
            if number < self.bound {
                return Some(number);
            }
        }
    }
}

/// Consecutive slots of a listing.
pub(crate) struct Span {
    pub first: BigUint,
    pub count: usize,
}

/// How far a listing has been read in order.
pub(crate) struct Scan {
    slots: BigUint,
    next: BigUint,
    batch: usize,
}

impl Scan {
    /// A scan of so many slots, in spans of `batch`.
    pub fn new(slots: BigUint, batch: usize) -> Scan {
        Scan {
            slots,
            next: BigUint::ZERO,
            batch,
        }
    }

    /// The spans that are to be read next, in parallel, or `None` at the end of the listing.
    pub fn next_round(&mut self, job: &Job) -> Result<Option<Vec<Span>>> {
        if self.next >= self.slots {
            return Ok(None);
        }
        job.check_stopped()?;
        let thousandths = (&self.next * 1000u32 / &self.slots).to_f64().unwrap_or(0.0);
        job.progress()
            .advance("reading the table", thousandths / 1000.0);
        let mut spans = Vec::new();
        while spans.len() < 2 * job.threads() && self.next < self.slots {
            let left = (&self.slots - &self.next).to_usize().unwrap_or(usize::MAX);
            spans.push(Span {
                first: self.next.clone(),
                count: left.min(self.batch),
            });
            self.next += self.batch;
        }
        Ok(Some(spans))
    }
}

/// Reads a whole listing. `digest` is called on batches of positions in parallel, and `each` on
/// its results in order.
pub fn scan<G: Game, T: Send>(
    listing: &dyn Listing<G>,
    job: &Job,
    digest: impl Fn(Vec<G::Position>) -> Result<T> + Sync,
    mut each: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut scan = Scan::new(listing.slots(), SCAN_SLOTS);
    let read = |span: &Span| digest(listing.positions(&span.first, span.count)?);
    while let Some(spans) = scan.next_round(job)? {
        for result in job.map(&spans, read)? {
            each(result)?;
        }
    }
    Ok(())
}

/// The state of rejection sampling, which draws random slots and keeps those that pass.
struct Rejection {
    draws: Draws,
    wanted: usize,
    /// The number of draws beyond which a scan is quicker, unless the listing is too large for one.
    most_draws: Option<u64>,
    drawn: u64,
    /// The number of draws since one was last accepted.
    misses: usize,
    accepted: FxHashSet<BigUint>,
}

impl Rejection {
    fn new(slots: BigUint, wanted: usize, seed: u64) -> Rejection {
        let scannable = slots.to_u64().filter(|&slots| slots <= MOST_SLOTS_TO_SCAN);
        Rejection {
            draws: Draws::new(slots, seed),
            wanted,
            most_draws: scannable.map(|slots| slots / SLOTS_PER_DRAW),
            drawn: 0,
            misses: 0,
            accepted: FxHashSet::default(),
        }
    }

    /// The slots to test next, when `chosen` positions have been found. Returns `None` if it would
    /// be quicker to read the whole listing.
    ///
    /// That choice depends only on how many draws passed, and not on which. So either way, every
    /// subset is equally likely.
    fn next_round(&mut self, chosen: usize, job: &Job) -> Result<Option<Vec<BigUint>>> {
        job.check_stopped()?;
        job.progress()
            .advance("sampling", chosen as f64 / self.wanted as f64);
        let missing = (self.wanted - chosen) as u64;
        match self.most_draws {
            Some(most) if self.drawn + missing > most => return Ok(None),
            None if self.misses >= MOST_MISSES => return Err(self.too_many_misses()),
            _ => {}
        }
        let count = ROUND_SLOTS.min(8 * self.wanted + self.drawn as usize);
        let slots: Vec<BigUint> = self.draws.by_ref().take(count).collect();
        self.drawn += slots.len() as u64;
        Ok(Some(slots))
    }

    fn too_many_misses(&self) -> Error {
        let message = format!(
            "none of {} random positions passes the filters, and the table is too large to read \
             through; loosen them, or narrow the draw",
            grouped(self.misses)
        );
        Error::Input(message).advised(Advice::give("ply", &[]))
    }

    /// Whether a slot joins the sample: it must have passed, and not have been drawn before.
    fn accept(&mut self, slot: &BigUint, passed: bool) -> bool {
        if passed && self.accepted.insert(slot.clone()) {
            self.misses = 0;
            return true;
        }
        self.misses += 1;
        false
    }
}

/// Chooses `wanted` distinct positions that pass the sieve, in random order. If fewer pass, it
/// returns all of them. The result depends on the seed, but not on the job's threads.
pub fn sample<G: Game>(
    listing: &dyn Listing<G>,
    sieve: &Sieve<G::Position>,
    (wanted, seed): (usize, u64),
    job: &Job,
) -> Result<Vec<G::Position>> {
    let test_slots = |slots: &[BigUint]| {
        let mut passed = Vec::with_capacity(slots.len());
        for slot in slots {
            passed.push(sieve(listing.positions(slot, 1)?)?.pop());
        }
        Ok(passed)
    };
    let mut rejection = Rejection::new(listing.slots(), wanted, seed);
    let mut chosen = Vec::new();
    while chosen.len() < wanted {
        let Some(slots) = rejection.next_round(chosen.len(), job)? else {
            return sample_by_scan(listing, sieve, Reservoir::new(wanted, seed), job);
        };
        let passed = job.map(slots.chunks(SHARE_SLOTS), test_slots)?;
        for (slot, position) in slots.iter().zip(passed.into_iter().flatten()) {
            if rejection.accept(slot, position.is_some()) {
                chosen.extend(position);
            }
        }
    }
    chosen.truncate(wanted);
    Ok(chosen)
}

/// The state of reservoir sampling. At every point, each position that has been offered is held
/// with the same probability.
struct Reservoir {
    random: ChaCha8Rng,
    capacity: usize,
    offered: u64,
}

impl Reservoir {
    fn new(capacity: usize, seed: u64) -> Reservoir {
        Reservoir {
            random: ChaCha8Rng::seed_from_u64(!seed),
            capacity,
            offered: 0,
        }
    }

    /// The index at which the next position is to be held, if it is held at all.
    fn offer(&mut self) -> Option<usize> {
        self.offered += 1;
        let index = if self.offered <= self.capacity as u64 {
            self.offered - 1
        } else {
            self.random.random_range(0..self.offered)
        };
        (index < self.capacity as u64).then_some(index as usize)
    }
}

fn sample_by_scan<G: Game>(
    listing: &dyn Listing<G>,
    sieve: &Sieve<G::Position>,
    mut reservoir: Reservoir,
    job: &Job,
) -> Result<Vec<G::Position>> {
    let mut chosen = Vec::new();
    scan(listing, job, sieve, |batch| {
        for at in batch {
            match reservoir.offer() {
                Some(index) if index < chosen.len() => chosen[index] = at,
                Some(_) => chosen.push(at),
                None => {}
            }
        }
        Ok(())
    })?;
    chosen.shuffle(&mut reservoir.random);
    Ok(chosen)
}
