//! A search for a program that stays up: it lasts from one question to the next, each of which has its own time, and
//! it writes nothing to disk.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::{Duration, Instant},
};

use foregone_engine::{Book, Job, Result, Searcher, entry::MoveAnswer};

use crate::monitor::Monitor;

/// Of the time for a move, up to this much is kept back to choose one if there is no proof.
const ADVICE: Duration = Duration::from_secs(2);

pub struct Thinker {
    job: Job,
    quiet: bool,
    /// Once this is set, every question is stopped at once.
    pub abandoned: Arc<AtomicBool>,
    /// The tables that were last asked about, and their search.
    current: Option<(Arc<Book>, Searcher)>,
}

impl Thinker {
    pub fn new(job: &Job, quiet: bool) -> Thinker {
        Thinker {
            job: job.clone(),
            quiet,
            abandoned: Arc::default(),
            current: None,
        }
    }

    /// Runs `work` on a job that is told to stop after `limit`.
    pub fn timed<T>(&self, limit: Option<Duration>, work: impl FnOnce(&Job) -> T) -> T {
        let job = self.job.clone().with_progress(Arc::default());
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let monitor = Monitor::start_with(
            Arc::clone(job.progress()),
            deadline,
            self.quiet,
            Arc::clone(&self.abandoned),
        );
        monitor.watch("thinking", || work(&job))
    }

    /// Asks the search of `book`'s game, which is told to stop after `limit`.
    pub fn within<T>(
        &mut self,
        book: &Arc<Book>,
        limit: Option<Duration>,
        ask: impl FnOnce(&mut Searcher, &Job) -> Result<T>,
    ) -> Result<T> {
        // The old search is dropped before a new one takes its memory.
        let kept = self
            .current
            .take()
            .filter(|(current, _)| Arc::ptr_eq(current, book))
            .map(|(_, searcher)| searcher);
        let (searcher, answer) = self.timed(limit, |job| {
            let mut searcher = kept.map_or_else(|| book.searcher(None, job), Ok)?;
            let answer = ask(&mut searcher, job);
            Result::Ok((searcher, answer))
        })?;
        self.current = Some((Arc::clone(book), searcher));
        answer
    }

    /// The move to play, found in about this time at most. `None`: the game is over.
    pub fn choose(
        &mut self,
        book: &Arc<Book>,
        position: &str,
        time: Duration,
    ) -> Result<Option<MoveAnswer>> {
        let kept = ADVICE.min(time / 2);
        self.within(book, Some(time - kept), |searcher, job| {
            searcher.choose(position, kept / 2, job)
        })
    }
}
