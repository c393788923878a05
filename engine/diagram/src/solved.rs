//! Writes a finished diagram as a table.
//!
//! The nodes are numbered in an order that depends only on the functions, so a table's bytes do not
//! depend on threads, memory or interruptions. They go by *height*, the length of the longest path
//! to a constant, and within a height by their words. All the children of one height are numbered
//! before it, so each height is one parallel sort.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::atomic::{AtomicU16, Ordering::Relaxed},
};

use foregone_core::{job::Task, rules::Result, table::Writer};
use rayon::prelude::*;

use super::{
    clock::Clock,
    live::{LiveNodes, waves},
    node::NodeId,
    node_array::NodeArray,
    packing::{NodeWriter, Packing},
    pages::Pages,
    plan::Roots,
    stored::ENCODING,
};

/// The nodes whose heights one task goes through.
const SCANNED_PER_TASK: usize = 1 << 15;

/// What a solve plan ended with: its last state, and the nodes.
pub struct Solved<const N: usize, S> {
    nodes: NodeArray<N>,
    branches: usize,
    /// The state after the last step.
    pub state: S,
    /// The settings that make the table's bytes other than the usual. The table records them.
    pub settings: BTreeMap<&'static str, String>,
}

impl<const N: usize, S> Solved<N, S> {
    pub(super) fn new(nodes: NodeArray<N>, branches: usize, state: S) -> Solved<N, S> {
        let mut settings = BTreeMap::new();
        if nodes.numbering.gap > 0 {
            settings.insert("id-bits", "40".into());
        }
        Solved {
            nodes,
            branches,
            state,
            settings,
        }
    }

    /// Writes the task's table: `roots` as a JSON object, and the nodes that they reach.
    pub fn write(self, task: &Task, mut roots: impl Roots) -> Result<()> {
        let Solved {
            nodes,
            branches,
            settings,
            ..
        } = self;
        let job = task.job();
        job.progress().advance("writing the table", 1.0);
        let clock = Clock::start(job);
        let heights = clock.parallel("numbering", || {
            let live = LiveNodes::of(&nodes, branches, &mut roots)?;
            live.compact(&nodes, &nodes);
            live.renumber(&mut roots);
            Heights::of(&nodes, branches)
        })?;
        job.progress().count("nodes kept", nodes.len() as u64);
        task.write_table(ENCODING, |out| {
            heights.write_nodes(out, &clock)?;
            for root in roots.roots() {
                *root = heights.new_id(*root);
            }
            job.parallel(|| {
                if !settings.is_empty() {
                    out.json("settings", &settings)?;
                }
                out.json("roots", &roots)
            })
        })
    }
}

/// A node with new ids on its branches, and its old id.
type Renumbered<const N: usize> = ([u64; N], NodeId);

/// An array without garbage, and the height of each of its nodes.
///
/// Once a node has been numbered, its first word is its new id.
struct Heights<'a, const N: usize> {
    nodes: &'a NodeArray<N>,
    branches: usize,
    /// By place. It is 0 for a constant, and until it is known.
    heights: Pages<AtomicU16>,
}

impl<'a, const N: usize> Heights<'a, N> {
    fn of(nodes: &'a NodeArray<N>, branches: usize) -> Result<Heights<'a, N>> {
        let heights = Heights {
            nodes,
            branches,
            heights: Pages::new(nodes.len())?,
        };
        // In rising order, nearly every child's height is known by the time that it is asked for.
        for wave in waves(0..nodes.len()) {
            wave.into_par_iter().for_each(|places| {
                for place in places {
                    heights.get(nodes.numbering.id(place));
                }
            });
        }
        Ok(heights)
    }

    #[inline]
    fn get(&self, id: NodeId) -> u16 {
        let numbering = self.nodes.numbering;
        let known = self.heights[numbering.place(id)].load(Relaxed);
        if known > 0 || id.is_constant(numbering.constants) {
            known
        } else {
            self.compute(id)
        }
    }

    fn compute(&self, id: NodeId) -> u16 {
        let mut height = 0;
        for &child in &self.nodes.get(id)[..self.branches] {
            height = height.max(1 + self.get(NodeId::new(child)));
        }
        self.heights[self.nodes.numbering.place(id)].store(height, Relaxed);
        height
    }

    fn new_id(&self, id: NodeId) -> NodeId {
        NodeId::new(self.nodes.get(id)[0])
    }

    /// For each task's share of the nodes, how many there are of each height.
    fn histograms(&self) -> Vec<Vec<usize>> {
        let histogram = |heights: &[AtomicU16]| {
            let mut counts = Vec::new();
            for height in heights {
                let height = usize::from(height.load(Relaxed));
                counts.resize(counts.len().max(height + 1), 0);
                counts[height] += 1;
            }
            counts
        };
        let shares = self.heights.par_chunks(SCANNED_PER_TASK);
        shares.map(histogram).collect()
    }

    fn write_nodes(&self, out: &mut Writer, clock: &Clock) -> Result<()> {
        let numbering = self.nodes.numbering;
        let histograms = clock.parallel("numbering", || self.histograms());
        let tallest = histograms.iter().map(Vec::len).max().unwrap_or(0);
        let counts = |height: usize| {
            let in_share = move |counts: &Vec<usize>| counts.get(height).copied().unwrap_or(0);
            histograms.iter().map(in_share)
        };
        let widest = (0..tallest).map(|height| counts(height).sum()).max();
        let mut room = clock.job.allocate(widest.unwrap_or(0), "the diagram")?;

        let packing = Packing::of_table(numbering, self.nodes.len());
        let mut writer = clock
            .job
            .parallel(|| NodeWriter::start(out, packing, self.branches))?;
        let mut numbered = 0;
        for height in 0..tallest {
            let counts: Vec<usize> = counts(height).collect();
            let level = clock.parallel("numbering", || {
                self.number(height as u16, &counts, numbered, &mut room)
            });
            let words = |places: Range<usize>| level[places].iter().map(|node| node.0).collect();
            clock.parallel("writing", || writer.write(level.len(), &words))?;
            numbered += level.len();
        }
        clock.job.parallel(|| writer.finish())
    }

    /// Gives the nodes of one height the places from `first` on, and returns them in that order.
    /// `counts` says how many of them are in each task's share.
    fn number<'r>(
        &self,
        height: u16,
        counts: &[usize],
        first: usize,
        room: &'r mut Vec<Renumbered<N>>,
    ) -> &'r [Renumbered<N>] {
        let count: usize = counts.iter().sum();
        let blank = ([0; N], NodeId::default());
        room.par_extend(rayon::iter::repeat_n(
            blank,
            count.saturating_sub(room.len()),
        ));
        let level = &mut room[..count];

        let mut rest = &mut *level;
        let mut shares = Vec::new();
        for (task, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            shares.extend(rest.split_off_mut(..count).map(|share| (task, share)));
        }
        shares
            .into_par_iter()
            .for_each(|(task, share)| self.gather(height, task * SCANNED_PER_TASK, share));

        level.par_sort_unstable_by(|one, other| one.0.cmp(&other.0));
        let places = (first..first + count).into_par_iter();
        places.zip(&*level).for_each(|(place, &(_, old_id))| {
            let new_id = self.nodes.numbering.id(place);
            self.nodes.set(old_id, &[new_id.get(); N]);
        });
        level
    }

    /// Fills `found` with the next nodes of one height, from a place on.
    fn gather(&self, height: u16, first: usize, found: &mut [Renumbered<N>]) {
        let places = (first..).filter(|&place| self.heights[place].load(Relaxed) == height);
        for (node, place) in found.iter_mut().zip(places) {
            let id = self.nodes.numbering.id(place);
            *node = (self.nodes.get(id), id);
        }
        for (words, _) in found {
            for child in &mut words[..self.branches] {
                *child = self.new_id(NodeId::new(*child)).get();
            }
        }
    }
}
