//! The protocol's commands. One that fails leaves the game as it was.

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

use super::{Failure, options::Options};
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

pub struct Engine<'a> {
    context: &'a Context,
    options: Options,
    defaults: Options,
    job: Job,
    /// The rules of the present game.
    game: Hive,
    at: Option<Position>,
    /// Mzinga's viewer ends a search by SIGINT.
    idle: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
}

fn input<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Input(message.into()))
}

fn number(word: &str, least: u32, most: u32, what: &str) -> Result<u32> {
    let number = word
        .parse()
        .ok()
        .filter(|number| (least..=most).contains(number));
    number.map_or_else(
        || {
            input(format!(
                "{what} must be from {least} to {most}, not {}",
                text::quote(word)
            ))
        },
        Ok,
    )
}

/// Reads `hh:mm:ss`, where the seconds may have a fraction.
fn clock(word: &str) -> Option<Duration> {
    let [hours, minutes, seconds] = word.split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let minutes =
        60 * u64::from(hours.parse::<u32>().ok()?) + u64::from(minutes.parse::<u32>().ok()?);
    Duration::from_secs(60 * minutes)
        .checked_add(Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?)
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

    pub fn run(&mut self, command: &str, arguments: &str) -> std::result::Result<String, Failure> {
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
            _ => input(format!("that is not how it is used: {}", usage(command)?))?,
        })
    }

    fn position(&self) -> Result<&Position> {
        self.at
            .as_ref()
            .map_or_else(|| input("there is no game yet; start one with newgame"), Ok)
    }

    fn unfinished(&self) -> Result<&Position> {
        let at = self.position()?;
        if self.game.end(at).is_some() {
            input("the game is over; try undo or newgame")
        } else {
            Ok(at)
        }
    }

    fn go_to(&mut self, at: Position) -> String {
        self.game.show(self.at.insert(at))
    }

    /// The rest of the program reads looser forms, but a viewer could not read the reply to them.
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
            return input(
                "newgame takes a game type, or a GameString such as Base;InProgress;Black[1];wS1",
            );
        }
        if game.insight().ply(&at).is_none() {
            return input("the protocol has no set-ups");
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

    fn play(&mut self, typed: &str) -> std::result::Result<String, Failure> {
        let at = self.unfinished()?;
        let mv = self
            .game
            .read_move(at, typed)
            .map_err(Failure::InvalidMove)?;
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
            _ => return input("there is no move to undo"),
        };
        let earlier = (0..count).fold(at.clone(), |at, _| at.undone().unwrap_or(at));
        Ok(self.go_to(earlier))
    }

    /// The game is played through again under the new rule, which it may not allow.
    fn set_options(&mut self, words: &[&str]) -> Result<String> {
        let mut options = self.options;
        let reply = options.run(self.defaults, words)?;
        if options.repetition != self.options.repetition {
            let game = Hive::new(None, options.repetition)?;
            let shown = self.at.as_ref().map(|at| self.game.show(at));
            self.at = shown
                .map(|shown| game.read(&shown.replacen(";Draw;", ";InProgress;", 1)))
                .transpose()?;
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
        let (started, limit, interrupted) = (
            Instant::now(),
            self.context.shared.time_limit,
            &self.interrupted,
        );
        interrupted.store(false, SeqCst);
        self.idle.store(false, SeqCst);
        let result = work(&|| {
            interrupted.load(SeqCst) || limit.is_some_and(|limit| started.elapsed() >= limit)
        });
        self.idle.store(true, SeqCst);
        result
    }

    fn best_move(&self, words: &[&str]) -> Result<String> {
        let (at, limit) = (self.unfinished()?, self.context.shared.time_limit);
        let (plies, time) = match *words {
            [] => (None, limit.or(Some(DEFAULT_TIME))),
            // Mzinga's viewer offers a depth of 0, for a move at once. The search looks one ply ahead all the same.
            [kind, plies] if kind.eq_ignore_ascii_case("depth") => {
                (Some(number(plies, 0, i32::MAX as u32, "the depth")?), limit)
            }
            [kind, time] if kind.eq_ignore_ascii_case("time") => match clock(time) {
                Some(time) => (None, Some(limit.map_or(time, |limit| limit.min(time)))),
                None => {
                    return input(format!(
                        "{} is not a time, such as 00:00:05",
                        text::quote(time)
                    ));
                }
            },
            _ => return input("bestmove takes time hh:mm:ss, or depth PLIES"),
        };
        let best = self.interruptible(|stop| self.game.best_move(at, plies, time, &self.job, stop));
        Ok(best
            .map(|mv| self.game.show_move(at, mv))
            .unwrap_or_default())
    }

    /// Prints each count as it comes.
    fn perft(&self, word: Option<&str>) -> Result<String> {
        let at = self.position()?;
        let deepest = word.map_or(Ok(DEEPEST_PERFT), |word| {
            number(word, 0, DEEPEST_PERFT, "the depth")
        })?;
        self.interruptible(|stop| {
            for plies in 0..=deepest {
                let started = Instant::now();
                let Some(count) = at.perft(plies, &self.job, stop) else {
                    break;
                };
                let (count, milliseconds) =
                    (text::grouped(count), 1e3 * started.elapsed().as_secs_f64());
                output::line(format_args!(
                    "perft({plies}) = {count} in {milliseconds:.1} ms"
                ))?;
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
        None => input(format!(
            "there is no command {}; help lists them",
            text::quote(command)
        )),
    }
}
