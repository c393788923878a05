//! What the explorer adds to the commands that it suggests, so that they work as they are printed.

use std::path::Path;

use foregone_engine::rules::text;

/// What a command needs in order to use the server's folder of tables.
#[derive(Clone, Default)]
pub struct FolderOption {
    /// The end of the command.
    arguments: String,
    /// What the reader must know besides.
    pub remark: Option<&'static str>,
}

impl FolderOption {
    /// `dir` is the server's `--dir`, if it was given one. Its absolute path is shown only if the
    /// server `is_private`: no other machine can reach it, even through a proxy.
    pub fn new(dir: Option<&Path>, is_private: bool) -> FolderOption {
        let Some(dir) = dir else {
            return FolderOption::default();
        };
        let with_dir = |dir: &Path, remark| FolderOption {
            arguments: format!(" --dir {}", text::shell_word(&dir.to_string_lossy())),
            remark,
        };
        match std::path::absolute(dir) {
            Ok(absolute) if is_private => with_dir(&absolute, None),
            _ if dir.is_relative() => with_dir(
                dir,
                Some("Run it on the server's machine, in the folder where the server was started."),
            ),
            _ => FolderOption {
                arguments: String::new(),
                remark: Some("Run it on the server's machine, and add the server's own --dir."),
            },
        }
    }

    /// A command with the option added.
    pub fn add_to(&self, command: &str) -> String {
        format!("{command}{}", self.arguments)
    }
}
