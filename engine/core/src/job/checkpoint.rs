//! Saves and resumes a task. A checkpoint is a file in the table format, so damage to it is always
//! seen.
//!
//! Each rank saves its own, under a common number. The last two are kept: one to fall back on, and
//! because a rank may die between its peers' save and its own.

use std::{fs, path::PathBuf, time::Instant};

use super::{Layout, Task, task::Contents};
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

    /// Saves a checkpoint of state that has this layout. If that fails, the earlier ones are
    /// untouched.
    pub fn save(
        &self,
        layout: &Layout,
        contents: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        self.save_contents(layout, Box::new(contents))
    }

    fn save_contents(&self, layout: &Layout, contents: Contents) -> Result<()> {
        let started = Instant::now();
        let generation = self.generation.get() + 1;
        let write = |out: &mut Writer| {
            layout.write(out)?;
            contents(out)
        };
        self.write(
            &self.checkpoint_path(generation),
            layout.encoding,
            Box::new(write),
        )?;
        self.generation.set(generation);
        if self.job().rank() == 0 {
            self.job().progress().record(&self.folder);
        }
        // An old checkpoint goes only once every rank has saved the new one.
        self.job().share(())?;
        self.remove_checkpoints(&|other| other + 1 < generation)?;
        // However short the interval, work gets at least as long as the saving took.
        let interval = self.job().checkpoint_every.max(started.elapsed());
        self.due.set(Instant::now().checked_add(interval));
        Ok(())
    }

    /// Makes the checkpoint last saved the table, for a solver whose checkpoints are the start of
    /// its table.
    pub fn publish_checkpoint(&self) -> Result<()> {
        let saved = self.checkpoint_path(self.generation.get());
        fs::rename(saved, &self.path).map_err(|cause| Error::io("write", &self.path, &cause))
    }

    /// Loads the newest checkpoint that is whole on every rank, and notes what it found.
    ///
    /// `load` passes over a file by returning [`Error::Damaged`]. Work in another layout is sound,
    /// and the build that began it can finish it. So that, or a [`Layout::mismatch`] from `load`,
    /// refuses the solve and removes nothing.
    pub fn resume<T>(
        &self,
        layout: &Layout,
        mut load: impl FnMut(&Table) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut state = None;
        let is_resumed = self.resume_with(layout, &mut |file| {
            // State that another rank could not match is freed before an older one is loaded.
            state = None;
            state = Some(load(file)?);
            Ok(())
        })?;
        Ok(if is_resumed { state } else { None })
    }

    /// Tries the checkpoints from the newest, and returns whether the last one loaded is resumed.
    fn resume_with(
        &self,
        layout: &Layout,
        load: &mut dyn FnMut(&Table) -> Result<()>,
    ) -> Result<bool> {
        let job = self.job();
        let has_checkpoints = self
            .file_names()?
            .iter()
            .any(|name| name.ends_with(EXTENSION));
        let by_rank = job.share(self.numbered(EXTENSION)?)?;
        for &generation in &by_rank[0] {
            if !by_rank.iter().all(|held| held.contains(&generation)) {
                continue;
            }
            let loaded = self
                .open_checkpoint(generation, layout)
                .and_then(|file| load(&file));
            let damage = match loaded {
                Ok(()) => None,
                Err(error) => match error.root() {
                    Error::Damaged(_) => Some(error.to_string()),
                    Error::LayoutMismatch { choice } => return Err(self.refusal(choice)),
                    _ => return Err(error),
                },
            };
            if let Some(damage) = job.share(damage)?.into_iter().flatten().next() {
                self.note(&format!("the checkpoint {damage}"));
                continue;
            }
            self.note(&format!("resuming from checkpoint {generation}"));
            self.generation.set(generation);
            self.remove_checkpoints(&|other| other > generation)?;
            return Ok(true);
        }
        if has_checkpoints {
            let ranks = if job.ranks() > 1 || by_rank[0].is_empty() {
                " for this number of ranks"
            } else {
                ""
            };
            self.note(&format!(
                "there is no whole checkpoint{ranks}; starting again"
            ));
        }
        self.remove_checkpoints(&|_| true)?;
        Ok(false)
    }

    /// Opens a checkpoint, and checks that it is of this table and in this layout.
    fn open_checkpoint(&self, generation: u64, layout: &Layout) -> Result<Table> {
        let file = Table::open(self.checkpoint_path(generation))?;
        layout.check(&file)?;
        if *file.header() != self.header(layout.encoding) {
            return Err(Layout::mismatch("game or rules"));
        }
        Ok(file)
    }

    fn note(&self, note: &str) {
        let game = &self.label().game;
        self.job().progress().note(format!("{game}: {note}"));
    }

    fn refusal(&self, choice: &str) -> Error {
        Error::Refused(format!(
            "the work saved in {} differs from this solve in its {choice}, so it cannot be \
             resumed; finish it with the build that began it, or remove that folder to start \
             again",
            self.folder.display()
        ))
    }

    fn remove_checkpoints(&self, unwanted: &dyn Fn(u64) -> bool) -> Result<()> {
        self.job().progress().check_leases()?;
        for generation in self.numbered(EXTENSION)? {
            if unwanted(generation) {
                let path = self.checkpoint_path(generation);
                fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))?;
            }
        }
        Ok(())
    }
}
