//! Boards on several lines, with bars, rules or coordinates, and the forms that other programs
//! write.

use foregone_engine::{Catalog, Result};
use rand::{RngExt, seq::IndexedRandom};

use crate::common::{open, random};

/// The game and the position, as they are printed.
fn read(name: &str, typed: &str) -> Result<String> {
    let game = Catalog::standard().open_for(name, Some(typed))?;
    Ok(format!("{} {}", game.name(), game.view(typed)?.position))
}

#[track_caller]
fn all_read_as(names: &[&str], expected: &str, spellings: &[&str]) {
    for name in names {
        for typed in spellings {
            assert_eq!(
                read(name, typed).as_deref(),
                Ok(expected),
                "{name}\n{typed}"
            );
        }
    }
}

/// Ways to lay out rows of cells.
fn layouts(rows: &[Vec<String>]) -> Vec<String> {
    let joined = |cells: &str, between: &str| {
        Vec::from_iter(rows.iter().map(|row| row.join(cells))).join(between)
    };
    let rule = format!("+{}", "----+".repeat(rows[0].len()));
    let boxed = format!(
        "{rule}\n| {} |\n{rule}",
        joined(" | ", &format!(" |\n{rule}\n| "))
    );
    vec![
        joined(" ", "\n"),
        joined(" ", " / "),
        joined(" ", " | "),
        joined(",", ";\n"),
        joined("\t", "\r\n\r\n"),
        joined(";", "\r"),
        joined("|", "\n"),
        joined(" | ", "\n-----------\n"),
        format!("Puzzle of the week\n\n{}", joined(" ", "\n")),
        format!("[['{}']]", joined("', '", "'],\n ['")),
        format!("\"{}\"", joined("\",\"", "\"\n\"")),
        boxed.replace('|', "│").replace('-', "─").replace('+', "┼"),
        boxed,
    ]
}

#[test]
fn random_boards_read_back_from_every_layout() {
    let mut random = random(1);
    for (sizeless, name) in [
        ("mnk::3", "mnk:3x4:3"),
        ("domineering", "domineering:4x2"),
        ("chomp", "chomp:3x3"),
        ("pawns", "pawns:4x3"),
    ] {
        let game = open(name);
        for _ in 0..8 {
            let mut view = game.view("").unwrap();
            for _ in 0..random.random_range(0..9) {
                let Some(mv) = view.moves.choose(&mut random) else {
                    break;
                };
                view = game
                    .view(&game.play(&view.position, mv).unwrap().next)
                    .unwrap();
            }
            let (board, mover) = view
                .position
                .split_once(' ')
                .unwrap_or((&view.position, ""));
            let cells = |c: char| {
                c.to_digit(10).map_or(vec![c.to_string()], |count| {
                    vec![".".into(); count as usize]
                })
            };
            let rows: Vec<Vec<_>> = board
                .split('/')
                .map(|row| row.chars().flat_map(cells).collect())
                .collect();
            let packed = ["\n", "|", " ", " / ", ","].map(|between| board.replace('/', between));
            for layout in layouts(&rows)
                .iter()
                .chain(&packed)
                .chain([&view.picture.text])
            {
                let spellings = [format!("{layout} {mover}"), format!("{layout}\n{mover}\n")];
                let expected = format!("{name} {}", view.position);
                all_read_as(
                    &[name, sizeless],
                    &expected,
                    &spellings.each_ref().map(String::as_str),
                );
            }
        }
    }
}

#[test]
fn random_puzzles_read_back_from_every_layout() {
    for (height, width) in [(2, 2), (3, 2), (2, 3), (3, 3), (3, 4)] {
        let name = format!("slide:{height}x{width}");
        for seed in 0..6 {
            let board = open(&name).deal(seed).unwrap();
            for blank in ["0", "x"] {
                let tiles = Vec::from_iter(
                    board
                        .split(' ')
                        .map(|tile| String::from(if tile == "0" { blank } else { tile })),
                );
                let rows: Vec<_> = tiles.chunks(width).map(Vec::from).collect();
                for layout in layouts(&rows) {
                    let sized = format!("{height}x{width}\n{layout}");
                    let spellings = if layout.starts_with("Puzzle") {
                        vec![&*layout]
                    } else {
                        vec![&*layout, &sized]
                    };
                    all_read_as(&[&name, "slide"], &format!("{name} {board}"), &spellings);
                }
            }
        }
    }
}

#[test]
fn tic_tac_toe_has_many_blanks() {
    let expected = "mnk:3x3:3 bw./.../w.b b";
    let any_size = [
        "xob/bbb/obx x",
        "X O B\nB B B\nO B X\nX to move.",
        "xo-\n---\no-x\nx",
        "x|o|_\n_|_|_\no|_|x x",
        " X | O |   \n---+---+---\n   |   |   \n---+---+---\n O |   | X \nx",
        "x,o,\n,,\no,,x\nblack",
        "```\n\"xo.\",\"\"\n\"...\",\"\"\n\"o.x\",\"\"\n\"x\",\"\"\n```",
        "x,o,.\n,,\n.,.,.\no,.,x\nx,,",
        "| x | o | . |\n|---|---|---|\n| . | . | . |\n| o | . | x |\nx",
        "3 o . x\n2 . . .\n1 x o .\n  a b c\nx",
        "  0 1 2\n0 x o . 0\n1 . . . 1\n2 o . x 2\nx",
        "   1 2 3\nA |x|o| |\nB | | | |\nC |o| |x|\nx",
    ];
    all_read_as(&["mnk:3x3:3", "mnk::3"], expected, &any_size);
    all_read_as(
        &["mnk::3"],
        "mnk:3x3:3 bw./.../w.b w",
        &["# A fork\nxo.|...|o.. x, c3"],
    );
    let sized = [
        "xo....o.x x",
        "x,o,b,b,b,b,o,b,x,x",
        "|x|o| |\n| | | |\n|o| |x|\nx",
    ];
    all_read_as(&["mnk:3x3:3"], expected, &sized);
    all_read_as(
        &["mnk:3x3:3"],
        "mnk:3x3:3 .../.../... b",
        &["bbb/bbb/bbb x", " | | \n | | \n | | \nx"],
    );
    all_read_as(
        &["mnk:3x3:3"],
        "mnk:3x3:3 b../.../... w",
        &["b../.../... o", "xbb/bbb/bbb o"],
    );
}

#[test]
fn small_and_ragged_boards_keep_their_movers() {
    all_read_as(
        &["chomp:1x3"],
        "chomp:1x3 xx.",
        &["xxx b ... c1", "xxx;\t1. c1"],
    );
    all_read_as(&["chomp", "chomp:1x1"], "chomp:1x1 x", &["b", "x w"]);
    all_read_as(
        &["domineering", "domineering:1x3"],
        "domineering:1x3 x.. h",
        &["x.. h", "x . . h", "x.., horizontal"],
    );
    all_read_as(
        &["domineering", "domineering:2x1"],
        "domineering:2x1 ./. v",
        &["./. v", ".\n.\nv", ".\n. vertical"],
    );
    all_read_as(
        &["chomp", "chomp:3x3"],
        "chomp:3x3 xxx/xx./x..",
        &["xxx\nxx\nx", "###/##/# b"],
    );
}

#[test]
fn pawns_takes_a_full_fen() {
    let spellings = [
        "ppp/3/PPP w - - 0 1 b2",
        "[FEN \"ppp/3/PPP w - - 0 1\"]\n1. b2",
        "ppp/3/PPP w - -\n1. b2",
        "ppp/1P1/P1P b KQkq c9 0 1",
        "  c b a\n1 P . P\n2 . P .\n3 p p p\nBlack to move",
        "p p p\n- P -\nP - P\nb - - 0 1",
    ];
    all_read_as(&["pawns", "pawns:3"], "pawns:3x3 ppp/1P1/P1P b", &spellings);
    assert_eq!(
        read("pawns:4x16", "1.\np1p2\n2.\np4p3"),
        read("pawns:4x16", "p2 p3")
    );
    assert_eq!(
        read("pawns:4x16", "p2\np3").unwrap(),
        read("pawns:4x16", "p1p2, p4p3").unwrap()
    );
}

#[test]
fn bridge_takes_the_hands_of_pbn() {
    let spellings = [
        "KJ.K.A. AQ.A.K. w",
        "KJ.K.A.- AQ.A.K.- w",
        "KJ..A.K AQ..K.A w",
        "W:KJ.K.A. - AQ.A.K. - w",
        "N:... AQ.A.K. ... KJ.K.A. w",
        "e:AQ.A.K. KJ.K.A. w",
        "[Deal \"W:KJ.K.A. - AQ.A.K. -\"]\nw",
    ];
    all_read_as(
        &["bridge", "bridge:4:3"],
        "bridge:4:3 KJ.K.A AQ.A.K w",
        &spellings,
    );
    all_read_as(
        &["bridge:2"],
        "bridge:2 KJ AQ w K",
        &["KJ... AQ... w K", ".KJ.. .AQ.. w K"],
    );
}

#[test]
fn a_puzzle_may_have_a_size_line_coordinates_or_a_gap() {
    let spellings = [
        "# 8-puzzle\n3\n1 2 3\n0 4 6\n7 5 8",
        "3 3\r\n\r\n1 2 3 0 4 6 7 5 8",
        "3,,\n1,2,3\n,4,6\n7,5,8",
        "3 x 3\n123\n046\n758",
        "123\n046\n758",
        "1.0,2.0,3.0\n0.0,4.0,6.0\n7.0,5.0,8.0",
        "3\n1\n2\n3\n0\n4\n6\n7\n5\n8",
        "3\n1 2 3\n4 0 6\n7 5 8\n4",
        "| 1 | 2 | 3 |\n|   | 4 | 6 |\n| 7 | 5 | 8 |",
        "   0  1  2\n0  1  2  3\n1  0  4  6\n2  7  5  8",
        "  a b c\n1 1 2 3\n2 . 4 6\n3 7 5 8",
    ];
    all_read_as(
        &["slide", "slide:3"],
        "slide:3x3 1 2 3 0 4 6 7 5 8",
        &spellings,
    );
    all_read_as(
        &["slide"],
        "slide:3x2 3 2 1 0 4 5",
        &["3 2\n1 0\n4 5", "3 2\n3 2\n1 0\n4 5", "3 2\n3 2 1 0 4 5"],
    );
}

#[test]
fn what_has_two_readings_or_none_is_refused() {
    for (name, typed, cause) in [
        ("mnk:3:3", "xb./.o./... x", "may be Black or a blank"),
        (
            "mnk:3:3",
            "x . .\n. o .\n. . x",
            "ends with the player to move",
        ),
        ("mnk:3:3", "x . .\n. q .\n. . . x", "it ends before 'q'"),
        ("mnk::3", "| |x| |\n| | |o|\nx", "name the game's size"),
        ("mnk::3", "  a b c\n1 x o\n2 o x\nx", "labels 3 columns"),
        ("mnk:2:2", "a x .\nb . .\no a2", "the letter is the column"),
        ("domineering:2", "--\n..\nv", "has 1 rows"),
        ("pawns", "1 p p\n2 . .\n3 P P\nw", "row 1 is the lowest"),
        ("pawns", "3/3/pP1/3/3 b - b2 0 1", "en passant"),
        ("bridge", "A.K.2.2 Q.J.3.3 w", "more than 3 suits"),
        ("bridge", "A...2 Q...3 w c2", "void suit's place: A..2 Q..3"),
        ("bridge", "N:A... K... Q... J... w", "North or South"),
        (
            "slide:4",
            "3\n1 2 3\n0 4 6\n7 5 8",
            "says 3x3, but the game is slide:4x4",
        ),
        ("slide", "3\n1 2 3\n0 4 6\n7 5 5", "tile 8 is missing"),
        ("slide", "2 3\n1 2\n3 4\n5 0", "each row must have 3 cells"),
        (
            "slide",
            "2\n0\n1\n3\n2",
            "may be its size, or its first tiles",
        ),
    ] {
        let error = read(name, typed).unwrap_err();
        assert!(
            error.code() == 2 && error.to_string().contains(cause),
            "{name} {typed}: {error}"
        );
    }
}

#[test]
fn any_text_is_read_or_refused() {
    let pieces = [
        "x", "o", "b", "p", ".", "-", "1", "2", "0", "a", "é", "·", "│", " ", "\n", "|", "/", ",",
        "[", "]", "w",
    ];
    let mut random = random(2);
    let mut read_count = 0;
    for name in [
        "mnk::2",
        "mnk:2:2",
        "chomp",
        "domineering",
        "pawns",
        "slide",
        "bridge",
    ]
    .repeat(1_500)
    {
        let typed: String = (0..random.random_range(1..14))
            .map(|_| *pieces.choose(&mut random).unwrap())
            .collect();
        if let Ok(shown) = read(name, &typed) {
            let (game, position) = shown.split_once(' ').unwrap();
            assert_eq!(read(game, position).as_ref(), Ok(&shown), "{typed:?}");
            read_count += 1;
        }
    }
    assert!(read_count > 50, "{read_count}");
}
