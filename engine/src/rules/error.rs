//! The one error type. Each variant asks something different of the user, and has its own exit code.

use std::{io, path::Path};

use serde::{Deserialize, Serialize};

/// The result of anything in the engine that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done. The text is a whole message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A bad game, option, position or move.
    #[error("{0}")]
    Input(String),
    /// No table covers the position.
    #[error("{0}")]
    NotCovered(String),
    /// A file failed a checksum or holds something impossible.
    #[error("{0}")]
    Damaged(String),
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
    /// The failure of an attempt to `action` (a verb) the file at `path`. A full disk is [`Error::Exhausted`].
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Error {
        let message = format!("cannot {action} {}: {cause}", path.display());
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Error::Exhausted(format!("out of disk space: {message}"))
            }
            _ => Error::Failed(message),
        }
    }

    /// Names the file that a complaint about input, or about a limit, concerns.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Error {
        match self {
            Error::Input(cause) => Error::Input(format!("{}: {cause}", path.display())),
            Error::Refused(cause) => Error::Refused(format!("{}: {cause}", path.display())),
            other => other,
        }
    }

    /// The exit code of the `foregone` program for this error.
    pub fn code(&self) -> u8 {
        match self {
            Error::Failed(_) => 1,
            Error::Input(_) => 2,
            Error::NotCovered(_) => 3,
            Error::Damaged(_) => 4,
            Error::Exhausted(_) | Error::Stopped(Interruption::TimeLimit) => 5,
            Error::Refused(_) => 6,
            Error::Stopped(Interruption::Hangup) => 129,
            Error::Stopped(Interruption::Interrupt) => 130,
            Error::Stopped(Interruption::Terminate) => 143,
        }
    }
}
