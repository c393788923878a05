//! Titles, headings, counts, sections and other programs' formats: each is the same game as its
//! plain pairs, or refused.

use foregone_engine::{Catalog, Result};
use rand::{RngExt, seq::IndexedRandom};

use super::saved;
use crate::common::{Scratch, open, options, random};

const ALL: [&str; 3] = ["graph", "poset", "positional"];
const PAIRS: [&str; 2] = ["graph", "poset"];

/// The digest of a file's rules.
fn contents(family: &str, text: impl AsRef<[u8]>) -> Result<String> {
    let scratch = Scratch::new();
    let game = Catalog::standard().open(&saved(&scratch, family, "game", text))?;
    Ok(game.label(&options(""))?.contents.unwrap())
}

/// Lines in braces are never taken for anything but the game.
fn in_braces(lines: &str) -> String {
    lines.lines().map(|line| format!("{{{line}}}\n")).collect()
}

#[track_caller]
fn assert_same(families: &[&str], plain: &str, texts: &[&str]) {
    let mut wrong = Vec::new();
    for family in families {
        let expected = Ok(contents(family, in_braces(plain)).unwrap());
        for text in texts {
            let found = contents(family, text);
            if found != expected {
                wrong.push(format!("{family} {text:?}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn assert_refused(families: &[&str], cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for family in families {
        for (text, says) in cases {
            let found = contents(family, text);
            if !found
                .as_ref()
                .is_err_and(|error| error.code() == 2 && error.to_string().contains(says))
            {
                wrong.push(format!("{family} {text:?}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn titles_are_passed_over() {
    let titles = [
        "My poset\na b\nb c",
        "Dressing up\n\na b\nb c",
        "A game on a path of 3 rooms\na b\nb c",
        "Castle moves\n============\na b\nb c",
        "Castle moves\nSecond draft (not checked)\na b\nb c",
        "Castle moves,\n,\na,b\nb,c",
        "\"Castle, and its moves\";\na;b\nb;c",
        "Burg,\n,\nfrom,to\na,b\nb,c",
        "Title: castle\nExported 2024-01-31\nfrom,to\na,b\nb,c",
    ];
    assert_same(&ALL, "a b\nb c", &titles);
    assert_same(
        &ALL,
        "gate hall\nhall pit",
        &[
            "Castle moves\ngate hall\nhall pit",
            "Burg\nfrom to\ngate hall\nhall pit",
        ],
    );
    assert_same(
        &["graph"],
        "1 2\n2 3",
        &["CASTLE\n1 2\n2 3", "el juego del castillo\n1 2\n2 3"],
    );
    assert_same(
        &["positional"],
        "1 2 3\n1 4 5",
        &["Fano plane, 2 lines of it\n1 2 3\n1 4 5"],
    );
}

#[test]
fn a_heading_gives_the_columns() {
    let tables = [
        "target,source\nb,a\nc,b",
        "To From\nb a\nc b",
        "Origin;Destination\na;b\nb;c",
        "ToNodeId\tFromNodeId\nb\ta\nc\tb",
        "Source node,Target node\na,b\nb,c",
        "next_state,state\nb,a\nc,b",
        "start,end\na,b\nb,c",
        "source_type,source,target_type,target\nx,a,y,b\nx,b,y,c",
        "| above | below |\n|---|---|\n| b | a |\n| c | b |",
        ",source,target\n0,a,b\n1,b,c",
        ",0,1\n0,a,b\n1,b,c",
        "\"\",\"from\",\"to\"\n\"1\",\"a\",\"b\"\n\"2\",\"b\",\"c\"",
        "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"",
        "  source target  weight\n0      a      b     1.5\n1      b      c     2.0",
        "weight,target,note,source\n1.5,b,\"one, two\",a\n,c,it's (odd),b # last",
        "from;to;cost\na;b;1,5\nb;c;2",
    ];
    assert_same(&PAIRS, "a b\nb c", &tables);
    assert_same(
        &["graph"],
        "a b\nb c",
        &[
            "child,parent\nb,a\nc,b",
            "node,parent\nb,a\nc,b",
            "to from\na -> b\nc b",
        ],
    );
    assert_same(
        &PAIRS,
        "1 2\n2 3",
        &[
            ",source,target,weight\n0,1,2,3\n1,2,3,1",
            "u v\n1 2\n2 3",
            "V1,V2,w\n1,2,5\n2,3,6",
        ],
    );
    assert_same(
        &["positional"],
        "1 2 3\n1 4 5",
        &["v1,v2,v3\n1,2,3\n1,4,5", ",0,1,2\n0,1,2,3\n1,1,4,5"],
    );
    assert_same(
        &PAIRS,
        "\"New York\" Rome\nRome \"Paris (TX)\"",
        &["from,to\nNew York,Rome\nRome,Paris (TX)"],
    );
}

#[test]
fn counts_are_passed_over() {
    assert_same(
        &ALL,
        "a b\nb c",
        &[
            "3 2\na b\nb c",
            "3\na b\nb c",
            "3\n2\na b\nb c",
            "Castle moves\n3 2\na b\nb c",
        ],
    );
    assert_same(
        &PAIRS,
        "1 2\n1 3\n3 4",
        &[
            "4 3\n1 2\n1 3\n3 4",
            "4\n1 2\n1 3\n3 4",
            "4 3\n1 2 7\n1 3 8\n3 4 9",
            "%%MatrixMarket matrix\n4 4 3\n1 2 0.5\n1 3 0.5\n3 4 0.5",
            "4 4 3\n1 2\n1 3\n3 4",
        ],
    );
    assert_same(&["positional"], "1 2 3\n1 4 5", &["5 2\n1 2 3\n1 4 5"]);

    let path: String = (0..3000)
        .map(|vertex| format!("{vertex} {}\n", vertex + 1))
        .collect();
    assert_same(&["graph"], &path, &[&format!("3001 3000\n{path}")]);
    assert_refused(
        &["graph"],
        &[(
            &format!("3501 3500\n{path}"),
            "3001 vertices and 3000 lines follow",
        )],
    );
}

#[test]
fn the_lists_of_networkx_are_read() {
    let lists = [
        "0 1 {'weight': 1.5, 'color': '#f00', 'at': (1, 2)}\n0 2 {}\n1 2 {}",
        "0,1,{}\n0,2,{}\n1,2,{\"it's\": 1}",
        "0 1 1.5\n0 2 2\n1 2 -1e-05",
        "0 1 7\n0 2 1\n1 2 1",
        "#-\n# GMT Wed Jan 31 10:30:09 2024\n# \n0 1 2\n1 2\n2\n",
        "2\n0 1 2\n1 2",
    ];
    assert_same(&PAIRS, "0 1\n0 2\n1 2", &lists);
    assert_same(
        &PAIRS,
        "a b\nb c",
        &[
            "a b 1\nb c 2",
            "0,a,b\n1,b,c",
            "1. a b\n2. b c",
            "0,a,b,0.5\n1,b,c,2",
        ],
    );
    assert_same(&PAIRS, "\"(1, 1)\" \"(0, 1)\"", &["(1, 1) (0, 1) {}"]);
}

#[test]
fn lines_like_the_rest_are_the_game() {
    for text in [
        "a b\nc d",
        "p q\na b\nb c",
        "1 2\n2 3",
        "1 2\n3 4",
        "9 4\n1 2\n2 3",
        "root 1\n1 2\n1 3",
        "socks shoes\nshirt tie",
        "Rome airport\nairport Paris",
        "a1 b1\n\na2 b2\na2 b3",
        "# left\na b\n# right\na c\n#both\nb c",
    ] {
        let plain: Vec<_> = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect();
        assert_same(&ALL, &plain.join("\n"), &[text]);
    }
    for text in ["start end", "start,end\nstart,a\na,end"] {
        assert_same(&["graph"], text, &[text]);
    }
    assert_same(
        &["positional"],
        "1 2\n3 4\n1 3\n2 4",
        &["#rows\n1 2\n3 4\n#columns\n1 3\n2 4"],
    );
    assert_same(
        &["positional"],
        "1 4 7\n2 5 8\n3 6 9",
        &["1 4 7\n2 5 8\n3 6 9"],
    );
    assert_same(&["poset"], "1\n2\n3", &["1\n2\n3"]);

    // The first line's words are next used long after the lines that the layout is told from.
    let path: String = (0..3000)
        .map(|vertex| format!("{vertex} {}\n", vertex + 1))
        .collect();
    let far = format!("gate hall\n{path}hall 0");
    assert_same(&["graph"], &far, &[&far]);
    assert_refused(
        &["graph"],
        &[(
            &format!("Castle hall\n{path}hall 0"),
            "line 3002: 'hall' is also in line 1",
        )],
    );
}

#[test]
fn a_file_with_two_readings_is_refused_with_the_edit_that_settles_it() {
    let title = "line 1: it may be a title";
    let counts = "line 1: it may count";
    assert_refused(
        &ALL,
        &[
            ("nach,von\n1,2\n2,3", title),
            ("room,exit\ngate,hall\nhall,pit", title),
            ("Ann Bob\na b", title),
            ("Socks shoes\nshirt tie", title),
            ("Entrance hall\ncellar yard\nyard gate", title),
            ("3 2\n10 20\n20 30", counts),
            ("1 2\n1 3\nEND", "line 3: 'END' looks like a heading"),
            (
                "1 2\n4 5\nDiagonals\n1 5",
                "line 3: 'Diagonals' looks like a heading",
            ),
            ("u,v\na,b\nb,c", title),
            ("Rome airport\nParis airport\nx y", title),
            ("game over\n\nmenu play\nplay quit", title),
            ("Level 1\n1 2\n2 3", title),
            ("castle moves\ncastle gate\ngate hall", title),
            ("3 5\na b\nb c", title),
            ("3 2\n2 1\n1 0", counts),
            ("6 3\n1 2\n2 3\n3 4", counts),
            ("3 4\n1 2\n2 4\n1 3", counts),
            (
                "a b\nfrom to\nb c",
                "line 2: 'from to' looks like a heading",
            ),
            (
                "a b\nb c\nWinning positions\nc d",
                "line 3: 'Winning positions' looks like",
            ),
            ("\"a,b\"\n\"b,c\"", "every line is one name in quotes"),
            ("a b\nb \"a \"", "both 'a' and"),
        ],
    );
    assert_refused(
        &PAIRS,
        &[
            ("0 1 2\n1 3 4\n2 5 6", "line 1: it has 3 names"),
            ("gate hall yard\nhall pit", "line 1: it has 3 names"),
            (
                "New York,Rome\nRome,Paris",
                "quotes round a name with spaces",
            ),
            (
                "from,to\na,b\nb,c,d",
                "line 3: it has 3 names, and the table has 2 columns",
            ),
            (
                ",from,to\n0,a,b\n,from,to\n0,b,c",
                "line 3: 'from' is also in line 1",
            ),
            ("from,to,weight\na,b,1\nTotal,,1", "line 3: "),
            ("0 1 1\n0 0 1\n0 0 0", "line "),
            (",0,1,2\n0,0,2,1\n1,0,0,5\n2,0,0,0", "line "),
            (
                "1 a\n2 b\n#\n1 2",
                "line 3: the file seems to have sections",
            ),
            (
                "Source,Target,Type\na,b,Undirected",
                "line 2: the edge is undirected",
            ),
            ("(1, 2), (2, 3)", "it goes on after its brackets"),
            ("from,to,weight\na,b,1\ndraw: b,c,d", "line 3: "),
        ],
    );
    assert_refused(
        &["graph"],
        &[
            ("0 1 2\n1 2 0\n2 0 1", "'from to weight'"),
            (
                "a b\nb c\n# won\nc",
                "line 3: the file seems to have sections",
            ),
            (
                "a b\na c\n#win\nb c",
                "line 3: the file seems to have sections",
            ),
            (
                "Gate hall\nhall Gate\nhall Pit\ntie: pit",
                "line 4: 'pit' is in no move, and 'Pit' is",
            ),
        ],
    );
    assert_refused(
        &["poset"],
        &[
            ("parent,child\na,b", title),
            ("top\na b", title),
            ("3\n0 1\n1 2", counts),
        ],
    );
    assert_refused(
        &["positional"],
        &[
            (
                "% Felder\na b c\n% Ziele\na b\na c",
                "line 1: the file seems to have sections",
            ),
            (
                "#whitewins\na b\n#blackwins\na c",
                "line 1: the file seems to have sections",
            ),
            ("[Felder]\na b c\n[Ziele]\na b", "braces"),
            ("Vertices\na b c\nSets\na b", "line 3: 'Sets' looks like"),
            (
                "#sets\na b\na c\n#cells\na b c",
                "line 4: the file seems to have sections",
            ),
            ("1,a,b,c\n2,a,d,e", "the first column may number the rows"),
        ],
    );
}

#[test]
fn a_random_table_is_its_pairs_in_any_layout() {
    let mut random = random(4);
    for _ in 0..200 {
        let prefix = *["", "v", "état ", "x, \"y\" "].choose(&mut random).unwrap();
        let name = |number: usize| format!("\"{}{number}\"", prefix.replace('"', "\"\""));
        let pairs: Vec<_> = (1..random.random_range(2..12))
            .map(|to| [name(random.random_range(0..to)), name(to)])
            .collect();
        let delimiter = *[",", ";", "\t", " | "].choose(&mut random).unwrap();
        let [source, target] = *[
            ["from", "to"],
            ["Source ID", "Target ID"],
            ["lower", "upper"],
        ]
        .choose(&mut random)
        .unwrap();
        let order = *[&[1, 2][..], &[2, 1], &[0, 1, 2], &[0, 2, 1, 3], &[3, 1, 2]]
            .choose(&mut random)
            .unwrap();
        let row = |cells: [&str; 4]| {
            order
                .iter()
                .map(|&place| cells[place])
                .collect::<Vec<_>>()
                .join(delimiter)
                + "\r\n"
        };

        let mut table = ["", "Quarterly report\n\n", "# exported\n"]
            .choose(&mut random)
            .unwrap()
            .to_string();
        table += &row(["", source, target, "weight"]);
        for (index, [from, to]) in pairs.iter().enumerate() {
            table += &row([&index.to_string(), from, to, "2"]);
        }
        let plain: Vec<_> = pairs.iter().map(|pair| pair.join(" ")).collect();
        assert_same(&PAIRS, &plain.join("\n"), &[&table]);
    }
}

#[test]
fn any_text_is_refused_or_reads_back() {
    let words: Vec<&str> =
        "a b 0 1 2 3 1.5 from to Big game é e\u{301} \"a,b\" \"\" ' \" (0,1) ( ) [ ] { } {} -> < # win: ---"
            .split(' ')
            .collect();
    let scratch = Scratch::new();
    let mut random = random(5);
    let mut read = 0;
    for _ in 0..4000 {
        let delimiter = *[" ", " ", ",", "\t", ""].choose(&mut random).unwrap();
        let known = &words[..random.random_range(4..=words.len())];
        let mut text = ["", "", "to,from\n", ",from,to,weight\n"]
            .choose(&mut random)
            .unwrap()
            .to_string();
        for _ in 0..random.random_range(1..5) {
            let line: Vec<&str> = (0..random.random_range(1..5))
                .map(|_| *known.choose(&mut random).unwrap())
                .collect();
            text += &(line.join(delimiter) + "\n");
        }
        let family = ALL.choose(&mut random).unwrap();
        let Ok(game) = Catalog::standard().open(&saved(&scratch, family, "any", &text)) else {
            continue;
        };
        let view = game.view("").unwrap();
        assert_eq!(
            game.view(&view.position).unwrap().position,
            view.position,
            "{text:?}"
        );
        for name in &view.moves {
            let next = game
                .view(&format!("{} {name}", view.position))
                .unwrap()
                .position;
            assert_eq!(
                game.play(&view.position, name).unwrap().next,
                next,
                "{text:?}"
            );
        }
        read += 1;
    }
    assert!(read > 400, "{read}");
}

#[test]
fn utf_16_is_read() {
    let bytes: Vec<u8> = "\u{feff}from\tto\r\né\tb\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        contents("graph", bytes).unwrap(),
        contents("graph", "é b").unwrap()
    );
}

/// The digests of the first release, which its stored tables carry.
#[test]
fn digests_stay_the_same() {
    let text = "from,to\ncafe\u{301} a'\n(a', 1.5)\n'x:y' a'\n";
    let found = ALL.map(|family| contents(family, text).unwrap());
    assert_eq!(
        found,
        ["f59beb96e82d226d", "21de4c81ef3343e5", "80771fcd31cd1a5a"]
    );
}

#[test]
fn whatever_is_printed_reads_back() {
    let scratch = Scratch::new();
    let text = "\"(1, 1)\" 'a] b'\n'a] b' \"say \"\"#1\"\"\"\n'a] b' cafe\u{301}\ncafé \"1. x\"\n";
    for family in ALL {
        let game = open(&saved(&scratch, family, "odd", text));
        let mut waiting = vec![game.view("").unwrap().position];
        while let Some(at) = waiting.pop() {
            let view = game.view(&at).unwrap();
            assert_eq!(view.position, at);
            for shape in view
                .picture
                .shapes
                .iter()
                .filter(|shape| !shape.spot.is_empty())
            {
                assert!(
                    !shape.label.starts_with('"')
                        && game.edit(&at, &[&shape.spot]).unwrap().is_some()
                );
            }
            for name in view.moves {
                let played = game.play(&at, &name).unwrap();
                assert_eq!(
                    game.view(&format!("{at} {name}")).unwrap().position,
                    played.next
                );
                waiting.push(played.next);
            }
        }
        let shown = |typed: &str| game.view(typed).unwrap().position;
        for typed in ["café", "CAFE\u{301}", "\"Café\""] {
            assert_eq!(shown(typed), shown("cafe\u{301}"));
        }
        for typed in ["(1, 1)", "'(1, 1)'"] {
            assert_eq!(shown(typed), shown("\"(1, 1)\""));
        }
    }
}

#[test]
fn a_section_for_each_player_is_refused() {
    let text = "Black wins\na b\nc d\nWhite wins\na c";
    assert_refused(&["positional"], &[(text, "line ")]);
}

#[test]
fn a_result_for_a_misspelt_vertex_is_refused() {
    let cases = [
        ("a b\nb c\nwin: c.", "'c.' is in no move, and 'c' is"),
        ("a café\nwin: cafe", "'cafe' is in no move, and 'café' is"),
        ("a 03\nwin: 3", "'3' is in no move, and '03' is"),
    ];
    assert_refused(&["graph"], &cases);
}
