//! Runs the program in a folder of tables of its own.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_foregone");

pub struct Sandbox(TempDir);

/// How a run ended. The code is -1 after a signal.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The program with these arguments, in which `_` stands for a space.
    pub fn command(&self, line: &str) -> Command {
        self.prepare(Command::new(PROGRAM), line)
    }

    /// The same, started by another program.
    pub fn prepare(&self, mut command: Command, line: &str) -> Command {
        let argument = |word: &str| {
            if word.ends_with(".fgt") {
                word.into()
            } else {
                word.replace('_', " ")
            }
        };
        command
            .args(line.split_whitespace().map(argument))
            .env("FOREGONE_DIR", self.path())
            .current_dir(self.path());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, b"")
    }

    pub fn feed(&self, line: &str, input: &[u8]) -> Run {
        let mut child = self.command(line).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    /// The one object that a command prints with `--json`.
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).ok().out).unwrap()
    }

    /// The files here and in work folders with this extension, in order.
    pub fn files(&self, extension: &str) -> Vec<PathBuf> {
        let list = |folder: &Path| {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect::<Vec<_>>()
        };
        let all = list(self.path())
            .into_iter()
            .flat_map(|path| [list(&path), vec![path]].concat());
        let mut files: Vec<_> = all
            .filter(|path| path.extension().is_some_and(|found| found == extension))
            .collect();
        files.sort();
        files
    }
}

impl From<Output> for Run {
    fn from(
        Output {
            status,
            stdout,
            stderr,
        }: Output,
    ) -> Run {
        Run {
            code: status.code().unwrap_or(-1),
            out: String::from_utf8(stdout).unwrap(),
            err: String::from_utf8(stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Run {
        self.exits(0, "")
    }

    /// Asserts the exit code, and that standard error says this.
    #[track_caller]
    pub fn exits(self, code: i32, says: &str) -> Run {
        assert!(
            self.code == code && self.err.contains(says),
            "expected {code} and {says:?}: {self:?}"
        );
        self
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// Gives `attempt` a time limit, as the program takes one, and doubles it for as long as the attempt
/// finds it too short. So a test that needs some work done in the time suits any machine.
#[track_caller]
pub fn with_enough_time<T>(first_ms: u64, mut attempt: impl FnMut(&str) -> Option<T>) -> T {
    (0..10)
        .find_map(|doublings| attempt(&format!("{}ms", first_ms << doublings)))
        .expect("no time limit was long enough")
}

/// The rows of a file in `data/`, without its heading.
pub fn data(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data")
            .join(name),
    )
    .unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}
