//! `prove`

use std::sync::{Arc, mpsc};

use clap::Args;
use foregone_engine::{Answer, Book, Error, Job, Outcome, Result, Searcher, rules::Interruption};

use crate::{
    answers::{self, Origin},
    batch::Batch,
    context::Context,
    librarian::Librarian,
    lines::Lines,
    monitor::Monitor,
    output,
    question::{Positions, Question},
};

/// How often a wait for input looks for a signal.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(50);
const TIME_IS_UP: Error = Error::Stopped(Interruption::TimeLimit);
/// The exit code of a search that ran to its end and left something unknown. It is that of the time limit.
pub const UNSETTLED: u8 = 5;

/// Prove a position's result by search, reading tables where they cover
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone prove hex:8 d4 a2 g7
  foregone prove hex:7 --all-moves
  foregone prove hex --file game.sgf --ply 20 --time-limit 5m
  foregone prove slide:4x4 12 15 5 1 11 9 2 13 0 10 8 6 14 7 4 3
  foregone prove bridge KJ.K.A AQ.A.K w")]
pub struct Prove {
    #[command(flatten)]
    question: Question,
    /// Solve every move, not just a best one
    #[arg(long)]
    all_moves: bool,
    /// Give the result alone
    #[arg(long, conflicts_with = "all_moves")]
    no_moves: bool,
    /// Look at most this many plies ahead, in a game whose search goes by depth
    #[arg(long, value_name = "PLIES", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[command(flatten)]
    saving: Saving,
}

/// How a search keeps its work.
#[derive(Args)]
pub struct Saving {
    /// How often to save the work
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = crate::arguments::duration)]
    checkpoint_every: std::time::Duration,
}

impl Saving {
    /// The job for a search, under a monitor that stops it at a signal or the time limit.
    pub fn start(&self, context: &Context) -> Result<(Job, Monitor)> {
        let job = context
            .job()?
            .clone()
            .with_checkpoints_every(self.checkpoint_every);
        let monitor = context.monitor(job.progress()).catch_signals()?;
        Ok((job, monitor))
    }
}

/// The exit code of a search that may have been stopped, after a word on how to go on.
pub fn exit_code(context: &Context, stopped: Option<Interruption>) -> u8 {
    stopped.inspect(|why| {
        context.note(&format!(
            "{why}; the same command resumes the search from any work that was saved"
        ))
    });
    stopped.map_or(0, |why| Error::Stopped(why).code())
}

/// The signal that has told the job to stop, if one has. It ends a batch, where the time limit only ends its searches.
pub fn signal(job: &Job) -> Option<Interruption> {
    match job.check_stopped() {
        Err(Error::Stopped(why)) if why != Interruption::TimeLimit => Some(why),
        _ => None,
    }
}

/// Holds the search of one game at a time, so that a batch of several keeps to the budget.
pub struct Desk<'a> {
    pub context: &'a Context,
    pub job: Job,
    monitor: Monitor,
    current: Option<(Arc<Book>, Searcher)>,
}

impl<'a> Desk<'a> {
    pub fn new(context: &'a Context, saving: &Saving) -> Result<Desk<'a>> {
        let (job, monitor) = saving.start(context)?;
        Ok(Desk {
            context,
            job,
            monitor,
            current: None,
        })
    }

    /// Asks the search that reads this book, and shows its progress under the name `subject`.
    pub fn ask<T>(
        &mut self,
        subject: &str,
        book: &Arc<Book>,
        question: impl FnOnce(&mut Searcher, &Job) -> Result<T>,
    ) -> Result<T> {
        self.monitor.watch(subject, || {
            let current = match self
                .current
                .take()
                .filter(|(current, _)| Arc::ptr_eq(current, book))
            {
                Some(kept) => kept,
                None => (
                    Arc::clone(book),
                    book.searcher(Some(&self.context.folder), &self.job)?,
                ),
            };
            let (_, searcher) = self.current.insert(current);
            question(searcher, &self.job)
        })
    }
}

impl Prove {
    pub fn run(&self, context: &Context) -> Result<u8> {
        if self.question.is_batch()? {
            return self.answer_input(context);
        }
        let librarian = Librarian::new(context, &self.question.game, None)?;
        let positions = self.question.positions(&context.catalog)?;
        let mut desk = Desk::new(context, &self.saving)?;
        match positions {
            Positions::One(position) => {
                let answer = self.print(&mut desk, &librarian, None, &position);
                Ok(self.exit_code(
                    context,
                    &answer.map_err(|error| self.question.placed(error))?,
                ))
            }
            Positions::Several(games) => self.answer_games(&mut desk, &librarian, games),
        }
    }

    /// The exit code of an answer, after a word on why any of it is unknown.
    fn exit_code(&self, context: &Context, answer: &Answer) -> u8 {
        if !answer.is_unsettled() {
            return exit_code(context, answer.stopped);
        }
        let subject = if answer.verdict.outcome == Outcome::Unknown {
            "the position is"
        } else {
            "some moves are"
        };
        context.note(&match self.depth {
            Some(1) => format!("{subject} not settled within 1 ply; raise --depth"),
            Some(plies) => format!("{subject} not settled within {plies} plies; raise --depth"),
            None => {
                format!("{subject} not settled within the greatest depth that this search reaches")
            }
        });
        UNSETTLED
    }

    /// The exit code of a batch after one more answer. It is the first failure's, and a signal is dealt with apart.
    fn batch_code(&self, context: &Context, code: u8, answer: &Result<Answer>) -> u8 {
        match answer {
            _ if code != 0 => code,
            Ok(answer)
                if answer
                    .stopped
                    .is_some_and(|why| why != Interruption::TimeLimit) =>
            {
                0
            }
            Ok(answer) => self.exit_code(context, answer),
            Err(error) => error.code(),
        }
    }

    fn answer(&self, desk: &mut Desk, librarian: &Librarian, position: &str) -> Result<Answer> {
        let answer = desk.ask(
            &self.question.game,
            &librarian.book(position)?,
            |searcher, job| {
                searcher.set_depth(self.depth)?;
                searcher.prove(position, self.all_moves, job)
            },
        );
        Ok(answers::trimmed(answer?, self.no_moves))
    }

    /// Proves a position, and prints the answer with its picture.
    fn print(
        &self,
        desk: &mut Desk,
        librarian: &Librarian,
        origin: Option<&Origin>,
        position: &str,
    ) -> Result<Answer> {
        let answer = self.answer(desk, librarian, position)?;
        let describe = || {
            Ok(answers::describe(
                &answer,
                librarian.book(position)?.draw(position)?,
            ))
        };
        answers::print(desk.context.shared.json, origin, &answer, describe)?;
        Ok(answer)
    }

    /// Answers each game of a file, as a batch is answered.
    fn answer_games(
        &self,
        desk: &mut Desk,
        librarian: &Librarian,
        games: Vec<(Origin, Result<String>)>,
    ) -> Result<u8> {
        let context = desk.context;
        let mut code = 0;
        for (origin, position) in games {
            let answer =
                position.and_then(|position| self.print(desk, librarian, Some(&origin), &position));
            code = self.batch_code(context, code, &answer);
            if let Err(error) = answer {
                answers::print_failure(context.shared.json, &origin, &self.question.placed(error))?;
            }
            if let Some(signal) = signal(&desk.job) {
                return Ok(exit_code(context, Some(signal)));
            }
        }
        Ok(code)
    }

    /// Past the time limit, each line that needs a search is `unknown`. A signal ends the batch.
    fn answer_input(&self, context: &Context) -> Result<u8> {
        let json = context.shared.json;
        let mut batch = Batch::new(context, &self.question.game, None)?;
        let mut desk = Desk::new(context, &self.saving)?;
        let (sender, input) = mpsc::sync_channel(0);
        // Signals are caught, so the wait for input must not be on this thread.
        std::thread::spawn(move || {
            let mut lines = Lines::new();
            std::iter::from_fn(|| lines.waiting().transpose())
                .try_for_each(|lines| sender.send(lines))
        });
        let mut code = 0;
        let mut rows = Vec::new().into_iter();
        // Whether the last answer has said that it was stopped.
        let mut is_told = false;
        loop {
            if let Some(signal) = signal(&desk.job) {
                return is_told
                    .then(|| exit_code(context, Some(signal)))
                    .ok_or(Error::Stopped(signal));
            }
            let Some(row) = rows.next() else {
                match input.recv_timeout(PATIENCE) {
                    Ok(lines) => rows = batch.read(lines?).into_iter(),
                    // Past the time limit, no more input is waited for.
                    Err(mpsc::RecvTimeoutError::Timeout)
                        if desk.job.check_stopped() == Err(TIME_IS_UP) =>
                    {
                        return if code == 0 { Err(TIME_IS_UP) } else { Ok(code) };
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(code),
                }
                continue;
            };
            let answer = batch
                .question(&row)
                .and_then(|(librarian, position)| self.answer(&mut desk, librarian, position));
            code = self.batch_code(context, code, &answer);
            is_told = answer.as_ref().is_ok_and(|answer| answer.stopped.is_some());
            let mut buffer = Vec::new();
            match answer {
                Ok(answer) => answers::add_line(json, &row, answer, &mut buffer)?,
                Err(error) => answers::add_failure(json, &row, &error, &mut buffer)?,
            }
            output::bytes(&buffer)?;
        }
    }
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
            assert_eq!(
                signal(&job).is_some(),
                why != Interruption::TimeLimit,
                "{why}"
            );
        }
    }
}
