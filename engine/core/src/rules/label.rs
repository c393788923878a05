//! What names a table, and the file name that follows from that.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// How the mark of a game's rules starts, if it is a digest of the file that they were read from.
pub const CONTENTS_MARK: &str = "sha256:";
/// How much of that digest a label holds. The header has all of it, and that is compared too.
const CONTENTS_DIGITS: usize = 16;

/// Every character but these is escaped, so a game's name never acts as a path. The colon then
/// becomes an underscore.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b':')
    .remove(b'+')
    .remove(b'-')
    .remove(b',');

/// A table's identity. Tables with different labels live side by side.
///
/// A game from a file is known by its contents, so its labels are equal whatever path they have in
/// `game`.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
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
    /// The most plies from its start, in an opening book.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plies: Option<u32>,
    /// For a game from a file, the start of the digest of its rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contents: Option<String>,
}

impl PartialEq for Label {
    fn eq(&self, other: &Label) -> bool {
        let Label {
            game: _,
            method,
            distance,
            from,
            pieces,
            plies,
            contents,
        } = self;
        self.game_without_path() == other.game_without_path()
            && *method == other.method
            && *distance == other.distance
            && *from == other.from
            && *pieces == other.pieces
            && *plies == other.plies
            && *contents == other.contents
    }
}

impl Label {
    /// The method of an opening book, which any game that can be searched has.
    pub const BOOK: &str = "book";
    /// The method of the table in which searches keep what they have proved.
    pub const PROOFS: &str = "proofs";

    /// What all the labels of one game share, from its name and the mark of its rules.
    pub(crate) fn of_game(game: String, rules: &str) -> Label {
        let contents = rules
            .strip_prefix(CONTENTS_MARK)
            .and_then(|digest| digest.get(..CONTENTS_DIGITS));
        Label {
            game,
            contents: contents.map(String::from),
            ..Label::default()
        }
    }

    /// Whether the table covers the whole game, not only its endgames, what follows one position, or
    /// what searches have proved.
    pub fn is_complete(&self) -> bool {
        self.from.is_none() && self.pieces.is_none() && !self.is_by_search()
    }

    /// Whether the table is an opening book or holds kept proofs. Such a table may have a position
    /// and lack some of its moves.
    pub fn is_by_search(&self) -> bool {
        self.method == Label::BOOK || self.method == Label::PROOFS
    }

    /// The game's name or, for a game from a file, only the name of its family.
    pub(crate) fn game_without_path(&self) -> &str {
        match self.game.split_once(':') {
            Some((family, _)) if self.contents.is_some() => family,
            _ => &self.game,
        }
    }

    /// The name of the table's file, such as `hex_5x5.diagram.distance.fgt`.
    pub fn file_name(&self) -> String {
        let game = utf8_percent_encode(self.game_without_path(), ESCAPED).to_string();
        let method = utf8_percent_encode(&self.method, NON_ALPHANUMERIC).to_string();
        let mut parts = vec![game.replace(':', "_"), method];
        if self.distance {
            parts.push("distance".into());
        }
        if let Some(pieces) = self.pieces {
            parts.push(format!("pieces-{pieces}"));
        }
        if let Some(plies) = self.plies {
            parts.push(format!("plies-{plies}"));
        }
        if let Some(from) = &self.from {
            let digest = hex::encode(&Sha256::digest(from)[..8]);
            parts.push(format!("from-{digest}"));
        }
        if let Some(contents) = &self.contents {
            let digest = utf8_percent_encode(contents, NON_ALPHANUMERIC);
            parts.push(format!("file-{digest}"));
        }
        parts.join(".") + ".fgt"
    }

    /// As much of a label as its file name tells. Only a digest of `from` is there, so that reads
    /// `POSITION`; likewise a path reads `FILE`.
    fn of_file_name(name: &str) -> Option<Label> {
        let mut parts = name.strip_suffix(".fgt")?.split('.');
        let game = percent_decode_str(&parts.next()?.replace('_', ":"))
            .decode_utf8()
            .ok()?
            .into_owned();
        let mut label = Label {
            game,
            method: parts.next()?.into(),
            ..Label::default()
        };
        for part in parts {
            match part.split_once('-') {
                None if part == "distance" => label.distance = true,
                Some(("pieces", pieces)) => label.pieces = Some(pieces.parse().ok()?),
                Some(("plies", plies)) => label.plies = Some(plies.parse().ok()?),
                Some(("from", _)) => label.from = Some("POSITION".into()),
                Some(("file", digest)) => {
                    label.game.push_str(":FILE");
                    label.contents = Some(digest.into());
                }
                _ => return None,
            }
        }
        Some(label)
    }

    /// As much of a label as the name of the file at `path` tells, which need not be what the file
    /// holds.
    pub fn of_path(path: &Path) -> Option<Label> {
        Label::of_file_name(path.file_name()?.to_str()?)
    }
}

/// The game and its scope, as in `hex:5x5 (diagram, distance)`.
impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} ({}", self.game, self.method)?;
        if self.distance {
            write!(f, ", distance")?;
        }
        if let Some(pieces) = self.pieces {
            write!(f, ", up to {pieces} pieces")?;
        }
        if let Some(plies) = self.plies {
            write!(f, ", up to ply {plies}")?;
        }
        if let Some(from) = &self.from {
            write!(f, ", from '{from}'")?;
        }
        write!(f, ")")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_never_a_path_and_reads_back() {
        for game in [
            "hex:5x5+misere",
            "octal:0.137:9",
            "graph:../a_b/c.txt",
            "é\\%41",
        ] {
            let label = Label {
                game: game.into(),
                method: "sweep".into(),
                distance: true,
                pieces: Some(6),
                plies: Some(2),
                ..Label::default()
            };
            assert!(!label.file_name().contains(['/', '\\', ':']));
            assert_eq!(Label::of_file_name(&label.file_name()), Some(label));
        }
    }

    #[test]
    fn a_game_from_a_file_is_known_by_its_contents() {
        let label = |path: &str, digit: &str| Label {
            method: "sweep".into(),
            ..Label::of_game(
                format!("graph:{path}"),
                &format!("{CONTENTS_MARK}{}", digit.repeat(64)),
            )
        };
        let long = label(&"It's a/../".repeat(100), "1");
        assert_eq!(long.file_name(), "graph.sweep.file-1111111111111111.fgt");
        assert_eq!(
            Label::of_file_name(&long.file_name()),
            Some(label("a.txt", "1"))
        );
        assert_ne!(label("a.txt", "1"), label("a.txt", "2"));
    }
}
