//! `equilibria`, from names, files and standard input.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{checkpoints::with_work, common::Sandbox};

fn random_game(side: usize) -> String {
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let mut cell = |_| {
        format!(
            "{},{} ",
            random.random_range(0..100),
            random.random_range(0..100)
        )
    };
    (0..side)
        .map(|_| (0..side).map(&mut cell).collect::<String>() + "\n")
        .collect()
}

#[test]
fn the_named_games_have_their_textbook_answers() {
    let sandbox = Sandbox::new();
    let known = [
        ("prisoners-dilemma", "0 1 0 1 1 1 false", None),
        (
            "chicken",
            "1 0 0 1 -1 1 true; 0 1 1 0 1 -1 true; 9/10 1/10 9/10 1/10 -1/10 -1/10 false",
            None,
        ),
        (
            "Stag_Hunt",
            "1 0 1 0 4 4 true; 0 1 0 1 3 3 false; 3/4 1/4 3/4 1/4 3 3 false",
            None,
        ),
        ("matching-pennies", "1/2 1/2 1/2 1/2 0 0 true", Some("0")),
        (
            "rock-paper-scissors",
            "1/3 1/3 1/3 1/3 1/3 1/3 0 0 true",
            Some("0"),
        ),
    ];
    let brief = |found: &Value| {
        let lists = ["row", "column", "payoffs"]
            .iter()
            .flat_map(|key| found[key].as_array().unwrap());
        format!(
            "{} {}",
            lists
                .map(|it| it.as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
            found["pareto_optimal"]
        )
    };
    for (name, equilibria, value) in known {
        let answer = sandbox.json(&format!("equilibria {name}"));
        assert_eq!(
            answer["equilibria"]
                .as_array()
                .unwrap()
                .iter()
                .map(brief)
                .collect::<Vec<_>>()
                .join("; "),
            equilibria
        );
        assert_eq!(
            (answer["value"].as_str(), &answer["complete"]),
            (value, &json!(true))
        );
    }
}

#[test]
fn the_json_has_just_the_documented_keys() {
    let answer = |matrix: &str| {
        Sandbox::new()
            .feed("equilibria - --json", matrix.as_bytes())
            .ok()
            .lines()
    };
    let defects = ["row", "column"].map(|player| {
        json!({"player": player, "strategy": 0, "label": "C", "strict": true, "by": [{"strategy": 1, "probability": "1"}]})
    });
    let dilemma = json!({
        "title": "Dilemma", "players": ["Row", "Column"], "strategies": {"row": ["C", "D"], "column": ["C", "D"]},
        "complete": true, "dominance_complete": true,
        "dominated": defects, "elimination": [defects], "surviving": {"row": [1], "column": [1]},
        "equilibria": [{
            "row": ["0", "1"], "column": ["0", "1"], "payoffs": ["1", "1/2"], "component": 0,
            "pareto_optimal": false, "better_cells": [[0, 0]], "pareto_optimal_among_equilibria": true,
        }],
    });
    assert_eq!(answer("Dilemma\nC D\nC 3,3 0,5\nD 5,0 1,0.5"), [dilemma]);
    let zero_sum = json!({
        "title": "", "players": ["Row", "Column"], "strategies": {"row": ["1", "2"], "column": ["1", "2"]},
        "complete": true, "dominance_complete": true, "value": "1/7", "constant_sum": "0",
        "dominated": [], "elimination": [], "surviving": {"row": [0, 1], "column": [0, 1]},
        "equilibria": [{
            "row": ["3/7", "4/7"], "column": ["2/7", "5/7"], "payoffs": ["1/7", "-1/7"], "component": 0,
            "pareto_optimal": true, "better_cells": [], "pareto_optimal_among_equilibria": true,
        }],
    });
    assert_eq!(answer("3 -1\n-2 1"), [zero_sum]);
}

#[test]
fn a_file_and_standard_input_give_the_same_report() {
    let sandbox = Sandbox::new();
    let matrix = ",L,R\nT,3,0\nM,0,3\nB\u{1b},1,1\n";
    std::fs::write(sandbox.path().join("chicken"), matrix).unwrap();
    let report = sandbox.run("equilibria chicken").ok().out;
    assert_eq!(
        report,
        sandbox.feed("equilibria -", matrix.as_bytes()).ok().out
    );
    for says in [
        "3 x 2, zero-sum",
        "Value to Row: 3/2 (1.500000)",
        "B  is strictly dominated by the mixture T (1/2), M (1/2)",
    ] {
        assert!(report.contains(says), "{report}");
    }
    let answer = sandbox.json("equilibria chicken");
    assert_eq!(
        answer["dominated"][0]["by"][1],
        json!({"strategy": 1, "probability": "1/2"})
    );
    assert_eq!(
        answer["surviving"],
        json!({"row": [0, 1], "column": [0, 1]})
    );
}

#[test]
fn files_from_other_programs_give_their_own_games() {
    // Each file's size, and the payoffs of its equilibria.
    let known = [
        ("lrs-no-blank.txt", [2, 2], vec!["1 1"]),
        ("lrs-no-blank-wide.txt", [2, 3], vec!["1 2", "1 5/3"]),
        ("one-row-per-cell.csv", [2, 2], vec!["1 1"]),
        ("r-data-frame.txt", [2, 2], vec!["4 -4"]),
        ("pandas-no-index.csv", [2, 2], vec!["-5/2 5/2"]),
        ("row-min.csv", [2, 2], vec!["1 -1"]),
        ("size-above-one-matrix.txt", [3, 2], vec!["0 0"]),
        ("column-max.csv", [2, 2], vec!["2 -2"]),
        ("numpy-print.txt", [2, 2], vec!["1 -1"]),
        (
            "nashpy-printed-game.txt",
            [2, 2],
            vec!["4 4", "2 2", "8/3 8/3"],
        ),
    ];
    let sandbox = Sandbox::new();
    for (name, size, payoffs) in known {
        let text = std::fs::read_to_string(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests/inputs")
                .join(name),
        )
        .unwrap();
        std::fs::write(sandbox.path().join(name), &text).unwrap();
        let answer = sandbox.json(&format!("equilibria {name}"));
        assert_eq!(
            ["row", "column"].map(|player| answer["strategies"][player].as_array().unwrap().len()),
            size,
            "{name}"
        );
        let paid = |found: &Value| {
            [0, 1]
                .map(|player| found["payoffs"][player].as_str().unwrap())
                .join(" ")
        };
        assert_eq!(
            answer["equilibria"]
                .as_array()
                .unwrap()
                .iter()
                .map(paid)
                .collect::<Vec<_>>(),
            payoffs,
            "{name}"
        );

        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let windows: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(
            sandbox.feed("equilibria - --json", &windows).ok().lines(),
            [answer],
            "{name}"
        );
    }
    assert_eq!(
        sandbox.json("equilibria numpy-print.txt")["equilibria"][0]["row"],
        json!(["3/5", "2/5"])
    );
}

#[test]
fn an_option_settles_each_doubt() {
    let sandbox = Sandbox::new();
    let doubts = [
        ("--header", "0,1\n-3,-1\n-2,-4", ["-5/2", "0"]),
        ("--index", "0,3,-1\n1,-2,4", ["1", "1/2"]),
        (
            "--margins",
            ",B1,B2,Worst\nA1,3,-1,-1\nA2,-2,4,-2",
            ["1", "-1"],
        ),
        ("--long", "1,1,3\n1,2,-1\n2,1,-2\n2,2,4", ["1", "2"]),
    ];
    for (option, text, values) in doubts {
        sandbox
            .feed("equilibria -", text.as_bytes())
            .exits(2, &format!("{option} yes or {option} no"));
        let value = |answer: &str| {
            sandbox
                .feed(
                    &format!("equilibria - --json {option} {answer}"),
                    text.as_bytes(),
                )
                .ok()
                .lines()[0]["value"]
                .clone()
        };
        assert_eq!([value("yes"), value("no")], values, "{option}");
    }
}

#[test]
fn failures_have_their_exit_codes() {
    let sandbox = Sandbox::new();
    sandbox
        .run("equilibria stag")
        .exits(2, "stag-hunt, matching-pennies");
    sandbox
        .feed("equilibria -", b"1 2\n3")
        .exits(2, "standard input: line 2: the row has 1 cell");
    sandbox
        .feed("equilibria -", b"0,5;1,5")
        .exits(2, "--comma decimal");
    assert_eq!(
        sandbox
            .feed("equilibria - --comma decimal --json", b"0,5;1,5")
            .ok()
            .lines()[0]["value"],
        "1/2"
    );
    assert_eq!(
        sandbox
            .feed("equilibria -", random_game(40).as_bytes())
            .exits(6, "too large to enumerate")
            .out,
        ""
    );
}

#[test]
fn a_stopped_search_says_that_its_list_is_incomplete() {
    let line = "equilibria - --ignore-plan --time-limit 500ms --threads 1 --json";
    let run = Sandbox::new()
        .feed(line, random_game(30).as_bytes())
        .exits(5, "time limit");
    // On a busy machine, time may run out before there is any list.
    assert!(run.lines().iter().all(|answer| answer["complete"] == false));
}

#[test]
fn a_search_that_is_stopped_again_and_again_finds_the_same_equilibria() {
    let sandbox = Sandbox::new();
    // Equal payoffs make the game degenerate. Its size keeps a search going for part of a second.
    let side = if cfg!(debug_assertions) { 12 } else { 16 };
    let game = random_game(side).replace(['7', '8', '9'], "1");
    std::fs::write(sandbox.path().join("game.txt"), game).unwrap();
    let expected = sandbox.json("equilibria game.txt");
    let mut limit = 20;
    let mut was_saved = false;
    loop {
        let threads = 1 + limit % 2;
        let line = format!("equilibria game.txt --json --threads {threads} --time-limit {limit}ms");
        let run = sandbox.run(&line);
        if run.code == 0 {
            assert_eq!(run.err.contains("resuming"), was_saved, "{run:?}");
            assert_eq!(run.lines()[0], expected);
            break;
        }
        was_saved |= run.exits(5, "time limit").err.contains("the work is saved");
        limit += limit / 2;
    }
    assert_eq!(std::fs::read_dir(sandbox.path()).unwrap().count(), 1);
}

/// This checkpoint must resume in every later release.
#[test]
fn a_stored_search_still_resumes() {
    let (sandbox, _) = with_work("matrix/matrix.equilibria.file-9f669316235b4f70.work");
    let game = include_bytes!("../checkpoints/matrix/game.txt");
    let resumed = sandbox
        .feed("equilibria - --json", game)
        .exits(0, "resuming");
    assert!(sandbox.files("work").is_empty());
    assert_eq!(
        resumed.out,
        sandbox.feed("equilibria - --json", game).ok().out
    );
}
