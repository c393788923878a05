//! The classic question of Connect Four: who wins on each size of board, and how soon.

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Report, Request},
    job::Job,
    kit::squares::Squares,
    rules::{Error, Outcome, Result},
};
use serde_json::json;

use super::{notation, rules::Connect4};

/// The side of the smallest board with a line of four in every direction.
const SMALLEST: usize = 4;

/// What best play gives on one board.
struct Start {
    size: Squares,
    /// The result for Red.
    outcome: Outcome,
    plies: u32,
    best_move: String,
}

/// Proves the start of every board from 4x4 up to the one that is named.
pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    let largest = Connect4::asked(request)?.size();
    let widths = SMALLEST.min(largest.columns)..=largest.columns;
    let mut grid = vec![vec!["rows \\ columns".to_string()]];
    grid[0].extend(widths.clone().map(|columns| columns.to_string()));
    let mut starts = Vec::new();
    for rows in SMALLEST.min(largest.rows)..=largest.rows {
        let mut line = vec![rows.to_string()];
        for columns in widths.clone() {
            let start = prove_start(Connect4::new(rows, columns)?, folder, job)?;
            line.push(start.in_brief());
            starts.push(start);
        }
        grid.push(line);
    }

    let summary = [Outcome::Win, Outcome::Loss].map(|outcome| boards_with(outcome, &starts));
    let finding = Finding {
        id: "results_by_size",
        question: "Who wins on each board with best play, and on which ply?".into(),
        answer: format!(
            "Red, who starts, wins on {}, and Yellow on {}. Any other board here is a tie.",
            summary[0], summary[1]
        ),
        checked: "by a search of each start, in which the winner hurries and the loser delays"
            .into(),
        example: Some(Example::searched(notation::name(largest), "start".into())),
        data: starts.iter().map(Start::to_json).collect(),
        blocks: vec![Block::Rows(grid)],
    };
    Ok(Report::new("connect4", vec![finding]))
}

fn prove_start(game: Connect4, folder: &Folder, job: &Job) -> Result<Start> {
    // It is given no tables, because one without distances would answer in its place.
    let book = game.entry().erase().book(Vec::new())?;
    let answer = book
        .searcher(Some(folder), job)?
        .prove("start", false, job)?;
    if let Some(why) = answer.stopped {
        return Err(Error::Stopped(why));
    }
    let best = answer.moves.and_then(|moves| moves.into_iter().next());
    let (Some(plies), Some(best)) = (answer.verdict.distance, best) else {
        let name = notation::name(game.size());
        return Err(Error::Failed(format!(
            "the search of {name} gave no result"
        )));
    };
    Ok(Start {
        size: game.size(),
        outcome: answer.verdict.outcome,
        plies,
        best_move: best.name,
    })
}

/// The sizes with this outcome for Red, in words.
fn boards_with(outcome: Outcome, starts: &[Start]) -> String {
    let sizes: Vec<String> = starts
        .iter()
        .filter(|start| start.outcome == outcome)
        .map(|start| start.size.to_string())
        .collect();
    match &sizes[..] {
        [] => "none of these boards".into(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

impl Start {
    fn in_brief(&self) -> String {
        match self.outcome {
            Outcome::Win => format!("red, {}", self.plies),
            Outcome::Loss => format!("yellow, {}", self.plies),
            _ => "tie".into(),
        }
    }

    fn to_json(&self) -> serde_json::Value {
        json!({
            "rows": self.size.rows,
            "columns": self.size.columns,
            "outcome": self.outcome,
            "distance": self.plies,
            "best_move": self.best_move,
        })
    }
}
