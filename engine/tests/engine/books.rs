//! Opening books: they agree with complete tables, and are the same however they are built.

use std::{sync::Arc, time::Duration};

use foregone_engine::{
    Detail, Error, Folder, Job, Result, Table,
    entry::{Basis, Filter},
    rules::Interruption,
};

use crate::{
    common::{Scratch, open, options},
    ranks::on_ranks,
};

fn job(threads: usize) -> Job {
    Job::new(Some(threads)).unwrap().with_memory(96 << 20)
}

fn solve(name: &str, words: &str, folder: &Folder, job: &Job) -> Result<Table> {
    let game = open(name);
    Ok(folder
        .solve(&game, &game.label(&options(words))?, job)?
        .table)
}

#[test]
fn a_book_has_every_position_to_its_last_ply_and_agrees_with_the_complete_table() {
    for (name, plies, first) in [
        ("hex:4", 2, "start"),
        ("hex:2", 9, "start"),
        ("hex:3+misere", 2, "start"),
        ("pawns:4x3", 3, "start"),
        ("pawns:4x3", 0, "start"),
        ("mnk:3x3:3", 3, "start"),
        ("chomp:3x4", 2, "start"),
        ("domineering:3x4", 2, "start"),
        ("bridge:4", 4, "WEEWEWWE w"),
        ("slide:2x3", 3, "4 1 3 0 2 5"),
        ("graph:@example", 2, "start"),
        ("poset:@example", 9, "start"),
    ] {
        let game = open(name);
        let scratch = Scratch::new();
        let complete = scratch.book(name, "");
        let book = scratch.book(name, &format!("plies={plies} from={first}"));
        let mut level = vec![game.view(first).unwrap().position];
        let mut all = level.clone();
        for ply in 0..=plies {
            let mut next = Vec::new();
            for position in &level {
                let found = book.lookup(position, Detail::Moves).unwrap();
                let expected = complete.lookup(position, Detail::Moves).unwrap();
                assert_eq!(
                    (found.basis, found.verdict),
                    (Basis::Table, expected.verdict)
                );
                if ply < plies {
                    assert_eq!(
                        format!("{:?}", found.moves),
                        format!("{:?}", expected.moves)
                    );
                    let moves = found.moves.iter().flatten();
                    next.extend(moves.map(|mv| game.play(position, &mv.name).unwrap().next));
                }
            }
            next.sort();
            next.dedup();
            all.extend(next.clone());
            level = next;
        }
        let listed = scratch.export(&book, &Filter::default()).unwrap();
        assert!(
            all.iter().all(|position| listed.contains(position)),
            "{name}"
        );
        assert_eq!(book.covered().unwrap(), Some(listed.len().into()));
        assert!(book.audit(&scratch.job).unwrap().exhaustive, "{name}");
    }
}

#[test]
fn a_book_is_the_same_on_any_threads_ranks_and_interruptions() {
    for name in ["hex:4x5", "pawns:4x4"] {
        let bytes = |table: Table| std::fs::read(table.path()).unwrap();
        let build = |job: &Job| {
            let scratch = Scratch::new();
            bytes(solve(name, "plies=2", &scratch.folder, job).unwrap())
        };
        let expected = build(&job(1));
        assert_eq!(build(&job(3)), expected);
        assert_eq!(
            build(&job(2).with_checkpoints_every(Duration::ZERO)),
            expected
        );

        // Each run is stopped a little later than the last, and has another number of ranks.
        let scratch = Scratch::new();
        let mut runs = 0;
        let table = loop {
            runs += 1;
            let mut results = on_ranks(1 + runs % 3, |job| {
                let progress = Arc::clone(job.progress());
                if job.rank() == job.ranks() - 1 {
                    std::thread::spawn(move || {
                        std::thread::sleep(Duration::from_millis(runs.pow(2) as u64));
                        progress.stop(Interruption::TimeLimit);
                    });
                }
                solve(name, "plies=2", &scratch.folder, &job.with_memory(96 << 20))
            });
            match results.swap_remove(0) {
                Ok(table) => break table,
                Err(error) => assert!(matches!(error.root(), Error::Stopped(_)), "{error}"),
            }
        };
        assert_eq!(bytes(table), expected);
        assert_eq!(std::fs::read_dir(scratch.folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn an_audit_finds_a_wrong_value_inside_a_book_and_at_its_last_ply() {
    let scratch = Scratch::new();
    let table = scratch.solve("hex:3", "plies=1");
    for (key, says) in [
        (".../.../... b", "best move"),
        (".../.../..b w", "a search finds"),
    ] {
        let forged = scratch.forge(&table, "results", |bytes| {
            let place = bytes
                .windows(key.len())
                .position(|bytes| bytes == key.as_bytes());
            // The margins 1 and -1 are stored as 2 and 1.
            bytes[place.unwrap() + key.len()] ^= 3;
        });
        let book = open("hex:3").book(vec![forged]).unwrap();
        book.check(&scratch.job).unwrap();
        let error = book.audit(&scratch.job).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_book_that_cannot_be_built_says_why() {
    let scratch = Scratch::with(job(1).with_memory(26 << 20));
    for (name, words, says) in [
        ("hex:3", "plies=1 distance", "gives no distances"),
        ("hex:3", "plies=1 sweep", "only an opening book"),
        ("hex:3", "book", "needs a number of plies"),
        ("hex:3", "proofs", "is not solved"),
        ("bridge:3", "plies=1", "no start position"),
        ("hex:9", "plies=9", "out of memory"),
    ] {
        let error = scratch.try_solve(name, words).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
