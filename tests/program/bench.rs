//! `bench` and `settings`. No timing decides a test: the statistics are tested on simulated times.

use std::fs;

use serde_json::{Value, json};

use crate::common::{PROGRAM, Run, Sandbox};

/// Runs `bench` on one thread with these cases, which are passed as they are.
fn bench(sandbox: &Sandbox, options: &str, cases: &[&str]) -> Run {
    let mut command = sandbox.command(&format!("bench --threads 1 {options}"));
    command.args(cases).output().unwrap().into()
}

/// Makes `other` a build that runs this shell script, in which `$real` is the true program.
#[cfg(unix)]
fn write_other(sandbox: &Sandbox, script: &str) {
    // A file that this process had open for writing could be busy when it is run.
    let text = format!("#!/bin/sh\nreal='{PROGRAM}'\n{script}\n");
    fs::write(sandbox.path().join("script"), text).unwrap();
    let mut install = std::process::Command::new("install");
    install
        .args(["script", "other"])
        .current_dir(sandbox.path());
    assert!(install.status().unwrap().success());
}

#[test]
fn every_run_of_a_case_starts_from_an_empty_folder() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3").ok();
    fs::write(sandbox.path().join("lines.txt"), "a1\nb2 a1\n").unwrap();
    let suite = "# mine\nprove hex:3 a1\n\nlookup hex:3 - < lines.txt\n";
    fs::write(sandbox.path().join("suite.txt"), suite).unwrap();
    let options = "--suite suite.txt --runs 2 --json --svg times.svg";
    let results = &bench(&sandbox, options, &["solve hex:3"]).ok().lines()[0];
    let counts = ["nodes made", "expanded", "positions"];
    for (case, count) in results["cases"].as_array().unwrap().iter().zip(counts) {
        assert!(case["work"][count].as_u64() > Some(0), "{case}");
        assert!(case["peak_memory"].as_u64() > Some(0), "{case}");
        assert_eq!(case["runs"].as_array().unwrap().len(), 2);
    }
    assert_eq!(results["cases"][2]["work"]["positions"], 2);
    assert_eq!(results["version"], env!("CARGO_PKG_VERSION"));
    assert!(results["machine"]["cores"].as_u64() > Some(0));
    assert_eq!(sandbox.files("fgt").len(), 1);
    let plot = fs::read_to_string(sandbox.path().join("times.svg")).unwrap();
    assert!(plot.contains("lookup hex:3 - &lt; lines.txt"));
    bench(&sandbox, "--suite suite.txt --svg lines.txt", &[]).exits(2, "an input");
    bench(&sandbox, "", &["prove hex:3 z9"]).exits(2, "prove hex:3 z9 failed");
}

#[cfg(unix)]
#[test]
fn a_build_that_gives_a_wrong_answer_is_caught() {
    let sandbox = Sandbox::new();
    let flip = r#"s/"win"/"loss"/"#;
    let flip_last = r#"s/"loss"}]/"win"}]/"#;
    // The start is right in these two, and only the rest of the table is wrong.
    let other_table = r#"solve) "$real" "$@" | sed 's/"sha256":"/&0/';;"#;
    let only_in = |command: &str| {
        format!(
            r#"case $1 in {other_table} {command}) "$real" "$@" | sed '{flip}';; *) "$real" "$@";; esac"#
        )
    };
    let edited = |edit: &str| format!(r#""$real" "$@" | sed '{edit}'"#);
    for (script, case, cause) in [
        (edited(flip), "solve hex:3", "loss against win"),
        (edited(flip), "prove hex:3", "loss against win"),
        (edited(flip_last), "prove hex:3 --all-moves", "the move"),
        (edited(flip_last), "lookup hex:3", "the move"),
        (edited("/hex:2/d"), "solve hex:1..2", "more answers"),
        (only_in("stats"), "solve hex:2", "counts of results"),
        (only_in("export"), "solve hex:2", "loss against win"),
    ] {
        write_other(&sandbox, &script);
        let run = bench(&sandbox, "--against other --json", &[case]).exits(1, cause);
        let lines = run.lines();
        assert_eq!(
            (lines.len(), &lines[0]["answers_agree"]),
            (1, &json!(false))
        );
    }
    write_other(&sandbox, &only_in("none"));
    let run = bench(&sandbox, "--against other --runs 2 --json", &["hex:2"]).ok();
    let result = &run.lines()[0];
    assert_eq!(result["answers_agree"], true);
    assert_eq!(result["case"], "hex:2");
    assert_eq!(result["verdict"], "no clear change");
    assert_eq!(result["interval"], json!([0.0, f64::MAX]));
    bench(&sandbox, "--against missing", &["hex:2"]).exits(2, "cannot run missing");
}

#[cfg(unix)]
#[test]
fn the_time_limit_ends_a_run_that_would_go_on() {
    let sandbox = Sandbox::new();
    write_other(
        &sandbox,
        r#"[ $1 = --version ] && exec "$real" $1; exec sleep 600"#,
    );
    bench(&sandbox, "--against other --time-limit 300ms", &["hex:2"]).exits(5, "time limit");
}

#[test]
fn the_settings_that_are_listed_can_be_varied_and_no_others() {
    let sandbox = Sandbox::new();
    let settings = sandbox.run("settings domineering --json").ok().lines();
    let is_order = |setting: &&Value| setting["name"] == "move-order";
    let order = settings.iter().find(is_order).unwrap();
    assert_eq!(order["command"], "prove");
    let default = order["default"].as_str().unwrap();
    let case = ["prove domineering:4x4"];
    let vary = format!("--runs 1 --vary move-order={default},rules");
    let result = &bench(&sandbox, &format!("{vary} --json"), &case)
        .ok()
        .lines()[0];
    let expanded = |side: &str| result[side]["work"]["expanded"].as_u64().unwrap();
    assert_ne!(expanded("baseline"), expanded("candidate"));
    assert_eq!(result["candidate"]["label"], "move-order=rules");
    let table = bench(&sandbox, &format!("{vary} --markdown --svg a.svg"), &case).ok();
    assert!(table.out.starts_with("| case | threads |"));
    bench(&sandbox, "--vary move-ordre=a,b", &case).exits(2, "move-order");
    bench(&sandbox, "--vary move-order=rules", &case).exits(2, "two or more");
}

#[test]
fn verbose_statistics_give_a_diagram_s_nodes_by_level() {
    let sandbox = Sandbox::new();
    let kept = sandbox.json("solve hex:2x3")["work"]["nodes kept"].as_u64();
    assert!(sandbox.json("stats hex:2x3")["nodes_by_level"].is_null());
    let levels = sandbox.json("stats hex:2x3 --verbose")["nodes_by_level"].clone();
    let levels: Vec<u64> = serde_json::from_value(levels).unwrap();
    assert_eq!(levels.len(), 6);
    // The two constants are on no level, and a node may be on several.
    assert!(Some(levels.iter().sum::<u64>() + 2) >= kept);
}

/// The old times are made up.
#[test]
fn saved_results_are_compared_with_an_interval() {
    let sandbox = Sandbox::new();
    let run = bench(&sandbox, "--runs 1 --json", &["hex:2"]).ok();
    let mut results = run.lines().remove(0);
    for (seconds, code, verdict) in [(1e-8, 1, "slower"), (1e6, 0, "faster")] {
        results["cases"][0]["runs"] = vec![seconds; 40].into();
        fs::write(sandbox.path().join("old.json"), results.to_string()).unwrap();
        let run = bench(&sandbox, "--runs 1 --compare old.json --json", &["hex:2"]);
        let change = &run.exits(code, "").lines()[0]["cases"][0]["change"];
        assert_eq!(change["verdict"], verdict);
        assert!(change["interval"][0].as_f64() > Some(0.0));
    }
}
