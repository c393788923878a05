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
    table::{Header, Writer},
};

const DRAFT: &str = ".draft";

/// Writes the sections of a table or a checkpoint.
pub(super) type Contents<'a> = Box<dyn FnOnce(&mut Writer) -> Result<()> + 'a>;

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
}

impl<'a> Task<'a> {
    /// The task of writing the table at `path`, whose unfinished work lies in [`Task::folder_of`]
    /// that path.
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
        };
        task.prepare_to_write()?;
        task.remove_drafts()?;
        Ok(task)
    }

    /// Removes the half-written files that a kill has left.
    fn remove_drafts(&self) -> Result<()> {
        for name in self.file_names()? {
            if name.starts_with(&self.prefix()) && name.ends_with(DRAFT) {
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
        Ok(())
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
        // The name is unique, so a process that has lost its lock cannot write into its successor's
        // draft.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let draft = self.file(&format!("{}-{}{DRAFT}", std::process::id(), now.as_nanos()));
        let mut writer = Writer::create(&draft, self.header(encoding))?;
        contents(&mut writer)?;
        self.job.progress().check_leases()?;
        self.job.parallel(|| writer.publish(path))
    }

    pub(super) fn header(&self, encoding: &str) -> Header {
        Header::new(self.label.clone(), self.rules.clone(), encoding)
    }

    fn prefix(&self) -> String {
        format!("rank-{}-of-{}.", self.job.rank(), self.job.ranks())
    }

    /// The path of a work file that belongs to this rank.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(self.prefix() + name)
    }

    /// The numbers of this rank's work files that are named `NUMBER.extension`, highest first.
    pub fn numbered(&self, extension: &str) -> Result<Vec<u64>> {
        let prefix = self.prefix();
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
