//! A hash table from keys to the numbers of their positions, with linear probing.
//!
//! Nearly all of a lookup's time is two cache misses: the slot, and then the position's key. A
//! general table has a third, and gives no way to overlap those of a position's moves.

use std::hash::BuildHasher;

use foregone_core::rules::Result;
use rustc_hash::FxBuildHasher;

use crate::nodes::{Id, refused_memory};

const FIRST_SLOTS: usize = 16;

/// A key's hash. It tells most keys apart, and its high bits choose the slot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Hash(u32);

impl Hash {
    #[inline]
    pub fn of(key: &[u8]) -> Hash {
        let mixed = FxBuildHasher
            .hash_one(key)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // The lowest bit is set, so that only an empty slot has the hash 0.
        Hash((mixed >> 32) as u32 | 1)
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: Hash,
    id: Id,
}

impl Slot {
    #[inline]
    fn is_empty(self) -> bool {
        self.hash == Hash::default()
    }
}

/// At most three quarters of its slots are full, and their number is a power of two.
pub struct Index {
    slots: Vec<Slot>,
    count: usize,
}

impl Default for Index {
    fn default() -> Index {
        Index {
            slots: vec![Slot::default(); FIRST_SLOTS],
            count: 0,
        }
    }
}

impl Index {
    /// The memory in use, and that which it is about to need if it is nearly full.
    pub fn bytes(&self) -> usize {
        let is_about_to_double = self.count > self.slots.len() / 16 * 11;
        size_of_val(&self.slots[..]) * if is_about_to_double { 3 } else { 1 }
    }

    #[inline]
    fn home(&self, hash: Hash) -> usize {
        ((u128::from(hash.0) * self.slots.len() as u128) >> 32) as usize
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        (place + 1) & (self.slots.len() - 1)
    }

    /// The number in the first slot that a lookup would try, or else 0. It takes no branch on what
    /// it reads, so that the misses of several calls overlap.
    #[inline]
    pub fn guess(&self, hash: Hash) -> Id {
        let slot = self.slots[self.home(hash)];
        std::hint::select_unpredictable(slot.hash == hash, slot.id, 0)
    }

    #[inline]
    pub fn find(&self, hash: Hash, has_key: impl Fn(Id) -> bool) -> Option<Id> {
        let mut place = self.home(hash);
        loop {
            let slot = self.slots[place];
            if slot.hash == hash && has_key(slot.id) {
                return Some(slot.id);
            }
            if slot.is_empty() {
                return None;
            }
            place = self.after(place);
        }
    }

    /// Adds a key that it lacks.
    pub fn insert(&mut self, hash: Hash, id: Id) -> Result<()> {
        if self.count >= self.slots.len() / 4 * 3 {
            let mut larger = Vec::new();
            larger
                .try_reserve_exact(2 * self.slots.len())
                .map_err(refused_memory)?;
            larger.resize(2 * self.slots.len(), Slot::default());
            for slot in std::mem::replace(&mut self.slots, larger) {
                if !slot.is_empty() {
                    self.put(slot);
                }
            }
        }
        self.put(Slot { hash, id });
        self.count += 1;
        Ok(())
    }

    #[inline]
    fn put(&mut self, slot: Slot) {
        let mut place = self.home(slot.hash);
        while !self.slots[place].is_empty() {
            place = self.after(place);
        }
        self.slots[place] = slot;
    }
}
