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
