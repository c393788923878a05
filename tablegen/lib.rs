//! The `foregone` program as a function, so that a crate with games of its own gets every command.
//!
//! ```no_run
//! use foregone::engine::Catalog;
//!
//! fn main() -> std::process::ExitCode {
//!     foregone::run(Catalog::standard())
//! }
//! ```
//!
//! To solve games and read tables from Rust, see [`engine`].

mod answerer;
mod answers;
mod arguments;
mod command_line;
mod commands;
mod context;
mod game_match;
mod host;
mod input;
mod log;
mod monitor;
mod move_chooser;
mod origin;
mod output;
mod protocols;
mod published;
mod ranks;
mod search;
mod server;
mod session;
mod shipped;
mod suggestion;
mod svg;
mod system;
mod table_cache;
mod usage;
mod wording;
mod words;

use std::{ffi::OsString, process::ExitCode};

use foregone_engine::{Catalog, Error, Result};

use commands::Arguments;
use context::Context;
use output::Failure;

pub use foregone_engine as engine;
pub use host::{Host, set_program_path};
pub use session::{Drawing, Session};

// The Rust in the manual is compiled as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
mod manual {}

/// Runs the command that the process's arguments give, on the games of `catalog`.
pub fn run(catalog: Catalog) -> ExitCode {
    run_words(catalog, std::env::args_os().collect())
}

/// Like [`run`], with the given arguments. The first of them is the program's name.
pub fn run_with(catalog: Catalog, words: impl IntoIterator<Item: Into<OsString>>) -> ExitCode {
    run_words(catalog, words.into_iter().map(Into::into).collect())
}

fn run_words(catalog: Catalog, words: Vec<OsString>) -> ExitCode {
    let arguments = command_line::parse(words, &catalog);
    log::configure(arguments.shared.progress, arguments.command.keeps_log());
    let json = arguments.shared.json;
    match run_command(catalog, arguments) {
        Ok(code) => ExitCode::from(code),
        Err(error) => {
            report(&error, json);
            ExitCode::from(error.code())
        }
    }
}

/// Prints the failure that ends the program.
fn report(error: &Error, json: bool) {
    let failure = Failure::with_line_of(error);
    output::error(&failure.error);
    if json {
        // If standard output is what failed, the line above has already reported it.
        let _ = output::json(&failure);
    }
}

fn run_command(catalog: Catalog, Arguments { shared, command }: Arguments) -> Result<u8> {
    system::survive_file_size_limit();
    let deadline = if command.is_dialogue() {
        None
    } else {
        monitor::deadline_after(shared.time_limit)
    };
    let catalog = catalog.reading_within(shared.memory, deadline);
    let json = shared.json;
    let context = Context::new(catalog, shared)?;
    let run = || command.run(&context);
    match &context.ranks {
        Some(ranks) => ranks.supervise(Box::new(move |error| report(error, json)), run),
        None => run(),
    }
}
