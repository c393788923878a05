//! Damage never becomes an answer, and an audit finds a wrong value behind valid checksums.

use std::fs;

use foregone_engine::{
    Detail, Error, Result, Table, entry::Filter, methods::diagram::StoredDiagram,
};
use rand::RngExt;

use crate::common::{Scratch, open, random};

/// A small table of each encoding and game, with a size at which its positions can be listed.
const TABLES: [(&str, &str, &str); 7] = [
    ("hex:4", "", "hex:4"),
    ("pawns:5", "", "pawns:5"),
    ("pawns:any", "", "pawns:9"),
    ("bridge:9", "", "bridge:9"),
    ("pawns:4x4", "distance", "pawns:4x4"),
    ("pawns:5x4", "pieces=4", "pawns:5x4"),
    ("hex:3", "sweep", "hex:3"),
];

fn sample(scratch: &Scratch, game: &str, table: &Table) -> Result<Vec<String>> {
    let mut filter = Filter::default();
    filter.sample = Some(20);
    scratch.export(&open(game).book(vec![table.clone()])?, &filter)
}

fn answers(game: &str, table: &Table, positions: &[String]) -> Result<Vec<serde_json::Value>> {
    let book = open(game).book(vec![table.clone()])?;
    positions
        .iter()
        .map(|at| Ok(serde_json::to_value(book.lookup(at, Detail::Moves)?).unwrap()))
        .collect()
}

#[test]
fn a_flipped_bit_or_a_cut_is_found_or_harmless() {
    let scratch = Scratch::new();
    let mut random = random(11);
    for (name, words, game) in TABLES {
        let table = scratch.solve(name, words);
        let positions = sample(&scratch, game, &table).unwrap();
        let whole = fs::read(table.path()).unwrap();
        let truth = answers(game, &table, &positions).unwrap();
        let path = scratch.folder.path().join("damaged.fgt");
        for trial in 0..500 {
            let mut bytes = whole.clone();
            let length = whole.len();
            // The header and the directory are small, so they get trials of their own.
            match trial % 5 {
                0 => bytes.truncate(random.random_range(0..length)),
                1 => bytes[trial / 5 % 32] ^= 1 << random.random_range(0..8),
                2 => {
                    bytes[length - random.random_range(1..600.min(length))] ^=
                        1 << random.random_range(0..8)
                }
                _ => bytes[random.random_range(0..length)] ^= 1 << random.random_range(0..8),
            }
            fs::write(&path, bytes).unwrap();
            let found = Table::open(&path).and_then(|damaged| answers(game, &damaged, &positions));
            assert!(
                found == Ok(truth.clone()) || found.is_err_and(|error| error.code() == 4),
                "{name}, trial {trial}"
            );
            let error = Table::open(&path)
                .and_then(|damaged| damaged.verify())
                .unwrap_err();
            assert_eq!(error.code(), 4);
            assert!(error.to_string().contains("damaged.fgt"));
        }
    }
}

#[test]
fn nonsense_behind_valid_checksums_never_panics() {
    let scratch = Scratch::new();
    let mut random = random(12);
    for (name, words, game) in TABLES {
        let table = scratch.solve(name, words);
        let positions = sample(&scratch, game, &table).unwrap();
        let sections: Vec<_> = table.sections().map(|(name, _)| name).collect();
        let mut refused = 0;
        for trial in 0..120 {
            let forged = scratch.forge(&table, sections[trial % sections.len()], |bytes| {
                let place = random.random_range(0..bytes.len());
                match trial % 7 {
                    0 => bytes.truncate(place),
                    1 => bytes[place..].fill(0xff),
                    2 => bytes[place..].fill_with(|| random.random()),
                    _ if bytes[place].is_ascii_digit() => {
                        bytes[place] = random.random_range(b'0'..=b'9')
                    }
                    _ => bytes[place] = random.random(),
                }
            });
            let book = open(game).book(vec![forged.clone()]).unwrap();
            let outcomes = [
                book.check(&scratch.job),
                answers(game, &forged, &positions).map(drop),
                book.statistics(&scratch.job).map(drop),
            ];
            assert!(
                outcomes.iter().all(|outcome| matches!(
                    outcome,
                    Ok(()) | Err(Error::Damaged(_) | Error::NotCovered { .. })
                )),
                "{name}: {outcomes:?}"
            );
            if outcomes[0].is_err() {
                refused += 1;
            }
        }
        assert!(refused >= 40, "{name}: {refused}");
    }
}

fn passes_its_audit(scratch: &Scratch, game: &str) {
    let audit = scratch.book(game, "").audit(&scratch.job).unwrap();
    assert!(audit.exhaustive, "{game}");
}

fn fails_its_audit(scratch: &Scratch, game: &str, forged: Table) {
    let book = open(game).book(vec![forged]).unwrap();
    book.check(&scratch.job).unwrap();
    assert!(
        matches!(book.audit(&scratch.job), Err(Error::Damaged(_))),
        "{game}"
    );
}

/// A diagram with a change to its nodes and its first root. Its words are written with 32 bits.
fn with_nodes_changed<const N: usize>(
    scratch: &Scratch,
    table: &Table,
    branches: usize,
    change: impl FnOnce(&mut Vec<[u64; N]>, &mut u64),
) -> Table {
    let diagram = StoredDiagram::<N>::new(table, branches, 0).unwrap();
    let words = |place| diagram.words(diagram.id(place)).unwrap();
    let mut nodes: Vec<[u64; N]> = (0..diagram.len()).map(words).collect();
    let mut outline: serde_json::Value = table.json("roots").unwrap();
    let mut root = outline["roots"][0].as_u64().unwrap();
    change(&mut nodes, &mut root);
    outline["roots"][0] = root.into();

    let words = nodes.as_flattened().iter();
    let packing = serde_json::json!({"nodes": nodes.len(), "edge_bits": 32, "id_gap": 0});
    let sections: [(&str, Vec<u8>); 3] = [
        (
            "nodes",
            words
                .flat_map(|&word| (word as u32).to_le_bytes())
                .collect(),
        ),
        ("packing", packing.to_string().into()),
        ("roots", outline.to_string().into()),
    ];
    let mut forged = table.clone();
    for (name, contents) in sections {
        forged = scratch.forge(&forged, name, |bytes| *bytes = contents);
    }
    forged
}

/// A diagram in which one word leads to another constant, by new nodes along its path.
fn with_one_word_changed<const N: usize>(
    scratch: &Scratch,
    table: &Table,
    word: &[usize],
    change: fn(u64) -> u64,
) -> Table {
    with_nodes_changed::<N>(scratch, table, N, |nodes, root| {
        let mut path = vec![*root];
        for &letter in word {
            path.push(nodes[*path.last().unwrap() as usize][letter]);
        }
        // Copy the path from its end up to the root, with each copy pointing to the one below.
        *root = change(path[word.len()]);
        for (&letter, &id) in word.iter().zip(&path).rev() {
            let mut node = nodes[id as usize];
            node[letter] = *root;
            *root = nodes.len() as u64;
            nodes.push(node);
        }
    })
}

#[test]
fn the_proof_finds_one_changed_position_among_billions() {
    let scratch = Scratch::new();
    let mut random = random(13);
    let word: Vec<usize> = (0..25).map(|_| random.random_range(0..3)).collect();
    for name in ["hex:5", "hex:4x5+misere"] {
        let table = scratch.solve(name, "");
        let cells = if name == "hex:5" { 25 } else { 20 };
        passes_its_audit(&scratch, name);
        fails_its_audit(
            &scratch,
            name,
            with_one_word_changed::<3>(&scratch, &table, &word[..cells], |winner| 1 - winner),
        );
        let unchanged = with_one_word_changed::<3>(&scratch, &table, &word[..cells], |same| same);
        let book = open(name).book(vec![unchanged]).unwrap();
        book.check(&scratch.job).unwrap();
    }
    passes_its_audit(&scratch, "pawns:14");
    let word = [3, 3, 6, 3, 3, 3, 3, 3, 9, 3, 3, 3, 3, 3];
    fails_its_audit(
        &scratch,
        "pawns:14",
        with_one_word_changed::<12>(&scratch, &scratch.solve("pawns:14", ""), &word, |score| {
            5 - score
        }),
    );
}

#[test]
fn an_audit_finds_one_wrong_value_in_a_sweep_or_a_deal() {
    let scratch = Scratch::new();
    for (name, words) in [
        ("pawns:4x4", ""),
        ("pawns:5x4", "pieces=3"),
        ("hex:3", "sweep"),
    ] {
        // The last byte is the margin of the last position, plus 128.
        let negate =
            |bytes: &mut Vec<u8>| *bytes.last_mut().unwrap() = bytes.last().unwrap().wrapping_neg();
        fails_its_audit(
            &scratch,
            name,
            scratch.forge(&scratch.solve(name, words), "groups", negate),
        );
    }
    // The last node is the largest size's root, and this is the offset on its follower's branch.
    let raise = |nodes: &mut Vec<[u64; 3]>, _: &mut u64| nodes.last_mut().unwrap()[2] += 1 << 8;
    fails_its_audit(
        &scratch,
        "bridge:7",
        with_nodes_changed(&scratch, &scratch.solve("bridge:7", ""), 2, raise),
    );
}

#[test]
fn the_proof_fails_on_an_automaton_with_one_changed_value_or_edge() {
    let scratch = Scratch::new();
    let mut random = random(14);
    let table = scratch.solve("pawns:any", "");
    passes_its_audit(&scratch, "pawns:any");
    let automaton: serde_json::Value = table.json("automaton").unwrap();
    let states = automaton["scores"].as_array().unwrap().len();
    let scored: Vec<usize> = (0..states)
        .filter(|&state| !automaton["scores"][state].is_null())
        .collect();
    for trial in 0..40 {
        let mut changed = automaton.clone();
        let state = scored[random.random_range(0..scored.len())];
        if trial % 2 == 0 {
            changed["scores"][state] = (-automaton["scores"][state].as_i64().unwrap()).into();
        } else {
            let score_after = |state: usize| {
                &automaton["scores"][automaton["next"][state][3].as_u64().unwrap() as usize]
            };
            let differs = |&other: &usize| automaton["scores"][other] != *score_after(state);
            let other = scored.iter().copied().find(differs).unwrap();
            changed["next"][state][3] = other.into();
        }
        fails_its_audit(
            &scratch,
            "pawns:any",
            scratch.forge(&table, "automaton", |bytes| {
                *bytes = changed.to_string().into()
            }),
        );
    }
}
