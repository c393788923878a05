//! The patterns of neighbours that make a cell dead, derived at compile time and matched on all
//! cells at once.
//!
//! Theorem: if on a full board a cell's six neighbours form at most one run of each colour, a chain
//! through the cell can go round it instead, so its colour does not affect the winner. A pattern is
//! a partial colouring of the ring all of whose completions are like that. It mentions only stones,
//! so it stays true whatever is played later.

use std::array::from_fn;

use crate::bitboard::Bitboard;

/// Bit `d` is set where the neighbour in direction `d` must be of that side.
#[derive(Clone, Copy)]
struct Pattern {
    own: u8,
    other: u8,
}

/// The minimal patterns, one of each six rotations.
const PATTERNS: [Pattern; 5] = derive();

/// Rotates a ring of six bits.
const fn turn(ring: u8, by: u32) -> u8 {
    ((ring as u32 * 0b100_0001) >> by) as u8 & 63
}

/// Whether every completion of this partial ring has at most one run of each colour.
const fn is_dead(own: u8, other: u8) -> bool {
    let mut full = 0;
    while full < 64 {
        if full & own == own && full & other == 0 && (full ^ turn(full, 1)).count_ones() > 2 {
            return false;
        }
        full += 1;
    }
    true
}

/// Lists the dead patterns from which no stone can be left out, with the least of each one's
/// rotations.
const fn derive<const N: usize>() -> [Pattern; N] {
    let mut patterns = [Pattern { own: 0, other: 0 }; N];
    let mut found = 0;
    let mut code = 0u32;
    while code < 64 * 64 {
        let own = (code / 64) as u8;
        let other = (code % 64) as u8;
        let mut keep = own & other == 0 && is_dead(own, other);
        let mut d = 0;
        while keep && d < 6 {
            let is_spare =
                (own | other) >> d & 1 == 1 && is_dead(own & !(1 << d), other & !(1 << d));
            keep = !is_spare && turn(own, d) as u32 * 64 + turn(other, d) as u32 >= code;
            d += 1;
        }
        if keep {
            patterns[found] = Pattern { own, other };
            found += 1;
        }
        code += 1;
    }
    assert!(found == N);
    patterns
}

/// Repeats a body with a constant index, so that each pattern compiles to straight-line code.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {
        $({
            const $index: usize = $value;
            $body
        })*
    };
}

/// For each direction, the cells whose neighbour that way is one side's, and the other's.
pub struct Rings<const W: usize> {
    pub own: [Bitboard<W>; 6],
    pub other: [Bitboard<W>; 6],
}

impl<const W: usize> Rings<W> {
    /// The dead cells of `among`.
    pub fn dead(&self, among: Bitboard<W>) -> Bitboard<W> {
        Bitboard(from_fn(|i| self.word(i).dead(among.0[i])))
    }

    /// For each direction, the cells of `among` that an own stone on that neighbour would leave
    /// dead.
    pub fn killed(&self, among: Bitboard<W>) -> [Bitboard<W>; 6] {
        let words: [_; W] = from_fn(|i| self.word(i).killed(among.0[i]));
        from_fn(|d| Bitboard(from_fn(|i| words[i][d])))
    }

    fn word(&self, i: usize) -> Word {
        Word {
            own: from_fn(|d| self.own[d].0[i]),
            other: from_fn(|d| self.other[d].0[i]),
        }
    }
}

/// One word of [`Rings`]. The unrolled code is compiled once, not once for each width.
struct Word {
    own: [u64; 6],
    other: [u64; 6],
}

impl Word {
    /// The cells of `among` that match `pattern` turned by `by`, leaving out the pattern's
    /// neighbour `except`.
    #[inline(always)]
    fn matching(&self, mut among: u64, pattern: Pattern, by: usize, except: Option<usize>) -> u64 {
        unroll!(D in [0 1 2 3 4 5] {
            if pattern.own & (1 << D) != 0 && except != Some(D) {
                among &= self.own[(D + by) % 6];
            } else if pattern.other & (1 << D) != 0 {
                among &= self.other[(D + by) % 6];
            }
        });
        among
    }

    fn dead(&self, among: u64) -> u64 {
        let mut dead = 0;
        unroll!(P in [0 1 2 3 4] {
            unroll!(BY in [0 1 2 3 4 5] { dead |= self.matching(among, PATTERNS[P], BY, None); });
        });
        dead
    }

    fn killed(&self, among: u64) -> [u64; 6] {
        let mut killed = [0; 6];
        unroll!(P in [0 1 2 3 4] {
            unroll!(D in [0 1 2 3 4 5] {
                if PATTERNS[P].own & (1 << D) != 0 {
                    unroll!(BY in [0 1 2 3 4 5] {
                        killed[(D + BY) % 6] |= self.matching(among, PATTERNS[P], BY, Some(D));
                    });
                }
            });
        });
        killed
    }
}
