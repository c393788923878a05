//! The state of an IDA* search: a board in standard form, with its heuristic estimate updated move
//! by move.
//!
//! A square board has two *views*: itself, and its reflection in the main diagonal. Both are
//! equally far from the goal, so one pattern database gives two estimates, and the search uses the
//! greater.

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

/// A tile's part in the index of its group's entry, in one view: `weight` times its cell.
#[derive(Clone, Copy, Default)]
struct Digit {
    group: u8,
    weight: u32,
}

/// A move of the blank.
#[derive(Clone, Copy)]
struct Exit {
    direction: u8,
    to: u8,
    /// In each view, how the cell of the tile that slides changes. It wraps.
    shifts: [u32; 2],
}

/// Precomputed tables that lead from a board to its entries in the pattern databases.
pub struct Layout {
    grid: Grid,
    digits: [[Digit; 2]; MAX_CELLS],
    /// Each group's first entry.
    firsts: Vec<u32>,
    /// For each cell of the blank and each direction that it arrived in, or [`NO_DIRECTION`], the
    /// moves that do not go straight back.
    exits: Vec<[ArrayVec<Exit, 4>; 5]>,
}

/// The direction of the root, which no move led to.
const NO_DIRECTION: u8 = 4;

/// The image of a cell in a view. A tile is named by its home cell, so this maps tiles too.
fn in_view(grid: Grid, view: usize, cell: usize) -> usize {
    if view == 0 || grid.rows != grid.columns {
        cell
    } else {
        grid.transposed(cell)
    }
}

/// The moves of a blank that arrived on `from` in this direction, without the move straight back.
fn exits(grid: Grid, from: usize, arrival: u8) -> ArrayVec<Exit, 4> {
    let mut exits = ArrayVec::new();
    for (direction, to) in (0..).zip(grid.beside(from)) {
        let Some(to) = to else { continue };
        if arrival != NO_DIRECTION && direction + arrival == 3 {
            continue;
        }
        let shift =
            |view| (in_view(grid, view, from) as u32).wrapping_sub(in_view(grid, view, to) as u32);
        exits.push(Exit {
            direction,
            to: to as u8,
            shifts: [shift(0), shift(1)],
        });
    }
    exits
}

impl Layout {
    pub fn new(grid: Grid, groups: &Groups) -> Layout {
        let mut digits = [[Digit::default(); 2]; MAX_CELLS];
        let mut firsts = Vec::new();
        let mut entries = 0;
        for (group, homes) in groups.iter().enumerate() {
            let mut weight = 1;
            for &home in homes {
                for view in 0..2 {
                    digits[in_view(grid, view, home.into())][view] = Digit {
                        group: group as u8,
                        weight,
                    };
                }
                weight *= grid.cells() as u32;
            }
            firsts.push(entries);
            entries += weight;
        }
        let exits = (0..grid.cells())
            .map(|from| std::array::from_fn(|arrival| exits(grid, from, arrival as u8)))
            .collect();
        Layout {
            grid,
            digits,
            firsts,
            exits,
        }
    }
}

/// The search tree below one board. `VIEWS` is 2 on a square board, and otherwise 1.
pub struct Tree<'a, const VIEWS: usize> {
    pub layout: &'a Layout,
    pub entries: &'a [u8],
    /// The table that holds the entries, if one does.
    pub table: Option<&'a Table>,
    pub repeats: &'a Repeats,
    pub homes: &'a Cells,
}

/// The board that one thread of the search moves on.
#[derive(Clone)]
pub struct Board<const VIEWS: usize> {
    homes: Cells,
    /// Each group's entry in each view.
    entries: [[u32; MAX_CELLS]; VIEWS],
}

/// A move, with the estimates of the board that it leads to.
#[derive(Clone, Copy)]
pub struct Node<const VIEWS: usize> {
    direction: u8,
    /// The blank's cell before the move, and after it.
    from: u8,
    to: u8,
    tile: u8,
    /// The state of the automaton that prunes duplicate paths.
    pruning_state: u16,
    estimates: [u16; VIEWS],
    /// What the move adds to the entry of the tile's group. It wraps.
    changes: [u32; VIEWS],
}

impl<const VIEWS: usize> Descent for Tree<'_, VIEWS> {
    type Board = Board<VIEWS>;
    type Node = Node<VIEWS>;

    /// Each move takes one tile a step nearer its home or further, in the whole puzzle and in its
    /// group's.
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
        let homes = &self.homes[..grid.cells()];
        let mut entries = [[0; MAX_CELLS]; VIEWS];
        let mut estimates = [0; VIEWS];
        for view in 0..VIEWS {
            let entries = &mut entries[view][..firsts.len()];
            entries.copy_from_slice(firsts);
            for (cell, &home) in homes.iter().enumerate() {
                let Digit { group, weight } = digits[usize::from(home)][view];
                entries[usize::from(group)] += weight * in_view(*grid, view, cell) as u32;
            }
            estimates[view] = entries
                .iter()
                .map(|&entry| u16::from(self.entries[entry as usize]))
                .sum();
        }
        let blank = homes
            .iter()
            .position(|&home| usize::from(home) == grid.cells() - 1)
            .unwrap_or(0) as u8;
        let node = Node {
            direction: NO_DIRECTION,
            from: blank,
            to: blank,
            tile: 0,
            pruning_state: Repeats::START,
            estimates,
            changes: [0; VIEWS],
        };
        let board = Board {
            homes: *self.homes,
            entries,
        };
        (board, node)
    }

    #[inline(always)]
    fn way(node: Node<VIEWS>) -> u8 {
        node.direction
    }

    #[inline(always)]
    fn estimate(node: Node<VIEWS>) -> u32 {
        node.estimates.into_iter().fold(0, u16::max).into()
    }

    fn is_goal(&self, board: &Board<VIEWS>) -> bool {
        (0..self.layout.grid.cells() - 1).all(|cell| usize::from(board.homes[cell]) == cell)
    }

    /// Most of the time goes in cache misses, so a child that one view cuts off is not looked up in
    /// the other.
    #[inline(always)]
    fn children(
        &self,
        board: &Board<VIEWS>,
        node: Node<VIEWS>,
        most: u32,
        out: &mut [Node<VIEWS>; WAYS],
    ) -> usize {
        let mut count = 0;
        'exits: for exit in &self.layout.exits[usize::from(node.to)][usize::from(node.direction)] {
            let Some(pruning_state) = self.repeats.after(node.pruning_state, exit.direction) else {
                continue;
            };
            let tile = board.homes[usize::from(exit.to)];
            let mut child = Node {
                direction: exit.direction,
                from: node.to,
                to: exit.to,
                tile,
                pruning_state,
                ..node
            };
            for view in 0..VIEWS {
                let Digit { group, weight } = self.layout.digits[usize::from(tile)][view];
                let entry = board.entries[view][usize::from(group)];
                let change = weight.wrapping_mul(exit.shifts[view]);
                let old = u16::from(self.entries[entry as usize]);
                let new = u16::from(self.entries[entry.wrapping_add(change) as usize]);
                child.estimates[view] = node.estimates[view] - old + new;
                child.changes[view] = change;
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
            let group = self.layout.digits[usize::from(child.tile)][view].group;
            let entry = &mut board.entries[view][usize::from(group)];
            *entry = entry.wrapping_add(child.changes[view]);
        }
    }

    #[inline(always)]
    fn leave(&self, board: &mut Board<VIEWS>, child: Node<VIEWS>) {
        let back = Node {
            from: child.to,
            to: child.from,
            changes: child.changes.map(u32::wrapping_neg),
            ..child
        };
        self.enter(board, back);
    }
}
