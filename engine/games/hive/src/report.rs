//! A position as a graph: what touches what, what holds the hive together, and who can move.

use foregone_core::{
    entry::{Block, Finding, Folder, Report, Request},
    job::Job,
    rules::{Form, Game, Notation, Paint, Result, Shape, Side},
};
use serde_json::json;

use super::{
    board::{Board, Move},
    pieces::{Piece, SIDES, TITLES},
    variants,
};

/// What is shown where no position is given, if the game has its pieces.
const SAMPLE: &str =
    r"Base;wG1;bG1 wG1-;wQ \wG1;bQ bG1/;wA1 /wG1;bA1 bG1\;wB1 -wQ;bB1 bQ-;wA1 \bQ;bB1 bQ;wS1 /wG1";

/// The report on the position of a request.
pub fn report(request: &Request, _: &Folder, _: &Job) -> Result<Report> {
    let game = variants::game(request)?;
    let default = if game.reduced.is_none() { SAMPLE } else { "" };
    let at = game.read(request.position.unwrap_or(default))?;
    let moves = Side::BOTH.map(|side| {
        if game.end(&at).is_some() {
            Vec::new()
        } else {
            moves_of(&at.board, side)
        }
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

/// A side's moves, without a pass. The side that is not to move is treated as if it were, with no
/// piece resting.
fn moves_of(board: &Board, side: Side) -> Vec<Move> {
    let mut moves = if side == board.mover() {
        board.moves()
    } else {
        board.with_mover(side).moves()
    };
    moves.retain(|mv| mv.piece.is_some());
    moves.to_vec()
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
    let tops = board.tops();
    let mut picture = board.hive();
    let row =
        |a: Piece| Vec::from_iter(tops.map(|b| u8::from(board.cell(a).touches(board.cell(b)))));
    let vertices = names(tops);
    let matrix = Vec::from_iter(tops.map(row));
    let edges = matrix.iter().flatten().filter(|&&entry| entry == 1).count() / 2;
    let stacks = Vec::from_iter(tops.map(|top| names(board.stack(board.cell(top)))));
    let answer = format!(
        "Occupied cells: {}, each named by its top piece. Pairs that touch: {edges}.",
        tops.len()
    );
    let data = json!({"vertices": vertices, "stacks": stacks, "matrix": matrix, "edges": edges});

    let mut headings = vec![String::new()];
    headings.extend(vertices.iter().cloned());
    let mut rows = vec![headings];
    for (name, entries) in vertices.iter().zip(&matrix) {
        let mut row = vec![name.clone()];
        row.extend(entries.iter().map(u8::to_string));
        rows.push(row);
    }

    for piece in board.pinned() {
        let [x, y] = board.centre(board.cell(piece));
        picture.add(Shape::new(Form::Disc([x, y - 0.34], 0.09), Paint::Marked));
    }
    picture.caption = "The hive; in a drawing, a dot marks a pinned piece".into();
    picture.text = board.draw();
    let mut blocks = vec![Block::Figure(picture)];
    if !tops.is_empty() {
        blocks.push(Block::Rows(rows));
    }
    Finding {
        blocks,
        ..finding("adjacency", "Which pieces touch?", answer, "", data)
    }
}

fn pins(board: &Board) -> Finding {
    let pinned = names(board.pinned());
    let covered = names(board.covered);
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
    let mut rows = Vec::new();
    let mut data = json!({});
    let mut answers = Vec::new();
    for (side, moves) in Side::BOTH.into_iter().zip(moves) {
        let count = |piece: Piece| moves.iter().filter(|mv| mv.piece == Some(piece)).count();
        let movements = board.placed.map(count).sum::<usize>();
        let mut by_piece = json!({});
        for piece in board.set.filter(|&piece| count(piece) > 0) {
            let how = if !board.placed.has(piece) {
                "placed"
            } else if piece.side() == side {
                "moved"
            } else {
                "thrown"
            };
            rows.push([
                SIDES[side].into(),
                piece.to_string(),
                how.into(),
                count(piece).to_string(),
            ]);
            by_piece[piece.to_string()] = json!(count(piece));
        }
        let all = moves.len();
        let placings = moves.len() - movements;
        answers.push(format!(
            "{}: {all}, of which {placings} place a piece.",
            TITLES[side]
        ));
        data[SIDES[side]] =
            json!({"moves": all, "placings": placings, "movements": movements, "pieces": by_piece});
    }
    let checked = format!(
        "the legal moves but a pass, with {}'s as if it were to move",
        SIDES[!board.mover()]
    );
    let mut blocks = Vec::new();
    if !rows.is_empty() {
        blocks.push(Block::rows(["side", "piece", "is", "cells"], rows));
    }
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
    let mut rows = Vec::new();
    let mut data = json!({});
    let mut answers = Vec::new();
    for side in Side::BOTH {
        let queen = Piece::queen(side);
        if !board.placed.has(queen) {
            answers.push(format!("{queen}: in the hand."));
            data[SIDES[side]] = json!(null);
            continue;
        }
        let mut cells = Vec::new();
        for cell in board.cell(queen).neighbours() {
            if board.top(cell).is_some() {
                continue;
            }
            let reaching = names(
                moves[!side]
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
    let mut blocks = Vec::new();
    if !rows.is_empty() {
        blocks.push(Block::rows(["cell", "the other side can move there"], rows));
    }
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
