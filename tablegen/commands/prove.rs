//! `prove`: answers positions by search.

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use clap::Args;
use foregone_engine::{Answer, Error, Outcome, Result, entry::Wanted, rules::Interruption};
use serde::Serialize;

use crate::{
    answerer::Answerer,
    answers::{self, SearchResult},
    arguments::Searching,
    context::Context,
    input::{
        batch::Batch,
        lines::{Line, Lines},
        question::{Positions, Question},
    },
    origin::Origin,
    output::{self, Failure, Subject},
    search::ResumableSearch,
    usage::UsageReport,
};

/// How often a wait for input checks for a signal.
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// The exit code of a search that ran to its end and left something unknown. It is the same as
/// that of the time limit.
pub const UNSETTLED: u8 = 5;

/// Find the result of a position by search, where no table has it
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone prove hex:8 d4 a2 g7
  foregone prove hex:7 --all-moves
  foregone prove hex:7 d4 --best-line --keep
  foregone prove hex --file game.sgf --ply 20 --time-limit 5m
  foregone prove pawns:4..5x3..6 --each-limit 10m
  foregone prove slide:4x4 12 15 5 1 11 9 2 13 0 10 8 6 14 7 4 3
  foregone prove bridge KJ.K.A AQ.A.K w")]
pub struct Prove {
    #[command(flatten)]
    question: Question,
    /// Solve every move, not just a best one
    #[arg(long)]
    all_moves: bool,
    /// Give only the position's result
    #[arg(long, conflicts_with = "all_moves")]
    no_moves: bool,
    /// Play the proof out: give best play by both sides to the end of the game
    #[arg(long)]
    best_line: bool,
    /// Look at most this many plies ahead, in a game whose search is limited by depth
    #[arg(long, value_name = "PLIES", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[command(flatten)]
    searching: Searching,
}

/// An answer, and what its search used if there was one.
#[derive(Serialize)]
struct Measured {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<UsageReport>,
}

impl SearchResult for Measured {
    fn why_incomplete(&self) -> Option<Error> {
        self.answer.why_incomplete()
    }
}

impl Measured {
    /// The usage in words, if `--verbose` asks for it.
    fn verbose_text(&self, context: &Context) -> Option<String> {
        let usage = self.usage.as_ref().filter(|_| context.shared.verbose)?;
        Some(usage.describe())
    }

    /// Prints it as one line of a batch. Any usage in words goes to standard error.
    fn print_line(self, context: &Context, origin: Option<&Origin>) -> Result<()> {
        if context.shared.json {
            return answers::print(true, origin, &self, &|| Ok(String::new()));
        }
        let usage = self.verbose_text(context);
        let mut line = Vec::new();
        if origin.is_none() {
            line.extend(format!("{}\t", self.answer.game).bytes());
        }
        answers::add_line(false, 0, self.answer, &mut line)?;
        output::bytes(&line)?;
        if let Some(usage) = usage {
            output::note(&format!("usage:\n{usage}"));
        }
        Ok(())
    }
}

/// The exit code of a search that may have been stopped. If it was, a note says how to go on.
pub fn stop_code(context: &Context, stopped: Option<Interruption>) -> u8 {
    let Some(why) = stopped else {
        return 0;
    };
    context.note(&format!(
        "{why}; the same command resumes the search from any work that was saved"
    ));
    Error::Stopped(why).code()
}

impl Prove {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let options = &self.searching;
        if context.catalog.has_range(&self.question.game) {
            return ResumableSearch::run(context, options, |search| {
                self.answer_range(context, search)
            });
        }
        if self.question.is_batch()? {
            return ResumableSearch::run(context, options, |search| {
                self.answer_input(context, search)
            });
        }
        let answerer = Answerer::new(context, &self.question.game, None)?;
        let positions = self.question.positions(&context.catalog)?;
        ResumableSearch::run(context, options, |search| match positions {
            Positions::One(position) => {
                let answer = self
                    .print(context, search, &answerer, None, &position)
                    .map_err(|error| self.question.locate(error))?;
                Ok(self.exit_code(context, &answer))
            }
            Positions::Several(games) => self.answer_games(context, search, &answerer, games),
        })
    }

    /// The exit code of an answer. If any of it is unknown, a note says why.
    fn exit_code(&self, context: &Context, answer: &Answer) -> u8 {
        if !answer.is_unsettled() {
            return stop_code(context, answer.stopped);
        }
        let subject = if answer.verdict.outcome == Outcome::Unknown {
            "the position is"
        } else {
            "some moves are"
        };
        let limit = match self.depth {
            Some(1) => "1 ply; raise --depth".into(),
            Some(plies) => format!("{plies} plies; raise --depth"),
            None => "the greatest depth that this search reaches".into(),
        };
        context.note(&format!("{subject} not settled within {limit}"));
        UNSETTLED
    }

    /// The exit code of one answer in a batch. A signal counts as 0 here, since it ends the batch
    /// with a code of its own.
    fn item_code(&self, context: &Context, answer: std::result::Result<&Answer, &Error>) -> u8 {
        match answer {
            Ok(answer) => match answer.stopped {
                None | Some(Interruption::TimeLimit) => self.exit_code(context, answer),
                Some(_) => 0,
            },
            Err(error) => error.code(),
        }
    }

    fn answer(
        &self,
        search: &mut ResumableSearch,
        answerer: &Answerer,
        position: &str,
    ) -> Result<Measured> {
        let game = answerer.game(position)?;
        search.check_settings(&game)?;
        let mut wanted = Wanted::default();
        wanted.result_only = self.no_moves;
        wanted.all_moves = self.all_moves;
        wanted.best_line = self.best_line;
        let book = answerer.own_book(position)?;
        let (mut answer, usage) = search.measure(game.name(), &book, |searcher, job| {
            searcher.set_depth(self.depth)?;
            searcher.ask(position, wanted, job)
        })?;
        if self.no_moves {
            answers::remove_moves(&mut answer);
        }
        let usage = answer.work.map(|_| usage);
        Ok(Measured { answer, usage })
    }

    /// Proves a position, and prints the answer with its picture.
    fn print(
        &self,
        context: &Context,
        search: &mut ResumableSearch,
        answerer: &Answerer,
        origin: Option<&Origin>,
        position: &str,
    ) -> Result<Answer> {
        let measured = self.answer(search, answerer, position)?;
        answers::print(context.shared.json, origin, &measured, &|| {
            let picture = answerer.book(position)?.draw(position)?;
            let mut parts = vec![answers::describe(&measured.answer, picture)];
            parts.extend(measured.verbose_text(context));
            Ok(parts.join("\n"))
        })?;
        Ok(measured.answer)
    }

    /// Answers the position in each game of a range, on a line each. A stop decides the exit code,
    /// so that a script can tell that there is more to do; otherwise the first failure does.
    fn answer_range(&self, context: &Context, search: &mut ResumableSearch) -> Result<u8> {
        if self.question.is_batch()? {
            let cause = "standard input is for one game, not for a range";
            return Err(Error::Input(cause.into()));
        }
        let members = context.catalog.members(&self.question.game)?;
        let mut code = 0;
        let mut stopped = None;
        for member in members {
            match self.answer_member(context, search, &member.name) {
                Ok(measured) => {
                    stopped = measured.answer.stopped.or(stopped);
                    if code == 0 && measured.answer.is_unsettled() {
                        code = self.exit_code(context, &measured.answer);
                    }
                    measured.print_line(context, None)?;
                    search.flush()?;
                }
                Err(error) => {
                    if let Error::Stopped(why) = error.root() {
                        stopped = Some(*why);
                    } else if code == 0 {
                        code = error.code();
                    }
                    print_game_failure(context, member.name, &error)?;
                }
            }
        }
        match stopped {
            Some(_) => Ok(stop_code(context, stopped)),
            None => Ok(code),
        }
    }

    fn answer_member(
        &self,
        context: &Context,
        search: &mut ResumableSearch,
        name: &str,
    ) -> Result<Measured> {
        if let Some(signal) = search.signal() {
            return Err(Error::Stopped(signal));
        }
        let mut question = self.question.clone();
        question.game = name.into();
        let answerer = Answerer::new(context, name, None)?;
        self.answer(search, &answerer, &question.position(&context.catalog)?)
    }

    /// Answers each game of a file. The exit code is that of the first failure, and a signal ends
    /// the batch.
    fn answer_games(
        &self,
        context: &Context,
        search: &mut ResumableSearch,
        answerer: &Answerer,
        games: Vec<(Origin, Result<String>)>,
    ) -> Result<u8> {
        let mut code = 0;
        for (origin, position) in games {
            let answer = position.and_then(|position| {
                self.print(context, search, answerer, Some(&origin), &position)
            });
            if code == 0 {
                code = self.item_code(context, answer.as_ref());
            }
            if let Err(error) = answer {
                answers::print_failure(context.shared.json, &origin, &self.question.locate(error))?;
            }
            if let Some(signal) = search.signal() {
                return Ok(stop_code(context, Some(signal)));
            }
        }
        Ok(code)
    }

    /// Answers each line of standard input. Past the time limit, each line that needs a search is
    /// `unknown`. A signal ends the batch.
    fn answer_input(&self, context: &Context, search: &mut ResumableSearch) -> Result<u8> {
        let mut batch = Batch::new(context, &self.question.game, None)?;
        let input = read_in_background();
        let mut code = 0;
        let mut rows = Vec::new().into_iter();
        let mut last_stop = None;
        loop {
            if let Some(signal) = search.signal() {
                // The stop is printed as an error only if no answer has reported it.
                if last_stop == Some(signal) {
                    return Ok(stop_code(context, Some(signal)));
                }
                return Err(Error::Stopped(signal));
            }
            let Some(row) = rows.next() else {
                match input.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                    Ok(lines) => rows = batch.read(lines?).into_iter(),
                    Err(RecvTimeoutError::Timeout) if !search.is_out_of_time() => {}
                    // Past the time limit, the command does not wait for more input.
                    Err(RecvTimeoutError::Timeout) if code == 0 => {
                        return Err(Error::Stopped(Interruption::TimeLimit));
                    }
                    Err(_) => return Ok(code),
                }
                continue;
            };
            let measured = batch
                .question(&row)
                .and_then(|(answerer, position)| self.answer(search, answerer, position));
            let answer = measured.as_ref().map(|measured| &measured.answer);
            if code == 0 {
                code = self.item_code(context, answer);
            }
            last_stop = answer.ok().and_then(|answer| answer.stopped);
            match measured {
                Ok(measured) => measured.print_line(context, Some(&Origin::of_line(row.line)))?,
                Err(error) => {
                    let mut line = Vec::new();
                    answers::add_failure(context.shared.json, row.line, &error, &mut line)?;
                    output::bytes(&line)?;
                }
            }
        }
    }
}

/// Prints an error in place of the answer for one game of a range, and on standard error too.
fn print_game_failure(context: &Context, game: String, error: &Error) -> Result<()> {
    let failure = Failure::of(error);
    output::error_about(&game, &failure);
    if context.shared.json {
        output::json(&failure.about(Subject::Game { game }))
    } else {
        output::line(format!("{game}\terror\t{}", failure.error))
    }
}

/// Reads standard input on another thread. Signals are caught, so they would not end a read on
/// this one.
fn read_in_background() -> Receiver<Result<Vec<Line>>> {
    let (sender, receiver) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        let mut input = Lines::new();
        while let Some(lines) = input.read_available().transpose() {
            if sender.send(lines).is_err() {
                break;
            }
        }
    });
    receiver
}
