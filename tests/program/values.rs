//! `value`, and Grundy values in `lookup`.

use std::fs;

use serde_json::json;

use crate::common::Sandbox;

#[test]
fn a_sum_is_valued_with_its_winning_moves() {
    let sandbox = Sandbox::new();
    let sum = sandbox.json("value -1/2 domineering:2x3 -toads_t.tf nim_1,2");
    assert_eq!(sum["value"], "{1*3|-3/2*3}");
    assert_eq!(sum["outcome_class"], "N");
    assert_eq!([&sum["mean"], &sum["temperature"]], ["-1/4", "5/4"]);
    assert_eq!(sum["terms"][2]["players"], json!(["frogs", "toads"]));
    assert_eq!(sum["terms"][3]["basis"], "theory");
    let left = json!({"term": 2, "move": "b1b2", "leaves": "domineering:2x3 .x./.x."});
    assert_eq!(sum["winning_moves"]["left"], left);

    let text = sandbox.run("value toads_t.tff *").ok().out;
    assert!(text.contains("term 1: toads:5 t.tff = ^"), "{text}");
    assert!(text.contains("value: ^*\noutcome class: N"), "{text}");
    assert!(
        text.contains("Left wins by moving in term 2 to 0"),
        "{text}"
    );
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn the_negative_of_down_is_a_term_and_not_an_option() {
    assert_eq!(Sandbox::new().json("value ^ -v")["value"], "^^");
}

#[test]
fn a_batch_answers_or_refuses_every_line() {
    let sandbox = Sandbox::new();
    let input = "\u{feff}{1|0} + *\r\n\r\nhex:3\ndomineering ../..\n";
    let run = sandbox.feed("value - --json", input.as_bytes());
    let lines = run.exits(6, "line 3: hex has no value").lines();
    assert_eq!(lines[0]["value"], "{1*|*}");
    assert_eq!(lines[1]["code"], 6);
    assert_eq!(lines[2]["input_line"], 4);

    let run = sandbox.feed("value toads - --no-moves", b"tt.f\n").ok();
    assert_eq!(run.out, "toads:4 tt.f\t{1/2|0}\tN\t1/4\t1/4\n");
    sandbox.run("value nim+misere -").exits(6, "misère");
    sandbox.run("value 1 - 2").exits(2, "standard input");
    sandbox.run("value toads t.f").exits(2, "in quotes");
}

#[test]
fn a_thermograph_is_drawn() {
    let sandbox = Sandbox::new();
    sandbox.run("value {4|2||-2} --svg t.svg").ok();
    let svg = fs::read_to_string(sandbox.path().join("t.svg")).unwrap();
    assert!(svg.contains("Mean 1/2, temperature 5/2") && svg.contains("<polygon"));

    fs::write(sandbox.path().join("g.txt"), "a b\n").unwrap();
    assert_eq!(sandbox.run("value graph:g.txt --svg g.txt").code, 2);
    assert_eq!(fs::read(sandbox.path().join("g.txt")).unwrap(), b"a b\n");
}

#[test]
fn the_limits_end_a_long_calculation() {
    let sandbox = Sandbox::new();
    let limited = |limit| sandbox.run(&format!("value domineering:8x8 --threads 2 {limit}"));
    limited("--time-limit 50ms").exits(5, "time limit");
    limited("--memory 26M").exits(5, "raise --memory");
}

#[test]
fn lookup_gives_grundy_values_when_asked() {
    let sandbox = Sandbox::new();
    assert!(sandbox.json("lookup chomp:2x2").get("grundy").is_none());
    let answer = sandbox.json("lookup chomp:2x2 --grundy");
    assert_eq!([&answer["grundy"], &answer["moves"][0]["grundy"]], [2, 0]);
    let nimber = sandbox.json("value poset:@example")["value"].clone();
    let grundy = &sandbox.json("lookup poset:@example --grundy")["grundy"];
    assert_eq!(sandbox.json(&format!("value *{grundy}"))["value"], nimber);

    let run = sandbox.feed("lookup graph:@example - --grundy --json", b"maze\nhall\n");
    assert_eq!(run.exits(6, "loopy").lines()[1]["grundy"], 2);
    sandbox.run("lookup hex:9 --grundy").exits(6, "no value");
}
