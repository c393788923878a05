//! Where a position's bits lie.
//!
//! The cells are cut into a *head* and a *tail*, each of which the symmetries map onto itself. The positions of a ply
//! with the same numbers of stones in the head form a *block*: a row for each colouring of the tail, and a column for
//! each colouring of the head that is the least of its images. Both are in rising order, and a row is whole words.

use std::{cmp::Reverse, sync::OnceLock};

use arrayvec::ArrayVec;
use foregone_core::kit::subsets::{self, binomial, lowest, members};

use crate::rules::{Position, Positional};

/// Some stones: Black's in the low half, and White's in the high.
pub type Stones = u64;

/// Colourings of some of the cells, listed when first needed.
struct Part {
    cells: u32,
    /// By the numbers of black and of white stones.
    lists: Vec<Vec<OnceLock<Vec<Stones>>>>,
}

impl Part {
    fn new(cells: u32) -> Part {
        let size = cells.count_ones() as usize;
        Part {
            cells,
            lists: (0..=size)
                .map(|black| vec![OnceLock::new(); size + 1 - black])
                .collect(),
        }
    }

    /// Those with so many stones that pass `keep`, in rising order. `keep` must be the same every time.
    fn list(&self, [black, white]: [usize; 2], keep: impl Fn(Stones) -> bool) -> &[Stones] {
        let choices = |cells: u32, count: usize| {
            let chosen = move |choice: u64| {
                members(cells)
                    .zip(0..)
                    .filter(|(_, place)| choice >> place & 1 == 1)
                    .map(|(cell, _)| 1 << cell)
                    .sum::<u32>()
            };
            subsets::all(cells.count_ones() as usize, count).map(chosen)
        };
        let with = |whites: u32| {
            choices(self.cells & !whites, black)
                .map(move |blacks| u64::from(whites) << 32 | u64::from(blacks))
        };
        let list = self.lists.get(black).and_then(|lists| lists.get(white));
        list.map_or(&[], |list| {
            list.get_or_init(|| {
                choices(self.cells, white)
                    .flat_map(with)
                    .filter(|&stones| keep(stones))
                    .collect()
            })
        })
    }
}

pub struct Layout {
    pub game: Positional,
    head: Part,
    tail: Part,
}

/// The positions of one ply with so many stones of each side in the head, and in the tail.
#[derive(Clone, Copy)]
pub struct Block {
    pub head: [usize; 2],
    pub tail: [usize; 2],
    /// Its first word in the ply, its rows, and the words of a row.
    pub start: usize,
    pub rows: usize,
    pub width: usize,
}

/// The cells that the symmetries make of these.
fn orbit(game: &Positional, cells: u32) -> u32 {
    let images = game.images(&Position {
        stones: [cells.into(), 0],
        ..Position::EMPTY
    });
    images
        .into_iter()
        .fold(0, |all, [image, _]| all | image as u32)
}

impl Layout {
    /// The head is about half the board, from the cells in the most sets.
    pub fn choose(game: &Positional) -> Layout {
        let mut cells: Vec<usize> = (0..game.size).collect();
        cells.sort_by_cached_key(|&cell| {
            Reverse(
                game.board
                    .sets
                    .iter()
                    .filter(|&set| set >> cell & 1 == 1)
                    .count(),
            )
        });
        let grow = |head: u32, cell: usize| {
            Some(head | orbit(game, 1 << cell))
                .filter(|head| head.count_ones() as usize <= game.size.div_ceil(2))
        };
        Layout::cut(
            game,
            cells
                .into_iter()
                .fold(0, |head, cell| grow(head, cell).unwrap_or(head)),
        )
    }

    /// The layout with the head that a table names, if that is possible.
    pub fn new(game: &Positional, head: u32) -> Option<Layout> {
        let is_half = u128::from(head) <= lowest(game.size)
            && (2 * head.count_ones() as usize).abs_diff(game.size) <= 16;
        (is_half && head.count_ones() <= 16 && orbit(game, head) == head)
            .then(|| Layout::cut(game, head))
    }

    fn cut(game: &Positional, head: u32) -> Layout {
        Layout {
            game: game.clone(),
            head: Part::new(head),
            tail: Part::new(lowest(game.size) as u32 & !head),
        }
    }

    pub fn head_cells(&self) -> u32 {
        self.head.cells
    }

    pub fn tail_cells(&self) -> u32 {
        self.tail.cells
    }

    /// What each symmetry makes of some stones, always in the same order of the symmetries.
    #[inline]
    pub fn images(&self, stones: Stones) -> ArrayVec<Stones, 8> {
        let at = Position {
            stones: [(stones as u32).into(), (stones >> 32).into()],
            ..Position::EMPTY
        };
        self.game
            .images(&at)
            .into_iter()
            .map(|[black, white]| (white << 32 | black) as u64)
            .collect()
    }

    /// The least image of a head, and a symmetry that gives it.
    #[inline]
    pub fn least(&self, head: Stones) -> (Stones, usize) {
        self.images(head)
            .into_iter()
            .zip(0..)
            .min()
            .unwrap_or_default()
    }

    pub fn heads(&self, stones: [usize; 2]) -> &[Stones] {
        self.head.list(stones, |head| self.least(head).0 == head)
    }

    pub fn tails(&self, stones: [usize; 2]) -> &[Stones] {
        self.tail.list(stones, |_| true)
    }

    /// The numbers of stones in the head and in the tail, for each block of a ply in order.
    fn shares(&self, ply: usize) -> impl Iterator<Item = [[usize; 2]; 2]> {
        let ([head, tail], [black, white]) = (
            [&self.head, &self.tail].map(|part| part.lists.len() - 1),
            [ply.div_ceil(2), ply / 2],
        );
        let all = (0..=black)
            .flat_map(move |b| (0..=white).map(move |w| [[b, w], [black - b, white - w]]));
        all.filter(move |[within, beyond]| {
            within[0] + within[1] <= head && beyond[0] + beyond[1] <= tail
        })
    }

    /// The number of rows of a block with so many stones in the tail.
    fn rows(&self, [black, white]: [usize; 2]) -> usize {
        (binomial(self.tail.lists.len() - 1, black + white) * binomial(black + white, white))
            as usize
    }

    pub fn blocks(&self, ply: usize) -> Vec<Block> {
        let mut end = 0;
        let block = |[head, tail]: [[usize; 2]; 2]| {
            let block = Block {
                head,
                tail,
                start: end,
                rows: self.rows(tail),
                width: self.columns(head).div_ceil(64),
            };
            end += block.rows * block.width;
            block
        };
        self.shares(ply).map(block).collect()
    }

    /// The number of heads with so many stones. By Burnside's lemma it is the mean, over the symmetries, of the number
    /// that each leaves alone. That is far quicker than listing them, and a lookup needs it for a whole ply.
    fn columns(&self, [black, white]: [usize; 2]) -> usize {
        let moved: Vec<_> = (0..self.game.size)
            .map(|cell| self.images(1 << cell))
            .collect();
        let unmoved = |symmetry: usize| {
            // By the stones of each side, the colourings of the cycles so far in which each has one colour.
            let mut ways = vec![vec![0; white + 1]; black + 1];
            ways[0][0] = 1;
            for first in members(self.head.cells) {
                let onwards = |&cell: &usize| {
                    Some(moved[cell][symmetry].ilog2() as usize).filter(|&next| next != first)
                };
                let cycle: Vec<_> = std::iter::successors(Some(first), onwards).collect();
                for (b, w) in (0..=black)
                    .rev()
                    .flat_map(|b| (0..=white).rev().map(move |w| (b, w)))
                {
                    let fewer = |stones: usize| {
                        stones
                            .checked_sub(cycle.len())
                            .filter(|_| cycle.iter().all(|&cell| cell >= first))
                    };
                    ways[b][w] +=
                        fewer(b).map_or(0, |b| ways[b][w]) + fewer(w).map_or(0, |w| ways[b][w]);
                }
            }
            ways[black][white]
        };
        (0..moved[0].len()).map(unmoved).sum::<usize>() / moved[0].len()
    }

    /// The length of a ply.
    pub fn words(&self, ply: usize) -> usize {
        self.blocks(ply)
            .last()
            .map_or(0, |last| last.start + last.rows * last.width)
    }
}

/// The place of some stones in a list that has them.
#[inline]
pub fn place(list: &[Stones], stones: Stones) -> usize {
    list.partition_point(|&other| other < stones)
}
