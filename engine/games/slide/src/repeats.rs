//! Pruning of duplicate paths by a finite-state machine (Taylor and Korf, 1993).
//!
//! A *run* is a sequence of moves. Runs are ordered by length, and then by their directions. A run
//! *repeats* an earlier one if both rearrange the cells around the blank in the same way, and
//! the earlier one needs no more room on any side, so that it can always take the later one's
//! place. The first of the shortest solutions therefore contains no repeat. Going straight back is
//! the simplest repeat, and an automaton recognises them all.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;

/// Runs get no longer once there are this many of one length. That takes milliseconds, and saves a
/// quarter on 4x4.
const MOST_RUNS: usize = 2_000;
const LONGEST_RUN: u32 = 14;
/// Runs are made on an unbounded plane, where the blank starts on cell 0. This is the length of a
/// row, which is wider than any run.
const ROW: i16 = 64;

/// The directions of a run: a 1 bit, and then two bits for each move.
type Path = u32;
const EMPTY_PATH: Path = 1;

/// The suffixes of a path, from the whole path down to the empty one.
fn suffixes(path: Path) -> impl Iterator<Item = Path> {
    (0..=path.ilog2() / 2)
        .rev()
        .map(move |length| 1 << (2 * length) | path & ((1 << (2 * length)) - 1))
}

/// A run of moves on the open plane.
#[derive(Clone)]
struct Run {
    path: Path,
    blank: [i16; 2],
    /// How far the blank has been in each direction.
    room: [i16; 4],
    /// Each cell whose contents changed, with the cell that they came from, sorted.
    effect: Vec<(i16, i16)>,
}

impl Run {
    fn then(&self, direction: usize) -> Run {
        let [row, column] = self.blank;
        let [down, right] = [[-1, 0], [0, -1], [0, 1], [1, 0]][direction];
        let from = row * ROW + column;
        let to = from + down * ROW + right;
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
        let blank = [row + down, column + right];
        let mut room = self.room;
        room[direction] = room[direction].max(blank[0] * down + blank[1] * right);
        Run {
            path: self.path << 2 | direction as Path,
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
fn repeats(grid: Grid) -> FxHashSet<Path> {
    let mut runs = vec![Run {
        path: EMPTY_PATH,
        blank: [0; 2],
        room: [0; 4],
        effect: Vec::new(),
    }];
    // For each effect, the room that each run with that effect needs.
    let mut rooms = FxHashMap::from_iter([(Vec::new(), vec![[0i16; 4]])]);
    let mut repeats = FxHashSet::default();
    for _ in 0..LONGEST_RUN {
        let shorter = std::mem::take(&mut runs);
        for run in shorter
            .iter()
            .flat_map(|run| (0..4).map(|direction| run.then(direction)))
        {
            if !run.fits(grid) || suffixes(run.path).any(|suffix| repeats.contains(&suffix)) {
                continue;
            }
            let earlier = rooms.entry(run.effect.clone()).or_default();
            let is_repeat = earlier
                .iter()
                .any(|room| (0..4).all(|direction| room[direction] <= run.room[direction]));
            earlier.push(run.room);
            if is_repeat {
                repeats.insert(run.path);
            } else {
                runs.push(run);
            }
        }
        if runs.len() >= MOST_RUNS {
            break;
        }
    }
    repeats
}

/// The automaton. A state is the longest suffix of the moves so far that begins a repeat.
pub struct Repeats(Vec<[Option<u16>; 4]>);

impl Repeats {
    /// The state before any move.
    pub const START: u16 = 0;

    pub fn new(grid: Grid) -> Repeats {
        let repeats = repeats(grid);
        let prefixes = repeats
            .iter()
            .flat_map(|&path| (1..=path.ilog2() / 2).map(move |cut| path >> (2 * cut)));
        let mut states: BTreeMap<Path, u16> = prefixes.map(|path| (path, 0)).collect();
        for (state, number) in states.values_mut().zip(Repeats::START..) {
            *state = number;
        }
        let after = |path: Path| {
            if suffixes(path).any(|suffix| repeats.contains(&suffix)) {
                return None;
            }
            suffixes(path).find_map(|suffix| states.get(&suffix).copied())
        };
        let transitions = states
            .keys()
            .map(|path| [0, 1, 2, 3].map(|direction| after(path << 2 | direction)));
        Repeats(transitions.collect())
    }

    /// The state after one more move. `None`: it completes a repeat.
    #[inline(always)]
    pub fn after(&self, state: u16, direction: u8) -> Option<u16> {
        self.0[usize::from(state)][usize::from(direction % 4)]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashSet, VecDeque};

    use super::*;

    /// A breadth-first search that tries the directions in order reaches each board by its first
    /// shortest path.
    #[test]
    fn no_first_shortest_path_has_a_repeat() {
        for (rows, columns) in [(2, 2), (3, 2), (4, 2), (7, 2), (3, 3), (4, 3), (4, 4)] {
            let grid = Grid { rows, columns };
            let repeats = Repeats::new(grid);
            for blank in [0, 1, grid.cells() / 2 + 1] {
                let first: [u8; 16] = std::array::from_fn(|cell| cell as u8);
                let mut seen = HashSet::from([first]);
                let mut queue = VecDeque::from([(first, blank, Repeats::START)]);
                while let Some((tiles, blank, state)) =
                    queue.pop_front().filter(|_| seen.len() < 60_000)
                {
                    for (direction, cell) in (0..).zip(grid.beside(blank)) {
                        let Some(cell) = cell else { continue };
                        let mut next = tiles;
                        next.swap(blank, cell);
                        if seen.insert(next) {
                            queue.push_back((
                                next,
                                cell,
                                repeats
                                    .after(state, direction)
                                    .expect("a needed move is skipped"),
                            ));
                        }
                    }
                }
            }
        }
    }
}
