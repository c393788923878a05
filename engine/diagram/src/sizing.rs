//! Divides a memory budget between the nodes and the caches, and estimates what a solve needs.

use foregone_core::{
    job::{Job, Plan},
    rules::{Error, Result},
};

use super::{
    cache::{CacheShape, CacheSize, OperationCache},
    live::LiveNodes,
    node::{MOST_ID_BITS, Numbering},
    node_array::stored_words,
    settings::Tuning,
    unique::index_bytes,
};

const FEWEST_NODES: usize = 1 << 12;
/// The share of a tight budget that goes to the nodes and their index, while the live ones leave
/// room, and the most that ever does. The caches get the rest.
const FAIR_SHARE: f64 = 0.53;
const GREATEST_SHARE: f64 = 0.9;

/// What the nodes and caches of a solve look like.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many of a node's words are branches.
    pub branches: usize,
    /// How many of the lowest ids are constants.
    pub constants: u32,
    /// A first capacity. The unique table grows past it, at some cost in time.
    pub expected_nodes: f64,
    /// The most bytes of the solve plan's own state.
    pub state_bytes: u64,
    /// The operation cache of joins, and of other operations whose answer is one id.
    pub narrow: CacheShape,
    /// The operation cache for answers that are wider, or that cost far more to compute again.
    pub wide: CacheShape,
}

/// The capacity of a manager's unique table, and the sizes of its narrow and wide caches.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub nodes: usize,
    pub caches: [CacheSize; 2],
}

impl Sizes {
    pub fn cache_bytes(&self) -> f64 {
        self.caches[0].bytes() + self.caches[1].bytes()
    }
}

/// The memory of one solve, and what it is to hold.
pub struct Budget {
    pub shape: Shape,
    /// The words in a node.
    words: usize,
    pub tuning: Tuning,
    /// The bytes for the nodes, their index and the caches.
    pub bytes: f64,
}

impl Budget {
    pub fn new(shape: Shape, words: usize, job: &Job) -> Result<Budget> {
        Ok(Budget {
            shape,
            words,
            tuning: Tuning::of(job)?,
            bytes: job.usable_memory().saturating_sub(shape.state_bytes) as f64,
        })
    }

    pub fn numbering(&self) -> Numbering {
        Numbering {
            constants: self.shape.constants,
            gap: self.tuning.gap,
        }
    }

    /// The bytes of a node, with its share of the index and of a collection's marks.
    fn node_bytes(&self, id_bits: u32) -> f64 {
        let words = stored_words(self.words, id_bits);
        4.0 * words as f64 + index_bytes(id_bits) + LiveNodes::BYTES_PER_NODE
    }

    /// The bytes of a unique table of this capacity.
    fn table_bytes(&self, nodes: usize) -> f64 {
        nodes as f64 * self.node_bytes(self.numbering().bits(nodes))
    }

    /// The capacity of the largest unique table in so many bytes.
    fn capacity_in(&self, bytes: f64) -> usize {
        let with_bits = |bits: u32| {
            let ids = ((1u64 << bits) - 1).saturating_sub(self.tuning.gap);
            ((bytes / self.node_bytes(bits)) as u64).min(ids) as usize
        };
        (1..=MOST_ID_BITS).map(with_bits).max().unwrap_or(0)
    }

    /// The sizes for this capacity, with memory to spare.
    fn ample(&self, nodes: usize) -> Sizes {
        let caches = [self.shape.narrow, self.shape.wide].map(|cache| {
            let slots = nodes as f64 * cache.per_node * self.tuning.cache;
            CacheSize::with_slots(cache.widths(self.numbering().bits(nodes)), slots)
        });
        Sizes { nodes, caches }
    }

    /// Empty caches of these sizes.
    pub fn caches(&self, sizes: Sizes) -> Result<[OperationCache; 2]> {
        Ok([
            OperationCache::new(self.shape.narrow, sizes.caches[0])?,
            OperationCache::new(self.shape.wide, sizes.caches[1])?,
        ])
    }

    /// Sizes as near to `wanted` nodes as the budget allows, of which `live` exist. The caches
    /// shrink first. `None`: there is no room to work in.
    pub fn sizes(&self, wanted: f64, live: usize) -> Option<Sizes> {
        let needed = room_to_work(live);
        let most = self.capacity_in(GREATEST_SHARE * self.bytes);
        let fair = self.capacity_in(FAIR_SHARE * self.bytes).max(2 * live);
        let nodes = (wanted as usize).min(fair).max(needed).min(most);
        if nodes < needed {
            return None;
        }
        let mut sizes = self.ample(nodes);
        let spare = self.bytes - self.table_bytes(nodes);
        let scale = spare / sizes.cache_bytes();
        if scale < 1.0 {
            let [narrow, wide] = sizes.caches;
            // Measured on Hex: joins suffer more from a small cache than subgames do.
            let has_joins = self.shape.narrow.per_node > 0.0;
            let wide = wide.scaled(if has_joins { scale.powf(1.4) } else { scale });
            sizes.caches = [narrow.scaled((spare - wide.bytes()) / narrow.bytes()), wide];
        }
        Some(sizes)
    }
}

/// The least capacity for so many live nodes. With less, nearly all the time would go in
/// collecting garbage.
pub fn room_to_work(live: usize) -> usize {
    live.saturating_add(live / 4).max(FEWEST_NODES)
}

/// The speed of so many threads, against one.
///
/// It is a model, past two threads: Amdahl's law, with the serial share that
/// `docs/performance.md` gives, and a loss to sharing the memory that grows with each doubling.
fn speedup(threads: usize) -> f64 {
    const UNSHARED: f64 = 0.005;
    let threads = threads as f64;
    1.0 / (UNSHARED + (1.0 - UNSHARED) / threads.powf(0.9))
}

impl Shape {
    /// Checks that the state fits in the job's memory. A plan that lists its steps before the
    /// manager is made calls this first.
    pub(super) fn check_state_fits(&self, job: &Job) -> Result<()> {
        if self.state_bytes > job.usable_memory() {
            return Err(job.out_of_memory("the diagram"));
        }
        Ok(())
    }

    /// The estimate for a solve whose table keeps `kept` nodes of so many words, and which takes
    /// `seconds` on one thread with memory to spare. It refuses a solve that needs more ids than
    /// there are.
    pub fn plan(&self, words: usize, kept: f64, seconds: f64, job: &Job) -> Result<Plan> {
        /// The most nodes that are live at once, for each that the table keeps.
        const LIVE_PER_KEPT: f64 = 1.2;

        let budget = Budget::new(*self, words, job)?;
        let most = budget.capacity_in(f64::MAX);
        let least = room_to_work((LIVE_PER_KEPT * kept) as usize);
        if least > most {
            return Err(Error::Refused(format!(
                "a diagram has at most {most:.1e} nodes, and this one would keep about {kept:.1e}"
            )));
        }
        let fixed = (job.overhead() + self.state_bytes) as f64;
        let least_memory = fixed + budget.table_bytes(least) / GREATEST_SHARE;
        let sizes = budget.ample((self.expected_nodes as usize).clamp(least, most));
        let ample = fixed + budget.table_bytes(sizes.nodes) + sizes.cache_bytes();
        let memory = ample.min(job.memory() as f64).max(least_memory);
        // Measured on Hex and bridge: the time grows about as fast as the memory shrinks.
        let slowdown = (ample / memory).max(1.0);
        let edge_bits = budget.numbering().bits(kept as usize) as usize;
        let node_bits = self.branches * edge_bits + 32 * (words - self.branches);
        Ok(Plan {
            memory,
            least_memory,
            disk: kept * node_bits as f64 / 8.0,
            seconds: seconds * slowdown / speedup(job.threads()),
            rough: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Extra;

    fn budget(bytes: u64) -> Budget {
        let shape = Shape {
            branches: 3,
            constants: 2,
            expected_nodes: 0.0,
            state_bytes: 0,
            narrow: CacheShape::for_joins(4.0),
            wide: CacheShape {
                per_node: 0.7,
                detail_bits: 6,
                extra: Extra::Id,
                ..CacheShape::UNUSED
            },
        };
        Budget {
            bytes: bytes as f64,
            ..Budget::new(shape, 3, &Job::new(Some(1)).unwrap()).unwrap()
        }
    }

    /// No width of id makes the caches crowd out the nodes.
    #[test]
    fn every_budget_is_kept_and_used() {
        for power in 20..=45 {
            let budget = budget(3 << power >> 1);
            let sizes = budget.sizes(f64::MAX, 2).unwrap();
            let used = budget.table_bytes(sizes.nodes) + sizes.cache_bytes();
            assert!((0.99..=1.001).contains(&(used / budget.bytes)), "2^{power}");
            assert!(sizes.nodes as f64 > budget.bytes / 80.0, "2^{power}");
        }
        let largest = budget(1 << 50).sizes(f64::MAX, 2).unwrap();
        assert_eq!(largest.nodes, (1 << 40) - 1);
    }
}
