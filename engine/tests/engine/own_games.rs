//! Games from files: seeded random ones against slow solvers, files as people save them, and tables
//! that follow edits.

mod layouts;

use std::{collections::BTreeMap, fs};

use foregone_engine::{
    Catalog, Detail, Error, Outcome,
    rules::{Value, Verdict},
};
use rand::RngExt;

use crate::{
    common::{Scratch, open, options, random},
    plain::{Options, Plain, both_ways, positional_end},
};

/// Writes a file, and returns the name of its game.
fn saved(scratch: &Scratch, family: &str, file: &str, contents: impl AsRef<[u8]>) -> String {
    let path = scratch.folder.path().join(file);
    fs::write(&path, contents).unwrap();
    format!("{family}:{}", path.display())
}

fn names(vertices: impl IntoIterator<Item = usize>) -> String {
    vertices
        .into_iter()
        .map(|vertex| vertex.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The numbers in each pair of brackets.
fn lists(at: &str) -> Vec<Vec<usize>> {
    let list = |list: &str| {
        list.split(']')
            .next()
            .unwrap()
            .split_whitespace()
            .map(|name| name.parse().unwrap())
            .collect()
    };
    at.split('[').skip(1).map(list).collect()
}

fn positional(at: &str, size: usize, sets: &[Vec<usize>], breaker: bool, misere: bool) -> Options {
    let owned = lists(at);
    let letters = if breaker { ['m', 'b'] } else { ['b', 'w'] };
    let mover = usize::from(at.ends_with(letters[1]));
    let mark = |cell| {
        owned
            .iter()
            .position(|list| list.contains(&cell))
            .map_or('.', |side| ['b', 'w'][side])
    };
    let cells: Vec<char> = (0..size).map(mark).collect();
    let claim = |new: usize| {
        let list = |side: usize| {
            names(
                (0..size)
                    .filter(|cell| owned[side].contains(cell) || (*cell, side) == (new, mover)),
            )
        };
        (
            new.to_string(),
            format!("[{}] [{}] {}", list(0), list(1), letters[1 - mover]),
        )
    };
    let moves = || {
        (0..size)
            .filter(|&cell| cells[cell] == '.')
            .map(claim)
            .collect()
    };
    positional_end(&cells, ['b', 'w'][mover], sets, breaker, misere).ok_or_else(moves)
}

#[test]
fn random_hypergraphs_are_minimax() {
    let scratch = Scratch::new();
    let mut random = random(1);
    for size in [1, 3, 4, 5, 6, 6, 7, 7] {
        let mut set = |first: usize| {
            (0..size)
                .filter(|&cell| cell == first % size || random.random_bool(0.3))
                .collect()
        };
        let sets: Vec<Vec<usize>> = (0..size.min(5))
            .map(|set_number| set(2 * set_number))
            .collect();
        let lines: Vec<_> = sets.iter().map(|set| names(set.iter().copied())).collect();
        let name = saved(
            &scratch,
            "positional",
            "sets",
            format!("{}\nvertices: {}", lines.join("\n"), names(0..size)),
        );
        for (variant, breaker) in [("", false), ("+maker-breaker", true)] {
            for (game, misere) in both_ways(format!("{name}{variant}")) {
                let rules = |at: &str| positional(at, size, &sets, breaker, misere);
                let [start, later] =
                    ["", "0"].map(|moves| open(&game).view(moves).unwrap().position);
                let plain = Plain::new(&rules, &start);
                for words in ["diagram", "diagram distance", "bitmap", "sweep"].iter() {
                    plain.check_table(&scratch, &game, words);
                }
                plain.check_search(&game);
                plain.check_pictures(&game);
                Plain::new(&rules, &later).check_table(&scratch, &game, "distance from=0");
            }
        }
    }
}

#[test]
fn random_posets_are_minimax() {
    let scratch = Scratch::new();
    let mut random = random(2);
    for size in 1..=12 {
        let pairs = (0..size).flat_map(|low| (0..low).map(move |high| [low, high]));
        let pairs: Vec<_> = pairs.filter(|_| random.random_bool(0.25)).collect();
        let lines: Vec<_> = pairs
            .iter()
            .map(|&pair| names(pair))
            .chain((0..size).map(|alone| names([alone])))
            .collect();
        let without = |left: &[usize], taken: usize| {
            let mut gone = vec![taken];
            while let Some([_, high]) = pairs
                .iter()
                .find(|[low, high]| gone.contains(low) && !gone.contains(high))
            {
                gone.push(*high);
            }
            (
                taken.to_string(),
                format!(
                    "[{}]",
                    names(
                        left.iter()
                            .copied()
                            .filter(|element| !gone.contains(element))
                    )
                ),
            )
        };
        for (game, misere) in both_ways(saved(&scratch, "poset", "order", lines.join("\n"))) {
            let rules = |at: &str| match &lists(at)[0][..] {
                [] => Ok(if misere { 1 } else { -1 }),
                left => Err(left.iter().map(|&taken| without(left, taken)).collect()),
            };
            let plain = Plain::new(&rules, &format!("[{}]", names(0..size)));
            plain.check_table(&scratch, &game, "distance");
            plain.check_search(&game);
            plain.check_pictures(&game);
        }
    }
}

/// Backs every value up by one move, from all draws, until nothing changes. Ties are left out until
/// the wins and losses are known: one that later proved a win would go round a cycle for ever.
fn fixed_point(moves: &[Vec<usize>], margins: &[i16]) -> Vec<Value> {
    let mut values = vec![Value::DRAW; moves.len()];
    for ties in [false, true] {
        let end = |at: usize| {
            if ties || margins[at] != 0 {
                Value::after(margins[at], 0)
            } else {
                Value::DRAW
            }
        };
        let mut before = Vec::new();
        while before != values {
            before = values;
            let best = |at: usize| {
                moves[at]
                    .iter()
                    .map(|&to| before[to].before(0, false))
                    .max()
                    .unwrap_or(end(at))
            };
            values = (0..moves.len()).map(best).collect();
        }
    }
    values
}

#[test]
fn random_graphs_with_cycles_agree_with_a_fixed_point() {
    let scratch = Scratch::new();
    let mut random = random(3);
    let mut seen = BTreeMap::new();
    for size in (1..60).chain([2_000]) {
        let mut list = |_| {
            (0..random.random_range(0..=2 + size % 4))
                .map(|_| random.random_range(0..size))
                .collect()
        };
        let moves: Vec<Vec<usize>> = (0..size).map(&mut list).collect();
        let margins: Vec<i16> = (0..size)
            .map(|_| [-1, -1, -1, 0, 1][random.random_range(0..5)])
            .collect();
        let lines = |at: usize| match &moves[at][..] {
            [] => format!(
                "{}: {at}\n",
                ["loss", "tie", "win"][(margins[at] + 1) as usize]
            ),
            moves => moves.iter().map(|to| format!("{at} {to}\n")).collect(),
        };
        for (game, misere) in both_ways(saved(
            &scratch,
            "graph",
            "edges",
            (0..size).map(lines).collect::<String>(),
        )) {
            let values = fixed_point(
                &moves,
                &margins
                    .iter()
                    .map(|&end| if misere { -end } else { end })
                    .collect::<Vec<_>>(),
            );
            let [book, part] = ["", "from=0"].map(|words| scratch.book(&game, words));
            let mut searcher = open(&game)
                .book(Vec::new())
                .unwrap()
                .searcher(None, &scratch.job)
                .unwrap();
            for (at, &value) in values.iter().enumerate() {
                let answer = book.lookup(&names([at]), Detail::Line).unwrap();
                assert_eq!(answer.verdict, Verdict::of(value), "vertex {at} of {size}");
                assert!(
                    value
                        .plies
                        .is_none_or(|plies| plies as usize == answer.best_line.unwrap().len())
                );
                let proved = searcher.prove(&names([at]), true, &scratch.job).unwrap();
                assert_eq!(proved.verdict.outcome, value.outcome());
                assert!(
                    proved
                        .moves
                        .unwrap()
                        .first()
                        .is_none_or(|best| best.verdict == proved.verdict)
                );
                *seen.entry(value.outcome()).or_insert(0) += 1;
            }
            assert_eq!(
                part.lookup("0", Detail::Line).unwrap().verdict,
                Verdict::of(values[0])
            );
            assert!(
                [book, part]
                    .iter()
                    .all(|book| book.audit(&scratch.job).unwrap().exhaustive)
            );
        }
    }
    assert!(
        seen.len() == 4 && seen.values().all(|&count| count > 100),
        "{seen:?}"
    );
}

#[test]
fn files_as_people_save_them_are_the_same_game() {
    let scratch = Scratch::new();
    let contents = |family, text: &str| {
        open(&saved(&scratch, family, "game", text))
            .label(&options(""))
            .unwrap()
            .contents
    };
    let untidy = [
        "\u{feff}a b\r\nb c\r\n",
        "a b\rb c",
        "```text\n# moves\n\n  a\tb # the first\n// more\n% and more\nb ,c,,\n,,\n",
        "sep=;\n\"# a, b\"\n\"a\";\"b\"\n'b';'c'\n",
        "From,To\na\u{a0}b\n(b, c)\n{a b}\n| b | c |",
    ];
    for family in ["positional", "poset", "graph"] {
        let clean = contents(family, "a b\nb c\n");
        for text in untidy.iter() {
            assert_eq!(contents(family, text), clean, "{text:?}");
        }
        assert_ne!(contents(family, "a b\nb d\n"), clean);
    }
    assert_eq!(
        contents("graph", "a->b\nc <- b\n\"Tie:\",\"c\"\nstart:a"),
        contents("graph", "a b\nb c\ntie: c")
    );
    assert_eq!(
        contents("graph", "source -> win\nwin -> -1"),
        contents("graph", "source win\n-1 <- win")
    );
    assert_eq!(
        contents("poset", "c > b\na<b\na c"),
        contents("poset", "a b\nb c")
    );
    // Line ends fall on both sides of the end of a block.
    let long =
        |end: &str, pad: usize| format!("#{}{end}a b{end}c{end}", "x".repeat((1 << 20) - pad));
    for (end, pad) in ["\r\n", "\r", "\n"]
        .into_iter()
        .flat_map(|end| (1..8).map(move |pad| (end, pad)))
    {
        let error = Catalog::standard()
            .open(&saved(&scratch, "graph", "long", long(end, pad)))
            .err()
            .unwrap();
        assert!(
            error.to_string().contains("line 3: 'c' is alone"),
            "{error}"
        );
    }
}

#[test]
fn a_mistake_gets_its_line_and_its_cause() {
    let scratch = Scratch::new();
    let many = names(0..129);
    let long = "a ".repeat(1 << 20);
    let cases: [(&str, &[u8], u8, &str); _] = [
        (
            "poset",
            b"a b\n\nb c\r\nc d\nx y\nd b",
            2,
            "line 6: it closes a cycle, which a poset cannot have: d < b < c < d",
        ),
        (
            "poset",
            b"a a",
            2,
            "line 1: it closes a cycle, which a poset cannot have: a < a",
        ),
        ("poset", b"a b c", 2, "line 1: it has 3 names"),
        ("poset", b"a -> b", 2, "line 1: '->' has no meaning"),
        (
            "poset",
            b"a<=b",
            2,
            "line 1: '<' has a '-' or '=' against it",
        ),
        ("poset", "a≤b".as_bytes(), 2, "line 1: 'a≤b' is not a name"),
        (
            "poset",
            b"lower upper\nupper top",
            2,
            "line 2: 'upper' is also in line 1, which looks like a heading",
        ),
        (
            "positional",
            b"C# E G#",
            2,
            "line 1: a name cannot have '#'",
        ),
        (
            "positional",
            b"a b\nVertices c d",
            2,
            "line 2: write 'vertices:' with its colon",
        ),
        (
            "positional",
            b"1,2,#N/A,4",
            2,
            "line 1: '#N/A' is a spreadsheet's error",
        ),
        ("positional", b"1,2,3.0\n3,4,", 2, "both '3' and '3.0'"),
        ("poset", b"1,2.0\n2,3.0\n4,", 2, "both '2' and '2.0'"),
        ("graph", b"1,2.0\n2,3.0", 2, "both '2' and '2.0'"),
        (
            "graph",
            b"a-->b\nb-->c",
            2,
            "line 1: '->' has a '-' or '=' against it",
        ),
        (
            "poset",
            b"Klein,Gross\n1,2\n1,3",
            2,
            "line 1: it may be a title, a heading or counts",
        ),
        ("poset", b"a < b < c", 2, "line 1: it has '<' twice"),
        (
            "graph",
            b"a b\nwin b",
            2,
            "line 2: write 'win:' with its colon",
        ),
        (
            "graph",
            b"source target\nsource a",
            2,
            "line 2: 'source' is also in line 1",
        ),
        (
            "graph",
            b"from,to\na,b\nfrom,to\nb,c",
            2,
            "line 3: 'from' is also in line 1",
        ),
        ("positional", b"a b\na c a", 2, "line 2: it has 'a' twice"),
        ("positional", b"\"New York,Rome", 2, "is not a name"),
        ("positional", b"row: a b", 2, "'row' is not a keyword"),
        ("positional", b"# nothing", 2, "no winning sets"),
        (
            "positional",
            many.as_bytes(),
            6,
            "line 1: there may be at most 128 vertices",
        ),
        ("graph", b"a b\nb c d", 2, "line 2: it has 3 names"),
        ("graph", b"a b\ntie: a", 2, "line 2: 'a' has a move, to 'b'"),
        (
            "graph",
            b"a b\ntie: b\nwin: b",
            2,
            "line 3: 'b' has another result on line 2",
        ),
        (
            "graph",
            b"start: c\na b",
            2,
            "line 1: the start, 'c', is in no move",
        ),
        (
            "graph",
            b"start: a\na start",
            2,
            "no other vertex may be called 'start'",
        ),
        (
            "graph",
            b"# caf\xe9\na caf\xe9",
            2,
            "line 2: it is not UTF-8",
        ),
        ("graph", b"a\0 \0b\0", 2, "line 1: 'a\\0' is not a name"),
        (
            "graph",
            long.as_bytes(),
            6,
            "line 1: a line may be at most 1 MiB",
        ),
    ];
    for (family, contents, code, says) in cases {
        let error = Catalog::standard()
            .open(&saved(&scratch, family, "bad.txt", contents))
            .err()
            .unwrap();
        let message = error.to_string();
        assert!(
            error.code() == code && message.contains("bad.txt: ") && message.contains(says),
            "{message}"
        );
    }
}

#[test]
fn names_are_never_taken_for_move_numbers_and_keep_their_case() {
    let scratch = Scratch::new();
    let game = open(&saved(
        &scratch,
        "graph",
        "odd",
        "A 1.5\nA 5\n1.5 ...\n... a\nStart A\nStart Été",
    ));
    let shown = |at| {
        game.view(at)
            .map(|view| view.position)
            .map_err(|error| error.to_string())
    };
    for (at, expected) in [
        ("", "Start"),
        ("start A 1.5", "1.5"),
        ("1. A, 2. 1.5 ... a", "a"),
        ("A 1.5", "1.5"),
        ("éTÉ", "Été"),
    ] {
        assert_eq!(shown(at).as_deref(), Ok(expected), "{at}");
    }
    assert!(shown("A a").unwrap_err().contains("no such move from 'A'"));
}

#[test]
fn a_table_follows_the_contents_and_not_the_path() {
    let scratch = Scratch::new();
    let catalog = Catalog::standard();
    let outcome = |name: &str| {
        Ok(scratch
            .folder
            .book(&catalog.open(name)?)?
            .lookup("a", Detail::Result)?
            .verdict
            .outcome)
    };
    let name = saved(&scratch, "graph", "My 1..3+2: it's.txt", "a b\nc d");
    assert_eq!(catalog.open_all(&name).unwrap()[0].name(), name);
    let table = scratch.solve(&name, "");
    assert_eq!(outcome(&name), Ok(Outcome::Win));
    assert!(matches!(
        outcome(&format!("{name}+misere")),
        Err(Error::NotCovered { .. })
    ));

    let copy = saved(&scratch, "graph", "copy+misere", "a b # the same\nc d");
    assert_eq!(outcome(&copy), Ok(Outcome::Win));
    assert_eq!(scratch.solve(&copy, "").label().game, copy);
    assert_eq!(Scratch::new().solve(&copy, "").sha256(), table.sha256());

    saved(&scratch, "graph", "My 1..3+2: it's.txt", "a b\nb d");
    assert!(matches!(outcome(&name), Err(Error::NotCovered { .. })));
    assert!(catalog.open(&name).unwrap().book(vec![table]).is_err());
    scratch.solve(&name, "");
    assert_eq!(outcome(&name), Ok(Outcome::Loss));
}

#[test]
fn a_catalog_without_files_tells_nothing_of_them() {
    let scratch = Scratch::new();
    let catalog = Catalog::standard();
    let name = saved(&scratch, "poset", "here", "a b");
    catalog.open(&name).unwrap();
    let catalog = catalog.without_files();
    let refusal = Some(Error::Input(
        "files cannot be named here; there is only poset:@example".into(),
    ));
    for name in [
        &name,
        "poset:absent+misere",
        "POSET:../1..2",
        "poset:@example+other",
    ] {
        assert_eq!(
            (catalog.open(name).err(), catalog.open_all(name).err()),
            (refusal.clone(), refusal.clone())
        );
    }
    assert_eq!(
        catalog.open("Poset:@example+MISERE").unwrap().name(),
        "poset:@example+misere"
    );
}
