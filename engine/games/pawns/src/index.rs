//! A perfect index of the positions with few pawns, none of them across the board.
//!
//! A position is turned so that White is to move. Each side's ranks but its far one are *rows*, White's first. The
//! number of pawns in every row makes a *slice*; within it, each row's files are a digit, with Black's counted among
//! the squares that White leaves free. Every move changes the slice, and slices are ordered as play passes through them.

use std::ops::Range;

use foregone_core::{
    kit::subsets::{self, members},
    methods::sweep::{Index, IndexTier, Indexed, Key},
    rules::{Error, Result},
};

use super::{
    grid::{BLACK, WHITE},
    rules::{Pawns, Position},
};

const MOST_SLICES: u64 = 1 << 22;
const MOST_POSITIONS: u128 = 1 << 56;

/// The numbering behind `--pieces`.
pub struct PawnIndex<B> {
    pawns: Pawns<B>,
    pieces: usize,
    /// `choose[n * (pieces + 1) + k]`
    choose: Vec<u64>,
    /// Each square's rank and file, and the square that it is turned into.
    squares: Vec<[u8; 3]>,
    /// The first number and the tier of each slice, by its number of pawns and then its rank among those.
    places: Vec<Vec<(u64, u32)>>,
    /// The slices that have positions, in order.
    slices: Vec<Slice>,
    tiers: Vec<IndexTier>,
}

struct Slice {
    first: u64,
    rows: Vec<Row>,
}

/// A row with pawns in it.
#[derive(Clone, Copy)]
struct Row {
    side: u8,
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
        let (ranks, files) = (self.ranks, self.files);
        let (pieces, rows) = (
            (pieces.unwrap_or(u32::MAX) as usize).min(ranks * files),
            2 * (ranks - 1),
        );
        let mut choose = vec![0u64; ((rows + pieces).max(files) + 1) * (pieces + 1)];
        for place in 0..choose.len() {
            choose[place] = match (place / (pieces + 1), place % (pieces + 1)) {
                (_, 0) => 1,
                (0, _) => 0,
                _ => choose[place - pieces - 1].saturating_add(choose[place - pieces - 2]),
            };
        }
        let square = |square: usize| {
            [
                square / files,
                square % files,
                (ranks - 1 - square / files) * files + square % files,
            ]
            .map(|part| part as u8)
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

    /// The rows of the slice with this rank among those of `count` pawns, unless a rank of the board would overflow.
    fn rows(&self, count: usize, mut number: u64) -> Option<Vec<Row>> {
        let (per_side, mut counts) = (
            self.pawns.ranks - 1,
            vec![0usize; 2 * (self.pawns.ranks - 1)],
        );
        for nth in (1..=count).rev() {
            let row = (0..counts.len()).rfind(|row| self.choose(row + nth - 1, nth) <= number)?;
            number -= self.choose(row + nth - 1, nth);
            counts[row] += 1;
        }
        let row = |row: usize| {
            let (side, rank) = (row / per_side, row % per_side + row / per_side);
            let free = self
                .pawns
                .files
                .checked_sub(if side == BLACK && rank < per_side {
                    counts[rank]
                } else {
                    0
                })?;
            (counts[row] <= free).then_some(Row {
                side: side as u8,
                rank: rank as u8,
                pawns: counts[row] as u8,
                free: free as u8,
            })
        };
        (0..counts.len())
            .filter(|&row| counts[row] > 0)
            .map(row)
            .collect()
    }

    /// Puts the slices in order: fewer pawns later, and then more advanced later. `None`: there are too many positions.
    fn lay_out(&mut self) -> Option<()> {
        let (last_rank, mut keyed) = (self.pawns.ranks - 1, Vec::new());
        for count in 0..=self.pieces {
            self.places.push(vec![
                (0, 0);
                self.choose(2 * last_rank + count - 1, count) as usize
            ]);
            for (number, rows) in (0..self.places[count].len())
                .filter_map(|number| Some((number, self.rows(count, number as u64)?)))
            {
                let advance = |row: &Row| {
                    usize::from(row.pawns)
                        * if usize::from(row.side) == WHITE {
                            row.rank.into()
                        } else {
                            last_rank - usize::from(row.rank)
                        }
                };
                keyed.push((
                    (self.pieces - count, rows.iter().map(advance).sum::<usize>()),
                    number,
                    rows,
                ));
            }
        }
        keyed.sort_by_key(|slice| (slice.0, slice.1));
        let mut stages: Vec<(usize, usize)> = keyed.iter().map(|slice| slice.0).collect();
        stages.dedup();
        let mut total = 0;
        for (stage @ (missing, advance), number, rows) in keyed {
            if stages.get(self.tiers.len()) == Some(&stage) {
                // A step adds one to the advance. A capture does too, and takes away its victim's.
                let captures = (0..last_rank)
                    .filter_map(|victim| Some((missing + 1, (advance + 1).checked_sub(victim)?)));
                let next = captures
                    .chain([(missing, advance + 1)])
                    .filter_map(|next| Some(stages.binary_search(&next).ok()? as u32));
                self.tiers.push(IndexTier {
                    numbers: total..total,
                    next: next.collect(),
                });
            }
            let size = rows.iter().try_fold(1u128, |size, row| {
                size.checked_mul(self.choose(row.free.into(), row.pawns.into()).into())
            })?;
            self.places[self.pieces - missing][number] = (total, self.tiers.len() as u32 - 1);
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
                turned | B::one() << usize::from(self.squares[square][2])
            })
        };
        Position {
            pawns: [turn(at.pawns[BLACK]), turn(at.pawns[WHITE])],
            black_to_move: !at.black_to_move,
        }
    }

    /// The files of `pawns` on one rank.
    #[inline(always)]
    fn on_rank(&self, pawns: B, rank: usize) -> u64 {
        (pawns >> (rank * self.pawns.files)).widen() as u64 & ((1 << self.pawns.files) - 1)
    }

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
            pawns[usize::from(row.side)] = pawns[usize::from(row.side)]
                | B::narrow(files.into()) << (usize::from(row.rank) * self.pawns.files);
        }
        Position {
            pawns,
            black_to_move: false,
        }
    }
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
        let at = if at.black_to_move {
            self.turned(at)
        } else {
            *at
        };
        let (mut count, mut slice, mut offset, mut stride) = (0, 0, 0, 1);
        let (mut last_row, mut free, mut in_row) = (usize::MAX, 0, 0);
        for side in [WHITE, BLACK] {
            for square in members(at.pawns[side]) {
                let [rank, mut file, _] = self.squares[square].map(usize::from);
                let row = rank + side * (self.pawns.ranks - 2);
                if count == self.pieces {
                    return None;
                }
                if row != last_row {
                    stride *= self.choose(free, in_row);
                    (last_row, free, in_row) = (row, self.pawns.files, 0);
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
                (count, in_row) = (count + 1, in_row + 1);
                slice += self.choose(row + count - 1, count);
                offset += stride * self.choose(file, in_row);
            }
        }
        let (first, tier) = self.places[count][slice as usize];
        Some((tier, first + offset))
    }

    fn unrank(&self, numbers: Range<u64>, mut each: impl FnMut(Position<B>)) {
        let mut left = numbers.end - numbers.start;
        for Slice { first, rows } in &self.slices[self
            .slices
            .partition_point(|slice| slice.first <= numbers.start)
            - 1..]
        {
            let mut offset = numbers.start.saturating_sub(*first);
            let digit = |row: &Row| {
                let ways = self.choose(row.free.into(), row.pawns.into());
                let number = offset % ways;
                offset /= ways;
                subsets::nth(row.free.into(), row.pawns.into(), number.into()) as u64
            };
            let mut digits: Vec<u64> = rows.iter().map(digit).collect();
            loop {
                let Some(fewer) = left.checked_sub(1) else {
                    return;
                };
                left = fewer;
                each(self.place(rows, &digits));
                // Count up like an odometer, until the last row rolls over.
                let rolls_over = |(row, digit): (&Row, &mut u64)| {
                    let next = subsets::next(*digit);
                    *digit = if next >> row.free == 0 {
                        next
                    } else {
                        (1 << row.pawns) - 1
                    };
                    *digit != next
                };
                if rows.iter().zip(&mut digits).all(rolls_over) {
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
