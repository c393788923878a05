//! The limits that schedulers set: `ulimit -v`, `ulimit -d` and a cgroup's `memory.high`.

use std::fs;

use super::{after_shell, run, shimmed};
use crate::common::{Sandbox, with_enough_time};

#[test]
fn solves_and_searches_start_under_any_limit() {
    let expected = Sandbox::new().json("solve hex:3")["sha256"].clone();
    for option in ["-v", "-d"] {
        for (megabytes, threads) in [(250, 2), (600, 64), (1200, 2), (1200, 200), (2500, 16)] {
            let sandbox = Sandbox::new();
            let limit = format!("ulimit {option} {}", megabytes << 10);
            let options = format!("--threads {threads} --memory 8G --json");
            let solved = run(after_shell(
                &sandbox,
                &limit,
                &format!("solve hex:3 {options}"),
            ))
            .ok();
            assert_eq!(solved.lines()[0]["sha256"], expected);
            run(after_shell(
                &sandbox,
                &limit,
                &format!("prove pawns:4x3 {options}"),
            ))
            .ok();
        }
    }
}

#[test]
fn a_job_that_would_pass_the_limit_stops_with_its_work_saved() {
    for option in ["-v", "-d"] {
        for job in [
            "solve hex:7x6 --ignore-plan",
            "solve pawns:4x8 --ignore-plan",
            "prove pawns:7x7",
        ] {
            // With less time, a job would not come near the limit.
            with_enough_time(2000, |limit| {
                let sandbox = Sandbox::new();
                let line = format!("{job} --memory 8G --threads 2 --time-limit {limit}");
                let ulimit = format!("ulimit {option} 250000");
                run(after_shell(&sandbox, &ulimit, &line)).exits(5, "");
                sandbox.files("fgc").pop()
            });
        }
    }
}

#[test]
fn no_limit_makes_a_solve_abort() {
    for megabytes in (100..200).step_by(9) {
        let limit = format!("ulimit -v {}", megabytes << 10);
        let line = "solve hex:7x6 --ignore-plan --threads 2 --time-limit 500ms";
        run(after_shell(&Sandbox::new(), &limit, line)).exits(5, "");
    }
}

#[test]
fn what_cannot_fit_under_the_limit_names_it() {
    let line = "solve chomp:17x17 --memory 8G --ignore-plan";
    run(after_shell(&Sandbox::new(), "ulimit -v 300000", line))
        .exits(5, "raise the limit of ulimit");
}

#[test]
fn a_diagram_that_is_refused_memory_saves_its_work() {
    // A core is four maps, and a collection makes the next core.
    for most in ["4", "5"] {
        let sandbox = Sandbox::new();
        let line = "solve bridge:22 --memory 26M --threads 2 --ignore-plan";
        run(shimmed(&sandbox, line, &[("MOST_MAPS", most)])).exits(5, "the system refused");
        sandbox.run("solve bridge:22").exits(0, "resuming");
    }
}

#[test]
fn the_default_budget_keeps_below_memory_high_of_any_ancestor() {
    let sandbox = Sandbox::new();
    let write = |path: &str, text: &str| fs::write(sandbox.path().join(path), text).unwrap();
    fs::create_dir_all(sandbox.path().join("mounted/job/step")).unwrap();
    write("cgroup", "1:cpu:/elsewhere\n0::/scheduler/job/step\n");
    let mount = sandbox.path().join("mounted");
    write(
        "mountinfo",
        &format!(
            "30 24 0:26 /scheduler {} rw shared:4 - cgroup2 cgroup2 rw\n",
            mount.display()
        ),
    );
    for highs in [
        ["max", "max", "67108864"],
        ["max", "67108864", "max"],
        ["67108864", "99999999", "max"],
    ] {
        for (cgroup, high) in ["mounted", "mounted/job", "mounted/job/step"]
            .into_iter()
            .zip(highs)
        {
            write(&format!("{cgroup}/memory.high"), &format!("{high}\n"));
        }
        let solve = shimmed(
            &sandbox,
            "solve chomp:17x17 --ignore-plan",
            &[("FAKE_PROC", ".")],
        );
        run(solve).exits(5, "cannot fit in 48.0 MiB");
    }
}
