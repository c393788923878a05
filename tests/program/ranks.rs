//! Solves under `mpirun`, on this machine. `.ci/hosts` tries several hosts.

use std::{fs, process::Command};

use foregone::engine::{
    AnyGame, Catalog, Result,
    entry::{Entry, Family, Request},
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Notation, Step, Value, Verdict},
};

use crate::common::{PROGRAM, Run, Sandbox};

/// `mpirun`, with no ranks yet. They talk over the loopback interface alone, and a job that hangs
/// ends with a code that no test expects.
fn mpirun(sandbox: &Sandbox) -> Command {
    let line = "--bind-to none --oversubscribe --allow-run-as-root --timeout 120";
    let mut mpirun = sandbox.prepare(Command::new("mpirun"), line);
    mpirun.env("OMPI_MCA_btl", "self,tcp");
    mpirun.env("OMPI_MCA_btl_tcp_if_include", "lo");
    mpirun.env("OMPI_MCA_oob_tcp_if_include", "lo");
    mpirun
}

/// Runs a rank for each shell command, in which `$0` is the program.
fn launch(sandbox: &Sandbox, ranks: &[&str]) -> Run {
    let mut mpirun = mpirun(sandbox);
    for (rank, script) in ranks.iter().enumerate() {
        if rank > 0 {
            mpirun.arg(":");
        }
        mpirun.args(["-n", "1", "sh", "-c", script, PROGRAM]);
    }
    mpirun.output().unwrap().into()
}

#[test]
fn a_batch_is_dealt_among_the_ranks_and_printed_once() {
    let run = launch(
        &Sandbox::new(),
        &["exec $0 solve pawns:1..4 hex:11 pawns:4x4 --json"; 3],
    );
    let lines = run.lines();
    let games: Vec<_> = lines.iter().map(|line| &line["game"]).collect();
    let expected = "pawns:3x1 pawns:3x2 pawns:3x3 pawns:3x4 hex:11x11 pawns:4x4";
    assert_eq!(games, Vec::from_iter(expected.split(' ')));
    assert_eq!(run.exits(6, "").err.matches("5 solved").count(), 1);
}

#[test]
fn a_failure_of_every_rank_is_printed_once() {
    let run = launch(&Sandbox::new(), &["exec $0 solve nonsense"; 3]).exits(2, "nonsense");
    assert_eq!(run.err.matches("error:").count(), 1, "{run:?}");
}

#[test]
fn a_failure_of_one_rank_ends_the_job_with_its_cause() {
    // The table is large enough for every rank to write some of it.
    let solve = "exec $0 solve pawns:4x6 --json";
    for (odd_rank, script, code, cause) in [
        (1, "exec $0 solve graph:lost.txt --json", 2, "lost.txt"),
        (0, "exec $0 solve graph:lost.txt --json", 2, "lost.txt"),
        (1, "exec $0 games --json", 2, "give every rank the same"),
        (1, &format!("{solve} pawns:4"), 2, "has other jobs"),
        (1, &format!("{solve} --dir other"), 2, "is not the folder"),
        (1, &format!("ulimit -f 1; {solve}"), 5, "out of disk space"),
    ] {
        let sandbox = Sandbox::new();
        let mut ranks = [solve; 3];
        ranks[odd_rank] = script;
        let run = launch(&sandbox, &ranks).exits(code, cause);
        assert!(run.err.contains(&format!("rank {odd_rank}")), "{run:?}");
        assert_eq!(run.lines()[0]["code"], code, "{run:?}");
        assert!(sandbox.files("fgt").is_empty());
    }
}

#[test]
fn a_checkpoint_of_one_process_resumes_on_three_ranks() {
    for (folder, solve) in [
        ("pawns_4x4.sweep.distance.work", "pawns:4x4 --distance"),
        ("pawns_5x4.sweep.pieces-4.work", "pawns:5x4 --pieces 4"),
    ] {
        let (sandbox, _) = crate::checkpoints::with_work(folder);
        let script = format!("exec $0 solve {solve}");
        launch(&sandbox, &[script.as_str(); 3]).exits(0, "which one process saved");
        let alone = Sandbox::new();
        alone.run(&format!("solve {solve}")).ok();
        let bytes = |sandbox: &Sandbox| fs::read(&sandbox.files("fgt")[0]).unwrap();
        assert!(bytes(&sandbox) == bytes(&alone), "{solve}");
    }
}

/// Names the method of [`Fragile`] that panics on rank 1.
const PANIC_IN: &str = "FRAGILE_PANICS_IN";

fn panic_if_told(method: &str) {
    let is_set = |name, value| std::env::var(name).is_ok_and(|found| found == value);
    if is_set(PANIC_IN, method) && is_set("OMPI_COMM_WORLD_RANK", "1") {
        panic!("a fault in {method}");
    }
}

/// Players take one or two counters from a heap. Its keys are far apart, so every rank has some.
#[derive(Clone)]
struct Fragile;

impl Game for Fragile {
    type Position = u32;
    type Move = u32;

    fn start(&self) -> Option<u32> {
        Some(40)
    }

    fn end(&self, &heap: &u32) -> Option<Value> {
        (heap == 0).then_some(Value::after(-1, 0))
    }

    fn moves(&self, &heap: &u32, each: impl FnMut(u32)) {
        panic_if_told("moves");
        (1..=heap.min(2)).for_each(each);
    }

    fn play(&self, &heap: &u32, taken: u32) -> Step<u32> {
        Step::turn(heap - taken)
    }
}

impl Keyed for Fragile {
    type Key = u64;

    fn key(&self, &heap: &u32) -> Option<u64> {
        Some(u64::from(heap) << 16)
    }

    fn position(&self, key: u64) -> Option<u32> {
        u32::try_from(key >> 16).ok()
    }

    fn tier(&self, &heap: &u32) -> u32 {
        40 - heap
    }

    fn tiers_rise(&self) -> bool {
        true
    }
}

impl Notation for Fragile {
    fn name(&self) -> String {
        "fragile".into()
    }

    fn read_set_up<'a>(&self, _: &'a str) -> Result<Option<(u32, &'a str)>> {
        Ok(None)
    }

    fn show(&self, heap: &u32) -> String {
        heap.to_string()
    }

    fn show_move(&self, _: &u32, taken: u32) -> String {
        taken.to_string()
    }

    fn mover(&self, _: &u32) -> &'static str {
        "player"
    }

    fn verdict(&self, _: &u32, value: Value) -> Verdict {
        panic_if_told("verdict");
        Verdict::of(value)
    }
}

fn open_fragile(_: &Request) -> Result<AnyGame> {
    panic_if_told("open");
    Ok(Entry::new(Fragile).with(Sweep).erase())
}

/// The ranks are copies of this test, which each run the program on [`Fragile`].
#[test]
fn a_panic_on_one_rank_ends_the_job_with_its_cause() {
    if std::env::var_os(PANIC_IN).is_some() {
        let family = Family::new("fragile", "It panics.", ["fragile", "1"], open_fragile);
        let catalog = Catalog::standard().register(family);
        foregone::run_with(catalog, ["foregone", "solve", "fragile"]);
        return;
    }
    for method in ["open", "moves", "verdict"] {
        let sandbox = Sandbox::new();
        let mut mpirun = mpirun(&sandbox);
        mpirun.env(PANIC_IN, method).args(["-n", "3"]);
        mpirun.arg(std::env::current_exe().unwrap());
        mpirun.args(["--nocapture", "a_panic_on_one_rank_ends_the_job"]);
        let cause = format!("it panicked: a fault in {method}");
        let run = Run::from(mpirun.output().unwrap()).exits(1, &cause);
        assert!(run.err.contains("error: rank 1 on "), "{run:?}");
    }
}
