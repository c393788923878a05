//! Connect Four's names, and its counts by ply. The crate's own tests check its results.

use serde_json::json;

use crate::common::Sandbox;

#[test]
fn the_game_goes_by_its_usual_names() {
    let sandbox = Sandbox::new();
    for (typed, name) in [
        ("connect4", "connect4:6x7"),
        ("Connect-4", "connect4:6x7"),
        ("connect-four", "connect4:6x7"),
        ("ConnectFour:5x6", "connect4:5x6"),
    ] {
        assert_eq!(sandbox.json(&format!("prove {typed} 121212"))["game"], name);
    }
}

#[test]
fn the_transposed_standard_board_is_noted_once() {
    let sandbox = Sandbox::new();
    let notes = |line: &str| {
        let run = sandbox.feed(line, b"121212\n343434\n").ok();
        run.err
            .matches("the standard board is connect4:6x7")
            .count()
    };
    assert_eq!(notes("prove connect4:7x6 -"), 1);
    assert_eq!(notes("prove connect4:7x6 - --quiet"), 0);
    assert_eq!(notes("prove connect4:6x7 -"), 0);
}

#[test]
fn the_scores_of_a_test_set_are_not_read_as_moves() {
    let sandbox = Sandbox::new();
    let answer = |command: &str, lines: &str| {
        let line = format!("{command} connect4:4x4 - --no-moves");
        sandbox.feed(&line, lines.as_bytes()).ok().out
    };
    for command in ["prove", "lookup"] {
        let bare = answer(command, "1213\n2\n22334\n1122\n");
        assert_eq!(answer(command, "1213 4\r\n2 0\n22334 -3\n1122\t12"), bare);
        // With no negative number, the last one is a move.
        assert_eq!(answer(command, "121 3\n2\n2233 4\n112 2\n"), bare);
    }
    // Two heaps are not moves and a score, even beside a mistake.
    let run = sandbox.feed("lookup nim - --json", b"12 12\n12 -1\n");
    assert_eq!(run.exits(2, "line 2").lines()[0]["outcome"], "loss");
}

/// The counts are Markus Böck's.
#[test]
fn stats_splits_the_positions_by_ply() {
    let sandbox = Sandbox::new();
    sandbox.run("solve connect4:4x5 chomp:2x2").ok();
    let statistics = sandbox.json("stats connect4:4x5 --by-ply");
    assert_eq!(
        statistics["by_ply"][4],
        json!({
            "ply": 4,
            "positions": "345",
            "counts": [
                {"outcome": "win", "positions": "44"},
                {"outcome": "tie", "positions": "231"},
                {"outcome": "loss", "positions": "70"},
            ],
            "finished": [],
        })
    );
    assert!(sandbox.json("stats connect4:4x5").get("by_ply").is_none());
    sandbox
        .run("stats chomp:2x2 --by-ply")
        .exits(2, "does not tell its ply");
}
