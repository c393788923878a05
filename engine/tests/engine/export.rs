//! Listings are complete, filters do what they say, and samples are uniform.

use std::collections::{HashMap, HashSet};

use foregone_engine::{
    AnyGame, Detail, Error, Job, Outcome,
    entry::{Filter, Folds},
    games::pawns::Strip,
    methods::BigUint,
    rules::{Game, Notation},
};

use crate::common::{Scratch, open, words};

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

/// Every position that play reaches, by playing every move.
fn reached(game: &AnyGame, first: &str) -> HashSet<String> {
    let mut reached = HashSet::new();
    let mut waiting = vec![game.view(first).unwrap().position];
    while let Some(at) = waiting.pop() {
        if reached.insert(at.clone()) {
            for name in game.view(&at).unwrap().moves {
                waiting.push(game.view(&format!("{at} {name}")).unwrap().position);
            }
        }
    }
    reached
}

#[test]
fn the_reachable_positions_are_those_that_play_reaches() {
    let scratch = Scratch::new();
    for (name, words) in [
        ("hex:3", ""),
        ("hex:2x3+misere", "sweep"),
        ("hex:3", "from=a1 b2 a2"),
        ("hex:3", "sweep from=a1 b1"),
        ("mnk:3x3:3", ""),
        ("mnk:2x4:2", "sweep"),
        ("pawns:4", ""),
        ("pawns:3+forced-capture", ""),
        ("pawns:3", "sweep"),
        ("pawns:4x3", ""),
        ("pawns:4x2", "pieces=3"),
        ("pawns:4x3", "from=a1a2"),
        ("domineering:3x3", ""),
        ("chomp:3x3", ""),
    ] {
        let book = scratch.book(name, words);
        let first = words.split_once("from=").map_or("", |(_, from)| from);
        let reached = reached(&open(name), first);
        let mut expected = scratch.export(&book, &Filter::default()).unwrap();
        expected.retain(|at| reached.contains(at));
        let reachable = filter(|filter| filter.reachable = true);
        let found = scratch.export(&book, &reachable).unwrap();
        assert!(found == expected, "{name} {words}");
        if name == "mnk:3x3:3" {
            assert_eq!(found.len(), 5478);
        }
    }
}

#[test]
fn pawns_on_three_ranks_tells_which_placements_play_reaches() {
    let strip = Strip::new(3).unwrap();
    let start = strip.start().unwrap();
    let reached = reached(&open("pawns:3"), "");
    let mut found = HashSet::new();
    for squares in words(&["p", "P", "."], 9) {
        for mover in ["w", "b"] {
            let text = format!(
                "{}/{}/{} {mover}",
                &squares[..3],
                &squares[3..6],
                &squares[6..]
            );
            if let Ok(at) = strip.read(&text)
                && strip.insight().leads_to(&start, &at).unwrap()
            {
                found.insert(strip.show(&at));
            }
        }
    }
    assert_eq!(found, reached);
}

#[test]
fn folds_divide_the_positions_and_never_part_twins() {
    let scratch = Scratch::new();
    let book = scratch.book("hex:3", "");
    let in_folds = |folds: &str| {
        let filter = filter(|filter| filter.folds = Some(folds.parse().unwrap()));
        HashSet::<String>::from_iter(scratch.export(&book, &filter).unwrap())
    };
    let all = in_folds("1/1");
    let test = in_folds("1/5");
    assert_eq!(in_folds("2..3,4,5/5"), &all - &test);
    assert!((0.18..0.22).contains(&(test.len() as f64 / all.len() as f64)));
    let turned = |at: &String| at[..11].chars().rev().collect::<String>() + &at[11..];
    assert!(test.iter().all(|at| test.contains(&turned(at))));
    // Data sets rely on this from release to release. It is the SHA-256 of ".../.../..b w".
    assert_eq!(open("hex:3").fold_of("a1", 1000).unwrap(), 743);
    for mistake in ["1", "0/5", "6/5", "3..2/5", "1/0", "/5", "a/b"] {
        assert!(mistake.parse::<Folds>().is_err(), "{mistake}");
    }
}

#[test]
fn a_sample_by_ply_is_as_even_as_the_plies_allow() {
    let ply = |at: &String| at[..11].matches(['b', 'w']).count();
    // A diagram lists its plies apart, and a sweep does not.
    for method in ["", "sweep"] {
        let samples = [1, 3].map(|threads| {
            let scratch = Scratch::with(Job::new(Some(threads)).unwrap());
            let book = scratch.book("hex:3", method);
            let filter = filter(|filter| {
                filter.sample = Some(312);
                filter.per_ply = true;
                filter.unfinished = true;
            });
            scratch.export(&book, &filter).unwrap()
        });
        assert_eq!(samples[0], samples[1]);
        let mut counts = [0; 10];
        for at in HashSet::<_>::from_iter(&samples[0]) {
            counts[ply(at)] += 1;
        }
        assert_eq!(counts, [1, 9, 44, 43, 43, 43, 43, 43, 43, 0], "{method}");
        assert!(!samples[0].is_sorted_by_key(ply));
    }
}

#[test]
fn a_sample_by_ply_is_uniform_within_each() {
    let scratch = Scratch::new();
    for method in ["", "sweep"] {
        let book = scratch.book("hex:2", method);
        let mut counts = HashMap::<String, u32>::new();
        for seed in 0..600 {
            let filter = filter(|filter| {
                filter.sample = Some(4);
                filter.seed = seed;
                filter.per_ply = true;
                filter.plies = Some(2..=3);
            });
            for at in scratch.export(&book, &filter).unwrap() {
                *counts.entry(at).or_default() += 1;
            }
        }
        // Each ply has 12 positions, so each is expected 100 times, with a deviation of 9.
        assert_eq!(counts.len(), 24);
        assert!(
            counts.values().all(|count| (65..135).contains(count)),
            "{counts:?}"
        );
    }
}
