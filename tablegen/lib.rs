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

use std::{ffi::OsString, process::ExitCode};

use clap::Parser;
pub use foregone_engine as engine;
use foregone_engine::Catalog;

/// Runs the command that the process's arguments give, on the games of `catalog`.
pub fn run(catalog: Catalog) -> ExitCode {
    run_with(catalog, std::env::args_os())
}

/// The same with other arguments, of which the first is the program's name.
pub fn run_with(catalog: Catalog, words: impl IntoIterator<Item: Into<OsString>>) -> ExitCode {
    // A move such as ->3,2,5 is no option, and a space before it tells the parser so.
    let words = words.into_iter().map(Into::into).map(|word: OsString| match word.to_str() {
        Some(arrow) if arrow.starts_with("->") => format!(" {arrow}").into(),
        _ => word,
    });
    let arguments::Arguments { shared, command } = arguments::Arguments::parse_from(words);
    let outcome = context::Context::new(catalog, shared).and_then(|context| command.run(&context));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        output::error(&error);
        error.code()
    }))
}
