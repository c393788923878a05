//! The traits that a search implements, and what it is given when it runs.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use serde::Serialize;

use super::{archive::Archive, guide::Bounds};
use crate::{
    job::{CacheUse, Job, Setting, Settings},
    methods::Solver,
    rules::{Game, Notation, Result, Value},
    table::Table,
};

/// A way to search a game. It holds no state; that of a search is in its [`Proofs`].
pub trait Prover<G: Game>: Send + Sync {
    /// A search that has proved nothing yet, and that will hold at most `bytes` when run on so many
    /// threads.
    fn open(&self, game: &G, bytes: usize, threads: usize) -> Box<dyn Proofs<G>>;

    /// Bounds on the margin of an unfinished position that need no search. With them, a kept result
    /// settles more moves: in a game that is only won or lost, every move of a lost position loses.
    fn bounds(&self, _game: &G, _at: &G::Position) -> Bounds {
        Bounds::within(i16::MAX)
    }

    /// What can be set for its searches. [`Proofs::configure`] gets the values.
    fn settings(&self, _game: &G) -> Vec<Setting> {
        Vec::new()
    }
}

/// A running search: what has been proved of a game, and the means to prove more. Whatever one call
/// proves serves the next.
///
/// Five methods are required: [`prove`](Proofs::prove) and [`work`](Proofs::work), and for
/// checkpoints [`encoding`](Proofs::encoding), [`save`](Proofs::save) and
/// [`restore`](Proofs::restore). A search that saves nothing does nothing in the last two.
pub trait Proofs<G: Game>: Send + Sync {
    /// What it does besides proving margins.
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    /// Takes the values that were chosen for its [settings](Prover::settings). It is called at most
    /// once, before anything is restored or proved. It must ignore names that are not its own.
    fn configure(&mut self, _settings: &Settings) -> Result<()> {
        Ok(())
    }

    /// Called before each unfinished position is searched, so that it can take or build the tables
    /// that it needs.
    fn prepare(&mut self, _at: &G::Position, _tables: &dyn TableSource<G>) -> Result<()> {
        Ok(())
    }

    /// The value of an unfinished position, and a best move. It is `None` if the search was stopped
    /// first; or, if [`Controls::stop`] has not said yes, if the position is not settled within
    /// [`Controls::depth`] or the prover's own reach.
    fn prove(
        &self,
        at: &G::Position,
        controls: &Controls<G::Position>,
    ) -> Result<Option<(Value, G::Move)>>;

    /// Best play to the end, starting with the move in `proved`, which [`Proofs::prove`] has just
    /// given. It is asked only of a prover with [`Abilities::lines`]. `None` means that it was
    /// stopped first, or the result has no line.
    fn best_line(
        &self,
        _at: &G::Position,
        _proved: (Value, G::Move),
        _controls: &Controls<G::Position>,
    ) -> Result<Option<Vec<G::Move>>> {
        Ok(None)
    }

    /// The values of unfinished positions, as far as they were proved before the stop and within
    /// the depth.
    fn values(
        &self,
        positions: &[G::Position],
        controls: &Controls<G::Position>,
    ) -> Result<Vec<Option<Value>>> {
        let mut values = vec![None; positions.len()];
        for (value, at) in values.iter_mut().zip(positions) {
            *value = self.prove(at, controls)?.map(|(value, _)| value);
            if value.is_none() && (controls.stop)() {
                break;
            }
        }
        Ok(values)
    }

    /// The Grundy value of a position, if proving it has shown that.
    fn grundy(&self, _at: &G::Position) -> Option<u64> {
        None
    }

    /// The move to play in a game, given what is proved of the position. It should come by the
    /// deadline.
    fn advise(
        &self,
        _at: &G::Position,
        proved: Option<(Value, G::Move)>,
        _deadline: Instant,
    ) -> Option<G::Move> {
        proved.map(|(_, best)| best)
    }

    /// The work so far. It may be asked for while a proof runs.
    fn work(&self) -> Work;

    /// How often each of its caches has been asked so far, and how often it knew.
    fn caches(&self) -> Vec<CacheUse> {
        Vec::new()
    }

    /// The settings, other than defaults, that change the meaning of [`Proofs::save`]'s bytes.
    /// Checkpoints record them, and are restored only under the same values.
    fn depends_on(&self) -> Settings {
        Settings::default()
    }

    /// The name and version of the meaning of [`Proofs::save`]'s bytes.
    fn encoding(&self) -> &'static str;

    /// Gives the results that are worth keeping, in small pieces, a [part](Archive::part) at a
    /// time. It may leave out those that it has given or restored before. It may be called from
    /// [`Controls::stop`], while a proof runs.
    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()>;

    /// Takes back a piece that was saved for the same game in the same encoding. It is trusted.
    fn restore(&self, piece: &[u8]) -> Result<()>;

    /// How its pieces are merged. Without it they are kept as they are, which suits a search that
    /// saves nothing.
    fn archive(&self) -> Option<&dyn Archive> {
        None
    }
}

/// What a prover does besides proving margins. The default is none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// A distance in one of its values is exact, so it is reported, and it orders the moves. The
    /// search of a game with cycles needs this, or its best moves could go round for ever.
    pub distances: bool,
    /// It has [`Proofs::best_line`].
    pub lines: bool,
    /// It keeps to [`Controls::depth`].
    pub depth: bool,
}

/// Gives the value of a position, where a solved table holds it.
pub type Probe<'a, P> = &'a (dyn Fn(&P) -> Option<Value> + Sync);

/// How one call runs.
pub struct Controls<'a, P> {
    /// How many of the current rayon pool's threads to use. With one, the work is the same every
    /// time.
    pub threads: usize,
    /// Asked after every few milliseconds of work at most, with no lock held that [`Proofs::save`]
    /// takes. Once it says yes, the call returns what it has.
    pub stop: &'a (dyn Fn() -> bool + Sync),
    /// Asked before a position is expanded.
    pub tables: Option<Probe<'a, P>>,
    /// Look no more plies ahead than this, which is at least 1. Only a prover with
    /// [`Abilities::depth`] is given one.
    pub depth: Option<u32>,
}

impl<P> Default for Controls<'_, P> {
    fn default() -> Self {
        Controls {
            threads: 1,
            stop: &|| false,
            tables: None,
            depth: None,
        }
    }
}

impl<P> Controls<'_, P> {
    /// Calls `run` once on each of the threads, and waits for them all.
    pub fn on_each_thread(&self, run: &(dyn Fn() + Sync)) {
        run_on_threads(self.threads, run);
    }
}

/// This is not generic, so rayon's scope is compiled once and not for every game.
fn run_on_threads(threads: usize, run: &(dyn Fn() + Sync)) {
    if threads <= 1 {
        return run();
    }
    rayon::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| run());
        }
        run();
    });
}

/// The tables that a search may use besides solved ones, such as pattern databases.
pub trait TableSource<G: Game> {
    /// The threads, the memory budget and the progress.
    fn job(&self) -> &Job;

    /// The tables that serve the game, by any method.
    fn tables(&self) -> Vec<Table>;

    /// The solver's default table of the game, which is built now unless a whole one is in the
    /// folder. It is `None` if the search may not write, or if the table cannot be built here, and
    /// then the user has been told why.
    fn build(&self, solver: Arc<dyn Solver<G>>) -> Result<Option<Table>>
    where
        G: Notation;
}

/// What a search has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// Positions whose moves were looked at.
    pub expanded: u64,
    /// Positions that a solved table settled.
    pub table_hits: u64,
}

impl Work {
    /// The work done since `earlier` was read.
    pub fn since(self, earlier: Work) -> Work {
        Work {
            expanded: self.expanded - earlier.expanded,
            table_hits: self.table_hits - earlier.table_hits,
        }
    }
}

/// [`Work`] as the threads add to it.
#[derive(Default)]
pub(super) struct Counters {
    pub expanded: AtomicU64,
    pub table_hits: AtomicU64,
}

impl Counters {
    pub fn read(&self) -> Work {
        Work {
            expanded: self.expanded.load(Relaxed),
            table_hits: self.table_hits.load(Relaxed),
        }
    }
}
