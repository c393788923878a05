//! Solves one ply from the next.
//!
//! A move in the tail leads to another row, so its values are joined in a word at a time. For the moves in the head,
//! 64 rows are transposed, which makes a word of each column.

use foregone_core::{kit::subsets::members, rules::Result};
use rayon::prelude::*;

use super::layout::{Block, Layout, Stones, place};
use crate::rules::{BLACK, WHITE};

/// The values of 64 positions for the player who has just moved: where they win, and where they do not lose. The best of
/// several moves is then an OR.
pub type Word = [u64; 2];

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

/// Swaps the corners off the diagonal of every square of bits whose side is twice `HALF`.
#[inline(always)]
fn swap_corners<const HALF: usize>(square: &mut [Word; 64]) {
    let low = u64::MAX / ((1 << HALF) + 1);
    for rows in square.chunks_exact_mut(2 * HALF) {
        let (upper, lower) = rows.split_at_mut(HALF);
        for (upper, lower) in upper
            .as_flattened_mut()
            .iter_mut()
            .zip(lower.as_flattened_mut())
        {
            let change = (*upper >> HALF ^ *lower) & low;
            (*upper, *lower) = (*upper ^ change << HALF, *lower ^ change);
        }
    }
}

#[inline]
fn transpose(square: &mut [Word; 64]) {
    swap_corners::<32>(square);
    swap_corners::<16>(square);
    swap_corners::<8>(square);
    swap_corners::<4>(square);
    swap_corners::<2>(square);
    swap_corners::<1>(square);
}

/// A row of bits, one for each head that passes a test.
fn columns_where(heads: &[Stones], test: impl Fn(Stones) -> bool) -> Vec<u64> {
    heads
        .chunks(64)
        .map(|heads| {
            heads
                .iter()
                .rev()
                .fold(0, |bits, &head| bits << 1 | u64::from(test(head)))
        })
        .collect()
}

/// What all the rows of a block share.
struct Sheet<'a> {
    layout: &'a Layout,
    block: Block,
    mover: usize,
    /// The next ply, and its blocks with a stone more in the head and in the tail.
    next: &'a [Word],
    by_head: Option<Block>,
    by_tail: Option<Block>,
    /// For each head in turn, where its moves lead: a symmetry, and then a column of `by_head`, as one number.
    head_moves: Vec<u32>,
    /// Each winning set: its holder, its stones in the tail, and the columns that have the rest.
    sets: Vec<(usize, Stones, Vec<u64>)>,
    /// Bits of a row's words, with the number of positions that each stands for.
    weights: Vec<(usize, u64, u64)>,
}

/// The empty cells among these, each as a stone of `side`.
fn new_stones(cells: u32, stones: Stones, side: usize) -> impl Iterator<Item = Stones> {
    members(cells & !(stones | stones >> 32) as u32).map(move |cell| 1 << (cell + 32 * side))
}

impl<'a> Sheet<'a> {
    fn new(
        layout: &'a Layout,
        block: Block,
        mover: usize,
        next: &'a [Word],
        next_blocks: &[Block],
    ) -> Sheet<'a> {
        let more = [block.head[BLACK] + 1 - mover, block.head[WHITE] + mover];
        let [by_head, by_tail] = [more, block.head]
            .map(|head| next_blocks.iter().copied().find(|next| next.head == head));
        let (heads, next_heads) = (layout.heads(block.head), layout.heads(more));
        let moves = |&head: &Stones| {
            let images = new_stones(layout.head_cells(), head, mover)
                .map(move |stone| layout.least(head | stone));
            images.map(|(least, symmetry)| {
                (symmetry * next_heads.len().next_multiple_of(64) + place(next_heads, least)) as u32
            })
        };
        let head_moves = heads.par_iter().flat_map_iter(moves).collect();

        let set = |side: usize, set: u128| {
            let [head, tail] = [layout.head_cells(), layout.tail_cells()]
                .map(|cells| u64::from(set as u32 & cells) << (32 * side));
            (
                side,
                tail,
                columns_where(heads, |stones| head & !stones == 0),
            )
        };
        let sets = [BLACK, WHITE].into_iter().flat_map(|side| {
            layout
                .game
                .sets(side)
                .iter()
                .map(move |&cells| set(side, cells))
        });
        let sets = sets
            .filter(|(_, _, columns)| columns.iter().any(|&bits| bits != 0))
            .collect();

        let twins = |&head: &Stones| {
            let images = layout.images(head);
            (images.len() / images.iter().filter(|&&image| image == head).count()) as u64
        };
        let twins: Vec<u64> = heads.par_iter().map(twins).collect();
        let with = |weight| {
            columns_where(&twins, |twins| twins == weight)
                .into_iter()
                .enumerate()
                .map(move |(word, bits)| (word, bits, weight))
        };
        let weights = [1, 2, 4, 8]
            .into_iter()
            .flat_map(with)
            .filter(|&(_, bits, _)| bits != 0)
            .collect();
        Sheet {
            layout,
            block,
            mover,
            next,
            by_head,
            by_tail,
            head_moves,
            sets,
            weights,
        }
    }

    fn row(&self, block: Block, tails: &[Stones], tail: Stones) -> &[Word] {
        &self.next[block.start + place(tails, tail) * block.width..][..block.width]
    }

    /// Sets the rows of up to 64 tails to the best of their moves in the head.
    fn move_in_the_head(&self, tails: &[Stones], rows: &mut [Word], columns: &mut Vec<[Word; 64]>) {
        let Some(next) = self.by_head else { return };
        let (images, all) = (
            tails
                .iter()
                .map(|&tail| self.layout.images(tail))
                .collect::<Vec<_>>(),
            self.layout.tails(next.tail),
        );
        columns.resize(images[0].len() * next.width, [[0; 2]; 64]);
        for (symmetry, squares) in columns.chunks_mut(next.width).enumerate() {
            let sources: Vec<&[Word]> = images
                .iter()
                .map(|images| self.row(next, all, images[symmetry]))
                .collect();
            // A few squares at a time, so that each line of memory is loaded once.
            for (first, squares) in (0..).step_by(8).zip(squares.chunks_mut(8)) {
                for (row, source) in sources.iter().enumerate() {
                    squares
                        .iter_mut()
                        .zip(&source[first..])
                        .for_each(|(square, &word)| square[row] = word);
                }
                squares.iter_mut().for_each(transpose);
            }
        }
        let (columns, empty) = (
            columns.as_flattened(),
            self.head_moves.len() / self.layout.heads(self.block.head).len(),
        );
        for (word, moves) in self.head_moves.chunks(64 * empty).enumerate() {
            let mut square = [[0; 2]; 64];
            for (best, moves) in square.iter_mut().zip(moves.chunks(empty)) {
                *best = moves.iter().fold([0; 2], |best, &column| {
                    better(best, columns[column as usize])
                });
            }
            transpose(&mut square);
            rows.chunks_mut(self.block.width)
                .zip(square)
                .for_each(|(row, best)| row[word] = best);
        }
    }

    /// Completes a row that has the best of its moves in the head. Returns its unfinished losses, ties and wins.
    fn finish(&self, tail: Stones, row: &mut [Word], open: &mut Vec<u64>) -> [u64; 3] {
        let (game, last) = (&self.layout.game, 1 - self.mover);
        if let Some(next) = self.by_tail {
            for stone in new_stones(self.layout.tail_cells(), tail, self.mover) {
                let other = self.row(next, self.layout.tails(next.tail), tail | stone);
                row.iter_mut()
                    .zip(other)
                    .for_each(|(best, &word)| *best = better(*best, word));
            }
        }
        let all_if = |holds: bool| if holds { u64::MAX } else { 0 };
        let is_full = self.by_head.or(self.by_tail).is_none();
        match (is_full, game.breaker) {
            (false, _) => row.iter_mut().for_each(|word| *word = [!word[1], !word[0]]),
            (true, false) => row.fill([0, u64::MAX]),
            (true, true) => row.fill([all_if(game.winner(WHITE) == last); 2]),
        }
        open.clear();
        open.resize(row.len(), all_if(!is_full));
        for (side, _, columns) in self
            .sets
            .iter()
            .filter(|(_, stones, _)| stones & !tail == 0)
        {
            let result = all_if(game.winner(*side) == last);
            for ((word, open), over) in row.iter_mut().zip(&mut *open).zip(columns) {
                (*word, *open) = (word.map(|bits| bits & !over | result & over), *open & !over);
            }
        }
        self.weights
            .iter()
            .fold([0; 3], |[losses, ties, wins], &(word, bits, weight)| {
                let ([won, held], open) = (row[word], open[word] & bits);
                let count = |bits: u64| weight * u64::from((bits & open).count_ones());
                [
                    losses + count(won),
                    ties + count(held & !won),
                    wins + count(!held),
                ]
            })
    }
}

fn add(a: [u64; 3], b: [u64; 3]) -> [u64; 3] {
    [0, 1, 2].map(|result| a[result] + b[result])
}

/// The values of a ply, and its unfinished losses, ties and wins for the mover. `go_on` is told the share that is done.
pub fn solve(
    layout: &Layout,
    ply: usize,
    next: &[Word],
    go_on: &(dyn Fn(f64) -> Result<()> + Sync),
) -> Result<(Vec<Word>, [u64; 3])> {
    let (mut words, mut counts, next_blocks) = (
        vec![[0; 2]; layout.words(ply)],
        [0; 3],
        layout.blocks(ply + 1),
    );
    for block in layout.blocks(ply) {
        let (share, tails) = (
            block.start as f64 / words.len() as f64,
            layout.tails(block.tail),
        );
        let sheet = Sheet::new(layout, block, ply % 2, next, &next_blocks);
        let strips = words[block.start..][..block.rows * block.width]
            .par_chunks_mut(64 * block.width)
            .zip(tails.par_chunks(64));
        let solved = strips.map_init(
            <(Vec<_>, Vec<_>)>::default,
            |(columns, open), (rows, tails)| {
                go_on(share)?;
                sheet.move_in_the_head(tails, rows, columns);
                Ok(tails
                    .iter()
                    .zip(rows.chunks_mut(block.width))
                    .map(|(&tail, row)| sheet.finish(tail, row, open))
                    .fold([0; 3], add))
            },
        );
        counts = add(counts, solved.try_reduce(|| [0; 3], |a, b| Ok(add(a, b)))?);
    }
    Ok((words, counts))
}
