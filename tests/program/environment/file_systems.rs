//! File systems with no file locks, with locks that are local to each machine, and with no syncing
//! of folders.

use std::{fs, thread::sleep, time::Duration};

use tempfile::TempDir;

use super::{LONG_SOLVE, Running, run, shimmed, wait_until};
use crate::common::Sandbox;

const QUICK_SOLVE: &str = "solve hex:3";
const WAITING: &str = "waiting for another solve";

/// A folder for `FAKE_PROC` that makes the program look as if it ran on another machine.
fn another_machine() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("boot_id"), "another machine\n").unwrap();
    folder
}

/// A solve that holds its lock, and cannot finish until the file `gate` goes.
fn holding(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Running {
    fs::write(sandbox.path().join("gate"), "").unwrap();
    let mut command = shimmed(sandbox, QUICK_SOLVE, variables);
    command.env("GATE", "gate");
    let solve = Running::start(command);
    wait_until(|| !sandbox.files("draft").is_empty());
    solve
}

fn holds_one_whole_table(sandbox: &Sandbox) {
    let _ = fs::remove_file(sandbox.path().join("gate"));
    assert_eq!(sandbox.run("verify --json").ok().lines().len(), 1);
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 1);
}

#[test]
fn without_flock_a_second_solve_waits_for_the_first() {
    for errno in [libc::ENOSYS, libc::EOPNOTSUPP, libc::ENOLCK, 0].map(|errno| errno.to_string()) {
        let sandbox = Sandbox::new();
        let elsewhere = another_machine();
        let first = holding(
            &sandbox,
            &[
                ("FLOCK_ERRNO", &errno),
                ("FAKE_PROC", elsewhere.path().to_str().unwrap()),
            ],
        );
        let mut second = Running::start(shimmed(&sandbox, QUICK_SOLVE, &[("FLOCK_ERRNO", &errno)]));
        second.wait_for(WAITING);
        assert!(second.is_running() && sandbox.files("fgt").is_empty());
        fs::remove_file(sandbox.path().join("gate")).unwrap();
        first.end().ok();
        second.end().ok();
        holds_one_whole_table(&sandbox);
        run(shimmed(
            &sandbox,
            "lookup hex:2",
            &[("FLOCK_ERRNO", &errno)],
        ))
        .ok();
    }
}

#[test]
fn the_lock_of_a_killed_solve_passes_on_at_once() {
    let no_flock = libc::ENOSYS.to_string();
    for variables in [&[][..], &[("FLOCK_ERRNO", no_flock.as_str())]] {
        let sandbox = Sandbox::new();
        drop(holding(&sandbox, variables));
        assert_eq!(sandbox.files("lock").len(), 1);
        assert!(
            !run(shimmed(&sandbox, QUICK_SOLVE, variables))
                .ok()
                .err
                .contains(WAITING)
        );
        holds_one_whole_table(&sandbox);
    }
}

#[test]
fn of_many_that_find_a_lock_abandoned_one_takes_it() {
    let no_flock = libc::ENOSYS.to_string();
    let variables = [("FLOCK_ERRNO", no_flock.as_str())];
    let sandbox = Sandbox::new();
    drop(holding(&sandbox, &variables));
    // As if a process had also been killed while it took the lock over.
    let lock = sandbox.files("lock").remove(0);
    fs::copy(&lock, lock.with_added_extension("lock")).unwrap();
    let solves: Vec<_> = (0..6)
        .map(|_| {
            shimmed(&sandbox, "solve hex:3 --json", &variables)
                .spawn()
                .unwrap()
        })
        .collect();
    let runs = solves
        .into_iter()
        .map(|solve| crate::common::Run::from(solve.wait_with_output().unwrap()).ok());
    assert_eq!(
        runs.filter(|run| run.lines()[0]["built"] == true).count(),
        1
    );
    holds_one_whole_table(&sandbox);
}

#[test]
fn a_lock_on_another_machine_lasts_as_long_as_it_is_renewed() {
    let sandbox = Sandbox::new();
    let elsewhere = another_machine();
    let first = holding(
        &sandbox,
        &[
            ("FLOCK_ERRNO", "0"),
            ("FAKE_PROC", elsewhere.path().to_str().unwrap()),
        ],
    );
    // To this one a term is 6 s.
    let mut second = Running::start(shimmed(&sandbox, QUICK_SOLVE, &[("HASTE", "5")]));
    second.wait_for(WAITING);
    sleep(Duration::from_secs(8));
    assert!(second.is_running());
    drop(first);
    second.end().ok();
    holds_one_whole_table(&sandbox);
}

#[test]
fn a_suspended_solve_that_has_lost_its_lock_writes_nothing() {
    let sandbox = Sandbox::new();
    let no_flock = libc::ENOSYS.to_string();
    let mut first = Running::start(shimmed(&sandbox, LONG_SOLVE, &[("FLOCK_ERRNO", &no_flock)]));
    first.wait_for("tier");
    first.signal("STOP");
    let mut second = Running::start(shimmed(
        &sandbox,
        LONG_SOLVE,
        &[("FLOCK_ERRNO", &no_flock), ("HASTE", "50")],
    ));
    second.wait_for("tier");
    second.signal("STOP");
    first.signal("TERM");
    first.signal("CONT");
    first.end().exits(1, "was taken over");
    assert!(sandbox.files("fgc").is_empty() && sandbox.files("lock").len() == 1);
    second.signal("TERM");
    second.signal("CONT");
    second.end().exits(143, "");
    assert!(sandbox.files("fgc").len() == 1 && sandbox.files("lock").is_empty());
}

#[test]
fn an_empty_lock_is_taken_over() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path().join("hex_3x3.diagram.lock"), "").unwrap();
    run(shimmed(&sandbox, QUICK_SOLVE, &[("HASTE", "10")])).ok();
    holds_one_whole_table(&sandbox);
}

#[test]
fn a_folder_that_cannot_be_synced_is_no_failure_but_a_failing_disk_is() {
    let solve = |sandbox: &Sandbox, errno: i32| {
        run(shimmed(
            sandbox,
            "solve hex:3 --checkpoint-every 0s",
            &[("FOLDER_ERRNO", &errno.to_string())],
        ))
    };
    for errno in [libc::EINVAL, libc::EOPNOTSUPP, libc::ENOSYS] {
        let sandbox = Sandbox::new();
        solve(&sandbox, errno).ok();
        holds_one_whole_table(&sandbox);
    }
    solve(&Sandbox::new(), libc::EIO).exits(1, "cannot write");
}
