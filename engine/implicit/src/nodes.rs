//! The positions that have been met, numbered in order and found by their keys.

use std::hint::black_box;

use foregone_core::rules::{Error, Result, Side, Value};

use crate::index::{Hash, Index};

/// A position's number in its graph.
pub type Id = u32;

/// A key of up to this many bytes lies in its node, which saves a cache miss in each lookup.
const INLINE_BYTES: usize = 11;
const NO_GRUNDY: u32 = u32::MAX;

/// ```text
/// short key   | 11 bytes: the key, then zeros               | its length |
/// long key    | 7 bytes: its offset | 4 bytes: its length   | 255        |
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
struct StoredKey([u8; INLINE_BYTES + 1]);

impl StoredKey {
    #[inline]
    fn short(key: &[u8]) -> Option<StoredKey> {
        let mut bytes = [0; INLINE_BYTES + 1];
        bytes[..INLINE_BYTES]
            .get_mut(..key.len())?
            .copy_from_slice(key);
        bytes[INLINE_BYTES] = key.len() as u8;
        Some(StoredKey(bytes))
    }

    fn long(offset: usize, length: u32) -> StoredKey {
        let mut bytes = [u8::MAX; INLINE_BYTES + 1];
        bytes[..7].copy_from_slice(&(offset as u64).to_le_bytes()[..7]);
        bytes[7..INLINE_BYTES].copy_from_slice(&length.to_le_bytes());
        StoredKey(bytes)
    }

    #[inline]
    fn get<'a>(&'a self, long_keys: &'a [u8]) -> &'a [u8] {
        let [a, b, c, d, e, f, g, length @ .., mark] = self.0;
        if mark != u8::MAX {
            return &self.0[..mark.into()];
        }
        let offset = u64::from_le_bytes([a, b, c, d, e, f, g, 0]) as usize;
        &long_keys[offset..][..u32::from_le_bytes(length) as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// It has been named by a move, and not expanded.
    New,
    /// It is on the search's stack.
    Open,
    Finite,
    Endless,
}

/// A position, and what is known of it.
pub struct Node {
    key: StoredKey,
    /// Its plies to the end once it is solved, and until then its place on the search's stack.
    number: u32,
    grundy: u32,
    margin: i16,
    state: State,
    pub side: Option<Side>,
}

impl Node {
    #[inline]
    pub fn value(&self) -> Option<Value> {
        match self.state {
            State::Finite => Some(Value::after(self.margin, self.number)),
            State::Endless => Some(Value::DRAW),
            State::New | State::Open => None,
        }
    }

    #[inline]
    pub fn grundy(&self) -> Option<u32> {
        Some(self.grundy).filter(|&grundy| grundy != NO_GRUNDY)
    }

    #[inline]
    pub fn is_new(&self) -> bool {
        self.state == State::New
    }

    /// Its place on the search's stack, if it is there.
    #[inline]
    pub fn place(&self) -> Option<u32> {
        (self.state == State::Open).then_some(self.number)
    }

    pub fn open(&mut self, place: u32) {
        self.state = State::Open;
        self.number = place;
    }

    pub fn forget(&mut self) {
        self.state = State::New;
    }

    #[inline]
    pub fn settle(&mut self, value: Value, grundy: Option<u32>) {
        self.state = if value.endless {
            State::Endless
        } else {
            State::Finite
        };
        self.margin = value.margin;
        self.number = value.plies.unwrap_or(0);
        self.grundy = grundy.unwrap_or(NO_GRUNDY);
    }
}

#[derive(Default)]
pub struct Nodes {
    list: Vec<Node>,
    long_keys: Vec<u8>,
    index: Index,
}

/// The error for memory that the system will not give, as under `ulimit -v`.
#[cold]
pub fn refused_memory<T>(_: T) -> Error {
    Error::Exhausted("out of memory: the system has no more for the game's positions".into())
}

impl Nodes {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.list[..]) + self.long_keys.len() + self.index.bytes()
    }

    #[inline]
    pub fn get(&self, id: Id) -> &Node {
        &self.list[id as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> &mut Node {
        &mut self.list[id as usize]
    }

    #[inline]
    pub fn key(&self, id: Id) -> &[u8] {
        self.get(id).key.get(&self.long_keys)
    }

    /// Brings into the cache what the lookups of these keys will read.
    #[inline]
    pub fn warm(&self, hashes: &[Hash]) {
        black_box(hashes.iter().fold(0, |all, &it| all ^ self.index.guess(it)));
        let read = |all, &hash| all ^ self.get(self.index.guess(hash)).key.0[INLINE_BYTES];
        black_box(hashes.iter().fold(0, read));
    }

    #[inline]
    pub fn find(&self, key: &[u8], hash: Hash) -> Option<Id> {
        self.index.find(hash, |id| self.key(id) == key)
    }

    /// The number of the position with this key, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, key: &[u8], hash: Hash) -> Result<Id> {
        match self.find(key, hash) {
            Some(id) => Ok(id),
            None => self.add(key, hash),
        }
    }

    fn add(&mut self, key: &[u8], hash: Hash) -> Result<Id> {
        if self.count().max(key.len()) >= u32::MAX as usize {
            let cause = "a game must have fewer than 2^32 positions, each of less than 4 GiB";
            return Err(Error::Refused(cause.into()));
        }
        let id = self.count() as Id;
        self.list.try_reserve(1).map_err(refused_memory)?;
        self.long_keys
            .try_reserve(key.len())
            .map_err(refused_memory)?;
        self.index.insert(hash, id)?;
        let stored = StoredKey::short(key).unwrap_or_else(|| {
            self.long_keys.extend_from_slice(key);
            StoredKey::long(self.long_keys.len() - key.len(), key.len() as u32)
        });
        self.list.push(Node {
            key: stored,
            number: 0,
            grundy: NO_GRUNDY,
            margin: 0,
            state: State::New,
            side: None,
        });
        Ok(id)
    }
}
