//! Saved games and batches of positions, as people have them.

mod batches;

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::common::Sandbox;

/// A sandbox that holds these files of `tests/inputs`.
fn with_inputs(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/inputs")
            .join(name);
        fs::copy(source, sandbox.path().join(name)).unwrap();
    }
    sandbox
}

/// These fields of each object.
fn fields(objects: &[Value], names: &[&str]) -> Value {
    objects
        .iter()
        .map(|object| {
            names
                .iter()
                .map(|&name| object[name].clone())
                .collect::<Value>()
        })
        .collect()
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn each_file_gives_its_position_in_utf_8_and_in_utf_16() {
    for (game, name, position) in [
        (
            "hex:5",
            "hex-run-together.txt",
            "...../...b./..b../.w.../..... w",
        ),
        ("hex:4", "hex-typed-swap.txt", ".w../..../.wb./.... b"),
        ("hex", "hex-bracket-in-name.hsgf", "..../..b./.w../.... b"),
    ] {
        let sandbox = with_inputs(&[name]);
        let command = format!("draw {game} --file {name}");
        assert_eq!(sandbox.json(&command)["position"], position);
        let path = sandbox.path().join(name);
        fs::write(&path, utf_16(&fs::read_to_string(&path).unwrap())).unwrap();
        assert_eq!(sandbox.json(&command)["position"], position);
    }
}

#[test]
fn a_typed_swap_counts_as_a_ply() {
    let drawn =
        with_inputs(&["hex-typed-swap.txt"]).json("draw hex:4 --file hex-typed-swap.txt --ply 2");
    assert_eq!(drawn["position"], ".w../..../..../.... b");
}

#[test]
fn a_game_of_go_is_refused() {
    let sandbox = with_inputs(&["go-as-hex.sgf"]);
    for command in [
        "draw hex --file",
        "lookup hex --file",
        "prove hex --file",
        "review",
    ] {
        sandbox
            .run(&format!("{command} go-as-hex.sgf"))
            .exits(2, "EV 'go9.ch.1.1.1': the game is not Hex");
    }
}

#[test]
fn a_review_of_another_games_file_asks_for_its_name() {
    let sandbox = Sandbox::new();
    for file in [
        "[GameType \"Base\"]\n\n1. wS1\n",
        "(;\nGM[27]VV[1]\nP0[id \"one\"]\n)",
        "w../.b./... b",
    ] {
        fs::write(sandbox.path().join("game"), file).unwrap();
        sandbox
            .run("review game")
            .exits(2, "name its game with --game");
    }
}

#[test]
fn each_game_of_a_file_gets_an_answer_that_names_it() {
    let sandbox = with_inputs(&["hex-two-games.hsgf"]);
    let expected = json!([
        [1, 1, "A v B, hex.1", "..../..b./bw../.... w", "loss"],
        [2, 2, "C v D, hex.2", "b.../..w./..../.... b", "loss"]
    ]);
    for command in ["prove", "lookup"] {
        let answers = sandbox
            .run(&format!("{command} hex --file hex-two-games.hsgf --json"))
            .ok()
            .lines();
        assert_eq!(
            fields(
                &answers,
                &["game_number", "input_line", "title", "position", "outcome"]
            ),
            expected
        );
    }
    let reviews = sandbox.run("review hex-two-games.hsgf --json").ok().lines();
    assert_eq!(
        fields(&reviews, &["game_number", "plies", "reviewed_from"]),
        json!([[1, 3, 1], [2, 2, 1]])
    );
    assert_eq!(
        reviews[1]["mistakes"],
        sandbox.json("review hex-two-games.hsgf --game-number 2")["mistakes"]
    );
    for command in ["prove hex --file", "lookup hex --file", "review"] {
        let text = sandbox
            .run(&format!("{command} hex-two-games.hsgf"))
            .ok()
            .out;
        assert!(
            text.starts_with("game 1 (A v B, hex.1)\n")
                && text.contains("\n\ngame 2 (C v D, hex.2)\n"),
            "{text}"
        );
    }
}

#[test]
fn a_command_for_one_game_takes_a_choice() {
    let sandbox = with_inputs(&["hex-two-games.hsgf"]);
    let draw = "draw hex --file hex-two-games.hsgf";
    sandbox
        .run(draw)
        .exits(2, "it holds 2 games; choose one with --game-number");
    sandbox
        .run(&format!("{draw} --game-number 3"))
        .exits(2, "there is no game 3");
    assert_eq!(
        sandbox.json(&format!("{draw} --game-number 2 --ply 1"))["position"],
        "b.../..../..../.... w"
    );
}

#[test]
fn a_faulty_game_spoils_no_other() {
    let sandbox = Sandbox::new();
    for file in [
        "(;SZ[2];B[a1])\n(;SZ[2];B[z9])\n(;SZ[3];B[a1])",
        "#2,a1\nhttps://playhex.org/games/1\nhttps://hexworld.org/board/#3,a1\nSee you!",
    ] {
        fs::write(sandbox.path().join("games"), file).unwrap();
        for command in ["lookup hex --file", "prove hex --file", "review"] {
            let answers = sandbox
                .run(&format!("{command} games --json"))
                .exits(2, "game 2: games: line 2")
                .lines();
            let expected = json!([[1, "hex:2x2", null], [2, null, 2], [3, "hex:3x3", null]]);
            assert_eq!(fields(&answers, &["game_number", "game", "code"]), expected);
        }
    }
}

#[test]
fn what_draw_prints_can_be_pasted_back() {
    let sandbox = Sandbox::new();
    let drawn = sandbox
        .run("draw hex https://hexworld.org/board/#3c1,b1:sc3")
        .ok()
        .out;
    fs::write(sandbox.path().join("whole"), &drawn).unwrap();
    fs::write(
        sandbox.path().join("picture"),
        drawn.split("\n\n").next().unwrap(),
    )
    .unwrap();
    assert_eq!(
        sandbox.json("draw hex --file whole")["position"],
        ".../w../..b w"
    );
    sandbox
        .run("draw hex --file picture")
        .exits(2, "the player to move");
    assert_eq!(
        sandbox.json("draw hex --file picture --to-move white")["position"],
        ".../w../..b w"
    );
}
