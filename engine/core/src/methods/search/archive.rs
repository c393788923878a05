//! Saved results: how they are written as pieces, and how the pieces of several saves are merged.
//!
//! [`Archive`] defines a piece and a part. Saves are merged one part at a time.

use std::{
    collections::hash_map::Entry,
    hash::{BuildHasher, Hash},
};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    job::encode,
    rules::{Error, Result},
};

/// The most results in a piece, so that a search with any budget can hold one.
const PIECE_RESULTS: usize = 1024;

/// Gives every piece of one part, each time that it is called.
pub type Pieces<'a> = &'a dyn Fn(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

/// Merges and limits what a search saves. A [`TranspositionTable`](super::TranspositionTable) is
/// one.
///
/// Results are saved in *pieces*: short lists that can be restored alone, in any order and any
/// number of times. Each piece belongs to a numbered *part*, and one position's results always fall
/// in the same part.
pub trait Archive: Sync {
    /// The part that a piece belongs to.
    fn part(&self, piece: &[u8]) -> Result<u64>;

    /// Gives all that the pieces of a part say, with each position once. It holds about `bytes` at
    /// most.
    fn merge(
        &self,
        part: u64,
        pieces: Pieces,
        bytes: usize,
        each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()>;

    /// About how many bytes of results are waiting to be saved.
    fn backlog(&self) -> usize {
        0
    }

    /// Gives the lasting results that cost at least so many expansions, whether they have been saved
    /// or not. It returns `false`, and gives none, if it cannot tell what they cost.
    fn give_costliest(
        &self,
        _least_work: u32,
        _each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Makes the next save give every result again, because the last one failed.
    fn save_again(&self) {}

    /// From now on, a result is saved only if it cost the usual least work, doubled so many times.
    fn raise_least_saved_work(&self, _doublings: u32) {}
}

/// What a transposition table holds of a position whose key is a `K`, and how that is saved.
pub trait Knowledge<K>: Sized {
    /// The saved form of a key, what is known of it, and the work that this cost.
    type Record: Serialize + DeserializeOwned;

    /// A result that took fewer expansions is found again about as fast as it is read back.
    const LEAST_SAVED_WORK: u32;

    /// Adds what has been learned since.
    fn learn(&mut self, new: Self);

    /// Whether it is proved, and means the same to another run.
    fn is_lasting(&self, _key: &K) -> bool {
        true
    }

    /// The record of a result. It may be `None` only for one that is not lasting.
    fn into_record(self, key: K, work: u32) -> Option<Self::Record>;

    /// The key, the result and the work. `None` means that the record is not of this game.
    fn from_record(record: Self::Record) -> Option<(K, Self, u32)>;
}

/// The Fx hash, mixed further: Fx alone leaves patterns in the hashes of bitboards, and the table
/// uses both halves of the word.
pub(super) fn hash<K: Hash>(key: &K) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}

/// The error for a saved piece that cannot be decoded, or that is not of this game.
pub fn invalid_record() -> Error {
    Error::damaged("a saved result".as_ref(), "it makes no sense", None)
}

/// Cuts results into pieces.
pub(super) fn write<K, V: Knowledge<K>>(
    results: impl IntoIterator<Item = (K, V, u32)>,
    each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut records = results
        .into_iter()
        .filter_map(|(key, known, work)| known.into_record(key, work));
    loop {
        let piece: Vec<_> = records.by_ref().take(PIECE_RESULTS).collect();
        if piece.is_empty() {
            return Ok(());
        }
        each(encode(&piece)?)?;
    }
}

/// The results in a piece, which are decoded one at a time.
pub(super) fn read<K, V: Knowledge<K>>(
    piece: &[u8],
) -> Result<impl Iterator<Item = Result<(K, V, u32)>>> {
    let (count, mut rest) =
        postcard::take_from_bytes::<usize>(piece).map_err(|_| invalid_record())?;
    Ok((0..count).map(move |_| {
        let (record, after) = postcard::take_from_bytes(rest).map_err(|_| invalid_record())?;
        rest = after;
        V::from_record(record).ok_or_else(invalid_record)
    }))
}

/// Merges the pieces of a part, holding about `most` results at once.
///
/// Each pass over the pieces takes a range of hashes, which is halved whenever it turns out to hold
/// too many.
pub(super) fn merge<K: Eq + Hash, V: Knowledge<K>>(
    pieces: Pieces,
    most: usize,
    each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut next = Some(0);
    while let Some(low) = next {
        let mut high = u64::MAX;
        let mut merged = FxHashMap::<K, (V, u32)>::default();
        pieces(&mut |piece| {
            for result in read::<K, V>(piece)? {
                let (key, known, work) = result?;
                if !(low..=high).contains(&hash(&key)) {
                    continue;
                }
                match merged.entry(key) {
                    Entry::Vacant(vacant) => {
                        vacant.insert((known, work));
                    }
                    Entry::Occupied(occupied) => {
                        let (old, old_work) = occupied.into_mut();
                        old.learn(known);
                        *old_work = work.max(*old_work);
                    }
                }
                if merged.len() > most && low < high {
                    high = low.midpoint(high);
                    merged.retain(|key, _| hash(key) <= high);
                }
            }
            Ok(())
        })?;
        let results = merged
            .into_iter()
            .map(|(key, (known, work))| (key, known, work));
        write(results, each)?;
        next = high.checked_add(1);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::methods::search::Bounds;

    #[test]
    fn a_merge_in_any_room_keeps_each_position_once_with_its_tightest_bounds() {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let mut results = Vec::new();
        let mut expected = BTreeMap::new();
        for _ in 0..3000 {
            let key: u64 = random.random_range(0..1000);
            let bounds = Bounds {
                low: random.random_range(-9..0),
                high: random.random_range(0..9),
            };
            let work: u32 = random.random();
            results.push((key, bounds, work));
            let (low, high, most) = expected
                .entry(key)
                .or_insert((bounds.low, bounds.high, work));
            *low = bounds.low.max(*low);
            *high = bounds.high.min(*high);
            *most = work.max(*most);
        }
        let mut pieces = Vec::new();
        write(results, &mut |piece| {
            pieces.push(piece);
            Ok(())
        })
        .unwrap();
        let all_pieces = |each: &mut dyn FnMut(&[u8]) -> Result<()>| {
            for piece in &pieces {
                each(piece)?;
            }
            Ok(())
        };
        for most in [50, 700, usize::MAX] {
            let mut merged = Vec::new();
            merge::<u64, Bounds>(&all_pieces, most, &mut |piece| {
                for result in read::<u64, Bounds>(&piece)? {
                    let (key, bounds, work) = result?;
                    merged.push((key, (bounds.low, bounds.high, work)));
                }
                Ok(())
            })
            .unwrap();
            merged.sort_unstable();
            assert_eq!(
                merged,
                Vec::from_iter(expected.clone()),
                "in room for {most}"
            );
        }
    }
}
