//! One solve of one table: its job, its folder of unfinished work, and the writer of its result.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
    time::{Instant, SystemTime},
};

use super::Job;
use crate::{
    rules::{Error, Label, Result},
    table::{Header, Writer, parts::Draft},
};

const DRAFT: &str = ".draft";

/// Writes the sections of a table or a checkpoint.
pub(super) type Contents<'a> = Box<dyn FnOnce(&mut Writer) -> Result<()> + 'a>;

/// The process that wrote a work file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Author {
    pub rank: usize,
    pub ranks: usize,
}

impl Author {
    fn prefix(self) -> String {
        format!("rank-{}-of-{}.", self.rank, self.ranks)
    }

    /// The author of the file with this name, and the rest of the name.
    pub(super) fn of(name: &str) -> Option<(Author, &str)> {
        let (author, rest) = name.strip_prefix("rank-")?.split_once('.')?;
        let (rank, ranks) = author.split_once("-of-")?;
        let author = Author {
            rank: rank.parse().ok()?,
            ranks: ranks.parse().ok()?,
        };
        (author.rank < author.ranks).then_some((author, rest))
    }
}

/// The request to build one table, as a solver is given it. The caller holds the lock on the table,
/// so no other solve touches these files.
pub struct Task<'a> {
    job: &'a Job,
    label: &'a Label,
    rules: String,
    pub(super) path: PathBuf,
    pub(super) folder: PathBuf,
    /// When the next checkpoint is due, if ever.
    pub(super) due: Cell<Option<Instant>>,
    /// The number of the checkpoint last saved or resumed.
    pub(super) generation: Cell<u64>,
    /// Whether the solver can resume the work of another number of ranks.
    pub(super) takes_any_ranks: Cell<bool>,
}

impl<'a> Task<'a> {
    /// The task of writing the table at `path`, whose unfinished work lies in [`Task::folder_of`]
    /// that path. Every rank of the job must call it.
    pub fn new(job: &'a Job, label: &'a Label, rules: String, path: &Path) -> Result<Task<'a>> {
        let folder = Task::folder_of(path);
        let due = Cell::new(Instant::now().checked_add(job.checkpoint_every));
        let task = Task {
            job,
            label,
            rules,
            path: path.into(),
            folder,
            due,
            generation: Cell::new(0),
            takes_any_ranks: Cell::new(false),
        };
        task.prepare_to_write()?;
        if job.rank() == 0 {
            task.remove_drafts()?;
        }
        if job.ranks() > 1 {
            task.check_peers()?;
        }
        Ok(task)
    }

    /// Removes the half-written files that a kill has left.
    fn remove_drafts(&self) -> Result<()> {
        for name in self.file_names()? {
            if Author::of(&name).is_some() && name.ends_with(DRAFT) {
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
        Ok(())
    }

    /// Fails unless all the ranks have the same release, game and folder. Otherwise they would
    /// build a wrong table, or find out only at the end that they cannot write it.
    fn check_peers(&self) -> Result<()> {
        let release = env!("CARGO_PKG_VERSION");
        let table = self.label.file_name();
        let own = format!("release {release}, {table}, rules {}", self.rules);
        let all = self.job.share(own)?;
        if let Some(rank) = all.iter().position(|other| *other != all[0]) {
            return Err(Error::Input(format!(
                "the ranks are not solving the same table: rank 0 has {}, and rank {rank} has {}",
                all[0], all[rank]
            )));
        }
        let (name, _draft) = self.create_on_first_rank()?;
        let sees_it = self.folder.join(name).exists();
        if !sees_it {
            let _ = fs::remove_dir(&self.folder);
        }
        let folders = self
            .job
            .share((sees_it, self.folder.display().to_string()))?;
        match folders.iter().position(|&(sees_it, _)| !sees_it) {
            None => Ok(()),
            Some(rank) => Err(Error::Input(format!(
                "{} on rank {rank} is not the folder that rank 0 has; the tables must be on a \
                 file system that all the ranks share",
                folders[rank].1
            ))),
        }
    }

    /// Creates a draft on rank 0, and tells every rank its name.
    pub(super) fn create_on_first_rank(&self) -> Result<(String, Option<Draft>)> {
        let name = self.draft_name();
        let mut draft = None;
        if self.job.rank() == 0 {
            self.prepare_to_write()?;
            draft
                .insert(Draft::create(&self.folder.join(&name))?)
                .sync()?;
        }
        Ok((self.job.share(name)?.swap_remove(0), draft))
    }

    /// The name is unique, so a process that has lost its lock cannot write into its successor's
    /// draft.
    fn draft_name(&self) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let prefix = self.author().prefix();
        format!("{prefix}{}-{}{DRAFT}", std::process::id(), now.as_nanos())
    }

    pub(crate) fn folder_of(table: &Path) -> PathBuf {
        table.with_extension("work")
    }

    /// The job that the solve runs on.
    pub fn job(&self) -> &'a Job {
        self.job
    }

    /// The table to be built.
    pub fn label(&self) -> &'a Label {
        self.label
    }

    /// Writes the table in this encoding, and publishes it if `contents` succeeds.
    pub fn write_table(
        &self,
        encoding: &str,
        contents: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        self.write(&self.path, encoding, Box::new(contents))
    }

    /// Fails if the lock has been lost. Creates the folder, which a process that lost the lock
    /// earlier may have removed.
    pub(crate) fn prepare_to_write(&self) -> Result<()> {
        self.job.progress().check_leases()?;
        fs::create_dir_all(&self.folder).map_err(|cause| Error::io("create", &self.folder, &cause))
    }

    pub(super) fn write(&self, path: &Path, encoding: &str, contents: Contents) -> Result<()> {
        self.prepare_to_write()?;
        let draft = self.folder.join(self.draft_name());
        let mut writer = Writer::create(&draft, self.header(encoding))?;
        contents(&mut writer)?;
        self.job.progress().check_leases()?;
        self.job.parallel(|| writer.publish(path))
    }

    pub(super) fn header(&self, encoding: &str) -> Header {
        Header::new(self.label.clone(), self.rules.clone(), encoding)
    }

    pub(crate) fn author(&self) -> Author {
        Author {
            rank: self.job.rank(),
            ranks: self.job.ranks(),
        }
    }

    /// The path of a work file that belongs to this rank.
    pub fn file(&self, name: &str) -> PathBuf {
        self.file_of(self.author(), name)
    }

    pub(crate) fn file_of(&self, author: Author, name: &str) -> PathBuf {
        self.folder.join(author.prefix() + name)
    }

    /// The numbers of this rank's work files that are named `NUMBER.extension`, highest first.
    pub fn numbered(&self, extension: &str) -> Result<Vec<u64>> {
        let prefix = self.author().prefix();
        let number = |name: &String| {
            name.strip_prefix(&prefix)?
                .strip_suffix(extension)?
                .strip_suffix('.')?
                .parse()
                .ok()
        };
        let mut numbers: Vec<u64> = self.file_names()?.iter().filter_map(number).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        Ok(numbers)
    }

    pub(super) fn file_names(&self) -> Result<Vec<String>> {
        let files =
            fs::read_dir(&self.folder).map_err(|cause| Error::io("list", &self.folder, &cause))?;
        Ok(files
            .filter_map(|file| file.ok()?.file_name().into_string().ok())
            .collect())
    }
}
