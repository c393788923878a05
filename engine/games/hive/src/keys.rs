//! Exact keys for boards of at most five pieces a side, up to translation, rotation and reflection.
//!
//! The pieces are read off the numbered shape in reading order, each stack from the ground up. Where the shape is
//! symmetric, the least reading is taken.
//!
//! ```text
//! | cells: 4 | shape: 16 | which of the row are raised: 10 | the resting one, from 1: 4 | Black moves: 1 | row: 22 |
//! ```
//!
//! The row is a number with a digit for each piece: how many of the pieces not yet read are of an earlier kind. Its
//! base falls by one with each digit. That leaves few gaps between keys, so sets of them are small.

use super::{
    atlas::{self, Atlas, MOST_CELLS, Order, ROW},
    board::{Board, Cell},
    pieces::{Piece, Pieces},
};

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
    /// `None`: the set is too large.
    pub fn new(set: Pieces, queen_first: bool) -> Option<Keys> {
        let earlier = || set.map(|piece| later(piece.kind())).sum();
        (set.len() <= MOST_CELLS).then(|| Keys {
            set,
            queen_first,
            count: set.len() as u32,
            earlier: earlier(),
        })
    }

    /// The key, and how many of the twelve symmetries leave the board as it is.
    #[inline]
    pub fn key(&self, board: &Board) -> Option<(u64, u32)> {
        let ((corner, _), mut shape, mut cells) = (board.bounds(), 0u128, 0);
        let mut ground = [Piece::queen(0); 128];
        for piece in board.placed - board.raised {
            let [column, row] = board.cell(piece).past(corner);
            ground[(row * ROW + column) % 128] = piece;
            shape |= 1 << ((row * ROW + column) % 128);
            cells += 1;
        }
        let (number, orders) = Atlas::of(cells)?.find(shape)?;
        let resting = if board.rest_may_matter() {
            board.without_idle_rest().resting
        } else {
            Pieces::NONE
        };
        let read = |order: &Order| {
            let (mut row, mut marks, mut earlier, mut place) = (0, 0, self.earlier, 0);
            for &bit in &order[..cells] {
                let mut piece = ground[usize::from(bit) % 128];
                loop {
                    row =
                        row * u64::from(self.count - place) + (earlier >> (4 * piece.kind()) & 15);
                    earlier -= later(piece.kind());
                    place += 1;
                    marks |= if resting.has(piece) {
                        u64::from(place) << RESTING
                    } else {
                        0
                    };
                    if !board.covered.has(piece) {
                        break;
                    }
                    let above = (board.cell(piece), board.level(piece) + 1);
                    piece = { board.raised }
                        .find(|&other| (board.cell(other), board.level(other)) == above)?;
                    marks |= 1 << (RAISED + place);
                }
            }
            Some(row | marks)
        };
        let (mut least, mut ties) = (u64::MAX, 0);
        for order in orders {
            let reading = read(order)?;
            (least, ties) = if reading < least {
                (reading, 1)
            } else {
                (least, ties + u32::from(reading == least))
            };
        }
        Some((
            (cells as u64) << CELLS
                | u64::from(number) << SHAPE
                | (board.mover() as u64) << MOVER
                | least,
            ties,
        ))
    }

    /// A board with this key, [tidied](Board::tidied). `None`: no board has it.
    #[inline]
    pub fn board(&self, key: u64) -> Option<Board> {
        let field = |from: u32, to: u32| (key >> from) as u32 & ((1 << (to - from)) - 1);
        let (cells, raised) = (field(CELLS, 64) as usize, field(RAISED, SHAPE));
        let mut bits = Atlas::of(cells)?.shape(field(SHAPE, CELLS) as usize)?[..cells].iter();
        let count =
            Some(cells as u32 + raised.count_ones()).filter(|&count| count <= self.count)?;
        let (mut row, mut digits) = (field(0, MOVER), [0; MOST_CELLS]);
        for place in (0..count).rev() {
            (row, digits[place as usize]) =
                (row / (self.count - place), row % (self.count - place));
        }
        let mut board =
            Board::empty(self.set, self.queen_first).turned_to(field(MOVER, RESTING) as usize);
        let mut last = None;
        // The pieces not yet read, a byte for each: its place in the set.
        let (mut unread, mut pieces) = (
            0x0908_0706_0504_0302_0100_u128,
            [Piece::queen(0); MOST_CELLS],
        );
        pieces
            .iter_mut()
            .zip(self.set)
            .for_each(|(slot, piece)| *slot = piece);
        for (place, &digit) in (0..count).zip(&digits) {
            let (piece, below) = (
                pieces[usize::from((unread >> (8 * digit)) as u8)],
                (1 << (8 * digit)) - 1,
            );
            unread = unread & below | unread >> 8 & !below;
            if !(self.set - board.placed).leaders().has(piece) {
                return None;
            } else if raised >> place & 1 == 0 {
                board.put(piece, Cell::ORIGIN.plus(atlas::point(*bits.next()?)), None);
            } else {
                let under = last.filter(|_| Pieces::CLIMBERS.has(piece))?;
                board.put(piece, board.cell(under), Some(under));
            }
            board.resting = if field(RESTING, RAISED) == place + 1 {
                Pieces::only(piece)
            } else {
                board.resting
            };
            last = Some(piece);
        }
        (row == 0).then_some(board)
    }
}
