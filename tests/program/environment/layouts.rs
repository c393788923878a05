//! A checkpoint that a build with another layout has saved is neither resumed nor removed.

use std::{collections::BTreeMap, fs, path::Path};

use foregone::engine::{
    Table,
    table::{Header, Storage, Writer},
};
use serde_json::{Value, json};

use super::{run, shimmed};
use crate::common::Sandbox;

type Sections = BTreeMap<String, Vec<u8>>;

/// Each solver that saves its work, and a choice that it must record.
const SOLVES: [(&str, &str); 12] = [
    ("bridge:5", "order of requests"),
    ("hex:3x4", "order of cells"),
    ("hex:4x3", "first stride"),
    ("mnk:3x3:3 --method diagram", "order of cells"),
    ("pawns:3 --method diagram", "letters"),
    ("bridge:5", "strides"),
    ("chomp:9x9", "numbering of positions"),
    ("grundy:300", "bytes of a value"),
    ("slide:2x3", "numbering of positions"),
    (
        "slide:3x3 --method patterns --pieces 3",
        "numbering of positions",
    ),
    ("pawns:4x3 --method sweep", "size of pieces"),
    ("pawns:4x3 --pieces 3", "size of pieces"),
];

/// A folder with the last checkpoint of a solve.
fn unfinished(game: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    run(shimmed(
        &sandbox,
        &format!("solve {game} --checkpoint-every 0s"),
        &[("NO_TABLES", "1")],
    ))
    .exits(1, "");
    assert!(!sandbox.files("fgc").is_empty(), "{game}");
    sandbox
}

/// Writes a checkpoint again with a change, and with checksums to match.
fn forge(path: &Path, change: &dyn Fn(&mut Header, &mut Sections)) {
    let file = Table::open(path).unwrap();
    let read = |(name, _): (&str, _)| {
        (
            name.to_owned(),
            file.section(name).unwrap().read_all().unwrap(),
        )
    };
    let mut sections: Sections = file.sections().map(read).collect();
    let mut header = file.header().clone();
    change(&mut header, &mut sections);
    let mut writer = Writer::create(&path.with_extension("forged"), header).unwrap();
    for (name, bytes) in sections {
        writer.section(&name, Storage::Raw).unwrap();
        writer.write(&bytes).unwrap();
    }
    writer.publish(path).unwrap();
}

/// Checks that the changed work is refused and kept, and then undoes the change.
fn is_refused(
    sandbox: &Sandbox,
    game: &str,
    what: &str,
    change: &dyn Fn(&mut Header, &mut Sections),
) {
    let work = || {
        let paths = sandbox
            .files("fgc")
            .into_iter()
            .chain(sandbox.files("pack"));
        paths
            .map(|path| (fs::read(&path).unwrap(), path))
            .collect::<Vec<_>>()
    };
    let original = work();
    for path in sandbox.files("fgc") {
        forge(&path, change);
    }
    let forged = work();
    sandbox
        .run(&format!("solve {game}"))
        .exits(6, &format!("differs from this solve in its {what}"));
    assert!(
        work() == forged && sandbox.files("fgt").is_empty(),
        "{game}"
    );
    for (bytes, path) in original {
        fs::write(path, bytes).unwrap();
    }
}

fn resumes(sandbox: &Sandbox, game: &str) {
    let resumed = sandbox
        .run(&format!("solve {game} --json"))
        .exits(0, "resuming");
    assert_eq!(
        resumed.lines()[0]["sha256"],
        Sandbox::new().json(&format!("solve {game}"))["sha256"]
    );
}

#[test]
fn every_choice_is_recorded_and_checked() {
    for (game, expected) in SOLVES {
        let sandbox = unfinished(game);
        let recorded: BTreeMap<String, Value> = Table::open(&sandbox.files("fgc")[0])
            .unwrap()
            .json("layout")
            .unwrap();
        assert!(recorded.contains_key(expected), "{game}: {recorded:?}");
        for name in recorded
            .keys()
            .map(String::as_str)
            .chain(["choice of a later release"])
        {
            let mut other = recorded.clone();
            other.insert(name.into(), json!("another"));
            is_refused(&sandbox, game, name, &|_, sections| {
                sections.insert("layout".into(), serde_json::to_vec(&other).unwrap());
            });
        }
        resumes(&sandbox, game);
    }
}

#[test]
fn a_checkpoint_that_records_nothing_has_the_original_layout() {
    for (game, _) in SOLVES {
        let sandbox = unfinished(game);
        for path in sandbox.files("fgc") {
            forge(&path, &|_, sections| {
                sections.retain(|name, _| name != "layout" && name != "witnesses")
            });
        }
        resumes(&sandbox, game);
    }
}

#[test]
fn another_encoding_other_rules_and_another_head_are_refused() {
    let game = "mnk:3x3:3 --method bitmap";
    let sandbox = unfinished(game);
    is_refused(&sandbox, game, "encoding", &|header, _| {
        header.encoding = "bitmaps/2".into()
    });
    is_refused(&sandbox, game, "game or rules", &|header, _| {
        header.rules = "2".into()
    });
    is_refused(&sandbox, game, "cells of the head", &|_, sections| {
        sections.insert("head".into(), b"16".into());
    });
    resumes(&sandbox, game);
}

/// The checkpoint of one game under the name of another is what a build with other keys would
/// leave.
#[test]
fn keys_that_mean_other_positions_are_refused() {
    let game = "pawns:4x3 --method sweep";
    let sandbox = unfinished(game);
    let other = unfinished("pawns:5x2 --method sweep");
    let foreign = Table::open(other.files("fgc").last().unwrap()).unwrap();
    let transplant = |sections: &mut Sections| {
        for name in ["work", "witnesses"] {
            sections.insert(
                name.into(),
                foreign.section(name).unwrap().read_all().unwrap(),
            );
        }
    };
    is_refused(&sandbox, game, "numbering of positions", &|_, sections| {
        transplant(sections)
    });
    is_refused(&sandbox, game, "numbering of positions", &|_, sections| {
        transplant(sections);
        sections.retain(|name, _| name == "work");
    });
}

/// Turning the board half round gives the same game, so the same nodes with the cells renamed so
/// are a true table.
#[test]
fn a_finished_table_is_read_in_the_order_that_it_records() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3x4").ok();
    let answers = || {
        ["a1", "b1", "c2 a3", "d3 b2"]
            .map(|moves| sandbox.run(&format!("lookup hex:3x4 {moves} --json")).out)
    };
    let reorder = |order: &dyn Fn(u64) -> u64| {
        forge(&sandbox.files("fgt")[0], &|_, sections| {
            let mut roots: Value = serde_json::from_slice(&sections["roots"]).unwrap();
            roots["cells"] = roots["cells"]
                .as_array()
                .unwrap()
                .iter()
                .map(|cell| order(cell.as_u64().unwrap()))
                .collect();
            sections.insert("roots".into(), serde_json::to_vec(&roots).unwrap());
        });
    };
    let right = answers();
    reorder(&|cell| 11 - cell);
    assert_eq!(answers(), right);
    reorder(&|cell| (cell + 5) % 12);
    assert_ne!(answers(), right);
}
