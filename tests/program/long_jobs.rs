//! Solves that are killed, signalled, starved of disk or memory, or run side by side.
#![cfg(unix)]

use std::{
    fs,
    process::{Child, Command},
    thread::sleep,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};

use crate::common::{PROGRAM, Run, Sandbox, with_enough_time};

fn table(sandbox: &Sandbox) -> Vec<u8> {
    fs::read(&sandbox.files("fgt")[0]).unwrap()
}

/// The table of a solve that nothing disturbs, and the time that it took.
fn unbroken(solve: &str) -> (Vec<u8>, Duration) {
    let sandbox = Sandbox::new();
    let started = Instant::now();
    sandbox.run(solve).ok();
    (table(&sandbox), started.elapsed())
}

fn signal(name: &str, pid: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {pid}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Waits until there is a checkpoint that was not there before. Returns whether the solve is still
/// running.
fn await_checkpoint(sandbox: &Sandbox, child: &mut Child, before: &[std::path::PathBuf]) -> bool {
    while child.try_wait().unwrap().is_none() {
        if sandbox
            .files("fgc")
            .iter()
            .any(|file| !before.contains(file))
        {
            return true;
        }
        sleep(Duration::from_millis(1));
    }
    false
}

fn survives_kills(solve: &str) {
    let (expected, time) = unbroken(solve);
    let sandbox = Sandbox::new();
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(5);
    let every = (time / 16).min(Duration::from_millis(20)).as_micros();
    for kills in 0.. {
        let before = sandbox.files("fgc");
        let line = format!(
            "{solve} --checkpoint-every {every}us --threads {}",
            2 + kills % 2
        );
        let mut child = sandbox.command(&line).spawn().unwrap();
        if await_checkpoint(&sandbox, &mut child, &before) {
            sleep(time.mul_f64(random.random_range(0.0..0.3)));
            child.kill().unwrap();
        }
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(
            !run.err.contains("starting again")
                && (run.code != 0 || kills == 0 || run.err.contains("resuming")),
            "{run:?}"
        );
        if !sandbox.files("fgt").is_empty() {
            return assert!(kills > 0 && table(&sandbox) == expected, "{solve}");
        }
    }
}

#[test]
fn killed_until_it_finishes() {
    ["solve hex:5x6", "solve bridge:22", "solve pawns:4x6"]
        .into_iter()
        .for_each(survives_kills);
}

#[test]
fn a_signal_or_the_time_limit_keeps_the_work() {
    for (name, code) in [("INT", 130), ("TERM", 143)] {
        let sandbox = Sandbox::new();
        let mut child = sandbox
            .command("solve hex:6 pawns:1 --checkpoint-every 10ms --memory 200M --threads 2")
            .spawn()
            .unwrap();
        assert!(await_checkpoint(&sandbox, &mut child, &[]));
        signal(name, &child.id().to_string());
        Run::from(child.wait_with_output().unwrap())
            .exits(code, "the same command resumes it")
            .exits(code, "2 left to do");
        with_enough_time(100, |limit| {
            let line = format!("solve hex:6 --time-limit {limit} --memory 200M --threads 1");
            let run = sandbox.run(&line).exits(5, "time limit");
            run.err.contains("resuming").then_some(())
        });
        assert!(sandbox.files("fgt").is_empty() && !sandbox.files("fgc").is_empty());
    }
}

#[test]
fn two_solves_into_one_folder_do_not_harm_each_other() {
    let sandbox = Sandbox::new();
    let children = [
        "solve hex:5x6 pawns:4x5",
        "solve hex:5x6 pawns:4x5",
        "solve pawns:4x5 hex:5x6 --force",
    ]
    .map(|line| sandbox.command(line).spawn().unwrap());
    for child in children {
        drop(Run::from(child.wait_with_output().unwrap()).ok());
    }
    assert_eq!(sandbox.run("verify --json").ok().lines().len(), 2);
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 2);
}

/// Runs the program where no file may pass this many blocks of 512 bytes.
fn with_small_files(sandbox: &Sandbox, blocks: u32, line: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("ulimit -f {blocks}; exec \"$0\" \"$@\""),
        PROGRAM,
    ]);
    sandbox.prepare(shell, line).output().unwrap().into()
}

#[test]
fn failing_writes_harm_no_table_and_no_checkpoint() {
    for (solve, blocks) in [("solve hex:5x6", 1_600), ("solve pawns:4x6", 4_000)] {
        let sandbox = Sandbox::new();
        with_small_files(&sandbox, blocks, &format!("{solve} --checkpoint-every 1ms"))
            .exits(5, "out of disk space");
        with_small_files(&sandbox, 1, &format!("{solve} --checkpoint-every 1ms"))
            .exits(5, "resuming");
        assert!(sandbox.files("fgt").is_empty() && sandbox.files("draft").is_empty());
        assert!(
            !sandbox
                .run(solve)
                .exits(0, "resuming")
                .err
                .contains("damaged")
        );
        with_small_files(&sandbox, 1, &format!("{solve} --force")).exits(5, "out of disk space");
        assert!(table(&sandbox) == unbroken(solve).0);
    }
}

/// The most that a running process has held resident, in KiB.
#[cfg(target_os = "linux")]
fn high_water(child: &Child) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
    status
        .lines()
        .find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        })
        .unwrap_or(0)
}

#[test]
#[cfg(target_os = "linux")]
fn a_search_keeps_to_its_budget() {
    let sandbox = Sandbox::new();
    let mut peak = 0;
    let mut child = sandbox
        .command("prove pawns:7x7 --memory 64M --time-limit 3s --threads 2")
        .spawn()
        .unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(high_water(&child));
        sleep(Duration::from_millis(2));
    }
    assert!(
        child.wait().unwrap().code() == Some(5) && (1..=64 << 10).contains(&peak),
        "{peak} KiB"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow; .ci/run has it"]
fn large_solves_keep_their_budget_and_are_killed_until_they_finish() {
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(6);
    for (solve, megabytes) in [
        ("pawns:4x7 --method sweep", 128),
        ("hex:6 --threads 1", 768),
        ("bridge:30", 600),
    ] {
        let sandbox = Sandbox::new();
        let mut peak = 0;
        let mut kills = 0;
        while sandbox.files("fgt").is_empty() {
            let before = sandbox.files("fgc");
            // The first life ends at a checkpoint that comes at once, however fast the machine.
            // Each later one may be longer than the last, so that a slow machine ends soon too.
            let every = if kills == 0 { "1ms" } else { "1s" };
            let life = Duration::from_secs((1 << kills) - 1).mul_f64(random.random_range(1.0..2.0));
            let line = format!("solve {solve} --memory {megabytes}M --checkpoint-every {every}");
            let mut child = sandbox.command(&line).spawn().unwrap();
            await_checkpoint(&sandbox, &mut child, &before);
            let end = Instant::now() + life;
            peak = peak.max(high_water(&child));
            while Instant::now() < end && child.try_wait().unwrap().is_none() {
                peak = peak.max(high_water(&child));
                sleep(Duration::from_millis(2));
            }
            child.kill().unwrap();
            let run = Run::from(child.wait_with_output().unwrap());
            assert!(
                run.code <= 0
                    && !run.err.contains("again")
                    && (kills == 0 || run.err.contains("resuming")),
                "{run:?}"
            );
            kills += 1;
        }
        assert!(
            kills > 1 && (1..=megabytes << 10).contains(&peak),
            "{solve}: {peak} KiB in {kills} runs"
        );
        assert_eq!(sandbox.json("verify")["published"], true);
    }
}
