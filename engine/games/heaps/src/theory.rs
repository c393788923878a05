//! The two theorems that answer with no table. `report nim` and `report wythoff` check them against tables.

use foregone_core::{methods::Theory, rules::Value};

use super::rules::{Heaps, Move, Position};

/// Bouton: Nim is lost just when the heaps XOR to 0. In misère play that is reversed once no heap has more than one.
pub struct Bouton;

/// The XOR of the heaps, and how many have more than one token.
fn summary(at: &Position) -> (u64, usize) {
    at.heaps.iter().fold((0, 0), |(sum, large), &heap| {
        (sum ^ heap, large + usize::from(heap > 1))
    })
}

fn nim_is_lost(game: &Heaps, (sum, large): (u64, usize)) -> bool {
    sum == u64::from(game.misere && large == 0)
}

impl Theory<Heaps> for Bouton {
    fn value(&self, game: &Heaps, at: &Position) -> Value {
        Heaps::result(!nim_is_lost(game, summary(at)))
    }

    fn grundy(&self, game: &Heaps, at: &Position) -> Option<u64> {
        (!game.misere).then(|| summary(at).0)
    }

    fn best_moves(&self, game: &Heaps, at: &Position) -> Vec<Move> {
        let (sum, large) = summary(at);
        let winning = |(place, &heap): (usize, &u64)| {
            let after = |left: u64| {
                (
                    sum ^ heap ^ left,
                    large - usize::from(heap > 1) + usize::from(left > 1),
                )
            };
            let left = [heap ^ sum, 0, 1]
                .into_iter()
                .find(|&left| left < heap && nim_is_lost(game, after(left)))?;
            Some(Move::One(place, [0, left]))
        };
        let moves: Vec<_> = at
            .heaps
            .iter()
            .enumerate()
            .filter_map(winning)
            .take(Heaps::few(at))
            .collect();
        if moves.is_empty() {
            game.options(at).take(1).collect()
        } else {
            moves
        }
    }
}

/// Wythoff: the lost pair whose heaps differ by k is (floor(k phi), floor(k phi) + k), where phi is the golden ratio.
/// In misère play, (0, 1) and (2, 2) take the place of (0, 0) and (1, 2).
pub struct Wythoff;

/// The floor of k times the golden ratio, exactly.
pub fn golden(k: u64) -> u64 {
    let k = u128::from(k);
    ((k + (5 * k * k).isqrt()) / 2) as u64
}

fn lost_pair(game: &Heaps, difference: u64) -> [u64; 2] {
    match difference {
        0 if game.misere => [2, 2],
        1 if game.misere => [0, 1],
        k => [golden(k), golden(k) + k],
    }
}

impl Theory<Heaps> for Wythoff {
    fn value(&self, game: &Heaps, at: &Position) -> Value {
        let (x, y) = (at.heaps[0], at.heaps[1]);
        Heaps::result(lost_pair(game, x.abs_diff(y))[0] != x.min(y))
    }

    fn grundy(&self, _: &Heaps, _: &Position) -> Option<u64> {
        None
    }

    /// A move keeps a heap or the difference. A heap h is in the pair whose difference is about h / phi or h / phi^2.
    fn best_moves(&self, game: &Heaps, at: &Position) -> Vec<Move> {
        let (x, y) = (at.heaps[0], at.heaps[1]);
        let near = [x, y]
            .into_iter()
            .flat_map(|heap| [golden(heap) - heap, 2 * heap - golden(heap)]);
        let differences = near
            .flat_map(|k| k.saturating_sub(1)..=k + 1)
            .chain([x.abs_diff(y)]);
        let pairs = differences
            .map(|k| lost_pair(game, k))
            .flat_map(|[a, b]| [[a, b], [b, a]]);
        let is_a_move = |&[a, b]: &[u64; 2]| {
            a <= x && b <= y && [a, b] != [x, y] && (a == x || b == y || x - a == y - b)
        };
        let mut pairs: Vec<_> = pairs.filter(is_a_move).collect();
        pairs.sort_unstable();
        pairs.dedup();
        if pairs.is_empty() {
            game.options(at).take(1).collect()
        } else {
            pairs.into_iter().map(Move::Both).collect()
        }
    }
}
