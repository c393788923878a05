//! The two theorems that answer with no table. `report nim` and `report wythoff` check them against
//! tables.

use foregone_core::{methods::Theory, rules::Value};

use super::rules::{Heaps, Move, Position};

/// Bouton: Nim is lost just when the heaps XOR to 0. In misère play that is reversed once no heap
/// has more than one.
pub struct Bouton;

/// All that Bouton's theorem needs to know about a position.
#[derive(Clone, Copy)]
struct NimSummary {
    /// The XOR of the heaps.
    sum: u64,
    /// How many heaps have more than one token.
    large_heaps: usize,
}

impl NimSummary {
    fn of(at: &Position) -> NimSummary {
        NimSummary {
            sum: at.heaps.iter().fold(0, |sum, heap| sum ^ heap),
            large_heaps: at.heaps.iter().filter(|&&heap| heap > 1).count(),
        }
    }

    /// The summary after a move turns `heap` into the smaller heap `left`.
    fn after(mut self, heap: u64, left: u64) -> NimSummary {
        self.sum ^= heap ^ left;
        if heap > 1 && left <= 1 {
            self.large_heaps -= 1;
        }
        self
    }

    fn is_lost(self, misere: bool) -> bool {
        if misere && self.large_heaps == 0 {
            self.sum == 1
        } else {
            self.sum == 0
        }
    }
}

impl Theory<Heaps> for Bouton {
    fn value(&self, game: &Heaps, at: &Position) -> Value {
        Heaps::result(!NimSummary::of(at).is_lost(game.misere))
    }

    fn grundy(&self, game: &Heaps, at: &Position) -> Option<u64> {
        (!game.misere).then(|| NimSummary::of(at).sum)
    }

    fn best_moves(&self, game: &Heaps, at: &Position) -> Vec<Move> {
        let summary = NimSummary::of(at);
        let mut moves = Vec::new();
        for (place, &heap) in at.heaps.iter().enumerate() {
            // A winning move makes the XOR 0 or, at the end of a misère game, leaves 0 or 1.
            let candidates = [heap ^ summary.sum, 0, 1];
            let wins = |&left: &u64| left < heap && summary.after(heap, left).is_lost(game.misere);
            if let Some(left) = candidates.into_iter().find(wins) {
                moves.push(Move::One(place, [0, left]));
            }
            if moves.len() == Heaps::move_limit(at) {
                break;
            }
        }
        game.or_any_move(at, moves)
    }
}

/// Wythoff: the lost pair whose heaps differ by k is (floor(k phi), floor(k phi) + k), where phi is
/// the golden ratio. In misère play, (0, 1) and (2, 2) take the place of (0, 0) and (1, 2).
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
        let x = at.heaps[0];
        let y = at.heaps[1];
        Heaps::result(lost_pair(game, x.abs_diff(y))[0] != x.min(y))
    }

    fn grundy(&self, _: &Heaps, _: &Position) -> Option<u64> {
        None
    }

    /// A move keeps a heap or the difference. A heap h is in the pair whose difference is about h /
    /// phi or h / phi^2.
    fn best_moves(&self, game: &Heaps, at: &Position) -> Vec<Move> {
        let x = at.heaps[0];
        let y = at.heaps[1];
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
        game.or_any_move(at, pairs.into_iter().map(Move::Both).collect())
    }
}
