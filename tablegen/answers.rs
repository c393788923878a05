//! How `lookup`, `prove` and `review` print an answer, and say what it answers.

use std::fmt::Display;

use foregone_engine::{
    Answer, Error, Outcome, Result,
    entry::{Basis, Review},
    rules::text::grouped,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    batch::Row,
    output::{self, Failure},
};

/// Where one of several questions stands in the input.
#[derive(Serialize)]
pub struct Origin {
    /// The line of standard input, or the line of a file on which the game starts.
    pub input_line: usize,
    /// The game's place in its file, counting from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_number: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Origin {
    pub fn of_line(input_line: usize) -> Origin {
        Origin {
            input_line,
            game_number: None,
            title: None,
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.game_number {
            Some(number) => write!(f, "game {number}")?,
            None => write!(f, "line {}", self.input_line)?,
        }
        match &self.title {
            Some(title) => write!(f, " ({title})"),
            None => Ok(()),
        }
    }
}

/// A result that a search may have left unfinished.
pub trait Finding: Serialize {
    /// Why it is not whole, if it is not.
    fn shortfall(&self) -> Option<Error>;
}

impl Finding for Answer {
    fn shortfall(&self) -> Option<Error> {
        let unsettled = || Error::Exhausted("not settled within the depth of the search".into());
        self.stopped
            .map(Error::Stopped)
            .or_else(|| self.is_unsettled().then(unsettled))
    }
}

impl Finding for Review {
    fn shortfall(&self) -> Option<Error> {
        let unsettled = || {
            Error::Exhausted(format!(
                "the search cannot settle move {}",
                self.reviewed_from - 1
            ))
        };
        self.stopped
            .map(Error::Stopped)
            .or_else(|| (self.reviewed_from > 1).then(unsettled))
    }
}

/// A result in JSON, with where its question stood and why it is not whole.
#[derive(Serialize)]
struct Printed<'a, T> {
    #[serde(flatten)]
    object: Option<&'a T>,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(flatten)]
    origin: Option<&'a Origin>,
}

impl<'a, T: Finding> Printed<'a, T> {
    fn new(object: &'a T, origin: Option<&'a Origin>) -> Printed<'a, T> {
        Printed {
            object: Some(object),
            failure: object.shortfall().as_ref().map(Failure::of),
            origin,
        }
    }
}

/// Prints an answer as JSON, or as `describe` words it. One of a file's several games has an origin.
pub fn print(
    json: bool,
    origin: Option<&Origin>,
    object: &impl Finding,
    describe: impl FnOnce() -> Result<String>,
) -> Result<()> {
    match (json, origin) {
        (true, _) => output::json(&Printed::new(object, origin)),
        (false, None) => output::line(describe()?),
        (false, Some(origin)) => output::line(format_args!("{origin}\n{}\n", describe()?)),
    }
}

/// Prints what stands for one of a file's games that could not be answered. The error goes to standard error too.
pub fn print_failure(json: bool, origin: &Origin, error: &Error) -> Result<()> {
    let message = crate::wording::error(error);
    output::error(format_args!("{origin}: {message}"));
    match json {
        true => output::json(&Printed::<()> {
            object: None,
            failure: Some(Failure::of(error)),
            origin: Some(origin),
        }),
        false => output::line(format_args!("{origin}\nerror: {message}\n")),
    }
}

/// Drops the moves, if they are not wanted.
pub fn trimmed(mut answer: Answer, no_moves: bool) -> Answer {
    if no_moves {
        (answer.moves, answer.moves_complete) = (None, false);
    }
    answer
}

/// The position's picture, its result, and its moves grouped by theirs.
pub fn describe(answer: &Answer, picture: String) -> String {
    let mut lines = vec![picture, String::new()];
    lines.push(format!(
        "{} {}\n{} to move: {}",
        answer.game, answer.position, answer.to_move, answer.verdict
    ));
    lines.extend(
        answer
            .grundy
            .map(|grundy| format!("  Grundy value {grundy}")),
    );
    let moves = answer.moves.as_deref().unwrap_or_default();
    for equal in moves.chunk_by(|a, b| a.verdict == b.verdict) {
        let names: Vec<_> = equal.iter().map(|mv| mv.name.as_str()).collect();
        let is_sample = !answer.moves_complete && moves.len() == 1;
        let remark = match (answer.crowded, is_sample) {
            (true, _) => " (there are too many moves to list them all)",
            (_, true) => " (a best move; --all-moves solves the others)",
            _ => "",
        };
        lines.push(format!(
            "  {}: {}{remark}",
            equal[0].verdict,
            output::moves(&names)
        ));
    }
    lines.extend((answer.moves_complete && moves.is_empty()).then(|| "  the game is over".into()));
    lines.extend(
        answer
            .best_line
            .iter()
            .map(|line| format!("best line: {}", output::moves(line))),
    );
    let may_dawdle = answer.verdict.distance.is_none()
        && matches!(answer.verdict.outcome, Outcome::Win | Outcome::Loss);
    if may_dawdle
        && answer
            .best_line
            .as_ref()
            .is_some_and(|line| !line.is_empty())
    {
        lines
            .push("  the winner hurries, and the loser resists, only in a table that is solved with --distance".into());
    }
    lines.extend((answer.basis == Basis::Theory).then(|| "from theory, with no table".into()));
    lines.extend(answer.work.iter().map(|work| {
        format!(
            "positions searched: {}; read from tables: {}",
            grouped(work.expanded),
            grouped(work.table_hits)
        )
    }));
    lines.join("\n")
}

/// One line of a batch: JSON, or the position, its result, any Grundy value, and each move's result, separated by tabs.
pub fn add_line(json: bool, row: &Row, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
    if json {
        return output::add_json(
            &Printed::new(&answer, Some(&Origin::of_line(row.line))),
            buffer,
        );
    }
    let mut fields = vec![answer.position, answer.verdict.to_string()];
    fields.extend(answer.grundy.map(|grundy| format!("Grundy value {grundy}")));
    fields.extend(
        answer
            .moves
            .iter()
            .flatten()
            .map(|mv| format!("{}: {}", mv.name, mv.verdict)),
    );
    fields.extend(
        answer
            .best_line
            .map(|line| format!("best line: {}", output::moves(&line))),
    );
    buffer.extend((fields.join("\t") + "\n").bytes());
    Ok(())
}

/// What stands in a batch's JSON for a position that could not be answered.
pub fn failure(number: usize, code: u8, message: &str) -> Value {
    json!({"input_line": number, "code": code, "error": message})
}

/// The line of a batch that stands for one that could not be answered. The error goes to standard error too.
pub fn add_failure(json: bool, row: &Row, error: &Error, buffer: &mut Vec<u8>) -> Result<()> {
    let number = row.line;
    let message = crate::wording::error(error);
    output::error(format_args!("line {number}: {message}"));
    if json {
        return output::add_json(&failure(number, error.code(), &message), buffer);
    }
    buffer.extend(format!("error\tline {number}: {message}\n").bytes());
    Ok(())
}
