//! The rules of Pawns on bitboards, and its keys for the sweep. Square `rank * files + file` is that bit.

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::sweep::{Key, Keyed},
    rules::{Error, Game, Result, Step, Value},
};

use super::grid::{BLACK, WHITE};

/// A board whose squares are the bits of `B`: `u64` or `u128`.
#[derive(Clone, Debug)]
pub struct Pawns<B> {
    pub(super) ranks: usize,
    pub(super) files: usize,
    all: B,
    /// All but the first file, and all but the last.
    inner: [B; 2],
    /// For each side, the far rank and the one before it.
    goal: [[B; 2]; 2],
    /// For each bit of a pawn's distance from home, the squares where each side's has it.
    planes: ArrayVec<[B; 2], 7>,
    /// Swaps of bits that together mirror every rank of a key: the lower bits, and how far they go.
    swaps: ArrayVec<(B, usize), 6>,
}

/// Each side's pawns, and the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<B> {
    pub(super) pawns: [B; 2],
    pub(super) black_to_move: bool,
}

/// A move, from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub(super) from: u8,
    pub(super) to: u8,
}

/// ```text
/// key   | black to move | black's ranks but its far one | a crossed pawn's rank | white's ranks but its far one |
/// ```
/// Only the side that has just moved can have crossed, so one rank serves both.
pub(super) fn key_bits(ranks: usize, files: usize) -> usize {
    (2 * ranks - 1) * files + 1
}

impl<B: Copy> Position<B> {
    #[inline(always)]
    pub(super) fn mover(&self) -> usize {
        usize::from(self.black_to_move)
    }

    /// A side's pawns. Choosing, not indexing, lets a position stay in registers.
    #[inline(always)]
    fn of(&self, side: usize) -> B {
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
        let bits = |count: usize, wanted: &dyn Fn(usize, usize) -> bool| {
            (0..count)
                .filter(|bit| wanted(bit / files, bit % files))
                .fold(B::zero(), |mask, bit| mask | B::one() << bit)
        };
        let squares = |wanted: &dyn Fn(usize, usize) -> bool| bits(ranks * files, wanted);
        let advanced = |side: usize, rank: usize| {
            if side == WHITE {
                rank
            } else {
                ranks - 1 - rank
            }
        };
        let plane = |bit: u32| {
            [WHITE, BLACK].map(|side| squares(&|rank, _| advanced(side, rank) >> bit & 1 == 1))
        };
        // Swap the halves of each rank, then the halves of those, and so on. An odd stretch keeps its middle.
        let (mut swaps, mut starts, mut width) = (ArrayVec::new(), vec![0], files);
        while width > 1 {
            let (half, distance) = (width / 2, width.div_ceil(2));
            let lower = |_, file: usize| {
                starts
                    .iter()
                    .any(|&start| (start..start + half).contains(&file))
            };
            swaps.push((
                bits(
                    (key_bits(ranks, files) - 1).min(Self::BITS / files * files),
                    &lower,
                ),
                distance,
            ));
            (starts, width) = (
                starts
                    .iter()
                    .flat_map(|&start| [start, start + distance])
                    .collect(),
                half,
            );
        }
        Ok(Pawns {
            ranks,
            files,
            all: squares(&|_, _| true),
            inner: [0, files - 1].map(|edge| squares(&|_, file| file != edge)),
            goal: [WHITE, BLACK].map(|side| {
                [1, 2].map(|back| squares(&|rank, _| advanced(side, rank) == ranks - back))
            }),
            planes: (0..=(ranks - 1).ilog2()).map(plane).collect(),
            swaps,
        })
    }

    /// Those of `pawns`, which are the mover's, that can capture towards file a, step up, and capture the other way.
    #[inline(always)]
    fn movers(&self, at: &Position<B>, pawns: B) -> [B; 3] {
        let (empty, enemy) = (
            self.all & !(at.pawns[WHITE] | at.pawns[BLACK]),
            at.of(1 - at.mover()),
        );
        let behind = |squares: B| {
            if at.black_to_move {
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
    pub(super) fn has_crossed(&self, at: &Position<B>, side: usize) -> bool {
        at.of(side) & self.goal[side][0] != B::zero()
    }

    #[inline(always)]
    fn can_cross(&self, at: &Position<B>) -> bool {
        self.can_move(at, at.of(at.mover()) & self.goal[at.mover()][1])
    }

    #[inline(always)]
    fn mirror(&self, ranks: B) -> B {
        self.swaps.iter().fold(ranks, |bits, &(lower, distance)| {
            let differ = (bits ^ bits >> distance) & lower;
            bits ^ differ ^ differ << distance
        })
    }

    /// The sum of all pawns' distances from home.
    #[inline(always)]
    pub(super) fn advance(&self, at: &Position<B>) -> u32 {
        let plane = |&[white, black]: &[B; 2]| {
            (at.pawns[WHITE] & white | at.pawns[BLACK] & black).count_ones()
        };
        self.planes
            .iter()
            .rev()
            .map(plane)
            .fold(0, |sum, count| 2 * sum + count)
    }
}

impl<B: Key> Game for Pawns<B> {
    type Position = Position<B>;
    type Move = Move;

    fn start(&self) -> Option<Position<B>> {
        Some(Position {
            pawns: [self.goal[BLACK][0], self.goal[WHITE][0]],
            black_to_move: false,
        })
    }

    #[inline(always)]
    fn end(&self, at: &Position<B>) -> Option<Value> {
        if self.has_crossed(at, 1 - at.mover()) {
            Some(Value::after(-2, 0))
        } else if self.has_crossed(at, at.mover()) {
            Some(Value::after(2, 0))
        } else {
            (!self.can_move(at, at.of(at.mover()))).then_some(Value::after(-1, 0))
        }
    }

    /// Captures towards file a come first, then steps, then the other captures.
    #[inline(always)]
    fn moves(&self, at: &Position<B>, mut each: impl FnMut(Move)) {
        let ahead = if at.black_to_move {
            self.files.wrapping_neg()
        } else {
            self.files
        };
        for (pawns, aside) in self
            .movers(at, at.of(at.mover()))
            .into_iter()
            .zip([usize::MAX, 0, 1])
        {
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
        let (from, to) = (B::one() << usize::from(from), B::one() << usize::from(to));
        let [white, black] = at.pawns;
        let pawns = if at.black_to_move {
            [white & !to, black ^ from ^ to]
        } else {
            [white ^ from ^ to, black & !to]
        };
        Step::turn(Position {
            pawns,
            black_to_move: !at.black_to_move,
        })
    }

    #[inline(always)]
    fn twins(&self, at: &Position<B>, each: impl FnMut(Position<B>)) {
        let twin = Position {
            pawns: [self.mirror(at.pawns[WHITE]), self.mirror(at.pawns[BLACK])],
            ..*at
        };
        Some(twin)
            .filter(|twin| twin != at)
            .into_iter()
            .for_each(each);
    }
}

impl<B: Key> Keyed for Pawns<B> {
    type Key = B;

    #[inline(always)]
    fn key(&self, at: &Position<B>) -> Option<B> {
        let bits = key_bits(self.ranks, self.files);
        if bits > Self::BITS || self.has_crossed(at, at.mover()) {
            return None;
        }
        let ranks = at.pawns[WHITE] | at.pawns[BLACK] << ((self.ranks - 1) * self.files);
        Some(
            ranks.min(self.mirror(ranks))
                | if at.black_to_move {
                    B::one() << (bits - 1)
                } else {
                    B::zero()
                },
        )
    }

    #[inline(always)]
    fn position(&self, key: B) -> Option<Position<B>> {
        let bits = Some(key_bits(self.ranks, self.files)).filter(|&bits| bits <= Self::BITS)?;
        let black_to_move = key >> (bits - 1) != B::zero();
        let (white, black) = (
            key & self.all,
            key >> ((self.ranks - 1) * self.files) & self.all,
        );
        let pawns = if black_to_move {
            [white, black & !self.goal[BLACK][0]]
        } else {
            [white & !self.goal[WHITE][0], black]
        };
        (pawns[WHITE] & pawns[BLACK] == B::zero()).then_some(Position {
            pawns,
            black_to_move,
        })
    }

    /// By captures, then by advance. Settled positions get tiers of their own, which the backward pass never loads.
    #[inline(always)]
    fn tier(&self, at: &Position<B>) -> u32 {
        let missing = 128 - (at.pawns[WHITE] | at.pawns[BLACK]).count_ones();
        let kind = if self.has_crossed(at, 1 - at.mover()) {
            2
        } else {
            u32::from(self.can_cross(at))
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
        // Fitted to the boards of 3 to 6 ranks: each file multiplies the positions by about this much.
        let (ranks, files) = (self.ranks as f64, self.files as f64);
        let whole = 3.2 / (ranks * ranks) * (1.55 * (ranks - 0.85).powf(2.02)).powf(files);
        let Some(from) = from else { return Some(whole) };
        // Each pawn is on a square ahead of it, or gone.
        let squares = |side: usize, square: usize| {
            let left = if side == WHITE {
                self.ranks - square / self.files
            } else {
                square / self.files + 1
            };
            1.0 + (0..left)
                .map(|steps| (1.0 + steps as f64 / 2.0).min(files))
                .sum::<f64>()
        };
        let ways = [WHITE, BLACK]
            .into_iter()
            .flat_map(|side| members(from.pawns[side]).map(move |square| squares(side, square)));
        Some(ways.product::<f64>().min(whole * 4.0))
    }
}
