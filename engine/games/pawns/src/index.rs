//! A perfect index of the positions with few pawns, none of which has crossed the board.
//!
//! A position is first turned so that White is to move. Each side's ranks, except its far one, are
//! *rows*, White's first. A *slice* is the set of positions with a given number of pawns in each
//! row. Within a slice, the set of files in each row is one digit of the index, and Black's files
//! are counted among the squares that White leaves free. Every move changes the slice, and slices
//! are ordered as play passes through them.
//!
//! With `+chess`, each slice also has a [`Frame`], which says where a capture en passant is possible.

use std::ops::Range;

use foregone_core::{
    kit::subsets::{self, members},
    methods::sweep::{Index, IndexTier, Indexed, Key},
    rules::{Error, Result, Side},
};

use super::{
    grid::{BLACK, WHITE},
    rules::{Pawns, Position},
};

const MOST_SLICES: u64 = 1 << 22;
const MOST_POSITIONS: u128 = 1 << 56;

/// The index of a table whose label limits its `pieces`.
pub struct PawnIndex<B> {
    pawns: Pawns<B>,
    pieces: usize,
    /// Binomial coefficients: n choose k is at `n * (pieces + 1) + k`.
    choose: Vec<u64>,
    squares: Vec<SquareInfo>,
    frames: Vec<Frame<B>>,
    /// Where each slice is: by its frame and its number of pawns in rows, as [`PawnIndex::group`]
    /// numbers those, and then by its number in that group.
    places: Vec<Vec<SlicePlace>>,
    /// The slices that have positions, in order.
    slices: Vec<Slice>,
    tiers: Vec<IndexTier>,
}

/// What the positions of a slice have in common, apart from the pawns in its rows.
///
/// The first frame has no pawns. Each of the others has a black pawn that has just stepped twice and
/// a white pawn beside it. There are two for each border between files: first the one with the
/// white pawn on the left, and then the one with it on the right and none on the left.
#[derive(Clone, Copy)]
struct Frame<B> {
    /// Each side's pawns, with the black one marked as exposed.
    fixed: [B; 2],
    /// The squares that each side's other pawns cannot be on. Where the two sides' rows share a rank,
    /// Black's are among White's.
    barred: [B; 2],
}

impl<B: Key> Frame<B> {
    /// The only frame of a game without `+chess`.
    #[inline(always)]
    fn bare() -> Frame<B> {
        Frame {
            fixed: [B::zero(); 2],
            barred: [B::zero(); 2],
        }
    }

    fn all(pawns: &Pawns<B>) -> Vec<Frame<B>> {
        let Pawns { ranks, files, .. } = *pawns;
        let mut first = Frame::bare();
        if !pawns.variant.chess {
            return vec![first];
        }
        let first_rank = B::narrow((1 << files) - 1);
        first.barred = [first_rank, first_rank << ((ranks - 1) * files)];
        let mut frames = vec![first];
        // On four ranks, a double step ends the game.
        if ranks == 4 {
            return frames;
        }
        let square = |file: usize| B::one() << ((ranks - 4) * files + file);
        for left in 0..files - 1 {
            for [captor, victim] in [[left, left + 1], [left + 1, left]] {
                let pair = square(captor) | square(victim);
                let path = square(victim) << files | square(victim) << (2 * files);
                let mut barred = first.barred.map(|barred| barred | pair | path);
                if captor > victim && victim > 0 {
                    barred[WHITE] = barred[WHITE] | square(victim - 1);
                }
                frames.push(Frame {
                    fixed: [pair, square(victim)],
                    barred,
                });
            }
        }
        frames
    }

    fn pawns(&self) -> usize {
        self.fixed[WHITE].count_ones() as usize
    }
}

#[derive(Clone, Copy)]
struct SquareInfo {
    rank: u8,
    file: u8,
    /// The square that it becomes when the board is turned.
    turned: u8,
}

#[derive(Clone, Copy, Default)]
struct SlicePlace {
    /// The index of its first position.
    first: u64,
    tier: u32,
}

/// How far play has gone. The slices of one stage make a tier, and moves lead to greater stages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stage {
    /// How many pawns fewer than the most that the index has.
    missing: usize,
    /// The sum of all pawns' distances from home.
    advance: usize,
}

/// A slice that has no place in the index yet.
struct Unplaced {
    stage: Stage,
    group: usize,
    /// Its number among the slices of its group.
    number: usize,
    frame: usize,
    rows: Vec<Row>,
}

struct Slice {
    first: u64,
    frame: usize,
    rows: Vec<Row>,
}

/// A row with pawns in it.
#[derive(Clone, Copy)]
struct Row {
    side: Side,
    rank: u8,
    pawns: u8,
    /// The squares that its pawns may be on.
    free: u8,
}

impl<B: Key> Indexed for Pawns<B> {
    type Index = PawnIndex<B>;

    fn has_index(&self, pieces: Option<u32>) -> bool {
        pieces.is_some()
    }

    fn index(&self, pieces: Option<u32>) -> Result<PawnIndex<B>> {
        let Pawns { ranks, files, .. } = *self;
        let pieces = (pieces.unwrap_or(u32::MAX) as usize).min(ranks * files);
        let rows = 2 * (ranks - 1);
        let mut choose = vec![0u64; ((rows + pieces).max(files) + 1) * (pieces + 1)];
        for place in 0..choose.len() {
            choose[place] = match (place / (pieces + 1), place % (pieces + 1)) {
                (_, 0) => 1,
                (0, _) => 0,
                _ => choose[place - pieces - 1].saturating_add(choose[place - pieces - 2]),
            };
        }
        let square = |square: usize| {
            let rank = square / files;
            let file = square % files;
            SquareInfo {
                rank: rank as u8,
                file: file as u8,
                turned: ((ranks - 1 - rank) * files + file) as u8,
            }
        };
        let squares = (0..ranks * files).map(square).collect();
        let mut index = PawnIndex {
            pawns: self.clone(),
            pieces,
            choose,
            squares,
            frames: Frame::all(self),
            places: vec![],
            slices: vec![],
            tiers: vec![],
        };
        let too_many = || {
            Error::Refused(format!(
                "the positions of up to {pieces} pawns on {ranks}x{files} are too many to index"
            ))
        };
        let mut slices = 0u64;
        for frame in &index.frames {
            if let Some(in_rows) = pieces.checked_sub(frame.pawns()) {
                slices = slices.saturating_add(index.choose(rows + in_rows, in_rows));
            }
        }
        if slices > MOST_SLICES {
            return Err(too_many());
        }
        index.lay_out().ok_or_else(too_many)?;
        Ok(index)
    }
}

impl<B: Key> PawnIndex<B> {
    #[inline(always)]
    fn choose(&self, n: usize, k: usize) -> u64 {
        self.choose[n * (self.pieces + 1) + k]
    }

    /// The number of the group of slices that have this frame and so many pawns in rows.
    #[inline(always)]
    fn group(&self, frame: usize, count: usize) -> usize {
        frame * (self.pieces + 1) + count
    }

    /// The rows of the slice with this number among those of `count` pawns, or `None` if some rank
    /// has too many pawns.
    fn rows(&self, frame: &Frame<B>, count: usize, mut number: u64) -> Option<Vec<Row>> {
        let per_side = self.pawns.ranks - 1;
        let mut counts = vec![0usize; 2 * (self.pawns.ranks - 1)];
        for nth in (1..=count).rev() {
            let row = (0..counts.len()).rfind(|row| self.choose(row + nth - 1, nth) <= number)?;
            number -= self.choose(row + nth - 1, nth);
            counts[row] += 1;
        }
        let mut rows = Vec::new();
        for (row, &pawns) in counts.iter().enumerate() {
            if pawns == 0 {
                continue;
            }
            let side = Side::BOTH[row / per_side];
            let rank = row % per_side + side.index();
            let taken = if side == BLACK && rank < per_side {
                counts[rank]
            } else {
                0
            };
            let barred = self.on_rank(frame.barred[side], rank).count_ones() as usize;
            let free = self.pawns.files.checked_sub(taken + barred)?;
            if pawns > free {
                return None;
            }
            rows.push(Row {
                side,
                rank: rank as u8,
                pawns: pawns as u8,
                free: free as u8,
            });
        }
        Some(rows)
    }

    /// The sum of the distances from home of the pawns in a frame and in these rows.
    fn advance(&self, frame: &Frame<B>, rows: &[Row]) -> usize {
        let fixed = Position {
            pawns: frame.fixed,
            mover: WHITE,
        };
        let mut advance = self.pawns.advance(&self.pawns.unmarked(&fixed)) as usize;
        for row in rows {
            let rank = usize::from(row.rank);
            let steps = if row.side == WHITE {
                rank
            } else {
                self.pawns.ranks - 1 - rank
            };
            advance += usize::from(row.pawns) * steps;
        }
        advance
    }

    /// The tiers that one move can lead to from a stage. `stages` has the stage of each tier.
    fn next_tiers(&self, stage: Stage, stages: &[Stage]) -> Vec<u32> {
        // A step adds one to the advance. A capture does too, and takes away its victim's.
        let step = Stage {
            advance: stage.advance + 1,
            ..stage
        };
        let captures = (0..self.pawns.ranks - 1).filter_map(|victim| {
            Some(Stage {
                missing: stage.missing + 1,
                advance: step.advance.checked_sub(victim)?,
            })
        });
        let double_step = Stage {
            advance: stage.advance + 2,
            ..stage
        };
        captures
            .chain([step])
            .chain(self.pawns.variant.chess.then_some(double_step))
            .filter_map(|next| Some(stages.binary_search(&next).ok()? as u32))
            .collect()
    }

    /// Puts the slices in order of their stages. `None` if there are too many positions.
    fn lay_out(&mut self) -> Option<()> {
        let all_rows = 2 * (self.pawns.ranks - 1);
        let mut unplaced = Vec::new();
        self.places = vec![Vec::new(); self.group(self.frames.len(), 0)];
        for (frame, shape) in self.frames.iter().enumerate() {
            for total in shape.pawns()..=self.pieces {
                let count = total - shape.pawns();
                let group = self.group(frame, count);
                let slices = self.choose(all_rows + count - 1, count) as usize;
                self.places[group] = vec![SlicePlace::default(); slices];
                for number in 0..slices {
                    let Some(rows) = self.rows(shape, count, number as u64) else {
                        continue;
                    };
                    let stage = Stage {
                        missing: self.pieces - total,
                        advance: self.advance(shape, &rows),
                    };
                    unplaced.push(Unplaced {
                        stage,
                        group,
                        number,
                        frame,
                        rows,
                    });
                }
            }
        }
        unplaced.sort_by_key(|slice| (slice.stage, slice.group, slice.number));
        let mut stages: Vec<Stage> = unplaced.iter().map(|slice| slice.stage).collect();
        stages.dedup();

        let mut total = 0;
        for Unplaced {
            stage,
            group,
            number,
            frame,
            rows,
        } in unplaced
        {
            if stages.get(self.tiers.len()) == Some(&stage) {
                let next = self.next_tiers(stage, &stages);
                self.tiers.push(IndexTier {
                    numbers: total..total,
                    next,
                });
            }
            let mut size = 1u128;
            for row in &rows {
                size = size.checked_mul(self.choose(row.free.into(), row.pawns.into()).into())?;
            }
            self.places[group][number] = SlicePlace {
                first: total,
                tier: self.tiers.len() as u32 - 1,
            };
            self.slices.push(Slice {
                first: total,
                frame,
                rows,
            });
            total = size
                .checked_add(total.into())
                .filter(|&total| total <= MOST_POSITIONS)? as u64;
            self.tiers.last_mut()?.numbers.end = total;
        }
        Some(())
    }

    /// The same position with the colours and the ends of the board swapped.
    #[inline(always)]
    fn turned(&self, at: &Position<B>) -> Position<B> {
        let turn = |pawns: B| {
            members(pawns).fold(B::zero(), |turned, square| {
                turned | B::one() << usize::from(self.squares[square].turned)
            })
        };
        Position {
            pawns: [turn(at.pawns[BLACK]), turn(at.pawns[WHITE])],
            mover: !at.mover,
        }
    }

    /// The files of `pawns` on one rank.
    #[inline(always)]
    fn on_rank(&self, pawns: B, rank: usize) -> u64 {
        (pawns >> (rank * self.pawns.files)).widen() as u64 & ((1 << self.pawns.files) - 1)
    }

    /// The files of a rank that a side's row skips: those that are barred, and for Black those of
    /// White's pawns.
    #[inline(always)]
    fn skipped(&self, frame: &Frame<B>, side: Side, white: B, rank: usize) -> u64 {
        let taken = if side == BLACK { white } else { B::zero() };
        self.on_rank(frame.barred[side] | taken, rank)
    }

    /// The position with this frame, and these sets of files in these rows.
    #[inline(always)]
    fn place(&self, frame: &Frame<B>, rows: &[Row], digits: &[u64]) -> Position<B> {
        let mut pawns = frame.fixed;
        for (row, &digit) in rows.iter().zip(digits) {
            let taken = if usize::from(row.free) < self.pawns.files {
                self.skipped(frame, row.side, pawns[WHITE], row.rank.into())
            } else {
                0
            };
            let files = members(taken).fold(digit, |files, file| files + (files >> file << file));
            let shift = usize::from(row.rank) * self.pawns.files;
            pawns[row.side] = pawns[row.side] | B::narrow(files.into()) << shift;
        }
        Position {
            pawns,
            mover: WHITE,
        }
    }

    /// The number of a position's frame. White is to move.
    #[inline(always)]
    fn frame_of(&self, at: &Position<B>) -> usize {
        let Some(exposed) = members(at.exposed()).next() else {
            return 0;
        };
        let file = usize::from(self.squares[exposed].file);
        let has_captor_on_left = file > 0 && at.exposed() >> 1 & at.pawns[WHITE] != B::zero();
        if has_captor_on_left {
            2 * file - 1
        } else {
            2 * file + 2
        }
    }

    /// The tier and the index of the position with this frame, and with these pawns besides.
    #[inline(always)]
    fn rank_in_frame(
        &self,
        number: usize,
        frame: &Frame<B>,
        in_rows: [B; 2],
    ) -> Option<(u32, u64)> {
        let mut count = 0;
        let mut slice = 0;
        let mut offset = 0;
        let mut stride = 1;
        let mut last_row = usize::MAX;
        let mut free = 0;
        let mut in_row = 0;
        for side in Side::BOTH {
            for square in members(in_rows[side]) {
                let info = self.squares[square];
                let rank = usize::from(info.rank);
                let mut file = usize::from(info.file);
                let row = rank + side.index() * (self.pawns.ranks - 2);
                if count == self.pieces {
                    return None;
                }
                if row != last_row {
                    stride *= self.choose(free, in_row);
                    last_row = row;
                    free = self.pawns.files;
                    in_row = 0;
                }
                let taken = self.skipped(frame, side, in_rows[WHITE], rank);
                if taken != 0 {
                    free = self.pawns.files - taken.count_ones() as usize;
                    file -= (taken & ((1 << file) - 1)).count_ones() as usize;
                }
                count += 1;
                in_row += 1;
                slice += self.choose(row + count - 1, count);
                offset += stride * self.choose(file, in_row);
            }
        }
        let SlicePlace { first, tier } =
            *self.places[self.group(number, count)].get(slice as usize)?;
        Some((tier, first + offset))
    }
}

/// Steps the digits to the slice's next position, like an odometer. Returns false after the last.
#[inline(always)]
fn count_up(rows: &[Row], digits: &mut [u64]) -> bool {
    for (row, digit) in rows.iter().zip(digits) {
        let next = subsets::next(*digit);
        if next >> row.free == 0 {
            *digit = next;
            return true;
        }
        *digit = (1 << row.pawns) - 1;
    }
    false
}

impl<B: Key> Index<Pawns<B>> for PawnIndex<B> {
    const FOLDED: usize = 2;

    fn population(&self) -> String {
        let en_passant = if self.pawns.variant.chess {
            ", with and without each capture en passant"
        } else {
            ""
        };
        format!(
            "every placement of up to {} pawns with none across the board, either side to \
             move{en_passant}",
            self.pieces
        )
    }

    fn tiers(&self) -> &[IndexTier] {
        &self.tiers
    }

    #[inline(always)]
    fn rank(&self, at: &Position<B>) -> Option<(u32, u64)> {
        if self.pawns.has_crossed(at, WHITE) || self.pawns.has_crossed(at, BLACK) {
            return None;
        }
        let at = if at.mover == BLACK {
            self.turned(at)
        } else {
            *at
        };
        if !self.pawns.variant.chess {
            return self.rank_in_frame(0, &Frame::bare(), at.pawns);
        }
        let number = self.frame_of(&at);
        let frame = self.frames.get(number)?;
        let in_rows = Side::BOTH.map(|side| at.pawns[side] & !frame.fixed[WHITE]);
        let fits = |side: Side| in_rows[side] & frame.barred[side] == B::zero();
        if !Side::BOTH.into_iter().all(fits) {
            return None;
        }
        self.rank_in_frame(number, frame, in_rows)
    }

    fn unrank(&self, numbers: Range<u64>, mut each: impl FnMut(Position<B>)) {
        let mut left = numbers.end - numbers.start;
        let start = self
            .slices
            .partition_point(|slice| slice.first <= numbers.start)
            - 1;
        for Slice { first, frame, rows } in &self.slices[start..] {
            let mut offset = numbers.start.saturating_sub(*first);
            let mut digits = Vec::with_capacity(rows.len());
            for row in rows {
                let ways = self.choose(row.free.into(), row.pawns.into());
                let files = subsets::nth(row.free.into(), row.pawns.into(), (offset % ways).into());
                digits.push(files as u64);
                offset /= ways;
            }
            loop {
                if left == 0 {
                    return;
                }
                left -= 1;
                each(self.place(&self.frames[*frame], rows, &digits));
                if !count_up(rows, &mut digits) {
                    break;
                }
            }
        }
    }

    #[inline(always)]
    fn unfold(&self, at: &Position<B>, mut each: impl FnMut(Position<B>)) {
        each(self.turned(at));
    }
}
