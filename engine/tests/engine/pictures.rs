//! What the explorer relies on, for every game in the catalog: a picture's gestures make its legal
//! moves, and an edit leaves a set-up that can be read.

use std::collections::HashSet;

use foregone_engine::{AnyGame, Catalog, Error, entry::View};
use rand::seq::IndexedRandom;

use crate::common::{Scratch, open, random};

/// Each family's example, unless it needs a file, and some other forms of the first three.
fn games() -> Vec<(AnyGame, String)> {
    let catalog = Catalog::standard().without_files();
    let examples = catalog.families().iter().map(|family| family.example);
    let others = [
        "hex:3x9+misere",
        "hex:11",
        "pawns:5x4",
        "pawns:6x3+chess+forced-capture",
        "pawns:any",
        "pawns:50",
        "bridge:4",
        "bridge:30",
        "bridge:9:3",
    ];
    let opened = examples
        .chain(others.map(|name| [name, ""]))
        .filter_map(|[name, position]| {
            let game = catalog.open_for(name, Some(position)).ok()?;
            let dealt = (position.is_empty() && !game.has_start()).then(|| game.deal(1).unwrap());
            Some((game, dealt.unwrap_or(position.into())))
        });
    opened.collect()
}

fn spots(view: &View) -> Vec<&str> {
    view.picture
        .shapes
        .iter()
        .map(|shape| shape.spot.as_str())
        .filter(|spot| !spot.is_empty())
        .collect()
}

fn check_gestures(view: &View) {
    let names = spots(view);
    let gestures = &view.picture.gestures;
    let spots: HashSet<_> = names.iter().copied().collect();
    assert_eq!(
        spots.len(),
        names.len(),
        "two spots share a name in {}",
        view.position
    );
    let mut clicks: Vec<_> = gestures.iter().map(|gesture| &gesture.spots).collect();
    clicks.sort();
    assert!(
        clicks.windows(2).all(|pair| !pair[1].starts_with(pair[0])),
        "a gesture begins another in {}",
        view.position
    );
    for gesture in gestures {
        assert!(
            view.crowded || view.moves.contains(&gesture.name),
            "{gesture:?} is not legal in {}",
            view.position
        );
        assert!(
            !gesture.spots.is_empty()
                && gesture
                    .spots
                    .iter()
                    .all(|spot| spots.contains(spot.as_str()))
        );
    }
}

#[test]
fn gestures_make_the_legal_moves() {
    for (game, first) in games() {
        let mut view = game.view(&first).unwrap();
        let mut random = random(1);
        assert!(
            !view.picture.gestures.is_empty() && !view.picture.text.is_empty(),
            "{}",
            game.name()
        );
        for _ in 0..60 {
            check_gestures(&view);
            assert_eq!(view.moves.is_empty(), view.end.is_some());
            if ["hex", "pawns", "bridge"]
                .iter()
                .any(|family| game.name().starts_with(family))
            {
                assert_eq!(view.picture.gestures.len(), view.moves.len());
            }
            let Some(name) = view.moves.choose(&mut random) else {
                break;
            };
            let played = game.play(&view.position, name).unwrap();
            assert_eq!(
                (&played.turn.name, &played.turn.position),
                (name, &view.position)
            );
            view = game.view(&played.next).unwrap();
            assert_eq!((&view.position, view.end), (&played.next, played.end));
        }
    }
}

#[test]
fn edits_leave_set_ups_that_can_be_read() {
    for (game, first) in games() {
        let mut view = game.view(&first).unwrap();
        let mut random = random(2);
        let mut edits = 0;
        for _ in 0..200 {
            let choices = [
                spots(&view),
                view.picture.tools.clone(),
                vec!["no such spot"],
            ]
            .concat();
            let clicks: Vec<_> = (0..2)
                .map(|_| *choices.choose(&mut random).unwrap())
                .collect();
            let edit = |clicks| game.edit(&view.position, clicks).transpose();
            match edit(&clicks[..1]).or_else(|| edit(&clicks)) {
                Some(Ok(edited)) => (view, edits) = (game.view(&edited).unwrap(), edits + 1),
                other => assert!(matches!(
                    other,
                    None | Some(Err(Error::Input(_) | Error::Refused(_)))
                )),
            }
        }
        assert_eq!(
            edits > 0,
            !game.view(&first).unwrap().picture.editing.is_empty(),
            "{}",
            game.name()
        );
    }
}

#[test]
fn the_editors_do_what_they_say() {
    for (name, position, clicks, edited) in [
        ("hex:2", "../.. b", &["b1"][..], ".b/.. b"),
        ("hex:2", ".b/.. b", &["b1"], ".w/.. b"),
        ("hex:2", ".w/.. b", &["b1"], "../.. b"),
        ("hex:2", ".w/.. b", &["Change who is to move"], ".w/.. w"),
        ("pawns:2", "pp/2/PP w", &["a2"], "pp/P1/PP w"),
        ("pawns:2", "Pp/2/PP b", &["a1"], "Pp/2/1P b"),
        ("bridge:2", "KJ AQ w K", &["J", "A"], "AK QJ w"),
        ("bridge:2:2", "K.J A.Q w", &["hJ", "sA"], "AK. .QJ w"),
    ] {
        assert_eq!(
            open(name).edit(position, clicks).unwrap().as_deref(),
            Some(edited)
        );
    }
}

#[test]
fn a_move_in_words_reads_back_as_that_move() {
    for (name, position) in [
        ("nim", "3,3,5"),
        ("wythoff:9", "3,4"),
        ("puppies-kittens:9", "2,3"),
        ("queens-move:7", "c4"),
        ("maharaja:9", "2,3"),
        ("octal:0.77:9", "5,6"),
        ("grundy:9", "7,8"),
    ] {
        let game = open(name);
        for mv in game.view(position).unwrap().moves {
            let played = game.play(position, &mv).unwrap();
            for words in [&played.telling.to_do, &played.telling.done] {
                assert_eq!(
                    game.play(position, words).unwrap().next,
                    played.next,
                    "{words}"
                );
            }
        }
    }
    let shelter = open("puppies-kittens:9");
    let played = shelter.play("2,3", "Take a kitten").unwrap();
    assert_eq!(played.telling.done, "took 1 kitten");
    assert_eq!(played.telling.takes, ["2:3"]);
    assert!(shelter.play("2,3", "take 4 kittens").is_err());
}

#[test]
fn bridge_hands_may_follow_their_owners_names() {
    let game = open("bridge:3");
    for (text, deal) in [
        ("West K J, East A Q", "KJ AQ w"),
        ("east: AQ; west: KJ; East leads", "KJ AQ e"),
        ("West 10 2\nEast 9 3 w T", "T2 93 w T"),
        ("West 3 1, East 4 2", "3,1 4,2 w"),
    ] {
        assert_eq!(game.view(text).unwrap().position, deal);
    }
    assert!(game.view("West K J").is_err());
}

#[test]
fn a_deal_of_owners_can_be_named_by_faces_if_it_fits_the_pack() {
    let tool = "Use the usual names";
    for (name, position, faced) in [
        ("bridge:7", "EEWW e 3 1", Some("QJ AK e K J")),
        ("bridge:7", "WEWEWEWEWEWE w", Some("AQT864 KJ9753 w")),
        ("bridge:7", "WEWEWEWEWEWEWE w", None),
        ("bridge:7", "3,1 4,2 w", None),
        ("bridge:3:2", "EWEW.WE w h2", Some("KJ.A AQ.K w hA")),
    ] {
        let game = open(name);
        let tools = game.view(position).unwrap().picture.tools;
        assert_eq!(tools.contains(&tool), faced.is_some(), "{position}");
        let edited = game.edit(position, &[tool]).unwrap();
        assert_eq!(edited.as_deref(), faced.or(Some(position)));
    }
}

#[test]
fn a_best_line_without_distances_looks_like_play() {
    let scratch = Scratch::new();
    let line = |name: &str, position: &str| {
        let answer = scratch
            .book(name, "")
            .lookup(position, foregone_engine::Detail::Line);
        answer.unwrap().best_line.unwrap()
    };
    // The loser eats the poison only when nothing else is left.
    let bites = line("chomp:3x3", "b2");
    assert!(
        bites.len() >= 3 && !bites[..2].contains(&"a1".into()),
        "{bites:?}"
    );
    // The winner ends the game at once, though a1 comes first and keeps the win.
    assert_eq!(line("hex:3", ".../wb./wb. b"), ["b1"]);
}
