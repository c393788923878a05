//! The heap games' tables: known periods, what they cover, stops and forgeries.

use std::{sync::Arc, time::Duration};

use foregone_engine::{
    Detail, Error, Job, Outcome, entry::Filter, job::Progress, rules::Interruption,
};
use rand::RngExt;
use serde_json::json;

use crate::common::{Scratch, open, random};

#[test]
fn known_periods_are_proved() {
    let scratch = Scratch::new();
    for (name, preperiod, period) in [
        ("subtraction:1,2,3:10", 0, 4),
        ("subtraction:2,4,7:100", 8, 3),
        ("subtraction:1,2:100+misere", 0, 3),
        ("octal:0.77:1000", 71, 12),
        ("octal:0.137:1000", 52, 34),
        ("octal:0.156:10000", 3_479, 349),
        ("octal:0.165:20000", 5_181, 1_550),
        ("octal:0.127:100000", 46_578, 4),
        ("octal:0.56:1000000", 326_640, 144),
    ] {
        let facts = scratch
            .book(name, "")
            .statistics(&scratch.job)
            .unwrap()
            .1
            .facts;
        assert_eq!(
            (&facts["preperiod"], &facts["period"]),
            (&json!(preperiod), &json!(period)),
            "{name}"
        );
    }
}

#[test]
fn a_period_is_claimed_only_once_it_is_proved() {
    let scratch = Scratch::new();
    let has_period = |name| {
        scratch
            .book(name, "")
            .statistics(&scratch.job)
            .unwrap()
            .1
            .facts
            .contains_key("period")
    };
    // Kayles needs 2 x (71 + 12) + 2 heaps, counting from 0.
    assert_eq!(
        ["octal:0.77:166", "octal:0.77:167", "grundy:5"].map(has_period),
        [false, true, false]
    );
}

#[test]
fn grundys_game_has_41_losing_heaps_from_1_to_2000() {
    let scratch = Scratch::new();
    let mut filter = Filter::default();
    filter.outcome = Some(Outcome::Loss);
    let book = scratch.book("grundy:2000", "");
    let lost = scratch.export(&book, &filter).unwrap();
    assert_eq!((&*lost[0], lost[1..].len(), &*lost[41]), ("0", 41, "1222"));
    assert!(book.audit(&scratch.job).unwrap().exhaustive);
}

/// The values here pass 512, so the sets of the lines have filled their first lanes.
#[test]
fn larger_grids_pass_their_audit() {
    let scratch = Scratch::new();
    for name in ["wythoff:560", "maharaja:560"] {
        assert!(
            scratch
                .book(name, "")
                .audit(&scratch.job)
                .unwrap()
                .exhaustive
        );
    }
}

#[test]
fn the_statistics_count_what_an_export_lists() {
    let scratch = Scratch::new();
    for (name, solved, words) in [
        ("octal:0.137:700", "octal:0.137:200", ""),
        ("octal:0.137:60", "octal:0.137:200", ""),
        ("subtraction:2,4,7:90", "octal:0.0303003:95", "distance"),
        ("queens-move:20", "wythoff:30", ""),
        ("maharaja:12+misere", "maharaja:12+misere", "sweep"),
        ("grundy:14+misere", "grundy:14+misere", ""),
    ] {
        let book = open(name).book(vec![scratch.solve(solved, words)]).unwrap();
        let statistics = book.statistics(&scratch.job).unwrap().1;
        for outcome in [Outcome::Win, Outcome::Loss] {
            let mut filter = Filter::default();
            filter.outcome = Some(outcome);
            let listed = scratch.export(&book, &filter).unwrap();
            let counts = statistics
                .counts
                .iter()
                .filter(|count| count.verdict.outcome == outcome);
            assert_eq!(
                counts
                    .map(|count| &count.positions)
                    .sum::<num_bigint::BigUint>(),
                listed.len().into(),
                "{name}"
            );
            if let (Some(last), Outcome::Loss) = (statistics.facts.get("last_losing_heap"), outcome)
            {
                assert_eq!(listed.last(), Some(&last.to_string()), "{name}");
            }
        }
    }
}

/// A move takes one token, so each heap is its own distance, and the even ones lose.
#[test]
fn long_distances_make_neither_huge_statistics_nor_a_huge_line() {
    let scratch = Scratch::new();
    let table = scratch.solve("subtraction:1:200000", "distance");
    let book = |largest: u32| {
        open(&format!("subtraction:1:{largest}"))
            .book(vec![table.clone()])
            .unwrap()
    };
    let counts = |largest| book(largest).statistics(&scratch.job).unwrap().1.counts;
    assert_eq!(counts(9_999).len(), 10_000);
    assert_eq!(
        json!(counts(10_000)),
        json!([{"outcome": "win", "positions": "5000"}, {"outcome": "loss", "positions": "5001"}])
    );
    let line = |heap| {
        book(200_000)
            .lookup(heap, Detail::Line)
            .map(|answer| answer.best_line.unwrap().len())
    };
    assert_eq!(
        (line("1000").unwrap(), line("200000").unwrap_err().code()),
        (1_000, 6)
    );
}

#[test]
fn a_table_without_a_period_covers_no_more_than_it_holds() {
    let scratch = Scratch::new();
    for (name, solved, inside, outside) in [
        ("grundy:99", "grundy:50", "50,50", "3,51"),
        ("wythoff:99", "wythoff:9", "9,9", "0,10"),
    ] {
        let book = open(name).book(vec![scratch.solve(solved, "")]).unwrap();
        assert!(book.lookup(inside, Detail::Moves).unwrap().moves_complete);
        assert_eq!(book.lookup(outside, Detail::Result).unwrap_err().code(), 3);
        assert_eq!(book.statistics(&scratch.job).unwrap_err().code(), 3);
    }
    assert!(
        open("wythoff:9+misere")
            .book(vec![scratch.solve("wythoff:9", "")])
            .is_err()
    );
    assert!(
        open("maharaja:9")
            .book(vec![scratch.solve("wythoff:9", "")])
            .is_err()
    );
}

#[test]
fn a_solve_that_is_stopped_again_and_again_writes_the_same_table() {
    let name = "grundy:12000";
    let mut scratch = Scratch::new();
    let whole = Scratch::new().solve(name, "");
    let job = scratch.job.clone().with_checkpoints_every(Duration::ZERO);
    let mut stops = 0;
    let table = loop {
        let progress = Arc::new(Progress::default());
        if stops < 5 {
            progress.stop(Interruption::TimeLimit);
        }
        scratch.job = job.clone().with_progress(progress);
        match scratch.try_solve(name, "") {
            Err(Error::Stopped(_)) => stops += 1,
            table => break table.unwrap(),
        }
    };
    assert!(stops == 5 && scratch.job.progress().take_work()["heaps"] < 12_000);
    assert_eq!(table.sha256(), whole.sha256());
}

#[test]
fn a_forged_table_fails_its_audit_and_never_panics() {
    let scratch = Scratch::with(Job::new(Some(1)).unwrap());
    let mut random = random(5);
    for (name, words, position) in [
        ("octal:0.77:1000000", "", "999999,70"),
        ("grundy:39", "", "39,20"),
        ("subtraction:2,4,7:39", "distance", "39"),
        ("subtraction:2,4,7:39+misere", "distance", "39"),
        ("maharaja:7", "distance", "7,6"),
    ] {
        let table = scratch.solve(name, words);
        for (section, _) in table.sections().flat_map(|section| [section; 12]) {
            let forged = scratch.forge(&table, section, |bytes| {
                // The last bytes may be padding.
                let digits: Vec<_> = match section {
                    "shape" => (0..bytes.len())
                        .filter(|&place| bytes[place].is_ascii_digit())
                        .collect(),
                    _ => (0..bytes.len() - 3).collect(),
                };
                bytes[digits[random.random_range(0..digits.len())]] ^=
                    4 << random.random_range(0..2);
            });
            let book = open(name).book(vec![forged]).unwrap();
            assert_eq!(
                book.audit(&scratch.job).unwrap_err().code(),
                4,
                "{name} {section}"
            );
            let failures = [
                book.lookup(position, Detail::Moves).err(),
                book.statistics(&scratch.job).err(),
            ];
            assert!(failures.iter().flatten().all(|failure| failure.code() == 4));
        }
    }
}
