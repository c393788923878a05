//! Tables against minimax, against each other and against published counts.

use std::collections::{BTreeSet, HashMap};

use foregone_connect4::Connect4;
use foregone_core::{
    entry::{Answer, Book, Detail, Filter, Folder, Options},
    job::{Job, Settings},
    methods::{BigUint, PlyCounts},
    rules::{Error, Notation, Result, Value, Verdict},
    table::{Table, Writer},
};
use tempfile::TempDir;

use crate::{
    common::{game, job, known_answers, late_position, random},
    plain::Plain,
};

const KINDS: [(&str, bool); 3] = [("diagram", false), ("diagram", true), ("sweep", true)];

/// A table, in a folder of its own.
struct Solved {
    table: Table,
    book: Book,
    folder: TempDir,
}

fn solve(game: Connect4, kind: (&str, bool), from: Option<&str>, job: &Job) -> Result<Solved> {
    let game = game.entry().erase();
    let mut options = Options::default();
    options.method = Some(kind.0.into());
    options.distance = kind.1;
    options.from = from.map(String::from);
    let folder = tempfile::tempdir().unwrap();
    let table = Folder::new(folder.path())
        .solve(&game, &game.label(&options)?, job)?
        .table;
    Ok(Solved {
        book: game.book(vec![table.clone()])?,
        table,
        folder,
    })
}

fn export(book: &Book, job: &Job) -> Vec<String> {
    let render = |answers: &[Answer]| {
        let lines = answers
            .iter()
            .map(|answer| format!("{}\n", answer.position));
        Ok(lines.collect::<String>().into_bytes())
    };
    let mut bytes = Vec::new();
    let sink = |more| {
        bytes.extend(more);
        Ok(())
    };
    book.export(&Filter::default(), job, render, sink).unwrap();
    String::from_utf8(bytes)
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

fn count_by_ply(known: &HashMap<Plain, Value>, distance: bool) -> Vec<PlyCounts> {
    let plies: BTreeSet<u32> = known.keys().map(Plain::discs).collect();
    let counts = |ply: u32| {
        let [unfinished, finished] = [false, true].map(|is_over| {
            known
                .iter()
                .filter(|(at, _)| at.discs() == ply && at.end().is_some() == is_over)
                .map(|(_, value)| (Verdict::of(value.keeping(distance)), BigUint::from(1u8)))
                .collect()
        });
        PlyCounts::new(ply, unfinished, finished)
    };
    plies.into_iter().map(counts).collect()
}

/// Checks the values, the counts, the listing and the audit of each kind of table.
fn check_against_minimax(game: Connect4, base: &Plain, job: &Job) {
    let mut known = HashMap::new();
    base.minimax(&mut known);
    let from = Some(base.set_up()).filter(|_| base.discs() > 0);
    let read = |(at, &value): (&Plain, &Value)| (game.read(&at.set_up()).unwrap(), value);
    let values: Vec<_> = known.iter().map(read).collect();
    let mut reached: Vec<String> = known.keys().map(Plain::set_up).collect();
    reached.sort();
    for kind @ (method, distance) in KINDS {
        let solved = solve(game, kind, from.as_deref(), job).unwrap();
        let oracle = game.entry().oracle(vec![solved.table.clone()]).unwrap();
        for (at, value) in &values {
            assert_eq!(
                oracle.value(at),
                Ok(value.keeping(distance)),
                "{}",
                game.show(at)
            );
        }
        assert!(solved.book.audit(job).unwrap().exhaustive);
        // A sweep from a position also holds the mirror images of what play reaches.
        if method == "sweep" && from.is_some() {
            continue;
        }
        let statistics = solved.book.statistics_by_ply(job).unwrap().1;
        assert_eq!(
            statistics.by_ply,
            count_by_ply(&known, distance),
            "{kind:?} {from:?}"
        );
        let mut listed = export(&solved.book, job);
        listed.sort();
        assert_eq!(listed, reached);
    }
}

#[test]
fn whole_tables_agree_with_minimax() {
    for (rows, columns) in [(1, 1), (1, 8), (2, 5), (6, 2), (3, 4)] {
        check_against_minimax(game(rows, columns), &Plain::start(rows, columns), &job(2));
    }
}

#[test]
fn tables_from_a_position_agree_with_minimax() {
    let mut random = random(3);
    let wide_ids = job(2).with_settings(Settings::default().with("id-bits", "40"));
    for (rows, columns) in [(4, 4), (5, 5), (6, 7), (9, 10)] {
        let base = late_position(rows, columns, 9, &mut random);
        check_against_minimax(game(rows, columns), &base, &job(2));
        check_against_minimax(game(rows, columns), &base.passed(), &wide_ids);
    }
    let mut finished = Plain::start(4, 4);
    for column in [0, 1, 0, 1, 0, 1, 0] {
        finished = finished.moves().swap_remove(column).1;
    }
    check_against_minimax(game(4, 4), &finished, &job(1));
}

#[test]
fn a_diagram_answers_set_ups_that_play_does_not_reach() {
    let mut random = random(4);
    let solved = solve(game(4, 4), ("diagram", true), None, &job(2)).unwrap();
    let mut known = HashMap::new();
    for empty in 1..10 {
        let at = late_position(4, 4, empty, &mut random).passed();
        let answer = solved.book.lookup(&at.set_up(), Detail::Result).unwrap();
        assert_eq!(answer.verdict, Verdict::of(at.minimax(&mut known)));
    }
    assert_eq!(
        solved.book.covered(),
        Ok(Some(BigUint::from(2 * 31u32.pow(4))))
    );
}

/// The numbers of positions are John Tromp's.
#[test]
fn diagrams_have_the_known_answers_and_counts() {
    let job = job(2);
    for (rows, columns, positions) in [(4, 4, 161_029u32), (4, 5, 3_945_711), (5, 4, 1_706_255)] {
        let solved = solve(game(rows, columns), ("diagram", false), None, &job).unwrap();
        let counts = solved.book.statistics(&job).unwrap().1.counts;
        assert_eq!(
            counts.iter().map(|count| &count.positions).sum::<BigUint>(),
            positions.into()
        );
        for answer in known_answers() {
            if (answer.0, answer.1) == (rows, columns) {
                let found = solved.book.lookup(&answer.2, Detail::Result).unwrap();
                assert_eq!(found.verdict.outcome.to_string(), answer.3);
            }
        }
    }
}

#[test]
fn columns_may_be_read_in_any_order_but_only_upwards() {
    let with_order = |order| job(1).with_settings(Settings::default().with("order", order));
    let counts = |order| {
        let solved = solve(game(2, 4), ("diagram", true), None, &with_order(order))?;
        Ok::<_, Error>(solved.book.statistics(&job(1))?.1.by_ply)
    };
    assert_eq!(counts("left-to-right"), counts("usual"));
    assert_eq!(counts("d1 d2 a1 a2 c1 c2 b1 b2"), counts("usual"));
    let refusal = counts("a1 b1 c1 d1 a2 b2 c2 d2").unwrap_err();
    assert!(refusal.to_string().contains("up each column"));
}

/// The forged table has right checksums, but gives each side the other's values.
#[test]
fn the_audit_refuses_a_wrong_table() {
    let solved = solve(game(3, 4), ("diagram", false), None, &job(1)).unwrap();
    let path = solved.folder.path().join("forged");
    let header = solved.table.header().clone();
    let mut writer = Writer::create(&path.with_extension("draft"), header).unwrap();
    for (name, storage) in solved.table.sections() {
        let mut bytes = solved.table.section(name).unwrap().read_all().unwrap();
        if name == "roots" {
            let mut outline: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
            outline["roots"][0].as_array_mut().unwrap().reverse();
            bytes = outline.to_string().into_bytes();
        }
        writer.section(name, storage).unwrap();
        writer.write(&bytes).unwrap();
    }
    writer.publish(&path).unwrap();
    let book = game(3, 4)
        .entry()
        .erase()
        .book(vec![Table::open(path).unwrap()]);
    let error = book.unwrap().audit(&job(1)).unwrap_err();
    assert!(matches!(error.root(), Error::Damaged(_)));
}
