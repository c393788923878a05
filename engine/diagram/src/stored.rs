//! Reads the nodes of a table or a checkpoint through its memory map.

use std::collections::BTreeMap;

use bitvec::vec::BitVec;
use foregone_core::{
    job::Job,
    rules::{Error, Result},
    table::{Section, Table},
};
use rayon::prelude::*;

use super::{
    node::{NodeId, Numbering},
    node_array::NodeArray,
    packing::{Packing, WORD_BITS},
    plan::Roots,
};

/// The encoding of a table that holds a diagram.
pub(super) const ENCODING: &str = "diagram/2";
/// The same without packing, and without a mirror.
const FIRST_ENCODING: &str = "diagram/1";

/// The nodes of a table or a checkpoint.
pub struct StoredDiagram<const N: usize> {
    section: Section,
    packing: Packing,
    node_bits: usize,
    branches: usize,
    numbering: Numbering,
}

impl<const N: usize> StoredDiagram<N> {
    /// The nodes of a file, each with so many branches, of which so many are constants.
    pub fn new(table: &Table, branches: usize, constants: u32) -> Result<StoredDiagram<N>> {
        let section = table.section("nodes")?;
        let packing = Packing::read(table, N, branches, section.len())?;
        if packing.nodes < constants as usize {
            return Err(table.damaged("its nodes have an impossible length"));
        }
        Ok(StoredDiagram {
            section,
            packing,
            node_bits: packing.node_bits(N, branches),
            branches,
            numbering: Numbering {
                constants,
                gap: packing.id_gap,
            },
        })
    }

    /// Opens a diagram's table: its nodes, and the roots that
    /// [`Solved::write`](super::Solved::write) was given.
    pub fn open<T: Roots>(
        table: &Table,
        branches: usize,
        constants: u32,
    ) -> Result<(StoredDiagram<N>, T)> {
        if table.header().encoding != FIRST_ENCODING {
            table.require_encoding(ENCODING)?;
        }
        let diagram = StoredDiagram::new(table, branches, constants)?;
        let mut roots: T = table.json("roots")?;
        if !diagram.has_roots_of(&mut roots) {
            return Err(table.damaged("its roots do not fit its nodes"));
        }
        Ok((diagram, roots))
    }

    /// Whether every root is one of its nodes.
    pub(super) fn has_roots_of(&self, roots: &mut impl Roots) -> bool {
        let mut roots = roots.roots();
        roots.all(|root| self.numbering.has(*root, self.len()))
    }

    pub(super) fn numbering(&self) -> Numbering {
        self.numbering
    }

    /// The number of nodes, the constants included.
    #[expect(clippy::len_without_is_empty, reason = "it always has its constants")]
    pub fn len(&self) -> usize {
        self.packing.nodes
    }

    /// The id of the node at this place in the file.
    #[inline]
    pub fn id(&self, place: usize) -> NodeId {
        self.numbering.id(place)
    }

    /// The inverse of [`StoredDiagram::id`].
    #[inline]
    pub fn place(&self, id: NodeId) -> usize {
        self.numbering.place(id)
    }

    /// The file that it is in.
    pub fn table(&self) -> &Table {
        self.section.table()
    }

    /// So many bits of a node, from an offset in it.
    #[inline(always)]
    fn bits(&self, id: NodeId, offset: usize, width: usize) -> Result<u64> {
        let place = match self.numbering.gap {
            0 => id.index(),
            _ => self.place(id),
        };
        if place >= self.len() {
            return Err(self.impossible(id));
        }
        let first = place * self.node_bits + offset;
        let bytes = self.section.u64_at(first / 8)?;
        Ok(bytes >> (first % 8) & ((1 << width) - 1))
    }

    #[cold]
    fn impossible(&self, id: NodeId) -> Error {
        self.table().damaged(format!("node {id} is impossible"))
    }

    /// The child on one branch of a node.
    #[inline(always)]
    pub fn child(&self, id: NodeId, branch: usize) -> Result<NodeId> {
        let edge_bits = self.packing.edge_bits;
        self.bits(id, branch * edge_bits, edge_bits)
            .map(NodeId::new)
    }

    /// One word of a node.
    #[inline]
    pub fn word(&self, id: NodeId, word: usize) -> Result<u64> {
        match word.checked_sub(self.branches) {
            None => self.child(id, word).map(NodeId::get),
            Some(data) => {
                let offset = self.branches * self.packing.edge_bits + data * WORD_BITS;
                self.bits(id, offset, WORD_BITS)
            }
        }
    }

    /// The children of a node whose words are all branches.
    pub fn node(&self, id: NodeId) -> Result<[NodeId; N]> {
        Ok(self.words(id)?.map(NodeId::new))
    }

    /// All the words of a node.
    pub fn words(&self, id: NodeId) -> Result<[u64; N]> {
        let mut words = [0; N];
        for (place, word) in words.iter_mut().enumerate() {
            *word = self.word(id, place)?;
        }
        Ok(words)
    }

    /// Checks that the constants are in place, and that every other node comes after its children.
    /// It shares the work if it is called on a job's thread.
    pub fn check(&self) -> Result<()> {
        self.table().expect_scan();
        let mut places = 0..self.len();
        if rayon::current_thread_index().is_none() {
            return places.try_for_each(|place| self.checked_words(place).map(drop));
        }
        let places = places.into_par_iter();
        let first_fault = places.find_map_first(|place| self.checked_words(place).err());
        first_fault.map_or(Ok(()), Err)
    }

    /// The words at a place, if they are possible there.
    fn checked_words(&self, place: usize) -> Result<[u64; N]> {
        let id = self.id(place);
        let words = self.words(id)?;
        let is_sound = if id.is_constant(self.numbering.constants) {
            words == [id.get(); N]
        } else {
            let is_earlier = |&child: &u64| self.numbering.has(NodeId::new(child), place);
            words[..self.branches].iter().all(is_earlier)
        };
        if is_sound {
            Ok(words)
        } else {
            Err(self.impossible(id))
        }
    }

    /// The number of nodes that are reached from `roots` after no letters, after one, and so on,
    /// without the constants. A node that stands at several depths is counted at each.
    pub fn nodes_by_level(&self, roots: &[NodeId], job: &Job) -> Result<Vec<u64>> {
        self.nodes_by_place(roots, &|level, _| level + 1, job)
    }

    /// The same, where an edge may skip letters. `next` gives the later level that a branch leads to
    /// from each.
    pub(super) fn nodes_by_place(
        &self,
        roots: &[NodeId],
        next: &dyn Fn(usize, usize) -> usize,
        job: &Job,
    ) -> Result<Vec<u64>> {
        let constants = self.numbering.constants as usize;
        let no_nodes = || BitVec::<usize>::repeat(false, self.len());
        let mut first = no_nodes();
        for &root in roots {
            first.set(self.place(root), true);
        }
        let mut waiting = BTreeMap::from([(0, first)]);
        let mut counts = Vec::new();
        while let Some((level, nodes)) = waiting.pop_first() {
            if nodes[constants..].not_any() {
                continue;
            }
            counts.resize(level, 0);
            counts.push(nodes[constants..].count_ones() as u64);
            for place in nodes.iter_ones() {
                job.check_stopped()?;
                let children = self.checked_words(place)?;
                for (branch, &child) in children[..self.branches].iter().enumerate() {
                    let later = waiting.entry(next(level, branch)).or_insert_with(no_nodes);
                    later.set(self.place(NodeId::new(child)), true);
                }
            }
        }
        Ok(counts)
    }

    /// Copies its nodes into an empty array, and gives `roots` the ids that they have there.
    pub(super) fn copy_to(&self, nodes: &NodeArray<N>, roots: &mut impl Roots) -> Result<()> {
        let new_id = |id: NodeId| nodes.numbering.id(self.place(id));
        (0..self.len()).into_par_iter().try_for_each(|place| {
            let id = self.id(place);
            let mut words = self.checked_words(place)?;
            for child in &mut words[..self.branches] {
                *child = new_id(NodeId::new(*child)).get();
            }
            nodes.set(new_id(id), &words);
            Ok::<(), Error>(())
        })?;
        nodes.set_len(self.len());
        for root in roots.roots() {
            *root = new_id(*root);
        }
        self.table().check_unchanged()
    }
}
