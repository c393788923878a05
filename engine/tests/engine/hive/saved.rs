//! Games as other programs save them.

use std::collections::BTreeMap;

use foregone_engine::rules::Notation;
use rand::{RngExt, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{hive, random_game};
use crate::common::{open, random};

const GAME: &str = r"Base+P;InProgress;White[3];wS1;bP wS1-;wQ \wS1;bQ bP\";
const PGN: &str =
    "[GameType \"Base+P\"]\n[White \"one\"]\n\n1. wS1\n2. bP wS1-\n3. wQ \\wS1\n4. bQ bP\\\n";
const SGF: &str = concat!(
    r#"(;GM[27]VV[1]SU[Hive-P 2 0 101]GN[first]P0[id "one"];P0[0 Start P0]"#,
    "\n;P0[1 Move W wS1 N 13 .]TM[5];P0[2 Done ];P1[3 movedone B bP1 O 13 wS1-]",
    "\n;P0[4 pick w 0 Q];P0[5 dropb q M 13 -wS1];P0[6 pickb M 13 q]",
    r";P0[7 dropb q N 14 \\wS1];P0[8 done]",
    "\n;P1[9 offerdraw];P1[10 done];P0[11 declinedraw];P0[12 done]",
    r";P-1[Pop P0\[0 Start P0\]]",
    "\n",
    r";P1[13 dropb bQ O 12 bP\\];P1[14 done];P0[15 dropb wA1 M 13 -wS1]",
    ";P0[16 reset];P0[17 resign];P0[18 done]",
    "\n;P0[time 0:01:02])",
);

fn read(text: &str) -> Result<String, String> {
    hive("")
        .read(text)
        .map(|at| hive("").show(&at))
        .map_err(|error| error.to_string())
}

#[test]
fn a_saved_game_is_its_main_line() {
    for saved in [
        format!("# Club night\n\n{GAME}"),
        PGN.into(),
        PGN.replace('\n', "\r"),
        PGN.replace('\n', " "),
        PGN.to_lowercase(),
        format!("Club night (round 2)\n\n{PGN}\nWhiteWins\n"),
        PGN.replace("one", r#"a "[b]" (;\"#),
        PGN.replace("\n\n", "\n{A quiet (; game,\nwith [Event \"x\"] in it}\n") + "{done} 1/2-1/2",
        PGN.replace("wS1-", "wS1-!? $1 (2. bA1 wS1- {)} (2. bG1 wS1/))"),
        PGN.replace("1. wS1", "1.wS1 ."),
        SGF.into(),
        SGF.replace(';', "\r\n; "),
        format!("Sent on Monday (late)\n{SGF}\nRegards"),
        SGF.replace(";P1[13", "(;P1[13") + "(;P1[13 pass]))",
        SGF.replace(";P0[2 Done ]", ""),
        format!("{SGF}\n{SGF}"),
    ] {
        assert_eq!(read(&saved).as_deref(), Ok(GAME), "{saved}");
    }
    assert_eq!(
        read("[Event \"\"]\n1. wA1").as_deref(),
        Ok("Base;InProgress;Black[1];wA1")
    );
    assert_eq!(open("hive:QPS").record(SGF).unwrap().turns().len(), 4);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let unnamed = SGF.replace("GN[first]", "");
    for (saved, cause) in [
        (PGN.repeat(2), "several games"),
        (format!("[GameType \"Base\"]\n\n{PGN}"), "several games"),
        (format!("1. wA1\n{PGN}"), "several games"),
        (format!("{PGN}Draw\n1. wA1"), "several games"),
        (format!("{GAME}\n{GAME}"), "several games"),
        (unnamed.repeat(2), "several games"),
        (SGF.to_owned() + &SGF.replace("bQ", "bA1"), "several games"),
        (PGN.replace("Base+P", "Chess"), "not a game type"),
        (PGN.replace("one\"]", "one"), "the tag 'White' does not end"),
        (format!("{PGN}{{ oops"), "never closed"),
        (format!("{PGN}{}", "(".repeat(100_000)), "never closed"),
        (PGN.replace("1. wS1", "1. wQ"), "hive+queen-first"),
        ("(;GM[11]SZ[3];B[a1])".into(), "another game's SGF"),
        ("(;SZ[3])".into(), "not Boardspace's Hive"),
        (
            SGF.replace("Hive-P", "Hive-Ultimate"),
            "must be hive, or hive-",
        ),
        (
            SGF.replace("16 reset", "16 edit"),
            "line 5: '16 edit': it is not a step",
        ),
        (SGF.replace(r"bP\\]", r"bP\]"), "it is not a step"),
        (SGF.replace("O 12", "12 O"), "a column and a row"),
        (SGF.replace("02])", "02]"), "the file ends before"),
        (SGF.replace(";P1[13", ");P1[13"), "more of it follows"),
    ] {
        let error = read(&saved).unwrap_err();
        assert!(error.contains(cause), "{saved:.300}: {error}");
    }
}

#[test]
fn a_saved_game_is_read_past_a_repetition() {
    let saved = PGN.to_owned() + &"wQ -wS1\nbQ bP-\nwQ \\wS1\nbQ bP\\\n".repeat(2) + "wA1 -wQ";
    let shown = read(&saved).unwrap();
    assert!(shown.starts_with("Base+P;InProgress;Black[7];"), "{shown}");
    assert_eq!(read(&shown), Ok(shown));
}

/// The same game with like pieces under each other's numbers.
fn renumbered(moves: &str, random: &mut ChaCha8Rng) -> String {
    let mut moves = moves.to_owned();
    for side in ['w', 'b'] {
        for (bug, count) in [('S', 2), ('B', 2), ('G', 3), ('A', 3)] {
            let mut numbers: Vec<_> = (1..=count).collect();
            numbers.shuffle(random);
            for (old, new) in (1..).zip(numbers) {
                moves = moves.replace(&format!("{side}{bug}{old}"), &format!("{side}{bug}#{new}"));
            }
        }
    }
    moves.replace('#', "")
}

/// The moves as Boardspace logs them. Half of the cells have only their coordinates.
fn as_sgf(moves: &str, random: &mut ChaCha8Rng) -> String {
    let mut sgf = String::from("(;GM[27]SU[hive-plm]");
    let mut cells = BTreeMap::<&str, (u8, i32)>::new();
    for (ply, mv) in moves.split(';').enumerate() {
        if mv != "pass" {
            let (piece, place) = mv.split_once(' ').unwrap_or((mv, "."));
            let mark = ['-', '/', '\\'];
            let (column, row) = cells
                .get(place.trim_matches(mark))
                .copied()
                .unwrap_or((b'N', 13));
            let (column, row) = match place.as_bytes() {
                [b'-', ..] => (column - 1, row),
                [b'/', ..] => (column - 1, row - 1),
                [b'\\', ..] => (column, row + 1),
                [.., b'-'] => (column + 1, row),
                [.., b'/'] => (column + 1, row + 1),
                [.., b'\\'] => (column, row - 1),
                _ => (column, row),
            };
            cells.insert(piece, (column, row));
            let place = if random.random() {
                ".".into()
            } else {
                place.replace('\\', r"\\")
            };
            sgf += &format!(
                ";P{}[1 dropb {piece} {} {row} {place}]",
                ply % 2,
                char::from(column)
            );
        }
        sgf += &format!(";P{}[2 done]", ply % 2);
    }
    sgf + ")"
}

#[test]
fn random_games_read_back_however_their_pieces_are_numbered() {
    let game = hive("");
    let mut random = random(8);
    for _ in 0..12 {
        let end = random_game(game, &mut random).take(70).last().unwrap();
        let shown = game.show(&end);
        let moves = renumbered(shown.split_once("];").unwrap().1, &mut random);
        assert_eq!(
            read(&format!(
                "[GameType \"Base+MLP\"]\n{}",
                moves.replace(';', "\n")
            )),
            Ok(shown)
        );
        let logged = game.read(&as_sgf(&moves, &mut random)).unwrap();
        assert_eq!(game.show_board(&logged), game.show_board(&end));
    }
}

#[test]
fn one_move_alone_keeps_to_the_protocol() {
    let game = hive("");
    let position = "Base;BQq w";
    for (loose, strict, cause) in [
        ("wB1 -bQ", "wB1 wQ", "with no mark"),
        ("wA3 -wB1", "wA1 -wB1", "comes into play"),
    ] {
        assert_eq!(
            read(&format!("{position};{loose}")),
            Ok(format!("{position};{strict}"))
        );
        let error = game
            .read_move(&game.read(position).unwrap(), loose)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(
        read("wG2;bA1 wG1-")
            .unwrap_err()
            .contains("wG1 is not in play")
    );
}
