//! Presents a game as a [`Space`]. These loops over positions are the only part of a sweep's solve
//! that is compiled for each game.

use super::{
    codec::{Code, Number},
    keyed::Keyed,
    space::{Children, Edge, Location, Probes, ReachableSpace, Scope, Space, owner_by_hash},
    tally::{Kind, Tally},
};
use crate::{
    job::vectorised,
    rules::{Error, Label, Notation, Result},
};

/// How positions are given their keys.
pub trait Numbering<G: Keyed>: Sync {
    type Key: Number;

    /// Gives a position for each key, in order. Returns `None` if a key is invalid.
    fn positions(&self, game: &G, keys: &[Self::Key], each: impl FnMut(G::Position)) -> Option<()>;

    fn locate(&self, game: &G, at: &G::Position) -> Option<Location<Self::Key>>;

    /// How many other positions share this one's key.
    fn count_twins(&self, game: &G, at: &G::Position) -> u64;

    /// The rank that holds a key.
    fn owner(key: Self::Key, ranks: usize) -> usize;
}

/// The numbering by a game's own keys.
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
        for &key in keys {
            each(game.position(key)?);
        }
        Some(())
    }

    #[inline(always)]
    fn locate(&self, game: &G, at: &G::Position) -> Option<Location<G::Key>> {
        Some((game.tier(at), game.key(at)?))
    }

    #[inline(always)]
    fn count_twins(&self, game: &G, at: &G::Position) -> u64 {
        game.count_twins(at)
    }

    #[inline(always)]
    fn owner(key: G::Key, ranks: usize) -> usize {
        owner_by_hash(key, ranks)
    }
}

/// A game, a numbering of its positions, and the table that is being built.
pub struct Adapter<'a, G, N> {
    pub game: &'a G,
    pub numbering: N,
    pub label: &'a Label,
}

#[cold]
fn no_key(game: &str) -> Error {
    Error::Refused(format!(
        "play in {game} reaches a position that the sweep has no key for"
    ))
}

/// Whether a position's value depends on its moves.
fn is_open<G: Keyed>(game: &G, at: &G::Position) -> bool {
    game.settled(at).is_none() && game.end(at).is_none()
}

/// [`ReachableSpace::expand`]. Returns `None` if a key is invalid or a position has none.
#[inline(always)]
fn expand<G: Keyed>(game: &G, keys: &[G::Key], children: &mut Children<G::Key>) -> Option<bool> {
    let mut all_have_keys = true;
    let mut any_open = false;
    for &key in keys {
        let at = game.position(key)?;
        if game.end(&at).is_some() {
            continue;
        }
        any_open = any_open || game.settled(&at).is_none();
        game.moves(
            &at,
            #[inline(always)]
            |mv| {
                let Some((tier, key)) = ByKey.locate(game, &game.play(&at, mv).next) else {
                    all_have_keys = false;
                    return;
                };
                // `entry` is not inlined, and on every move it would take a fifteenth of the time.
                match children.get_mut(&tier) {
                    Some(keys) => keys.push(key),
                    None => children.entry(tier).or_default().push(key),
                }
            },
        );
    }
    all_have_keys.then_some(any_open)
}

impl<G: Notation + Keyed, N: Numbering<G>> Space<N::Key> for Adapter<'_, G, N> {
    fn distance(&self) -> bool {
        self.label.distance
    }

    fn tiers_rise(&self) -> bool {
        self.game.tiers_rise()
    }

    fn owner(&self, key: N::Key, ranks: usize) -> usize {
        N::owner(key, ranks)
    }

    fn relocate(&self, key: N::Key) -> Option<Location<N::Key>> {
        let mut location = None;
        self.numbering.positions(self.game, &[key], |at| {
            location = self.numbering.locate(self.game, &at);
        })?;
        location
    }

    fn back_up(
        &self,
        keys: &[N::Key],
        first: usize,
        scope: Scope,
        best: &mut [Code],
        by_rank: &mut [Probes<N::Key>],
    ) -> Result<bool> {
        let game = self.game;
        let mut index = 0;
        let mut any_unsettled = false;
        let mut failure = None;
        let decoded = self.numbering.positions(game, keys, |at| {
            let mut raise = |value| match Code::new(value, self.label.distance) {
                Ok(code) => best[index] = best[index].max(code),
                Err(error) => failure = Some(error),
            };
            let mut all_have_keys = true;
            let settled = game.settled(&at);
            any_unsettled |= settled.is_none();
            // The scope is `All` unless the game has origins, so other games compile no test of it.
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
                    // This test comes first, since an index need not number a settled position.
                    if let Some(value) = game.settled(&step.next) {
                        raise(step.worth(value));
                    } else if let Some((tier, key)) = self.numbering.locate(game, &step.next) {
                        let probes = &mut by_rank[N::owner(key, by_rank.len())];
                        probes.edges.push(Edge {
                            parent: (first + index) as u32,
                            gain: step.gain,
                            again: step.again,
                        });
                        probes.targets.push((tier, key));
                    } else {
                        all_have_keys = false;
                    }
                });
            }
            if !all_have_keys {
                failure = Some(no_key(&game.name()));
            }
            index += 1;
        });
        if let Some(error) = failure {
            return Err(error);
        }
        decoded.ok_or_else(|| no_key(&game.name()))?;
        Ok(any_unsettled)
    }

    fn tally(&self, keys: &[N::Key], codes: &[Code]) -> Result<Tally> {
        const CACHED_ROWS: usize = 64;

        let game = self.game;
        let population = game.population().filter(|_| self.label.from.is_none());
        let mut tally = Tally {
            keys: keys.len() as u64,
            ..Tally::default()
        };
        let mut codes = codes.iter();
        // The row that each value was last counted in, by a hash of the value.
        let mut last_rows = [0; CACHED_ROWS];
        let decoded = self.numbering.positions(game, keys, |at| {
            let code = codes.next().copied().unwrap_or(Code::NONE);
            let value = code.value(self.label.distance);
            let positions = 1 + self.numbering.count_twins(game, &at);
            tally.covered += positions;
            tally.most_twins = tally.most_twins.max(positions);
            if population.as_ref().is_some_and(|(_, holds)| !holds(&at)) {
                return;
            }
            let finished = match value.plies {
                Some(plies) => plies == 0,
                None => game.end(&at).is_some(),
            };
            let kind = Kind::new(game.verdict(&at, value), finished);
            let plies = value.plies.unwrap_or(0) as usize;
            let hash = (plies * 5).wrapping_add_signed(value.margin.into());
            let row = &mut last_rows[hash % CACHED_ROWS];
            if tally.counts.get(*row).is_none_or(|count| count.0 != kind) {
                *row = tally.row(kind);
            }
            tally.counts[*row].1 += positions;
        });
        decoded.ok_or_else(|| no_key(&game.name()))?;
        Ok(tally)
    }
}

impl<G: Notation + Keyed> ReachableSpace<G::Key> for Adapter<'_, G, ByKey> {
    fn seeds(&self, each: &mut dyn FnMut(u32, G::Key) -> Result<()>) -> Result<()> {
        let game = self.game;
        let mut add = |at: G::Position| match game.key(&at) {
            Some(key) => each(game.tier(&at), key),
            None => Err(no_key(&game.name())),
        };
        if let Some(from) = &self.label.from {
            return add(game.read(from)?);
        }
        let mut outcome = Ok(());
        game.seeds(|at| {
            if outcome.is_ok() {
                outcome = add(at);
            }
        });
        outcome
    }

    fn expand(&self, keys: &[G::Key], children: &mut Children<G::Key>) -> Result<bool> {
        let expansion = vectorised(
            #[inline(always)]
            || expand(self.game, keys, children),
        );
        expansion.ok_or_else(|| no_key(&self.game.name()))
    }

    fn has_origins(&self) -> bool {
        G::HAS_ORIGINS
    }

    fn parents_in_tier(&self, key: G::Key, parents: &mut Vec<G::Key>) -> Option<()> {
        // The test is of a constant, so a game with no origins compiles none of the rest.
        if !G::HAS_ORIGINS {
            return None;
        }
        let game = self.game;
        game.origins(&game.position(key)?, |parent| {
            if let Some(key) = game.key(&parent)
                && is_open(game, &parent)
            {
                parents.push(key);
            }
        });
        Some(())
    }

    fn children_in_tier(&self, key: G::Key, children: &mut Vec<G::Key>) -> Option<()> {
        if !G::HAS_ORIGINS {
            return None;
        }
        let game = self.game;
        let at = game.position(key)?;
        if is_open(game, &at) {
            game.moves(&at, |mv| {
                let next = game.play(&at, mv).next;
                if game.tier(&next) == game.tier(&at)
                    && let Some(key) = game.key(&next)
                {
                    children.push(key);
                }
            });
        }
        Some(())
    }
}
