//! Kept proofs and opening books, as every command reads them.

use serde_json::Value;

use crate::common::Sandbox;

fn moves_with<'a>(answer: &'a Value, outcome: &str) -> Vec<&'a str> {
    let moves = answer["moves"].as_array().unwrap().iter();
    let moves = moves.filter(|mv| mv["outcome"] == outcome);
    moves.map(|mv| mv["move"].as_str().unwrap()).collect()
}

#[test]
fn a_kept_proof_serves_every_reader() {
    let sandbox = Sandbox::new();
    let position = "d4 c5 d3 a1 d5 a2";
    let twin = "d4 e3 d5 g7 d3 g6";
    sandbox
        .run(&format!("prove hex:7 {position} a3 --no-keep"))
        .ok();
    sandbox.run(&format!("prove hex:7 {position}")).ok();
    assert!(sandbox.files("fgt").is_empty());
    let keep = format!("prove hex:7 {position} --keep --best-line");
    assert!(
        sandbox
            .run(&keep)
            .exits(0, "is kept in")
            .out
            .contains("best line: ")
    );

    for command in ["lookup", "prove", "lookup --best-line", "prove --best-line"] {
        let answer = sandbox.json(&format!("{command} hex:7 {twin}"));
        assert_eq!(
            (&answer["basis"], &answer["outcome"]),
            (&"table".into(), &"win".into())
        );
        assert_eq!(answer["moves_complete"], false);
        assert_eq!(answer["moves"][0]["outcome"], "win");
        assert!(!moves_with(&answer, "unknown").is_empty() && answer["work"].is_null());
    }
    let text = sandbox.run(&format!("lookup hex:7 {twin}")).ok().out;
    assert!(text.contains("not every move has been proved"), "{text}");
    let exported = sandbox
        .run("export hex:7 --method proofs --sample 3 --json")
        .ok();
    assert_eq!(exported.lines().len(), 3);
    assert_eq!(sandbox.json("verify hex:7")["method"], "proofs");
    assert_eq!(sandbox.json("tables")["method"], "proofs");
}

#[test]
fn a_review_takes_the_options_of_prove() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path().join("moves.txt"), "a1 d4").unwrap();
    let review = "review moves.txt --game hex:4";
    let plain = sandbox.run(&format!("{review} --no-keep --set lessons=off"));
    assert!(plain.ok().out.contains("1. black a1") && sandbox.files("fgt").is_empty());
    sandbox
        .run(&format!("{review} --set nonsense=1"))
        .exits(2, "has no setting");
    sandbox
        .run(&format!("{review} --keep --each-limit 1h"))
        .exits(0, "is kept in");
    assert_eq!(sandbox.json("prove hex:4 a1 d4")["basis"], "table");
}

#[test]
fn a_proof_that_was_to_be_kept_and_cannot_be_is_a_failure() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path().join("tables")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("nowhere", sandbox.path().join("tables/gone")).unwrap();
        let run = sandbox.run("prove hex:3 --keep --dir tables/gone");
        assert!(
            run.exits(1, "cannot create")
                .out
                .contains("black to move: win")
        );
    }
}

#[test]
fn a_book_is_solved_verified_and_read() {
    let sandbox = Sandbox::new();
    let solved = sandbox.json("solve hex:4 --plies 2");
    assert_eq!(
        (&solved["method"], &solved["plies"]),
        (&"book".into(), &2.into())
    );
    assert_eq!(solved["positions"], (1 + 16 + 16 * 15).to_string());
    assert_eq!(
        moves_with(&solved["start"], "win"),
        ["d1", "c2", "b3", "a4"]
    );
    assert_eq!(sandbox.json("verify hex:4 --deep")["exhaustive"], true);
    assert_eq!(sandbox.json("prove hex:4 a1 --all-moves")["basis"], "table");
    assert_eq!(
        sandbox.json("prove hex:4 a1 a2 --no-moves")["basis"],
        "table"
    );
    assert_eq!(
        sandbox.json("prove hex:4 a1 a2")["moves"][0]["outcome"],
        "win"
    );
    let exported = sandbox
        .run("export hex:4 --plies 2 --canonical --json")
        .ok();
    assert_eq!(exported.lines().len(), 1 + 8 + 120);
    assert_eq!(sandbox.files("fgt").len(), 1);
}

#[test]
fn a_shipped_book_answers_with_no_table_in_the_folder() {
    let sandbox = Sandbox::new();
    for (position, wins, losses) in [("hex:7", 27, 22), ("hex:7 d4", 0, 48), ("hex:8", 32, 32)] {
        let answer = sandbox.json(&format!("lookup {position}"));
        assert_eq!(answer["basis"], "table");
        assert_eq!(moves_with(&answer, "win").len(), wins);
        assert_eq!(moves_with(&answer, "loss").len(), losses);
    }
    assert!(sandbox.files("fgt").is_empty());
    sandbox
        .run("prove hex:7 --time-limit 1ms")
        .exits(5, "time limit");
}
