//! Saved games of Hex, in each dialect, and what is said of broken ones.

use foregone_engine::{Catalog, Error, Result, rules::Record};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

fn read(file: &str) -> Result<Record> {
    Catalog::standard().family_of("hex")?.read_record(file).unwrap()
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
        ("(;GM[11]SZ[3];B[a1](;W[b2](;B[c3])(;B[c1]))(;W[z9]))", "b../.w./..b w"),
        ("(;GM[11]SZ[3];B[b1];W[resign])", ".b./.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[];B[c1])", ".bb/.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-sides])", ".b./.../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces])", ".../w../... b"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces];B[b1])", ".b./w../... w"),
        ("(;GM[11]SZ[3];B[b1];W[swap-pieces];W[a2])", ".b./w../... b"),
        ("(;AP[HexGui:0.9.GIT]GM[11]SZ[3];B[b1];W[swap-pieces])", ".b./.../... w"),
        ("(;AP[HexGui:0.10.GIT]GM[11]SZ[3];B[b1];W[swap-pieces])", ".../w../... b"),
        ("(;FF[4]SZ[3]SO[https://www.littlegolem.net];W[ba];B[ac];W[resign])", ".b./.../w.. b"),
        ("(;FF[4]SZ[3];W[ba];B[swap];W[cc])", ".../w../..b w"),
        ("(;GM[11]SZ[3];B[ba];W[ac])", ".b./.../w.. b"),
        ("(;GaMe[11]SiZe[3];AddBlack[a1];White[b1])", "bw./.../... b"),
        ("\u{feff}A game:\r\n( ;gm [11] sz[ 3 ]\r\nC[a \\] ;B[a1\\] ) \\\\]; b[B1] )\r\nRegards", ".b./.../... w"),
    ] {
        assert_eq!(end(file), position, "{file}");
    }
    assert_eq!(end("(;GM[11])").split('/').count(), 11);
}

#[test]
fn a_ply_is_the_position_before_the_next_move() {
    let record = read("(;GM[11]SZ[2];W[a1];AB[b2];W[b1];B[resign])").unwrap();
    assert_eq!([0, 1, 2].map(|ply| record.position(Some(ply)).unwrap()), ["../.. w", "w./.b w", "ww/.b b"]);
    assert!(record.position(Some(3)).unwrap_err().to_string().contains("ends at ply 2"));
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (file, message) in [
        ("(;SZ[3]\r\n;B[a1];W[a1])", "line 2, column 9: W 'a1': the cell is occupied"),
        ("(;SZ[3];B[d1])", "line 1, column 10: B 'd1': it is off the board"),
        ("(;SZ[3];AB[a1][a4])", "column 15: AB 'a4': it is not a cell of the board"),
        ("(;SZ[3];B[a1]W[a2])", "only one move"),
        ("(;SZ[20])", "from 1 to 19"),
        ("(;SZ[x])", "a size is a number"),
        ("(;SZ[3]SZ[4])", "twice"),
        ("(;GM[1])", "not Hex"),
        ("(;PL[red])", "not a player"),
        ("(;SZ[3];B[a1];W[b1];B[swap-sides])", "must answer the first stone"),
        ("(;SZ[3:2];B[a1];W[swap-pieces])", "square board"),
        ("(;SZ[3]\n(;B[a1]", "line 2, column 1: the file ends before this '(' is closed"),
        ("(;SZ[3];B[a1", "column 10: this '[' is never closed"),
        ("(;SZ[3];B;W[a1])", "'B' has no value"),
        ("(;SZ[3];B[a1]é)", "column 14: 'é' is out of place"),
        ("(;SZ[3];B[a1]);W[a2])", "more of it follows"),
        ("(;SZ[3])\n(;SZ[4])", "line 2, column 1: a second game"),
        (";B[a1]", "starts with '(;'"),
    ] {
        assert!(matches!(read(file), Err(Error::Input(found)) if found.contains(message)), "{file}: {:?}", read(file));
    }
}

#[test]
fn the_limits_hold() {
    let nested = |depth: usize| "(;".repeat(depth) + &")".repeat(depth);
    assert!(read(&nested(1_000)).is_ok());
    for file in
        [nested(1_001), format!("(;C[{}])", "x".repeat(16 << 20)), format!("(;SZ[19]{})", ";B[]".repeat(50_000))]
    {
        assert!(matches!(read(&file), Err(Error::Refused(_))));
    }
}

#[test]
fn a_mangled_file_is_read_or_refused_with_its_place() {
    let whole = "(;AP[HexGui:0.9]SZ[4:4]C[é\\]];AB[a1:a2]PL[W];W[cc](;B[swap-pieces];W[d4])(;B[b2]))";
    let (whole, mut random): (Vec<char>, _) = (whole.chars().collect(), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..5_000 {
        let mut file = whole.clone();
        for _ in 0..random.random_range(1..4) {
            file[random.random_range(0..whole.len())] = whole[random.random_range(0..whole.len())];
        }
        let file: String = file.into_iter().collect();
        assert!(read(&file).err().is_none_or(|error| error.to_string().starts_with("line 1, column ")), "{file}");
    }
}
