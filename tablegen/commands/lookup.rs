//! `lookup`

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{Answer, Detail, Result};
use rayon::prelude::*;

use crate::{
    answers,
    context::Context,
    librarian::Librarian,
    lines::{Line, Lines},
    output,
    question::Question,
};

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
    #[command(flatten)]
    question: Question,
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

impl Lookup {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let librarian = Librarian::new(context, &self.question.game, self.table.as_ref())?;
        if self.question.is_batch()? {
            return self.answer_input(context, &librarian);
        }
        let position = self.question.position(&context.catalog)?;
        let answer = librarian.answer(&position, self.detail()).map_err(|error| self.question.placed(error))?;
        let answer = answers::trimmed(answer, self.no_moves);
        match context.shared.json {
            true => output::json(&answer)?,
            false => output::line(answers::describe(&answer, librarian.book(&position)?.draw(&position)?))?,
        }
        Ok(0)
    }

    fn detail(&self) -> Detail {
        match (self.best_line, self.no_moves) {
            (true, _) => Detail::Line,
            (_, true) => Detail::Result,
            _ => Detail::Moves,
        }
    }

    fn add_line(&self, json: bool, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
        answers::add_line(json, answers::trimmed(answer, self.no_moves), buffer)
    }

    fn answer_input(&self, context: &Context, librarian: &Librarian) -> Result<u8> {
        let (json, detail, job) = (context.shared.json, self.detail(), context.job()?);
        let (mut input, mut code) = (Lines::new(), None);
        while let Some(lines) = input.waiting()? {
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
                    answers::add_failure(json, *number, &error, &mut buffer)?;
                }
            }
            output::bytes(&buffer)?;
        }
        Ok(code.unwrap_or(0))
    }
}
