//! The rules of a game, as its author gives them.

use foregone_core::rules::{Result, Side};

use crate::index::Hash;

/// The moves of each position. A position is its *key*: two with the same bytes are the same.
pub trait Source: Send + Sync {
    /// Describes a position in `out`, which is empty. It must say the same each time.
    fn expand(&self, key: &[u8], out: &mut Expansion) -> Result<()>;
}

/// What the rules say of one position.
#[derive(Default)]
pub struct Expansion {
    /// The keys of the positions that the moves leave, end to end.
    keys: Vec<u8>,
    moves: Vec<ListedMove>,
    /// That of each key.
    pub(crate) hashes: Vec<Hash>,
    /// The mover's margin if there is no move. With `None`, the mover has lost.
    pub end: Option<i16>,
    /// Who is to move, in a game whose positions tell. A move to a position with the same player
    /// then keeps the turn, whatever it says itself.
    pub side: Option<Side>,
}

struct ListedMove {
    key_end: usize,
    gain: i16,
    again: bool,
}

impl Expansion {
    /// Adds a move: the key of the position that it leaves, the points that it scores, and whether
    /// the same player moves next.
    #[inline]
    pub fn add(&mut self, key: &[u8], gain: i16, again: bool) {
        self.keys.extend_from_slice(key);
        self.hashes.push(Hash::of(key));
        self.moves.push(ListedMove {
            key_end: self.keys.len(),
            gain,
            again,
        });
    }

    /// The number of moves.
    #[inline]
    pub fn count(&self) -> usize {
        self.moves.len()
    }

    /// The memory that its moves take.
    pub fn bytes(&self) -> usize {
        self.keys.len() + size_of_val(&self.moves[..]) + size_of_val(&self.hashes[..])
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.moves.clear();
        self.hashes.clear();
        self.end = None;
        self.side = None;
    }

    pub(crate) fn margin(&self) -> i16 {
        self.end.unwrap_or(-1)
    }

    /// Each move's key, gain and whether it keeps the turn.
    pub(crate) fn moves(&self) -> impl Iterator<Item = (&[u8], i16, bool)> {
        let mut start = 0;
        self.moves.iter().map(move |mv| {
            let key = &self.keys[start..mv.key_end];
            start = mv.key_end;
            (key, mv.gain, mv.again)
        })
    }
}
