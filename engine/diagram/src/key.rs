//! The keys and answers of operations, as the caches take them.
//!
//! A cache knows which parts of these are ids. So it can choose their width, and renumber them in a
//! garbage collection.

use super::node::NodeId;

/// Tells apart the operations that share a cache.
///
/// In the narrow cache, the codes from 3 to 6 are free for a game's own operations. In the wide
/// cache, all are. A code helps to pick the cache slot, so changing one changes the work counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(u8);

impl Opcode {
    /// A game's own pointwise minimum, in the wide cache.
    pub const MIN: Opcode = Opcode::new(0);
    /// A game's own pointwise maximum, in the wide cache.
    pub const MAX: Opcode = Opcode::new(1);

    /// The opcode with this number.
    ///
    /// # Panics
    /// If the number is above 6. In a `const`, that is an error at compile time.
    pub const fn new(number: u8) -> Opcode {
        assert!(number < 7, "an opcode is at most 6");
        // It is never 0, which marks an empty entry.
        Opcode(number + 1)
    }
}

/// What a request is known by in its cache. No two requests may have the same.
///
/// ```text
/// code   | detail | 1 bit: `first` is a parameter | 3 bits: opcode + 1 |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(super) code: u64,
    /// The first operand, or the parameter.
    pub(super) first: u64,
    pub(super) last: NodeId,
}

const IS_UNARY: u64 = 1 << 3;
/// The bits of a code without its detail.
pub(super) const CODE_BITS: u32 = 4;

impl Key {
    /// The key of an operation on two functions.
    #[inline(always)]
    pub fn binary(opcode: Opcode, f: NodeId, g: NodeId) -> Key {
        Key {
            code: opcode.0.into(),
            first: f.get(),
            last: g,
        }
    }

    /// The key of an operation on one function. `parameter` must fit in 12 bits, or in
    /// [`CacheShape::parameter_bits`](super::CacheShape::parameter_bits).
    #[inline(always)]
    pub fn unary(opcode: Opcode, parameter: u32, f: NodeId) -> Key {
        Key {
            code: u64::from(opcode.0) | IS_UNARY,
            first: parameter.into(),
            last: f,
        }
    }

    /// Adds a number that the answer also depends on, such as an offset or a depth. It must fit in
    /// [`CacheShape::detail_bits`](super::CacheShape::detail_bits).
    #[inline(always)]
    #[must_use]
    pub fn with_detail(self, detail: u8) -> Key {
        Key {
            code: self.code | u64::from(detail) << CODE_BITS,
            ..self
        }
    }

    /// The same key under new ids, if its operands have them.
    #[inline]
    pub(super) fn renumbered(
        self,
        mut new_id: impl FnMut(NodeId) -> Option<NodeId>,
    ) -> Option<Key> {
        let last = new_id(self.last)?;
        let first = if self.code & IS_UNARY == 0 {
            new_id(NodeId::new(self.first))?.get()
        } else {
            self.first
        };
        Some(Key {
            first,
            last,
            ..self
        })
    }
}

/// An answer as its cache stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cached {
    /// A function.
    pub node: NodeId,
    /// What the cache's [`Extra`] says, or 0.
    pub extra: u64,
}

impl From<NodeId> for Cached {
    #[inline(always)]
    fn from(node: NodeId) -> Cached {
        Cached { node, extra: 0 }
    }
}

impl From<Cached> for NodeId {
    #[inline(always)]
    fn from(cached: Cached) -> NodeId {
        cached.node
    }
}

/// Two ids need a cache with [`Extra::Id`].
impl From<[NodeId; 2]> for Cached {
    #[inline(always)]
    fn from([node, second]: [NodeId; 2]) -> Cached {
        let extra = second.get();
        Cached { node, extra }
    }
}

impl From<Cached> for [NodeId; 2] {
    #[inline(always)]
    fn from(cached: Cached) -> [NodeId; 2] {
        [cached.node, NodeId::new(cached.extra)]
    }
}

/// What the answers in a cache hold beside one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// So many bits that are not an id, at most 40.
    Bits(u32),
    /// A second id.
    Id,
}
