//! The heap games, as a user meets them.

use std::fs;

use serde_json::json;

use crate::common::Sandbox;

#[test]
fn nim_is_answered_by_theory_with_no_table() {
    let sandbox = Sandbox::new();
    for command in ["lookup", "prove"] {
        let answer = sandbox.json(&format!("{command} nim 3,4,5"));
        assert_eq!(
            (&answer["basis"], &answer["grundy"]),
            (&json!("theory"), &json!(2))
        );
        assert_eq!(
            answer["moves"][0],
            json!({"move": "->1,4,5", "outcome": "win", "grundy": 0})
        );
    }
    let after = sandbox.json("lookup nim 3,4,5 ->3,2,5");
    assert_eq!(
        (&after["position"], &after["to_move"]),
        (&json!("3,2,5"), &json!("player"))
    );
    assert!(
        sandbox
            .run("lookup nim 1000000000000,7")
            .ok()
            .out
            .contains("win: ->7,7 (there are too many moves")
    );
    assert!(sandbox.files("fgt").is_empty());
    sandbox.run("solve nim").exits(2, "needs no table");
    sandbox.run("solve nim --from 3,4,5 --distance").ok();
    let answer = sandbox.json("lookup nim 5,4,3");
    assert_eq!(
        [&answer["basis"], &answer["distance"], &answer["grundy"]],
        [&json!("table"), &json!(11), &json!(2)]
    );
}

#[test]
fn a_lookup_builds_what_it_needs() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("lookup octal:0.77 1000000000000")["grundy"], 1);
    assert_eq!(sandbox.json("lookup octal:0.77 27")["grundy"], 8);
    assert_eq!(sandbox.json("lookup wythoff 3,5")["outcome"], "loss");
    assert_eq!(sandbox.json("lookup queens-move:7 d6")["outcome"], "loss");
    assert_eq!(sandbox.files("fgt").len(), 2);
    // In normal play each of these is a loss, by symmetry.
    assert_eq!(
        sandbox.json("lookup octal:0.77:1000+misere 4,4")["outcome"],
        "win"
    );
    assert_eq!(
        sandbox.json("lookup subtraction:1,2:1000+misere 1,1")["outcome"],
        "win"
    );
    sandbox
        .run("solve octal:0.77:1000+misere")
        .exits(6, "the largest that would fit is octal:0.77:");
    sandbox.run("solve wythoff:20001").exits(6, "20,000");
}

#[test]
fn stats_and_exports_give_the_values() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("solve subtraction:1,2:5")
            .ok()
            .out
            .contains("period: 3")
    );
    let stats = sandbox.json("stats subtraction:1,2:5");
    assert_eq!(
        [&stats["period"], &stats["preperiod"], &stats["positions"]],
        [&json!(3), &json!(0), &json!("6")]
    );
    let rows = sandbox.run("export subtraction:1,2:5 --moves").ok().out;
    let rows: Vec<_> = rows.lines().collect();
    assert_eq!(
        rows[0],
        "game,position,to_move,outcome,score,distance,grundy,moves"
    );
    assert_eq!(
        rows[3],
        "\"subtraction:1,2:5\",2,player,win,,,2, ->0:win ->1:loss"
    );
}

#[test]
fn a_review_knows_whose_turn_it_is() {
    let sandbox = Sandbox::new();
    fs::write(
        sandbox.path().join("game.txt"),
        "3,4,5\r\n1. ->1,4,5\r\n2. ->1,4,3\r\n3. ->1,1,3\r\n4. ->1,1,0\r\n",
    )
    .unwrap();
    let mistakes = &sandbox.json("review game.txt --game nim")["mistakes"];
    assert_eq!(
        (mistakes.as_array().unwrap().len(), &mistakes[0]["ply"]),
        (1, &json!(3))
    );
    assert_eq!(mistakes[0]["better"], json!(["->1,2,3"]));
}

#[test]
fn the_reports_come_from_tables() {
    let sandbox = Sandbox::new();
    let nim = &sandbox.json("report nim:12")["findings"];
    assert_eq!(nim[0]["data"]["sums"][1], json!([1, 0, 3, 2]));
    assert_eq!(
        (
            &nim[2]["data"]["reversed"],
            &nim[2]["data"]["largest_reversed_heap"]
        ),
        (&json!(13), &json!(1))
    );
    assert_eq!(sandbox.json("lookup nim 1,2")["basis"], "theory");
    let wythoff = &sandbox.json("report wythoff:14 --svg pairs.svg")["findings"];
    assert_eq!(
        wythoff[0]["data"]["pairs"],
        json!([[0, 0], [1, 2], [3, 5], [4, 7], [6, 10], [8, 13]])
    );
    assert_eq!(
        wythoff[2]["data"]["fibonacci_pairs"],
        json!([[1, 2], [3, 5], [8, 13]])
    );
    assert_eq!(
        fs::read_to_string(sandbox.path().join("pairs.svg"))
            .unwrap()
            .matches("<circle")
            .count(),
        11
    );
    assert_eq!(sandbox.files("fgt").len(), 3);
}
