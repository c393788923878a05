//! The window: those solved blocks that are decoded in memory, for the backward pass to probe.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    codec::{self, Code, Number},
    space::Location,
    work::{BLOCK_KEYS, Block, BlockId, Work},
};
use crate::{job::Job, rules::Result};

/// The size of a decoded block's hash table, for each key.
const SLOTS_PER_KEY: usize = 3;

const _: () = assert!(BLOCK_KEYS < u16::MAX as usize);

/// The memory that a block takes once it is decoded.
fn decoded_bytes<K>(block: &Block<K>) -> u64 {
    let mut bytes_per_key = size_of::<Code>();
    if block.run.gaps.is_some() {
        bytes_per_key += size_of::<K>() + SLOTS_PER_KEY * size_of::<u16>();
    }
    u64::from(block.run.count) * bytes_per_key as u64
}

/// Cuts the open blocks of these tiers into parts that each fit in `limit` bytes.
pub fn parts<K: Number>(work: &Work<K>, tiers: &BTreeSet<u32>, limit: u64) -> Vec<Vec<BlockId>> {
    let mut parts: Vec<Vec<BlockId>> = Vec::new();
    let mut room = 0u64;
    for &tier in tiers {
        let Some(contents) = work.tiers.get(&tier) else {
            continue;
        };
        for (index, block) in contents.blocks.iter().enumerate() {
            if !block.open {
                continue;
            }
            let id = BlockId { tier, index };
            let bytes = decoded_bytes(block);
            match parts.last_mut() {
                Some(part) if bytes <= room => part.push(id),
                _ => {
                    parts.push(vec![id]);
                    room = limit;
                }
            }
            room = room.saturating_sub(bytes);
        }
    }
    parts
}

struct DecodedBlock<K> {
    /// Its index among the blocks of its tier.
    index: usize,
    first: K,
    codes: Vec<Code>,
    /// Empty where the keys are consecutive numbers.
    keys: Vec<K>,
    /// A hash table with linear probing. A slot holds a key's index plus one, or 0 if it is empty.
    slots: Vec<u16>,
}

#[inline(always)]
fn first_slot<K: Number>(key: K, slots: usize) -> usize {
    (((codec::hash(key) >> 32) * slots as u64) >> 32) as usize
}

impl<K: Number> DecodedBlock<K> {
    fn new(work: &Work<K>, id: BlockId, distance: bool) -> Result<DecodedBlock<K>> {
        let block = work.block(id);
        let keys = if block.run.gaps.is_some() {
            block.run.keys(&work.packs)?
        } else {
            Vec::new()
        };
        let mut slots = vec![0; SLOTS_PER_KEY * keys.len()];
        for (entry, &key) in (1..).zip(&keys) {
            let mut slot = first_slot(key, slots.len());
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = entry;
        }
        Ok(DecodedBlock {
            index: id.index,
            first: block.run.first,
            codes: block.codes(distance, &work.packs)?,
            keys,
            slots,
        })
    }

    #[inline(always)]
    fn get(&self, key: K) -> Option<Code> {
        if self.keys.is_empty() {
            let index = key.checked_sub(&self.first)?.to_usize()?;
            return self.codes.get(index).copied();
        }
        let mut slot = first_slot(key, self.slots.len());
        loop {
            let index = usize::from(self.slots[slot]).checked_sub(1)?;
            if self.keys[index] == key {
                return Some(self.codes[index]);
            }
            slot += 1;
            if slot == self.slots.len() {
                slot = 0;
            }
        }
    }
}

/// The decoded blocks of one tier, in order.
#[derive(Default)]
struct DecodedTier<K> {
    /// The first key of each block, kept apart for a quick binary search.
    firsts: Vec<K>,
    blocks: Vec<DecodedBlock<K>>,
    /// If the blocks are evenly spaced parts of a perfect index: the distance from each to the
    /// next, in units of [`BLOCK_KEYS`] numbers. A block is then found without a search.
    stride: Option<usize>,
}

impl<K: Number> DecodedTier<K> {
    fn holds(&self, index: usize) -> bool {
        self.blocks
            .binary_search_by_key(&index, |block| block.index)
            .is_ok()
    }

    /// Prepares for lookups, after blocks have been added or removed.
    fn reindex(&mut self, ranks: usize) {
        self.blocks.sort_unstable_by_key(|block| block.index);
        let is_regular = self.blocks.iter().enumerate().all(|(offset, block)| {
            block.keys.is_empty() && block.index == self.blocks[0].index + offset
        });
        self.stride = is_regular.then_some(ranks);
        self.firsts = self.blocks.iter().map(|block| block.first).collect();
    }

    #[inline(always)]
    fn get(&self, key: K) -> Option<Code> {
        let index = match self.stride {
            // The blocks of an index start at multiples of their size, except a tier's first.
            Some(stride) => {
                let unit = |key: K| key.widen() as usize / BLOCK_KEYS;
                let units = unit(key).checked_sub(unit(*self.firsts.first()?))?;
                // This saves a division on a single rank.
                if stride == 1 { units } else { units / stride }
            }
            None => self
                .firsts
                .partition_point(|&first| first <= key)
                .checked_sub(1)?,
        };
        self.blocks.get(index)?.get(key)
    }
}

/// What the window must hold for one pass over a slice of a tier.
pub struct WindowRequest<'a> {
    /// The tiers that will be probed.
    pub probed: &'a BTreeSet<u32>,
    /// The blocks of those tiers that must be in the window, in order.
    pub wanted: &'a [BlockId],
    /// Whether a tier will be probed to solve a lower tier than this one.
    pub is_needed_later: &'a dyn Fn(u32) -> bool,
    /// The most bytes that the window may hold.
    pub limit: u64,
    /// Whether values include their distances.
    pub distance: bool,
}

#[derive(Default)]
pub struct Window<K> {
    tiers: FxHashMap<u32, DecodedTier<K>>,
}

impl<K: Number> Window<K> {
    /// Decodes the wanted blocks that are missing, after making room for them.
    pub fn load(&mut self, work: &Work<K>, request: &WindowRequest, job: &Job) -> Result<()> {
        self.evict(work, request);
        let mut missing = Vec::new();
        for &id in request.wanted {
            let tier = self.tiers.get(&id.tier);
            if !tier.is_some_and(|tier| tier.holds(id.index)) {
                missing.push(id);
            }
        }
        let distance = request.distance;
        let decoded = job.map(&missing, |&id| DecodedBlock::new(work, id, distance))?;
        for (id, block) in missing.iter().zip(decoded) {
            self.tiers.entry(id.tier).or_default().blocks.push(block);
        }
        for (number, tier) in &mut self.tiers {
            if request.probed.contains(number) {
                tier.reindex(job.ranks());
            }
        }
        Ok(())
    }

    /// Leaves only the wanted blocks in a tier that will be probed, so that no move is found in
    /// two passes. Any other tier stays only if it is needed later and fits within the limit.
    fn evict(&mut self, work: &Work<K>, request: &WindowRequest) {
        let bytes = |id| decoded_bytes(work.block(id));
        let mut total: u64 = request.wanted.iter().map(|&id| bytes(id)).sum();
        self.tiers.retain(|&tier, decoded| {
            let id = |block: &DecodedBlock<K>| BlockId {
                tier,
                index: block.index,
            };
            if request.probed.contains(&tier) {
                let is_wanted = |id| request.wanted.binary_search(&id).is_ok();
                decoded.blocks.retain(|block| is_wanted(id(block)));
                return true;
            }
            let tier_bytes: u64 = decoded.blocks.iter().map(|block| bytes(id(block))).sum();
            let stays = (request.is_needed_later)(tier) && total + tier_bytes <= request.limit;
            if stays {
                total += tier_bytes;
            }
            stays
        });
    }

    /// Appends the value of each target, or [`Code::NONE`] where it is not in the window.
    pub fn look_up(&self, targets: &[Location<K>], answers: &mut Vec<Code>) {
        for same_tier in targets.chunk_by(|a, b| a.0 == b.0) {
            let tier = self.tiers.get(&same_tier[0].0);
            let value = |key| tier.and_then(|tier| tier.get(key)).unwrap_or(Code::NONE);
            answers.extend(same_tier.iter().map(|&(_, key)| value(key)));
        }
    }
}
