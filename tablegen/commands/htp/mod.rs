//! `htp`: the lines of the Hex text protocol, which are those of GTP 2.

mod engine;
mod solver;

use clap::Args;
use foregone_engine::{
    Error, Result,
    rules::{MAX_POSITION_BYTES, text},
};

use crate::{context::Context, lines::Lines, output};

/// Speak the Hex text protocol, as HexGui and Benzene's scripts do
#[derive(Args)]
#[command(after_help = "\
--time-limit applies to each command: to genmove (10s unless given), and to the solving commands.

Example:
  printf 'boardsize 7\\nplay b a1\\ndfpn-solve-state white\\n' | foregone htp")]
pub struct Htp {}

impl Htp {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let (mut engine, mut input) = (engine::Engine::new(context)?, Lines::new());
        while let Some(lines) = input.waiting()? {
            for (number, line) in lines {
                let mut words = text::trim(line.split('#').next().unwrap_or_default()).split_whitespace().peekable();
                let id = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
                let command = words.next().map(str::to_ascii_lowercase);
                let reply = match command.as_deref() {
                    _ if line.len() > MAX_POSITION_BYTES => {
                        Err(Error::Refused(format!("a line may be at most {MAX_POSITION_BYTES} bytes long")))
                    }
                    Some(command) => engine.run(command, &words.collect::<Vec<_>>()),
                    None if id.is_some() => Err(Error::Input("there is no command after the number".into())),
                    None => continue,
                };
                let id = id.unwrap_or_default();
                match &reply {
                    Ok(reply) => output::line(format_args!("={id} {reply}\n"))?,
                    Err(error) => output::line(format_args!("?{id} {error} (line {number})\n"))?,
                }
                if reply.is_ok() && command.as_deref() == Some("quit") {
                    return Ok(0);
                }
            }
        }
        Ok(0)
    }
}
