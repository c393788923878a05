//! Remoteness: the number of plies to the end of a game, when the winner hurries and the loser
//! delays.

/// A summary of some moves, from which the remoteness of the position before them follows.
#[derive(Clone, Copy)]
pub struct Remoteness {
    /// The length of the quickest win; `u32::MAX` if no move wins.
    win: u32,
    /// The length of the longest game; 0 if there are no moves.
    loss: u32,
}

impl Remoteness {
    /// The summary of no moves at all.
    pub const NO_MOVES: Remoteness = Remoteness {
        win: u32::MAX,
        loss: 0,
    };

    /// Whether the mover loses a game that ends after so many plies.
    #[inline]
    pub fn is_lost(plies: u32, misere: bool) -> bool {
        (plies % 2 == 1) == misere
    }

    /// A move to a position that ends after so many plies.
    #[inline]
    pub fn of_move(plies: u32, misere: bool) -> Remoteness {
        Remoteness {
            win: if Remoteness::is_lost(plies, misere) {
                plies + 1
            } else {
                u32::MAX
            },
            loss: plies + 1,
        }
    }

    /// The summary of both sets of moves together.
    #[inline]
    pub fn or(self, other: Remoteness) -> Remoteness {
        Remoteness {
            win: self.win.min(other.win),
            loss: self.loss.max(other.loss),
        }
    }

    /// Plies to the end, when the winner hurries and the loser delays.
    #[inline]
    pub fn plies(self) -> u32 {
        self.win.min(self.loss)
    }
}
