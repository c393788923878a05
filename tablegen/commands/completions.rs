//! `completions`

use clap::{Args, CommandFactory, builder::PossibleValuesParser};
use clap_complete::Shell;
use foregone_engine::Result;

use crate::{arguments::Arguments, context::Context, output};

/// Print a shell's completions for the commands, their options and the games
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone completions bash > ~/.local/share/bash-completion/completions/foregone
  foregone completions zsh > ~/.zfunc/_foregone
  foregone completions fish > ~/.config/fish/completions/foregone.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let families = PossibleValuesParser::new(context.catalog.families().iter().map(|family| family.name));
        let mut program = Arguments::command().mut_subcommands(|command| {
            command.mut_args(|argument| match argument.get_id().as_str() {
                "game" | "games" | "topic" => argument.value_parser(families.clone()),
                _ => argument,
            })
        });
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "foregone", &mut script);
        output::bytes(&script).map(|()| 0)
    }
}
