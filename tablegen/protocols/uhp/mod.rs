//! The Universal Hive Protocol (UHP). Every reply ends with a line that says `ok`.

mod engine;
mod options;

use foregone_engine::{Result, rules::text};

use self::engine::{Engine, Rejection};
use crate::{
    context::Context,
    input::lines::{self, Lines},
    output, wording,
};

/// Answers commands until `exit` or the end of the input.
pub fn serve(context: &Context, threefold_repetition: bool) -> Result<()> {
    let mut engine = Engine::new(context, threefold_repetition)?;
    let mut input = Lines::new();
    reply(engine.run("info", ""))?;
    while let Some(available) = input.read_available()? {
        for line in available {
            if let Err(error) = lines::check_length(&line.text) {
                reply(Err(error.into()))?;
                continue;
            }
            let (command, arguments) = text::first_word(&line.text);
            let command = command.to_ascii_lowercase();
            if command == "exit" {
                return Ok(());
            }
            reply(engine.run(&command, text::trim(arguments)))?;
        }
    }
    Ok(())
}

fn reply(outcome: std::result::Result<String, Rejection>) -> Result<()> {
    let lines = match outcome {
        Ok(lines) if lines.is_empty() => return output::line("ok"),
        Ok(lines) => lines,
        Err(Rejection::Error(error)) => format!("err {}", wording::error(&error)),
        Err(Rejection::InvalidMove(error)) => format!("invalidmove {}", wording::error(&error)),
    };
    output::line(format!("{lines}\nok"))
}
