//! A game's stops, which settle its order with every number and with most other games.
//!
//! A *stop* is the number that play reaches if both players move until the game is a number. The
//! left stop is reached when Left starts, and is never below the right stop. A game is less than
//! every number above its left stop, and is not less than or equal to any below it. At the stop
//! itself either can hold, so each stop is kept with one more bit:
//!
//! ```text
//! upper = 2 * (left stop in units)  + 1 unless the game is at most its left stop
//! lower = 2 * (right stop in units) - 1 unless the game is at least its right stop
//! ```
//!
//! So for a number x, G <= x just when `upper` <= 2x, and x <= G just when 2x <= `lower`.

use foregone_core::rules::Result;

use crate::{number::Dyadic, player::Player};

/// Stands for the stop of a player who has no move. It is past every number.
const UNBOUNDED: i128 = 1 << 126;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stops {
    upper: i128,
    lower: i128,
}

impl Stops {
    /// The stops of a game that is infinitely close to a number.
    pub fn near(number: Dyadic, is_at_most: bool, is_at_least: bool) -> Stops {
        Stops {
            upper: 2 * number.units() + i128::from(!is_at_most),
            lower: 2 * number.units() - i128::from(!is_at_least),
        }
    }

    /// The stops of a game whose options have these, unless it [is a number](Stops::simplest).
    pub fn of_options(
        left: impl Iterator<Item = Stops>,
        right: impl Iterator<Item = Stops>,
    ) -> Stops {
        Stops {
            upper: left.map(|it| it.lower).max().unwrap_or(-UNBOUNDED) + 1,
            lower: right.map(|it| it.upper).min().unwrap_or(UNBOUNDED) - 1,
        }
    }

    /// The simplicity theorem: if some number lies between a game's options, then the game equals
    /// the simplest one that does.
    pub fn simplest(self) -> Result<Option<Dyadic>> {
        if self.upper > self.lower {
            return Ok(None);
        }
        let low = Dyadic::from_units((self.upper + 1) >> 1);
        let high = Dyadic::from_units(self.lower >> 1);
        Dyadic::simplest(low, high).map(Some)
    }

    /// The stop when this player starts.
    #[inline]
    pub fn of(self, player: Player) -> Dyadic {
        Dyadic::from_units(match player {
            Player::Left => self.upper >> 1,
            Player::Right => (self.lower + 1) >> 1,
        })
    }

    /// A key that sorts the games that are better for `player` first.
    #[inline]
    pub fn rank(self, player: Player) -> i128 {
        match player {
            Player::Left => -(self.upper + self.lower),
            Player::Right => self.upper + self.lower,
        }
    }

    pub fn negative(self) -> Stops {
        Stops {
            upper: -self.lower,
            lower: -self.upper,
        }
    }

    /// Whether a game with these stops is at least as good for `player` as one with `other`, if the
    /// stops tell. They always do when either game is a number.
    #[inline]
    pub fn are_as_good(self, player: Player, other: Stops) -> Option<bool> {
        match player {
            Player::Left => other.are_at_most(self),
            Player::Right => self.are_at_most(other),
        }
    }

    #[inline]
    fn are_at_most(self, other: Stops) -> Option<bool> {
        if self.upper <= other.lower {
            Some(true)
        } else if self.upper > other.upper || self.lower > other.lower {
            Some(false)
        } else {
            None
        }
    }
}
