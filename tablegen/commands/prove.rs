//! `prove`

use std::sync::{Arc, mpsc};

use clap::Args;
use foregone_engine::{Answer, Book, Error, Job, Outcome, Result, Searcher, rules::Interruption};

use crate::{
    answers, context::Context, librarian::Librarian, lines::Lines, monitor::Monitor, output, question::Question,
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
        let job = context.job()?.clone().with_checkpoints_every(self.checkpoint_every);
        let monitor = context.monitor(job.watch()).catch_signals()?;
        Ok((job, monitor))
    }
}

/// The exit code of a search that may have been stopped, after a word on how to go on.
pub fn exit_code(context: &Context, stopped: Option<Interruption>) -> u8 {
    stopped.inspect(|why| context.note(&format!("{why}; the same command resumes the search")));
    stopped.map_or(0, |why| Error::Stopped(why).code())
}

/// Holds the search of one game at a time, so that a batch of several keeps to the budget.
struct Desk<'a> {
    context: &'a Context,
    librarian: Librarian<'a>,
    job: Job,
    monitor: Monitor,
    current: Option<(Arc<Book>, Searcher)>,
}

impl Prove {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let librarian = Librarian::new(context, &self.question.game, None)?;
        let position = (!self.question.is_batch()?).then(|| self.question.position(&context.catalog)).transpose()?;
        let (job, monitor) = self.saving.start(context)?;
        let mut desk = Desk { context, librarian, job, monitor, current: None };
        let Some(position) = position else { return self.answer_input(&mut desk) };
        let answer = self.answer(&mut desk, &position).map_err(|error| self.question.placed(error))?;
        match context.shared.json {
            true => output::json(&answer)?,
            false => output::line(answers::describe(&answer, desk.librarian.book(&position)?.draw(&position)?))?,
        }
        Ok(self.exit_code(context, &answer))
    }

    /// The exit code of an answer, after a word on why any of it is unknown.
    fn exit_code(&self, context: &Context, answer: &Answer) -> u8 {
        if !answer.is_unsettled() {
            return exit_code(context, answer.stopped);
        }
        let subject = if answer.verdict.outcome == Outcome::Unknown { "the position is" } else { "some moves are" };
        context.note(&match self.depth {
            Some(1) => format!("{subject} not settled within 1 ply; raise --depth"),
            Some(plies) => format!("{subject} not settled within {plies} plies; raise --depth"),
            None => format!("{subject} not settled within the greatest depth that this search reaches"),
        });
        UNSETTLED
    }

    fn answer(&self, desk: &mut Desk, position: &str) -> Result<Answer> {
        let book = desk.librarian.book(position)?;
        let answer = desk.monitor.watch(&self.question.game, || {
            let kept = desk.current.take().filter(|(current, _)| Arc::ptr_eq(current, &book));
            let fresh = || Ok::<_, Error>((Arc::clone(&book), book.searcher(Some(&desk.context.folder), &desk.job)?));
            let (_, searcher) = desk.current.insert(kept.map_or_else(fresh, Ok)?);
            searcher.set_depth(self.depth)?;
            searcher.prove(position, self.all_moves, &desk.job)
        });
        Ok(answers::trimmed(answer?, self.no_moves))
    }

    /// Past the time limit, each line that needs a search is `unknown`. A signal ends the batch.
    fn answer_input(&self, desk: &mut Desk) -> Result<u8> {
        let (context, (sender, batches)) = (desk.context, mpsc::sync_channel(0));
        // Signals are caught, so the wait for input must not be on this thread.
        std::thread::spawn(move || {
            let mut input = Lines::new();
            std::iter::from_fn(|| input.waiting().transpose()).try_for_each(|lines| sender.send(lines))
        });
        let (json, mut code, mut lines) = (context.shared.json, 0, Vec::new().into_iter());
        loop {
            if let Err(Error::Stopped(signal @ (Interruption::Interrupt | Interruption::Terminate))) =
                desk.job.watch().check()
            {
                return Ok(exit_code(context, Some(signal)));
            }
            let Some((number, position)) = lines.next() else {
                match batches.recv_timeout(PATIENCE) {
                    Ok(batch) => lines = batch?.into_iter(),
                    // Past the time limit, no more input is waited for.
                    Err(mpsc::RecvTimeoutError::Timeout) if desk.job.watch().check() == Err(TIME_IS_UP) => {
                        return Ok(if code == 0 { exit_code(context, Some(Interruption::TimeLimit)) } else { code });
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(code),
                }
                continue;
            };
            let mut buffer = Vec::new();
            match self.answer(desk, &position) {
                Ok(answer) => {
                    if code == 0 && (answer.stopped == Some(Interruption::TimeLimit) || answer.is_unsettled()) {
                        code = self.exit_code(context, &answer);
                    }
                    answers::add_line(json, answer, &mut buffer)?;
                }
                Err(error) => {
                    code = if code == 0 { error.code() } else { code };
                    answers::add_failure(json, number, &error, &mut buffer)?;
                }
            }
            output::bytes(&buffer)?;
        }
    }
}
