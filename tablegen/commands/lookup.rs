//! `lookup`: answers positions from tables.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use clap::{Arg, Args};
use foregone_engine::{Answer, Detail, Error, Job, Result, values::Calculator};
use rayon::prelude::*;

use super::{draw, table_choice::game_of_table};
use crate::{
    answerer::Answerer,
    answers,
    context::Context,
    input::{
        batch::{Batch, Row},
        lines::Lines,
        question::{Positions, Question},
    },
    monitor::Monitor,
    origin::Origin,
    output, svg,
};

/// How many lines of a batch one thread answers at a time.
const CHUNK_LINES: usize = 32;

/// Read the result of a position and of its moves from a table
#[derive(Args)]
#[command(mut_args = let_game_be_left_out)]
#[command(after_help = "\
Examples:
  foregone lookup hex:5 c3 b4
  foregone lookup pawns ppp/3/PPP w --best-line
  foregone lookup hex:5 c3 b4 --svg answer.svg
  foregone lookup bridge KJ AQ w
  foregone lookup hex:6 - --json < positions.txt
  foregone export hex:4 --sample 10 | foregone lookup hex - --best-line")]
pub struct Lookup {
    #[command(flatten)]
    question: Question,
    /// Give only the position's result
    #[arg(long)]
    no_moves: bool,
    /// Also give a line of best play to the end of the game
    #[arg(long)]
    best_line: bool,
    /// Also give Grundy values, in any impartial game that has them
    #[arg(long)]
    grundy: bool,
    #[arg(skip)]
    calculator: OnceLock<Box<Calculator>>,
    /// Read this table file, not the tables in the folder; the game may then be left out
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Also draw the position in this file, with each move's result
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

/// The other commands that take a position have no table to give the game.
fn let_game_be_left_out(argument: Arg) -> Arg {
    if argument.get_id() != "game" {
        return argument;
    }
    argument
        .required(false)
        .default_value("")
        .hide_default_value(true)
}

impl Lookup {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let Some(path) = &self.table else {
            if self.question.game.is_empty() {
                let cause = "name a game, as in hex:5, or give a file with --table";
                return Err(Error::Input(cause.into()));
            }
            return self.answer(context);
        };
        let find = |name: Option<&str>| game_of_table(context, name, path);
        let completed = Lookup {
            question: self.question.or_about(&context.catalog, find)?,
            table: Some(path.clone()),
            svg: self.svg.clone(),
            calculator: OnceLock::new(),
            ..*self
        };
        completed.answer(context)
    }

    fn answer(&self, context: &Context) -> Result<u8> {
        let _monitor = self.prepare_grundy(context)?;
        if let Some(path) = &self.svg {
            self.draw(context, path)?;
        }
        if self.question.is_batch()? {
            return self.answer_input(context);
        }
        let json = context.shared.json;
        let answerer = Answerer::new(context, &self.question.game, self.table.as_deref())?;
        let games = match self.question.positions(&context.catalog)? {
            Positions::One(position) => {
                self.print(json, &answerer, None, &position)
                    .map_err(|error| self.question.locate(error))?;
                return Ok(0);
            }
            Positions::Several(games) => games,
        };
        let mut code = None;
        for (origin, position) in games {
            let printed =
                position.and_then(|position| self.print(json, &answerer, Some(&origin), &position));
            if let Err(error) = printed {
                code.get_or_insert(error.code());
                answers::print_failure(json, &origin, &self.question.locate(error))?;
            }
        }
        Ok(code.unwrap_or(0))
    }

    /// Writes the picture of `--svg`.
    fn draw(&self, context: &Context, path: &Path) -> Result<()> {
        if self.question.is_batch()? {
            let problem = "--svg draws one position, not those of standard input";
            return Err(Error::Input(problem.into()));
        }
        let position = self.question.position(&context.catalog)?;
        let game = context
            .catalog
            .open_for(&self.question.game, Some(&position))?;
        let locate = |error| self.question.locate(error);
        let picture = game.view(&position).map_err(locate)?.picture;
        draw::check_picture(context, &self.question, &game, &picture, path)?;
        let answerer = Answerer::new(context, &self.question.game, self.table.as_deref())?;
        let mut answer = answerer.answer(&position, self.detail())?;
        if self.no_moves {
            answers::remove_moves(&mut answer);
        }
        svg::save(&[&svg::marks::with_results(picture, &answer)], path)
    }

    /// If Grundy values are wanted, checks that the game may have them, and starts the monitor that
    /// holds them to the time limit.
    fn prepare_grundy(&self, context: &Context) -> Result<Option<Monitor>> {
        if !self.grundy {
            return Ok(None);
        }
        let job = context.job()?;
        let make = || Box::new(Calculator::new(&context.catalog, job));
        self.calculator
            .get_or_init(make)
            .check_game(&self.question.game)?;
        Ok(Some(context.monitor(job.progress())))
    }

    /// Takes from an answer what was not asked for, and adds what its table does not hold.
    fn finish(&self, mut answer: Answer) -> Result<Answer> {
        if self.no_moves {
            answers::remove_moves(&mut answer);
        }
        if let Some(calculator) = self.calculator.get() {
            calculator.add_grundy(&mut answer)?;
        }
        Ok(answer)
    }

    fn detail(&self) -> Detail {
        if self.best_line {
            Detail::Line
        } else if self.no_moves {
            Detail::Result
        } else {
            Detail::Moves
        }
    }

    /// Answers a position, and prints the answer with its picture.
    fn print(
        &self,
        json: bool,
        answerer: &Answerer,
        origin: Option<&Origin>,
        position: &str,
    ) -> Result<()> {
        let answer = self.finish(answerer.answer(position, self.detail())?)?;
        answers::print(json, origin, &answer, &|| {
            let picture = answerer.book(position)?.draw(position)?;
            Ok(answers::describe(&answer, picture))
        })
    }

    /// Answers each line of standard input. The exit code is that of the first failure.
    fn answer_input(&self, context: &Context) -> Result<u8> {
        let json = context.shared.json;
        let mut batch = Batch::new(context, &self.question.game, self.table.as_deref())?;
        let job = context.job()?;
        let mut input = Lines::new();
        let mut code = None;
        while let Some(lines) = input.read_available()? {
            let rows = batch.read(lines);
            let chunks = self.look_up_chunks(json, &batch, &rows, job);
            let mut buffer = Vec::new();
            for (chunk, rows) in chunks.into_iter().zip(rows.chunks(CHUNK_LINES)) {
                match chunk {
                    Ok(answers) => buffer.extend(answers),
                    Err(_) => {
                        let failure = self.answer_one_by_one(json, &batch, rows, &mut buffer)?;
                        code = code.or(failure);
                    }
                }
            }
            output::bytes(&buffer)?;
        }
        Ok(code.unwrap_or(0))
    }

    /// The fast path: the output for each chunk of rows, from the existing tables, in parallel.
    /// A chunk fails if any of its rows does.
    fn look_up_chunks(
        &self,
        json: bool,
        batch: &Batch,
        rows: &[Row],
        job: &Job,
    ) -> Vec<Result<Vec<u8>>> {
        let detail = self.detail();
        let look_up = |rows: &[Row]| {
            let mut buffer = Vec::new();
            for row in rows {
                let (answerer, position) = batch.question(row)?;
                let answer = self.finish(answerer.look_up(position, detail)?)?;
                answers::add_line(json, row.line, answer, &mut buffer)?;
            }
            Ok(buffer)
        };
        if rows.len() > CHUNK_LINES {
            job.parallel(|| rows.par_chunks(CHUNK_LINES).map(look_up).collect())
        } else {
            vec![look_up(rows)]
        }
    }

    /// The slow path, for a chunk that has failed. It may build a table for a row, and it reports
    /// each row's error. It returns the exit code of the first one.
    fn answer_one_by_one(
        &self,
        json: bool,
        batch: &Batch,
        rows: &[Row],
        buffer: &mut Vec<u8>,
    ) -> Result<Option<u8>> {
        let mut code = None;
        for row in rows {
            let answer = batch
                .question(row)
                .and_then(|(answerer, position)| answerer.answer(position, self.detail()))
                .and_then(|answer| self.finish(answer));
            match answer {
                Ok(answer) => answers::add_line(json, row.line, answer, buffer)?,
                Err(error) => {
                    code.get_or_insert(error.code());
                    answers::add_failure(json, row.line, &error, buffer)?;
                }
            }
        }
        Ok(code)
    }
}
