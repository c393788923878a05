//! Saves and resumes a task. A checkpoint is a file in the table format, so damage to it is always
//! seen.
//!
//! Each rank saves its own, under a common number. The last two are kept: one to fall back on, and
//! because a rank may die between its peers' save and its own. They need not be of the same number
//! of ranks.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::Instant,
};

use super::{
    Layout, Task,
    task::{Author, Contents},
};
use crate::{
    rules::{Error, Result},
    table::{Table, Writer},
};

const EXTENSION: &str = "fgc";

/// One rank's file of a checkpoint.
pub(crate) struct Checkpoint {
    pub author: Author,
    pub file: Table,
}

/// What follows the author in the name of a checkpoint's file.
fn file_name_of(generation: u64) -> String {
    format!("{generation}.{EXTENSION}")
}

/// The number of a checkpoint, from what follows the author in its file's name.
fn generation_in(name: &str) -> Option<u64> {
    name.strip_suffix(EXTENSION)?
        .strip_suffix('.')?
        .parse()
        .ok()
}

impl Task<'_> {
    fn checkpoint_path(&self, generation: u64) -> PathBuf {
        self.file(&file_name_of(generation))
    }

    /// The paths of this rank's checkpoints, the newest first.
    pub(super) fn checkpoint_paths(&self) -> Result<Vec<PathBuf>> {
        let generations = self.numbered(EXTENSION)?.into_iter();
        Ok(generations.map(|it| self.checkpoint_path(it)).collect())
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
        self.remove_checkpoints(&|other, _| other + 1 < generation)?;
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
        let is_resumed = self.resume_with(layout, &mut |_, own| {
            // State that another rank could not match is freed before an older one is loaded.
            state = None;
            state = Some(load(&own[0].file)?);
            Ok(())
        })?;
        Ok(if is_resumed { state } else { None })
    }

    /// [`Task::resume`], whatever number of ranks saved the checkpoint. Their files are dealt out
    /// in turn, and `load` is given their number and this rank's files, which may be none. Returns
    /// whether the last ones loaded are resumed.
    pub(crate) fn resume_from_any_ranks(
        &self,
        layout: &Layout,
        load: &mut dyn FnMut(usize, &[Checkpoint]) -> Result<()>,
    ) -> Result<bool> {
        self.takes_any_ranks.set(true);
        self.resume_with(layout, load)
    }

    /// Tries the checkpoints from the newest, and returns whether the last one loaded is resumed.
    fn resume_with(
        &self,
        layout: &Layout,
        load: &mut dyn FnMut(usize, &[Checkpoint]) -> Result<()>,
    ) -> Result<bool> {
        let job = self.job();
        let files = job.share(self.count_files()?)?.swap_remove(0);
        let is_usable = |ranks| ranks == job.ranks() || self.takes_any_ranks.get();
        for (&(generation, ranks), &count) in files.iter().rev() {
            if count < ranks || !is_usable(ranks) {
                continue;
            }
            let loaded = (job.rank()..ranks)
                .step_by(job.ranks())
                .map(|rank| self.open_checkpoint(Author { rank, ranks }, generation, layout))
                .collect::<Result<Vec<_>>>()
                .and_then(|own| load(ranks, &own));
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
            self.adopt(generation, ranks)?;
            return Ok(true);
        }
        if !files.is_empty() {
            let ranks = if files.keys().all(|&(_, ranks)| is_usable(ranks)) {
                ""
            } else {
                " for this number of ranks"
            };
            self.note(&format!(
                "there is no whole checkpoint{ranks}; starting again"
            ));
        }
        self.remove_checkpoints(&|_, _| true)?;
        Ok(false)
    }

    /// How many ranks have a file of each checkpoint, by its number and its number of ranks. Rank 0
    /// looks for all.
    fn count_files(&self) -> Result<BTreeMap<(u64, usize), usize>> {
        let mut counts = BTreeMap::new();
        if self.job().rank() > 0 {
            return Ok(counts);
        }
        for name in self.file_names()? {
            if let Some((author, rest)) = Author::of(&name)
                && let Some(generation) = generation_in(rest)
            {
                *counts.entry((generation, author.ranks)).or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// Carries on from the checkpoint with this number, which so many ranks saved.
    fn adopt(&self, generation: u64, ranks: usize) -> Result<()> {
        let own_ranks = self.job().ranks();
        let change = match ranks {
            _ if ranks == own_ranks => String::new(),
            1 => ", which one process saved".into(),
            _ => format!(", which {ranks} ranks saved"),
        };
        self.note(&format!("resuming from checkpoint {generation}{change}"));
        self.generation.set(generation);
        // After a change of ranks, new work files would take the names of any that this number of
        // ranks left earlier.
        let is_replaced = |other_ranks| other_ranks == own_ranks && ranks != own_ranks;
        self.remove_checkpoints(&|other, other_ranks| {
            other > generation || is_replaced(other_ranks)
        })
    }

    /// Opens a checkpoint, and checks that it is of this table and in this layout.
    fn open_checkpoint(
        &self,
        author: Author,
        generation: u64,
        layout: &Layout,
    ) -> Result<Checkpoint> {
        let file = Table::open(self.file_of(author, &file_name_of(generation)))?;
        layout.check(&file)?;
        if *file.header() != self.header(layout.encoding) {
            return Err(Layout::mismatch("game or rules"));
        }
        Ok(Checkpoint { author, file })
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

    /// Removes checkpoints, given their number and their number of ranks. Each rank removes its
    /// own. Rank 0 sees to those of other numbers of ranks, and to their other files after them.
    fn remove_checkpoints(&self, unwanted: &dyn Fn(u64, usize) -> bool) -> Result<()> {
        let job = self.job();
        job.progress().check_leases()?;
        let has_foreign = job.rank() == 0 && self.takes_any_ranks.get();
        let mut ranks_in_use = BTreeSet::from([job.ranks()]);
        let mut other_files = Vec::new();
        for name in self.file_names()? {
            let Some((author, rest)) = Author::of(&name) else {
                continue;
            };
            if author != self.author() && !(has_foreign && author.ranks != job.ranks()) {
                continue;
            }
            let path = self.folder.join(&name);
            match generation_in(rest) {
                Some(generation) if unwanted(generation, author.ranks) => {
                    fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))?;
                }
                Some(_) => ranks_in_use.extend([author.ranks]),
                None => other_files.push((author.ranks, path)),
            }
        }
        for (ranks, path) in other_files {
            if !ranks_in_use.contains(&ranks) {
                // One that stays only takes room.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
