//! Saves and resumes a task. A checkpoint is a file in the table format, so damage to it is always seen.
//!
//! Each rank saves its own, under a common number. The last two are kept: one to fall back on, and because a rank
//! may die between its peers' save and its own.

use std::{fs, path::PathBuf, time::Instant};

use super::{Layout, Task};
use crate::{
    rules::{Error, Result},
    table::{Table, Writer},
};

const EXTENSION: &str = "fgc";

impl Task<'_> {
    fn checkpoint_path(&self, generation: u64) -> PathBuf {
        self.file(&format!("{generation}.{EXTENSION}"))
    }

    /// Whether it is time to save.
    pub fn checkpoint_is_due(&self) -> bool {
        self.due.get().is_some_and(|due| Instant::now() >= due)
    }

    /// Saves a checkpoint of state that has this layout. If that fails, the earlier ones are untouched.
    pub fn save(
        &self,
        layout: &Layout,
        contents: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        let (started, generation) = (Instant::now(), self.generation.get() + 1);
        self.write(&self.checkpoint_path(generation), layout.encoding, |out| {
            layout.write(out)?;
            contents(out)
        })?;
        self.generation.set(generation);
        self.job().share(())?;
        self.remove_checkpoints(|other| other + 1 < generation)?;
        // However short the interval, work gets at least as long as the saving took.
        self.due
            .set(Instant::now().checked_add(self.job().checkpoint_every.max(started.elapsed())));
        Ok(())
    }

    /// Makes the checkpoint last saved the table, for a solver whose checkpoints are the start of its table.
    pub fn publish_checkpoint(&self) -> Result<()> {
        let saved = self.checkpoint_path(self.generation.get());
        fs::rename(saved, &self.path).map_err(|cause| Error::io("write", &self.path, &cause))
    }

    /// Loads the newest checkpoint that is whole on every rank, and notes what it found.
    ///
    /// `load` passes over a file by returning [`Error::Damaged`]. Work in another layout is sound, and the build that
    /// began it can finish it. So that, or a [`Layout::mismatch`] from `load`, refuses the solve and removes nothing.
    pub fn resume<T>(
        &self,
        layout: &Layout,
        mut load: impl FnMut(&Table) -> Result<T>,
    ) -> Result<Option<T>> {
        let (job, watch) = (self.job(), self.job().progress());
        let any = self
            .file_names()?
            .iter()
            .any(|name| name.ends_with(EXTENSION));
        let held = job.share(self.numbered(EXTENSION)?)?;
        for &generation in held[0]
            .iter()
            .filter(|generation| held.iter().all(|list| list.contains(generation)))
        {
            let loaded = Table::open(self.checkpoint_path(generation)).and_then(|file| {
                layout.check(&file)?;
                if *file.header() != self.header(layout.encoding) {
                    return Err(Layout::mismatch("game or rules"));
                }
                load(&file)
            });
            let damage = match &loaded {
                Ok(_) => None,
                Err(damage @ Error::Damaged(_)) => Some(damage.to_string()),
                Err(Error::Refused(what)) => return Err(self.refusal(what)),
                Err(other) => return Err(other.clone()),
            };
            match job.share(damage)?.into_iter().flatten().next() {
                Some(damage) => {
                    watch.note(format!("{}: the checkpoint {damage}", self.label().game))
                }
                None => {
                    watch.note(format!(
                        "{}: resuming from checkpoint {generation}",
                        self.label().game
                    ));
                    self.generation.set(generation);
                    self.remove_checkpoints(|other| other > generation)?;
                    return loaded.map(Some);
                }
            }
        }
        if any {
            let ranks = if job.ranks() > 1 || held[0].is_empty() {
                " for this number of ranks"
            } else {
                ""
            };
            watch.note(format!(
                "{}: there is no whole checkpoint{ranks}; starting again",
                self.label().game
            ));
        }
        self.remove_checkpoints(|_| true)?;
        Ok(None)
    }

    fn refusal(&self, what: &str) -> Error {
        Error::Refused(format!(
            "the work saved in {} differs from this solve in its {what}, so it cannot be resumed; finish it with the \
             build that began it, or remove that folder to start again",
            self.folder.display()
        ))
    }

    fn remove_checkpoints(&self, unwanted: impl Fn(u64) -> bool) -> Result<()> {
        self.job().progress().check_leases()?;
        self.numbered(EXTENSION)?
            .into_iter()
            .filter(|&generation| unwanted(generation))
            .try_for_each(|generation| {
                let path = self.checkpoint_path(generation);
                fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))
            })
    }
}
