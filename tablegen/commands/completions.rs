//! `completions`

use clap::{Args, CommandFactory, builder::PossibleValuesParser};
use clap_complete::Shell;
use foregone_engine::Result;

use crate::{arguments::Arguments, context::Context, output};

/// Bash starts a new word at a colon. What follows one is a size or a path, so only files are offered there.
const AFTER_A_COLON: &str = r#"
_foregone_words() {
    [[ ${COMP_LINE:0:COMP_POINT} =~ :[^[:space:]]*$ ]] || _foregone "$@"
}
complete -F _foregone_words -o bashdefault -o default foregone
"#;

/// Print a shell's completions for the commands, their options and the games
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
    pub fn run(&self, context: &Context) -> Result<u8> {
        let families = || context.catalog.families().iter();
        let mut program = Arguments::command().mut_subcommands(|command| {
            command.mut_args(|argument| match argument.get_id().as_str() {
                "game" | "games" => argument.value_parser(PossibleValuesParser::new(
                    families().map(|it| it.example[0]),
                )),
                "topic" => {
                    argument.value_parser(PossibleValuesParser::new(families().map(|it| it.name)))
                }
                _ => argument,
            })
        });
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "foregone", &mut script);
        script.extend(
            if self.shell == Shell::Bash {
                AFTER_A_COLON
            } else {
                ""
            }
            .bytes(),
        );
        output::bytes(&script).map(|()| 0)
    }
}
