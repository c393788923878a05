//! The heap games' names, positions and pictures.

use std::collections::BTreeSet;

use foregone_engine::{Catalog, Detail};
use rand::{RngExt, seq::IndexedRandom};

use crate::common::{Scratch, open, random};

const GAMES: [&str; 10] = [
    "nim",
    "wythoff:20",
    "puppies-kittens:20",
    "queens-move:7",
    "maharaja:30",
    "subtraction:2,3,7:50",
    "octal:0.137:50",
    "octal:0.07:50",
    "octal:4.52:50+misere",
    "grundy:50",
];

#[test]
fn names_are_read_as_people_type_them() {
    for (typed, position, name) in [
        ("Octal: .770 : 50 + MISERE", None, "octal:0.77:50+misere"),
        ("octal:4:9", None, "octal:4.0:9"),
        ("subtraction:{7, 2,3,2}:10", None, "subtraction:2,3,7:10"),
        ("octal:0.77", Some("3,101 ->101"), "octal:0.77:200"),
        ("queens-move", Some("c1500"), "queens-move:2000"),
        ("grundy+misere", Some("7,9"), "grundy:9+misere"),
        ("nim", Some("7,9"), "nim"),
    ] {
        assert_eq!(
            Catalog::standard()
                .open_for(typed, position)
                .unwrap()
                .name(),
            name
        );
    }
    for (typed, code, says) in [
        ("octal:0.78:9", 2, "0 to 7"),
        ("octal:1.7:9", 2, "starts with 0"),
        ("octal:0.00:9", 2, "no move"),
        ("octal", 2, "needs its code"),
        ("octal:0.77", 2, "octal:0.77:1000"),
        ("subtraction:0,1:9", 2, "'0' is not an amount"),
        ("subtraction:99999999999999999999:9", 6, "at most"),
        ("wythoff:5x5", 2, "largest heap"),
        ("grundy:0", 2, "from 1"),
        ("grundy:99999999999999999999", 6, "at most"),
        ("nim+fast", 2, "+misere"),
    ] {
        let error = Catalog::standard().open(typed).err().unwrap();
        assert!(
            error.code() == code && error.to_string().contains(says),
            "{typed}: {error}"
        );
    }
}

#[test]
fn positions_are_read_as_people_type_them() {
    for (name, typed, position) in [
        ("nim", "\u{feff} 3, 4;\t5\r\n", "3,4,5"),
        ("nim", "(3, 4, 5) 1. ->(1, 4, 5), 2) → 5 4", "0,4,5"),
        ("nim", "[3,3] ->3,2", "3,2"),
        ("nim", "[1 2\n 3 4]", "1,2,3,4"),
        ("nim", "1,2,\n3,4", "1,2,3,4"),
        ("nim", "1\r\n2\r\n3\r\n4\r\n", "1,2,3,4"),
        ("nim", "1 2 3 4", "1,2,3,4"),
        ("nim", "3,3->2,3", "2,3"),
        ("nim", "18446744073709551615", "18446744073709551615"),
        ("octal:0.77:9", "9,2 ->2,6,2", "2,6,2"),
        (
            "puppies-kittens:9",
            "2 Kittens and 1 puppy",
            "1 puppy, 2 kittens",
        ),
        (
            "puppies-kittens:9",
            "4,5 -> 2 puppies, 3 kittens ->2,0",
            "2 puppies, 0 kittens",
        ),
        ("queens-move:7", "G8 1. e6, 2. ->E2", "e2"),
        ("queens-move:7", "6,7 ->e6 e2 ->0,1", "a2"),
    ] {
        assert_eq!(
            open(name).view(typed).unwrap().position,
            position,
            "{typed}"
        );
    }
    for (name, typed, says) in [
        ("nim", "", "no start"),
        ("nim", "->1,2", "no start"),
        ("nim", "3.5", "'3.5' is not a heap"),
        ("nim", "3,4,5.", "'5.' is not a heap"),
        ("nim", "3,-4", "'-4' is not a heap"),
        ("nim", "1,000", "as 1000"),
        ("nim", "3,4,5 1,4,5", "several positions"),
        ("nim", "3, 4\n1, 4", "several positions"),
        ("nim", "3 4 5\r\n1 4 5\r\n", "several positions"),
        ("nim", "3,4 -", "use quotes"),
        ("nim", "3,4 ->2,2", "move 1, '2,2': a move changes one heap"),
        ("nim", "3,4 ->4,3", "changes nothing"),
        ("nim", "3,4 ->3,9", "no move turns a heap of 4 into 9"),
        ("nim", "3,4 ->", "no heaps"),
        ("nim", "1 ->0 ->0", "already over"),
        ("grundy:9", "8 ->4,4", "into 4,4"),
        ("grundy:9", "10", "at most 9"),
        ("wythoff:9", "1,2,3", "two heaps"),
        ("wythoff:9", "5,5 ->4,3", "no move leads there"),
        ("queens-move:7", "i1", "ends at h8"),
        ("puppies-kittens:9", "3 puppies", "both kinds"),
    ] {
        let error = open(name).view(typed).unwrap_err();
        assert!(
            error.code() == 2 && error.to_string().contains(says),
            "{typed}: {error}"
        );
    }
}

#[test]
fn a_printed_position_of_an_impartial_game_gives_the_same_answer() {
    let scratch = Scratch::new();
    for (name, typed) in [
        ("nim:12", "3,4,5 ->3,2,5"),
        ("octal:0.77:9", "9 ->2,6"),
        ("queens-move:7", "g8 e6"),
        ("puppies-kittens:9", "4,5 ->2,3"),
        ("chomp:2x3", "b2"),
        ("poset:@example", "12"),
        ("graph:@example", "gate yard"),
    ] {
        let book = scratch.book(name, "");
        let answer = |position: &str| {
            serde_json::to_value(book.lookup(position, Detail::Line).unwrap()).unwrap()
        };
        let first = answer(typed);
        assert_eq!(first["to_move"], "player");
        assert_eq!(answer(first["position"].as_str().unwrap()), first);
    }
}

#[test]
fn no_text_makes_a_panic() {
    let pieces = [
        "3",
        "0",
        "12",
        ",",
        " ",
        "->",
        "→",
        "(",
        ")",
        ".",
        "a",
        "é",
        "and",
        "puppy",
        ":",
        "18446744073709551615",
    ];
    let mut random = random(1);
    let mut read = 0;
    for game in GAMES.map(open) {
        for _ in 0..2_000 {
            let text: String = (0..random.random_range(0..7))
                .map(|_| *pieces.choose(&mut random).unwrap())
                .collect();
            if game.view(&text).is_ok() {
                read += 1;
            }
            let _ = game.edit(&game.deal(0).unwrap(), &[&text]);
        }
    }
    assert!(read > 200, "{read}");
}

#[test]
fn every_move_reads_back_and_has_a_gesture_of_its_own() {
    for (game, seed) in GAMES
        .map(open)
        .iter()
        .flat_map(|game| (0..4).map(move |seed| (game, seed)))
    {
        let mut random = random(seed);
        let mut position = game.deal(seed).unwrap();
        assert!(game.view(&position).unwrap().end.is_none());
        loop {
            let view = game.view(&position).unwrap();
            let shapes = &view.picture.shapes;
            let gestures = &view.picture.gestures;
            let spots: Vec<_> = shapes
                .iter()
                .map(|shape| &shape.spot)
                .filter(|spot| !spot.is_empty())
                .collect();
            assert_eq!(spots.iter().collect::<BTreeSet<_>>().len(), spots.len());
            assert!(
                gestures
                    .iter()
                    .flat_map(|gesture| &gesture.spots)
                    .all(|spot| spots.contains(&spot))
            );
            let names: BTreeSet<_> = gestures.iter().map(|gesture| &gesture.name).collect();
            assert!(
                names == view.moves.iter().collect() && names.len() == view.moves.len(),
                "{position}"
            );
            for gesture in gestures {
                assert_eq!(
                    gestures
                        .iter()
                        .filter(|other| other.spots.starts_with(&gesture.spots))
                        .count(),
                    1
                );
            }
            for spot in spots
                .iter()
                .map(|spot| spot.as_str())
                .chain(view.picture.tools.iter().copied())
            {
                assert!(
                    game.view(&game.edit(&position, &[spot]).unwrap().unwrap())
                        .is_ok()
                );
            }
            let Some(mv) = view.moves.choose(&mut random) else {
                break;
            };
            let after = game.view(&format!("{} {mv}", view.position)).unwrap();
            assert_eq!(game.view(&mv[2..]).unwrap().position, after.position);
            position = after.position;
        }
    }
}

#[test]
fn any_pins_of_kayles_can_be_clicked_from_either_end() {
    let gestures = open("octal:0.77:9").view("5").unwrap().picture.gestures;
    let made = |clicks: [u32; 2]| {
        let spots = clicks.map(|pin| format!("1:{pin}"));
        gestures
            .iter()
            .find(|gesture| gesture.spots == spots)
            .map_or("none", |gesture| &gesture.name)
    };
    assert_eq!(
        [1, 2, 3, 4, 5].map(|pin| made([pin, pin])),
        ["->4", "->1,3", "->2,2", "->1,3", "->4"]
    );
    assert_eq!(
        [1, 2, 3, 4].map(|pin| made([pin, pin + 1])),
        ["->3", "->1,2", "->1,2", "->3"]
    );
    assert_eq!(
        [1, 2, 3, 4].map(|pin| made([pin + 1, pin])),
        ["->3", "->1,2", "->1,2", "->3"]
    );
}

#[test]
fn the_editor_changes_heaps() {
    let edit = |name, at, spot| open(name).edit(at, &[spot]).map(Option::unwrap);
    assert_eq!(edit("nim", "3,4", "2").unwrap(), "3,5");
    assert_eq!(edit("nim", "3,4", "2:2").unwrap(), "3,1");
    assert_eq!(edit("nim", "3,4", "Add a heap").unwrap(), "3,4,1");
    assert_eq!(edit("nim", "3", "Remove the last heap").unwrap(), "3");
    assert_eq!(edit("queens-move:7", "c3", "h5").unwrap(), "h5");
    assert!(edit("grundy:4", "4", "1").is_err() && edit("wythoff:9", "3,4", "Add a heap").is_err());
}
