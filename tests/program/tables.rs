//! Tables that are changed, misnamed or in the way.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout},
};

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use serde_json::Value;

use crate::common::Sandbox;

const PLAIN: &str = "hex_3x3.diagram.fgt";
const MISERE: &str = "hex_3x3+misere.diagram.fgt";

/// A program that answers each line that it is sent.
struct Dialogue {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Dialogue {
    fn new(sandbox: &Sandbox, command: &str) -> Dialogue {
        let mut child = sandbox
            .command(command)
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap()).lines();
        Dialogue { child, replies }
    }

    fn ask(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.replies
            .by_ref()
            .map(Result::unwrap)
            .find(|reply| !reply.is_empty())
            .expect("the program has died")
    }

    /// The moves of each opening, or the exit code that stands for them.
    fn openings(&mut self) -> Vec<Value> {
        let ask = |opening| {
            let answer: Value = serde_json::from_str(&self.ask(opening)).unwrap();
            answer.get("code").unwrap_or(&answer["moves"]).clone()
        };
        ["a1", "b1", "c1", "a2", "b2", "c2", "a3", "b3", "c3"]
            .into_iter()
            .map(ask)
            .collect()
    }

    fn end(mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().code()
    }
}

/// A way to spoil a file in place. It gets the file's own bytes and another table's.
type Spoiler = fn(&Path, &[u8], &[u8]);

const SPOILERS: [Spoiler; 4] = [
    |path, _, other| fs::write(path, other).unwrap(),
    |path, _, _| fs::write(path, []).unwrap(),
    |path, own, _| {
        fs::File::options()
            .write(true)
            .open(path)
            .unwrap()
            .set_len(own.len() as u64 / 2)
            .unwrap()
    },
    |path, own, _| {
        let ends_kept = [&own[..40], &vec![0; 400], &own[440..]].concat();
        // The clock of a file system may tick only every few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        fs::File::options()
            .write(true)
            .open(path)
            .unwrap()
            .write_all(&ends_kept)
            .unwrap();
    },
];

#[test]
fn a_table_that_is_overwritten_while_open_is_never_misread() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3 hex:3+misere").ok();
    let path = sandbox.path().join(PLAIN);
    let own = fs::read(&path).unwrap();
    let other = fs::read(sandbox.path().join(MISERE)).unwrap();
    for options in [String::new(), format!("--table {PLAIN}")] {
        let mut lookup = Dialogue::new(&sandbox, &format!("lookup hex:3 - --json {options}"));
        let right = lookup.openings();
        for spoil in SPOILERS {
            spoil(&path, &own, &other);
            assert!(lookup.openings().iter().all(|code| code == 4));
            fs::write(&path, &own).unwrap();
            assert_eq!(lookup.openings(), right);
            fs::write(&path, &own).unwrap();
            assert_eq!(lookup.openings(), right);
        }
        assert_eq!(lookup.end(), Some(4));
    }
}

#[test]
fn a_search_does_without_a_table_that_is_overwritten_while_open() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3 hex:3+misere").ok();
    let path = sandbox.path().join(PLAIN);
    let own = fs::read(&path).unwrap();
    let other = fs::read(sandbox.path().join(MISERE)).unwrap();
    for spoil in SPOILERS {
        fs::write(&path, &own).unwrap();
        let mut prove = Dialogue::new(&sandbox, "prove hex:3 - --json --all-moves");
        let mut htp = Dialogue::new(&sandbox, "htp");
        htp.ask("boardsize 3");
        let right = (prove.openings(), htp.ask("dfpn-solver-find-winning black"));
        spoil(&path, &own, &other);
        assert_eq!(prove.openings(), right.0);
        let mut reply = htp.ask("dfpn-solver-find-winning black");
        if reply.starts_with("? table error") {
            reply = htp.ask("dfpn-solver-find-winning black");
        }
        assert_eq!(reply, right.1);
        assert_eq!([prove.end(), htp.end()], [Some(0); 2]);
    }
}

#[test]
fn a_pattern_database_that_is_overwritten_gives_no_wrong_distance() {
    let sandbox = Sandbox::new();
    sandbox.run("solve slide:3x3 --method patterns").ok();
    let path = sandbox.files("fgt").remove(0);
    let mut prove = Dialogue::new(&sandbox, "prove slide:3x3 - --no-moves");
    assert!(prove.ask("1 2 3 4 5 6 0 7 8").contains("distance 2"));
    fs::write(&path, vec![40; fs::read(&path).unwrap().len()]).unwrap();
    assert!(prove.ask("8 6 7 2 5 4 3 0 1").contains("distance 31"));
    assert_eq!(prove.end(), Some(0));
}

#[test]
fn reading_a_game_s_file_keeps_to_the_limits() {
    let sandbox = Sandbox::new();
    let moves: String = (0..300_000)
        .map(|vertex| format!("v{vertex} v{}\n", vertex + 1))
        .collect();
    fs::write(sandbox.path().join("path.txt"), moves).unwrap();
    sandbox
        .run("draw graph:path.txt --time-limit 1ns")
        .exits(5, "time limit");
    sandbox
        .run("draw graph:path.txt --memory 5M")
        .exits(5, "out of memory");
}

#[test]
fn another_table_never_changes_the_data_of_a_command() {
    let sandbox = Sandbox::new();
    let commands = ["export pawns:4 --sample 3 --seed 1", "stats pawns:4"];
    sandbox.run("solve pawns:4 --pieces 2").ok();
    sandbox.run("stats pawns:4").exits(3, "--pieces 2");
    sandbox.run("solve pawns:4").ok();
    let before = commands.map(|command| sandbox.run(command).ok().out);
    sandbox.run("solve pawns:4 --pieces 3").ok();
    assert_eq!(
        commands.map(|command| sandbox.run(command).ok().out),
        before
    );
    sandbox.run("solve pawns:4 --distance").ok();
    for (command, before) in commands.into_iter().zip(before) {
        sandbox.run(command).exits(
            2,
            "choose with --method sweep --distance, or --method diagram",
        );
        assert_eq!(
            sandbox.run(&format!("{command} --method diagram")).ok().out,
            before
        );
    }
}

#[test]
fn a_game_s_own_table_gives_the_same_data_as_one_that_served_it_or_a_choice_is_asked_for() {
    let pairs = [
        ("pawns:8", "pawns:any"),
        ("pawns:11", "pawns:any"),
        ("kayles:60", "kayles:500"),
        ("wythoff:9", "queens-move:20"),
        ("slide:2x3", "slide:3x2+blank-first"),
        ("hive:QB", "hive:QB+no-repetition"),
    ];
    for (game, serving) in pairs {
        let sandbox = Sandbox::new();
        let data = || {
            let mut stats = sandbox.json(&format!("stats {game}"));
            stats["path"].take();
            (
                stats,
                sandbox
                    .run(&format!("export {game} --sample 20 --seed 3 --moves"))
                    .ok()
                    .out,
            )
        };
        sandbox.run(&format!("solve {serving}")).ok();
        let before = data();
        sandbox.run(&format!("solve {game}")).ok();
        match sandbox.run(&format!("stats {game}")) {
            run if run.code == 0 => assert_eq!(data(), before, "{game}"),
            run => drop(run.exits(2, "--table")),
        }
    }
}

#[test]
fn a_table_under_the_name_of_another_is_named_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3+misere").ok();
    let path = sandbox.path().join(PLAIN);
    fs::rename(sandbox.path().join(MISERE), &path).unwrap();
    let bytes = fs::read(&path).unwrap();
    let commands = [
        "lookup hex:3",
        "solve hex:3",
        "solve hex:3 --force",
        "stats hex:3",
        "export hex:3 --method diagram",
        "report hex:3 --json",
        "verify hex:3 --deep",
        "verify hex:3+misere",
        "verify",
    ];
    fs::copy(&path, sandbox.path().join("hex_3x3.diagram.distance.fgt")).unwrap();
    for command in commands {
        sandbox
            .run(command)
            .exits(4, "is misnamed: it holds the table of hex:3x3+misere");
    }
    assert!(sandbox.run("plan hex:3").ok().out.contains("is misnamed"));
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn verify_passes_only_what_it_has_checked() {
    let sandbox = Sandbox::new();
    sandbox
        .run("verify --dir nowhere")
        .exits(2, "there is no folder nowhere");
    sandbox.run("verify").exits(3, "there are no tables");
    sandbox.run("solve hex:3+misere").ok();
    fs::rename(
        sandbox.path().join(MISERE),
        sandbox.path().join("backup.fgt"),
    )
    .unwrap();
    assert!(
        sandbox
            .run("verify hex:3+misere")
            .ok()
            .out
            .contains("not of the file")
    );
    sandbox
        .run("verify hex:3 --table backup.fgt")
        .exits(2, "does not serve hex:3x3");
}

#[test]
fn games_are_known_by_their_usual_names() {
    let sandbox = Sandbox::new();
    let names = [
        ("Kayles:9", "octal:0.77:9"),
        ("Dawson's_Chess_20+misere", "octal:0.137:20+misere"),
        ("tic-tac-toe", "mnk:3x3:3"),
        ("Tic_Tac_Toe+misere", "mnk:3x3:3+misere"),
        ("hexapawn", "pawns:3x3"),
        ("hexapawn:5", "pawns:3x5"),
        ("8_puzzle", "slide:3x3"),
        ("Hex_5x5", "hex:5x5"),
        ("Hex 5x4", "hex:5x4"),
        ("hex5", "hex:5x5"),
    ];
    for (typed, game) in names {
        assert_eq!(sandbox.json(&format!("plan {typed}"))["game"], game);
    }
    assert_eq!(sandbox.json("lookup kayles 5")["grundy"], 4);
    assert_eq!(
        sandbox.json("draw 15-puzzle 1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15")["game"],
        "slide:4x4"
    );
    sandbox.run("plan 15-puzzle:3x3").exits(2, "takes no size");
    sandbox.run("lookup kayls 5").exits(2, "try kayles");
}

#[test]
fn no_picture_replaces_an_input_or_a_table() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3").ok();
    fs::write(sandbox.path().join("keep.txt"), "a b\n").unwrap();
    fs::write(sandbox.path().join("moves.txt"), "a1 b2\n").unwrap();
    fs::hard_link(
        sandbox.path().join("keep.txt"),
        sandbox.path().join("link.svg"),
    )
    .unwrap();
    let contents = || {
        ["keep.txt", "moves.txt", PLAIN].map(|name| fs::read(sandbox.path().join(name)).unwrap())
    };
    let before = contents();
    sandbox
        .run("draw graph:keep.txt --svg keep.txt")
        .exits(2, "is an input");
    sandbox
        .run("draw graph:keep.txt --svg link.svg")
        .exits(2, "is an input");
    sandbox
        .run("draw hex:3 --file moves.txt --svg ./moves.txt")
        .exits(2, "is an input");
    sandbox
        .run(&format!("draw hex:3 --svg {PLAIN}"))
        .exits(2, "table");
    sandbox
        .run(&format!("report hex:2 --svg {PLAIN}"))
        .exits(2, "table");
    assert_eq!(contents(), before);
    for _ in 0..2 {
        sandbox.run("draw hex:3 --svg board.svg").ok();
    }
}

#[test]
fn a_report_refuses_a_picture_before_it_does_any_work() {
    let sandbox = Sandbox::new();
    sandbox
        .run("report bridge:2 --svg figure.svg")
        .exits(2, "no figure");
    sandbox
        .run("report hex:2 --svg nowhere/figure.svg")
        .exits(2, "nowhere");
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn lookups_of_late_positions_leave_nothing_behind() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut cells: Vec<_> = ["b"; 20]
        .into_iter()
        .chain(["w"; 20])
        .chain(["."; 9])
        .collect();
    let mut input = String::new();
    for _ in 0..30 {
        cells.shuffle(&mut random);
        let rows: Vec<_> = cells.chunks(7).map(<[&str]>::concat).collect();
        input += &format!("{} b\n", rows.join("/"));
    }
    let sandbox = Sandbox::new();
    let results = |command| {
        let lines = sandbox.feed(command, input.as_bytes()).ok().lines();
        lines
            .iter()
            .map(|line| (line["outcome"].clone(), line["moves"].clone()))
            .collect::<Vec<_>>()
    };
    // A best line comes from a temporary table, and the rest from a search.
    assert_eq!(
        results("lookup hex:7 - --json"),
        results("lookup hex:7 - --json --best-line")
    );
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 0);
}

/// A folder inside `/proc` cannot be made, even by root.
#[cfg(target_os = "linux")]
#[test]
fn a_lookup_answers_where_the_folder_cannot_be_written() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .feed("lookup hex:3 - --json --dir /proc/tables", b"b2\na1\n")
        .exits(0, "not kept");
    assert_eq!(
        run.lines()
            .iter()
            .map(|line| &line["outcome"])
            .collect::<Vec<_>>(),
        ["loss", "win"]
    );
    assert_eq!(run.err.lines().count(), 1);
    let mut nowhere = sandbox.command("lookup hex:3 b2 --dir /proc/tables");
    assert!(
        nowhere
            .env("TMPDIR", "/proc/nowhere")
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_best_line_of_wide_pawns_keeps_the_score_to_the_end() {
    let sandbox = Sandbox::new();
    for files in (1..=14).chain([301]) {
        let answer = sandbox.json(&format!("lookup pawns:{files} --best-line --no-moves"));
        let line: Vec<_> = answer["best_line"]
            .as_array()
            .unwrap()
            .iter()
            .map(|mv| mv.as_str().unwrap())
            .collect();
        let positions: String = (0..=line.len())
            .map(|plies| format!("start {}\n", line[..plies].join(" ")))
            .collect();
        let answers = sandbox
            .feed(
                &format!("lookup pawns:{files} - --json"),
                positions.as_bytes(),
            )
            .ok()
            .lines();
        for (plies, after) in answers.iter().enumerate() {
            let sign = if plies % 2 == 0 { 1 } else { -1 };
            assert_eq!(after["score"], sign * answer["score"].as_i64().unwrap());
        }
        assert_eq!(answers[line.len()]["moves"], Value::Array(Vec::new()));
    }
}

#[test]
fn a_best_line_keeps_to_the_time_limit() {
    let sandbox = Sandbox::new();
    sandbox
        .run("lookup nim 3,4,5 --best-line --time-limit 1ns")
        .exits(5, "time limit");
    sandbox
        .feed("lookup nim - --best-line --time-limit 1ns", b"3,4,5\n")
        .exits(5, "time limit");
}

#[test]
fn with_json_every_failure_prints_its_code_and_its_cause() {
    let sandbox = Sandbox::new();
    let failures = [
        "lookup chess",
        "lookup hex:6",
        "lookup hex:3 --no-such-option",
        "solve hex:11",
        "solve hex:6 --time-limit 1ms",
        "prove hex:11 --time-limit 1ms",
        "prove hive --depth 1",
        "stats hex:3",
        "export hex:3",
        "verify",
        "draw hex:3 z9",
        "review nowhere.sgf",
        "equilibria nowhere.csv",
        "report chomp",
        "plan hex:0",
    ];
    for command in failures {
        let run = sandbox.run(&format!("{command} --json"));
        let [failure] = &run.lines()[..] else {
            panic!("{command}: {run:?}")
        };
        assert!(
            run.code > 0 && failure["code"] == run.code && failure["error"].is_string(),
            "{command}: {run:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn where_nothing_can_be_written_solve_says_so_and_lookup_answers() {
    let sandbox = Sandbox::new();
    let without_files = |line: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            r#"ulimit -f 0; exec "$0" "$@""#,
            crate::common::PROGRAM,
        ]);
        crate::common::Run::from(sandbox.prepare(shell, line).output().unwrap())
    };
    without_files("solve hex:4").exits(5, "no work was saved");
    assert!(
        without_files("lookup hex:3")
            .ok()
            .out
            .contains("black to move: win")
    );
}

#[test]
fn every_example_in_a_report_is_answered() {
    let sandbox = Sandbox::new();
    for topic in ["hex:3", "pawns:9", "bridge:4", "nim", "wythoff:20"] {
        let report = sandbox.run(&format!("report {topic}")).ok().out;
        let examples: Vec<_> = report
            .lines()
            .filter_map(|line| line.strip_prefix("  Example: foregone "))
            .collect();
        assert!(!examples.is_empty(), "{topic}");
        for example in examples {
            sandbox.run(example).ok();
        }
    }
}
