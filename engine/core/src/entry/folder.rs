//! A folder of tables: finds them, and builds them so that two solves never harm each other.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use sha2::{Digest, Sha256};

use super::{
    any_game::{AnyGame, Options},
    book::Book,
    lock::Lock,
};
use crate::{
    job::{Job, Plan, Progress, Task, free_disk},
    rules::{CONTENTS_MARK, Error, Label, Result, text::size},
    table::Table,
};

/// A year. A solve that is planned to take longer is refused.
const MOST_SECONDS: f64 = 365.0 * 86_400.0;

/// The directory where tables and unfinished work are kept. It is created when first written to.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// The outcome of [`Folder::solve`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The table.
    pub table: Table,
    /// Whether it was built now, not found finished.
    pub built: bool,
}

/// Work that a solve or a search has saved, and that the same command resumes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unfinished {
    /// The table that is being built. For a search, the method is `search`.
    pub label: Label,
    /// The folder of its files.
    pub path: PathBuf,
    /// Their size.
    pub bytes: u64,
    /// The share of the whole job that it holds, from 0 to 1, if that is known.
    pub done: Option<f64>,
    /// When it was last saved.
    pub modified: Option<SystemTime>,
}

/// A folder of work that one computation has to itself. [`Folder::workspace`] makes one.
pub struct Workspace {
    label: Label,
    digest: String,
    /// Where its table would be.
    path: PathBuf,
    _lock: Lock,
}

impl Workspace {
    /// The task through which to save and resume.
    pub fn task<'a>(&'a self, job: &'a Job) -> Result<Task<'a>> {
        Task::new(job, &self.label, self.digest.clone(), &self.path)
    }

    /// Removes the saved work, once the computation is done. Work that cannot be removed only takes
    /// room.
    pub fn clear(&self) {
        let _ = fs::remove_dir_all(Task::folder_of(&self.path));
    }
}

impl Drop for Workspace {
    /// Removes the folder if it is empty.
    fn drop(&mut self) {
        let _ = fs::remove_dir(Task::folder_of(&self.path));
    }
}

/// The paths in a folder, or those with this extension, in order of name. A folder that does not
/// exist is empty.
pub(super) fn list(folder: &Path, extension: Option<&str>) -> Result<Vec<PathBuf>> {
    let cannot_list = |cause: io::Error| Error::io("list", folder, &cause);
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(cannot_list)?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let path = entry.map_err(cannot_list)?.path();
        if extension.is_none_or(|wanted| path.extension() == Some(wanted.as_ref())) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

impl Unfinished {
    /// Describes a folder of work, if it has a checkpoint that can be opened.
    pub fn at(path: PathBuf) -> Option<Unfinished> {
        let checkpoints = list(&path, Some("fgc")).ok()?;
        let checkpoint = checkpoints.iter().find_map(|file| Table::open(file).ok())?;
        let files = list(&path, None).ok()?;
        let sizes = files
            .iter()
            .filter_map(|file| Some(file.metadata().ok()?.len()));
        let times = checkpoints
            .iter()
            .filter_map(|file| file.metadata().ok()?.modified().ok());
        Some(Unfinished {
            done: Progress::recorded(&path),
            modified: times.max(),
            label: checkpoint.label().clone(),
            bytes: sizes.sum(),
            path,
        })
    }
}

impl Folder {
    /// The folder at this path.
    pub fn new(path: impl Into<PathBuf>) -> Folder {
        Folder(path.into())
    }

    /// The folder's own path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The path of the table with this label, whether it exists or not.
    pub fn path_of(&self, label: &Label) -> PathBuf {
        self.0.join(label.file_name())
    }

    /// Every `.fgt` file, in order of name, each with what its name says that it holds.
    pub fn files(&self) -> Result<Vec<(PathBuf, Option<Label>)>> {
        let mut files = Vec::new();
        for path in list(&self.0, Some("fgt"))? {
            let label = Label::of_path(&path);
            files.push((path, label));
        }
        Ok(files)
    }

    /// The solves and searches that have saved work here, in order of name.
    pub fn unfinished(&self) -> Result<Vec<Unfinished>> {
        let folders = list(&self.0, Some("work"))?;
        Ok(folders.into_iter().filter_map(Unfinished::at).collect())
    }

    /// The work that a solve of this table has saved here.
    pub fn saved_work(&self, label: &Label) -> Option<Unfinished> {
        Unfinished::at(Task::folder_of(&self.path_of(label)))
    }

    /// Begins a long computation that saves its work here as a solve does, but builds no table.
    /// It is known by its `input`, and `subject` and `method` name it in lists.
    pub fn workspace(
        &self,
        subject: &str,
        method: &str,
        input: &[u8],
        job: &Job,
    ) -> Result<Workspace> {
        let (label, digest) = identify(subject, method, input);
        let path = self.path_of(&label);
        Ok(Workspace {
            _lock: Lock::take(&path, job)?,
            label,
            digest,
            path,
        })
    }

    /// Whether such a computation has saved work here. It takes no lock, and writes nothing.
    pub fn has_workspace(&self, subject: &str, method: &str, input: &[u8]) -> bool {
        self.has_saved_work(&identify(subject, method, input).0)
    }

    /// The tables here that serve a game.
    pub fn book(&self, game: &AnyGame) -> Result<Book> {
        let own_label = game.base_label();
        let mut tables = Vec::new();
        let mut damage = None;
        for (path, named) in self.files()? {
            // A file whose name is not that of any label is opened too, to see what it holds.
            if named.as_ref().is_some_and(|label| !game.reads(label)) {
                continue;
            }
            match Table::open_for(path, &own_label) {
                Ok(table) if game.reads(table.label()) && has_rules_of(&table, game) => {
                    tables.push(table);
                }
                Ok(table) if named.is_some() => damage = damage.or(table.check_name().err()),
                Err(error) if named.is_some() => damage = damage.or(Some(error)),
                _ => {}
            }
        }
        Book::new(game, tables, damage)
    }

    /// Whether the table with this label is here, by its header alone. It is an error if another
    /// table has its name.
    pub fn holds(&self, game: &AnyGame, label: &Label) -> Result<bool> {
        let Ok(table) = Table::open_for(self.path_of(label), label) else {
            return Ok(false);
        };
        table.check_name()?;
        Ok(has_rules_of(&table, game))
    }

    /// The finished table with this label, if it is here and whole. Damage is an error.
    pub fn finished(&self, game: &AnyGame, label: &Label) -> Result<Option<Table>> {
        let path = self.path_of(label);
        if !path.exists() {
            return Ok(None);
        }
        let table = Table::open_for(&path, label)?;
        if table.label() != label || !has_rules_of(&table, game) {
            return Ok(None);
        }
        table.verify()?;
        // The pages that the check touched are released with its map, so a fresh map keeps them
        // from counting against the next solve.
        Table::open_for(&path, label).map(Some)
    }

    /// Why a solve with this plan could not finish here, if it could not. Plans are good to a
    /// factor of two.
    pub fn obstacle(&self, plan: &Plan, job: &Job) -> Option<String> {
        self.shortage(plan, 2.0, job).filter(|_| !plan.rough)
    }

    /// Whether a solve of this table has saved work here.
    pub fn has_saved_work(&self, label: &Label) -> bool {
        list(&Task::folder_of(&self.path_of(label)), Some("fgc"))
            .is_ok_and(|files| !files.is_empty())
    }

    /// Whether a solve fits here if it goes as planned.
    pub fn has_room_for(&self, plan: &Plan, job: &Job) -> bool {
        self.shortage(plan, 1.0, job).is_none()
    }

    fn shortage(&self, plan: &Plan, slack: f64, job: &Job) -> Option<String> {
        let memory = job.memory() as f64;
        let disk = free_disk(&self.0).map_or(f64::MAX, |free| free as f64);
        if plan.least_memory > slack * memory {
            Some(format!(
                "it needs at least {} of memory, and has {}",
                size(plan.least_memory),
                size(memory)
            ))
        } else if plan.disk > slack * disk {
            Some(format!(
                "it needs about {} of disk, and {} is free",
                size(plan.disk),
                size(disk)
            ))
        } else if plan.seconds > MOST_SECONDS {
            let years = plan.seconds / MOST_SECONDS;
            Some(format!("it would take about {years:.1e} years"))
        } else {
            None
        }
    }

    /// Builds a table, unless a whole one is here. It resumes from any checkpoint, and leaves one
    /// if it is stopped.
    pub fn solve(&self, game: &AnyGame, label: &Label, job: &Job) -> Result<Solution> {
        self.build(game, label, job, false)
    }

    /// Builds a table even if it is here. The old one stays until the new one is whole.
    pub fn solve_again(&self, game: &AnyGame, label: &Label, job: &Job) -> Result<Solution> {
        self.build(game, label, job, true)
    }

    /// [`Folder::solve`], unless the table is missing and its plan shows an obstacle.
    pub(super) fn solve_if_feasible(
        &self,
        game: &AnyGame,
        options: &Options,
        job: &Job,
    ) -> Result<Table> {
        let label = game.label(options)?;
        if !self.holds(game, &label)?
            && let Some(obstacle) = self.obstacle(&game.plan(&label, job)?, job)
        {
            return Err(Error::Refused(format!(
                "{} is hopeless here: {obstacle}",
                label.game
            )));
        }
        Ok(self.solve(game, &label, job)?.table)
    }

    fn build(&self, game: &AnyGame, label: &Label, job: &Job, force: bool) -> Result<Solution> {
        if job.ranks() > 1 && !game.splits(label) {
            return Err(Error::Input(format!(
                "the {} of {} stays on one rank, so it needs a job without peers",
                label.method, label.game
            )));
        }
        let path = self.path_of(label);
        // A table under the wrong name may be its owner's only copy, so it is never overwritten.
        for held in job.share(self.holds(game, label))? {
            held?;
        }
        let is_wanted = || -> Result<bool> { Ok(force || self.lacks(game, label, job)?) };
        // Rank 0 holds the lock for all, and decides for all.
        let mut lock = None;
        let built = job.together(|| {
            game.plan(label, job)?;
            let mut wanted = job.rank() == 0 && is_wanted()?;
            if wanted {
                let taken = lock.insert(Lock::take(&path, job)?);
                // The solve that held the lock may have built the table.
                wanted = !taken.waited || is_wanted()?;
            }
            if !job.share(wanted)?[0] {
                return Ok(false);
            }
            let task = Task::new(job, label, game.rules().revision(), &path)?;
            game.solver_that_builds(label)?.solve(&task)?;
            Ok(true)
        });
        if lock.is_some() {
            // After a failure the work is kept, so its folder is removed only if it is empty. A
            // folder that cannot be removed only takes room.
            let _ = if built.is_ok() {
                fs::remove_dir_all(Task::folder_of(&path))
            } else {
                fs::remove_dir(Task::folder_of(&path))
            };
        }
        // Clear the status, or the job's next work would show as this solve's last step.
        job.progress().advance("working", 0.0);
        Ok(Solution {
            built: built?,
            table: Table::open_for(&path, label)?,
        })
    }

    /// Whether the table with this label is missing or damaged. Damage is noted.
    fn lacks(&self, game: &AnyGame, label: &Label, job: &Job) -> Result<bool> {
        match self.finished(game, label) {
            Err(damage) if matches!(damage.root(), Error::Damaged(_)) => {
                job.progress().note(format!("{damage}; building it again"));
                Ok(true)
            }
            found => Ok(found?.is_none()),
        }
    }
}

/// The label of a [`Workspace`], and the mark that stands for its rules.
fn identify(subject: &str, method: &str, input: &[u8]) -> (Label, String) {
    let digest = format!("{CONTENTS_MARK}{}", hex::encode(Sha256::digest(input)));
    let mut label = Label::of_game(subject.into(), &digest);
    label.method = method.into();
    (label, digest)
}

fn has_rules_of(table: &Table, game: &AnyGame) -> bool {
    table.header().rules == game.rules().revision()
}
