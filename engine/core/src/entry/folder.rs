//! A folder of tables: finds them, and builds them so that two solves never harm each other.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{AnyGame, Book, Entry, Options, Oracle, lock::Lock};
use crate::{
    job::{Job, Plan, Task, free_disk},
    rules::{Error, Notation, Result, text::size},
    table::{Label, Table},
};

/// A solve that would take longer is hopeless.
const MOST_SECONDS: f64 = 365.0 * 86_400.0;

/// Where tables and unfinished work are kept. It is created when first written to.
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
}

/// What is in a folder, or all of it with this extension, in order of name. One that is not there is empty.
fn listed(folder: &Path, extension: Option<&str>) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
    };
    let paths = entries
        .map_err(|cause| Error::io("list", folder, &cause))?
        .into_iter()
        .map(|entry| entry.path());
    let is_wanted =
        |path: &PathBuf| extension.is_none_or(|wanted| path.extension() == Some(wanted.as_ref()));
    let mut paths: Vec<_> = paths.filter(is_wanted).collect();
    paths.sort();
    Ok(paths)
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
        Ok(listed(&self.0, Some("fgt"))?
            .into_iter()
            .map(|path| (path.clone(), Label::of_path(&path)))
            .collect())
    }

    /// The solves and searches that have saved work here, in order of name.
    pub fn unfinished(&self) -> Result<Vec<Unfinished>> {
        let describe = |path: PathBuf| {
            let label = listed(&path, Some("fgc"))
                .ok()?
                .iter()
                .find_map(|file| Table::open(file).ok())?
                .label()
                .clone();
            let bytes = listed(&path, None)
                .ok()?
                .iter()
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum();
            Some(Unfinished { label, path, bytes })
        };
        Ok(listed(&self.0, Some("work"))?
            .into_iter()
            .filter_map(describe)
            .collect())
    }

    /// The tables here that serve a game.
    pub fn book(&self, game: &AnyGame) -> Result<Book> {
        let (mut tables, mut damage) = (Vec::new(), None);
        let own = Label::of_game(game.name().into(), &game.entry.revision());
        // A file under another name than its label's is opened too, to see what it holds.
        for (path, label) in self
            .files()?
            .into_iter()
            .filter(|(_, label)| label.as_ref().is_none_or(|label| game.reads(label)))
        {
            match Table::open_for(path, &own) {
                Ok(table)
                    if game.reads(table.label())
                        && table.header().rules == game.entry.revision() =>
                {
                    tables.push(table)
                }
                Ok(table) if label.is_some() => damage = damage.or(table.check_name().err()),
                Err(error) if label.is_some() => damage = damage.or(Some(error)),
                _ => {}
            }
        }
        game.entry.book(tables, damage)
    }

    /// Whether the table with this label is here, by its header alone. It is an error if another table has its name.
    pub fn holds(&self, game: &AnyGame, label: &Label) -> Result<bool> {
        let Ok(table) = Table::open_for(self.path_of(label), label) else {
            return Ok(false);
        };
        table.check_name()?;
        Ok(table.header().rules == game.entry.revision())
    }

    /// The finished table with this label, if it is here and whole. Damage is an error.
    pub fn finished(&self, game: &AnyGame, label: &Label) -> Result<Option<Table>> {
        let path = self.path_of(label);
        let table = path
            .exists()
            .then(|| Table::open_for(&path, label))
            .transpose()?;
        let table = table.filter(|table| {
            table.label() == label && table.header().rules == game.entry.revision()
        });
        // The pages that the check touched go with its map, so they are not counted against the next solve.
        table
            .map(|table| table.verify().and_then(|()| Table::open_for(&path, label)))
            .transpose()
    }

    /// Why a solve with this plan could not finish here, if it could not. Plans are good to a factor of two.
    pub fn obstacle(&self, plan: &Plan, job: &Job) -> Option<String> {
        self.shortage(plan, 2.0, job).filter(|_| !plan.rough)
    }

    /// Whether a solve of this table has saved work here.
    pub fn has_saved_work(&self, label: &Label) -> bool {
        listed(&Task::folder_of(&self.path_of(label)), Some("fgc"))
            .is_ok_and(|files| !files.is_empty())
    }

    /// Whether a solve fits here if it goes as planned.
    pub fn has_room_for(&self, plan: &Plan, job: &Job) -> bool {
        self.shortage(plan, 1.0, job).is_none()
    }

    fn shortage(&self, plan: &Plan, slack: f64, job: &Job) -> Option<String> {
        let (memory, disk) = (
            job.memory() as f64,
            free_disk(&self.0).map_or(f64::MAX, |free| free as f64),
        );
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
        } else {
            (plan.seconds > MOST_SECONDS).then(|| {
                format!(
                    "it would take about {:.1e} years",
                    plan.seconds / MOST_SECONDS
                )
            })
        }
    }

    /// Builds a table, unless a whole one is here. It resumes from any checkpoint, and leaves one if it is stopped.
    pub fn solve(&self, game: &AnyGame, label: &Label, job: &Job) -> Result<Solution> {
        self.build(game, label, job, false)
    }

    /// Builds a table even if it is here. The old one stays until the new one is whole.
    pub fn solve_again(&self, game: &AnyGame, label: &Label, job: &Job) -> Result<Solution> {
        self.build(game, label, job, true)
    }

    /// Opens a game's table with its own types, building it first unless that is hopeless.
    pub fn oracle<G: Notation>(
        &self,
        entry: &Entry<G>,
        options: &Options,
        job: &Job,
    ) -> Result<Oracle<G>> {
        let game = entry.erase();
        let label = game.label(options)?;
        if !self.holds(&game, &label)?
            && let Some(obstacle) = self.obstacle(&game.plan(&label, job)?, job)
        {
            return Err(Error::Refused(format!(
                "{} is hopeless here: {obstacle}",
                label.game
            )));
        }
        entry.oracle(vec![self.solve(&game, &label, job)?.table])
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
        job.share(self.holds(game, label))?
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let is_wanted = || match self.finished(game, label) {
            Err(damage @ Error::Damaged(_)) => {
                job.progress().note(format!("{damage}; building it again"));
                Ok(true)
            }
            found => found.map(|table| table.is_none()),
        };
        // Rank 0 holds the lock for all, and decides for all.
        let mut lock = None;
        let built = job.together(|| {
            game.plan(label, job)?;
            let mut wanted = job.rank() == 0 && (force || is_wanted()?);
            if wanted {
                wanted = !lock.insert(Lock::take(&path, job)?).waited || force || is_wanted()?;
            }
            if !job.share(wanted)?[0] {
                return Ok(false);
            }
            game.entry
                .solve(&Task::new(job, label, game.entry.revision(), &path)?)
                .map(|()| true)
        });
        if lock.is_some() {
            // Work that stays behind only takes room. After a failure, an empty folder goes and any other is kept.
            let _ = if built.is_ok() {
                fs::remove_dir_all(Task::folder_of(&path))
            } else {
                fs::remove_dir(Task::folder_of(&path))
            };
        }
        // Whatever the job does next is not this solve's last step.
        job.progress().advance("working", 0.0);
        Ok(Solution {
            built: built?,
            table: Table::open_for(&path, label)?,
        })
    }
}
