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
        let options = Options {
            distance: hex.cells() <= QUICK_SIDE * QUICK_SIDE,
            ..Options::default()
        };
        let start = folder
            .oracle(&hex.clone().entry(), &options, job)?
            .answer(&hex.empty_board(), Detail::Line)?;
        boards.insert(0, (hex, start));
    }
    Ok(Report::new(
        "hex",
        vec![openings(&boards), swaps(&boards), lengths(&boards)],
    ))
}

type Board = (Hex<1>, Answer);

fn checked<'a>(boards: impl Iterator<Item = &'a Board>) -> String {
    format!(
        "read from the complete tables of {}",
        boards
            .map(|(hex, _)| hex.name())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// The winning openings, in the order of their cells.
fn winners((hex, start): &Board) -> Vec<String> {
    let names = (0..hex.cells()).map(|cell| hex.cell_name(cell));
    names
        .filter(|name| start.winning_moves().any(|winner| winner == name))
        .collect()
}

fn example(boards: &[Board], moves: impl Fn(&Board) -> Option<String>) -> Option<Example> {
    boards
        .iter()
        .rev()
        .find_map(|board| Some(Example::new(board.0.name(), moves(board)?)))
}

fn openings(boards: &[Board]) -> Finding {
    let counts: Vec<_> = boards
        .iter()
        .map(|board| {
            format!(
                "{} on {}x{}",
                winners(board).len(),
                board.0.rows(),
                board.0.columns()
            )
        })
        .collect();
    Finding {
        id: "openings",
        question: "Which first moves win?".into(),
        answer: format!("Black has {}. The maps mark them.", counts.join(", ")),
        checked: checked(boards.iter()),
        example: example(boards, |board| winners(board).pop()),
        data: boards
            .iter()
            .map(|board| json!({"game": board.0.name(), "winning": winners(board)}))
            .collect(),
        blocks: boards
            .iter()
            .map(|board| Block::Figure(map(&board.0, &winners(board))))
            .collect(),
    }
}

fn swaps(boards: &[Board]) -> Finding {
    let keep = |(_, start): &Board| {
        let losers = start
            .moves
            .iter()
            .flatten()
            .skip(start.winning_moves().count());
        let mut losers: Vec<_> = losers.map(|mv| mv.name.clone()).collect();
        losers.sort_by_key(|name| text::read_square(name).map(|(cell, _)| cell));
        losers
    };
    let row = |board: &Board| {
        [
            board.0.name(),
            winners(board).join(" "),
            keep(board).join(" "),
        ]
    };
    Finding {
        id: "swap",
        question: "Under the swap rule, which first moves should be swapped?".into(),
        answer: "Exactly those that win. The others lose as they stand, so the second player wins either way.".into(),
        checked: checked(boards.iter()),
        example: example(boards, |board| keep(board).pop()),
        data: boards
            .iter()
            .map(|board| json!({"game": board.0.name(), "swap": winners(board), "keep": keep(board)}))
            .collect(),
        blocks: vec![Block::rows(["board", "swap", "do not swap"], boards.iter().map(row))],
    }
}

fn lengths(boards: &[Board]) -> Finding {
    let timed = || {
        boards
            .iter()
            .filter_map(|board| Some((board, board.1.verdict.distance?)))
    };
    let best = |board: &Board| board.1.best_moves().map(String::from).collect::<Vec<_>>();
    let line = |board: &Board| board.1.best_line.clone().unwrap_or_default().join(" ");
    let data = |(board, plies): (&Board, u32)| json!({"game": board.0.name(), "outcome": board.1.verdict.outcome, "plies": plies, "openings": best(board), "line": line(board)});
    let row = |(board, plies): (&Board, u32)| {
        [
            board.0.name(),
            board.1.verdict.outcome.to_string(),
            plies.to_string(),
            best(board).join(" "),
            line(board),
        ]
    };
    let largest = timed().next_back().map(|(board, plies)| {
        format!(
            "On {} it lasts {plies} plies, after {}.",
            board.0.name(),
            best(board).join(", ")
        )
    });
    Finding {
        id: "length",
        question: "How long does perfect play last, if the winner hurries and the loser delays?"
            .into(),
        answer: largest.unwrap_or_default(),
        checked: checked(timed().map(|(board, _)| board)) + ", with distances",
        example: example(boards, |board| {
            board.1.verdict.distance.and(best(board).pop())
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
