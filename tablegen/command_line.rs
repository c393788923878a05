//! Parses the command line, and prints help or a usage error where it names no command to run.

mod help;

use std::ffi::OsString;

use clap::{Parser, error::ErrorKind};
use foregone_engine::Catalog;

use crate::{
    commands::Arguments,
    log::{self, Style},
    output::{self, Failure},
    words::{first_paragraph, normalise},
};

/// Parses the arguments. After help or a usage error, it ends the process.
pub fn parse(typed: Vec<OsString>, catalog: &Catalog) -> Arguments {
    let words = normalise(typed, catalog);
    let mut error = match Arguments::try_parse_from(&words) {
        Ok(arguments) => return arguments,
        Err(error) => error,
    };
    if error.use_stderr() && words.iter().any(|word| word == "--json") {
        let _ = output::json(&Failure::new(2, first_paragraph(&error)));
    }
    let logs_json = words.windows(2).any(|pair| pair == ["--progress", "json"])
        || words.iter().any(|word| word == "--progress=json");
    if error.use_stderr() && logs_json {
        log::configure(Style::Json, true);
        log::error(&first_paragraph(&error));
        std::process::exit(error.exit_code());
    }
    let is_help = matches!(
        error.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    );
    // Fitting the help to the catalog takes time, so it is done only when help is wanted.
    if is_help && let Err(help) = help::program(catalog).try_get_matches_from(&words) {
        error = help;
    }
    error.exit()
}
