//! A family of games, such as Hex in all its sizes: one line of a catalog.

use super::{AnyGame, Files, Folder, GameFile, Report};
use crate::{
    job::Job,
    rules::{Error, MAX_RECORD_BYTES, MAX_SAVED_GAMES, Record, Result, SavedGame, text},
};

type Reporter = fn(&Request, &Folder, &Job) -> Result<Report>;
type RecordReader = for<'a> fn(&'a str) -> Box<dyn Iterator<Item = SavedGame<'a>> + 'a>;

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
    pub open: fn(&Request) -> Result<AnyGame>,
    pub report: Option<Reporter>,
    pub reports_on_positions: bool,
    draws_figures: bool,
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
            draws_figures: false,
            records: None,
            from_files: false,
        }
    }

    /// Says that its games are read from files.
    pub const fn with_files(self) -> Family {
        Family {
            from_files: true,
            ..self
        }
    }

    /// Whether a game's name holds the path of a file with its rules.
    pub fn reads_files(&self) -> bool {
        self.from_files
    }

    /// Adds a report, which builds the tables that it needs in the folder that it is given.
    #[must_use]
    pub const fn with_report(self, report: Reporter) -> Family {
        Family {
            report: Some(report),
            ..self
        }
    }

    /// Adds a report that is about one position, which it finds in [`Request::position`].
    #[must_use]
    pub const fn with_position_report(self, report: Reporter) -> Family {
        Family {
            reports_on_positions: true,
            ..self.with_report(report)
        }
    }

    /// Says that its report has figures.
    #[must_use]
    pub const fn with_figures(self) -> Family {
        Family {
            draws_figures: true,
            ..self
        }
    }

    /// Whether its report has figures.
    pub fn draws_figures(&self) -> bool {
        self.draws_figures
    }

    /// Adds a format of saved games. `read` gives a file's games, and none for text that is not in that format.
    #[must_use]
    pub const fn with_records(self, read: RecordReader) -> Family {
        Family {
            records: Some(read),
            ..self
        }
    }

    /// The games that `text` holds, in order. There are none unless it is in the family's own format.
    pub fn saved_games<'a>(&self, text: &'a str) -> Result<Vec<SavedGame<'a>>> {
        let Some(read) = self.records else {
            return Ok(Vec::new());
        };
        if text.len() > MAX_RECORD_BYTES {
            return Err(Error::Refused(format!(
                "a saved game may be at most {} MiB",
                MAX_RECORD_BYTES >> 20
            )));
        }
        let games: Vec<_> = read(text).take(MAX_SAVED_GAMES + 1).collect();
        if games.len() > MAX_SAVED_GAMES {
            return Err(Error::Refused(format!(
                "a file may hold at most {} games",
                text::grouped(MAX_SAVED_GAMES)
            )));
        }
        Ok(games)
    }

    /// Reads the one game that `text` holds, if it is in the family's own format.
    pub fn read_record(&self, text: &str) -> Option<Result<Record>> {
        match self.saved_games(text).as_deref() {
            Err(error) => Some(Err(error.clone())),
            Ok([]) => None,
            Ok([only]) => Some(only.read()),
            Ok([_, second, ..]) => Some(Err(Error::Input(format!(
                "line {}: a second game starts here; put each in a file of its own",
                second.line
            )))),
        }
    }
}

/// A game's name in its parts: `family:size+variant`.
#[derive(Clone, Debug)]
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
    pub path: &'a str,
    /// `None`: files may not be named.
    pub files: Option<&'a Files>,
}

impl<'a> Request<'a> {
    pub fn new(name: &'a str, position: Option<&'a str>) -> Request<'a> {
        let split = |text: &'a str, at| {
            text.split_once(at)
                .map_or((text, None), |(head, tail)| (head, Some(tail.trim())))
        };
        let path = split(text::trim(name), ':').1.unwrap_or_default();
        let (name, variant) = split(text::trim(name), '+');
        let (family, size) = split(name, ':');
        Request {
            family: family.trim(),
            size,
            variant,
            position: position.map(text::trim),
            path,
            files: None,
        }
    }

    /// The file that the name gives, and which of these variants follow it.
    pub fn file(&self, variants: &'static [&'static str]) -> Result<GameFile<'a>> {
        GameFile::new(
            self.family,
            self.size.map_or("", |_| self.path),
            variants,
            self.files,
        )
    }

    /// Whether the name has this variant. It is an error to have another.
    pub fn has_variant(&self, only: Option<&str>) -> Result<bool> {
        match (self.variant, only) {
            (None, _) => Ok(false),
            (Some(variant), Some(only)) if variant.eq_ignore_ascii_case(only) => Ok(true),
            (Some(variant), _) => {
                let offer = only.map_or("it has none".into(), |only| format!("it has +{only}"));
                Err(Error::Input(format!(
                    "{} has no variant {}; {offer}",
                    self.family,
                    text::quote(variant)
                )))
            }
        }
    }

    /// The size as one number, or as rows and columns: `5` or `5x6`. `None`: it was left out.
    pub fn dimensions(&self) -> Result<Option<(usize, Option<usize>)>> {
        let Some(size) = self.size else {
            return Ok(None);
        };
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
        Error::Input(format!(
            "{} needs a size, as in {example}, or a set-up that shows one",
            self.family
        ))
    }
}
