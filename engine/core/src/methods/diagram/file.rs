//! A diagram in a table: the node array as it is, numbered in an order that depends only on the functions.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{NodeId, Roots, Shape, pages::Pages, unique::Nodes};
use crate::{
    job::Task,
    rules::Result,
    table::{Section, Storage, Table, Writer},
};

/// The encoding of a table that holds a diagram.
pub const ENCODING: &str = "diagram/1";
const EDGE_BYTES: usize = 4;

/// The section `roots`.
#[derive(Serialize, Deserialize)]
struct Outline<T> {
    edge_bytes: usize,
    node_words: usize,
    #[serde(flatten)]
    roots: T,
}

/// What a solve plan ended with.
pub struct Solved<const N: usize, S> {
    pub(super) nodes: Nodes<N>,
    pub(super) shape: Shape,
    pub state: S,
}

impl<const N: usize, S: Sync> Solved<N, S> {
    /// Writes the task's table: `roots`, and the nodes that they reach.
    pub fn write(&self, task: &Task, mut roots: impl Roots) -> Result<()> {
        task.job().progress().advance("writing the table", 1.0);
        let numbers = Pages::<AtomicU32>::new(self.nodes.len())?;
        let job = task.job();
        task.write_table(ENCODING, |out| {
            job.parallel(|| {
                let mut walk = Walk {
                    solved: self,
                    numbers: &numbers,
                    count: self.shape.constants,
                    stack: vec![],
                };
                let constants = (0..self.shape.constants).map(|constant| [constant; N]);
                let mut pending = roots
                    .roots()
                    .map(|root| *root)
                    .collect::<Vec<_>>()
                    .into_iter();
                write_nodes(
                    out,
                    constants.chain(std::iter::from_fn(|| walk.next_node(&mut pending))),
                )?;
                job.progress().count("nodes kept", walk.count.into());
                roots
                    .roots()
                    .for_each(|root| *root = walk.number(*root).unwrap_or_default());
                out.json(
                    "roots",
                    &Outline {
                        edge_bytes: EDGE_BYTES,
                        node_words: N,
                        roots,
                    },
                )
            })
        })
    }
}

/// Numbers nodes depth first, children before parents. A lookup's path then stays mostly on the same pages.
struct Walk<'a, const N: usize, S> {
    solved: &'a Solved<N, S>,
    /// The new id of each old one; 0 until it has one.
    numbers: &'a Pages<AtomicU32>,
    count: u32,
    /// The path from the root: each node's id, its words, and how many of them are new ids by now.
    stack: Vec<(NodeId, [u32; N], usize)>,
}

impl<const N: usize, S> Walk<'_, N, S> {
    #[inline]
    fn number(&self, id: NodeId) -> Option<NodeId> {
        if id.get() < self.solved.shape.constants {
            return Some(id);
        }
        Some(self.numbers[id.index()].load(Relaxed))
            .filter(|&number| number != 0)
            .map(NodeId::new)
    }

    #[inline]
    fn enter(&mut self, id: NodeId) {
        let node = self.solved.nodes.get(id);
        for &child in &node[..self.solved.shape.branches] {
            self.numbers.prefetch(child as usize);
            self.solved.nodes.prefetch(NodeId::new(child));
        }
        self.stack.push((id, node, 0));
    }

    fn next_node(&mut self, roots: &mut impl Iterator<Item = NodeId>) -> Option<[u32; N]> {
        loop {
            let Some(&(id, node, done)) = self.stack.last() else {
                let root = roots.find(|&root| self.number(root).is_none())?;
                self.enter(root);
                continue;
            };
            if done == self.solved.shape.branches {
                self.stack.pop();
                self.numbers[id.index()].store(self.count, Relaxed);
                self.count += 1;
                return Some(node);
            }
            match (self.number(NodeId::new(node[done])), self.stack.last_mut()) {
                (Some(number), Some(top)) => (top.1[done], top.2) = (number.get(), done + 1),
                _ => self.enter(NodeId::new(node[done])),
            }
        }
    }
}

pub(super) fn write_nodes<const N: usize>(
    out: &mut Writer,
    mut nodes: impl Iterator<Item = [u32; N]>,
) -> Result<()> {
    out.section("nodes", Storage::Raw)?;
    nodes.try_for_each(|node| out.write(node.map(u32::to_le_bytes).as_flattened()))
}

/// The nodes of a table, read through its map.
pub struct StoredDiagram<const N: usize> {
    words: Section,
    branches: usize,
    constants: u32,
}

impl<const N: usize> StoredDiagram<N> {
    pub fn new(table: &Table, branches: usize, constants: u32) -> Result<StoredDiagram<N>> {
        let graph = StoredDiagram {
            words: table.section("nodes")?,
            branches,
            constants,
        };
        let whole = graph.words.len().is_multiple_of(N * EDGE_BYTES);
        if whole && (constants as usize..=u32::MAX as usize).contains(&graph.len()) {
            Ok(graph)
        } else {
            Err(table.damaged("its nodes have an impossible length"))
        }
    }

    /// Opens a diagram's table: its nodes, and the roots that [`Solved::write`] was given.
    pub fn open<T: Roots + DeserializeOwned>(
        table: &Table,
        branches: usize,
        constants: u32,
    ) -> Result<(StoredDiagram<N>, T)> {
        table.require_encoding(ENCODING)?;
        let (graph, mut outline) = (
            StoredDiagram::new(table, branches, constants)?,
            table.json::<Outline<T>>("roots")?,
        );
        let in_range = outline.roots.roots().all(|root| root.index() < graph.len());
        if !in_range || (outline.edge_bytes, outline.node_words) != (EDGE_BYTES, N) {
            return Err(table.damaged("its roots do not fit its nodes"));
        }
        Ok((graph, outline.roots))
    }

    pub fn len(&self) -> usize {
        self.words.len() / (N * EDGE_BYTES)
    }

    pub fn table(&self) -> &Table {
        self.words.table()
    }

    /// One word of a node.
    #[inline]
    pub fn word(&self, id: NodeId, word: usize) -> Result<u32> {
        self.words.word(id.index() * N + word)
    }

    #[inline]
    pub fn child(&self, id: NodeId, branch: usize) -> Result<NodeId> {
        self.word(id, branch).map(NodeId::new)
    }

    pub fn node(&self, id: NodeId) -> Result<[NodeId; N]> {
        Ok(self.words(id)?.map(NodeId::new))
    }

    pub fn words(&self, id: NodeId) -> Result<[u32; N]> {
        let mut node = [0; N];
        (0..N).try_for_each(|word| self.word(id, word).map(|value| node[word] = value))?;
        Ok(node)
    }

    /// Checks that the constants are in place, and that every other node comes after its children.
    pub fn check(&self) -> Result<()> {
        self.table().expect_scan();
        (0..self.len() as u32).try_for_each(|id| {
            let node = self.words(NodeId::new(id))?;
            let sound = match id < self.constants {
                true => node == [id; N],
                false => node[..self.branches].iter().all(|&child| child < id),
            };
            if sound {
                Ok(())
            } else {
                Err(self.table().damaged(format!("node {id} is impossible")))
            }
        })
    }
}
