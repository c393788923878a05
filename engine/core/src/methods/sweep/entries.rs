//! Decoded keys and values, on their way from blocks to a table or to other blocks.

use std::{collections::VecDeque, hint::select_unpredictable, ops::Range};

use serde::{Deserialize, Serialize};

use super::{
    codec::{self, Code, Number},
    work::garbled,
};
use crate::{
    job::{Stretch, decode, encode},
    rules::Result,
};

/// Distinct keys in rising order, and either a value for each or none.
#[derive(Default)]
pub struct Chunk<K> {
    pub keys: Vec<K>,
    pub codes: Vec<Code>,
}

/// A [`Chunk`] that is compressed for another rank.
#[derive(Serialize, Deserialize)]
pub struct Parcel<K> {
    first: K,
    count: usize,
    distance: bool,
    /// The gaps between the keys, and then any values.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl<K: Number> Chunk<K> {
    pub fn extend(&mut self, other: &Chunk<K>, indexes: Range<usize>) {
        self.keys.extend_from_slice(&other.keys[indexes.clone()]);
        if !other.codes.is_empty() {
            self.codes.extend_from_slice(&other.codes[indexes]);
        }
    }

    pub fn split_off(&mut self, at: usize) -> Chunk<K> {
        Chunk {
            keys: self.keys.split_off(at),
            codes: self.codes.split_off(at.min(self.codes.len())),
        }
    }

    /// Compresses a chunk that is not empty.
    pub fn pack(&self, distance: bool) -> Parcel<K> {
        let mut bytes = Vec::new();
        codec::put_keys(&self.keys, &mut bytes);
        codec::put_values(&self.codes, distance, &mut bytes);
        Parcel {
            first: self.keys[0],
            count: self.keys.len(),
            distance,
            bytes,
        }
    }

    /// Merges chunks that have no key in common, two at a time.
    pub fn merge(chunks: Vec<Chunk<K>>) -> Chunk<K> {
        let mut queue = VecDeque::from(chunks);
        loop {
            let first = queue.pop_front().unwrap_or_default();
            let Some(second) = queue.pop_front() else {
                return first;
            };
            queue.push_back(first.merge_with(&second));
        }
    }

    /// It does not branch on the order of two keys, which the processor could not predict.
    fn merge_with(&self, other: &Chunk<K>) -> Chunk<K> {
        let mut merged = Chunk {
            keys: vec![K::zero(); self.keys.len() + other.keys.len()],
            codes: vec![Code::NONE; self.codes.len() + other.codes.len()],
        };
        let mut left = 0;
        let mut right = 0;
        while let (Some(&own), Some(&others)) = (self.keys.get(left), other.keys.get(right)) {
            let is_own = own < others;
            merged.keys[left + right] = select_unpredictable(is_own, own, others);
            if let Some(code) = merged.codes.get_mut(left + right) {
                *code = select_unpredictable(is_own, self.codes[left], other.codes[right]);
            }
            left += usize::from(is_own);
            right += usize::from(!is_own);
        }
        merged.keys.truncate(left + right);
        merged.codes.truncate(left + right);
        merged.extend(self, left..self.keys.len());
        merged.extend(other, right..other.keys.len());
        merged
    }
}

impl<K: Number> Parcel<K> {
    pub fn unpack(&self) -> Result<Chunk<K>> {
        let mut chunk = Chunk::default();
        let mut rest = &self.bytes[..];
        codec::take_keys(self.first, self.count, &mut rest, &mut chunk.keys).ok_or_else(garbled)?;
        if !rest.is_empty() {
            chunk.codes =
                codec::take_values(self.count, self.distance, rest).ok_or_else(garbled)?;
        }
        Ok(chunk)
    }
}

/// Consecutive chunks, none of them empty. Threads make them apart and read them apart, so no
/// thread has to copy them all together.
#[derive(Default)]
pub struct Entries<K>(Vec<Chunk<K>>);

impl<K: Number> Entries<K> {
    pub fn push(&mut self, chunk: Chunk<K>) {
        if !chunk.keys.is_empty() {
            self.0.push(chunk);
        }
    }

    pub fn last_key(&self) -> Option<K> {
        self.0.last()?.keys.last().copied()
    }

    pub fn key(&self, mut index: usize) -> K {
        for chunk in &self.0 {
            match chunk.keys.get(index) {
                Some(&key) => return key,
                None => index -= chunk.keys.len(),
            }
        }
        panic!("an index is past the last entry");
    }

    /// The number of keys that are no greater than `bound`.
    pub fn count_through(&self, bound: K) -> usize {
        let chunks = self.0.iter().take_while(|chunk| chunk.keys[0] <= bound);
        chunks
            .map(|chunk| chunk.keys.partition_point(|&key| key <= bound))
            .sum()
    }

    /// A copy of the entries at these indexes.
    pub fn copy(&self, indexes: Range<usize>) -> Chunk<K> {
        let mut copy = Chunk::default();
        let mut skipped = 0;
        for chunk in &self.0 {
            let within = |index: usize| index.saturating_sub(skipped).min(chunk.keys.len());
            copy.extend(chunk, within(indexes.start)..within(indexes.end));
            skipped += chunk.keys.len();
        }
        copy
    }

    /// The indexes of all the entries, in ranges of this length.
    pub fn ranges(&self, length: usize) -> impl Iterator<Item = Range<usize>> {
        let count = self.len();
        (0..count)
            .step_by(length)
            .map(move |start| start..count.min(start + length))
    }
}

impl<K: Number> Stretch for Entries<K> {
    fn len(&self) -> usize {
        self.0.iter().map(|chunk| chunk.keys.len()).sum()
    }

    fn split_off(&mut self, mut at: usize) -> Entries<K> {
        let mut tail = Entries::default();
        for mut chunk in std::mem::take(&mut self.0) {
            if at == 0 {
                tail.push(chunk);
                continue;
            }
            tail.push(chunk.split_off(at.min(chunk.keys.len())));
            at -= chunk.keys.len();
            self.push(chunk);
        }
        tail
    }

    fn append(&mut self, other: Entries<K>) {
        self.0.extend(other.0);
    }

    fn into_message(self) -> Result<Vec<u8>> {
        let parcels: Vec<_> = self.0.iter().map(|chunk| chunk.pack(true)).collect();
        encode(&parcels)
    }

    fn from_message(message: Vec<u8>) -> Result<Entries<K>> {
        let parcels: Vec<Parcel<K>> = decode(&message)?;
        let chunks = parcels.iter().map(Parcel::unpack);
        chunks.collect::<Result<_>>().map(Entries)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn chunks_merge_in_order_with_their_values() {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        for trial in 0..200 {
            let has_values = trial % 2 == 0;
            let mut whole = Chunk::<u64>::default();
            let mut chunks: Vec<_> = (0..1 + trial % 7).map(|_| Chunk::default()).collect();
            for index in 0..trial / 3 {
                whole.keys.push(3 * index as u64);
                whole
                    .codes
                    .extend(has_values.then(|| Code(random.random())));
                let holder = random.random_range(0..chunks.len());
                chunks[holder].extend(&whole, index..index + 1);
            }
            let merged = Chunk::merge(chunks);
            assert_eq!(merged.keys, whole.keys);
            assert_eq!(merged.codes, whole.codes);
        }
    }
}
