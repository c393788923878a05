//! What a saved file says besides its results: which questions are open, and the largest budget
//! that has saved.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

/// Ledgers can be joined in any order with the same result, so searches that run at once need not
/// agree on one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// How often each question has changed between open and answered. It is open while that is odd.
    changes: BTreeMap<String, u32>,
    /// The time that had gone into each question when it was last left open.
    #[serde(default)]
    spent: BTreeMap<String, Duration>,
    /// In bytes.
    pub budget: u64,
}

impl Ledger {
    pub fn join(&mut self, other: &Ledger) {
        for (question, &changes) in &other.changes {
            let own = self.changes.entry(question.clone()).or_default();
            *own = changes.max(*own);
        }
        for (question, &spent) in &other.spent {
            self.set_spent(question, spent);
        }
        self.budget = self.budget.max(other.budget);
    }

    fn changes(&self, question: &str) -> u32 {
        self.changes.get(question).copied().unwrap_or(0)
    }

    pub fn is_open(&self, question: &str) -> bool {
        self.changes(question) % 2 == 1
    }

    /// The time that has gone into a question, if it is open.
    pub fn spent(&self, question: &str) -> Duration {
        let spent = self.spent.get(question).filter(|_| self.is_open(question));
        // The sum of two such times must not overflow, whatever a file says.
        spent.map_or(Duration::ZERO, |&spent| spent.min(Duration::MAX / 8))
    }

    pub fn set_spent(&mut self, question: &str, spent: Duration) {
        let own = self.spent.entry(question.into()).or_default();
        *own = spent.max(*own);
    }

    pub fn has_open_questions(&self) -> bool {
        self.changes.keys().any(|question| self.is_open(question))
    }

    /// Notes that a question is open, or that it is answered, so as to overrule what `earlier` says
    /// of it.
    pub fn set(&mut self, question: &str, is_open: bool, earlier: &Ledger) {
        let mut changes = earlier.changes(question);
        if earlier.is_open(question) != is_open {
            changes = changes.saturating_add(1);
        }
        if changes > 0 {
            self.changes.insert(question.into(), changes);
        }
    }
}
