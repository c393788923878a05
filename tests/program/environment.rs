//! Signals, limits on memory, the file systems of clusters, and checkpoints of other builds.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod file_systems;
mod layouts;
mod limits;
mod signals;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::OnceLock,
    thread::sleep,
    time::{Duration, Instant},
};

use tempfile::NamedTempFile;

use crate::common::{PROGRAM, Run, Sandbox};

/// A solve that outlasts any test.
const LONG_SOLVE: &str = "solve hex:6 --memory 200M --threads 1";

/// The program on a system that `shim.c` changes, as these of its variables say.
fn shimmed(sandbox: &Sandbox, line: &str, variables: &[(&str, &str)]) -> Command {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    let library = LIBRARY.get_or_init(|| {
        let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shim.so");
        let source = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/program/environment/shim.c"
        );
        let draft = library.with_extension(std::process::id().to_string());
        let compiled = Command::new("cc")
            .args(["-shared", "-fPIC", source, "-ldl", "-o"])
            .arg(&draft)
            .status();
        assert!(compiled.unwrap().success());
        fs::rename(draft, &library).unwrap();
        library
    });
    let mut command = sandbox.command(line);
    command
        .env("LD_PRELOAD", library)
        .envs(variables.iter().copied());
    command
}

/// The program, started by a shell that first runs `setup`.
fn after_shell(sandbox: &Sandbox, setup: &str, line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup} && exec \"$0\" \"$@\""), PROGRAM]);
    sandbox.prepare(shell, line)
}

fn run(mut command: Command) -> Run {
    command.output().unwrap().into()
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "it never happened"
        );
        sleep(Duration::from_millis(5));
    }
}

/// A run in the background, which is killed if its test fails.
struct Running {
    child: Child,
    log: NamedTempFile,
}

impl Running {
    fn start(mut command: Command) -> Running {
        let log = NamedTempFile::new().unwrap();
        let child = command
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        Running { child, log }
    }

    fn said(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    fn wait_for(&mut self, words: &str) {
        wait_until(|| !self.is_running() || self.said().contains(words));
        assert!(self.said().contains(words), "{}", self.said());
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    #[track_caller]
    fn end(mut self) -> Run {
        wait_until(|| !self.is_running());
        Run {
            code: self.child.wait().unwrap().code().unwrap_or(-1),
            out: String::new(),
            err: self.said(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
