//! Method 4: Sprague-Grundy values, for impartial games that are sums of their parts.
//!
//! A part's value is the least that none of its moves leaves (the mex), and a sum's is the XOR of its parts'. A
//! [`Sequence`] finds the values of single heaps under a take-and-break [`Code`], and proves their [`Period`]. A
//! [`Grid`] finds those of two heaps that are played together. Remoteness and misère results are found for a lone part
//! only: they do not add up, so their sums go to the sweep or the search.

mod code;
mod grid;
mod numbers;
mod period;
mod sequence;
mod sparse;

pub use code::Code;
pub use grid::{Grid, MAX_SIDE};
pub use numbers::Numbers;
pub use period::Period;
pub use sequence::{MAX_HEAPS, Sequence};

/// The name of this method.
pub const METHOD: &str = "grundy";

/// The remoteness of the positions that some moves leave: as much of it as the position before them depends on.
#[derive(Clone, Copy)]
pub struct Remoteness {
    /// One more than the least of those that are lost for their mover; `u32::MAX` if none is.
    win: u32,
    /// One more than the greatest of all; 0 if there are no moves.
    loss: u32,
}

impl Remoteness {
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

    /// The moves of both.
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

/// The least number that is not among these, the plain way. It checks the fast ways.
pub fn mex(numbers: impl Iterator<Item = u16>) -> u32 {
    let mut seen = [false; 1 << 16];
    numbers.for_each(|number| seen[usize::from(number)] = true);
    seen.iter().take_while(|&&seen| seen).count() as u32
}
