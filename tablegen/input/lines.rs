//! Reads standard input a line at a time, for a program that may be waiting for each answer.
//!
//! A line ends at LF, CRLF or a lone CR.

use std::io::{self, BufRead};

use foregone_engine::{
    Error, Result,
    rules::{Decoded, MAX_POSITION_BYTES, text},
};

/// A line that is not blank.
pub struct Line {
    /// Its number, counting from 1.
    pub number: usize,
    /// If it is longer than [`MAX_POSITION_BYTES`], it is cut to just over that length.
    pub text: String,
}

/// Refuses a line that was too long to be read whole.
pub fn check_length(line: &str) -> Result<()> {
    if line.len() > MAX_POSITION_BYTES {
        return Err(Error::Refused(format!(
            "a line may be at most {MAX_POSITION_BYTES} bytes long"
        )));
    }
    Ok(())
}

/// A reader of standard input.
pub struct Lines {
    input: Decoded<io::Stdin>,
    count: usize,
    /// Whether the last line ended at a CR. An LF that comes next then belongs to that line, but
    /// the reader does not wait for one.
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

    /// Waits for one line, and takes any more that have already arrived. It is `None` at the end
    /// of the input.
    pub fn read_available(&mut self) -> Result<Option<Vec<Line>>> {
        self.read_lines()
            .map_err(|cause| Error::io("read", "standard input".as_ref(), &cause))
    }

    fn read_lines(&mut self) -> io::Result<Option<Vec<Line>>> {
        let mut lines = Vec::new();
        while let Some(bytes) = self.read_line()? {
            self.count += 1;
            // Only a line that was cut can end within a character.
            let line = String::from_utf8_lossy(&bytes);
            let line = unquoted(&line);
            if !text::trim(line).is_empty() {
                lines.push(Line {
                    number: self.count,
                    text: line.to_owned(),
                });
            }
            if !self.has_buffered_line() {
                return Ok(Some(lines));
            }
        }
        Ok(None)
    }

    /// Whether another whole line can be read without waiting.
    fn has_buffered_line(&self) -> bool {
        let mut buffered = self.input.buffer();
        if self.after_return {
            buffered = buffered.strip_prefix(b"\n").unwrap_or(buffered);
        }
        buffered.iter().any(is_line_end)
    }

    fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffered = match self.input.fill_buf() {
                Ok([]) if line.is_empty() => return Ok(None),
                Ok([]) => return Ok(Some(line)),
                Ok(buffered) => buffered,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(cause),
            };
            if std::mem::take(&mut self.after_return) && buffered[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = buffered.iter().position(is_line_end);
            let length = end.unwrap_or(buffered.len());
            let room = MAX_POSITION_BYTES + 1 - line.len();
            line.extend_from_slice(&buffered[..length.min(room)]);
            if let Some(end) = end {
                self.after_return = buffered[end] == b'\r';
                self.input.consume(end + 1);
                return Ok(Some(line));
            }
            self.input.consume(length);
        }
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Removes the quotes in which a spreadsheet saves a cell that holds a comma.
fn unquoted(line: &str) -> &str {
    let inside = text::trim(line)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inside {
        Some(inside) if !inside.contains('"') && line.len() <= MAX_POSITION_BYTES => inside,
        _ => line,
    }
}
