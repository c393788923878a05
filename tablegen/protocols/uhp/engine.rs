//! The protocol's commands. A command that fails leaves the game as it was.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use foregone_engine::{
    Error, Job, Result,
    games::hive::{Hive, MAX_MOVES, Position},
    rules::{Game, Notation, text},
};
use signal_hook::{consts::SIGINT, flag};

use super::options::Options;
use crate::{context::Context, output};

/// The time for a move, where no limit is given.
const DEFAULT_TIME: Duration = Duration::from_secs(5);
/// A count to this depth would take centuries, unless the game is all but over.
const DEEPEST_PERFT: u32 = 20;
const COMMANDS: [(&str, &str); 11] = [
    (
        "newgame",
        "[GameTypeString|GameString]: starts a game, or loads one",
    ),
    ("play", "MoveString: makes a move"),
    ("pass", "is the same as play pass"),
    ("validmoves", "lists the legal moves"),
    (
        "bestmove",
        "time hh:mm:ss, or depth PLIES: finds a move, and does not make it",
    ),
    ("undo", "[MOVES]: takes back one move, or so many"),
    (
        "options",
        "[get NAME|set NAME VALUE]: lists or changes the settings",
    ),
    ("info", "names the engine and the expansions that it knows"),
    ("perft", "[PLIES]: counts the lines of play of each length"),
    ("help", "[COMMAND]: describes the commands, or one"),
    ("exit", "ends the program"),
];

/// Why a command was not carried out. The protocol has its own reply for an invalid move.
pub enum Rejection {
    Error(Error),
    InvalidMove(Error),
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Rejection {
        Rejection::Error(error)
    }
}

/// The game and the settings that the commands act on.
pub struct Engine<'a> {
    context: &'a Context,
    options: Options,
    defaults: Options,
    job: Job,
    /// The rules of the present game.
    game: Hive,
    at: Option<Position>,
    /// While this is set, SIGINT ends the program.
    idle: Arc<AtomicBool>,
    /// Set by SIGINT, with which Mzinga's viewer ends a search.
    interrupted: Arc<AtomicBool>,
}

fn input_error<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Input(message.into()))
}

fn number(word: &str, least: u32, most: u32, what: &str) -> Result<u32> {
    match word.parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => input_error(format!(
            "{what} must be from {least} to {most}, not {}",
            text::quote(word)
        )),
    }
}

/// Reads `hh:mm:ss`, where the seconds may have a fraction.
fn read_time(word: &str) -> Option<Duration> {
    let [hours, minutes, seconds] = word.split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let hours = u64::from(hours.parse::<u32>().ok()?);
    let minutes = u64::from(minutes.parse::<u32>().ok()?);
    let seconds = Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?;
    Duration::from_secs(3600 * hours + 60 * minutes).checked_add(seconds)
}

impl<'a> Engine<'a> {
    pub fn new(context: &'a Context, repetition: bool) -> Result<Engine<'a>> {
        let job = context.job()?.clone();
        let idle = Arc::new(AtomicBool::new(true));
        let interrupted = Arc::default();
        flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&idle))
            .and_then(|_| flag::register(SIGINT, Arc::clone(&interrupted)))
            .map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
        let options = Options {
            threads: job.threads(),
            repetition,
        };
        let game = Hive::new(None, repetition)?;
        Ok(Engine {
            context,
            options,
            defaults: options,
            job,
            game,
            at: None,
            idle,
            interrupted,
        })
    }

    pub fn run(
        &mut self,
        command: &str,
        arguments: &str,
    ) -> std::result::Result<String, Rejection> {
        let words: Vec<_> = arguments.split_whitespace().collect();
        Ok(match (command, &words[..]) {
            ("info", []) => format!(
                "id Foregone v{}\nMosquito;Ladybug;Pillbug",
                env!("CARGO_PKG_VERSION")
            ),
            ("newgame", _) => self.new_game(if words.is_empty() { "Base" } else { arguments })?,
            ("play", [_, ..]) => self.play(arguments)?,
            ("pass", []) => self.play("pass")?,
            ("validmoves", []) => {
                let at = self.unfinished()?;
                self.game
                    .legal_moves(at)
                    .iter()
                    .map(|&mv| self.game.show_move(at, mv))
                    .collect::<Vec<_>>()
                    .join(";")
            }
            ("bestmove", _) => self.best_move(&words)?,
            ("undo", [] | [_]) => self.undo(words.first().unwrap_or(&"1"))?,
            ("options", _) => self.set_options(&words)?,
            ("perft", [] | [_]) => self.perft(words.first().copied())?,
            ("help" | "?", []) => COMMANDS
                .map(|(name, help)| format!("{name} {help}"))
                .join("\n"),
            ("help" | "?", [topic]) => usage(topic)?,
            _ => input_error(format!("that is not how it is used: {}", usage(command)?))?,
        })
    }

    fn position(&self) -> Result<&Position> {
        match &self.at {
            Some(at) => Ok(at),
            None => input_error("there is no game yet; start one with newgame"),
        }
    }

    fn unfinished(&self) -> Result<&Position> {
        let at = self.position()?;
        if self.game.end(at).is_some() {
            input_error("the game is over; try undo or newgame")
        } else {
            Ok(at)
        }
    }

    /// Moves to a position, and returns its GameString.
    fn go_to(&mut self, at: Position) -> String {
        self.game.show(self.at.insert(at))
    }

    /// Takes only the protocol's own forms. Other commands read looser ones, but a viewer could not
    /// read the reply to those.
    fn new_game(&mut self, typed: &str) -> Result<String> {
        let fields: Vec<_> = typed
            .trim_end_matches(';')
            .split(';')
            .map(text::trim)
            .take(3)
            .collect();
        let has_type = fields[0]
            .get(..4)
            .is_some_and(|base| base.eq_ignore_ascii_case("Base"));
        let (game, at) = self.read_game(typed)?;
        if !has_type
            || !matches!(fields[..], [_] | [_, _, _])
            || fields.get(2).is_some_and(|turn| !turn.ends_with(']'))
        {
            return input_error(
                "newgame takes a game type, or a GameString such as Base;InProgress;Black[1];wS1",
            );
        }
        if game.insight().ply(&at).is_none() {
            return input_error("the protocol has no set-ups");
        }
        self.game = game;
        Ok(self.go_to(at))
    }

    /// A game that was drawn by repetition keeps that rule, whatever the option says.
    fn read_game(&self, typed: &str) -> Result<(Hive, Position)> {
        let read = |repetition| {
            let game = Hive::new(None, repetition)?;
            Ok((game, game.read(typed)?))
        };
        read(self.options.repetition).or_else(|error: Error| read(true).map_err(|_| error))
    }

    fn play(&mut self, typed: &str) -> std::result::Result<String, Rejection> {
        let at = self.unfinished()?;
        let mv = self
            .game
            .read_move(at, typed)
            .map_err(Rejection::InvalidMove)?;
        if self.game.insight().ply(at) >= Some(MAX_MOVES as u32) {
            return Err(Error::Refused(format!(
                "a game may have at most {} moves",
                text::grouped(MAX_MOVES)
            ))
            .into());
        }
        Ok(self.go_to(self.game.play(at, mv).next))
    }

    fn undo(&mut self, word: &str) -> Result<String> {
        let at = self.position()?;
        let count = match self.game.insight().ply(at) {
            Some(made @ 1..) => number(word, 1, made, "the number of moves to undo")?,
            _ => return input_error("there is no move to undo"),
        };
        let mut earlier = at.clone();
        for _ in 0..count {
            earlier = earlier.undone().unwrap_or(earlier);
        }
        Ok(self.go_to(earlier))
    }

    /// The game is played through again under the new rule, which it may not allow.
    fn set_options(&mut self, words: &[&str]) -> Result<String> {
        let mut options = self.options;
        let reply = options.run(self.defaults, words)?;
        if options.repetition != self.options.repetition {
            let game = Hive::new(None, options.repetition)?;
            if let Some(at) = &self.at {
                let moves = self.game.show(at).replacen(";Draw;", ";InProgress;", 1);
                self.at = Some(game.read(&moves)?);
            }
            self.game = game;
        }
        if options.threads != self.options.threads {
            self.job = self.context.job_on(Some(options.threads))?;
        }
        self.options = options;
        Ok(reply)
    }

    /// Runs a search, and gives it a test for SIGINT and the time limit.
    fn interruptible<T>(&self, work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T) -> T {
        let started = Instant::now();
        let limit = self.context.shared.time_limit;
        let interrupted = &self.interrupted;
        interrupted.store(false, SeqCst);
        self.idle.store(false, SeqCst);
        let result = work(&|| {
            interrupted.load(SeqCst) || limit.is_some_and(|limit| started.elapsed() >= limit)
        });
        self.idle.store(true, SeqCst);
        result
    }

    fn best_move(&self, words: &[&str]) -> Result<String> {
        let at = self.unfinished()?;
        let limit = self.context.shared.time_limit;
        let (plies, time) = match *words {
            [] => (None, limit.or(Some(DEFAULT_TIME))),
            // Mzinga's viewer offers a depth of 0, for a move at once. The search looks one ply
            // ahead all the same.
            [kind, plies] if kind.eq_ignore_ascii_case("depth") => {
                (Some(number(plies, 0, i32::MAX as u32, "the depth")?), limit)
            }
            [kind, time] if kind.eq_ignore_ascii_case("time") => match read_time(time) {
                Some(time) => (None, Some(limit.map_or(time, |limit| limit.min(time)))),
                None => {
                    return input_error(format!(
                        "{} is not a time, such as 00:00:05",
                        text::quote(time)
                    ));
                }
            },
            _ => return input_error("bestmove takes time hh:mm:ss, or depth PLIES"),
        };
        let best = self.interruptible(|stop| self.game.best_move(at, plies, time, &self.job, stop));
        Ok(best
            .map(|mv| self.game.show_move(at, mv))
            .unwrap_or_default())
    }

    /// Counts the lines of play of each length, and prints each count as it is found.
    fn perft(&self, word: Option<&str>) -> Result<String> {
        let at = self.position()?;
        let deepest = match word {
            Some(word) => number(word, 0, DEEPEST_PERFT, "the depth")?,
            None => DEEPEST_PERFT,
        };
        self.interruptible(|stop| {
            for plies in 0..=deepest {
                let started = Instant::now();
                let Some(count) = at.perft(plies, &self.job, stop) else {
                    break;
                };
                let count = text::grouped(count);
                let milliseconds = 1e3 * started.elapsed().as_secs_f64();
                output::line(format!("perft({plies}) = {count} in {milliseconds:.1} ms"))?;
            }
            Ok(String::new())
        })
    }
}

fn usage(command: &str) -> Result<String> {
    match COMMANDS
        .iter()
        .find(|(name, _)| command.eq_ignore_ascii_case(name))
    {
        Some((name, help)) => Ok(format!("{name} {help}")),
        None => input_error(format!(
            "there is no command {}; help lists them",
            text::quote(command)
        )),
    }
}
