//! The heap games, against a minimax that shares nothing with them, not even the moves.

mod notation;
mod tables;

use std::collections::{BTreeSet, HashMap};

use foregone_engine::{Answer, Book, Catalog, Detail, Outcome, entry::Basis, rules::Value};
use rand::RngExt;

use crate::common::{Scratch, open, random};

/// Minimax on whole positions, straight from the definitions of the games.
struct Minimax {
    rules: String,
    misere: bool,
    known: HashMap<Vec<u64>, (Value, u64)>,
}

fn sorted(heaps: &[u64]) -> Vec<u64> {
    let mut heaps: Vec<_> = heaps.iter().copied().filter(|&heap| heap > 0).collect();
    heaps.sort_unstable();
    heaps
}

fn list(heaps: &[u64]) -> String {
    heaps
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

fn left_by(name: &str) -> Vec<u64> {
    name.strip_prefix("->")
        .unwrap()
        .split(',')
        .map(|heap| heap.parse().unwrap())
        .collect()
}

impl Minimax {
    fn new(rules: &str, misere: bool) -> Minimax {
        Minimax {
            rules: rules.into(),
            misere,
            known: HashMap::new(),
        }
    }

    fn name(&self, size: u64) -> String {
        format!(
            "{}:{size}{}",
            self.rules,
            if self.misere { "+misere" } else { "" }
        )
    }

    fn allows(&self, heap: u64, a: u64, b: u64) -> bool {
        let taken = heap - a - b;
        let parts = [a, b].into_iter().filter(|&part| part > 0).count();
        match self.rules.split_once(':') {
            Some(("octal", code)) => code
                .replace('.', "")
                .as_bytes()
                .get(taken as usize)
                .is_some_and(|digit| digit >> parts & 1 == 1),
            Some((_, amounts)) => {
                parts < 2 && amounts.split(',').any(|amount| amount == taken.to_string())
            }
            _ if self.rules == "grundy" => taken == 0 && parts == 2 && a != b,
            _ => parts < 2 && taken > 0,
        }
    }

    fn successors(&self, heaps: &[u64]) -> BTreeSet<Vec<u64>> {
        let mut successors = BTreeSet::new();
        for (place, &heap) in heaps.iter().enumerate() {
            let parts = (0..=heap / 2).flat_map(|a| (a..=heap - a).map(move |b| (a, b)));
            for (a, b) in parts.filter(|&(a, b)| self.allows(heap, a, b)) {
                successors.insert(sorted(
                    &[&heaps[..place], &[a, b], &heaps[place + 1..]].concat(),
                ));
            }
        }
        if let ("wythoff" | "maharaja", &[x, y]) = (&*self.rules, heaps) {
            let leaps = [(1, 2), (2, 1)]
                .into_iter()
                .filter(|_| self.rules == "maharaja");
            let steps = (1..=x)
                .map(|both| (both, both))
                .chain(leaps)
                .filter(|&(a, b)| a <= x && b <= y);
            successors.extend(steps.map(|(a, b)| sorted(&[x - a, y - b])));
        }
        successors
    }

    /// The value with its distance, and the Grundy value.
    fn solve(&mut self, heaps: &[u64]) -> (Value, u64) {
        let heaps = sorted(heaps);
        if let Some(&known) = self.known.get(&heaps) {
            return known;
        }
        let next: Vec<_> = self
            .successors(&heaps)
            .iter()
            .map(|next| self.solve(next))
            .collect();
        let value = next.iter().map(|(value, _)| value.before(0, false)).max();
        let grundy = (0..)
            .find(|&number| next.iter().all(|next| next.1 != number))
            .unwrap();
        let solved = (
            value.unwrap_or(Value::after(if self.misere { 1 } else { -1 }, 0)),
            grundy,
        );
        self.known.insert(heaps, solved);
        solved
    }

    /// Checks all that an answer says.
    fn check(&mut self, heaps: &[u64], answer: &Answer, distance: bool) {
        let (value, grundy) = self.solve(heaps);
        let place = format!("{} {heaps:?}", answer.game);
        let plies = |value: Value| value.plies.filter(|_| distance);
        assert_eq!(
            (answer.verdict.outcome, answer.verdict.distance),
            (value.outcome(), plies(value)),
            "{place}"
        );
        assert!(
            answer
                .grundy
                .is_none_or(|given| given == grundy && !self.misere),
            "{place}"
        );
        let moves = answer.moves.as_deref().unwrap();
        for mv in moves {
            let (next, grundy) = self.solve(&left_by(&mv.name));
            let worth = next.before(0, false);
            assert_eq!(
                (mv.verdict.outcome, mv.verdict.distance),
                (worth.outcome(), plies(worth)),
                "{place}"
            );
            assert!(mv.grundy.is_none_or(|given| given == grundy), "{place}");
        }
        let left: BTreeSet<_> = moves.iter().map(|mv| sorted(&left_by(&mv.name))).collect();
        let all = self.successors(&sorted(heaps));
        if answer.moves_complete {
            assert_eq!(left, all, "{place}");
        } else {
            assert!(left.is_subset(&all), "{place}");
        }
        assert!(
            all.is_empty() || moves[0].verdict == answer.verdict,
            "{place}"
        );
    }

    fn check_all(&mut self, book: &Book, positions: &[Vec<u64>], distance: bool, has_grundy: bool) {
        for heaps in positions {
            let answer = book.lookup(&list(heaps), Detail::Line).unwrap();
            assert!(
                answer.moves_complete && answer.grundy.is_some() == has_grundy,
                "{answer:?}"
            );
            self.check(heaps, &answer, distance);
            let line = answer.best_line.unwrap();
            assert_eq!(
                line.len() % 2 == 1,
                (answer.verdict.outcome == Outcome::Win) != self.misere
            );
            assert!(
                answer
                    .verdict
                    .distance
                    .is_none_or(|plies| plies as usize == line.len())
            );
            assert!(
                self.successors(&sorted(
                    &line.last().map_or(heaps.clone(), |last| left_by(last))
                ))
                .is_empty()
            );
        }
    }
}

const BREAKING: [&str; 9] = [
    "subtraction:2,3,7",
    "subtraction:1,4",
    "octal:0.123",
    "octal:0.77",
    "octal:0.137",
    "octal:0.6",
    "octal:0.045",
    "octal:4.3",
    "grundy",
];

/// Every list of heaps with at most so many tokens, largest heap first, and with an empty one at
/// the end.
fn sums(tokens: u64, largest: u64) -> Vec<Vec<u64>> {
    let with = |heap: u64| {
        sums(tokens - heap, heap)
            .into_iter()
            .map(move |rest| [vec![heap], rest].concat())
    };
    (1..=tokens.min(largest))
        .flat_map(with)
        .chain([vec![0]])
        .collect()
}

fn pairs(last: u64) -> Vec<Vec<u64>> {
    (0..=last)
        .flat_map(|x| (0..=last).map(move |y| vec![x, y]))
        .collect()
}

#[test]
fn sums_of_grundy_values_agree_with_minimax() {
    let scratch = Scratch::new();
    for rules in BREAKING {
        Minimax::new(rules, false).check_all(
            &scratch.book(&format!("{rules}:15"), ""),
            &sums(15, 15),
            false,
            true,
        );
    }
}

#[test]
fn misere_sums_and_their_remoteness_agree_with_minimax() {
    let scratch = Scratch::new();
    let positions = sums(12, 12);
    for rules in BREAKING.into_iter().chain(["nim"]) {
        for (misere, words) in [
            (false, "sweep distance"),
            (true, "sweep distance"),
            (true, "sweep"),
        ] {
            let mut minimax = Minimax::new(rules, misere);
            let book = scratch.book(&minimax.name(12), words);
            minimax.check_all(
                &book,
                &positions,
                words.ends_with("distance"),
                rules == "nim" && !misere,
            );
            assert!(book.audit(&scratch.job).unwrap().exhaustive);
        }
    }
}

#[test]
fn single_heaps_and_pairs_agree_with_minimax() {
    let scratch = Scratch::new();
    let singles = (0..=36).map(|heap| vec![0, heap]).collect::<Vec<_>>();
    for rules in BREAKING[..3].iter().chain(&["wythoff", "maharaja"]) {
        let positions = if rules.contains(':') {
            singles.clone()
        } else {
            pairs(36).into_iter().step_by(3).collect()
        };
        for misere in [false, true] {
            let mut minimax = Minimax::new(rules, misere);
            for words in ["", "distance", "sweep distance"]
                .into_iter()
                .take(if rules.contains(':') { 2 } else { 3 })
            {
                let book = scratch.book(&minimax.name(36), words);
                minimax.check_all(
                    &book,
                    &positions,
                    !words.is_empty(),
                    !misere && !words.contains("sweep"),
                );
                assert!(book.audit(&scratch.job).unwrap().exhaustive);
            }
        }
    }
}

#[test]
fn a_misere_sum_is_never_answered_from_its_parts() {
    let book = Scratch::new().book("subtraction:1,2:50+misere", "");
    assert_eq!(book.lookup("4,4", Detail::Result).unwrap_err().code(), 3);
}

#[test]
fn search_agrees_with_minimax() {
    let job = Scratch::new().job.with_memory(64 << 20);
    let tokens = sums(10, 10);
    for rules in BREAKING.into_iter().chain(["wythoff", "maharaja"]) {
        for misere in [false, true] {
            let mut minimax = Minimax::new(rules, misere);
            let mut searcher = open(&minimax.name(20))
                .book(Vec::new())
                .unwrap()
                .searcher(None, &job)
                .unwrap();
            let positions = if BREAKING.contains(&rules) {
                tokens.clone()
            } else {
                pairs(11)
            };
            for (number, heaps) in positions.iter().enumerate() {
                let answer = searcher.prove(&list(heaps), number % 2 == 0, &job).unwrap();
                assert!(
                    answer.basis == Basis::Search && (answer.moves_complete || number % 2 == 1)
                );
                minimax.check(heaps, &answer, false);
            }
        }
    }
}

#[test]
fn the_theorems_agree_with_minimax() {
    for misere in [false, true] {
        let name = if misere { "nim+misere" } else { "nim" };
        let book = open(name).book(Vec::new()).unwrap();
        assert_eq!(
            book.lookup("1,2", Detail::Result).unwrap().basis,
            Basis::Theory
        );
        Minimax::new("nim", misere).check_all(&book, &sums(14, 14), false, !misere);
        let mut minimax = Minimax::new("wythoff", misere);
        minimax.check_all(
            &open(&minimax.name(1_000_000)).book(Vec::new()).unwrap(),
            &pairs(30),
            false,
            false,
        );
    }
}

#[test]
fn a_crowded_position_gets_some_best_moves() {
    let scratch = Scratch::new();
    let mut random = random(3);
    const HUGE: u64 = 1_000_000_000_000_000_000;
    for name in [
        "nim",
        "nim+misere",
        "wythoff:@",
        "wythoff:@+misere",
        "octal:0.77:@",
        "octal:0.137:@",
        "octal:4.3:@",
    ] {
        let name = name.replace('@', &HUGE.to_string());
        let book = if name.starts_with("octal") {
            scratch.book(&name, "")
        } else {
            open(&name).book(Vec::new()).unwrap()
        };
        for _ in 0..50 {
            let position = list(&[0; 2].map(|_| random.random_range(1 << 20..HUGE)));
            let answer = book.lookup(&position, Detail::Moves).unwrap();
            let moves = answer.moves.unwrap();
            assert!(
                !answer.moves_complete && (1..=3).contains(&moves.len()),
                "{name} {position}"
            );
            for mv in moves {
                let after = book
                    .lookup(&format!("{position} {}", mv.name), Detail::Moves)
                    .unwrap();
                assert!(
                    mv.verdict == answer.verdict && after.verdict != answer.verdict,
                    "{name} {position}"
                );
                assert_eq!(after.moves.unwrap()[0].verdict, after.verdict);
            }
            assert!(open(&name).view(&position).unwrap().moves.len() <= 16);
        }
    }
    let kayles = scratch.book(&format!("octal:0.77:{HUGE}"), "");
    assert_eq!(
        kayles
            .lookup(&HUGE.to_string(), Detail::Line)
            .unwrap_err()
            .code(),
        6
    );
    // The Fibonacci numbers F(2k) and F(2k + 1) lose, and F(2k - 1) and F(2k) win.
    let lost = "4052739537881,6557470319842";
    let won = "2504730781961,4052739537881";
    let wythoff = Catalog::standard()
        .open_for("wythoff", Some(lost))
        .unwrap()
        .book(Vec::new())
        .unwrap();
    let outcome = |pair| {
        wythoff
            .lookup(pair, Detail::Result)
            .unwrap()
            .verdict
            .outcome
    };
    assert_eq!([lost, won].map(outcome), [Outcome::Loss, Outcome::Win]);
}
