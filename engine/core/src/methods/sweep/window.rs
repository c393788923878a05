//! The solved pieces that are decoded in memory for the backward pass to ask.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    Key,
    codec::{self, Code},
    work::{PIECE_KEYS, Piece, Work},
};
use crate::{job::Job, rules::Result};

/// A piece's tier, and its place there.
pub type PieceId = (u32, usize);

struct Decoded<K> {
    place: usize,
    first: K,
    codes: Vec<Code>,
    /// Empty where the keys are consecutive.
    keys: Vec<K>,
    /// Open-addressed: a key's place plus one.
    slots: Vec<u16>,
}

const _: () = assert!(PIECE_KEYS < u16::MAX as usize);

/// The memory that a piece takes once decoded.
pub fn bytes<K>(piece: &Piece<K>) -> u64 {
    let search = if piece.run.gaps.is_some() {
        size_of::<K>() + 6
    } else {
        0
    };
    u64::from(piece.run.count) * (size_of::<Code>() + search) as u64
}

/// The open pieces of these tiers, in parts that each fit in `limit` bytes.
pub fn parts<K: Key>(work: &Work<K>, tiers: &BTreeSet<u32>, limit: u64) -> Vec<Vec<PieceId>> {
    let (mut parts, mut room) = (Vec::<Vec<PieceId>>::new(), 0u64);
    for (&number, tier) in tiers
        .iter()
        .filter_map(|number| work.tiers.get_key_value(number))
    {
        for (place, piece) in tier
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| piece.open)
        {
            match parts.last_mut().filter(|_| bytes(piece) <= room) {
                Some(part) => part.push((number, place)),
                None => {
                    parts.push(vec![(number, place)]);
                    room = limit;
                }
            }
            room = room.saturating_sub(bytes(piece));
        }
    }
    parts
}

#[inline(always)]
fn first_slot<K: Key>(key: K, slots: usize) -> usize {
    (((codec::hash(key) >> 32) * slots as u64) >> 32) as usize
}

impl<K: Key> Decoded<K> {
    fn new(work: &Work<K>, (tier, place): PieceId, distance: bool) -> Result<Decoded<K>> {
        let piece = &work.tiers[&tier].pieces[place];
        let keys = if piece.run.gaps.is_some() {
            piece.run.keys(&work.packs)?
        } else {
            Vec::new()
        };
        let mut slots = vec![0; 3 * keys.len()];
        for (number, &key) in (1..).zip(&keys) {
            let mut slot = first_slot(key, slots.len());
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = number;
        }
        Ok(Decoded {
            place,
            first: piece.run.first,
            codes: piece.codes(distance, &work.packs)?,
            keys,
            slots,
        })
    }

    #[inline(always)]
    fn get(&self, key: K) -> Option<Code> {
        if self.keys.is_empty() {
            return self
                .codes
                .get(key.checked_sub(&self.first)?.to_usize()?)
                .copied();
        }
        let mut slot = first_slot(key, self.slots.len());
        loop {
            let place = usize::from(self.slots[slot]).checked_sub(1)?;
            if self.keys[place] == key {
                return Some(self.codes[place]);
            }
            slot = if slot + 1 == self.slots.len() {
                0
            } else {
                slot + 1
            };
        }
    }
}

/// One tier's decoded pieces in order, with their first keys apart for a quick search.
#[derive(Default)]
struct TableSource<K> {
    firsts: Vec<K>,
    pieces: Vec<Decoded<K>>,
    /// Set where the pieces are of an index, and each is this many stretches of numbers after the last.
    stride: Option<usize>,
}

#[derive(Default)]
pub struct Window<K> {
    tiers: FxHashMap<u32, TableSource<K>>,
}

impl<K: Key> Window<K> {
    /// Brings in the `wanted` pieces, which are in order. Tiers that are not `needed_later` go. Other pieces stay
    /// only in the tiers that are not being `asked`, and only while they fit in `limit` bytes.
    pub fn load(
        &mut self,
        work: &Work<K>,
        view: &View,
        needed_later: impl Fn(u32) -> bool,
        job: &Job,
    ) -> Result<()> {
        let size = |(tier, place): PieceId| bytes(&work.tiers[&tier].pieces[place]);
        let mut total: u64 = view.wanted.iter().map(|&id| size(id)).sum();
        self.tiers.retain(|&tier, shelf| {
            if view.asked.contains(&tier) {
                shelf
                    .pieces
                    .retain(|piece| view.wanted.binary_search(&(tier, piece.place)).is_ok());
                return true;
            }
            let more: u64 = shelf
                .pieces
                .iter()
                .map(|piece| size((tier, piece.place)))
                .sum();
            let stays = needed_later(tier) && total + more <= view.limit;
            total += if stays { more } else { 0 };
            stays
        });
        let held = |&(tier, place): &PieceId| {
            self.tiers.get(&tier).is_some_and(|shelf| {
                shelf
                    .pieces
                    .binary_search_by_key(&place, |piece| piece.place)
                    .is_ok()
            })
        };
        let missing: Vec<PieceId> = view.wanted.iter().copied().filter(|id| !held(id)).collect();
        let decode = |&id| Decoded::new(work, id, view.distance);
        let decoded = job.map(&missing, decode)?;
        missing
            .iter()
            .zip(decoded)
            .for_each(|(id, piece)| self.tiers.entry(id.0).or_default().pieces.push(piece));
        for (_, shelf) in self
            .tiers
            .iter_mut()
            .filter(|(tier, _)| view.asked.contains(tier))
        {
            shelf.pieces.sort_unstable_by_key(|piece| piece.place);
            let regular = |(place, piece): (usize, &Decoded<K>)| {
                piece.keys.is_empty() && piece.place == shelf.pieces[0].place + place
            };
            shelf.stride = shelf
                .pieces
                .iter()
                .enumerate()
                .all(regular)
                .then(|| job.ranks());
            shelf.firsts = shelf.pieces.iter().map(|piece| piece.first).collect();
        }
        Ok(())
    }

    /// Adds the value at each tier and key, or [`Code::NONE`] where it is not in the window.
    pub fn answer(&self, targets: &[(u32, K)], answers: &mut Vec<Code>) {
        for targets in targets.chunk_by(|a, b| a.0 == b.0) {
            let shelf = self.tiers.get(&targets[0].0);
            answers.extend(
                targets
                    .iter()
                    .map(|&(_, key)| shelf.and_then(|shelf| shelf.get(key)).unwrap_or(Code::NONE)),
            );
        }
    }
}

impl<K: Key> TableSource<K> {
    #[inline(always)]
    fn get(&self, key: K) -> Option<Code> {
        let place = match self.stride {
            // The pieces of an index start at multiples of their size, but for a tier's first.
            Some(stride) => {
                let stretch = |key: K| key.widen() as usize / PIECE_KEYS;
                let apart = stretch(key).checked_sub(stretch(*self.firsts.first()?))?;
                if stride == 1 { apart } else { apart / stride }
            }
            None => self
                .firsts
                .partition_point(|&first| first <= key)
                .checked_sub(1)?,
        };
        self.pieces.get(place)?.get(key)
    }
}

/// What one pass over a tier needs of the window.
pub struct View<'a> {
    pub asked: &'a BTreeSet<u32>,
    pub wanted: &'a [PieceId],
    pub limit: u64,
    pub distance: bool,
}
