//! The classic questions of Hex: the winning openings, the swap, and the length of perfect play.

use foregone_core::{
    entry::{Answer, Block, Detail, Example, Finding, Folder, Options, Report, Request},
    job::Job,
    rules::{Error, Notation, Paint, Picture, Result, Shape, text},
};
use serde_json::json;

use super::rules::Hex;

/// The largest side that is solved unasked, and with distances.
const QUICK_SIDE: usize = 5;

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    let misere = request.has_variant(Some("misere"))?;
    let asked = request
        .dimensions()?
        .map(|(rows, columns)| (rows, columns.unwrap_or(rows)));
    if asked.is_some_and(|(rows, columns)| rows.saturating_mul(columns) > 64) {
        return Err(Error::Refused(
            "the report needs complete tables, and a board of over 64 cells has none".into(),
        ));
    }
    let largest = asked.map_or(QUICK_SIDE, |(rows, columns)| rows.min(columns));
    let sizes = (1..=largest)
        .map(|side| (side, side))
        .chain(asked.filter(|(rows, columns)| rows != columns));
    // The largest comes first, so that a hopeless one is refused before any work is done.
    let mut boards = Vec::new();
    for (rows, columns) in sizes.rev() {
        let hex = Hex::<1>::new(rows, columns, misere)?;
        let mut options = Options::default();
        options.distance = hex.cells() <= QUICK_SIDE * QUICK_SIDE;
        let start = folder
            .oracle(&hex.clone().entry(), &options, job)?
            .answer(&hex.empty_board(), Detail::Line)?;
        boards.insert(0, SolvedBoard { hex, start });
    }
    Ok(Report::new(
        "hex",
        vec![openings(&boards), swaps(&boards), lengths(&boards)],
    ))
}

/// A board, and its table's answer for the empty position.
struct SolvedBoard {
    hex: Hex<1>,
    start: Answer,
}

impl SolvedBoard {
    /// The winning openings, in the order of their cells.
    fn winners(&self) -> Vec<String> {
        let names = (0..self.hex.cells()).map(|cell| self.hex.cell_name(cell));
        names
            .filter(|name| self.start.winning_moves().any(|winner| winner == name))
            .collect()
    }

    /// The losing openings, in the order of their cells. An answer lists them after the winning
    /// ones.
    fn losers(&self) -> Vec<String> {
        let moves = self.start.moves.iter().flatten();
        let losers = moves.skip(self.start.winning_moves().count());
        let mut names: Vec<_> = losers.map(|mv| mv.name.clone()).collect();
        names.sort_by_key(|name| text::read_square(name).map(|(cell, _)| cell));
        names
    }

    fn best_openings(&self) -> Vec<String> {
        self.start.best_moves().map(String::from).collect()
    }

    fn best_line(&self) -> String {
        self.start.best_line.clone().unwrap_or_default().join(" ")
    }
}

fn checked<'a>(boards: impl Iterator<Item = &'a SolvedBoard>) -> String {
    format!(
        "read from the complete tables of {}",
        boards
            .map(|board| board.hex.name())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// An example from the largest board that has one.
fn example(
    boards: &[SolvedBoard],
    moves: impl Fn(&SolvedBoard) -> Option<String>,
) -> Option<Example> {
    boards
        .iter()
        .rev()
        .find_map(|board| Some(Example::new(board.hex.name(), moves(board)?)))
}

fn openings(boards: &[SolvedBoard]) -> Finding {
    let counts: Vec<_> = boards
        .iter()
        .map(|board| {
            format!(
                "{} on {}x{}",
                board.winners().len(),
                board.hex.rows(),
                board.hex.columns()
            )
        })
        .collect();
    Finding {
        id: "openings",
        question: "Which first moves win?".into(),
        answer: format!("Black has {}. The maps mark them.", counts.join(", ")),
        checked: checked(boards.iter()),
        example: example(boards, |board| board.winners().pop()),
        data: boards
            .iter()
            .map(|board| json!({"game": board.hex.name(), "winning": board.winners()}))
            .collect(),
        blocks: boards
            .iter()
            .map(|board| Block::Figure(map(&board.hex, &board.winners())))
            .collect(),
    }
}

fn swaps(boards: &[SolvedBoard]) -> Finding {
    let row = |board: &SolvedBoard| {
        [
            board.hex.name(),
            board.winners().join(" "),
            board.losers().join(" "),
        ]
    };
    Finding {
        id: "swap",
        question: "Under the swap rule, which first moves should be swapped?".into(),
        answer: "Exactly those that win. The others lose as they stand, so the second player wins \
                 either way."
            .into(),
        checked: checked(boards.iter()),
        example: example(boards, |board| board.losers().pop()),
        data: boards
            .iter()
            .map(|board| {
                json!({
                    "game": board.hex.name(),
                    "swap": board.winners(),
                    "keep": board.losers(),
                })
            })
            .collect(),
        blocks: vec![Block::rows(
            ["board", "swap", "do not swap"],
            boards.iter().map(row),
        )],
    }
}

fn lengths(boards: &[SolvedBoard]) -> Finding {
    let timed = || {
        boards
            .iter()
            .filter_map(|board| Some((board, board.start.verdict.distance?)))
    };
    let data = |(board, plies): (&SolvedBoard, u32)| {
        json!({
            "game": board.hex.name(),
            "outcome": board.start.verdict.outcome,
            "plies": plies,
            "openings": board.best_openings(),
            "line": board.best_line(),
        })
    };
    let row = |(board, plies): (&SolvedBoard, u32)| {
        [
            board.hex.name(),
            board.start.verdict.outcome.to_string(),
            plies.to_string(),
            board.best_openings().join(" "),
            board.best_line(),
        ]
    };
    let largest = timed().next_back().map(|(board, plies)| {
        format!(
            "On {} it lasts {plies} plies, after {}.",
            board.hex.name(),
            board.best_openings().join(", ")
        )
    });
    Finding {
        id: "length",
        question: "How long does perfect play last, if the winner hurries and the loser delays?"
            .into(),
        answer: largest.unwrap_or_default(),
        checked: checked(timed().map(|(board, _)| board)) + ", with distances",
        example: example(boards, |board| {
            board
                .start
                .verdict
                .distance
                .and(board.best_openings().pop())
        }),
        data: timed().map(data).collect(),
        blocks: vec![Block::rows(
            ["board", "for Black", "plies", "best openings", "a line"],
            timed().map(row),
        )],
    }
}

/// The board, with its winning cells marked.
fn map(hex: &Hex<1>, winners: &[String]) -> Picture {
    let wins = |cell: usize| winners.contains(&hex.cell_name(cell));
    let mut picture = hex.frame();
    for cell in 0..hex.cells() {
        let (paint, mark) = if wins(cell) {
            (Paint::Win, "*")
        } else {
            (Paint::Loss, "")
        };
        picture
            .add(Shape::hexagon(hex.centre(cell), 1.0, paint).labelled(hex.cell_name(cell) + mark));
    }
    picture.text = hex.draw_with(|cell| if wins(cell) { '*' } else { '.' });
    picture.caption = format!("{}: winning first moves (*)", hex.name());
    picture
}
