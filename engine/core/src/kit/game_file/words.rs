//! Splits one line of a game's file into its keyword, its sign and its names.

use std::borrow::Cow;

use super::{
    Syntax,
    quotes::{is_gap, need_of_quotes, printed, quoted},
};
use crate::rules::text;

pub const NAME_BYTES: usize = 255;
/// What a comment starts with at the start of a word, besides a `#` anywhere.
const COMMENTS: [&str; 3] = ["//", "%", "```"];
/// What a spreadsheet writes in a cell that has failed. It is no comment.
const FAILURES: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#DIV/0!"];
/// The signs that may stand between two names. `<-` comes before the `<` in it.
const SIGNS: [&str; 4] = ["->", "<-", "<", ">"];
/// The signs that have the target, or the higher element, on their left.
const BACKWARD_SIGNS: [&str; 2] = ["<-", ">"];
const BRACKETS: [(char, char); 3] = [('{', '}'), ('[', ']'), ('(', ')')];
/// How networkx starts the data of an edge, which is a Python dictionary.
const EDGE_DATA: [&str; 3] = ["{}", "{'", "{\""];

/// A result whose error is the cause of a mistake, without its line.
pub type Parsed<T> = Result<T, String>;

/// What a line has besides names.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub keyword: Option<&'static str>,
    pub sign: Option<&'static str>,
    /// The closing one of the brackets round the line.
    pub bracket: Option<char>,
    /// Whether it ends with the data of an edge.
    pub has_data: bool,
}

/// Replaces `names` with those of the line.
#[inline]
pub fn split<'a>(syntax: &Syntax, line: &'a str, names: &mut Vec<Cow<'a, str>>) -> Parsed<Marks> {
    names.clear();
    if split_plain(line, names) {
        return Ok(Marks::default());
    }
    names.clear();
    Scanner {
        line,
        rest: line.trim_start_matches(is_gap),
    }
    .split(syntax, names)
}

#[derive(Clone, Copy)]
enum Byte {
    Letter,
    Gap,
    /// It may have a meaning, so its line needs a closer look.
    Other,
}

const BYTES: [Byte; 256] = {
    let mut kinds = [Byte::Other; 256];
    let mut byte = 0u8;
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b' ' | b'\t' | b',' | b';' => Byte::Gap,
            b'_' | b'.' | b'+' | b'*' => Byte::Letter,
            _ if byte.is_ascii_alphanumeric() => Byte::Letter,
            _ => Byte::Other,
        };
        byte += 1;
    }
    kinds
};

/// Splits a line of ordinary names and nothing else. Nearly all the lines of a large file are such.
#[inline]
fn split_plain<'a>(line: &'a str, names: &mut Vec<Cow<'a, str>>) -> bool {
    let mut start = 0;
    for (place, byte) in line.bytes().chain([b' ']).enumerate() {
        match BYTES[usize::from(byte)] {
            Byte::Letter => {}
            Byte::Gap if place - start <= NAME_BYTES => {
                if place > start {
                    names.push(line[start..place].into());
                }
                start = place + 1;
            }
            _ => return false,
        }
    }
    true
}

/// Reads any line from left to right.
struct Scanner<'a> {
    line: &'a str,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn split(mut self, syntax: &Syntax, names: &mut Vec<Cow<'a, str>>) -> Parsed<Marks> {
        let mut marks = Marks::default();
        // A spreadsheet may start by naming its separator, and puts quotes round a comment that has
        // a comma.
        let unquoted = self
            .rest
            .strip_prefix('"')
            .unwrap_or(self.rest)
            .trim_start();
        if unquoted.starts_with('#') || self.rest.trim_end_matches(is_gap) == "sep=" {
            return check_failure(unquoted).map(|()| marks);
        }
        marks.keyword = self.keyword(syntax)?;
        marks.bracket = self.opening_bracket();
        let mut awaited = marks.bracket;
        while self.has_more()? {
            if let Some(rest) = awaited.and_then(|bracket| self.rest.strip_prefix(bracket)) {
                self.rest = rest;
                awaited = None;
            } else if awaited != marks.bracket {
                return Err(
                    "it goes on after its brackets; put quotes round a name that has brackets"
                        .into(),
                );
            } else if names.len() == 2 && EDGE_DATA.iter().any(|start| self.rest.starts_with(start))
            {
                marks.has_data = true;
                break;
            } else if let Some(sign) = sign_at(self.rest) {
                self.pass_sign(sign, syntax, marks, names.len())?;
                marks.sign = Some(sign);
            } else if let Some(name) = self.name(awaited, names.len())? {
                names.push(name);
            }
        }
        if let Some(bracket) = awaited {
            return Err(format!("it has no closing '{bracket}'"));
        }
        match marks.sign {
            Some(sign) if names.len() != 2 => return Err(one_on_each_side(sign)),
            Some(sign) if BACKWARD_SIGNS.contains(&sign) => names.reverse(),
            _ => {}
        }
        Ok(marks)
    }

    /// What has been read.
    fn before(&self) -> &'a str {
        &self.line[..self.line.len() - self.rest.len()]
    }

    /// Moves on to the next word, unless only a comment is left.
    fn has_more(&mut self) -> Parsed<bool> {
        self.rest = self.rest.trim_start_matches(is_gap);
        check_failure(self.rest)?;
        let previous = self.before().chars().next_back();
        if self.rest.starts_with('#') && previous.is_some_and(char::is_alphanumeric) {
            let cause = "a name cannot have '#' in it without quotes, \
                         and a comment needs a space before it";
            return Err(cause.into());
        }
        let is_comment = self.rest.starts_with('#')
            || (previous.is_none_or(is_gap) && starts_comment(self.rest));
        Ok(!self.rest.is_empty() && !is_comment)
    }

    fn keyword(&mut self, syntax: &Syntax) -> Parsed<Option<&'static str>> {
        let Some((head, tail)) = self.rest.split_once(':') else {
            return Ok(None);
        };
        let word = head.trim_matches(|c| is_gap(c) || c == '"');
        if let Some(&keyword) = syntax
            .keywords
            .iter()
            .find(|keyword| keyword.eq_ignore_ascii_case(word))
        {
            self.rest = tail
                .strip_prefix('"')
                .filter(|rest| rest.starts_with(is_gap))
                .unwrap_or(tail);
            return Ok(Some(keyword));
        }
        if is_unknown_keyword(self.rest) {
            let known: String = syntax
                .keywords
                .iter()
                .map(|keyword| format!(" '{keyword}:'"))
                .collect();
            let known = if known.is_empty() { " none" } else { &known };
            return Err(format!(
                "{} is not a keyword; this kind of file has{known}",
                text::quote(word)
            ));
        }
        Ok(None)
    }

    /// Passes a bracket that opens the line, and returns the one that must close it.
    fn opening_bracket(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(is_gap);
        if self.tuple().is_some() {
            return None;
        }
        let &(_, close) = BRACKETS
            .iter()
            .find(|&&(open, _)| self.rest.starts_with(open))?;
        self.rest = &self.rest[1..];
        Some(close)
    }

    /// The length of a name such as `(0, 1)`, which networkx writes without quotes. Only the edge's
    /// data after it tells it from a pair in brackets.
    fn tuple(&self) -> Option<usize> {
        let (inside, after) = self.rest.strip_prefix('(')?.split_once(')')?;
        let (between, _) = after.split_once('{')?;
        (!between.contains(['#', '%', '/'])).then_some(inside.len() + 2)
    }

    fn pass_sign(&mut self, sign: &str, syntax: &Syntax, marks: Marks, names: usize) -> Parsed<()> {
        let after = &self.rest[sign.len()..];
        if marks.keyword.is_some() || !syntax.signs.contains(&sign) {
            return Err(format!("'{sign}' has no meaning here"));
        }
        // Else `a-->b` would be a move from `a-`, and `a<=b` would name `=b`.
        if self.before().ends_with(['-', '=']) || after.starts_with(['-', '=']) {
            return Err(format!(
                "'{sign}' has a '-' or '=' against it; write it alone, with a space on each side"
            ));
        }
        if marks.sign.is_some() {
            return Err(format!(
                "it has '{sign}' twice; give each pair a line of its own"
            ));
        }
        if names != 1 {
            return Err(one_on_each_side(sign));
        }
        self.rest = after;
        Ok(())
    }

    /// Reads the name after so many others, which ends before this closing `bracket`. `None`: it is
    /// empty quotes.
    fn name(&mut self, bracket: Option<char>, others: usize) -> Parsed<Option<Cow<'a, str>>> {
        let tuple = || {
            self.tuple()
                .filter(|_| others < 2)
                .map(|length| (self.rest[..length].into(), &self.rest[length..]))
        };
        if let Some((name, rest)) = quoted(self.rest).or_else(tuple) {
            self.rest = rest;
            return if name.is_empty() {
                Ok(None)
            } else {
                any_name(name).map(Some)
            };
        }
        let ends_name = |&(place, c): &(usize, char)| {
            is_gap(c) || c == '#' || Some(c) == bracket || sign_at(&self.rest[place..]).is_some()
        };
        let length = self
            .rest
            .char_indices()
            .find(ends_name)
            .map_or(self.rest.len(), |(place, _)| place);
        let (name, rest) = self.rest.split_at(length);
        self.rest = rest;
        check_name(name)?;
        match need_of_quotes(name) {
            Some(cause) => Err(format!(
                "{} is not a name, unless it is in quotes: {cause}",
                text::quote(name)
            )),
            None => Ok(Some(name.into())),
        }
    }
}

#[inline]
fn sign_at(text: &str) -> Option<&'static str> {
    SIGNS.into_iter().find(|sign| text.starts_with(sign))
}

fn one_on_each_side(sign: &str) -> String {
    format!("'{sign}' needs one name on each side")
}

/// Whether text that starts a word is a comment.
pub fn starts_comment(text: &str) -> bool {
    text.starts_with('#') || COMMENTS.iter().any(|mark| text.starts_with(mark))
}

/// Whether text that has no known keyword starts with a word and a colon.
pub fn is_unknown_keyword(text: &str) -> bool {
    let word = text.split(is_gap).next().unwrap_or_default();
    word.strip_suffix(':')
        .is_some_and(|word| word.chars().all(char::is_alphanumeric))
}

pub fn check_failure(text: &str) -> Parsed<()> {
    match FAILURES.iter().find(|&failure| text.starts_with(failure)) {
        Some(failure) => Err(format!(
            "'{failure}' is a spreadsheet's error, and not a name"
        )),
        None => Ok(()),
    }
}

/// A name whose ends are known, so that it may hold any printable character, as it is printed.
pub fn any_name(name: Cow<'_, str>) -> Parsed<Cow<'_, str>> {
    check_failure(&name)?;
    check_name(&name)?;
    Ok(printed(name))
}

fn check_name(name: &str) -> Parsed<()> {
    let cause = match name
        .chars()
        .find(|&c| c.is_control() || c == char::REPLACEMENT_CHARACTER)
    {
        Some(char::REPLACEMENT_CHARACTER) => {
            return Err("it is not UTF-8 text; save it as that".into());
        }
        Some(control) => format!("it has {control:?}"),
        None if name.len() > NAME_BYTES => format!("it is longer than {NAME_BYTES} bytes"),
        None => return Ok(()),
    };
    Err(format!("{} is not a name: {cause}", text::quote(name)))
}
