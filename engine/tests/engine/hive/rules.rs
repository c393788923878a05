//! Moves, notation and pictures.

use std::collections::BTreeSet;

use foregone_engine::{
    Job,
    games::hive::{Hive, MAX_MOVES},
    rules::{Game, Notation, Value},
};
use rand::RngExt;

use super::{hive, plain::State, random_game};
use crate::common::{open, random};

const ALL: &str = "QAAABBGGGLMPSS";
const OPENING: &str = r"Base;InProgress;White[3];wS1;bB1 wS1-;wQ \wS1;bQ bB1\";
const SHUFFLE: &str = r";wQ -wS1;bQ bB1-;wQ \wS1;bQ bB1\";

#[test]
fn moves_agree_with_the_plain_rules() {
    let mut random = random(1);
    let mut marks = String::new();
    // The lines need the two larger sizes of bitboard.
    let lines = [
        (ALL, "AQSSBBGGGLMPAAaapmlgggbbssqa"),
        (ALL, "ALMQSBGgbspqma"),
    ];
    let lines = (0..3).flat_map(|way| lines.map(|(set, line)| (set, State::line(line, way))));
    let sets = [ALL, "QBBLMP", "QBBMPS", "QBGP+queen-first"].repeat(12);
    let starts = sets.into_iter().map(|set| (set, State::default()));
    for (set, mut state) in starts.chain(lines) {
        let game = hive(set);
        for _ in 0..120 {
            let at = game.read(&state.set_up()).unwrap();
            let mut children = state.children(set);
            assert_eq!(
                game.show(&at).replace("Base", ""),
                expected_text(&game, &state, set)
            );
            assert_eq!(game.end(&at).map(|end| end.margin), state.end());
            let show = |mv| game.show_board(&game.play(&at, mv).next).replace('*', "");
            let mut found: Vec<_> = game.legal_moves(&at).into_iter().map(show).collect();
            let mut expected: Vec<_> = children
                .iter()
                .map(|child| child.set_up().replace('*', ""))
                .collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "{set}: {}", state.set_up());
            marks.extend(game.show(&at).matches(['*', '(']));
            if children.is_empty() {
                break;
            }
            state = children.swap_remove(random.random_range(0..children.len()));
        }
    }
    assert!(marks.matches('*').count() > 100 && marks.matches('(').count() > 1000);
}

fn expected_text(game: &Hive, state: &State, set: &str) -> String {
    if *state == State::default() {
        game.show(&game.start().unwrap()).replace("Base", "")
    } else {
        state.plain(set).set_up()
    }
}

#[test]
fn perft_has_the_published_counts() {
    let job = Job::new(Some(2)).unwrap();
    for (kind, counts) in [
        ("Base", [1, 4, 96, 1_440, 21_600, 516_240]),
        ("Base+MLP", [1, 7, 294, 6_678, 151_686, 5_427_108]),
    ] {
        let at = hive("").read(kind).unwrap();
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|plies| at.perft(plies, &job, &|| false).unwrap()),
            counts
        );
        assert_eq!(at.perft(9, &job, &|| true), None);
    }
}

#[test]
fn games_and_moves_read_back_and_every_move_can_be_clicked() {
    let mut random = random(2);
    for game in ["", "", "QBBMP", "QG"].map(hive) {
        for at in random_game(game, &mut random).take(80).step_by(3) {
            let text = game.show(&at);
            let moves = game.legal_moves(&at);
            let picture = game.picture(&at);
            assert_eq!(game.show(&game.read(&text).unwrap()), text);
            let bare = game.show_board(&at);
            assert_eq!(game.show_board(&game.read(&bare).unwrap()), bare);
            let spots: Vec<_> = picture
                .shapes
                .iter()
                .map(|shape| &shape.spot)
                .filter(|it| !it.is_empty())
                .collect();
            assert_eq!(BTreeSet::from_iter(&spots).len(), spots.len(), "{text}");
            assert_eq!(
                BTreeSet::from_iter(picture.gestures.iter().map(|it| &it.spots)).len(),
                moves.len()
            );
            for (&mv, gesture) in moves.iter().zip(&picture.gestures) {
                assert_eq!(game.read_move(&at, &gesture.name), Ok(mv), "{text}");
                assert!(
                    gesture.spots.iter().all(|spot| spots.contains(&spot)),
                    "{text}: {}",
                    gesture.name
                );
            }
        }
    }
}

#[test]
fn a_game_may_be_typed_loosely() {
    let game = hive("");
    for typed in [
        " base ; inprogress ; white[3] ; ws1 ;\r\n BB1  WS1- ; wq \\ws1;bq\tbb1\\ ;\r\n",
        r"Base 1. wS1 bB1 wS1- 2. wQ \wS1, bQ bB1\",
        r"Base;InProgress;Black[1];wS1 bB1 wS1- wQ \wS1 bQ bB1\",
    ] {
        assert_eq!(game.show(&game.read(typed).unwrap()), OPENING);
    }
    assert_eq!(
        game.show(&game.read("start").unwrap()),
        "Base+MLP;NotStarted;White[1]"
    );
    assert_eq!(game.show(&game.read("Base;b w").unwrap()), "Base;b w");
    assert_eq!(
        open("HIVE:gaqa+No-Repetition").name(),
        "hive:QAAG+no-repetition"
    );
    assert_eq!(
        open("hive+no-repetition+Queen-First").name(),
        "hive+queen-first+no-repetition"
    );
}

#[test]
fn mistakes_are_named() {
    for (pieces, typed, cause) in [
        ("", "Base+X", "not a game type"),
        ("", "Base+MM;NotStarted;White[1]", "not a game type"),
        ("", "Base;Started;White[1]", "not a state"),
        ("", "Base;NotStarted;White[0]", "not a turn"),
        ("", "Base;NotStarted;White[99999999999]", "not a turn"),
        (
            "",
            "Base;InProgress;White[2];wS1",
            "says White[2], but its moves lead to Black[1]",
        ),
        ("", "Base;WhiteWins;Black[1];wS1", "says WhiteWins"),
        ("", "Base;wM", "not one of this game's pieces"),
        ("", "wQ", "not be placed first"),
        ("", "wA", "needs its number"),
        ("", "wé", "not a piece"),
        ("", "wS1;bS1;wQ", "move 2, 'bS1': it does not say where"),
        (
            "",
            r"wS1;wA1 \wS1",
            r"move 2, 'wA1 \wS1': it is black's turn",
        ),
        ("", "wS1;bS1 wQ-", "wQ is not in play"),
        ("", "wS1;pass", "may not pass"),
        (
            "",
            "wS1;bS1 wS1-;wQ bS1-",
            "touches its own side and not the other",
        ),
        ("", r"Base;Qa/.q w;wQ bA1", "cannot get there"),
        ("", r"Base;AQq w;wQ \bQ", "would split the hive"),
        ("", "Q.q w", "not one hive"),
        ("", "(QA)q w", "not a beetle or a mosquito"),
        ("", "(QB w", "leaves a bracket open"),
        ("", "Q*q* w", "'*' out of place"),
        ("QAAG", "QGG w", "more white grasshoppers"),
        ("QAM", "Base;NotStarted;White[1]", "is Base+M, not Base"),
    ] {
        let error = hive(pieces).read(typed).err().unwrap();
        assert!(
            error.code() == 2 && error.to_string().contains(cause),
            "{typed}: {error}"
        );
    }
    for (pieces, cause) in [
        ("AAG", "needs the queen"),
        ("Q", "needs the queen"),
        ("QBBB", "only 2 B"),
        ("4", "a letter"),
    ] {
        assert!(
            Hive::new(Some(pieces), true)
                .unwrap_err()
                .to_string()
                .contains(cause),
            "{pieces}"
        );
    }
}

#[test]
fn the_third_time_is_a_draw_unless_the_rule_is_off() {
    let game = hive("");
    let lenient = Hive::new(None, false).unwrap();
    let end = |game: Hive, times| {
        game.read(&(OPENING.to_owned() + &SHUFFLE.repeat(times)))
            .map(|at| game.end(&at))
    };
    assert_eq!(
        [end(game, 1), end(game, 2), end(lenient, 2)],
        [Ok(None), Ok(Some(Value::DRAW)), Ok(None)]
    );
    assert!(
        end(game, 3)
            .unwrap_err()
            .to_string()
            .contains("drawn by repetition")
    );
    let played_on = OPENING.replace("White[3]", "Black[7]") + &SHUFFLE.repeat(2) + ";wA1 -wQ";
    assert_eq!(game.show(&game.read(&played_on).unwrap()), played_on);
    assert_eq!(end(lenient, MAX_MOVES / 4 - 1), Ok(None));
    assert_eq!(end(lenient, MAX_MOVES / 4).unwrap_err().code(), 6);
}

#[test]
fn the_editor_places_moves_and_removes_pieces() {
    let game = open("hive:QBP");
    let mut text = String::new();
    assert_eq!(game.edit("", &["wQ"]), Ok(None));
    for (spots, expected) in [
        (&["wQ", "table"][..], "Q w"),
        (&["bQ", "wQ-"], "Qq w"),
        (&["bB1", "wQ"], "(Qb)q w"),
        (&["bB1", r"bQ\"], "Qq/.b w"),
        (&["Change who is to move"], "Qq/.b b"),
        (&["wQ", "wQ"], "q/b b"),
    ] {
        text = game.edit(&text, spots).unwrap().unwrap();
        assert_eq!(text, expected);
    }
    assert!(
        game.edit("QPq w", &["wP", "wP"])
            .unwrap_err()
            .to_string()
            .contains("not one hive")
    );
}
