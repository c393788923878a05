//! The commands, with a file for each. A command returns its exit code, or an error that has not
//! been printed yet.

mod batch;
mod bench;
mod completions;
mod draw;
#[cfg(feature = "matrix")]
mod equilibria;
mod export;
mod find;
mod games;
#[cfg(feature = "hex")]
mod htp;
mod lookup;
mod plan;
mod play;
mod prove;
mod report;
mod review;
mod serve;
mod settings;
mod solve;
mod stats;
mod survey;
mod table_choice;
mod tables;
#[cfg(feature = "hive")]
mod uhp;
mod value;
mod verify;

use clap::{CommandFactory, Parser, Subcommand};
use foregone_engine::Result;

use crate::{arguments::Shared, context::Context};

pub use export::Filters;
pub use table_choice::TableChoice;

/// Solves games completely, stores the results as tables, and answers from them.
#[derive(Parser)]
#[command(
    name = "foregone",
    version,
    long_version = env!("FOREGONE_LONG_VERSION"),
    max_term_width = 110,
    after_help = "\
Examples:
  foregone solve hex:5 pawns:1..12 bridge:13
  foregone lookup hex:5 c3 b4
  foregone games

foregone help COMMAND gives a command's own options, with examples.

Exit codes: 0 done, 1 other failure, 2 bad usage or input, 3 no table covers it, 4 damaged table, \
5 out of time, memory or disk, 6 refused before starting, 129, 130 and 143 stopped by a signal."
)]
pub struct Arguments {
    #[command(flatten)]
    pub shared: Shared,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Solve(solve::Solve),
    Lookup(lookup::Lookup),
    Prove(prove::Prove),
    Value(value::Value),
    Review(review::Review),
    Play(play::Play),
    Serve(serve::Serve),
    #[cfg(feature = "hex")]
    Htp(htp::Htp),
    #[cfg(feature = "hive")]
    Uhp(uhp::Uhp),
    Draw(draw::Draw),
    Plan(plan::Plan),
    Stats(stats::Stats),
    Verify(verify::Verify),
    Export(export::Export),
    Find(find::Find),
    Survey(survey::Survey),
    Report(report::Report),
    #[cfg(feature = "matrix")]
    Equilibria(equilibria::Equilibria),
    Games(games::Games),
    Tables(tables::Tables),
    Settings(settings::Settings),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

impl Command {
    /// Whether it answers one request after another. The time limit then does not apply to reading
    /// its games' files.
    pub fn is_dialogue(&self) -> bool {
        match self {
            Command::Play(_) | Command::Serve(_) => true,
            #[cfg(feature = "hex")]
            Command::Htp(_) => true,
            #[cfg(feature = "hive")]
            Command::Uhp(_) => true,
            _ => false,
        }
    }

    /// Whether it may run for long, so that its standard error is a log unless that is a terminal.
    pub fn keeps_log(&self) -> bool {
        let is_brief = matches!(
            self,
            Command::Lookup(_)
                | Command::Draw(_)
                | Command::Plan(_)
                | Command::Games(_)
                | Command::Settings(_)
                | Command::Tables(_)
                | Command::Completions(_)
        );
        !is_brief && !self.is_dialogue()
    }

    pub fn run(&self, context: &Context) -> Result<u8> {
        if context
            .ranks
            .as_ref()
            .is_some_and(|ranks| !ranks.is_first())
        {
            // The other ranks only help with solves.
            return match self {
                Command::Solve(command) => command.run(context),
                _ => Ok(0),
            };
        }
        match self {
            Command::Solve(command) => command.run(context),
            Command::Lookup(command) => command.run(context),
            Command::Prove(command) => command.run(context),
            Command::Value(command) => command.run(context),
            Command::Review(command) => command.run(context),
            Command::Play(command) => command.run(context),
            Command::Serve(command) => command.run(context),
            #[cfg(feature = "hex")]
            Command::Htp(command) => command.run(context),
            #[cfg(feature = "hive")]
            Command::Uhp(command) => command.run(context),
            Command::Draw(command) => command.run(context),
            Command::Plan(command) => command.run(context),
            Command::Stats(command) => command.run(context),
            Command::Verify(command) => command.run(context),
            Command::Export(command) => command.run(context),
            Command::Find(command) => command.run(context),
            Command::Survey(command) => command.run(context),
            Command::Report(command) => command.run(context),
            #[cfg(feature = "matrix")]
            Command::Equilibria(command) => command.run(context),
            Command::Games(command) => command.run(context),
            Command::Tables(command) => command.run(context),
            Command::Settings(command) => command.run(context),
            Command::Bench(command) => command.run(context),
            Command::Completions(command) => command.run(context, Arguments::command()),
        }
    }
}
