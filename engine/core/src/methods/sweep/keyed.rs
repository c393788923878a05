//! What the sweep needs from a game besides its rules.

use super::kernel::Key;
use crate::rules::{Game, Value};

/// A game whose positions have exact integer keys, so that the sweep can solve it.
///
/// Margins must lie within ±127, and distances below 2^24.
///
/// # Example
///
/// Players take one or two counters from a heap, and whoever takes the last one wins.
///
/// ```
/// use foregone_core::methods::sweep::Keyed;
/// use foregone_core::rules::{Game, Step, Value};
///
/// #[derive(Clone)]
/// struct Subtraction {
///     counters: u32,
/// }
///
/// impl Game for Subtraction {
///     type Position = u32;
///     type Move = u32;
///
///     fn start(&self) -> Option<u32> {
///         Some(self.counters)
///     }
///
///     fn end(&self, &heap: &u32) -> Option<Value> {
///         (heap == 0).then_some(Value::after(-1, 0))
///     }
///
///     fn moves(&self, &heap: &u32, mut each: impl FnMut(u32)) {
///         for taken in 1..=heap.min(2) {
///             each(taken);
///         }
///     }
///
///     fn play(&self, &heap: &u32, taken: u32) -> Step<u32> {
///         Step::turn(heap - taken)
///     }
/// }
///
/// impl Keyed for Subtraction {
///     type Key = u64;
///
///     fn key(&self, &heap: &u32) -> Option<u64> {
///         Some(heap.into())
///     }
///
///     fn position(&self, key: u64) -> Option<u32> {
///         u32::try_from(key).ok().filter(|&heap| heap <= self.counters)
///     }
///
///     // The number of counters taken so far, which every move raises.
///     fn tier(&self, &heap: &u32) -> u32 {
///         self.counters - heap
///     }
///
///     fn tiers_rise(&self) -> bool {
///         true
///     }
/// }
///
/// let game = Subtraction { counters: 10 };
/// assert_eq!(game.position(7), Some(7));
/// assert_eq!(game.tier(&7), 3);
/// ```
pub trait Keyed: Game {
    /// `u64` or `u128`.
    type Key: Key;

    /// Whether the game implements [`Keyed::origins`]. A tier with cycles then needs memory only
    /// for its positions, not for its moves. Those moves must all pass the turn and score nothing.
    const HAS_ORIGINS: bool = false;

    /// The exact key of a position, or `None` if the position is too large to have one. Symmetric
    /// positions ([twins](Game::twins)) share a key, and a key holds no history.
    fn key(&self, at: &Self::Position) -> Option<Self::Key>;

    /// A position with this key. Keys are also read from files, so this must return `None` for an
    /// invalid key, and must not panic.
    fn position(&self, key: Self::Key) -> Option<Self::Position>;

    /// The position's tier: a number that twins share and that no move lowers. Many small tiers
    /// need less memory than a few large ones.
    fn tier(&self, _at: &Self::Position) -> u32 {
        0
    }

    /// Whether every move raises the tier. If not, play may go round in cycles. Then each tier
    /// must fit in memory, the sweep runs on one rank, and the table always holds distances.
    fn tiers_rise(&self) -> bool {
        false
    }

    /// Generates un-moves: gives every position of the same tier that has a move to this one (or a
    /// twin of that position), and no other. It may repeat positions, and it may treat finished
    /// positions as if they had moves.
    fn origins(&self, _at: &Self::Position, _each: impl FnMut(Self::Position)) {}

    /// How many positions [`Game::twins`] gives. Override it if they are quicker to count than to
    /// make.
    #[inline(always)]
    fn count_twins(&self, at: &Self::Position) -> u64 {
        let mut count = 0;
        self.twins(at, |_| count += 1);
        count
    }

    /// The exact value and distance, where they are quicker to compute than to look up, as for a
    /// win in one move. A tier whose positions are all settled is never loaded to solve another.
    fn settled(&self, _at: &Self::Position) -> Option<Value> {
        None
    }

    /// Gives the positions that a complete table starts from. By default that is the start.
    fn seeds(&self, mut each: impl FnMut(Self::Position)) {
        if let Some(start) = self.start() {
            each(start);
        }
    }

    /// Limits a complete table's statistics to some of the reachable positions. It returns a
    /// description of those positions, and a test for them.
    fn population(&self) -> Option<(String, impl Fn(&Self::Position) -> bool)> {
        None::<(String, fn(&Self::Position) -> bool)>
    }

    /// About how many keys are reachable from this position or, given `None`, from the seeds.
    fn estimate(&self, _from: Option<&Self::Position>) -> Option<f64> {
        None
    }
}
