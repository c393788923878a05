//! What the games in one calculation share.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use foregone_core::{job::Job, rules::Result};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::forms::Forms;

type Memory = Arc<dyn Any + Send + Sync>;

/// A store of forms, the threads to work on, and whatever each game remembers between positions.
pub struct Workspace {
    forms: Forms,
    job: Option<Job>,
    memories: RwLock<FxHashMap<TypeId, FxHashMap<String, Memory>>>,
}

impl Workspace {
    /// A workspace that uses a job's threads, keeps to its memory and stops with it.
    pub fn new(job: &Job) -> Workspace {
        Workspace {
            forms: Forms::for_job(job),
            job: Some(job.clone()),
            memories: RwLock::default(),
        }
    }

    /// A workspace of at most so many bytes, which works only on the threads that call it.
    pub fn within(bytes: u64) -> Workspace {
        Workspace {
            forms: Forms::new(bytes),
            job: None,
            memories: RwLock::default(),
        }
    }

    /// The store.
    #[inline]
    pub fn forms(&self) -> &Forms {
        &self.forms
    }

    pub(crate) fn job(&self) -> Option<&Job> {
        self.job.as_ref()
    }

    /// Counts memory that a game is about to take, or fails if the budget has not that much left.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        self.forms.budget.take(bytes)
    }

    /// Fails once the job has been told to stop.
    #[inline]
    pub fn check_stopped(&self) -> Result<()> {
        self.forms.check_stopped()
    }

    /// What is remembered under this type and name. It starts as the type's default.
    pub fn memory<T: Any + Default + Send + Sync>(&self, name: &str) -> Arc<T> {
        let kind = TypeId::of::<T>();
        let memories = self.memories.read();
        let found = memories.get(&kind).and_then(|it| it.get(name).cloned());
        drop(memories);
        let memory = found.unwrap_or_else(|| {
            let mut memories = self.memories.write();
            let entry = memories.entry(kind).or_default().entry(name.into());
            Arc::clone(entry.or_insert_with(|| Arc::new(T::default())))
        });
        memory.downcast().expect("it is stored under its type")
    }
}
