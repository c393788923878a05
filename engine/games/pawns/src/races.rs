//! Bounds on the score from a race to the far rank. They hold for the chess teachers' game where
//! captures are optional and play is not misère.
//!
//! All of them come from one strategy: *running*, which is to move the same pawn straight ahead at
//! every turn. The side that runs is `own`, and its other pawns stand still.

use foregone_core::methods::search::Bounds;

use super::chessboard::{Chessboard, below, beside, down, rank, up};

/// Where the enemy's pawns may get to while the own side runs, and how soon.
///
/// It is found by moving all of them at once, through each other, and never removing a captured
/// pawn. Real play reaches no square sooner. A real move that this leaves out is a step to or
/// over the square of a captured pawn, and the pawn that captured it was there earlier. The
/// runner's own squares add nothing as long as no enemy gets ahead of it on its three files,
/// which [`sure_score`] checks.
struct Reach {
    /// The squares that they may reach in up to `moves_to_cross` moves.
    squares: u64,
    /// No enemy pawn crosses in fewer moves.
    moves_to_cross: u32,
}

impl Reach {
    #[inline(always)]
    fn new(board: Chessboard) -> Reach {
        let step = |pawns: u64| down(pawns) & !board.own;
        let mut squares = board.enemy;
        let mut newest = board.enemy;
        let mut double_steps = step(step(board.enemy & rank(board.ranks - 2)));
        let mut moves = 0;
        while newest != 0 && squares & rank(0) == 0 {
            let captures = down(beside(newest)) & board.own;
            newest = (step(newest) | double_steps | captures) & !squares;
            squares |= newest;
            double_steps = 0;
            moves += 1;
        }
        Reach {
            squares,
            moves_to_cross: if newest == 0 { u32::MAX } else { moves },
        }
    }
}

/// The squares that have none of `others` ahead of them, on their own file or on one next to it.
#[inline(always)]
pub fn clear_of(others: u64) -> u64 {
    let behind = below(others);
    !(behind | beside(behind))
}

/// A number of moves that the enemy must make before it can be stalemated, while the own side runs.
///
/// The empty squares straight ahead of an enemy pawn stay empty until that pawn enters them: a
/// capture lands on a square that is taken, and the runner has no enemy ahead of it. So the pawn
/// has a step until it has used them up or has captured. It is credited with one move from each
/// square up to the first on which it could capture, and is taken to step twice where it may.
#[inline(always)]
fn fewest_enemy_moves(board: Chessboard) -> u32 {
    let can_step = up(board.empty());
    let cannot_capture = !board.attacked();
    let advance = |pawns: u64| down(pawns & can_step & cannot_capture);
    let mut moves = (board.enemy & can_step).count_ones();
    let mut pawns = advance(board.enemy);
    let stepping_twice = pawns & rank(board.ranks - 3) & can_step;
    pawns = pawns & !stepping_twice | advance(stepping_twice);
    while pawns != 0 {
        moves += (pawns & can_step).count_ones();
        pawns = advance(pawns);
    }
    moves
}

/// The score that the own side is sure of by running: 2, 1, or -2 if running proves nothing.
///
/// A pawn with a clear file, and no square of the enemy's [`Reach`] ahead of it on its three files,
/// can be neither blocked nor captured, en passant included. If the enemy has too few turns to
/// cross first, the game ends in one of two ways: the runner crosses, for 2, or the enemy is
/// stalemated, for 1. The second is ruled out if the enemy has a move for each of those turns.
#[inline(always)]
fn sure_score(board: Chessboard, moves_first: bool) -> i16 {
    let passed = board.own & clear_of(board.enemy) & !below(board.own);
    if passed == 0 {
        return -2;
    }
    let reach = Reach::new(board);
    let Some(square) = (passed & clear_of(reach.squares)).checked_ilog2() else {
        return -2;
    };
    // A pawn on the second rank steps twice, so it is as quick as one on the third.
    let moves = board.ranks - 1 - (square / 8).max(2);
    let enemy_turns = moves - u32::from(moves_first);
    // The player to move in an unfinished position has one move at least.
    let enemy_moves = fewest_enemy_moves(board).max(u32::from(!moves_first));
    if reach.moves_to_cross <= enemy_turns {
        -2
    } else if enemy_moves < enemy_turns {
        1
    } else {
        2
    }
}

/// Bounds on the score of an unfinished position, which the player to move sees as `board`.
#[inline]
pub fn bounds(board: Chessboard) -> Bounds {
    // A capture en passant lands on an empty square, which the proofs above do not allow for.
    if board.exposed != 0 {
        return Bounds::within(2);
    }
    match sure_score(board, true) {
        2 => Bounds::exactly(2),
        low => Bounds {
            low,
            high: -sure_score(board.turned(), false),
        },
    }
}
