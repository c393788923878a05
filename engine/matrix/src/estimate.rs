//! Estimates how many bases a polytope has. The seed is fixed, so the answer is the same on every
//! run.

use foregone_core::{job::Job, rules::Result};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rustc_hash::FxHashMap;

use super::{dictionary::Dictionary, vertices::Branch};

/// A sample of the tree follows as many branches at each depth as this cost allows, within these
/// bounds.
const SAMPLE_COST: f64 = 2e6;
const MIN_SAMPLES: usize = 4;
const MAX_SAMPLES: usize = 24;
/// Such a sample is seldom too high by more than this factor. It is often too low by more.
const SAMPLE_ERROR: f64 = 4.0;
/// After this many returns to an earlier basis, a random walk's estimate is within about 25%.
const RETURNS: f64 = 16.0;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub bases: f64,
    /// In the units of [`Dictionary::cost`].
    pub cost: f64,
}

/// Estimates the work of a reverse search from `root`. Stops once the cost is past `enough`.
pub(super) fn estimate(root: &Dictionary, enough: f64, job: &Job) -> Result<Estimate> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    // Sampling the tree is quick for small polytopes and for huge ones. It also handles thin ones,
    // in which a random walk mixes too slowly.
    let (sampled, is_exact) = sample_tree(root, SAMPLE_ERROR * enough, &mut random, job)?;
    let least = Estimate {
        bases: sampled.bases / SAMPLE_ERROR,
        cost: sampled.cost / SAMPLE_ERROR,
    };
    if is_exact || least.cost > enough {
        return Ok(sampled);
    }
    let walked = random_walk(root, enough, &mut random, job)?;
    Ok(if walked.cost > least.cost {
        walked
    } else {
        least
    })
}

/// Samples the search tree with evenly spaced branches at each depth, weighted to account for those
/// left out. Also returns whether the count is exact, because none was left out.
fn sample_tree(
    root: &Dictionary,
    enough: f64,
    random: &mut ChaCha8Rng,
    job: &Job,
) -> Result<(Estimate, bool)> {
    let most = ((SAMPLE_COST / root.cost()) as usize).clamp(MIN_SAMPLES, MAX_SAMPLES);
    let mut total = Estimate {
        bases: 1.0,
        cost: root.cost(),
    };
    let mut weight = 1.0;
    let mut branches = Branch::all(root);
    while !branches.is_empty() && total.cost <= enough {
        let level = std::mem::take(&mut branches);
        let samples = level.len().min(most);
        let offset = random.random_range(0..level.len());
        weight *= level.len() as f64 / samples as f64;
        for sample in 0..samples {
            let branch = &level[(sample * level.len() + offset) / samples];
            job.check_stopped()?;
            let dictionary = branch.root();
            total.bases += weight;
            total.cost += weight * dictionary.cost();
            branch.add_children(dictionary, &mut branches);
        }
    }
    Ok((total, weight == 1.0))
}

/// Estimates the size from the collisions of a random walk. Every basis has the same number of
/// edges, so the walk visits each equally often. Two steps that are far apart are then at the same
/// basis with probability one over the number of bases.
fn random_walk(
    root: &Dictionary,
    enough: f64,
    random: &mut ChaCha8Rng,
    job: &Job,
) -> Result<Estimate> {
    let mut dictionary = root.clone();
    let mut visits = FxHashMap::<_, Vec<usize>>::default();
    let far = 4 * root.edges();
    let mut steps = 0usize;
    let mut pairs = 0.0;
    let mut returns = 0.0;
    let mut spent = 0.0;
    loop {
        job.check_stopped()?;
        if let Some(pivot) = dictionary.edge(random.random_range(1..=root.edges())) {
            dictionary = dictionary.pivot(pivot);
        }
        let earlier = visits.entry(dictionary.basis()).or_default();
        returns += earlier.iter().filter(|&&step| step + far < steps).count() as f64;
        pairs += steps.saturating_sub(far) as f64;
        earlier.push(steps);
        steps += 1;
        spent += dictionary.cost();
        // At least a few returns are assumed, so that bad luck early on does not make the polytope
        // look huge.
        let bases = pairs / f64::max(returns, RETURNS / 4.0);
        let cost = bases * spent / steps as f64;
        if returns >= RETURNS || cost > enough {
            return Ok(Estimate { bases, cost });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::{grid::Grid, polytope::Polytope, vertices::Walk};

    #[test]
    fn estimates_are_within_a_factor_of_three() {
        let job = Job::new(Some(1)).unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for (rows, columns, range) in [
            (4, 4, 100),
            (12, 12, 2),
            (13, 13, 100),
            (15, 15, 100),
            (40, 7, 100),
            (5, 25, 100),
        ] {
            let payoffs = Grid::new(rows, columns, |_, _| random.random_range(0..range).into());
            let root = Polytope::new(&payoffs, &1.into()).whole().root;
            let count = AtomicU64::new(1);
            let report = |more| _ = count.fetch_add(more, Ordering::Relaxed);
            job.parallel(|| {
                Walk {
                    job: &job,
                    visit: &|_| Ok(()),
                    report: &report,
                }
                .run(&root)
            })
            .unwrap();
            let ratio = estimate(&root, f64::MAX, &job).unwrap().bases / count.into_inner() as f64;
            assert!((0.33..3.0).contains(&ratio), "{rows} x {columns}: {ratio}");
        }
    }
}
