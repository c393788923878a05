//! Exact keys for boards of at most five pieces a side, up to translation, rotation and reflection.
//!
//! The pieces are read off the numbered shape in reading order, each stack from the ground up.
//! Where the shape is symmetric, the least reading is taken.
//!
//! ```text
//! bits  56..53   52..37   36..27   26..23    22      21..0
//!     | cells  | shape  | raised | resting | mover | row |
//! ```
//!
//! `raised` has a bit for each piece in the order read. `resting` is the place of the resting piece
//! in that order, from 1, or 0 if there is none. `mover` is 1 for Black.
//!
//! The row is a number with a digit for each piece: how many of the pieces not yet read are of an
//! earlier kind. Its base falls by one with each digit. That leaves few gaps between keys, so sets
//! of them are small.

use foregone_core::rules::Side;

use super::{
    board::{Board, Cell},
    pieces::{Piece, Pieces, WHITE},
    shape_index::{self, MOST_CELLS, ROW, ShapeIndex},
};

// The lowest bit of each field of a key.
const MOVER: u32 = 22;
const RESTING: u32 = 23;
const RAISED: u32 = 27;
const SHAPE: u32 = 37;
const CELLS: u32 = 53;

/// The keys of one set of pieces.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    set: Pieces,
    queen_first: bool,
    count: u32,
    /// Four bits for each kind: the number of pieces of earlier kinds.
    earlier: u64,
}

/// A one in the four bits of each kind after this.
#[inline(always)]
fn later(kind: usize) -> u64 {
    0x1111_1111_1111_1110 << (4 * kind)
}

impl Keys {
    /// Returns `None` if the set has too many pieces.
    pub fn new(set: Pieces, queen_first: bool) -> Option<Keys> {
        if set.len() > MOST_CELLS {
            return None;
        }
        Some(Keys {
            set,
            queen_first,
            count: set.len() as u32,
            earlier: set.map(|piece| later(piece.kind())).sum(),
        })
    }

    /// The key, and how many of the twelve symmetries leave the board as it is.
    #[inline]
    pub fn key(&self, board: &Board) -> Option<(u64, u32)> {
        let (corner, _) = board.bounds();
        let mut shape = 0u128;
        let mut cells = 0;
        let mut ground = [Piece::queen(WHITE); 128];
        for piece in board.placed - board.raised {
            let [column, row] = board.cell(piece).past(corner);
            let bit = (row * ROW + column) % 128;
            ground[bit] = piece;
            shape |= 1 << bit;
            cells += 1;
        }
        let (number, orders) = ShapeIndex::of(cells)?.find(shape)?;
        let resting = if board.rest_may_matter() {
            board.without_idle_rest().resting
        } else {
            Pieces::NONE
        };

        let mut least = u64::MAX;
        let mut ties = 0;
        for order in orders {
            let reading = self.read(board, &ground, &order[..cells], resting)?;
            if reading < least {
                least = reading;
                ties = 1;
            } else if reading == least {
                ties += 1;
            }
        }
        let mover = board.mover().index() as u64;
        let key = (cells as u64) << CELLS | u64::from(number) << SHAPE | mover << MOVER | least;
        Some((key, ties))
    }

    /// The fields `raised`, `resting` and `row`, with the cells read in this order. `ground` has
    /// the lowest piece on each bit of the shape.
    #[inline(always)]
    fn read(
        &self,
        board: &Board,
        ground: &[Piece; 128],
        order: &[u8],
        resting: Pieces,
    ) -> Option<u64> {
        let mut row = 0;
        let mut marks = 0;
        let mut earlier = self.earlier;
        let mut place = 0;
        for &bit in order {
            let mut piece = ground[usize::from(bit) % 128];
            loop {
                let digit = earlier >> (4 * piece.kind()) & 15;
                row = row * u64::from(self.count - place) + digit;
                earlier -= later(piece.kind());
                place += 1;
                if resting.has(piece) {
                    marks |= u64::from(place) << RESTING;
                }
                if !board.covered.has(piece) {
                    break;
                }
                piece = board.piece_at(board.raised, board.cell(piece), board.level(piece) + 1)?;
                marks |= 1 << (RAISED + place);
            }
        }
        Some(row | marks)
    }

    /// A board with this key, [normalised](Board::normalised). Returns `None` if no board has it.
    #[inline]
    pub fn board(&self, key: u64) -> Option<Board> {
        let field = |from: u32, to: u32| (key >> from) as u32 & ((1 << (to - from)) - 1);
        let cells = field(CELLS, 64) as usize;
        let raised = field(RAISED, SHAPE);
        let mut bits = ShapeIndex::of(cells)?.shape(field(SHAPE, CELLS) as usize)?[..cells].iter();
        let count = cells as u32 + raised.count_ones();
        if count > self.count {
            return None;
        }
        let mut row = field(0, MOVER);
        let mut digits = [0; MOST_CELLS];
        for place in (0..count).rev() {
            let base = self.count - place;
            digits[place as usize] = row % base;
            row /= base;
        }

        let mover = Side::BOTH[field(MOVER, RESTING) as usize];
        let mut board = Board::empty(self.set, self.queen_first).with_mover(mover);
        let mut last = None;
        let mut pieces = [Piece::queen(WHITE); MOST_CELLS];
        for (slot, piece) in pieces.iter_mut().zip(self.set) {
            *slot = piece;
        }
        // The pieces not yet read, a byte for each: its place in the set.
        let mut unread = 0x0908_0706_0504_0302_0100_u128;
        for (place, &digit) in (0..count).zip(&digits) {
            let piece = pieces[usize::from((unread >> (8 * digit)) as u8)];
            // Remove that byte, and close the gap.
            let below = (1 << (8 * digit)) - 1;
            unread = unread & below | unread >> 8 & !below;
            if !(self.set - board.placed).first_of_each_kind().has(piece) {
                return None;
            }
            if raised >> place & 1 == 0 {
                board.put(
                    piece,
                    Cell::ORIGIN.plus(shape_index::point(*bits.next()?)),
                    None,
                );
            } else {
                let under = last.filter(|_| Pieces::CLIMBERS.has(piece))?;
                board.put(piece, board.cell(under), Some(under));
            }
            if field(RESTING, RAISED) == place + 1 {
                board.resting = Pieces::only(piece);
            }
            last = Some(piece);
        }
        (row == 0).then_some(board)
    }
}
