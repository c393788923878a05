//! A sample with equally many positions from each ply: stratified sampling.
//!
//! A ply that has fewer positions than its share gives all that it has, and the others make up the
//! difference. Within a ply, the draw is uniform.

use std::{collections::BTreeMap, ops::RangeInclusive};

use num_bigint::BigUint;
use num_traits::Zero;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use sha2::{Digest, Sha256};

use super::{folds::digest, position::ply_of};
use crate::{
    entry::dynamic::{BatchFn, DynListing, DynPopulation, DynRules, Positions, Rendered},
    job::Job,
    methods::sample::{MOST_SLOTS_TO_SCAN, SCAN_SLOTS},
    rules::{Advice, Error, Result, text},
};

/// A ply with more slots than this is left out if no position of a trial passes the filters. The
/// last ply of a large board would otherwise be read through in search of an unfinished game.
const MOST_UNTRIED_SLOTS: u64 = 1 << 22;
/// The sizes of the trials, of which the second is made only if the first finds nothing.
const TRIALS: [usize; 2] = [1 << 8, 1 << 16];

/// Keeps those of some positions that pass the filters, and whose ply is in a range.
pub(super) type PlySieve<'a> =
    dyn Fn(Box<dyn Positions>, &RangeInclusive<u32>) -> Result<Box<dyn Positions>> + Sync + 'a;

pub(super) struct Strata<'a> {
    pub rules: &'a dyn DynRules,
    pub population: &'a dyn DynPopulation,
    pub plies: RangeInclusive<u32>,
    pub sieve: &'a PlySieve<'a>,
    pub wanted: usize,
    pub seed: u64,
    pub job: &'a Job,
}

/// What has been drawn from a ply that can be listed by itself.
struct Stratum {
    ply: u32,
    /// An upper bound on the positions that pass, which is exact once a draw has come short.
    available: usize,
    drawn: Option<Box<dyn Positions>>,
}

impl Strata<'_> {
    /// The sample, in random order. It is `None` if no position passes.
    pub fn draw(&self) -> Result<Option<Box<dyn Positions>>> {
        let lists_plies_apart = self.slots(u32::MAX..=u32::MAX)?.is_zero();
        let parts = if lists_plies_apart {
            self.draw_each_ply()?
        } else {
            self.draw_by_scan()?
        };
        let mut parts = parts.into_iter();
        let Some(mut all) = parts.next() else {
            return Ok(None);
        };
        for part in parts {
            all.append(&*part);
        }
        let mut order: Vec<usize> = (0..all.count()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        Ok(Some(all.select(&order)))
    }

    fn slots(&self, plies: RangeInclusive<u32>) -> Result<BigUint> {
        Ok(self.population.listing(&plies)?.slots())
    }

    /// Draws each ply's share from a listing of that ply. When one comes short the shares of the
    /// others rise, and they are drawn again.
    fn draw_each_ply(&self) -> Result<Vec<Box<dyn Positions>>> {
        let mut strata = Vec::new();
        for ply in self.plies.clone() {
            if self.slots(ply..=*self.plies.end())?.is_zero() {
                break;
            }
            strata.push(Stratum {
                ply,
                available: self.most_available(ply)?,
                drawn: None,
            });
        }
        'shares: loop {
            let available: Vec<_> = strata.iter().map(|stratum| stratum.available).collect();
            let mut order: Vec<_> = shares(&available, self.wanted)
                .into_iter()
                .enumerate()
                .collect();
            // The smallest plies are the likeliest to come short, and the quickest to draw again.
            order.sort_by_key(|&(index, _)| available[index]);
            for (index, share) in order {
                let stratum = &mut strata[index];
                if stratum.drawn.as_ref().map_or(0, |drawn| drawn.count()) == share {
                    continue;
                }
                let drawn = self.draw_from(stratum.ply, share)?;
                let count = drawn.count();
                stratum.drawn = Some(drawn);
                if count < share {
                    stratum.available = count;
                    continue 'shares;
                }
            }
            let drawn = strata.into_iter().filter_map(|stratum| stratum.drawn);
            return Ok(drawn.collect());
        }
    }

    fn most_available(&self, ply: u32) -> Result<usize> {
        self.job.check_stopped()?;
        let listing = self.population.listing(&(ply..=ply))?;
        let slots = listing.slots();
        if slots > BigUint::from(MOST_UNTRIED_SLOTS) && !self.passes_trial(&*listing, ply)? {
            self.job.progress().note(format!(
                "ply {ply} is left out: none of {} random positions passes the filters",
                text::grouped(TRIALS[1])
            ));
            return Ok(0);
        }
        Ok(usize::try_from(slots).unwrap_or(usize::MAX))
    }

    fn passes_trial(&self, listing: &dyn DynListing, ply: u32) -> Result<bool> {
        for size in TRIALS {
            // Its seed is fixed, so that every sample leaves out the same plies.
            let trial = listing.sample(&Ok, size, 0, self.job)?;
            if (self.sieve)(trial, &(ply..=ply))?.count() > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn draw_from(&self, ply: u32, count: usize) -> Result<Box<dyn Positions>> {
        let sieve = self.sieve;
        let listing = self.population.listing(&(ply..=ply))?;
        let seed = digest(self.hasher().chain_update(ply.to_le_bytes()));
        listing.sample(&|batch| sieve(batch, &(ply..=ply)), count, seed, self.job)
    }

    fn hasher(&self) -> Sha256 {
        Sha256::new().chain_update(self.seed.to_le_bytes())
    }

    /// Reads the listing once. Each position gets a random ticket, and each ply keeps the positions
    /// with the lowest. So the order in which the threads meet them does not matter.
    fn draw_by_scan(&self) -> Result<Vec<Box<dyn Positions>>> {
        let listing = self.population.listing(&self.plies)?;
        if listing.slots() > BigUint::from(MOST_SLOTS_TO_SCAN) {
            let cause =
                "this table does not list its plies apart, and is too large to read through";
            return Err(Error::Refused(cause.into()).advised(Advice::Omit(vec!["per-ply".into()])));
        }
        let Strata {
            rules,
            sieve,
            ref plies,
            wanted,
            ..
        } = *self;
        let hasher = self.hasher();
        let reservoirs = Mutex::new(Reservoirs::default());
        let enter: &BatchFn<Rendered> = &|batch| {
            let passed = sieve(batch, plies)?;
            let mut by_ply = BTreeMap::<u32, Vec<_>>::new();
            for index in 0..passed.count() {
                let at = passed.at(index);
                let ticket = digest(hasher.clone().chain_update(rules.show(at)));
                let entries = by_ply.entry(ply_of(rules, at, "per-ply")?).or_default();
                entries.push((ticket, index));
            }
            let mut reservoirs = reservoirs.lock();
            for (ply, entries) in by_ply {
                reservoirs.add(ply, &entries, &*passed);
            }
            reservoirs.bound_memory(wanted);
            Ok(Rendered::default())
        };
        listing.scan(SCAN_SLOTS, self.job, enter, &mut |_| Ok(()))?;
        let mut reservoirs = reservoirs.into_inner();
        let shares = reservoirs.shares(wanted);
        let mut parts = Vec::new();
        for (reservoir, share) in reservoirs.0.values_mut().zip(shares) {
            reservoir.keep_lowest(share);
            parts.push(reservoir.positions.select(&Vec::from_iter(0..share)));
        }
        Ok(parts)
    }
}

/// The positions of each ply that may still be drawn.
#[derive(Default)]
struct Reservoirs(BTreeMap<u32, Reservoir>);

struct Reservoir {
    tickets: Vec<u64>,
    positions: Box<dyn Positions>,
}

impl Reservoir {
    /// Leaves so many, in the order of their tickets.
    fn keep_lowest(&mut self, count: usize) {
        let mut order: Vec<usize> = (0..self.tickets.len()).collect();
        order.sort_unstable_by_key(|&index| self.tickets[index]);
        order.truncate(count);
        self.tickets = order.iter().map(|&index| self.tickets[index]).collect();
        self.positions = self.positions.select(&order);
    }
}

impl Reservoirs {
    /// Each entry is a ticket, and the index of its position in `batch`.
    fn add(&mut self, ply: u32, entries: &[(u64, usize)], batch: &dyn Positions) {
        let reservoir = self.0.entry(ply).or_insert_with(|| Reservoir {
            tickets: Vec::new(),
            positions: batch.select(&[]),
        });
        let (tickets, indexes): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
        reservoir.tickets.extend(tickets);
        reservoir.positions.append(&*batch.select(&indexes));
    }

    fn shares(&self, wanted: usize) -> Vec<usize> {
        let held: Vec<_> = self.0.values().map(|ply| ply.tickets.len()).collect();
        shares(&held, wanted)
    }

    /// Drops the positions that cannot be drawn. The largest share only falls as more positions enter, and a ply
    /// that keeps one more than that still shows that it has some to spare.
    fn bound_memory(&mut self, wanted: usize) {
        let held: usize = self.0.values().map(|ply| ply.tickets.len()).sum();
        if held > 2 * (wanted + 2 * self.0.len()) {
            let largest_share = self.shares(wanted).into_iter().max().unwrap_or(0);
            for reservoir in self.0.values_mut() {
                reservoir.keep_lowest(largest_share + 1);
            }
        }
    }
}

/// Divides `wanted` as evenly as what is available allows. Earlier plies take the remainder.
fn shares(available: &[usize], wanted: usize) -> Vec<usize> {
    let mut sorted = available.to_vec();
    sorted.sort_unstable();
    let mut left = wanted;
    for (index, &count) in sorted.iter().enumerate() {
        let level = left / (sorted.len() - index);
        if count <= level {
            left -= count;
            continue;
        }
        let mut remainder = left % (sorted.len() - index);
        let mut shares = Vec::new();
        for &count in available {
            let extra = usize::from(count > level && remainder > 0);
            remainder -= extra;
            shares.push(count.min(level) + extra);
        }
        return shares;
    }
    available.to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_what_dealing_one_at_a_time_gives() {
        for code in 0..6usize.pow(4) {
            let available = [1, 6, 36, 216].map(|place| code / place % 6);
            let mut dealt = vec![0; available.len()];
            let mut wanted = 0;
            for round in 0..6 {
                for ply in (0..available.len()).filter(|&ply| available[ply] > round) {
                    dealt[ply] += 1;
                    wanted += 1;
                    assert_eq!(shares(&available, wanted), dealt);
                }
            }
            assert_eq!(shares(&available, wanted + 1), available);
        }
    }
}
