//! Visits every vertex of a polytope, on all threads, by reverse search. It keeps no list of where it has been.

use std::sync::{Arc, OnceLock};

use foregone_core::{
    job::Job,
    rules::{Error, Result},
};

use super::dictionary::{Dictionary, Pivot};

/// A task reports, and offers its largest subtree to other threads, after work of this cost: a millisecond or so.
const SHARE_EVERY: f64 = 4e5;

/// A subtree that is yet to be searched. Its root is made only then, so that a long queue takes little memory.
pub(super) type Branch = (Arc<Dictionary>, Pivot);

pub(super) fn add_branches(corner: Dictionary, branches: &mut Vec<Branch>) {
    let corner = Arc::new(corner);
    branches.extend(corner.children().map(|pivot| (Arc::clone(&corner), pivot)));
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
        let failure = OnceLock::new();
        let mut branches = Vec::new();
        if root.is_first_at_vertex() {
            (self.visit)(root)?;
        }
        add_branches(root.clone(), &mut branches);
        rayon::scope(|scope| self.task(branches, scope, &failure));
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn task<'s>(
        &'s self,
        mut branches: Vec<Branch>,
        scope: &rayon::Scope<'s>,
        failure: &'s OnceLock<Error>,
    ) {
        let mut corners = 0;
        let mut cost = 0.0;
        while let Some((parent, pivot)) = branches.pop().filter(|_| failure.get().is_none()) {
            let corner = parent.pivot(pivot);
            let visit = || {
                if corner.is_first_at_vertex() {
                    (self.visit)(&corner)
                } else {
                    Ok(())
                }
            };
            if let Err(error) = self.job.check_stopped().and_then(|()| visit()) {
                failure.get_or_init(|| error);
            }
            corners += 1;
            cost += corner.cost();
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
