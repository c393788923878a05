//! A table's bytes do not depend on threads, memory or interruptions.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use foregone_engine::{Error, Job, Result, Table, rules::Interruption};

use crate::common::{Scratch, open, options};

const SOLVES: [(&str, &str); 8] = [
    ("hex:5", ""),
    ("hex:3x4+misere", "distance"),
    ("bridge:21", ""),
    ("pawns:14", ""),
    ("pawns:any", ""),
    ("pawns:4x5", "distance"),
    ("pawns:6x5", "pieces=4"),
    ("bridge:6", "sweep"),
];

fn job(threads: usize) -> Job {
    Job::new(Some(threads)).unwrap()
}

fn bytes(table: &Table) -> Vec<u8> {
    fs::read(table.path()).unwrap()
}

fn unbroken(name: &str, words: &str) -> Vec<u8> {
    bytes(&Scratch::new().solve(name, words))
}

#[test]
fn on_1_2_and_7_threads() {
    for (name, words) in SOLVES {
        let expected = unbroken(name, words);
        for threads in [1, 7] {
            let scratch = Scratch::with(job(threads));
            assert!(bytes(&scratch.solve(name, words)) == expected, "{name}");
        }
    }
}

#[test]
fn with_little_memory() {
    for (name, words, megabytes) in [
        ("hex:5x6", "", 44),
        ("bridge:21", "", 32),
        ("pawns:24", "", 42),
        ("pawns:4x6", "", 33),
        ("hex:4", "sweep distance", 33),
    ] {
        let scratch = Scratch::with(job(2).with_memory(megabytes << 20));
        assert!(
            bytes(&scratch.solve(name, words)) == unbroken(name, words),
            "{name}"
        );
    }
}

#[test]
fn counting_keeps_to_the_budget() {
    let book = Scratch::new().book("hex:5x6", "");
    assert!(is_exhausted(
        &book.statistics(&job(1).with_memory(24 << 20))
    ));
}

#[test]
fn what_cannot_fit_keeps_its_work() {
    let mut scratch = Scratch::with(job(2).with_memory(26 << 20));
    assert!(is_exhausted(&scratch.try_solve("bridge:22", "")));
    scratch.job = job(2);
    assert!(bytes(&scratch.solve("bridge:22", "")) == unbroken("bridge:22", ""));
    assert!(scratch.job.progress().take_notes()[0].contains("resuming"));
}

fn is_exhausted<T>(result: &Result<T>) -> bool {
    result
        .as_ref()
        .is_err_and(|error| matches!(error.root(), Error::Exhausted(_)))
}

/// What came of a solve that may have been stopped.
struct Run {
    table: Result<Table>,
    notes: Vec<String>,
}

/// Solves with a checkpoint every few milliseconds, and stops the job once it reports this much
/// progress.
fn solve_until(scratch: &Scratch, job: Job, (name, words): (&str, &str), fraction: f64) -> Run {
    let job = job.with_checkpoints_every(Duration::from_millis(15));
    let game = open(name);
    let over = AtomicBool::new(false);
    let solved = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !over.load(Ordering::Relaxed) && job.progress().status().fraction < fraction {
                std::thread::sleep(Duration::from_micros(200));
            }
            job.progress().stop(Interruption::Interrupt);
        });
        let solved = scratch
            .folder
            .solve(&game, &game.label(&options(words)).unwrap(), &job);
        over.store(true, Ordering::Relaxed);
        solved
    });
    Run {
        table: solved.map(|solution| solution.table),
        notes: job.progress().take_notes(),
    }
}

/// The solves that are long enough to be stopped part of the way.
const LONGER: [(&str, &str); 5] = [
    ("hex:5x6", ""),
    ("bridge:22", ""),
    ("pawns:30", ""),
    ("pawns:4x6", ""),
    ("hex:4", "sweep"),
];

#[test]
fn stopped_and_resumed_on_other_threads() {
    for solve in LONGER {
        let scratch = Scratch::new();
        assert!(
            matches!(
                solve_until(&scratch, job(2), solve, 0.1).table,
                Err(Error::Stopped(_))
            ),
            "{solve:?}"
        );
        assert!(scratch.folder.files().unwrap().is_empty());
        for (threads, fraction) in [(1, 0.3), (3, 0.6), (2, 2.0)] {
            let Run { table, notes } = solve_until(&scratch, job(threads), solve, fraction);
            assert!(
                notes.iter().any(|note| note.contains("resuming")),
                "{solve:?}: {notes:?}"
            );
            if table.is_ok() {
                break;
            }
        }
        assert!(
            bytes(&scratch.solve(solve.0, solve.1)) == unbroken(solve.0, solve.1),
            "{solve:?}"
        );
        assert_eq!(fs::read_dir(scratch.folder.path()).unwrap().count(), 1);
    }
}

/// The work files with this extension, oldest first.
fn work_files(scratch: &Scratch, extension: &str) -> Vec<PathBuf> {
    let folder = fs::read_dir(scratch.folder.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension().unwrap() == extension)
        .collect();
    files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    files
}

#[test]
fn a_damaged_checkpoint_is_passed_over() {
    let cases = [
        (LONGER[0], "fgc", 1, "resuming"),
        (LONGER[0], "fgc", 2, "starting again"),
        (LONGER[3], "fgc", 1, "resuming"),
        (LONGER[3], "pack", 999, "starting again"),
    ];
    for (solve, extension, newest, outcome) in cases {
        let scratch = Scratch::new();
        // Each stop leaves a checkpoint, so there are two however fast the machine is.
        for fraction in [0.15, 0.5] {
            assert!(
                solve_until(&scratch, job(2), solve, fraction)
                    .table
                    .is_err()
            );
        }
        for (number, path) in work_files(&scratch, extension)
            .iter()
            .rev()
            .take(newest)
            .enumerate()
        {
            let mut bytes = fs::read(path).unwrap();
            let middle = bytes.len() / 2;
            if number % 2 == 0 && middle > 0 {
                bytes[middle] ^= 4
            } else {
                bytes.truncate(middle)
            }
            fs::write(path, bytes).unwrap();
        }
        assert!(bytes(&scratch.solve(solve.0, solve.1)) == unbroken(solve.0, solve.1));
        let notes = scratch.job.progress().take_notes();
        assert!(
            notes[0].contains("is damaged") && notes.last().unwrap().contains(outcome),
            "{notes:?}"
        );
    }
}
