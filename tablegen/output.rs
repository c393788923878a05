//! Results go to standard output, and all else to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use foregone_engine::{Error, Result, Table};
use serde::Serialize;

pub use foregone_engine::rules::text::size;

/// The fields that tell of a failure in JSON.
#[derive(Serialize)]
pub struct Failure {
    pub code: u8,
    pub error: String,
}

impl Failure {
    pub fn of(error: &Error) -> Failure {
        Failure {
            code: error.code(),
            error: crate::wording::error(&error),
        }
    }
}

/// Refuses to write a file where that would destroy one of `inputs`, a table or saved work, or where it cannot be made.
pub fn check_destination(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(".".as_ref());
    let is_input =
        |input: &PathBuf| path.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    let has_extension =
        |path: &Path, extension: &str| path.extension().is_some_and(|found| found == extension);
    let is_work = path
        .canonicalize()
        .is_ok_and(|path| path.parent().is_some_and(|it| has_extension(it, "work")));
    let cause = if inputs.iter().any(is_input) {
        "it is an input of this command"
    } else if has_extension(path, "fgt") || is_work || Table::is_at(path) {
        "that is the place of a table or of saved work"
    } else if path.is_dir() {
        "it is a folder"
    } else if !folder.is_dir() {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    Err(Error::Input(format!(
        "will not write {}: {cause}",
        path.display()
    )))
}

/// Writes and flushes. If the reader has gone, nobody wants the rest, so the program ends quietly.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        written => written.map_err(|cause| Error::io("write", "standard output".as_ref(), &cause)),
    }
}

pub fn line(text: impl Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let mut line = Vec::new();
    add_json(value, &mut line)?;
    bytes(&line)
}

/// Adds a line of JSON to a buffer.
pub fn add_json(value: &impl Serialize, buffer: &mut Vec<u8>) -> Result<()> {
    serde_json::to_writer(&mut *buffer, value)
        .map_err(|cause| Error::Failed(format!("cannot write JSON: {cause}")))?;
    buffer.push(b'\n');
    Ok(())
}

/// With standard error gone, there is nowhere to report that.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn error(error: impl Display) {
    note(format_args!("error: {error}"));
}

/// Moves in a line, parted by spaces, or by semicolons if a move has a space of its own.
pub fn moves(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    names.join(if names.iter().any(|name| name.contains(' ')) {
        "; "
    } else {
        " "
    })
}

/// Rows in aligned columns. A column of numbers is set to the right.
pub fn columns<R: AsRef<[String]>>(rows: &[R], indent: &str) -> String {
    let cells = |column: usize| rows.iter().filter_map(move |row| row.as_ref().get(column));
    let is_number = |cell: &String| {
        cell.bytes()
            .all(|byte| byte.is_ascii_digit() || b",.-+%".contains(&byte))
    };
    let layout = |column| {
        (
            cells(column)
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0),
            cells(column).skip(1).all(is_number),
        )
    };
    let layouts: Vec<_> = (0..rows.first().map_or(0, |row| row.as_ref().len()))
        .map(layout)
        .collect();
    let line = |row: &R| {
        let pad = |(cell, &(width, right)): (&String, &(usize, bool))| {
            let gap = " ".repeat(width - cell.chars().count());
            if right {
                gap + cell
            } else {
                format!("{cell}{gap}")
            }
        };
        format!(
            "{indent}{}",
            row.as_ref()
                .iter()
                .zip(&layouts)
                .map(pad)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end()
        )
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A length of time, to about two figures.
pub fn time(seconds: f64) -> String {
    let unit = match seconds {
        ..10.0 => return format!("{seconds:.2}s"),
        ..600.0 => 1,
        ..36_000.0 => 60,
        ..2e6 => 3_600,
        ..1e8 => return format!("{:.0} days", seconds / 86_400.0),
        _ => return format!("{:.1e} years", seconds / 31_557_600.0),
    };
    humantime::format_duration(Duration::from_secs(
        (seconds / unit as f64).round() as u64 * unit,
    ))
    .to_string()
}
