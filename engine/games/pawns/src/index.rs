//! A perfect index of the positions with few pawns, none of which has crossed the board.
//!
//! A position is first turned so that White is to move. Each side's ranks, except its far one, are
//! *rows*, White's first. A *slice* is the set of positions with a given number of pawns in each
//! row. Within a slice, the set of files in each row is one digit of the index, and Black's files
//! are counted among the squares that White leaves free. Every move changes the slice, and slices
//! are ordered as play passes through them.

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
    /// Where each slice is, by its number of pawns and then its number among those.
    places: Vec<Vec<SlicePlace>>,
    /// The slices that have positions, in order.
    slices: Vec<Slice>,
    tiers: Vec<IndexTier>,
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
    /// Its number among the slices with as many pawns.
    number: usize,
    rows: Vec<Row>,
}

struct Slice {
    first: u64,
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
            places: vec![],
            slices: vec![],
            tiers: vec![],
        };
        let too_many = || {
            Error::Refused(format!(
                "the positions of up to {pieces} pawns on {ranks}x{files} are too many to index"
            ))
        };
        if index.choose(rows + pieces, pieces) > MOST_SLICES {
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

    /// The rows of the slice with this number among those of `count` pawns, or `None` if some rank
    /// has too many pawns.
    fn rows(&self, count: usize, mut number: u64) -> Option<Vec<Row>> {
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
            let free = self.pawns.files.checked_sub(taken)?;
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

    /// The sum of the distances from home of the pawns in these rows.
    fn advance(&self, rows: &[Row]) -> usize {
        let mut advance = 0;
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
        captures
            .chain([step])
            .filter_map(|next| Some(stages.binary_search(&next).ok()? as u32))
            .collect()
    }

    /// Puts the slices in order of their stages. `None` if there are too many positions.
    fn lay_out(&mut self) -> Option<()> {
        let all_rows = 2 * (self.pawns.ranks - 1);
        let mut unplaced = Vec::new();
        for count in 0..=self.pieces {
            let slices = self.choose(all_rows + count - 1, count) as usize;
            self.places.push(vec![SlicePlace::default(); slices]);
            for number in 0..slices {
                if let Some(rows) = self.rows(count, number as u64) {
                    let stage = Stage {
                        missing: self.pieces - count,
                        advance: self.advance(&rows),
                    };
                    unplaced.push(Unplaced {
                        stage,
                        number,
                        rows,
                    });
                }
            }
        }
        unplaced.sort_by_key(|slice| (slice.stage, slice.number));
        let mut stages: Vec<Stage> = unplaced.iter().map(|slice| slice.stage).collect();
        stages.dedup();

        let mut total = 0;
        for Unplaced {
            stage,
            number,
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
            self.places[self.pieces - stage.missing][number] = SlicePlace {
                first: total,
                tier: self.tiers.len() as u32 - 1,
            };
            self.slices.push(Slice { first: total, rows });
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

    /// The position with these sets of files in these rows. Black's sets skip White's pawns.
    #[inline(always)]
    fn place(&self, rows: &[Row], digits: &[u64]) -> Position<B> {
        let mut pawns = [B::zero(); 2];
        for (row, &digit) in rows.iter().zip(digits) {
            let taken = if usize::from(row.free) < self.pawns.files {
                self.on_rank(pawns[WHITE], row.rank.into())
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
        format!(
            "every placement of up to {} pawns with none across the board, either side to move",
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
        let mut count = 0;
        let mut slice = 0;
        let mut offset = 0;
        let mut stride = 1;
        let mut last_row = usize::MAX;
        let mut free = 0;
        let mut in_row = 0;
        for side in Side::BOTH {
            for square in members(at.pawns[side]) {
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
                let taken = if side == BLACK {
                    self.on_rank(at.pawns[WHITE], rank)
                } else {
                    0
                };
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
        let SlicePlace { first, tier } = self.places[count][slice as usize];
        Some((tier, first + offset))
    }

    fn unrank(&self, numbers: Range<u64>, mut each: impl FnMut(Position<B>)) {
        let mut left = numbers.end - numbers.start;
        let start = self
            .slices
            .partition_point(|slice| slice.first <= numbers.start)
            - 1;
        for Slice { first, rows } in &self.slices[start..] {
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
                each(self.place(rows, &digits));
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
