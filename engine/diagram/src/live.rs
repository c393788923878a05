//! Garbage collection: marks the nodes that some roots reach, numbers them afresh, and moves them
//! together. All of it runs on every thread.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use foregone_core::{
    kit::subsets::members,
    rules::{Error, Result},
};
use rayon::prelude::*;

use super::{
    cache::NewIds,
    node::{NodeId, Numbering},
    node_array::NodeArray,
    plan::Roots,
};

/// The most nodes that are prefetched together while marking.
const MARKED_TOGETHER: usize = 512;
/// The nodes that one task moves, numbers or writes. It is a multiple of 8, so that packed nodes
/// fill whole bytes.
pub const NODES_PER_TASK: usize = 1 << 12;
const MARKS: usize = 0;
const BEFORE: usize = 1;

/// A set of nodes that holds all their children too. They get new ids, in the order of the old.
pub struct LiveNodes {
    /// For each 64 places: a mark for each, and the number of marks before them.
    blocks: Vec<[AtomicU64; 2]>,
    numbering: Numbering,
    branches: usize,
    pub count: usize,
}

impl LiveNodes {
    /// The bytes that it takes for each node of the array.
    pub const BYTES_PER_NODE: f64 = 0.25;

    /// Marks the constants, and the nodes that `roots` reach.
    pub fn of<const N: usize>(
        nodes: &NodeArray<N>,
        branches: usize,
        roots: &mut impl Roots,
    ) -> Result<LiveNodes> {
        let mut live = LiveNodes {
            blocks: empty_blocks(nodes.len().div_ceil(64))?,
            numbering: nodes.numbering,
            branches,
            count: 0,
        };
        for constant in 0..nodes.numbering.constants {
            live.mark(NodeId::constant(constant));
        }
        let roots: Vec<NodeId> = roots.roots().map(|root| *root).collect();
        live.mark_from(nodes, &roots);
        live.count_marks();
        Ok(live)
    }

    /// The same marks, to add more to. [`LiveNodes::count_marks`] must follow.
    pub fn copy(&self) -> Result<LiveNodes> {
        let blocks = empty_blocks(self.blocks.len())?;
        blocks.par_iter().zip(&self.blocks).for_each(|(new, old)| {
            new[MARKS].store(old[MARKS].load(Relaxed), Relaxed);
        });
        Ok(LiveNodes { blocks, ..*self })
    }

    /// Marks a node, and returns whether it was not marked yet.
    #[inline]
    fn mark(&self, id: NodeId) -> bool {
        let place = self.numbering.place(id);
        let marks = &self.blocks[place / 64][MARKS];
        let bit = 1 << (place % 64);
        marks.load(Relaxed) & bit == 0 && marks.fetch_or(bit, Relaxed) & bit == 0
    }

    /// Marks the nodes that these reach. [`LiveNodes::count_marks`] must follow.
    pub fn mark_from<const N: usize>(&self, nodes: &NodeArray<N>, ids: &[NodeId]) {
        if ids.len() > MARKED_TOGETHER {
            let (first, second) = ids.split_at(ids.len() / 2);
            rayon::join(
                || self.mark_from(nodes, first),
                || self.mark_from(nodes, second),
            );
            return;
        }
        let fresh: Vec<NodeId> = ids.iter().copied().filter(|&id| self.mark(id)).collect();
        for &id in &fresh {
            nodes.prefetch(id);
        }
        let mut children = Vec::with_capacity(self.branches * fresh.len());
        for id in fresh {
            children.extend(&nodes.get(id).map(NodeId::new)[..self.branches]);
        }
        if !children.is_empty() {
            self.mark_from(nodes, &children);
        }
    }

    /// Fills in the number of marks before each block, and the count of all.
    pub fn count_marks(&mut self) {
        let marks_in = |block: &[AtomicU64; 2]| u64::from(block[MARKS].load(Relaxed).count_ones());
        let runs = || self.blocks.par_chunks(NODES_PER_TASK);
        let mut starts: Vec<u64> = runs().map(|run| run.iter().map(marks_in).sum()).collect();
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }
        runs().zip(starts).for_each(|(run, mut before)| {
            for block in run {
                block[BEFORE].store(before, Relaxed);
                before += marks_in(block);
            }
        });
        self.count = total as usize;
    }

    /// The new id of a node that is live.
    #[inline]
    fn id_of(&self, id: NodeId) -> NodeId {
        let place = self.numbering.place(id);
        let block = &self.blocks[place / 64];
        let lower_marks = block[MARKS].load(Relaxed) & ((1 << (place % 64)) - 1);
        let before = block[BEFORE].load(Relaxed) + u64::from(lower_marks.count_ones());
        self.numbering.id(before as usize)
    }

    /// Gives these roots their new ids.
    pub fn renumber(&self, roots: &mut impl Roots) {
        for root in roots.roots() {
            *root = self.id_of(*root);
        }
    }

    /// The nodes that get these new places, with new ids on their branches.
    pub fn renumbered<const N: usize>(
        &self,
        nodes: &NodeArray<N>,
        places: Range<usize>,
    ) -> Vec<[u64; N]> {
        let before = |block: &[AtomicU64; 2]| block[BEFORE].load(Relaxed) as usize;
        let first_block = self.blocks.partition_point(|b| before(b) <= places.start) - 1;
        let old_places = (first_block..self.blocks.len()).flat_map(|block| {
            let marks = self.blocks[block][MARKS].load(Relaxed);
            members(marks).map(move |bit| 64 * block + bit)
        });
        let wanted = old_places
            .skip(places.start - before(&self.blocks[first_block]))
            .take(places.len());
        let mut found = Vec::with_capacity(places.len());
        found.extend(wanted.map(|place| nodes.get(self.numbering.id(place))));
        for node in &mut found {
            for child in &mut node[..self.branches] {
                *child = self.id_of(NodeId::new(*child)).get();
            }
        }
        found
    }

    /// Moves the live nodes to their new places in `target`, which may be `nodes` itself.
    ///
    /// No node moves up. So a wave of them is read whole, and then written over places that it or
    /// earlier waves have read.
    pub fn compact<const N: usize>(&self, nodes: &NodeArray<N>, target: &NodeArray<N>) {
        for wave in waves(0..self.count) {
            let read = |places: &Range<usize>| self.renumbered(nodes, places.clone());
            let moved: Vec<Vec<[u64; N]>> = wave.par_iter().map(read).collect();
            wave.into_par_iter().zip(moved).for_each(|(places, moved)| {
                for (place, node) in places.zip(&moved) {
                    target.set(self.numbering.id(place), node);
                }
            });
        }
        target.set_len(self.count);
    }
}

/// The marks are on the heap, so that work can be saved after a map has been refused.
fn empty_blocks(length: usize) -> Result<Vec<[AtomicU64; 2]>> {
    let mut blocks = Vec::new();
    blocks.try_reserve_exact(length).map_err(|cause| {
        Error::Exhausted(format!(
            "out of memory: the system refused the marks: {cause}"
        ))
    })?;
    blocks.resize_with(length, Default::default);
    Ok(blocks)
}

impl NewIds for LiveNodes {
    #[inline]
    fn new_id(&self, id: NodeId) -> Option<NodeId> {
        let place = self.numbering.place(id);
        let is_live = self.blocks[place / 64][MARKS].load(Relaxed) >> (place % 64) & 1 == 1;
        is_live.then(|| self.id_of(id))
    }
}

/// Cuts a range into tasks, and those into waves that keep every thread busy.
pub fn waves(places: Range<usize>) -> impl Iterator<Item = Vec<Range<usize>>> {
    let wave_length = 4 * rayon::current_num_threads() * NODES_PER_TASK;
    let Range { start, end } = places;
    (start..end).step_by(wave_length).map(move |first| {
        let starts = (first..end.min(first + wave_length)).step_by(NODES_PER_TASK);
        starts
            .map(|start| start..end.min(start + NODES_PER_TASK))
            .collect()
    })
}
