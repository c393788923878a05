//! The diagram of whether a side's stones join its edges.
//!
//! The cells not yet read are a graph, with a vertex more for each edge of the board. Reading the side's own stone makes
//! its neighbours a clique, and reading anything else deletes the cell. Prefixes that leave the same graph share a node.

use foregone_core::{
    kit::subsets::members,
    methods::diagram::{Core, Flow, NodeId, placing},
};
use rustc_hash::FxHashMap;

use super::{
    bitboard::Bitboard,
    rules::{BLACK, Hex, Position},
};

/// The most cells: their vertices and the two edges' fill a word.
pub const MOST_CELLS: usize = 62;
const EDGES: [usize; 2] = [MOST_CELLS, MOST_CELLS + 1];

/// The neighbours of each vertex.
type Graph = [u64; 64];

/// One question about a side's connection.
pub struct Connection {
    pub side: usize,
    /// Whether empty cells count as the side's stones.
    pub with_empty: bool,
    /// The constants for no and for yes.
    pub values: [NodeId; 2],
}

impl Connection {
    /// The function of these cells, which are the empty ones of `base`.
    pub fn build<const W: usize>(
        &self,
        hex: &Hex<W>,
        base: &Position<W>,
        cells: &[usize],
        core: &Core<3>,
    ) -> Flow<NodeId> {
        let (stones, edges) = (base.stones[self.side], hex.edges(self.side));
        let mut graph = [0; 64];
        let mut link = |a: usize, b: usize| {
            graph[a] |= 1 << b;
            graph[b] |= 1 << a;
        };
        if !(hex.flood(edges[0], stones) & edges[1]).is_empty() {
            return Ok(self.values[1]);
        }
        for (vertex, &cell) in cells.iter().enumerate() {
            let group = hex.flood(Bitboard::EMPTY.with(cell), stones.with(cell));
            let beside = hex.around(group);
            (0..vertex)
                .filter(|&other| beside.has(cells[other]))
                .for_each(|other| link(vertex, other));
            (0..2)
                .filter(|&edge| !(group & edges[edge]).is_empty())
                .for_each(|edge| link(vertex, EDGES[edge]));
        }
        self.from(0..cells.len(), graph, core, &mut FxHashMap::default())
    }

    fn from(
        &self,
        mut vertices: std::ops::Range<usize>,
        mut graph: Graph,
        core: &Core<3>,
        seen: &mut FxHashMap<(usize, Graph), NodeId>,
    ) -> Flow<NodeId> {
        let joined = graph[EDGES[0]] >> EDGES[1] == 1;
        let Some(vertex) = vertices.next().filter(|_| !joined) else {
            return Ok(self.values[usize::from(joined)]);
        };
        // A link between two neighbours of the same edge never helps.
        for edge in EDGES {
            let touching = graph[edge];
            members(touching).for_each(|other| graph[other] &= !touching);
        }
        let key = (vertex, graph);
        if let Some(&known) = seen.get(&key) {
            return Ok(known);
        }
        let neighbours = std::mem::take(&mut graph[vertex]);
        members(neighbours).for_each(|other| graph[other] &= !(1 << vertex));
        let without = self.from(vertices.clone(), graph, core, seen)?;
        members(neighbours).for_each(|other| graph[other] |= neighbours & !(1 << other));
        let with = self.from(vertices, graph, core, seen)?;

        let mut node = [without; 3];
        node[if self.side == BLACK {
            placing::BLACK
        } else {
            placing::WHITE
        }] = with;
        node[placing::EMPTY] = if self.with_empty { with } else { without };
        let id = core.make_all(&[node])?[0];
        seen.insert(key, id);
        Ok(id)
    }
}
