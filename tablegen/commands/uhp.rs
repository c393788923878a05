//! `uhp`: plays Hive for another program.

use clap::Args;
use foregone_engine::Result;

use crate::{context::Context, protocols::uhp};

/// Speak the Universal Hive Protocol, for Mzinga and match runners
#[derive(Args)]
#[command(after_help = "\
--time-limit applies to each bestmove and perft. SIGINT ends such a command early; at any other \
time it ends the program. If a match runner passes no arguments, give it a shell script that \
runs: exec foregone uhp

Example:
  printf 'newgame Base+MLP\\nplay wL\\nbestmove time 00:00:01\\n' | foregone uhp")]
pub struct Uhp {
    /// Make a position's third occurrence a draw, as nokamute does and Mzinga does not
    #[arg(long)]
    threefold_repetition: bool,
}

impl Uhp {
    pub fn run(&self, context: &Context) -> Result<u8> {
        uhp::serve(context, self.threefold_repetition)?;
        Ok(0)
    }
}
