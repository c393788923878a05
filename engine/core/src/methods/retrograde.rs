//! Retrograde analysis of a game whose moves are all listed, in time linear in their number. Play
//! may go round in cycles.
//!
//! Wins and losses spread back from the ends of the game, nearest first. Then ties spread through
//! what is still open, since both sides would rather end level than play for ever. What is left is
//! a draw.
//!
//! Every move must pass the turn and score nothing. That is what makes this faster and smaller
//! than the [sweep](super::sweep)'s solver for cycles, which allows any margin and extra turns.

use super::numbered::Code;
use crate::rules::Result;

/// How many positions have their lists of parents fetched together, so that the cache misses
/// overlap.
const BATCH: usize = 256;
/// How many positions are solved between two reports of progress.
const REPORT_EVERY: usize = 64 * BATCH;

/// The adjacency lists of a directed graph, stored end to end (compressed sparse rows).
pub struct Lists {
    /// Where each list starts in `items`, and then where the last one ends.
    pub starts: Vec<u32>,
    /// The items of all the lists.
    pub items: Vec<u32>,
}

impl Lists {
    /// Makes `count` lists from pairs of a list and an item. Items keep the order that they come
    /// in.
    pub fn new(count: usize, pairs: impl Iterator<Item = [u32; 2]> + Clone) -> Lists {
        let mut starts = vec![0u32; count + 2];
        for [list, _] in pairs.clone() {
            starts[list as usize + 2] += 1;
        }
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        // Now `starts[list + 1]` is where `list` starts. It moves on as the list is filled, and so
        // becomes the start of the next list.
        let mut items = vec![0; starts[count + 1] as usize];
        for [list, item] in pairs {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Lists { starts, items }
    }

    /// Sorts each list, and drops its repeats.
    pub fn tidy(&mut self) {
        let count = self.count();
        let mut kept = 0;
        for list in 0..count {
            let new_start = kept;
            let range = self.starts[list] as usize..self.starts[list + 1] as usize;
            self.items[range.clone()].sort_unstable();
            for index in range {
                if kept == new_start || self.items[kept - 1] != self.items[index] {
                    self.items[kept] = self.items[index];
                    kept += 1;
                }
            }
            self.starts[list] = new_start as u32;
        }
        self.starts[count] = kept as u32;
        self.items.truncate(kept);
    }

    /// The number of lists.
    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of one list.
    #[inline]
    pub fn of(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }

    /// For each position, whether it can be reached from `first`.
    pub fn reached(&self, first: u32) -> Vec<bool> {
        let mut seen = vec![false; self.count()];
        seen[first as usize] = true;
        let mut waiting = vec![first];
        while let Some(at) = waiting.pop() {
            for &next in self.of(at) {
                if !seen[next as usize] {
                    seen[next as usize] = true;
                    waiting.push(next);
                }
            }
        }
        seen
    }
}

/// The bytes that [`solve`] allocates.
pub fn bytes(moves: &Lists) -> u64 {
    4 * moves.items.len() as u64 + 16 * moves.count() as u64
}

/// What is known of a position.
struct State {
    /// Its value, which is a draw until it is solved.
    code: Code,
    /// How many of its moves are not yet known to lose, or 0 once it is solved.
    open_moves: u32,
}

/// The value of each position, given the list of moves from each.
///
/// `end` gives the mover's margin, from -1 to 1, in a position with no moves. `go_on` is told what
/// share of the work is done, and stops the solve by returning an error.
///
/// # Example
///
/// ```
/// use foregone_core::methods::{numbered::Code, retrograde::{Lists, solve}};
///
/// // Position 0 has no move, and is lost. From 2, the mover can avoid losing by staying there.
/// let moves = Lists::new(3, [[1, 0], [2, 1], [2, 2]].into_iter());
/// let values = solve(&moves, |_| -1, |_| Ok(()))?;
/// assert_eq!(values, [Code::new(-1, 0), Code::new(1, 1), Code::DRAW]);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
pub fn solve(
    moves: &Lists,
    end: impl Fn(u32) -> i16,
    go_on: impl Fn(f64) -> Result<()>,
) -> Result<Vec<Code>> {
    let count = moves.count();
    go_on(0.0)?;
    let reversed = (0..count as u32).flat_map(|at| moves.of(at).iter().map(move |&to| [to, at]));
    let parents = Lists::new(count, reversed);
    let unsolved = |at| State {
        code: Code::DRAW,
        open_moves: moves.of(at).len() as u32,
    };
    let mut states: Vec<State> = (0..count as u32).map(unsolved).collect();
    // The solved positions in order. The first `done` have been backed up to their parents.
    let mut queue = Vec::with_capacity(count);
    let mut done = 0;
    let mut batch = Vec::new();
    for ties in [false, true] {
        for at in 0..count as u32 {
            if moves.of(at).is_empty() && (end(at) == 0) == ties {
                states[at as usize].code = Code::new(end(at), 0);
                queue.push(at);
            }
        }
        while done < queue.len() {
            let batch_end = queue.len().min(done + BATCH);
            if done / REPORT_EVERY < batch_end / REPORT_EVERY {
                go_on(0.4 + 0.6 * done as f64 / count as f64)?;
            }
            let fetch = |&at: &u32| (states[at as usize].code, parents.of(at));
            batch.clear();
            batch.extend(queue[done..batch_end].iter().map(fetch));
            done = batch_end;
            for &(code, parents) in &batch {
                back_up(code, parents, &mut states, &mut queue);
            }
        }
    }
    // This makes room for the result.
    drop(parents);
    drop(queue);
    Ok(states.into_iter().map(|state| state.code).collect())
}

/// Offers a solved position's value to its parents, and queues those that it solves.
#[inline]
fn back_up(child: Code, parents: &[u32], states: &mut [State], queue: &mut Vec<u32>) {
    let Some(value) = child.value() else {
        return;
    };
    let worth = value.before(0, false);
    for &parent in parents {
        let state = &mut states[parent as usize];
        // Offers come in order of distance. A win or a tie is taken at the first, which is the
        // quickest, and a loss at the last, which is the slowest.
        if state.open_moves == 1 || (state.open_moves > 1 && worth.margin >= 0) {
            state.code = Code::new(worth.margin, worth.plies.unwrap_or(0));
            state.open_moves = 0;
            queue.push(parent);
        } else {
            state.open_moves = state.open_moves.saturating_sub(1);
        }
    }
}
