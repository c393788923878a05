//! The diagrams, the sweeps and a plain minimax must agree on every position of small boards.

use std::collections::HashMap;

use foregone_engine::{
    Book, Detail, Error,
    entry::Entry,
    games::{
        bridge::Bridge,
        hex::Hex,
        pawns::{Pawns, Strip},
    },
    methods::{Count, sweep::Sweep},
    rules::{Game, Notation},
};
use rand::{RngExt, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::common::{Minimax, Scratch, deals, open, playout, random, words};

fn counts(book: &Book, scratch: &Scratch) -> Vec<Count> {
    let (_, statistics) = book.statistics(&scratch.job).unwrap();
    statistics.counts
}

fn passes_full_audit(book: &Book, scratch: &Scratch) -> bool {
    book.audit(&scratch.job).unwrap().exhaustive
}

/// The positions of a random game from the start.
fn random_game<G: Game>(game: &G, seed: u64) -> Vec<G::Position> {
    playout(game, game.start().unwrap(), &mut random(seed))
}

#[test]
fn every_position_of_hex_4x4() {
    let scratch = Scratch::new();
    let hex = Hex::<1>::new(4, 4, false).unwrap();
    let mut minimax = Minimax::new(&hex);
    minimax.value(&hex.start().unwrap());
    let entry = hex.clone().entry();
    let plain = scratch.oracle(&entry, "diagram");
    let with_distance = scratch.oracle(&entry, "diagram distance");
    for (at, &value) in &minimax.known {
        assert_eq!(
            plain.value(at).unwrap(),
            value.keeping(false),
            "{}",
            hex.show(at)
        );
        assert_eq!(with_distance.value(at).unwrap(), value, "{}", hex.show(at));
    }

    // A lookup in a sweep's table decodes a whole group, so only random positions are looked up.
    // The audit then checks every value against the rules, which only minimax's values satisfy.
    let swept = scratch.oracle(&entry, "sweep distance");
    for seed in 0..200 {
        for at in random_game(&hex, seed) {
            assert_eq!(swept.value(&at).unwrap(), minimax.value(&at));
        }
    }
    let sweep = scratch.book("hex:4", "sweep distance");
    let diagram = scratch.book("hex:4", "diagram distance");
    assert!(passes_full_audit(&sweep, &scratch));
    assert_eq!(counts(&diagram, &scratch), counts(&sweep, &scratch));
}

#[test]
fn every_colouring_of_small_hex_boards_in_each_variant() {
    for (rows, columns) in [(1, 1), (1, 4), (4, 1), (2, 3), (3, 2), (3, 3), (2, 5)] {
        for misere in [false, true] {
            check_every_colouring(rows, columns, misere);
        }
    }
}

fn check_every_colouring(rows: usize, columns: usize, misere: bool) {
    let hex = Hex::<1>::new(rows, columns, misere).unwrap();
    let entry = hex.clone().entry();
    let mut minimax = Minimax::new(&hex);
    minimax.value(&hex.start().unwrap());

    // The two sweeps give their tables the same name, so each needs its own folder.
    let scratch = Scratch::new();
    let other_scratch = Scratch::new();
    let plain = scratch.oracle(&entry, "");
    let with_distance = scratch.oracle(&entry, "distance");
    let indexed = scratch.oracle(&entry, "sweep distance");
    let keyed = other_scratch.oracle(&Entry::new(hex.clone()).with(Sweep), "distance");
    for (at, &value) in &minimax.known {
        assert_eq!(indexed.value(at).unwrap(), value, "{}", hex.show(at));
        assert_eq!(keyed.value(at).unwrap(), value, "{}", hex.show(at));
    }

    let lines = words(&[".", "b", "w"], columns);
    let lines: Vec<String> = lines.into_iter().map(|row| row + "/").collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let name = hex.name();
    for board in words(&lines, rows) {
        for mover in ["b", "w"] {
            let text = format!("{} {mover}", board.trim_end_matches('/'));
            let at = hex.read(&text).unwrap();
            let value = minimax.value(&at);
            assert_eq!(
                plain.value(&at).unwrap(),
                value.keeping(false),
                "{name} {text}"
            );
            assert_eq!(with_distance.value(&at).unwrap(), value, "{name} {text}");
        }
    }
}

#[test]
fn misere_hex_4x4_has_the_same_statistics_by_both_methods() {
    let scratch = Scratch::new();
    let diagram = scratch.book("hex:4+misere", "diagram distance");
    let sweep = scratch.book("hex:4+misere", "sweep distance");
    assert_eq!(counts(&diagram, &scratch), counts(&sweep, &scratch));
    assert!(passes_full_audit(&diagram, &scratch));
}

#[test]
fn late_positions_of_large_hex_boards() {
    for seed in 0..12 {
        let rows = 9 + seed as usize % 3;
        let misere = seed % 4 == 3;
        let distance = seed % 2 == 1;
        let hex = Hex::<6>::new(rows, 11, misere).unwrap();
        let from = (0..)
            .flat_map(|game| random_game(&hex, 100 * game + seed))
            .find(|at| hex.legal_moves(at).len() == 9)
            .unwrap();
        let option = if distance { "distance" } else { "" };
        let options = format!("{option} from={}", hex.show(&from));
        let scratch = Scratch::new();
        let oracle = scratch.oracle(&hex.clone().entry(), &options);

        let mut minimax = Minimax::new(&hex);
        minimax.value(&from);
        for (at, value) in &minimax.known {
            assert_eq!(oracle.value(at).unwrap(), value.keeping(distance));
        }
        let at_the_start = oracle.value(&hex.start().unwrap());
        assert!(matches!(at_the_start, Err(Error::NotCovered { .. })));
    }
}

#[test]
fn every_position_of_pawns_3x6_and_4x4() {
    for (ranks, files) in [(3, 1), (3, 2), (3, 6), (4, 4), (5, 3)] {
        let scratch = Scratch::new();
        let pawns = Pawns::<u64>::new(ranks, files).unwrap();
        let entry = pawns.clone().entry();
        let usual = scratch.oracle(&entry, "");
        let swept = scratch.oracle(&entry, "sweep distance");
        let mut minimax = Minimax::new(&pawns);
        minimax.value(&pawns.start().unwrap());
        for (at, &value) in &minimax.known {
            assert_eq!(
                usual.value(at).unwrap(),
                value.keeping(false),
                "{}",
                pawns.show(at)
            );
            assert_eq!(swept.value(at).unwrap(), value, "{}", pawns.show(at));
        }
        let book = scratch.book(&pawns.name(), "sweep distance");
        assert_eq!(book.covered().unwrap(), Some(minimax.known.len().into()));
    }
}

#[test]
fn every_placement_of_narrow_pawns() {
    let scratch = Scratch::new();
    let strip = Strip::new(4).unwrap();
    let oracle = scratch.oracle(&strip.clone().entry(), "");
    let mut minimax = Minimax::new(&strip);
    let near_ranks = words(&[".", "P"], 4);
    for far in words(&[".", "p"], 4) {
        for middle in words(&[".", "p", "P"], 4) {
            for near in &near_ranks {
                for mover in ["w", "b"] {
                    let text = format!("{far}/{middle}/{near} {mover}");
                    let at = strip.read(&text).unwrap();
                    let expected = minimax.value(&at).keeping(false);
                    assert_eq!(oracle.value(&at).unwrap(), expected, "{text}");
                }
            }
        }
    }
}

#[test]
fn the_automaton_agrees_with_every_width_up_to_32() {
    let answer = |book: &Book, position: &str| {
        serde_json::to_value(book.lookup(position, Detail::Moves).unwrap()).unwrap()
    };
    let scratch = Scratch::new();
    let automaton = scratch.solve("pawns:any", "");
    for files in 1..=32 {
        let pawns = Pawns::<u128>::new(3, files).unwrap();
        let name = format!("pawns:{files}");
        let own = scratch.book(&name, "");
        let general = open(&name).book(vec![automaton.clone()]).unwrap();
        for seed in 0..5 {
            for at in random_game(&pawns, seed) {
                let position = pawns.show(&at);
                assert_eq!(answer(&own, &position), answer(&general, &position));
            }
        }
        if files > 8 {
            assert_eq!(counts(&own, &scratch), counts(&general, &scratch));
        }
    }
}

/// A position's children and its twins as text, in sorted order.
fn children_and_twins<G: Notation>(game: &G, at: &G::Position) -> Vec<String> {
    let mut texts = Vec::new();
    for mv in game.legal_moves(at) {
        texts.push(game.show(&game.play(at, mv).next));
    }
    game.twins(at, |twin| texts.push(format!("twin {}", game.show(&twin))));
    texts.sort();
    texts
}

#[test]
fn bitboard_pawns_follow_the_plain_rules() {
    for (seed, files) in (0..).zip(1..=42) {
        let fast = Pawns::<u128>::new(3, files).unwrap();
        let plain = Strip::new(files).unwrap();
        for at in random_game(&fast, seed) {
            let same = plain.read(&fast.show(&at)).unwrap();
            assert_eq!(
                children_and_twins(&fast, &at),
                children_and_twins(&plain, &same)
            );
            assert_eq!(fast.end(&at), plain.end(&same));
        }
    }
}

/// A set-up with up to `most` pawns on random squares. It may not be legal.
fn random_endgame(ranks: usize, files: usize, most: usize, random: &mut ChaCha8Rng) -> String {
    let mut squares = vec!['.'; ranks * files];
    let count = random.random_range(0..=most);
    for square in squares.iter_mut().take(count) {
        *square = if random.random() { 'P' } else { 'p' };
    }
    squares.shuffle(random);
    let rows: Vec<String> = squares.chunks(files).map(String::from_iter).collect();
    let mover = if random.random() { "w" } else { "b" };
    format!("{} {mover}", rows.join("/"))
}

#[test]
fn endgame_tables_equal_minimax() {
    for (ranks, files, pieces, distance) in [
        (8, 8, 3, true),
        (5, 4, 5, false),
        (3, 2, 9, true),
        (4, 1, 2, false),
    ] {
        let scratch = Scratch::new();
        let pawns = Pawns::<u128>::new(ranks, files).unwrap();
        let options = format!("pieces={pieces} {}", if distance { "distance" } else { "" });
        let oracle = scratch.oracle(&pawns.clone().entry(), &options);
        let mut minimax = Minimax::new(&pawns);
        let mut random = random(7);
        let mut tried = 0;
        while tried < 500 {
            let text = random_endgame(ranks, files, pieces, &mut random);
            let Ok(at) = pawns.read(&text) else {
                continue;
            };
            let expected = minimax.value(&at).keeping(distance);
            assert_eq!(oracle.value(&at).unwrap(), expected, "{text}");
            tried += 1;
        }
        let book = scratch.book(&pawns.name(), &options);
        assert!(passes_full_audit(&book, &scratch));
    }
}

/// A plain solver of one-suit bridge. A deal is the owner of each card from the highest, `W` or
/// `E`, and West leads.
struct PlainBridge {
    /// 1 if the players want tricks, and -1 in misère play.
    sign: i32,
    known: HashMap<String, i32>,
}

impl PlainBridge {
    /// The leader's tricks, found by trying every lead and every reply.
    fn tricks(&mut self, deal: &str) -> i32 {
        if let Some(&tricks) = self.known.get(deal) {
            return tricks;
        }
        let sign = self.sign;
        let cards_of = |owner| deal.match_indices(owner).map(|(card, _)| card);
        let mut best = None;
        for lead in cards_of('W') {
            let worths = cards_of('E').map(|reply| sign * self.tricks_after(deal, lead, reply));
            best = best.max(worths.min());
        }
        let tricks = sign * best.unwrap_or(0);
        self.known.insert(deal.into(), tricks);
        tricks
    }

    /// The leader's tricks, if the first trick is made of these two cards.
    fn tricks_after(&mut self, deal: &str, lead: usize, reply: usize) -> i32 {
        let rest = deal
            .char_indices()
            .filter(|&(card, _)| card != lead && card != reply)
            .map(|(_, owner)| owner);
        if lead < reply {
            return 1 + self.tricks(&rest.collect::<String>());
        }
        let swapped: String = rest
            .map(|owner| if owner == 'W' { 'E' } else { 'W' })
            .collect();
        swapped.len() as i32 / 2 - self.tricks(&swapped)
    }
}

#[test]
fn every_bridge_deal_up_to_8_cards() {
    for misere in [false, true] {
        let scratch = Scratch::new();
        let bridge = Bridge::new(8, misere).unwrap();
        let entry = bridge.clone().entry();
        let oracles = ["diagram", "sweep"].map(|options| scratch.oracle(&entry, options));
        let mut plain = PlainBridge {
            sign: if misere { -1 } else { 1 },
            known: HashMap::new(),
        };
        for deal in (1..=8).flat_map(deals) {
            let at = bridge.read(&format!("{deal} w")).unwrap();
            let expected = plain.tricks(&deal);
            for oracle in &oracles {
                let verdict = bridge.verdict(&at, oracle.value(&at).unwrap());
                assert_eq!(verdict.score, Some(expected), "{deal}");
            }
        }
    }
}

#[test]
fn bridge_in_the_middle_of_play() {
    for misere in [false, true] {
        let scratch = Scratch::new();
        let bridge = Bridge::new(4, misere).unwrap();
        let mut minimax = Minimax::new(&bridge);
        for deal in deals(4) {
            minimax.value(&bridge.read(&format!("{deal} e")).unwrap());
        }
        for options in ["diagram distance", "sweep distance"] {
            let oracle = scratch.oracle(&bridge.clone().entry(), options);
            for (at, &value) in minimax.known.iter().step_by(7) {
                assert_eq!(oracle.value(at).unwrap(), value, "{}", bridge.show(at));
            }
        }
    }
}
