//! Adds a search's results to its game's table of kept proofs.
//!
//! | file | is |
//! |---|---|
//! | `GAME.proofs.fgt` | the main table |
//! | `GAME.proofs.new-ID.fgt` | an *addition*: new results, which are not yet in the main table |
//! | `GAME.proofs.lock` | held by the one process that may replace the main table |
//!
//! An addition is a whole table under a name of its own, so writing one waits for nobody and can
//! harm nothing, and readers use it at once. A merge publishes the new main table before it removes
//! the additions, so a kill at any moment leaves at worst a result in two files.

use std::{
    collections::BTreeMap,
    fs,
    iter::Peekable,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    file::{self, Results},
    hints,
};
use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynProofs, Known},
        folder::{self, Folder},
        sharing,
    },
    job::{Job, Lease},
    rules::{Error, Label, Result, text},
    table::{Header, Table, Writer},
};

/// By default, what a search proves is kept if it took longer than this.
pub const SLOW_SEARCH: Duration = Duration::from_secs(10);
/// Results wait to be written together for this long, or for so many times as long as the last
/// writing took. So a batch spends a bounded share of its time on them.
const LEAST_WAIT: Duration = Duration::from_secs(1);
const WAIT_FACTOR: u32 = 10;
/// They are written sooner if their keys take this much memory.
const MOST_WAITING_BYTES: usize = 4 << 20;
/// Past this, further results are left out. Only a proof of a vast position comes near it.
const FULL_BYTES: usize = 4 * MOST_WAITING_BYTES;
/// The memory of a waiting result, besides its key.
const ENTRY_BYTES: usize = 64;
/// A result that cost fewer expansions is not worth a hint.
const LEAST_HINT_WORK: u64 = 16;
/// The hints hold every position that cost more than one part in so many of its proof.
const HINT_PARTS: u64 = 2048;
/// How often, and after what pauses, it tries for the lock before it leaves its addition to a later
/// merge.
const LOCK_TRIES: usize = 50;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

/// One search's access to the kept proofs of its game.
pub struct Keeper {
    folder: Folder,
    header: Header,
    job: Job,
    waiting: BTreeMap<String, Known>,
    waiting_bytes: usize,
    /// The least work of a hint, if any hints are to be written.
    least_hint_work: Option<u32>,
    due: Instant,
    has_written: bool,
}

impl Keeper {
    pub fn new(folder: &Folder, game: &AnyGame, distances: bool, job: &Job) -> Keeper {
        let label = Label {
            method: Label::PROOFS.into(),
            distance: distances,
            ..game.base_label()
        };
        Keeper {
            folder: folder.clone(),
            header: Header::new(label, game.rules().revision(), file::ENCODING),
            job: job.clone(),
            waiting: BTreeMap::new(),
            waiting_bytes: 0,
            least_hint_work: None,
            due: Instant::now(),
            has_written: false,
        }
    }

    /// The job that the search began on.
    pub fn job(&self) -> &Job {
        &self.job
    }

    pub fn label(&self) -> &Label {
        &self.header.label
    }

    /// Adds a result to those that wait to be written.
    pub fn add(&mut self, key: String, known: Known) -> Result<()> {
        let has_distance = known.value.plies.is_some() || known.value.endless;
        if self.label().distance && !has_distance {
            return Ok(());
        }
        let known = Known {
            value: known.value.keeping(self.label().distance),
            ..known
        };
        let is_full = self.is_full();
        match self.waiting.get_mut(&key) {
            Some(old) => *old = joined(&key, *old, known)?,
            None if is_full => {}
            None => {
                self.waiting_bytes += key.len() + ENTRY_BYTES;
                self.waiting.insert(key, known);
            }
        }
        Ok(())
    }

    /// Asks for the hints of a proof that took so many expansions.
    pub fn add_hints(&mut self, work: u64) {
        let least = LEAST_HINT_WORK.max(work / HINT_PARTS);
        let least = least.try_into().unwrap_or(u32::MAX);
        self.least_hint_work = Some(self.least_hint_work.map_or(least, |old| old.min(least)));
    }

    /// What waits to be written under this key.
    pub fn waiting(&self, key: &str) -> Option<Known> {
        self.waiting.get(key).copied()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether it takes no more results until these are written.
    pub fn is_full(&self) -> bool {
        self.waiting_bytes > FULL_BYTES
    }

    /// Whether it is time to write what is waiting.
    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due || self.waiting_bytes > MOST_WAITING_BYTES
    }

    /// Writes what is waiting, and then merges the game's kept proofs if it can. If it fails, the
    /// results go on waiting.
    pub fn write(&mut self, proofs: &dyn DynProofs, job: &Job) -> Result<()> {
        if !self.has_waiting() {
            return Ok(());
        }
        let _phase = job.progress().phase("keep");
        let started = Instant::now();
        let written = job.parallel(|| self.write_addition(proofs));
        if written.is_ok() {
            self.waiting.clear();
            self.waiting_bytes = 0;
            self.least_hint_work = None;
            self.note_first_write(job);
            if let Err(error) = job.parallel(|| self.merge(proofs, job)) {
                let note = format!("the proofs are kept, but not merged into one file: {error}");
                job.progress().note(note);
            }
        }
        self.due = Instant::now() + LEAST_WAIT.max(WAIT_FACTOR * started.elapsed());
        written
    }

    fn note_first_write(&mut self, job: &Job) {
        if !std::mem::replace(&mut self.has_written, true) {
            let game = &self.label().game;
            let main = self.main();
            let note = format!("{game}: what was proved is kept in {}", main.display());
            job.progress().note(note);
        }
    }

    fn main(&self) -> PathBuf {
        self.folder.path_of(self.label())
    }

    /// A name for an addition or a draft that no file has had.
    fn new_file(&self, extension: &str) -> PathBuf {
        let id = sharing::unique_name();
        self.main().with_extension(format!("new-{id}.{extension}"))
    }

    /// Whether a file has a name that [`Keeper::new_file`] gives.
    fn is_new_file(&self, path: &Path) -> bool {
        let prefix = self.main().with_extension("new-");
        let bytes = |path: &Path| path.as_os_str().as_encoded_bytes().to_vec();
        bytes(path).starts_with(&bytes(&prefix))
    }

    fn write_addition(&self, proofs: &dyn DynProofs) -> Result<()> {
        let folder = self.folder.path();
        fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, &cause))?;
        let mut writer = Writer::create(&self.new_file("draft"), self.header.clone())?;
        let results = self.waiting.iter();
        file::write(
            &mut writer,
            &mut results.map(|(key, &known)| Ok((key.clone(), known))),
        )?;
        if let Some(least_work) = self.least_hint_work {
            hints::write(&mut writer, proofs, least_work)?;
        }
        writer.publish(&self.new_file("fgt"))
    }

    /// The tables of these kept proofs in the folder: the main one, the additions, and any copies
    /// that were brought from elsewhere under other names.
    pub fn tables(&self) -> Result<Vec<Table>> {
        let mut tables = Vec::new();
        for (path, named) in self.folder.files()? {
            if (named.is_none() || path == self.main())
                && let Ok(table) = Table::open_for(&path, self.label())
                && *table.header() == self.header
            {
                tables.push(table);
            }
        }
        Ok(tables)
    }

    fn lock(&self, job: &Job) -> Option<Lease> {
        for _ in 0..LOCK_TRIES {
            match sharing::try_lease(&self.main().with_extension("lock")) {
                Ok(lease) => return Some(lease),
                Err(_) if job.check_stopped().is_err() => break,
                Err(_) => std::thread::sleep(LOCK_PAUSE),
            }
        }
        None
    }

    /// Replaces the main table with one that says all that the game's kept proofs say.
    fn merge(&self, proofs: &dyn DynProofs, job: &Job) -> Result<()> {
        let Some(lease) = self.lock(job) else {
            return Ok(());
        };
        let main = self.main();
        let tables = self.tables()?;
        let mut replaced = tables.clone();
        replaced.retain(|table| table.path() == main || self.is_new_file(table.path()));
        if replaced.iter().all(|table| table.path() == main) {
            // Another process has merged the addition.
            return Ok(());
        }
        // A file that cannot be merged may be the only copy of its results, so it stays.
        if main.exists() && !tables.iter().any(|table| table.path() == main) {
            Table::open(&main)?;
            let cause = format!("{} is of other rules, or another release", main.display());
            return Err(Error::Failed(cause));
        }
        let mut writer = Writer::create(&self.new_file("draft"), self.header.clone())?;
        let sources = tables
            .iter()
            .map(Results::open)
            .collect::<Result<Vec<_>>>()?;
        let mut cursors: Vec<_> = sources
            .iter()
            .map(|source| source.iter().peekable())
            .collect();
        let mut union = std::iter::from_fn(|| next_of_all(&mut cursors).transpose());
        file::write(&mut writer, &mut union)?;
        hints::merge(&mut writer, &tables, &replaced, proofs, job)?;
        // Syncing may take long, so the lease is checked after it, just before the renaming.
        let merged = self.new_file("draft");
        writer.publish(&merged)?;
        let renamed = lease.check().and_then(|()| {
            fs::rename(&merged, &main).map_err(|cause| Error::io("write", &main, &cause))
        });
        if renamed.is_err() {
            let _ = fs::remove_file(&merged);
            return renamed;
        }
        // Where a folder can be synced, a power cut then cannot undo the renaming alone.
        let _ = fs::File::open(self.folder.path()).and_then(|folder| folder.sync_all());
        // A file that cannot be removed only takes room.
        for table in replaced.iter().filter(|table| table.path() != main) {
            lease.check()?;
            let _ = fs::remove_file(table.path());
        }
        for draft in folder::list(self.folder.path(), Some("draft"))? {
            if self.is_new_file(&draft) && sharing::is_silent(&draft) {
                let _ = fs::remove_file(draft);
            }
        }
        Ok(())
    }
}

/// Takes the least key from the cursors, with all that they know of it.
fn next_of_all(
    cursors: &mut [Peekable<impl Iterator<Item = Result<(String, Known)>>>],
) -> Result<Option<(String, Known)>> {
    let mut least: Option<&(String, Known)> = None;
    for next in cursors.iter_mut().filter_map(Peekable::peek) {
        let next = next.as_ref().map_err(Error::clone)?;
        if least.is_none_or(|least| next.0 < least.0) {
            least = Some(next);
        }
    }
    let Some((key, mut known)) = least.cloned() else {
        return Ok(None);
    };
    for cursor in cursors {
        let has_key =
            |next: &Result<(String, Known)>| next.as_ref().is_ok_and(|next| next.0 == key);
        if let Some(Ok((_, other))) = cursor.next_if(has_key) {
            known = joined(&key, known, other)?;
        }
    }
    Ok(Some((key, known)))
}

fn joined(key: &str, old: Known, new: Known) -> Result<Known> {
    if old.value != new.value {
        let cause = format!("two proofs disagree on {}", text::quote(key));
        return Err(Error::Failed(cause));
    }
    Ok(Known {
        has_line: old.has_line || new.has_line,
        ..old
    })
}
