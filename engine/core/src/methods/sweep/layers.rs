//! Breadth-first search of a numbered graph from its goal, a layer at a time and in parallel.
//!
//! A node costs three bits, and an entry one byte. Threads share only the bits of the next layer.
//! A node's layer does not depend on which thread found it, so neither does the result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    methods::SavedSection,
    rules::{Error, Result},
    table::{Storage, Table, Writer},
};

/// The distance of an entry that has no way to the goal.
pub const UNREACHED: u8 = u8::MAX;
/// The share of a solve's time that has passed when the search ends. The rest is for writing.
pub(super) const PROGRESS_AT_END: f64 = 0.97;
const CHECKPOINT_ENCODING: &str = "layers-work/1";
const DISTANCES_SECTION: &str = "distances";
const MARKS_SECTION: &str = "marks";
/// The length of the walk by which a checkpoint shows how a graph is numbered.
const WALK_MOVES: usize = 32;
/// How many entries one thread takes at a time. Their nodes fill whole words.
const SHARE_ENTRIES: usize = 1 << 15;

/// An undirected graph with numbered nodes.
///
/// Distances are stored for *entries*, each of which may stand for several nodes. Entry `e` has
/// the nodes from `e << LANE_BITS` up to those of the next entry, and its distance is the least of
/// theirs.
pub trait Graph: Sync {
    /// The number of low bits in a node's number that tell apart the nodes of one entry.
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

/// Estimates [`distances`] and the writing of them, given the time that a reachable entry takes.
pub fn plan<G: Graph>(graphs: &[G], nanoseconds: f64, job: &Job) -> Plan {
    Graphs::of(graphs).plan(nanoseconds, job)
}

/// The distance from the goal of each entry, for one graph after another. Progress is reported as
/// `activity`. Given a task, the search resumes from its checkpoint and saves new ones.
///
/// # Example
///
/// ```
/// use foregone_core::job::Job;
/// use foregone_core::methods::sweep::layers::{Graph, distances};
///
/// struct Ring(usize);
///
/// impl Graph for Ring {
///     fn entries(&self) -> usize {
///         self.0
///     }
///
///     fn goal(&self) -> usize {
///         0
///     }
///
///     fn neighbours(&self, node: usize, mut each: impl FnMut(usize)) {
///         each((node + 1) % self.0);
///         each((node + self.0 - 1) % self.0);
///     }
/// }
///
/// let job = Job::new(Some(1))?;
/// assert_eq!(distances(&[Ring(5)], "searching", &job, None)?, [0, 1, 2, 2, 1]);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
pub fn distances<G: Graph>(
    graphs: &[G],
    activity: &str,
    job: &Job,
    task: Option<&Task>,
) -> Result<Vec<u8>> {
    Graphs::of(graphs).distances(activity, job, task)
}

/// Three bits for each of 64 nodes: whether it is done, and whether it waits to be expanded at an
/// even or at an odd depth. The words are side by side, so that they cost one cache miss.
type Marks = [AtomicU64; 3];

/// The word of [`Marks`] for the nodes that are done.
const DONE: usize = 0;

/// The word of [`Marks`] for the nodes that wait at a depth.
#[inline]
fn waiting(depth: u8) -> usize {
    1 + usize::from(depth % 2)
}

/// The loops over a [`Graph`]'s nodes, which are all that is compiled for each type of graph.
trait Expander: Sync {
    fn list_neighbours(&self, node: usize) -> Vec<usize>;

    /// Expands the nodes that wait at this depth, among the entries that start at `first` and have
    /// these `distances`. Returns how many entries got a distance.
    fn expand(&self, marks: &[Marks], first: usize, distances: &mut [u8], depth: u8) -> usize;
}

impl<G: Graph> Expander for G {
    fn list_neighbours(&self, node: usize) -> Vec<usize> {
        let mut neighbours = Vec::new();
        self.neighbours(node, |neighbour| neighbours.push(neighbour));
        neighbours
    }

    fn expand(&self, marks: &[Marks], first: usize, distances: &mut [u8], depth: u8) -> usize {
        let this_layer = waiting(depth);
        let next_layer = waiting(depth + 1);
        let first_word = (first << G::LANE_BITS) / 64;
        let words = (distances.len() << G::LANE_BITS).div_ceil(64);
        let mut reached = 0;
        for (index, word) in marks[first_word..][..words].iter().enumerate() {
            let listed = word[this_layer].load(Relaxed);
            if listed == 0 {
                continue;
            }
            // No other thread writes these two words during this layer. One may list a node for
            // the next layer just before it is marked as done, and that node is then skipped.
            let done = word[DONE].load(Relaxed);
            word[DONE].store(done | listed, Relaxed);
            word[this_layer].store(0, Relaxed);
            let mut fresh = listed & !done;
            while fresh != 0 {
                let node = 64 * index + fresh.trailing_zeros() as usize;
                fresh &= fresh - 1;
                let distance = &mut distances[node >> G::LANE_BITS];
                if *distance == UNREACHED {
                    reached += 1;
                }
                *distance = depth.min(*distance);
                self.neighbours(64 * first_word + node, |neighbour| {
                    let word = &marks[neighbour / 64];
                    let bit = 1 << (neighbour % 64);
                    if (word[DONE].load(Relaxed) | word[next_layer].load(Relaxed)) & bit == 0 {
                        word[next_layer].fetch_or(bit, Relaxed);
                    }
                });
            }
        }
        reached
    }
}

/// A [`Graph`] of any type.
struct AnyGraph<'a> {
    expander: &'a dyn Expander,
    lane_bits: u32,
    entries: usize,
    reachable: usize,
    goal: usize,
}

impl AnyGraph<'_> {
    /// How many [`Marks`] its nodes need.
    fn words(&self) -> usize {
        (self.entries << self.lane_bits).div_ceil(64)
    }

    /// The nodes of a walk from the goal. It depends on their numbers, but not on the order in
    /// which neighbours are given.
    fn walk(&self) -> Vec<usize> {
        let mut nodes = vec![self.goal];
        for step in 0..WALK_MOVES {
            let neighbours = self.expander.list_neighbours(nodes[step]);
            let unseen = neighbours.into_iter().filter(|node| !nodes.contains(node));
            let Some(node) = unseen.min() else {
                break;
            };
            nodes.push(node);
        }
        nodes
    }
}

/// The graphs of one search, in order.
struct Graphs<'a>(Vec<AnyGraph<'a>>);

impl<'a> Graphs<'a> {
    fn of<G: Graph>(graphs: &'a [G]) -> Graphs<'a> {
        let erase = |graph: &'a G| AnyGraph {
            expander: graph,
            lane_bits: G::LANE_BITS,
            entries: graph.entries(),
            reachable: graph.reachable(),
            goal: graph.goal(),
        };
        Graphs(graphs.iter().map(erase).collect())
    }

    /// The number of entries in the graphs that come before this one.
    fn entries_before(&self, graph: usize) -> usize {
        self.0[..graph].iter().map(|graph| graph.entries).sum()
    }

    fn entries(&self) -> usize {
        self.entries_before(self.0.len())
    }

    fn reachable(&self) -> usize {
        self.0.iter().map(|graph| graph.reachable).sum()
    }

    fn goals(&self) -> Vec<usize> {
        self.0.iter().map(|graph| graph.goal).collect()
    }

    fn bytes_held(&self) -> usize {
        let most_words = self.0.iter().map(AnyGraph::words).max().unwrap_or(0);
        self.entries() + most_words * size_of::<Marks>()
    }

    /// A checkpoint that does not record its walks is checked by [`Checkpoint::check_walks`].
    fn layout(&self) -> Layout {
        let walks: Vec<_> = self.0.iter().map(AnyGraph::walk).collect();
        let marks = [DONE, waiting(0), waiting(1)];
        Layout::new(CHECKPOINT_ENCODING)
            .with("numbering of positions", &walks, &walks)
            .with("order of marks", marks, [0, 1, 2])
    }

    fn plan(&self, nanoseconds: f64, job: &Job) -> Plan {
        let held = self.bytes_held() as f64;
        let speedup = (job.threads() as f64).powf(0.9);
        Plan {
            memory: OVERHEAD_BYTES as f64 / 2.0 + held,
            least_memory: held + job.overhead() as f64,
            disk: self.entries() as f64,
            seconds: self.reachable() as f64 * nanoseconds * 1e-9 / speedup,
            rough: false,
        }
    }

    fn distances(&self, activity: &str, job: &Job, task: Option<&Task>) -> Result<Vec<u8>> {
        if self.bytes_held() as u64 > job.usable_memory() {
            return Err(job.out_of_memory("the sweep"));
        }
        let layout = self.layout();
        let checkpoint = match task {
            Some(task) => task.resume(&layout, |file| Checkpoint::check(self, file))?,
            None => None,
        };
        let mut search = match checkpoint {
            Some(checkpoint) => checkpoint.load(job)?,
            None => Search {
                stage: Stage::default(),
                distances: vec![UNREACHED; self.entries()],
                marks: Vec::new(),
            },
        };
        while search.stage.graph < self.0.len() {
            let Stage { depth, reached, .. } = search.stage;
            let fraction = PROGRESS_AT_END * reached as f64 / self.reachable() as f64;
            job.progress()
                .advance(format!("{activity}, depth {depth}"), fraction);
            search.expand_layer(self, job)?;
            let running = job.check_stopped();
            if let Some(task) = task
                && (running.is_err() || task.checkpoint_is_due())
            {
                task.save(&layout, |out| job.parallel(|| search.save(self, out)))?;
            }
            running?;
        }
        Ok(search.distances)
    }
}

/// How far the search of a list of graphs has come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Stage {
    graph: usize,
    depth: u8,
    /// The number of entries that have a distance, in all the graphs.
    reached: usize,
}

/// The state of a search. It is consistent between any two shares, even in the middle of a layer.
struct Search {
    stage: Stage,
    distances: Vec<u8>,
    /// Empty until the current graph is begun.
    marks: Vec<Marks>,
}

impl Search {
    /// Does the rest of the current layer, or as much as it can before the job is told to stop.
    fn expand_layer(&mut self, graphs: &Graphs, job: &Job) -> Result<()> {
        let graph = &graphs.0[self.stage.graph];
        let depth = self.stage.depth;
        if depth == UNREACHED {
            return Err(Error::Refused(format!(
                "the sweep holds distances below {UNREACHED}"
            )));
        }
        if self.marks.is_empty() {
            self.marks.resize_with(graph.words(), Marks::default);
            self.marks[graph.goal / 64][waiting(0)].store(1 << (graph.goal % 64), Relaxed);
        }

        let marks = &self.marks[..];
        let start = graphs.entries_before(self.stage.graph);
        let shares = self.distances[start..][..graph.entries].chunks_mut(SHARE_ENTRIES);
        let reached = job.map(shares.enumerate(), |(share, distances)| {
            if job.check_stopped().is_err() {
                return Ok(None);
            }
            let first = share * SHARE_ENTRIES;
            Ok(Some(graph.expander.expand(marks, first, distances, depth)))
        })?;
        self.stage.reached += reached.iter().flatten().sum::<usize>();
        let was_stopped = reached.contains(&None);
        if was_stopped {
            return Ok(());
        }

        self.stage.depth += 1;
        let next_layer = waiting(self.stage.depth);
        if marks.iter().all(|word| word[next_layer].load(Relaxed) == 0) {
            self.stage.graph += 1;
            self.stage.depth = 0;
            self.marks = Vec::new();
        }
        Ok(())
    }

    fn save(&self, graphs: &Graphs, out: &mut Writer) -> Result<()> {
        // Another release may choose other graphs of the same sizes.
        out.json("goals", &graphs.goals())?;
        out.json("stage", &self.stage)?;
        out.section(DISTANCES_SECTION, Storage::Zstd)?;
        out.write(&self.distances)?;
        out.section(MARKS_SECTION, Storage::Zstd)?;
        for bits in self.marks.as_flattened() {
            out.write(&bits.load(Relaxed).to_le_bytes())?;
        }
        Ok(())
    }
}

/// A saved [`Search`] that is whole and fits the graphs, but has not been loaded yet.
struct Checkpoint {
    stage: Stage,
    distances: SavedSection,
    entries: usize,
    marks: SavedSection,
    words: usize,
}

impl Checkpoint {
    /// Checks everything now, while an older checkpoint can still take this one's place.
    fn check(graphs: &Graphs, file: &Table) -> Result<Checkpoint> {
        let stage: Stage = file.json("stage")?;
        let distances = file.section(DISTANCES_SECTION)?;
        let marks = file.section(MARKS_SECTION)?;
        let is_begun = stage.depth > 0 || !marks.is_empty();
        let words = match graphs.0.get(stage.graph) {
            Some(graph) if is_begun => graph.words(),
            _ => 0,
        };
        if stage.graph > graphs.0.len()
            || file.json::<Vec<usize>>("goals")? != graphs.goals()
            || marks.len() != words * size_of::<Marks>()
            || distances.len() != graphs.entries()
        {
            return Err(Layout::mismatch("numbering of positions"));
        }
        let checkpoint = Checkpoint {
            stage,
            distances: SavedSection::check(file, DISTANCES_SECTION)?,
            entries: distances.len(),
            marks: SavedSection::check(file, MARKS_SECTION)?,
            words,
        };
        checkpoint.check_walks(graphs, file)?;
        Ok(checkpoint)
    }

    /// Checks that, in the layers that are done, no entry's distance exceeds the length of a walk
    /// to it from the goal.
    fn check_walks(&self, graphs: &Graphs, file: &Table) -> Result<()> {
        let distances = file.section(DISTANCES_SECTION)?;
        for (index, graph) in graphs.0.iter().enumerate().take(self.stage.graph + 1) {
            let mut walk = graph.walk();
            if index == self.stage.graph {
                walk.truncate(self.stage.depth.into());
            }
            for (moves, node) in walk.into_iter().enumerate() {
                let entry = graphs.entries_before(index) + (node >> graph.lane_bits);
                if usize::from(distances.read(entry..entry + 1)?[0]) > moves {
                    return Err(Layout::mismatch("numbering of positions"));
                }
            }
        }
        Ok(())
    }

    fn load(&self, job: &Job) -> Result<Search> {
        let what = "the sweep and its checkpoint";
        let mut distances = self.distances.allocate(self.entries, what, job)?;
        self.distances
            .scan(&mut |bytes| distances.extend_from_slice(bytes))?;

        let mut marks: Vec<Marks> = self.marks.allocate(self.words, what, job)?;
        marks.resize_with(self.words, Marks::default);
        let mut cells = marks.as_flattened().iter();
        self.marks.scan(&mut |bytes| {
            let (words, _) = bytes.as_chunks();
            for (&word, cell) in words.iter().zip(&mut cells) {
                cell.store(u64::from_le_bytes(word), Relaxed);
            }
        })?;
        Ok(Search {
            stage: self.stage,
            distances,
            marks,
        })
    }
}
