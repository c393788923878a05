//! A family of games, such as Hex in all its sizes: one line of a catalog.

use std::num::IntErrorKind;

use super::{
    any_game::AnyGame,
    files::{Files, GameFile},
    folder::Folder,
    report::Report,
};
use crate::{
    job::Job,
    rules::{Error, MAX_RECORD_BYTES, MAX_SAVED_GAMES, Record, Result, SavedGame, text},
};

type Reporter = fn(&Request, &Folder, &Job) -> Result<Report>;
type RecordReader = for<'a> fn(&'a str) -> Box<dyn Iterator<Item = SavedGame<'a>> + 'a>;

/// A game in all its sizes and variants, with the function that makes one of them from its name.
///
/// ```
/// use foregone_core::{
///     entry::{AnyGame, Family, Request},
///     rules::Result,
/// };
///
/// fn open(request: &Request) -> Result<AnyGame> {
///     let is_misere = request.has_variant(Some("misere"))?;
///     let Some((tokens, _)) = request.dimensions()? else {
///         return Err(request.needs_size("tokens:10"));
///     };
///     tokens_game(tokens, is_misere)
/// }
/// # fn tokens_game(_: usize, _: bool) -> Result<AnyGame> {
/// #     Err(foregone_core::rules::Error::Input("see Entry for the game".into()))
/// # }
///
/// let family = Family::new("tokens", "Take one or two tokens.", ["tokens:10", "take1"], open);
/// let error = family.open(&Request::new("tokens", None)).err().unwrap();
/// assert!(error.to_string().contains("needs a size"));
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Family {
    /// The part of a game's name before the colon, in lower case.
    pub name: &'static str,
    /// The rules and the forms of the name, in a sentence or two.
    pub about: &'static str,
    /// A game's name and a position in it.
    pub example: [&'static str; 2],
    open: fn(&Request) -> Result<AnyGame>,
    report: Option<Reporter>,
    reports_on_positions: bool,
    draws_figures: bool,
    records: Option<RecordReader>,
    /// What follows the colon is a path.
    from_files: bool,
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

    /// The game that a name asks for.
    pub fn open(&self, request: &Request) -> Result<AnyGame> {
        (self.open)(request)
    }

    /// Answers the family's classic questions, building in `folder` the tables that it needs.
    pub fn report(&self, request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
        let name = request.family;
        if request.position.is_some() && !self.reports_on_positions {
            return Err(Error::Input(format!(
                "the report on {name} takes no position"
            )));
        }
        match self.report {
            Some(report) => report(request, folder, job),
            None => Err(Error::Input(format!("{name} has no report"))),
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

    /// Adds a format of saved games. `read` gives a file's games, and none for text that is not in
    /// that format.
    #[must_use]
    pub const fn with_records(self, read: RecordReader) -> Family {
        Family {
            records: Some(read),
            ..self
        }
    }

    /// The games that `text` holds, in order. There are none unless it is in the family's own
    /// format.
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
    /// `None` means that files may not be named.
    pub files: Option<&'a Files>,
}

impl<'a> Request<'a> {
    /// Splits a game's name into its parts. It allows no files until [`Request::files`] is set.
    pub fn new(name: &'a str, position: Option<&'a str>) -> Request<'a> {
        let name = text::trim(name);
        let (_, path) = split(name, ':');
        let (game, variant) = split(name, '+');
        let (family, size) = split(game, ':');
        Request {
            family: family.trim(),
            size,
            variant,
            position: position.map(text::trim),
            path: path.unwrap_or_default(),
            files: None,
        }
    }

    /// The file that the name gives, and which of these variants follow it.
    pub fn file(&self, variants: &'static [&'static str]) -> Result<GameFile<'a>> {
        let path = if self.size.is_some() { self.path } else { "" };
        GameFile::new(self.family, path, variants, self.files)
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

    /// The size as one number, or as rows and columns: `5` or `5x6`. `None` means that it was left
    /// out.
    pub fn dimensions(&self) -> Result<Option<(usize, Option<usize>)>> {
        let Some(size) = self.size else {
            return Ok(None);
        };
        let number = |digits: &str| match digits.trim().parse::<usize>() {
            Ok(number @ 1..) => Ok(number),
            Err(cause) if *cause.kind() == IntErrorKind::PosOverflow => Ok(usize::MAX),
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

/// The text before the first separator, and what follows it, if there is one.
fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((head, tail)) => (head, Some(tail.trim())),
        None => (text, None),
    }
}
