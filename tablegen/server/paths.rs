//! Keeps the places of the server's files out of its replies.

use std::path::{Component, Path, is_separator};

use foregone_engine::Error;

/// What clients are shown in place of each path.
pub struct Paths {
    /// The absolute paths of game files, longest first, each with its public name.
    files: Vec<(String, String)>,
    /// The folder of tables with a separator at its end, and without.
    folder: [String; 2],
}

impl Paths {
    /// A game's file is known by its last component, after a number if an earlier game has taken that.
    pub fn new(folder: &Path, games: &[&str]) -> Paths {
        let mut files: Vec<(String, String)> = Vec::new();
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
            if files.iter().any(|(known, _)| known == path) {
                continue;
            }
            let is_taken = |name: &str| {
                files.iter().any(|(_, public)| public == name)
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
            files.push((path.into(), public));
        }
        files.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        Paths {
            files,
            folder: [
                folder.join("").display().to_string(),
                folder.display().to_string(),
            ],
        }
    }

    /// Text with the public name of each game file, whether that stands as it is or as a shell's word.
    pub fn public(&self, text: &str) -> String {
        let in_quotes = |text: &str| text.replace('\'', r"'\''");
        let mut text = text.to_owned();
        for (path, public) in &self.files {
            text = text
                .replace(path, public)
                .replace(&in_quotes(path), &in_quotes(public));
        }
        text
    }

    /// The same for a reply, which is JSON.
    pub fn public_json(&self, json: Vec<u8>) -> Vec<u8> {
        if self.files.is_empty() {
            return json;
        }
        let escaped = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let mut json = String::from_utf8_lossy(&json).into_owned();
        for (path, _) in &self.files {
            for form in [path.clone(), path.replace('\'', r"'\''")] {
                json = json.replace(&escaped(&form), &escaped(&self.public(&form)));
            }
        }
        json.into_bytes()
    }

    /// An error's text, with no path of a game file or of the folder of tables.
    pub fn message(&self, error: &Error) -> String {
        let [inside, itself] = &self.folder;
        let message = self.public(&crate::wording::error(&error));
        // Such a short name as `.` or `/` tells nothing, and is also part of positions.
        if !Path::new(itself)
            .components()
            .any(|part| matches!(part, Component::Normal(_)))
        {
            return message;
        }
        let message = message.replace(&format!("list {itself}: "), "list the folder of tables: ");
        message.replace(inside, "")
    }
}
