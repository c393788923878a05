//! Keeps the results of stopped searches on disk, until every question that they left open has been
//! answered.
//!
//! All the searches of one game share a folder, since a result serves any question. A save adds a
//! file with what is new, and files are merged on disk, so no search can drop what another has
//! saved, whatever their budgets.

mod file;
mod ledger;
mod store;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use super::{any_game::AnyGame, dynamic::DynProofs, folder::Folder};
use crate::{
    job::{Job, Task},
    rules::{Error, Label, Result},
    table::Header,
};
use file::SavedFile;
use ledger::Ledger;
use store::{Store, Survey, TRIES};

/// Results that take more memory than this are saved at once, so that the save at a stop is always
/// short.
const MOST_BACKLOG_BYTES: usize = 128 << 20;
/// A merge that the job's stop cuts short is left for the next search, but it gets at least this
/// long.
const MERGE_GRACE: Duration = Duration::from_millis(300);
/// A merge takes a sixteenth of the budget, which a table leaves spare, or this much.
const LEAST_MERGE_BYTES: u64 = 1 << 20;
/// Disk space is limited as for a budget of at least this.
const LEAST_QUOTA_BYTES: u64 = 256 << 20;
/// How long a search that has finished waits, each time, for another to finish its maintenance.
const MAINTENANCE_PAUSE: Duration = Duration::from_millis(20);

/// One search's access to the saved results of its game.
pub struct SearchCheckpoint {
    store: Store,
    /// The bytes that this search may allocate.
    budget: u64,
    /// The ledger of the whole folder, as last seen.
    seen: Ledger,
    /// The questions that this search has left open, each with the time that has gone into it.
    open: BTreeMap<String, Duration>,
    /// The open questions that it has answered since it last saved.
    answered: BTreeSet<String>,
    /// The last save failed, so the results that it was given are not on disk.
    has_failed: bool,
    /// It has saved nothing, and found no folder or only files that it could not use. So it has
    /// nothing to clear away.
    is_idle: bool,
}

/// What came of reading the saved files.
#[derive(Default)]
struct Loaded {
    /// The digests of the files that were read, and of those that turned out to be damaged.
    read: BTreeSet<String>,
    damaged: BTreeSet<String>,
    /// A snapshot's pieces depend on their order, so only one is ever begun.
    has_snapshot: bool,
    /// Why files were passed over.
    faults: BTreeSet<String>,
}

impl Loaded {
    /// Gives `proofs` the results in a file, if all its checksums hold.
    fn restore(&mut self, file: &SavedFile, proofs: &dyn DynProofs, job: &Job) -> Result<()> {
        if file.is_snapshot && self.has_snapshot {
            return Ok(());
        }
        let check_stopped = || job.check_stopped();
        let reader = file.reader(&check_stopped)?;
        reader.verify()?;
        self.has_snapshot |= file.is_snapshot;
        reader.pieces(None, &mut |piece| {
            proofs.restore(piece).map_err(|cause| reader.damaged(cause))
        })
    }

    /// Restores the files that are new to it. Returns `false` if one was merged into another
    /// meanwhile.
    fn add(&mut self, survey: &Survey, proofs: &dyn DynProofs, job: &Job) -> bool {
        let mut is_complete = true;
        for file in &survey.files {
            if self.read.contains(&file.sha256) || self.damaged.contains(&file.sha256) {
                continue;
            }
            match self.restore(file, proofs, job) {
                Ok(()) | Err(Error::Stopped(_)) => {
                    self.read.insert(file.sha256.clone());
                }
                Err(_) if file.is_replaced() => is_complete = false,
                Err(damage) if matches!(damage.root(), Error::Damaged(_)) => {
                    self.damaged.insert(file.sha256.clone());
                    self.faults.insert(format!("the checkpoint {damage}"));
                }
                Err(error) => {
                    self.faults.insert(left_alone(&error));
                }
            }
        }
        for (_, damage) in &survey.damaged {
            self.faults.insert(format!("the checkpoint {damage}"));
        }
        for error in &survey.unreadable {
            self.faults.insert(left_alone(error));
        }
        for path in &survey.foreign {
            self.faults.insert(format!(
                "the checkpoint {} is of another search, and is left alone",
                path.display()
            ));
        }
        is_complete
    }
}

/// The search's encoding, followed by each setting that it depends on, as in `bounds/1;fold=off`.
pub fn encoding_of(proofs: &dyn DynProofs) -> String {
    let mut parts = vec![proofs.encoding().to_owned()];
    for (name, value) in proofs.depends_on().chosen() {
        parts.push(format!("{name}={value}"));
    }
    parts.join(";")
}

/// Whether so much is waiting that it should be saved before the next checkpoint.
pub fn has_backlog(proofs: &dyn DynProofs) -> bool {
    let archive = proofs.archive();
    archive.is_some_and(|archive| archive.backlog() > MOST_BACKLOG_BYTES)
}

fn left_alone(error: &Error) -> String {
    format!("a checkpoint is left alone: {error}")
}

impl SearchCheckpoint {
    /// Gives `proofs` what was saved for this game, until the job is told to stop. A file that is
    /// damaged is noted and removed. One that cannot be opened is noted and kept.
    pub fn resume(
        folder: &Folder,
        game: &AnyGame,
        proofs: &dyn DynProofs,
        job: &Job,
    ) -> SearchCheckpoint {
        let label = Label {
            method: "search".into(),
            ..game.base_label()
        };
        let folder = Task::folder_of(&folder.path_of(&label));
        let header = Header::new(label, game.rules().revision(), &encoding_of(proofs));
        let mut checkpoint = SearchCheckpoint {
            store: Store::new(folder, header, job),
            budget: job.usable_memory(),
            seen: Ledger::default(),
            open: BTreeMap::new(),
            answered: BTreeSet::new(),
            has_failed: false,
            is_idle: true,
        };
        if checkpoint.store.exists() {
            checkpoint.load(game.name(), proofs, job);
        }
        checkpoint
    }

    fn load(&mut self, name: &str, proofs: &dyn DynProofs, job: &Job) {
        // A folder that cannot be written to can still be read.
        let may_write = self.store.enter().is_ok();
        self.store.clear_stale();
        let mut loaded = Loaded::default();
        for _ in 0..TRIES {
            let survey = self.survey(proofs);
            if loaded.add(&survey, proofs, job) {
                break;
            }
        }
        let outcome = if loaded.read.is_empty() {
            "starting again"
        } else {
            "going on without it"
        };
        for fault in &loaded.faults {
            job.progress().note(format!("{name}: {fault}; {outcome}"));
        }
        if !loaded.read.is_empty() {
            job.progress().note(format!(
                "{name}: resuming from the results of a stopped search"
            ));
        }
        self.is_idle = loaded.read.is_empty() && !loaded.faults.is_empty();
        if !loaded.faults.is_empty()
            && let Some(maintenance) = self.store.try_maintenance_lock()
        {
            self.store.remove_damaged(&loaded.damaged, &maintenance);
        }
        if may_write {
            self.compact(proofs, job);
        }
    }

    /// Looks at the folder, and limits what later saves may add to it.
    ///
    /// Nothing that was saved is dropped, so the way to bound the folder is to save less. The least
    /// work that a result must have cost doubles with each quarter of the largest budget that the
    /// folder takes.
    fn survey(&mut self, proofs: &dyn DynProofs) -> Survey {
        let survey = self.store.survey();
        self.seen = survey.ledger.clone();
        let quarter = self.budget.max(self.seen.budget).max(LEAST_QUOTA_BYTES) / 4;
        let taken: u64 = survey.files.iter().map(|file| file.bytes).sum();
        if let Some(archive) = proofs.archive() {
            archive.raise_least_saved_work((taken / quarter).try_into().unwrap_or(u32::MAX));
        }
        survey
    }

    /// The ledger of the questions that this search has opened or answered.
    fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.budget = self.budget;
        for (question, &spent) in &self.open {
            ledger.set(question, true, &self.seen);
            ledger.set_spent(question, spent);
        }
        for question in &self.answered {
            ledger.set(question, false, &self.seen);
        }
        ledger
    }

    /// Saves the results that are new, and the open questions. The search may be running meanwhile,
    /// and can go on even if this fails.
    pub fn save(&mut self, proofs: &dyn DynProofs, job: &Job) {
        let mut saved = self.try_save(proofs);
        if saved.is_err() && self.store.has_lost_presence() {
            // It was suspended for so long that another search cleared its draft away.
            saved = self.try_save(proofs);
        }
        self.has_failed = saved.is_err();
        if let Err(error) = saved {
            job.progress()
                .note(format!("the search's work is not saved: {error}"));
        }
    }

    fn try_save(&mut self, proofs: &dyn DynProofs) -> Result<()> {
        // Others may have taken this search for dead, and removed what it had saved.
        self.has_failed |= self.store.has_lost_presence();
        self.store.enter()?;
        self.is_idle = false;
        self.survey(proofs);
        let archive = proofs.archive();
        if let Some(archive) = archive.filter(|_| self.has_failed) {
            archive.save_again();
        }
        let ledger = self.ledger();
        self.store.parallel(|store| {
            let mut writer = store.draft(&ledger)?;
            proofs.save(&mut |piece| {
                let part = match archive {
                    Some(archive) => archive.part(&piece)?,
                    None => 0,
                };
                writer.add(part, &piece)
            })?;
            writer.publish(&store.new_name())
        })?;
        self.seen.join(&ledger);
        self.answered.clear();
        Ok(())
    }

    /// Whether it should save before the next checkpoint.
    pub fn is_behind(&self, proofs: &dyn DynProofs) -> bool {
        !self.has_failed && has_backlog(proofs)
    }

    /// Merges the saved files if they need it, unless another search is doing so.
    pub fn compact(&mut self, proofs: &dyn DynProofs, job: &Job) {
        if self.has_failed {
            return;
        }
        let Some(maintenance) = self.store.try_maintenance_lock() else {
            return;
        };
        let started = Instant::now();
        let check_stopped = || {
            if started.elapsed() < MERGE_GRACE {
                Ok(())
            } else {
                job.check_stopped()
            }
        };
        let bytes = LEAST_MERGE_BYTES
            .max(self.budget / 16)
            .try_into()
            .unwrap_or(usize::MAX);
        let compact =
            |store: &Store| store.compact(proofs.archive(), bytes, &check_stopped, &maintenance);
        match self.store.parallel(compact) {
            Ok(()) | Err(Error::Stopped(_)) => {}
            Err(error) => job.progress().note(format!(
                "the saved results are kept, but not merged: {error}"
            )),
        }
    }

    /// The time that stopped searches have spent on a question that is still open.
    pub fn spent(&self, question: &str) -> Duration {
        let own = self.open.get(question).copied();
        own.unwrap_or_else(|| self.seen.spent(question))
    }

    /// Leaves the saved results where they are when it is dropped, and their questions open.
    pub fn leave_in_place(&mut self) {
        self.is_idle = true;
    }

    /// Notes that a question is left without its answer, after so much time in all.
    pub fn open(&mut self, question: &str, spent: Duration) {
        self.answered.remove(question);
        self.open.insert(question.into(), spent);
    }

    /// Notes that a question has its answer.
    pub fn close(&mut self, question: &str) {
        self.open.remove(question);
        if self.seen.is_open(question) {
            self.answered.insert(question.into());
        }
    }

    /// Tells other searches of the questions that are answered, so that the last to end can clear
    /// the folder.
    fn record_answers(&mut self) -> Result<()> {
        self.seen = self.store.survey().ledger;
        self.store.enter()?;
        let ledger = self.ledger();
        self.store
            .parallel(|store| store.draft(&ledger)?.publish(&store.new_name()))
    }
}

impl Drop for SearchCheckpoint {
    /// Removes the saved results once no question needs them.
    fn drop(&mut self) {
        if self.is_idle {
            return;
        }
        if !self.answered.is_empty() {
            // If this fails, the work is kept.
            let _ = self.record_answers();
        }
        self.store.leave();
        if !self.open.is_empty() {
            return;
        }
        for _ in 0..TRIES {
            let Some(maintenance) = self.store.try_maintenance_lock() else {
                std::thread::sleep(MAINTENANCE_PAUSE);
                continue;
            };
            if self.store.clear_if_unneeded(&maintenance) {
                drop(maintenance);
                self.store.remove_folder();
            }
            return;
        }
    }
}
