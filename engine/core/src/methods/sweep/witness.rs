//! Evidence of what a checkpoint's keys mean.
//!
//! Keys, tiers and indexes are the game's own code, so no list of settings can describe them.
//! Instead a checkpoint holds a few *witnesses*: keys, each with a checksum of the keys that its
//! moves lead to. A build that numbers positions differently computes other checksums.

use serde::{Deserialize, Serialize};

use super::{
    codec::{Code, Number},
    space::{Location, Probes, Scope, Space},
};

/// The most keys in one line of play.
const WALK_KEYS: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Witness<K> {
    key: K,
    checksum: u32,
}

/// The location of the position with this key, and then those of its unsettled children in rising
/// order. The list is empty if the key is invalid.
fn neighbourhood<K: Number>(key: K, space: &dyn Space<K>) -> Vec<Location<K>> {
    let Some(own) = space.relocate(key) else {
        return Vec::new();
    };
    let mut probes = [Probes::default()];
    // A move that fails is left out here. The solve reports it on reaching this position.
    let _ = space.back_up(&[key], 0, Scope::All, &mut [Code::NONE], &mut probes);
    let mut locations = vec![own];
    locations.append(&mut probes[0].targets);
    locations[1..].sort_unstable();
    locations.dedup();
    locations
}

fn checksum<K: Number>(locations: &[Location<K>]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for &(tier, key) in locations {
        hasher.update(&tier.to_le_bytes());
        hasher.update(&key.widen().to_le_bytes());
    }
    hasher.finalize()
}

impl<K: Number> Witness<K> {
    /// The witnesses along one line of play from `key`. Each checksum picks the next move.
    pub fn walk(mut key: K, space: &dyn Space<K>) -> Vec<Witness<K>> {
        let mut witnesses = Vec::new();
        while witnesses.len() < WALK_KEYS {
            let locations = neighbourhood(key, space);
            let checksum = checksum(&locations);
            witnesses.push(Witness { key, checksum });
            let Some(children @ [_, ..]) = locations.get(1..) else {
                break;
            };
            (_, key) = children[checksum as usize % children.len()];
        }
        witnesses
    }

    /// Whether the key still means what it did when the witness was made.
    pub fn agrees(&self, space: &dyn Space<K>) -> bool {
        checksum(&neighbourhood(self.key, space)) == self.checksum
    }
}
