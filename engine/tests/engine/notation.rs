//! Whatever is printed reads back, typed text gives the clean answer, and bad text names its fault.

mod pasted;

use foregone_engine::{
    Catalog, Detail, Error,
    games::{
        bridge::Bridge,
        hex::Hex,
        pawns::{Pawns, Strip},
    },
    rules::{MAX_POSITION_BYTES, Notation},
};

use crate::common::{Scratch, playout, random};

fn reads_back<
    G: Notation<Position: PartialEq + std::fmt::Debug, Move: PartialEq + std::fmt::Debug>,
>(
    game: G,
    first: &str,
) {
    for at in (0..5).flat_map(|seed| playout(&game, game.read(first).unwrap(), &mut random(seed))) {
        assert_eq!(game.read(&game.show(&at)).unwrap(), at);
        for mv in game.legal_moves(&at) {
            assert_eq!(game.read_move(&at, &game.show_move(&at, mv)).unwrap(), mv);
        }
    }
}

#[test]
fn positions_and_moves_read_back() {
    reads_back(Hex::<1>::new(1, 3, false).unwrap(), "");
    reads_back(Hex::<1>::new(8, 8, false).unwrap(), "");
    reads_back(Hex::<6>::new(19, 19, true).unwrap(), "");
    reads_back(Pawns::<u64>::new(4, 7).unwrap(), "");
    reads_back(Pawns::<u128>::new(12, 10).unwrap(), "");
    reads_back(Pawns::<u128>::new(4, 26).unwrap(), "");
    reads_back(Strip::new(700).unwrap(), "");
    for deal in [
        "EWWEEW e",
        "KT9 AQ2 w",
        "128,3,1 40,4,2 e",
        "3, 7, w",
        "- - w",
        &format!("{} w", "EW".repeat(64)),
    ] {
        reads_back(Bridge::new(64, false).unwrap(), deal);
    }
}

#[test]
fn typed_text_gives_the_clean_answer() {
    let scratch = Scratch::new();
    let cases: [(&str, &str, &[&str]); 7] = [
        (
            "hex:3",
            "b2 a1 c3",
            &[
                "B2, A1, C3",
                "1. b2 a1 2. c3",
                "1.b2\r\n1...a1\r\n2) c3\r\n",
                " start\tb2  a1,c3 ",
                "W../.B./... B c3",
            ],
        ),
        ("hex:3", "", &["start", " START ", ".../.../... black"]),
        (
            "pawns:3",
            "b1b2 a3b2",
            &[
                "b2 axb2",
                "1. B2 AXB2",
                "b1-b2, a3xb2",
                "ppp/.P./P.P B a3b2",
                "1pp/1p1/P1P w",
            ],
        ),
        (
            "pawns:12",
            "",
            &[
                "pppppppppppp/12/PPPPPPPPPPPP w",
                "pppppppppppp/....8/PPPPPPPPPPPP white",
            ],
        ),
        (
            "bridge:3",
            "KJT AQ2 w T",
            &[
                "jk10 2qa W 10",
                "K,J,T A,Q,2 west, t",
                "KJT  AQ2 w 1. T\r\n",
            ],
        ),
        (
            "bridge:3",
            "5,4,2 6,3,1 w 5",
            &["2,4,5 1,3,6 W 5", "5, 4, 2 6, 3, 1 w 5"],
        ),
        ("bridge:3", "EWEW e", &["ewew E", "EWEW, east"]),
    ];
    for (game, clean, typed) in cases {
        let book = scratch.book(game, "");
        let answer =
            |position| serde_json::to_value(book.lookup(position, Detail::Line).unwrap()).unwrap();
        for typed in typed.iter() {
            assert_eq!(answer(typed), answer(clean), "{typed:?}");
        }
    }
}

#[test]
fn names_give_their_games() {
    let catalog = Catalog::standard();
    let name = |name, position| catalog.open_for(name, position).unwrap().name().to_string();
    assert_eq!(name(" HEX:5X6+Misere\r", None), "hex:5x6+misere");
    assert_eq!(name("hex", Some("..b/.w. b")), "hex:2x3");
    assert_eq!(name("pawns", Some("pp/2/2/PP w a2")), "pawns:4x2");
    assert_eq!(name("bridge", Some("KJ AQ w")), "bridge:2");
    let all: Vec<_> = catalog
        .open_all("pawns:4x2..4")
        .unwrap()
        .iter()
        .map(|game| game.name().to_string())
        .collect();
    assert_eq!(all, ["pawns:4x2", "pawns:4x3", "pawns:4x4"]);
}

fn attempt(game: &str, position: &str) -> foregone_engine::Result<String> {
    Catalog::standard()
        .open_for(game, Some(position))?
        .book(Vec::new())?
        .draw(position)
}

#[test]
fn bad_input_names_its_cause() {
    let cases = [
        ("chess", "", "no game 'chess'"),
        ("hex", "c3", "needs a size"),
        ("hex:0", "", "not a size"),
        ("hex:five", "", "not a size"),
        ("hex:20", "", "from 1 to 19"),
        ("hex:99999999999999999999999", "", "from 1 to 19"),
        ("hex:3+swap", "", "no variant 'swap'"),
        ("hex:3", "b2 b2", "move 2, 'b2': the cell is occupied"),
        ("hex:3", "d1", "off the board"),
        ("hex:3", "b", "row"),
        ("hex:3", "b2x", "not a cell"),
        ("hex:2", "a1 b1 a2 b2", "already over"),
        ("hex:3", ".../.../...", "player to move"),
        ("hex:3", ".../../... b", "row 2 has 2 cells"),
        ("hex:3", ".../.x./... b", "'x'"),
        ("pawns:3+kings", "", "it has +chess"),
        ("pawns:2x3", "", "at least 3 ranks"),
        ("pawns:70000", "", "65536 files"),
        ("pawns:3", "a1b2", "not legal"),
        ("pawns:3", "a3a2", "white has no pawn on a3"),
        ("pawns:3", "ppp/4/PPP w", "rank 2 has 4 squares"),
        ("pawns:3", "pp/2/PP w", "3x2"),
        ("pawns:3", "P2/3/2p w", "both sides"),
        ("pawns:3", "ppp/99999999999/PPP w", "65536 files"),
        ("pawns:any", "a1a2", "no start"),
        ("bridge:3", "", "no start"),
        ("bridge:65", "", "1 to 64"),
        ("bridge:3", "KJ AK w", "dealt twice"),
        ("bridge:3", "KJ A w", "West has 2 cards and East 1"),
        ("bridge:3", "KX AQ w", "'X' is not a card"),
        ("bridge:3", "KJ AQ", "player to move"),
        ("bridge:3", "KJ AQ w A", "does not hold"),
        ("bridge:1", "EWEW w", "at most 1"),
    ];
    for (game, position, cause) in cases {
        assert!(
            matches!(attempt(game, position), Err(Error::Input(message)) if message.contains(cause)),
            "{game} {position}: {:?}",
            attempt(game, position)
        );
    }
    assert!(matches!(
        attempt("hex:3", &" ".repeat(MAX_POSITION_BYTES + 1)),
        Err(Error::Refused(_))
    ));
}
