//! Kept proofs: what is kept is right, is never searched again, only grows, and is safe to share.

use std::{fs, path::PathBuf};

use foregone_engine::{
    Answer, AnyGame, Catalog, Detail, Error, Folder, Job, Outcome, Searcher, Table,
    entry::{Basis, Filter, Keeping, Wanted},
    rules::Interruption,
};
use rand::seq::IndexedRandom;

use crate::common::{Scratch, open, random};

fn job() -> Job {
    Job::new(Some(1)).unwrap().with_memory(64 << 20)
}

fn searcher(game: &AnyGame, folder: &Folder, keeping: Keeping) -> Searcher {
    let book = folder.book(game).unwrap();
    let mut searcher = book.searcher(Some(folder), &job()).unwrap();
    searcher.set_keeping(keeping);
    searcher
}

/// Asks a new search, which keeps what it proves.
fn keep(game: &AnyGame, folder: &Folder, position: &str, wanted: Wanted) -> Answer {
    let mut searcher = searcher(game, folder, Keeping::Always);
    searcher.ask(position, wanted, &job()).unwrap()
}

fn everything() -> Wanted {
    let mut wanted = Wanted::default();
    wanted.all_moves = true;
    wanted.best_line = true;
    wanted
}

fn paths(folder: &Folder) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.path()).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn is_kept(game: &AnyGame, folder: &Folder, position: &str) -> bool {
    let book = folder.book(game).unwrap();
    book.lookup(position, Detail::Result).is_ok()
}

#[test]
fn all_that_is_kept_agrees_with_the_complete_table_and_needs_no_search() {
    let mut random = random(19);
    for (name, first) in [
        ("hex:4", "start"),
        ("hex:3+misere", "start"),
        ("pawns:5", "start"),
        ("pawns:4x3", "start"),
        ("mnk:3x3:3", "start"),
        ("chomp:3x3", "start"),
        ("bridge:4", "WEEWEWWE w"),
        ("slide:2x3", "4 1 3 0 2 5"),
        ("graph:@example", "start"),
    ] {
        let game = open(name);
        let complete = Scratch::new().book(name, "");
        let scratch = Scratch::new();
        let mut position = first.to_owned();
        for wanted in [Wanted::default(), everything(), Wanted::default()] {
            let proved = keep(&game, &scratch.folder, &position, wanted);
            let again = keep(&game, &scratch.folder, &position, wanted);
            assert_eq!(
                (again.basis, again.work),
                (Basis::Table, None),
                "{name} {position}"
            );
            assert_eq!(again.verdict, proved.verdict, "{name} {position}");
            assert!(again.best_moves().next().is_some() && !again.is_unsettled());
            assert!(again.moves_complete || !wanted.all_moves);
            assert!(again.best_line.is_some() || !wanted.best_line);
            let moves = game.view(&position).unwrap().moves;
            let played = game
                .play(&position, moves.choose(&mut random).unwrap())
                .unwrap();
            if played.end.is_none() {
                position = played.next;
            }
        }

        assert_eq!(paths(&scratch.folder).len(), 1, "{name}");
        let kept = scratch.folder.book(&game).unwrap();
        assert!(kept.audit(&job()).unwrap().exhaustive, "{name}");
        for position in scratch.export(&kept, &Filter::default()).unwrap() {
            let expected = complete.lookup(&position, Detail::Moves).unwrap();
            let found = kept.lookup(&position, Detail::Moves).unwrap();
            assert_eq!(found.verdict, expected.verdict, "{name} {position}");
            let mut moves = found.moves.unwrap();
            let count = moves.len();
            moves.retain(|mv| mv.verdict.outcome != Outcome::Unknown);
            assert_eq!(found.moves_complete, moves.len() == count);
            let expected = expected.moves.unwrap();
            for mv in moves {
                let same = expected.iter().find(|other| other.name == mv.name);
                assert_eq!(
                    mv.verdict,
                    same.unwrap().verdict,
                    "{name} {position} {}",
                    mv.name
                );
            }
        }
    }
}

#[test]
fn a_best_line_keeps_the_result_to_the_end_and_serves_a_twin() {
    let game = open("hex:4");
    let complete = Scratch::new().book("hex:4", "");
    let scratch = Scratch::new();
    keep(&game, &scratch.folder, "a1", everything());
    let kept = scratch.folder.book(&game).unwrap();
    let mut position = "d4".to_owned();
    for name in kept.lookup("d4", Detail::Line).unwrap().best_line.unwrap() {
        let expected = complete.lookup(&position, Detail::Moves).unwrap();
        assert!(expected.best_moves().any(|best| best == name));
        position = game.play(&position, &name).unwrap().next;
    }
    assert!(game.view(&position).unwrap().end.is_some());
}

#[test]
fn a_quick_search_is_kept_only_when_asked() {
    let game = open("hex:4");
    let scratch = Scratch::new();
    for keeping in [Keeping::Never, Keeping::IfSlow] {
        let mut searcher = searcher(&game, &scratch.folder, keeping);
        searcher.prove("start", true, &job()).unwrap();
    }
    assert!(paths(&scratch.folder).is_empty());
}

#[test]
fn a_kept_win_is_played_against_any_defence_with_little_search() {
    let game = open("pawns:4x5");
    let scratch = Scratch::new();
    let proof = keep(&game, &scratch.folder, "start", Wanted::default());
    let mut random = random(2);
    for _ in 0..5 {
        let mut position = "start".to_owned();
        let mut is_winners_turn = proof.verdict.outcome == Outcome::Win;
        let mut searcher = searcher(&game, &scratch.folder, Keeping::Never);
        let mut work = 0;
        while let moves = game.view(&position).unwrap().moves
            && let Some(any) = moves.choose(&mut random)
        {
            let mut name = any.clone();
            if is_winners_turn {
                let answer = searcher.prove(&position, false, &job()).unwrap();
                assert_eq!(answer.verdict.outcome, Outcome::Win);
                work += answer.work.map_or(0, |work| work.expanded);
                name = answer.best_moves().next().unwrap().into();
            }
            position = game.play(&position, &name).unwrap().next;
            is_winners_turn = !is_winners_turn;
        }
        assert!(
            work * 10 < proof.work.unwrap().expanded,
            "{work} {:?}",
            proof.work
        );
    }
}

#[test]
fn searches_that_keep_at_once_lose_nothing_and_a_copy_from_elsewhere_is_merged() {
    let game = open("hex:3x4");
    let here = Scratch::new();
    let elsewhere = Scratch::new();
    let positions = ["a1 b1", "a1 c1", "a1 d1", "b1 a2", "b1 b2", "c1 a3"];
    std::thread::scope(|scope| {
        for position in positions {
            scope.spawn(|| keep(&game, &here.folder, position, Wanted::default()));
        }
    });
    keep(&game, &elsewhere.folder, "d1 a1 b1 c1", Wanted::default());
    let copy = here.folder.path().join("laptop.fgt");
    fs::copy(&paths(&elsewhere.folder)[0], &copy).unwrap();
    keep(&game, &here.folder, "start", Wanted::default());
    fs::remove_file(copy).unwrap();

    assert_eq!(paths(&here.folder).len(), 1);
    for position in positions.into_iter().chain(["d1 a1 b1 c1", "start"]) {
        assert!(is_kept(&game, &here.folder, position), "{position}");
    }
}

#[test]
fn a_damaged_table_is_never_believed_or_overwritten() {
    let game = open("hex:3x4");
    let scratch = Scratch::new();
    let first = keep(&game, &scratch.folder, "a1", Wanted::default());
    let path = paths(&scratch.folder).remove(0);
    let mut bytes = fs::read(&path).unwrap();
    bytes[40] ^= 1;
    fs::write(&path, &bytes).unwrap();
    let error = scratch
        .folder
        .book(&game)
        .unwrap()
        .lookup("a1", Detail::Result);
    assert!(matches!(error.unwrap_err().root(), Error::Damaged(_)));

    let again = keep(&game, &scratch.folder, "a1", Wanted::default());
    assert_eq!((again.basis, again.verdict), (Basis::Search, first.verdict));
    assert_eq!(fs::read(&path).unwrap(), bytes);
    assert!(is_kept(&game, &scratch.folder, "a1"));
}

#[test]
fn the_results_of_a_game_from_a_file_follow_its_contents() {
    let scratch = Scratch::new();
    let from_file = |file: &str, text: &str| {
        let path = scratch.folder.path().join(file);
        fs::write(&path, text).unwrap();
        let name = format!("graph:{}", path.display());
        Catalog::standard().open(&name).unwrap()
    };
    keep(
        &from_file("a.txt", "a -> b\nb -> c\n"),
        &scratch.folder,
        "a",
        Wanted::default(),
    );
    assert!(is_kept(
        &from_file("b.txt", "a -> b\nb -> c\n"),
        &scratch.folder,
        "a"
    ));
    assert!(!is_kept(
        &from_file("a.txt", "a -> b\na -> c\n"),
        &scratch.folder,
        "a"
    ));
}

#[test]
fn a_search_that_lost_its_lock_saves_everything_again() {
    let game = open("pawns:4x4");
    let scratch = Scratch::new();
    let stopped = job();
    stopped.progress().stop(Interruption::TimeLimit);
    let mut first = searcher(&game, &scratch.folder, Keeping::Never);
    let fresh = first.prove("a1a2", false, &job()).unwrap().work.unwrap();
    first.prove("start", false, &stopped).unwrap();
    // Another search takes it for dead, and clears the folder away.
    fs::remove_dir_all(&paths(&scratch.folder)[0]).unwrap();
    first.prove("b1b2 a4a3", false, &job()).unwrap();
    first.prove("start", false, &stopped).unwrap();
    drop(first);

    let mut second = searcher(&game, &scratch.folder, Keeping::Never);
    let resumed = second.prove("a1a2", false, &job()).unwrap().work.unwrap();
    assert!(resumed.expanded * 10 < fresh.expanded);
}

#[test]
fn a_forged_table_is_an_error_and_never_a_panic() {
    let game = open("hex:2x3");
    let scratch = Scratch::new();
    keep(&game, &scratch.folder, "start", everything());
    let table = Table::open(&paths(&scratch.folder)[0]).unwrap();
    for section in ["results", "index"] {
        for place in 0..table.section(section).unwrap().len().min(60) {
            let forged = scratch.forge(&table, section, |bytes| bytes[place] ^= 0x83);
            let audit = game.book(vec![forged]).unwrap().audit(&job());
            assert!(audit.is_err(), "{section} {place}");
        }
    }
}
