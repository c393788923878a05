//! Runs of moves that a search can skip, because an earlier run has the same effect (Taylor and Korf, 1993).
//!
//! Runs are in order of length and then of their ways. One *repeats* an earlier one if both rearrange the cells around
//! the blank alike, and the earlier needs no more room on any side, so that it can always stand in. The first of the
//! shortest solutions therefore has no repeat in it. Going straight back is the simplest, and an automaton spots all.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;

/// Runs get no longer once there are this many of one length. That takes milliseconds, and saves a quarter on 4x4.
const MOST_RUNS: usize = 2_000;
const LONGEST_RUN: u32 = 14;
/// Cells lie on an open plane, with the blank's first at 0. This is a row of it, wider than any run.
const ROW: i16 = 64;

/// A 1, and then two bits for each way.
type Ways = u32;
const NO_WAYS: Ways = 1;

/// The ways, and then their ever shorter endings, down to none.
fn endings(ways: Ways) -> impl Iterator<Item = Ways> {
    (0..=ways.ilog2() / 2)
        .rev()
        .map(move |length| 1 << (2 * length) | ways & ((1 << (2 * length)) - 1))
}

/// A run of moves on the open plane.
#[derive(Clone)]
struct Run {
    ways: Ways,
    blank: [i16; 2],
    /// How far the blank has been each way.
    room: [i16; 4],
    /// Each cell that holds something else than it did, with the cell that that came from, in order.
    effect: Vec<(i16, i16)>,
}

impl Run {
    fn then(&self, way: usize) -> Run {
        let ([row, column], [down, right]) = (self.blank, [[-1, 0], [0, -1], [0, 1], [1, 0]][way]);
        let (from, to) = (row * ROW + column, (row + down) * ROW + column + right);
        let tile = self
            .effect
            .iter()
            .find(|&&(cell, _)| cell == to)
            .map_or(to, |&(_, origin)| origin);
        let kept = self
            .effect
            .iter()
            .copied()
            .filter(|&(cell, _)| cell != from && cell != to);
        let mut effect: Vec<_> = kept
            .chain([(from, tile), (to, 0)])
            .filter(|(cell, origin)| cell != origin)
            .collect();
        effect.sort_unstable();
        let (blank, mut room) = ([row + down, column + right], self.room);
        room[way] = room[way].max(blank[0] * down + blank[1] * right);
        Run {
            ways: self.ways << 2 | way as Ways,
            blank,
            room,
            effect,
        }
    }

    fn fits(&self, grid: Grid) -> bool {
        let [up, left, right, down] = self.room.map(|cells| cells as usize);
        up + down < grid.rows && left + right < grid.columns
    }
}

/// The repeats that fit on a board and end in no shorter one.
fn repeats(grid: Grid) -> FxHashSet<Ways> {
    let mut runs = vec![Run {
        ways: NO_WAYS,
        blank: [0; 2],
        room: [0; 4],
        effect: Vec::new(),
    }];
    let (mut rooms, mut repeats) = (
        FxHashMap::from_iter([(Vec::new(), vec![[0; 4]])]),
        FxHashSet::default(),
    );
    for _ in 0..LONGEST_RUN {
        let longer = runs
            .iter()
            .flat_map(|run| (0..4).map(|way| run.then(way)))
            .filter(|run| run.fits(grid));
        let is_new = |run: &Run| {
            if endings(run.ways).any(|ending| repeats.contains(&ending)) {
                return false;
            }
            let earlier: &mut Vec<[i16; 4]> = rooms.entry(run.effect.clone()).or_default();
            let is_repeat = earlier
                .iter()
                .any(|room| (0..4).all(|way| room[way] <= run.room[way]));
            earlier.push(run.room);
            repeats.extend(is_repeat.then_some(run.ways));
            !is_repeat
        };
        runs = longer.filter(is_new).collect();
        if runs.len() >= MOST_RUNS {
            break;
        }
    }
    repeats
}

/// The automaton. A state is the longest ending of the moves so far that begins a repeat.
pub struct Repeats(Vec<[Option<u16>; 4]>);

impl Repeats {
    /// The state before any move.
    pub const START: u16 = 0;

    pub fn new(grid: Grid) -> Repeats {
        let repeats = repeats(grid);
        let beginnings = repeats
            .iter()
            .flat_map(|&ways| (1..=ways.ilog2() / 2).map(move |cut| ways >> (2 * cut)));
        let mut states: BTreeMap<Ways, u16> = beginnings.map(|ways| (ways, 0)).collect();
        states
            .values_mut()
            .zip(Repeats::START..)
            .for_each(|(state, number)| *state = number);
        let after = |ways: Ways| match endings(ways).any(|ending| repeats.contains(&ending)) {
            true => None,
            false => endings(ways).find_map(|ending| states.get(&ending).copied()),
        };
        Repeats(
            states
                .keys()
                .map(|ways| [0, 1, 2, 3].map(|way| after(ways << 2 | way)))
                .collect(),
        )
    }

    /// The state after one more move. `None`: it completes a repeat.
    #[inline(always)]
    pub fn after(&self, state: u16, way: u8) -> Option<u16> {
        self.0[usize::from(state)][usize::from(way % 4)]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashSet, VecDeque};

    use super::*;

    /// A breadth-first search that tries the ways in order reaches each board by its first shortest path.
    #[test]
    fn no_first_shortest_path_has_a_repeat() {
        for (rows, columns) in [(2, 2), (3, 2), (4, 2), (7, 2), (3, 3), (4, 3), (4, 4)] {
            let (grid, repeats) = (Grid { rows, columns }, Repeats::new(Grid { rows, columns }));
            for blank in [0, 1, grid.cells() / 2 + 1] {
                let first: [u8; 16] = std::array::from_fn(|cell| cell as u8);
                let (mut seen, mut queue) = (
                    HashSet::from([first]),
                    VecDeque::from([(first, blank, Repeats::START)]),
                );
                while let Some((tiles, blank, state)) =
                    queue.pop_front().filter(|_| seen.len() < 60_000)
                {
                    for (way, cell) in (0..)
                        .zip(grid.beside(blank))
                        .filter_map(|(way, cell)| Some((way, cell?)))
                    {
                        let mut next = tiles;
                        next.swap(blank, cell);
                        if seen.insert(next) {
                            queue.push_back((
                                next,
                                cell,
                                repeats.after(state, way).expect("a needed move is skipped"),
                            ));
                        }
                    }
                }
            }
        }
    }
}
