//! Positions as people paste and save them.

use std::{fs, path::Path};

use serde_json::json;

use crate::common::Sandbox;

/// A sandbox with a copy of one file from `tests/inputs/`.
fn with_input(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let input = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/inputs")
        .join(name);
    fs::copy(input, sandbox.path().join(name)).unwrap();
    sandbox
}

#[test]
fn hive_files_give_their_games() {
    for (game, file, position) in [
        (
            "hive",
            "hive.pgn",
            "Base;InProgress;White[3];wS1;bG1 wS1-;wQ -wS1;bQ bG1-",
        ),
        (
            "hive",
            "hive-boardspace.sgf",
            "Base;InProgress;Black[2];wS1;bA1 wS1-;wQ -wS1",
        ),
        (
            "hive",
            "hive-piece-order.txt",
            "Base;InProgress;White[2];wG1;bA1 wG1-",
        ),
        (
            "hive+queen-first",
            "hive-queen-first.txt",
            "Base;InProgress;White[2];wQ;bS1 wQ-",
        ),
        (
            "hive",
            "hive-mark-onto-piece.txt",
            "Base;InProgress;Black[4];wS1;bS1 wS1-;wQ -wS1;bQ bS1-;wB1 -wQ;bG1 bQ-;wB1 wQ",
        ),
    ] {
        assert_eq!(
            with_input(file).json(&format!("draw {game} --file {file}"))["position"],
            position
        );
    }
}

#[test]
fn a_hive_game_under_other_rules_names_the_variant_that_reads_it() {
    for (file, game, turn) in [
        ("hive-queen-first.txt", "hive+queen-first", ";White[2];"),
        (
            "hive-past-repetition.txt",
            "hive+no-repetition",
            ";Black[7];",
        ),
    ] {
        let sandbox = with_input(file);
        sandbox
            .run(&format!("draw hive --file {file}"))
            .exits(2, game);
        for game in [game, "hive+no-repetition+queen-first"] {
            assert!(
                sandbox
                    .run(&format!("draw {game} --file {file}"))
                    .ok()
                    .out
                    .contains(turn)
            );
        }
    }
}

#[test]
fn a_saved_hive_game_has_plies() {
    for (file, position) in [
        ("hive.pgn", "wS1;bG1 wS1-"),
        ("hive-boardspace.sgf", "wS1;bA1 wS1-"),
    ] {
        let drawn = with_input(file).json(&format!("draw hive --file {file} --ply 2"));
        assert_eq!(
            drawn["position"],
            format!("Base;InProgress;White[2];{position}")
        );
    }
}

#[test]
fn b_is_a_blank_beside_x_and_o() {
    let sandbox = with_input("mnk-b-for-blank.txt");
    sandbox.run("solve mnk:3x3:3").ok();
    let answer = sandbox.json("lookup mnk:3x3:3 --file mnk-b-for-blank.txt");
    assert_eq!(answer["position"], "bw./.b./w.. b");
    assert_eq!(answer["outcome"], "win");
}

#[test]
fn other_programs_forms_give_the_answers_of_ours() {
    for (game, file, ours, expected) in [
        (
            "slide",
            "slide-size-line.txt",
            "1 2 3 0 4 6 7 5 8",
            json!({"outcome": "win", "distance": 3}),
        ),
        (
            "pawns",
            "pawns-full-fen.txt",
            "ppp/3/PPP w",
            json!({"outcome": "loss", "score": -1}),
        ),
        (
            "bridge",
            "bridge-pbn-hands.txt",
            "KJ.K.A AQ.A.K w",
            json!({"outcome": "tie", "score": 2}),
        ),
        (
            "domineering",
            "domineering-bars.txt",
            "..#/.../#.. v",
            json!({"outcome": "win"}),
        ),
    ] {
        let sandbox = with_input(file);
        let answer = sandbox.json(&format!("prove {game} --file {file}"));
        let drawn = sandbox.json(&format!("draw {game} {ours}"));
        assert_eq!(answer["game"], drawn["game"]);
        assert_eq!(answer["position"], drawn["position"]);
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&answer[field], value, "{file}");
        }
    }
}

#[test]
fn a_board_for_the_other_goal_is_told_so() {
    let sandbox = with_input("slide-other-goal.txt");
    let note = "slide:4x4+blank-first, whose goal has the blank first, solves it in 3 moves";
    let answer = sandbox.json("prove slide --file slide-other-goal.txt");
    assert_eq!(answer["outcome"], "loss");
    assert_eq!(answer["note"], note);
    assert!(
        sandbox
            .run("prove slide --file slide-other-goal.txt")
            .ok()
            .out
            .contains(note)
    );
    assert_eq!(sandbox.json("prove slide 213456780").get("note"), None);
}

#[test]
fn what_draw_prints_reads_back() {
    let sandbox = Sandbox::new();
    for (game, sizeless, position) in [
        ("mnk:3x4:3", "mnk::3", "b2 a1 c3"),
        ("domineering:2x3", "domineering", "a1a2"),
        ("chomp:3x4", "chomp", "c2"),
        ("pawns:4x3", "pawns", "b2"),
        ("slide:2x3", "slide", "1 2 3 4 0 5"),
        ("slide:3x2", "slide", "0 1 2 3 5 4"),
    ] {
        let drawn = sandbox.run(&format!("draw {game} {position}")).ok().out;
        fs::write(sandbox.path().join("drawn"), drawn.replace('\n', "\r\n")).unwrap();
        assert_eq!(
            sandbox
                .run(&format!("draw {sizeless} --file drawn"))
                .ok()
                .out,
            drawn
        );
    }
    let edited = sandbox
        .run("draw mnk:3x3:3 b2")
        .ok()
        .out
        .replacen('.', "W", 1);
    fs::write(sandbox.path().join("drawn"), edited).unwrap();
    sandbox
        .run("draw mnk:3x3:3 --file drawn")
        .exits(2, "the picture and the lines under it differ");
}
