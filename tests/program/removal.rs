//! `tables`: its filters, and what it does and does not remove.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
};

use crate::common::Sandbox;

fn names(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let objects = sandbox.run(&format!("{line} --json")).ok().lines();
    let name = |object: &serde_json::Value| {
        let path = std::path::Path::new(object["path"].as_str().unwrap());
        path.file_stem().unwrap().to_string_lossy().into_owned()
    };
    let mut names: Vec<_> = objects.iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn names_choose_what_is_listed_and_removed() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:1..3 pawns:2").ok();
    sandbox.run("solve hex:2 --method sweep").ok();
    let path = |name: &str| sandbox.path().join(name);
    fs::copy(path("hex_1x1.diagram.fgt"), path("backup.fgt")).unwrap();
    fs::create_dir(path("my.work")).unwrap();
    fs::write(path("my.work/notes.txt"), "mine").unwrap();
    assert_eq!(names(&sandbox, "tables HEX").len(), 5);
    assert_eq!(
        names(&sandbox, "tables hex:2"),
        ["hex_2x2.diagram", "hex_2x2.sweep"]
    );
    assert!(names(&sandbox, "tables bridge").is_empty());
    assert!(sandbox.run("tables").ok().out.contains("total: 6 tables"));

    for mistake in [
        "hex:2 hex:9",
        "hex:2 hex:",
        "my.work",
        "../hex_2x2.sweep.fgt",
        "",
    ] {
        sandbox
            .run(&format!("tables --remove {mistake}"))
            .exits(2, "");
    }
    assert_eq!(names(&sandbox, "tables --remove hex --dry-run").len(), 4);
    assert_eq!(sandbox.files("fgt").len(), 6);

    assert_eq!(
        names(&sandbox, "tables --remove hex:2 --method sweep"),
        ["hex_2x2.sweep"]
    );
    fs::write(path("hex_2x2.diagram.fgt"), "damaged").unwrap();
    assert_eq!(
        names(&sandbox, "tables --remove hex:1..2"),
        ["hex_1x1.diagram", "hex_2x2.diagram"]
    );
    assert_eq!(names(&sandbox, "tables --remove backup.fgt"), ["backup"]);
    assert_eq!(
        names(&sandbox, "tables"),
        ["hex_3x3.diagram", "pawns_3x2.diagram"]
    );
    assert!(sandbox.files("lock").is_empty() && path("my.work/notes.txt").exists());
}

#[test]
fn pruning_changes_no_answer() {
    let sandbox = Sandbox::new();
    let jobs = "hex:2\nhex:2 --method sweep --distance\nhex:2 --method sweep\n\
        hex:3\nhex:3 --from b2\nhex:3 --method sweep\n\
        bridge:2..4\nbridge:2+misere\noctal:0.77:20\noctal:0.77:30\n\
        pawns:4x2\npawns:4x2 --pieces 2\npawns:4x2 --pieces 3\n\
        pawns:4x2 --from 2/pp/PP/2' 'b\npawns:4x2 --from pp/2/P1/1P' 'b";
    let solved = sandbox.feed("solve --jobs - --json", jobs.as_bytes()).ok();
    let mut answers = Vec::new();
    for table in solved.lines() {
        let name = std::path::Path::new(table["path"].as_str().unwrap()).file_name();
        let rows = sandbox.run(&format!("export --table {}", name.unwrap().display()));
        let lookup = format!("lookup {} - --json", table["game"].as_str().unwrap());
        let rows = rows.ok().out;
        answers.push((
            sandbox.feed(&lookup, rows.as_bytes()).ok().out,
            lookup,
            rows,
        ));
    }
    let planned = names(&sandbox, "tables --prune --dry-run");
    assert_eq!(sandbox.files("fgt").len(), solved.lines().len());
    assert_eq!(names(&sandbox, "tables --prune"), planned);
    let without_digests: Vec<_> = planned
        .iter()
        .map(|name| name.split("from-").next().unwrap())
        .collect();
    let expected = [
        "bridge_2.diagram",
        "bridge_3.diagram",
        "hex_2x2.sweep",
        "hex_3x3.diagram.",
        "hex_3x3.sweep",
        "octal_0%2E77_20.grundy",
        "pawns_4x2.sweep.",
        "pawns_4x2.sweep.pieces-2",
    ];
    assert_eq!(without_digests, expected);
    assert!(names(&sandbox, "tables --prune").is_empty());
    for (before, lookup, rows) in answers {
        assert_eq!(sandbox.feed(&lookup, rows.as_bytes()).ok().out, before);
    }
}

#[test]
fn a_damaged_table_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("solve bridge:2 bridge:6").ok();
    let larger = sandbox.path().join("bridge_6.diagram.fgt");
    let mut bytes = fs::read(&larger).unwrap();
    bytes[100] ^= 1;
    fs::write(larger, bytes).unwrap();
    sandbox.run("verify bridge:6").exits(4, "damaged");
    sandbox.run("tables --prune");
    assert_eq!(sandbox.files("fgt").len(), 2);
}

#[test]
#[cfg(unix)]
fn a_table_that_is_being_read_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.run("solve bridge:2..3").ok();
    let line = "lookup - --table bridge_2.diagram.fgt";
    let mut reader = sandbox.command(line).spawn().unwrap();
    writeln!(reader.stdin.as_ref().unwrap(), "EWEW w").unwrap();
    let mut answers = BufReader::new(reader.stdout.take().unwrap()).lines();
    answers.next().unwrap().unwrap();
    sandbox
        .run("tables --remove bridge:2")
        .exits(6, "reading it");
    sandbox.run("tables --prune").exits(0, "reading it");
    assert_eq!(sandbox.files("fgt").len(), 2);
    reader.wait().unwrap();
    assert_eq!(names(&sandbox, "tables --prune"), ["bridge_2.diagram"]);
}

#[test]
fn work_is_kept_until_its_job_has_ended() {
    for job in ["solve hex:7x6 --ignore-plan", "prove hex:9"] {
        let sandbox = Sandbox::new();
        let line = format!("{job} --checkpoint-every 10ms --memory 200M --threads 1");
        let mut child = sandbox.command(&line).spawn().unwrap();
        while sandbox.files("fgc").is_empty() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let refusal = sandbox.run("tables --remove hex");
        child.kill().unwrap();
        child.wait().unwrap();
        refusal.exits(6, "a running job");
        assert_eq!(names(&sandbox, "tables --remove hex").len(), 1);
        assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 0);
    }
}
