//! Move generation, and perft: the count of lines of play by which move generators are compared.

use arrayvec::ArrayVec;

use super::{
    bitboard::Bitboard,
    board::{Board, Move},
    frame::{Frame, Slides, Throws},
    pieces::{Bug, Piece, Pieces},
};

/// A hive has at most 60 empty neighbours, a side has 14 pieces, and its two throwers add fewer
/// than 20 moves.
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
    /// The pieces that the mover may place: the queen not later than fourth, and first only if the
    /// rules allow.
    #[inline(always)]
    pub(super) fn placeable(&self) -> Pieces {
        let hand = self.hand(self.mover()).first_of_each_kind();
        let placed = self.placed & Pieces::of(self.mover());
        match hand & Bug::Queen.pieces() {
            Pieces::NONE => hand,
            queen if placed.is_empty() && !self.allows_queen_first() => hand - queen,
            queen if placed.len() >= 3 => queen,
            _ => hand,
        }
    }

    /// Calls `each` with sets of pieces and the cells that each of them may go to. No move is given
    /// twice.
    #[inline(always)]
    fn generate<const W: usize>(
        &self,
        frame: &Frame<W>,
        mut each: impl FnMut(Pieces, Bitboard<W>),
    ) {
        let own = Pieces::of(self.mover());
        let placeable = self.placeable();
        if !placeable.is_empty() {
            each(
                placeable,
                frame.placement_cells((self.placed & own).is_empty()),
            );
        }
        if !self.placed.has(Piece::queen(self.mover())) {
            return;
        }
        let awake = self.tops() - self.resting;
        let mut movers = awake & own;
        let mut throws = [Throws::NONE; 2];
        for (throw, thrower) in throws.iter_mut().zip(awake & own & Pieces::THROWERS) {
            *throw = frame.throws(thrower);
        }
        let lifted = throws[0].from | throws[1].from;
        if !lifted.is_empty() {
            let thrown = (awake - own).filter(|&piece| lifted.has(frame.bit(piece)));
            movers = movers | thrown.collect();
        }
        let articulation_points = frame.articulation_points(frame.own | lifted);
        for piece in movers {
            let bit = frame.bit(piece);
            if articulation_points.has(bit) && !self.raised.has(piece) {
                continue;
            }
            let mut ends = if own.has(piece) {
                frame.reach(piece)
            } else {
                Bitboard::EMPTY
            };
            if lifted.has(bit) {
                for throw in &throws {
                    if throw.from.has(bit) {
                        ends = ends | throw.to;
                    }
                }
            }
            each(Pieces::only(piece), ends);
        }
    }

    /// Adds the moves of an unfinished game to an empty list: placings, and then movements by
    /// piece; or else a pass.
    pub(super) fn list_moves(&self, moves: &mut Moves) {
        framed!(self, frame => self.generate(frame, |pieces, cells| {
            for piece in pieces {
                cells.each(|bit| moves.push(Move::new(piece, frame.cell(bit))));
            }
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
        framed!(self, frame => self.generate(frame, |pieces, cells| {
            count += pieces.len() as u32 * cells.len();
        }));
        count
    }

    /// The pieces that cannot leave without splitting the hive.
    pub(super) fn pinned(&self) -> Pieces {
        let alone = self.tops() - self.raised;
        framed!(self, frame => {
            let articulation_points = frame.articulation_points(frame.occupied);
            alone.filter(|&piece| articulation_points.has(frame.bit(piece))).collect()
        })
    }

    /// The uncovered pieces that gates leave with no way out by their own power, pinned or not.
    pub(super) fn shut_in(&self) -> Vec<Piece> {
        let frame = Frame::<16>::new(self, self.bounds().0);
        let is_shut_in = |&piece: &Piece| {
            let start = Bitboard::only(frame.bit(piece));
            frame.reach(piece).is_empty()
                && Slides::among(frame.occupied - start).from(start).is_empty()
        };
        if self.tops().len() <= 1 {
            return Vec::new();
        }
        self.tops().filter(is_shut_in).collect()
    }

    /// The number of lines of play with exactly so many moves. If `stop` returns true, it gives up
    /// and the count is too low.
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
