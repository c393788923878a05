//! What is found about a sum. It serialises to the JSON of `value`.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    entry::Basis,
    partizan::{Dyadic, Fraction, OutcomeClass, Thermograph},
};

/// The value of a sum of games.
///
/// Here a value is its canonical form in CGSuite's notation, or `None` if that text would be longer
/// than [`MAX_TEXT_BYTES`](crate::partizan::MAX_TEXT_BYTES).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The sum's value.
    pub value: Option<String>,
    /// Who wins.
    pub outcome_class: OutcomeClass,
    /// What many copies are worth, on average.
    pub mean: Fraction,
    /// How urgent it is to move.
    pub temperature: Fraction,
    /// The number that play reaches if Left starts.
    pub left_stop: Dyadic,
    /// The number that play reaches if Right starts.
    pub right_stop: Dyadic,
    /// The terms, in the order in which they were given.
    pub terms: Vec<TermValue>,
    /// How to win, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winning_moves: Option<WinningMoves>,
    /// The sum's thermograph.
    #[serde(skip)]
    pub thermograph: Arc<Thermograph>,
}

/// One term of a sum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TermValue {
    /// The term, as it can be typed back in.
    pub term: String,
    /// Its value.
    pub value: Option<String>,
    /// Where the value came from, if the term is a game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The game's own names for Left and Right in this term, if its players have different moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub players: Option<[&'static str; 2]>,
}

/// A winning first move for each player who has one.
#[derive(Clone, Debug, Serialize)]
pub struct WinningMoves {
    /// Left's.
    pub left: Option<WinningMove>,
    /// Right's.
    pub right: Option<WinningMove>,
}

/// A move in one term of a sum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WinningMove {
    /// The term's place in the sum, counting from 1.
    pub term: usize,
    /// The move, if the term is a game. A value's moves have no names.
    #[serde(rename = "move")]
    pub name: Option<String>,
    /// The term after the move, as it can be typed back in. It is `None` for a value that is too
    /// long to write.
    pub leaves: Option<String>,
}
