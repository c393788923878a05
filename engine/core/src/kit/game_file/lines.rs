//! Reads a game's file as lines of names, a block at a time.

use std::{borrow::Cow, io::Read};

use super::{
    Names, START,
    layout::Layout,
    sample::Sample,
    syntax::{Content, Line, Syntax, mistake},
    words::{Marks, split},
};
use crate::rules::{Decoded, Error, Result, text};

/// The longest line, and the most that is read at once.
const LINE_BYTES: usize = 1 << 20;

impl Syntax {
    /// Gives each line that is part of the game. The caller must then [`Reading::confirm`] the
    /// result.
    pub fn read(
        &self,
        file: &mut dyn Read,
        each: &mut dyn FnMut(Line) -> Result<()>,
    ) -> Result<Reading> {
        let mut blocks = Blocks {
            file: Decoded::new(file),
            rest: Vec::new(),
        };
        let mut reading = Reading::default();
        let mut has_begun = false;
        let mut number = 0;
        while let Some(block) = blocks.next(number)? {
            if !has_begun {
                let sample = Sample::new(
                    self,
                    lines(&block).zip(number + 1..),
                    blocks.is_last(&block),
                );
                has_begun = !sample.rows.is_empty();
                reading.layout = Layout::of(self, &sample)?;
            }
            let mut names = Vec::new();
            for text in lines(&block) {
                number += 1;
                if text.len() > LINE_BYTES {
                    return Err(too_long(number));
                }
                if let Some(line) = self.read_line(&mut reading, number, text, &mut names)? {
                    each(line)?;
                }
            }
        }
        Ok(reading)
    }

    #[inline]
    fn read_line<'a, 'text>(
        &self,
        reading: &mut Reading,
        number: usize,
        text: &'text str,
        names: &'a mut Vec<Cow<'text, str>>,
    ) -> Result<Option<Line<'a>>> {
        let layout = &mut reading.layout;
        if layout.preamble.contains(&number) {
            return Ok(None);
        }
        let marks = split(self, text, names);
        let marks = layout
            .columns
            .pick(text, marks, names)
            .map_err(|cause| layout.unreadable(number, &cause))?;
        if names.is_empty() && marks.keyword.is_none() {
            return Ok(None);
        }
        let line = Line {
            number,
            keyword: marks.keyword,
            names,
        };
        layout.watch(&line)?;
        self.check_colon(&line, marks)?;
        if line.keyword.is_none() {
            reading.count(self.content, &line);
        }
        Ok(Some(line))
    }

    /// The keyword that this name would be with a colon. Only `start` is meant to be a vertex too.
    #[inline]
    pub(super) fn keyword_like(&self, name: &str) -> Option<&'static str> {
        self.keywords
            .iter()
            .copied()
            .find(|&keyword| keyword.eq_ignore_ascii_case(name) && keyword != START)
    }

    #[inline]
    fn check_colon(&self, line: &Line, marks: Marks) -> Result<()> {
        if marks.keyword.is_some() || marks.sign.is_some() {
            return Ok(());
        }
        match self.keyword_like(&line.names[0]) {
            Some(keyword) => Err(line.mistake(format!(
                "write '{keyword}:' with its colon, or rename the vertex; if the line is a title, \
                 put # before it"
            ))),
            None => Ok(()),
        }
    }
}

/// How a file was read. Its layout was told from the first lines, and only all of them can bear
/// that out.
#[derive(Default)]
#[must_use]
pub struct Reading {
    layout: Layout,
    /// How many lines have no keyword, and how many of those have three names.
    rows: usize,
    triples: usize,
    /// The first line that makes sense only in an adjacency list, and what is odd about it.
    list: Option<(usize, String)>,
}

impl Reading {
    #[inline]
    fn count(&mut self, content: Content, line: &Line) {
        self.rows += 1;
        if line.names.len() == 3 {
            self.triples += 1;
        }
        let oddity = match (content, line.names) {
            _ if self.list.is_some() => return,
            (Content::Sets, _) | (_, [_, _]) | (Content::Relations, [_]) => return,
            (_, [alone]) => format!("{} is alone", text::quote(alone)),
            (_, names) => format!("it has {} names", names.len()),
        };
        self.list = Some((line.number, oddity));
    }

    /// Refuses a file that has another reading, given all its vertices and whether each is the
    /// first name of a line.
    pub fn confirm(self, names: &Names, starts_line: impl Fn(u32) -> bool) -> Result<()> {
        names.check_spelling()?;
        self.layout.confirm(names, self.rows)?;
        if let Some((number, oddity)) = &self.list {
            // With three names on every line, the third may be a weight.
            let is_adjacency_list = self.rows == names.len()
                && self.triples < self.rows
                && (0..names.len() as u32).all(starts_line);
            if !is_adjacency_list {
                return Err(mistake(
                    *number,
                    format!("{oddity}, and a line is a pair, 'a b'. {OTHER_FORMS}"),
                ));
            }
        }
        Ok(())
    }
}

const OTHER_FORMS: &str = "Put # before a title, quotes round a name with spaces, \
    or a heading such as \
    'from to weight' above more columns. Write a matrix as pairs, and an adjacency list too unless \
    every vertex starts one line";

/// The text of a file, in blocks of whole lines.
struct Blocks<R> {
    file: Decoded<R>,
    /// The start of a line whose end has not been read.
    rest: Vec<u8>,
}

impl<R: Read> Blocks<R> {
    /// The block that comes after so many lines.
    fn next(&mut self, lines: usize) -> Result<Option<String>> {
        let mut bytes = std::mem::take(&mut self.rest);
        if bytes.len() > LINE_BYTES + 1 {
            return Err(too_long(lines + 1));
        }
        bytes.reserve_exact(LINE_BYTES);
        let read = (&mut self.file)
            .take(LINE_BYTES as u64)
            .read_to_end(&mut bytes);
        if read.map_err(|cause| Error::Input(format!("it cannot be read: {cause}")))? == LINE_BYTES
        {
            // A carriage return at the very end waits for the line feed that may follow it.
            let settled = bytes.strip_suffix(b"\r").unwrap_or(&bytes);
            let whole = settled
                .iter()
                .rposition(is_line_end)
                .map_or(0, |end| end + 1);
            self.rest = bytes.split_off(whole);
        } else if bytes.is_empty() {
            return Ok(None);
        }
        Ok(Some(
            String::from_utf8(bytes).expect("decoded text is cut only at line ends"),
        ))
    }

    fn is_last(&self, block: &str) -> bool {
        self.rest.is_empty() && block.len() < LINE_BYTES
    }
}

#[inline]
fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Unlike [`str::lines`], it ends a line at a carriage return alone too.
fn lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (line, after) = rest.split_at(
            rest.as_bytes()
                .iter()
                .position(is_line_end)
                .unwrap_or(rest.len()),
        );
        rest = after
            .strip_prefix("\r\n")
            .or(after.get(1..))
            .unwrap_or_default();
        Some(line)
    })
}

fn too_long(number: usize) -> Error {
    Error::Refused(format!(
        "line {number}: a line may be at most {} MiB long",
        LINE_BYTES >> 20
    ))
}
