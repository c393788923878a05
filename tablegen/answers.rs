//! How the commands print what they have found about a position.

use foregone_engine::{
    Answer, Error, Outcome, Result,
    entry::{Basis, Review, View},
    rules::text::grouped,
};
use serde::Serialize;

use crate::{
    origin::Origin,
    output::{self, Failure, Subject},
};

/// A result that a search may have left unfinished.
pub trait SearchResult: Serialize {
    /// Why it is incomplete, if it is.
    fn why_incomplete(&self) -> Option<Error>;
}

impl SearchResult for Answer {
    fn why_incomplete(&self) -> Option<Error> {
        if let Some(why) = self.stopped {
            return Some(Error::Stopped(why));
        }
        if self.is_unsettled() {
            let cause = "not settled within the depth of the search";
            return Some(Error::Exhausted(cause.into()));
        }
        None
    }
}

impl SearchResult for Review {
    fn why_incomplete(&self) -> Option<Error> {
        if let Some(why) = self.stopped {
            return Some(Error::Stopped(why));
        }
        if self.reviewed_from > 1 {
            let cause = format!("the search cannot settle move {}", self.reviewed_from - 1);
            return Some(Error::Exhausted(cause));
        }
        None
    }
}

/// A result in JSON, with why it is incomplete and where its question stood.
#[derive(Serialize)]
struct Printed<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(flatten)]
    origin: Option<&'a Origin>,
}

impl<'a, T: SearchResult> Printed<'a, T> {
    fn new(result: &'a T, origin: Option<&'a Origin>) -> Printed<'a, T> {
        Printed {
            result,
            failure: result.why_incomplete().as_ref().map(Failure::of),
            origin,
        }
    }
}

/// Prints a result as JSON, or as the text that `describe` gives. There is an origin if the result
/// is for one of several games in a file.
pub fn print(
    json: bool,
    origin: Option<&Origin>,
    result: &impl SearchResult,
    describe: &dyn Fn() -> Result<String>,
) -> Result<()> {
    if json {
        return output::json(&Printed::new(result, origin));
    }
    let text = describe()?;
    match origin {
        Some(origin) => output::line(format!("{origin}\n{text}\n")),
        None => output::line(text),
    }
}

/// Prints an error in place of the answer for one of a file's games, and on standard error too.
pub fn print_failure(json: bool, origin: &Origin, error: &Error) -> Result<()> {
    let failure = Failure::of(error).about(Subject::Question(origin.clone()));
    output::error(&format!("{origin}: {}", failure.error));
    if json {
        output::json(&failure)
    } else {
        output::line(format!("{origin}\nerror: {}\n", failure.error))
    }
}

/// Removes the moves from an answer, for `--no-moves`.
pub fn remove_moves(answer: &mut Answer) {
    answer.moves = None;
    answer.moves_complete = false;
}

/// The position's picture, its result, and its moves grouped by their results.
pub fn describe(answer: &Answer, picture: String) -> String {
    let mut lines = vec![
        picture,
        String::new(),
        format!("{} {}", answer.game, answer.position),
        format!("{} to move: {}", answer.to_move, answer.verdict),
    ];
    if let Some(grundy) = answer.grundy {
        lines.push(format!("  Grundy value {grundy}"));
    }
    describe_moves(answer, &mut lines);
    if let Some(line) = &answer.best_line {
        lines.push(format!("best line: {}", output::moves(line)));
        let is_decisive = matches!(answer.verdict.outcome, Outcome::Win | Outcome::Loss);
        if is_decisive && answer.verdict.distance.is_none() && !line.is_empty() {
            let remark = "  the winner hurries, and the loser resists, \
                only in a table that is solved with --distance";
            lines.push(remark.into());
        }
    }
    if answer.basis == Basis::Theory {
        lines.push("from theory, with no table".into());
    }
    if let Some(work) = &answer.work {
        lines.push(format!(
            "positions searched: {}; read from tables: {}",
            grouped(work.expanded),
            grouped(work.table_hits)
        ));
    }
    lines.join("\n")
}

/// Adds a line for each group of moves that have the same result.
fn describe_moves(answer: &Answer, lines: &mut Vec<String>) {
    let moves = answer.moves.as_deref().unwrap_or_default();
    let remark = if answer.crowded {
        " (there are too many moves to list them all)"
    } else if !answer.moves_complete && moves.len() == 1 {
        " (a best move; --all-moves solves the others)"
    } else {
        ""
    };
    for group in moves.chunk_by(|a, b| a.verdict == b.verdict) {
        let names: Vec<_> = group.iter().map(|mv| mv.name.as_str()).collect();
        let verdict = group[0].verdict;
        lines.push(format!("  {verdict}: {}{remark}", output::moves(&names)));
    }
    if answer.basis == Basis::Table
        && answer.moves.is_some()
        && !answer.moves_complete
        && !answer.crowded
    {
        lines.push("  not every move has been proved; prove --all-moves solves the rest".into());
    }
    if answer.moves_complete && moves.is_empty() {
        lines.push("  the game is over".into());
    }
}

/// Adds the answer to a line of a batch. Unless it is JSON, it has the position, its result, any
/// Grundy value and each move's result, separated by tabs.
pub fn add_line(json: bool, input_line: usize, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
    if json {
        let origin = Origin::of_line(input_line);
        return output::add_json(&Printed::new(&answer, Some(&origin)), buffer);
    }
    let mut fields = vec![answer.position, answer.verdict.to_string()];
    if let Some(grundy) = answer.grundy {
        fields.push(format!("Grundy value {grundy}"));
    }
    for mv in answer.moves.iter().flatten() {
        fields.push(format!("{}: {}", mv.name, mv.verdict));
    }
    if let Some(line) = &answer.best_line {
        fields.push(format!("best line: {}", output::moves(line)));
    }
    buffer.extend_from_slice(fields.join("\t").as_bytes());
    buffer.push(b'\n');
    Ok(())
}

/// Adds an error in place of the answer to a line of a batch, and prints it on standard error too.
pub fn add_failure(
    json: bool,
    input_line: usize,
    error: &Error,
    buffer: &mut Vec<u8>,
) -> Result<()> {
    let origin = Origin::of_line(input_line);
    let failure = Failure::of(error);
    let message = format!("{origin}: {}", failure.error);
    output::error(&message);
    if json {
        return output::add_json(&failure.about(Subject::Question(origin)), buffer);
    }
    buffer.extend_from_slice(format!("error\t{message}\n").as_bytes());
    Ok(())
}

/// A position's legal moves, on one line.
pub fn legal_moves(view: &View) -> String {
    let mut moves = output::moves(&view.moves);
    if view.crowded {
        moves += " and too many more to list";
    }
    moves
}
