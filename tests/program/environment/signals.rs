//! Which signals save the work, and which do not.

use std::{fs, process::Command};

use super::{LONG_SOLVE, Running, after_shell, shimmed, wait_until};
use crate::common::Sandbox;

/// A solve that has work to save, and cannot finish saving until the file `gate` goes.
fn gated(sandbox: &Sandbox) -> Running {
    fs::write(sandbox.path().join("gate"), "").unwrap();
    let mut solve = Running::start(shimmed(sandbox, LONG_SOLVE, &[("GATE", "gate")]));
    solve.wait_for("tier");
    solve
}

#[test]
fn an_interrupt_that_comes_twice_saves_the_work() {
    let sandbox = Sandbox::new();
    let solve = gated(&sandbox);
    // The pause keeps the system from merging the two.
    let twice = format!(
        "kill -INT {0} && sleep 0.05 && kill -INT {0}",
        solve.child.id()
    );
    assert!(
        Command::new("sh")
            .args(["-c", &twice])
            .status()
            .unwrap()
            .success()
    );
    fs::remove_file(sandbox.path().join("gate")).unwrap();
    solve.end().exits(130, "stopped by SIGINT");
    assert_eq!(sandbox.files("fgc").len(), 1);
}

#[test]
fn a_deliberate_second_interrupt_skips_saving_and_its_draft_is_cleared() {
    let sandbox = Sandbox::new();
    let mut solve = gated(&sandbox);
    solve.signal("INT");
    solve.wait_for("interrupt again");
    wait_until(|| !sandbox.files("draft").is_empty());
    solve.signal("INT");
    solve.end().exits(130, "");
    assert!(sandbox.files("fgc").is_empty());
    let left = sandbox.files("draft").remove(0);
    let _next = Running::start(sandbox.command(LONG_SOLVE));
    wait_until(|| !left.exists());
}

#[test]
fn a_hangup_saves_the_work() {
    let sandbox = Sandbox::new();
    // The tests themselves may be running under nohup.
    let mut env = Command::new("env");
    env.args(["--default-signal=HUP", crate::common::PROGRAM]);
    let mut solve = Running::start(sandbox.prepare(env, LONG_SOLVE));
    solve.wait_for("tier");
    solve.signal("HUP");
    solve.end().exits(129, "stopped by SIGHUP");
    assert_eq!(sandbox.files("fgc").len(), 1);
}

#[test]
fn a_hangup_that_was_ignored_stays_so() {
    let sandbox = Sandbox::new();
    let mut solve = Running::start(after_shell(
        &sandbox,
        "trap '' HUP",
        &format!("{LONG_SOLVE} --checkpoint-every 10ms"),
    ));
    wait_until(|| !sandbox.files("fgc").is_empty());
    solve.signal("HUP");
    solve.wait_for("tier");
    solve.signal("TERM");
    solve.end().exits(143, "stopped by SIGTERM");
}
