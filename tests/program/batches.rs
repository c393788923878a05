//! Batches of solves: job files, limits for each item, plans, and the log.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Run, Sandbox, with_enough_time};

/// It takes minutes, and can save its work at once.
const SLOW: &str = "hex:7x6";

fn column(run: &Run, field: &str) -> Value {
    run.lines().iter().map(|line| line[field].clone()).collect()
}

#[test]
fn each_line_of_a_job_file_has_its_own_options() {
    let sandbox = Sandbox::new();
    let jobs = "# A night's work\n\
        hex:2 --method sweep\n\n\
        foregone solve Hex 3x3 --from 'b2 a1' --threads 1  # pasted\n\
        pawns:4..5x1..2 --pieces 2 --memory 100M\n";
    fs::write(sandbox.path().join("jobs.txt"), jobs).unwrap();
    let run = sandbox.run("solve --jobs jobs.txt --distance --json").ok();
    let games = [
        "hex:2x2",
        "hex:3x3",
        "pawns:4x1",
        "pawns:4x2",
        "pawns:5x1",
        "pawns:5x2",
    ];
    assert_eq!(column(&run, "game"), json!(games));
    assert_eq!(column(&run, "input_line"), json!([2, 4, 5, 5, 5, 5]));
    assert_eq!(column(&run, "pieces"), json!([null, null, 2, 2, 2, 2]));
    assert_eq!(column(&run, "distance"), json!(vec![true; 6]));
    assert_eq!(run.lines()[0]["method"], "sweep");
    assert_eq!(run.lines()[1]["from"], "w../.b./... b");

    // The same file as Windows saves it, on standard input, leaves nothing to do.
    let windows = format!("\u{feff}{}", jobs.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let again = sandbox
        .feed("solve --jobs - --distance --json", &utf16)
        .ok();
    assert_eq!(column(&again, "sha256"), column(&run, "sha256"));
    assert_eq!(column(&again, "status"), json!(vec!["already_finished"; 6]));
}

#[test]
fn every_mistake_in_a_job_file_is_named_before_any_work() {
    let sandbox = Sandbox::new();
    let jobs = "hex:2\nhexx:3\nhex:3 --distanse\nhex:3 --dir a\nhex:3 --from 'b2\nhex:3 --set no=1";
    let run = sandbox
        .feed("solve --jobs - --json", jobs.as_bytes())
        .exits(2, "line 2: there is no game 'hexx'")
        .exits(2, "line 3: unexpected argument '--distanse'")
        .exits(2, "line 4: --dir is for the whole batch")
        .exits(2, "line 5: the quote ' is never closed")
        .exits(2, "line 6");
    assert_eq!(column(&run, "code"), json!(vec![2; 5]));
    assert_eq!(column(&run, "input_line"), json!([2, 3, 4, 5, 6]));
    assert!(sandbox.files("fgt").is_empty());
    sandbox.feed("plan --jobs -", b"# none").exits(2, "no jobs");
    sandbox.run("solve --jobs 4").exits(2, "--threads 4");
}

#[test]
fn a_slow_item_is_given_up_and_plan_says_what_is_left() {
    let jobs_with = |limit: &str| {
        format!("hex:2\n{SLOW} --each-limit {limit} --memory 200M --ignore-plan\nhex:11\nhex:3")
    };
    let (sandbox, run) = with_enough_time(100, |limit| {
        let sandbox = Sandbox::new();
        let run = sandbox.feed("solve --jobs - --json", jobs_with(limit).as_bytes());
        sandbox.files("fgc").pop().map(|_| (sandbox, run))
    });
    let jobs = jobs_with("1s");
    let run = run.exits(5, "raise --each-limit").exits(
        5,
        "4 tables: 2 solved, 0 already finished, 1 failed, 1 left to do",
    );
    assert_eq!(
        column(&run, "status"),
        json!(["solved", "stopped", "failed", "solved"])
    );
    assert_eq!(column(&run, "code"), json!([null, 5, 6, null]));

    let work = sandbox.json("tables --unfinished");
    assert_eq!(work["running"], false);
    // How far it came depends on the machine.
    let folder = work["path"].as_str().unwrap();
    fs::write(format!("{folder}/progress.txt"), "0.25").unwrap();
    let plan = sandbox.feed("plan --jobs - --json", jobs.as_bytes());
    assert_eq!(column(&plan, "done"), json!([1.0, 0.25, null, 1.0]));
    let slow = &plan.lines()[1];
    let seconds = |field: &str| slow[field].as_f64().unwrap();
    assert!((seconds("seconds_left") / seconds("seconds") - 0.75).abs() < 1e-9);
    let text = sandbox.feed("plan --jobs -", jobs.as_bytes()).out;
    assert!(text.contains("25% is done"), "{text}");
    assert!(text.contains("total of 4 tables: 2 finished, 1 refused, 1 to do"));
    assert!(text.contains("time    1.00s\n  --each-limit would stop 1"));
}

#[test]
fn the_items_after_a_stop_each_get_a_line() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:2").ok();
    let line = "solve hex:1..3 --time-limit 0s";
    let run = sandbox
        .run(&format!("{line} --json"))
        .exits(5, "2 left to do");
    assert_eq!(
        column(&run, "game"),
        json!(["hex:1x1", "hex:2x2", "hex:3x3"])
    );
    assert_eq!(
        column(&run, "status"),
        json!(["not_started", "already_finished", "not_started"])
    );
    assert_eq!(column(&run, "code"), json!([5, null, 5]));
    assert_eq!(sandbox.run(line).out.matches("\n  not started").count(), 2);
}

#[test]
fn small_solves_side_by_side_give_the_same_tables_in_the_same_order() {
    let solve = |options: &str| {
        let line = "solve hex:1..3x1..4 pawns:4x1..3 hex:3 bridge:2..5 --json --progress json";
        let run = Sandbox::new().run(&format!("{line} {options}")).ok();
        let mut running = 0;
        let mut most_running = 0;
        for event in events(&run) {
            running += i32::from(event["event"] == "start") - i32::from(event["event"] == "end");
            most_running = most_running.max(running);
        }
        (
            ["sha256", "built"].map(|field| column(&run, field)),
            most_running,
        )
    };
    let (expected, most_running) = solve("--threads 1");
    assert_eq!(most_running, 1);
    let (tables, most_running) = solve("--threads 3 --memory 1G");
    assert_eq!(tables, expected);
    assert!((2..=3).contains(&most_running));
    // This budget has no room for two.
    assert_eq!(solve("--threads 3 --memory 100M"), (expected, 1));
}

fn events(run: &Run) -> Vec<Value> {
    let event = |line| serde_json::from_str(line).unwrap();
    run.err.lines().map(event).collect()
}

#[test]
fn every_line_of_a_log_has_its_time() {
    let is_time = |text: &str| humantime::parse_rfc3339(text).is_ok();
    let sandbox = Sandbox::new();
    let text = sandbox.run("solve hex:2 hex:11").exits(6, "error: ").err;
    assert!(text.lines().all(|line| is_time(&line[..20])), "{text}");

    let all = with_enough_time(1000, |limit| {
        let line = format!("solve hex:2 {SLOW} --each-limit {limit} --ignore-plan --memory 200M");
        let all = events(&sandbox.run(&format!("{line} --threads 1 --progress json")));
        let has_progress = all.iter().any(|event| event["event"] == "progress");
        has_progress.then_some(all)
    });
    assert!(
        all.iter()
            .all(|event| is_time(event["time"].as_str().unwrap()))
    );
    for kind in ["start", "progress", "end", "error", "item", "summary"] {
        assert!(all.iter().any(|event| event["event"] == kind), "{kind}");
    }
    assert_eq!(all.last().unwrap()["left"], 1);
    for mistake in ["solve --nonsense", "lookup nonsense"] {
        let run = sandbox.run(&format!("{mistake} --progress json"));
        assert_eq!((run.code, &events(&run)[0]["event"]), (2, &json!("error")));
    }
}

#[test]
fn verify_takes_ranges_and_names_each_game_without_a_table() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:1..2x2").ok();
    let run = sandbox.run("verify hex:1..3x2 --json").exits(3, "hex:3x2");
    assert_eq!(
        column(&run, "game"),
        json!(["hex:1x2", "hex:2x2", "hex:3x2"])
    );
    assert_eq!(column(&run, "ok"), json!([true, true, false]));
}

#[test]
fn a_table_file_gives_its_game() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3").ok();
    let table = "--table hex_3x3.diagram.fgt";
    for (command, rest) in [
        ("lookup", "b2 a1"),
        ("lookup", ""),
        ("stats", ""),
        ("verify", ""),
        ("export", "--sample 1"),
    ] {
        let expected = sandbox.json(&format!("{command} hex:3 {rest} {table}"));
        assert_eq!(sandbox.json(&format!("{command} {rest} {table}")), expected);
        assert_eq!(
            sandbox.json(&format!("{command} hex {rest} {table}")),
            expected
        );
    }
    let run = sandbox
        .feed(&format!("lookup - {table} --json"), b"b2\n\na1")
        .ok();
    assert_eq!(column(&run, "input_line"), json!([1, 3]));
    sandbox
        .run(&format!("stats pawns {table}"))
        .exits(2, "not of 'pawns'");
    sandbox.run("lookup").exits(2, "name a game");
}
