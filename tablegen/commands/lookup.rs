//! `lookup`

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{Answer, Detail, Result};
use rayon::prelude::*;

use crate::{
    answers::{self, Origin},
    batch::{Batch, Row},
    context::Context,
    librarian::Librarian,
    lines::Lines,
    output,
    question::{Positions, Question},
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
  foregone lookup hex:6 - --json < positions.txt
  foregone export hex:4 --sample 10 | foregone lookup hex - --best-line")]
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
        if self.question.is_batch()? {
            return self.answer_input(context);
        }
        let librarian = Librarian::new(context, &self.question.game, self.table.as_ref())?;
        let json = context.shared.json;
        let answer = |origin: Option<&Origin>, position: &str| {
            let answer =
                answers::trimmed(librarian.answer(position, self.detail())?, self.no_moves);
            let describe = || {
                Ok(answers::describe(
                    &answer,
                    librarian.book(position)?.draw(position)?,
                ))
            };
            answers::print(json, origin, &answer, describe)
        };
        let games = match self.question.positions(&context.catalog)? {
            Positions::One(position) => {
                answer(None, &position).map_err(|error| self.question.placed(error))?;
                return Ok(0);
            }
            Positions::Several(games) => games,
        };
        let mut code = None;
        for (origin, position) in games {
            if let Err(error) = position.and_then(|position| answer(Some(&origin), &position)) {
                code = code.or(Some(error.code()));
                answers::print_failure(json, &origin, &self.question.placed(error))?;
            }
        }
        Ok(code.unwrap_or(0))
    }

    fn detail(&self) -> Detail {
        match (self.best_line, self.no_moves) {
            (true, _) => Detail::Line,
            (_, true) => Detail::Result,
            _ => Detail::Moves,
        }
    }

    fn add_line(&self, json: bool, row: &Row, answer: Answer, buffer: &mut Vec<u8>) -> Result<()> {
        answers::add_line(json, row, answers::trimmed(answer, self.no_moves), buffer)
    }

    fn answer_input(&self, context: &Context) -> Result<u8> {
        let json = context.shared.json;
        let detail = self.detail();
        let mut batch = Batch::new(context, &self.question.game, self.table.as_ref())?;
        let job = context.job()?;
        let mut input = Lines::new();
        let mut code = None;
        while let Some(lines) = input.waiting()? {
            let rows = batch.read(lines);
            // A share with any failure is done again below, a line at a time, where a table may be built for it.
            let answer_share = |rows: &[Row]| {
                let mut buffer = Vec::new();
                for row in rows {
                    let (librarian, position) = batch.question(row)?;
                    self.add_line(json, row, librarian.look_up(position, detail)?, &mut buffer)?;
                }
                Ok(buffer)
            };
            let shares: Vec<Result<Vec<u8>>> = match rows.len() > SHARE_LINES {
                true => job.parallel(|| rows.par_chunks(SHARE_LINES).map(answer_share).collect()),
                false => vec![answer_share(&rows)],
            };
            let mut buffer = Vec::new();
            for (share, rows) in shares.into_iter().zip(rows.chunks(SHARE_LINES)) {
                if let Ok(answers) = share {
                    buffer.extend(answers);
                    continue;
                }
                for row in rows {
                    match batch
                        .question(row)
                        .and_then(|(librarian, position)| librarian.answer(position, detail))
                    {
                        Ok(answer) => self.add_line(json, row, answer, &mut buffer)?,
                        Err(error) => {
                            code = code.or(Some(error.code()));
                            answers::add_failure(json, row, &error, &mut buffer)?;
                        }
                    }
                }
            }
            output::bytes(&buffer)?;
        }
        Ok(code.unwrap_or(0))
    }
}
