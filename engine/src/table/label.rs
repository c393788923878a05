//! What names a table, and the file name and the command that follow from that.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// All but these is escaped, so a game's name never acts as a path. The colon then becomes an underscore.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'+').remove(b'-').remove(b',');

/// A table's identity. Tables with different labels live side by side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Label {
    /// The game's full name.
    pub game: String,
    /// The method that solves it.
    pub method: String,
    /// Whether the table holds plies to the end.
    pub distance: bool,
    /// The position that the table starts from, if not the start.
    pub from: Option<String>,
    /// The most pieces, in an endgame table.
    pub pieces: Option<u32>,
}

impl Label {
    /// The name of the table's file, such as `hex_5x5.diagram.distance.fgt`.
    pub fn file_name(&self) -> String {
        let mut parts = vec![utf8_percent_encode(&self.game, ESCAPED).to_string().replace(':', "_")];
        parts.push(utf8_percent_encode(&self.method, NON_ALPHANUMERIC).to_string());
        parts.extend(self.distance.then(|| "distance".into()));
        parts.extend(self.pieces.map(|pieces| format!("pieces-{pieces}")));
        parts.extend(self.from.iter().map(|from| format!("from-{}", hex::encode(&Sha256::digest(from)[..8]))));
        parts.join(".") + ".fgt"
    }

    /// As much of a label as its file name tells. Only a digest of `from` is there, so that reads `POSITION`.
    pub(crate) fn of_file_name(name: &str) -> Option<Label> {
        let mut parts = name.strip_suffix(".fgt")?.split('.');
        let game = percent_decode_str(&parts.next()?.replace('_', ":")).decode_utf8().ok()?.into_owned();
        let mut label = Label { game, method: parts.next()?.into(), ..Label::default() };
        for part in parts {
            match part.split_once('-') {
                None if part == "distance" => label.distance = true,
                Some(("pieces", pieces)) => label.pieces = Some(pieces.parse().ok()?),
                Some(("from", _)) => label.from = Some("POSITION".into()),
                _ => return None,
            }
        }
        Some(label)
    }

    /// The arguments of `foregone solve` that build this table.
    pub fn arguments(&self) -> String {
        let mut parts = vec![format!("{} --method {}", self.game, self.method)];
        parts.extend(self.distance.then(|| "--distance".into()));
        parts.extend(self.pieces.map(|pieces| format!("--pieces {pieces}")));
        parts.extend(self.from.iter().map(|from| format!("--from '{from}'")));
        parts.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_never_a_path_and_reads_back() {
        for game in ["hex:5x5+misere", "octal:0.137:9", "graph:../a_b/c.txt", "é\\%41"] {
            let label =
                Label { game: game.into(), method: "sweep".into(), distance: true, pieces: Some(6), from: None };
            assert!(!label.file_name().contains(['/', '\\', ':']));
            assert_eq!(Label::of_file_name(&label.file_name()), Some(label));
        }
    }
}
