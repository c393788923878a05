//! The ids of nodes, and the codes of operations.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The index of a node in its diagram. It stands for the function that the node computes.
///
/// The lowest ids are the constant functions, and a node's children have lower ids than it has.
/// Within one [`Manager`](super::Manager), two functions are equal exactly if their ids are.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[repr(transparent)]
#[serde(transparent)]
pub struct NodeId(u32);

impl NodeId {
    /// The id with this number. Use it for constants, and for ids that were packed into a word.
    #[inline(always)]
    pub const fn new(number: u32) -> NodeId {
        NodeId(number)
    }

    /// Its number.
    #[inline(always)]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Its number, as an index into an array.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<NodeId> for u32 {
    #[inline(always)]
    fn from(id: NodeId) -> u32 {
        id.0
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Three bits of a cache key, which tell apart the operations that share a cache.
///
/// In the narrow cache, the codes from 3 to 7 are free for a game's own operations. In the wide
/// cache, all are. A code helps to pick the cache slot, so changing one changes the work counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(u8);

impl Opcode {
    /// A game's own pointwise minimum, in the wide cache.
    pub const MIN: Opcode = Opcode(0);
    /// A game's own pointwise maximum, in the wide cache.
    pub const MAX: Opcode = Opcode(1);

    /// The opcode with this number.
    ///
    /// # Panics
    /// If the number is above 7. In a `const`, that is an error at compile time.
    pub const fn new(number: u8) -> Opcode {
        assert!(number < 8, "an opcode has three bits");
        Opcode(number)
    }

    /// Its number.
    #[inline(always)]
    pub const fn get(self) -> u8 {
        self.0
    }
}

/// The key of an entry in the narrow cache, for ids of `id_bits` bits.
///
/// ```text
/// key   | parameter | 3 bits: opcode | operand |
/// ```
///
/// `parameter` is a second operand or any other number. The whole key must be no wider than the
/// [`CacheShape`](super::CacheShape) says.
#[inline(always)]
pub fn key(parameter: u32, opcode: Opcode, operand: NodeId, id_bits: u32) -> u128 {
    let high = u64::from(parameter) << 3 | u64::from(opcode.0);
    u128::from(high) << (id_bits % 64) | u128::from(operand.0)
}
