//! The two players, and who wins.

use std::{fmt, ops::Not};

use serde::{Serialize, Serializer};

/// A player. `!player` is the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    /// Prefers greater values.
    Left,
    /// Prefers lesser values.
    Right,
}

impl Player {
    /// Left, and then Right. `player as usize` is the index here.
    pub const BOTH: [Player; 2] = [Player::Left, Player::Right];
}

impl Not for Player {
    type Output = Player;

    #[inline]
    fn not(self) -> Player {
        match self {
            Player::Left => Player::Right,
            Player::Right => Player::Left,
        }
    }
}

/// Who wins a game with best play. It is written as its initial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutcomeClass {
    /// Left wins, whoever starts: the game is positive.
    Left,
    /// Right wins, whoever starts: the game is negative.
    Right,
    /// The player who starts wins: the game is confused with 0.
    Next,
    /// The player who starts loses: the game is 0.
    Previous,
}

impl OutcomeClass {
    /// Whether this player wins by moving first.
    pub fn wins_first(self, player: Player) -> bool {
        match self {
            OutcomeClass::Left => player == Player::Left,
            OutcomeClass::Right => player == Player::Right,
            OutcomeClass::Next => true,
            OutcomeClass::Previous => false,
        }
    }
}

impl fmt::Display for OutcomeClass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            OutcomeClass::Left => "L",
            OutcomeClass::Right => "R",
            OutcomeClass::Next => "N",
            OutcomeClass::Previous => "P",
        })
    }
}

impl Serialize for OutcomeClass {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
