//! The traits that a method implements: a solver, and a reader of its tables.

use std::ops::RangeInclusive;

use super::{Audit, BigUint, Finder, Statistics};
use crate::{
    job::{Job, Plan, Setting, Task},
    rules::{Game, Label, Notation, Result, Step, Value},
    table::Table,
};

/// A method of building a game's tables, and of opening them.
///
/// Add one to a game with [`Entry::with`](crate::entry::Entry::with). If the game's positions can
/// be numbered, [`numbered`](super::numbered) supplies the table and its reader.
///
/// # Example
///
/// This solver suits any numbered game in which every move passes the turn, scores nothing and
/// lowers the position's number, and whose margins are -1, 0 and 1.
///
/// ```
/// use foregone_core::{
///     job::{Job, Plan, Task},
///     methods::{Reader, Solver, numbered::{self, Code, Numbered}},
///     rules::{Result, Value},
///     rules::Label,
///     table::Table,
/// };
///
/// struct InOrder;
///
/// impl<G: Numbered> Solver<G> for InOrder {
///     fn method(&self) -> &'static str {
///         "in-order"
///     }
///
///     fn offers(&self, _: &G, label: &Label) -> bool {
///         label.distance && label.from.is_none() && label.pieces.is_none()
///     }
///
///     fn plan(&self, game: &G, _: &Label, _: &Job) -> Result<Plan> {
///         let disk = 4.0 * game.count() as f64;
///         Ok(Plan { disk, rough: true, ..Plan::default() })
///     }
///
///     fn solve(&self, game: &G, task: &Task) -> Result<()> {
///         let mut values: Vec<Value> = Vec::new();
///         for number in 0..game.count() {
///             task.job().check_stopped()?;
///             let at = game.numbered(number);
///             let mut best = game.end(&at);
///             for mv in game.legal_moves(&at) {
///                 let step = game.play(&at, mv);
///                 let next = values[game.number(&step.next) as usize];
///                 best = best.max(Some(step.worth(next)));
///             }
///             values.push(best.expect("an unfinished position has a move"));
///         }
///         let word = |value: &Value| Code::new(value.margin, value.plies.unwrap_or(0)).0;
///         numbered::write(task, game.count(), values.iter().map(word))
///     }
///
///     fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
///         numbered::open(game, table)
///     }
/// }
/// ```
pub trait Solver<G: Notation>: Send + Sync {
    /// The method's name, by which users choose it and a table's label records it.
    fn method(&self) -> &'static str;

    /// Whether it builds tables with this label's `distance`, `from` and `pieces`.
    fn offers(&self, game: &G, label: &Label) -> bool;

    /// Whether it shares a solve among a job's peers. If not, it is given a job without any.
    fn splits(&self, _game: &G) -> bool {
        false
    }

    /// What can be set for the solve of this table. [`Job::settings`] has the values chosen.
    fn settings(&self, _game: &G, _label: &Label) -> Vec<Setting> {
        Vec::new()
    }

    /// Estimates the solve, or refuses one that is past a limit of the method.
    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan>;

    /// Builds the table, resuming from the task's checkpoint if it has one.
    fn solve(&self, game: &G, task: &Task) -> Result<()>;

    /// Whether its tables of the game called `name` hold this game's positions. For example, a
    /// table of `bridge:26` serves `bridge:13`.
    fn serves(&self, game: &G, name: &str) -> bool {
        name == game.name()
    }

    /// Opens a table that it offers and that serves this game.
    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>>;
}

/// An open table.
///
/// Its bytes are not trusted. Contents that cannot be right must be reported as
/// [`Error::Damaged`](crate::rules::Error::Damaged).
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
        let steps = moves.iter().map(|&mv| game.play(at, mv));
        step_values(game, steps, |next| self.values(next))
    }

    /// Reads the whole table, and checks that its contents are possible.
    fn check(&self) -> Result<()>;

    /// Checks the values against the rules.
    fn audit(&self, job: &Job) -> Result<Audit>;

    /// The game's positions as a whole, for statistics and export. It is `None` if the table only
    /// answers for some of them, as one that was built for a smaller size does.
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
    /// The number of positions that the table answers for, or `None` if it is infinite.
    fn covered(&self) -> Result<Option<BigUint>>;

    /// The positions, counted by result.
    fn statistics(&self, job: &Job) -> Result<Statistics>;

    /// The positions that are counted. It may leave out those whose ply is not in `plies`.
    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>>;

    /// Whether it lists only the positions that play reaches from the start, or from the label's
    /// `from`, and their twins.
    fn is_closure(&self) -> bool {
        false
    }

    /// A way to find positions without listing them, if the table has one.
    fn finder(&self) -> Option<&dyn Finder<G>> {
        None
    }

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

    /// Some best moves of a position that the table holds. There must be at least one for an
    /// unfinished position that [is crowded](crate::rules::Insight::is_crowded).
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

/// A published theorem that answers positions without a table. Its answers say that they came from
/// theory.
pub trait Theory<G: Game>: Send + Sync {
    /// The value of a position.
    fn value(&self, game: &G, at: &G::Position) -> Value;

    /// Its Grundy value, if the theorem tells it.
    fn grundy(&self, game: &G, at: &G::Position) -> Option<u64>;

    /// Some best moves of an unfinished position, and at least one.
    fn best_moves(&self, game: &G, at: &G::Position) -> Vec<G::Move>;
}

/// The worth of each step to its maker. A step that ends the game is valued by the rules, and all
/// the others by one call of `values`.
pub fn step_values<G: Game>(
    game: &G,
    steps: impl Iterator<Item = Step<G::Position>>,
    values: impl FnOnce(&[G::Position]) -> Result<Vec<Option<Value>>>,
) -> Result<Vec<Option<Value>>> {
    struct Pending {
        end: Option<Value>,
        gain: i16,
        again: bool,
    }

    let mut unfinished = Vec::with_capacity(steps.size_hint().0);
    let mut pending = Vec::with_capacity(steps.size_hint().0);
    for Step { next, gain, again } in steps {
        let end = game.end(&next);
        if end.is_none() {
            unfinished.push(next);
        }
        pending.push(Pending { end, gain, again });
    }
    let mut found = values(&unfinished)?.into_iter();
    let mut worths = Vec::with_capacity(pending.len());
    for step in pending {
        let next = step.end.or_else(|| found.next().flatten());
        worths.push(next.map(|next| next.before(step.gain, step.again)));
    }
    Ok(worths)
}

/// Positions in numbered slots. Each position is in exactly one slot, and a slot holds one position
/// or none.
pub trait Listing<G: Game>: Sync {
    /// The number of slots.
    fn slots(&self) -> BigUint;

    /// The positions in `count` slots from `first`, in order.
    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>>;

    /// About the most moves that a position has. Override it if that is so many that only a few
    /// positions can be held in memory with their moves.
    fn most_moves(&self) -> u64 {
        1
    }
}
