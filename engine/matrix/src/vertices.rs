//! Visits every vertex of a polytope, on all threads, by reverse search. It needs no set of visited
//! vertices, so all that is left of a walk is a few subtrees, each named by the way to its root.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use foregone_core::{
    job::Job,
    rules::{Error, Result},
};
use parking_lot::Mutex;

use super::dictionary::{Dictionary, Pivot};

/// A task reports, and offers its largest subtree to other threads, after work of this cost: a
/// millisecond or so.
const SHARE_EVERY: f64 = 4e5;

/// A basis whose children are yet to be searched.
struct Parent {
    dictionary: Dictionary,
    /// The pivots that lead to it from the root.
    path: Vec<Pivot>,
}

/// A subtree that is yet to be searched. Its root is made only then, so that a long queue takes
/// little memory.
#[derive(Clone)]
pub(super) struct Branch {
    parent: Arc<Parent>,
    pivot: Pivot,
}

impl Branch {
    /// The subtrees of the root.
    pub fn all(root: &Dictionary) -> Vec<Branch> {
        let mut branches = Vec::new();
        add_children(root.clone(), Vec::new(), &mut branches);
        branches
    }

    /// The subtree that these pivots lead to, if they are a path in the tree.
    pub fn at(root: &Dictionary, path: &[Pivot]) -> Option<Branch> {
        let mut branches = Branch::all(root);
        let mut found = None;
        for &pivot in path {
            let branch = branches.drain(..).find(|branch| branch.pivot == pivot)?;
            branch.add_children(branch.root(), &mut branches);
            found = Some(branch);
        }
        found
    }

    /// The pivots that lead to it from the root of the whole tree.
    pub fn path(&self) -> Vec<Pivot> {
        [&self.parent.path[..], &[self.pivot]].concat()
    }

    pub fn root(&self) -> Dictionary {
        self.parent.dictionary.pivot(self.pivot)
    }

    /// Adds its own subtrees to a list. `root` is what [`Branch::root`] gave.
    pub fn add_children(&self, root: Dictionary, branches: &mut Vec<Branch>) {
        add_children(root, self.path(), branches);
    }
}

fn add_children(dictionary: Dictionary, path: Vec<Pivot>, branches: &mut Vec<Branch>) {
    let parent = Arc::new(Parent { dictionary, path });
    for pivot in parent.dictionary.children() {
        let parent = Arc::clone(&parent);
        branches.push(Branch { parent, pivot });
    }
}

/// What to do on a walk over a polytope.
pub(super) struct Walk<'a> {
    pub job: &'a Job,
    /// Called once for each vertex, in no fixed order. A vertex whose visit fails is still to be
    /// visited.
    pub visit: &'a (dyn Fn(&Dictionary) -> Result<()> + Sync),
    /// Called periodically with the number of bases searched since the last call.
    pub report: &'a (dyn Fn(u64) + Sync),
}

/// What the tasks of one spell of walking share.
struct Spell {
    pause_at: Option<Instant>,
    failure: OnceLock<Error>,
    left: Mutex<Vec<Branch>>,
}

impl Walk<'_> {
    pub fn run(&self, root: &Dictionary) -> Result<()> {
        self.visit_once(root)?;
        self.run_until(&mut Branch::all(root), None)
    }

    /// Searches subtrees until they are done, or it fails, or it is time to pause. However it ends,
    /// `branches` is then what is left to search.
    pub fn run_until(&self, branches: &mut Vec<Branch>, pause_at: Option<Instant>) -> Result<()> {
        let spell = Spell {
            pause_at,
            failure: OnceLock::new(),
            left: Mutex::default(),
        };
        rayon::scope(|scope| self.task(std::mem::take(branches), scope, &spell));
        *branches = spell.left.into_inner();
        // A task takes the last first, and offers the first to others.
        branches.sort_by_key(|branch| branch.parent.path.len());
        spell.failure.into_inner().map_or(Ok(()), Err)
    }

    /// Visits a vertex at only one of its bases.
    fn visit_once(&self, dictionary: &Dictionary) -> Result<()> {
        if dictionary.is_lex_min() {
            (self.visit)(dictionary)?;
        }
        Ok(())
    }

    fn task<'s>(&'s self, mut branches: Vec<Branch>, scope: &rayon::Scope<'s>, spell: &'s Spell) {
        let mut bases = 0;
        let mut cost = 0.0;
        while spell.failure.get().is_none()
            && let Some(branch) = branches.pop()
        {
            let dictionary = branch.root();
            let visited = self
                .job
                .check_stopped()
                .and_then(|()| self.visit_once(&dictionary));
            if let Err(error) = visited {
                spell.failure.get_or_init(|| error);
                branches.push(branch);
                break;
            }
            bases += 1;
            cost += dictionary.cost();
            branch.add_children(dictionary, &mut branches);
            if cost >= SHARE_EVERY && branches.len() > 1 {
                if spell.pause_at.is_some_and(|time| Instant::now() >= time) {
                    break;
                }
                let shallowest: Vec<_> = branches.drain(..branches.len() / 2).collect();
                scope.spawn(move |scope| self.task(shallowest, scope, spell));
                (self.report)(std::mem::take(&mut bases));
                cost = 0.0;
            }
        }
        (self.report)(bases);
        if !branches.is_empty() {
            let mut left = spell.left.lock();
            left.append(&mut branches);
        }
    }
}
