//! What every command works with: the games, the folder of tables and the shared options.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Instant,
};

use etcetera::BaseStrategy;
use foregone_engine::{
    Catalog, Error, Folder, Job, Result,
    job::{self, Progress},
};

use crate::{
    arguments::Shared,
    host::Host,
    log,
    monitor::{self, Monitor},
    output,
    ranks::Ranks,
};

/// The surroundings of one run of the program.
pub struct Context {
    pub catalog: Catalog,
    pub folder: Folder,
    pub shared: Shared,
    /// The MPI group, if this process is one of several.
    pub ranks: Option<Ranks>,
    deadline: Option<Instant>,
    job: OnceLock<Result<Job>>,
}

pub fn default_folder() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("FOREGONE_DIR")
        && !folder.is_empty()
    {
        return Ok(folder.into());
    }
    match etcetera::base_strategy::choose_native_strategy() {
        Ok(platform) => Ok(platform.data_dir().join("foregone")),
        Err(cause) => Err(Error::Input(format!(
            "there is no folder for tables ({cause}); give --dir or set FOREGONE_DIR"
        ))),
    }
}

impl Context {
    pub fn new(catalog: Catalog, mut shared: Shared) -> Result<Context> {
        let deadline = monitor::deadline_after(shared.time_limit);
        let path = match &shared.dir {
            Some(path) => path.clone(),
            None => default_folder()?,
        };
        // A launcher may have started a host as one of several, each with questions of its own.
        let ranks = match Host::current() {
            Some(_) => None,
            None => Ranks::join()?,
        };
        if ranks.as_ref().is_some_and(|ranks| !ranks.is_first()) {
            shared.quiet = true;
        }
        let catalog = if shared.quiet {
            catalog
        } else {
            catalog.with_notes(output::note)
        };
        Ok(Context {
            catalog,
            folder: Folder::new(path),
            shared,
            ranks,
            deadline,
            job: OnceLock::new(),
        })
    }

    /// The job that the shared options describe. Its threads start on first use, so a single
    /// lookup starts none.
    pub fn job(&self) -> Result<&Job> {
        let job = self.job.get_or_init(|| match self.shared.threads[..] {
            [] => self.job_on(None),
            [threads] => self.job_on(Some(threads)),
            _ => Err(Error::Input(
                "--threads takes one number here; only bench takes a list".into(),
            )),
        });
        job.as_ref().map_err(Error::clone)
    }

    /// A new job on this many threads. By default, the ranks on one machine share its memory
    /// equally, and any cores that they have in common.
    pub fn job_on(&self, threads: Option<usize>) -> Result<Job> {
        let local_ranks = self.ranks.as_ref().map_or(1, Ranks::on_this_machine);
        let memory = match self.shared.memory {
            Some(memory) => memory,
            None => job::default_memory() / local_ranks as u64,
        };
        let threads = threads.or(self.ranks.as_ref().map(Ranks::cores));
        Ok(Job::new(threads)?.with_memory(memory))
    }

    /// Shows a job's progress and enforces the time limit, for as long as the monitor lives.
    pub fn monitor(&self, progress: &Arc<Progress>) -> Monitor {
        Monitor::start(
            Arc::clone(progress),
            self.deadline,
            self.shared.quiet,
            Arc::default(),
        )
    }

    /// Runs `work` on the job, under a monitor that shows its progress as that of `subject`.
    pub fn monitored<T>(&self, subject: &str, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        let job = self.job()?;
        self.monitor(job.progress()).watch(subject, || work(job))
    }

    /// Prints an event on standard error, unless `--quiet` was given.
    pub fn event(&self, name: &str, message: Option<&str>, fields: &serde_json::Value) {
        if !self.shared.quiet {
            log::event(name, message, fields);
        }
    }

    /// Prints a note on standard error, unless `--quiet` was given.
    pub fn note(&self, note: &str) {
        if !self.shared.quiet {
            output::note(note);
        }
    }
}
