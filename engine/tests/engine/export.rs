//! Listings are complete, filters do what they say, and samples are uniform.

use std::collections::{HashMap, HashSet};

use foregone_engine::{Detail, Error, Job, Outcome, entry::Filter, methods::BigUint};

use crate::common::Scratch;

fn filter(change: impl FnOnce(&mut Filter)) -> Filter {
    let mut filter = Filter::default();
    change(&mut filter);
    filter
}

#[test]
fn a_listing_matches_the_statistics_and_has_no_repeats() {
    let scratch = Scratch::new();
    let tables = [
        ("hex:3", ""),
        ("hex:3", "sweep"),
        ("hex:3x4", "from=b2 a1 c3"),
        ("hex:3", "sweep from=a1"),
        ("pawns:3", ""),
        ("pawns:4x3", ""),
        ("pawns:4x3", "pieces=3"),
        ("bridge:5", ""),
        ("bridge:5", "sweep"),
    ];
    for (name, words) in tables {
        let book = scratch.book(name, words);
        let all = scratch.export(&book, &Filter::default()).unwrap();
        let mut counts = HashMap::<_, BigUint>::new();
        assert_eq!(
            all.iter().collect::<HashSet<_>>().len(),
            all.len(),
            "{name} {words}"
        );
        for at in &all {
            let verdict = book.lookup(at, Detail::Result).unwrap().verdict;
            *counts.entry(verdict).or_default() += 1u8;
        }
        let (_, statistics) = book.statistics(&scratch.job).unwrap();
        let expected = statistics
            .counts
            .into_iter()
            .map(|count| (count.verdict, count.positions));
        assert_eq!(counts, expected.collect(), "{name} {words}");
    }
}

#[test]
fn filters_pass_what_they_say() {
    let scratch = Scratch::new();
    let book = scratch.book("hex:3", "");
    let all = scratch.export(&book, &Filter::default()).unwrap();
    let moves = |at: &str| book.lookup(at, Detail::Moves).unwrap().moves.unwrap();
    let turned = |at: &str| at[..11].chars().rev().collect::<String>() + &at[11..];
    let check = |filter: Filter, passes: &dyn Fn(&str) -> bool| {
        assert_eq!(
            scratch.export(&book, &filter).unwrap(),
            all.iter()
                .filter(|at| passes(at))
                .cloned()
                .collect::<Vec<_>>()
        );
    };
    check(filter(|f| f.plies = Some(2..=4)), &|at| {
        (5..=7).contains(&at.matches('.').count())
    });
    check(filter(|f| f.unfinished = true), &|at| !moves(at).is_empty());
    check(filter(|f| f.outcome = Some(Outcome::Loss)), &|at| {
        book.lookup(at, Detail::Result).unwrap().verdict.outcome == Outcome::Loss
    });
    check(filter(|f| f.decisive = true), &|at| {
        moves(at)
            .iter()
            .map(|mv| mv.verdict)
            .collect::<HashSet<_>>()
            .len()
            > 1
    });
    check(filter(|f| f.canonical = true), &|at| *at <= *turned(at));

    let wide = scratch.book("pawns:20", "");
    assert_eq!(
        scratch
            .export(&wide, &filter(|f| f.plies = Some(0..=0)))
            .unwrap(),
        [wide.lookup("", Detail::Result).unwrap().position]
    );
}

#[test]
fn a_filter_that_nothing_passes_says_so() {
    let scratch = Scratch::new();
    let book = scratch.book("hex:3", "");
    for sample in [None, Some(5)] {
        for mut filter in [
            filter(|f| f.outcome = Some(Outcome::Tie)),
            filter(|f| f.plies = Some(10..=20)),
        ] {
            filter.sample = sample;
            let error = scratch.export(&book, &filter).unwrap_err();
            assert!(matches!(error, Error::Input(cause) if cause.contains("passes the filters")));
        }
    }
}

/// Pearson's statistic, in standard deviations from its mean. Small samples are drawn, and large
/// ones found by a scan.
#[test]
fn samples_are_uniform_over_what_passes() {
    let scratch = Scratch::new();
    for (name, words, size, rounds) in [
        ("hex:3", "", 20, 1_000),
        ("hex:3", "", 1_000, 50),
        ("pawns:4x3", "", 20, 200),
        ("bridge:6", "", 3, 1_000),
        ("pawns:3", "", 8, 500),
    ] {
        let book = scratch.book(name, words);
        let winning = |sample, seed| {
            filter(|f| {
                f.outcome = Some(Outcome::Win);
                f.sample = sample;
                f.seed = seed;
            })
        };
        let mut seen: HashMap<_, f64> = scratch
            .export(&book, &winning(None, 0))
            .unwrap()
            .into_iter()
            .map(|at| (at, 0.0))
            .collect();
        for seed in 0..rounds {
            let sample = scratch.export(&book, &winning(Some(size), seed)).unwrap();
            assert_eq!(sample.iter().collect::<HashSet<_>>().len(), size);
            for at in &sample {
                *seen.get_mut(at).unwrap() += 1.0;
            }
        }
        let cells = seen.len() as f64;
        let share = size as f64 / seen.len() as f64;
        let expected = rounds as f64 * share;
        let statistic: f64 = seen
            .values()
            .map(|count| (count - expected).powi(2) / (expected * (1.0 - share)))
            .sum();
        assert!(
            ((statistic - cells) / (2.0 * cells).sqrt()).abs() < 4.0,
            "{name}: {statistic} over {cells} positions"
        );
    }
}

#[test]
fn a_sample_depends_on_its_seed_and_not_on_the_threads() {
    let sample = |threads, seed| {
        let scratch = Scratch::with(Job::new(Some(threads)).unwrap());
        let filter = filter(|f| {
            f.sample = Some(5_000);
            f.seed = seed;
            f.decisive = true;
        });
        scratch.export(&scratch.book("hex:5", ""), &filter).unwrap()
    };
    assert_eq!(sample(1, 1), sample(3, 1));
    assert_ne!(sample(1, 1), sample(1, 2));
}
