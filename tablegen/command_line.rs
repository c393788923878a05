//! Parses the command line, and prints help or a usage error where it names no command to run.

use std::ffi::OsString;

use clap::{Command, CommandFactory, Parser, error::ErrorKind};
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
    if is_help {
        let program = fit_examples(Arguments::command(), catalog)
            .mut_subcommands(|command| fit_examples(command, catalog));
        if let Err(help) = program.try_get_matches_from(&words) {
            error = help;
        }
    }
    error.exit()
}

/// Removes from a command's help the examples that name a game which the catalog lacks.
fn fit_examples(command: Command, catalog: &Catalog) -> Command {
    let Some(help) = command.get_after_help().map(ToString::to_string) else {
        return command;
    };
    let takes_game = command
        .get_positionals()
        .any(|argument| ["game", "games", "topic"].contains(&argument.get_id().as_str()));
    let help = keep_examples(&help, takes_game, &|name| catalog.family_of(name).is_ok());
    command.after_help(help)
}

/// The help without the examples of unknown games. An example is an indented line.
fn keep_examples(help: &str, takes_game: bool, is_known: &dyn Fn(&str) -> bool) -> String {
    let mut paragraphs = Vec::new();
    for paragraph in help.split("\n\n") {
        let mut lines: Vec<_> = paragraph.lines().collect();
        let all_lines = lines.len();
        lines.retain(|line| {
            !line.starts_with("  ") || games_named(line, takes_game).into_iter().all(is_known)
        });
        let is_bare_heading = lines.len() == 1 && all_lines > 1;
        if !is_bare_heading {
            paragraphs.push(lines.join("\n"));
        }
    }
    paragraphs.join("\n\n")
}

/// The games in an example: each word of the form `NAME:...`, and the command's first argument if
/// that is a game.
fn games_named(example: &str, takes_game: bool) -> Vec<&str> {
    let mut games = Vec::new();
    for (index, word) in example.trim().split([' ', '=']).enumerate() {
        let name = match word.split_once(':') {
            Some((name, _)) => name,
            None if takes_game && index == 2 => word,
            None => continue,
        };
        if !name.is_empty() && name.chars().all(char::is_alphabetic) {
            games.push(name);
        }
    }
    games
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_leaves_out_the_examples_of_absent_games() {
        let help = "Examples:\n  foregone draw one:5\n  foregone draw two a1\n\nA note: more.";
        assert_eq!(keep_examples(help, true, &|_| true), help);
        assert_eq!(
            keep_examples(help, true, &|name| name == "one"),
            "Examples:\n  foregone draw one:5\n\nA note: more."
        );
        assert_eq!(keep_examples(help, true, &|_| false), "A note: more.");
    }

    #[test]
    #[cfg(feature = "default")]
    fn a_build_with_every_game_keeps_every_example() {
        let catalog = Catalog::standard();
        let program = Arguments::command();
        let help = |command: &Command| command.get_after_help().map(ToString::to_string);
        for command in program.get_subcommands().chain([&program]) {
            let fitted = fit_examples(command.clone(), &catalog);
            assert_eq!(help(&fitted), help(command));
        }
    }
}
