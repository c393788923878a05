//! All that the sweep does with positions, a batch of keys at a time. The rest of it sees only keys and codes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    Key, Keyed,
    codec::{self, Code},
    tally::{Kind, Tally},
    witness::Meaning,
};
use crate::{
    rules::{Error, Notation, Result},
    table::Label,
};

/// Keys by tier, in no order.
pub type Children<K> = FxHashMap<u32, Vec<K>>;

/// How positions are numbered.
pub trait Numbering<G: Keyed>: Sync {
    type Key: Key;

    fn positions(&self, game: &G, keys: &[Self::Key], each: impl FnMut(G::Position)) -> Option<()>;

    /// The tier and the key.
    fn locate(&self, game: &G, at: &G::Position) -> Option<(u32, Self::Key)>;

    /// How many other positions share this one's key.
    fn count_twins(&self, game: &G, at: &G::Position) -> u64;

    fn owner(key: Self::Key, ranks: usize) -> usize;
}

/// By the game's own keys.
pub struct ByKey;

impl<G: Keyed> Numbering<G> for ByKey {
    type Key = G::Key;

    #[inline(always)]
    fn positions(
        &self,
        game: &G,
        keys: &[G::Key],
        mut each: impl FnMut(G::Position),
    ) -> Option<()> {
        keys.iter()
            .try_for_each(|&key| game.position(key).map(&mut each))
    }

    #[inline(always)]
    fn locate(&self, game: &G, at: &G::Position) -> Option<(u32, G::Key)> {
        Some((game.tier(at), game.key(at)?))
    }

    #[inline(always)]
    fn count_twins(&self, game: &G, at: &G::Position) -> u64 {
        game.count_twins(at)
    }

    #[inline(always)]
    fn owner(key: G::Key, ranks: usize) -> usize {
        owner(key, ranks)
    }
}

/// The rank that holds a key. Neighbours stay together, which keeps their gaps short.
#[inline(always)]
pub fn owner<K: Key>(key: K, ranks: usize) -> usize {
    ((u128::from(codec::hash(key >> 12)) * ranks as u128) >> 64) as usize
}

/// A move whose worth waits for the value of the position that it leaves.
#[derive(Clone, Copy)]
pub struct Link {
    /// The place of the position moved from, in its piece.
    pub parent: u32,
    pub gain: i16,
    pub again: bool,
}

impl Link {
    #[inline(always)]
    pub fn worth(self, next: Code, distance: bool) -> Result<Code> {
        match next.before_a_plain_move(distance) {
            Some(worth) if self.gain == 0 && !self.again => Ok(worth),
            _ => Code::new(next.value(true).before(self.gain, self.again), distance),
        }
    }
}

/// Moves, with the tier and key that each leads to.
#[derive(Default)]
pub struct Questions<K> {
    pub links: Vec<Link>,
    pub targets: Vec<(u32, K)>,
}

/// Which moves to ask about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Those that leave the tier.
    Exits,
    /// None, in a tier that no move leaves.
    Ends,
}

/// The backward pass's view of a game.
pub trait Backward<K>: Sync {
    fn distance(&self) -> bool;

    fn tiers_rise(&self) -> bool;

    /// Raises each position's `best` by what is settled, and adds its other moves to the questions for the rank that
    /// can answer them. Parents are numbered from `first`. Returns whether any of the positions is unsettled.
    fn ask(
        &self,
        keys: &[K],
        first: usize,
        scope: Scope,
        best: &mut [Code],
        by_rank: &mut [Questions<K>],
    ) -> Result<bool>;

    fn tally(&self, keys: &[K], codes: &[Code]) -> Result<Tally>;
}

/// The forward pass's view of a game.
pub trait Forward<K>: Sync {
    fn tiers_rise(&self) -> bool;

    /// Adds what each move leads to to `children`, and to `next` the tiers that will have to be asked.
    fn expand(
        &self,
        keys: &[K],
        children: &mut Children<K>,
        next: &mut BTreeSet<u32>,
    ) -> Result<()>;
}

pub struct Space<'a, G, N> {
    game: &'a G,
    numbering: N,
    label: &'a Label,
}

impl<'a, G: Notation + Keyed, N: Numbering<G>> Space<'a, G, N> {
    pub fn new(game: &'a G, numbering: N, label: &'a Label) -> Space<'a, G, N> {
        Space {
            game,
            numbering,
            label,
        }
    }

    fn keyless(&self) -> Error {
        Error::Refused(format!(
            "play in {} reaches a position that the sweep has no key for",
            self.game.name()
        ))
    }

    /// Gives the keys that the sweep starts from, in batches.
    pub fn seeds(&self, mut each: impl FnMut(Children<N::Key>) -> Result<()>) -> Result<()> {
        let (mut seeds, mut count, mut outcome) = (Children::default(), 0usize, Ok(()));
        let mut add = |at: G::Position| {
            let (tier, key) = self
                .numbering
                .locate(self.game, &at)
                .ok_or_else(|| self.keyless())?;
            seeds.entry(tier).or_default().push(key);
            count += 1;
            if count.is_multiple_of(1 << 16) {
                each(std::mem::take(&mut seeds))
            } else {
                Ok(())
            }
        };
        match &self.label.from {
            Some(from) => add(self.game.read(from)?)?,
            None => self.game.seeds(|at| {
                outcome = std::mem::replace(&mut outcome, Ok(())).and_then(|()| add(at))
            }),
        }
        outcome.and_then(|()| each(seeds))
    }
}

impl<G: Notation + Keyed, N: Numbering<G>> Meaning<N::Key> for Space<'_, G, N> {
    fn neighbourhood(&self, key: N::Key) -> Vec<(u32, N::Key)> {
        let game = self.game;
        let mut found = Vec::new();
        self.numbering.positions(game, &[key], |at| {
            let Some(own) = self.numbering.locate(game, &at) else {
                return;
            };
            found.push(own);
            if game.end(&at).is_none() && game.settled(&at).is_none() {
                game.moves(&at, |mv| {
                    let next = game.play(&at, mv).next;
                    // An index need not have a number for a position that is settled.
                    if game.settled(&next).is_none() {
                        found.extend(self.numbering.locate(game, &next));
                    }
                });
            }
            found[1..].sort_unstable();
        });
        found.dedup();
        found
    }

    fn owner(&self, key: N::Key, ranks: usize) -> usize {
        N::owner(key, ranks)
    }
}

impl<G: Notation + Keyed, N: Numbering<G>> Forward<N::Key> for Space<'_, G, N> {
    fn tiers_rise(&self) -> bool {
        self.game.tiers_rise()
    }

    fn expand(
        &self,
        keys: &[N::Key],
        children: &mut Children<N::Key>,
        next: &mut BTreeSet<u32>,
    ) -> Result<()> {
        let (game, mut sound, mut open) = (self.game, true, false);
        let read = self.numbering.positions(game, keys, |at| {
            if game.end(&at).is_none() {
                open = open || game.settled(&at).is_none();
                game.moves(&at, |mv| {
                    match self.numbering.locate(game, &game.play(&at, mv).next) {
                        // `entry` is not inlined, and would take a fifteenth of a sweep's time.
                        Some((tier, key)) => match children.get_mut(&tier) {
                            Some(keys) => keys.push(key),
                            None => children.entry(tier).or_default().push(key),
                        },
                        None => sound = false,
                    }
                });
            }
        });
        if open {
            next.extend(children.keys());
        }
        read.filter(|()| sound).ok_or_else(|| self.keyless())
    }
}

impl<G: Notation + Keyed, N: Numbering<G>> Backward<N::Key> for Space<'_, G, N> {
    fn distance(&self) -> bool {
        self.label.distance
    }

    fn tiers_rise(&self) -> bool {
        self.game.tiers_rise()
    }

    fn ask(
        &self,
        keys: &[N::Key],
        first: usize,
        scope: Scope,
        best: &mut [Code],
        by_rank: &mut [Questions<N::Key>],
    ) -> Result<bool> {
        let (game, mut place, mut open, mut failure) = (self.game, 0, false, None);
        let read = self.numbering.positions(game, keys, |at| {
            let mut raise = |value| match Code::new(value, self.label.distance) {
                Ok(code) => best[place] = best[place].max(code),
                Err(error) => failure = Some(error),
            };
            let mut sound = true;
            let settled = game.settled(&at);
            open |= settled.is_none();
            if let Some(value) = settled.or_else(|| game.end(&at)) {
                raise(value);
            } else if !G::HAS_ORIGINS || scope != Scope::Ends {
                game.moves(&at, |mv| {
                    let step = game.play(&at, mv);
                    if G::HAS_ORIGINS
                        && scope == Scope::Exits
                        && game.tier(&step.next) == game.tier(&at)
                    {
                        return;
                    }
                    if let Some(value) = game.settled(&step.next) {
                        raise(step.worth(value));
                    } else if let Some((tier, key)) = self.numbering.locate(game, &step.next) {
                        let questions = &mut by_rank[N::owner(key, by_rank.len())];
                        questions.links.push(Link {
                            parent: (first + place) as u32,
                            gain: step.gain,
                            again: step.again,
                        });
                        questions.targets.push((tier, key));
                    } else {
                        sound = false;
                    }
                });
            }
            if !sound {
                failure = Some(self.keyless());
            }
            place += 1;
        });
        failure.map_or(read.map(|()| open).ok_or_else(|| self.keyless()), Err)
    }

    fn tally(&self, keys: &[N::Key], codes: &[Code]) -> Result<Tally> {
        let (game, population) = (
            self.game,
            self.game.population().filter(|_| self.label.from.is_none()),
        );
        let mut tally = Tally {
            keys: keys.len() as u64,
            ..Tally::default()
        };
        // `rows` remembers, by a hash of the value, the row that it last went to.
        let (mut codes, mut rows) = (codes.iter(), [0; 64]);
        let read = self.numbering.positions(game, keys, |at| {
            let value = codes
                .next()
                .map_or(Code::NONE, |&code| code)
                .value(self.label.distance);
            let twins = 1 + self.numbering.count_twins(game, &at);
            tally.covered += twins;
            tally.most_twins = tally.most_twins.max(twins);
            if population.as_ref().is_none_or(|(_, holds)| holds(&at)) {
                let kind = Kind::new(
                    game.verdict(&at, value),
                    value
                        .plies
                        .map_or_else(|| game.end(&at).is_some(), |plies| plies == 0),
                );
                let hint = &mut rows[(value.plies.unwrap_or(0) as usize * 5)
                    .wrapping_add_signed(value.margin.into())
                    % 64];
                if tally.counts.get(*hint).is_none_or(|row| row.0 != kind) {
                    *hint = tally.row(kind);
                }
                tally.counts[*hint].1 += twins;
            }
        });
        read.map(|()| tally).ok_or_else(|| self.keyless())
    }
}
