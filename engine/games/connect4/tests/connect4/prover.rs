//! The search against minimax and known answers.

use std::collections::HashMap;

use foregone_connect4::FAMILY;
use foregone_core::{
    entry::{Folder, Options, Request},
    rules::{Outcome, Verdict},
};
use serde_json::json;

use crate::common::{game, job, known_answers, late_position, random, searcher};

/// The sizes have odd and even numbers of rows, and keys of one word and of two.
#[test]
fn every_move_of_late_positions_has_its_minimax_value() {
    let job = job(1);
    let mut random = random(2);
    for (rows, columns) in [
        (1, 9),
        (4, 4),
        (4, 6),
        (5, 5),
        (6, 7),
        (7, 7),
        (6, 9),
        (9, 10),
    ] {
        let mut searcher = searcher(game(rows, columns), &job);
        let mut known = HashMap::new();
        for round in 0..24 {
            let mut at = late_position(rows, columns, 1 + round / 2, &mut random);
            if round % 3 == 0 {
                at = at.passed();
            }
            let answer = searcher.prove(&at.set_up(), true, &job).unwrap();
            assert_eq!(answer.verdict, Verdict::of(at.minimax(&mut known)));
            let listed = answer.moves.unwrap();
            for (column, next) in at.moves() {
                let found = listed.iter().find(|mv| mv.name == (column + 1).to_string());
                let worth = Verdict::of(known[&next].before(0, false));
                assert_eq!(found.unwrap().verdict, worth, "{}", at.set_up());
            }
        }
    }
}

#[test]
fn known_answers_are_proved_on_two_threads_in_little_memory() {
    let job = job(2);
    let job = job.clone().with_memory(job.overhead() + (2 << 20));
    let mut searchers = HashMap::new();
    for (rows, columns, position, outcome) in known_answers() {
        if rows * columns >= 30 && position.len() < 20 {
            continue;
        }
        let searcher = searchers
            .entry((rows, columns))
            .or_insert_with(|| searcher(game(rows, columns), &job));
        let answer = searcher.prove(&position, false, &job).unwrap();
        assert_eq!(answer.verdict.outcome.to_string(), outcome, "{position}");
    }
}

/// The distances are from Pascal Pons's solver. A change to the search shows in the work.
#[test]
fn the_standard_board_takes_the_same_work_every_time() {
    let job = job(1);
    let mut searcher = searcher(game(6, 7), &job);
    let mut expanded = 0;
    for (position, outcome, distance) in [
        ("32164625", Outcome::Win, 13),
        ("32751571231557", Outcome::Loss, 24),
        ("274552224131661", Outcome::Tie, 27),
    ] {
        let answer = searcher.prove(position, false, &job).unwrap();
        assert_eq!(answer.verdict.outcome, outcome);
        assert_eq!(answer.verdict.distance, Some(distance));
        expanded += answer.work.unwrap().expanded;
    }
    assert_eq!(expanded, 81_826);
}

#[test]
fn a_table_of_part_of_the_game_serves_the_search() {
    let job = job(1);
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let game = game(4, 5);
    let expected = searcher(game, &job).prove("3 3 1 1 5", true, &job).unwrap();
    let game = game.entry().erase();
    for distance in [false, true] {
        let mut options = Options::default();
        options.from = Some("3 3 1 1 5 3".into());
        options.distance = distance;
        let table = folder
            .solve(&game, &game.label(&options).unwrap(), &job)
            .unwrap()
            .table;
        let mut searcher = game
            .book(vec![table])
            .unwrap()
            .searcher(None, &job)
            .unwrap();
        let answer = searcher.prove("3 3 1 1 5", true, &job).unwrap();
        let verdicts = |moves: &Option<Vec<foregone_core::entry::MoveAnswer>>| -> Vec<_> {
            moves
                .iter()
                .flatten()
                .map(|mv| (mv.name.clone(), mv.verdict))
                .collect()
        };
        assert_eq!(verdicts(&answer.moves), verdicts(&expected.moves));
        assert!(answer.work.unwrap().table_hits > 0);
    }
}

/// The published results for these boards are John Tromp's.
#[test]
fn the_report_finds_the_published_results() {
    let scratch = tempfile::tempdir().unwrap();
    let request = Request::new("connect4:4x6", None);
    let report = FAMILY
        .report(&request, &Folder::new(scratch.path()), &job(1))
        .unwrap();
    let starts = report.findings[0].data.as_array().unwrap();
    let results: Vec<_> = starts
        .iter()
        .map(|start| json!([start["outcome"], start["distance"]]))
        .collect();
    assert_eq!(
        json!(results),
        json!([["tie", 16], ["tie", 20], ["loss", 24]])
    );
}
