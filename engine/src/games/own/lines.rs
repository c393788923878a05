//! Reads a game's file as lines of names, a block at a time, in the forms that people and spreadsheets write.

use std::io::Read;

use super::START;
use crate::rules::{Error, Result, text};

/// The longest line, and the most that is read at once.
const LINE_BYTES: usize = 1 << 20;
const NAME_BYTES: usize = 255;
/// What a comment starts with, besides a `#` anywhere.
const COMMENTS: [&str; 3] = ["//", "%", "```"];
/// What a spreadsheet writes in a cell that has failed. It is no comment.
const FAILURES: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#DIV/0!"];
/// The signs that may stand between two names. `->` comes before the `>` in it.
const SIGNS: [&str; 4] = ["->", "<-", "<", ">"];
/// A first line with just these is a table's heading.
const HEADINGS: [[&str; 2]; 5] =
    [["from", "to"], ["source", "target"], ["src", "dst"], ["below", "above"], ["lower", "upper"]];

/// What no name may hold: quotes, brackets, and what could be meant as a sign.
const RESERVED: &str = "\"“”‘()[]{}<>≤≥≺≻→←↔⇒\u{fffd}";

/// A line that says something.
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The word before a colon, if it starts with one.
    pub keyword: Option<&'static str>,
    /// The sign between its two names, if it has one.
    pub sign: Option<&'static str>,
    pub names: &'a [&'a str],
}

impl Line<'_> {
    pub fn mistake(&self, cause: impl std::fmt::Display) -> Error {
        mistake(self.number, cause)
    }

    /// The error for a line that takes the file past a limit.
    pub fn past(&self, most: usize, what: &str) -> Error {
        Error::Refused(format!("line {}: there may be at most {} {what}", self.number, text::grouped(most)))
    }
}

fn is_number(name: &&str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}

fn mistake(number: usize, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("line {number}: {cause}"))
}

/// The line that was passed over as a table's heading.
struct Heading {
    number: usize,
    words: Vec<String>,
}

impl Heading {
    fn of(line: &Line) -> Option<Heading> {
        let fits = |heading: &[&str; 2]| line.names.iter().map(|name| name.to_lowercase()).eq(*heading);
        let words = || line.names.iter().map(|&name| name.into()).collect();
        (line.keyword.or(line.sign).is_none() && HEADINGS.iter().any(fits))
            .then(|| Heading { number: line.number, words: words() })
    }

    /// If one of its words turns out to be a vertex, it may have been part of the game.
    #[inline]
    fn check(&self, line: &Line) -> Result<()> {
        let Some(word) = self.words.iter().find(|word| line.names.contains(&word.as_str())) else { return Ok(()) };
        Err(line.mistake(format!(
            "{} is also in line {}, which looks like a heading; put # before a heading, or rename the vertex",
            text::quote(word),
            self.number
        )))
    }
}

/// What one family's files may hold besides names.
pub struct Syntax {
    pub keywords: &'static [&'static str],
    pub signs: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Letter,
    Gap,
    /// It may have a meaning, so its line needs a closer look.
    Other,
}

const BYTES: [Byte; 256] = {
    let (mut kinds, mut byte) = ([Byte::Other; 256], 0);
    while byte < 128u8 {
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
fn split_plain<'a>(line: &'a str, names: &mut Vec<&'a str>) -> bool {
    let mut start = 0;
    for (place, byte) in line.bytes().chain([b' ']).enumerate() {
        match BYTES[usize::from(byte)] {
            Byte::Letter => {}
            Byte::Gap if place - start <= NAME_BYTES => {
                names.extend((place > start).then(|| &line[start..place]));
                start = place + 1;
            }
            _ => return false,
        }
    }
    true
}

/// The inside of text that is wholly within one of these pairs.
fn within<'a>(text: &'a str, pairs: &[[char; 2]]) -> &'a str {
    pairs.iter().find_map(|&[open, close]| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

fn check_name(name: &str) -> std::result::Result<(), String> {
    let is_reserved = |c: &char| c.is_control() || RESERVED.contains(*c);
    let cause = match name.chars().find(is_reserved) {
        Some('\u{fffd}' | '\0') => return Err("it is not UTF-8 text; save it as that".into()),
        Some('"' | '“' | '”' | '‘') => "a name has no spaces, commas or quotes in it".into(),
        Some(other) => format!("it has {other:?}"),
        None if name.len() > NAME_BYTES => format!("it is longer than {NAME_BYTES} bytes"),
        None if name.ends_with(':') || name.starts_with('\'') || name.trim_matches(['-', '=']).is_empty() => {
            "it is punctuation, or has some at an end".into()
        }
        None => return Ok(()),
    };
    Err(format!("{} is not a name: {cause}", text::quote(name)))
}

impl Syntax {
    /// Gives each line that is not blank, a comment or a heading.
    pub fn read(&self, file: &mut dyn Read, each: &mut dyn FnMut(Line) -> Result<()>) -> Result<()> {
        let (mut bytes, mut number, mut is_first, mut heading) = (Vec::new(), 0, true, None);
        // A first line of words, and how many lines have come since, as long as they are all numbers.
        let mut title = None;
        loop {
            let read = file.take(LINE_BYTES as u64).read_to_end(&mut bytes);
            let is_last = read.map_err(|cause| Error::Input(format!("it cannot be read: {cause}")))? == 0;
            // A carriage return at the very end waits for the line feed that may follow it.
            let ends_line =
                |place: &usize| bytes[*place] == b'\n' || (bytes[*place] == b'\r' && place + 1 < bytes.len());
            let whole = if is_last { bytes.len() } else { (0..bytes.len()).rfind(ends_line).map_or(0, |end| end + 1) };
            let block = String::from_utf8_lossy(&bytes[..whole]);
            let (mut names, mut rest) = (Vec::new(), &*block);
            while !rest.is_empty() {
                let (line, after) =
                    rest.split_at(rest.bytes().position(|byte| byte == b'\n' || byte == b'\r').unwrap_or(rest.len()));
                (number, rest) = (number + 1, after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default());
                if line.len() > LINE_BYTES {
                    return Err(too_long(number));
                }
                names.clear();
                let marks = if split_plain(line, &mut names) { Ok([None; 2]) } else { self.split(line, &mut names) };
                let [keyword, sign] = marks.map_err(|cause| mistake(number, cause))?;
                if names.is_empty() && keyword.is_none() {
                    continue;
                }
                let line = Line { number, keyword, sign, names: &names };
                if std::mem::take(&mut is_first) {
                    heading = Heading::of(&line);
                    if heading.is_some() {
                        continue;
                    }
                    let is_words = keyword.or(sign).is_none() && !names.iter().any(is_number);
                    title = is_words.then_some((number, 0));
                } else {
                    title = title.filter(|_| names.iter().all(is_number)).map(|(first, since)| (first, since + 1));
                }
                heading.iter().try_for_each(|heading| heading.check(&line))?;
                self.check_colon(&line)?;
                each(line)?;
            }
            bytes.drain(..whole);
            if bytes.len() > LINE_BYTES + 1 {
                return Err(too_long(number + 1));
            }
            match title {
                _ if !is_last => {}
                Some((first, 2..)) => {
                    let cause = "it has words, and the other lines only numbers; put # before a heading";
                    return Err(mistake(first, cause));
                }
                _ => return Ok(()),
            }
        }
    }

    /// Without its colon, a keyword would pass for a vertex. Only `start` is meant to.
    #[inline]
    fn check_colon(&self, line: &Line) -> Result<()> {
        let (None, [first, ..]) = (line.keyword.or(line.sign), line.names) else { return Ok(()) };
        match self.keywords.iter().find(|&&keyword| keyword.eq_ignore_ascii_case(first) && keyword != START) {
            Some(keyword) => Err(line.mistake(format!("write '{keyword}:' with its colon, or rename the vertex"))),
            None => Ok(()),
        }
    }

    /// Splits any line into its names, and returns its keyword and its sign.
    fn split<'a>(
        &self,
        line: &'a str,
        names: &mut Vec<&'a str>,
    ) -> std::result::Result<[Option<&'static str>; 2], String> {
        let is_gap = |c: char| text::is_separator(c) || c == '|';
        let starts_word = |&(place, _): &(usize, &str)| line[..place].chars().next_back().is_none_or(is_gap);
        let comments = COMMENTS.iter().flat_map(|mark| line.match_indices(mark).find(starts_word));
        let end = comments.map(|(place, _)| place).chain(line.find('#')).min().unwrap_or(line.len());
        if let Some(failure) = FAILURES.iter().find(|&failure| line[end..].starts_with(failure)) {
            return Err(format!("'{failure}' is a spreadsheet's error, and not a name"));
        }
        if end < line.len() && line[..end].ends_with(char::is_alphanumeric) {
            return Err("a name cannot have '#' in it, and a comment needs a space before it".into());
        }
        let mut line = line[..end].trim_matches(is_gap);
        names.clear();
        // A spreadsheet puts quotes round a comment that has a comma, and may start by naming its separator.
        if line == "\"" || line == "sep=" {
            return Ok([None; 2]);
        }

        let mut keyword = None;
        if let Some((head, tail)) = line.split_once(':') {
            let head = head.trim_matches(|c| is_gap(c) || c == '"');
            keyword = self.keywords.iter().copied().find(|keyword| keyword.eq_ignore_ascii_case(head));
            let tail = tail.strip_prefix('"').filter(|rest| rest.starts_with(is_gap)).unwrap_or(tail);
            if keyword.is_some() {
                line = tail.trim_matches(is_gap);
            } else if !head.contains(is_gap) && tail.chars().next().is_none_or(is_gap) {
                let known: String = self.keywords.iter().map(|keyword| format!(" '{keyword}:'")).collect();
                let known = if known.is_empty() { " none" } else { &known };
                return Err(format!("{} is not a keyword; this kind of file has{known}", text::quote(head)));
            }
        }

        let line = within(line, &[['{', '}'], ['[', ']'], ['(', ')']]);
        let split =
            SIGNS.iter().find_map(|&sign| line.split_once(sign).map(|(left, right)| (Some(sign), [left, right])));
        let (sign, sides) = split.unwrap_or((None, [line, ""]));
        if let Some(sign) = sign.filter(|sign| keyword.is_some() || !self.signs.contains(sign)) {
            return Err(format!("'{sign}' has no meaning here"));
        }
        // Else `a-->b` would be a move from `a-`, and `a<=b` would name `=b`.
        if let Some(sign) = sign.filter(|_| sides[0].ends_with(['-', '=']) || sides[1].starts_with(['-', '='])) {
            return Err(format!("'{sign}' has a '-' or '=' against it; write it alone, with a space on each side"));
        }
        if let Some(sign) = sign.filter(|&sign| sides[1].contains(sign)) {
            return Err(format!("it has '{sign}' twice; give each pair a line of its own"));
        }
        for side in sides {
            let (before, words) = (names.len(), side.split(is_gap));
            let quotes = [['"', '"'], ['\'', '\''], ['“', '”'], ['‘', '’']];
            names.extend(words.map(|word| within(word, &quotes)).filter(|name| !name.is_empty()));
            if let Some(sign) = sign.filter(|_| names.len() != before + 1) {
                return Err(format!("'{sign}' needs one name on each side"));
            }
        }
        names.iter().try_for_each(|name| check_name(name))?;
        Ok([keyword, sign])
    }
}

fn too_long(number: usize) -> Error {
    Error::Refused(format!("line {number}: a line may be at most {} MiB long", LINE_BYTES >> 20))
}
