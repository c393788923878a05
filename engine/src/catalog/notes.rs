//! Passes on what a user should be told about the games that they name.

use std::{collections::BTreeSet, sync::Arc};

use parking_lot::Mutex;

/// A listener for notes. Its clones share what it has been told.
#[derive(Clone)]
pub struct Notes {
    tell: Arc<dyn Fn(&str) + Send + Sync>,
    told: Arc<Mutex<BTreeSet<String>>>,
}

impl Notes {
    pub fn new(tell: impl Fn(&str) + Send + Sync + 'static) -> Notes {
        Notes {
            tell: Arc::new(tell),
            told: Arc::default(),
        }
    }

    /// A command may open one game many times, so a note that has been told is dropped.
    pub fn tell_once(&self, note: &str) {
        let mut told = self.told.lock();
        if told.insert(note.into()) {
            (self.tell)(note);
        }
    }
}
