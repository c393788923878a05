//! Searches keep to their memory and their time, and never lose a saved proof.
#![cfg(target_os = "linux")]

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use foregone::engine::Table;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::common::Sandbox;

/// Far more than a stop takes. It tells a search that never looks at the clock from a slow machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// A run of the program, which is killed if a test fails first.
struct Running(Child);

impl Running {
    fn start(sandbox: &Sandbox, line: &str) -> Running {
        Running(
            sandbox
                .command(line)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The most that it has held resident, in KiB.
    fn peak(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        })
    }

    /// Waits for its exit code, and checks that it keeps within 5% of so many MiB meanwhile.
    #[track_caller]
    fn finish(mut self, budget: u64) -> Option<i32> {
        let started = Instant::now();
        loop {
            let peak = self.peak().unwrap_or(0);
            assert!(
                peak <= budget * 1024 * 105 / 100,
                "it took {peak} KiB of {budget} MiB"
            );
            assert!(started.elapsed() < PATIENCE, "it did not stop");
            match self.0.try_wait().unwrap() {
                Some(status) => return status.code(),
                None => sleep(Duration::from_millis(2)),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// For each key of a Pawns position, the least and the most that its margin can be.
type Proofs = HashMap<[u64; 4], [i64; 2]>;

/// Takes a number in LEB128 from the front.
fn take_number(bytes: &mut &[u8]) -> u64 {
    let length = 1 + bytes.iter().position(|&byte| byte < 128).unwrap();
    let digits = bytes.split_off(..length).unwrap();
    digits
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 7 | u64::from(byte & 127))
}

/// Reads a saved file of Pawns, with none of the search's code.
fn add_proofs(table: &Table, proofs: &mut Proofs) {
    for (name, _) in table.sections().filter(|&(name, _)| name != "questions") {
        let section = table.section(name).unwrap().read_all().unwrap();
        let mut bytes = &section[..];
        // Each piece is its length, a count, and so many records: a key, two bounds in zigzag form,
        // and the work.
        while bytes.split_off(..4).is_some() {
            for _ in 0..take_number(&mut bytes) {
                let [key @ .., low, high, _] = [(); 7].map(|()| take_number(&mut bytes));
                let [low, high] =
                    [low, high].map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
                let bounds = proofs.entry(key).or_insert([low, high]);
                *bounds = [low.max(bounds[0]), high.min(bounds[1])];
            }
        }
    }
}

/// All that is saved. Searches may be running, so it looks again if a file goes meanwhile.
fn saved_proofs(sandbox: &Sandbox) -> Proofs {
    let open = |path: &PathBuf| {
        Table::open(path)
            .inspect_err(|error| assert!(!path.exists(), "{error}"))
            .ok()
    };
    // The main file sorts last, and a merge may move results into it.
    let open_all = || {
        sandbox
            .files("fgc")
            .iter()
            .map(open)
            .collect::<Option<Vec<_>>>()
    };
    let mut proofs = Proofs::new();
    for table in std::iter::repeat_with(open_all).flatten().next().unwrap() {
        add_proofs(&table, &mut proofs);
    }
    proofs
}

/// Checks that all the earlier proofs are still saved, and returns what is saved now.
#[track_caller]
fn assert_kept(sandbox: &Sandbox, earlier: &Proofs) -> Proofs {
    let now = saved_proofs(sandbox);
    for (key, [low, high]) in earlier {
        assert!(
            now.get(key)
                .is_some_and(|now| now[0] >= *low && now[1] <= *high),
            "{key:?} is lost"
        );
    }
    now
}

fn saved_bytes(sandbox: &Sandbox) -> u64 {
    sandbox
        .files("fgc")
        .iter()
        .filter_map(|path| path.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}

/// Waits until the saved files take more room than this.
fn await_more(sandbox: &Sandbox, bytes: u64) {
    let started = Instant::now();
    while saved_bytes(sandbox) <= bytes {
        assert!(started.elapsed() < 3 * PATIENCE, "nothing more was saved");
        sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_search_with_a_small_budget_keeps_what_a_large_one_saved() {
    let sandbox = Sandbox::new();
    let large = Running::start(
        &sandbox,
        "prove pawns:7x7 --memory 1GiB --threads 2 --checkpoint-every 300ms",
    );
    await_more(&sandbox, 1 << 20);
    large.signal("TERM");
    assert_eq!(large.finish(1024), Some(143));
    let earlier = saved_proofs(&sandbox);
    assert!(
        earlier.len() > 20_000,
        "the small search has room for 18,000"
    );
    let bytes = saved_bytes(&sandbox);
    let small = Running::start(
        &sandbox,
        "prove pawns:7x7 d1d2 --memory 23MiB --threads 1 --checkpoint-every 300ms",
    );
    await_more(&sandbox, bytes);
    small.signal("TERM");
    // A program that is built for tests is larger than the share of the budget that is set aside
    // for it.
    assert_eq!(small.finish(40), Some(143));
    assert_kept(&sandbox, &earlier);
}

fn signal_all(searches: &[Option<Running>], name: &str) {
    for search in searches.iter().flatten() {
        search.signal(name);
    }
}

#[test]
fn two_searches_that_are_started_stopped_and_killed_at_random_lose_no_proof() {
    let sandbox = Sandbox::new();
    let mut random = ChaCha8Rng::seed_from_u64(13);
    let questions = ["start", "d1d2"];
    let mut searches = [None, None];
    let mut proofs = Proofs::new();
    for _ in 0..24 {
        let which = random.random_range(0..2);
        match searches[which].take() {
            None => {
                let memory = [23, 26, 200].choose(&mut random).unwrap();
                let every = random.random_range(1..60);
                let options =
                    format!("--threads 1 --memory {memory}MiB --checkpoint-every {every}ms");
                let bytes = saved_bytes(&sandbox);
                searches[which] = Some(Running::start(
                    &sandbox,
                    &format!("prove pawns:7x7 {} {options}", questions[which]),
                ));
                if random.random() {
                    await_more(&sandbox, bytes);
                }
            }
            Some(search) => {
                search.signal(["TERM", "INT", "KILL", "KILL"].choose(&mut random).unwrap());
                search.finish(200);
            }
        }
        if random.random_ratio(1, 4) {
            // This search finishes at once, with its own question answered.
            sandbox
                .run("prove pawns:7x7 p6/6P/7/7/7/7/7_w --threads 1")
                .ok();
        }
        sleep(Duration::from_millis(random.random_range(0..50)));
        // A search that is suspended leaves the folder as a kill at that moment would.
        signal_all(&searches, "STOP");
        proofs = assert_kept(&sandbox, &proofs);
        signal_all(&searches, "CONT");
    }
    drop(searches);
    sandbox
        .run("prove pawns:7x7 p6/6P/7/7/7/7/7_w --threads 1")
        .exits(0, "resuming");
    assert!(!assert_kept(&sandbox, &proofs).is_empty());
    assert!(sandbox.files("draft").is_empty() && sandbox.files("fgc").len() < 10);
}

fn heaps(heap: u64, count: usize) -> String {
    vec![heap.to_string(); count].join(",")
}

#[test]
fn the_widest_positions_keep_to_their_memory_and_their_time() {
    let sandbox = Sandbox::new();
    let mut random = ChaCha8Rng::seed_from_u64(10);
    let mut sets = String::new();
    for _ in 0..20_000 {
        let vertices = rand::seq::index::sample(&mut random, 128, 9)
            .into_iter()
            .map(|vertex| format!("v{vertex}"));
        sets += &(vertices.collect::<Vec<_>>().join(" ") + "\n");
    }
    fs::write(sandbox.path().join("sets.txt"), sets).unwrap();
    let elements: Vec<_> = (0..64).map(|pair| format!("a{pair} b{pair}\n")).collect();
    fs::write(sandbox.path().join("order.txt"), elements.concat()).unwrap();
    let tiles: Vec<_> = (0..256).rev().map(|tile| tile.to_string()).collect();
    // White can cross at once, so the root is proved and its 65,536 moves are then made.
    let crossing = format!("1{}/P65535/1{} w", "p".repeat(65_535), "P".repeat(65_535));
    fs::write(sandbox.path().join("crossing.txt"), crossing).unwrap();
    for question in [
        "pawns:2000".into(),
        "pawns:65536".into(),
        "pawns:65536 --file crossing.txt --all-moves".into(),
        "pawns:8x16".into(),
        format!("subtraction:1,2+misere {}", heaps(15, 128)),
        format!("octal:0.77+misere {}", heaps(150, 2)),
        "grundy 2000000000".into(),
        "hex:19 --all-moves".into(),
        "hex:19+misere".into(),
        "chomp:64x64".into(),
        "domineering:9x14".into(),
        "mnk:8x16:5".into(),
        "positional:sets.txt".into(),
        "poset:order.txt".into(),
        format!("bridge:64 {}_w", "EWWEWEEW".repeat(16)),
        format!("slide:16 {} --all-moves", tiles.join(" ")),
        "hive --all-moves".into(),
    ] {
        println!("{question:.60}");
        let search = Running::start(
            &sandbox,
            &format!("prove {question} --memory 128MiB --threads 2 --time-limit 1s"),
        );
        // A line of over 2,000 plies is refused, if the search gets that far in the time.
        let code = search.finish(128);
        assert!(matches!(code, Some(0 | 5 | 6)), "{code:?}");
    }
}

#[test]
fn a_signal_stops_the_search_of_a_wide_position() {
    let sandbox = Sandbox::new();
    let search = Running::start(
        &sandbox,
        "prove pawns:65536 --memory 64MiB --threads 2 --checkpoint-every 1ms",
    );
    let started = Instant::now();
    while sandbox.files("fgc").is_empty() {
        assert!(started.elapsed() < PATIENCE && search.peak() < Some(64 << 10));
        sleep(Duration::from_millis(5));
    }
    search.signal("TERM");
    assert_eq!(search.finish(64), Some(143));
}
