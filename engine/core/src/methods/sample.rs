//! Exact uniform samples, without repeats, of the positions in a listing that pass a test.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::{Rng, RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use rustc_hash::FxHashSet;

use super::Listing;
use crate::{
    job::Job,
    rules::{Error, Game, Result, text::grouped},
};

/// Slots that one thread takes at a time when reading a listing in order.
pub const SCAN_SLOTS: usize = 1 << 14;
/// Slots drawn between looks at the result. It is fixed, so that the sample does not depend on the threads.
const DRAW_SLOTS: usize = 1 << 12;
/// A listing of up to this many slots is read through when drawing from it does not pay.
const MOST_SLOTS_TO_SCAN: u64 = 1 << 34;
/// From a larger listing, drawing is given up after this many misses in a row.
const MOST_MISSES: usize = 1 << 21;

/// Keeps those of a batch of positions that pass.
pub type Sieve<'a, P> = dyn Fn(Vec<P>) -> Result<Vec<P>> + Sync + 'a;

/// Independent uniform numbers below a bound. There are none below 0.
pub struct Draws {
    bound: BigUint,
    random: ChaCha8Rng,
}

impl Draws {
    pub fn new(bound: BigUint, seed: u64) -> Draws {
        Draws {
            bound,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }
}

impl Iterator for Draws {
    type Item = BigUint;

    fn next(&mut self) -> Option<BigUint> {
        let bits = Some(self.bound.bits()).filter(|&bits| bits > 0)?;
        let words = bits.div_ceil(32);
        let draw = || {
            BigUint::new((0..words).map(|_| self.random.next_u32()).collect())
                >> (words * 32 - bits)
        };
        std::iter::repeat_with(draw).find(|number| *number < self.bound)
    }
}

/// Gives `each` what `digest` makes of every batch of the listing, in order.
pub fn scan<G: Game, T: Send>(
    listing: &dyn Listing<G>,
    job: &Job,
    digest: impl Fn(Vec<G::Position>) -> Result<T> + Sync,
    each: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    scan_by(listing, SCAN_SLOTS, job, digest, each)
}

/// [`scan`], in batches of so many slots.
pub fn scan_by<G: Game, T: Send>(
    listing: &dyn Listing<G>,
    batch: usize,
    job: &Job,
    digest: impl Fn(Vec<G::Position>) -> Result<T> + Sync,
    mut each: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let (slots, mut first) = (listing.slots(), BigUint::ZERO);
    while first < slots {
        job.check_stopped()?;
        job.progress().advance(
            "reading the table",
            (&first * 1000u32 / &slots).to_f64().unwrap_or(0.0) / 1000.0,
        );
        let starts = (0..2 * job.threads())
            .map(|share| &first + share * batch)
            .filter(|start| *start < slots);
        let read = |start: BigUint| {
            let count = (&slots - &start)
                .to_usize()
                .map_or(batch, |left| left.min(batch));
            digest(listing.positions(&start, count)?)
        };
        let starts: Vec<_> = starts.collect();
        first += starts.len() * batch;
        job.map(starts, read)?.into_iter().try_for_each(&mut each)?;
    }
    Ok(())
}

/// `wanted` distinct positions that pass, in random order; all of them, if fewer pass.
pub fn sample<G: Game>(
    listing: &dyn Listing<G>,
    sieve: &Sieve<G::Position>,
    (wanted, seed): (usize, u64),
    job: &Job,
) -> Result<Vec<G::Position>> {
    let slots = listing.slots();
    // A draw costs far more than a slot read in order. The switch depends only on how many draws passed, not on
    // which, so either way every subset is equally likely.
    let most_draws = slots
        .to_u64()
        .filter(|&slots| slots <= MOST_SLOTS_TO_SCAN)
        .map(|slots| slots / 64);
    let (mut draws, mut drawn, mut misses) = (Draws::new(slots, seed), 0, 0);
    let (mut chosen, mut seen) = (Vec::new(), FxHashSet::default());
    while chosen.len() < wanted {
        job.check_stopped()?;
        job.progress()
            .advance("sampling", chosen.len() as f64 / wanted as f64);
        if most_draws.is_some_and(|most| drawn + (wanted - chosen.len()) as u64 > most) {
            return sample_by_scan(listing, sieve, (wanted, seed), job);
        }
        if most_draws.is_none() && misses >= MOST_MISSES {
            return Err(Error::Input(format!(
                "none of {} random positions passes the filters, and the table is too large to read through; \
                 loosen them, or narrow the draw with --ply",
                grouped(misses)
            )));
        }
        let batch: Vec<BigUint> = draws
            .by_ref()
            .take(DRAW_SLOTS.min(8 * wanted + drawn as usize))
            .collect();
        let test = |slot: &BigUint| sieve(listing.positions(slot, 1)?);
        let passed = job.map(batch.chunks(64), |slots| {
            slots.iter().map(test).collect::<Result<Vec<_>>>()
        })?;
        drawn += batch.len() as u64;
        for (slot, found) in batch.into_iter().zip(passed.into_iter().flatten()) {
            misses += 1;
            if !found.is_empty() && seen.insert(slot) {
                chosen.extend(found);
                misses = 0;
            }
        }
    }
    chosen.truncate(wanted);
    Ok(chosen)
}

/// Reservoir sampling: after `n` positions have passed, each is held with the same chance.
fn sample_by_scan<G: Game>(
    listing: &dyn Listing<G>,
    sieve: &Sieve<G::Position>,
    (wanted, seed): (usize, u64),
    job: &Job,
) -> Result<Vec<G::Position>> {
    let (mut random, mut chosen, mut passed) = (ChaCha8Rng::seed_from_u64(!seed), Vec::new(), 0u64);
    scan(listing, job, sieve, |batch| {
        for at in batch {
            passed += 1;
            if chosen.len() < wanted {
                chosen.push(at);
            } else if let Some(held) = chosen.get_mut(random.random_range(0..passed) as usize) {
                *held = at;
            }
        }
        Ok(())
    })?;
    chosen.shuffle(&mut random);
    Ok(chosen)
}
