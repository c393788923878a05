//! Chooses among best moves where no distance tells them apart, so that a best line looks like play:
//! the winner finishes the game when that is in sight, and the loser sets problems.

use std::cmp::Reverse;

use super::{
    dynamic::{DynRules, PositionRef},
    open_table::Ranking,
};
use crate::rules::{Outcome, Result, Value};

/// How many plies ahead the end of the game is looked for, and in how many positions for each move.
const SIGHT_PLIES: u32 = 5;
const SIGHT_POSITIONS: u32 = 2_000;
/// With more moves than this, the first best one is taken. Judging them needs the square of their
/// number in lookups.
const MOST_MOVES: usize = 64;

/// A short search by the rules alone.
struct Sight<'a> {
    rules: &'a dyn DynRules,
    positions_left: u32,
}

impl Sight<'_> {
    /// Whether the game can be forced to end within so many plies, with this outcome for the mover.
    fn is_forced(&mut self, at: PositionRef, outcome: Outcome, plies: u32) -> bool {
        if let Some(end) = self.rules.end(at) {
            return end.outcome() == outcome;
        }
        if plies == 0 || self.positions_left == 0 {
            return false;
        }
        let moves = self.rules.legal_moves(at);
        let is_winner = outcome == Outcome::Win;
        let other = if is_winner {
            Outcome::Loss
        } else {
            Outcome::Win
        };
        for index in 0..moves.len() {
            self.positions_left = self.positions_left.saturating_sub(1);
            let step = self.rules.play(at, &moves, index);
            let next = if step.again { outcome } else { other };
            if self.is_forced(step.next.as_ref(), next, plies - 1) == is_winner {
                return is_winner;
            }
        }
        !is_winner
    }
}

/// The plies until the game is forced to end with this outcome, or more than any if that is not in
/// sight.
fn plies_to_end(rules: &dyn DynRules, at: PositionRef, outcome: Outcome) -> u32 {
    let mut sight = Sight {
        rules,
        positions_left: SIGHT_POSITIONS,
    };
    (0..SIGHT_PLIES)
        .find(|&plies| sight.is_forced(at, outcome, plies))
        .unwrap_or(SIGHT_PLIES)
}

/// The index of a best move, unless there are no moves. `rank` ranks the moves of a position that has
/// a given value.
pub fn choose(
    rules: &dyn DynRules,
    at: PositionRef,
    ranking: &Ranking,
    rank: &dyn Fn(PositionRef, Value) -> Result<Ranking>,
) -> Result<Option<usize>> {
    let Some(first) = ranking.order.first() else {
        return Ok(None);
    };
    let worth = first.worth;
    let best = ranking.order.iter().take_while(|mv| mv.worth == worth);
    let has_choice = best.clone().count() > 1 && ranking.order.len() <= MOST_MOVES;
    if worth.plies.is_some() || worth.endless || !has_choice {
        return Ok(Some(first.index));
    }
    let mut choices = Vec::new();
    for mv in best {
        let step = rules.play(at, &ranking.moves, mv.index);
        // A game that scores as it goes, or in which the turn may not pass, keeps its own order.
        if step.again || step.gain != 0 {
            return Ok(Some(first.index));
        }
        let next = step.next.as_ref();
        let value = Value::of(-worth.margin);
        let plies = plies_to_end(rules, next, value.outcome());
        let merit = if worth.margin > 0 {
            (SIGHT_PLIES - plies, Reverse(0))
        } else {
            let replies = rank(next, value)?.order;
            let good = replies
                .iter()
                .filter(|reply| reply.worth.margin == value.margin);
            (plies, Reverse(good.count()))
        };
        choices.push((merit, Reverse(mv.index)));
    }
    Ok(choices.into_iter().max().map(|(_, Reverse(index))| index))
}
