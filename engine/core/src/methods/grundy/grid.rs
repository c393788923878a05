//! Two heaps that are played together: a move takes any number from one, as many from both, or one
//! of a few fixed pairs of amounts. The rules are the same for both heaps, so only the cells with x
//! <= y are found, in order of y and then x.
//!
//! The moves from a cell run along three lines. Each line keeps a summary of its cells so far, so
//! that no move is looked at singly. Row y is also column y, by the symmetry.

use super::Remoteness;
use crate::rules::Result;

/// The largest heap. A cell then has fewer than 65,536 moves, so its value and its remoteness fit
/// in 16 bits.
pub const MAX_SIDE: u64 = 20_000;
/// Rows that go forward together, so that a column's set is fetched from memory once for them all.
const BAND: usize = 32;
/// Words of three sets that are tested at once, which the compiler does with vectors.
const LANES: usize = 8;

type Lanes = [u64; LANES];

/// The cells up to `last` in both heaps.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    /// The largest heap.
    pub last: usize,
    /// The fixed pairs of amounts, each in both orders.
    pub leaps: &'a [[u64; 2]],
}

/// What the lines know of their cells so far. Lines are numbered: the rows from 0, and then the
/// diagonals.
trait LineSummaries {
    /// The number for the next cell of these lines, where leaps lead to cells with these numbers.
    fn next(&mut self, lines: [usize; 3], leaps: &[u16]) -> u16;
}

/// The set of values on each line.
struct ValueSets {
    /// The length of each set.
    size: usize,
    bits: Vec<u64>,
    /// For each line, how many of its first lanes are full.
    full: Vec<u16>,
}

impl LineSummaries for ValueSets {
    #[inline]
    fn next(&mut self, lines: [usize; 3], leaps: &[u16]) -> u16 {
        let (all, _) = self.bits.as_chunks::<LANES>();
        let start = lines
            .iter()
            .map(|&line| usize::from(self.full[line]))
            .max()
            .unwrap_or(0);
        let [a, b, c] = lines.map(|line| &all[line * self.size..][start..self.size]);
        let mut value = 0;
        'scan: for (place, ((a, b), c)) in (start..).zip(a.iter().zip(b).zip(c)) {
            let union: Lanes = std::array::from_fn(|lane| a[lane] | b[lane] | c[lane]);
            if is_full(&union) {
                continue;
            }
            for (word, mut free) in (place * LANES..).zip(union.map(|word| !word)) {
                while free != 0 {
                    value = word * 64 + free.trailing_zeros() as usize;
                    if !leaps.contains(&(value as u16)) {
                        break 'scan;
                    }
                    free &= free - 1;
                }
            }
        }
        for line in lines {
            let set = &mut self.bits[line * self.size * LANES..][..self.size * LANES];
            let full = &mut self.full[line];
            set[value / 64] |= 1 << (value % 64);
            if set[value / 64] == !0 {
                *full += set.as_chunks().0[usize::from(*full)..]
                    .iter()
                    .take_while(|lanes| is_full(lanes))
                    .count() as u16;
            }
        }
        value as u16
    }
}

#[inline]
fn is_full(lanes: &Lanes) -> bool {
    lanes.iter().fold(!0, |all, word| all & word) == !0
}

/// The remoteness of the moves along each line.
struct Distances {
    misere: bool,
    lines: Vec<Remoteness>,
}

impl LineSummaries for Distances {
    #[inline]
    fn next(&mut self, lines: [usize; 3], leaps: &[u16]) -> u16 {
        let leaps = leaps
            .iter()
            .map(|&plies| Remoteness::of_move(plies.into(), self.misere));
        let moves = leaps.chain(lines.map(|line| self.lines[line]));
        let plies = moves.fold(Remoteness::NO_MOVES, Remoteness::or).plies();
        for line in lines {
            self.lines[line] = self.lines[line].or(Remoteness::of_move(plies, self.misere));
        }
        plies as u16
    }
}

impl Grid<'_> {
    /// The place of a cell in the order.
    #[inline]
    pub fn index(x: u64, y: u64) -> u64 {
        x.max(y) * (x.max(y) + 1) / 2 + x.min(y)
    }

    /// The cell in this place, smaller heap first.
    #[inline]
    pub fn cell(index: u64) -> [u64; 2] {
        let y = ((8 * index + 1).isqrt() - 1) / 2;
        [index - Grid::index(0, y), y]
    }

    /// A value is at most the number of moves.
    fn set_size(self) -> usize {
        (3 * self.last + self.leaps.len()) / (64 * LANES) + 1
    }

    /// The bytes that [`Grid::grundy`] touches. Values stay near twice the last heap, so a third of
    /// each set is idle.
    pub fn bytes(self) -> f64 {
        (2 * (self.last + 1) * self.set_size() * size_of::<Lanes>()) as f64 * 0.9
    }

    /// Gives each row of Grundy values.
    pub fn grundy(self, each: &mut dyn FnMut(&[u16]) -> Result<()>) -> Result<()> {
        let lines = 2 * (self.last + 1);
        let size = self.set_size();
        self.run(
            ValueSets {
                size,
                bits: vec![0; lines * size * LANES],
                full: vec![0; lines],
            },
            each,
        )
    }

    /// Gives each row of remoteness.
    pub fn remoteness(
        self,
        misere: bool,
        each: &mut dyn FnMut(&[u16]) -> Result<()>,
    ) -> Result<()> {
        self.run(
            Distances {
                misere,
                lines: vec![Remoteness::NO_MOVES; 2 * (self.last + 1)],
            },
            each,
        )
    }

    fn run(
        self,
        mut lines: impl LineSummaries,
        each: &mut dyn FnMut(&[u16]) -> Result<()>,
    ) -> Result<()> {
        // The band's rows and those that a leap reaches back to, in a ring. An odd length spreads
        // them over the cache.
        let reach = self
            .leaps
            .iter()
            .flatten()
            .max()
            .map_or(0, |&most| most as usize);
        let side = self.last + 1;
        let row_length = (self.last | 1) + 2;
        let ring = (BAND + reach).next_power_of_two();
        let place = |x: usize, y: usize| (x.max(y) & (ring - 1)) * row_length + x.min(y);
        let mut rows = vec![0u16; ring * row_length];
        let mut leaps = Vec::new();
        for first in (0..side).step_by(BAND) {
            let end = side.min(first + BAND);
            for x in 0..end {
                for y in first.max(x)..end {
                    leaps.clear();
                    for &[a, b] in self.leaps {
                        if a as usize <= x && b as usize <= y {
                            leaps.push(rows[place(x - a as usize, y - b as usize)]);
                        }
                    }
                    rows[place(x, y)] = lines.next([x, y, side + y - x], &leaps);
                }
            }
            for y in first..end {
                each(&rows[place(0, y)..=place(y, y)])?;
            }
        }
        Ok(())
    }
}
