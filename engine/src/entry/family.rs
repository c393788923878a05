//! A family of games, such as Hex in all its sizes: one line of a catalog.

use super::{AnyGame, Files, Folder, GameFile, Report};
use crate::{
    job::Job,
    rules::{Error, Record, Result, text},
};

type Reporter = fn(&Request, &Folder, &Job) -> Result<Report>;
type RecordReader = fn(&str) -> Option<Result<Record>>;

/// How to get from a name to a game.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Family {
    /// The part of a game's name before the colon, in lower case.
    pub name: &'static str,
    /// The rules and the forms of the name, in a sentence or two.
    pub about: &'static str,
    /// A game's name and a position in it.
    pub example: [&'static str; 2],
    pub(crate) open: fn(&Request) -> Result<AnyGame>,
    pub(crate) report: Option<Reporter>,
    pub(crate) reports_on_positions: bool,
    records: Option<RecordReader>,
    /// What follows the colon is a path.
    pub(crate) from_files: bool,
}

impl Family {
    /// A family whose games `open` makes.
    pub const fn new(
        name: &'static str,
        about: &'static str,
        example: [&'static str; 2],
        open: fn(&Request) -> Result<AnyGame>,
    ) -> Family {
        Family {
            name,
            about,
            example,
            open,
            report: None,
            reports_on_positions: false,
            records: None,
            from_files: false,
        }
    }

    /// Says that its games are read from files.
    pub(crate) const fn with_files(self) -> Family {
        Family { from_files: true, ..self }
    }

    /// Whether a game's name holds the path of a file with its rules.
    pub fn reads_files(&self) -> bool {
        self.from_files
    }

    /// Adds a report, which builds the tables that it needs in the folder that it is given.
    #[must_use]
    pub const fn with_report(self, report: Reporter) -> Family {
        Family { report: Some(report), ..self }
    }

    /// Adds a report that is about one position, which it finds in [`Request::position`].
    #[must_use]
    pub const fn with_position_report(self, report: Reporter) -> Family {
        Family { reports_on_positions: true, ..self.with_report(report) }
    }

    /// Adds a format of saved games. `read` returns `None` for text that is not meant to be in that format.
    #[must_use]
    pub const fn with_records(self, read: RecordReader) -> Family {
        Family { records: Some(read), ..self }
    }

    /// Reads a saved game, if `text` is in the family's own format.
    pub fn read_record(&self, text: &str) -> Option<Result<Record>> {
        self.records?(text)
    }
}

/// A game's name in its parts: `family:size+variant`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The family's name, as it was typed.
    pub family: &'a str,
    /// What follows the colon.
    pub size: Option<&'a str>,
    /// What follows the plus.
    pub variant: Option<&'a str>,
    /// The position that will be asked about, which may show a size that was left out.
    pub position: Option<&'a str>,
    /// All that follows the colon, since a path may hold a plus.
    pub(crate) path: &'a str,
    /// `None`: files may not be named.
    pub(crate) files: Option<&'a Files>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(name: &'a str, position: Option<&'a str>) -> Request<'a> {
        let split =
            |text: &'a str, at| text.split_once(at).map_or((text, None), |(head, tail)| (head, Some(tail.trim())));
        let path = split(text::trim(name), ':').1.unwrap_or_default();
        let (name, variant) = split(text::trim(name), '+');
        let (family, size) = split(name, ':');
        Request { family: family.trim(), size, variant, position: position.map(text::trim), path, files: None }
    }

    /// The file that the name gives, and which of these variants follow it.
    pub(crate) fn file(&self, variants: &'static [&'static str]) -> Result<GameFile<'a>> {
        GameFile::new(self.family, self.size.map_or("", |_| self.path), variants, self.files)
    }

    /// Whether the name has this variant. It is an error to have another.
    pub fn has_variant(&self, only: Option<&str>) -> Result<bool> {
        match (self.variant, only) {
            (None, _) => Ok(false),
            (Some(variant), Some(only)) if variant.eq_ignore_ascii_case(only) => Ok(true),
            (Some(variant), _) => {
                let offer = only.map_or("it has none".into(), |only| format!("it has +{only}"));
                Err(Error::Input(format!("{} has no variant {}; {offer}", self.family, text::quote(variant))))
            }
        }
    }

    /// The size as one number, or as rows and columns: `5` or `5x6`. `None`: it was left out.
    pub fn dimensions(&self) -> Result<Option<(usize, Option<usize>)>> {
        let Some(size) = self.size else { return Ok(None) };
        let number = |digits: &str| match digits.trim().parse::<usize>() {
            Ok(number @ 1..) => Ok(number),
            Err(cause) if *cause.kind() == std::num::IntErrorKind::PosOverflow => Ok(usize::MAX),
            _ => Err(Error::Input(format!(
                "{} is not a size of {}: sizes are whole numbers from 1",
                text::quote(size),
                self.family
            ))),
        };
        match size.split_once(['x', 'X', '×']) {
            Some((rows, columns)) => Ok(Some((number(rows)?, Some(number(columns)?)))),
            None => Ok(Some((number(size)?, None))),
        }
    }

    /// The error for a name with no size, where no position shows one.
    pub fn needs_size(&self, example: &str) -> Error {
        Error::Input(format!("{} needs a size, as in {example}, or a set-up that shows one", self.family))
    }
}
