//! Sliding puzzles: the sweep and the search against a plain search from the goal, and against each
//! other.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use foregone_engine::{
    Answer, Catalog, Detail, Error, Job, Outcome, Searcher,
    entry::{Basis, Filter},
    job::Progress,
    rules::Interruption,
};
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use crate::common::{Scratch, open, random};

/// An 8-puzzle that takes as long as any, and a 15-puzzle that takes a weak estimate millions of
/// positions.
const HARDEST: &str = "8 6 7 2 5 4 3 0 1";
const LONG: &str = "0 8 10 6 11 7 9 1 12 4 13 14 15 3 2 5";

fn text(tiles: &[u8]) -> String {
    tiles
        .iter()
        .map(u8::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The distance of every board that can be solved, with nothing of the engine's.
fn plain(columns: usize, goal: Vec<u8>) -> FxHashMap<Vec<u8>, u32> {
    let mut known = FxHashMap::from_iter([(goal.clone(), 0)]);
    let mut queue = VecDeque::from([goal]);
    while let Some(tiles) = queue.pop_front() {
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap();
        let distance = known[&tiles];
        let steps = |cell: usize| {
            (cell / columns).abs_diff(blank / columns) + (cell % columns).abs_diff(blank % columns)
        };
        for cell in (0..tiles.len()).filter(|&cell| steps(cell) == 1) {
            let mut next = tiles.clone();
            next.swap(blank, cell);
            known.entry(next.clone()).or_insert_with(|| {
                queue.push_back(next);
                distance + 1
            });
        }
    }
    known
}

fn searcher(name: &str, job: &Job) -> Searcher {
    open(name)
        .book(Vec::new())
        .unwrap()
        .searcher(None, job)
        .unwrap()
}

#[track_caller]
fn assert_replays(answer: &Answer) {
    let line = answer.best_line.as_ref().unwrap();
    let end = open(&answer.game)
        .view(&format!("{} {}", answer.position, line.join(" ")))
        .unwrap()
        .end;
    assert_eq!(
        (end.unwrap().outcome, Some(line.len() as u32)),
        (Outcome::Win, answer.verdict.distance)
    );
    assert!(
        line.first()
            .is_none_or(|first| answer.best_moves().any(|best| best == first))
    );
}

/// A job that is told to stop once its sweep has come to this depth.
fn stopping(threads: usize, depth: u8) -> Job {
    let progress = Arc::new(Progress::default());
    let weak = Arc::downgrade(&progress);
    std::thread::spawn(move || {
        while let Some(progress) = weak.upgrade() {
            let activity = progress.status().activity;
            let reached = activity
                .rsplit(' ')
                .next()
                .and_then(|word| word.parse().ok());
            if reached >= Some(depth) {
                return progress.stop(Interruption::TimeLimit);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    });
    Job::new(Some(threads)).unwrap().with_progress(progress)
}

#[test]
fn tables_and_searches_agree_with_a_plain_search() {
    let scratch = Scratch::new();
    let mut random = random(1);
    for (rows, columns) in [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3)] {
        for variant in ["", "+blank-first"] {
            let name = format!("slide:{rows}x{columns}{variant}");
            let mut tiles = Vec::from_iter(0..rows * columns);
            if variant.is_empty() {
                tiles.rotate_left(1);
            }
            let known = plain(columns.into(), tiles.clone());
            // One table serves both goals, and the board on its side.
            let book = open(&name)
                .book(vec![scratch.solve(&format!("slide:{columns}x{rows}"), "")])
                .unwrap();
            assert_eq!(book.covered().unwrap(), Some(known.len().into()));
            for (tiles, &distance) in known.iter().take(20_160) {
                assert_eq!(
                    book.lookup(&text(tiles), Detail::Result)
                        .unwrap()
                        .verdict
                        .distance,
                    Some(distance)
                );
            }
            let mut searcher = searcher(&name, &scratch.job);
            for _ in 0..100 {
                tiles.shuffle(&mut random);
                let proved = searcher.prove(&text(&tiles), true, &scratch.job).unwrap();
                let read = book.lookup(&text(&tiles), Detail::Line).unwrap();
                assert_eq!(
                    proved.verdict.distance,
                    known.get(&tiles).copied(),
                    "{name} {tiles:?}"
                );
                assert_eq!(
                    serde_json::json!(proved.moves),
                    serde_json::json!(read.moves)
                );
                if known.contains_key(&tiles) {
                    assert_replays(&read);
                    assert_replays(&proved);
                } else {
                    assert_eq!(
                        (proved.verdict.outcome, proved.basis),
                        (Outcome::Loss, Basis::Theory)
                    );
                    assert!(proved.facts["reason"].as_str().unwrap().contains("parity"));
                }
            }
        }
    }
}

#[test]
fn a_table_has_its_statistics_and_its_listing() {
    let scratch = Scratch::new();
    let statistics = scratch
        .book("slide:3", "")
        .statistics(&scratch.job)
        .unwrap()
        .1;
    assert_eq!(
        statistics.facts["hardest"],
        serde_json::json!(["6 4 7 8 5 0 3 2 1", HARDEST])
    );
    assert_eq!(
        (
            statistics.counts.len(),
            statistics.counts[24].positions.clone()
        ),
        (32, 24_047u32.into())
    );
    let mut listed = scratch
        .export(&scratch.book("slide:2x3", ""), &Filter::default())
        .unwrap();
    let mut expected: Vec<_> = plain(3, vec![1, 2, 3, 4, 5, 0])
        .keys()
        .map(|tiles| text(tiles))
        .collect();
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected);
    // Of the 12 boards of 2x2, only the goal and the one opposite are their own reflections.
    let mut canonical = Filter::default();
    canonical.canonical = true;
    assert_eq!(
        scratch
            .export(&scratch.book("slide:2", ""), &canonical)
            .unwrap()
            .len(),
        7
    );
}

#[test]
fn a_stopped_sweep_resumes_to_the_same_bytes() {
    for (name, words, depth) in [("slide:2x5", "", 20), ("slide:4", "patterns pieces=5", 10)] {
        let whole = Scratch::with(Job::new(Some(1)).unwrap())
            .solve(name, words)
            .sha256()
            .to_owned();
        let mut scratch = Scratch::with(stopping(3, depth));
        assert!(matches!(
            scratch.try_solve(name, words),
            Err(Error::Stopped(_))
        ));
        scratch.job = Job::new(Some(2)).unwrap();
        assert_eq!(scratch.solve(name, words).sha256(), whole);
        assert!(
            scratch
                .job
                .progress()
                .take_notes()
                .concat()
                .contains("resuming from checkpoint")
        );
    }
}

#[test]
fn pattern_databases_are_built_once_and_never_without_a_folder() {
    let scratch = Scratch::new();
    let game = open("slide:2x5");
    let folder = &scratch.folder;
    let job = &scratch.job;
    let complete = Scratch::new().book("slide:2x5", "");
    let work = |writable: bool| {
        let mut searcher = folder
            .book(&game)
            .unwrap()
            .searcher(writable.then_some(folder), job)
            .unwrap();
        let prove = |seed| {
            let answer = searcher
                .prove(&game.deal(seed).unwrap(), false, job)
                .unwrap();
            assert_eq!(
                answer.verdict,
                complete
                    .lookup(&answer.position, Detail::Result)
                    .unwrap()
                    .verdict
            );
            assert_replays(&answer);
            answer.work.unwrap().expanded
        };
        (0..40).map(prove).sum::<u64>()
    };
    let weak = work(false);
    assert!(folder.path().read_dir().unwrap().next().is_none());
    assert!(2 * work(true) < weak && job.progress().take_notes().concat().contains("built"));
    assert!(
        2 * work(false) < weak && 2 * work(true) < weak && job.progress().take_notes().is_empty()
    );
    assert!(folder.book(&game).unwrap().audit(job).unwrap().exhaustive);
    assert!(matches!(
        folder.book(&game).unwrap().statistics(job),
        Err(Error::NotCovered { .. })
    ));

    let path = folder.files().unwrap().remove(0).0;
    let sound = std::fs::read(&path).unwrap();
    let mut damaged = std::fs::read(&path).unwrap();
    damaged[sound.len() / 2] ^= 4;
    std::fs::write(&path, &damaged).unwrap();
    assert!(2 * work(false) > weak && job.progress().take_notes().concat().contains("is damaged"));
    assert!(std::fs::read(&path).unwrap() == damaged);
    assert!(2 * work(true) < weak && std::fs::read(&path).unwrap() == sound);
}

#[test]
fn threads_and_stops_do_not_change_a_solution() {
    let one = Job::new(Some(1)).unwrap();
    let whole = searcher("slide:4", &one).prove(LONG, false, &one).unwrap();
    assert_eq!(
        (whole.verdict.distance, whole.work.unwrap().expanded),
        (Some(66), 11_520_991)
    );
    assert_replays(&whole);
    // With no time between checkpoints, the search is stopped and resumed every few milliseconds.
    // The budget is too small to build a table in.
    let job = Job::new(Some(3))
        .unwrap()
        .with_checkpoints_every(Duration::ZERO)
        .with_memory(40 << 20);
    let scratch = Scratch::with(job);
    let mut searcher = open("slide:4")
        .book(Vec::new())
        .unwrap()
        .searcher(Some(&scratch.folder), &scratch.job)
        .unwrap();
    assert_eq!(
        searcher.prove(LONG, false, &scratch.job).unwrap().best_line,
        whole.best_line
    );
    assert!(
        scratch
            .job
            .progress()
            .take_notes()
            .concat()
            .contains("searching without its patterns: out of memory")
    );
}

#[test]
fn a_depth_bounds_the_search() {
    let job = Job::new(Some(2)).unwrap();
    let mut searcher = searcher("slide:3", &job);
    let mut distances = |depth, position: &str| {
        searcher.set_depth(Some(depth)).unwrap();
        let answer = searcher.prove(position, true, &job).unwrap();
        let moves: Vec<_> = answer
            .moves
            .iter()
            .flatten()
            .map(|mv| mv.verdict.distance)
            .collect();
        assert_eq!(
            (answer.stopped, answer.moves_complete),
            (None, !answer.is_unsettled())
        );
        (answer.verdict.distance, moves, answer.is_unsettled())
    };
    assert_eq!(distances(30, HARDEST), (None, vec![None; 3], true));
    assert_eq!(distances(31, HARDEST), (Some(31), vec![Some(31); 3], false));
    assert_eq!(distances(30, HARDEST).0, None);
    assert_eq!(
        distances(1, "123456708"),
        (Some(1), vec![Some(1), None, None], true)
    );
    assert_eq!(
        distances(9, "123456708"),
        (Some(1), vec![Some(1), Some(3), Some(3)], false)
    );
}

#[test]
fn deals_of_any_size_are_solved_and_drawn() {
    let job = Job::new(Some(2)).unwrap();
    for name in [
        "slide:2",
        "slide:3x4",
        "slide:2x8",
        "slide:5+blank-first",
        "slide:4x9",
        "slide:16",
        "slide:2x128",
    ] {
        let game = open(name);
        let view = game.view(&game.deal(3).unwrap()).unwrap();
        assert_replays(
            &searcher(name, &job)
                .prove(&view.position, false, &job)
                .unwrap(),
        );
        let spots: Vec<_> = view
            .picture
            .shapes
            .iter()
            .map(|shape| &shape.spot)
            .filter(|spot| !spot.is_empty())
            .collect();
        assert!(spots.iter().copied().eq(view.position.split(' ')));
        assert!(
            view.picture
                .gestures
                .iter()
                .map(|gesture| &gesture.spots[0])
                .eq(&view.moves)
        );
        assert_eq!(game.edit(&view.position, &["1"]).unwrap(), None);
        let end = |spots: &[&str]| {
            game.view(&game.edit(&view.position, spots).unwrap().unwrap())
                .unwrap()
                .end
        };
        let [shuffle, order] = view.picture.tools[..] else {
            panic!("there are two tools")
        };
        assert_eq!(end(&["1", "2"]).unwrap().outcome, Outcome::Loss);
        assert_eq!(
            (end(&[shuffle]), end(&[order]).unwrap().outcome),
            (None, Outcome::Win)
        );
        assert!(game.edit(&view.position, &["1", "256"]).is_err());
    }
}

#[test]
fn boards_are_read_as_people_type_them() {
    let read = |name: &str, typed: &str| {
        let game = Catalog::standard().open_for(name, Some(typed))?;
        Ok::<_, Error>(format!("{} {}", game.name(), game.view(typed)?.position))
    };
    for typed in [
        "1 2 3 4 5 6 7 0 8",
        " 1,2,3\r\n4,5,6\r\n\r\n7,0,8\r\n",
        "1 2 3/4 5 6/7 _ 8",
        "[[1, 2, 3], [4, 5, 6], [7, 0, 8]]",
        "1;2;3\n4;5;6\n7;.;8",
        "| 01 02 03 |\n| 04 05 06 |\n| 07 00 08 |",
        "1\n2\n3\n4\n5\n6\n7\n0\n8",
        "123456708",
        "123/456/7x8",
        "123406758 5",
        "123406758 5.",
        "(1 2 3 0 4 6 7 5 8) (4 5)",
        "1 2 3\n4 5 6\n0 7 8\n1. 4, 2. 4, 3. 7",
        "1 2 3 4 5 6 0 7 8\n7",
    ] {
        for name in ["slide", "SLIDE:3", "slide:3x3"] {
            assert_eq!(
                read(name, typed).as_deref(),
                Ok("slide:3x3 1 2 3 4 5 6 7 0 8"),
                "{name} {typed:?}"
            );
        }
    }
    assert_eq!(
        read("slide+blank-first", "1 0/2 3/4 5").unwrap(),
        "slide:3x2+blank-first 1 0 2 3 4 5"
    );
    for (name, typed, code, cause) in [
        (
            "slide",
            "1 2 3 4 5 6 7 7 0",
            2,
            "tile 7 is repeated; tile 8 is missing",
        ),
        ("slide", "Tiles: 1 2 3 0", 2, "'Tiles:' is not a tile"),
        ("slide", "1,,3\n4,5,6\n7,8,0", 2, "tile 2 is missing"),
        (
            "slide",
            "1 2 3 4 5 6 7 8",
            2,
            "tile 0 (the blank) is missing",
        ),
        (
            "slide",
            "1 2 3 4 5 6 7 8 9",
            2,
            "there is no tile '9': the tiles are 1 to 8, and 0 is the blank",
        ),
        (
            "slide:4",
            "1 2 0",
            2,
            "tiles 3, 4, 5, 6, 7, 8, 9, 10 and 5 more are missing",
        ),
        ("slide:2", "1 2 é 0", 2, "there is no tile 'é'"),
        (
            "slide:2",
            "1 2 99999999999999999999 0",
            2,
            "tile 3 is missing",
        ),
        ("slide:2x3", "1 2/3 4/5 0", 2, "each row must have 3 cells"),
        (
            "slide:3",
            "123456708 1",
            2,
            "move 1, '1': tile 1 is not beside the blank",
        ),
        ("slide:3", "123456708 0", 2, "a move is a tile from 1 to 8"),
        ("slide:3", "", 2, "give a set-up"),
        ("slide", "1 2 3 4 5 0", 2, "needs a size"),
        ("slide:1x4", "1 2 3 0", 2, "at least 2 rows"),
        ("slide:3+misere", "", 2, "it has +blank-first"),
        ("slide:17", "", 6, "at most 256 cells"),
    ] {
        let error = read(name, typed).unwrap_err();
        assert!(
            error.code() == code && error.to_string().contains(cause),
            "{name} {typed}: {error}"
        );
    }
}

#[test]
fn the_note_on_the_other_goal_has_its_distance() {
    let scratch = Scratch::new();
    for (name, other) in [
        ("slide:2x2", "slide:2x2+blank-first"),
        ("slide:2x4+blank-first", "slide:2x4"),
    ] {
        let table = scratch.book(other, "");
        let parity = open(name).book(Vec::new()).unwrap();
        let mut distances = 0;
        for board in (0..40).map(|seed| open(other).deal(seed).unwrap()) {
            let distance = table
                .lookup(&board, Detail::Result)
                .unwrap()
                .verdict
                .distance
                .unwrap();
            let answer = parity.lookup(&board, Detail::Result).unwrap();
            let note = answer.facts["note"].as_str().unwrap();
            assert!(note.starts_with(&format!("{other}, ")), "{note}");
            if !note.ends_with("solves it") {
                assert!(
                    note.contains(&format!("solves it in {distance} move")),
                    "{board}: {note}"
                );
                distances += 1;
            }
        }
        assert!(distances > 10);
    }
}

#[test]
fn forged_tables_are_damaged() {
    let scratch = Scratch::new();
    let complete = scratch.solve("slide:2x3", "");
    let patterns = scratch.solve("slide:2x3", "patterns pieces=2");
    let audit = |table, section, change: &dyn Fn(&mut Vec<u8>)| {
        open("slide:2x3")
            .book(vec![scratch.forge(table, section, change)])
            .unwrap()
            .audit(&scratch.job)
    };
    for table in [&complete, &patterns] {
        assert!(audit(table, "distances", &|_| {}).unwrap().exhaustive);
        let changes: [fn(&mut Vec<u8>); 4] = [
            |bytes| bytes.swap(1, 2),
            |bytes| bytes.fill(0),
            |bytes| bytes.fill(255),
            |bytes| bytes.truncate(9),
        ];
        for change in changes {
            assert!(matches!(
                audit(table, "distances", &change),
                Err(Error::Damaged(_))
            ));
        }
    }
    for (table, section, json) in [
        (&complete, "census", r#"{"depths":[360],"hardest":[360]}"#),
        (
            &complete,
            "census",
            r#"{"depths":[18446744073709551615,361],"hardest":[]}"#,
        ),
        (&patterns, "groups", "[[0,1],[2,3],[3]]"),
        (&patterns, "groups", "[[0,1],[2,3],[4],[]]"),
    ] {
        assert!(
            matches!(
                audit(table, section, &|bytes| *bytes = json.into()),
                Err(Error::Damaged(_))
            ),
            "{json}"
        );
    }
}
