//! Standard error: progress, notes and errors, for a person at a terminal, for a log file, or as
//! JSON for a program.

use std::{
    io::{self, IsTerminal, Write},
    time::SystemTime,
};

use clap::ValueEnum;
use parking_lot::RwLock;
use serde::Serialize;
use serde_json::{Value, json};

use crate::host::Host;

/// The values of `--progress`. A doc comment on one would give every command the long form of help.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Style {
    Auto,
    Text,
    Json,
}

static STYLE: RwLock<Style> = RwLock::new(Style::Auto);

/// Chooses the style. A command that is over at once, or that talks to someone, keeps no log, and
/// its notes get no times unless they are asked for.
pub fn configure(style: Style, keeps_log: bool) {
    let is_log = style == Style::Auto && keeps_log && !io::stderr().is_terminal();
    *STYLE.write() = if is_log { Style::Text } else { style };
}

fn style() -> Style {
    if Host::current().is_some() {
        return Style::Json;
    }
    *STYLE.read()
}

/// Whether progress is shown as bars, not as lines.
pub fn has_bars() -> bool {
    style() == Style::Auto && io::stderr().is_terminal()
}

pub fn is_json() -> bool {
    style() == Style::Json
}

/// Prints a note.
pub fn note(message: &str) {
    event("note", Some(message), &json!({}));
}

/// Prints an error's message.
pub fn error(message: &str) {
    if is_json() {
        event("error", Some(message), &json!({}));
    } else {
        note(&format!("error: {message}"));
    }
}

/// Prints a line of progress, which has its time in every style.
pub fn progress(message: &str, fields: &Value) {
    if is_json() {
        event("progress", Some(message), fields);
    } else {
        write(&timed(message));
    }
}

#[derive(Serialize)]
struct Event<'a> {
    time: String,
    event: &'a str,
    #[serde(flatten)]
    fields: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

/// Prints an event. As text it is only its message, if it has one. `fields` is an object.
pub fn event(name: &str, message: Option<&str>, fields: &Value) {
    match (style(), message) {
        (Style::Json, _) => {
            let event = Event {
                time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
                event: name,
                fields,
                message,
            };
            if let Ok(line) = serde_json::to_string(&event) {
                write(&(line + "\n"));
            }
        }
        (Style::Text, Some(message)) => write(&timed(message)),
        (Style::Auto, Some(message)) => write(&format!("{message}\n")),
        (_, None) => {}
    }
}

/// Each line of a message, after the time.
fn timed(message: &str) -> String {
    let now = humantime::format_rfc3339_seconds(SystemTime::now());
    let mut text = String::new();
    for line in message.lines() {
        text += &format!("{now} {line}\n");
    }
    text
}

/// One write, so that the lines of several threads do not mix. A failure is ignored, since there
/// is nowhere to report it.
fn write(text: &str) {
    if let Some(host) = Host::current() {
        return host.add_event(text);
    }
    let _ = io::stderr().write_all(text.as_bytes());
}
