//! Counts the words of a diagram without listing them, by pushing counts down a level at a time.

use std::{
    hash::Hash,
    ops::{AddAssign, Range},
};

use foregone_core::{job::Job, rules::Result};
use rustc_hash::FxHashMap;

/// For each node that words of `letters` letters lead to from `root`: how many do, by their weight.
///
/// The nodes may be those of a diagram or the states of an automaton. `edges` gives a node's edges,
/// each with the weight that it adds. `window` gives the weights that still matter after so many
/// letters. The others are dropped, and the counts that are returned start at the first weight of
/// the last window.
pub fn count_words<S, C, E>(
    root: S,
    letters: usize,
    window: impl Fn(usize) -> Range<usize>,
    edges: impl Fn(S) -> Result<E>,
    job: &Job,
) -> Result<Vec<(S, Vec<C>)>>
where
    S: Copy + Eq + Hash,
    C: Clone + Default + From<u8> + for<'a> AddAssign<&'a C>,
    E: IntoIterator<Item = (S, usize)>,
{
    let budget = job.usable_memory() as usize;
    let mut level = Level {
        nodes: vec![root],
        weights: 0..1,
        counts: vec![C::from(1)],
    };
    for read in 1..=letters {
        job.check_stopped()?;
        job.progress()
            .advance("counting", read as f64 / letters as f64);
        let mut next = Level {
            nodes: Vec::new(),
            weights: window(read),
            counts: Vec::new(),
        };
        let mut row_starts = FxHashMap::default();
        for (node, counts) in level.rows() {
            // A list that grows is held twice for a moment. A row also has its node and its entry
            // in the map.
            let counts_held = level.counts.len() + 2 * next.counts.len();
            if counts_held * size_of::<C>() + 32 * row_starts.len() > budget {
                return Err(job.out_of_memory("the count"));
            }
            for (child, added) in edges(node)? {
                let row = *row_starts
                    .entry(child)
                    .or_insert_with(|| next.add_row(child));
                let first = (level.weights.start + added).max(next.weights.start);
                let end = (level.weights.end + added).min(next.weights.end);
                for weight in first..end {
                    let count = &counts[weight - added - level.weights.start];
                    next.counts[row + weight - next.weights.start] += count;
                }
            }
        }
        level = next;
    }
    let rows = level.rows().map(|(node, counts)| (node, counts.to_vec()));
    Ok(rows.collect())
}

/// The nodes that the prefixes of one length lead to, each with a row of counts.
struct Level<S, C> {
    nodes: Vec<S>,
    /// The weights that a row counts.
    weights: Range<usize>,
    /// The rows, one after another.
    counts: Vec<C>,
}

impl<S: Copy, C: Clone + Default> Level<S, C> {
    fn rows(&self) -> impl Iterator<Item = (S, &[C])> {
        let rows = self.counts.chunks(self.weights.len().max(1));
        self.nodes.iter().copied().zip(rows)
    }

    /// Adds a node with a row of zeros, and returns where the row starts.
    fn add_row(&mut self, node: S) -> usize {
        let start = self.counts.len();
        self.nodes.push(node);
        self.counts.resize(start + self.weights.len(), C::default());
        start
    }
}
