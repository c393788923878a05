//! Threats to surround a queen, by which the searches prune and order moves.

use foregone_core::rules::Side;

use super::{
    board::{Board, Move},
    pieces::{Piece, Pieces},
};

/// What the mover wants to do about a queen.
#[derive(Clone, Copy)]
pub enum Aim {
    /// Fill the cells round it.
    Surround,
    /// Move it, or empty the cells round it.
    Relieve,
}

impl Board {
    /// Whether the next move could surround this side's queen. Only a queen that is thrown or
    /// placed can gain more than one neighbour and have no gap left.
    #[inline]
    pub(super) fn is_in_danger(&self, side: Side) -> bool {
        let queen = Piece::queen(side);
        let mut throwers = self.tops() & Pieces::THROWERS & Pieces::of(self.mover());
        let has_pillbug = self.has_pillbug();
        self.queen_neighbours(side) == 5
            || !self.placed.has(queen)
            || (has_pillbug && throwers.any(|thrower| self.cell(thrower).touches(self.cell(queen))))
    }

    /// Puts the killer move first, and then the moves that serve the `aim` for `target`'s queen.
    pub(super) fn order(&self, moves: &mut [Move], killer: Move, target: Side, aim: Aim) {
        let queen = Piece::queen(target);
        let mut front = 0;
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
            let serves_aim = match aim {
                Aim::Surround => arrives && !leaves,
                Aim::Relieve => piece == queen || (leaves && !arrives),
            };
            if serves_aim {
                moves.swap(front, place);
                front += 1;
            }
        }
        if let Some(place) = moves.iter().position(|&mv| mv == killer) {
            moves[..=place].rotate_right(1);
        }
    }
}
