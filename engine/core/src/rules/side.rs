//! The two players of a game.

use std::ops::{Index, IndexMut, Not};

/// One of two players. A game gives them its own names, as in `const BLACK: Side = Side::First`.
///
/// A pair with something for each player is indexed by it, and `!side` is the opponent.
///
/// ```
/// # use foregone_core::rules::Side;
/// let names = ["black", "white"];
/// assert_eq!(names[!Side::First], "white");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    /// The player who starts.
    First,
    /// The other player.
    Second,
}

impl Side {
    /// Both players, the first one first.
    pub const BOTH: [Side; 2] = [Side::First, Side::Second];

    /// The player to move after so many plies, if the players take turns.
    #[inline(always)]
    pub const fn after(plies: usize) -> Side {
        if plies.is_multiple_of(2) {
            Side::First
        } else {
            Side::Second
        }
    }

    /// 0 for the first player and 1 for the second, for keys and file formats.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl Not for Side {
    type Output = Side;

    #[inline(always)]
    fn not(self) -> Side {
        match self {
            Side::First => Side::Second,
            Side::Second => Side::First,
        }
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
