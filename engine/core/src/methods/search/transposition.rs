//! The transposition table. It stores whole keys, so it may forget but is never wrong.
//!
//! It is split into shards, each behind a lock, which makes it sound under any memory model. A
//! shard doubles until it reaches its share of the budget, so a small proof touches little memory;
//! then the entries that cost the least work are replaced.
//!
//! It marks the entries that have changed since they were last saved, so a save takes time for
//! those alone.

use std::{
    cmp::Reverse,
    hash::Hash,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use parking_lot::{Mutex, MutexGuard};

use super::{
    archive::{self, Archive, Knowledge, Pieces, hash},
    tuning,
};
use crate::{
    job::{CacheUse, Settings},
    rules::Result,
};

/// The number of shards. Each is saved as the part with its number.
pub const SHARDS: usize = 256;
/// A key lives in one of this many consecutive slots.
const WINDOW: usize = 8;
/// A shard is large once it has this part of its most slots.
const LARGE_SHARD_DIVISOR: usize = 64;
/// The number of counters behind [`TranspositionTable::threads_below`].
const THREAD_COUNT_SLOTS: usize = 1 << 12;
/// The most entries of a shard that count among the costliest: about a million in all.
const MOST_COSTLIEST: usize = 1 << 12;

struct Entry<K, V> {
    key: K,
    /// Expansions spent below this position: what forgetting it would cost.
    work: u32,
    state: V,
}

struct Shard<K, V> {
    slots: Vec<Option<Entry<K, V>>>,
    /// A bit for each slot, which is set if the slot is waiting to be saved.
    unsaved: Vec<u64>,
    /// These two are counted under the lock that a lookup takes anyway, so they cost next to nothing.
    probes: u64,
    hits: u64,
}

/// What a search knows of each position, by its key. Any number of threads may use it at once.
///
/// ```
/// use foregone_core::methods::search::{Bounds, TranspositionTable};
///
/// let table = TranspositionTable::new(1 << 20);
/// table.put(7u64, Bounds { low: 0, high: 5 }, 1);
/// table.put(7u64, Bounds { low: -2, high: 3 }, 1);
/// assert_eq!(table.get(&7), Some(Bounds { low: 0, high: 3 }));
/// ```
pub struct TranspositionTable<K, V> {
    shards: Vec<Mutex<Shard<K, V>>>,
    most_slots: usize,
    thread_counts: Vec<AtomicU32>,
    /// An entry that cost less is not saved.
    least_saved_work: AtomicU32,
}

impl<K: Copy + Eq + Hash, V: Copy + Knowledge<K>> TranspositionTable<K, V> {
    const SLOT_BYTES: usize = size_of::<Option<Entry<K, V>>>();

    /// A table of at most `bytes`, but of no fewer than one window a shard.
    pub fn new(bytes: usize) -> Self {
        let empty_shard = |_| {
            Mutex::new(Shard {
                slots: Vec::new(),
                unsaved: Vec::new(),
                probes: 0,
                hits: 0,
            })
        };
        Self {
            shards: (0..SHARDS).map(empty_shard).collect(),
            most_slots: Self::slots_in(bytes),
            thread_counts: (0..THREAD_COUNT_SLOTS).map(|_| AtomicU32::new(0)).collect(),
            least_saved_work: AtomicU32::new(V::LEAST_SAVED_WORK),
        }
    }

    /// The slots of each shard in a table of this size.
    fn slots_in(bytes: usize) -> usize {
        // The spare eighth covers what the allocator keeps of small shards, and a merge.
        (bytes / 8 * 7 / SHARDS / Self::SLOT_BYTES).clamp(WINDOW, u32::MAX as usize)
    }

    /// Keeps to the size that was chosen for [`cache_setting`](super::cache_setting), if that is
    /// smaller. It must still be empty.
    pub fn configure(&mut self, settings: &Settings) -> Result<()> {
        if let Some(bytes) = tuning::cache_bytes(settings)? {
            self.most_slots = self.most_slots.min(Self::slots_in(bytes));
        }
        Ok(())
    }

    /// How often [`TranspositionTable::get`] has been called, and how often it found its key.
    pub fn cache_use(&self) -> CacheUse {
        let mut total = CacheUse {
            name: "transpositions".into(),
            probes: 0,
            hits: 0,
        };
        for shard in 0..SHARDS as u64 {
            let shard = self.shard(shard);
            total.probes += shard.probes;
            total.hits += shard.hits;
        }
        total
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard<K, V>> {
        self.shards[hash as usize % SHARDS].lock()
    }

    /// The key's shard, grown as far as is needed and allowed to take the key.
    fn shard_with_room(&self, hash: u64, key: &K) -> MutexGuard<'_, Shard<K, V>> {
        let mut shard = self.shard(hash);
        while !shard.has_room(hash, key) && shard.grow(self.most_slots) {}
        shard
    }

    /// What is known of a key, unless it was never stored or has been replaced.
    pub fn get(&self, key: &K) -> Option<V> {
        let hash = hash(key);
        let mut shard = self.shard(hash);
        let found = shard.slots[shard.window(hash)]
            .iter()
            .map_while(Option::as_ref)
            .find(|entry| entry.key == *key)
            .map(|entry| entry.state);
        shard.probes += 1;
        shard.hits += u64::from(found.is_some());
        found
    }

    /// Adds to what is known of a key, and to its work.
    pub fn put(&self, key: K, state: V, work: u64) {
        let hash = hash(&key);
        let mut shard = self.shard_with_room(hash, &key);
        let entry = Entry {
            key,
            state,
            work: work.try_into().unwrap_or(u32::MAX),
        };
        if let Some(slot) = shard.insert(hash, entry, u32::saturating_add) {
            shard.mark_unsaved(slot, self.least_saved_work.load(Relaxed));
        }
    }

    /// Gives the entries that are waiting to be saved, as pieces. No lock is held meanwhile, so a
    /// search may be running.
    pub fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        for shard in 0..SHARDS as u64 {
            let unsaved = self.shard(shard).take_unsaved();
            archive::write(unsaved, each)?;
        }
        Ok(())
    }

    /// Takes back a piece that was saved, as far as there is room. Its entries need no saving.
    pub fn restore(&self, piece: &[u8]) -> Result<()> {
        for result in archive::read::<K, V>(piece)? {
            let (key, state, work) = result?;
            let hash = hash(&key);
            self.shard_with_room(hash, &key)
                .insert(hash, Entry { key, state, work }, u32::max);
        }
        Ok(())
    }

    /// Every entry, with its work.
    pub fn entries(&self) -> Vec<(K, V, u32)> {
        let mut entries = Vec::new();
        for shard in 0..SHARDS as u64 {
            for entry in self.shard(shard).slots.iter().flatten() {
                entries.push((entry.key, entry.state, entry.work));
            }
        }
        entries
    }

    /// How many threads are below this position. It only spreads the threads, so collisions are
    /// harmless.
    pub(super) fn threads_below(&self, key: &K) -> &AtomicU32 {
        &self.thread_counts[hash(key) as usize % THREAD_COUNT_SLOTS]
    }
}

impl<K: Copy + Eq + Hash + Send, V: Copy + Knowledge<K> + Send> Archive
    for TranspositionTable<K, V>
{
    fn part(&self, piece: &[u8]) -> Result<u64> {
        let first = archive::read::<K, V>(piece)?.next().transpose()?;
        Ok(first.map_or(0, |(key, ..)| hash(&key) % SHARDS as u64))
    }

    fn merge(
        &self,
        _: u64,
        pieces: Pieces,
        bytes: usize,
        each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        // A hash map that is growing takes up to four times the room of its entries.
        archive::merge::<K, V>(pieces, bytes / 4 / Self::SLOT_BYTES, each)
    }

    /// Keys are spread evenly, so one shard tells for all.
    fn backlog(&self) -> usize {
        let unsaved: usize = self
            .shard(0)
            .unsaved
            .iter()
            .map(|word| word.count_ones() as usize)
            .sum();
        unsaved * SHARDS * Self::SLOT_BYTES
    }

    fn give_costliest(
        &self,
        least_work: u32,
        each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<bool> {
        for shard in 0..SHARDS as u64 {
            let costliest = self.shard(shard).costliest(least_work);
            archive::write(costliest, each)?;
        }
        Ok(true)
    }

    fn save_again(&self) {
        let least_work = self.least_saved_work.load(Relaxed);
        for shard in 0..SHARDS as u64 {
            let mut shard = self.shard(shard);
            for slot in 0..shard.slots.len() {
                shard.mark_unsaved(slot, least_work);
            }
        }
    }

    fn raise_least_saved_work(&self, doublings: u32) {
        let least_work = V::LEAST_SAVED_WORK.saturating_mul(2u32.saturating_pow(doublings));
        self.least_saved_work.store(least_work, Relaxed);
    }
}

impl<K: Copy + Eq + Hash, V: Copy + Knowledge<K>> Shard<K, V> {
    /// The slots that may hold a key with this hash. The low bits of the hash chose the shard, so
    /// the high ones choose here.
    fn window(&self, hash: u64) -> std::ops::Range<usize> {
        let Some(last) = self.slots.len().checked_sub(WINDOW) else {
            return 0..0;
        };
        let first = (((hash >> 32) * (last as u64 + 1)) >> 32) as usize;
        first..first + WINDOW
    }

    fn has_room(&self, hash: u64, key: &K) -> bool {
        self.slots[self.window(hash)]
            .iter()
            .any(|slot| slot.as_ref().is_none_or(|entry| entry.key == *key))
    }

    /// Doubles in place, and returns whether it did. Memory that the system refuses is treated as
    /// the end of the budget.
    fn grow(&mut self, most_slots: usize) -> bool {
        let old_len = self.slots.len();
        let sizes = (0..usize::BITS).map(|halvings| most_slots >> halvings);
        let larger = sizes.take_while(|&len| len >= WINDOW.max(2 * old_len));
        let Some(len) = larger.last() else {
            return false;
        };
        // An allocator may keep the blocks that a shard has outgrown. So a large shard takes its
        // last block at once, whose pages cost nothing until they are used.
        let is_large = len > most_slots / LARGE_SHARD_DIVISOR;
        let has_room = (is_large && self.slots.try_reserve_exact(most_slots - old_len).is_ok())
            || self.slots.try_reserve_exact(len - old_len).is_ok();
        if !has_room {
            return false;
        }
        self.slots.resize_with(len, || None);
        let unsaved = std::mem::replace(&mut self.unsaved, vec![0; len.div_ceil(64)]);
        let put_back = |shard: &mut Self, old_slot: usize, entry: Option<Entry<K, V>>| {
            if let Some(entry) = entry
                && let Some(slot) = shard.insert(hash(&entry.key), entry, u32::max)
            {
                let was_unsaved = unsaved[old_slot / 64] >> (old_slot % 64) & 1;
                shard.unsaved[slot / 64] |= was_unsaved << (slot % 64);
            }
        };

        // A window now starts at least twice as far in. So, past the first two windows, each entry
        // moves up, among those that have moved already.
        let first_count = old_len.min(2 * WINDOW);
        for slot in (first_count..old_len).rev() {
            let entry = self.slots[slot].take();
            put_back(self, slot, entry);
        }
        let first: Vec<_> = self.slots[..first_count]
            .iter_mut()
            .map(Option::take)
            .collect();
        for (slot, entry) in first.into_iter().enumerate() {
            put_back(self, slot, entry);
        }
        true
    }

    /// Returns the entry's slot, unless the shard has none. If the key is there already, `total`
    /// combines their work.
    ///
    /// Slots are never emptied, so a key is always found before the first empty slot of its window.
    fn insert(
        &mut self,
        hash: u64,
        new: Entry<K, V>,
        total: impl Fn(u32, u32) -> u32,
    ) -> Option<usize> {
        let window = self.window(hash);
        for slot in window.clone() {
            match &mut self.slots[slot] {
                Some(old) if old.key == new.key => {
                    old.work = total(old.work, new.work);
                    old.state.learn(new.state);
                    return Some(slot);
                }
                Some(_) => {}
                None => {
                    self.slots[slot] = Some(new);
                    return Some(slot);
                }
            }
        }
        let cheapest = window.min_by_key(|&slot| self.slots[slot].as_ref().map(|old| old.work))?;
        self.slots[cheapest] = Some(new);
        self.unsaved[cheapest / 64] &= !(1 << (cheapest % 64));
        Some(cheapest)
    }

    /// Marks a slot as waiting to be saved, if it is worth that.
    fn mark_unsaved(&mut self, slot: usize, least_work: u32) {
        if let Some(entry) = &self.slots[slot]
            && entry.work >= least_work
            && entry.state.is_lasting(&entry.key)
        {
            self.unsaved[slot / 64] |= 1 << (slot % 64);
        }
    }

    fn costliest(&self, least_work: u32) -> Vec<(K, V, u32)> {
        let mut entries = Vec::new();
        for entry in self.slots.iter().flatten() {
            if entry.work >= least_work && entry.state.is_lasting(&entry.key) {
                entries.push((entry.key, entry.state, entry.work));
            }
        }
        if entries.len() > MOST_COSTLIEST {
            entries.select_nth_unstable_by_key(MOST_COSTLIEST, |&(_, _, work)| Reverse(work));
            entries.truncate(MOST_COSTLIEST);
        }
        entries
    }

    fn take_unsaved(&mut self) -> Vec<(K, V, u32)> {
        let mut entries = Vec::new();
        for (word, slots) in self.unsaved.iter_mut().zip(self.slots.chunks(64)) {
            while *word != 0 {
                if let Some(entry) = &slots[word.trailing_zeros() as usize] {
                    entries.push((entry.key, entry.state, entry.work));
                }
                *word &= *word - 1;
            }
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::search::guide::Bounds;

    /// The keys that the table saves now, in order.
    fn saved(table: &TranspositionTable<u64, Bounds>) -> Vec<u64> {
        let mut keys = Vec::new();
        let mut note = |piece: Vec<u8>| {
            keys.extend(archive::read::<u64, Bounds>(&piece)?.map(|result| result.unwrap().0));
            Ok(())
        };
        table.save(&mut note).unwrap();
        keys.sort_unstable();
        keys
    }

    /// An outgrown block may stay with the allocator, and so count against the budget.
    #[test]
    fn a_growing_shard_keeps_its_entries_and_outgrows_only_small_blocks() {
        for most_slots in [WINDOW, 23, 1000, 4099] {
            let table = TranspositionTable::<u64, Bounds>::new(0);
            let mut shard = table.shard(0);
            let mut keys = Vec::new();
            let mut outgrown = 0;
            for key in 0.. {
                let capacity = shard.slots.capacity();
                if shard.has_room(hash(&key), &key) {
                    let state = Bounds::exactly(1);
                    shard.insert(
                        hash(&key),
                        Entry {
                            key,
                            state,
                            work: 1,
                        },
                        u32::max,
                    );
                    keys.push(key);
                } else if !shard.grow(most_slots) {
                    break;
                } else if shard.slots.capacity() != capacity {
                    outgrown += capacity;
                }
            }
            assert_eq!(shard.slots.len(), most_slots);
            assert!(outgrown <= most_slots / 32, "{outgrown} of {most_slots}");
            for key in keys {
                let window = &shard.slots[shard.window(hash(&key))];
                let mut found = window.iter().map_while(Option::as_ref);
                assert!(found.any(|entry| entry.key == key), "{key} in {most_slots}");
            }
        }
    }

    #[test]
    fn a_save_gives_what_is_new_and_cost_enough() {
        let table = TranspositionTable::new(1 << 24);
        for key in 0..5000 {
            table.put(key, Bounds::exactly(1), key);
        }
        assert!(table.backlog() > 0);
        assert_eq!(saved(&table), Vec::from_iter(4..5000));
        assert_eq!(table.backlog(), 0);
        table.put(7, Bounds::exactly(1), 1);
        assert_eq!(saved(&table), [7]);
        table.raise_least_saved_work(10);
        table.save_again();
        assert_eq!(saved(&table), Vec::from_iter(4096..5000));
    }
}
