//! Hive through the program: the protocol, `prove` and `report`.

use serde_json::json;

use crate::common::Sandbox;

const OPENING: &str = r"Base;InProgress;White[3];wS1;bB1 wS1-;wQ \wS1;bQ bB1\";
/// White's second ant fills the last cell round the black queen.
const WIN_IN_ONE: &str = r"Base;.ab./GqAA/.Q.. w";

/// The reply to each command, without its `ok`.
fn talk(commands: &[&str]) -> Vec<String> {
    let run = Sandbox::new()
        .feed("uhp --threads 2", commands.join("\n").as_bytes())
        .ok();
    let mut replies = run
        .out
        .split_terminator("ok\n")
        .map(|reply| reply.trim_end().to_owned());
    assert!(
        replies
            .next()
            .unwrap()
            .ends_with("\nMosquito;Ladybug;Pillbug")
            && run.out.starts_with("id Foregone v")
    );
    replies.collect()
}

#[test]
fn the_protocol_plays_and_takes_back() {
    let load = format!("newgame {OPENING}");
    let script = [
        ("newgame", "Base;NotStarted;White[1]"),
        ("validmoves", "wS1;wB1;wG1;wA1"),
        ("NewGame base+pm", "Base+MP;NotStarted;White[1]"),
        ("play wP", "Base+MP;InProgress;Black[1];wP"),
        ("play  BM  /wp ", "Base+MP;InProgress;White[2];wP;bM /wP"),
        ("undo 2", "Base+MP;NotStarted;White[1]"),
        (&load, OPENING),
        ("options set NumThreads 1", "NumThreads;int;1;2;1;1024"),
        (
            "options set ThreefoldRepetition true",
            "ThreefoldRepetition;bool;True;False",
        ),
        ("undo", r"Base;InProgress;Black[2];wS1;bB1 wS1-;wQ \wS1"),
    ];
    let commands: Vec<_> = script
        .iter()
        .map(|(command, _)| *command)
        .chain(["exit", "info"])
        .collect();
    assert_eq!(talk(&commands), script.map(|(_, reply)| reply));
}

#[test]
fn a_failed_command_leaves_the_game_as_it_was() {
    let load = format!("newgame {OPENING}");
    let long = format!("play {}", "w".repeat(2 << 20));
    let errors = [
        "newgame Base;InProgress",
        "newgame Base;InProgress;White[2];wS1",
        "newgame Base;InProgress;Black[1];wQ",
        "newgame Base;wS1;bS1 wS1-",
        "newgame Base;Qq w",
        "newgame Chess",
        "undo 5",
        "undo 0",
        "play",
        "bestmove depth -1",
        "bestmove time 5",
        "bestmove time 00:00:NaN",
        "options set NumThreads 0",
        "options get Colour",
        "hello",
        &long,
    ];
    let illegal = [
        "pass",
        "play wS1 bQ-",
        "play bA1 bQ-",
        "play wA2 -wQ",
        "play wM -wQ",
        "play what",
    ];
    let replies = talk(
        &[
            &["validmoves", &load][..],
            &errors,
            &illegal,
            &["play wA1 -wQ"],
        ]
        .concat(),
    );
    let kinds: Vec<_> = replies
        .iter()
        .map(|reply| reply.split([' ', ';']).next().unwrap())
        .collect();
    assert_eq!(
        kinds,
        [
            vec!["err", "Base"],
            vec!["err"; errors.len()],
            vec!["invalidmove"; 6],
            vec!["Base"]
        ]
        .concat()
    );
    assert!(replies.iter().all(|reply| !reply.contains('\n')));
    assert_eq!(
        replies[replies.len() - 1],
        OPENING.replace("White", "Black") + ";wA1 -wQ"
    );
}

#[test]
fn best_moves_are_legal_and_are_not_made() {
    let load = format!("newgame {OPENING}");
    let replies = talk(&[
        &load,
        "bestmove depth 2",
        "bestmove time 00:00:00.05",
        "bestmove time 0:0:0",
        "validmoves",
    ]);
    assert!(
        replies[1..4]
            .iter()
            .all(|best| replies[4].split(';').any(|mv| mv == best)),
        "{replies:?}"
    );
}

#[test]
fn a_line_may_end_in_a_lone_carriage_return() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .feed("prove hive - --depth 1 --json", b"wQ\r\rwQ\r\nwQ\n\rwQ")
        .exits(2, "");
    assert_eq!(
        Vec::from_iter(run.lines().iter().map(|line| line["input_line"].clone())),
        [1, 3, 4, 6]
    );
}

#[test]
fn prove_finds_a_win_or_says_unknown() {
    let sandbox = Sandbox::new();
    let position = WIN_IN_ONE.replace(' ', "_");
    let answer = sandbox.json(&format!("prove hive {position}"));
    assert_eq!(
        (&answer["outcome"], &answer["distance"]),
        (&json!("win"), &json!(1))
    );
    let run = sandbox
        .run("prove hive Base --depth 3 --json")
        .exits(5, "not settled within 3 plies");
    assert_eq!(run.lines()[0]["outcome"], "unknown");
    sandbox
        .run("solve hive")
        .exits(6, "at most five pieces a side");
    sandbox
        .run("solve hive:QGGG --memory 40M --ignore-plan")
        .exits(5, "raise --memory");
}

#[test]
fn the_report_shows_the_graph() {
    let report = Sandbox::new().json(&format!("report hive {}", WIN_IN_ONE.replace(' ', "_")));
    let data = |number: usize| &report["findings"][number]["data"];
    assert_eq!(
        data(0)["vertices"],
        json!(["wQ", "wG1", "wA1", "wA2", "bQ", "bB1", "bA1"])
    );
    assert_eq!(
        (&data(0)["matrix"][4], &data(0)["edges"]),
        (&json!([1, 1, 1, 0, 0, 1, 1]), &json!(10))
    );
    assert_eq!(
        (&data(1)["pinned"], &data(2)["shut_in"]),
        (&json!(["wA1"]), &json!(["wA1", "bQ"]))
    );
    assert_eq!(
        (
            &data(3)["white"]["pieces"]["wG1"],
            &data(3)["white"]["pieces"]["wQ"]
        ),
        (&json!(2), &json!(2))
    );
    assert_eq!(data(4)["black"]["free"], 1);
    assert_eq!(data(4)["black"]["cells"][0]["cell"], "/bQ");
}
