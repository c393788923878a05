//! The syntax of SGF, read in one pass with no recursion. The main line is all that comes before the first `)`.

use crate::rules::{Error, MAX_RECORD_BYTES, Result, text};

/// The deepest nesting of variations.
pub const MAX_DEPTH: usize = 1_000;

/// One value of a property on the main line.
#[derive(Clone, Copy)]
pub struct Property<'a> {
    /// Its node's number, from 1 for the root.
    pub node: usize,
    pub name: &'a str,
    /// Trimmed, and still escaped.
    pub value: &'a str,
    /// Where it starts in the file.
    pub offset: usize,
}

/// An error that names the line and column of this offset.
pub fn fault(file: &str, offset: usize, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}", place(file, offset)))
}

fn place(file: &str, offset: usize) -> String {
    let before = &file[..offset];
    let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    format!("line {}, column {}", breaks + 1, before[start..].trim_start_matches('\u{feff}').chars().count() + 1)
}

/// Where the first game at or after `from` starts. Text around games is allowed, as in a mail.
fn next_game(file: &str, from: usize) -> Option<usize> {
    let mut opens = file[from..].match_indices('(').map(|(offset, _)| from + offset);
    opens.find(|&offset| file[offset + 1..].trim_start().starts_with(';'))
}

/// Checks the whole file, and gives each value on the main line to `each`.
pub fn main_line<'a>(file: &'a str, mut each: impl FnMut(Property<'a>) -> Result<()>) -> Result<()> {
    if file.len() > MAX_RECORD_BYTES {
        return Err(Error::Refused(format!("a saved game may be at most {} MiB", MAX_RECORD_BYTES >> 20)));
    }
    let no_game = || fault(file, file.find('(').unwrap_or(0), "a game in SGF starts with '(;'");
    let mut offset = next_game(file, 0).ok_or_else(no_game)?;
    let (mut opens, mut node, mut is_main) = (Vec::new(), 0, true);
    // The last token, as one of `(`, `)`, `;`, `]` or, for a name, `A`.
    let (mut last, mut name) = (';', "");
    loop {
        let rest = file[offset..].trim_start();
        offset = file.len() - rest.len();
        let Some(next) = rest.chars().next() else {
            return Err(fault(file, opens.pop().unwrap_or(0), "the file ends before this '(' is closed"));
        };
        let token = if next.is_ascii_alphabetic() { 'A' } else { next };
        let mut length = 1;
        match (last, token) {
            ('A' | ']', '[') => {
                length = value_length(rest).ok_or_else(|| fault(file, offset, "this '[' is never closed"))?;
                if is_main {
                    each(Property { node, name, value: text::trim(&rest[1..length - 1]), offset })?;
                }
            }
            ('A', _) => return Err(fault(file, offset, format!("the property {} has no value", text::quote(name)))),
            ('(' | ';' | ']', ';') => node += 1,
            (';' | ']', 'A') => {
                length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                name = &rest[..length];
            }
            (';' | ']' | ')', '(') if opens.len() == MAX_DEPTH => {
                return Err(Error::Refused(format!(
                    "{}: variations may be at most {MAX_DEPTH} deep",
                    place(file, offset)
                )));
            }
            (';' | ']' | ')', '(') => opens.push(offset),
            (';' | ']' | ')', ')') => {
                opens.pop();
                is_main = false;
            }
            _ => return Err(fault(file, offset, format!("{next:?} is out of place"))),
        }
        (offset, last) = (offset + length, if token == '[' { ']' } else { token });
        if opens.is_empty() {
            break;
        }
    }
    match next_game(file, offset) {
        Some(second) => Err(fault(file, second, "a second game starts here; put each in a file of its own")),
        None if text::trim(&file[offset..]).starts_with([';', ')']) => {
            Err(fault(file, offset - 1, "this ')' ends the game, but more of it follows"))
        }
        None => Ok(()),
    }
}

/// The length of the value that `text` starts with, brackets included.
fn value_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.bytes().position(|byte| {
        let ends = byte == b']' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    Some(end? + 1)
}
