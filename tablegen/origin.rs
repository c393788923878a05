//! Where one of several questions stands in the input.

use std::fmt;

use serde::Serialize;

/// The line of standard input, or the game of a file, that an answer belongs to.
#[derive(Clone, Serialize)]
pub struct Origin {
    /// The line of standard input, or the line of a file on which the game starts.
    pub input_line: usize,
    /// The game's place in its file, counting from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_number: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Origin {
    pub fn of_line(input_line: usize) -> Origin {
        Origin {
            input_line,
            game_number: None,
            title: None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.game_number {
            Some(number) => write!(f, "game {number}")?,
            None => write!(f, "line {}", self.input_line)?,
        }
        if let Some(title) = &self.title {
            write!(f, " ({title})")?;
        }
        Ok(())
    }
}
