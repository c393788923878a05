//! Divides a memory budget between the nodes and the caches.

use foregone_core::job::{Job, OVERHEAD_BYTES, Plan};

use super::{cache::fewest_slots, unique::SLOTS_PER_NODE};

const FEWEST_NODES: usize = 1 << 12;
/// Ids are 32 bits wide, and the index keeps a bit for its tag.
const MOST_NODES: usize = (1 << 31) - 1;
/// The bytes of an entry in each cache.
const NARROW_BYTES: f64 = 8.0;
const WIDE_BYTES: f64 = 16.0;

/// What the nodes and caches of a solve look like.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many of a node's words are branches.
    pub branches: usize,
    /// How many of the lowest ids are constants.
    pub constants: u32,
    /// A first capacity. The unique table grows past it, at the price of emptying the caches.
    pub expected_nodes: f64,
    /// The most bytes of the solve plan's own state.
    pub state_bytes: u64,
    /// The operation cache whose entries have one word.
    pub narrow: CacheShape,
    /// The operation cache whose entries have two words.
    pub wide: CacheShape,
}

/// What one operation cache looks like.
#[derive(Clone, Copy)]
pub struct CacheShape {
    /// Entries for each node of capacity, memory allowing.
    pub per_node: f64,
    /// The bits of the widest key and of the widest answer, from the bits of an id.
    pub bits: fn(u32) -> (u32, u32),
}

impl CacheShape {
    /// A cache that no operation uses.
    pub const UNUSED: CacheShape = CacheShape {
        per_node: 0.0,
        bits: |_| (0, 0),
    };

    /// A cache for keys of two ids and an opcode, as those of [`Join`](super::Join) are, with so
    /// many entries for each node.
    pub const fn for_joins(per_node: f64) -> CacheShape {
        CacheShape {
            per_node,
            bits: |id| (2 * id + 3, id),
        }
    }

    /// The slots for so many nodes, with entries of `words` words, when the caches get the share
    /// `scale` of what they would like.
    fn slots(&self, words: u32, nodes: usize, scale: f64) -> f64 {
        let (key_bits, answer_bits) = (self.bits)(id_bits(nodes));
        let fewest = fewest_slots(words, key_bits, answer_bits) as f64;
        (nodes as f64 * self.per_node * scale).max(fewest)
    }
}

/// The capacity of a manager's unique table, and the slots of its caches.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub nodes: usize,
    pub narrow: usize,
    pub wide: usize,
}

/// The bits of an id in a unique table of this capacity.
pub fn id_bits(capacity: usize) -> u32 {
    capacity.ilog2() + 1
}

/// The bytes of a node and its share of the index.
fn node_bytes(words: usize) -> f64 {
    4.0 * (words as f64 + SLOTS_PER_NODE)
}

/// The bytes for each node during garbage collection, which holds it, its copy and its mark.
fn collection_bytes(words: usize) -> f64 {
    8.0 * words as f64 + 1.0
}

impl Shape {
    fn cache_bytes_per_node(&self) -> f64 {
        NARROW_BYTES * self.narrow.per_node + WIDE_BYTES * self.wide.per_node
    }

    /// Sizes as near to `wanted` nodes as the budget allows, for nodes of so many words, of which
    /// `live` exist. The caches shrink first. `None`: there is no room to work in.
    pub(super) fn sizes(&self, words: usize, wanted: f64, live: usize, job: &Job) -> Option<Sizes> {
        let budget = job.usable_memory().saturating_sub(self.state_bytes) as f64;
        // With less room than this, nearly all the time would go in collecting garbage.
        let needed = (live + live / 4).max(FEWEST_NODES);
        let most = ((budget / collection_bytes(words)) as usize).min(MOST_NODES);
        let fair_share = (budget * 0.45 / node_bytes(words)) as usize;
        let mut nodes = (wanted as usize)
            .min(fair_share.max(2 * live))
            .max(needed)
            .min(most);
        while nodes >= needed {
            let spare = budget - nodes as f64 * node_bytes(words);
            let scale = (spare / (nodes as f64 * self.cache_bytes_per_node())).min(1.0);
            let narrow = self.narrow.slots(1, nodes, scale);
            let wide = self.wide.slots(2, nodes, scale);
            if NARROW_BYTES * narrow + WIDE_BYTES * wide <= spare + 8192.0 {
                return Some(Sizes {
                    nodes,
                    narrow: narrow as usize,
                    wide: wide as usize,
                });
            }
            // A cache is at its smallest size, which narrower ids will lower.
            nodes = (1 << nodes.ilog2()) - 1;
        }
        None
    }

    /// The estimate for a solve whose table keeps `kept` nodes of so many words, and which takes
    /// `seconds` on one thread with memory to spare.
    pub fn plan(&self, words: usize, kept: f64, seconds: f64, job: &Job) -> Plan {
        let fixed = (OVERHEAD_BYTES + self.state_bytes) as f64;
        let ample = fixed + self.expected_nodes * (node_bytes(words) + self.cache_bytes_per_node());
        let least_memory = fixed + kept * 2.0 * collection_bytes(words);
        let memory = ample.min(job.memory() as f64).max(least_memory);
        // Measured on Hex and bridge: the time grows a little more slowly than the memory shrinks.
        let slowdown = (ample / memory).max(1.0).powf(0.6);
        let speedup = (job.threads() as f64).powf(0.9);
        Plan {
            memory,
            least_memory,
            disk: kept * 4.0 * words as f64,
            seconds: seconds * slowdown / speedup,
            rough: false,
        }
    }
}
