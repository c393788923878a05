//! A saved game as text: each move with the position that it was made in.

use super::{Error, Result};

/// The largest file that is read as a saved game, and the most text that its positions may come to.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
/// The most games in one file.
pub const MAX_SAVED_GAMES: usize = 100_000;
const TITLE_CHARACTERS: usize = 200;

/// One game of a file. Its moves are read on demand, so a fault in one game spoils no other, and a
/// long collection takes little memory.
#[non_exhaustive]
pub struct SavedGame<'a> {
    /// The line on which it starts, counting from 1.
    pub line: usize,
    /// Its players and its event, where the file names them.
    pub title: Option<String>,
    /// It is in the family's format, but of another game. Reading it gives the error that says so.
    pub is_foreign: bool,
    read: Box<dyn Fn() -> Result<Record> + 'a>,
}

impl<'a> SavedGame<'a> {
    /// The game that starts on this line, and that `read` reads.
    pub fn new(line: usize, read: impl Fn() -> Result<Record> + 'a) -> SavedGame<'a> {
        SavedGame {
            line,
            title: None,
            is_foreign: false,
            read: Box::new(read),
        }
    }

    /// Gives it this title, on one line and cut short if long, unless that is empty.
    #[must_use]
    pub fn titled(self, title: &str) -> SavedGame<'a> {
        let title: String = title.chars().take(TITLE_CHARACTERS).collect();
        SavedGame {
            title: (!title.is_empty()).then(|| title.replace(char::is_control, " ")),
            ..self
        }
    }

    /// Reads its moves.
    pub fn read(&self) -> Result<Record> {
        (self.read)()
    }
}

/// The main line of a saved game. Every position is a set-up, so stones may be added between moves.
#[derive(Clone, Debug, Default)]
pub struct Record {
    turns: Vec<Turn>,
    end: String,
    bytes: usize,
}

/// One move of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The position that it is made in, with its maker to move.
    pub position: String,
    /// Its maker.
    pub player: &'static str,
    /// The move. It may be one that the game's own rules lack, such as a swap.
    pub name: String,
}

impl Turn {
    /// A turn with these fields.
    pub fn new(position: String, player: &'static str, name: String) -> Turn {
        Turn {
            position,
            player,
            name,
        }
    }
}

impl Record {
    /// Adds a move, unless the record would pass [`MAX_RECORD_BYTES`].
    pub fn push(&mut self, turn: Turn) -> Result<()> {
        self.bytes += size_of::<Turn>() + turn.position.len() + turn.name.len();
        if self.bytes > MAX_RECORD_BYTES {
            return Err(Error::Refused(format!(
                "the game's positions pass {} MiB in all",
                MAX_RECORD_BYTES >> 20
            )));
        }
        self.turns.push(turn);
        Ok(())
    }

    /// Sets the position after the last move.
    #[must_use]
    pub fn ending_at(self, end: String) -> Record {
        Record { end, ..self }
    }

    /// The moves in order.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The position after so many moves, or else at the end.
    pub fn position(&self, ply: Option<usize>) -> Result<&str> {
        let moves = self.turns.len();
        let ply = ply.unwrap_or(moves);
        if ply > moves {
            return Err(Error::Input(format!(
                "there is no ply {ply}: the game ends at ply {moves}"
            )));
        }
        Ok(self.turns.get(ply).map_or(&self.end, |turn| &turn.position))
    }
}
