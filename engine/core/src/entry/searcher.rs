//! A game's search, asked in text: it reads the tables where they cover, shows its progress, and saves its work.

mod found;
mod shelf;

use std::{
    cmp::Reverse,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{
    Answer, Basis, Detail, Folder, MoveAnswer, Oracle, Played, journal::Journal, order::sorted,
};
use crate::{
    job::Job,
    methods::search::{Controls, Proofs, Work},
    rules::{Error, Notation, Outcome, Result, Value, Verdict, text},
};
use found::{Found, show_line};
use shelf::Shelves;

/// With less than this for its table, a search would forget faster than it learns.
const LEAST_BYTES: u64 = 1 << 20;
const LONGEST_GRACE: Duration = Duration::from_secs(3600);
const PROGRESS_MILLISECONDS: u64 = 200;
/// About the memory that each move takes while an answer with every move is put together.
const LISTED_MOVE_BYTES: u64 = 200;

/// Proves the positions of one game. Whatever one question proves serves the next.
///
/// It uses any pattern databases among its book's tables. It builds missing ones only if it was given a folder; with
/// none it writes nothing, and makes do with weaker estimates.
///
/// ```
/// # use foregone_engine::{Catalog, Job, Outcome};
/// let (game, job) = (Catalog::standard().open("hex:6")?, Job::new(None)?);
/// let mut searcher = game.book(Vec::new())?.searcher(None, &job)?;
/// assert_eq!(searcher.prove("a1", false, &job)?.verdict.outcome, Outcome::Win);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
pub struct Searcher(Box<dyn Erased>);

trait Erased: Send {
    fn name(&self) -> String;
    fn set_depth(&mut self, depth: Option<u32>) -> Result<()>;
    fn after(&self, position: &str, name: &str) -> Result<Played>;
    fn prove(&mut self, position: &str, all_moves: bool, job: &Job) -> Result<Answer>;
    fn choose(&mut self, position: &str, grace: Duration, job: &Job) -> Result<Option<MoveAnswer>>;
}

impl Searcher {
    pub(super) fn new<G: Notation>(
        oracle: Arc<Oracle<G>>,
        folder: Option<&Folder>,
        job: &Job,
    ) -> Result<Searcher> {
        if job.usable_memory() < LEAST_BYTES {
            return Err(job.out_of_memory("a search"));
        }
        let bytes = job.usable_memory().try_into().unwrap_or(usize::MAX);
        let proofs = oracle.prover.open(&oracle.game, bytes, job.threads());
        let journal =
            folder.map(|folder| Journal::resume(folder, &oracle.game, &*proofs, job).into());
        Ok(Searcher(Box::new(Typed {
            oracle,
            proofs,
            depth: None,
            folder: folder.cloned(),
            journal,
            saved: Instant::now(),
            saving: Duration::ZERO,
            saved_work: Work::default(),
            damage_noted: AtomicBool::new(false),
        })))
    }

    pub(super) fn name(&self) -> String {
        self.0.name()
    }

    /// The position that the move of this name leaves.
    pub(super) fn after(&self, position: &str, name: &str) -> Result<Played> {
        self.0.after(position, name)
    }

    /// Looks at most so many plies ahead from now on; what that does not settle is [unknown](crate::rules::Outcome::Unknown).
    /// It is an error to give a depth to a search that cannot keep to one.
    pub fn set_depth(&mut self, plies: Option<u32>) -> Result<()> {
        self.0.set_depth(plies)
    }

    /// The result of a position and a best move, or every move's result. If the job is told to stop first, what is
    /// not yet proved is [unknown](crate::rules::Outcome::Unknown), and [`Answer::stopped`] says why.
    pub fn prove(&mut self, position: &str, all_moves: bool, job: &Job) -> Result<Answer> {
        self.0.prove(position, all_moves, job)
    }

    /// The move to play: the quickest win known, or any best move, or a likely one if the job is told to stop before
    /// there is a proof; its result is then [unknown](crate::rules::Outcome::Unknown). Choosing may take `grace` after that.
    /// `None`: the game is over.
    pub fn choose(
        &mut self,
        position: &str,
        grace: Duration,
        job: &Job,
    ) -> Result<Option<MoveAnswer>> {
        self.0.choose(position, grace, job)
    }
}

impl Answer {
    /// Whether a search ran to its end and still left the result, or a move's, unknown: it lies past the depth.
    pub fn is_unsettled(&self) -> bool {
        let mut verdicts = self
            .moves
            .iter()
            .flatten()
            .map(|mv| mv.verdict)
            .chain([self.verdict]);
        self.stopped.is_none() && verdicts.any(|verdict| verdict.outcome == Outcome::Unknown)
    }
}

struct Typed<G: Notation> {
    oracle: Arc<Oracle<G>>,
    proofs: Box<dyn Proofs<G>>,
    depth: Option<u32>,
    /// Where the search may write.
    folder: Option<Folder>,
    journal: Option<Mutex<Journal>>,
    /// When the work was last saved, how long that took, and how much had been done.
    saved: Instant,
    saving: Duration,
    saved_work: Work,
    damage_noted: AtomicBool,
}

/// One attempt at a question, which says whether it is now answered.
type Attempt<'a, G> = dyn FnMut(&dyn Proofs<G>, &Controls<<G as crate::rules::Game>::Position>) -> Result<bool>
    + Send
    + 'a;

impl<G: Notation> Typed<G> {
    /// A damaged table is passed over, since the search can do without it.
    fn pass_over(&self, error: &Error, job: &Job) {
        if !matches!(error, Error::NotCovered { .. }) && !self.damage_noted.swap(true, Relaxed) {
            job.progress()
                .note(format!("searching without a table: {error}"));
        }
    }

    fn look_up(&self, at: &G::Position, job: &Job) -> Option<Answer> {
        let detail = if self.proofs.abilities().lines {
            Detail::Line
        } else {
            Detail::Moves
        };
        self.oracle
            .answer(at, detail)
            .inspect_err(|error| self.pass_over(error, job))
            .ok()
    }

    fn probe(&self, at: &G::Position, job: &Job) -> Option<Value> {
        let values = self
            .oracle
            .volumes
            .iter()
            .map(|volume| volume.value(&self.oracle.game, at));
        let mut values = values
            .filter_map(|value| value.inspect_err(|error| self.pass_over(error, job)).ok()?);
        values.find(|value| !value.endless)
    }

    /// Makes attempts until one runs to its end, and saves the work between them. `false`: the job was stopped first.
    fn pursue(&mut self, question: &str, job: &Job, attempt: &mut Attempt<G>) -> Result<bool> {
        let (watch, started, reports) = (job.progress(), Instant::now(), AtomicU64::new(0));
        let mut patience = Duration::from_millis(10);
        if watch.check().is_err() {
            // The stop fell between two questions, and what the earlier ones proved must not be lost.
            self.save(question, job);
        }
        while watch.check().is_ok() {
            // However short the interval, an attempt gets as long as the saving took, and longer each time.
            let due = self
                .journal
                .as_ref()
                .and(self.saved.checked_add(job.checkpoint_every));
            let due = due.map(|due| due.max(Instant::now() + patience.max(self.saving)));
            patience += patience / 4;
            let interrupted = AtomicBool::new(false);
            let stop = || {
                let now = Instant::now();
                let report = (now - started).as_millis() as u64 / PROGRESS_MILLISECONDS;
                if reports.load(Relaxed) < report && reports.fetch_max(report, Relaxed) < report {
                    watch.advance(
                        format!(
                            "{} positions searched",
                            text::grouped(self.proofs.work().expanded)
                        ),
                        0.0,
                    );
                    self.save_backlog(question, job);
                }
                if watch.check().is_err() || due.is_some_and(|due| now >= due) {
                    interrupted.store(true, Relaxed);
                }
                interrupted.load(Relaxed)
            };
            let probe = |at: &G::Position| self.probe(at, job);
            let mut controls = Controls {
                threads: job.threads(),
                stop: &stop,
                tables: None,
                depth: self.depth,
            };
            if !self.oracle.volumes.is_empty() {
                controls.tables = Some(&probe);
            }
            match job.parallel(|| attempt(&*self.proofs, &controls)) {
                Ok(true) => {
                    if let Some(mut journal) = self.journal() {
                        journal.close(question);
                    }
                    return Ok(true);
                }
                // The answer lies past the depth. What was saved for the question will serve a deeper search.
                Ok(false) if !interrupted.load(Relaxed) => return Ok(true),
                Ok(false) => self.save(question, job),
                Err(error) => {
                    if matches!(error.root(), Error::Exhausted(_)) {
                        self.save(question, job);
                    }
                    return Err(error);
                }
            }
        }
        Ok(false)
    }

    fn journal(&self) -> Option<MutexGuard<'_, Journal>> {
        Some(
            self.journal
                .as_ref()?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    /// Saves what has been proved since the last time, if anything has.
    fn save(&mut self, question: &str, job: &Job) {
        let started = Instant::now();
        let work = self.proofs.work();
        if let Some(mut journal) = self.journal() {
            journal.open(question);
            if work != self.saved_work {
                journal.save(&*self.proofs, job);
                journal.compact(&*self.proofs, job);
            }
        }
        self.saved = Instant::now();
        self.saving = started.elapsed();
        self.saved_work = work;
    }

    /// Saves on this thread while the others search on, if so much is waiting that a stop would be slow.
    fn save_backlog(&self, question: &str, job: &Job) {
        if let Some(Ok(mut journal)) = self.journal.as_ref().map(Mutex::try_lock)
            && journal.is_behind(&*self.proofs)
        {
            journal.open(question);
            journal.save(&*self.proofs, job);
        }
    }

    /// What is asked of a position, as far as it was proved: its value, the worth of each of `moves`, and a line.
    fn search(
        &mut self,
        at: &G::Position,
        moves: &[G::Move],
        line: bool,
        job: &Job,
    ) -> Result<Found<G>> {
        let (game, mut found) = (self.oracle.game.clone(), Found::new(moves.len()));
        let question = game.show(at) + if moves.is_empty() { "" } else { ", every move" };
        match self.proofs.prepare(
            at,
            &Shelves {
                oracle: &self.oracle,
                folder: self.folder.as_ref(),
                job,
            },
        ) {
            Ok(()) | Err(Error::Stopped(_)) => {}
            Err(error) => return Err(error),
        }
        let mut attempt = |proofs: &dyn Proofs<G>, controls: &Controls<G::Position>| {
            found.complete((&game, at), (moves, line), proofs, controls)
        };
        found.ended = self.pursue(&question, job, &mut attempt)?;
        Ok(found)
    }
}

/// The number of moves, without listing them. `None`: there are too many to go through.
fn count_moves<G: Notation>(game: &G, at: &G::Position) -> Option<usize> {
    if game.insight().is_crowded(at) {
        return None;
    }
    let mut count = 0;
    if game.end(at).is_none() {
        game.moves(at, |_| count += 1);
    }
    Some(count)
}

impl<G: Notation> Erased for Typed<G> {
    fn name(&self) -> String {
        self.oracle.game.name()
    }

    fn set_depth(&mut self, depth: Option<u32>) -> Result<()> {
        if depth == Some(0) {
            return Err(Error::Input("--depth must be at least 1".into()));
        }
        if depth.is_some() && !self.proofs.abilities().depth {
            let name = self.name();
            return Err(Error::Input(format!(
                "the search of {name} takes no --depth; bound it with --time-limit"
            )));
        }
        self.depth = depth;
        Ok(())
    }

    fn after(&self, position: &str, name: &str) -> Result<Played> {
        Played::new(&self.oracle.game, position, name)
    }

    fn prove(&mut self, position: &str, all_moves: bool, job: &Job) -> Result<Answer> {
        let oracle = Arc::clone(&self.oracle);
        let (game, before, abilities) = (&oracle.game, self.proofs.work(), self.proofs.abilities());
        let at = game.read(position)?;
        if let Some(answer) = self.look_up(&at, job) {
            return Ok(answer);
        }
        let verdict =
            |value: Option<Value>| value.map_or(Verdict::UNKNOWN, |it| game.verdict(&at, it));
        let move_count = count_moves(game, &at);
        let mut moves = Vec::new();
        let mut stopped = None;
        let mut value = game.end(&at).map(|end| end.keeping(abilities.distances));
        let mut best_line = abilities.lines.then(Vec::new);
        if value.is_none() {
            let valued = match move_count.filter(|_| all_moves) {
                Some(count) if count as u64 * LISTED_MOVE_BYTES > job.usable_memory() => {
                    return Err(job
                        .out_of_memory(&format!("the results of {} moves", text::grouped(count))));
                }
                Some(_) => game.legal_moves(&at),
                None => Vec::new(),
            };
            let found = self.search(&at, &valued, abilities.lines, job)?;
            if let (false, Err(Error::Stopped(why))) = (found.ended, job.check_stopped()) {
                stopped = Some(why);
            }
            value = found.best.map(|(value, _)| value);
            best_line = found.line.map(|line| show_line(game, &at, line));
            let mut ranked: Vec<_> = valued
                .iter()
                .map(|&mv| game.show_move(&at, mv))
                .zip(found.worths)
                .collect();
            if let Some(best) = found.best.map(|(_, mv)| game.show_move(&at, mv)) {
                match ranked.iter_mut().find(|(name, _)| *name == best) {
                    Some((_, worth)) => *worth = value,
                    None => ranked.push((best, value)),
                }
            }
            // A higher score is not always a better one, so the order is that of the values.
            let ranked = sorted(ranked, |(_, worth)| Reverse(*worth));
            moves = ranked
                .into_iter()
                .map(|(name, worth)| MoveAnswer::new(name, verdict(worth)))
                .collect();
        }
        Ok(Answer {
            moves_complete: Some(moves.len()) == move_count
                && moves.iter().all(|mv| mv.verdict != Verdict::UNKNOWN),
            grundy: self.proofs.grundy(&at),
            moves: Some(moves),
            best_line,
            work: Some(self.proofs.work().since(before)),
            stopped,
            ..oracle.bare_answer(&at, verdict(value), Basis::Search)
        })
    }

    fn choose(&mut self, position: &str, grace: Duration, job: &Job) -> Result<Option<MoveAnswer>> {
        let game = self.oracle.game.clone();
        let at = game.read(position)?;
        if game.end(&at).is_some() {
            return Ok(None);
        }
        let listed = self
            .look_up(&at, job)
            .and_then(|answer| answer.moves?.into_iter().next());
        let proved = match listed {
            Some(best) if best.verdict.distance.is_some() => return Ok(Some(best)),
            Some(best) => Some((self.oracle.value(&at)?, game.read_move(&at, &best.name)?)),
            None => self.search(&at, &[], false, job)?.best,
        };
        let deadline = Instant::now() + grace.min(LONGEST_GRACE);
        let advised = self
            .proofs
            .advise(&at, proved, deadline)
            .or_else(|| game.legal_moves(&at).first().copied());
        let Some(name) = advised.map(|mv| game.show_move(&at, mv)) else {
            return Ok(None);
        };
        Ok(Some(MoveAnswer::new(
            name,
            proved.map_or(Verdict::UNKNOWN, |(value, _)| game.verdict(&at, value)),
        )))
    }
}
