//! Solves one ply from the next.
//!
//! A move in the tail leads to another row, so its values are joined in a word at a time. For the
//! moves in the head, 64 rows are transposed, which makes a word of each column.

use foregone_core::{
    kit::subsets::members,
    rules::{Result, Side},
};
use rayon::prelude::*;

use super::layout::{BitLayout, Block, Stones, cells_of, place, stones_on};
use crate::rules::WHITE;

/// The values of 64 positions for the player who has just moved: where they win, and where they do
/// not lose. The best of several moves is then an OR.
pub type Word = [u64; 2];

/// The numbers of unfinished positions that the mover loses, ties and wins.
pub type Results = [u64; 3];

/// A square of 64 by 64 values.
type Square = [Word; 64];

pub fn to_bytes([wins, holds]: &Word) -> [u8; 16] {
    (u128::from(*holds) << 64 | u128::from(*wins)).to_le_bytes()
}

pub fn from_bytes(bytes: &[u8; 16]) -> Word {
    let both = u128::from_le_bytes(*bytes);
    [both as u64, (both >> 64) as u64]
}

#[inline(always)]
fn better(a: Word, b: Word) -> Word {
    [a[0] | b[0], a[1] | b[1]]
}

#[inline(always)]
fn all_bits_if(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}

fn add(a: Results, b: Results) -> Results {
    std::array::from_fn(|result| a[result] + b[result])
}

/// Swaps the corners off the diagonal of every square of bits whose side is twice `HALF`.
#[inline(always)]
fn swap_corners<const HALF: usize>(square: &mut Square) {
    let low = u64::MAX / ((1 << HALF) + 1);
    for rows in square.chunks_exact_mut(2 * HALF) {
        let (upper, lower) = rows.split_at_mut(HALF);
        let upper = upper.as_flattened_mut();
        let lower = lower.as_flattened_mut();
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let change = (*upper >> HALF ^ *lower) & low;
            *upper ^= change << HALF;
            *lower ^= change;
        }
    }
}

#[inline]
fn transpose(square: &mut Square) {
    swap_corners::<32>(square);
    swap_corners::<16>(square);
    swap_corners::<8>(square);
    swap_corners::<4>(square);
    swap_corners::<2>(square);
    swap_corners::<1>(square);
}

/// A row of bits, with one set for each column whose item passes a test.
fn columns_where(items: &[u64], test: impl Fn(u64) -> bool) -> Vec<u64> {
    let word = |items: &[u64]| {
        let last_first = items.iter().rev();
        last_first.fold(0, |bits, &item| bits << 1 | u64::from(test(item)))
    };
    items.chunks(64).map(word).collect()
}

/// The empty cells among these, each as a stone of `side`.
fn new_stones(cells: u32, stones: Stones, side: Side) -> impl Iterator<Item = Stones> {
    let [black, white] = cells_of(stones);
    members(cells & !(black | white)).map(move |cell| stones_on(1 << cell, side))
}

/// A winning set, as a block sees it.
struct BlockSet {
    holder: Side,
    /// Its stones in the tail.
    tail: Stones,
    /// The columns that have its stones in the head.
    columns: Vec<u64>,
}

/// The winning sets that some of these heads have their share of.
fn block_sets(layout: &BitLayout, heads: &[Stones]) -> Vec<BlockSet> {
    let mut sets = Vec::new();
    for holder in Side::BOTH {
        for &cells in layout.game.sets(holder) {
            let head = stones_on(cells as u32 & layout.head_cells(), holder);
            let tail = stones_on(cells as u32 & layout.tail_cells(), holder);
            let columns = columns_where(heads, |stones| head & !stones == 0);
            if columns.iter().any(|&bits| bits != 0) {
                sets.push(BlockSet {
                    holder,
                    tail,
                    columns,
                });
            }
        }
    }
    sets
}

/// Some columns in one word of a row, each of which stands for `positions` symmetric positions.
struct Weight {
    word: usize,
    bits: u64,
    positions: u64,
}

fn weights(layout: &BitLayout, heads: &[Stones]) -> Vec<Weight> {
    let distinct_images = |&head: &Stones| {
        let images = layout.images(head);
        let unchanged = images.iter().filter(|&&image| image == head).count();
        (images.len() / unchanged) as u64
    };
    let by_column: Vec<u64> = heads.par_iter().map(distinct_images).collect();
    let mut weights = Vec::new();
    for positions in [1, 2, 4, 8] {
        let row = columns_where(&by_column, |images| images == positions);
        for (word, bits) in row.into_iter().enumerate() {
            if bits != 0 {
                weights.push(Weight {
                    word,
                    bits,
                    positions,
                });
            }
        }
    }
    weights
}

/// Buffers that a thread keeps from one strip of rows to the next.
#[derive(Default)]
struct Scratch {
    /// The strip's successors in the head, transposed.
    columns: Vec<Square>,
    /// The bits of a row whose games are not over.
    unfinished: Vec<u64>,
}

/// What all the rows of a block share.
struct BlockSolver<'a> {
    layout: &'a BitLayout,
    block: Block,
    mover: Side,
    /// The values of the next ply.
    next: &'a [Word],
    /// Its block with a stone more in the head.
    by_head: Option<Block>,
    /// Its block with a stone more in the tail.
    by_tail: Option<Block>,
    /// For each head in turn, where its moves lead: a symmetry, and then a column of `by_head`, as
    /// one number.
    head_moves: Vec<u32>,
    sets: Vec<BlockSet>,
    weights: Vec<Weight>,
}

impl<'a> BlockSolver<'a> {
    fn new(
        layout: &'a BitLayout,
        block: Block,
        mover: Side,
        next: &'a [Word],
        next_blocks: &[Block],
    ) -> BlockSolver<'a> {
        let mut larger_head = block.head;
        larger_head[mover] += 1;
        let next_block = |head| next_blocks.iter().copied().find(|next| next.head == head);

        let heads = layout.heads(block.head);
        let next_heads = layout.heads(larger_head);
        let target = |next_head: Stones| {
            let (least, symmetry) = layout.least(next_head);
            (symmetry * next_heads.len().next_multiple_of(64) + place(next_heads, least)) as u32
        };
        let targets = |&head: &Stones| {
            new_stones(layout.head_cells(), head, mover).map(move |stone| target(head | stone))
        };
        BlockSolver {
            layout,
            block,
            mover,
            next,
            by_head: next_block(larger_head),
            by_tail: next_block(block.head),
            head_moves: heads.par_iter().flat_map_iter(targets).collect(),
            sets: block_sets(layout, heads),
            weights: weights(layout, heads),
        }
    }

    /// Solves the rows of up to 64 tails.
    fn solve_strip(&self, tails: &[Stones], rows: &mut [Word], scratch: &mut Scratch) -> Results {
        self.move_in_the_head(tails, rows, &mut scratch.columns);
        let mut results = [0; 3];
        for (&tail, row) in tails.iter().zip(rows.chunks_mut(self.block.width)) {
            self.move_in_the_tail(tail, row);
            self.finish(tail, row, &mut scratch.unfinished);
            results = add(results, self.count(row, &scratch.unfinished));
        }
        results
    }

    /// The row of `tail` in a block of the next ply, whose rows are `tails`.
    fn next_row(&self, block: Block, tails: &[Stones], tail: Stones) -> &[Word] {
        &self.next[block.start + place(tails, tail) * block.width..][..block.width]
    }

    /// Sets the rows of up to 64 tails to the best of their moves in the head.
    fn move_in_the_head(&self, tails: &[Stones], rows: &mut [Word], columns: &mut Vec<Square>) {
        let Some(next) = self.by_head else { return };
        let images: Vec<_> = tails.iter().map(|&tail| self.layout.images(tail)).collect();
        let next_tails = self.layout.tails(next.tail);

        // For each symmetry, transpose the rows of the tails' images.
        columns.resize(images[0].len() * next.width, [[0; 2]; 64]);
        for (symmetry, squares) in columns.chunks_mut(next.width).enumerate() {
            let sources: Vec<&[Word]> = images
                .iter()
                .map(|images| self.next_row(next, next_tails, images[symmetry]))
                .collect();
            // A few squares at a time, so that each line of memory is loaded once.
            for (first, squares) in (0..).step_by(8).zip(squares.chunks_mut(8)) {
                for (row, source) in sources.iter().enumerate() {
                    for (square, &word) in squares.iter_mut().zip(&source[first..]) {
                        square[row] = word;
                    }
                }
                for square in squares {
                    transpose(square);
                }
            }
        }

        // Join the columns of each head's moves, and transpose the results back.
        let columns = columns.as_flattened();
        let moves_per_head = self.head_moves.len() / self.layout.heads(self.block.head).len();
        for (word, moves) in self.head_moves.chunks(64 * moves_per_head).enumerate() {
            let mut square = [[0; 2]; 64];
            for (best, moves) in square.iter_mut().zip(moves.chunks(moves_per_head)) {
                let values = moves.iter().map(|&column| columns[column as usize]);
                *best = values.fold([0; 2], better);
            }
            transpose(&mut square);
            for (row, best) in rows.chunks_mut(self.block.width).zip(square) {
                row[word] = best;
            }
        }
    }

    /// Joins a row's moves in the tail into it.
    #[inline]
    fn move_in_the_tail(&self, tail: Stones, row: &mut [Word]) {
        let Some(next) = self.by_tail else { return };
        let next_tails = self.layout.tails(next.tail);
        for stone in new_stones(self.layout.tail_cells(), tail, self.mover) {
            let after = self.next_row(next, next_tails, tail | stone);
            for (best, &word) in row.iter_mut().zip(after) {
                *best = better(*best, word);
            }
        }
    }

    /// Turns a row of the mover's best moves into values for the player who has just moved. The
    /// games that are over get their results, and the others are marked in `unfinished`.
    #[inline]
    fn finish(&self, tail: Stones, row: &mut [Word], unfinished: &mut Vec<u64>) {
        let game = &self.layout.game;
        let last_mover = !self.mover;
        let is_full = self.by_head.is_none() && self.by_tail.is_none();
        if !is_full {
            for word in row.iter_mut() {
                let [wins, holds] = *word;
                *word = [!holds, !wins];
            }
        } else if game.breaker {
            row.fill([all_bits_if(game.winner(WHITE) == last_mover); 2]);
        } else {
            row.fill([0, u64::MAX]);
        }

        unfinished.clear();
        unfinished.resize(row.len(), all_bits_if(!is_full));
        for set in self.sets.iter().filter(|set| set.tail & !tail == 0) {
            let result = all_bits_if(game.winner(set.holder) == last_mover);
            for ((word, unfinished), over) in row.iter_mut().zip(&mut *unfinished).zip(&set.columns)
            {
                *word = word.map(|bits| bits & !over | result & over);
                *unfinished &= !over;
            }
        }
    }

    /// Counts the unfinished positions that a finished row stands for.
    #[inline]
    fn count(&self, row: &[Word], unfinished: &[u64]) -> Results {
        let mut losses = 0;
        let mut ties = 0;
        let mut wins = 0;
        for weight in &self.weights {
            let [won, held] = row[weight.word];
            let counted = unfinished[weight.word] & weight.bits;
            let positions = |bits: u64| weight.positions * u64::from((bits & counted).count_ones());
            losses += positions(won);
            ties += positions(held & !won);
            wins += positions(!held);
        }
        [losses, ties, wins]
    }
}

/// The values of a ply, from those of the next, and its results. `report` is told the share that is
/// done, and may stop the work by an error.
pub fn solve(
    layout: &BitLayout,
    ply: usize,
    next: &[Word],
    report: &(dyn Fn(f64) -> Result<()> + Sync),
) -> Result<(Vec<Word>, Results)> {
    let mut words = vec![[0; 2]; layout.words(ply)];
    let mut results = [0; 3];
    let next_blocks = layout.blocks(ply + 1);
    for block in layout.blocks(ply) {
        let share = block.start as f64 / words.len() as f64;
        let tails = layout.tails(block.tail);
        let solver = BlockSolver::new(layout, block, Side::after(ply), next, &next_blocks);
        let rows = words[block.start..block.end()].par_chunks_mut(64 * block.width);
        let strips = rows.zip(tails.par_chunks(64));
        let by_strip = strips.map_init(Scratch::default, |scratch, (rows, tails)| {
            report(share)?;
            Ok(solver.solve_strip(tails, rows, scratch))
        });
        results = add(
            results,
            by_strip.try_reduce(|| [0; 3], |a, b| Ok(add(a, b)))?,
        );
    }
    Ok((words, results))
}
