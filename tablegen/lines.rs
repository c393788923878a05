//! Standard input, a line at a time, for a program that may be waiting for each answer.
//! A line ends at LF, CRLF or a lone CR.

use std::io::{self, BufRead};

use foregone_engine::{
    Error, Result,
    rules::{Decoded, MAX_POSITION_BYTES, text},
};

/// A line that is not blank, with its number. One past [`MAX_POSITION_BYTES`] is cut to just past it.
pub type Line = (usize, String);

pub struct Lines {
    input: Decoded<io::Stdin>,
    count: usize,
    /// The last line ended at a CR, so an LF that comes next belongs to it. It is not waited for.
    after_return: bool,
}

impl Lines {
    pub fn new() -> Lines {
        Lines {
            input: Decoded::new(io::stdin()),
            count: 0,
            after_return: false,
        }
    }

    /// Waits for one line, and takes as many more as have come already. `None`: the input has ended.
    pub fn waiting(&mut self) -> Result<Option<Vec<Line>>> {
        self.read()
            .map_err(|cause| Error::io("read", "standard input".as_ref(), &cause))
    }

    fn read(&mut self) -> io::Result<Option<Vec<Line>>> {
        let mut lines = Vec::new();
        while let Some(bytes) = self.line()? {
            self.count += 1;
            // Only a line that was cut can end within a character.
            let line = String::from_utf8_lossy(&bytes);
            let line = unquoted(&line);
            if !text::trim(line).is_empty() {
                lines.push((self.count, line.to_owned()));
            }
            let waiting = self.input.buffer();
            if !waiting
                .strip_prefix(b"\n")
                .filter(|_| self.after_return)
                .unwrap_or(waiting)
                .iter()
                .any(is_end)
            {
                return Ok(Some(lines));
            }
        }
        Ok(None)
    }

    fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let waiting = match self.input.fill_buf() {
                Ok([]) => return Ok(Some(line).filter(|line| !line.is_empty())),
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                waiting => waiting?,
            };
            let start = usize::from(std::mem::take(&mut self.after_return) && waiting[0] == b'\n');
            let end = waiting[start..]
                .iter()
                .position(is_end)
                .map(|length| start + length);
            let (text, used) = (
                &waiting[start..end.unwrap_or(waiting.len())],
                end.map_or(waiting.len(), |end| end + 1),
            );
            line.extend_from_slice(&text[..text.len().min(MAX_POSITION_BYTES + 1 - line.len())]);
            self.after_return = end.is_some_and(|end| waiting[end] == b'\r');
            self.input.consume(used);
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}

fn is_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A spreadsheet saves a cell that holds a comma in quotes.
fn unquoted(line: &str) -> &str {
    let inside = text::trim(line)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside
        .filter(|inside| !inside.contains('"') && line.len() <= MAX_POSITION_BYTES)
        .unwrap_or(line)
}
