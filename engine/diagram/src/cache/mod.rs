//! The operation cache (the "computed table" of a BDD package). It may forget, but is never wrong:
//! every entry holds its whole key.
//!
//! An entry is as narrow as the job allows: one word, two, or four. The first two forms take no
//! lock. The last holds any key and answer in a cache of any size.

mod locked;
mod striped;

use std::ops::Range;

use foregone_core::{job::Job, rules::Result};

use super::{
    key::{CODE_BITS, Cached, Extra, Key},
    node::NodeId,
};
use locked::Locked;
use striped::Striped;

/// The slots that one task of a garbage collection goes through.
const SLOTS_PER_TASK: usize = 1 << 14;

/// What one operation cache looks like.
#[derive(Clone, Copy)]
pub struct CacheShape {
    /// What it holds, for the report of a job's usage.
    pub name: &'static str,
    /// Entries for each node of capacity, memory allowing.
    pub per_node: f64,
    /// The bits of the widest parameter of [`Key::unary`], if that is over 12.
    pub parameter_bits: u32,
    /// The bits of the widest detail of [`Key::with_detail`].
    pub detail_bits: u32,
    /// What an answer holds beside one id.
    pub extra: Extra,
}

impl CacheShape {
    /// A cache that no operation uses.
    pub const UNUSED: CacheShape = CacheShape::for_joins(0.0);

    /// A cache with so many entries for each node, whose keys have no detail and whose answers are
    /// ids, as those of [`Join`](super::Join) are.
    pub const fn for_joins(per_node: f64) -> CacheShape {
        CacheShape {
            name: "joins",
            per_node,
            parameter_bits: 0,
            detail_bits: 0,
            extra: Extra::Bits(0),
        }
    }

    /// The widths of its fields, with ids of so many bits.
    pub(super) fn widths(&self, id_bits: u32) -> Widths {
        Widths {
            code: CODE_BITS + self.detail_bits,
            first: id_bits.max(self.parameter_bits),
            id: id_bits,
            extra: match self.extra {
                Extra::Bits(bits) => bits,
                Extra::Id => id_bits,
            },
        }
    }
}

/// The bits in each field of a key and of an answer.
///
/// ```text
/// key      | code | first | id |
/// answer   | extra | id |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Widths {
    code: u32,
    first: u32,
    id: u32,
    extra: u32,
}

#[inline(always)]
fn mask(bits: u32) -> u64 {
    (1 << (bits % 64)) - 1
}

impl Widths {
    /// A key without its last id.
    #[inline(always)]
    fn head(self, key: Key) -> u64 {
        debug_assert!(
            key.code >> self.code == 0 && key.first >> self.first == 0,
            "the key is wider than its cache's shape says"
        );
        key.code << (self.first % 64) | key.first
    }

    /// The key with these bits.
    #[inline]
    fn key(self, bits: u128) -> Key {
        let head = (bits >> self.id) as u64;
        Key {
            code: head >> self.first,
            first: head & mask(self.first),
            last: NodeId::new(bits as u64 & mask(self.id)),
        }
    }
}

/// A direct-mapped cache in one of the forms.
pub trait Cache: Sync {
    /// A key and its slot.
    type Probe: Copy;

    /// Finds a key's slot.
    fn probe(&self, key: Key) -> Self::Probe;

    fn slot(probe: Self::Probe) -> usize;

    /// Whether the two stand for the same key. It does not branch, as `==` would.
    fn is_same(one: Self::Probe, other: Self::Probe) -> bool;

    /// Starts to load a slot into the processor's cache.
    fn prefetch(&self, slot: usize);

    /// Whether the key is here, and its answer if so. This is no `Option`, so that the caller need
    /// not branch.
    fn get(&self, probe: Self::Probe) -> (bool, Cached);

    /// Stores an answer, in place of whatever its slot held.
    fn put(&self, probe: Self::Probe, answer: Cached);

    /// Starts a new epoch. Entries of the old one are no longer found by their keys.
    fn retire(&mut self);

    /// The entry of the old epoch in a slot, if it has one.
    fn retired(&self, slot: usize) -> Option<(Key, Cached)>;

    /// Empties a slot of whatever it holds from the old epoch.
    fn drop_retired(&self, slot: usize);
}

/// The form and the size of a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheSize {
    widths: Widths,
    /// The words in an entry.
    pub words: usize,
    pub slots: usize,
}

impl CacheSize {
    const FEWEST_SLOTS: usize = 256;

    /// The narrowest form that holds these keys and answers, given the slots that each form gets.
    fn narrowest(widths: Widths, slots_for: impl Fn(usize) -> f64) -> CacheSize {
        let size = |words| CacheSize {
            widths,
            words,
            slots: (slots_for(words) as usize).max(CacheSize::FEWEST_SLOTS),
        };
        let fits = |size: &CacheSize| striped::fits(widths, size.words, size.slots);
        [size(1), size(2)].into_iter().find(fits).unwrap_or(size(4))
    }

    /// A cache with so many slots.
    pub fn with_slots(widths: Widths, slots: f64) -> CacheSize {
        CacheSize::narrowest(widths, |_| slots)
    }

    /// The cache with the most slots in this share of the bytes.
    #[must_use]
    pub fn scaled(self, share: f64) -> CacheSize {
        CacheSize::narrowest(self.widths, |words| {
            share * self.bytes() / (8 * words) as f64
        })
    }

    pub fn bytes(self) -> f64 {
        (8 * self.words) as f64 * self.slots as f64
    }
}

/// A cache in whichever form its size calls for.
pub enum AnyCache {
    OneWord(Striped<1>),
    TwoWords(Striped<2>),
    FourWords(Locked),
}

/// Evaluates an expression with the [`Cache`] inside an [`AnyCache`].
macro_rules! with_cache {
    ($any:expr, $cache:ident => $body:expr) => {
        match $any {
            $crate::cache::AnyCache::OneWord($cache) => $body,
            $crate::cache::AnyCache::TwoWords($cache) => $body,
            $crate::cache::AnyCache::FourWords($cache) => $body,
        }
    };
}
pub(super) use with_cache;

/// Gives the id that a node has after a garbage collection, if it was kept.
pub trait NewIds: Sync {
    fn new_id(&self, id: NodeId) -> Option<NodeId>;
}

/// An operation cache.
pub struct OperationCache {
    pub entries: AnyCache,
    pub size: CacheSize,
    pub shape: CacheShape,
}

impl OperationCache {
    pub fn new(shape: CacheShape, size: CacheSize) -> Result<OperationCache> {
        let CacheSize { widths, slots, .. } = size;
        let entries = match size.words {
            1 => AnyCache::OneWord(Striped::new(widths, slots)?),
            2 => AnyCache::TwoWords(Striped::new(widths, slots)?),
            _ => AnyCache::FourWords(Locked::new(widths, slots)?),
        };
        Ok(OperationCache {
            entries,
            size,
            shape,
        })
    }

    /// Starts a garbage collection. [`OperationCache::renumber`] must follow before the cache is
    /// used again.
    pub fn retire(&mut self) {
        with_cache!(&mut self.entries, cache => cache.retire());
    }

    /// Shares the slots among the job's threads.
    fn each_share(&self, job: &Job, work: &(dyn Fn(Range<usize>) + Sync)) -> Result<()> {
        job.each(self.size.slots.div_ceil(SLOTS_PER_TASK), &|task| {
            let first = task * SLOTS_PER_TASK;
            work(first..self.size.slots.min(first + SLOTS_PER_TASK));
            job.check_stopped()
        })
    }

    /// Gives `each` the ids in the retired entries, a batch at a time.
    pub fn each_retired_id(&self, job: &Job, each: &(dyn Fn(&[NodeId]) + Sync)) -> Result<()> {
        self.each_share(job, &|slots| {
            let mut ids = Vec::new();
            for slot in slots {
                if let Some(entry) = with_cache!(&self.entries, cache => cache.retired(slot)) {
                    self.renumbered(entry, |id| {
                        ids.push(id);
                        Some(id)
                    });
                }
            }
            each(&ids);
        })
    }

    /// Gives new ids to the retired entries whose nodes were all kept, and drops the others. They
    /// move to `other` if that is given, and else within this cache.
    pub fn renumber(
        &self,
        other: Option<&OperationCache>,
        ids: &impl NewIds,
        job: &Job,
    ) -> Result<()> {
        self.each_share(job, &|slots| {
            let mut kept = Vec::new();
            with_cache!(&self.entries, cache => for slot in slots {
                if let Some(entry) = cache.retired(slot) {
                    kept.extend(self.renumbered(entry, |id| ids.new_id(id)));
                }
                cache.drop_retired(slot);
            });
            with_cache!(&other.unwrap_or(self).entries, cache => put_all(cache, &kept));
        })
    }

    #[inline]
    fn renumbered(
        &self,
        (key, answer): (Key, Cached),
        mut new_id: impl FnMut(NodeId) -> Option<NodeId>,
    ) -> Option<(Key, Cached)> {
        let key = key.renumbered(&mut new_id)?;
        let node = new_id(answer.node)?;
        let extra = match self.shape.extra {
            Extra::Id => new_id(NodeId::new(answer.extra))?.get(),
            Extra::Bits(_) => answer.extra,
        };
        Some((key, Cached { node, extra }))
    }
}

fn put_all<C: Cache>(cache: &C, entries: &[(Key, Cached)]) {
    for batch in entries.chunks(64) {
        for &(key, _) in batch {
            cache.prefetch(C::slot(cache.probe(key)));
        }
        for &(key, answer) in batch {
            cache.put(cache.probe(key), answer);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::key::Opcode;

    const SHAPE: CacheShape = CacheShape {
        detail_bits: 2,
        extra: Extra::Id,
        ..CacheShape::UNUSED
    };

    /// Keeps the ids that are not multiples of 5, and flips their lowest bit.
    struct Flip;

    impl NewIds for Flip {
        fn new_id(&self, id: NodeId) -> Option<NodeId> {
            (!id.get().is_multiple_of(5)).then_some(NodeId::new(id.get() ^ 1))
        }
    }

    fn get(cache: &OperationCache, key: Key) -> Option<Cached> {
        let (is_hit, answer) = with_cache!(&cache.entries, cache => cache.get(cache.probe(key)));
        is_hit.then_some(answer)
    }

    /// The keys differ in few bits and the slots are few, so they collide often.
    #[test]
    fn every_form_gives_the_last_answer_put_before_and_after_a_collection() {
        let job = Job::new(None).unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for (id_bits, words) in [(13, 1), (15, 1), (20, 2), (21, 2), (24, 4), (40, 4)] {
            let size = CacheSize::with_slots(SHAPE.widths(id_bits), 5000.0);
            assert_eq!(size.words, words, "{id_bits} bits");
            let mut cache = OperationCache::new(SHAPE, size).unwrap();
            let mut truth = HashMap::new();
            for turn in 0..20_000u32 {
                let mut id = || {
                    let shift = random.random_range(0..=id_bits - 2);
                    NodeId::new(random.random_range(0..4) << shift)
                };
                let key = if turn % 3 == 0 {
                    Key::unary(Opcode::new(6), turn % 7, id())
                } else {
                    Key::binary(Opcode::MIN, id(), id()).with_detail(turn as u8 % 4)
                };
                let answer = Cached {
                    node: id(),
                    extra: id().get(),
                };
                assert!(get(&cache, key).is_none_or(|found| truth[&key] == found));
                with_cache!(&cache.entries, cache => put_all(cache, &[(key, answer)]));
                truth.insert(key, answer);
                assert_eq!(get(&cache, key), Some(answer));
            }

            let old_keys: Vec<Key> = truth.keys().copied().collect();
            let renumbered = |entry| cache.renumbered(entry, |id| Flip.new_id(id));
            let truth: HashMap<Key, Cached> = truth.into_iter().filter_map(renumbered).collect();
            cache.retire();
            cache.renumber(None, &Flip, &job).unwrap();
            let mut hits = 0;
            for &key in truth.keys().chain(&old_keys) {
                if let Some(found) = get(&cache, key) {
                    assert_eq!(Some(&found), truth.get(&key));
                    hits += 1;
                }
            }
            assert!(hits > 100, "{hits}");
        }
    }

    #[test]
    fn entries_stay_narrow_in_huge_jobs() {
        for (id_bits, words) in [(28, 1), (33, 2), (40, 2)] {
            let slots = 2f64.powi(id_bits as i32);
            let size = CacheSize::with_slots(CacheShape::UNUSED.widths(id_bits), slots * 4.0);
            assert_eq!(size.words, words, "{id_bits} bits");
        }
    }
}
