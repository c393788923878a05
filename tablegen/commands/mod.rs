//! The commands, a file each. One returns its exit code, or an error that is yet to be printed.

mod bench;
mod choice;
mod completions;
mod draw;
mod equilibria;
mod export;
mod games;
mod htp;
mod lookup;
mod plan;
mod play;
mod prove;
mod report;
mod review;
mod serve;
mod solve;
mod stats;
mod tables;
mod uhp;
mod verify;

use clap::Subcommand;
use foregone_engine::Result;

use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    Solve(solve::Solve),
    Lookup(lookup::Lookup),
    Prove(prove::Prove),
    Review(review::Review),
    Play(play::Play),
    Serve(serve::Serve),
    Htp(htp::Htp),
    Uhp(uhp::Uhp),
    Draw(draw::Draw),
    Plan(plan::Plan),
    Stats(stats::Stats),
    Verify(verify::Verify),
    Export(export::Export),
    Report(report::Report),
    Equilibria(equilibria::Equilibria),
    Games(games::Games),
    Tables(tables::Tables),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

impl Command {
    /// Whether it answers one request after another, so that the time limit is not for reading its games.
    pub fn is_dialogue(&self) -> bool {
        matches!(
            self,
            Command::Play(_) | Command::Serve(_) | Command::Htp(_) | Command::Uhp(_)
        )
    }

    pub fn run(&self, context: &Context) -> Result<u8> {
        let is_first = context.ranks.as_ref().is_none_or(|ranks| ranks.is_first());
        match self {
            // Rank 0 speaks for all, in its exit code too.
            Command::Solve(command) if !is_first => Ok(command.run(context).map_or(0, |_| 0)),
            _ if !is_first => Ok(0),
            Command::Solve(command) => command.run(context),
            Command::Lookup(command) => command.run(context),
            Command::Prove(command) => command.run(context),
            Command::Review(command) => command.run(context),
            Command::Play(command) => command.run(context),
            Command::Serve(command) => command.run(context),
            Command::Htp(command) => command.run(context),
            Command::Uhp(command) => command.run(context),
            Command::Draw(command) => command.run(context),
            Command::Plan(command) => command.run(context),
            Command::Stats(command) => command.run(context),
            Command::Verify(command) => command.run(context),
            Command::Export(command) => command.run(context),
            Command::Report(command) => command.run(context),
            Command::Equilibria(command) => command.run(context),
            Command::Games(command) => command.run(context),
            Command::Tables(command) => command.run(context),
            Command::Bench(command) => command.run(context),
            Command::Completions(command) => command.run(context),
        }
    }
}
