//! Breadth-first search of a numbered graph from its goal, a layer at a time and in parallel.
//!
//! A node costs three bits, and an entry one byte. Threads share only the bits of the next layer, and a node's layer
//! does not depend on who found it, so neither does the result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    rules::{Error, Result},
    table::{Storage, Table, Writer},
};

/// The distance of an entry that has no way to the goal.
pub const UNREACHED: u8 = u8::MAX;
const WORK_ENCODING: &str = "layers-work/1";
/// The moves of the walk that shows how a graph is numbered.
const WALK_MOVES: usize = 32;
/// Entries that one thread takes at a time. Their nodes fill whole words.
const SHARE: usize = 1 << 15;

/// A graph whose every edge runs both ways. Entry `e` has the nodes from `e << LANE_BITS` up to the next entry's, and
/// its distance is the least of theirs.
pub trait Graph: Sync {
    /// The low bits of a node's number, which tell apart the nodes of one entry.
    const LANE_BITS: u32 = 0;

    /// The number of entries.
    fn entries(&self) -> usize;

    /// About how many of them have a way to the goal.
    fn reachable(&self) -> usize {
        self.entries()
    }

    /// The goal's node.
    fn goal(&self) -> usize;

    /// Gives the nodes that are one move from this one.
    fn neighbours(&self, node: usize, each: impl FnMut(usize));
}

/// Bits for 64 nodes, side by side so that they cost one cache miss: those done, and those waiting at an even and at
/// an odd depth.
type Marks = [AtomicU64; 3];
const DONE: usize = 0;

fn waiting(depth: u8) -> usize {
    1 + usize::from(depth % 2)
}

fn words<G: Graph>(graph: &G) -> usize {
    (graph.entries() << G::LANE_BITS).div_ceil(64)
}

/// How far the search of a list of graphs has come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Stage {
    graph: usize,
    depth: u8,
    /// Entries with a distance, in all the graphs.
    reached: usize,
}

/// The state between two shares, which is whole even in the middle of a layer.
struct Sweep {
    stage: Stage,
    distances: Vec<u8>,
    /// Empty until the current graph is begun.
    marks: Vec<Marks>,
}

fn bytes_held<G: Graph>(graphs: &[G]) -> usize {
    graphs.iter().map(G::entries).sum::<usize>()
        + graphs.iter().map(words).max().unwrap_or(0) * size_of::<Marks>()
}

/// The nodes of a walk from the goal, which depends on their numbers and not on the order of the moves.
fn walk<G: Graph>(graph: &G) -> Vec<usize> {
    let mut nodes = vec![graph.goal()];
    for step in 0..WALK_MOVES {
        let mut next = Vec::new();
        graph.neighbours(nodes[step], |node| next.push(node));
        let unseen = next.into_iter().filter(|node| !nodes.contains(node));
        let Some(node) = unseen.min() else { break };
        nodes.push(node);
    }
    nodes
}

/// A checkpoint that does not record its walks is checked against them by [`Sweep::fits_walks`].
fn layout<G: Graph>(graphs: &[G]) -> Layout {
    let walks: Vec<_> = graphs.iter().map(walk).collect();
    let marks = [DONE, waiting(0), waiting(1)];
    Layout::new(WORK_ENCODING)
        .with("numbering of positions", &walks, &walks)
        .with("order of marks", marks, [0, 1, 2])
}

/// Estimates [`distances`] and the writing of them, given the time that one reachable entry takes.
pub fn plan<G: Graph>(graphs: &[G], nanoseconds: f64, job: &Job) -> Plan {
    let (held, reachable) = (
        bytes_held(graphs) as f64,
        graphs.iter().map(G::reachable).sum::<usize>() as f64,
    );
    Plan {
        memory: OVERHEAD_BYTES as f64 / 2.0 + held,
        least_memory: held + job.overhead() as f64,
        disk: graphs.iter().map(G::entries).sum::<usize>() as f64,
        seconds: reachable * nanoseconds * 1e-9 / (job.threads() as f64).powf(0.9),
        rough: false,
    }
}

/// The distance of each entry, one graph after another. With a task, it resumes and keeps checkpoints.
pub fn distances<G: Graph>(
    graphs: &[G],
    activity: &str,
    job: &Job,
    task: Option<&Task>,
) -> Result<Vec<u8>> {
    if bytes_held(graphs) as u64 > job.usable_memory() {
        return Err(job.out_of_memory("the sweep"));
    }
    let layout = layout(graphs);
    let resumed = task
        .map(|task| task.resume(&layout, |file| Sweep::load(graphs, file, job)))
        .transpose()?;
    let mut sweep = resumed.flatten().unwrap_or_else(|| Sweep {
        stage: Stage::default(),
        distances: vec![UNREACHED; graphs.iter().map(G::entries).sum()],
        marks: Vec::new(),
    });
    let reachable: usize = graphs.iter().map(G::reachable).sum();
    while sweep.stage.graph < graphs.len() {
        let Stage { depth, reached, .. } = sweep.stage;
        job.progress().advance(
            format!("{activity}, depth {depth}"),
            0.97 * reached as f64 / reachable as f64,
        );
        sweep.step(graphs, job)?;
        let verdict = job.check_stopped();
        if let Some(task) = task.filter(|task| verdict.is_err() || task.checkpoint_is_due()) {
            task.save(&layout, |writer| {
                job.parallel(|| sweep.save(graphs, writer))
            })?;
        }
        verdict?;
    }
    Ok(sweep.distances)
}

impl Sweep {
    /// Does the rest of the current layer, or as much of it as comes before the job is told to stop.
    fn step<G: Graph>(&mut self, graphs: &[G], job: &Job) -> Result<()> {
        let (graph, depth) = (&graphs[self.stage.graph], self.stage.depth);
        if depth == UNREACHED {
            return Err(Error::Refused(format!(
                "the sweep holds distances below {UNREACHED}"
            )));
        }
        if self.marks.is_empty() {
            self.marks.resize_with(words(graph), Marks::default);
            self.marks[graph.goal() / 64][waiting(0)].store(1 << (graph.goal() % 64), Relaxed);
        }
        let (first, marks) = (
            graphs[..self.stage.graph]
                .iter()
                .map(G::entries)
                .sum::<usize>(),
            &self.marks[..],
        );
        let shares = self.distances[first..][..graph.entries()]
            .chunks_mut(SHARE)
            .enumerate();
        let counts = job.map(shares, |(place, distances)| {
            Ok(job
                .check_stopped()
                .is_ok()
                .then(|| expand(graph, marks, place * SHARE, distances, depth)))
        })?;
        self.stage.reached += counts.iter().flatten().sum::<usize>();
        if counts.contains(&None) {
            return Ok(());
        }
        self.stage.depth += 1;
        if marks
            .iter()
            .all(|word| word[waiting(depth + 1)].load(Relaxed) == 0)
        {
            (self.stage.graph, self.stage.depth, self.marks) =
                (self.stage.graph + 1, 0, Vec::new());
        }
        Ok(())
    }

    fn save<G: Graph>(&self, graphs: &[G], writer: &mut Writer) -> Result<()> {
        // Another release may choose other graphs of the same sizes.
        writer.json("goals", &graphs.iter().map(G::goal).collect::<Vec<_>>())?;
        writer.json("stage", &self.stage)?;
        writer.section("distances", Storage::Zstd)?;
        writer.write(&self.distances)?;
        writer.section("marks", Storage::Zstd)?;
        self.marks
            .as_flattened()
            .iter()
            .try_for_each(|bits| writer.write(&bits.load(Relaxed).to_le_bytes()))
    }

    fn load<G: Graph>(graphs: &[G], file: &Table, job: &Job) -> Result<Sweep> {
        let (stage, distances, saved) = (
            file.json::<Stage>("stage")?,
            file.section("distances")?,
            file.section("marks")?,
        );
        let count = graphs
            .get(stage.graph)
            .filter(|_| stage.depth > 0 || !saved.is_empty())
            .map_or(0, words);
        if stage.graph > graphs.len()
            || !file
                .json::<Vec<usize>>("goals")?
                .into_iter()
                .eq(graphs.iter().map(G::goal))
            || saved.len() != count * size_of::<Marks>()
            || distances.len() != graphs.iter().map(G::entries).sum::<usize>()
        {
            return Err(Layout::mismatch("numbering of positions"));
        }
        let what = "the sweep and its checkpoint";
        let mut sweep = Sweep {
            stage,
            distances: job.allocate(distances.len(), what)?,
            marks: job.allocate(count, what)?,
        };
        distances.scan(|block| {
            sweep.distances.extend_from_slice(block);
            Ok(())
        })?;
        sweep.marks.resize_with(count, Marks::default);
        let mut slots = sweep.marks.as_flattened().iter();
        saved.scan(|block| {
            let pairs = block.as_chunks().0.iter().zip(&mut slots);
            pairs.for_each(|(&bytes, slot)| slot.store(u64::from_le_bytes(bytes), Relaxed));
            Ok(())
        })?;
        if sweep.fits_walks(graphs) {
            Ok(sweep)
        } else {
            Err(Layout::mismatch("numbering of positions"))
        }
    }

    /// Whether, in the layers that are done, no entry is farther from the goal than a walk to it is long.
    fn fits_walks<G: Graph>(&self, graphs: &[G]) -> bool {
        let mut first = 0;
        for (place, graph) in graphs.iter().enumerate().take(self.stage.graph + 1) {
            let layers = if place == self.stage.graph {
                self.stage.depth.into()
            } else {
                usize::MAX
            };
            for (moves, node) in walk(graph).into_iter().enumerate().take(layers) {
                if usize::from(self.distances[first + (node >> G::LANE_BITS)]) > moves {
                    return false;
                }
            }
            first += graph.entries();
        }
        true
    }
}

/// Takes the nodes that wait at this depth among the entries from `first`. Returns how many entries got a distance.
fn expand<G: Graph>(
    graph: &G,
    marks: &[Marks],
    first: usize,
    distances: &mut [u8],
    depth: u8,
) -> usize {
    let (now, next, mut reached) = (waiting(depth), waiting(depth + 1), 0);
    let (first_word, words) = (
        (first << G::LANE_BITS) / 64,
        (distances.len() << G::LANE_BITS).div_ceil(64),
    );
    for (place, word) in marks[first_word..][..words].iter().enumerate() {
        let listed = word[now].load(Relaxed);
        if listed == 0 {
            continue;
        }
        // In this layer no other thread writes these two. One may list a node that is about to be done, in vain.
        let done = word[DONE].load(Relaxed);
        word[DONE].store(done | listed, Relaxed);
        word[now].store(0, Relaxed);
        let mut fresh = listed & !done;
        while fresh != 0 {
            let node = 64 * place + fresh.trailing_zeros() as usize;
            fresh &= fresh - 1;
            let distance = &mut distances[node >> G::LANE_BITS];
            reached += usize::from(*distance == UNREACHED);
            *distance = depth.min(*distance);
            graph.neighbours(64 * first_word + node, |other| {
                let (word, bit) = (&marks[other / 64], 1 << (other % 64));
                if (word[DONE].load(Relaxed) | word[next].load(Relaxed)) & bit == 0 {
                    word[next].fetch_or(bit, Relaxed);
                }
            });
        }
    }
    reached
}
