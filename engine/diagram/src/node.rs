//! The ids of nodes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most bits in an id.
pub const MOST_ID_BITS: u32 = 40;

/// The number of a node in its diagram. It stands for the function that the node computes.
///
/// The lowest ids are the constant functions, and a node's children have lower ids than it has.
/// Within one [`Manager`](super::Manager), two functions are equal exactly if their ids are.
///
/// An id is below 2^40. Nodes, caches and files store it in as few bits as their job needs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[repr(transparent)]
#[serde(transparent)]
pub struct NodeId(u64);

impl NodeId {
    /// The id with this number. Use it for ids that were packed into a word.
    #[inline(always)]
    pub const fn new(number: u64) -> NodeId {
        NodeId(number)
    }

    /// The id of the constant with this number.
    #[inline(always)]
    pub const fn constant(number: u32) -> NodeId {
        NodeId(number as u64)
    }

    /// Its number.
    #[inline(always)]
    pub const fn get(self) -> u64 {
        self.0
    }

    /// Whether it is one of a diagram's `constants`.
    #[inline(always)]
    pub const fn is_constant(self, constants: u32) -> bool {
        self.0 < constants as u64
    }

    /// The number of a constant, as an index into an array.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<NodeId> for u64 {
    #[inline(always)]
    fn from(id: NodeId) -> u64 {
        id.0
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// How the places in an array of nodes map to ids.
///
/// As a rule the two are the same. A gap after the constants gives a small diagram the ids of a
/// huge one, so that everything that handles wide ids can be tried on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numbering {
    pub constants: u32,
    /// How many ids are skipped after the constants.
    pub gap: u64,
}

impl Numbering {
    /// The gap that makes ids 40 bits wide. It ends just before a carry through 38 bits, so
    /// that no byte is the same in all ids.
    pub const WIDEST_GAP: u64 = (3 << 38) - 256;

    /// The id of the node at this place.
    #[inline(always)]
    pub fn id(self, place: usize) -> NodeId {
        let place = place as u64;
        let is_constant = place < u64::from(self.constants);
        NodeId(if is_constant { place } else { place + self.gap })
    }

    /// The place of a node. An id inside the gap gives a place that is not its own.
    #[inline(always)]
    pub fn place(self, id: NodeId) -> usize {
        let is_constant = id.is_constant(self.constants);
        std::hint::select_unpredictable(is_constant, id.0, id.0.wrapping_sub(self.gap)) as usize
    }

    /// Whether this is the id of one of the first `count` nodes.
    pub fn has(self, id: NodeId, count: usize) -> bool {
        let place = self.place(id);
        place < count && self.id(place) == id
    }

    /// The bits that hold any id of so many nodes, or one more than it.
    pub fn bits(self, count: usize) -> u32 {
        (count as u64 + self.gap).max(1).ilog2() + 1
    }
}
