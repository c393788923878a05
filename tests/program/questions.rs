//! `survey`, `find` and `lookup --svg`.

use std::fs;

use serde_json::json;

use crate::common::Sandbox;

#[test]
fn a_survey_is_a_grid_a_b_file_csv_or_json() {
    let sandbox = Sandbox::new();
    let grid = sandbox.run("survey hex:1..2x1..3 --svg grid.svg").ok().out;
    assert!(
        grid.ends_with("   1  2  3\n1  W  W  W\n2  L  W  W\n"),
        "{grid}"
    );
    let spaced = sandbox.run("survey hex 1..2x1..3").ok().out;
    assert_eq!(spaced, grid);
    let picture = fs::read_to_string(sandbox.path().join("grid.svg")).unwrap();
    assert_eq!(picture.matches(r#"<g class="win">"#).count(), 5);

    // Kayles has the period 12 from 71 on.
    let kayles = sandbox.run("survey octal:0.77:1..200 --b-file").ok().out;
    assert!(
        kayles.contains("# period 12 from 71 on, proved for every size\n1 1\n2 2\n3 3\n4 1\n5 4\n")
    );
    assert_eq!(kayles.lines().count(), 202);

    let csv = sandbox.run("survey subtraction:1,2:3..3 --csv").ok().out;
    assert!(csv.contains("\n\"subtraction:1,2:3\",3,loss,,0,"), "{csv}");
    let lines = sandbox
        .run("survey pawns:2..3x3 --json")
        .exits(2, "pawns:2x3")
        .lines();
    assert_eq!(lines[0]["code"], 2);
    assert_eq!(
        (&lines[1]["outcome"], &lines[1]["size"]),
        (&json!("loss"), &json!([3]))
    );
    sandbox
        .run("survey hex:1..2x1..2 --b-file")
        .exits(2, "one range");
    sandbox
        .run("survey bridge:2..3")
        .exits(2, "no starting position");
}

#[test]
fn a_survey_goes_on_past_a_size_that_takes_too_long() {
    let run = Sandbox::new().run("survey domineering:11x11 hex:1 --each-limit 1s --json");
    let lines = run.exits(5, "").lines();
    assert_eq!(
        (&lines[0]["outcome"], &lines[0]["code"]),
        (&json!("unknown"), &json!(5))
    );
    assert_eq!(lines.len(), 2);
}

#[test]
fn find_stops_at_the_first_size_that_has_any() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("find hex:1..3 --only-move --order fewest-pieces --limit 2 --json");
    let lines = run.exits(0, "hex:1x1: no position").lines();
    assert_eq!(lines.len(), 2);
    assert!(
        lines
            .iter()
            .all(|line| line["game"] == "hex:2x2" && line["moves_complete"] == true)
    );
    assert_eq!(sandbox.files("fgt").len(), 2);
    let longest = sandbox.json("find hex:2 --outcome win --order longest --limit 1");
    assert_eq!(longest["distance"], 3);
    let from_file = "find --table hex_2x2.diagram.fgt --only-move --order fewest-pieces --limit 1";
    assert_eq!(sandbox.json(from_file), lines[0]);
    sandbox
        .run("find hex:2 --score -1")
        .exits(2, "leave out --score");
    sandbox
        .run("find hex:7 --zugzwang")
        .exits(3, "foregone solve hex:7x7");
}

#[test]
fn a_lookup_draws_each_move_s_result() {
    let sandbox = Sandbox::new();
    for (question, moves) in [("hex:3 a1", 8), ("pawns:3 b1b2", 4)] {
        sandbox.run(&format!("lookup {question} --svg a.svg")).ok();
        let picture = fs::read_to_string(sandbox.path().join("a.svg")).unwrap();
        assert_eq!(picture.matches(r#"data-spot="result""#).count(), moves);
        assert!(picture.contains("to move: win"));
    }
    sandbox
        .run("lookup hex:3 - --svg a.svg")
        .exits(2, "one position");
    sandbox
        .run("lookup hex:3 --svg hex_3x3.diagram.fgt")
        .exits(2, "will not write");
}
