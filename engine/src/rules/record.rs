//! A saved game as text: each move with the position that it was made in.

use super::{Error, Result};

/// The largest file that is read as a saved game, and the most text that its positions may come to.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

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
        Turn { position, player, name }
    }
}

impl Record {
    /// Adds a move, unless the record would pass [`MAX_RECORD_BYTES`].
    pub fn push(&mut self, turn: Turn) -> Result<()> {
        self.bytes += size_of::<Turn>() + turn.position.len() + turn.name.len();
        if self.bytes > MAX_RECORD_BYTES {
            return Err(Error::Refused(format!("the game's positions pass {} MiB in all", MAX_RECORD_BYTES >> 20)));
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
        match ply.unwrap_or(moves) {
            ply if ply > moves => Err(Error::Input(format!("there is no ply {ply}: the game ends at ply {moves}"))),
            ply => Ok(self.turns.get(ply).map_or(&self.end, |turn| &turn.position)),
        }
    }
}
