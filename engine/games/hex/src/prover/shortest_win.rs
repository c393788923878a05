//! Finds the shortest win in a game that is nearly won. A proof says only that a move wins, so a
//! player who follows proofs alone may take needlessly long.

use foregone_core::rules::Side;

use super::{
    board::{Board, Position},
    cell_set::Cell,
};

/// The longest win that is looked for, in the winner's stones.
const MOST_STONES: usize = 5;
/// How many positions may be tried.
const BUDGET: usize = 200_000;

/// What is left of the search's effort.
struct Budget<'a> {
    positions: usize,
    stop: &'a dyn Fn() -> bool,
}

impl Budget<'_> {
    /// Counts a position, and says whether it may be tried.
    fn spend(&mut self) -> bool {
        self.positions = self.positions.saturating_sub(1);
        if self.positions % 64 == 1 && (self.stop)() {
            self.positions = 0;
        }
        self.positions > 0
    }
}

/// A move that is sure to join the mover's sides within a few stones, and within as few as can be
/// shown before the budget runs out or `stop` returns true.
pub fn shortest_win<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    stop: &dyn Fn() -> bool,
) -> Option<Cell> {
    let mut budget = Budget {
        positions: BUDGET / W,
        stop,
    };
    (1..=MOST_STONES).find_map(|stones| win_within(board, at, stones, &mut budget))
}

/// Whether `colour` could join its sides with so many more stones, if the opponent did nothing.
fn is_in_reach<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    colour: Side,
    stones: usize,
) -> bool {
    let [near, far] = board.sides[colour];
    let own = at.stones(colour);
    let empty = board.empty(at);
    let mut reached = board.flood(near, own);
    for _ in 0..stones {
        let added = (near | board.around(reached)) & empty;
        reached = board.flood(reached | added, reached | added | own);
    }
    reached.meets(far)
}

/// A move that forces a win within so many of the mover's stones, if one is found within the
/// budget.
fn win_within<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    stones: usize,
    budget: &mut Budget,
) -> Option<Cell> {
    if !is_in_reach(board, at, at.mover, stones) {
        return None;
    }
    board.empty(at).members().find(|&cell| {
        let next = at.after(cell);
        if !budget.spend() || !is_in_reach(board, &next, at.mover, stones - 1) {
            return false;
        }
        if board.winner(&next).is_some() {
            return true;
        }
        if is_in_reach(board, &next, next.mover, 1) {
            return false;
        }
        let replies = || board.empty(&next).members().map(|reply| next.after(reply));
        // The replies that put the win out of reach are the cheapest to find.
        replies().all(|reply| is_in_reach(board, &reply, at.mover, stones - 1))
            && replies().all(|reply| win_within(board, &reply, stones - 1, budget).is_some())
    })
}
