//! Functions from deals to tricks, as diagrams with offsets on their edges, and the pointwise
//! operations on them.
//!
//! A deal is read from the highest card down, and the leader's tricks are the sum of the offsets on
//! its path.
//!
//! ```text
//! node   | follower's branch | leader's branch | 16 bits for each: the top half of its marks |
//! ```

use std::hint::select_unpredictable as pick;

use foregone_diagram::{
    CacheShape, Cached, Extra, Halt, Key, List, Manager, NodeId, Opcode, Operation, Triage,
};
use serde::{Deserialize, Serialize};

/// The branches: whose the next card is.
pub const FOLLOWER: usize = 0;
pub const LEADER: usize = 1;
/// The constants: no value, and the end of a deal.
pub const CONSTANTS: u32 = 2;

/// The opcodes of the operations that share the cache, after those of [`Combine`].
const SWAP: Opcode = Opcode::new(2);
pub const DUCK: Opcode = Opcode::new(3);
pub const LEAD: Opcode = Opcode::new(4);
pub const ANY_LEAD: Opcode = Opcode::new(5);
pub const ANY_DUCK: Opcode = Opcode::new(6);

/// Marks a function that has a value for every deal.
const TOTAL: u32 = 1 << 23;
const LEFT: u32 = 0xffff;
const OFFSET: u32 = 0xff << 24;

/// A function on the rest of a deal: an offset plus the function of `node`, whose least value is 0.
/// Its `marks` hold what the operations' shortcuts need, so that those read no node. From the
/// highest bit down:
///
/// ```text
/// | 8 bits | the offset                            |
/// | 1 bit  | whether it has a value for every deal |
/// | 7 bits | the node's greatest value             |
/// | 8 bits | the leader's cards still to come      |
/// | 8 bits | the follower's cards still to come    |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge {
    pub node: NodeId,
    marks: u32,
}

/// The cache of these operations. An answer has the top half of its marks.
pub const CACHE: CacheShape = CacheShape {
    name: "tricks",
    detail_bits: 8,
    extra: Extra::Bits(16),
    ..CacheShape::UNUSED
};

/// The key of a request whose first operand has no offset.
#[inline(always)]
pub fn key(opcode: Opcode, f: NodeId, g: Edge) -> Key {
    Key::binary(opcode, f, g.node).with_detail(g.offset() as u8)
}

impl Edge {
    pub const NONE: Edge = Edge {
        node: NodeId::new(0),
        marks: 0,
    };
    pub const END: Edge = Edge {
        node: NodeId::new(1),
        marks: TOTAL,
    };

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.node == Edge::NONE.node
    }

    #[inline(always)]
    pub fn offset(self) -> i8 {
        (self.marks >> 24) as i8
    }

    /// The cards still to come, by branch.
    #[inline(always)]
    pub fn left(self) -> [u8; 2] {
        (self.marks as u16).to_le_bytes()
    }

    /// The same, with one more of the follower's.
    #[inline(always)]
    pub fn left_with_a_duck(self) -> [u8; 2] {
        [self.left()[FOLLOWER] + 1, self.left()[LEADER]]
    }

    #[inline(always)]
    #[must_use]
    pub fn plus(self, tricks: i8) -> Edge {
        let marks = self.marks.wrapping_add((tricks as u32) << 24);
        Edge {
            marks: pick(self.is_none(), 0, marks),
            ..self
        }
    }

    #[inline(always)]
    fn most(self) -> i8 {
        self.offset() + (self.marks >> 16 & 0x7f) as i8
    }

    #[inline(always)]
    fn is_total(self) -> bool {
        self.marks & TOTAL != 0
    }

    /// Whether it has a value for every deal, none of them below any of `other`'s.
    #[inline(always)]
    pub fn is_above(self, other: Edge) -> bool {
        self.is_total() & (self.offset() >= other.most())
    }

    /// The functions after each owner's card.
    #[inline(always)]
    pub fn branches(self, manager: &Manager<3>) -> [Edge; 2] {
        let [follower, leader, marks] = manager.words(self.node);
        let marks = marks as u32;
        let kept = self.marks & (OFFSET | LEFT);
        [
            self.child(follower, kept.wrapping_add(marks << 16).wrapping_sub(1)),
            self.child(
                leader,
                kept.wrapping_add(marks & !LEFT).wrapping_sub(1 << 8),
            ),
        ]
    }

    #[inline(always)]
    fn child(self, node: u64, marks: u32) -> Edge {
        // A mask, since a branch on these conditions would be unpredictable.
        let mask = u64::from((node != 0) & !self.node.is_constant(CONSTANTS)).wrapping_neg();
        Edge {
            node: NodeId::new(node & mask),
            marks: marks & mask as u32,
        }
    }

    /// The words of the node with these branches, and the edge to it, which has no id yet.
    #[inline(always)]
    fn join([follower, leader]: [Edge; 2], left: [u8; 2]) -> ([u64; 3], Edge) {
        let least = |edge: Edge| {
            if edge.is_none() {
                i8::MAX
            } else {
                edge.offset()
            }
        };
        let offset = least(follower).min(least(leader));
        let follower = follower.plus(-offset);
        let leader = leader.plus(-offset);
        let total = ((left[FOLLOWER] == 0) | follower.is_total())
            & ((left[LEADER] == 0) | leader.is_total());
        let most = follower.most().max(leader.most());
        let marks = u32::from_le_bytes([left[FOLLOWER], left[LEADER], most as u8, offset as u8])
            | (TOTAL * u32::from(total));
        let words = [
            follower.node.get(),
            leader.node.get(),
            (follower.marks >> 16 | leader.marks & !LEFT).into(),
        ];
        let node = NodeId::new(0);
        (words, Edge { node, marks })
    }

    /// Whether the two are the same function. It does not branch.
    #[inline(always)]
    pub fn is_same(self, other: Edge) -> bool {
        (self.node == other.node) & ((self.marks ^ other.marks) & !LEFT == 0)
    }

    #[inline(always)]
    pub fn pack(self) -> Cached {
        Cached {
            node: self.node,
            extra: (self.marks >> 16).into(),
        }
    }

    #[inline(always)]
    pub fn unpack(cached: Cached, left: [u8; 2]) -> Edge {
        Edge {
            node: cached.node,
            marks: (cached.extra as u32) << 16 | u32::from(u16::from_le_bytes(left)),
        }
    }
}

/// A function that is to be made from its branches.
pub struct Wanted {
    /// Its index among the answers.
    pub place: usize,
    pub branches: [Edge; 2],
    /// The cards still to come, by branch.
    pub left: [u8; 2],
}

/// Makes each wanted function, and puts the edge to it in its place in `answers`.
#[inline]
pub fn make(
    manager: &Manager<3>,
    wanted: impl Iterator<Item = Wanted>,
    answers: &mut [Edge],
) -> Result<(), Halt> {
    let mut nodes = List::with_capacity(answers.len());
    let mut places = List::with_capacity(answers.len());
    for Wanted {
        place,
        branches,
        left,
    } in wanted
    {
        if branches[0].is_none() && branches[1].is_none() {
            answers[place] = Edge::NONE;
            continue;
        }
        let (node, edge) = Edge::join(branches, left);
        answers[place] = edge;
        nodes.push(node);
        places.push(place);
    }
    manager.make(&nodes, |made, id| answers[places[made]].node = id)
}

pub fn make_one(manager: &Manager<3>, branches: [Edge; 2], left: [u8; 2]) -> Result<Edge, Halt> {
    let mut answer = [Edge::NONE];
    let wanted = Wanted {
        place: 0,
        branches,
        left,
    };
    make(manager, std::iter::once(wanted), &mut answer)?;
    Ok(answer[0])
}

/// Implements what the operations share: an answer is an edge, and a shift is an offset to add to
/// it.
macro_rules! edges_are_answers {
    () => {
        type Answer = Edge;
        type Shift = i8;
        const WIDE: bool = true;

        #[inline(always)]
        fn pack(&self, answer: Edge) -> foregone_diagram::Cached {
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
        let order = |edge: Edge| i64::from(edge.offset()) << 48 | edge.node.get() as i64;
        let low = pick(order(f) <= order(g), f, g);
        let high = pick(order(f) <= order(g), g, f);
        let kept = if MAX { high } else { low };
        let is_clear = (low.node == high.node) | ((low.most() <= high.offset()) & kept.is_total());
        let known = pick(f.is_none(), g, pick(g.is_none(), f, kept));
        let lowered = [low, high].map(|edge| Edge {
            marks: edge.marks.wrapping_sub(low.marks & OFFSET),
            ..edge
        });
        Triage::Either(
            f.is_none() | g.is_none() | is_clear,
            known,
            lowered,
            low.offset(),
        )
    }

    #[inline(always)]
    fn key(&self, [f, g]: [Edge; 2]) -> Key {
        let opcode = if MAX { Opcode::MAX } else { Opcode::MIN };
        key(opcode, f.node, g)
    }

    #[inline(always)]
    fn unpack(&self, [f, _]: [Edge; 2], cached: Cached) -> Edge {
        Edge::unpack(cached, f.left())
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, [f, g]: [Edge; 2]) {
        manager.prefetch(f.node);
        manager.prefetch(g.node);
    }

    #[inline(always)]
    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[[Edge; 2]],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let mut children = List::with_capacity(requests.len());
        for [f, g] in requests {
            let f = f.branches(manager);
            let g = g.branches(manager);
            children.push([[f[0], g[0]], [f[1], g[1]]]);
        }
        let mut results = List::filled(requests.len(), [Edge::NONE; 2]);
        manager.apply(self, children.as_flattened(), results.as_flattened_mut())?;
        // Most results equal an operand, and need no visit to the unique table.
        let mut fresh = List::with_capacity(requests.len());
        for (place, (operands, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            let [follower, leader] = &results[place];
            let [followers, leaders] = &children[place];
            let is_first = follower.is_same(followers[0]) & leader.is_same(leaders[0]);
            let is_second = follower.is_same(followers[1]) & leader.is_same(leaders[1]);
            *answer = operands[usize::from(is_second)];
            fresh.push_if(!(is_first | is_second), place);
        }
        let wanted = fresh.iter().map(|&place| Wanted {
            place,
            branches: results[place],
            left: requests[place][0].left(),
        });
        make(manager, wanted, answers)
    }
}

/// The negation of a function, on the deal with the hands swapped.
pub struct Swap;

impl Operation<3> for Swap {
    type Request = Edge;
    const GRAIN: usize = 32;
    edges_are_answers!();

    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.node.is_constant(CONSTANTS) {
            Triage::Known(f.plus(-f.offset()).plus(-f.offset()))
        } else {
            Triage::Ask(f.plus(-f.offset()), -f.offset())
        }
    }

    fn key(&self, f: Edge) -> Key {
        key(SWAP, Edge::NONE.node, f)
    }

    fn unpack(&self, f: Edge, cached: Cached) -> Edge {
        Edge::unpack(cached, [f.left()[1], f.left()[0]])
    }

    fn prefetch(&self, manager: &Manager<3>, f: Edge) {
        manager.prefetch(f.node);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Edge],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let children: Vec<[Edge; 2]> = requests.iter().map(|f| f.branches(manager)).collect();
        let results = manager.apply_all(self, children.as_flattened())?;
        let swapped = |(place, f): (usize, &Edge)| Wanted {
            place,
            branches: [results[2 * place + 1], results[2 * place]],
            left: [f.left()[1], f.left()[0]],
        };
        make(manager, requests.iter().enumerate().map(swapped), answers)
    }
}
