//! `play` in the terminal, and `draw`.

use std::fs;

use crate::common::Sandbox;

/// Tries every cell of a Hex board in turn, again and again, so that each turn takes the first that
/// is free.
fn any_cells(side: u8) -> String {
    let cells: String = (1..=side)
        .flat_map(|row| (0..side).map(move |it| format!("{}{row}\n", char::from(b'a' + it))))
        .collect();
    cells.repeat(side.into())
}

#[test]
fn a_perfect_opponent_punishes_a_mistake_and_names_it() {
    let out = Sandbox::new()
        .feed("play hex:4", any_cells(4).as_bytes())
        .ok()
        .out;
    assert!(
        out.contains("Foregone wins.")
            && out.contains("the cell is occupied")
            && !out.contains("unproved"),
        "{out}"
    );
    assert!(
        out.ends_with("The game was lost by you at move 1, a1: d1 or c2 or b3, among others, would have kept the win.\n"),
        "{out}"
    );
}

#[test]
fn a_perfect_opponent_wins_every_won_game() {
    for seed in 0..4 {
        let out = Sandbox::new()
            .feed(
                &format!("play hex:3 --second --seed {seed}"),
                any_cells(3).as_bytes(),
            )
            .ok()
            .out;
        assert!(
            out.contains("Foregone wins.") && out.contains("lost from the start"),
            "{out}"
        );
    }
}

#[test]
fn a_random_opponent_follows_its_seed_and_can_be_beaten() {
    let sandbox = Sandbox::new();
    let game = |seed: u32| {
        sandbox
            .feed(
                &format!("play hex:3 --level 0 --seed {seed}"),
                any_cells(3).as_bytes(),
            )
            .ok()
            .out
    };
    let games: Vec<_> = (0..16).map(game).collect();
    assert_eq!(games[3], game(3));
    assert!(
        ["You win.", "Foregone wins."]
            .iter()
            .all(|end| games.iter().any(|out| out.contains(end)))
    );
}

#[test]
fn hints_and_undo() {
    let out = Sandbox::new()
        .feed(
            "play pawns:4",
            b"undo\nmoves\nb1b2\nUNDO\r\nhint\nxyz\nquit\n",
        )
        .ok()
        .out;
    for expected in [
        "no move of yours",
        "a1a2 b1b2 c1c2 d1d2",
        "Foregone plays",
        "is best: win, score 1",
        "not a move",
    ] {
        assert!(out.contains(expected), "{expected}: {out}");
    }
    assert!(
        out.ends_with("The game stands at: pppp/4/PPPP w\n"),
        "{out}"
    );
}

#[test]
fn a_player_is_shown_how_a_move_is_written() {
    let out = Sandbox::new()
        .feed("play puppies-kittens 7,10", b"1,2\n")
        .ok()
        .out;
    assert!(out.contains("a move is written as what it leaves"), "{out}");
    let example = out
        .split_once("such as ")
        .and_then(|(_, rest)| rest.split_once(", or:"))
        .unwrap()
        .0;
    let out = Sandbox::new()
        .feed("play puppies-kittens 7,10", example.as_bytes())
        .ok()
        .out;
    assert!(out.contains("Foregone plays"), "{example}: {out}");
}

#[test]
fn two_people_play_a_deal_in_which_the_winner_leads() {
    let out = Sandbox::new()
        .feed(
            "play bridge 5,4,2 6,3,1 w --two-players",
            b"5\n6\n3\n4\n2\n1\n",
        )
        .ok()
        .out;
    assert!(
        out.contains("The first player wins.")
            && out.contains("lost by the second player at move 2, 6: 1 would"),
        "{out}"
    );
}

#[test]
fn a_deal_comes_from_the_seed() {
    let sandbox = Sandbox::new();
    let deal = |seed| {
        sandbox
            .run(&format!("play bridge:6 --seed {seed}"))
            .ok()
            .out
            .lines()
            .last()
            .unwrap()
            .to_string()
    };
    assert!(deal(1) == deal(1) && deal(1) != deal(2));
}

#[test]
fn a_move_without_a_proof_is_labelled() {
    let out = Sandbox::new()
        .feed("play hex:11 --second --time-limit 200ms", b"hint\n")
        .ok()
        .out;
    assert_eq!(out.matches("(unproved)").count(), 2, "{out}");
}

#[test]
fn draw_needs_no_table() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.json("draw pawns:2 a1a2 --svg a.svg")["legal_moves"],
        serde_json::json!(["b3a2", "b3b2"])
    );
    assert!(
        fs::read_to_string(sandbox.path().join("a.svg"))
            .unwrap()
            .contains(r#"data-spot="a2" data-holds="white pawn""#)
    );
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn a_puzzle_has_no_loser_and_a_tie_no_winner() {
    let sandbox = Sandbox::new();
    let out = sandbox.feed("play slide 123456708", b"5\n5\n8\n").ok().out;
    assert!(
        out.contains("You win.") && out.ends_with("Moves made: 3. The fewest possible: 1.\n"),
        "{out}"
    );
    let out = sandbox.feed("play graph:@example", b"yard\ninn\n").ok().out;
    assert!(
        out.contains("The game is a tie.") && out.ends_with("Neither side made a mistake.\n"),
        "{out}"
    );
}
