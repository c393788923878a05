//! Additive pattern databases: the tiles are partitioned into groups, and each group is solved with
//! the other tiles moving for free.
//!
//! A move shifts a tile of one group only, so the sum of the groups' distances is never more than
//! the board's (Korf and Felner, 2002). Everything here is in standard form, where a tile is named
//! by its home.

use arrayvec::ArrayVec;
use foregone_core::methods::sweep::layers::Graph;

use super::grid::Grid;

/// The most tiles in a group.
pub const MOST_TILES: usize = 7;
/// The most cells of a board whose patterns can be solved, since a set of cells is a `u64`.
pub const MOST_CELLS: usize = 64;

/// The tiles of each group. A group has an entry for each list of its tiles' cells. The entry's
/// index is that list read as a number, with the first tile's cell as the lowest digit. The groups'
/// entries are stored one after another.
pub type Groups = Vec<Vec<u8>>;

/// The largest group, up to 6, that has at most so many entries.
pub fn largest_group(grid: Grid, entries: usize) -> usize {
    (entries.ilog(grid.cells()) as usize).clamp(1, 6)
}

/// Groups of `size` tiles whose homes lie close together, because those hinder each other most.
///
/// Bands of rows are read a column at a time, in alternating directions, starting at the blank's
/// home. So the tiles around that cell are in one group and the short group is far from it, which
/// halves a search on 4x4.
pub fn groups(grid: Grid, size: usize) -> Groups {
    if (grid.rows, grid.columns, size) == (4, 4, 6) {
        // The best of the partitions that were tried, and a fifth better than the general one.
        return vec![
            vec![14, 11, 10, 7, 6, 3],
            vec![13, 12, 9, 8, 5, 4],
            vec![2, 1, 0],
        ];
    }
    let band_height = size.div_ceil(if grid.columns == 3 { 3 } else { 2 });
    let last = grid.cells() - 1;
    let mut homes: Vec<_> = (0..last).map(|home| home as u8).collect();
    homes.sort_by_key(|&home| {
        let back = last - usize::from(home);
        let band = back / grid.columns / band_height;
        let column = back % grid.columns;
        let along = if band.is_multiple_of(2) {
            column
        } else {
            grid.columns - column
        };
        (band, along, back)
    });
    homes.chunks(size).map(Vec::from).collect()
}

/// One group as a graph. A node is an entry and the region of free cells that has the blank, which
/// crosses it for free.
///
/// The board has a path through all its cells, so 7 tiles split the rest into at most 8 regions.
pub struct Pattern {
    grid: Grid,
    homes: Vec<u8>,
    all: u64,
    /// The cells that are not in the first column, and those not in the last.
    inner: [u64; 2],
}

impl Pattern {
    pub fn of(grid: Grid, groups: &Groups) -> Vec<Pattern> {
        let without = |column| {
            (0..grid.cells())
                .filter(|cell| cell % grid.columns != column)
                .map(|cell| 1 << cell)
                .sum()
        };
        let all = u64::MAX >> (MOST_CELLS - grid.cells());
        let inner = [without(0), without(grid.columns - 1)];
        groups
            .iter()
            .map(|homes| Pattern {
                grid,
                homes: homes.clone(),
                all,
                inner,
            })
            .collect()
    }

    /// The cells beside any of these, and maybe some past the end.
    #[inline]
    fn beside(&self, cells: u64) -> u64 {
        let columns = self.grid.columns;
        cells << columns
            | cells >> columns
            | (cells & self.inner[0]) >> 1
            | (cells & self.inner[1]) << 1
    }

    /// The regions of the free cells, by their lowest cell.
    #[inline]
    fn regions(&self, mut free: u64) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || {
            let mut region = free & free.wrapping_neg();
            let mut before = 0;
            while region != before {
                before = region;
                region |= self.beside(region) & free;
                region |= self.beside(region) & free;
            }
            free ^= region;
            (region != 0).then_some(region)
        })
    }

    #[inline]
    fn node(&self, entry: usize, free: u64, blank: usize) -> usize {
        let region = self
            .regions(free)
            .position(|region| region >> blank & 1 == 1)
            .unwrap_or(0);
        entry << Self::LANE_BITS | region
    }
}

impl Graph for Pattern {
    const LANE_BITS: u32 = 3;

    fn entries(&self) -> usize {
        self.grid.cells().pow(self.homes.len() as u32)
    }

    fn reachable(&self) -> usize {
        (0..self.homes.len())
            .map(|placed| self.grid.cells() - placed)
            .product()
    }

    fn goal(&self) -> usize {
        let mut entry = 0;
        let mut free = self.all;
        for &home in self.homes.iter().rev() {
            entry = entry * self.grid.cells() + usize::from(home);
            free ^= 1 << home;
        }
        self.node(entry, free, self.grid.cells() - 1)
    }

    #[inline]
    fn neighbours(&self, node: usize, mut each: impl FnMut(usize)) {
        let cells = self.grid.cells();
        let entry = node >> Self::LANE_BITS;
        let mut places = ArrayVec::<usize, MOST_TILES>::new();
        let mut digits = entry;
        let mut free = self.all;
        for _ in &self.homes {
            let cell = digits % cells;
            places.push(cell);
            free ^= 1 << cell;
            digits /= cells;
        }
        let region = self
            .regions(free)
            .nth(node % (1 << Self::LANE_BITS))
            .unwrap_or(0);
        let mut weight = 1;
        for from in places {
            let mut targets = self.beside(1 << from) & region;
            while targets != 0 {
                let to = targets.trailing_zeros() as usize;
                targets &= targets - 1;
                let moved = entry + to * weight - from * weight;
                each(self.node(moved, free ^ 1 << to ^ 1 << from, from));
            }
            weight *= cells;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashSet, VecDeque};

    use super::*;
    use foregone_core::{
        job::Job,
        methods::sweep::layers::{UNREACHED, distances},
    };

    /// Moves the blank a cell at a time, at a cost of 1 where it meets a tile of the group and of 0
    /// elsewhere.
    fn plain_distances(grid: Grid, homes: &[u8]) -> Vec<u8> {
        let mut least = vec![UNREACHED; grid.cells().pow(homes.len() as u32)];
        let mut queue = VecDeque::from([(homes.to_vec(), grid.cells() - 1, 0)]);
        let mut seen = HashSet::new();
        while let Some((places, blank, cost)) = queue.pop_front() {
            if !seen.insert((places.clone(), blank)) {
                continue;
            }
            let entry = places
                .iter()
                .rev()
                .fold(0, |entry, &cell| entry * grid.cells() + usize::from(cell));
            least[entry] = least[entry].min(cost);
            for cell in grid.beside(blank).into_iter().flatten() {
                let mut moved = places.clone();
                if let Some(tile) = moved.iter_mut().find(|at| usize::from(**at) == cell) {
                    *tile = blank as u8;
                    queue.push_back((moved, cell, cost + 1));
                } else {
                    queue.push_front((moved, cell, cost));
                }
            }
        }
        least
    }

    #[test]
    fn the_sweep_of_a_pattern_agrees_with_a_plain_search() {
        let job = Job::new(Some(2)).unwrap();
        for (rows, columns, size) in [
            (2, 2, 3),
            (3, 2, 5),
            (4, 2, 7),
            (3, 3, 5),
            (6, 2, 4),
            (4, 4, 3),
            (8, 8, 1),
        ] {
            let grid = Grid { rows, columns };
            let groups = groups(grid, size);
            let expected: Vec<_> = groups
                .iter()
                .flat_map(|homes| plain_distances(grid, homes))
                .collect();
            assert!(
                distances(&Pattern::of(grid, &groups), "", &job, None).unwrap() == expected,
                "{grid:?}"
            );
        }
    }
}
