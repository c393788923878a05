//! Visits every vertex of a polytope, on all threads, by reverse search. It needs no set of visited
//! vertices.

use std::sync::{Arc, OnceLock};

use foregone_core::{
    job::Job,
    rules::{Error, Result},
};

use super::dictionary::{Dictionary, Pivot};

/// A task reports, and offers its largest subtree to other threads, after work of this cost: a
/// millisecond or so.
const SHARE_EVERY: f64 = 4e5;

/// A subtree that is yet to be searched. Its root is made only then, so that a long queue takes
/// little memory.
pub(super) type Branch = (Arc<Dictionary>, Pivot);

pub(super) fn add_branches(dictionary: Dictionary, branches: &mut Vec<Branch>) {
    let dictionary = Arc::new(dictionary);
    for pivot in dictionary.children() {
        branches.push((Arc::clone(&dictionary), pivot));
    }
}

/// What to do on a walk over a polytope.
pub(super) struct Walk<'a> {
    pub job: &'a Job,
    /// Called once for each vertex, in no fixed order.
    pub visit: &'a (dyn Fn(&Dictionary) -> Result<()> + Sync),
    /// Called periodically with the number of bases searched since the last call.
    pub report: &'a (dyn Fn(u64) + Sync),
}

impl Walk<'_> {
    pub fn run(&self, root: &Dictionary) -> Result<()> {
        let failure = OnceLock::new();
        let mut branches = Vec::new();
        self.visit_once(root)?;
        add_branches(root.clone(), &mut branches);
        rayon::scope(|scope| self.task(branches, scope, &failure));
        match failure.into_inner() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// Visits a vertex at only one of its bases.
    fn visit_once(&self, dictionary: &Dictionary) -> Result<()> {
        if dictionary.is_lex_min() {
            (self.visit)(dictionary)?;
        }
        Ok(())
    }

    fn task<'s>(
        &'s self,
        mut branches: Vec<Branch>,
        scope: &rayon::Scope<'s>,
        failure: &'s OnceLock<Error>,
    ) {
        let mut bases = 0;
        let mut cost = 0.0;
        while failure.get().is_none()
            && let Some((parent, pivot)) = branches.pop()
        {
            let dictionary = parent.pivot(pivot);
            let visited = self
                .job
                .check_stopped()
                .and_then(|()| self.visit_once(&dictionary));
            if let Err(error) = visited {
                failure.get_or_init(|| error);
            }
            bases += 1;
            cost += dictionary.cost();
            add_branches(dictionary, &mut branches);
            if cost >= SHARE_EVERY && branches.len() > 1 {
                let shallowest: Vec<_> = branches.drain(..branches.len() / 2).collect();
                scope.spawn(move |scope| self.task(shallowest, scope, failure));
                (self.report)(std::mem::take(&mut bases));
                cost = 0.0;
            }
        }
        (self.report)(bases);
    }
}
