//! What alpha-beta search may be told about a game besides its rules, and two guides that suit many
//! games.

use std::hash::Hash;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::archive::Knowledge;
use crate::{
    job::{Setting, Settings},
    methods::sweep::Keyed,
    rules::{Game, Notation, Result},
};

/// The least and the most that the mover's margin can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    /// The mover can make sure of this.
    pub low: i16,
    /// The opponent can hold the mover to this.
    pub high: i16,
}

impl Bounds {
    /// A margin that is known.
    pub const fn exactly(margin: i16) -> Bounds {
        Bounds {
            low: margin,
            high: margin,
        }
    }

    /// A margin of at most this much either way.
    pub const fn within(most: i16) -> Bounds {
        Bounds {
            low: -most,
            high: most,
        }
    }

    /// Takes the tighter of each bound.
    #[inline]
    pub(super) fn narrow(&mut self, other: Bounds) {
        self.low = self.low.max(other.low);
        self.high = self.high.min(other.high);
    }
}

impl<K: Serialize + DeserializeOwned> Knowledge<K> for Bounds {
    type Record = (K, Bounds, u32);

    const LEAST_SAVED_WORK: u32 = 4;

    fn learn(&mut self, new: Bounds) {
        self.narrow(new);
    }

    fn into_record(self, key: K, work: u32) -> Option<Self::Record> {
        Some((key, self, work))
    }

    fn from_record(record: Self::Record) -> Option<(K, Bounds, u32)> {
        Some(record)
    }
}

/// Keys and pruning rules that [`AlphaBeta`](super::AlphaBeta) uses for one game. Each method is
/// asked only about unfinished positions. The search trusts them, so an unsound one gives wrong
/// answers.
pub trait Guide<G: Game>: Clone + Send + Sync + 'static {
    /// A key of fixed size.
    type Key: Copy + Eq + Hash + Send + Serialize + DeserializeOwned;

    /// The name and version of the keys' meaning, which is stored with saved work.
    const ENCODING: &'static str;

    /// Positions that share a key must have the same margin. One with no key is searched, but not
    /// remembered.
    fn key(&self, game: &G, at: &G::Position) -> Option<Self::Key>;

    /// Bounds on the margin that hold without looking at any other position.
    fn bounds(&self, _game: &G, _at: &G::Position) -> Bounds {
        Bounds::within(i16::MAX)
    }

    /// Gives some of the moves, with a best one among them, and the likeliest first. Each call must
    /// give the same list.
    fn moves(&self, game: &G, at: &G::Position, each: impl FnMut(G::Move)) {
        game.moves(at, each);
    }

    /// What can be set, besides what alpha-beta itself offers. A key must mean the same under every
    /// value, or else [`Guide::depends_on`] must say so.
    fn settings(&self, _game: &G) -> Vec<Setting> {
        Vec::new()
    }

    /// Takes the values that were chosen, before the search begins.
    fn configure(&mut self, _game: &G, _settings: &Settings) -> Result<()> {
        Ok(())
    }

    /// The settings, other than defaults, that have changed the meaning of its keys.
    fn depends_on(&self) -> Settings {
        Settings::default()
    }
}

/// Uses the keys and the settled positions that a game gives the sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByKey;

impl<G: Keyed> Guide<G> for ByKey {
    type Key = G::Key;

    const ENCODING: &'static str = "bounds-by-key/1";

    fn key(&self, game: &G, at: &G::Position) -> Option<G::Key> {
        game.key(at)
    }

    fn bounds(&self, game: &G, at: &G::Position) -> Bounds {
        game.settled(at).map_or(Bounds::within(i16::MAX), |value| {
            Bounds::exactly(value.margin)
        })
    }
}

/// Uses a position's text as its key, if that has fewer than 128 bytes. It is slow, but suits any
/// game.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByText;

impl<G: Notation> Guide<G> for ByText {
    /// The text's length, and then its bytes.
    type Key = [[u8; 32]; 4];

    const ENCODING: &'static str = "bounds-by-text/1";

    fn key(&self, game: &G, at: &G::Position) -> Option<Self::Key> {
        let text = game.show(at);
        let mut key = Self::Key::default();
        key.as_flattened_mut()
            .get_mut(1..=text.len())?
            .copy_from_slice(text.as_bytes());
        key[0][0] = text.len() as u8;
        Some(key)
    }
}
