//! Retrograde analysis of a game whose moves are all listed, cycles included, in time linear in their number.
//!
//! Wins and losses spread back from the ends, nearest first. Then ties do, through what is still open: both sides
//! would rather end level than play for ever. What is left is a draw.

use super::numbered::Code;
use crate::rules::Result;

/// For each of some numbered positions, a list of others.
pub struct Lists {
    /// Where each list starts, and where the last ends.
    pub starts: Vec<u32>,
    pub items: Vec<u32>,
}

impl Lists {
    /// Files each pair's second number under its first, in the order given.
    pub fn new(count: usize, pairs: impl Iterator<Item = [u32; 2]> + Clone) -> Lists {
        let mut starts = vec![0u32; count + 2];
        pairs
            .clone()
            .for_each(|[list, _]| starts[list as usize + 2] += 1);
        (2..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        // Each list's start lies one place late, and moves on to be the next one's as the list is filled.
        let mut items = vec![0; starts[count + 1] as usize];
        pairs.for_each(|[list, item]| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Lists { starts, items }
    }

    /// Sorts each list, and drops its repeats.
    pub fn tidy(&mut self) {
        let mut kept = 0;
        for list in 0..self.count() {
            let (first, range) = (
                kept,
                self.starts[list] as usize..self.starts[list + 1] as usize,
            );
            self.items[range.clone()].sort_unstable();
            for place in range {
                if kept == first || self.items[kept - 1] != self.items[place] {
                    self.items[kept] = self.items[place];
                    kept += 1;
                }
            }
            self.starts[list] = first as u32;
        }
        self.starts
            .last_mut()
            .into_iter()
            .for_each(|end| *end = kept as u32);
        self.items.truncate(kept);
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }

    /// For each position, whether it can be reached from `first`.
    pub fn reached(&self, first: u32) -> Vec<bool> {
        let (mut seen, mut waiting) = (vec![false; self.count()], vec![first]);
        seen[first as usize] = true;
        while let Some(at) = waiting.pop() {
            waiting.extend(
                self.of(at)
                    .iter()
                    .filter(|&&to| !std::mem::replace(&mut seen[to as usize], true)),
            );
        }
        seen
    }
}

/// The bytes that [`solve`] allocates.
pub fn bytes(moves: &Lists) -> u64 {
    4 * moves.items.len() as u64 + 16 * moves.count() as u64
}

/// Positions whose parents are fetched together, so that their cache misses overlap.
const BATCH: usize = 256;

/// The value of each position. `end` gives the margin, from -1 to 1, of one with no moves. `go_on` is told the share of
/// the work that is done, and may stop it.
pub fn solve(
    moves: &Lists,
    end: impl Fn(u32) -> i16,
    go_on: impl Fn(f64) -> Result<()>,
) -> Result<Vec<Code>> {
    let positions = 0..moves.count() as u32;
    go_on(0.0)?;
    let parents = Lists::new(
        moves.count(),
        positions
            .clone()
            .flat_map(|at| moves.of(at).iter().map(move |&to| [to, at])),
    );
    // Each position's value so far, and how many of its moves are not known to lose: 0 once the value is certain.
    let mut state: Vec<_> = positions
        .clone()
        .map(|at| (Code::DRAW, moves.of(at).len() as u32))
        .collect();
    let (mut queue, mut next, mut offers) = (Vec::with_capacity(moves.count()), 0, Vec::new());
    for ties in [false, true] {
        for at in positions
            .clone()
            .filter(|&at| moves.of(at).is_empty() && (end(at) == 0) == ties)
        {
            state[at as usize].0 = Code::new(end(at), 0);
            queue.push(at);
        }
        while next < queue.len() {
            let batch = next..queue.len().min(next + BATCH);
            if batch.start / BATCH < batch.end / BATCH && (batch.end / BATCH).is_multiple_of(64) {
                go_on(0.4 + 0.6 * next as f64 / moves.count() as f64)?;
            }
            next = batch.end;
            offers.clear();
            offers.extend(
                queue[batch]
                    .iter()
                    .map(|&at| (state[at as usize].0, parents.of(at))),
            );
            for &(code, parents) in &offers {
                let Some(worth) = code.value().map(|value| value.before(0, false)) else {
                    continue;
                };
                for &parent in parents {
                    let (value, open) = &mut state[parent as usize];
                    // A win or a tie is taken at its first offer, the quickest, and a loss at its last, the slowest.
                    if *open == 1 || (*open > 1 && worth.margin >= 0) {
                        (*value, *open) = (Code::new(worth.margin, worth.plies.unwrap_or(0)), 0);
                        queue.push(parent);
                    } else {
                        *open = open.saturating_sub(1);
                    }
                }
            }
        }
    }
    drop((parents, queue));
    Ok(state.into_iter().map(|(code, _)| code).collect())
}
