//! Chomp, Domineering and mnk: every method against a plain minimax, known results, and bad input.

use std::time::Duration;

use foregone_engine::{Catalog, Detail, Error, Job, Outcome, rules::text::square};

use crate::{
    common::{Scratch, open, words},
    plain::{Options, Plain, both_ways, positional_end},
};

/// The marks of a set-up without its slashes, its number of columns, and its last character.
fn parse(at: &str) -> (Vec<char>, usize, char) {
    let rows = at.split(' ').next().unwrap();
    (
        rows.replace('/', "").chars().collect(),
        rows.split('/').next().unwrap().len(),
        at.chars().last().unwrap(),
    )
}

/// The rows, with a new mark in the cells that `changes`.
fn rows(cells: &[char], columns: usize, mark: char, changes: impl Fn(usize) -> bool) -> String {
    let cells: Vec<_> = cells
        .iter()
        .enumerate()
        .map(|(cell, &old)| if changes(cell) { mark } else { old })
        .collect();
    cells
        .chunks(columns)
        .map(String::from_iter)
        .collect::<Vec<_>>()
        .join("/")
}

fn chomp(at: &str, misere: bool) -> Options {
    let (cells, columns, _) = parse(at);
    let bite = |at: usize| {
        let eaten = |cell: usize| cell / columns >= at / columns && cell % columns >= at % columns;
        (
            square(at / columns, at % columns),
            rows(&cells, columns, '.', eaten),
        )
    };
    let moves: Vec<_> = (0..cells.len())
        .filter(|&cell| cells[cell] == 'x')
        .map(bite)
        .collect();
    if moves.is_empty() {
        Ok(if misere { -1 } else { 1 })
    } else {
        Err(moves)
    }
}

fn domineering(at: &str, misere: bool) -> Options {
    let (cells, columns, mover) = parse(at);
    let lay = |first: usize| {
        let (second, next) = if mover == 'v' {
            (first + columns, " h")
        } else {
            (first + 1, " v")
        };
        let fits = cells[first] == '.'
            && cells.get(second) == Some(&'.')
            && (mover == 'v' || first % columns + 1 < columns);
        let name = [first, second]
            .map(|cell| square(cell / columns, cell % columns))
            .concat();
        fits.then(|| {
            (
                name,
                rows(&cells, columns, 'x', |cell| cell == first || cell == second) + next,
            )
        })
    };
    let moves: Vec<_> = (0..cells.len()).filter_map(lay).collect();
    if moves.is_empty() {
        Ok(if misere { 1 } else { -1 })
    } else {
        Err(moves)
    }
}

fn mnk(height: i32, width: i32, length: i32, misere: bool) -> impl Fn(&str) -> Options {
    let mut sets = Vec::new();
    for (cell, (down, right)) in (0..height * width)
        .flat_map(|cell| [(0, 1), (1, 0), (1, 1), (-1, 1)].map(|way| (cell, way)))
    {
        let line =
            (0..length).map(|step| (cell / width + step * down, cell % width + step * right));
        if line
            .clone()
            .all(|(row, column)| (0..height).contains(&row) && column < width)
        {
            sets.push(
                line.map(|(row, column)| (row * width + column) as usize)
                    .collect(),
            );
        }
    }
    move |at| {
        let (cells, columns, mover) = parse(at);
        let next = if mover == 'b' { " w" } else { " b" };
        let place = |at: usize| {
            (
                square(at / columns, at % columns),
                rows(&cells, columns, mover, |cell| cell == at) + next,
            )
        };
        let moves = || {
            (0..cells.len())
                .filter(|&cell| cells[cell] == '.')
                .map(place)
                .collect()
        };
        positional_end(&cells, mover, &sets, false, misere).ok_or_else(moves)
    }
}

/// Checks these tables of a game, its search and its pictures, on all that follows from its start.
fn check(game: &str, rules: &dyn Fn(&str) -> Options, tables: &[&str]) {
    let scratch = Scratch::new();
    let plain = Plain::new(rules, &open(game).view("").unwrap().position);
    for words in tables.iter() {
        plain.check_table(&scratch, game, words);
    }
    plain.check_search(game);
    plain.check_pictures(game);
}

#[test]
fn chomp_is_minimax() {
    for (game, misere) in ["1x1", "1x5", "4x1", "4x4", "3x7", "6x5"]
        .into_iter()
        .flat_map(|size| both_ways(format!("chomp:{size}")))
    {
        check(&game, &|at| chomp(at, misere), &["sieve", "sweep distance"]);
    }
    Plain::new(&|at| chomp(at, false), "xxxx/xx../x...").check_table(
        &Scratch::new(),
        "chomp:3x4",
        "from=xxxx/xx../x...",
    );
}

#[test]
fn domineering_is_minimax() {
    for (game, misere) in ["1x1", "1x4", "5x1", "2x7", "4x3", "4x4"]
        .into_iter()
        .flat_map(|size| both_ways(format!("domineering:{size}")))
    {
        check(&game, &|at| domineering(at, misere), &["distance"]);
    }
}

#[test]
fn mnk_is_minimax() {
    for (rows, columns, length) in [
        (1, 1, 1),
        (2, 2, 1),
        (2, 2, 2),
        (2, 3, 4),
        (1, 7, 2),
        (4, 2, 3),
        (3, 3, 3),
    ] {
        for (game, misere) in both_ways(format!("mnk:{rows}x{columns}:{length}")) {
            check(
                &game,
                &mnk(rows, columns, length, misere),
                &["diagram", "diagram distance", "bitmap", "sweep distance"],
            );
        }
    }
}

#[test]
fn mnk_from_a_position_is_minimax() {
    let scratch = Scratch::new();
    let set_ups = [
        "b.w./.bb./w..w/.w.b b",
        "bb../..ww/bw../w.wb w",
        "bbb./ww../..../.... w",
    ];
    for (game, misere) in both_ways("mnk:4x4:3".into()) {
        let rules = mnk(4, 4, 3, misere);
        for (from, words) in set_ups
            .into_iter()
            .flat_map(|from| [(from, "diagram"), (from, "diagram distance")])
        {
            Plain::new(&rules, from).check_table(&scratch, &game, &format!("{words} from={from}"));
        }
    }
}

#[test]
fn a_diagram_covers_colourings_that_play_never_gives() {
    for (game, misere) in both_ways("mnk:2x4:2".into()) {
        let rules = mnk(2, 4, 2, misere);
        let read = open(&game);
        let mut plain = Plain::new(&rules, "..../.... b");
        for (marks, mover) in words(&[".", "b", "w"], 8)
            .iter()
            .flat_map(|marks| [(marks, 'b'), (marks, 'w')])
        {
            let at = format!("{}/{} {mover}", &marks[..4], &marks[4..]);
            for _ in read.record(&at).iter() {
                _ = plain.value(&at);
            }
        }
        plain.check_lookups(&Scratch::new().book(&game, "diagram distance"), true);
    }
}

/// Its rows are several words long, which those of the smaller boards are not.
#[test]
fn the_bitmaps_of_4x4_agree_with_its_diagram_and_resume() {
    let scratch = Scratch::new();
    let books = ["bitmap", "diagram"].map(|method| scratch.book("mnk:4x4:4", method));
    let [bits, nodes] = [0, 1].map(|book| books[book].statistics(&scratch.job).unwrap().1);
    assert_eq!(
        (&bits.counts, &bits.finished),
        (&nodes.counts, &nodes.finished)
    );
    assert_eq!(
        bits.counts
            .iter()
            .map(|count| u64::try_from(&count.positions).unwrap())
            .sum::<u64>(),
        9_722_011
    );

    for (game, method) in [("mnk:4x4:4", "bitmap"), ("chomp:10x10", "sieve")] {
        let saving = Scratch::with(
            Job::new(Some(1))
                .unwrap()
                .with_checkpoints_every(Duration::ZERO),
        );
        assert_eq!(
            saving.solve(game, method).sha256(),
            scratch.solve(game, method).sha256()
        );
    }
}

#[test]
fn known_results() {
    let scratch = Scratch::new();
    let start = |game| scratch.book(game, "").lookup("", Detail::Moves).unwrap();
    let outcomes = [
        "domineering:4x4",
        "domineering:5x5",
        "mnk:3x3:3",
        "mnk:3x4:3",
    ]
    .map(|game| start(game).verdict.outcome);
    assert_eq!(
        outcomes,
        [Outcome::Win, Outcome::Loss, Outcome::Tie, Outcome::Win]
    );
    assert_eq!(
        start("chomp:8x10").winning_moves().collect::<Vec<_>>(),
        ["i4", "f5"]
    );
}

#[test]
fn positions_are_read_as_people_type_them() {
    let shown = |game, at| {
        Catalog::standard()
            .open_for(game, Some(at))
            .unwrap()
            .view(at)
            .unwrap()
            .position
    };
    assert_eq!(shown("mnk:3:3", "1. B2, 2.a1\r\n"), "w../.b./... b");
    assert_eq!(shown("mnk::3", "XO./.../... x c3"), "bw./.../..b w");
    assert_eq!(shown("Domineering", "v../#../... H C3-B3"), "x../x../.xx v");
    assert_eq!(shown("chomp", "###/##. b C1"), "xx./xx.");
    assert_eq!(shown("chomp:64x64", "b1 a2").matches('x').count(), 1);
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("mnk:3x3", "", 2, "length of a line"),
        ("mnk:3x3:0", "", 2, "not the length"),
        ("mnk:12x11:5", "", 6, "at most 128"),
        ("mnk:3:3", "b2 b2", 2, "move 2, 'b2': it is occupied"),
        ("mnk:3:3", "bbb/www/... b", 2, "both sides"),
        ("mnk:3:3", "bb/w.. b", 2, "has 2 rows, not 3"),
        ("mnk:3:3", "a1 b1 a2 b2 a3 b3", 2, "already over"),
        ("chomp:2x3", "x.x/...", 2, "c1 without b1"),
        ("chomp:2x3", "b1 c2", 2, "eaten"),
        ("chomp:2x3", "d1", 2, "ends at c2"),
        ("chomp:99999999999999999999", "", 6, "at most 128"),
        ("domineering:3", "a1b1", 2, "not a vertical domino"),
        ("domineering:3", "a1a2 c1a2", 2, "not a horizontal domino"),
        ("domineering:3", "a1a2 a2b2", 2, "a2 is covered"),
        ("domineering:3", "a1", 2, "two cells"),
        ("domineering:8x16", "", 6, "at most 127"),
    ];
    for (game, at, code, says) in cases {
        let error = Catalog::standard()
            .open(game)
            .and_then(|game| game.view(at))
            .unwrap_err();
        assert!(
            error.code() == code && error.to_string().contains(says),
            "{game} {at}: {error}"
        );
    }
}

#[test]
fn forged_tables_fail_their_audit() {
    let scratch = Scratch::new();
    let cases = [
        ("chomp:4x5", "sieve", "values"),
        ("graph:@example", "", "values"),
        ("mnk:3x3:3", "bitmap", "ply-0"),
        ("mnk:3x3:3", "bitmap", "head"),
        ("mnk:3x3:3", "diagram", "nodes"),
    ];
    let changes: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes[0] ^= 1,
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes.fill(b'7'),
    ];
    for ((game, method, section), change) in cases
        .into_iter()
        .flat_map(|case| changes.map(|change| (case, change)))
    {
        let forged = scratch.forge(&scratch.solve(game, method), section, change);
        let audit = open(game).book(vec![forged]).unwrap().audit(&scratch.job);
        assert!(
            matches!(audit, Err(Error::Damaged(_))),
            "{game} {section}: {audit:?}"
        );
    }
}
