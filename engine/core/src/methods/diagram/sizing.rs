//! Divides a memory budget between the nodes and the caches.

use super::{cache::fewest_slots, unique::SLOTS_PER_NODE};
use crate::job::{Job, OVERHEAD_BYTES, Plan};

const FEWEST_NODES: usize = 1 << 12;
/// Ids are 32 bits wide, and the index keeps a bit for its tag.
const MOST_NODES: usize = (1 << 31) - 1;

/// What a solve plan's nodes and caches look like.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many of a node's words are branches.
    pub branches: usize,
    /// How many of the lowest ids are constants.
    pub constants: u32,
    /// A first capacity. The store grows past it, at the price of emptying the caches.
    pub expected_nodes: f64,
    /// The most bytes of the solve plan's own state.
    pub state_bytes: u64,
    pub narrow: CacheShape,
    pub wide: CacheShape,
}

#[derive(Clone, Copy)]
pub struct CacheShape {
    /// Entries for each node of capacity, memory allowing.
    pub per_node: f64,
    /// The widest key and answer, from the width of an id.
    pub bits: fn(u32) -> (u32, u32),
}

impl CacheShape {
    pub const UNUSED: CacheShape = CacheShape {
        per_node: 0.0,
        bits: |_| (0, 0),
    };
}

/// The sizes of a manager.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub nodes: usize,
    pub narrow: usize,
    pub wide: usize,
}

/// The width of an id in a store of this capacity.
pub fn id_bits(capacity: usize) -> u32 {
    capacity.ilog2() + 1
}

fn node_bytes(words: usize) -> f64 {
    4.0 * (words as f64 + SLOTS_PER_NODE)
}

impl Shape {
    fn cache_bytes_per_node(&self) -> f64 {
        8.0 * self.narrow.per_node + 16.0 * self.wide.per_node
    }

    /// Sizes as near to `wanted` nodes as the budget allows, for nodes of so many words, of which `live` exist.
    /// The caches shrink first. `None`: there is no room to work in.
    pub(super) fn sizes(&self, words: usize, wanted: f64, live: usize, job: &Job) -> Option<Sizes> {
        let budget = job.usable_memory().saturating_sub(self.state_bytes) as f64;
        // With less room than this, nearly all the time would go in collecting garbage.
        let needed = (live + live / 4).max(FEWEST_NODES);
        // Collecting holds the old nodes and their copies at once.
        let most = ((budget / (8.0 * words as f64 + 1.0)) as usize).min(MOST_NODES);
        let fair = (budget * 0.45 / node_bytes(words)) as usize;
        let mut nodes = (wanted as usize)
            .min(fair.max(2 * live))
            .max(needed)
            .min(most);
        while nodes >= needed {
            let spare = budget - nodes as f64 * node_bytes(words);
            let scale = (spare / (nodes as f64 * self.cache_bytes_per_node())).min(1.0);
            let slots = |cache: CacheShape, words: u32| {
                let (key_bits, answer_bits) = (cache.bits)(id_bits(nodes));
                (nodes as f64 * cache.per_node * scale).max(fewest_slots(
                    words,
                    key_bits,
                    answer_bits,
                ) as f64)
            };
            let (narrow, wide) = (slots(self.narrow, 1), slots(self.wide, 2));
            if 8.0 * narrow + 16.0 * wide <= spare + 8192.0 {
                return Some(Sizes {
                    nodes,
                    narrow: narrow as usize,
                    wide: wide as usize,
                });
            }
            // A cache is at its floor, which narrower ids will lower.
            nodes = (1 << nodes.ilog2()) - 1;
        }
        None
    }

    /// The plan of a solve that keeps `kept` nodes of so many words, and takes so long on one thread with room to spare.
    pub fn plan(&self, words: usize, kept: f64, seconds: f64, job: &Job) -> Plan {
        let fixed = (OVERHEAD_BYTES + self.state_bytes) as f64;
        let roomy = fixed + self.expected_nodes * (node_bytes(words) + self.cache_bytes_per_node());
        let least_memory = fixed + kept * 2.0 * (8.0 * words as f64 + 1.0);
        let memory = roomy.min(job.memory() as f64).max(least_memory);
        // Measured on Hex and bridge: the time grows a little more slowly than the memory shrinks.
        let seconds =
            seconds * (roomy / memory).max(1.0).powf(0.6) / (job.threads() as f64).powf(0.9);
        Plan {
            memory,
            least_memory,
            disk: kept * 4.0 * words as f64,
            seconds,
            rough: false,
        }
    }
}
