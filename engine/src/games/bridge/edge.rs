//! Functions from deals to tricks, as diagrams with offsets on their edges, and the pointwise operations on them.
//!
//! A deal is read from the highest card down, and the leader's tricks are the sum of the offsets on its path.
//!
//! ```text
//! node   | follower's branch | leader's branch | 16 bits for each: total, most, offset |
//! key    | 8 bits: difference of offsets | 3 bits: operation | id | id |
//! ```

use serde::{Deserialize, Serialize};

use crate::methods::diagram::{Core, Flow, NodeId, Operation, Triage};

/// The branches: whose the next card is.
pub const FOLLOWER: usize = 0;
pub const LEADER: usize = 1;
/// The constants: no value, and the end of a deal.
pub const CONSTANTS: u32 = 2;

const TOTAL: u8 = 0x80;

/// A function on the rest of a deal: `offset` plus the function of `node`, whose least value is 0.
/// It carries what shortcuts need to know, so that they read no node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(align(8))]
pub struct Edge {
    pub node: NodeId,
    pub offset: i8,
    /// The node's greatest value, and [`TOTAL`] if it has a value for every deal.
    span: u8,
    /// The cards still to come, by branch.
    pub left: [u8; 2],
}

const _: () = assert!(size_of::<Edge>() == 8);

/// The key and the answer of these operations, for ids of this width.
pub fn cache_bits(id: u32) -> (u32, u32) {
    (2 * id + 11, id + 16)
}

#[inline(always)]
pub fn key(operation: u8, f: Edge, g: Edge, bits: u32) -> u128 {
    let high = u64::from(g.offset as u8) << 3 | u64::from(operation);
    u128::from(high << bits | u64::from(f.node)) << (bits % 64) | u128::from(g.node)
}

impl Edge {
    pub const NONE: Edge = Edge { node: 0, offset: 0, span: 0, left: [0; 2] };
    pub const END: Edge = Edge { node: 1, offset: 0, span: TOTAL, left: [0; 2] };

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.node == 0
    }

    #[inline(always)]
    #[must_use]
    pub fn plus(self, tricks: i8) -> Edge {
        Edge { offset: if self.is_none() { 0 } else { self.offset.wrapping_add(tricks) }, ..self }
    }

    #[inline(always)]
    fn most(self) -> i8 {
        self.offset + (self.span & !TOTAL) as i8
    }

    /// Whether it has a value for every deal, none of them below any of `other`'s.
    #[inline(always)]
    pub fn is_above(self, other: Edge) -> bool {
        self.span & TOTAL != 0 && self.offset >= other.most()
    }

    /// The functions after each owner's card.
    #[inline(always)]
    pub fn branches(self, core: &Core<3>) -> [Edge; 2] {
        let node = core.node(self.node);
        [FOLLOWER, LEADER].map(|branch| {
            let ([offset, span, ..], mut left) = ((node[2] >> (16 * branch)).to_le_bytes(), self.left);
            left[branch] = left[branch].wrapping_sub(1);
            let child = Edge { node: node[branch], offset: self.offset.wrapping_add(offset as i8), span, left };
            if child.is_none() || self.node < CONSTANTS { Edge::NONE } else { child }
        })
    }

    /// The node with these branches, and the edge to it but for its id.
    #[inline(always)]
    fn join(branches: [Edge; 2], left: [u8; 2]) -> ([u32; 3], Edge) {
        let offset = branches.iter().map(|edge| if edge.is_none() { i8::MAX } else { edge.offset }).min().unwrap_or(0);
        let branches = branches.map(|edge| edge.plus(-offset));
        let total = (0..2).all(|branch| left[branch] == 0 || branches[branch].span & TOTAL != 0);
        let span = branches[0].most().max(branches[1].most()) as u8 | if total { TOTAL } else { 0 };
        let marks = u32::from_le_bytes([
            branches[0].offset as u8,
            branches[0].span,
            branches[1].offset as u8,
            branches[1].span,
        ]);
        ([branches[0].node, branches[1].node, marks], Edge { node: 0, offset, span, left })
    }

    #[inline(always)]
    pub fn pack(self) -> u64 {
        u64::from(self.node) << 16 | u64::from(self.span) << 8 | u64::from(self.offset as u8)
    }

    #[inline(always)]
    pub fn unpack(packed: u64, left: [u8; 2]) -> Edge {
        Edge { node: (packed >> 16) as NodeId, offset: packed as i8, span: (packed >> 8) as u8, left }
    }
}

/// Makes the functions with these branches and cards to come, and gives each to its place in `answers`.
#[inline]
pub fn make(
    core: &Core<3>,
    wanted: impl Iterator<Item = (usize, [Edge; 2], [u8; 2])>,
    answers: &mut [Edge],
) -> Flow<()> {
    let (mut nodes, mut places) = (Vec::with_capacity(answers.len()), Vec::with_capacity(answers.len()));
    for (place, branches, left) in wanted {
        if branches[0].is_none() && branches[1].is_none() {
            answers[place] = Edge::NONE;
            continue;
        }
        let (node, edge) = Edge::join(branches, left);
        answers[place] = edge;
        nodes.push(node);
        places.push(place);
    }
    core.make(&nodes, |made, id| answers[places[made]].node = id)
}

pub fn make_one(core: &Core<3>, branches: [Edge; 2], left: [u8; 2]) -> Flow<Edge> {
    let mut answer = [Edge::NONE];
    make(core, std::iter::once((0, branches, left)), &mut answer).map(|()| answer[0])
}

/// Implements what the operations share: an answer is an edge, and a shift is an offset to add to it.
macro_rules! edges_are_answers {
    () => {
        type Answer = Edge;
        type Shift = i8;
        const WIDE: bool = true;

        #[inline(always)]
        fn pack(&self, answer: Edge, _: u32) -> u64 {
            answer.pack()
        }

        #[inline(always)]
        fn adjust(&self, answer: Edge, shift: i8) -> Edge {
            answer.plus(shift)
        }
    };
}
pub(super) use edges_are_answers;

/// The greater (`MAX`) or the lesser of two functions, wherever either has a value.
pub struct Combine<const MAX: bool>;

impl<const MAX: bool> Operation<3> for Combine<MAX> {
    type Request = [Edge; 2];
    const GRAIN: usize = 16;
    edges_are_answers!();

    #[inline(always)]
    fn triage(&self, [f, g]: [Edge; 2]) -> Triage<Edge, [Edge; 2], i8> {
        if f.is_none() || g.is_none() {
            return Triage::Known(if f.is_none() { g } else { f });
        }
        let (low, high) = if (f.offset, f.node) <= (g.offset, g.node) { (f, g) } else { (g, f) };
        let kept = if MAX { high } else { low };
        if low.node == high.node || (low.most() <= high.offset && kept.span & TOTAL != 0) {
            return Triage::Known(kept);
        }
        Triage::Ask([Edge { offset: 0, ..low }, Edge { offset: high.offset - low.offset, ..high }], low.offset)
    }

    #[inline(always)]
    fn key(&self, [f, g]: [Edge; 2], bits: u32) -> u128 {
        key(MAX.into(), f, g, bits)
    }

    #[inline(always)]
    fn unpack(&self, [f, _]: [Edge; 2], packed: u64, _: u32) -> Edge {
        Edge::unpack(packed, f.left)
    }

    #[inline(always)]
    fn prefetch(&self, core: &Core<3>, [f, g]: [Edge; 2]) {
        core.prefetch(f.node);
        core.prefetch(g.node);
    }

    fn expand(&self, core: &Core<3>, requests: &[[Edge; 2]], answers: &mut [Edge]) -> Flow<()> {
        let branches = |[f, g]: &[Edge; 2]| {
            let (f, g) = (f.branches(core), g.branches(core));
            [[f[0], g[0]], [f[1], g[1]]]
        };
        let (children, mut results) = (requests.iter().map(branches).collect::<Vec<_>>(), vec![[Edge::NONE; 2]; requests.len()]);
        core.apply(self, children.as_flattened(), results.as_flattened_mut())?;
        // Most return an operand, and need no visit to the unique table.
        let mut fresh = Vec::with_capacity(requests.len());
        for (place, ((operands, children), result)) in requests.iter().zip(&children).zip(&results).enumerate() {
            let is = |side: usize| (0..2).all(|branch| result[branch].pack() == children[branch][side].pack());
            match (0..2).find(|&side| is(side)) {
                Some(side) => answers[place] = operands[side],
                None => fresh.push(place),
            }
        }
        make(core, fresh.into_iter().map(|place| (place, results[place], requests[place][0].left)), answers)
    }
}

/// Minus a function of the deal with the hands swapped.
pub struct Swap;

impl Operation<3> for Swap {
    type Request = Edge;
    const GRAIN: usize = 32;
    edges_are_answers!();

    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.node < CONSTANTS {
            Triage::Known(Edge { offset: -f.offset, ..f })
        } else {
            Triage::Ask(Edge { offset: 0, ..f }, -f.offset)
        }
    }

    fn key(&self, f: Edge, bits: u32) -> u128 {
        key(2, Edge::NONE, f, bits)
    }

    fn unpack(&self, f: Edge, packed: u64, _: u32) -> Edge {
        Edge::unpack(packed, [f.left[1], f.left[0]])
    }

    fn prefetch(&self, core: &Core<3>, f: Edge) {
        core.prefetch(f.node);
    }

    fn expand(&self, core: &Core<3>, requests: &[Edge], answers: &mut [Edge]) -> Flow<()> {
        let children: Vec<[Edge; 2]> = requests.iter().map(|f| f.branches(core)).collect();
        let results = core.all(self, children.as_flattened())?;
        let swapped =
            |(place, f): (usize, &Edge)| (place, [results[2 * place + 1], results[2 * place]], [f.left[1], f.left[0]]);
        make(core, requests.iter().enumerate().map(swapped), answers)
    }
}
