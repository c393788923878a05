//! `prove` on ranges of games, with a limit for each item, with settings, and with its usage.

use serde_json::json;

use crate::common::{Sandbox, with_enough_time};

#[test]
fn every_game_of_a_range_gets_a_line() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .run("prove hex:0..2x2..3 --json")
        .exits(2, "hex:0x2");
    let lines = run.lines();
    let games: Vec<_> = lines.iter().map(|line| &line["game"]).collect();
    let sizes = ["0x2", "0x3", "1x2", "1x3", "2x2", "2x3"];
    assert_eq!(json!(games), json!(sizes.map(|size| format!("hex:{size}"))));
    assert_eq!(lines[1]["code"], 2);
    assert_eq!(lines[5]["outcome"], "win");

    let text = sandbox.run("prove hex:2..3 a1 --no-moves").ok().out;
    assert_eq!(text, "hex:2x2\tb./.. w\twin\nhex:3x3\tb../.../... w\twin\n");
    sandbox.run("prove hex:2..3 -").exits(2, "not for a range");
}

#[test]
fn a_slow_item_is_given_up_and_the_batch_goes_on() {
    let sandbox = Sandbox::new();
    let empty = |size| format!("{} b", vec![".".repeat(size); size].join("/"));
    let input = format!("{}\n{}\n", empty(11), empty(2));
    let lines = with_enough_time(200, |limit| {
        let line = format!("prove hex - --each-limit {limit} --json");
        let run = sandbox.feed(&line, input.as_bytes());
        let lines = run.exits(5, "the same command resumes").lines();
        let is_enough = lines[1]["code"].is_null() && !sandbox.files("work").is_empty();
        is_enough.then_some(lines)
    });
    assert_eq!(lines[0]["outcome"], "unknown");
    assert_eq!(lines[1]["outcome"], "win");
    assert_eq!(sandbox.files("work").len(), 1);

    let run = sandbox.run("prove hex:11..13 --time-limit 100ms --json");
    let lines = run.exits(5, "the same command resumes").lines();
    let codes: Vec<_> = lines.iter().map(|line| &line["code"]).collect();
    assert_eq!(codes, [5, 5, 5]);
}

#[test]
fn settings_are_checked_and_usage_is_reported() {
    let sandbox = Sandbox::new();
    let usual = sandbox.json("prove domineering:4x4 --threads 1");
    let plain = sandbox.json("prove domineering:4x4 --threads 1 --set Move-Order=rules");
    assert_eq!(plain["outcome"], usual["outcome"]);
    assert!(plain["work"]["expanded"].as_u64() > usual["work"]["expanded"].as_u64());
    assert!(usual["usage"]["caches"][0]["probes"].as_u64() > Some(0));
    let text = sandbox.run("prove domineering:4x4 --verbose").ok().out;
    assert!(text.contains("peak memory") && text.contains("transpositions"));
    let refusals = [
        ("order=rules", "it has: move-order"),
        ("cache-mib=0", "cannot be"),
    ];
    for (setting, says) in refusals {
        let command = format!("prove domineering:4x4 --set {setting}");
        sandbox.run(&command).exits(2, says);
    }
}
