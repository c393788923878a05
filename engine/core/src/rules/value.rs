//! What a position is worth.

use std::{cmp::Ordering, fmt};

use serde::{Deserialize, Serialize};

/// The result of best play from a position, for the player to move. Better values compare greater.
///
/// A game that is only won or lost has the margins 1 and -1. A *ply* is one move by one player.
///
/// ```
/// use foregone_core::rules::{Outcome, Value};
///
/// let win_in_three = Value::after(1, 3);
/// assert_eq!(win_in_three.outcome(), Outcome::Win);
/// assert!(win_in_three > Value::after(1, 5));
/// assert!(Value::DRAW > Value::after(-1, 100));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// The mover's points from here on, less the opponent's.
    pub margin: i16,
    /// Plies to the end, where known. The winner hurries and the loser delays; in a tie both hurry.
    pub plies: Option<u32>,
    /// Play goes on for ever.
    pub endless: bool,
}

impl Value {
    /// Play that never ends.
    pub const DRAW: Value = Value {
        margin: 0,
        plies: None,
        endless: true,
    };

    /// A margin, with no distance known.
    #[inline]
    pub const fn of(margin: i16) -> Value {
        Value {
            margin,
            plies: None,
            endless: false,
        }
    }

    /// A margin, reached after so many plies.
    #[inline]
    pub const fn after(margin: i16, plies: u32) -> Value {
        Value {
            margin,
            plies: Some(plies),
            endless: false,
        }
    }

    /// The worth of a move to its maker, where `self` is the value of the position that it leaves.
    #[inline]
    #[must_use]
    pub fn before(self, gain: i16, again: bool) -> Value {
        let later = if again {
            self.margin
        } else {
            self.margin.saturating_neg()
        };
        Value {
            margin: gain.saturating_add(later),
            plies: self.plies.map(|plies| plies.saturating_add(1)),
            endless: self.endless,
        }
    }

    /// The same value, with its distance kept only if `distance` is set.
    #[inline]
    #[must_use]
    pub fn keeping(self, distance: bool) -> Value {
        Value {
            plies: self.plies.filter(|_| distance),
            ..self
        }
    }

    /// Who wins, by the sign of the margin.
    #[inline]
    pub fn outcome(self) -> Outcome {
        if self.endless {
            Outcome::Draw
        } else {
            Outcome::by_sign(self.margin.into())
        }
    }

    /// The sort key. The loser prefers a long game, and anyone else a short one.
    #[inline]
    fn preference(self) -> (i16, bool, Option<i64>) {
        let sign = if self.margin < 0 { 1 } else { -1 };
        (
            self.margin,
            !self.endless,
            self.plies.map(|plies| i64::from(plies) * sign),
        )
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        self.preference().cmp(&other.preference())
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// How a game comes out for the player to move. Better outcomes compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// A search was stopped before it could tell.
    Unknown,
    /// The mover loses.
    Loss,
    /// Play goes on for ever.
    Draw,
    /// The game ends level.
    Tie,
    /// The mover wins.
    Win,
}

impl Outcome {
    /// The outcome of a game that ends with the mover `lead` points ahead.
    #[inline]
    pub fn by_sign(lead: i32) -> Outcome {
        match lead.cmp(&0) {
            Ordering::Greater => Outcome::Win,
            Ordering::Equal => Outcome::Tie,
            Ordering::Less => Outcome::Loss,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Outcome::Win => "win",
            Outcome::Loss => "loss",
            Outcome::Tie => "tie",
            Outcome::Draw => "draw",
            Outcome::Unknown => "unknown",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_winner_hurries_and_the_loser_delays() {
        let rising = [
            Value::after(-2, 9),
            Value::after(-1, 2),
            Value::after(-1, 4),
            Value::DRAW,
            Value::after(0, 3),
            Value::after(1, 5),
            Value::after(1, 1),
            Value::after(2, 9),
        ];
        assert!(rising.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_move_counts_its_gain_and_its_ply() {
        assert_eq!(Value::after(3, 4).before(1, true), Value::after(4, 5));
        assert_eq!(Value::of(3).before(-1, false), Value::of(-4));
        assert_eq!(Value::DRAW.before(0, false), Value::DRAW);
    }
}
