//! `lookup`

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use clap::Args;
use foregone_engine::{
    Answer, Detail, Error, Result,
    rules::{MAX_POSITION_BYTES, text},
};
use rayon::prelude::*;
use serde_json::json;

use crate::{context::Context, librarian::Librarian, output};

/// How much of standard input is answered at a time, if that much is waiting.
const BUFFER_BYTES: usize = 1 << 16;
/// Lines that one thread answers at a time.
const SHARE_LINES: usize = 32;

/// Read a position's result, and every move's, from a table
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone lookup hex:5 c3 b4
  foregone lookup pawns ppp/3/PPP w --best-line
  foregone lookup bridge KJ AQ w
  foregone lookup hex:6 - --json < positions.txt")]
pub struct Lookup {
    /// The game, as in hex:5; the size may be left out where the position shows it
    game: String,
    /// A set-up, moves from the start, or both; - reads a position from each line of standard input
    position: Vec<String>,
    /// Read the position from this file
    #[arg(long, conflicts_with = "position")]
    file: Option<PathBuf>,
    /// Give the result alone
    #[arg(long)]
    no_moves: bool,
    /// Give a best line to the end
    #[arg(long)]
    best_line: bool,
    /// Read this file, not the folder's tables
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
}

/// A line of input that is not blank, with its number.
type Line = (usize, String);

impl Lookup {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let librarian = Librarian::new(context, &self.game, self.table.as_ref())?;
        if self.position == ["-"] {
            return self.answer_input(context, &librarian);
        }
        let position = self.file.as_deref().map_or_else(|| Ok(self.position.join(" ")), read_position)?;
        let answer = self.trimmed(librarian.answer(&position, self.detail())?);
        if context.shared.json {
            return output::json(&answer).map(|()| 0);
        }
        let mut lines = vec![librarian.book(&position)?.draw(&position)?, String::new()];
        lines.push(format!("{} {}\n{} to move: {}", answer.game, answer.position, answer.to_move, answer.verdict));
        for equal in answer.moves.as_deref().unwrap_or_default().chunk_by(|a, b| a.verdict == b.verdict) {
            lines.push(format!(
                "  {}: {}",
                equal[0].verdict,
                equal.iter().map(|mv| mv.name.as_str()).collect::<Vec<_>>().join(" ")
            ));
        }
        lines.extend(answer.moves.as_ref().filter(|moves| moves.is_empty()).map(|_| "  the game is over".into()));
        lines.extend(answer.best_line.iter().map(|line| format!("best line: {}", line.join(" "))));
        output::line(lines.join("\n")).map(|()| 0)
    }

    fn detail(&self) -> Detail {
        match (self.best_line, self.no_moves) {
            (true, _) => Detail::Line,
            (_, true) => Detail::Result,
            _ => Detail::Moves,
        }
    }

    fn trimmed(&self, mut answer: Answer) -> Answer {
        if self.no_moves {
            (answer.moves, answer.moves_complete) = (None, false);
        }
        answer
    }

    /// One line of output: JSON, or the position, its result, and each move's, parted by tabs.
    fn add_line(&self, json: bool, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
        let answer = self.trimmed(answer);
        if json {
            return output::add_json(&answer, buffer);
        }
        let mut fields = vec![answer.position, answer.verdict.to_string()];
        fields.extend(answer.moves.iter().flatten().map(|mv| format!("{}: {}", mv.name, mv.verdict)));
        fields.extend(answer.best_line.map(|line| format!("best line: {}", line.join(" "))));
        buffer.extend((fields.join("\t") + "\n").bytes());
        Ok(())
    }

    fn answer_input(&self, context: &Context, librarian: &Librarian) -> Result<u8> {
        let (json, detail, job) = (context.shared.json, self.detail(), context.job()?);
        let (mut input, mut count, mut code) = (BufReader::with_capacity(BUFFER_BYTES, io::stdin()), 0, None);
        while let Some(lines) = waiting_lines(&mut input, &mut count)
            .map_err(|cause| Error::io("read", "standard input".as_ref(), &cause))?
        {
            // A share with any failure is done again below, a line at a time, where a table may be built for it.
            let answer_share = |lines: &[Line]| {
                let mut buffer = Vec::new();
                for (_, position) in lines {
                    self.add_line(json, librarian.book(position)?.lookup(position, detail)?, &mut buffer)?;
                }
                Ok(buffer)
            };
            let shares: Vec<Result<Vec<u8>>> = match lines.len() > SHARE_LINES {
                true => job.parallel(|| lines.par_chunks(SHARE_LINES).map(answer_share).collect()),
                false => vec![answer_share(&lines)],
            };
            let mut buffer = Vec::new();
            for (share, lines) in shares.into_iter().zip(lines.chunks(SHARE_LINES)) {
                let unanswered = share.map(|answers| buffer.extend(answers)).map_or(lines, |()| &[]);
                for (number, position) in unanswered {
                    let Err(error) =
                        librarian.answer(position, detail).and_then(|answer| self.add_line(json, answer, &mut buffer))
                    else {
                        continue;
                    };
                    code = code.or(Some(error.code()));
                    output::error(format_args!("line {number}: {error}"));
                    match json {
                        true => output::add_json(
                            &json!({"input_line": number, "code": error.code(), "error": error.to_string()}),
                            &mut buffer,
                        )?,
                        false => buffer.extend(format!("error\tline {number}: {error}\n").bytes()),
                    }
                }
            }
            output::bytes(&buffer)?;
        }
        Ok(code.unwrap_or(0))
    }
}

/// Waits for one line, and takes as many more as have come already. `None`: the input has ended.
fn waiting_lines(input: &mut BufReader<io::Stdin>, count: &mut usize) -> io::Result<Option<Vec<Line>>> {
    let mut lines = Vec::new();
    loop {
        // Of a line past the limit, only enough is kept for it to be refused.
        let mut bytes = Vec::new();
        if input.take(MAX_POSITION_BYTES as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.pop_if(|byte| *byte == b'\n').is_none() && bytes.len() > MAX_POSITION_BYTES {
            input.skip_until(b'\n')?;
        }
        *count += 1;
        let line = String::from_utf8_lossy(&bytes).into_owned();
        lines.extend((!text::trim(&line).is_empty()).then_some((*count, line)));
        if !input.buffer().contains(&b'\n') {
            return Ok(Some(lines));
        }
    }
}

fn read_position(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_POSITION_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
    String::from_utf8(bytes).map_err(|cause| Error::Input(format!("{} is not UTF-8 text: {cause}", path.display())))
}
