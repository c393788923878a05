//! Functions from deals to tricks, as diagrams with offsets on their edges, and the pointwise
//! operations on them.
//!
//! A deal is read from the highest card down, and the leader's tricks are the sum of the offsets on
//! its path.
//!
//! ```text
//! node   | follower's branch | leader's branch | 16 bits for each: its marks |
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

/// The opcodes of the operations that share the wide cache.
const SWAP: Opcode = Opcode::new(2);
pub const DUCK: Opcode = Opcode::new(3);
pub const LEAD: Opcode = Opcode::new(4);
pub const ANY_LEAD: Opcode = Opcode::new(5);
pub const ANY_DUCK: Opcode = Opcode::new(6);

/// The place of an edge's marks, which are its top 16 bits.
const MARKS_SHIFT: u32 = 48;
const NODE: u64 = (1 << MARKS_SHIFT) - 1;
/// Marks a function that has a value for every deal.
const TOTAL: u64 = 1 << 55;
const OFFSET: u64 = 0xff << 56;

/// A function on the rest of a deal: an offset plus the function of a node, whose least value is 0.
/// Its marks hold what the operations' shortcuts need, so that those read no node. From the highest
/// bit down:
///
/// ```text
/// | 8 bits  | the offset                                      |
/// | 1 bit   | whether it is total: has a value for every deal |
/// | 7 bits  | the node's greatest value                       |
/// | 48 bits | the node                                        |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Edge(u64);

/// An edge as a solve keeps it between steps, with an id that a garbage collection can change.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Root {
    pub node: NodeId,
    /// The edge's marks, in the high half. The low half is not read.
    marks: u32,
}

impl Root {
    pub fn edge(self) -> Edge {
        Edge::new(self.node, u64::from(self.marks >> 16))
    }
}

/// The caches of these operations. [`Combine`] has the narrow one to itself, so that its many cheap
/// answers do not push out the costly ones. An answer is an id and its marks.
pub const CACHE: CacheShape = CacheShape {
    name: "tricks",
    detail_bits: 8,
    extra: Extra::Bits(16),
    ..CacheShape::UNUSED
};

/// The key of a request whose first operand has no offset.
#[inline(always)]
pub fn key(opcode: Opcode, f: NodeId, g: Edge) -> Key {
    Key::binary(opcode, f, g.node()).with_detail(g.offset() as u8)
}

impl Edge {
    pub const NONE: Edge = Edge(0);
    pub const END: Edge = Edge(TOTAL | 1);

    #[inline(always)]
    fn new(node: NodeId, marks: u64) -> Edge {
        Edge(marks << MARKS_SHIFT | node.get())
    }

    #[inline(always)]
    pub fn node(self) -> NodeId {
        NodeId::new(self.0 & NODE)
    }

    #[inline(always)]
    fn marks(self) -> u64 {
        self.0 >> MARKS_SHIFT
    }

    pub fn root(self) -> Root {
        Root {
            node: self.node(),
            marks: (self.marks() as u32) << 16,
        }
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self == Edge::NONE
    }

    #[inline(always)]
    pub fn offset(self) -> i8 {
        (self.0 >> 56) as i8
    }

    #[inline(always)]
    #[must_use]
    pub fn plus(self, tricks: i8) -> Edge {
        let raised = self.0.wrapping_add((tricks as u64) << 56);
        Edge(pick(self.is_none(), 0, raised))
    }

    #[inline(always)]
    fn most(self) -> i8 {
        self.offset() + (self.marks() & 0x7f) as i8
    }

    #[inline(always)]
    pub fn is_total(self) -> bool {
        self.0 & TOTAL != 0
    }

    /// Whether it has a value for every deal, none of them below any of `other`'s.
    #[inline(always)]
    pub fn is_above(self, other: Edge) -> bool {
        self.is_total() & (self.offset() >= other.most())
    }

    /// The functions after each owner's card.
    #[inline(always)]
    pub fn branches(self, manager: &Manager<3>) -> [Edge; 2] {
        let [follower, leader, marks] = manager.words(self.node());
        [self.child(follower, marks), self.child(leader, marks >> 16)]
    }

    #[inline(always)]
    fn child(self, node: u64, marks: u64) -> Edge {
        let child = Edge::new(NodeId::new(node), marks).0;
        // A mask, since a branch on these conditions would be unpredictable.
        let mask = u64::from((node != 0) & !self.node().is_constant(CONSTANTS)).wrapping_neg();
        Edge(child.wrapping_add(self.0 & OFFSET) & mask)
    }

    /// The words of the node with these branches, and the edge to it, which has no id yet.
    #[inline(always)]
    fn join([follower, leader]: [Edge; 2], is_total: bool) -> ([u64; 3], Edge) {
        let least = |edge: Edge| pick(edge.is_none(), i8::MAX, edge.offset());
        let offset = least(follower).min(least(leader));
        let follower = follower.plus(-offset);
        let leader = leader.plus(-offset);
        let most = follower.most().max(leader.most());
        let marks = u16::from_le_bytes([most as u8, offset as u8]);
        let words = [
            follower.node().get(),
            leader.node().get(),
            follower.marks() | leader.marks() << 16,
        ];
        let edge = u64::from(marks) << MARKS_SHIFT | (TOTAL * u64::from(is_total));
        (words, Edge(edge))
    }
}

impl From<Edge> for Cached {
    #[inline(always)]
    fn from(edge: Edge) -> Cached {
        Cached {
            node: edge.node(),
            extra: edge.marks(),
        }
    }
}

impl From<Cached> for Edge {
    #[inline(always)]
    fn from(cached: Cached) -> Edge {
        Edge::new(cached.node, cached.extra)
    }
}

/// A function that is to be made from its branches.
pub struct Wanted {
    /// Its index among the answers.
    pub place: usize,
    pub branches: [Edge; 2],
    /// Whether it has a value for every deal. That takes a total branch for each player who has a
    /// card to come.
    pub is_total: bool,
}

/// Makes each wanted function, and puts the edge to it in its place in `answers`.
#[inline(always)]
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
        is_total,
    } in wanted
    {
        if branches == [Edge::NONE; 2] {
            answers[place] = Edge::NONE;
            continue;
        }
        let (node, edge) = Edge::join(branches, is_total);
        answers[place] = edge;
        nodes.push(node);
        places.push(place);
    }
    manager.make(&nodes, |made, id| answers[places[made]].0 |= id.get())
}

/// The function that is `f` after a card of the leader's, and has no value after one of the
/// follower's.
pub fn after_a_leader(manager: &Manager<3>, f: Edge) -> Result<Edge, Halt> {
    let mut answer = [Edge::NONE];
    let wanted = Wanted {
        place: 0,
        branches: [Edge::NONE, f],
        is_total: false,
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
    const WIDE: bool = false;
    const GRAIN: usize = 16;
    edges_are_answers!();

    #[inline(always)]
    fn triage(&self, [f, g]: [Edge; 2]) -> Triage<Edge, [Edge; 2], i8> {
        // As signed numbers, edges are in the order of their offsets.
        let low = Edge((f.0 as i64).min(g.0 as i64) as u64);
        let high = Edge((f.0 as i64).max(g.0 as i64) as u64);
        let kept = if MAX { high } else { low };
        let is_clear =
            (low.node() == high.node()) | ((low.most() <= high.offset()) & kept.is_total());
        let known = pick(f.is_none() | g.is_none(), Edge(f.0 | g.0), kept);
        let lowered = [low, high].map(|edge| Edge(edge.0.wrapping_sub(low.0 & OFFSET)));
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
        key(opcode, f.node(), g)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, [f, g]: [Edge; 2]) {
        manager.prefetch(f.node());
        manager.prefetch(g.node());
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
            let [follower, leader] = results[place];
            let [followers, leaders] = &children[place];
            let is_first = (follower == followers[0]) & (leader == leaders[0]);
            let is_second = (follower == followers[1]) & (leader == leaders[1]);
            *answer = pick(is_second, operands[1], operands[0]);
            fresh.push_if(!(is_first | is_second), place);
        }
        // Where one player has no card to come there is one deal, so the operands are total.
        let wanted = fresh.iter().map(|&place| {
            let [f, g] = requests[place];
            let branches @ [follower, leader] = results[place];
            Wanted {
                place,
                branches,
                is_total: f.is_total() | g.is_total() | (follower.is_total() & leader.is_total()),
            }
        });
        make(manager, wanted, answers)
    }
}

/// The negation of a function, on the deal with the hands swapped.
pub struct Swap;

impl Operation<3> for Swap {
    type Request = Edge;
    const WIDE: bool = true;
    const GRAIN: usize = 32;
    edges_are_answers!();

    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.node().is_constant(CONSTANTS) {
            Triage::Known(f.plus(-f.offset()).plus(-f.offset()))
        } else {
            Triage::Ask(f.plus(-f.offset()), -f.offset())
        }
    }

    fn key(&self, f: Edge) -> Key {
        key(SWAP, Edge::NONE.node(), f)
    }

    fn prefetch(&self, manager: &Manager<3>, f: Edge) {
        manager.prefetch(f.node());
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
            is_total: f.is_total(),
        };
        make(manager, requests.iter().enumerate().map(swapped), answers)
    }
}
