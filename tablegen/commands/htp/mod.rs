//! `htp`: the Hex text protocol, whose lines are those of GTP 2.

mod engine;
mod game;
mod requests;
mod settings;
mod solver;

use clap::Args;
use foregone_engine::Result;

use crate::{context::Context, opponent, output};

/// Speak the Hex text protocol, as HexGui and Benzene's scripts do
#[derive(Args)]
#[command(after_help = "\
--time-limit applies to each command: to genmove (10s unless given), and to the solving commands. The line \
'# interrupt', which HexGui's Stop button sends, ends one early.

Examples:
  printf 'boardsize 7\\nplay b a1\\ndfpn-solve-state white\\n' | foregone htp
  foregone htp --level 7 --allow-swap --time-limit 2s")]
pub struct Htp {
    /// How well genmove plays: of ten moves, so many are its best and the rest are random
    #[arg(long, value_name = "0..10", default_value = "perfect", value_parser = opponent::level)]
    level: u8,
    /// Fixes the random choices of a lower level [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Let genmove swap an opening that is known to win, as param_game allow_swap 1 does
    #[arg(long)]
    allow_swap: bool,
}

impl Htp {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let solver = solver::Solver::new(
            context,
            self.level,
            self.seed.unwrap_or_else(opponent::seed_from_clock),
        );
        let mut engine = engine::Engine::new(context, solver, self.allow_swap)?;
        for request in requests::listen() {
            let request = request?;
            let id = &request.id;
            match request.command.and_then(|command| engine.run(&command)) {
                Ok(reply) => output::line(format_args!("={id} {reply}\n"))?,
                Err(error) => {
                    // A blank line in the message would end the reply early.
                    let message = crate::wording::error(&error).replace(['\r', '\n'], " ");
                    output::line(format_args!(
                        "?{id} {message} (line {})\n",
                        request.line_number
                    ))?;
                }
            }
        }
        Ok(0)
    }
}
