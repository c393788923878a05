//! Visits every vertex of a polytope, on all threads, and tells beforehand about how long that will take.

use std::sync::{Arc, OnceLock};

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::dictionary::{Dictionary, Pivot};
use crate::{
    job::Job,
    rules::{Error, Result},
};

/// A task reports, and offers its largest subtree to other threads, after work of this cost: a millisecond or so.
const SHARE_EVERY: f64 = 4e5;
/// An estimate follows as many branches as this cost allows at each depth, within these bounds.
const SAMPLE_COST: f64 = 2e6;
const SAMPLES: (usize, usize) = (4, 48);

/// A subtree that is yet to be searched. Its root is made only then, so that a long queue takes little memory.
type Branch = (Arc<Dictionary>, Pivot);

fn add_branches(corner: Dictionary, branches: &mut Vec<Branch>) {
    let corner = Arc::new(corner);
    branches.extend(corner.children().map(|pivot| (Arc::clone(&corner), pivot)));
}

/// The size of a tree of corners.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub corners: f64,
    /// In the units of [`Dictionary::cost`].
    pub cost: f64,
}

/// Goes down the tree with a random few of the branches at each depth, each standing for those left out. The seed is
/// fixed, so the estimate is the same on every run. It stops counting once the cost is past `enough`.
pub(super) fn estimate(root: &Dictionary, enough: f64, job: &Job) -> Result<Estimate> {
    let samples = ((SAMPLE_COST / root.cost()) as usize).clamp(SAMPLES.0, SAMPLES.1);
    let (mut random, mut branches) = (ChaCha8Rng::seed_from_u64(0), Vec::new());
    let (mut total, mut stands_for) = (Estimate { corners: 1.0, cost: root.cost() }, 1.0);
    add_branches(root.clone(), &mut branches);
    while !branches.is_empty() && total.cost <= enough {
        let mut level = std::mem::take(&mut branches);
        stands_for *= (level.len() as f64 / samples as f64).max(1.0);
        for (parent, pivot) in level.partial_shuffle(&mut random, samples).0 {
            job.watch().check()?;
            let corner = parent.pivot(*pivot);
            total = Estimate { corners: total.corners + stands_for, cost: total.cost + stands_for * corner.cost() };
            add_branches(corner, &mut branches);
        }
    }
    Ok(total)
}

/// What to do on a walk over a polytope.
pub(super) struct Walk<'a> {
    pub job: &'a Job,
    /// Called once for each vertex, in no fixed order.
    pub visit: &'a (dyn Fn(&Dictionary) -> Result<()> + Sync),
    /// Told now and then how many more corners have been passed.
    pub passed: &'a (dyn Fn(u64) + Sync),
}

impl Walk<'_> {
    pub fn run(&self, root: &Dictionary) -> Result<()> {
        let (failure, mut branches) = (OnceLock::new(), Vec::new());
        if root.is_first_at_vertex() {
            (self.visit)(root)?;
        }
        add_branches(root.clone(), &mut branches);
        rayon::scope(|scope| self.task(branches, scope, &failure));
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn task<'s>(&'s self, mut branches: Vec<Branch>, scope: &rayon::Scope<'s>, failure: &'s OnceLock<Error>) {
        let (mut corners, mut cost) = (0, 0.0);
        while let Some((parent, pivot)) = branches.pop().filter(|_| failure.get().is_none()) {
            let corner = parent.pivot(pivot);
            let visit = || if corner.is_first_at_vertex() { (self.visit)(&corner) } else { Ok(()) };
            if let Err(error) = self.job.watch().check().and_then(|()| visit()) {
                failure.get_or_init(|| error);
            }
            (corners, cost) = (corners + 1, cost + corner.cost());
            add_branches(corner, &mut branches);
            if cost >= SHARE_EVERY && branches.len() > 1 {
                let shallowest: Vec<_> = branches.drain(..branches.len() / 2).collect();
                scope.spawn(move |scope| self.task(shallowest, scope, failure));
                (self.passed)(std::mem::take(&mut corners));
                cost = 0.0;
            }
        }
        (self.passed)(corners);
    }
}
