//! A position of the chess teachers' game in the usual layout of chess programs, which makes the
//! search's shifts and flips cheap. It holds boards of up to 8x8.
//!
//! Square `8 * rank + file` is that bit, and ranks are counted from the side called `own`.

use foregone_core::methods::sweep::Key;

use super::{
    grid::BLACK,
    rules::{Pawns, Position},
};

/// The most ranks, and the most files.
pub const SIDE: usize = 8;

const FILE_A: u64 = 0x0101_0101_0101_0101;
const FILE_H: u64 = FILE_A << 7;

/// The squares of a rank.
pub const fn rank(rank: u32) -> u64 {
    0xff << (8 * rank)
}

/// The squares one rank further from the own side.
#[inline(always)]
pub fn up(squares: u64) -> u64 {
    squares << 8
}

/// The squares one rank nearer to the own side.
#[inline(always)]
pub fn down(squares: u64) -> u64 {
    squares >> 8
}

/// The squares to the left and to the right.
#[inline(always)]
pub fn beside(squares: u64) -> u64 {
    (squares & !FILE_A) >> 1 | (squares & !FILE_H) << 1
}

/// The squares on the same files and on lower ranks.
#[inline(always)]
pub fn below(squares: u64) -> u64 {
    let mut filled = down(squares);
    filled |= filled >> 8;
    filled |= filled >> 16;
    filled | filled >> 32
}

/// The squares on the same files and on higher ranks.
#[inline(always)]
pub fn above(squares: u64) -> u64 {
    below(squares.swap_bytes()).swap_bytes()
}

/// The board as one side sees it.
#[derive(Clone, Copy, Debug)]
pub struct Chessboard {
    pub own: u64,
    pub enemy: u64,
    /// The pawn that may be captured en passant, if there is one.
    pub exposed: u64,
    pub ranks: u32,
}

impl Chessboard {
    /// The board as the player to move sees it.
    #[inline(always)]
    pub fn new<B: Key>(pawns: &Pawns<B>, at: &Position<B>) -> Chessboard {
        let spread = |squares: B| {
            let squares = squares.widen() as u64;
            if pawns.files == SIDE {
                return squares;
            }
            let first_rank = (1 << pawns.files) - 1;
            let mut spread = 0;
            for rank in 0..pawns.ranks {
                spread |= (squares >> (rank * pawns.files) & first_rank) << (rank * SIDE);
            }
            spread
        };
        let [white, black] = pawns.unmarked(at).pawns;
        let board = Chessboard {
            own: spread(white),
            enemy: spread(black),
            exposed: spread(at.exposed()),
            ranks: pawns.ranks as u32,
        };
        if at.mover == BLACK {
            board.turned()
        } else {
            board
        }
    }

    /// The board as the other side sees it.
    #[inline(always)]
    pub fn turned(self) -> Chessboard {
        let turn = |squares: u64| squares.swap_bytes() >> (64 - 8 * self.ranks);
        Chessboard {
            own: turn(self.enemy),
            enemy: turn(self.own),
            exposed: turn(self.exposed),
            ranks: self.ranks,
        }
    }

    /// The squares with no pawn, on the board's ranks.
    #[inline(always)]
    pub fn empty(self) -> u64 {
        !(self.own | self.enemy) & u64::MAX >> (64 - 8 * self.ranks)
    }

    /// The squares on which the own side could capture.
    #[inline(always)]
    pub fn attacked(self) -> u64 {
        up(beside(self.own))
    }
}
