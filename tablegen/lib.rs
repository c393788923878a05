//! The `foregone` program as a function, so that a crate with games of its own gets every command.
//!
//! To solve games and read tables from Rust, see [`engine`].

mod answers;
mod arguments;
mod batch;
mod commands;
mod context;
mod librarian;
mod lines;
mod monitor;
mod opponent;
mod output;
mod published;
mod question;
mod ranks;
mod remedy;
mod saved;
mod server;
mod sitting;
mod svg;
mod system;
mod thinker;
mod wording;

use std::{ffi::OsString, process::ExitCode, time::Instant};

use clap::Parser;
use foregone_engine::Catalog;

use output::Failure;

pub use foregone_engine as engine;

/// Runs the command that the process's arguments give, on the games of `catalog`.
pub fn run(catalog: Catalog) -> ExitCode {
    run_with(catalog, std::env::args_os())
}

/// The same with other arguments, of which the first is the program's name.
pub fn run_with(catalog: Catalog, words: impl IntoIterator<Item: Into<OsString>>) -> ExitCode {
    let words = arguments::as_meant(words.into_iter().map(Into::into), &catalog);
    let arguments::Arguments { shared, command } =
        match arguments::Arguments::try_parse_from(&words) {
            Ok(arguments) => arguments,
            Err(misuse) => {
                if misuse.use_stderr() && words.iter().any(|word| word == "--json") {
                    let _ = output::json(&Failure {
                        code: 2,
                        error: arguments::cause_of(&misuse),
                    });
                }
                misuse.exit()
            }
        };
    let json = shared.json;
    let time_limit = shared.time_limit.filter(|_| !command.is_dialogue());
    let catalog = catalog.reading_within(
        shared.memory,
        time_limit.and_then(|limit| Instant::now().checked_add(limit)),
    );
    let outcome = context::Context::new(catalog, shared).and_then(|context| command.run(&context));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        output::error(crate::wording::error(&error));
        if json {
            // If standard output is what has failed, that has just been said.
            let _ = output::json(&Failure::of(&error));
        }
        error.code()
    }))
}
