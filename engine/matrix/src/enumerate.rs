//! Finds the extreme equilibria.
//!
//! In general, it walks the smaller of the two polytopes, and for each vertex lists the face of the
//! other polytope that completes it to an equilibrium. If the game is strictly competitive
//! (zero-sum once the payoffs are rescaled), one linear program finds both faces.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    time::{Duration, Instant},
};

use foregone_core::{
    entry::Folder,
    job::{Job, Task},
    rules::{Error, Result, text},
};
use num_bigint::BigInt;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{
    Effort, Mix,
    checkpoint::{self, Frontier},
    dictionary::Dictionary,
    estimate::{Estimate, estimate},
    grid::Grid,
    linear,
    polytope::{Face, Polytope},
    vertices::{Branch, Walk},
};

/// In the units of [`Dictionary::cost`]: some minutes of one core.
const MAX_COST: f64 = 2e11;
const MAX_EQUILIBRIA: usize = 1 << 20;
/// A linear program has already given a strictly competitive game's value, so less is spent on
/// listing its equilibria.
const MAX_COMPETITIVE_COST: f64 = 3e9;
const MAX_COMPETITIVE_PROBABILITIES: usize = 1 << 22;
/// The memory that an equilibrium needs besides its mixes, until it is printed.
const EQUILIBRIUM_BYTES: u64 = 1024;
/// A walk that is over this soon never touches the folder. A longer one pauses this often, to see
/// whether a checkpoint is due.
const SPELL: Duration = Duration::from_millis(100);
/// What its saved work is called in a list.
const METHOD: &str = "equilibria";

pub(super) struct Search<'a> {
    /// Each player's payoffs, with a row for each of that player's strategies.
    payoffs: &'a [Grid; 2],
    denominators: &'a [BigInt; 2],
    is_limited: bool,
    job: &'a Job,
    /// Where the walk is saved, if anywhere.
    folder: Option<&'a Folder>,
    is_saved: AtomicBool,
    /// A set, since a vertex whose visit was cut short is visited again.
    found: Mutex<FxHashSet<[Mix; 2]>>,
    bytes: AtomicU64,
}

/// The result of a search.
pub(super) struct Found {
    pub equilibria: Vec<[Mix; 2]>,
    /// Why there may be more.
    pub incomplete: Option<Error>,
    /// Whether a checkpoint holds what was done before a stop.
    pub is_saved: bool,
}

/// An estimate of the size of a player's whole polytope.
struct Measured {
    player: usize,
    size: Estimate,
}

impl<'a> Search<'a> {
    pub fn new(
        payoffs: &'a [Grid; 2],
        denominators: &'a [BigInt; 2],
        effort: Effort,
        folder: Option<&'a Folder>,
        job: &'a Job,
    ) -> Search<'a> {
        let bytes = AtomicU64::new(3 * (payoffs[0].bytes() + payoffs[1].bytes()));
        Search {
            payoffs,
            denominators,
            is_limited: effort == Effort::Limited,
            job,
            folder,
            is_saved: AtomicBool::new(false),
            found: Mutex::default(),
            bytes,
        }
    }

    pub fn run(self) -> Result<Found> {
        if is_strictly_competitive(self.payoffs) {
            self.job
                .progress()
                .advance("solving the linear program", 0.0);
            let (_, optimal) = linear::minimax(&self.payoffs[0], true, self.job)?;
            if let Err(reason) = self.interchange(&optimal) {
                return Ok(Found {
                    equilibria: vec![optimal],
                    incomplete: Some(reason),
                    is_saved: false,
                });
            }
            return Ok(self.into_found(None));
        }
        match self.enumerate() {
            Ok(()) => Ok(self.into_found(None)),
            Err(reason) if matches!(reason.root(), Error::Stopped(_)) => {
                Ok(self.into_found(Some(reason)))
            }
            Err(reason) => Err(reason),
        }
    }

    fn into_found(self, incomplete: Option<Error>) -> Found {
        Found {
            equilibria: self.found.lock().drain().collect(),
            incomplete,
            is_saved: self.is_saved.load(Ordering::Relaxed),
        }
    }

    fn polytope(&self, player: usize) -> Polytope {
        Polytope::new(&self.payoffs[1 - player], &self.denominators[1 - player])
    }

    fn reserve(&self, bytes: u64) -> Result<()> {
        let total = self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if total <= self.job.usable_memory() {
            Ok(())
        } else {
            Err(self.job.out_of_memory("the equilibria"))
        }
    }

    fn add(&self, mixes: [Mix; 2]) -> Result<()> {
        let mut found = self.found.lock();
        if !found.contains(&mixes) {
            self.reserve(EQUILIBRIUM_BYTES + mixes[0].bytes() + mixes[1].bytes())?;
            found.insert(mixes);
        }
        if self.is_limited && found.len() > MAX_EQUILIBRIA {
            Err(too_many(MAX_EQUILIBRIA))
        } else {
            Ok(())
        }
    }

    fn enumerate(&self) -> Result<()> {
        let polytopes = [self.polytope(0), self.polytope(1)];
        let Measured { player, size } = self.smaller(&polytopes)?;
        // The root is the origin, which is no mix, so it needs no visit.
        let mut frontier = Frontier {
            player,
            bases: 1,
            estimated_bases: size.bases,
            branches: Branch::all(&polytopes[player].whole().root),
        };
        let Some(folder) = self.folder else {
            return self.walk(&polytopes, &mut frontier, None);
        };
        let Grid { rows, columns, .. } = self.payoffs[0];
        let subject = format!("matrix:{rows}x{columns}");
        let identity = checkpoint::identity(self.payoffs, self.denominators);
        if !folder.has_workspace(&subject, METHOD, &identity) {
            let first_spell = self.walk(&polytopes, &mut frontier, Some(SPELL));
            if frontier.branches.is_empty() || !can_resume_after(&first_spell) {
                return first_spell;
            }
        }
        match folder.workspace(&subject, METHOD, &identity, self.job) {
            Ok(workspace) => {
                self.walk_saving(&polytopes, frontier, &workspace.task(self.job)?)?;
                workspace.clear();
                Ok(())
            }
            Err(error) => {
                self.job.check_stopped()?;
                self.note_unsaved(&error);
                self.walk(&polytopes, &mut frontier, None)
            }
        }
    }

    /// Walks to the end from the last checkpoint, or else from `frontier`.
    fn walk_saving(
        &self,
        polytopes: &[Polytope; 2],
        frontier: Frontier,
        task: &Task,
    ) -> Result<()> {
        let resumed = checkpoint::resume(task, polytopes, &|mixes| self.add(mixes))?;
        let mut frontier = resumed.unwrap_or(frontier);
        loop {
            let spell = self.walk(polytopes, &mut frontier, Some(SPELL));
            if frontier.branches.is_empty() || !can_resume_after(&spell) {
                return spell;
            }
            if spell.is_err() || task.checkpoint_is_due() {
                let saved = checkpoint::save(task, &frontier, &self.found.lock());
                self.is_saved.store(saved.is_ok(), Ordering::Relaxed);
                // The answer matters more than the means to resume.
                if let Err(error) = saved {
                    self.note_unsaved(&error);
                    return spell.and_then(|()| self.walk(polytopes, &mut frontier, None));
                }
            }
            spell?;
        }
    }

    fn note_unsaved(&self, error: &Error) {
        let note = format!("the search for equilibria is not saved: {error}");
        self.job.progress().note(note);
    }

    /// Moves the frontier on, for about so long or to the end.
    fn walk(
        &self,
        polytopes: &[Polytope; 2],
        frontier: &mut Frontier,
        time: Option<Duration>,
    ) -> Result<()> {
        let whole = polytopes[frontier.player].whole();
        let bases = AtomicU64::new(frontier.bases);
        let report = |more: u64| {
            let count = bases
                .fetch_add(more, Ordering::Relaxed)
                .saturating_add(more);
            let activity = format!("{} vertices", text::grouped(count));
            let fraction = (count as f64 / frontier.estimated_bases).min(0.99);
            self.job.progress().advance(activity, fraction);
        };
        let walk = Walk {
            job: self.job,
            visit: &|vertex| self.complete(polytopes, frontier.player, &whole, vertex),
            report: &report,
        };
        let pause_at = time.map(|time| Instant::now() + time);
        let walked = walk.run_until(&mut frontier.branches, pause_at);
        let bases = bases.into_inner();
        let searched = bases.saturating_sub(frontier.bases);
        self.job.progress().count("bases", searched);
        frontier.bases = bases;
        walked
    }

    /// Adds every extreme equilibrium in which `player` plays the mix at a vertex of `whole`.
    fn complete(
        &self,
        polytopes: &[Polytope; 2],
        player: usize,
        whole: &Face,
        vertex: &Dictionary,
    ) -> Result<()> {
        let (played, best) = polytopes[player].labels(vertex);
        if played.is_empty() {
            return Ok(());
        }
        let Some(face) = polytopes[1 - player].face(&best, &played, self.job)? else {
            return Ok(());
        };
        let own = whole.mix(vertex);
        // A face has at most a dimension for each strategy, and small ones are not worth an
        // estimate.
        if best.len() > played.len() + 8 {
            self.admit(&face, MAX_COST)?;
        }
        self.each_mix(&face, &|other| {
            let mixes = if player == 0 {
                [own.clone(), other]
            } else {
                [other, own.clone()]
            };
            self.add(mixes)
        })
    }

    /// The polytope that is quicker to walk. Refuses the game if both are too large.
    fn smaller(&self, polytopes: &[Polytope; 2]) -> Result<Measured> {
        self.job.progress().advance("estimating the work", 0.0);
        let measure = |player: usize, enough: f64| -> Result<Measured> {
            let size = estimate(&polytopes[player].whole().root, enough, self.job)?;
            Ok(Measured { player, size })
        };
        let fewer = if self.payoffs[1].rows < self.payoffs[0].rows {
            1
        } else {
            0
        };
        let limit = self.limit(MAX_COST);
        let first = measure(fewer, limit)?;
        let second = measure(1 - fewer, first.size.cost.min(limit))?;
        let smaller = if second.size.cost < first.size.cost {
            second
        } else {
            first
        };
        if smaller.size.cost <= limit {
            return Ok(smaller);
        }
        let Grid { rows, columns, .. } = self.payoffs[0];
        Err(Error::Refused(format!(
            "the game is too large to enumerate: {rows} x {columns} strategies survive \
             elimination, and the limit is about 23 x 23 unless the game is zero-sum"
        )))
    }

    fn limit(&self, cost: f64) -> f64 {
        if self.is_limited { cost } else { f64::MAX }
    }

    /// Refuses a face that is estimated to cost more than `cost` to walk, if the effort is limited.
    fn admit(&self, face: &Face, cost: f64) -> Result<()> {
        if self.is_limited && estimate(&face.root, cost, self.job)?.cost > cost {
            return Err(too_degenerate());
        }
        Ok(())
    }

    fn each_mix(&self, face: &Face, take: &(dyn Fn(Mix) -> Result<()> + Sync)) -> Result<()> {
        Walk {
            job: self.job,
            visit: &|vertex| take(face.mix(vertex)),
            report: &|_| (),
        }
        .run(&face.root)
    }

    /// In a strictly competitive game, any pair of optimal strategies is an equilibrium. So a
    /// player's optimal strategies are the face that completes any one of the opponent's.
    fn interchange(&self, optimal: &[Mix; 2]) -> Result<()> {
        self.job
            .progress()
            .advance("listing the optimal strategies", 0.0);
        let best = [0, 1].map(|player| best_replies(&self.payoffs[player], &optimal[1 - player]));
        if (0..2).all(|player| best[player] == optimal[player].support()) {
            // Each face then has all the equations that define its one known vertex.
            return self.add(optimal.clone());
        }
        let most = MAX_COMPETITIVE_PROBABILITIES / (self.payoffs[0].rows + self.payoffs[1].rows);
        let most = if self.is_limited { most } else { usize::MAX };
        let rows = self.optimal_mixes(0, &best[0], optimal[1].support(), most)?;
        let columns = self.optimal_mixes(1, &best[1], optimal[0].support(), most)?;
        if rows.len().saturating_mul(columns.len()) > most {
            return Err(too_many(most));
        }
        for row in rows.iter() {
            self.job.check_stopped()?;
            for column in columns.iter() {
                self.add([row.clone(), column.clone()])?;
            }
        }
        Ok(())
    }

    /// A player's extreme mixes of the `allowed` strategies to which all of `replies` are best.
    /// More than `most` is an error.
    fn optimal_mixes(
        &self,
        player: usize,
        allowed: &[usize],
        replies: &[usize],
        most: usize,
    ) -> Result<Vec<Mix>> {
        // Reaching the face takes a pivot or two for each reply, on entries that grow by a payoff's
        // length with each.
        let against = &self.payoffs[1 - player];
        let words = (replies.len() * (against.bits() + 2)) as f64 / 64.0;
        let cost = (replies.len() * against.rows * allowed.len()) as f64 * (4.0 + words * words);
        if cost > self.limit(MAX_COMPETITIVE_COST) {
            return Err(too_degenerate());
        }
        let face = self.polytope(player).face(allowed, replies, self.job)?;
        let face = face.ok_or_else(|| {
            Error::Failed("internal error: a player has no optimal strategy".into())
        })?;
        self.admit(&face, MAX_COMPETITIVE_COST)?;
        let mixes = Mutex::new(Vec::new());
        self.each_mix(&face, &|mix| {
            self.reserve(mix.bytes())?;
            let mut mixes = mixes.lock();
            mixes.push(mix);
            if mixes.len() > most {
                Err(too_many(most))
            } else {
                Ok(())
            }
        })?;
        Ok(mixes.into_inner())
    }
}

/// Whether a walk that has ended thus is worth saving.
fn can_resume_after(walked: &Result<()>) -> bool {
    let cause = walked.as_ref().err().map(Error::root);
    matches!(cause, None | Some(Error::Stopped(_) | Error::Exhausted(_)))
}

fn too_many(most: usize) -> Error {
    Error::Refused(format!(
        "the game has more than {} extreme equilibria, too many to list",
        text::grouped(most)
    ))
}

fn too_degenerate() -> Error {
    Error::Refused("the game is too large and degenerate to list all its extreme equilibria".into())
}

fn best_replies(payoffs: &Grid, against: &Mix) -> Vec<usize> {
    let earned: Vec<_> = (0..payoffs.rows)
        .map(|strategy| against.weigh(payoffs.row(strategy)))
        .collect();
    let most = earned.iter().max();
    (0..payoffs.rows)
        .filter(|&strategy| earned.get(strategy) == most)
        .collect()
}

/// Whether the game is zero-sum, once each player's payoffs are put on a suitable scale.
fn is_strictly_competitive([first, second]: &[Grid; 2]) -> bool {
    let (least, most) = first.range();
    let (other_least, other_most) = second.range();
    let span = &most - &least;
    let other_span = &other_most - &other_least;
    let sum = &most * &other_span + &other_least * &span;
    let fits =
        |row, column| first.at(row, column) * &other_span + second.at(column, row) * &span == sum;
    (least == most) == (other_least == other_most)
        && (0..first.rows).all(|row| (0..first.columns).all(|column| fits(row, column)))
}
