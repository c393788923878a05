//! Searches that keep what they have proved from one question to the next.
//!
//! [`SearchCache`] holds the search. [`TimedSearch`] gives each question its own time limit, and
//! [`ResumableSearch`] gives a whole command one limit, and saves its work.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use foregone_engine::{
    Answer, AnyGame, Book, Error, Folder, Job, Result, Searcher,
    entry::{Keeping, MoveAnswer, Review},
    rules::{Interruption, Record},
};

use crate::{
    arguments::Searching,
    context::Context,
    monitor::{self, Monitor},
    usage::{Meter, UsageReport},
};

/// Of the time for a move, up to this much is reserved for guessing one if there is no proof.
const GUESS_TIME: Duration = Duration::from_secs(2);

/// The search for the tables that were last asked about. It holds only one, so that questions
/// about several games stay within the memory budget.
struct SearchCache {
    /// Where searches save and resume their work. With `None`, they write nothing to disk.
    folder: Option<Folder>,
    current: Option<(Arc<Book>, Searcher)>,
}

impl SearchCache {
    fn new(folder: Option<Folder>) -> SearchCache {
        SearchCache {
            folder,
            current: None,
        }
    }

    /// The search that reads `book`.
    fn get(&mut self, book: &Arc<Book>, job: &Job) -> Result<&mut Searcher> {
        // The old search is dropped before a new one takes its memory.
        let kept = self
            .current
            .take()
            .filter(|(current, _)| Arc::ptr_eq(current, book));
        let searcher = match kept {
            Some((_, searcher)) => searcher,
            None => book.searcher(self.folder.as_ref(), job)?,
        };
        let (_, searcher) = self.current.insert((Arc::clone(book), searcher));
        Ok(searcher)
    }
}

/// A search for a program that stays up. Each question has its own time limit, and nothing is
/// written to disk.
pub struct TimedSearch {
    job: Job,
    quiet: bool,
    cancelled: Arc<AtomicBool>,
    cache: SearchCache,
}

impl TimedSearch {
    /// Unless it is `quiet`, it shows its progress and notes.
    pub fn new(job: &Job, quiet: bool) -> TimedSearch {
        TimedSearch {
            job: job.clone(),
            quiet,
            cancelled: Arc::default(),
            cache: SearchCache::new(None),
        }
    }

    /// A search that prints nothing.
    pub fn quiet(job: &Job) -> TimedSearch {
        TimedSearch::new(job, true)
    }

    /// From now on, every question stops as soon as `flag` is set.
    pub fn cancel_on(&mut self, flag: &Arc<AtomicBool>) {
        self.cancelled = Arc::clone(flag);
    }

    /// Drops all that has been proved, which frees the memory budget.
    pub fn clear(&mut self) {
        self.cache.current = None;
    }

    /// A job that is told to stop after `limit`, for as long as the monitor lives.
    fn start(&self, limit: Option<Duration>) -> (Job, Monitor) {
        let job = self.job.clone().with_progress(Arc::default());
        let monitor = Monitor::start(
            Arc::clone(job.progress()),
            monitor::deadline_after(limit),
            self.quiet,
            Arc::clone(&self.cancelled),
        );
        (job, monitor)
    }

    /// Runs work other than a search, on a job that is told to stop after `limit`.
    pub fn run_job<T>(&self, limit: Duration, work: impl FnOnce(&Job) -> T) -> T {
        let (job, monitor) = self.start(Some(limit));
        monitor.watch("thinking", || work(&job))
    }

    fn ask<T>(
        &mut self,
        book: &Arc<Book>,
        limit: Option<Duration>,
        question: impl FnOnce(&mut Searcher, &Job) -> Result<T>,
    ) -> Result<T> {
        let (job, monitor) = self.start(limit);
        monitor.watch("thinking", || question(self.cache.get(book, &job)?, &job))
    }

    /// Proves as much of a position's result as it can within `limit`.
    pub fn prove(
        &mut self,
        book: &Arc<Book>,
        position: &str,
        all_moves: bool,
        limit: Option<Duration>,
    ) -> Result<Answer> {
        self.ask(book, limit, |searcher, job| {
            searcher.prove(position, all_moves, job)
        })
    }

    /// Reviews as much of a game as it can within `limit`.
    pub fn review(&mut self, book: &Arc<Book>, record: &Record, limit: Duration) -> Result<Review> {
        self.ask(book, Some(limit), |searcher, job| {
            searcher.review(record, job)
        })
    }

    /// The move to play, found within about `time`. It is `None` if the game is over.
    pub fn choose(
        &mut self,
        book: &Arc<Book>,
        position: &str,
        time: Duration,
    ) -> Result<Option<MoveAnswer>> {
        let reserved = GUESS_TIME.min(time / 2);
        self.ask(book, Some(time - reserved), |searcher, job| {
            searcher.choose(position, reserved / 2, job)
        })
    }
}

/// The search of `prove` and `review`. It stops at a signal or at the command's time limit, and
/// saves its work in the folder of tables.
pub struct ResumableSearch {
    job: Job,
    monitor: Monitor,
    /// The time limit of each question.
    each_limit: Option<Duration>,
    keeping: Keeping,
    cache: SearchCache,
}

impl ResumableSearch {
    /// Runs `work` with a search, and then writes what is to be kept. Signals are caught meanwhile.
    pub fn run(
        context: &Context,
        options: &Searching,
        work: impl FnOnce(&mut ResumableSearch) -> Result<u8>,
    ) -> Result<u8> {
        let job = context
            .job()?
            .clone()
            .with_checkpoints_every(options.saving.checkpoint_every)
            .with_settings(options.tuning.settings());
        let mut search = ResumableSearch {
            monitor: context.monitor(job.progress()).catch_signals()?,
            job,
            each_limit: options.limit.each_limit,
            keeping: options.keeping(),
            cache: SearchCache::new(Some(context.folder.clone())),
        };
        let code = work(&mut search);
        search.flush().and(code)
    }

    /// Fails if a setting was chosen that the search of this game does not have.
    pub fn check_settings(&self, game: &AnyGame) -> Result<()> {
        let settings = self.job.settings();
        if settings.chosen().next().is_none() {
            return Ok(());
        }
        let owner = format!("the search of {}", game.name());
        settings.check(&game.search_settings(), &owner)
    }

    /// Writes the kept results that are still in memory. If that fails, it is an error only if the
    /// user asked for them to be kept.
    pub fn flush(&mut self) -> Result<()> {
        let Some((_, searcher)) = &mut self.cache.current else {
            return Ok(());
        };
        self.monitor
            .watch("keeping", || match searcher.flush(&self.job) {
                Err(error) if self.keeping != Keeping::Always => {
                    let note = format!("what was proved is not kept: {error}");
                    self.job.progress().note(note);
                    Ok(())
                }
                flushed => flushed,
            })
    }

    /// Asks the search that reads `book`, and shows its progress as that of `subject`.
    pub fn ask<T>(
        &mut self,
        subject: &str,
        book: &Arc<Book>,
        question: impl FnOnce(&mut Searcher, &Job) -> Result<T>,
    ) -> Result<T> {
        let (result, _) = self.measure(subject, book, question)?;
        Ok(result)
    }

    /// [`ResumableSearch::ask`], which also says what the question used.
    pub fn measure<T>(
        &mut self,
        subject: &str,
        book: &Arc<Book>,
        question: impl FnOnce(&mut Searcher, &Job) -> Result<T>,
    ) -> Result<(T, UsageReport)> {
        let work = |job: &Job| {
            let meter = Meter::start();
            let searcher = self.cache.get(book, job)?;
            searcher.set_keeping(self.keeping);
            let result = question(searcher, job)?;
            Ok((result, meter.finish(job.progress())))
        };
        self.monitor
            .watch_item(subject, self.each_limit, &self.job, work)
    }

    /// The signal that has stopped the search, if one has. A signal ends a batch, whereas the time
    /// limit only ends its searches.
    pub fn signal(&self) -> Option<Interruption> {
        signal(&self.job)
    }

    /// Whether the time limit has stopped the search.
    pub fn is_out_of_time(&self) -> bool {
        interruption(&self.job) == Some(Interruption::TimeLimit)
    }
}

fn interruption(job: &Job) -> Option<Interruption> {
    match job.check_stopped().err()?.root() {
        Error::Stopped(why) => Some(*why),
        _ => None,
    }
}

fn signal(job: &Job) -> Option<Interruption> {
    interruption(job).filter(|&why| why != Interruption::TimeLimit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signal_ends_a_batch_and_the_time_limit_does_not() {
        for why in [
            Interruption::Interrupt,
            Interruption::Terminate,
            Interruption::Hangup,
            Interruption::TimeLimit,
        ] {
            let job = Job::new(Some(1)).unwrap();
            job.progress().stop(why);
            let is_signal = why != Interruption::TimeLimit;
            assert_eq!(signal(&job).is_some(), is_signal, "{why}");
        }
    }
}
