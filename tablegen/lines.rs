//! Standard input, a line at a time, for a program that may be waiting for each answer.

use std::io::{self, BufRead, BufReader, Read};

use foregone_engine::{
    Error, Result,
    rules::{MAX_POSITION_BYTES, text},
};

/// How much of standard input is taken at a time, if that much is waiting.
const BUFFER_BYTES: usize = 1 << 16;

/// A line that is not blank, with its number. One past [`MAX_POSITION_BYTES`] is cut to just past it.
pub type Line = (usize, String);

pub struct Lines {
    input: BufReader<io::Stdin>,
    count: usize,
}

impl Lines {
    pub fn new() -> Lines {
        Lines { input: BufReader::with_capacity(BUFFER_BYTES, io::stdin()), count: 0 }
    }

    /// Waits for one line, and takes as many more as have come already. `None`: the input has ended.
    pub fn waiting(&mut self) -> Result<Option<Vec<Line>>> {
        self.read().map_err(|cause| Error::io("read", "standard input".as_ref(), &cause))
    }

    fn read(&mut self) -> io::Result<Option<Vec<Line>>> {
        let (input, mut lines) = (&mut self.input, Vec::new());
        loop {
            let mut bytes = Vec::new();
            if input.take(MAX_POSITION_BYTES as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            if bytes.pop_if(|byte| *byte == b'\n').is_none() && bytes.len() > MAX_POSITION_BYTES {
                input.skip_until(b'\n')?;
            }
            self.count += 1;
            let line = String::from_utf8_lossy(&bytes).into_owned();
            lines.extend((!text::trim(&line).is_empty()).then_some((self.count, line)));
            if !input.buffer().contains(&b'\n') {
                return Ok(Some(lines));
            }
        }
    }
}
