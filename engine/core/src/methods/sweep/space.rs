//! A game's state space as the sweep sees it: keys, tiers and values, but no positions.
//!
//! The traits are object-safe, and their hot methods take a batch of keys, so that the cost of a
//! dynamic call is spread over hundreds of positions.

use rustc_hash::FxHashMap;

use super::{
    codec::{self, Code, Number},
    tally::Tally,
};
use crate::rules::{Error, Result};

/// A position's tier and its key. Tables are sorted in this order.
pub type Location<K> = (u32, K);

/// The keys that moves lead to, by tier, in no order.
pub type Children<K> = FxHashMap<u32, Vec<K>>;

/// The rank that holds one of a game's own keys. Neighbouring keys stay on one rank, which keeps
/// the gaps between them short.
#[inline(always)]
pub fn owner_by_hash<K: Number>(key: K, ranks: usize) -> usize {
    ((u128::from(codec::hash(key >> 12)) * ranks as u128) >> 64) as usize
}

/// A move whose worth is not known until the position that it leads to has been looked up.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The index, in its block, of the position that the move is made from.
    pub parent: u32,
    /// The points that the move scores.
    pub gain: i16,
    /// Whether the same player moves next.
    pub again: bool,
}

impl Edge {
    /// The move's worth to its maker, given the value of the position that it leads to.
    #[inline(always)]
    pub fn worth(self, next: Code, distance: bool) -> Result<Code> {
        next.before(self.gain, self.again, distance)
    }
}

/// Moves to be looked up. `targets[i]` is where `edges[i]` leads.
#[derive(Default)]
pub struct Probes<K> {
    pub edges: Vec<Edge>,
    pub targets: Vec<Location<K>>,
}

/// Which moves to probe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Every move.
    All,
    /// The moves that leave the tier.
    Exits,
    /// No moves, because none leaves the tier. Only settled and finished positions get a value.
    Ends,
}

/// What the backward pass and the checkpoints need from a game.
pub trait Space<K>: Sync {
    /// Whether values include their distances.
    fn distance(&self) -> bool;

    /// Whether every move raises the tier.
    fn tiers_rise(&self) -> bool;

    /// The rank that holds a key.
    fn owner(&self, key: K, ranks: usize) -> usize;

    /// Decodes a key, and returns the location of the position, if there is one.
    fn relocate(&self, key: K) -> Option<Location<K>>;

    /// Backs up a batch of positions by one ply.
    ///
    /// It raises each position's entry in `best` by the values that need no lookup, and adds its
    /// other moves to the probes of the rank that holds their targets. Parents are numbered from
    /// `first`. A move that fails does not keep the others from being added.
    ///
    /// Returns whether any of the positions is not settled.
    fn back_up(
        &self,
        keys: &[K],
        first: usize,
        scope: Scope,
        best: &mut [Code],
        by_rank: &mut [Probes<K>],
    ) -> Result<bool>;

    /// Counts a batch of solved positions by result.
    fn tally(&self, keys: &[K], codes: &[Code]) -> Result<Tally>;
}

/// A space whose keys are found by playing forwards from some seeds.
pub trait ReachableSpace<K>: Space<K> {
    /// Gives the tier and key of each seed, until `each` fails.
    fn seeds(&self, each: &mut dyn FnMut(u32, K) -> Result<()>) -> Result<()>;

    /// Adds the target of every move from a batch of positions to `children`. Returns whether any
    /// of the positions is neither finished nor settled, and so will have its moves probed.
    fn expand(&self, keys: &[K], children: &mut Children<K>) -> Result<bool>;

    /// Whether the game generates un-moves. If not, the next two methods are not called.
    fn has_origins(&self) -> bool;

    /// Adds the unfinished and unsettled positions of the same tier that have a move to this one,
    /// perhaps with repeats. Returns `None` if the key is invalid.
    fn parents_in_tier(&self, key: K, parents: &mut Vec<K>) -> Option<()>;

    /// Adds the positions of the same tier that this one has a move to, perhaps with repeats,
    /// unless it is settled. Returns `None` if the key is invalid.
    fn children_in_tier(&self, key: K, children: &mut Vec<K>) -> Option<()>;
}

/// Fails if the children of positions in `tier` break the game's promise about its tiers.
pub fn check_tiers<K>(space: &dyn Space<K>, tier: u32, children: &Children<K>) -> Result<()> {
    for &next in children.keys() {
        if next < tier || (next == tier && space.tiers_rise()) {
            return Err(Error::Failed(format!(
                "the game's tiers are wrong: a move from tier {tier} does not rise"
            )));
        }
    }
    Ok(())
}
