//! Tells beforehand about how many corners a polytope has. The seed is fixed, so the answer is the same on every run.

use foregone_core::{job::Job, rules::Result};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rustc_hash::FxHashMap;

use super::{dictionary::Dictionary, vertices::add_branches};

/// A sample of the tree follows as many branches at each depth as this cost allows, within these bounds.
const SAMPLE_COST: f64 = 2e6;
const SAMPLES: (usize, usize) = (4, 24);
/// Such a sample is seldom too high by more than this factor. It is often too low by more.
const SAMPLE_ERROR: f64 = 4.0;
/// A random walk that has come back so often knows the size to about a quarter.
const RETURNS: f64 = 16.0;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub corners: f64,
    /// In the units of [`Dictionary::cost`].
    pub cost: f64,
}

/// It stops counting once the cost is past `enough`.
pub(super) fn estimate(root: &Dictionary, enough: f64, job: &Job) -> Result<Estimate> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    // The tree settles the small polytopes and the huge ones at once, and the thin ones, in which a walk gets nowhere.
    let (sampled, is_exact) = sample_tree(root, SAMPLE_ERROR * enough, &mut random, job)?;
    let least = Estimate {
        corners: sampled.corners / SAMPLE_ERROR,
        cost: sampled.cost / SAMPLE_ERROR,
    };
    if is_exact || least.cost > enough {
        return Ok(sampled);
    }
    let walked = wander(root, enough, &mut random, job)?;
    Ok(if walked.cost > least.cost {
        walked
    } else {
        least
    })
}

/// Goes down the tree with an even spread of the branches at each depth, each standing for those left out. Also tells
/// whether none was left out.
fn sample_tree(
    root: &Dictionary,
    enough: f64,
    random: &mut ChaCha8Rng,
    job: &Job,
) -> Result<(Estimate, bool)> {
    let most = ((SAMPLE_COST / root.cost()) as usize).clamp(SAMPLES.0, SAMPLES.1);
    let mut total = Estimate {
        corners: 1.0,
        cost: root.cost(),
    };
    let mut stands_for = 1.0;
    let mut branches = Vec::new();
    add_branches(root.clone(), &mut branches);
    while !branches.is_empty() && total.cost <= enough {
        let level = std::mem::take(&mut branches);
        let samples = level.len().min(most);
        let offset = random.random_range(0..level.len());
        stands_for *= level.len() as f64 / samples as f64;
        for (parent, pivot) in
            (0..samples).map(|sample| &level[(sample * level.len() + offset) / samples])
        {
            job.check_stopped()?;
            let corner = parent.pivot(*pivot);
            total = Estimate {
                corners: total.corners + stands_for,
                cost: total.cost + stands_for * corner.cost(),
            };
            add_branches(corner, &mut branches);
        }
    }
    Ok((total, stands_for == 1.0))
}

/// Every corner has as many edges, so a random walk is at each as often. Two of its steps that are far apart are then at
/// the same corner with a chance of one in the number of corners.
fn wander(root: &Dictionary, enough: f64, random: &mut ChaCha8Rng, job: &Job) -> Result<Estimate> {
    let mut corner = root.clone();
    let mut visits = FxHashMap::<_, Vec<usize>>::default();
    let far = 4 * root.edges();
    let mut steps = 0usize;
    let mut pairs = 0.0;
    let mut returns = 0.0;
    let mut spent = 0.0;
    loop {
        job.check_stopped()?;
        if let Some(pivot) = corner.edge(random.random_range(1..=root.edges())) {
            corner = corner.pivot(pivot);
        }
        let earlier = visits.entry(corner.basis()).or_default();
        returns += earlier.iter().filter(|&&step| step + far < steps).count() as f64;
        pairs += steps.saturating_sub(far) as f64;
        earlier.push(steps);
        steps += 1;
        spent += corner.cost();
        // A few returns are granted, so that bad luck early on does not make the polytope look huge.
        let corners = pairs / f64::max(returns, RETURNS / 4.0);
        let cost = corners * spent / steps as f64;
        if returns >= RETURNS || cost > enough {
            return Ok(Estimate { corners, cost });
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
            let passed = |more| _ = count.fetch_add(more, Ordering::Relaxed);
            job.parallel(|| {
                Walk {
                    job: &job,
                    visit: &|_| Ok(()),
                    passed: &passed,
                }
                .run(&root)
            })
            .unwrap();
            let ratio =
                estimate(&root, f64::MAX, &job).unwrap().corners / count.into_inner() as f64;
            assert!((0.33..3.0).contains(&ratio), "{rows} x {columns}: {ratio}");
        }
    }
}
