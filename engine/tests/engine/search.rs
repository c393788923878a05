//! Search against the tables, which share no solving code with it, and its promises about stopping
//! and resuming.

use std::{fs, path::Path, time::Duration};

use foregone_engine::{
    Answer, Catalog, Detail, Error, Folder, Job, Options, Outcome, Searcher,
    entry::{Basis, Entry},
    games::pawns::Pawns,
    methods::search::{AlphaBeta, ByKey},
    rules::{Advice, Game, Interruption, Notation, Step, Value},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

fn job(threads: usize) -> Job {
    Job::new(Some(threads)).unwrap().with_memory(64 << 20)
}

fn searcher(name: &str, folder: Option<&Folder>, job: &Job) -> Searcher {
    Catalog::standard()
        .open(name)
        .unwrap()
        .book(Vec::new())
        .unwrap()
        .searcher(folder, job)
        .unwrap()
}

fn solve(name: &str, from: Option<&str>, folder: &Folder) {
    let game = Catalog::standard().open(name).unwrap();
    let options = Options {
        from: from.map(String::from),
        ..Options::default()
    };
    folder
        .solve(
            &game,
            &game.label(&options).unwrap(),
            &job(2).with_memory(256 << 20),
        )
        .unwrap();
}

fn results(answer: &Answer) -> Vec<String> {
    answer
        .moves
        .iter()
        .flatten()
        .map(|mv| format!("{} {}", mv.name, mv.verdict))
        .collect()
}

/// Plays random games from `first`, and compares every move's result at each step with the table's.
fn agrees(name: &str, games: usize, mut first: impl FnMut(&mut ChaCha8Rng) -> String) {
    let scratch = tempfile::tempdir().unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let folder = Folder::new(scratch.path());
    solve(name, None, &folder);
    let book = folder
        .book(&Catalog::standard().open(name).unwrap())
        .unwrap();
    for job in [job(1), job(3)] {
        let mut searcher = searcher(name, None, &job);
        for _ in 0..games {
            let mut position = first(&mut random);
            loop {
                let listed = book.lookup(&position, Detail::Moves).unwrap();
                let proved = searcher.prove(&position, true, &job).unwrap();
                assert_eq!(proved.verdict, listed.verdict, "{name} {position}");
                assert_eq!(results(&proved), results(&listed), "{name} {position}");
                assert!(proved.moves_complete && proved.basis == Basis::Search);
                let with_one_move = searcher.prove(&position, false, &job).unwrap();
                let Some(best) = with_one_move.moves.unwrap().pop() else {
                    break;
                };
                assert!(
                    listed.best_moves().any(|mv| mv == best.name),
                    "{name} {position}"
                );
                let moves = listed.moves.unwrap();
                position = format!(
                    "{} {}",
                    listed.position,
                    moves[random.random_range(0..moves.len())].name
                );
            }
        }
    }
}

/// So many cards a hand, as owners, cut into suits at random.
fn deal(cards: usize, suits: usize, random: &mut ChaCha8Rng) -> String {
    let mut word = String::new();
    for letter in "WE"
        .repeat(cards)
        .chars()
        .chain(std::iter::repeat_n('.', suits - 1))
    {
        word.insert(random.random_range(0..=word.len()), letter);
    }
    word + if random.random() { " w" } else { " e" }
}

#[test]
fn hex_agrees_with_its_tables() {
    for name in ["hex:5", "hex:4x5", "hex:1x3", "hex:3x4+misere"] {
        agrees(name, 6, |_| "start".into());
    }
}

#[test]
fn pawns_agrees_with_its_tables() {
    for name in ["pawns:1", "pawns:11", "pawns:4x4", "pawns:5x3"] {
        agrees(name, 15, |_| "start".into());
    }
}

/// Placements that play cannot reach put the theorem about regions to a harder test.
#[test]
fn any_placement_of_pawns_agrees() {
    let placement = |random: &mut ChaCha8Rng| {
        let mut rank = |marks: &[u8]| {
            (0..7)
                .map(|_| char::from(marks[random.random_range(0..marks.len())]))
                .collect::<String>()
        };
        format!(
            "{}/{}/{} {}",
            rank(b"ppp."),
            rank(b"....pP"),
            rank(b"PPP."),
            &rank(b"wb")[..1]
        )
    };
    agrees("pawns:7", 400, placement);
    let narrow = job(1);
    let wide = job(1);
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut bitboards = searcher("pawns:7", None, &narrow);
    let mut lists = searcher("pawns:any", None, &wide);
    for position in (0..200).map(|_| placement(&mut random)) {
        let expected = bitboards.prove(&position, false, &narrow).unwrap().verdict;
        assert_eq!(
            lists.prove(&position, false, &wide).unwrap().verdict,
            expected,
            "{position}"
        );
    }
}

#[test]
fn bridge_agrees_with_its_tables() {
    for (name, cards, suits) in [
        ("bridge:9", 9, 1),
        ("bridge:6+misere", 6, 1),
        ("bridge:5:3", 5, 3),
        ("bridge:4:2+misere", 4, 2),
    ] {
        agrees(name, 20, |random| deal(cards, suits, random));
    }
}

#[test]
fn the_general_guides_agree_with_the_games_own() {
    let pawns = Pawns::<u64>::new(4, 3).unwrap();
    let job = job(2);
    let entries = [
        Entry::new(pawns.clone()),
        Entry::new(pawns.clone()).proved_by(AlphaBeta(ByKey)),
        pawns.entry(),
    ];
    let prove = |entry: Entry<_>| {
        entry
            .erase()
            .book(Vec::new())?
            .searcher(None, &job)?
            .prove("b1b2", true, &job)
    };
    let [by_text, by_key, by_regions] = entries.map(|entry| results(&prove(entry).unwrap()));
    assert_eq!(&by_text, &by_regions);
    assert_eq!(&by_key, &by_regions);
}

/// A counter that goes round a ring for ever.
#[derive(Clone)]
struct Ring;

impl Game for Ring {
    type Position = u8;
    type Move = ();

    fn start(&self) -> Option<u8> {
        Some(0)
    }

    fn end(&self, _: &u8) -> Option<Value> {
        None
    }

    fn moves(&self, _: &u8, mut each: impl FnMut(())) {
        each(());
    }

    fn play(&self, at: &u8, (): ()) -> Step<u8> {
        Step::turn((at + 1) % 3)
    }
}

impl Notation for Ring {
    fn name(&self) -> String {
        "ring".into()
    }

    fn read_set_up<'a>(&self, _: &'a str) -> foregone_engine::Result<Option<(u8, &'a str)>> {
        Ok(None)
    }

    fn show(&self, at: &u8) -> String {
        at.to_string()
    }

    fn show_move(&self, _: &u8, (): ()) -> String {
        "on".into()
    }

    fn mover(&self, _: &u8) -> &'static str {
        "anyone"
    }
}

#[test]
fn a_game_with_cycles_is_refused() {
    let job = job(2);
    let answer = Entry::new(Ring)
        .erase()
        .book(Vec::new())
        .unwrap()
        .searcher(None, &job)
        .unwrap()
        .prove("", false, &job);
    assert!(matches!(answer, Err(Error::Refused(cause)) if cause.contains("cycles")));
}

/// Take 1 to 100 tokens from a heap, the fewest first. So lines are long, and each ply has many
/// moves to hold.
#[derive(Clone)]
struct Tokens {
    /// The bytes that each position carries.
    ballast: usize,
}

impl Game for Tokens {
    type Position = (u32, Vec<u8>);
    type Move = u32;

    fn start(&self) -> Option<Self::Position> {
        None
    }

    fn end(&self, at: &Self::Position) -> Option<Value> {
        (at.0 == 0).then_some(Value::after(-1, 0))
    }

    fn moves(&self, at: &Self::Position, mut each: impl FnMut(u32)) {
        for taken in 1..=at.0.min(100) {
            each(taken);
        }
    }

    fn play(&self, at: &Self::Position, taken: u32) -> Step<Self::Position> {
        Step::turn((at.0 - taken, at.1.clone()))
    }

    fn heap_bytes(&self, at: &Self::Position) -> usize {
        at.1.len()
    }
}

impl Notation for Tokens {
    fn name(&self) -> String {
        "tokens".into()
    }

    fn read_set_up<'a>(
        &self,
        text: &'a str,
    ) -> foregone_engine::Result<Option<(Self::Position, &'a str)>> {
        Ok(text
            .parse()
            .ok()
            .map(|heap| ((heap, vec![0; self.ballast]), "")))
    }

    fn show(&self, at: &Self::Position) -> String {
        at.0.to_string()
    }

    fn show_move(&self, _: &Self::Position, taken: u32) -> String {
        taken.to_string()
    }

    fn mover(&self, _: &Self::Position) -> &'static str {
        "anyone"
    }
}

fn prove_tokens(ballast: usize, heap: u32, job: &Job) -> foregone_engine::Result<Answer> {
    Entry::new(Tokens { ballast })
        .erase()
        .book(Vec::new())?
        .searcher(None, job)?
        .prove(&heap.to_string(), true, job)
}

/// The one winning move leaves a multiple of 101. The ballast makes the root's moves come in
/// batches too.
#[test]
fn moves_that_are_listed_in_batches_give_the_right_answer() {
    for (heap, threads) in [(404, 1), (403, 1), (450, 1), (505, 3), (487, 3)] {
        let answer = prove_tokens(16 << 10, heap, &job(threads).with_memory(256 << 20)).unwrap();
        let expected = Vec::from_iter((heap % 101 > 0).then(|| (heap % 101).to_string()));
        assert_eq!(Vec::from_iter(answer.winning_moves()), expected);
        assert!(answer.moves_complete);
    }
}

#[test]
fn a_line_of_large_positions_counts_against_the_budget() {
    let refused = prove_tokens(64 << 10, 300, &job(1).with_memory(32 << 20));
    let error = refused.unwrap_err();
    assert!(matches!(error.root(), Error::Exhausted(cause) if cause.contains("plies")));
    assert_eq!(error.advice(), [&Advice::Raise("memory".into())]);
    assert_eq!(
        prove_tokens(64 << 10, 300, &job(1).with_memory(256 << 20))
            .unwrap()
            .verdict
            .outcome,
        Outcome::Win
    );
}

#[test]
fn too_little_memory_is_an_error() {
    let book = Catalog::standard()
        .open("hex:7")
        .unwrap()
        .book(Vec::new())
        .unwrap();
    let error = book
        .searcher(None, &job(1).with_memory(1 << 20))
        .err()
        .unwrap();
    assert!(matches!(error.root(), Error::Exhausted(_)));
}

#[test]
fn a_setting_that_does_not_apply_is_named_in_the_advice() {
    let omit = |setting: &str| Advice::Omit(vec![setting.into()]);
    let options = Options {
        pieces: Some(3),
        ..Options::default()
    };
    let hex = Catalog::standard().open("hex:3").unwrap();
    assert_eq!(hex.label(&options).unwrap_err().advice(), [&omit("pieces")]);

    let error = searcher("hex:3", None, &job(1))
        .set_depth(Some(2))
        .unwrap_err();
    assert_eq!(
        error.advice(),
        [&omit("depth"), &Advice::give("time-limit", &[])]
    );
    assert!(!error.to_string().contains("--"));
}

/// A change in these numbers is a change in the search, and belongs in review.
#[test]
fn one_thread_does_the_same_work_every_time() {
    let job = job(1);
    let work = |(name, position)| {
        searcher(name, None, &job)
            .prove(position, false, &job)
            .unwrap()
            .work
            .unwrap()
            .expanded
    };
    assert_eq!(
        [
            ("pawns:12", ""),
            ("pawns:4x5", ""),
            ("bridge:6:3", "KJ9.Q8.A AQT.KJ.K w")
        ]
        .map(work),
        [445, 2152, 163]
    );
}

#[test]
fn tables_are_read_at_the_root_and_at_the_leaves() {
    let scratch = tempfile::tempdir().unwrap();
    let job = job(1);
    let folder = Folder::new(scratch.path());
    for (table, from, name, inside, outside) in [
        (
            "bridge:3:3",
            None,
            "bridge:6:3",
            "KJ.K. AQ.A. w",
            "KJ9.Q8.A AQT.KJ.K w",
        ),
        ("bridge:4", None, "bridge:7", "EWEW w", "EWWEEWEWWEWEEW w"),
        ("hex:5", Some("c3"), "hex:5", "c3 b2", "start"),
    ] {
        solve(table, from, &folder);
        let mut helped = folder
            .book(&Catalog::standard().open(name).unwrap())
            .unwrap()
            .searcher(None, &job)
            .unwrap();
        assert_eq!(
            helped.prove(inside, false, &job).unwrap().basis,
            Basis::Table
        );
        let with = helped.prove(outside, true, &job).unwrap();
        let without = searcher(name, None, &job)
            .prove(outside, true, &job)
            .unwrap();
        assert_eq!(results(&with), results(&without));
        assert!(with.work.unwrap().table_hits > 0);
        assert!(with.work.unwrap().expanded < without.work.unwrap().expanded);
    }
}

/// Proves a position, and then asks again once the job has been told to stop. The search is not yet
/// dropped.
fn stop_after(name: &str, position: &str, folder: &Folder) -> Searcher {
    let job = job(1);
    let mut searcher = searcher(name, Some(folder), &job);
    searcher.prove(position, false, &job).unwrap();
    ask_too_late(&mut searcher, position, &job);
    searcher
}

/// Stops the job, so that this question is left open and the work so far is saved.
fn ask_too_late(searcher: &mut Searcher, position: &str, job: &Job) {
    job.progress().stop(Interruption::TimeLimit);
    let answer = searcher.prove(position, false, job).unwrap();
    assert_eq!(answer.verdict.outcome, Outcome::Unknown);
    assert_eq!(answer.stopped, Some(Interruption::TimeLimit));
}

/// The positions that a new search expands to prove this one.
fn cost(name: &str, position: &str, folder: Option<&Folder>) -> u64 {
    let job = job(1);
    searcher(name, folder, &job)
        .prove(position, false, &job)
        .unwrap()
        .work
        .unwrap()
        .expanded
}

fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn a_stopped_search_resumes_and_then_leaves_nothing_behind() {
    for (name, position) in [
        ("hex:6", "a1"),
        ("hex:9x8", "d5 a1 c7 a2 f3 a3"),
        ("pawns:12", "start"),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let job = job(1);
        let folder = Folder::new(scratch.path());
        let fresh = searcher(name, None, &job)
            .prove(position, false, &job)
            .unwrap();
        stop_after(name, position, &folder);
        let resumed = searcher(name, Some(&folder), &job)
            .prove(position, false, &job)
            .unwrap();
        assert_eq!(resumed.verdict, fresh.verdict);
        assert!(
            resumed.work.unwrap().expanded * 2 < fresh.work.unwrap().expanded,
            "{name}"
        );
        assert!(job.progress().take_notes()[0].contains("resuming"));
        assert!(files(scratch.path()).is_empty());
    }
}

#[test]
fn a_damaged_checkpoint_is_never_used() {
    let scratch = tempfile::tempdir().unwrap();
    let job = job(1);
    let folder = Folder::new(scratch.path());
    let fresh = searcher("hex:6", None, &job)
        .prove("a1", false, &job)
        .unwrap();
    stop_after("hex:6", "a1", &folder);
    let path = files(&files(scratch.path())[0]).remove(0);
    let whole = fs::read(&path).unwrap();
    for place in [0, 40, whole.len() / 8, whole.len() / 2, whole.len() - 1] {
        let mut bytes = whole.clone();
        bytes[place] ^= 1;
        fs::write(&path, bytes).unwrap();
        let again = searcher("hex:6", Some(&folder), &job)
            .prove("a1", false, &job)
            .unwrap();
        assert_eq!(again.verdict, fresh.verdict);
        assert_eq!(again.work, fresh.work);
        assert!(job.progress().take_notes()[0].contains("damaged"));
    }
}

#[test]
fn saving_all_the_time_changes_no_answer() {
    let scratch = tempfile::tempdir().unwrap();
    let job = job(2).with_checkpoints_every(Duration::ZERO);
    let answer = searcher("hex:6", Some(&Folder::new(scratch.path())), &job)
        .prove("", true, &job)
        .unwrap();
    assert_eq!(answer.winning_moves().count(), 24);
    assert!(files(scratch.path()).is_empty());
}

#[test]
fn searches_that_overlap_keep_each_others_work_until_the_last_question_is_answered() {
    for (name, positions) in [
        ("pawns:4x5", ["a1a2", "c1c2"]),
        ("hex:6", ["a1", "b3"]),
        ("octal:0.77:40+misere", ["14,9", "13,11"]),
        ("slide:3", ["8 6 7 2 5 4 3 0 1", "6 4 7 8 5 0 3 2 1"]),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::new(scratch.path());
        let jobs = [job(1), job(1)];
        let mut searchers = jobs
            .each_ref()
            .map(|job| searcher(name, Some(&folder), job));
        for ((searcher, position), job) in searchers.iter_mut().zip(positions).zip(&jobs) {
            searcher.prove(position, false, job).unwrap();
            ask_too_late(searcher, position, job);
        }
        drop(searchers);
        for position in positions {
            assert!(
                2 * cost(name, position, Some(&folder)) < cost(name, position, None),
                "{name} {position}"
            );
        }
        assert!(files(scratch.path()).is_empty(), "{name}");
    }
}

#[test]
fn a_search_that_is_still_running_keeps_what_it_resumed_from() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    stop_after("pawns:12", "start", &folder);
    let job = job(1);
    let mut running = searcher("pawns:12", Some(&folder), &job);
    let resumed = cost("pawns:12", "start", Some(&folder));
    running.prove("start", false, &job).unwrap();
    ask_too_late(&mut running, "start", &job);
    drop(running);
    assert_eq!(cost("pawns:12", "start", Some(&folder)), resumed);
    assert!(files(scratch.path()).is_empty());
}

#[test]
fn a_shallow_search_does_not_answer_the_question_of_a_deep_one() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let position = "8 6 7 2 5 4 3 0 1";
    stop_after("slide:3", position, &folder);
    let job = job(1);
    let mut shallow = searcher("slide:3", Some(&folder), &job);
    shallow.set_depth(Some(3)).unwrap();
    assert!(shallow.prove(position, false, &job).unwrap().is_unsettled());
    drop(shallow);
    assert_eq!(cost("slide:3", position, Some(&folder)), 0);
}

fn saved_bytes(folder: &Path) -> u64 {
    files(&files(folder)[0])
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum()
}

#[test]
fn the_same_work_saved_again_and_again_takes_no_more_room() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let jobs = [(); 6].map(|()| job(1));
    // They all begin before any has saved, so each proves everything for itself.
    let searchers = jobs
        .each_ref()
        .map(|job| searcher("pawns:4x5", Some(&folder), job));
    let mut sizes = Vec::new();
    for (mut saver, saver_job) in searchers.into_iter().zip(&jobs) {
        saver.prove("start", false, saver_job).unwrap();
        ask_too_late(&mut saver, "start", saver_job);
        drop(saver);
        // A stop may cut a merge short, and then the next search does it.
        searcher("pawns:4x5", Some(&folder), &job(1));
        sizes.push(saved_bytes(scratch.path()));
    }
    assert!(sizes[5] < sizes[0] + sizes[0] / 10, "{sizes:?}");
}

/// The amount is so large that no period is proved, and the values span several pieces.
#[test]
fn the_values_of_heaps_are_saved_in_steps_and_outlast_a_small_budget() {
    let name = "subtraction:1,3,900000:800000";
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    for heap in ["100000", "300000", "700001"] {
        stop_after(name, heap, &folder);
    }
    let small = job(1).with_memory(23 << 20);
    let mut cramped = searcher(name, Some(&folder), &small);
    let error = cramped.prove("700001", false, &small).unwrap_err();
    assert!(matches!(error.root(), Error::Exhausted(_)));
    drop(cramped);
    let job = job(1);
    let mut resumed = searcher(name, Some(&folder), &job);
    for heap in [99_999, 262_144, 300_001, 524_289, 700_000] {
        let answer = resumed.prove(&heap.to_string(), false, &job).unwrap();
        assert_eq!(answer.grundy, Some(heap % 2));
        assert_eq!(answer.work.unwrap().expanded, 0);
    }
}

#[test]
fn stale_drafts_are_cleared_and_live_ones_are_not() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let running = stop_after("pawns:12", "start", &folder);
    let work = files(scratch.path()).remove(0);
    let lock = files(&work)
        .into_iter()
        .find(|path| path.extension().is_some_and(|found| found == "lock"))
        .unwrap();
    let live = lock.with_extension("draft");
    let stale = work.join("1-0x7f00.draft");
    for draft in [&live, &stale] {
        fs::write(draft, "half a file").unwrap();
    }
    cost("pawns:12", "a1a2", Some(&folder));
    assert!(live.exists() && !stale.exists());
    drop(running);
    cost("pawns:12", "start", Some(&folder));
    assert!(files(scratch.path()).is_empty());
}

#[test]
#[cfg(unix)]
fn a_checkpoint_that_cannot_be_opened_is_kept() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path().join("tables"));
    stop_after("pawns:12", "start", &folder);
    let path = files(&files(folder.path())[0]).remove(0);
    // Permissions do not bind every user, so a link to a folder stands in for the file for a while.
    let [whole, target] = ["whole", "target"].map(|name| scratch.path().join(name));
    fs::rename(&path, &whole).unwrap();
    fs::create_dir(&target).unwrap();
    std::os::unix::fs::symlink(&target, &path).unwrap();
    stop_after("pawns:12", "a1a2", &folder);
    cost("pawns:12", "a1a2", Some(&folder));
    fs::remove_dir(&target).unwrap();
    fs::rename(&whole, &target).unwrap();
    assert!(path.is_symlink());
    assert_eq!(cost("pawns:12", "start", Some(&folder)), 1);
}

#[test]
fn what_a_failed_save_held_goes_into_the_next() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path().join("tables"));
    let jobs = [job(1), job(1)];
    let mut saver = searcher("pawns:12", Some(&folder), &jobs[0]);
    saver.prove("start", false, &jobs[0]).unwrap();
    fs::write(folder.path(), "a file is in the folder's way").unwrap();
    ask_too_late(&mut saver, "start", &jobs[0]);
    assert!(
        jobs[0]
            .progress()
            .take_notes()
            .concat()
            .contains("not saved")
    );
    fs::remove_file(folder.path()).unwrap();
    saver.prove("start", false, &jobs[1]).unwrap();
    ask_too_late(&mut saver, "start", &jobs[1]);
    drop(saver);
    assert_eq!(cost("pawns:12", "start", Some(&folder)), 1);
}
