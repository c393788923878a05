//! `survey`: the result of every size in a range.

mod grid;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use foregone_engine::{
    Answer, Detail, Error, Job, Outcome, Result, catalog::Member, rules::Picture, survey,
};
use serde::Serialize;

use self::grid::{Cell, Grid};
use super::{export::escape_formula, prove::UNSETTLED};
use crate::{
    arguments::EachLimit,
    context::Context,
    monitor::Monitor,
    output::{self, Failure, Subject},
    svg,
};

/// Give the result of the start for every size in a range
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone survey pawns:3..6x2..5
  foregone survey pawns:1..1000 --b-file
  foregone survey domineering:2..8x2..8 --each-limit 10s --svg grid.svg
  foregone survey octal:0.77:1..200 --csv

In a heap game, a size's position is one heap of that size.")]
pub struct Survey {
    /// The games, with ranges, as in pawns:3..6x2..8
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    /// Write a row of CSV for each size
    #[arg(long, conflicts_with = "b_file")]
    csv: bool,
    /// Write the results of one range as a b-file for the OEIS
    #[arg(long)]
    b_file: bool,
    /// Also draw the grid in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// What the grid and the b-file give, and what a period is sought in [default: the first of
    /// grundy, score and outcome that the game has]
    #[arg(long, ignore_case = true)]
    term: Option<Term>,
    #[command(flatten)]
    limit: EachLimit,
}

/// One number that stands for a result.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Term {
    /// The Grundy value
    Grundy,
    /// The first player's score
    Score,
    /// 1 if the first player wins, -1 for a loss, and 0 for a tie or a draw
    Outcome,
}

impl Term {
    fn of(self, answer: &Answer) -> Option<i128> {
        match (self, answer.verdict.outcome) {
            (_, Outcome::Unknown) => None,
            (Term::Grundy, _) => answer.grundy.map(i128::from),
            (Term::Score, _) => answer.verdict.score.map(i128::from),
            (Term::Outcome, Outcome::Win) => Some(1),
            (Term::Outcome, Outcome::Loss) => Some(-1),
            (Term::Outcome, _) => Some(0),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Term::Grundy => "Grundy value",
            Term::Score => "score",
            Term::Outcome => "outcome",
        }
    }
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    answer: &'a Answer,
    /// The numbers that the ranges stand for.
    size: &'a [usize],
    #[serde(flatten)]
    failure: Option<Failure>,
}

const COLUMNS: &str = "game,size,outcome,score,grundy,basis,best_move";

impl Survey {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut surveys = Vec::new();
        for name in &self.games {
            surveys.push(survey::Survey::new(
                &context.catalog,
                &context.folder,
                name,
            )?);
        }
        self.check_options(context, &surveys)?;
        let job = context.job()?;
        let monitor = context.monitor(job.progress()).catch_signals()?;
        if self.csv {
            output::line(COLUMNS)?;
        }
        let mut code = None;
        let mut pictures = Vec::new();
        for (name, survey) in self.games.iter().zip(&surveys) {
            let answers = self.answer_all(context, survey, &monitor, &mut code)?;
            if answers.iter().any(Option::is_some) {
                pictures.push(self.present(context, name, survey, &answers)?);
            }
        }
        if let Some(path) = self.svg.as_ref().filter(|_| !pictures.is_empty()) {
            output::check_destination(path, &context.catalog.files_read())?;
            svg::save(&Vec::from_iter(&pictures), path)?;
        }
        if let Err(stop) = job.check_stopped()
            && code.is_some()
        {
            context.note(&format!(
                "{stop}; the same command goes on from the work that was kept"
            ));
            return Ok(stop.code());
        }
        Ok(code.unwrap_or(0))
    }

    fn check_options(&self, context: &Context, surveys: &[survey::Survey]) -> Result<()> {
        if context.shared.json && (self.csv || self.b_file) {
            let problem = "give only one of --json, --csv and --b-file";
            return Err(Error::Input(problem.into()));
        }
        if self.b_file && (surveys.len() > 1 || surveys[0].sizes()[0].numbers.len() != 1) {
            let problem = "a b-file is one sequence, so it takes one game with one range";
            return Err(Error::Input(problem.into()));
        }
        match &self.svg {
            Some(path) => output::check_destination(path, &[]),
            None => Ok(()),
        }
    }

    /// The answer for each size, without its moves, unless it failed. Lines of JSON and CSV are
    /// printed as they come. `code` gets the exit code of the first size that has no result.
    fn answer_all(
        &self,
        context: &Context,
        survey: &survey::Survey,
        monitor: &Monitor,
        code: &mut Option<u8>,
    ) -> Result<Vec<Option<Answer>>> {
        let json = context.shared.json;
        let detail = if json || self.csv {
            Detail::Moves
        } else {
            Detail::Result
        };
        let job = context.job()?;
        let mut answers = Vec::new();
        for size in survey.sizes() {
            let answer = job.check_stopped().and_then(|()| {
                let answer = |job: &Job| survey.answer(size, detail, job);
                monitor.watch_item(&size.name, self.limit.each_limit, job, answer)
            });
            let failure = failure_of(&answer);
            if let Some(failure) = &failure {
                code.get_or_insert(failure.code);
                if answer.is_err() && job.check_stopped().is_ok() {
                    output::error_about(&size.name, failure);
                }
            }
            if json {
                print_json(size, &answer, failure)?;
            } else if self.csv {
                output::bytes(&csv_row(size, answer.as_ref().ok())?)?;
            }
            answers.push(answer.ok().map(|mut answer| {
                answer.moves = None;
                answer
            }));
        }
        Ok(answers)
    }

    /// The term that was asked for, or else the first that every result has.
    fn term(&self, answers: &[Option<Answer>]) -> Result<Term> {
        let mut known: Vec<_> = answers.iter().flatten().collect();
        known.retain(|answer| answer.verdict.outcome != Outcome::Unknown);
        let is_in_all = |term: &Term| known.iter().all(|answer| term.of(answer).is_some());
        match self.term {
            Some(term) if is_in_all(&term) => Ok(term),
            Some(term) => Err(Error::Input(format!(
                "these results have no {}; leave out --term",
                term.name()
            ))),
            None if known.is_empty() => Ok(Term::Outcome),
            None => {
                let richer = [Term::Grundy, Term::Score].into_iter().find(is_in_all);
                Ok(richer.unwrap_or(Term::Outcome))
            }
        }
    }

    /// Prints the grid or the b-file, and the periods. Returns the grid's picture.
    fn present(
        &self,
        context: &Context,
        name: &str,
        survey: &survey::Survey,
        answers: &[Option<Answer>],
    ) -> Result<Picture> {
        let term = self.term(answers)?;
        let term_of = |answer: &Option<Answer>| term.of(answer.as_ref()?);
        let terms: Vec<_> = answers.iter().map(term_of).collect();
        let periods = describe_periods(survey, &terms, context.job()?);
        let cell = |(answer, number): (&Option<Answer>, &Option<i128>)| Cell {
            outcome: answer.as_ref().map(|answer| answer.verdict.outcome),
            number: number.filter(|_| term != Term::Outcome),
        };
        let cells: Vec<_> = answers.iter().zip(&terms).map(cell).collect();
        let title = format!("{name}: the {} for the player to move", term.name());
        let grid = Grid::new(&title, survey, &cells);
        if self.b_file {
            output::line(b_file(&title, &periods, survey.sizes(), &terms))?;
        } else if self.csv || context.shared.json {
            for period in &periods {
                context.note(&format!("{name}: {period}"));
            }
        } else if periods.is_empty() {
            output::line(grid.text())?;
        } else {
            output::line(format!("{}\n\n{}", grid.text(), periods.join("\n")))?;
        }
        Ok(grid.picture(&periods))
    }
}

/// Why a size has no result, if it has none.
fn failure_of(answer: &Result<Answer>) -> Option<Failure> {
    match answer {
        Ok(answer) if answer.verdict.outcome != Outcome::Unknown => None,
        Ok(answer) => Some(match answer.stopped {
            Some(why) => Failure::of(&Error::Stopped(why)),
            None => Failure::new(UNSETTLED, "the search does not settle it".into()),
        }),
        Err(error) => Some(Failure::of(error)),
    }
}

fn print_json(size: &Member, answer: &Result<Answer>, failure: Option<Failure>) -> Result<()> {
    match answer {
        Ok(answer) => output::json(&Printed {
            answer,
            size: &size.numbers,
            failure,
        }),
        Err(error) => {
            let game = size.name.clone();
            output::json(&Failure::of(error).about(Subject::Game { game }))
        }
    }
}

fn csv_row(size: &Member, answer: Option<&Answer>) -> Result<Vec<u8>> {
    let game = answer.map_or(&size.name, |answer| &answer.game);
    let mut cells = vec![game.clone(), grid::label(&size.numbers)];
    if let Some(answer) = answer {
        let number = |term: Term| term.of(answer).map_or(String::new(), |it| it.to_string());
        let best_move = answer.best_moves().next();
        let best_move = best_move.filter(|_| answer.verdict.outcome != Outcome::Unknown);
        cells.extend([
            answer.verdict.outcome.to_string(),
            number(Term::Score),
            number(Term::Grundy),
            format!("{:?}", answer.basis).to_lowercase(),
            escape_formula(best_move.unwrap_or_default()),
        ]);
    }
    cells.resize(COLUMNS.split(',').count(), String::new());
    let mut row = Vec::new();
    let written = csv::Writer::from_writer(&mut row).write_record(cells);
    written.map_err(|cause| Error::Failed(format!("cannot write CSV: {cause}")))?;
    Ok(row)
}

/// A line for each row that has a period, in its first stretch of known results.
fn describe_periods(survey: &survey::Survey, terms: &[Option<i128>], job: &Job) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = terms;
    for row in survey.rows() {
        let (terms, later) = rest.split_at(row.len());
        rest = later;
        let first = terms.iter().take_while(|term| term.is_none()).count();
        let known = first..first + terms[first..].iter().take_while(|it| it.is_some()).count();
        let Some(period) = survey.period(&row[known.clone()], &terms[known], job) else {
            continue;
        };
        lines.push(match &row[0].numbers[..] {
            [] | [_] => period.to_string(),
            [others @ .., _] => format!("row {}: {period}", grid::label(others)),
        });
    }
    lines
}

/// A b-file may have no gap, so it has only the first stretch of known terms.
fn b_file(title: &str, periods: &[String], sizes: &[Member], terms: &[Option<i128>]) -> String {
    let mut lines = vec![format!("# {title}")];
    lines.extend(periods.iter().map(|period| format!("# {period}")));
    let pairs = sizes
        .iter()
        .zip(terms)
        .skip_while(|(_, term)| term.is_none());
    lines.extend(pairs.map_while(|(size, &term)| Some(format!("{} {}", size.numbers[0], term?))));
    lines.join("\n")
}
