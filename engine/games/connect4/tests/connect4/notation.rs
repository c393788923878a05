//! Positions as people type, paste and click them.

use foregone_core::rules::Notation;

use crate::common::game;

#[test]
fn moves_are_read_however_they_are_typed() {
    let game = game(6, 7);
    let expected = game.read("......./......./......./......./...y.../..yrr.. r");
    assert!(expected.is_ok());
    for typed in [
        "4 4 5 3",
        "4453",
        "445 3",
        "start 4453",
        "\u{feff}4,4,5,3\r\n",
        "[4, 4, 5, 3]",
        "\"4453\"",
        "4-4-5-3",
        "1. 4 4 2. 5 3",
        "d d e c",
        "1.D1 d2 2.e1 c1",
        "......./......./......./......./...y.../...r... red 53",
    ] {
        assert_eq!(game.read(typed), expected, "{typed}");
    }
}

#[test]
fn boards_are_read_however_they_are_pasted() {
    let game = game(3, 4);
    let expected = game.read("2 2 1").unwrap();
    let drawn = game.draw(&expected);
    for pasted in [
        "..../.y../rr.. y",
        "..../.O../XX.. o",
        "....\r\n.y..\r\nrr..\r\nYellow to move",
        "| | | | |\n| |O| | |\n|X|X| | |\n+-------+\n 1 2 3 4\nsecond",
        "My game\n3 . . . .\n2 . Y . .\n1 R R . .\n  a b c d\ny",
        "⚪⚪⚪⚪\n⚪🟡⚪⚪\n🔴🔴⚪⚪\nyellow",
        "....\n....\n.r..\ny 2 1",
        "....\n....\n....\nr\n2 2 1",
        &format!("{drawn}\ny"),
        &format!("{drawn}\n\nconnect4:3x4 ..../.y../rr.. y\nyellow to move: 1 2 3 4"),
    ] {
        assert_eq!(game.read(pasted), Ok(expected), "{pasted}");
    }
}

#[test]
fn bad_input_is_told_its_cause() {
    for (rows, columns, typed, cause) in [
        (6, 7, "448", "move 3, '8': it is not a column from 1 to 7"),
        (6, 7, "0 1", "not a column from 1"),
        (6, 7, "4453 -3", "move 5, '-3'"),
        (6, 7, "4444444", "move 7, '4': the column is full"),
        (6, 7, "d2", "falls to d1"),
        (6, 7, "44556677", "move 8, '7': the game is already over"),
        (6, 10, "4453", "put a space between moves"),
        (
            6,
            7,
            "..../..../.r.. y",
            "it is of connect4:3x4, not connect4:6x7",
        ),
        (
            2,
            4,
            ".r../.... y",
            "column 2 has a disc above an empty cell",
        ),
        (2, 4, "yyyy/rrrr r", "both sides have four"),
        (2, 4, "..../.r..", "the player to move, r or y"),
        (2, 4, "....\n.r..\n1 2 3 4", "the player to move, r or y"),
        (2, 4, "..../.b.. r", "none of"),
    ] {
        let error = game(rows, columns).read(typed).unwrap_err().to_string();
        assert!(error.contains(cause), "{typed}: {error}");
    }
    let wide = game(2, 10);
    assert_eq!(
        wide.show(&wide.read("10 1").unwrap()),
        "........../y........r r"
    );
}

#[test]
fn the_editor_does_what_it_says() {
    let game = game(3, 2).entry().erase();
    for (position, spot, edited) in [
        ("../../.. r", "b3", "../../.r r"),
        ("../.r/.r r", "b1", "../.r/.y r"),
        ("../.r/.y r", "b1", "../../.r r"),
        ("../../.r r", "Change who is to move", "../../.r y"),
    ] {
        assert_eq!(game.edit(position, &[spot]), Ok(Some(edited.into())));
    }
}
