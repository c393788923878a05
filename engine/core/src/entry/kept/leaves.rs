//! Finds the values of a book's positions: by search at the last ply, and from their moves before it.
//!
//! The ranks work in *rounds*. Each searches the positions in its queue for a while; then all share
//! what they have found, and a rank whose queue is empty takes half of the longest. A value does not
//! depend on who found it, so the book is the same for any threads, ranks and interruptions.
//!
//! The first rank saves the values in `values.fgc`, which serves any number of ranks. Each rank also
//! saves its search, so that a stop in the middle of a long proof loses little.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{
    file::{self, Entry, Results},
    keeper::{Keeper, SLOW_SEARCH},
    tree::Tree,
};
use crate::{
    entry::{
        any_game::AnyGame,
        checkpoint::{self, SearchCheckpoint},
        dynamic::{
            DynControls, DynProofs, DynSolver, DynTableSource, Known, Position, PositionRef,
        },
        folder::Folder,
        known::{self, Recall},
        sharing,
        ticker::Ticker,
    },
    job::{Job, Task},
    rules::{Error, Result, Value, text},
    table::{Header, Table, Writer},
};

const VALUES: &str = "values.fgc";
/// The name of the question that a saved search leaves open.
const QUESTION: &str = "book";
/// The search is given so many positions at a time for each thread.
const BATCH_PER_THREAD: usize = 4;
/// The length of a round among several ranks.
const ROUND: Duration = Duration::from_secs(1);
/// A round lasts at least this long. It gets as much longer each time that a rank finds nothing, so
/// that a search which starts again at each interruption still ends.
const ROUND_STEP: Duration = Duration::from_millis(20);
/// The time that a proved position gets to name its best move.
const BEST_MOVE_TIME: Duration = Duration::from_millis(100);

/// Values, each with the place of its position in a list.
type Found = Vec<(usize, Entry)>;

/// Gives a search no tables, so that its results owe nothing to any.
pub struct NoTables<'a>(pub &'a Job);

impl DynTableSource for NoTables<'_> {
    fn job(&self) -> &Job {
        self.0
    }

    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }

    fn build(&self, _: Arc<dyn DynSolver>) -> Result<Option<Table>> {
        Ok(None)
    }
}

/// One rank's part in the solve of a book.
pub struct BookSearch<'a> {
    game: &'a AnyGame,
    task: &'a Task<'a>,
    job: &'a Job,
    values_path: PathBuf,
    proofs: Box<dyn DynProofs>,
    checkpoint: SearchCheckpoint,
    keeper: Keeper,
    values: BTreeMap<String, Known>,
    total: usize,
    /// Values from before this run, which only the first rank reads.
    saved: BTreeMap<String, Known>,
    kept: Vec<Results>,
    started: Instant,
    save_due: Option<Instant>,
}

impl<'a> BookSearch<'a> {
    pub fn open(game: &'a AnyGame, task: &'a Task, tree: &Tree) -> Result<BookSearch<'a>> {
        let job = task.job();
        let _phase = job.progress().phase("resume");
        let values_path = task.file("").with_file_name(VALUES);
        let mut folders = values_path.ancestors().skip(1).map(Folder::new);
        let (Some(work), Some(tables)) = (folders.next(), folders.next()) else {
            return Err(Error::Failed("a book needs a folder".into()));
        };
        let proofs = game.open_search(job.usable_memory().saturating_sub(tree.bytes), job)?;
        if proofs.abilities().distances != task.label().distance {
            let cause = "a book has distances exactly if the game's search gives them";
            return Err(Error::Input(cause.into()));
        }
        let mut search = BookSearch {
            game,
            task,
            job,
            values_path,
            checkpoint: SearchCheckpoint::resume(&work, game, &*proofs, job),
            proofs,
            keeper: Keeper::new(&tables, game, task.label().distance, job),
            values: BTreeMap::new(),
            total: tree.count(),
            saved: BTreeMap::new(),
            kept: Vec::new(),
            started: Instant::now(),
            save_due: Instant::now().checked_add(job.checkpoint_every),
        };
        if job.rank() == 0 {
            search.load()?;
        }
        Ok(search)
    }

    fn header(&self) -> Header {
        let rules = self.game.rules().revision();
        Header::new(self.task.label().clone(), rules, file::ENCODING)
    }

    fn note(&self, note: String) {
        let game = self.game.name();
        self.job.progress().note(format!("{game}: {note}"));
    }

    fn load(&mut self) -> Result<()> {
        for table in self.keeper.tables()? {
            match table.verify().and_then(|()| Results::open(&table)) {
                Ok(results) => self.kept.push(results),
                Err(error) => self.note(format!("solving without kept proofs: {error}")),
            }
        }
        if !self.values_path.exists() {
            return Ok(());
        }
        match self.read_saved() {
            Ok(saved) => {
                let count = text::grouped(saved.len());
                self.note(format!("resuming with {count} positions proved"));
                self.saved = saved;
            }
            Err(damage) if matches!(damage.root(), Error::Damaged(_)) => {
                self.note(format!("the checkpoint {damage}; going on without it"));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn read_saved(&self) -> Result<BTreeMap<String, Known>> {
        let table = Table::open(&self.values_path)?;
        let results = Results::open(&table)?;
        if *table.header() != self.header() {
            return Err(table.damaged("it is of another book, or of other rules"));
        }
        results.iter().collect()
    }

    /// The value of every position of the tree. If it fails, the work is saved.
    pub fn solve(mut self, tree: &Tree) -> Result<BTreeMap<String, Known>> {
        for level in tree.levels.iter().rev() {
            if let Err(error) = self.solve_level(level) {
                if let Err(cause) = self.save() {
                    self.note(format!("the work is not saved: {cause}"));
                }
                return Err(error);
            }
        }
        let progress = self.job.progress();
        let expanded = self.proofs.work().expanded;
        progress.count("expanded", expanded);
        for cache in self.proofs.caches() {
            progress.count_probes(&cache.name, cache.probes, cache.hits);
        }
        self.keeper.add_hints(expanded);
        self.write_best_moves();
        Ok(self.values)
    }

    /// Values the positions whose moves settle them, and searches the others: those of the last
    /// ply, and any with a move that stays on its ply or goes back.
    fn solve_level(&mut self, level: &[String]) -> Result<()> {
        let mut open = Vec::new();
        for key in level {
            self.job.check_stopped()?;
            match self.value_by_moves(key)? {
                Some(value) => {
                    self.values.insert(key.clone(), Known::of(value));
                }
                None => open.push(&**key),
            }
        }
        self.prove_all(&open)
    }

    fn value_by_moves(&self, key: &str) -> Result<Option<Value>> {
        let rules = self.game.rules();
        let position = known::position_of(rules, key)?;
        let at = position.as_ref();
        let distances = self.task.label().distance;
        if let Some(end) = rules.end(at) {
            return Ok(Some(end.keeping(distances)));
        }
        let recall = Recall {
            rules,
            prover: &*self.game.parts().prover,
            distances,
            known: &|at| Ok(self.values.get(&known::key(rules, at)).copied()),
        };
        Ok(recall.moves(at, None)?.and_then(|moves| moves.value))
    }

    /// The values that were saved or kept before this run.
    fn earlier_values(&self, keys: &[&str]) -> Result<Found> {
        let mut found = Vec::new();
        for (place, &key) in keys.iter().enumerate() {
            let mut known = self.saved.get(key).copied();
            for results in &self.kept {
                known = known.or(results.get(key)?);
            }
            found.extend(known.map(|known| (place, Known::of(known.value).into())));
        }
        Ok(found)
    }

    fn record(&mut self, keys: &[&str], found: Found) {
        for (place, entry) in found {
            self.saved.remove(keys[place]);
            self.values.insert(keys[place].into(), entry.into());
        }
    }

    /// Proves these positions, together with the other ranks.
    fn prove_all(&mut self, keys: &[&str]) -> Result<()> {
        let job = self.job;
        for found in job.share(self.earlier_values(keys)?)? {
            self.record(keys, found);
        }
        let mut queues = vec![Vec::new(); job.ranks()];
        let unproved = (0..keys.len()).filter(|&place| !self.values.contains_key(keys[place]));
        for (turn, place) in unproved.enumerate() {
            queues[turn % job.ranks()].push(place);
        }
        let mut shortest_round = ROUND_STEP;
        while queues.iter().any(|queue| !queue.is_empty()) {
            let mut found = Vec::new();
            let deadline = self.end_of_round(shortest_round);
            let worked = self.work(keys, &queues[job.rank()], deadline, &mut found);
            let mut ended = Ok(());
            let mut is_stalled = false;
            let reports = job.share((found, worked.and_then(|()| job.check_stopped())))?;
            for (queue, (found, worked)) in queues.iter_mut().zip(reports) {
                is_stalled |= found.is_empty() && !queue.is_empty();
                self.record(keys, found);
                queue.retain(|&place| !self.values.contains_key(keys[place]));
                ended = ended.and(worked);
            }
            ended?;
            shortest_round = ROUND_STEP + shortest_round * u32::from(is_stalled);
            rebalance(&mut queues);
            let is_due = self.save_due.is_some_and(|due| Instant::now() >= due);
            if is_due || checkpoint::has_backlog(&*self.proofs) {
                self.save()?;
            }
        }
        Ok(())
    }

    /// A process on its own works until a save is due.
    fn end_of_round(&self, shortest: Duration) -> Option<Instant> {
        let earliest = Instant::now() + shortest;
        let latest = (self.job.ranks() > 1).then(|| earliest + ROUND);
        let due = self.save_due.map(|due| due.max(earliest));
        due.into_iter().chain(latest).min()
    }

    /// Searches the positions in a queue, until the deadline or the stop.
    fn work(
        &mut self,
        keys: &[&str],
        queue: &[usize],
        deadline: Option<Instant>,
        found: &mut Found,
    ) -> Result<()> {
        let job = self.job;
        let rules = self.game.rules();
        let _phase = job.progress().phase("search");
        let reports = Ticker::new();
        let is_over = AtomicBool::new(false);
        for batch in queue.chunks(BATCH_PER_THREAD * job.threads()) {
            let mut positions = Vec::new();
            for &place in batch {
                let position = known::position_of(rules, keys[place])?;
                self.proofs.prepare(position.as_ref(), &NoTables(job))?;
                positions.push(position);
            }
            let positions: Vec<_> = positions.iter().map(Position::as_ref).collect();
            let proofs = &*self.proofs;
            let proved = self.values.len() + found.len();
            let total = self.total;
            let stop = || {
                let now = Instant::now();
                let is_behind = reports.is_due(now) && {
                    report_progress(proved, total, proofs, job);
                    checkpoint::has_backlog(proofs)
                };
                let is_late = deadline.is_some_and(|deadline| now >= deadline);
                if is_behind || is_late || job.check_stopped().is_err() {
                    is_over.store(true, Relaxed);
                }
                is_over.load(Relaxed)
            };
            let controls = DynControls::new(job.threads(), &stop);
            let values = job.parallel(|| proofs.values(&positions, &controls))?;
            let was_stopped = is_over.load(Relaxed);
            let is_last = stop();
            for ((&place, at), value) in batch.iter().zip(positions).zip(values) {
                match value {
                    Some(value) => {
                        let value = value.keeping(self.task.label().distance);
                        found.push((place, Known::of(value).into()));
                        self.keep_best_move(at)?;
                    }
                    None if was_stopped => {}
                    None => return Err(unsettled(keys[place])),
                }
            }
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// Which best move a search finds depends on its threads, so that cannot go in the book. Once
    /// the solve has turned out slow, it goes among the kept proofs.
    fn keep_best_move(&mut self, at: PositionRef) -> Result<()> {
        if self.started.elapsed() < SLOW_SEARCH {
            return Ok(());
        }
        let rules = self.game.rules();
        let job = self.job;
        let deadline = Instant::now() + BEST_MOVE_TIME;
        let stop = || Instant::now() >= deadline || job.check_stopped().is_err();
        let proofs = &*self.proofs;
        let Some(best) = job.parallel(|| proofs.prove(at, &DynControls::new(1, &stop)))? else {
            return Ok(());
        };
        let step = rules.play(at, &best.mv, 0);
        let next = step.next.as_ref();
        if rules.end(next).is_none() {
            let value = known::value_after(&step, best.value);
            self.keeper.add(known::key(rules, next), Known::of(value))?;
        }
        Ok(())
    }

    fn write_best_moves(&mut self) {
        if let Err(error) = self.keeper.write(&*self.proofs, self.job) {
            self.note(format!(
                "the best moves of the last ply are not kept: {error}"
            ));
        }
    }

    fn save(&mut self) -> Result<()> {
        self.write_best_moves();
        let _phase = self.job.progress().phase("save");
        let started = Instant::now();
        self.task.prepare_to_write()?;
        if self.job.rank() == 0 {
            self.save_values()?;
        }
        if self.proofs.work().expanded > 0 {
            self.checkpoint.open(QUESTION, Duration::ZERO);
            self.checkpoint.save(&*self.proofs, self.job);
            self.checkpoint.compact(&*self.proofs, self.job);
        }
        // However short the interval, the search gets at least as long as the saving took.
        let interval = self.job.checkpoint_every.max(started.elapsed());
        self.save_due = Instant::now().checked_add(interval);
        Ok(())
    }

    fn save_values(&self) -> Result<()> {
        let all: BTreeMap<_, _> = self.saved.iter().chain(&self.values).collect();
        let draft = self.task.file(&format!("{}.draft", sharing::unique_name()));
        let mut writer = Writer::create(&draft, self.header())?;
        let mut results = all
            .into_iter()
            .map(|(key, &known)| Ok((key.clone(), known)));
        self.job
            .parallel(|| file::write(&mut writer, &mut results))?;
        self.task.prepare_to_write()?;
        let path = &self.values_path;
        self.job.parallel(|| writer.publish(path))
    }
}

fn report_progress(proved: usize, total: usize, proofs: &dyn DynProofs, job: &Job) {
    let status = format!(
        "{} of {} positions proved, {} searched",
        text::grouped(proved),
        text::grouped(total),
        text::grouped(proofs.work().expanded)
    );
    job.progress().advance(status, proved as f64 / total as f64);
}

fn unsettled(key: &str) -> Error {
    Error::Refused(format!(
        "a book needs the result of {}, which lies past the reach of the search",
        text::quote(key)
    ))
}

/// Gives each empty queue the back half of the longest. Its front is what its rank has begun.
fn rebalance(queues: &mut [Vec<usize>]) {
    for idle in 0..queues.len() {
        if queues[idle].is_empty()
            && let Some(longest) = queues.iter_mut().max_by_key(|queue| queue.len())
        {
            queues[idle] = longest.split_off(longest.len().div_ceil(2));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_rank_takes_half_of_the_longest_queue_but_never_its_front() {
        let mut queues = [vec![], vec![1, 2, 3, 4, 5], vec![], vec![6]];
        rebalance(&mut queues);
        assert_eq!(queues, [vec![4, 5], vec![1, 2], vec![3], vec![6]]);
        let mut queues = [vec![], vec![6]];
        rebalance(&mut queues);
        assert_eq!(queues, [vec![], vec![6]]);
    }
}
