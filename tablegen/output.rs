//! Printing. Results go to standard output, and everything else goes to standard error.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use foregone_engine::{
    Error, Result, Table,
    rules::{Place, text},
};
use serde::Serialize;

use crate::{host::Host, origin::Origin, wording};

pub use crate::log::{error, note};
pub use foregone_engine::rules::text::size;

/// A failure, as every command and the server give one in JSON.
#[derive(Serialize)]
pub struct Failure {
    /// The exit code that it calls for.
    pub code: u8,
    pub error: String,
    #[serde(flatten)]
    subject: Option<Subject>,
}

/// Which of a command's several items has failed.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Subject {
    Question(Origin),
    Game {
        game: String,
    },
    File {
        path: String,
    },
    /// A file that `verify` has checked. Each of its objects has the field `ok`.
    CheckedFile {
        ok: bool,
        path: String,
    },
    /// A game for which `verify` has found no file.
    CheckedGame {
        ok: bool,
        game: String,
    },
}

impl Failure {
    pub fn new(code: u8, error: String) -> Failure {
        Failure {
            code,
            error,
            subject: None,
        }
    }

    pub fn of(error: &Error) -> Failure {
        Failure::new(error.code(), wording::error(error))
    }

    /// The same, with `input_line` if the error is about a line of the input.
    pub fn with_line_of(error: &Error) -> Failure {
        let mut inner = error;
        loop {
            match inner {
                Error::Located {
                    place: Place::Line(line),
                    ..
                } => {
                    return Failure::of(error).about(Subject::Question(Origin::of_line(*line)));
                }
                Error::Located { error, .. } | Error::Advised { error, .. } => inner = error,
                _ => return Failure::of(error),
            }
        }
    }

    /// Adds the item that has failed.
    pub fn about(mut self, subject: Subject) -> Failure {
        self.subject = Some(subject);
        self
    }

    /// Prints it on standard error, and with `--json` on standard output too.
    pub fn print(&self, is_json: bool) -> Result<()> {
        error(&self.error);
        if is_json {
            json(self)?;
        }
        Ok(())
    }
}

/// Refuses a path to write to if that would destroy one of `inputs`, a table or saved work, or if
/// no file can be made there.
pub fn check_destination(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    let is_input =
        |input: &PathBuf| path.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    let cause = if inputs.iter().any(is_input) {
        "it is an input of this command"
    } else if has_extension(path, "fgt") || is_saved_work(path) || Table::is_at(path) {
        "that is the place of a table or of saved work"
    } else if path.is_dir() {
        "it is a folder"
    } else if !folder.is_dir() {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    let path = path.display();
    Err(Error::Input(format!("will not write {path}: {cause}")))
}

/// Prints the failure of one game of several on standard error. The game is named once.
pub fn error_about(game: &str, failure: &Failure) {
    if failure.error.starts_with(game) {
        error(&failure.error);
    } else {
        error(&format!("{game}: {}", failure.error));
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

fn is_saved_work(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else {
        return false;
    };
    path.parent()
        .is_some_and(|folder| has_extension(folder, "work"))
}

/// Writes to standard output and flushes it. If the reader has closed the pipe, nobody wants the
/// rest, so the program ends quietly.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    if let Some(host) = Host::current() {
        host.add_output(bytes);
        return Ok(());
    }
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Ok(()) => Ok(()),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(cause) => Err(Error::io("write", "standard output".as_ref(), &cause)),
    }
}

/// Prints text and a newline on standard output.
pub fn line(text: impl std::fmt::Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

/// Prints a line of JSON on standard output.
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

/// A number of things, as in `1 table` and `2 tables`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", text::grouped(number))
}

/// How much of a job is done. It is rounded down, so that nothing unfinished shows as 100%.
pub fn percent(fraction: f64) -> String {
    format!("{}%", (100.0 * fraction).floor().min(99.0))
}

/// Moves on one line, separated by spaces, or by semicolons if a move contains a space.
pub fn moves(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    if names.iter().any(|name| name.contains(' ')) {
        names.join("; ")
    } else {
        names.join(" ")
    }
}

/// Lays out rows in aligned columns. The first row is the heading. Numbers are aligned right.
pub fn columns<R: AsRef<[String]>>(rows: &[R], indent: &str) -> String {
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    align(&rows, indent)
}

/// How the cells of one column are padded.
struct Column {
    width: usize,
    is_numeric: bool,
}

impl Column {
    fn measure(rows: &[&[String]], index: usize) -> Column {
        let cells = || rows.iter().filter_map(|row| row.get(index));
        let is_number = |cell: &String| {
            cell.bytes()
                .all(|byte| byte.is_ascii_digit() || b",.-+%".contains(&byte))
        };
        Column {
            width: cells().map(|cell| cell.chars().count()).max().unwrap_or(0),
            is_numeric: cells().skip(1).all(is_number),
        }
    }

    fn pad(&self, cell: &str) -> String {
        let gap = " ".repeat(self.width - cell.chars().count());
        if self.is_numeric {
            format!("{gap}{cell}")
        } else {
            format!("{cell}{gap}")
        }
    }
}

fn align(rows: &[&[String]], indent: &str) -> String {
    let count = rows.first().map_or(0, |heading| heading.len());
    let columns: Vec<_> = (0..count)
        .map(|index| Column::measure(rows, index))
        .collect();
    let mut lines = Vec::new();
    for row in rows {
        let mut cells = Vec::new();
        for (cell, column) in row.iter().zip(&columns) {
            cells.push(column.pad(cell));
        }
        lines.push(format!("{indent}{}", cells.join("  ").trim_end()));
    }
    lines.join("\n")
}

/// A length of time, to about two significant figures.
pub fn time(seconds: f64) -> String {
    let unit: u64 = match seconds {
        ..10.0 => return format!("{seconds:.2}s"),
        ..600.0 => 1,
        ..36_000.0 => 60,
        ..2e6 => 3_600,
        ..1e8 => return format!("{:.0} days", seconds / 86_400.0),
        _ => return format!("{:.1e} years", seconds / 31_557_600.0),
    };
    let rounded = (seconds / unit as f64).round() as u64 * unit;
    humantime::format_duration(Duration::from_secs(rounded)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_has_its_code_and_message_and_then_its_subject() {
        let show = |subject| {
            let failure = Failure::new(2, "bad".into()).about(subject);
            serde_json::to_string(&failure).unwrap()
        };
        assert_eq!(
            show(Subject::Question(Origin::of_line(3))),
            r#"{"code":2,"error":"bad","input_line":3}"#
        );
        let file = Subject::CheckedFile {
            ok: false,
            path: "a".into(),
        };
        assert_eq!(
            show(file),
            r#"{"code":2,"error":"bad","ok":false,"path":"a"}"#
        );
    }
}
