//! A board as the search sees it: in standard form, with its estimate kept up to date move by move.
//!
//! A square board has two *views*, itself and its reflection in the diagonal. They are equally far from the goal, so
//! the same entries give two estimates, and the greater counts.

use arrayvec::ArrayVec;
use foregone_core::{
    methods::search::{Descent, WAYS},
    rules::Result,
    table::Table,
};

use super::{
    grid::{Cells, Grid, MAX_CELLS},
    patterns::Groups,
    repeats::Repeats,
};

/// What a tile adds to an entry's number in one view: `weight` times its cell there.
#[derive(Clone, Copy, Default)]
struct Digit {
    group: u8,
    weight: u32,
}

/// A move of the blank.
#[derive(Clone, Copy)]
struct Exit {
    way: u8,
    to: u8,
    /// In each view, how the cell of the tile that slides changes. It wraps.
    shifts: [u32; 2],
}

/// How the entries of some groups are found.
pub struct Layout {
    grid: Grid,
    digits: [[Digit; 2]; MAX_CELLS],
    /// Each group's first entry.
    firsts: Vec<u32>,
    /// For each cell of the blank and each way that it came by, or [`NO_WAY`], its moves that do not go back.
    exits: Vec<[ArrayVec<Exit, 4>; 5]>,
}

const NO_WAY: u8 = 4;

/// A cell, or the tile whose home it is, in a view.
fn seen(grid: Grid, view: usize, cell: usize) -> usize {
    if view == 0 || grid.rows != grid.columns {
        cell
    } else {
        grid.transposed(cell)
    }
}

impl Layout {
    pub fn new(grid: Grid, groups: &Groups) -> Layout {
        let (mut digits, mut firsts, mut entries) =
            ([[Digit::default(); 2]; MAX_CELLS], Vec::new(), 0);
        for (group, homes) in groups.iter().enumerate() {
            let mut weight = 1;
            for &home in homes {
                (0..2).for_each(|view| {
                    digits[seen(grid, view, home.into())][view] = Digit {
                        group: group as u8,
                        weight,
                    }
                });
                weight *= grid.cells() as u32;
            }
            firsts.push(entries);
            entries += weight;
        }
        let exits = |from: usize, came: usize| {
            let onward = (0..)
                .zip(grid.beside(from))
                .filter(|&(way, _)| usize::from(way) + came != 3 || came == 4);
            let shift = |view, to| {
                (seen(grid, view, from) as u32).wrapping_sub(seen(grid, view, to) as u32)
            };
            onward
                .filter_map(|(way, to)| {
                    Some(Exit {
                        way,
                        to: to? as u8,
                        shifts: [shift(0, to?), shift(1, to?)],
                    })
                })
                .collect()
        };
        let exits = (0..grid.cells())
            .map(|from| std::array::from_fn(|came| exits(from, came)))
            .collect();
        Layout {
            grid,
            digits,
            firsts,
            exits,
        }
    }
}

/// The moves from one board, with so many views.
pub struct Tree<'a, const VIEWS: usize> {
    pub layout: &'a Layout,
    pub entries: &'a [u8],
    /// The table that holds the entries, if one does.
    pub table: Option<&'a Table>,
    pub repeats: &'a Repeats,
    pub homes: &'a Cells,
}

#[derive(Clone)]
pub struct Board<const VIEWS: usize> {
    homes: Cells,
    /// Each group's entry in each view.
    entries: [[u32; MAX_CELLS]; VIEWS],
}

#[derive(Clone, Copy)]
pub struct Node<const VIEWS: usize> {
    way: u8,
    /// The blank's cell before the move, and after it.
    from: u8,
    to: u8,
    tile: u8,
    /// The state of the automaton of repeats.
    run: u16,
    estimates: [u16; VIEWS],
    /// What the move adds to the entry of the tile's group. It wraps.
    changes: [u32; VIEWS],
}

impl<const VIEWS: usize> Descent for Tree<'_, VIEWS> {
    type Board = Board<VIEWS>;
    type Node = Node<VIEWS>;

    /// Each move takes one tile a step nearer its home or further, in the whole puzzle and in its group's.
    const STEP: u32 = 2;

    fn check(&self) -> Result<()> {
        self.table.map_or(Ok(()), Table::check_unwritten)
    }

    fn key(&self) -> Vec<u8> {
        self.homes[..self.layout.grid.cells()].into()
    }

    fn root(&self) -> (Board<VIEWS>, Node<VIEWS>) {
        let Layout {
            grid,
            digits,
            firsts,
            ..
        } = self.layout;
        let (mut entries, homes) = ([[0; MAX_CELLS]; VIEWS], &self.homes[..grid.cells()]);
        let estimates = std::array::from_fn(|view| {
            let entries = &mut entries[view][..firsts.len()];
            entries.copy_from_slice(firsts);
            for (cell, &home) in homes.iter().enumerate() {
                let Digit { group, weight } = digits[usize::from(home)][view];
                entries[usize::from(group)] += weight * seen(*grid, view, cell) as u32;
            }
            entries
                .iter()
                .map(|&entry| u16::from(self.entries[entry as usize]))
                .sum()
        });
        let blank = homes
            .iter()
            .position(|&home| usize::from(home) == grid.cells() - 1)
            .unwrap_or(0) as u8;
        let node = Node {
            way: NO_WAY,
            from: blank,
            to: blank,
            tile: 0,
            run: Repeats::START,
            estimates,
            changes: [0; VIEWS],
        };
        (
            Board {
                homes: *self.homes,
                entries,
            },
            node,
        )
    }

    #[inline(always)]
    fn way(node: Node<VIEWS>) -> u8 {
        node.way
    }

    #[inline(always)]
    fn estimate(node: Node<VIEWS>) -> u32 {
        node.estimates.into_iter().fold(0, u16::max).into()
    }

    fn is_goal(&self, board: &Board<VIEWS>) -> bool {
        (0..self.layout.grid.cells() - 1).all(|cell| usize::from(board.homes[cell]) == cell)
    }

    /// Most of the time goes in cache misses, so a child that one view cuts off is not looked up in the other.
    #[inline(always)]
    fn children(
        &self,
        board: &Board<VIEWS>,
        node: Node<VIEWS>,
        most: u32,
        out: &mut [Node<VIEWS>; WAYS],
    ) -> usize {
        let mut count = 0;
        'exits: for exit in &self.layout.exits[usize::from(node.to)][usize::from(node.way)] {
            let Some(run) = self.repeats.after(node.run, exit.way) else {
                continue;
            };
            let tile = board.homes[usize::from(exit.to)];
            let mut child = Node {
                way: exit.way,
                from: node.to,
                to: exit.to,
                tile,
                run,
                ..node
            };
            for view in 0..VIEWS {
                let Digit { group, weight } = self.layout.digits[usize::from(tile)][view];
                let (entry, change) = (
                    board.entries[view][usize::from(group)],
                    weight.wrapping_mul(exit.shifts[view]),
                );
                let [old, new] = [entry, entry.wrapping_add(change)]
                    .map(|entry| u16::from(self.entries[entry as usize]));
                (child.estimates[view], child.changes[view]) =
                    (node.estimates[view] - old + new, change);
                if u32::from(child.estimates[view]) > most {
                    continue 'exits;
                }
            }
            out[count % WAYS] = child;
            count += 1;
        }
        count
    }

    #[inline(always)]
    fn enter(&self, board: &mut Board<VIEWS>, child: Node<VIEWS>) {
        board.homes[usize::from(child.from)] = child.tile;
        board.homes[usize::from(child.to)] = (self.layout.grid.cells() - 1) as u8;
        for view in 0..VIEWS {
            let entry = &mut board.entries[view]
                [usize::from(self.layout.digits[usize::from(child.tile)][view].group)];
            *entry = entry.wrapping_add(child.changes[view]);
        }
    }

    #[inline(always)]
    fn leave(&self, board: &mut Board<VIEWS>, child: Node<VIEWS>) {
        self.enter(
            board,
            Node {
                from: child.to,
                to: child.from,
                changes: child.changes.map(u32::wrapping_neg),
                ..child
            },
        );
    }
}
