//! Method 2: retrograde analysis, tier by tier, for any game. It shares no solving code with the diagrams.
//!
//! [`Sweep`] finds the reachable positions forwards, as sorted keys; `IndexedSweep` takes them from a perfect index.
//! Both then back the values up from the last tier to the first. Work is held in small compressed pieces, which go to
//! disk past the memory budget. Each key belongs to one rank of the job, so no rank holds the whole game.

mod backward;
mod blob;
mod closure;
mod codec;
mod cycles;
mod draft;
mod forward;
mod gather;
mod indexed;
pub mod layers;
mod puzzle;
mod retreat;
mod sorted;
mod space;
mod tally;
mod window;
mod witness;
mod work;

pub use codec::Key;
pub use indexed::{Index, IndexTier, Indexed, IndexedSweep};
pub use puzzle::{Puzzle, PuzzleSweep};

use super::{Reader, Solver};
use crate::{
    job::{Job, OVERHEAD_BYTES, Plan, Task},
    rules::{Error, Game, Notation, Result, Value},
    table::{Label, Table},
};

/// The name of this method.
pub const METHOD: &str = "sweep";

/// What the sweep asks of a game besides its rules. Margins must lie within ±127, and distances below 2^24.
pub trait Keyed: Game {
    /// `u64` or `u128`.
    type Key: Key;

    /// Whether it has [`Keyed::origins`]. A tier with cycles then takes memory for its positions alone, and not for its
    /// moves, which must all pass the turn and score nothing.
    const HAS_ORIGINS: bool = false;

    /// An exact key, which [twins](Game::twins) share and which drops history. `None`: it is too large for one.
    fn key(&self, at: &Self::Position) -> Option<Self::Key>;

    /// A position with this key. Keys come from files too, so it must return `None` for nonsense, not panic.
    fn position(&self, key: Self::Key) -> Option<Self::Position>;

    /// A number that twins share and that never falls along a move. Many small tiers need less memory than a few.
    fn tier(&self, _at: &Self::Position) -> u32 {
        0
    }

    /// Whether every move raises the tier. If not, play may go round in cycles: then each tier must fit in memory,
    /// the sweep stays on one rank, and the table always holds distances.
    fn tiers_rise(&self) -> bool {
        false
    }

    /// Gives every position of the same tier with a move to this one, or a twin of each, and no other. It may repeat
    /// them, and may take finished ones to have moves.
    fn origins(&self, _at: &Self::Position, _each: impl FnMut(Self::Position)) {}

    /// How many positions [`Game::twins`] gives, where that is quicker to tell than to make them.
    #[inline(always)]
    fn count_twins(&self, at: &Self::Position) -> u64 {
        let mut count = 0;
        self.twins(at, |_| count += 1);
        count
    }

    /// The exact value and distance, where they are quicker to see than to look up, as for a win in one move.
    /// A tier in which all are is never loaded to answer for an earlier one.
    fn settled(&self, _at: &Self::Position) -> Option<Value> {
        None
    }

    /// The positions that a complete table starts from.
    fn seeds(&self, each: impl FnMut(Self::Position)) {
        self.start().into_iter().for_each(each);
    }

    /// Where a complete table's statistics are about some of the reachable positions only: those in words, and the test for one.
    fn population(&self) -> Option<(String, impl Fn(&Self::Position) -> bool)> {
        None::<(String, fn(&Self::Position) -> bool)>
    }

    /// About how many keys follow from this position, or from the seeds.
    fn estimate(&self, _from: Option<&Self::Position>) -> Option<f64> {
        None
    }
}

/// Solves every position that play reaches, from the game's seeds or from the label's `from`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep;

impl<G: Notation + Keyed> Solver<G> for Sweep {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, game: &G, label: &Label) -> bool {
        label.pieces.is_none() && (label.distance || game.tiers_rise())
    }

    fn splits(&self, game: &G) -> bool {
        game.tiers_rise()
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let from = label
            .from
            .as_deref()
            .map(|from| game.read(from))
            .transpose()?;
        if from
            .clone()
            .or_else(|| game.start())
            .is_some_and(|first| game.key(&first).is_none())
        {
            return Err(Error::Refused(format!(
                "the positions of {} are too large for the sweep's keys",
                game.name()
            )));
        }
        let keys = game.estimate(from.as_ref());
        let values = 1.0 + f64::from(u8::from(label.distance));
        let costs = Costs {
            work_bytes: 1.9 + values,
            table_bytes: 1.2 + 0.25 * values,
            nanoseconds: 380.0,
        };
        Ok(Plan {
            rough: keys.is_none() || from.is_some(),
            ..costs.plan(keys.unwrap_or(1e8), job)
        })
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let from = task
            .label()
            .from
            .as_deref()
            .map(|from| game.read(from))
            .transpose()?;
        let space = space::Space::new(game, space::ByKey, task.label());
        let mut work = work::Work::open(&space, task)?;
        if work.is_new() {
            space.seeds(|seeds| forward::seed(&mut work, seeds, task))?;
        }
        work.choose_witnesses(&space);
        let estimate = game
            .estimate(from.as_ref())
            .map(|keys| keys / task.job().ranks() as f64);
        // Taking moves back is most of the work, where it is done.
        let share = if G::HAS_ORIGINS { 0.3 } else { 0.55 };
        forward::run(&space, &mut work, estimate, share, task)?;
        let origins = if G::HAS_ORIGINS && !game.tiers_rise() {
            Some(game as &dyn retreat::Retreat<_>)
        } else {
            None
        };
        backward::run(&space, origins, &mut work, share..0.92, task)?;
        sorted::write(&mut work, task)
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        Ok(Box::new(sorted::SortedReader::open(game, table)?))
    }
}

/// What a sweep costs for each key, as measured on Pawns.
struct Costs {
    work_bytes: f64,
    table_bytes: f64,
    nanoseconds: f64,
}

impl Costs {
    fn plan(&self, keys: f64, job: &Job) -> Plan {
        let (ranks, budget) = (job.ranks() as f64, work::Budget::of(job));
        let work = keys * self.work_bytes / ranks;
        let spilled = if work > budget.blobs as f64 {
            work * ranks
        } else {
            0.0
        };
        let held = work.min(budget.blobs as f64) + (keys * 0.6 / ranks).min(budget.window as f64);
        Plan {
            memory: OVERHEAD_BYTES as f64 / 2.0 + held,
            least_memory: 2.0 * OVERHEAD_BYTES as f64 + keys / 30.0 / ranks,
            disk: keys * self.table_bytes + spilled,
            seconds: keys * self.nanoseconds * 1e-9 / (job.threads() as f64 * ranks).powf(0.9),
            rough: false,
        }
    }
}
