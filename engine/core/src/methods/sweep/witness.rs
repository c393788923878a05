//! Evidence of what a checkpoint's keys mean. Keys, tiers and indexes are the game's own code, so no list of settings
//! describes them. A few keys are saved instead, each with a checksum of the keys that its moves lead to.

use serde::{Deserialize, Serialize};

use super::Key;

/// The most keys on the walk from one first key.
const WALK_KEYS: usize = 32;

/// How a build reads keys.
pub trait Meaning<K> {
    /// The tier and the key of the position that `key` stands for, and then those of its successors in rising order.
    /// It is empty if the key stands for none.
    fn neighbourhood(&self, key: K) -> Vec<(u32, K)>;

    /// The rank that holds a key.
    fn owner(&self, key: K, ranks: usize) -> usize;
}

#[derive(Serialize, Deserialize)]
pub struct Witness<K> {
    key: K,
    checksum: u32,
}

fn checksum<K: Key>(neighbourhood: &[(u32, K)]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for &(tier, key) in neighbourhood {
        hasher.update(&tier.to_le_bytes());
        hasher.update(&key.widen().to_le_bytes());
    }
    hasher.finalize()
}

impl<K: Key> Witness<K> {
    /// The keys of one line of play from `key`.
    pub fn walk(mut key: K, meaning: &dyn Meaning<K>) -> Vec<Witness<K>> {
        let mut witnesses = Vec::new();
        while witnesses.len() < WALK_KEYS {
            let neighbourhood = meaning.neighbourhood(key);
            let checksum = checksum(&neighbourhood);
            witnesses.push(Witness { key, checksum });
            let Some(successors @ [_, ..]) = neighbourhood.get(1..) else {
                break;
            };
            key = successors[checksum as usize % successors.len()].1;
        }
        witnesses
    }

    pub fn agrees(&self, meaning: &dyn Meaning<K>) -> bool {
        checksum(&meaning.neighbourhood(self.key)) == self.checksum
    }
}
