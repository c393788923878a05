//! The rules of Pawns on bitboards, and its keys for the sweep. Square `rank * files + file` is
//! that bit.

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::members,
    methods::sweep::{Key, Keyed},
    rules::{Error, Game, Result, Side, Step, Value},
};

use super::{
    grid::{BLACK, WHITE},
    variant::{Variant, finished},
};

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
    pub(super) variant: Variant,
    all: B,
    /// For each side, the rank that its pawns start on.
    start: [B; 2],
    /// All but the first file, and all but the last.
    inner: [B; 2],
    /// For each side, the far rank and the one before it.
    goal: [[B; 2]; 2],
    /// For each bit of a pawn's distance from home, and each side: the squares where that bit is
    /// set.
    planes: ArrayVec<[B; 2], 7>,
    /// The steps that together mirror every rank of a key.
    swaps: ArrayVec<DeltaSwap<B>, 6>,
    /// The bit of a key that says that Black is to move, or none if keys do not fit.
    mover_bit: B,
    /// Where Black's pawns start in a key.
    black_shift: usize,
}

/// Exchanges each bit of `lower` with the bit that is `distance` places above it.
#[derive(Clone, Copy, Debug)]
struct DeltaSwap<B> {
    lower: B,
    distance: usize,
}

/// Each side's pawns, and the side to move.
///
/// A pawn that may be captured en passant is *exposed*. It is marked by being in both sides' sets,
/// so keys and symmetries need no field for it, and the plain game pays nothing.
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

/// With `+chess`, a board has about as many positions as a plain one with this many ranks fewer.
const CHESS_RANKS: f64 = 1.2;
/// About what forced captures leave of the factor by which a file multiplies the positions.
const FORCED_SHARE: f64 = 0.7;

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

/// The mover's pawns that can make each kind of move.
struct Movers<B> {
    /// Those that can capture towards file a, step up, and capture the other way.
    by_direction: [B; 3],
    /// Those that can step twice.
    twice: B,
}

impl<B: Key> Movers<B> {
    #[inline(always)]
    fn any(&self) -> B {
        let [left, up, right] = self.by_direction;
        left | up | right
    }
}

impl<B: Key> Position<B> {
    /// The square of the pawn that may be captured en passant, as a set of one or none.
    #[inline(always)]
    pub(super) fn exposed(&self) -> B {
        self.pawns[WHITE] & self.pawns[BLACK]
    }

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

    /// The plain game on a board of this size, with at least 3 ranks.
    pub fn new(ranks: usize, files: usize) -> Result<Pawns<B>> {
        Pawns::with_variant(ranks, files, Variant::PLAIN)
    }

    /// A variant on a board of this size.
    pub fn with_variant(ranks: usize, files: usize, variant: Variant) -> Result<Pawns<B>> {
        variant.check_ranks(ranks)?;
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
            variant,
            all: squares(&|_, _| true),
            start: Side::BOTH
                .map(|side| squares(&|rank, _| advanced(side, rank) == variant.start_rank())),
            inner: [0, files - 1].map(|edge| squares(&|_, file| file != edge)),
            goal: Side::BOTH.map(|side| {
                [1, 2].map(|back| squares(&|rank, _| advanced(side, rank) == ranks - back))
            }),
            planes: (0..=(ranks - 1).ilog2()).map(plane).collect(),
            swaps: mirror_swaps(mirrored_bits, files),
            mover_bit: match key_bits(ranks, files) {
                bits if bits <= Self::BITS => B::one() << (bits - 1),
                _ => B::zero(),
            },
            black_shift: (ranks - 1) * files,
        })
    }

    /// The same position, less the right to capture en passant.
    #[inline(always)]
    pub(super) fn unmarked(&self, at: &Position<B>) -> Position<B> {
        if !self.variant.chess {
            return *at;
        }
        let [white, black] = at.pawns;
        let pawns = if at.mover == BLACK {
            [white, black & !white]
        } else {
            [white & !black, black]
        };
        Position { pawns, ..*at }
    }

    /// The squares from which a pawn of this side steps to these.
    #[inline(always)]
    fn behind(&self, side: Side, squares: B) -> B {
        if side == BLACK {
            (squares << self.files) & self.all
        } else {
            squares >> self.files
        }
    }

    /// The squares to the right of these, and those to the left.
    #[inline(always)]
    fn beside(&self, squares: B) -> [B; 2] {
        [squares << 1 & self.inner[0], squares >> 1 & self.inner[1]]
    }

    #[inline(always)]
    fn movers(&self, at: &Position<B>) -> Movers<B> {
        let empty = self.all & !(at.pawns[WHITE] | at.pawns[BLACK]);
        let can_step = self.behind(at.mover, empty);
        let mut own = at.of(at.mover);
        // A pawn that is beside one of these squares can capture.
        let mut targets = self.behind(at.mover, at.of(!at.mover));
        let mut twice = B::zero();
        if self.variant.chess {
            own = own & !at.exposed();
            targets = targets | at.exposed();
            twice = own & self.start[at.mover] & can_step & self.behind(at.mover, can_step);
        }
        let [left, right] = self.beside(targets).map(|squares| squares & own);
        if self.variant.forced_capture && left | right != B::zero() {
            return Movers {
                by_direction: [left, B::zero(), right],
                twice: B::zero(),
            };
        }
        Movers {
            by_direction: [left, can_step & own, right],
            twice,
        }
    }

    /// What a move does besides taking a pawn from one square to another: it may capture en passant,
    /// or expose the pawn to that. `moved` is the position with neither done.
    #[inline(always)]
    fn with_en_passant(&self, at: &Position<B>, mv: Move, moved: Position<B>) -> Position<B> {
        let to = B::one() << usize::from(mv.to);
        // The square that an exposed pawn has passed can be reached only by capturing that pawn.
        let captured = self.behind(at.mover, to) & at.exposed();
        let mut enemy = moved.of(!at.mover) & !captured;
        let stepped_twice = usize::from(mv.from.abs_diff(mv.to)) == 2 * self.files;
        let [right, left] = self.beside(to);
        if stepped_twice
            && (left | right) & enemy != B::zero()
            && !self.has_crossed(&moved, at.mover)
        {
            enemy = enemy | to;
        }
        let own = moved.of(at.mover);
        let pawns = if at.mover == BLACK {
            [enemy, own]
        } else {
            [own, enemy]
        };
        Position { pawns, ..moved }
    }

    #[inline(always)]
    pub(super) fn has_crossed(&self, at: &Position<B>, side: Side) -> bool {
        at.of(side) & self.goal[side][0] != B::zero()
    }

    /// Whether the mover can reach the far rank at once, and so get the best score that there is.
    #[inline(always)]
    fn wins_by_crossing(&self, at: &Position<B>) -> bool {
        let movers = self.movers(at);
        let [_, last_but_one] = self.goal[at.mover];
        let crossers = movers.any() & last_but_one;
        // On four ranks, a double step crosses too.
        let crosses_twice = self.ranks == 4 && movers.twice != B::zero();
        (crossers != B::zero() || crosses_twice) && !self.variant.misere
    }

    /// Whether the position's mark is on one pawn, which may have just stepped twice.
    fn may_be_exposed(&self, at: &Position<B>) -> bool {
        let passed = self.behind(!at.mover, at.exposed());
        let origin = self.behind(!at.mover, passed);
        self.variant.chess
            && at.exposed().count_ones() == 1
            && origin & self.start[!at.mover] != B::zero()
            && (passed | origin) & (at.pawns[WHITE] | at.pawns[BLACK]) == B::zero()
    }

    #[inline(always)]
    fn mirror(&self, ranks: B) -> B {
        let swap = |bits: B, &DeltaSwap { lower, distance }: &DeltaSwap<B>| {
            let differ = (bits ^ bits >> distance) & lower;
            bits ^ differ ^ differ << distance
        };
        // A loop of unknown length costs more than the swaps, so the usual lengths are spelled out.
        match &self.swaps[..] {
            [a, b] => swap(swap(ranks, a), b),
            [a, b, c] => swap(swap(swap(ranks, a), b), c),
            swaps => swaps.iter().fold(ranks, swap),
        }
    }

    /// The sum of all pawns' distances from home.
    #[inline(always)]
    pub(super) fn advance(&self, at: &Position<B>) -> u32 {
        let count = |&[white, black]: &[B; 2]| {
            (at.pawns[WHITE] & white | at.pawns[BLACK] & black).count_ones()
        };
        match &self.planes[..] {
            [ones, twos] => count(ones) + 2 * count(twos),
            [ones, twos, fours] => count(ones) + 2 * count(twos) + 4 * count(fours),
            planes => planes.iter().rfold(0, |sum, plane| 2 * sum + count(plane)),
        }
    }
}

impl<B: Key> Game for Pawns<B> {
    type Position = Position<B>;
    type Move = Move;

    fn start(&self) -> Option<Position<B>> {
        Some(Position {
            pawns: self.start,
            mover: WHITE,
        })
    }

    #[inline(always)]
    fn end(&self, at: &Position<B>) -> Option<Value> {
        if self.has_crossed(at, !at.mover) {
            Some(finished(-self.variant.crossing()))
        } else if self.has_crossed(at, at.mover) {
            Some(finished(self.variant.crossing()))
        } else {
            (self.movers(at).any() == B::zero()).then_some(finished(self.variant.stalemated()))
        }
    }

    /// Captures towards file a come first, then steps, then the other captures, and then double
    /// steps.
    #[inline(always)]
    fn moves(&self, at: &Position<B>, mut each: impl FnMut(Move)) {
        let ahead = if at.mover == BLACK {
            self.files.wrapping_neg()
        } else {
            self.files
        };
        let Movers {
            by_direction: [left, up, right],
            twice,
        } = self.movers(at);
        // The offsets wrap, so `usize::MAX` is one file towards file a.
        let kinds = [(left, usize::MAX), (up, 0), (right, 1), (twice, ahead)];
        for &(pawns, further) in &kinds[..3 + usize::from(self.variant.chess)] {
            let step = ahead.wrapping_add(further);
            for from in members(pawns) {
                each(Move {
                    from: from as u8,
                    to: from.wrapping_add(step) as u8,
                });
            }
        }
    }

    #[inline(always)]
    fn play(&self, at: &Position<B>, mv: Move) -> Step<Position<B>> {
        let from = B::one() << usize::from(mv.from);
        let to = B::one() << usize::from(mv.to);
        let [white, black] = self.unmarked(at).pawns;
        let pawns = if at.mover == BLACK {
            [white & !to, black ^ from ^ to]
        } else {
            [white ^ from ^ to, black & !to]
        };
        let moved = Position {
            pawns,
            mover: !at.mover,
        };
        if self.variant.chess {
            Step::turn(self.with_en_passant(at, mv, moved))
        } else {
            Step::turn(moved)
        }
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
        if self.mover_bit == B::zero() || self.has_crossed(at, at.mover) {
            return None;
        }
        let ranks = at.pawns[WHITE] | at.pawns[BLACK] << self.black_shift;
        let mover = if at.mover == BLACK {
            self.mover_bit
        } else {
            B::zero()
        };
        Some(ranks.min(self.mirror(ranks)) | mover)
    }

    #[inline(always)]
    fn position(&self, key: B) -> Option<Position<B>> {
        if self.mover_bit == B::zero() {
            return None;
        }
        let mover = if key < self.mover_bit { WHITE } else { BLACK };
        let white = key & self.all;
        let black = key >> self.black_shift & self.all;
        let pawns = if mover == BLACK {
            [white, black & !self.goal[BLACK][0]]
        } else {
            [white & !self.goal[WHITE][0], black]
        };
        let at = Position { pawns, mover };
        (at.exposed() == B::zero() || self.may_be_exposed(&at)).then_some(at)
    }

    /// Tiers are ordered by the number of captures, and then by the advance. Settled positions get
    /// tiers of their own, which the backward pass never loads.
    #[inline(always)]
    fn tier(&self, at: &Position<B>) -> u32 {
        let missing = 128 - (at.pawns[WHITE] | at.pawns[BLACK]).count_ones();
        let kind = if self.has_crossed(at, !at.mover) {
            2
        } else if self.wins_by_crossing(at) {
            1
        } else {
            0
        };
        missing << 16 | self.advance(&self.unmarked(at)) << 2 | kind
    }

    /// Black's pawns alone are seldom symmetric, so White's are seldom mirrored.
    #[inline(always)]
    fn count_twins(&self, at: &Position<B>) -> u64 {
        let is_symmetric = |side: Side| self.mirror(at.pawns[side]) == at.pawns[side];
        u64::from(!(is_symmetric(BLACK) && is_symmetric(WHITE)))
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    #[inline(always)]
    fn settled(&self, at: &Position<B>) -> Option<Value> {
        self.end(at)
            .or_else(|| self.wins_by_crossing(at).then_some(Value::after(2, 1)))
    }

    fn estimate(&self, from: Option<&Position<B>>) -> Option<f64> {
        // Fitted to the boards of 3 to 6 ranks: each file multiplies the positions by about this
        // much.
        let ranks = self.ranks as f64 - if self.variant.chess { CHESS_RANKS } else { 0.0 };
        let files = self.files as f64;
        let mut per_file = 1.55 * (ranks - 0.85).powf(2.02);
        if self.variant.forced_capture {
            per_file *= FORCED_SHARE;
        }
        let whole = 3.2 / (ranks * ranks) * per_file.powf(files);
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
