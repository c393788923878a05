//! The syntax of SGF, read in one pass with no recursion. A game's main line is all that comes
//! before its first `)`.

use foregone_core::rules::{Error, Result, text};

/// The deepest nesting of variations.
const MAX_DEPTH: usize = 1_000;
/// The properties that bear on the position, that tell which game it is, or that give it a title.
const NAMES: [&str; 22] = [
    "B", "W", "AB", "AE", "AW", "PL", "SZ", "AP", "SO", "GM", "FF", "EV", "RE", "KM", "HA", "RU",
    "TB", "TW", "R", "PB", "PW", "GC",
];
/// Little Golem writes its event and its address within this many bytes of a game's start.
const HEADER_BYTES: usize = 512;
/// How far the end of a player's name is looked for, where it is not escaped.
const NAME_BYTES: usize = 256;

/// One value of a property on the main line.
#[derive(Clone, Copy)]
pub struct Property<'a> {
    /// Its node's number, from 1 for the root.
    pub node: usize,
    /// One of [`NAMES`].
    pub name: &'static str,
    /// Trimmed, and still escaped.
    pub value: &'a str,
    /// Where it starts in its tree.
    offset: usize,
}

/// One game of a file, with its variations.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// From the game's `(` to the end of the file.
    text: &'a str,
    /// Where it starts in the file, counting from 1.
    pub line: usize,
    column: usize,
}

impl<'a> Tree<'a> {
    /// The file as it stands, whether or not a game starts there.
    pub fn whole(file: &'a str) -> Tree<'a> {
        Tree {
            text: file.trim_start_matches('\u{feff}'),
            line: 1,
            column: 1,
        }
    }

    /// The first game of a file.
    pub fn first(file: &'a str) -> Option<Tree<'a>> {
        Tree::whole(file).game_after(0)
    }

    /// The first game at or after `from`. Text around games is allowed, as in a mail.
    fn game_after(self, from: usize) -> Option<Tree<'a>> {
        let mut opens = self.text[from..]
            .match_indices('(')
            .map(|(offset, _)| from + offset);
        let start = opens.find(|&offset| starts_game(&self.text[offset..]))?;
        Some(self.advanced(start))
    }

    /// What is left from this offset on, with its line and column.
    fn advanced(self, offset: usize) -> Tree<'a> {
        let (before, text) = self.text.split_at(offset);
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = match before.rfind(['\n', '\r']) {
            Some(end) => before[end..].chars().count(),
            None => self.column + before.chars().count(),
        };
        Tree {
            text,
            line: self.line + breaks,
            column,
        }
    }

    fn place(self, offset: usize) -> String {
        let Tree { line, column, .. } = self.advanced(offset);
        format!("line {line}, column {column}")
    }

    fn fault(self, offset: usize, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place(offset)))
    }

    /// Adds a property and its place to a complaint about it.
    pub fn blame(self, property: Property, error: Error) -> Error {
        let Error::Input(cause) = error else {
            return error;
        };
        self.fault(
            property.offset,
            format!("{} {}: {cause}", property.name, text::quote(property.value)),
        )
    }

    /// Checks the game's syntax, and gives each value of the main line to `each`. Returns the game
    /// that follows.
    pub fn main_line(
        self,
        mut each: impl FnMut(Property<'a>) -> Result<()>,
    ) -> Result<Option<Tree<'a>>> {
        if !starts_game(self.text) {
            return Err(self.fault(
                self.text.find('(').unwrap_or(0),
                "a game in SGF starts with '(;'",
            ));
        }
        let has_raw_names = self.is_from_little_golem();
        let mut opens = vec![0];
        let mut offset = 1;
        let mut node = 0;
        let mut is_main = true;
        // The last token, as one of `(`, `)`, `;`, `]` or, for a name, `A`.
        let mut last = '(';
        let mut spelling = "";
        let mut name = None;
        while let Some(&open) = opens.last() {
            let rest = self.text[offset..].trim_start();
            offset = self.text.len() - rest.len();
            let Some(next) = rest.chars().next() else {
                return Err(self.fault(open, "the file ends before this '(' is closed"));
            };
            let token = if next.is_ascii_alphabetic() {
                'A'
            } else {
                next
            };
            let mut length = 1;
            match (last, token) {
                ('A' | ']', '[') => {
                    let is_raw = has_raw_names && matches!(name, Some("PB" | "PW"));
                    let raw_length = if is_raw { raw_name_length(rest) } else { None };
                    let found = raw_length.or_else(|| value_length(rest));
                    length = found.ok_or_else(|| self.fault(offset, "this '[' is never closed"))?;
                    if is_main && let Some(name) = name {
                        each(Property {
                            node,
                            name,
                            value: text::trim(&rest[1..length - 1]),
                            offset,
                        })?;
                    }
                }
                ('A', _) => {
                    return Err(self.fault(
                        offset,
                        format!("the property {} has no value", text::quote(spelling)),
                    ));
                }
                ('(' | ';' | ']', ';') => node += 1,
                (';' | ']', 'A') => {
                    length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                    spelling = &rest[..length];
                    name = known_name(spelling);
                }
                (';' | ']' | ')', '(') if opens.len() == MAX_DEPTH => {
                    let place = self.place(offset);
                    return Err(Error::Refused(format!(
                        "{place}: variations may be at most {MAX_DEPTH} deep"
                    )));
                }
                (';' | ']' | ')', '(') => opens.push(offset),
                (';' | ']' | ')', ')') => {
                    opens.pop();
                    is_main = false;
                }
                _ => return Err(self.fault(offset, format!("{next:?} is out of place"))),
            }
            offset += length;
            last = if token == '[' { ']' } else { token };
        }
        if self.text[offset..].trim_start().starts_with([';', ')']) {
            return Err(self.fault(offset - 1, "this ')' ends the game, but more of it follows"));
        }
        Ok(self.game_after(offset))
    }

    fn is_from_little_golem(self) -> bool {
        let header = self.text[..self.text.floor_char_boundary(HEADER_BYTES)].to_ascii_lowercase();
        header.contains("littlegolem") || header.contains("ev[hex.")
    }
}

fn starts_game(text: &str) -> bool {
    text.strip_prefix('(')
        .is_some_and(|rest| rest.trim_start().starts_with(';'))
}

/// Old files spell names out, as in `AddBlack`, and then only the capitals count.
fn known_name(spelling: &str) -> Option<&'static str> {
    let capitals = spelling.bytes().filter(u8::is_ascii_uppercase);
    NAMES.into_iter().find(|name| match spelling.len() {
        ..=2 => name.eq_ignore_ascii_case(spelling),
        _ => name.bytes().eq(capitals.clone()),
    })
}

/// The length of the value that `text` starts with, brackets included.
fn value_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        if byte == b']' && !is_escaped {
            return Some(offset + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The same for a player's name from Little Golem, which escapes nothing. It ends at the first `]`
/// that the next property follows, or the end of the file.
fn raw_name_length(text: &str) -> Option<usize> {
    let is_followed = |length: &usize| {
        let next =
            text[*length..].trim_start_matches(|c: char| c.is_whitespace() || ";()".contains(c));
        let after_name = next.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        next.is_empty()
            || (after_name.len() < next.len() && after_name.trim_start().starts_with('['))
    };
    let near = &text[..text.floor_char_boundary(NAME_BYTES)];
    near.match_indices(']')
        .map(|(end, _)| end + 1)
        .find(is_followed)
}
