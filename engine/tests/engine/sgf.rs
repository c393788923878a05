//! Games of Hex as they are saved, linked, typed and pasted, and what is said of broken ones.

mod typed;

use foregone_engine::{Catalog, Error, Result, rules::Record};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

fn read(file: &str) -> Result<Record> {
    Catalog::standard()
        .family_of("hex")?
        .read_record(file)
        .unwrap()
}

fn end(file: &str) -> String {
    read(file).unwrap().position(None).unwrap().into()
}

#[test]
fn each_dialect_gives_its_position() {
    for (file, position) in [
        ("(;FF[4]GM[11]SZ[3];B[b1];W[a3])", ".b./.../w.. b"),
        ("(;GM[11]SZ[3];AB[a2][b3]AW[a1]PL[W])", "w../b../.b. w"),
        ("(;AB[a1:b2]SZ[3];AE[b1]AW[a2])", "b../wb./... b"),
        ("(;GM[11]SZ[3];W[a1])", "w../.../... b"),
        ("(;GM[11]SZ[4:2];B[d2])", "..../...b w"),
        (
            "(;GM[11]SZ[3];B[a1](;W[b2](;B[c3])(;B[c1]))(;W[z9]))",
            "b../.w./..b w",
        ),
        ("(;GM[11]SZ[3];B[b1];W[resign])", ".b./.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[];B[c1])", ".bb/.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-sides])", ".b./.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces])", ".../w../... b"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces];B[b1])", ".b./w../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces];W[a2])", ".b./w../... b"),
        (
            "(;AP[HexGui:0.9.GIT]GM[11]SZ[3];B[b1];W[swap-pieces])",
            ".b./.../... w",
        ),
        (
            "(;AP[HexGui:0.9.GIT]GM[11]SZ[3:2];B[b1];W[swap-pieces])",
            ".b./... w",
        ),
        (
            "(;AP[HexGui:0.10.GIT]GM[11]SZ[3];B[b1];W[swap-pieces])",
            ".../w../... b",
        ),
        (
            "(;AP[HexGui:0.10.GIT]GM[11]SZ[3];B[b1];W[swap-pieces];PL[W])",
            ".../w../... w",
        ),
        (
            "(;FF[4]EV[null]SZ[3]RE[B]SO[http://www.littlegolem.com];W[ba])",
            ".b./.../... w",
        ),
        ("(;GM[11]EV[go.club]KM[0]HA[0]SZ[3];B[ba])", ".b./.../... w"),
        ("(;EV[Club night]RE[B+Resign]SZ[3];B[ba])", ".b./.../... w"),
        (
            "(;FF[4]SZ[3]SO[https://www.littlegolem.net];W[ba];B[ac];W[resign])",
            ".b./.../w.. b",
        ),
        ("(;FF[4]SZ[3];W[ba];B[swap];W[cc])", ".../w../..b w"),
        ("(;GM[11]SZ[3];B[ba];W[ac])", ".b./.../w.. b"),
        ("(;GaMe[11]SiZe[3];AddBlack[a1];White[b1])", "bw./.../... b"),
        (
            "\u{feff}A game:\r\n( ;gm [11] sz[ 3 ]\r\nC[a \\] ;B[a1\\] ) \\\\]; b[B1] )\r\nRegards",
            ".b./.../... w",
        ),
    ] {
        assert_eq!(end(file), position, "{file}");
    }
    assert_eq!(end("(;GM[11])").split('/').count(), 11);
}

#[test]
fn a_ply_is_the_position_before_the_next_move() {
    let record = read("(;GM[11]SZ[2];W[a1];AB[b2];W[b1];B[resign])").unwrap();
    assert_eq!(
        [0, 1, 2].map(|ply| record.position(Some(ply)).unwrap()),
        ["../.. w", "w./.b w", "ww/.b b"]
    );
    assert!(
        record
            .position(Some(3))
            .unwrap_err()
            .to_string()
            .contains("ends at ply 2")
    );
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (file, message) in [
        (
            "(;SZ[3]\r\n;B[a1];W[a1])",
            "line 2, column 9: W 'a1': the cell is occupied",
        ),
        (
            "(;SZ[3];B[d1])",
            "line 1, column 10: B 'd1': it is off the board",
        ),
        (
            "(;SZ[3];AB[a1][a4])",
            "column 15: AB 'a4': it is not a cell of the board",
        ),
        ("(;SZ[3];B[a1]W[a2])", "only one move"),
        ("(;SZ[20])", "from 1 to 19"),
        ("(;SZ[x])", "a size is a number"),
        ("(;SZ[3]SZ[4])", "twice"),
        ("(;GM[1])", "not Hex"),
        ("(;PL[red])", "not a player"),
        (
            "(;SZ[3];B[a1];W[b1];B[swap-sides])",
            "must answer the first stone",
        ),
        ("(;SZ[3:2];B[a1];W[swap-pieces])", "square board"),
        (
            "(;SZ[3]\n(;B[a1]",
            "line 2, column 1: the file ends before this '(' is closed",
        ),
        ("(;SZ[3];B[a1", "column 10: this '[' is never closed"),
        ("(;SZ[3];B;W[a1])", "'B' has no value"),
        ("(;SZ[3];B[a1]é)", "column 14: 'é' is out of place"),
        ("(;SZ[3];B[a1]);W[a2])", "more of it follows"),
        ("(;SZ[3])\n(;SZ[4])", "line 2: a second game"),
        (";B[a1]", "starts with '(;'"),
    ] {
        assert!(
            matches!(read(file), Err(Error::Input(found)) if found.contains(message)),
            "{file}: {:?}",
            read(file)
        );
    }
}

#[test]
fn another_game_is_refused_with_what_tells_it() {
    for (file, sign) in [
        ("(;GM[27]VV[1]P0[id \"one\"])", "GM '27'"),
        (
            "(;FF[4]EV[go9.ch.1.1.1]KM[6.5]SZ[9];B[ee])",
            "EV 'go9.ch.1.1.1'",
        ),
        (
            "(;FF[4]EV[havannah.in.size4.4]SZ[4]SO[http://www.littlegolem.com];W[b1])",
            "EV 'havannah",
        ),
        (
            "(;FF[4]EV[twixt]SZ[12]SO[https://www.littlegolem.net];b[kg])",
            "EV 'twixt'",
        ),
        ("(;EV[European Go Congress]SZ[7];B[cc])", "EV 'European"),
        ("(;FF[CONHEX]SZ[5];B[c3])", "FF 'CONHEX'"),
        ("(;SZ[7]KM[0];W[cc])", "KM '0'"),
        ("(;SZ[7]HA[2]AB[cc][ee];W[dd])", "HA '2'"),
        ("(;SZ[7]RU[Japanese];B[cc])", "RU 'Japanese'"),
        ("(;SZ[7]RE[W+3.5];B[cc])", "RE 'W+3.5'"),
        ("(;SZ[7];B[cc];R[dd])", "R 'dd'"),
        ("(;SZ[19];B[pd];W[dp])", "B 'pd'"),
        (
            "(;EV[null]SZ[15]SO[https://www.littlegolem.net];B[hh])",
            "B 'hh'",
        ),
    ] {
        let message = read(file).unwrap_err().to_string();
        assert!(
            message.contains(sign) && message.contains("not Hex"),
            "{file}: {message}"
        );
    }
}

#[test]
fn a_name_from_little_golem_is_not_escaped() {
    let hex = *Catalog::standard().family_of("hex").unwrap();
    for name in [
        "Smile;]",
        "slash\\",
        "\\o/",
        "[club] Ann",
        "[AB]Ann",
        "a]b",
        ":])",
        "]",
        "]]",
        "x[1]",
        "(;-)",
        "",
    ] {
        for players in [
            format!("PB[{name}]PW[B]"),
            format!("PB[A]PW[{name}]"),
            format!("PB[{name}]\nPW[{name}]\n"),
        ] {
            let game = format!(
                "(;FF[4]EV[null]{players}SZ[3]SO[https://www.littlegolem.net];W[cb];B[bc])"
            );
            assert_eq!(end(&game), ".../..b/.w. b", "{game}");
            assert_eq!(hex.saved_games(&game.repeat(2)).unwrap().len(), 2, "{game}");
        }
    }
    assert_eq!(end("(;GM[11]PB[a\\]SZ[5\\]]SZ[2])"), "../.. b");
}

#[test]
fn each_game_of_a_collection_stands_alone() {
    let file = "Games:\r\n(;SZ[2]PB[A]PW[B\nC]EV[Cup];B[a1](;W[b1])(;W[b2]))\r\n\
                (;GM[1])(;SZ[2];B[c1])\r\n\r\n(;SZ[1])(;B[";
    let games = Catalog::standard()
        .family_of("hex")
        .unwrap()
        .saved_games(file)
        .unwrap();
    let ends = games.iter().map(|game| match game.read() {
        Ok(record) => record.position(None).unwrap().to_owned(),
        Err(error) => error.to_string().split(':').next().unwrap().to_owned(),
    });
    let expected = [
        "bw/.. b",
        "line 4, column 5",
        "line 4, column 18",
        ". b",
        "line 6, column 12",
    ];
    assert_eq!(ends.collect::<Vec<_>>(), expected);
    assert_eq!(
        games.iter().map(|game| game.line).collect::<Vec<_>>(),
        [2, 4, 4, 6, 6]
    );
    assert_eq!(
        games.iter().map(|game| game.is_foreign).collect::<Vec<_>>(),
        [false, true, false, false, false]
    );
    assert_eq!(games[0].title.as_deref(), Some("A v B C, Cup"));
}

#[test]
fn the_limits_hold() {
    let nested = |depth: usize| "(;".repeat(depth) + &")".repeat(depth);
    assert!(read(&nested(1_000)).is_ok());
    assert!(matches!(
        read(&"(;)".repeat(100_001)),
        Err(error) if error.code() == 6
    ));
    for file in [
        nested(1_001),
        format!("(;C[{}])", "x".repeat(16 << 20)),
        format!("(;SZ[19]{})", ";B[]".repeat(50_000)),
    ] {
        assert!(read(&file).is_err_and(|error| error.code() == 6));
    }
}

#[test]
fn a_mangled_file_is_read_or_refused_with_its_place() {
    let whole =
        "(;AP[HexGui:0.9]SZ[4:4]C[é\\]];AB[a1:a2]PL[W];W[cc](;B[swap-pieces];W[d4])(;B[b2]))";
    let whole: Vec<char> = whole.chars().collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5_000 {
        let mut file = whole.clone();
        for _ in 0..random.random_range(1..4) {
            file[random.random_range(0..whole.len())] = whole[random.random_range(0..whole.len())];
        }
        let file: String = file.into_iter().collect();
        if let Err(error) = read(&file) {
            assert!(error.to_string().starts_with("line 1"), "{file}");
        }
    }
}
