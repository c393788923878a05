//! `htp`: plays and solves Hex for another program.

use clap::Args;
use foregone_engine::Result;

use crate::{
    context::Context,
    move_chooser::{self, MoveChooser},
    protocols::htp,
};

/// Speak the Hex Text Protocol, for HexGui and match runners
#[derive(Args)]
#[command(after_help = "\
--time-limit applies to each command: to genmove (10s unless given), and to the solving commands. \
The line '# interrupt', which HexGui's Stop button sends, ends a command early.

Examples:
  printf 'boardsize 7\\nplay b a1\\ndfpn-solve-state white\\n' | foregone htp
  foregone htp --level 7 --allow-swap --time-limit 2s")]
pub struct Htp {
    /// How well genmove plays: out of ten moves, this many are its best and the rest are random
    #[arg(long, value_name = "0..10", default_value = "perfect")]
    #[arg(value_parser = move_chooser::level)]
    level: u8,
    /// The seed for the random moves of a lower level [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Let genmove swap an opening that is known to win, as param_game allow_swap 1 does
    #[arg(long)]
    allow_swap: bool,
}

impl Htp {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let seed = self.seed.unwrap_or_else(move_chooser::seed_from_clock);
        let chooser = MoveChooser::new(self.level, seed);
        htp::serve(context, chooser, self.allow_swap)?;
        Ok(0)
    }
}
