//! Runs a game's search: reads the tables where they cover, reports progress, and saves the work.

mod keeping;
mod line;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use super::{
    answer::{Answer, Basis, Detail, MoveAnswer},
    any_game::{AnyGame, Options},
    book::Book,
    checkpoint::SearchCheckpoint,
    dynamic::{
        DynControls, DynProofs, DynRules, DynSolver, DynTableSource, Moves, Position, PositionRef,
    },
    folder::Folder,
    found::{Found, Question},
    kept::Keeper,
    known::{self, verdict},
    ticker::Ticker,
};
use crate::{
    job::{CacheUse, Job, Setting},
    methods::search::Work,
    rules::{Advice, Error, Result, Value, Verdict, text},
    table::Table,
};
use keeping::{Cost, Recalled};

pub use keeping::Keeping;

const LONGEST_GRACE: Duration = Duration::from_secs(3600);
/// The least time between two saves. It grows by a quarter with each save of one question.
const SHORTEST_ATTEMPT: Duration = Duration::from_millis(10);
/// About the memory that each move takes while an answer with every move is put together.
const LISTED_MOVE_BYTES: u64 = 200;

/// What is asked of a position. The default is its result and a best move.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Wanted {
    /// A result that is kept will do, even if no best move is.
    pub result_only: bool,
    /// Every move's result.
    pub all_moves: bool,
    /// Best play to the end. Some searches give that unasked.
    pub best_line: bool,
}

/// Proves the positions of one game by search. Whatever one question proves serves the next.
///
/// [`Book::searcher`] makes one. It uses any pattern databases among the book's tables. It builds
/// missing ones only if it was given a folder; with none it writes nothing, and makes do with
/// weaker estimates.
pub struct Searcher {
    book: Book,
    /// The same without opening books and kept proofs, which are too slow to ask at every leaf.
    solved: Book,
    proofs: Box<dyn DynProofs>,
    depth: Option<u32>,
    reads_leaves: bool,
    /// The use of the caches, as last reported.
    caches: Vec<CacheUse>,
    /// Where the search may write.
    folder: Option<Folder>,
    checkpoint: Option<Mutex<SearchCheckpoint>>,
    keeper: Option<Keeper>,
    keeping: Keeping,
    /// The hints of the kept proofs have been restored.
    has_hints: bool,
    last_save: LastSave,
    has_noted_damage: AtomicBool,
}

struct LastSave {
    ended: Instant,
    took: Duration,
    /// The work that had been done by then.
    work: Work,
}

/// How one attempt at a question ended.
enum Attempt {
    Answered,
    /// The answer lies past the depth, or past the search's own reach.
    OutOfReach,
    /// The job was stopped, or a save is due.
    Interrupted,
}

fn leaf_tables_setting() -> Setting {
    Setting::switch(
        "leaf-tables",
        "Look up each position that the search reaches in the game's tables",
    )
}

impl AnyGame {
    /// What can be set for its searches. [`Book::searcher`] takes the values from its job.
    pub fn search_settings(&self) -> Vec<Setting> {
        let mut settings = self.parts().prover.settings();
        settings.push(leaf_tables_setting());
        settings
    }
}

impl Book {
    /// A search that reads these tables and keeps to the job's memory. With a folder, it saves its
    /// work there when it is stopped, resumes from what was saved before, and [keeps](Keeping) what
    /// took long to prove.
    pub fn searcher(&self, folder: Option<&Folder>, job: &Job) -> Result<Searcher> {
        let game = self.game();
        let proofs = game.open_search(job.usable_memory(), job)?;
        let distances = proofs.abilities().distances;
        let reads_leaves = job.settings().is_on(&leaf_tables_setting())?;
        let checkpoint = folder.map(|folder| {
            let _phase = job.progress().phase("resume");
            SearchCheckpoint::resume(folder, game, &*proofs, job)
        });
        Ok(Searcher {
            book: self.clone(),
            solved: self.only_solved(),
            proofs,
            depth: None,
            reads_leaves,
            caches: Vec::new(),
            folder: folder.cloned(),
            checkpoint: checkpoint.map(Mutex::new),
            keeper: folder.map(|folder| Keeper::new(folder, game, distances, job)),
            keeping: Keeping::default(),
            has_hints: false,
            last_save: LastSave {
                ended: Instant::now(),
                took: Duration::ZERO,
                work: Work::default(),
            },
            has_noted_damage: AtomicBool::new(false),
        })
    }
}

impl Searcher {
    pub(super) fn game(&self) -> &AnyGame {
        self.book.game()
    }

    /// Looks at most so many plies ahead from now on. What that does not settle is
    /// [unknown](crate::rules::Outcome::Unknown). It is an error to give a depth to a search that
    /// cannot keep to one.
    pub fn set_depth(&mut self, plies: Option<u32>) -> Result<()> {
        if plies == Some(0) {
            let error = Error::Input("the depth must be at least 1".into());
            return Err(error.advised(Advice::Raise("depth".into())));
        }
        if plies.is_some() && !self.proofs.abilities().depth {
            let name = self.game().name();
            return Err(Error::Input(format!("the search of {name} takes no depth"))
                .advised(Advice::Omit(vec!["depth".into()]))
                .advised(Advice::give("time-limit", &[])));
        }
        self.depth = plies;
        Ok(())
    }

    /// The result of a position and a best move, or every move's result. If the job is told to stop
    /// first, what is not yet proved is [unknown](crate::rules::Outcome::Unknown), and
    /// [`Answer::stopped`] says why.
    pub fn prove(&mut self, position: &str, all_moves: bool, job: &Job) -> Result<Answer> {
        let wanted = Wanted {
            all_moves,
            ..Wanted::default()
        };
        self.ask(position, wanted, job)
    }

    /// [`Searcher::prove`], for whatever is wanted. It searches only for what no table holds. If
    /// that is nothing, the answer's basis is the table, and it lists every move, known or not.
    pub fn ask(&mut self, position: &str, wanted: Wanted, job: &Job) -> Result<Answer> {
        let game = self.game().clone();
        let rules = game.rules();
        let work_before = self.proofs.work();
        let abilities = self.proofs.abilities();
        let position = rules.read(position)?;
        let at = position.as_ref();
        let wants_line = wanted.best_line || abilities.lines;
        let detail = if wants_line {
            Detail::Line
        } else {
            Detail::Moves
        };
        if let Some(answer) = self.look_up(at, detail, job) {
            return Ok(answer);
        }

        let mut answer = self.book.bare_answer(at, Verdict::UNKNOWN, Basis::Search);
        if let Some(end) = rules.end(at) {
            answer.verdict = rules.verdict(at, end.keeping(abilities.distances));
            answer.best_line = wants_line.then(Vec::new);
            answer.moves = Some(Vec::new());
            answer.moves_complete = !answer.crowded;
        } else {
            let recalled = self.recall(at, wants_line, job);
            self.settle_answer(&mut answer, at, wanted, recalled, job)?;
        }
        if answer.basis == Basis::Search {
            answer.grundy = self.proofs.grundy(at);
            answer.work = Some(self.proofs.work().since(work_before));
        }
        Ok(answer)
    }

    /// Fills in the answer for an unfinished position, from what is recalled and then by search.
    fn settle_answer(
        &mut self,
        answer: &mut Answer,
        at: PositionRef,
        wanted: Wanted,
        recalled: Recalled,
        job: &Job,
    ) -> Result<()> {
        let game = self.game().clone();
        let rules = game.rules();
        let started = Instant::now();
        let work_before = self.proofs.work();
        let move_count = (!rules.is_crowded(at)).then(|| rules.count_moves(at));
        let moves = match move_count {
            Some(count) if wanted.all_moves => Some(list_moves(rules, at, count, job)?),
            _ => None,
        };
        let question = Question {
            rules,
            at,
            moves: moves.as_ref(),
            wants_line: self.proofs.abilities().lines && recalled.line.is_none(),
        };
        let mut found = Found::new(&question);
        if let Some(known) = &recalled.moves {
            found.learn(&question, known);
        }
        let names = [question.name(), question.name_of_line()];
        let earlier_time = names.iter().map(|name| self.spent(name)).sum();
        let is_enough = wanted.result_only && !wanted.all_moves && !wanted.best_line;
        found.ended = found.is_complete(&question) || (is_enough && recalled.value().is_some());
        let lacks_line = wanted.best_line && recalled.line.is_none();
        let is_recalled = found.ended && !lacks_line;

        answer.best_line.clone_from(&recalled.line);
        if found.ended {
            self.close(&names[0]);
        } else {
            self.search(&question, &names[0], &mut found, job)?;
        }
        let value = found.best.as_ref().map(|best| best.value);
        if value
            .zip(recalled.value())
            .is_some_and(|(new, old)| new != old)
        {
            return Err(Error::Failed(format!(
                "the search's result for {} is not the one that was kept",
                text::quote(&answer.position)
            ))
            .advised(Advice::Audit));
        }
        if let Some(line) = &found.line {
            answer.best_line = Some(show_line(rules, at, line));
        } else if let Some(best) = found.best.as_ref().filter(|_| lacks_line && found.ended) {
            answer.best_line = self.play_out(&question, best, job)?;
        }
        if wanted.best_line && answer.best_line.is_some() {
            self.close(&names[1]);
        }
        let is_short = !found.ended || (wanted.best_line && answer.best_line.is_none());
        if is_short && let Err(Error::Stopped(why)) = job.check_stopped() {
            answer.stopped = Some(why);
        }

        answer.verdict = verdict(rules, at, value.or(recalled.value()));
        if is_recalled {
            answer.basis = Basis::Table;
            answer.moves = Some(Vec::new());
            if let Some(known) = &recalled.moves {
                known.add_to(answer, rules, at);
            }
        } else {
            let moves = rank_moves(&question, &found);
            answer.moves_complete = Some(moves.len()) == move_count
                && moves.iter().all(|mv| mv.verdict != Verdict::UNKNOWN);
            answer.moves = Some(moves);
        }
        if is_recalled && recalled.kept.is_some() {
            return Ok(());
        }
        let cost = Cost {
            time: started.elapsed(),
            earlier_time,
            work: self.proofs.work().since(work_before).expanded,
        };
        self.keep(&question, &found, answer.best_line.as_deref(), cost, job)
    }

    /// The move to play, or `None` if the game is over: the quickest win known, or any best move.
    ///
    /// If the job is told to stop before there is a proof, it is a likely move whose result is
    /// [unknown](crate::rules::Outcome::Unknown). Choosing may take `grace` after the stop.
    pub fn choose(
        &mut self,
        position: &str,
        grace: Duration,
        job: &Job,
    ) -> Result<Option<MoveAnswer>> {
        let game = self.game().clone();
        let rules = game.rules();
        let position = rules.read(position)?;
        let at = position.as_ref();
        if rules.end(at).is_some() {
            return Ok(None);
        }
        let best = self.best_move(at, &rules.show(at), job)?;
        if let Some(best) = best.as_ref().filter(|best| best.value.plies.is_some()) {
            let name = rules.show_move(at, &best.mv, 0);
            return Ok(Some(MoveAnswer::new(name, rules.verdict(at, best.value))));
        }
        let deadline = Instant::now() + grace.min(LONGEST_GRACE);
        let advised = self.proofs.advise(at, best.as_ref(), deadline);
        let moves = advised.unwrap_or_else(|| rules.legal_moves(at));
        if moves.is_empty() {
            return Ok(None);
        }
        let name = rules.show_move(at, &moves, 0);
        let value = best.map(|best| best.value);
        Ok(Some(MoveAnswer::new(name, verdict(rules, at, value))))
    }

    /// The answer of a solved table or a theorem, if there is one.
    fn look_up(&self, at: PositionRef, detail: Detail, job: &Job) -> Option<Answer> {
        match self.solved.answer(at, detail, None) {
            Ok(answer) => Some(answer),
            Err(error) => {
                self.note_damage(&error, job);
                None
            }
        }
    }

    /// The value of a leaf of the search, if a table holds it and it is not a draw by endless play.
    fn probe(&self, at: PositionRef, job: &Job) -> Option<Value> {
        for open in self.solved.solved_tables() {
            match open.value(self.book.rules(), at) {
                Ok(Some(value)) if !value.endless => return Some(value),
                Ok(_) => {}
                Err(error) => self.note_damage(&error, job),
            }
        }
        None
    }

    /// The search can do without a damaged table, so the damage is only noted, once.
    fn note_damage(&self, error: &Error, job: &Job) {
        let is_damage = !matches!(error.root(), Error::NotCovered { .. });
        if is_damage && !self.has_noted_damage.swap(true, Relaxed) {
            let note = format!("searching without a table: {error}");
            job.progress().note(note);
        }
    }

    /// Makes attempts at a question until one runs to its end or the job is stopped, and saves the
    /// work between them. A checkpoint lists the question under `name`.
    fn search(
        &mut self,
        question: &Question,
        name: &str,
        found: &mut Found,
        job: &Job,
    ) -> Result<()> {
        let earlier = self.spent(name);
        let started = Instant::now();
        let spent = || earlier + started.elapsed();
        self.restore_hints(job);
        let tables = SearchTables {
            book: &self.book,
            folder: self.folder.as_ref(),
            job,
        };
        if let Err(error) = self.proofs.prepare(question.at, &tables)
            && !matches!(error.root(), Error::Stopped(_))
        {
            return Err(error);
        }
        let reports = Ticker::new();
        let mut shortest_attempt = SHORTEST_ATTEMPT;
        if job.progress().check().is_err() {
            // The stop fell between two questions, and what the earlier ones proved must be kept.
            self.save(name, spent(), job);
        }
        while !found.ended && job.progress().check().is_ok() {
            let save_due = self.next_save(shortest_attempt, job);
            shortest_attempt += shortest_attempt / 4;
            let must_stop = || {
                let now = Instant::now();
                if reports.is_due(now) {
                    self.report_progress(job);
                    self.save_backlog(name, spent(), job);
                }
                job.progress().check().is_err() || save_due.is_some_and(|due| now >= due)
            };
            match self.attempt(question, found, &must_stop, job) {
                Ok(Attempt::Answered) => {
                    self.close(name);
                    found.ended = true;
                }
                // The question stays open, because what was saved for it serves a deeper search.
                Ok(Attempt::OutOfReach) => found.ended = true,
                Ok(Attempt::Interrupted) => self.save(name, spent(), job),
                Err(error) => {
                    if matches!(error.root(), Error::Exhausted(_)) {
                        self.save(name, spent(), job);
                    }
                    return Err(error);
                }
            }
        }
        self.report_caches(job);
        Ok(())
    }

    /// Adds the use of the caches since the last report to the job's usage.
    fn report_caches(&mut self, job: &Job) {
        let caches = self.proofs.caches();
        for now in &caches {
            let before = self.caches.iter().find(|cache| cache.name == now.name);
            let probes = now.probes - before.map_or(0, |cache| cache.probes);
            let hits = now.hits - before.map_or(0, |cache| cache.hits);
            job.progress().count_probes(&now.name, probes, hits);
        }
        self.caches = caches;
    }

    /// Searches on the job's threads until `must_stop` first says yes.
    fn attempt(
        &self,
        question: &Question,
        found: &mut Found,
        must_stop: &(impl Fn() -> bool + Sync),
        job: &Job,
    ) -> Result<Attempt> {
        let _phase = job.progress().phase("search");
        let interrupted = AtomicBool::new(false);
        let stop = || {
            if must_stop() {
                interrupted.store(true, Relaxed);
            }
            interrupted.load(Relaxed)
        };
        let probe = |at: PositionRef| self.probe(at, job);
        let mut controls = DynControls {
            threads: job.threads(),
            stop: &stop,
            tables: None,
            depth: self.depth,
        };
        if self.reads_leaves && !self.solved.solved_tables().is_empty() {
            controls.tables = Some(&probe);
        }
        if job.parallel(|| found.complete(question, &*self.proofs, &controls))? {
            Ok(Attempt::Answered)
        } else if interrupted.load(Relaxed) {
            Ok(Attempt::Interrupted)
        } else {
            Ok(Attempt::OutOfReach)
        }
    }

    fn report_progress(&self, job: &Job) {
        let expanded = text::grouped(self.proofs.work().expanded);
        let status = format!("{expanded} positions searched");
        job.progress().advance(status, 0.0);
    }

    fn checkpoint(&self) -> Option<MutexGuard<'_, SearchCheckpoint>> {
        self.checkpoint.as_ref().map(Mutex::lock)
    }

    /// The time that stopped searches have spent on a question.
    fn spent(&self, question: &str) -> Duration {
        let spent = self
            .checkpoint()
            .map(|checkpoint| checkpoint.spent(question));
        spent.unwrap_or_default()
    }

    /// Notes that a question has its answer.
    fn close(&self, question: &str) {
        if let Some(mut checkpoint) = self.checkpoint() {
            checkpoint.close(question);
        }
    }

    /// When to save next. However short the job's interval is, an attempt gets as long as the last
    /// save took, so that the search always advances.
    fn next_save(&self, shortest_attempt: Duration, job: &Job) -> Option<Instant> {
        self.checkpoint.as_ref()?;
        let due = self.last_save.ended.checked_add(job.checkpoint_every)?;
        Some(due.max(Instant::now() + shortest_attempt.max(self.last_save.took)))
    }

    /// Leaves a question open, and saves what has been proved since the last save, if anything has.
    fn save(&mut self, question: &str, spent: Duration, job: &Job) {
        let _phase = job.progress().phase("save");
        let started = Instant::now();
        let work = self.proofs.work();
        if let Some(mut checkpoint) = self.checkpoint() {
            checkpoint.open(question, spent);
            if work != self.last_save.work {
                checkpoint.save(&*self.proofs, job);
                checkpoint.compact(&*self.proofs, job);
            }
        }
        self.last_save = LastSave {
            ended: Instant::now(),
            took: started.elapsed(),
            work,
        };
    }

    /// Saves on this thread while the others search on, if so much is waiting that a stop would be
    /// slow.
    fn save_backlog(&self, question: &str, spent: Duration, job: &Job) {
        if let Some(mut checkpoint) = self.checkpoint.as_ref().and_then(Mutex::try_lock)
            && checkpoint.is_behind(&*self.proofs)
        {
            checkpoint.open(question, spent);
            checkpoint.save(&*self.proofs, job);
        }
    }
}

/// Lists a position's `count` moves, unless their results would not fit in memory.
fn list_moves(rules: &dyn DynRules, at: PositionRef, count: usize, job: &Job) -> Result<Moves> {
    if count as u64 * LISTED_MOVE_BYTES > job.usable_memory() {
        let results = format!("the results of {} moves", text::grouped(count));
        return Err(job.out_of_memory(&results));
    }
    Ok(rules.legal_moves(at))
}

/// The moves that were asked about and the best move, best first.
fn rank_moves(question: &Question, found: &Found) -> Vec<MoveAnswer> {
    let Question { rules, at, .. } = *question;
    let mut ranked = Vec::new();
    if let Some(moves) = question.moves {
        for (index, &worth) in found.worths.iter().enumerate() {
            ranked.push((rules.show_move(at, moves, index), worth));
        }
    }
    if let Some(best) = &found.best {
        let best_name = rules.show_move(at, &best.mv, 0);
        match ranked.iter_mut().find(|(name, _)| *name == best_name) {
            Some((_, worth)) => *worth = Some(best.value),
            None => ranked.push((best_name, Some(best.value))),
        }
    }
    known::ranked(rules, at, ranked)
}

/// The names of the moves of a line of play.
fn show_line(rules: &dyn DynRules, first: PositionRef, line: &Moves) -> Vec<String> {
    let mut names = Vec::new();
    let mut reached: Option<Position> = None;
    for index in 0..line.len() {
        let at = reached.as_ref().map_or(first, Position::as_ref);
        names.push(rules.show_move(at, line, index));
        reached = Some(rules.play(at, line, index).next);
    }
    names
}

/// The tables that a search may use: those of its book, and any that it builds in the folder.
struct SearchTables<'a> {
    book: &'a Book,
    folder: Option<&'a Folder>,
    job: &'a Job,
}

impl DynTableSource for SearchTables<'_> {
    fn job(&self) -> &Job {
        self.job
    }

    fn tables(&self) -> Vec<Table> {
        self.book.tables()
    }

    fn build(&self, solver: Arc<dyn DynSolver>) -> Result<Option<Table>> {
        let Some(folder) = self.folder else {
            return Ok(None);
        };
        let mut game = self.book.game().clone();
        game.parts_mut().solvers = vec![solver];
        let label = game.label(&Options::default())?;
        let name = &label.game;
        match folder.solve(&game, &label, self.job) {
            Ok(solution) => {
                if solution.built {
                    let path = solution.table.path().display();
                    let note = format!("{name}: built {path}, which later searches will use too");
                    self.job.progress().note(note);
                }
                Ok(Some(solution.table))
            }
            Err(stop) if matches!(stop.root(), Error::Stopped(_)) => Err(stop),
            // A full disk or a small budget makes the search slower, not wrong.
            Err(cause) => {
                let note = format!("{name}: searching without its {}: {cause}", label.method);
                self.job.progress().note(note);
                Ok(None)
            }
        }
    }
}
