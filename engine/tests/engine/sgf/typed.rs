//! Hex outside SGF: typed games, links and pasted boards.

use foregone_engine::{
    Catalog, Error, Result,
    games::hex::Hex,
    rules::{Game, Notation},
};
use rand::{RngExt, seq::IndexedRandom};

use crate::common::{playout, random};

fn read(game: &str, position: &str) -> Result<String> {
    Ok(Catalog::standard()
        .open_for(game, Some(position))?
        .view(position)?
        .position)
}

#[test]
fn a_typed_game_is_the_same_as_its_sgf() {
    let hex = Hex::<1>::new(3, 3, false).unwrap();
    for (typed, nodes) in [
        ("b1 swap c3", "B[b1];W[swap];B[c3]"),
        ("1. B1 2. Swap-Pieces 3. C3", "B[b1];W[swap-pieces];B[c3]"),
        ("b1swapc3", "B[b1];W[swap];B[c3]"),
        ("b1 swap-sides c3", "B[b1];W[swap-sides];W[c3]"),
        ("b1 pass c3 PASS", "B[b1];W[];B[c3];W[pass]"),
        ("b1b2b3 resign", "B[b1];W[b2];B[b3];W[resign]"),
        (
            "a1b1a2b2a3 forfeit",
            "B[a1];W[b1];B[a2];W[b2];B[a3];W[forfeit]",
        ),
        ("#3,b1:Sc3:p:rw", "B[b1];W[swap-sides];W[c3];B[];W[resign]"),
    ] {
        let saved = super::read(&format!("(;GM[11]SZ[3];{nodes})")).unwrap();
        let record = hex.record(typed).unwrap();
        assert_eq!(
            hex.show(&hex.read(typed).unwrap()),
            saved.position(None).unwrap(),
            "{typed}"
        );
        for ply in 0..=saved.turns().len() {
            assert_eq!(
                record.position(Some(ply)),
                saved.position(Some(ply)),
                "{typed} at {ply}"
            );
        }
    }
}

#[test]
fn a_link_gives_the_position_that_its_page_shows() {
    for (link, position) in [
        ("https://hexworld.org/board/#3,b1c3", ".b./.../..w b"),
        (
            "https://hexworld.org/board/#3r9mnc1,b1:sc3:fw",
            ".../w../..b w",
        ),
        ("<https://hexworld.org/board/#3c1,b1,c3a1>", ".b./.../... w"),
        ("hexworld.org/board/#3,,b1", ".../.../... b"),
        ("https://hexworld.org/board/#3x2", ".../... b"),
        ("https://hexworld.org/board/%233%2Cb1%3As", ".../w../... b"),
        ("https://playhex.org/hexplorer#3r9c1,b1:p", ".b./.../... b"),
        ("http://www.trmph.com/hex/board#3,b1c3 a1", "bb./.../..w w"),
        ("www.trmph.com/hex/board#3,b1b1c3", ".w./.../..b w"),
        ("#3,b1b1", ".w./.../... b"),
    ] {
        assert_eq!(read("hex", link).as_deref(), Ok(position), "{link}");
        assert_eq!(
            super::end(&format!("My game (lost)\r\n{link}\r\n")),
            position,
            "{link}"
        );
    }
}

#[test]
fn no_link_or_move_of_a_list_is_passed_over() {
    let file = "Round 1, from trmph.com\n- [Final](https://www.trmph.com/hex/board#2,a1).\nb2\nA v B: hexworld.org/board/#2,b1";
    let games = Catalog::standard()
        .family_of("hex")
        .unwrap()
        .saved_games(file)
        .unwrap();
    let found = games.iter().map(|game| {
        let end = game
            .read()
            .map(|record| record.position(None).unwrap().to_owned());
        format!(
            "{} {:?} {}",
            game.line,
            game.title,
            end.unwrap_or_else(|error| error.to_string())
        )
    });
    let expected = [
        "2 Some(\"Final\") b./.. w",
        "3 None line 3: moves must follow a link, on its line",
        "4 Some(\"A v B\") .b/.. w",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_board_is_read_however_it_is_laid_out() {
    for board in [
        "..b\n.w.\n...\nb",
        "..b\r\n\r\n  .w.\r\n    ... B\r\n",
        "..b|.w.|... b",
        "|..b|.w.|...| black",
        "..b / .w. / ... b",
        "..b/\n.w./\n... b",
        "..b .w. ... b",
        "..b,.w.,...,b",
        ". . b\n . w .\n  . . . b",
        ". . b | . w . | . . . Black to move",
        ". . b; . w .; . . .; b",
        ".,.,b\n.,w,.\n.,.,.\nb,,",
        ".\t.\tb\n.\tw\t.\n.\t.\t.\nblack",
        "+---+---+---+\n|   |   | b |\n+---+---+---+\n|   | w |   |\n+---+---+---+\n|   |   |   |\n+---+---+---+\nb",
        "|   | a | b | c |\n|---|---|---|---|\n| 1 | . | . | B |\n| 2 | . | W | . |\n| 3 | . | . | . |\n\nBlack to play.",
        "  a  b  c\n 1\\.  .  B\\1\n  2\\.  W  .\\2\n   3\\.  .  .\\3\n      a  b  c\nb",
        "Puzzle 3\n\n```\n..b\n.w.\n...\n```\nb",
        "..b\n...\n...\nw b2",
    ] {
        for game in ["hex", "hex:3"] {
            assert_eq!(read(game, board).as_deref(), Ok("..b/.w./... b"), "{board}");
        }
    }
    assert_eq!(read("hex", "b w\n. .\nb").as_deref(), Ok("bw/.. b"));
    assert_eq!(read("hex", "..w\nw\na1").as_deref(), Ok("w.w b"));
    assert_eq!(
        read("hex", ".../.../... w ... a1").as_deref(),
        Ok("w../.../... b")
    );
}

#[test]
fn every_picture_and_every_run_of_moves_reads_back() {
    let mut random = random(2);
    for _ in 0..40 {
        let hex = Hex::<6>::new(
            random.random_range(1..=19),
            random.random_range(1..=19),
            false,
        )
        .unwrap();
        let positions = playout(&hex, hex.start().unwrap(), &mut random);
        let at = positions.choose(&mut random).unwrap();
        let picture = hex.draw(at);
        for pasted in [
            format!("{picture}\n{}", hex.mover(at)),
            format!(
                "{picture}\n\n{} {}\n{} to move: a1 (a best move)",
                hex.name(),
                hex.show(at),
                hex.mover(at)
            ),
        ] {
            assert_eq!(read("hex", &pasted), Ok(hex.show(at)), "{pasted}");
        }
        let mut at = hex.start().unwrap();
        let mut run = String::new();
        while let Some(&cell) = hex.legal_moves(&at).choose(&mut random) {
            run += &hex.show_move(&at, cell);
            at = hex.play(&at, cell).next;
        }
        assert_eq!(hex.read(&run), Ok(at), "{run}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    for (game, position, cause) in [
        ("hex:3", "a1b1a1", "move 3, 'a1': the cell is occupied"),
        (
            "hex:3",
            "a1 b1 swap",
            "move 3, 'swap': a swap must answer the first stone",
        ),
        ("hex:2x3", "a1 swap", "square board"),
        ("hex:1", "a1 pass", "already over"),
        (
            "hex:4",
            "https://hexworld.org/board/#3,a1",
            "a board of 3x3, not hex:4x4",
        ),
        ("hex", "https://hexworld.org/board/#3,a1a1", "occupied"),
        ("hex", "https://hexworld.org/board/#3,a1:q", "':q'"),
        ("hex", "https://hexworld.org/board/#3a1b1", "for a size"),
        ("hex", "https://hexworld.org/board/#27,a1", "from 1 to 19"),
        (
            "hex",
            "https://playhex.org/games/00000000-0000-4000-8000-000000000000",
            "save the game as SGF",
        ),
        (
            "hex",
            "https://trmph.com/havannah/board#4,a1",
            "no moves of Hex",
        ),
        ("hex", "..b\n.w.\n...", "player to move"),
        ("hex", "..b\n.w\n...\nb", "row 2 has 2 cells"),
        ("hex", "..b\n.w.\n.x.\nb", "'.x.'"),
        ("hex:3", ".x.\n.w.\n...\nb", "'.x.'"),
        ("hex", ". . .\n. . . b\n. . .", "is row 2 too long"),
        ("hex", "2 . .\n1 . b\nw", "row 1 is numbered 2"),
        ("hex", "1 . .\n2 . B\n\nhex:2x2 ../.. b", "differ"),
    ] {
        let found = read(game, position);
        assert!(
            matches!(&found, Err(Error::Input(message)) if message.contains(cause)),
            "{position}: {found:?}"
        );
    }
}

#[test]
fn mangled_text_is_refused_or_reads_back() {
    let mut random = random(3);
    let pieces: Vec<char> = "é\u{a0}\n |/\\.b1#,:%x".chars().collect();
    for whole in [
        "trmph.com/hex/board#3c1,b1b1:pc3,a1",
        " |a|b|\n1|.| |1\n2|W|.|\nb to move a1",
        "..\n.b\nhex:2 ../.b w",
    ] {
        for _ in 0..500 {
            let mut text: Vec<char> = whole.chars().collect();
            for _ in 0..random.random_range(1..4) {
                text.insert(
                    random.random_range(0..text.len()),
                    *pieces.choose(&mut random).unwrap(),
                );
                text.remove(random.random_range(0..text.len()));
            }
            if let Ok(position) = read("hex", &String::from_iter(text)) {
                assert_eq!(read("hex", &position), Ok(position));
            }
        }
    }
}
