//! A position as a graph: what touches what, what holds the hive together, and who can move.

use foregone_core::{
    entry::{Block, Finding, Folder, Report, Request},
    job::Job,
    rules::{Form, Game, Notation, Paint, Result, Shape},
};
use serde_json::json;

use super::{
    board::{Board, Move},
    pieces::{BLACK, Piece, SIDES, TITLES, WHITE},
};

/// What is shown where no position is given, if the game has its pieces.
const SAMPLE: &str =
    r"Base;wG1;bG1 wG1-;wQ \wG1;bQ bG1/;wA1 /wG1;bA1 bG1\;wB1 -wQ;bB1 bQ-;wA1 \bQ;bB1 bQ;wS1 /wG1";

pub fn report(request: &Request, _: &Folder, _: &Job) -> Result<Report> {
    let game = super::game(request)?;
    let at = game.read(
        request
            .position
            .or(game.reduced.is_none().then_some(SAMPLE))
            .unwrap_or_default(),
    )?;
    // The side that is not to move is counted as if it were, with no piece resting.
    let moves = [WHITE, BLACK].map(|side| {
        let board = if side == at.board.mover() {
            at.board
        } else {
            at.board.turned_to(side)
        };
        Vec::from_iter(
            board
                .moves()
                .into_iter()
                .filter(|mv| mv.piece.is_some() && game.end(&at).is_none()),
        )
    });
    let mut findings = vec![
        adjacency(&at.board),
        pins(&at.board),
        gates(&at.board),
        mobility(&at.board, &moves),
        queens(&at.board, &moves),
    ];
    findings[0].data["position"] = json!(game.show(&at));
    findings[0].checked = format!("from the rules, in {}", game.show(&at));
    Ok(Report::new("hive", findings))
}

fn finding(
    id: &'static str,
    question: &str,
    answer: String,
    checked: &str,
    data: serde_json::Value,
) -> Finding {
    Finding {
        id,
        question: question.into(),
        answer,
        checked: checked.into(),
        data,
        ..Finding::default()
    }
}

fn names(pieces: impl IntoIterator<Item = Piece>) -> Vec<String> {
    pieces.into_iter().map(|piece| piece.to_string()).collect()
}

fn list(names: &[String]) -> String {
    if names.is_empty() {
        "none".into()
    } else {
        names.join(" ")
    }
}

fn adjacency(board: &Board) -> Finding {
    let (tops, mut picture) = (board.tops(), board.hive());
    let row =
        |a: Piece| Vec::from_iter(tops.map(|b| u8::from(board.cell(a).touches(board.cell(b)))));
    let (vertices, matrix) = (names(tops), Vec::from_iter(tops.map(row)));
    let edges = matrix
        .iter()
        .flatten()
        .map(|&edge| usize::from(edge))
        .sum::<usize>()
        / 2;
    let stacks = Vec::from_iter(tops.map(|top| names(board.stack(board.cell(top)))));
    let answer = format!(
        "Occupied cells: {}, each named by its top piece. Pairs that touch: {edges}.",
        tops.len()
    );
    let data = json!({"vertices": vertices, "stacks": stacks, "matrix": matrix, "edges": edges});
    let line = |name: &String, row: &Vec<u8>| {
        [name.clone()]
            .into_iter()
            .chain(row.iter().map(u8::to_string))
            .collect()
    };
    let headings = [String::new()]
        .into_iter()
        .chain(vertices.iter().cloned())
        .collect();
    let rows = [headings]
        .into_iter()
        .chain(
            vertices
                .iter()
                .zip(&matrix)
                .map(|(name, row)| line(name, row)),
        )
        .collect();

    for piece in board.pinned() {
        let [x, y] = board.centre(board.cell(piece));
        picture.add(Shape::new(Form::Disc([x, y - 0.34], 0.09), Paint::Marked));
    }
    (picture.caption, picture.text) = (
        "The hive; in a drawing, a dot marks a pinned piece".into(),
        board.draw(),
    );
    let blocks = [Block::Figure(picture)]
        .into_iter()
        .chain((!tops.is_empty()).then_some(Block::Rows(rows)))
        .collect();
    Finding {
        blocks,
        ..finding("adjacency", "Which pieces touch?", answer, "", data)
    }
}

fn pins(board: &Board) -> Finding {
    let (pinned, covered) = (names(board.pinned()), names(board.covered));
    finding(
        "pinned",
        "Which pieces does the one-hive rule pin?",
        format!(
            "Pinned: {}. Under another piece: {}.",
            list(&pinned),
            list(&covered)
        ),
        "the pinned pieces stand alone on the graph's articulation points",
        json!({"pinned": pinned, "covered": covered}),
    )
}

fn gates(board: &Board) -> Finding {
    let shut_in = names(board.shut_in());
    finding(
        "gates",
        "Which pieces are shut in by gates?",
        format!("Shut in: {}.", list(&shut_in)),
        "every way out of each is filled or too narrow, whether it is pinned or not",
        json!({"shut_in": shut_in}),
    )
}

fn mobility(board: &Board, moves: &[Vec<Move>; 2]) -> Finding {
    let (mut rows, mut data, mut answers) = (Vec::new(), json!({}), Vec::new());
    for (side, moves) in moves.iter().enumerate() {
        let count = |piece: Piece| moves.iter().filter(|mv| mv.piece == Some(piece)).count();
        let (movements, mut by_piece) = (board.placed.map(count).sum::<usize>(), json!({}));
        for piece in board.set.filter(|&piece| count(piece) > 0) {
            let how = match board.placed.has(piece) {
                false => "placed",
                true if piece.side() == side => "moved",
                true => "thrown",
            };
            rows.push([
                SIDES[side].into(),
                piece.to_string(),
                how.into(),
                count(piece).to_string(),
            ]);
            by_piece[piece.to_string()] = json!(count(piece));
        }
        let (all, placings) = (moves.len(), moves.len() - movements);
        answers.push(format!(
            "{}: {all}, of which {placings} place a piece.",
            TITLES[side]
        ));
        data[SIDES[side]] =
            json!({"moves": all, "placings": placings, "movements": movements, "pieces": by_piece});
    }
    let checked = format!(
        "the legal moves but a pass, with {}'s as if it were to move",
        SIDES[1 - board.mover()]
    );
    let blocks = Vec::from_iter(
        (!rows.is_empty()).then(|| Block::rows(["side", "piece", "is", "cells"], rows)),
    );
    Finding {
        blocks,
        ..finding(
            "mobility",
            "How many moves has each side?",
            answers.join(" "),
            &checked,
            data,
        )
    }
}

fn queens(board: &Board, moves: &[Vec<Move>; 2]) -> Finding {
    let (mut rows, mut data, mut answers) = (Vec::new(), json!({}), Vec::new());
    for side in [WHITE, BLACK] {
        let queen = Piece::queen(side);
        if !board.placed.has(queen) {
            answers.push(format!("{queen}: in the hand."));
            data[SIDES[side]] = json!(null);
            continue;
        }
        let mut cells = Vec::new();
        for cell in board
            .cell(queen)
            .neighbours()
            .into_iter()
            .filter(|&cell| board.top(cell).is_none())
        {
            let reaching = names(
                moves[1 - side]
                    .iter()
                    .filter(|mv| mv.to == cell)
                    .filter_map(|mv| mv.piece),
            );
            let name = board.name_beside(cell, queen).unwrap_or_default();
            cells.push(json!({"cell": name, "reached_by": reaching}));
            rows.push([name, list(&reaching)]);
        }
        answers.push(format!("{queen}: {}.", cells.len()));
        data[SIDES[side]] = json!({"free": cells.len(), "cells": cells});
    }
    let blocks = Vec::from_iter(
        (!rows.is_empty()).then(|| Block::rows(["cell", "the other side can move there"], rows)),
    );
    let checked = "the empty neighbours of each queen, against the other side's moves";
    Finding {
        blocks,
        ..finding(
            "queens",
            "How many cells round each queen are free?",
            answers.join(" "),
            checked,
            data,
        )
    }
}
