//! What a method gives a game: a solver, and a reader of its tables.

use std::ops::RangeInclusive;

use super::{Audit, BigUint, Statistics};
use crate::{
    job::{Job, Plan, Task},
    rules::{Game, Notation, Result, Step, Value},
    table::{Label, Table},
};

/// A method of building a game's tables, and of opening them.
pub trait Solver<G: Notation>: Send + Sync {
    /// The name by which `--method` picks it.
    fn method(&self) -> &'static str;

    /// Whether it builds tables with this label's `distance`, `from` and `pieces`.
    fn offers(&self, game: &G, label: &Label) -> bool;

    /// Whether it shares a solve among a job's peers. If not, it is given a job without any.
    fn splits(&self, _game: &G) -> bool {
        false
    }

    /// Estimates the solve, or refuses one that is past a limit of the method.
    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan>;

    /// Builds the table, resuming from the task's checkpoint if it has one.
    fn solve(&self, game: &G, task: &Task) -> Result<()>;

    /// Whether its tables of the game called `name` hold this game's positions: `bridge:26` serves `bridge:13`.
    fn serves(&self, game: &G, name: &str) -> bool {
        name == game.name()
    }

    /// Opens a table that it offers and that serves this game.
    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>>;
}

/// An open table. Its bytes are not trusted: what cannot be right is [`Error::Damaged`](crate::rules::Error::Damaged).
pub trait Reader<G: Notation>: Send + Sync {
    /// The value of a position, or `None` if the table does not hold it.
    fn value(&self, at: &G::Position) -> Result<Option<Value>>;

    /// [`Reader::value`] of many positions, which may be faster than asking for each.
    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        positions.iter().map(|at| self.value(at)).collect()
    }

    /// The worth of each of these moves to its maker.
    fn move_values(
        &self,
        game: &G,
        at: &G::Position,
        moves: &[G::Move],
    ) -> Result<Vec<Option<Value>>> {
        step_values(game, moves.iter().map(|&mv| game.play(at, mv)), |next| {
            self.values(next)
        })
    }

    /// Reads the whole table, and checks that its contents are possible.
    fn check(&self) -> Result<()>;

    /// Checks the values against the rules.
    fn audit(&self, job: &Job) -> Result<Audit>;

    /// The game's positions as a whole, for `stats` and `export`. `None`: the table only answers some of them, as one
    /// that was built for a smaller size does.
    fn as_population(&self) -> Option<&dyn Population<G>> {
        None
    }

    /// What it can tell without looking up every move.
    fn shortcuts(&self) -> &dyn Shortcuts<G> {
        &NoShortcuts
    }
}

/// The positions of a table as a whole, which can be counted and listed.
pub trait Population<G: Notation> {
    /// The number of positions that the table answers for, unless there is no end to them.
    fn covered(&self) -> Result<Option<BigUint>>;

    /// The positions, counted by result.
    fn statistics(&self, job: &Job) -> Result<Statistics>;

    /// The positions that are counted. It may leave out those whose ply is not in `plies`.
    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>>;

    /// The table as a finite automaton in text, if it is one.
    fn automaton(&self) -> Option<String> {
        None
    }
}

/// What a [`Reader`] can tell without looking up every move. By default it tells nothing.
pub trait Shortcuts<G: Notation> {
    /// The Grundy value of a position, if the table tells it.
    fn grundy(&self, _at: &G::Position) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Some best moves of a position that the table holds. There must be one for an unfinished position that
    /// [is crowded](crate::rules::Insight::is_crowded).
    fn best_moves(&self, _at: &G::Position) -> Result<Vec<G::Move>> {
        Ok(Vec::new())
    }

    /// The names of the moves of a best line, from an unfinished position that the table holds.
    fn best_line(&self, _at: &G::Position) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

struct NoShortcuts;

impl<G: Notation> Shortcuts<G> for NoShortcuts {}

/// A published theorem that answers positions with no table. Its answers say that they came from theory.
pub trait Theory<G: Game>: Send + Sync {
    /// The value of a position.
    fn value(&self, game: &G, at: &G::Position) -> Value;

    /// Its Grundy value, if the theorem tells it.
    fn grundy(&self, game: &G, at: &G::Position) -> Option<u64>;

    /// Some best moves of an unfinished position, and at least one.
    fn best_moves(&self, game: &G, at: &G::Position) -> Vec<G::Move>;
}

/// The worth of each step, taking the positions that end the game from the rules and the others from `values`.
pub fn step_values<G: Game>(
    game: &G,
    steps: impl Iterator<Item = Step<G::Position>>,
    values: impl FnOnce(&[G::Position]) -> Result<Vec<Option<Value>>>,
) -> Result<Vec<Option<Value>>> {
    let mut unfinished = Vec::with_capacity(steps.size_hint().0);
    let note = |Step { next, gain, again }| {
        let end = game.end(&next);
        unfinished.extend(end.is_none().then_some(next));
        (end, gain, again)
    };
    let steps: Vec<_> = steps.map(note).collect();
    let mut found = values(&unfinished)?.into_iter();
    let worth = |(end, gain, again): (Option<Value>, _, _)| {
        Some(end.or_else(|| found.next()?)?.before(gain, again))
    };
    Ok(steps.into_iter().map(worth).collect())
}

/// Positions in numbered slots, each in exactly one. A slot may be empty.
pub trait Listing<G: Game>: Sync {
    /// The number of slots.
    fn slots(&self) -> BigUint;

    /// The positions in `count` slots from `first`, in order.
    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>>;

    /// About the most moves that a position has, where that is so many that few can be held with theirs at once.
    fn most_moves(&self) -> u64 {
        1
    }
}
