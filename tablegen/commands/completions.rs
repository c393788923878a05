//! `completions`: prints a script with which a shell completes the command line.

use clap::{Args, Command, builder::PossibleValuesParser};
use clap_complete::Shell;
use foregone_engine::Result;

use crate::{context::Context, output};

/// Bash starts a new word at a colon. What follows one is a size or a path, so only files are
/// offered there.
const AFTER_A_COLON: &str = r#"
_foregone_words() {
    [[ ${COMP_LINE:0:COMP_POINT} =~ :[^[:space:]]*$ ]] || _foregone "$@"
}
complete -F _foregone_words -o bashdefault -o default foregone
"#;

/// Print a shell's completions for the commands, options and games
#[derive(Args)]
#[command(after_help = "\
Examples:
  echo 'source <(foregone completions bash)' >> ~/.bashrc
  echo 'source <(foregone completions zsh)' >> ~/.zshrc
  echo 'foregone completions fish | source' >> ~/.config/fish/config.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    /// `program` describes the whole command line.
    pub fn run(&self, context: &Context, program: Command) -> Result<u8> {
        let families = context.catalog.families();
        let games = PossibleValuesParser::new(families.iter().map(|family| family.example[0]));
        let topics = PossibleValuesParser::new(families.iter().map(|family| family.name));
        let mut program = program.mut_subcommands(|command| {
            command.mut_args(|argument| match argument.get_id().as_str() {
                "game" | "games" => argument.value_parser(games.clone()),
                "topic" => argument.value_parser(topics.clone()),
                _ => argument,
            })
        });
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "foregone", &mut script);
        if self.shell == Shell::Bash {
            script.extend_from_slice(AFTER_A_COLON.as_bytes());
        }
        output::bytes(&script)?;
        Ok(0)
    }
}
