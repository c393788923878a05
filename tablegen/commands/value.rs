//! `value`: the canonical form of a sum of games.

use std::{io::Write, path::PathBuf};

use clap::Args;
use foregone_engine::{
    Error, Job, Result,
    entry::Basis,
    partizan::{MAX_TEXT_BYTES, OutcomeClass},
    rules::text,
    values::{Calculator, Evaluation, TermValue, WinningMove},
};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    answers,
    context::Context,
    input::lines::{self, Line, Lines},
    output, svg, wording,
};

/// How many lines of a batch one thread answers at a time.
const CHUNK_LINES: usize = 32;
/// A list of terms leaves out any value that is longer.
const LONGEST_LISTED: usize = 200;
const PLAYERS: [&str; 2] = ["Left", "Right"];

/// Find the canonical form of a sum of games, and a winning move
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone value domineering:2x3 '{2|-1/2}' '*2' -1/2
  foregone value toads:5 'toads t.tff' 'nim 3,4'
  foregone value domineering:2x9 --svg thermograph.svg
  foregone value domineering:4x5 - --no-moves < boards.txt")]
pub struct Value {
    /// A game with an optional position, or a value in CGSuite's notation; - reads one sum per line
    /// of standard input, and GAME - reads one position per line
    #[arg(required = true, value_name = "TERM")]
    terms: Vec<String>,
    /// Do not look for winning moves
    #[arg(long)]
    no_moves: bool,
    /// Draw the sum's thermograph in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

/// The JSON for a line of standard input.
#[derive(Serialize)]
struct Numbered<'a> {
    #[serde(flatten)]
    evaluation: &'a Evaluation,
    input_line: usize,
}

impl Value {
    pub fn run(&self, context: &Context) -> Result<u8> {
        match &self.terms[..] {
            [dash] if dash == "-" => self.answer_input(context, None),
            [game, dash] if dash == "-" => self.answer_input(context, Some(game)),
            terms if terms.iter().any(|term| term == "-") => Err(Error::Input(
                "- stands for standard input, alone or after one game; to subtract a term, write \
                 the minus directly before it"
                    .into(),
            )),
            _ => self.answer_terms(context),
        }
    }

    fn answer_terms(&self, context: &Context) -> Result<u8> {
        if let Some(path) = &self.svg {
            output::check_destination(path, &[])?;
        }
        let job = context.job()?;
        let calculator = Calculator::new(&context.catalog, job);
        let monitor = context.monitor(job.progress()).catch_signals()?;
        let evaluation = monitor
            .watch("value", || calculator.sum(&self.terms, !self.no_moves))
            .map_err(|error| self.with_hint(error))?;
        if let Some(path) = &self.svg {
            output::check_destination(path, &context.catalog.files_read())?;
            svg::save(&[&evaluation.thermograph.picture()], path)?;
        }
        if context.shared.json {
            output::json(&evaluation)?;
        } else {
            output::line(describe(&evaluation))?;
        }
        Ok(0)
    }

    /// Other commands take a game and its position as separate arguments, and this one does not.
    fn with_hint(&self, error: Error) -> Error {
        let is_bare_name = |term: &String| {
            term.starts_with(char::is_alphabetic) && !term.contains(char::is_whitespace)
        };
        let may_lack_quotes = self.terms.iter().rev().skip(1).any(is_bare_name);
        if may_lack_quotes && matches!(error.root(), Error::Input(_)) {
            let hint = "each argument is one term, so put a game and its position in quotes";
            return wording::advised(error, hint.into());
        }
        error
    }

    /// Answers each line of standard input. The exit code is that of the first failure.
    fn answer_input(&self, context: &Context, game: Option<&str>) -> Result<u8> {
        if self.svg.is_some() {
            return Err(Error::Input(
                "--svg draws one sum, and cannot be used with standard input".into(),
            ));
        }
        let job = context.job()?;
        let calculator = Calculator::new(&context.catalog, job);
        if let Some(game) = game {
            calculator.check_game(game)?;
        }
        let _monitor = context.monitor(job.progress());
        let json = context.shared.json;
        let answer = |line: &Line| {
            job.check_stopped()?;
            lines::check_length(&line.text)?;
            let evaluation = match game {
                Some(game) => calculator.position(game, &line.text, !self.no_moves)?,
                None => calculator.sum(&[&line.text], !self.no_moves)?,
            };
            render(json, line.number, &evaluation)
        };
        let mut input = Lines::new();
        let mut code = None;
        while let Some(lines) = input.read_available()? {
            let mut buffer = Vec::new();
            for (line, answered) in lines.iter().zip(answer_all(&lines, job, &answer)) {
                match answered {
                    Ok(bytes) => buffer.extend(bytes),
                    Err(error) if matches!(error.root(), Error::Stopped(_)) => {
                        output::bytes(&buffer)?;
                        return Err(error);
                    }
                    Err(error) => {
                        code.get_or_insert(error.code());
                        answers::add_failure(json, line.number, &error, &mut buffer)?;
                    }
                }
            }
            output::bytes(&buffer)?;
        }
        Ok(code.unwrap_or(0))
    }
}

fn answer_all(
    lines: &[Line],
    job: &Job,
    answer: &(dyn Fn(&Line) -> Result<Vec<u8>> + Sync),
) -> Vec<Result<Vec<u8>>> {
    job.parallel(|| {
        lines
            .par_iter()
            .with_min_len(CHUNK_LINES)
            .map(answer)
            .collect()
    })
}

/// The answer to a line of a batch. Unless it is JSON, it has the sum, its value, outcome class, mean
/// and temperature, and any winning moves, separated by tabs.
fn render(json: bool, input_line: usize, evaluation: &Evaluation) -> Result<Vec<u8>> {
    let mut line = Vec::with_capacity(128);
    if json {
        let numbered = Numbered {
            evaluation,
            input_line,
        };
        output::add_json(&numbered, &mut line)?;
        return Ok(line);
    }
    let terms: Vec<_> = evaluation.terms.iter().map(|it| &*it.term).collect();
    let _ = write!(
        line,
        "{}\t{}\t{}\t{}\t{}",
        terms.join(" + "),
        evaluation.value.as_deref().unwrap_or("too long"),
        evaluation.outcome_class,
        evaluation.mean,
        evaluation.temperature
    );
    for winning in describe_moves(evaluation) {
        let _ = write!(line, "\t{winning}");
    }
    if evaluation.terms.iter().any(is_by_theory) {
        line.extend(b"\tfrom theory");
    }
    line.push(b'\n');
    Ok(line)
}

fn is_by_theory(term: &TermValue) -> bool {
    term.basis == Some(Basis::Theory)
}

fn describe(evaluation: &Evaluation) -> String {
    let mut lines = Vec::new();
    let is_sum = evaluation.terms.len() > 1;
    for (number, term) in (1..).zip(&evaluation.terms) {
        if is_sum {
            lines.push(format!("term {number}: {}", describe_term(term, true)));
        } else if term.basis.is_some() {
            lines.push(describe_term(term, false));
        }
    }
    let too_long = || format!("over {} as text", text::size(MAX_TEXT_BYTES as f64));
    let winner = match evaluation.outcome_class {
        OutcomeClass::Left => "Left wins, whoever starts",
        OutcomeClass::Right => "Right wins, whoever starts",
        OutcomeClass::Next => "whoever starts wins",
        OutcomeClass::Previous => "whoever starts loses",
    };
    lines.extend([
        format!(
            "value: {}",
            evaluation.value.clone().unwrap_or_else(too_long)
        ),
        format!("outcome class: {} ({winner})", evaluation.outcome_class),
        format!("mean: {}", evaluation.mean),
        format!("temperature: {}", evaluation.temperature),
    ]);
    lines.extend(describe_moves(evaluation));
    lines.join("\n")
}

fn describe_term(term: &TermValue, with_value: bool) -> String {
    let mut line = term.term.clone();
    let is_short = |value: &&String| value.len() <= LONGEST_LISTED;
    if with_value
        && term.basis.is_some()
        && let Some(value) = term.value.as_ref().filter(is_short)
    {
        line += &format!(" = {value}");
    }
    if let Some([left, _]) = term.players {
        line += &format!("  (Left plays {left})");
    }
    if is_by_theory(term) {
        line += "  (from theory)";
    }
    line
}

fn describe_moves(evaluation: &Evaluation) -> Vec<String> {
    let Some(moves) = &evaluation.winning_moves else {
        return Vec::new();
    };
    let describe = |player: &str, winning: &WinningMove| {
        let place = match evaluation.terms.len() {
            1 => String::new(),
            _ => format!(" in term {}", winning.term),
        };
        let leaves = winning.leaves.as_deref();
        let leaves = leaves.unwrap_or("a value that is too long to write");
        match &winning.name {
            Some(name) => format!("{player} wins by {name}{place}, leaving {leaves}"),
            None => format!("{player} wins by moving{place} to {leaves}"),
        }
    };
    let players = PLAYERS.into_iter().zip([&moves.left, &moves.right]);
    players
        .filter_map(|(player, winning)| Some(describe(player, winning.as_ref()?)))
        .collect()
}
