//! The one error type. It is data: where a failure was and what would help are fields, which a
//! program words in its own terms.

use std::{io, path::Path};

use serde::{Deserialize, Serialize};

use super::{Label, quote::quote};

/// The result of anything in the engine that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done. Its text gives the place and the cause, without any [`Advice`].
///
/// ```
/// use foregone_core::rules::{Error, Place};
///
/// let error = Error::Input("'x' is not a heap".into()).at(Place::Line(3));
/// assert_eq!(error.to_string(), "line 3: 'x' is not a heap");
/// assert!(matches!(error.root(), Error::Input(_)));
/// assert_eq!(error.code(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A bad game, option, position or move.
    #[error("{0}")]
    Input(String),
    /// No table covers a position, or a game as a whole.
    #[error("no table covers {}", describe_question(game, position.as_deref()))]
    NotCovered {
        /// The game's name.
        game: String,
        /// The position, if the question was about one.
        position: Option<String>,
    },
    /// A file failed a checksum or holds something impossible.
    #[error("{} is damaged: {}", .0.path, .0.cause)]
    Damaged(Box<Damage>),
    /// A file has the name of one table, and holds another.
    #[error(
        "{path} is misnamed: it holds the table of {label}; rename it to {}, or move it away",
        label.file_name()
    )]
    Misnamed {
        /// The file.
        path: String,
        /// What it holds.
        #[serde(with = "as_json")]
        label: Box<Label>,
    },
    /// Memory or disk ran out.
    #[error("{0}")]
    Exhausted(String),
    /// The job is past a stated limit, or hopeless on this machine.
    #[error("{0}")]
    Refused(String),
    /// The job was told to stop.
    #[error("{0}")]
    Stopped(Interruption),
    /// Any other failure.
    #[error("{0}")]
    Failed(String),
    /// An error with the place in the input that it concerns.
    #[error("{place}: {error}")]
    Located {
        /// Where it is.
        place: Place,
        /// What is wrong there.
        error: Box<Error>,
    },
    /// An error with something that would help.
    #[error("{error}")]
    Advised {
        /// What went wrong.
        error: Box<Error>,
        /// What would help.
        advice: Advice,
    },
    /// A checkpoint is intact, but was saved by a solve that laid out its state in another way.
    /// See [`Layout`](crate::job::Layout).
    #[error("the saved work differs from this solve in its {choice}")]
    LayoutMismatch {
        /// What differs, such as `order of cells`.
        choice: String,
    },
}

fn describe_question(game: &str, position: Option<&str>) -> String {
    match position {
        Some(position) => format!("{} in {game}", quote(position)),
        None => game.into(),
    }
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Damage {
    /// The file.
    pub path: String,
    /// What is wrong with it.
    pub cause: String,
    /// The table that would take its place, if that is known.
    #[serde(with = "as_json")]
    pub label: Option<Label>,
}

/// Errors pass between ranks in a compact form, which cannot hold a label's optional fields.
mod as_json {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'a, T: de::DeserializeOwned, D: Deserializer<'a>>(
        source: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(source)?).map_err(de::Error::custom)
    }
}

/// A place in a user's input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// A file, by its path.
    #[error("{0}")]
    File(String),
    /// A line, counted from 1.
    #[error("line {0}")]
    Line(usize),
    /// Any other part, in words, such as `move 3, 'a1'`.
    #[error("{0}")]
    Part(String),
    /// A position in a batch of arrays, counted from 0.
    #[error("row {0}")]
    Row(usize),
}

/// What would help with an error. A setting goes by its name in the library, such as `memory` or
/// `depth`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Advice {
    /// Raise this setting.
    Raise(String),
    /// Leave out these settings.
    Omit(Vec<String>),
    /// Give this setting, with one of these values if there are any.
    Give(String, Vec<String>),
    /// Build the table again.
    Rebuild,
    /// Check the table's values against the rules.
    Audit,
    /// Prove positions by search instead.
    Search,
    /// Advice in a program's own words.
    Words(String),
    /// Turn on this setting, to try what was refused.
    Override(String),
}

impl Advice {
    /// [`Advice::Give`], from borrowed text.
    pub fn give(setting: &str, values: &[&str]) -> Advice {
        Advice::Give(
            setting.into(),
            values.iter().map(|&value| value.into()).collect(),
        )
    }
}

/// What told a job to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interruption {
    /// Its time ran out.
    #[error("stopped at the time limit")]
    TimeLimit,
    /// SIGINT, as from Ctrl-C.
    #[error("stopped by SIGINT")]
    Interrupt,
    /// SIGTERM, as from a scheduler.
    #[error("stopped by SIGTERM")]
    Terminate,
    /// SIGHUP, as from a terminal that was closed.
    #[error("stopped by SIGHUP")]
    Hangup,
}

impl Error {
    /// The failure of an attempt to `action` (a verb) the file at `path`. A full disk is
    /// [`Error::Exhausted`].
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Error {
        let message = format!("cannot {action} {}: {cause}", path.display());
        match cause.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => {
                Error::Exhausted(format!("out of disk space: {message}"))
            }
            _ => Error::Failed(message),
        }
    }

    /// The error for a game that no table covers as a whole.
    pub fn not_covered(game: String) -> Error {
        Error::NotCovered {
            game,
            position: None,
        }
    }

    /// The error for damage to the file at `path`. The table with `label` would take its place.
    #[cold]
    pub fn damaged(path: &Path, cause: impl ToString, label: Option<Label>) -> Error {
        Error::Damaged(Box::new(Damage {
            path: path.display().to_string(),
            cause: cause.to_string(),
            label,
        }))
    }

    /// The error for work that needs more memory than its budget.
    #[cold]
    pub fn out_of_memory(cause: impl std::fmt::Display) -> Error {
        Error::Exhausted(format!("out of memory: {cause}")).advised(Advice::Raise("memory".into()))
    }

    /// Adds the place that a complaint about input, or about a limit, concerns. Other errors stay
    /// as they are.
    #[must_use]
    pub fn at(self, place: Place) -> Error {
        match self.root() {
            Error::Input(_) | Error::Refused(_) => Error::Located {
                place,
                error: Box::new(self),
            },
            _ => self,
        }
    }

    /// Adds the name of the other process on which it happened. A stop concerns them all, so it
    /// stays as it is.
    #[must_use]
    pub fn on_peer(self, name: String) -> Error {
        match self.root() {
            Error::Stopped(_) => self,
            _ => Error::Located {
                place: Place::Part(name),
                error: Box::new(self),
            },
        }
    }

    /// [`Error::at`] a file.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Error {
        self.at(Place::File(path.display().to_string()))
    }

    /// Adds something that would help.
    #[must_use]
    pub fn advised(self, advice: Advice) -> Error {
        Error::Advised {
            error: Box::new(self),
            advice,
        }
    }

    /// The error without its places and its advice. Match on this to tell what kind it is.
    pub fn root(&self) -> &Error {
        match self {
            Error::Located { error, .. } | Error::Advised { error, .. } => error.root(),
            root => root,
        }
    }

    /// All that would help, in the order in which it was added.
    pub fn advice(&self) -> Vec<&Advice> {
        match self {
            Error::Located { error, .. } => error.advice(),
            Error::Advised { error, advice } => [error.advice(), vec![advice]].concat(),
            _ => Vec::new(),
        }
    }

    /// The exit code of the `foregone` program for this error.
    pub fn code(&self) -> u8 {
        match self {
            Error::Located { error, .. } | Error::Advised { error, .. } => error.code(),
            Error::Failed(_) => 1,
            Error::Input(_) => 2,
            Error::NotCovered { .. } => 3,
            Error::Damaged(_) | Error::Misnamed { .. } => 4,
            Error::Exhausted(_) | Error::Stopped(Interruption::TimeLimit) => 5,
            Error::Refused(_) | Error::LayoutMismatch { .. } => 6,
            Error::Stopped(Interruption::Hangup) => 129,
            Error::Stopped(Interruption::Interrupt) => 130,
            Error::Stopped(Interruption::Terminate) => 143,
        }
    }
}
