//! Sliding puzzles through the program, and `prove --depth`.

use serde_json::json;

use crate::common::{Sandbox, with_enough_time};

const HARDEST: &str = "8 6 7 2 5 4 3 0 1";

#[test]
fn prove_shows_a_solution_with_a_table_or_without() {
    let sandbox = Sandbox::new();
    for basis in ["search", "table"] {
        let answer = sandbox.json("prove slide 1 2 3 4 0 6 7 5 8");
        assert_eq!(
            (&answer["distance"], &answer["best_line"]),
            (&json!(2), &json!(["5", "8"]))
        );
        assert_eq!(
            (&answer["basis"], &answer["moves"][0]["distance"]),
            (&json!(basis), &json!(2))
        );
        let text = sandbox.run("prove slide:3 123406758").ok().out;
        assert!(
            text.contains("to move: win, distance 2\n") && text.contains("best line: 5 8\n"),
            "{text}"
        );
        assert!(sandbox.run("solve slide:3").ok().out.contains(HARDEST));
    }
    assert_eq!(sandbox.json("stats slide:3+blank-first")["longest_win"], 31);
}

#[test]
fn an_unsolvable_board_is_lost_at_once() {
    let sandbox = Sandbox::new();
    for command in ["lookup", "prove"] {
        let line = format!("{command} slide 1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0");
        let answer = sandbox.json(&line);
        assert_eq!(
            (&answer["outcome"], &answer["basis"], answer.get("distance")),
            (&json!("loss"), &json!("theory"), None)
        );
        assert!(
            sandbox
                .run(&line)
                .ok()
                .out
                .contains("unsolvable by parity: the tiles have 1 inversion ")
        );
    }
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn pattern_databases_are_ordinary_tables() {
    let sandbox = Sandbox::new();
    sandbox
        .run("prove slide:2x5 0 9 3 7 1 5 4 8 2 6")
        .exits(0, "slide_2x5.patterns.distance.fgt");
    assert_eq!(
        sandbox
            .run("prove slide:5x2+blank-first 1 0 2 3 4 5 6 7 8 9")
            .ok()
            .err,
        ""
    );
    assert_eq!(sandbox.json("tables")["method"], "patterns");
    assert_eq!(sandbox.json("verify --deep")["exhaustive"], true);
    sandbox
        .run("stats slide:2x5")
        .exits(3, "foregone solve slide:2x5");
    assert!(
        sandbox
            .run("solve slide:4 --method patterns --pieces 3")
            .ok()
            .out
            .contains("estimates for prove")
    );
    sandbox
        .run("solve slide:4 --method patterns --pieces 8")
        .exits(6, "--pieces 7");
    sandbox.run("solve slide:4").exits(6, "at most 12 cells");
    sandbox
        .run("lookup slide:4+blank-first 1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15")
        .exits(3, "foregone prove");
}

#[test]
fn a_stopped_search_keeps_its_work() {
    let sandbox = Sandbox::new();
    let reversed: Vec<_> = (0..49).rev().map(|tile| tile.to_string()).collect();
    with_enough_time(200, |limit| {
        let tiles = reversed.join(" ");
        let run = sandbox.run(&format!(
            "prove slide:7 {tiles} --time-limit {limit} --json"
        ));
        let run = run.exits(5, "time limit");
        let has_resumed = run.err.contains("resuming");
        has_resumed.then(|| assert_eq!(run.lines()[0]["outcome"], "unknown"))
    });
}

#[test]
fn what_lies_past_the_depth_is_unknown() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&format!("prove slide {HARDEST} --depth 30 --json"));
    assert_eq!(
        run.exits(5, "the position is not settled within 30 plies")
            .lines()[0]["outcome"],
        "unknown"
    );
    assert_eq!(
        sandbox.json(&format!("prove slide {HARDEST} --depth 31"))["distance"],
        31
    );
    sandbox
        .run("prove slide 123456708 --depth 1 --all-moves")
        .exits(5, "some moves are not settled within 1 ply");
    let batch = sandbox.feed(
        "prove slide - --depth 5 --no-moves",
        format!("{HARDEST}\n123456708\n").as_bytes(),
    );
    let expected =
        format!("{HARDEST}\tunknown\n1 2 3 4 5 6 7 0 8\twin, distance 1\tbest line: 8\n");
    assert_eq!(batch.exits(5, "not settled").out, expected);
    sandbox
        .run("prove slide 123456708 --depth 0")
        .exits(2, "--depth");
    sandbox
        .run("prove pawns:3 --depth 4")
        .exits(2, "takes no depth; leave out --depth");
    assert!(sandbox.files("fgc").is_empty());
}

#[test]
fn a_position_reaches_its_game_as_it_was_typed() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.json("prove slide [1_2_3;_4_5_6;_7_0_8]")["distance"],
        1
    );
    sandbox
        .run(r"prove slide:2 [1_2;_0_3\]")
        .exits(2, r"there is no tile '3\\'");
}
