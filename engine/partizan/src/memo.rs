//! A hash map that threads share, and that keeps to a budget.

use std::hash::{BuildHasher, Hash};

use foregone_core::rules::Result;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::budget::Budget;

const SHARD_BITS: u32 = 7;

/// It has a cache line to itself, so that threads do not contend for neighbouring locks.
#[repr(align(64))]
struct Shard<K, V>(Mutex<FxHashMap<K, V>>);

pub struct Memo<K, V> {
    shards: Box<[Shard<K, V>]>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        let shards = (0..1 << SHARD_BITS).map(|_| Shard(Mutex::default()));
        Memo {
            shards: shards.collect(),
        }
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    #[inline]
    fn shard(&self, key: &K) -> MutexGuard<'_, FxHashMap<K, V>> {
        // The map uses both ends of the hash, so the shard is chosen by a second mix.
        let mixed = FxBuildHasher
            .hash_one(key)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let shard = &self.shards[(mixed >> (64 - SHARD_BITS)) as usize];
        shard.0.lock()
    }

    /// Pays for the growth that one more key would cause. A full map doubles, and has eight slots
    /// and eight control bytes for every seven keys.
    #[inline]
    fn make_room(map: &FxHashMap<K, V>, budget: &Budget) -> Result<()> {
        if map.len() < map.capacity() {
            return Ok(());
        }
        budget.take((map.len() * 8 / 7).max(4) * (size_of::<(K, V)>() + 1))
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        self.shard(key).get(key).cloned()
    }

    /// The value of a key. If there is none, `make` gives it while other threads wait, so it must
    /// be quick and must not use this map.
    #[inline]
    pub fn get_or_make(
        &self,
        key: K,
        budget: &Budget,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        let mut map = self.shard(&key);
        if let Some(value) = map.get(&key) {
            return Ok(value.clone());
        }
        Self::make_room(&map, budget)?;
        let value = make()?;
        map.insert(key, value.clone());
        Ok(value)
    }

    /// Changes the value of a key that has one.
    #[inline]
    pub fn replace(&self, key: &K, value: V) {
        if let Some(old) = self.shard(key).get_mut(key) {
            *old = value;
        }
    }

    /// Sets a value that is cheap to find again. Once the budget is spent, older ones are forgotten
    /// to make room.
    #[inline]
    pub fn cache(&self, key: K, value: V, budget: &Budget) {
        let mut map = self.shard(&key);
        if Self::make_room(&map, budget).is_err() {
            map.clear();
        }
        map.insert(key, value);
    }
}
