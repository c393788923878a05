//! How `lookup` and `prove` print an answer.

use foregone_engine::{Answer, Error, Outcome, Result, entry::Basis, rules::text::grouped};
use serde_json::{Value, json};

use crate::output;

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
    lines.push(format!("{} {}\n{} to move: {}", answer.game, answer.position, answer.to_move, answer.verdict));
    lines.extend(answer.grundy.map(|grundy| format!("  Grundy value {grundy}")));
    let moves = answer.moves.as_deref().unwrap_or_default();
    for equal in moves.chunk_by(|a, b| a.verdict == b.verdict) {
        let names: Vec<_> = equal.iter().map(|mv| mv.name.as_str()).collect();
        let is_sample = !answer.moves_complete && moves.len() == 1;
        let remark = match (answer.crowded, is_sample) {
            (true, _) => " (there are too many moves to list them all)",
            (_, true) => " (a best move; --all-moves solves the others)",
            _ => "",
        };
        lines.push(format!("  {}: {}{remark}", equal[0].verdict, output::moves(&names)));
    }
    lines.extend((answer.moves_complete && moves.is_empty()).then(|| "  the game is over".into()));
    lines.extend(answer.best_line.iter().map(|line| format!("best line: {}", output::moves(line))));
    let may_dawdle =
        answer.verdict.distance.is_none() && matches!(answer.verdict.outcome, Outcome::Win | Outcome::Loss);
    if may_dawdle && answer.best_line.as_ref().is_some_and(|line| !line.is_empty()) {
        lines
            .push("  the winner hurries, and the loser resists, only in a table that is solved with --distance".into());
    }
    lines.extend((answer.basis == Basis::Theory).then(|| "from theory, with no table".into()));
    lines.extend(answer.work.iter().map(|work| {
        format!("positions searched: {}; read from tables: {}", grouped(work.expanded), grouped(work.table_hits))
    }));
    lines.join("\n")
}

/// One line of a batch: JSON, or the position, its result, any Grundy value, and each move's result, parted by tabs.
pub fn add_line(json: bool, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
    if json {
        return output::add_json(&answer, buffer);
    }
    let mut fields = vec![answer.position, answer.verdict.to_string()];
    fields.extend(answer.grundy.map(|grundy| format!("Grundy value {grundy}")));
    fields.extend(answer.moves.iter().flatten().map(|mv| format!("{}: {}", mv.name, mv.verdict)));
    fields.extend(answer.best_line.map(|line| format!("best line: {}", output::moves(&line))));
    buffer.extend((fields.join("\t") + "\n").bytes());
    Ok(())
}

/// What stands in a batch's JSON for a position that could not be answered.
pub fn failure(number: usize, code: u8, message: &str) -> Value {
    json!({"input_line": number, "code": code, "error": message})
}

/// The line of a batch that stands for one that could not be answered. The error goes to standard error too.
pub fn add_failure(json: bool, number: usize, error: &Error, buffer: &mut Vec<u8>) -> Result<()> {
    output::error(format_args!("line {number}: {error}"));
    if json {
        return output::add_json(&failure(number, error.code(), &error.to_string()), buffer);
    }
    buffer.extend(format!("error\tline {number}: {error}\n").bytes());
    Ok(())
}
