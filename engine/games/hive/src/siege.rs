//! What the searches know of the attack on a queen.

use super::{
    board::{Board, Move},
    pieces::{Bug, Piece, Pieces},
};

impl Board {
    /// Whether the next move could surround this side's queen. Only a queen that is thrown or placed can gain more
    /// than one neighbour and have no gap left.
    #[inline]
    pub(super) fn is_in_danger(&self, side: usize) -> bool {
        let (queen, mut throwers) = (
            Piece::queen(side),
            self.tops() & Pieces::THROWERS & Pieces::of(self.mover()),
        );
        let has_pillbug = !(self.placed & Bug::Pillbug.pieces()).is_empty();
        self.siege(side) == 5
            || !self.placed.has(queen)
            || (has_pillbug && throwers.any(|thrower| self.cell(thrower).touches(self.cell(queen))))
    }

    /// Puts first the killer, and then the moves that add to the siege of `target`'s queen; or with `relieve`, those
    /// that take from it.
    pub(super) fn order(&self, moves: &mut [Move], killer: Move, target: usize, relieve: bool) {
        let (queen, mut front) = (Piece::queen(target), 0);
        let centre = self.cell(queen);
        for place in 0..moves.len() {
            let Move {
                piece: Some(piece),
                to,
                ..
            } = moves[place]
            else {
                continue;
            };
            let leaves = self.level(piece) == 1 && self.cell(piece).touches(centre);
            let arrives = to.touches(centre);
            if if relieve {
                piece == queen || (leaves && !arrives)
            } else {
                arrives && !leaves
            } {
                moves.swap(front, place);
                front += 1;
            }
        }
        if let Some(place) = moves.iter().position(|&mv| mv == killer) {
            moves[..=place].rotate_right(1);
        }
    }
}
