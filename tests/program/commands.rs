//! The commands as scripts see them: JSON, exit codes, messages and pipes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
};

use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

#[test]
fn a_lookup_prints_the_object_that_the_manual_shows() {
    let sandbox = Sandbox::new();
    let losing = |name| json!({"move": name, "outcome": "loss", "score": -1});
    assert_eq!(
        sandbox.json("lookup pawns:3"),
        json!({"game": "pawns:3x3", "position": "ppp/3/PPP w", "to_move": "white", "outcome": "loss", "score": -1, "basis": "table",
            "moves": [losing("a1a2"), losing("b1b2"), losing("c1c2")], "moves_complete": true})
    );
}

#[test]
fn every_example_of_a_game_is_answered() {
    let sandbox = Sandbox::new();
    for family in sandbox.run("games --json").ok().lines() {
        let [game, position] =
            ["game", "position"].map(|field| family["example"][field].as_str().unwrap());
        assert!(
            sandbox
                .run(&format!("lookup {game} {position}"))
                .ok()
                .out
                .contains(" to move: ")
        );
    }
}

#[test]
fn bridge_counts_the_tricks_already_taken() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("lookup bridge 5,4,2 6,3,1 w 5 1");
    assert_eq!(
        (
            &answer["tricks_taken"],
            &answer["score"],
            &answer["outcome"]
        ),
        (&json!({"west": 1, "east": 0}), &json!(0), &json!("loss"))
    );
    assert_eq!(
        sandbox.json("lookup bridge:3+misere 5,4,2 6,3,1 w 5 1 4 3 2 6")["moves"],
        json!([])
    );
}

#[test]
fn a_best_line_is_as_long_as_the_distance() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3").ok();
    sandbox.run("solve hex:3 --distance").ok();
    let answer = sandbox.json("lookup hex:3 a1 --best-line");
    assert_eq!(
        answer["distance"],
        answer["best_line"].as_array().unwrap().len()
    );
    assert_eq!(
        sandbox
            .json("lookup hex:3 a1 --table hex_3x3.diagram.fgt")
            .get("distance"),
        None
    );
}

#[test]
fn failures_have_their_exit_codes() {
    let sandbox = Sandbox::new();
    let cases = [
        ("solve hex:3 chess", 2, "no game 'chess'"),
        ("lookup Wythof 3,5", 2, "try wythoff:"),
        ("solve tic-tac-to", 2, "try tic-tac-toe"),
        ("solve pawns:5..2", 2, "not a range"),
        ("solve hex:3 --method magic", 2, "diagram, sweep"),
        (
            "solve pawns:3 --method diagram --distance",
            2,
            "cannot solve pawns:3x3 with distances; leave out --distance",
        ),
        ("solve hex:3 --pieces 2", 2, "--pieces"),
        ("solve hex:3 --threads 0", 2, "threads"),
        ("solve hex:3 --memory lots", 2, "512M"),
        ("lookup hex:6 z9", 2, "off the board"),
        ("lookup hex:3 --file nowhere", 2, "cannot read nowhere"),
        ("lookup hex:6 c3", 3, "foregone solve hex:6x6"),
        ("stats hex:3", 3, "foregone solve hex:3x3"),
        ("verify hex:3", 3, "foregone solve hex:3x3"),
        ("solve hex:11", 6, "the largest that would fit is hex:"),
        ("solve pawns:8x8", 6, "the largest that would fit is pawns:"),
        (
            "solve pawns:8x8 --pieces 16",
            6,
            "the largest that would fit is --pieces",
        ),
        ("solve hex:7 --memory 1G", 6, "--ignore-plan"),
    ];
    for (line, code, says) in cases {
        assert_eq!(sandbox.run(line).exits(code, says).out, "");
    }
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn a_damaged_table_is_named_and_solve_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3..4").ok();
    let path = &sandbox.files("fgt")[0];
    let mut bytes = fs::read(path).unwrap();
    bytes[100] ^= 1;
    fs::write(path, bytes).unwrap();
    for line in ["lookup hex:3", "stats hex:3", "verify"] {
        sandbox
            .run(line)
            .exits(4, "hex_3x3.diagram.fgt is damaged")
            .exits(4, "foregone solve hex:3x3 --method diagram --force");
    }
    sandbox.run("lookup hex:4").ok();
    sandbox.run("solve hex:3").exits(0, "building it again");
    sandbox.run("verify").ok();
}

#[test]
fn lookup_builds_a_quick_table_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.run("lookup hex:4 b3").exits(0, "was built");
    assert_eq!(sandbox.run("lookup hex:4 b3").ok().err, "");
    assert_eq!(
        sandbox.json("lookup pawns:10000 --no-moves")["outcome"],
        "loss"
    );
    // Play cannot reach this, so the game's own table lacks it.
    assert_eq!(sandbox.json("lookup pawns ppp/ppp/3/P2 w")["score"], -2);
}

#[test]
fn a_batch_skips_what_is_finished_and_goes_on_past_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.run("solve pawns:2").ok();
    let run = sandbox
        .run("solve pawns:1..2 hex:11 bridge:3 --json")
        .exits(6, "4 tables: 2 solved, 1 already finished, 1 failed");
    assert_eq!(
        run.lines()
            .iter()
            .map(|line| line["built"].as_bool())
            .collect::<Vec<_>>(),
        [Some(true), Some(false), None, Some(true)]
    );
    assert_eq!(sandbox.json("solve pawns:2 --force")["built"], true);
}

#[test]
fn lines_are_answered_in_order_past_failures() {
    let long = "a1 ".repeat(400_000);
    let input = [
        b"\xef\xbb\xbfb./.. w\r\n\r\n  \n.../.../... b B2\nb./.. w a1\n\xff\n",
        long.as_bytes(),
        b"\n./. b",
    ]
    .concat();
    let lines = Sandbox::new()
        .feed("lookup hex - --json", &input)
        .exits(2, "line 5")
        .lines();
    let summary: Vec<_> = lines
        .iter()
        .map(|line| json!([line["game"], line["input_line"], line["code"]]))
        .collect();
    let expected = json!([
        ["hex:2x2", 1, null],
        ["hex:3x3", 4, null],
        [null, 5, 2],
        [null, 6, 2],
        [null, 7, 6],
        ["hex:2x1", 8, null]
    ]);
    assert_eq!(Value::from(summary), expected);
}

#[test]
fn a_batch_in_utf_16_is_read() {
    let sandbox = Sandbox::new();
    for (game, line) in [
        ("hex:2", "a1"),
        ("hex", "../.. b"),
        ("pawns", "pp/2/PP w"),
        ("bridge", "2 3 w"),
        ("nim", "1,2"),
        ("wythoff", "1,2"),
        ("slide", "1 2 3 0"),
        ("hive:QB", "wB1"),
        ("graph:@example", "yard"),
    ] {
        let saved: Vec<_> = format!("\u{feff}{line}\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let answer = |input| sandbox.feed(&format!("lookup {game} -"), input).ok().out;
        assert_eq!(answer(&saved), answer(line.as_bytes()));
    }
}

#[test]
fn a_column_from_a_spreadsheet_is_a_batch() {
    let sandbox = Sandbox::new();
    let saved = sandbox
        .feed("lookup nim -", b"\xef\xbb\xbf\"1,2,3\"\r\n4\r\n")
        .ok();
    assert_eq!(
        saved.out,
        sandbox.feed("lookup nim -", b"1,2,3\n4\n").ok().out
    );
}

#[test]
fn a_set_up_gives_the_size_that_a_name_leaves_out() {
    for command in ["lookup", "prove", "draw"] {
        assert_eq!(
            Sandbox::new().json(&format!("{command} mnk::3 w../.b./... b"))["game"],
            "mnk:3x3:3"
        );
    }
}

#[test]
fn another_program_can_talk_to_lookup() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("lookup hex:3 - --json").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    // Half of the next question is sent with each, and must not hold up the answer.
    for (question, outcome) in [("b2\na", "loss"), ("1\n", "win")] {
        input.write_all(question.as_bytes()).unwrap();
        assert_eq!(
            serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["outcome"],
            outcome
        );
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:5").ok();
    let mut child = sandbox.command("export hex:5 --quiet").spawn().unwrap();
    let heading = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(heading, "game,position,to_move,outcome,score,distance");
    assert_eq!(Run::from(child.wait_with_output().unwrap()).ok().err, "");
}

#[test]
fn export_writes_csv() {
    let sandbox = Sandbox::new();
    sandbox.run("solve pawns:2 --distance").ok();
    let csv = sandbox.run("export pawns:2 --ply 0 --moves").ok().out;
    assert_eq!(
        csv.lines().nth(1),
        Some("pawns:3x2,pp/2/PP w,white,loss,-1,2,a1a2:loss:-1:2 b1b2:loss:-1:2")
    );
    sandbox
        .run("export pawns:2 --outcome tie")
        .exits(2, "passes the filters");
    sandbox
        .run("export pawns:2 --sample 1000")
        .exits(0, "only ");
}

#[test]
fn the_hex_report_draws_its_maps() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("report hex:3 --svg maps.svg")
            .ok()
            .out
            .contains("Which first moves win?")
    );
    assert_eq!(
        fs::read_to_string(sandbox.path().join("maps.svg"))
            .unwrap()
            .matches("<g class=\"win\">")
            .count(),
        1 + 2 + 5
    );
}

#[test]
fn the_help_groups_the_commands_by_job() {
    let help = Sandbox::new().run("--help").ok().out;
    for part in [
        "Build tables:\n  solve ",
        "Play:\n  serve ",
        "--dir",
        "Exit",
    ] {
        assert!(help.contains(part), "{help}");
    }
    assert_eq!(help.matches("\n  lookup ").count(), 1);
}

#[test]
fn completions_know_the_commands_and_the_games() {
    for shell in ["bash", "zsh"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).ok().out;
        assert!(
            ["lookup", "--best-line", "bridge"]
                .iter()
                .all(|word| script.contains(word)),
            "{shell}"
        );
    }
}
