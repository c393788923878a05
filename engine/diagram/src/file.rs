//! A diagram in a table: the array of nodes, numbered in an order that depends only on the
//! functions. So a table's bytes do not depend on threads, memory or interruptions.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foregone_core::{
    job::Task,
    rules::Result,
    table::{Section, Storage, Table, Writer},
};
use serde::{Deserialize, Serialize};

use super::{node::NodeId, node_array::NodeArray, pages::Pages, plan::Roots, sizing::Shape};

/// The encoding of a table that holds a diagram.
const ENCODING: &str = "diagram/1";
const EDGE_BYTES: usize = 4;

/// The section `roots`.
#[derive(Serialize, Deserialize)]
struct RootsSection<T> {
    edge_bytes: usize,
    node_words: usize,
    #[serde(flatten)]
    roots: T,
}

/// What a solve plan ended with: its last state, and the nodes.
pub struct Solved<const N: usize, S> {
    pub(super) nodes: NodeArray<N>,
    pub(super) shape: Shape,
    /// The state after the last step.
    pub state: S,
}

impl<const N: usize, S: Sync> Solved<N, S> {
    /// Writes the task's table: `roots` as a JSON object, and the nodes that they reach.
    pub fn write(&self, task: &Task, mut roots: impl Roots) -> Result<()> {
        let job = task.job();
        job.progress().advance("writing the table", 1.0);
        let new_ids = Pages::new(self.nodes.len())?;
        let write_sections = |out: &mut Writer| {
            let old_roots: Vec<NodeId> = roots.roots().map(|root| *root).collect();
            let mut order = PostOrder {
                nodes: &self.nodes,
                shape: self.shape,
                roots: old_roots.into_iter(),
                new_ids: &new_ids,
                count: self.shape.constants,
                path: Vec::new(),
            };
            let constants = (0..self.shape.constants).map(|constant| [constant; N]);
            write_nodes(out, constants.chain(&mut order))?;
            job.progress().count("nodes kept", order.count.into());
            for root in roots.roots() {
                *root = order.new_id(*root).unwrap_or_default();
            }
            let section = RootsSection {
                edge_bytes: EDGE_BYTES,
                node_words: N,
                roots,
            };
            out.json("roots", &section)
        };
        task.write_table(ENCODING, |out| job.parallel(|| write_sections(out)))
    }
}

/// Lists and numbers nodes depth first, children before parents. A lookup's path then stays mostly
/// on the same pages.
struct PostOrder<'a, const N: usize> {
    nodes: &'a NodeArray<N>,
    shape: Shape,
    /// The roots that have not been visited.
    roots: std::vec::IntoIter<NodeId>,
    /// The new id of each old one; 0 until it has one.
    new_ids: &'a Pages<AtomicU32>,
    /// The number of new ids so far.
    count: u32,
    path: Vec<Visit<N>>,
}

/// A node on the path from the root.
struct Visit<const N: usize> {
    id: NodeId,
    words: [u32; N],
    /// How many of the words are new ids by now.
    done: usize,
}

impl<const N: usize> PostOrder<'_, N> {
    #[inline]
    fn new_id(&self, id: NodeId) -> Option<NodeId> {
        if id.get() < self.shape.constants {
            return Some(id);
        }
        match self.new_ids[id.index()].load(Relaxed) {
            0 => None,
            number => Some(NodeId::new(number)),
        }
    }

    #[inline]
    fn enter(&mut self, id: NodeId) {
        let words = self.nodes.get(id);
        for &child in &words[..self.shape.branches] {
            self.new_ids.prefetch(child as usize);
            self.nodes.prefetch(NodeId::new(child));
        }
        self.path.push(Visit { id, words, done: 0 });
    }
}

impl<const N: usize> Iterator for PostOrder<'_, N> {
    type Item = [u32; N];

    fn next(&mut self) -> Option<[u32; N]> {
        loop {
            let Some(&Visit { id, words, done }) = self.path.last() else {
                let root = self.roots.next()?;
                if self.new_id(root).is_none() {
                    self.enter(root);
                }
                continue;
            };
            if done == self.shape.branches {
                self.path.pop();
                self.new_ids[id.index()].store(self.count, Relaxed);
                self.count += 1;
                return Some(words);
            }
            let child = NodeId::new(words[done]);
            match self.new_id(child) {
                Some(new_id) => {
                    let visit = self.path.last_mut()?;
                    visit.words[done] = new_id.get();
                    visit.done += 1;
                }
                None => self.enter(child),
            }
        }
    }
}

/// Writes the section `nodes`.
pub(super) fn write_nodes<const N: usize>(
    out: &mut Writer,
    nodes: impl Iterator<Item = [u32; N]>,
) -> Result<()> {
    out.section("nodes", Storage::Raw)?;
    for node in nodes {
        out.write(node.map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}

/// The nodes of a table or a checkpoint, read through its memory map.
pub struct StoredDiagram<const N: usize> {
    words: Section,
    branches: usize,
    constants: u32,
}

impl<const N: usize> StoredDiagram<N> {
    /// The nodes of a file, each with so many branches, of which so many are constants.
    pub fn new(table: &Table, branches: usize, constants: u32) -> Result<StoredDiagram<N>> {
        let diagram = StoredDiagram {
            words: table.section("nodes")?,
            branches,
            constants,
        };
        let has_whole_nodes = diagram.words.len().is_multiple_of(N * EDGE_BYTES);
        if has_whole_nodes && (constants as usize..=u32::MAX as usize).contains(&diagram.len()) {
            Ok(diagram)
        } else {
            Err(table.damaged("its nodes have an impossible length"))
        }
    }

    /// Opens a diagram's table: its nodes, and the roots that [`Solved::write`] was given.
    pub fn open<T: Roots>(
        table: &Table,
        branches: usize,
        constants: u32,
    ) -> Result<(StoredDiagram<N>, T)> {
        table.require_encoding(ENCODING)?;
        let diagram = StoredDiagram::new(table, branches, constants)?;
        let mut section: RootsSection<T> = table.json("roots")?;
        let has_these_nodes = section.edge_bytes == EDGE_BYTES && section.node_words == N;
        if !has_these_nodes || !diagram.has_roots_of(&mut section.roots) {
            return Err(table.damaged("its roots do not fit its nodes"));
        }
        Ok((diagram, section.roots))
    }

    /// Whether every root is one of its nodes.
    pub(super) fn has_roots_of(&self, roots: &mut impl Roots) -> bool {
        roots.roots().all(|root| root.index() < self.len())
    }

    /// The number of nodes, the constants included.
    #[expect(clippy::len_without_is_empty, reason = "it always has its constants")]
    pub fn len(&self) -> usize {
        self.words.len() / (N * EDGE_BYTES)
    }

    /// The file that it is in.
    pub fn table(&self) -> &Table {
        self.words.table()
    }

    /// One word of a node.
    #[inline]
    pub fn word(&self, id: NodeId, word: usize) -> Result<u32> {
        self.words.word(id.index() * N + word)
    }

    /// The child on one branch of a node.
    #[inline]
    pub fn child(&self, id: NodeId, branch: usize) -> Result<NodeId> {
        self.word(id, branch).map(NodeId::new)
    }

    /// The children of a node whose words are all branches.
    pub fn node(&self, id: NodeId) -> Result<[NodeId; N]> {
        Ok(self.words(id)?.map(NodeId::new))
    }

    /// All the words of a node.
    pub fn words(&self, id: NodeId) -> Result<[u32; N]> {
        let mut words = [0; N];
        for (place, word) in words.iter_mut().enumerate() {
            *word = self.word(id, place)?;
        }
        Ok(words)
    }

    /// Checks that the constants are in place, and that every other node comes after its children.
    pub fn check(&self) -> Result<()> {
        self.table().expect_scan();
        for id in 0..self.len() as u32 {
            let words = self.words(NodeId::new(id))?;
            let is_sound = if id < self.constants {
                words == [id; N]
            } else {
                words[..self.branches].iter().all(|&child| child < id)
            };
            if !is_sound {
                return Err(self.table().damaged(format!("node {id} is impossible")));
            }
        }
        Ok(())
    }
}
