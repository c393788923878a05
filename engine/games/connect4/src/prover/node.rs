//! A position as the search holds it, and what can be told of it without searching.
//!
//! A *score* is 0 for a tie. For a win it is the number of discs that the winner had left to play,
//! the winning one included, and for a loss it is minus the opponent's. So a quicker win scores
//! more, and a move only changes a score's sign.

use foregone_core::{kit::squares::Squares, rules::Value};

use crate::bitboard::{Bits, Board, first_cell};

/// A position in which nobody has four in a line.
#[derive(Clone, Copy)]
pub struct Node<B> {
    /// The mover's discs.
    pub own: B,
    pub filled: B,
    pub own_threats: B,
    pub other_threats: B,
    /// The number of empty cells.
    pub room: i32,
}

impl<B: Bits> Node<B> {
    /// The score if the mover wins with its move of this number, counted from 1. It is a tie's if
    /// the board is full before then.
    #[inline(always)]
    pub fn win_with(&self, move_number: i32) -> i32 {
        ((self.room + 1) / 2 + 1 - move_number).max(0)
    }

    /// The same, if the opponent wins with its move of this number.
    #[inline(always)]
    pub fn loss_to(&self, move_number: i32) -> i32 {
        -(self.room / 2 + 1 - move_number).max(0)
    }

    /// The value that a score stands for.
    pub fn value(&self, score: i32) -> Value {
        let plies = match score {
            0 => self.room,
            1.. => 2 * (self.win_with(1) - score) + 1,
            _ => 2 * (score - self.loss_to(1)) + 2,
        };
        Value::after(score.signum() as i16, plies as u32)
    }

    /// The least and the most that the score of this value can be. They differ if it has no distance.
    pub fn scores(&self, value: Value) -> [i32; 2] {
        let moves = value.plies.map(|plies| plies.div_ceil(2).min(99) as i32);
        match (value.margin, moves) {
            (0, _) => [0, 0],
            (1.., Some(moves)) => [self.win_with(moves); 2],
            (1.., None) => [1, self.win_with(1)],
            (_, Some(moves)) => [self.loss_to(moves); 2],
            (_, None) => [self.loss_to(1), -1],
        }
    }
}

/// A board, with what the search works out about it once.
#[derive(Clone)]
pub struct Tactics<B, const ROWS: usize> {
    pub board: Board<B, ROWS>,
    /// The cells with an odd number of cells above them.
    odd_from_top: B,
    /// For each bit, the number of columns between its own and the nearer side.
    centrality: [u8; 128],
}

impl<B: Bits, const ROWS: usize> Tactics<B, ROWS> {
    pub fn new(size: Squares) -> Self {
        let board = Board::<B, ROWS>::new(size);
        let mut odd_from_top = B::zero();
        for row in (0..size.rows).rev().skip(1).step_by(2) {
            odd_from_top = odd_from_top | board.bottom << row;
        }
        let centrality = |bit: usize| {
            let column = (bit / board.pitch()).min(size.columns - 1);
            column.min(size.columns - 1 - column) as u8
        };
        Tactics {
            board,
            odd_from_top,
            centrality: std::array::from_fn(centrality),
        }
    }

    pub fn node(&self, own: B, filled: B) -> Node<B> {
        Node {
            own,
            filled,
            own_threats: self.board.threats(own, filled),
            other_threats: self.board.threats(filled ^ own, filled),
            room: (self.board.cells ^ filled).count_ones() as i32,
        }
    }

    /// The position after a move to this cell, which must not win.
    #[inline(always)]
    pub fn after(&self, node: &Node<B>, cell: B) -> Node<B> {
        let filled = node.filled | cell;
        Node {
            own: node.filled ^ node.own,
            filled,
            own_threats: node.other_threats & !cell,
            other_threats: self.board.threats(node.own | cell, filled),
            room: node.room - 1,
        }
    }

    /// The moves after which the opponent cannot win at once.
    #[inline(always)]
    pub fn safe_moves(&self, node: &Node<B>) -> B {
        let playable = self.board.playable(node.filled);
        let forced = playable & node.other_threats;
        let blocks = if forced.is_zero() {
            playable
        } else if forced == first_cell(forced) {
            forced
        } else {
            B::zero()
        };
        blocks & !(node.other_threats >> 1)
    }

    /// How promising the move to `cell` looks, which left `child`: by the threats that it leaves its
    /// maker, and then by how central it is.
    #[inline(always)]
    pub fn promise(&self, cell: B, child: &Node<B>) -> u32 {
        // A threat just above one of the opponent's is never reached.
        let threats = child.other_threats & !(child.own_threats << 1);
        let centrality = self.centrality[cell.trailing_zeros() as usize % 128];
        threats.count_ones() << u8::BITS | u32::from(centrality)
    }

    /// A score that the opponent can hold the mover to by *following up*, if there is one.
    ///
    /// Pair the empty cells of each column from the top down. If a column's lowest is left over,
    /// pair it with another such. When the mover takes one cell of a pair, the opponent takes the
    /// other. So the opponent gets every upper cell, and the mover at most the rest. If those give
    /// the mover no four, it cannot win.
    ///
    /// A column is never filled past a threat that the opponent gets. With an odd number of empty
    /// cells, such a threat is needed: its column is paired from there down, which leaves out an odd
    /// number of cells. The cells that are never filled make the opponent's win that much quicker.
    #[inline(always)]
    pub fn follow_up_bound(&self, node: &Node<B>) -> Option<i32> {
        let board = &self.board;
        let playable = board.playable(node.filled);
        let mut lower = self.odd_from_top;
        if node.room & 1 == 1 {
            let threat = first_cell(node.other_threats & lower & !playable);
            if threat.is_zero() {
                return None;
            }
            lower = lower ^ board.column(board.column_of(threat));
        }
        let lower = lower | playable;
        let out_of_reach = board.above(node.other_threats & !lower);
        let open = board.cells & !node.filled & !out_of_reach;
        if board.has_four(node.own | open & lower) {
            return None;
        }
        let wins = board.has_four((node.filled ^ node.own) | open & !lower);
        Some(-i32::from(wins) - out_of_reach.count_ones() as i32 / 2)
    }
}
