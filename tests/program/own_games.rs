//! Games from files, as a user meets them: edits, moved files, pipes, and advice that can be typed back in.

use std::fs;

use crate::common::Sandbox;

#[test]
fn an_edited_file_is_answered_afresh_and_its_old_table_still_verifies() {
    let sandbox = Sandbox::new();
    for (edges, outcome) in [("a b", "win"), ("a b\nb a", "draw"), ("a b\ntie: b", "tie")] {
        fs::write(sandbox.path().join("g.txt"), edges).unwrap();
        sandbox.run("stats graph:g.txt").exits(3, "foregone solve graph:g.txt");
        assert_eq!(sandbox.json("lookup graph:g.txt")["outcome"], outcome);
    }
    sandbox.run("verify").exits(0, "has changed");
    fs::rename(sandbox.path().join("g.txt"), sandbox.path().join("h.txt")).unwrap();
    let solved = sandbox.json("solve graph:h.txt");
    assert_eq!((&solved["game"], &solved["built"]), (&"graph:h.txt".into(), &false.into()));
    assert_eq!(sandbox.json("verify graph:h.txt --deep")["exhaustive"], true);
}

#[test]
fn advice_quotes_a_path_that_needs_it() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path().join("My 1..2+3.txt"), "a b").unwrap();
    sandbox.run("stats poset:My_1..2+3.txt+Misere").exits(3, "foregone solve 'poset:My 1..2+3.txt+misere'");
    assert_eq!(sandbox.json("solve poset:My_1..2+3.txt --from b")["game"], "poset:My 1..2+3.txt");
    sandbox.run("solve poset:My_1..2+3.txt+other").exits(2, "'other' is none of +misere");
}

/// A pipe can be read only once.
#[cfg(unix)]
#[test]
fn a_file_is_read_once() {
    let run = Sandbox::new().feed("lookup graph:/dev/stdin a b c --ply 1 --json", b"a b\nb c\n").ok();
    assert_eq!((&run.lines()[0]["position"], &run.lines()[0]["outcome"]), (&"b".into(), &"win".into()));
}
