//! The transposition table: whole keys, so it may forget but is never wrong.
//!
//! It is split into shards, each behind a lock, which makes it sound under any memory model. A shard doubles until it
//! reaches its share of the budget, so a small proof touches little memory; then the cheapest entries give way.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError, atomic::AtomicU32};

use rustc_hash::FxBuildHasher;

const SHARDS: usize = 256;
/// A key lives in one of this many consecutive slots.
const WINDOW: usize = 8;

const CROWD_SLOTS: usize = 1 << 12;

/// What is known of a position.
pub(crate) trait Knowledge: Copy {
    /// Adds what has been learned since.
    fn learn(&mut self, new: Self);
}

struct Entry<K, V> {
    key: K,
    /// Expansions spent below this position: what forgetting it would cost.
    work: u32,
    state: V,
}

struct Shard<K, V> {
    slots: Vec<Option<Entry<K, V>>>,
}

pub(crate) struct Table<K, V> {
    shards: Vec<Mutex<Shard<K, V>>>,
    most_slots: usize,
    crowds: Vec<AtomicU32>,
}

/// Fx alone leaves patterns in bitboards' hashes, and both halves of the word are used.
fn hash<K: Hash>(key: &K) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}

impl<K: Copy + Eq + Hash, V: Knowledge> Table<K, V> {
    /// A table of at most `bytes`, but of no fewer than one window a shard.
    pub fn new(bytes: usize) -> Self {
        // The spare eighth covers the old slots of shards that are growing, and what the allocator keeps of them.
        let most_slots = (bytes / 8 * 7 / SHARDS / size_of::<Option<Entry<K, V>>>()).clamp(WINDOW, u32::MAX as usize);
        let shards = (0..SHARDS).map(|_| Mutex::new(Shard { slots: Vec::new() })).collect();
        Self { shards, most_slots, crowds: (0..CROWD_SLOTS).map(|_| AtomicU32::new(0)).collect() }
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard<K, V>> {
        self.shards[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let hash = hash(key);
        let shard = self.shard(hash);
        let window = &shard.slots[shard.window(hash)];
        window.iter().map_while(Option::as_ref).find(|entry| entry.key == *key).map(|entry| entry.state)
    }

    /// Adds to what is known of a key, and to its work.
    pub fn put(&self, key: K, state: V, work: u64) {
        let hash = hash(&key);
        let mut shard = self.shard(hash);
        let entry = Entry { key, state, work: work.try_into().unwrap_or(u32::MAX) };
        while !shard.has_room(hash, &key) && shard.grow(self.most_slots) {}
        shard.insert(hash, entry);
    }

    /// The entries that cost at least `least_work`, with their work, a shard at a time. No lock is held meanwhile.
    pub fn pieces(&self, least_work: u32) -> impl Iterator<Item = Vec<(K, V, u32)>> {
        (0..SHARDS as u64).map(move |shard| {
            let shard = self.shard(shard);
            let dear = shard.slots.iter().flatten().filter(|entry| entry.work >= least_work);
            dear.map(|entry| (entry.key, entry.state, entry.work)).collect()
        })
    }

    /// How many threads are below this position. It only spreads the threads, so collisions are harmless.
    pub fn crowd(&self, key: &K) -> &AtomicU32 {
        &self.crowds[hash(key) as usize % CROWD_SLOTS]
    }
}

impl<K: Copy + Eq + Hash, V: Knowledge> Shard<K, V> {
    fn window(&self, hash: u64) -> std::ops::Range<usize> {
        let Some(last) = self.slots.len().checked_sub(WINDOW) else { return 0..0 };
        let first = (((hash >> 32) * (last as u64 + 1)) >> 32) as usize;
        first..first + WINDOW
    }

    fn has_room(&self, hash: u64, key: &K) -> bool {
        self.slots[self.window(hash)].iter().any(|slot| slot.as_ref().is_none_or(|entry| entry.key == *key))
    }

    /// Whether it grew. Memory that the system refuses is treated as the end of the budget.
    fn grow(&mut self, most_slots: usize) -> bool {
        let len = (self.slots.len() * 2).clamp(WINDOW, most_slots);
        let mut slots = Vec::new();
        if len == self.slots.len() || slots.try_reserve_exact(len).is_err() {
            return false;
        }
        slots.resize_with(len, || None);
        for entry in std::mem::replace(&mut self.slots, slots).into_iter().flatten() {
            self.insert(hash(&entry.key), entry);
        }
        true
    }

    /// Slots are never emptied, so a key is always found before the first empty slot of its window.
    fn insert(&mut self, hash: u64, new: Entry<K, V>) {
        let window = self.window(hash);
        let window = &mut self.slots[window];
        if let Some(old) = window.iter_mut().map_while(Option::as_mut).find(|old| old.key == new.key) {
            old.work = old.work.saturating_add(new.work);
            old.state.learn(new.state);
        } else if let Some(slot) = window.iter_mut().min_by_key(|slot| slot.as_ref().map(|old| old.work)) {
            *slot = Some(new);
        }
    }
}
