//! A heuristic alpha-beta search, which chooses a move where nothing is proved.

use foregone_core::rules::Side;

use super::{
    board::{Board, Move},
    moves::Moves,
    pieces::{Bug, Piece, Pieces},
    queen_threats::Aim,
    rules::Position,
};

/// The depth limit of every search of Hive.
pub const MAX_PLIES: u8 = 100;
/// The score of a won game. The plies left are added to it, so that a shorter win scores more.
const WON: i32 = 1_000_000;
/// What it is worth to have so many of the cells round the other queen filled.
const QUEEN_NEIGHBOURS: [i32; 7] = [0, 0, 25, 65, 130, 240, 240];
/// What a piece that is free to move is worth, by [`Bug`].
const FREEDOM: [i32; 8] = [30, 12, 24, 15, 40, 36, 22, 12];
/// What a free piece on top of the other queen is worth.
const ON_THE_QUEEN: i32 = 60;

/// The static evaluation: how much better the mover stands than the opponent.
fn evaluate(board: &Board) -> i32 {
    let free = board.tops() - board.pinned();
    side_score(board, board.mover(), free) - side_score(board, !board.mover(), free)
}

/// One side's share of the evaluation. `free` holds the pieces that are neither covered nor pinned.
fn side_score(board: &Board, side: Side, free: Pieces) -> i32 {
    let own = Pieces::of(side);
    let in_play = board.placed & own;
    let mut freedom: i32 = (free & own).map(|piece| freedom(board, piece)).sum();
    if !board.placed.has(Piece::queen(side)) {
        // Nothing may move until the queen is placed.
        freedom /= 2;
    }
    // An ant that is placed early is usually pinned for the rest of the game.
    let ant_penalty = 8 * (in_play & Bug::Ant.pieces()).len() as i32;
    let attack = QUEEN_NEIGHBOURS[usize::from(board.queen_neighbours(!side))];
    attack + 6 * in_play.len() as i32 - ant_penalty + freedom
}

/// What it is worth that this piece is free to move. One beside the other queen should stay there.
fn freedom(board: &Board, piece: Piece) -> i32 {
    let target = Piece::queen(!piece.side());
    let usual = FREEDOM[piece.bug() as usize];
    if !board.placed.has(target) {
        usual
    } else if board.cell(piece) == board.cell(target) {
        ON_THE_QUEEN
    } else if board.cell(piece).touches(board.cell(target)) && !board.raised.has(piece) {
        usual / 3
    } else {
        usual
    }
}

struct Lookahead<'a> {
    barred: Vec<Board>,
    stop: &'a dyn Fn() -> bool,
    /// For each number of plies left, the move that last raised the score.
    killers: [Move; MAX_PLIES as usize + 1],
    expanded: u32,
}

impl Lookahead<'_> {
    /// The score of a board that has just been moved to. It is exact between the bounds. Returns
    /// `None` if the search was stopped.
    fn score(&mut self, board: &Board, plies: u8, mut low: i32, high: i32) -> Option<i32> {
        if let Some(end) = board.end() {
            return Some(i32::from(end.margin) * (WON + i32::from(plies)));
        }
        if self.barred.iter().any(|barred| barred.is_same(board)) {
            return Some(0);
        }
        if plies == 0 {
            return Some(evaluate(board));
        }
        self.expanded = self.expanded.wrapping_add(1);
        if self.expanded.is_multiple_of(16) && (self.stop)() {
            return None;
        }
        let mut moves = Moves::new();
        board.list_moves(&mut moves);
        let killer = self.killers[usize::from(plies)];
        board.order(&mut moves, killer, !board.mover(), Aim::Surround);
        for &mv in &moves {
            let score = -self.score(&board.after(mv), plies - 1, -high, -low)?;
            if score > low {
                low = score;
                self.killers[usize::from(plies)] = mv;
            }
            if low >= high {
                break;
            }
        }
        Some(low)
    }
}

/// Iterative deepening, up to `plies`. It looks at least one ply ahead, whatever `stop` says.
pub fn likely_move(at: &Position, plies: u8, stop: &dyn Fn() -> bool) -> Move {
    let mut lookahead = Lookahead {
        barred: at.barred(),
        stop,
        killers: [Move::PASS; MAX_PLIES as usize + 1],
        expanded: 0,
    };
    let mut moves = at.board.moves();
    for plies in 0..plies {
        let mut best = -2 * WON;
        // The best move so far is always first, so a pass that is cut short still counts.
        for place in 0..moves.len() {
            let child = at.board.after(moves[place]);
            let Some(score) = lookahead.score(&child, plies, -2 * WON, -best) else {
                return moves[0];
            };
            if -score > best {
                best = -score;
                moves[..=place].rotate_right(1);
            }
        }
        if best.abs() >= WON || moves.len() == 1 {
            break;
        }
    }
    moves[0]
}
