//! Counts the words of a diagram without listing them, by pushing counts down one level at a time.

use std::ops::{AddAssign, Range};

use rustc_hash::FxHashMap;

use crate::{job::Job, rules::Result};

/// For each node that the words of `letters` letters lead to from `root`: how many do, by their weight.
///
/// `edges` gives a node's edges, each with the weight that it adds. `window` gives the weights that still matter after
/// so many letters; the rest are dropped, and the counts returned start at the last window's first weight.
pub fn count_words<S, C, E>(
    root: S,
    letters: usize,
    window: impl Fn(usize) -> Range<usize>,
    edges: impl Fn(S) -> Result<E>,
    job: &Job,
) -> Result<Vec<(S, Vec<C>)>>
where
    S: Copy + Eq + std::hash::Hash,
    C: Clone + Default + From<u8> + for<'a> AddAssign<&'a C>,
    E: IntoIterator<Item = (S, usize)>,
{
    let (mut weights, budget) = (0..1, job.usable_memory() as usize);
    let (mut nodes, mut counts) = (vec![root], vec![C::from(1)]);
    for level in 1..=letters {
        job.check_stopped()?;
        job.progress()
            .advance("counting", level as f64 / letters as f64);
        let (next_weights, held) = (window(level), counts.len());
        let (mut rows, mut next_nodes, mut next_counts) =
            (FxHashMap::default(), Vec::new(), Vec::<C>::new());
        for (&node, counts) in nodes.iter().zip(counts.chunks(weights.len().max(1))) {
            // A row also has its node and its place in the map, and a list that grows is held twice for a moment.
            if (held + 2 * next_counts.len()) * size_of::<C>() + 32 * rows.len() > budget {
                return Err(job.out_of_memory("the count"));
            }
            for (child, added) in edges(node)? {
                let row = *rows.entry(child).or_insert_with(|| {
                    next_nodes.push(child);
                    next_counts.resize(next_counts.len() + next_weights.len(), C::default());
                    next_counts.len() - next_weights.len()
                });
                for weight in (weights.start + added).max(next_weights.start)
                    ..(weights.end + added).min(next_weights.end)
                {
                    next_counts[row + weight - next_weights.start] +=
                        &counts[weight - added - weights.start];
                }
            }
        }
        (nodes, counts, weights) = (next_nodes, next_counts, next_weights);
    }
    Ok(nodes
        .into_iter()
        .zip(counts.chunks(weights.len().max(1)).map(<[C]>::to_vec))
        .collect())
}
