//! The rules of Pawns on bitboards, and its keys for the sweep. Square `rank * files + file` is
//! that bit.

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::sweep::{Key, Keyed},
    rules::{Error, Game, Result, Side, Step, Value},
};

use super::grid::{BLACK, WHITE};

/// Pawns on a board whose squares are the bits of `B`: `u64` or `u128`.
///
/// ```
/// use foregone_core::rules::Notation;
/// use foregone_pawns::Pawns;
///
/// let game = Pawns::<u64>::new(3, 3)?;
/// assert_eq!(game.show(&game.read("b1b2 a3b2")?), "1pp/1p1/P1P w");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pawns<B> {
    pub(super) ranks: usize,
    pub(super) files: usize,
    all: B,
    /// All but the first file, and all but the last.
    inner: [B; 2],
    /// For each side, the far rank and the one before it.
    goal: [[B; 2]; 2],
    /// For each bit of a pawn's distance from home, and each side: the squares where that bit is
    /// set.
    planes: ArrayVec<[B; 2], 7>,
    /// The steps that together mirror every rank of a key.
    swaps: ArrayVec<DeltaSwap<B>, 6>,
}

/// Exchanges each bit of `lower` with the bit that is `distance` places above it.
#[derive(Clone, Copy, Debug)]
struct DeltaSwap<B> {
    lower: B,
    distance: usize,
}

/// Each side's pawns, and the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<B> {
    pub(super) pawns: [B; 2],
    pub(super) mover: Side,
}

/// A move, from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub(super) from: u8,
    pub(super) to: u8,
}

/// The number of bits in a key. From the highest bit down, it holds:
///
/// ```text
/// | 1 bit | Black is to move                            |
/// | ranks | Black's pawns, on all ranks but its far one |
/// | rank  | a pawn that has crossed                     |
/// | ranks | White's pawns, on all ranks but its far one |
/// ```
///
/// Only the side that has just moved can have crossed, so one rank serves both.
pub(super) fn key_bits(ranks: usize, files: usize) -> usize {
    (2 * ranks - 1) * files + 1
}

/// The set of the first `count` bits whose rank and file are `wanted`.
fn mask<B: Key>(count: usize, files: usize, wanted: &dyn Fn(usize, usize) -> bool) -> B {
    let mut mask = B::zero();
    for bit in 0..count {
        if wanted(bit / files, bit % files) {
            mask = mask | B::one() << bit;
        }
    }
    mask
}

/// The swaps that mirror each rank in the first `count` bits. They exchange the halves of a rank,
/// then the halves of those, and so on. A stretch of odd width keeps its middle file in place.
fn mirror_swaps<B: Key>(count: usize, files: usize) -> ArrayVec<DeltaSwap<B>, 6> {
    let mut swaps = ArrayVec::new();
    let mut starts = vec![0];
    let mut width = files;
    while width > 1 {
        let half = width / 2;
        let distance = width.div_ceil(2);
        let is_lower = |_, file: usize| {
            starts
                .iter()
                .any(|&start| (start..start + half).contains(&file))
        };
        swaps.push(DeltaSwap {
            lower: mask(count, files, &is_lower),
            distance,
        });
        starts = starts
            .iter()
            .flat_map(|&start| [start, start + distance])
            .collect();
        width = half;
    }
    swaps
}

impl<B: Copy> Position<B> {
    /// A side's pawns. Choosing, not indexing, lets a position stay in registers.
    #[inline(always)]
    fn of(&self, side: Side) -> B {
        if side == WHITE {
            self.pawns[WHITE]
        } else {
            self.pawns[BLACK]
        }
    }
}

impl<B: Key> Pawns<B> {
    const BITS: usize = 8 * size_of::<B>();

    /// A board of this size, with at least 3 ranks.
    pub fn new(ranks: usize, files: usize) -> Result<Pawns<B>> {
        if ranks < 3 || !(1..=Self::BITS).contains(&ranks.saturating_mul(files)) {
            return Err(Error::Input(format!(
                "a board of {ranks}x{files} is not one of at least 3 ranks in {} bits",
                Self::BITS
            )));
        }
        let squares =
            |wanted: &dyn Fn(usize, usize) -> bool| mask::<B>(ranks * files, files, wanted);
        let advanced = |side: Side, rank: usize| {
            if side == WHITE {
                rank
            } else {
                ranks - 1 - rank
            }
        };
        let plane = |bit: u32| {
            Side::BOTH.map(|side| squares(&|rank, _| advanced(side, rank) >> bit & 1 == 1))
        };
        let mirrored_bits = (key_bits(ranks, files) - 1).min(Self::BITS / files * files);
        Ok(Pawns {
            ranks,
            files,
            all: squares(&|_, _| true),
            inner: [0, files - 1].map(|edge| squares(&|_, file| file != edge)),
            goal: Side::BOTH.map(|side| {
                [1, 2].map(|back| squares(&|rank, _| advanced(side, rank) == ranks - back))
            }),
            planes: (0..=(ranks - 1).ilog2()).map(plane).collect(),
            swaps: mirror_swaps(mirrored_bits, files),
        })
    }

    /// Those of `pawns`, which are the mover's, that can capture towards file a, step up, and
    /// capture the other way.
    #[inline(always)]
    fn movers(&self, at: &Position<B>, pawns: B) -> [B; 3] {
        let empty = self.all & !(at.pawns[WHITE] | at.pawns[BLACK]);
        let enemy = at.of(!at.mover);
        let behind = |squares: B| {
            if at.mover == BLACK {
                (squares << self.files) & self.all
            } else {
                squares >> self.files
            }
        };
        let targets = behind(enemy);
        [
            targets << 1 & self.inner[0] & pawns,
            behind(empty) & pawns,
            targets >> 1 & self.inner[1] & pawns,
        ]
    }

    #[inline(always)]
    fn can_move(&self, at: &Position<B>, pawns: B) -> bool {
        let [left, up, right] = self.movers(at, pawns);
        left | up | right != B::zero()
    }

    #[inline(always)]
    pub(super) fn has_crossed(&self, at: &Position<B>, side: Side) -> bool {
        at.of(side) & self.goal[side][0] != B::zero()
    }

    #[inline(always)]
    fn can_cross(&self, at: &Position<B>) -> bool {
        self.can_move(at, at.of(at.mover) & self.goal[at.mover][1])
    }

    #[inline(always)]
    fn mirror(&self, ranks: B) -> B {
        let mut bits = ranks;
        for &DeltaSwap { lower, distance } in &self.swaps {
            let differ = (bits ^ bits >> distance) & lower;
            bits = bits ^ differ ^ differ << distance;
        }
        bits
    }

    /// The sum of all pawns' distances from home.
    #[inline(always)]
    pub(super) fn advance(&self, at: &Position<B>) -> u32 {
        let mut sum = 0;
        for &[white, black] in self.planes.iter().rev() {
            sum = 2 * sum + (at.pawns[WHITE] & white | at.pawns[BLACK] & black).count_ones();
        }
        sum
    }
}

impl<B: Key> Game for Pawns<B> {
    type Position = Position<B>;
    type Move = Move;

    fn start(&self) -> Option<Position<B>> {
        Some(Position {
            pawns: [self.goal[BLACK][0], self.goal[WHITE][0]],
            mover: WHITE,
        })
    }

    #[inline(always)]
    fn end(&self, at: &Position<B>) -> Option<Value> {
        if self.has_crossed(at, !at.mover) {
            Some(Value::after(-2, 0))
        } else if self.has_crossed(at, at.mover) {
            Some(Value::after(2, 0))
        } else {
            (!self.can_move(at, at.of(at.mover))).then_some(Value::after(-1, 0))
        }
    }

    /// Captures towards file a come first, then steps, then the other captures.
    #[inline(always)]
    fn moves(&self, at: &Position<B>, mut each: impl FnMut(Move)) {
        let ahead = if at.mover == BLACK {
            self.files.wrapping_neg()
        } else {
            self.files
        };
        let movers = self.movers(at, at.of(at.mover));
        // The offsets wrap, so `usize::MAX` is one file towards file a.
        for (pawns, aside) in movers.into_iter().zip([usize::MAX, 0, 1]) {
            let step = ahead.wrapping_add(aside);
            for from in members(pawns) {
                each(Move {
                    from: from as u8,
                    to: from.wrapping_add(step) as u8,
                });
            }
        }
    }

    #[inline(always)]
    fn play(&self, at: &Position<B>, Move { from, to }: Move) -> Step<Position<B>> {
        let from = B::one() << usize::from(from);
        let to = B::one() << usize::from(to);
        let [white, black] = at.pawns;
        let pawns = if at.mover == BLACK {
            [white & !to, black ^ from ^ to]
        } else {
            [white ^ from ^ to, black & !to]
        };
        Step::turn(Position {
            pawns,
            mover: !at.mover,
        })
    }

    #[inline(always)]
    fn twins(&self, at: &Position<B>, mut each: impl FnMut(Position<B>)) {
        let twin = Position {
            pawns: [self.mirror(at.pawns[WHITE]), self.mirror(at.pawns[BLACK])],
            ..*at
        };
        if twin != *at {
            each(twin);
        }
    }
}

impl<B: Key> Keyed for Pawns<B> {
    type Key = B;

    #[inline(always)]
    fn key(&self, at: &Position<B>) -> Option<B> {
        let bits = key_bits(self.ranks, self.files);
        if bits > Self::BITS || self.has_crossed(at, at.mover) {
            return None;
        }
        let ranks = at.pawns[WHITE] | at.pawns[BLACK] << ((self.ranks - 1) * self.files);
        let mover = if at.mover == BLACK {
            B::one() << (bits - 1)
        } else {
            B::zero()
        };
        Some(ranks.min(self.mirror(ranks)) | mover)
    }

    #[inline(always)]
    fn position(&self, key: B) -> Option<Position<B>> {
        let bits = key_bits(self.ranks, self.files);
        if bits > Self::BITS {
            return None;
        }
        let mover = if key >> (bits - 1) == B::zero() {
            WHITE
        } else {
            BLACK
        };
        let white = key & self.all;
        let black = key >> ((self.ranks - 1) * self.files) & self.all;
        let pawns = if mover == BLACK {
            [white, black & !self.goal[BLACK][0]]
        } else {
            [white & !self.goal[WHITE][0], black]
        };
        (pawns[WHITE] & pawns[BLACK] == B::zero()).then_some(Position { pawns, mover })
    }

    /// Tiers are ordered by the number of captures, and then by the advance. Settled positions get
    /// tiers of their own, which the backward pass never loads.
    #[inline(always)]
    fn tier(&self, at: &Position<B>) -> u32 {
        let missing = 128 - (at.pawns[WHITE] | at.pawns[BLACK]).count_ones();
        let kind = if self.has_crossed(at, !at.mover) {
            2
        } else if self.can_cross(at) {
            1
        } else {
            0
        };
        missing << 16 | self.advance(at) << 2 | kind
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    #[inline(always)]
    fn settled(&self, at: &Position<B>) -> Option<Value> {
        self.end(at)
            .or_else(|| self.can_cross(at).then_some(Value::after(2, 1)))
    }

    fn estimate(&self, from: Option<&Position<B>>) -> Option<f64> {
        // Fitted to the boards of 3 to 6 ranks: each file multiplies the positions by about this
        // much.
        let ranks = self.ranks as f64;
        let files = self.files as f64;
        let whole = 3.2 / (ranks * ranks) * (1.55 * (ranks - 0.85).powf(2.02)).powf(files);
        let Some(from) = from else { return Some(whole) };
        // Each pawn is on a square ahead of it, or gone.
        let squares = |side: Side, square: usize| {
            let left = if side == WHITE {
                self.ranks - square / self.files
            } else {
                square / self.files + 1
            };
            1.0 + (0..left)
                .map(|steps| (1.0 + steps as f64 / 2.0).min(files))
                .sum::<f64>()
        };
        let ways = Side::BOTH
            .into_iter()
            .flat_map(|side| members(from.pawns[side]).map(move |square| squares(side, square)));
        Some(ways.product::<f64>().min(whole * 4.0))
    }
}
