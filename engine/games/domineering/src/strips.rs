//! Bounds on a position from the exact values of its strips.
//!
//! Cut the board between some of its rows. No flat domino crosses a cut, so the cuts take moves from
//! Vertical alone, and the position is worth at least the sum of its *strips*. A strip has few
//! squares, so its value is quick to find, and is met again and again. The same holds for
//! Horizontal on the transposed board.
//!
//! The strips' values are never added as games. Means add up, a sum is no hotter than its hottest
//! term, and a game's stops lie on either side of its mean and within its temperature of it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foregone_core::{
    kit::{squares::Squares, subsets::lowest},
    rules::Result,
};
use foregone_partizan::{Fraction, Player, Workspace};

use super::{
    regions::{self, transposed, turned},
    rules::{HORIZONTAL, VERTICAL},
};

/// A strip's figures have this many binary places, and are rounded against its owner.
const PLACES: u32 = 6;
/// The most squares in a strip, and so the bits of its key.
const KEY_BITS: usize = 24;
const FIGURE_BITS: usize = 12;
/// The most rows in a strip.
const TALLEST: usize = 8;
/// Less than any strips are worth.
const HOPELESS: i32 = -(1 << (FIGURE_BITS - 1));
const MOST_CACHE_BITS: u32 = 20;

/// What some strips are worth to the player whom the cuts hinder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Worth {
    mean: i32,
    /// A number that they are worth at least.
    floor: i32,
    /// The highest temperature, or 0 if they are numbers.
    temperature: i32,
}

impl Worth {
    const UNKNOWN: Worth = Worth {
        mean: HOPELESS,
        floor: HOPELESS,
        temperature: 0,
    };

    #[inline]
    fn plus(self, other: Worth) -> Worth {
        Worth {
            mean: self.mean + other.mean,
            floor: self.floor + other.floor,
            temperature: self.temperature.max(other.temperature),
        }
    }

    /// Whether the player is sure to win by moving first.
    #[inline]
    pub fn wins_first(self) -> bool {
        self.mean > 0
    }

    /// Whether the player is sure to win by moving second.
    #[inline]
    pub fn wins_second(self) -> bool {
        self.floor >= 0 || self.mean > self.temperature
    }

    /// An entry of the cache, which is never 0:
    ///
    /// ```text
    /// | 28 bits: key | 12: temperature | 12: floor | 12: mean |
    /// ```
    fn packed(self, key: u64) -> u64 {
        let figures = [self.temperature, self.floor, self.mean];
        let pack = |entry: u64, figure: i32| entry << FIGURE_BITS | (figure - HOPELESS) as u64;
        figures.into_iter().fold(key, pack)
    }

    #[inline]
    fn unpacked(entry: u64) -> Worth {
        let figure = |index: usize| {
            (entry >> (index * FIGURE_BITS) & ((1 << FIGURE_BITS) - 1)) as i32 + HOPELESS
        };
        Worth {
            mean: figure(0),
            floor: figure(1),
            temperature: figure(2),
        }
    }
}

/// The strips of one board. Any number of threads may use it at once.
pub struct Strips {
    /// For each side, the board on which it plays upright.
    boards: [Squares; 2],
    /// For each side, the most rows in a strip. It is 0 if even one row is too long.
    heights: [usize; 2],
    /// For each byte of a position and each of its values, the transposed squares.
    transposed_bytes: Vec<[u128; 256]>,
    /// An entry holds its whole key, so a race can lose one but never mix two.
    cache: Vec<AtomicU64>,
    workspace: Workspace,
}

impl Strips {
    /// Strips that take at most so many bytes.
    pub fn new(board: Squares, bytes: usize) -> Strips {
        let boards = [board, turned(board)];
        // Larger strips give tighter bounds, and only a large board repays the time to value them.
        let most_squares = (board.count() * 3 / 8).min(KEY_BITS);
        let heights = boards.map(|board| (most_squares / board.columns).min(TALLEST));
        let transposed_byte = |index: usize| {
            std::array::from_fn(|byte| transposed((byte as u128) << (8 * index), board))
        };
        let cache_bits = (bytes / 4 / size_of::<u64>()).max(2).ilog2();
        let cache_bits = cache_bits.min(MOST_CACHE_BITS).min(most_squares as u32 + 1);
        Strips {
            boards,
            heights,
            transposed_bytes: (0..board.count().div_ceil(8))
                .map(transposed_byte)
                .collect(),
            cache: (0..1 << cache_bits).map(|_| AtomicU64::new(0)).collect(),
            workspace: Workspace::within(bytes as u64 / 4 * 3),
        }
    }

    /// What a position is worth to one side at least, by the cuts that give the best mean.
    #[inline]
    pub fn worth(&self, free: u128, side: usize) -> Worth {
        let tallest = self.heights[side];
        if tallest == 0 {
            return Worth::UNKNOWN;
        }
        let Squares { rows, columns } = self.boards[side];
        let mut rest = if side == VERTICAL {
            free
        } else {
            self.transposed(free)
        };
        // The best cuts above each of the next few rows, in a ring.
        let mut best = [None::<Worth>; 2 * TALLEST];
        let mut above = Worth::default();
        for row in 0..rows {
            for height in 1..=tallest.min(rows - row) {
                let strip = rest as u32 & lowest(height * columns) as u32;
                let worth = above.plus(self.strip(strip, side));
                let end = &mut best[(row + height) % (2 * TALLEST)];
                if end.is_none_or(|old| (worth.mean, worth.floor) > (old.mean, old.floor)) {
                    *end = Some(worth);
                }
            }
            above = best[(row + 1) % (2 * TALLEST)]
                .take()
                .unwrap_or(Worth::UNKNOWN);
            rest >>= columns;
        }
        above
    }

    #[inline]
    fn transposed(&self, free: u128) -> u128 {
        let bytes = self.transposed_bytes.iter().zip(free.to_le_bytes());
        bytes.fold(0, |set, (images, byte)| set | images[usize::from(byte)])
    }

    #[inline]
    fn strip(&self, strip: u32, side: usize) -> Worth {
        let is_turned = side == HORIZONTAL && self.boards[0] != self.boards[1];
        let key = (2 | u64::from(is_turned)) << KEY_BITS | u64::from(strip);
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.cache.len().ilog2());
        let slot = &self.cache[hash as usize];
        let entry = slot.load(Relaxed);
        if entry >> (3 * FIGURE_BITS) == key {
            return Worth::unpacked(entry);
        }
        // With no memory left for values, the search goes on without this bound.
        let worth = self.evaluate(strip, side).unwrap_or(Worth::UNKNOWN);
        slot.store(worth.packed(key), Relaxed);
        worth
    }

    #[cold]
    fn evaluate(&self, strip: u32, side: usize) -> Result<Worth> {
        let forms = self.workspace.forms();
        let form = regions::value(strip.into(), self.boards[side].columns, &self.workspace)?;
        let thermograph = forms.thermograph(form)?;
        let stop = forms.stop(form, Player::Right);
        let down = |number: Fraction| number.floor_in(PLACES).expect("a strip has few moves");
        let up = |number: Fraction| -down(-number);
        let floor = if forms.is_at_most(forms.number(stop)?, form)? {
            down(stop.into())
        } else {
            up(stop.into()) - 1
        };
        Ok(Worth {
            mean: down(thermograph.mean()),
            floor,
            temperature: up(thermograph.temperature()).max(0),
        })
    }
}
