//! Builds the decision diagram of whether a side's stones join its edges.
//!
//! The cells not yet read form a graph, with one more vertex for each of the side's edges. Reading
//! one of the side's own stones makes the cell's neighbours a clique, and reading anything else
//! deletes the cell. Prefixes that leave the same graph share a node.

use foregone_core::{kit::subsets::members, rules::Side};
use foregone_diagram::{Halt, Manager, NodeId, placing::Branch};
use rustc_hash::FxHashMap;

use super::{
    bitboard::Bitboard,
    rules::{BLACK, Hex, Position},
};

/// The most cells that a diagram covers. With the two edges, their vertices fill a word.
pub const MOST_CELLS: usize = 62;
/// The vertices of the two edges.
const EDGES: [usize; 2] = [MOST_CELLS, MOST_CELLS + 1];

/// A graph, as the set of neighbours of each vertex.
type Adjacency = [u64; 64];

/// One question about a side's connection.
pub struct Connection {
    pub side: Side,
    /// Whether empty cells count as the side's stones.
    pub with_empty: bool,
    /// The constants for no and for yes.
    pub values: [NodeId; 2],
}

impl Connection {
    /// The diagram of the answer, as a function of `cells`, which are the empty cells of `base`.
    pub fn build<const W: usize>(
        &self,
        hex: &Hex<W>,
        base: &Position<W>,
        cells: &[usize],
        manager: &Manager<3>,
    ) -> Result<NodeId, Halt> {
        let stones = base.stones[self.side];
        let edges = hex.edges(self.side);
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
            for (other, &other_cell) in cells[..vertex].iter().enumerate() {
                if beside.has(other_cell) {
                    link(vertex, other);
                }
            }
            for (edge, edge_vertex) in edges.into_iter().zip(EDGES) {
                if !(group & edge).is_empty() {
                    link(vertex, edge_vertex);
                }
            }
        }
        self.node(0..cells.len(), graph, manager, &mut FxHashMap::default())
    }

    /// The node for the `vertices` still to be read, which form this graph.
    fn node(
        &self,
        mut vertices: std::ops::Range<usize>,
        mut graph: Adjacency,
        manager: &Manager<3>,
        seen: &mut FxHashMap<(usize, Adjacency), NodeId>,
    ) -> Result<NodeId, Halt> {
        let joined = graph[EDGES[0]] >> EDGES[1] == 1;
        let [no, yes] = self.values;
        if joined {
            return Ok(yes);
        }
        let Some(vertex) = vertices.next() else {
            return Ok(no);
        };
        // A link between two neighbours of the same edge never helps.
        for edge in EDGES {
            let touching = graph[edge];
            for other in members(touching) {
                graph[other] &= !touching;
            }
        }
        let key = (vertex, graph);
        if let Some(&known) = seen.get(&key) {
            return Ok(known);
        }
        let neighbours = std::mem::take(&mut graph[vertex]);
        for other in members(neighbours) {
            graph[other] &= !(1 << vertex);
        }
        let without = self.node(vertices.clone(), graph, manager, seen)?;
        for other in members(neighbours) {
            graph[other] |= neighbours & !(1 << other);
        }
        let with = self.node(vertices, graph, manager, seen)?;

        let mut node = [without; 3];
        let own = if self.side == BLACK {
            Branch::Black
        } else {
            Branch::White
        };
        node[own] = with;
        node[Branch::Empty] = if self.with_empty { with } else { without };
        let id = manager.make_all(&[node])?[0];
        seen.insert(key, id);
        Ok(id)
    }
}
