//! A guess at who stands better in the chess teachers' game. It orders the moves of a search, and
//! so cannot change a result.
//!
//! The weights were fitted to make the proofs on 8x5 and 8x6 small. They reward a short proof as
//! much as a good position, which is why a single step from the start is marked down.

use foregone_core::kit::subsets::members;

use super::{
    chessboard::{Chessboard, above, below, beside, down, rank, up},
    races::{self, clear_of},
};

/// The worth of a point of score that is certain. No sum of weights reaches it.
const CERTAIN: i32 = 100_000;
/// The worth of being the player to move.
const TURN: i32 = 66;
/// What a move loses by leaving pawns in contact.
const CONTACT: i32 = 20;
/// How many captures in a row are played out.
const MOST_CAPTURES: u32 = 6;

/// The worth of the own side's pawns.
#[inline(always)]
fn worth(board: Chessboard) -> i32 {
    let Chessboard { own, enemy, .. } = board;
    let guarded = down(beside(enemy));
    let mut spare_steps = 0;
    let mut pawns = own;
    while pawns != 0 {
        pawns = up(pawns) & board.empty() & !guarded;
        spare_steps |= pawns;
    }
    let safe_steps = up(own) & board.empty() & (!guarded | board.attacked());
    let unopposed = own & !below(enemy);
    let passed = own & clear_of(enemy);
    let doubled = own & above(own);
    let supported = own & beside(own | above(own));
    let terms = [
        (100, own),
        (30, spare_steps),
        (50, safe_steps),
        (240, unopposed),
        (226, passed),
        (-30, doubled),
        (-47, supported),
        (-95, own & rank(2)),
        (34, own & rank(3)),
        (25, own & rank(4)),
        (60, own & (rank(5) | rank(6))),
    ];
    let term = |&(weight, squares): &(i32, u64)| weight * squares.count_ones() as i32;
    terms.iter().map(term).sum()
}

/// The worth of a position to the player to move, who may stand still or capture: a quiescence
/// search within the window from `alpha` to `beta`.
fn after_captures(board: Chessboard, mut alpha: i32, beta: i32, captures_left: u32) -> i32 {
    if board.enemy & rank(0) != 0 {
        return -2 * CERTAIN;
    }
    let targets = board.attacked() & (board.enemy | up(board.exposed));
    if targets == 0 && up(board.own) & board.empty() == 0 {
        return -CERTAIN;
    }
    let bounds = races::bounds(board);
    if bounds.low > 0 {
        return CERTAIN * i32::from(bounds.low);
    }
    if bounds.high < 0 {
        return CERTAIN * i32::from(bounds.high);
    }
    let mut best = worth(board) - worth(board.turned()) + TURN;
    if captures_left == 0 {
        return best;
    }
    for to in members(targets).map(|square| 1u64 << square) {
        let victim = if to & board.enemy == 0 { down(to) } else { to };
        for from in members(down(beside(to)) & board.own) {
            if best >= beta {
                return best;
            }
            alpha = alpha.max(best);
            let next = Chessboard {
                own: board.own ^ 1 << from ^ to,
                enemy: board.enemy ^ victim,
                exposed: 0,
                ranks: board.ranks,
            };
            let reply = after_captures(next.turned(), -beta, -alpha, captures_left - 1);
            best = best.max(-reply);
        }
    }
    best
}

/// How good a position looks for the player to move, who sees it as `board`.
pub fn guess(board: Chessboard) -> i32 {
    let is_in_contact = board.attacked() & board.enemy != 0;
    let settled = after_captures(board, -3 * CERTAIN, 3 * CERTAIN, MOST_CAPTURES);
    settled + CONTACT * i32::from(is_in_contact)
}
