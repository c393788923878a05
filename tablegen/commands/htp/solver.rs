//! The search behind the protocol. It lasts as long as the board's size does, and each command has its own time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use foregone_engine::{Answer, Error, Job, Result, Searcher, games::hex::Sheet, rules::Notation};

use crate::{context::Context, monitor::Monitor};

/// Of the time for a move, up to this much is kept back to choose one if there is no proof.
const ADVICE: Duration = Duration::from_secs(1);

pub struct Solver<'a> {
    context: &'a Context,
    /// The game's name, and its search.
    current: Option<(String, Searcher)>,
}

impl<'a> Solver<'a> {
    pub fn new(context: &'a Context) -> Solver<'a> {
        Solver { context, current: None }
    }

    /// Drops all that has been proved.
    pub fn forget(&mut self) {
        self.current = None;
    }

    /// The position's result. It is an error to run out of time.
    pub fn prove(&mut self, sheet: &Sheet, all_moves: bool) -> Result<Answer> {
        let limit = self.context.shared.time_limit;
        let answer = self.within(sheet, limit, |searcher, position, job| searcher.prove(position, all_moves, job))?;
        answer.stopped.map_or(Ok(answer), |why| Err(Error::Failed(format!("unknown: {why}"))))
    }

    /// The move to play, found in about this time at most. `None`: the game is over.
    pub fn choose(&mut self, sheet: &Sheet, time: Duration) -> Result<Option<String>> {
        let kept = ADVICE.min(time / 2);
        self.within(sheet, Some(time - kept), |searcher, position, job| searcher.choose(position, kept / 2, job))
    }

    fn within<T>(
        &mut self,
        sheet: &Sheet,
        limit: Option<Duration>,
        ask: impl FnOnce(&mut Searcher, &str, &Job) -> Result<T>,
    ) -> Result<T> {
        let (context, name) = (self.context, sheet.game().name());
        let job = context.job()?.clone().with_watch(Arc::default());
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let monitor = Monitor::start(Arc::clone(job.watch()), deadline, context.shared.quiet);
        let searcher = match self.current.take().filter(|(current, _)| *current == name) {
            Some((_, searcher)) => searcher,
            None => context.folder.book(&context.catalog.open(&name)?)?.searcher(None, &job)?,
        };
        let (name, searcher) = self.current.insert((name, searcher));
        monitor.watch(name, || ask(searcher, &sheet.game().show(&sheet.position()), &job))
    }
}
