//! Where a position's bits lie.
//!
//! The cells are cut into a *head* and a *tail*, each of which the symmetries map onto itself. The
//! positions of a ply with the same numbers of stones in the head form a *block*. It has a row for
//! each colouring of the tail, and a column for each colouring of the head that is the least of its
//! images. Both are in rising order, and a row is a whole number of words.

use std::{cmp::Reverse, sync::OnceLock};

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::{self, binomial, lowest, members},
    rules::Side,
};

use crate::rules::{BLACK, Position, Positional, WHITE};

/// Some stones: Black's in the low half, and White's in the high.
pub type Stones = u64;

/// A number of stones for each side.
pub type StoneCounts = [usize; 2];

/// The section with the values of a ply.
pub fn values_section(ply: usize) -> String {
    format!("ply-{ply}")
}

/// The section with the numbers of a ply's unfinished losses, ties and wins.
pub fn counts_section(ply: usize) -> String {
    format!("counts-{ply}")
}

/// Stones of `side` on these cells.
#[inline]
pub fn stones_on(cells: u32, side: Side) -> Stones {
    u64::from(cells) << (32 * side.index())
}

/// The cells of each side's stones.
#[inline]
pub fn cells_of(stones: Stones) -> [u32; 2] {
    [stones as u32, (stones >> 32) as u32]
}

/// The place of some stones in a sorted list that has them.
#[inline]
pub fn place(list: &[Stones], stones: Stones) -> usize {
    list.partition_point(|&other| other < stones)
}

/// The subsets of `cells` with so many members, in rising order.
fn choices(cells: u32, count: usize) -> impl Iterator<Item = u32> {
    subsets::all(cells.count_ones() as usize, count).map(move |choice| {
        let mut chosen = 0;
        for (place, cell) in members(cells).enumerate() {
            chosen |= ((choice >> place & 1) as u32) << cell;
        }
        chosen
    })
}

/// The head or the tail, with its colourings, which are listed when first needed.
struct Part {
    cells: u32,
    /// By the numbers of black and of white stones.
    lists: Vec<Vec<OnceLock<Vec<Stones>>>>,
}

impl Part {
    fn new(cells: u32) -> Part {
        let size = cells.count_ones() as usize;
        let lists = (0..=size).map(|black| vec![OnceLock::new(); size + 1 - black]);
        Part {
            cells,
            lists: lists.collect(),
        }
    }

    fn size(&self) -> usize {
        self.cells.count_ones() as usize
    }

    /// The colourings with so many stones that pass `keep`, in rising order. `keep` must be the
    /// same every time.
    fn list(&self, [black, white]: StoneCounts, keep: impl Fn(Stones) -> bool) -> &[Stones] {
        let Some(list) = self.lists.get(black).and_then(|lists| lists.get(white)) else {
            return &[];
        };
        list.get_or_init(|| {
            let mut list = Vec::new();
            for whites in choices(self.cells, white) {
                for blacks in choices(self.cells & !whites, black) {
                    let stones = stones_on(blacks, BLACK) | stones_on(whites, WHITE);
                    if keep(stones) {
                        list.push(stones);
                    }
                }
            }
            list
        })
    }
}

/// A board that is cut into a head and a tail.
pub struct BitLayout {
    pub game: Positional,
    head: Part,
    tail: Part,
}

/// The positions of one ply with so many stones of each side in the head, and in the tail.
#[derive(Clone, Copy)]
pub struct Block {
    pub head: StoneCounts,
    pub tail: StoneCounts,
    /// Its first word in the ply.
    pub start: usize,
    pub rows: usize,
    /// The words of a row.
    pub width: usize,
}

impl Block {
    /// The word after its last.
    pub fn end(&self) -> usize {
        self.start + self.rows * self.width
    }
}

/// The cells that the symmetries make of these.
fn orbit(game: &Positional, cells: u32) -> u32 {
    let at = Position {
        stones: [cells.into(), 0],
        ..Position::EMPTY
    };
    let images = game.images(&at).into_iter();
    images.fold(0, |all, [image, _]| all | image as u32)
}

impl BitLayout {
    /// The head is about half the board, from the cells in the most sets.
    pub fn choose(game: &Positional) -> BitLayout {
        let sets_through = |cell: usize| {
            let sets = game.board.sets.iter();
            sets.filter(|&set| set >> cell & 1 == 1).count()
        };
        let mut cells: Vec<usize> = (0..game.size).collect();
        cells.sort_by_cached_key(|&cell| Reverse(sets_through(cell)));
        let mut head = 0;
        for cell in cells {
            let larger = head | orbit(game, 1 << cell);
            if larger.count_ones() as usize <= game.size.div_ceil(2) {
                head = larger;
            }
        }
        BitLayout::cut(game, head)
    }

    /// The layout with the head that a table names, if that is possible.
    pub fn new(game: &Positional, head: u32) -> Option<BitLayout> {
        let size = head.count_ones() as usize;
        let is_on_board = u128::from(head) <= lowest(game.size);
        let is_about_half = size <= 16 && (2 * size).abs_diff(game.size) <= 16;
        let is_possible = is_on_board && is_about_half && orbit(game, head) == head;
        is_possible.then(|| BitLayout::cut(game, head))
    }

    fn cut(game: &Positional, head: u32) -> BitLayout {
        BitLayout {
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
            stones: cells_of(stones).map(u128::from),
            ..Position::EMPTY
        };
        let images = self.game.images(&at).into_iter();
        images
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

    /// The columns of a block with so many stones in the head.
    pub fn heads(&self, stones: StoneCounts) -> &[Stones] {
        self.head.list(stones, |head| self.least(head).0 == head)
    }

    /// The rows of a block with so many stones in the tail.
    pub fn tails(&self, stones: StoneCounts) -> &[Stones] {
        self.tail.list(stones, |_| true)
    }

    /// The blocks of a ply, in order.
    pub fn blocks(&self, ply: usize) -> Vec<Block> {
        let black = ply.div_ceil(2);
        let white = ply / 2;
        let mut blocks: Vec<Block> = Vec::new();
        for head_black in 0..=black {
            for head_white in 0..=white {
                let in_head = head_black + head_white;
                if in_head > self.head.size() || ply - in_head > self.tail.size() {
                    continue;
                }
                let head = [head_black, head_white];
                let tail = [black - head_black, white - head_white];
                blocks.push(Block {
                    head,
                    tail,
                    start: blocks.last().map_or(0, Block::end),
                    rows: self.rows(tail),
                    width: self.columns(head).div_ceil(64),
                });
            }
        }
        blocks
    }

    /// The number of words in a ply.
    pub fn words(&self, ply: usize) -> usize {
        self.blocks(ply).last().map_or(0, Block::end)
    }

    /// The number of tails with so many stones.
    fn rows(&self, [black, white]: StoneCounts) -> usize {
        let filled = black + white;
        (binomial(self.tail.size(), filled) * binomial(filled, white)) as usize
    }

    /// The number of heads with so many stones. By Burnside's lemma it is the mean, over the
    /// symmetries, of the number that each leaves alone. That is far quicker than listing them, and
    /// a lookup needs it for a whole ply.
    fn columns(&self, stones: StoneCounts) -> usize {
        let images: Vec<_> = (0..self.game.size)
            .map(|cell| self.images(1 << cell))
            .collect();
        let symmetries = images[0].len();
        let fixed_by = |symmetry: usize| {
            self.fixed_heads(stones, |cell| images[cell][symmetry].ilog2() as usize)
        };
        let total: usize = (0..symmetries).map(fixed_by).sum();
        total / symmetries
    }

    /// The number of colourings of the head with so many stones that a permutation of the cells
    /// leaves alone. They are those in which each of its cycles has one colour.
    fn fixed_heads(&self, [black, white]: StoneCounts, image: impl Fn(usize) -> usize) -> usize {
        // By the stones of each side, the colourings of the cycles so far.
        let mut ways = vec![vec![0; white + 1]; black + 1];
        ways[0][0] = 1;
        let mut unseen = self.head.cells;
        while unseen != 0 {
            let mut cell = unseen.trailing_zeros() as usize;
            let mut length = 0;
            while unseen >> cell & 1 == 1 {
                unseen ^= 1 << cell;
                length += 1;
                cell = image(cell);
            }
            for blacks in (0..=black).rev() {
                for whites in (0..=white).rev() {
                    if blacks >= length {
                        ways[blacks][whites] += ways[blacks - length][whites];
                    }
                    if whites >= length {
                        ways[blacks][whites] += ways[blacks][whites - length];
                    }
                }
            }
        }
        ways[black][white]
    }
}
