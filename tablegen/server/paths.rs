//! Keeps the paths of the server's files out of its replies.

use std::path::{Component, Path, is_separator};

use foregone_engine::Error;

use crate::{output::Failure, wording};

/// What clients are shown in place of each path.
pub struct Paths {
    /// The games' files that have absolute paths, longest first.
    files: Vec<GameFile>,
    /// The folder of tables.
    folder: String,
    /// The same, with a separator at its end.
    folder_prefix: String,
}

struct GameFile {
    path: String,
    public: String,
}

/// Text as it stands inside a shell's single quotes.
fn shell_escaped(text: &str) -> String {
    text.replace('\'', r"'\''")
}

/// Text as it stands inside a string of JSON.
fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

impl Paths {
    /// A game's file is known by its last component, after a number if an earlier game has taken
    /// that.
    pub fn new(folder: &Path, games: &[&str]) -> Paths {
        let mut files: Vec<GameFile> = Vec::new();
        let typed: Vec<_> = games
            .iter()
            .filter_map(|game| Some(game.split_once(':')?.1))
            .collect();
        for path in typed.iter().filter(|path| Path::new(path).is_absolute()) {
            let start = path
                .rfind(is_separator)
                .map_or(0, |separator| separator + 1);
            // Variants follow the file in a game's name, but not in a message about the file.
            let file = path[start..].split('+').next().unwrap_or_default();
            let path = &path[..start + file.len()];
            if files.iter().any(|known| known.path == path) {
                continue;
            }
            let is_taken = |name: &str| {
                files.iter().any(|known| known.public == name)
                    || typed
                        .iter()
                        .any(|other| other.split('+').next() == Some(name))
            };
            let mut public = file.to_owned();
            let mut number = 1;
            while is_taken(&public) {
                number += 1;
                public = format!("{number}/{file}");
            }
            files.push(GameFile {
                path: path.into(),
                public,
            });
        }
        files.sort_by_key(|file| std::cmp::Reverse(file.path.len()));
        Paths {
            files,
            folder: folder.display().to_string(),
            folder_prefix: folder.join("").display().to_string(),
        }
    }

    /// Replaces the path of each game file by its public name, also where it is quoted for a shell.
    pub fn public(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for GameFile { path, public } in &self.files {
            text = text.replace(path, public);
            text = text.replace(&shell_escaped(path), &shell_escaped(public));
        }
        text
    }

    /// The same for a reply, which is JSON.
    pub fn public_json(&self, json: Vec<u8>) -> Vec<u8> {
        if self.files.is_empty() {
            return json;
        }
        let mut json = String::from_utf8_lossy(&json).into_owned();
        for file in &self.files {
            for form in [file.path.clone(), shell_escaped(&file.path)] {
                json = json.replace(&json_escaped(&form), &json_escaped(&self.public(&form)));
            }
        }
        json.into_bytes()
    }

    /// An error's message, with no path of a game file or of the folder of tables.
    pub fn message(&self, error: &Error) -> String {
        let message = self.public(&wording::error(error));
        // A path such as `.` or `/` reveals nothing, and those characters also occur in positions.
        let has_name = Path::new(&self.folder)
            .components()
            .any(|part| matches!(part, Component::Normal(_)));
        if !has_name {
            return message;
        }
        message
            .replace(
                &format!("list {}: ", self.folder),
                "list the folder of tables: ",
            )
            .replace(&self.folder_prefix, "")
    }

    /// An error as a client is shown it.
    pub fn failure(&self, error: &Error) -> Failure {
        Failure::new(error.code(), self.message(error))
    }
}
