//! `uhp`: the lines of the Universal Hive Protocol. Every reply ends with a line that says `ok`.

mod engine;
mod options;

use clap::Args;
use foregone_engine::{
    Error, Result,
    rules::{MAX_POSITION_BYTES, text},
};

use crate::{context::Context, lines::Lines, output};

/// Speak the Universal Hive Protocol, as Mzinga's viewer and match runners do
#[derive(Args)]
#[command(after_help = "\
--time-limit applies to each bestmove and perft. SIGINT ends one early; at any other time it ends the program. \
For a match runner that passes no arguments, give it a shell script that runs: exec foregone uhp

Example:
  printf 'newgame Base+MLP\\nplay wL\\nbestmove time 00:00:01\\n' | foregone uhp")]
pub struct Uhp {
    /// Make a position's third occurrence a draw, as nokamute does and Mzinga does not
    #[arg(long)]
    threefold_repetition: bool,
}

/// Why a command was not carried out.
enum Failure {
    Error(Error),
    InvalidMove(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Error(error)
    }
}

impl Uhp {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut engine = engine::Engine::new(context, self.threefold_repetition)?;
        let mut input = Lines::new();
        reply(engine.run("info", ""))?;
        while let Some(lines) = input.waiting()? {
            for (_, line) in lines {
                let (command, arguments) = text::first_word(&line);
                reply(match command.to_ascii_lowercase().as_str() {
                    _ if line.len() > MAX_POSITION_BYTES => Err(Error::Refused(format!(
                        "a line may be at most {MAX_POSITION_BYTES} bytes long"
                    ))
                    .into()),
                    "exit" => return Ok(0),
                    command => engine.run(command, text::trim(arguments)),
                })?;
            }
        }
        Ok(0)
    }
}

fn reply(outcome: std::result::Result<String, Failure>) -> Result<()> {
    match outcome {
        Ok(lines) if lines.is_empty() => output::line("ok"),
        Ok(lines) => output::line(format_args!("{lines}\nok")),
        Err(Failure::Error(error)) => {
            output::line(format_args!("err {}\nok", crate::wording::error(&error)))
        }
        Err(Failure::InvalidMove(error)) => output::line(format_args!("invalidmove {error}\nok")),
    }
}
