//! The diagrams, the sweeps and a plain minimax must agree on every position of small boards.

use std::collections::HashMap;

use foregone_engine::{
    Error,
    entry::Entry,
    games::{
        bridge::Bridge,
        hex::Hex,
        pawns::{Pawns, Strip},
    },
    methods::sweep::Sweep,
    rules::{Game, Notation},
};
use rand::{RngExt, seq::SliceRandom};

use crate::common::{Minimax, Scratch, deals, playout, random, words};

#[test]
fn every_position_of_hex_4x4() {
    let (scratch, hex) = (Scratch::new(), Hex::<1>::new(4, 4, false).unwrap());
    let mut minimax = Minimax::new(&hex);
    minimax.value(&hex.start().unwrap());
    let [plain, timed, swept] = ["diagram", "diagram distance", "sweep distance"]
        .map(|words| scratch.oracle(&hex.clone().entry(), words));
    for (at, &value) in &minimax.known {
        assert_eq!(
            (plain.value(at).unwrap(), timed.value(at).unwrap()),
            (value.keeping(false), value),
            "{}",
            hex.show(at)
        );
    }
    // A lookup in a sweep's table unpacks a block, so it is asked at random here. Its audit then ties every value to the
    // rules, which only minimax's values pass.
    for at in (0..200).flat_map(|seed| playout(&hex, hex.start().unwrap(), &mut random(seed))) {
        assert_eq!(swept.value(&at).unwrap(), minimax.value(&at));
    }
    assert!(
        scratch
            .book("hex:4", "sweep distance")
            .audit(&scratch.job)
            .unwrap()
            .exhaustive
    );
    let counts = |words| {
        scratch
            .book("hex:4", words)
            .statistics(&scratch.job)
            .unwrap()
            .1
            .counts
    };
    assert_eq!(counts("diagram distance"), counts("sweep distance"));
}

#[test]
fn every_colouring_of_small_hex_boards_in_each_variant() {
    for (rows, columns, misere) in [(1, 1), (1, 4), (4, 1), (2, 3), (3, 2), (3, 3), (2, 5)]
        .into_iter()
        .flat_map(|(r, c)| [(r, c, false), (r, c, true)])
    {
        let (scratch, hex) = (
            Scratch::new(),
            Hex::<1>::new(rows, columns, misere).unwrap(),
        );
        let [plain, timed, indexed] = ["", "distance", "sweep distance"]
            .map(|words| scratch.oracle(&hex.clone().entry(), words));
        let other = Scratch::new();
        let (keyed, mut minimax) = (
            other.oracle(&Entry::new(hex.clone()).with(Sweep), "distance"),
            Minimax::new(&hex),
        );
        minimax.value(&hex.start().unwrap());
        for (at, &value) in &minimax.known {
            assert_eq!(
                (indexed.value(at).unwrap(), keyed.value(at).unwrap()),
                (value, value),
                "{}",
                hex.show(at)
            );
        }
        let lines = words(&[".", "b", "w"], columns)
            .into_iter()
            .map(|row| row + "/")
            .collect::<Vec<_>>();
        for board in words(&lines.iter().map(String::as_str).collect::<Vec<_>>(), rows) {
            for at in ["b", "w"].map(|mover| {
                hex.read(&format!("{} {mover}", board.trim_end_matches('/')))
                    .unwrap()
            }) {
                let value = minimax.value(&at);
                assert_eq!(
                    (plain.value(&at).unwrap(), timed.value(&at).unwrap()),
                    (value.keeping(false), value),
                    "{} {board}",
                    hex.name()
                );
            }
        }
    }
}

#[test]
fn misere_hex_4x4_has_the_same_census_by_both_methods() {
    let scratch = Scratch::new();
    let counts = |words| {
        scratch
            .book("hex:4+misere", words)
            .statistics(&scratch.job)
            .unwrap()
            .1
            .counts
    };
    assert_eq!(counts("diagram distance"), counts("sweep distance"));
    assert!(
        scratch
            .book("hex:4+misere", "diagram distance")
            .audit(&scratch.job)
            .unwrap()
            .exhaustive
    );
}

#[test]
fn late_positions_of_large_hex_boards() {
    for seed in 0..12 {
        let (scratch, hex) = (
            Scratch::new(),
            Hex::<6>::new(9 + seed as usize % 3, 11, seed % 4 == 3).unwrap(),
        );
        let line =
            (0..).map(|game| playout(&hex, hex.start().unwrap(), &mut random(100 * game + seed)));
        let from = line
            .filter_map(|line| line.into_iter().find(|at| hex.legal_moves(at).len() == 9))
            .next()
            .unwrap();
        let oracle = scratch.oracle(
            &hex.clone().entry(),
            &format!(
                "{} from={}",
                ["", "distance"][seed as usize % 2],
                hex.show(&from)
            ),
        );
        let mut minimax = Minimax::new(&hex);
        minimax.value(&from);
        minimax.known.iter().for_each(|(at, value)| {
            assert_eq!(oracle.value(at).unwrap(), value.keeping(seed % 2 == 1))
        });
        assert!(matches!(
            oracle.value(&hex.start().unwrap()),
            Err(Error::NotCovered { .. })
        ));
    }
}

#[test]
fn every_position_of_pawns_3x6_and_4x4() {
    for (ranks, files) in [(3, 1), (3, 2), (3, 6), (4, 4), (5, 3)] {
        let (scratch, pawns) = (Scratch::new(), Pawns::<u64>::new(ranks, files).unwrap());
        let [usual, swept] =
            ["", "sweep distance"].map(|words| scratch.oracle(&pawns.clone().entry(), words));
        let mut minimax = Minimax::new(&pawns);
        minimax.value(&pawns.start().unwrap());
        for (at, &value) in &minimax.known {
            assert_eq!(
                (usual.value(at).unwrap(), swept.value(at).unwrap()),
                (value.keeping(false), value),
                "{}",
                pawns.show(at)
            );
        }
        assert_eq!(
            scratch
                .book(&pawns.name(), "sweep distance")
                .covered()
                .unwrap(),
            Some(minimax.known.len().into())
        );
    }
}

#[test]
fn every_placement_of_narrow_pawns() {
    let (scratch, strip) = (Scratch::new(), Strip::new(4).unwrap());
    let (oracle, mut minimax) = (
        scratch.oracle(&strip.clone().entry(), ""),
        Minimax::new(&strip),
    );
    let (far, middle, near) = (
        words(&[".", "p"], 4),
        words(&[".", "p", "P"], 4),
        words(&[".", "P"], 4),
    );
    for (far, middle, near) in far
        .iter()
        .flat_map(|far| middle.iter().map(move |middle| (far, middle)))
        .flat_map(|(f, m)| near.iter().map(move |n| (f, m, n)))
    {
        for at in ["w", "b"].map(|mover| {
            strip
                .read(&format!("{far}/{middle}/{near} {mover}"))
                .unwrap()
        }) {
            assert_eq!(
                oracle.value(&at).unwrap(),
                minimax.value(&at).keeping(false),
                "{}",
                strip.show(&at)
            );
        }
    }
}

#[test]
fn the_automaton_agrees_with_every_width_up_to_32() {
    let scratch = Scratch::new();
    let any = scratch.solve("pawns:any", "");
    for files in 1..=32 {
        let (pawns, name) = (
            Pawns::<u128>::new(3, files).unwrap(),
            format!("pawns:{files}"),
        );
        let (own, general) = (
            scratch.book(&name, ""),
            crate::common::open(&name).book(vec![any.clone()]).unwrap(),
        );
        for at in (0..5).flat_map(|seed| playout(&pawns, pawns.start().unwrap(), &mut random(seed)))
        {
            let answer = |book: &foregone_engine::Book| {
                serde_json::to_value(
                    book.lookup(&pawns.show(&at), foregone_engine::Detail::Moves)
                        .unwrap(),
                )
                .unwrap()
            };
            assert_eq!(answer(&own), answer(&general));
        }
        if files > 8 {
            assert_eq!(
                own.statistics(&scratch.job).unwrap().1.counts,
                general.statistics(&scratch.job).unwrap().1.counts
            );
        }
    }
}

#[test]
fn bitboard_pawns_follow_the_plain_rules() {
    for (seed, files) in (1..=42).enumerate() {
        let (fast, plain) = (
            Pawns::<u128>::new(3, files).unwrap(),
            Strip::new(files).unwrap(),
        );
        for at in playout(&fast, fast.start().unwrap(), &mut random(seed as u64)) {
            let same = plain.read(&fast.show(&at)).unwrap();
            let mut expected: Vec<_> = plain
                .legal_moves(&same)
                .into_iter()
                .map(|mv| plain.show(&plain.play(&same, mv).next))
                .collect();
            let mut found: Vec<_> = fast
                .legal_moves(&at)
                .into_iter()
                .map(|mv| fast.show(&fast.play(&at, mv).next))
                .collect();
            plain.twins(&same, |twin| {
                expected.push(format!("twin {}", plain.show(&twin)))
            });
            fast.twins(&at, |twin| found.push(format!("twin {}", fast.show(&twin))));
            expected.sort();
            found.sort();
            assert_eq!((found, fast.end(&at)), (expected, plain.end(&same)));
        }
    }
}

#[test]
fn endgame_tables_equal_minimax() {
    for (ranks, files, pieces, distance) in [
        (8, 8, 3, true),
        (5, 4, 5, false),
        (3, 2, 9, true),
        (4, 1, 2, false),
    ] {
        let (scratch, pawns, mut random) = (
            Scratch::new(),
            Pawns::<u128>::new(ranks, files).unwrap(),
            random(7),
        );
        let words = format!("pieces={pieces} {}", if distance { "distance" } else { "" });
        let (oracle, mut minimax, mut tried) = (
            scratch.oracle(&pawns.clone().entry(), &words),
            Minimax::new(&pawns),
            0,
        );
        while tried < 500 {
            let mut squares = vec!['.'; ranks * files];
            squares
                .iter_mut()
                .take(random.random_range(0..=pieces))
                .for_each(|square| *square = if random.random() { 'P' } else { 'p' });
            squares.shuffle(&mut random);
            let fen = squares
                .chunks(files)
                .map(String::from_iter)
                .collect::<Vec<_>>()
                .join("/");
            let Ok(at) = pawns.read(&format!(
                "{fen} {}",
                if random.random() { "w" } else { "b" }
            )) else {
                continue;
            };
            assert_eq!(
                oracle.value(&at).unwrap(),
                minimax.value(&at).keeping(distance),
                "{}",
                pawns.show(&at)
            );
            tried += 1;
        }
        assert!(
            scratch
                .book(&pawns.name(), &words)
                .audit(&scratch.job)
                .unwrap()
                .exhaustive
        );
    }
}

/// The leader's tricks, by trying every lead and reply on a string of owners in which West leads.
fn tricks(deal: &str, misere: bool, known: &mut HashMap<String, i32>) -> i32 {
    if let Some(&tricks) = known.get(deal) {
        return tricks;
    }
    let (sign, places) = (if misere { -1 } else { 1 }, |owner| {
        deal.match_indices(owner).map(|(place, _)| place)
    });
    let mut after = |lead: usize, reply: usize| {
        let rest = deal
            .char_indices()
            .filter(|&(place, _)| place != lead && place != reply)
            .map(|(_, owner)| owner);
        if lead < reply {
            return 1 + tricks(&rest.collect::<String>(), misere, known);
        }
        let swapped: String = rest
            .map(|owner| if owner == 'W' { 'E' } else { 'W' })
            .collect();
        swapped.len() as i32 / 2 - tricks(&swapped, misere, known)
    };
    let best = places('W')
        .filter_map(|lead| places('E').map(|reply| sign * after(lead, reply)).min())
        .max();
    *known.entry(deal.into()).or_insert(sign * best.unwrap_or(0))
}

#[test]
fn every_bridge_deal_up_to_8_cards() {
    for misere in [false, true] {
        let (scratch, bridge, mut known) = (
            Scratch::new(),
            Bridge::new(8, misere).unwrap(),
            HashMap::new(),
        );
        let oracles =
            ["diagram", "sweep"].map(|words| scratch.oracle(&bridge.clone().entry(), words));
        for deal in (1..=8).flat_map(deals) {
            let (at, expected) = (
                bridge.read(&format!("{deal} w")).unwrap(),
                tricks(&deal, misere, &mut known),
            );
            oracles.iter().for_each(|oracle| {
                assert_eq!(
                    bridge.verdict(&at, oracle.value(&at).unwrap()).score,
                    Some(expected),
                    "{deal}"
                )
            });
        }
    }
}

#[test]
fn bridge_in_the_middle_of_play() {
    for misere in [false, true] {
        let (scratch, bridge) = (Scratch::new(), Bridge::new(4, misere).unwrap());
        let mut minimax = Minimax::new(&bridge);
        deals(4)
            .iter()
            .for_each(|deal| _ = minimax.value(&bridge.read(&format!("{deal} e")).unwrap()));
        for oracle in ["diagram distance", "sweep distance"]
            .map(|words| scratch.oracle(&bridge.clone().entry(), words))
        {
            minimax.known.iter().step_by(7).for_each(|(at, &value)| {
                assert_eq!(oracle.value(at).unwrap(), value, "{}", bridge.show(at))
            });
        }
    }
}
