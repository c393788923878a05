//! The legal moves of a board, a bitboard of them for each piece, and perft.

use arrayvec::ArrayVec;

use super::{
    bits::Bits,
    board::{Board, Move},
    frame::{Frame, Slides},
    pieces::{Bug, Piece, Pieces},
};

/// A hive has at most 60 empty neighbours, a side has 14 pieces, and its two throwers add fewer than 20 moves.
pub type Moves = ArrayVec<Move, 880>;

/// Evaluates the expression with the smallest frame that holds the board.
macro_rules! framed {
    ($board:expr, $frame:ident => $body:expr) => {{
        let (corner, [columns, rows]) = $board.bounds();
        if columns.max(rows) <= Frame::<2>::ROOM {
            let $frame = &Frame::<2>::new($board, corner);
            $body
        } else if columns.max(rows) <= Frame::<4>::ROOM {
            let $frame = &Frame::<4>::new($board, corner);
            $body
        } else {
            let $frame = &Frame::<16>::new($board, corner);
            $body
        }
    }};
}

impl Board {
    /// The pieces that the mover may place: the queen not later than fourth, and first only if the rules allow.
    #[inline(always)]
    pub(super) fn placeable(&self) -> Pieces {
        let (hand, placed) = (
            self.hand(self.mover()).leaders(),
            self.placed & Pieces::of(self.mover()),
        );
        match hand & Bug::Queen.pieces() {
            Pieces::NONE => hand,
            queen if placed.is_empty() && !self.allows_queen_first() => hand - queen,
            queen if placed.len() >= 3 => queen,
            _ => hand,
        }
    }

    /// Gives pieces with the cells that each of them may go to, and no move twice.
    #[inline(always)]
    fn generate<const W: usize>(&self, frame: &Frame<W>, mut each: impl FnMut(Pieces, Bits<W>)) {
        let (own, placeable) = (Pieces::of(self.mover()), self.placeable());
        if !placeable.is_empty() {
            each(placeable, frame.entries((self.placed & own).is_empty()));
        }
        if !self.placed.has(Piece::queen(self.mover())) {
            return;
        }
        let awake = self.tops() - self.resting;
        let (mut movers, mut throws) = (awake & own, [[Bits::EMPTY; 2]; 2]);
        for (throw, thrower) in throws.iter_mut().zip(awake & own & Pieces::THROWERS) {
            *throw = frame.throws(thrower);
        }
        let lifted = throws[0][0] | throws[1][0];
        if !lifted.is_empty() {
            let thrown = (awake - own).filter(|&piece| lifted.has(frame.bit(piece)));
            movers = thrown.fold(movers, |movers, piece| movers | Pieces::only(piece));
        }
        let joints = frame.joints(frame.own | lifted);
        for piece in movers {
            let bit = frame.bit(piece);
            if joints.has(bit) && !self.raised.has(piece) {
                continue;
            }
            let mut ends = if own.has(piece) {
                frame.reach(piece)
            } else {
                Bits::EMPTY
            };
            if lifted.has(bit) {
                ends = throws
                    .iter()
                    .filter(|[from, _]| from.has(bit))
                    .fold(ends, |ends, [_, to]| ends | *to);
            }
            each(Pieces::only(piece), ends);
        }
    }

    /// Adds the moves of an unfinished game to an empty list: placings, and then movements by piece; or else a pass.
    pub(super) fn list_moves(&self, moves: &mut Moves) {
        framed!(self, frame => self.generate(frame, |pieces, cells| {
            pieces.for_each(|piece| cells.each(|bit| moves.push(Move::new(piece, frame.cell(bit)))));
        }));
        if moves.is_empty() {
            moves.push(Move::PASS);
        }
    }

    #[inline(always)]
    pub(super) fn moves(&self) -> Moves {
        let mut moves = Moves::new();
        self.list_moves(&mut moves);
        moves
    }

    /// The number of moves, without a pass.
    pub(super) fn count_choices(&self) -> u32 {
        let mut count = 0;
        framed!(self, frame => self.generate(frame, |pieces, cells| count += pieces.len() as u32 * cells.len()));
        count
    }

    /// The pieces that cannot leave without splitting the hive.
    pub(super) fn pinned(&self) -> Pieces {
        let alone = self.tops() - self.raised;
        framed!(self, frame => {
            let joints = frame.joints(frame.occupied);
            alone.filter(|&piece| joints.has(frame.bit(piece))).fold(Pieces::NONE, |all, it| all | Pieces::only(it))
        })
    }

    /// The uncovered pieces that gates leave with no way out by their own power, pinned or not.
    pub(super) fn shut_in(&self) -> Vec<Piece> {
        let frame = Frame::<16>::new(self, self.bounds().0);
        let is_shut_in = |&piece: &Piece| {
            let start = Bits::only(frame.bit(piece));
            frame.reach(piece).is_empty()
                && Slides::among(frame.occupied - start).from(start).is_empty()
        };
        self.tops()
            .filter(|_| self.tops().len() > 1)
            .filter(is_shut_in)
            .collect()
    }

    /// The number of lines of play with just this many moves. If `stop` says so, it gives up with too few.
    pub(super) fn perft(&self, plies: u32, stop: &(dyn Fn() -> bool + Sync)) -> u64 {
        // It takes seven pieces to surround a queen.
        let is_over = || self.placed.len() >= 7 && self.surrounded() != [false; 2];
        match plies {
            0 => 1,
            _ if is_over() || (plies > 2 && stop()) => 0,
            1 => self.count_choices().max(1).into(),
            _ => {
                let mut moves = Moves::new();
                self.list_moves(&mut moves);
                moves
                    .iter()
                    .map(|&mv| self.after(mv).perft(plies - 1, stop))
                    .sum()
            }
        }
    }
}
