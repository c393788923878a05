//! Games from files, as a user meets them: edits, moved files, pipes, and advice that can be typed
//! back in.

use std::{fs, path::Path};

use crate::common::Sandbox;

#[test]
fn an_edited_file_is_answered_afresh_and_its_old_table_still_verifies() {
    let sandbox = Sandbox::new();
    for (edges, outcome) in [("a b", "win"), ("a b\nb a", "draw"), ("a b\ntie: b", "tie")] {
        fs::write(sandbox.path().join("g.txt"), edges).unwrap();
        sandbox
            .run("stats graph:g.txt")
            .exits(3, "foregone solve graph:g.txt");
        assert_eq!(sandbox.json("lookup graph:g.txt")["outcome"], outcome);
    }
    sandbox.run("verify").exits(0, "has changed");
    fs::rename(sandbox.path().join("g.txt"), sandbox.path().join("h.txt")).unwrap();
    let solved = sandbox.json("solve graph:h.txt");
    assert_eq!(
        (&solved["game"], &solved["built"]),
        (&"graph:h.txt".into(), &false.into())
    );
    assert_eq!(
        sandbox.json("verify graph:h.txt --deep")["exhaustive"],
        true
    );
}

#[test]
fn advice_quotes_a_path_that_needs_it() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path().join("My 1..2+3.txt"), "a b").unwrap();
    sandbox
        .run("stats poset:My_1..2+3.txt+Misere")
        .exits(3, "foregone solve 'poset:My 1..2+3.txt+misere'");
    assert_eq!(
        sandbox.json("solve poset:My_1..2+3.txt --from b")["game"],
        "poset:My 1..2+3.txt"
    );
    sandbox
        .run("solve poset:My_1..2+3.txt+other")
        .exits(2, "'other' is none of +misere");
}

/// A pipe can be read only once.
#[cfg(unix)]
#[test]
fn a_file_is_read_once() {
    let run = Sandbox::new()
        .feed(
            "lookup graph:/dev/stdin a b c --ply 1 --json",
            b"a b\nb c\n",
        )
        .ok();
    assert_eq!(
        (&run.lines()[0]["position"], &run.lines()[0]["outcome"]),
        (&"b".into(), &"win".into())
    );
}

/// A sandbox that holds one of the files in `tests/inputs`.
fn with_input(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs");
    fs::copy(inputs.join(file), sandbox.path().join(file)).unwrap();
    sandbox
}

#[test]
fn graphs_are_read_as_people_and_programs_save_them() {
    for (file, typed, position, outcome, distance) in [
        ("graph-target-source.csv", "a", "a", "win", 3),
        ("graph-count-line.txt", "", "1", "win", 3),
        ("graph-title-row.csv", "", "a", "loss", 2),
        ("graph-parent-child.csv", "", "a", "loss", 4),
        ("graph-two-accents.txt", "", "door", "loss", 2),
        (
            "graph-two-accents.txt",
            "cafe\u{301}",
            "caf\u{e9}",
            "win",
            1,
        ),
        ("graph-networkx.txt", "", "0", "win", 3),
        ("graph-tuples.csv", "", "\"(1, 1)\"", "loss", 2),
        ("graph-tuples.csv", "(0,_1)", "\"(0, 1)\"", "win", 1),
    ] {
        let answer = with_input(file).json(&format!("lookup graph:{file} {typed}"));
        assert_eq!(answer["position"], position, "{file}");
        assert_eq!(answer["outcome"], outcome, "{file}");
        assert_eq!(answer["distance"], distance, "{file}");
    }
}

#[test]
fn a_title_is_no_part_of_a_poset() {
    let answer = with_input("poset-title.txt").json("lookup poset:poset-title.txt");
    assert_eq!(answer["position"], "[a b]");
    assert_eq!(answer["outcome"], "win");
}

#[test]
fn sections_and_a_mark_in_the_wrong_case_are_refused() {
    let run = with_input("positional-sections.pg").run("lookup positional:positional-sections.pg");
    run.exits(2, "have sections");
    let run = with_input("graph-case-typo.txt").run("lookup graph:graph-case-typo.txt");
    run.exits(2, "line 3: 'C' is in no move, and 'c' is");
}

#[test]
fn exported_names_in_quotes_read_back() {
    let sandbox = with_input("graph-tuples.csv");
    sandbox.run("solve graph:graph-tuples.csv").ok();
    let exported = sandbox
        .run("export graph:graph-tuples.csv --json")
        .ok()
        .lines();
    let positions: String = exported
        .iter()
        .map(|row| format!("{}\n", row["position"].as_str().unwrap()))
        .collect();
    let answers = sandbox
        .feed(
            "lookup graph:graph-tuples.csv - --json",
            positions.as_bytes(),
        )
        .ok()
        .lines();
    assert_eq!(answers.len(), 3);
    for (answer, row) in answers.iter().zip(&exported) {
        assert_eq!(answer["position"], row["position"]);
        assert_eq!(answer["outcome"], row["outcome"]);
    }
}
