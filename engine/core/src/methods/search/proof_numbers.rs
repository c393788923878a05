//! Proof-number search as its callers see it: a game, its table, and the threads that share it.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::{
    Archive, Controls, Counters, Knowledge, Numbers, Provable, Proved, Work, table::Table,
    worker::Worker,
};
use crate::rules::Result;

/// What is known of a position.
pub(super) enum State<G: Provable> {
    Open(Numbers, G::Notes),
    Proved(Proved<G>),
}

impl<G: Provable> Clone for State<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Provable> Copy for State<G> {}

impl<G: Provable> Knowledge<G::Key> for State<G> {
    type Record = G::Record;

    const LEAST_SAVED_WORK: u32 = 1;

    /// A result is never replaced by an estimate.
    fn learn(&mut self, new: Self) {
        match (*self, new) {
            (State::Proved(_), State::Open(..)) => {}
            (State::Proved(proved), _) if !proved.lacks_move() => {}
            _ => *self = new,
        }
    }

    fn is_lasting(&self, _: &G::Key) -> bool {
        matches!(self, State::Proved(_))
    }

    fn into_record(self, key: G::Key, work: u32) -> Option<G::Record> {
        let State::Proved(proved) = self else {
            return None;
        };
        Some(G::record(key, proved, work))
    }

    fn from_record(record: G::Record) -> Option<(G::Key, Self, u32)> {
        let (key, proved, work) = G::from_record(record)?;
        Some((key, State::Proved(proved), work))
    }
}

/// A game and what has been proved of it.
pub struct Search<G: Provable> {
    pub(super) game: G,
    pub(super) table: Table<G::Key, State<G>>,
    /// Counts the results found while another thread was below them; a change tells threads to check their paths.
    pub(super) overtakings: AtomicU64,
    pub(super) counters: Counters,
}

impl<G: Provable> Search<G> {
    /// A search whose table grows to at most `bytes`. It always has room for 2,048 entries.
    pub fn new(game: G, bytes: usize) -> Self {
        Self {
            game,
            table: Table::new(bytes),
            overtakings: AtomicU64::new(0),
            counters: Counters::default(),
        }
    }

    /// The game being searched.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The result of `root`, or `None` if stopped first.
    pub fn prove(&self, root: &G::Position, controls: &Controls<G::Position>) -> Option<Proved<G>> {
        self.prove_each(std::slice::from_ref(root), controls)
            .pop()
            .flatten()
    }

    /// The result of each root that was proved before the stop. Threads take a root each, then help with the rest.
    pub fn prove_each(
        &self,
        roots: &[G::Position],
        controls: &Controls<G::Position>,
    ) -> Vec<Option<Proved<G>>> {
        let results = std::sync::Mutex::new(vec![None; roots.len()]);
        let lock = || {
            results
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner)
        };
        let (next, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let run = || {
            let mut worker = Worker::new(self, controls, &stopped);
            let unclaimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&i| i < roots.len());
            for index in unclaimed.chain(0..roots.len()) {
                if lock()[index].is_none()
                    && let Some(proved) = worker.prove(&roots[index])
                {
                    lock()[index].get_or_insert(proved);
                }
            }
        };
        controls.on_each_thread(&run);
        std::mem::take(&mut *lock())
    }

    /// The counts so far. It may be called while a proof runs.
    pub fn work(&self) -> Work {
        self.counters.read()
    }

    /// The results in the table, each with the expansions that it cost.
    pub fn results(&self) -> impl Iterator<Item = (G::Key, Proved<G>, u32)> {
        self.table
            .entries()
            .into_iter()
            .filter_map(|(key, state, work)| match state {
                State::Proved(proved) if work > 0 => Some((key, proved, work)),
                _ => None,
            })
    }

    /// Gives the results that are waiting to be saved, as pieces.
    pub fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.table.save(each)
    }

    /// Takes back a piece that was saved for the same game. It is trusted.
    pub fn restore(&self, piece: &[u8]) -> Result<()> {
        self.table.restore(piece)
    }

    /// The upkeep of its pieces.
    pub fn archive(&self) -> &dyn Archive {
        &self.table
    }
}
