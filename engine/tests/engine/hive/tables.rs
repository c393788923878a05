//! Keys, moves taken back, and whole tables.

use std::collections::BTreeMap;

use foregone_engine::{
    Detail, Error, Outcome, Table,
    games::hive::Position,
    methods::sweep::Keyed,
    rules::{Game, Notation, Value, Verdict},
};
use rand::RngExt;

use super::{hive, plain, random_game, search::shuffled};
use crate::common::{Scratch, open, random};

#[test]
fn keys_read_back_and_twins_share_them() {
    let mut random = random(5);
    for game in ["QAAG", "QBBM", "QBMP"].map(hive) {
        let positions: Vec<_> = random_game(game, &mut random).take(400).collect();
        for at in positions {
            let key = game.key(&at).unwrap();
            let mut twins = vec![game.show_board(&at)];
            game.twins(&at, |twin| {
                assert_eq!(game.key(&twin), Some(key));
                twins.push(game.show(&twin));
            });
            assert_eq!(twins.len() as u64, 1 + game.count_twins(&at));
            assert!(twins.contains(&game.show(&game.position(key).unwrap())));
            // A key from a damaged file must not cause a panic.
            let damaged = key ^ 1 << random.random_range(0..53);
            if let Some(at) = game.position(damaged) {
                game.key(&at);
                game.legal_moves(&at);
            }
        }
    }
}

#[test]
fn origins_are_just_the_positions_with_a_move_here() {
    let mut random = random(6);
    for game in ["QAGS", "QBBL", "QBGM", "QLMS", "QAGP", "QBMP"].map(hive) {
        let origins = |at: &Position| {
            let mut origins = Vec::new();
            game.origins(&game.position(game.key(at).unwrap()).unwrap(), |origin| {
                origins.push(origin)
            });
            origins
        };
        let children = |at: &Position| {
            let mut children = Vec::new();
            game.moves(at, |mv| children.push(game.play(at, mv).next));
            children
                .into_iter()
                .filter(|child| game.tier(child) == game.tier(at))
                .collect::<Vec<_>>()
        };
        let has =
            |positions: Vec<Position>, at| positions.iter().any(|it| game.key(it) == game.key(at));
        let positions: Vec<_> = (0..8)
            .flat_map(|_| Vec::from_iter(random_game(game, &mut random).take(80)))
            .collect();
        for at in &positions {
            assert!(
                children(at).iter().all(|child| has(origins(child), at)),
                "{}",
                game.show(at)
            );
            assert!(
                origins(at).iter().all(|origin| has(children(origin), at)),
                "{}",
                game.show(at)
            );
        }
    }
}

/// Checks every value of a set's table, and its statistics, and returns the table.
fn agrees_with_the_plain_solver(pieces: &str, scratch: &Scratch) -> Table {
    let game = hive(pieces);
    let mut counts = BTreeMap::<Verdict, u64>::new();
    let table = scratch.solve(&game.name(), "");
    let oracle = game.entry().oracle(vec![table.clone()]).unwrap();
    for (state, value) in plain::solve(pieces) {
        let value = value.map_or(Value::DRAW, |(margin, plies)| Value::after(margin, plies));
        assert_eq!(
            oracle.value(&game.read(&state.set_up()).unwrap()),
            Ok(value),
            "{pieces}: {}",
            state.set_up()
        );
        *counts.entry(Verdict::of(value)).or_default() += state.count_images();
    }
    let statistics = open(&game.name())
        .book(vec![table.clone()])
        .unwrap()
        .statistics(&scratch.job)
        .unwrap()
        .1
        .counts;
    let statistics = statistics
        .iter()
        .map(|count| (count.verdict, u64::try_from(&count.positions).unwrap()));
    assert_eq!(BTreeMap::from_iter(statistics), counts, "{pieces}");
    table
}

#[test]
fn small_tables_hold_just_what_play_reaches() {
    let scratch = Scratch::new();
    for pieces in [
        "QA",
        "QB",
        "QM",
        "QP",
        "QL",
        "QGG",
        "QB+queen-first",
        "QP+queen-first",
    ] {
        let book = open(&format!("hive:{pieces}+no-repetition"))
            .book(vec![agrees_with_the_plain_solver(pieces, &scratch)]);
        // Play that goes on for ever has a line that does not.
        let answer = book.unwrap().lookup("", Detail::Line).unwrap();
        assert!(!answer.best_line.unwrap().is_empty());
    }
}

#[test]
fn the_queen_first_has_tables_of_its_own() {
    let scratch = Scratch::new();
    let covers = |name| {
        scratch
            .folder
            .book(&open(name))
            .unwrap()
            .lookup("", Detail::Result)
            .is_ok()
    };
    scratch.solve("hive:QA", "");
    scratch.solve("hive:QG+queen-first", "");
    let names = [
        "hive:QA",
        "hive:QA+queen-first",
        "hive:QG",
        "hive:QG+queen-first+no-repetition",
    ];
    assert_eq!(names.map(covers), [true, false, false, true]);
}

#[test]
#[ignore = "slow; docs/hive.md has the command"]
fn a_table_with_wins_losses_and_draws_equals_the_plain_solver() {
    agrees_with_the_plain_solver("QGGG", &Scratch::new());
}

#[test]
#[ignore = "slow; docs/hive.md has the command"]
fn a_table_and_the_search_agree_after_repetitions() {
    let scratch = Scratch::new();
    let game = hive("QGGG");
    let mut random = random(7);
    let book = scratch.book("hive:QGGG", "");
    let mut searcher = open("hive:QGGG")
        .book(Vec::new())
        .unwrap()
        .searcher(None, &scratch.job)
        .unwrap();
    let depth = 15;
    let mut changed = 0;
    searcher.set_depth(Some(depth)).unwrap();
    while changed < 12 {
        for at in Vec::from_iter(random_game(game, &mut random).take(100)) {
            let at = game.read(&game.show_board(&at)).unwrap();
            let fresh = book.lookup(&game.show(&at), Detail::Result).unwrap();
            if fresh.verdict.outcome != Outcome::Win
                || !(2..depth).contains(&fresh.verdict.distance.unwrap())
            {
                continue;
            }
            let fresh = book.lookup(&fresh.position, Detail::Moves).unwrap();
            let Some(at) = shuffled(&game, &at, fresh.best_moves().next().unwrap(), &mut random)
            else {
                continue;
            };
            for text in std::iter::successors(Some(at), Position::undone)
                .take(4)
                .map(|at| game.show(&at))
            {
                let found = match book.lookup(&text, Detail::Result) {
                    Err(error) if matches!(error.root(), Error::Refused(_)) => continue,
                    found => found.unwrap().verdict,
                };
                let is_near = found.distance.is_some_and(|plies| plies <= depth);
                let proved = searcher.prove(&text, false, &scratch.job).unwrap().verdict;
                assert_eq!(
                    proved,
                    if is_near { found } else { Verdict::UNKNOWN },
                    "{text}"
                );
                let bare = book
                    .lookup(&game.show_board(&game.read(&text).unwrap()), Detail::Result)
                    .unwrap();
                if found != bare.verdict {
                    changed += 1;
                }
            }
        }
    }
}
