//! The program's help: its commands in groups, and only the examples that this build can run.

use std::fmt::Write;

use clap::{Command, CommandFactory};
use foregone_engine::Catalog;

use crate::commands::Arguments;

/// The commands by the job that they are for. A build may lack some.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Build tables", &["solve", "plan", "verify", "tables"]),
    (
        "Answer a position",
        &["lookup", "prove", "draw", "review", "value", "equilibria"],
    ),
    (
        "Study a game",
        &["stats", "export", "find", "survey", "report"],
    ),
    ("Play", &["serve", "play", "htp", "uhp"]),
    ("Measure a change", &["bench", "settings"]),
    ("Get started", &["games", "completions"]),
];

/// The command line, with its help fitted to the catalog.
pub fn program(catalog: &Catalog) -> Command {
    let program = fit_examples(Arguments::command(), catalog)
        .mut_subcommands(|command| fit_examples(command, catalog));
    let template = template(&program);
    program.help_template(template)
}

/// The layout of the first page. The parser itself can only put all the commands in one list.
fn template(program: &Command) -> String {
    let heading = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let names = program.get_subcommands().map(Command::get_name);
    let width = names.map(str::len).max().unwrap_or(0);
    let mut page = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in GROUPS {
        let _ = writeln!(page, "\n{heading}{job}:{heading:#}");
        for &name in names {
            if let Some(about) = program.find_subcommand(name).and_then(Command::get_about) {
                let _ = writeln!(page, "  {literal}{name:width$}{literal:#}  {about}");
            }
        }
    }
    page + &format!("\n{heading}Shared options:{heading:#}\n{{options}}{{after-help}}")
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
    fn every_command_is_in_one_group_and_fits_a_narrow_terminal() {
        let program = Arguments::command();
        for command in program.get_subcommands() {
            let name = command.get_name();
            let groups = GROUPS.iter().filter(|(_, names)| names.contains(&name));
            assert_eq!(groups.count(), 1, "{name}");
            let about = command.get_about().unwrap().to_string();
            assert!(about.len() <= 80 - "  completions  ".len(), "{about}");
        }
    }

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
