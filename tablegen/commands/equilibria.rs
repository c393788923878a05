//! The `equilibria` command: reads a matrix game, solves it and prints the solution.

mod json;
mod prose;

use std::path::PathBuf;

use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use foregone_engine::{
    Error, Job, Result,
    matrix::{Comma, Effort, Game, Hints, MAX_FILE_BYTES, Solution},
    rules::{Advice, Interruption},
};

use crate::{arguments::Saving, context::Context, input::whole, output, wording};

/// Output is written once this many bytes are waiting.
const BUFFER_BYTES: usize = 1 << 16;

/// Find every extreme Nash equilibrium of a matrix game, exactly
#[derive(Args)]
#[command(after_help = "\
A matrix has a pair of payoffs in each cell, or one payoff for a zero-sum game. Two matrices \
with a blank line between them are the row player's and the column player's. Prints from Python \
and R, and lrsnash's files, are read too. Labels are optional:

          Left  Right
  Top     2,1   0,0
  Bottom  0,0   1/2,2.5

Examples:
  foregone equilibria stag-hunt
  foregone equilibria game.nfg --json
  printf '3 -1\\n-2 1\\n' | foregone equilibria -")]
pub struct Equilibria {
    /// A .nfg, CSV or plain file; - for standard input; or prisoners-dilemma, chicken, stag-hunt,
    /// matching-pennies or rock-paper-scissors
    file: PathBuf,
    /// What a comma inside a cell means, where the file leaves that in doubt
    #[arg(long, value_name = "MEANING")]
    comma: Option<Meaning>,
    /// Whether a first line of numbers gives the size or labels the columns, where the file leaves
    /// that in doubt
    #[arg(long, value_name = "ANSWER", value_parser = yes_or_no())]
    header: Option<bool>,
    /// Whether a first column of numbers labels the rows, where the file leaves that in doubt
    #[arg(long, value_name = "ANSWER", value_parser = yes_or_no())]
    index: Option<bool>,
    /// Whether the matrix has a row or column of minima, maxima, totals or means, to be left out
    #[arg(long, value_name = "ANSWER", value_parser = yes_or_no())]
    margins: Option<bool>,
    /// Whether each line is one cell of the game: two strategies and their payoffs
    #[arg(long, value_name = "ANSWER", value_parser = yes_or_no())]
    long: Option<bool>,
    /// Try even a game that looks too large
    #[arg(long)]
    ignore_plan: bool,
    #[command(flatten)]
    saving: Saving,
}

#[derive(Clone, Copy, ValueEnum)]
enum Meaning {
    Pair,
    Decimal,
    Thousands,
}

fn yes_or_no() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["yes", "no"]).map(|answer| answer == "yes")
}

impl Equilibria {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let job = &context
            .job()?
            .clone()
            .with_checkpoints_every(self.saving.checkpoint_every);
        let game = self.game()?;
        for note in game.notes() {
            match &note.otherwise {
                Some(advice) => {
                    let advice = wording::advice(advice);
                    context.note(&format!("{}; otherwise {advice}", note.text));
                }
                None => context.note(&note.text),
            }
        }
        let monitor = context.monitor(job.progress()).catch_signals()?;
        let effort = if self.ignore_plan {
            Effort::Unlimited
        } else {
            Effort::Limited
        };
        let solution = monitor
            .watch("equilibria", || game.solve_in(&context.folder, effort, job))
            .map_err(with_override)?;
        print_solution(&game, &solution, context.shared.json, job)?;

        let Some(cause) = solution.incomplete else {
            return Ok(0);
        };
        // A zero-sum game has been solved, even if its optimal strategies are too many to list.
        if is_refusal(&cause) {
            let cause = wording::error(&with_override(cause));
            context.note(&format!("only one equilibrium is given: {cause}"));
            return Ok(0);
        }
        let message = wording::error(&cause);
        let resuming = if solution.is_saved {
            "; the work is saved, and the same command resumes it"
        } else {
            ""
        };
        context.note(&format!(
            "{message}; there may be more equilibria{resuming}"
        ));
        Ok(cause.code())
    }

    /// The game that the argument names. A file takes precedence over a built-in game of the same
    /// name.
    fn game(&self) -> Result<Game> {
        if !self.file.is_file()
            && let Some(game) = self.file.to_str().and_then(Game::named)
        {
            return Ok(game);
        }
        let text = whole::read(&self.file, "a matrix game", MAX_FILE_BYTES)
            .map_err(|error| self.with_names(error))?;
        Game::read_with(&text, self.hints()).map_err(|error| error.in_file(whole::name(&self.file)))
    }

    /// A missing file may be a misspelt name of a built-in game.
    fn with_names(&self, error: Error) -> Error {
        if self.file.exists() || self.file.as_os_str() == "-" {
            return error;
        }
        let names: Vec<_> = Game::names().collect();
        let words = format!("the games known by name are {}", names.join(", "));
        wording::advised(error, words)
    }

    fn hints(&self) -> Hints {
        let mut hints = Hints::default();
        hints.comma = self.comma.map(|meaning| match meaning {
            Meaning::Pair => Comma::Pair,
            Meaning::Decimal => Comma::Decimal,
            Meaning::Thousands => Comma::Thousands,
        });
        hints.header = self.header;
        hints.index = self.index;
        hints.margins = self.margins;
        hints.long = self.long;
        hints
    }
}

fn is_refusal(error: &Error) -> bool {
    matches!(error.root(), Error::Refused(_))
}

/// Adds to a refusal the option that overrides it.
fn with_override(error: Error) -> Error {
    if is_refusal(&error) {
        error.advised(Advice::Override("ignore-plan".into()))
    } else {
        error
    }
}

/// Prints a solution in pieces, since the list may be long. A signal cuts the output short, unless
/// the job had already stopped before printing began. The time limit never does.
fn print_solution(game: &Game, solution: &Solution, as_json: bool, job: &Job) -> Result<()> {
    let mut buffer = String::new();
    let was_stopped = job.check_stopped().is_err();
    let mut print = |piece: &str| {
        buffer += piece;
        if buffer.len() < BUFFER_BYTES {
            return Ok(());
        }
        if let Err(stop) = job.check_stopped()
            && !was_stopped
            && !is_out_of_budget(&stop)
        {
            return Err(stop);
        }
        output::bytes(std::mem::take(&mut buffer).as_bytes())
    };
    if as_json {
        json::print(game, solution, &mut print)?;
    } else {
        prose::print(game, solution, &mut print)?;
    }
    output::bytes(buffer.as_bytes())
}

fn is_out_of_budget(error: &Error) -> bool {
    matches!(
        error.root(),
        Error::Exhausted(_) | Error::Stopped(Interruption::TimeLimit)
    )
}
