//! The folder in which all the searches of one game keep their results.
//!
//! | file | is |
//! |---|---|
//! | `proofs.fgc` | the main file of results |
//! | `proofs-ID-N.fgc` | a later save, or several merged, not yet merged into the main file |
//! | `ID.lock`, `ID.draft` | held by a search while it runs, and the file that it is writing |
//! | `proofs.lock` | held by the one search that may merge, rename or remove files of results |
//!
//! A save is a new file under a name of its own, so it waits for nobody and can harm nothing. A
//! merge publishes its result before it removes its sources, so a kill at any moment leaves at
//! worst a result in two files.
//!
//! A search that was suspended for long may have lost its locks to one that has changed the files.
//! So it checks the lock before each renaming and removal, and its presence before each save.

use std::{
    cell::Cell,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::{
    file::{FileWriter, SavedFile, is_gone},
    ledger::Ledger,
};
use crate::{
    entry::{folder, sharing},
    job::{Job, Lease, Progress},
    methods::search::Archive,
    rules::{Error, Result},
    table::Header,
};

const MAIN: &str = "proofs.fgc";
const MAINTENANCE_LOCK: &str = "proofs.lock";
/// How often to start again when another search changes the folder meanwhile.
pub const TRIES: usize = 8;
/// The most files that are merged at once.
const MOST_MERGED: usize = 8;
/// A file of up to this size is merged with any smaller ones, since that takes no time.
const SMALL_FILE_BYTES: u64 = 512 << 10;

/// One search's handle on the folder.
pub struct Store {
    folder: PathBuf,
    header: Header,
    job: Job,
    /// Tells this search's files from those of any other, on any machine.
    id: String,
    files_named: Cell<u64>,
    /// Shows other searches that this one is running.
    presence: Option<Lease>,
}

/// What the folder held at one time.
#[derive(Default)]
pub struct Survey {
    /// The sound files of this search, the largest first.
    pub files: Vec<SavedFile>,
    /// Their ledgers, joined.
    pub ledger: Ledger,
    pub damaged: Vec<(PathBuf, Error)>,
    /// What could not be opened. It may hold sound results, and open questions.
    pub unreadable: Vec<Error>,
    /// Sound files for other rules, or in another encoding.
    pub foreign: Vec<PathBuf>,
}

impl Store {
    pub fn new(folder: PathBuf, header: Header, job: &Job) -> Store {
        Store {
            folder,
            header,
            job: job.clone(),
            id: sharing::unique_name(),
            files_named: Cell::new(0),
            presence: None,
        }
    }

    pub fn exists(&self) -> bool {
        !is_gone(&self.folder)
    }

    /// Runs `work` on the search's threads.
    pub fn parallel<T: Send>(&mut self, work: impl FnOnce(&Store) -> T + Send) -> T {
        self.job.clone().parallel(move || work(self))
    }

    fn own_file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.id))
    }

    /// Whether another search has taken this one for dead, or its folder has been removed.
    pub fn has_lost_presence(&self) -> bool {
        let presence = self.presence.as_ref();
        presence.is_some_and(|lease| lease.check().is_err())
    }

    /// Makes the folder if need be, and shows that this search is using it.
    pub fn enter(&mut self) -> Result<()> {
        if self.has_lost_presence() {
            // Whoever took the lock over may still be clearing away the files of that name.
            self.presence = None;
            self.id = sharing::unique_name();
        }
        let mut tries = 1;
        while self.presence.is_none() {
            // Another search may be removing the empty folder, or trying this lock to see whether
            // it is stale.
            match self.take_presence() {
                Ok(lease) => self.presence = Some(lease),
                Err(error) if tries == TRIES => return Err(error),
                Err(_) => tries += 1,
            }
        }
        Ok(())
    }

    fn take_presence(&self) -> Result<Lease> {
        let path = self.own_file("lock");
        fs::create_dir_all(&self.folder).map_err(|cause| Error::io("create", &path, &cause))?;
        Lease::take(&path, &Progress::default(), &mut || ())
    }

    pub fn leave(&mut self) {
        self.presence = None;
    }

    /// The right to merge, rename and remove files of results, unless another search has it.
    pub fn try_maintenance_lock(&self) -> Option<Lease> {
        sharing::try_lease(&self.folder.join(MAINTENANCE_LOCK)).ok()
    }

    fn list(&self, extension: &str) -> Result<Vec<PathBuf>> {
        folder::list(&self.folder, Some(extension))
    }

    /// Looks at every file of results, and starts again if another search changes the folder
    /// meanwhile.
    pub fn survey(&self) -> Survey {
        let mut tries = 1;
        loop {
            match self.try_survey() {
                Ok(survey) => return survey,
                Err(error) if tries == TRIES => {
                    return Survey {
                        unreadable: vec![error],
                        ..Survey::default()
                    };
                }
                Err(_) => tries += 1,
            }
        }
    }

    /// Fails if a file goes meanwhile, since its results may now be in one that was not listed.
    fn try_survey(&self) -> Result<Survey> {
        let mut survey = Survey::default();
        for path in self.list("fgc")? {
            match SavedFile::open(&path, &self.header) {
                Ok(Some(file)) => {
                    survey.ledger.join(&file.ledger);
                    survey.files.push(file);
                }
                Ok(None) => survey.foreign.push(path),
                Err(error) if is_gone(&path) => return Err(error),
                Err(damage) if matches!(damage.root(), Error::Damaged(_)) => {
                    survey.damaged.push((path, damage))
                }
                Err(error) => survey.unreadable.push(error),
            }
        }
        survey
            .files
            .sort_by_key(|file| std::cmp::Reverse(file.bytes));
        Ok(survey)
    }

    /// Removes the drafts and the locks of searches that were killed. Returns whether another
    /// search may be running.
    pub fn clear_stale(&self) -> bool {
        let (Ok(drafts), Ok(locks)) = (self.list("draft"), self.list("lock")) else {
            return true;
        };
        let mut locks: BTreeSet<_> = drafts
            .iter()
            .chain(&locks)
            .map(|path| path.with_extension("lock"))
            .collect();
        locks.remove(&self.own_file("lock"));
        locks.remove(&self.folder.join(MAINTENANCE_LOCK));
        let mut has_other_search = false;
        for path in locks {
            match sharing::try_lease(&path).ok() {
                Some(_stale) => remove(&path.with_extension("draft")),
                None => has_other_search = true,
            }
        }
        has_other_search
    }

    /// Starts a file. The search must have [entered](Store::enter), or its draft would pass for a
    /// stale one.
    pub fn draft(&self, ledger: &Ledger) -> Result<FileWriter> {
        FileWriter::create(&self.own_file("draft"), &self.header, ledger)
    }

    /// A name that no file of results has had.
    pub fn new_name(&self) -> PathBuf {
        self.files_named.set(self.files_named.get() + 1);
        self.folder
            .join(format!("proofs-{}-{}.fgc", self.id, self.files_named.get()))
    }

    /// Removes the files that are damaged: those that show it when opened, and those with these
    /// digests.
    pub fn remove_damaged(&self, digests: &BTreeSet<String>, maintenance: &Lease) {
        let survey = self.survey();
        for (path, _) in &survey.damaged {
            remove_if_held(path, maintenance);
        }
        for file in survey
            .files
            .iter()
            .filter(|file| digests.contains(&file.sha256))
        {
            remove_if_held(&file.path, maintenance);
        }
    }

    /// Merges files until each is more than twice the size of all the smaller ones together. So
    /// there are few, they take at most half as much room again as the largest, and a result is
    /// copied only a few times.
    pub fn compact(
        &self,
        archive: Option<&dyn Archive>,
        bytes: usize,
        check_stopped: &dyn Fn() -> Result<()>,
        maintenance: &Lease,
    ) -> Result<()> {
        let main = self.folder.join(MAIN);
        loop {
            let mut files = self.survey().files;
            files.retain(|file| !file.is_snapshot);
            if let Some(largest) = files.first_mut().filter(|_| is_gone(&main)) {
                maintenance.check()?;
                rename(&largest.path, &main)?;
                largest.path.clone_from(&main);
            }
            let is_outweighed = |&place: &usize| {
                let smaller: u64 = files[place + 1..].iter().map(|file| file.bytes).sum();
                smaller > 0 && files[place].bytes <= SMALL_FILE_BYTES.max(2 * smaller)
            };
            let Some(first) = (0..files.len()).find(is_outweighed) else {
                return Ok(());
            };
            let sources = &files[first.max(files.len().saturating_sub(MOST_MERGED))..];
            let merged = self.new_name();
            self.merge(sources, archive, bytes, check_stopped)?
                .publish(&merged)?;
            for file in sources {
                if file.is_replaced() {
                    continue;
                }
                maintenance.check()?;
                if file.path == main {
                    rename(&merged, &main)?;
                } else {
                    fs::remove_file(&file.path)
                        .map_err(|cause| Error::io("remove", &file.path, &cause))?;
                }
            }
        }
    }

    /// Drafts a file that says all that the sources say.
    fn merge(
        &self,
        sources: &[SavedFile],
        archive: Option<&dyn Archive>,
        bytes: usize,
        check_stopped: &dyn Fn() -> Result<()>,
    ) -> Result<FileWriter> {
        check_stopped()?;
        let mut ledger = Ledger::default();
        let mut readers = Vec::new();
        for file in sources {
            ledger.join(&file.ledger);
            readers.push(file.reader(check_stopped)?);
        }
        let mut writer = self.draft(&ledger)?;
        let parts: BTreeSet<u64> = readers.iter().flat_map(|reader| reader.parts()).collect();
        for part in parts {
            let pieces = |each: &mut dyn FnMut(&[u8]) -> Result<()>| {
                for reader in &readers {
                    reader.pieces(Some(part), each)?;
                }
                Ok(())
            };
            match archive {
                Some(archive) => {
                    archive.merge(part, &pieces, bytes, &mut |piece| writer.add(part, &piece))?
                }
                None => pieces(&mut |piece| writer.add(part, piece))?,
            }
        }
        Ok(writer)
    }

    /// Removes the results, if no question is open and no search is running. Returns whether they
    /// are gone.
    pub fn clear_if_unneeded(&self, maintenance: &Lease) -> bool {
        // In this order, a file that was listed is removed only if the search that saved it has
        // ended.
        let survey = self.survey();
        if self.clear_stale() || survey.ledger.has_open_questions() || !survey.unreadable.is_empty()
        {
            return false;
        }
        // A search that saved once more and then ended may have opened a question again.
        if self.survey().ledger.has_open_questions() {
            return false;
        }
        for file in &survey.files {
            remove_if_held(&file.path, maintenance);
        }
        true
    }

    /// Removes the folder if it is empty.
    pub fn remove_folder(&self) {
        let _ = fs::remove_dir(&self.folder);
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("write", to, &cause))
}

fn remove_if_held(path: &Path, maintenance: &Lease) {
    if maintenance.check().is_ok() {
        remove(path);
    }
}

/// A file that cannot be removed only takes room.
fn remove(path: &Path) {
    let _ = fs::remove_file(path);
}
