//! Tells a release build which commit it is of, for `--version` and the results of `bench`.
//!
//! Other builds are left without, so that a commit does not make them compile again.

use std::{env, path::Path, process::Command};

/// What the program is built from.
const SOURCES: [&str; 4] = ["tablegen", "engine", "Cargo.toml", "Cargo.lock"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let mut version = env::var("CARGO_PKG_VERSION").unwrap_or_default();
    if env::var("PROFILE").is_ok_and(|profile| profile == "release")
        && let Some(commit) = commit()
    {
        println!("cargo::rustc-env=FOREGONE_COMMIT={commit}");
        version += &format!(" (commit {commit})");
    }
    println!("cargo::rustc-env=FOREGONE_LONG_VERSION={version}");
}

fn commit() -> Option<String> {
    // A copy of the source may lie inside some other project's repository.
    if !Path::new(".git").exists() {
        return None;
    }
    let mut commit = git(&["rev-parse", "--short", "HEAD"])?;
    for name in ["HEAD", "logs/HEAD"] {
        let path = git(&["rev-parse", "--git-path", name])?;
        if Path::new(&path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    for path in SOURCES {
        println!("cargo::rerun-if-changed={path}");
    }
    if !git(&[&["status", "--porcelain", "--"], &SOURCES[..]].concat())?.is_empty() {
        commit += "+changes";
    }
    Some(commit)
}

fn git(arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command.arg("--no-optional-locks").args(arguments);
    let output = command.output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}
