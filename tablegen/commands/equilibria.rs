//! `equilibria`

mod json;
mod prose;

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
};

use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use foregone_engine::{
    Error, Result,
    matrix::{Comma, Effort, Game, Hints, MAX_FILE_BYTES},
    rules::Decoded,
};

use crate::{context::Context, output};

const TRY_ANYWAY: &str = "(--ignore-plan tries anyway)";

/// Find every extreme Nash equilibrium of a two-player matrix game, exactly
#[derive(Args)]
#[command(after_help = "\
A matrix has a pair of payoffs in each cell, or one payoff for a zero-sum game. Two matrices with a blank line between \
them are the row player's and the column player's. Prints from Python and R, and lrsnash's files, are read too. \
Labels are optional:

          Left  Right
  Top     2,1   0,0
  Bottom  0,0   1/2,2.5

Examples:
  foregone equilibria stag-hunt
  foregone equilibria game.nfg --json
  printf '3 -1\\n-2 1\\n' | foregone equilibria -")]
pub struct Equilibria {
    /// A .nfg, CSV or plain file; - for standard input; or prisoners-dilemma, chicken, stag-hunt, matching-pennies or
    /// rock-paper-scissors
    file: PathBuf,
    /// What a comma inside a cell means, where the file leaves that in doubt
    #[arg(long, value_name = "MEANING")]
    comma: Option<Meaning>,
    /// Whether a first line of numbers gives the size or labels the columns, where the file leaves that in doubt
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
        let job = context.job()?;
        let game = self.game()?;
        for note in game.notes() {
            match &note.otherwise {
                Some(advice) => context.note(&format!(
                    "{}; otherwise {}",
                    note.text,
                    crate::wording::advice(advice)
                )),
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
            .watch("equilibria", || game.solve(effort, job))
            .map_err(|error| match error {
                Error::Refused(cause) => Error::Refused(format!("{cause} {TRY_ANYWAY}")),
                other => other,
            })?;

        // A long list goes out in pieces. A signal cuts it short, unless that signal is why it is being printed.
        let mut buffer = String::new();
        let was_stopped = job.check_stopped().is_err();
        let mut print = |piece: &str| {
            buffer += piece;
            if buffer.len() < 1 << 16 {
                return Ok(());
            }
            job.check_stopped().or_else(|stop| {
                if was_stopped || stop.code() == 5 {
                    Ok(())
                } else {
                    Err(stop)
                }
            })?;
            output::bytes(std::mem::take(&mut buffer).as_bytes())
        };
        if context.shared.json {
            json::print(&game, &solution, &mut print)?
        } else {
            prose::print(&game, &solution, &mut print)?
        }
        output::bytes(buffer.as_bytes())?;
        Ok(match &solution.incomplete {
            None => 0,
            // A zero-sum game has been solved, even if its optimal strategies are too many to list.
            Some(Error::Refused(cause)) => {
                context.note(&format!(
                    "only one equilibrium is given: {cause} {TRY_ANYWAY}"
                ));
                0
            }
            Some(cause) => {
                context.note(&format!(
                    "{}; there may be more equilibria",
                    crate::wording::error(cause)
                ));
                cause.code()
            }
        })
    }

    /// A file comes before a name that it shares.
    fn game(&self) -> Result<Game> {
        let is_input = self.file.as_os_str() == "-";
        if let Some(game) = self
            .file
            .to_str()
            .filter(|_| !self.file.is_file())
            .and_then(Game::named)
        {
            return Ok(game);
        }
        let name = if is_input {
            "standard input".as_ref()
        } else {
            self.file.as_path()
        };
        let text = if is_input {
            read_text(io::stdin())
        } else {
            File::open(name).and_then(read_text)
        };
        let text = text.map_err(|cause| {
            let names = format!(
                "; the games known by name are {}",
                Game::names().collect::<Vec<_>>().join(", ")
            );
            let hint = if cause.kind() == io::ErrorKind::NotFound {
                names.as_str()
            } else {
                ""
            };
            Error::Input(format!("cannot read {}: {cause}{hint}", name.display()))
        })?;
        Game::read_with(&text, self.hints()).map_err(|error| error.in_file(name))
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

/// Reads just past the limit, so that a longer text is refused. That may cut a character in two.
fn read_text(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    Decoded::new(source)
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
