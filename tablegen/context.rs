//! What every command works with: the games, the folder of tables and the shared options.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Instant,
};

use etcetera::BaseStrategy;
use foregone_engine::{Catalog, Error, Folder, Job, Result, job};

use crate::{arguments::Shared, monitor::Monitor, output, ranks::Ranks};

pub struct Context {
    pub catalog: Catalog,
    pub folder: Folder,
    pub shared: Shared,
    pub ranks: Option<Ranks>,
    deadline: Option<Instant>,
    job: OnceLock<Result<Job>>,
}

fn default_folder() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("FOREGONE_DIR").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let platform = etcetera::base_strategy::choose_native_strategy();
    let homeless = |cause| {
        Error::Input(format!(
            "there is no folder for tables ({cause}); give --dir or set FOREGONE_DIR"
        ))
    };
    Ok(platform.map_err(homeless)?.data_dir().join("foregone"))
}

impl Context {
    pub fn new(catalog: Catalog, mut shared: Shared) -> Result<Context> {
        let deadline = shared
            .time_limit
            .and_then(|limit| Instant::now().checked_add(limit));
        let folder = Folder::new(shared.dir.clone().map_or_else(default_folder, Ok)?);
        let ranks = Ranks::join()?;
        shared.quiet |= ranks.as_ref().is_some_and(|ranks| !ranks.is_first());
        Ok(Context {
            catalog,
            folder,
            shared,
            ranks,
            deadline,
            job: OnceLock::new(),
        })
    }

    /// The job that the shared options describe. Its threads start on first use, so that a single lookup has none.
    pub fn job(&self) -> Result<&Job> {
        let make = || match self.shared.threads[..] {
            [] => self.job_on(None),
            [threads] => self.job_on(Some(threads)),
            _ => Err(Error::Input(
                "--threads takes one number here; only bench takes a list".into(),
            )),
        };
        self.job.get_or_init(make).as_ref().map_err(Error::clone)
    }

    /// A job on so many threads. Ranks on one machine share its cores and its memory by default.
    pub fn job_on(&self, threads: Option<usize>) -> Result<Job> {
        let neighbours = self.ranks.as_ref().map_or(1, Ranks::on_this_machine);
        let cores = || {
            std::thread::available_parallelism()
                .map_or(1, |cores| (cores.get() / neighbours).max(1))
        };
        let memory = self
            .shared
            .memory
            .unwrap_or_else(|| job::default_memory() / neighbours as u64);
        Ok(Job::new(Some(threads.unwrap_or_else(cores)))?.with_memory(memory))
    }

    /// Shows a job's progress and keeps the time limit, for as long as the monitor lives.
    pub fn monitor(&self, watch: &Arc<job::Progress>) -> Monitor {
        Monitor::start(Arc::clone(watch), self.deadline, self.shared.quiet)
    }

    /// Runs `work` on the job, under a monitor.
    pub fn watched<T>(&self, subject: &str, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        let job = self.job()?;
        self.monitor(job.progress()).watch(subject, || work(job))
    }

    pub fn note(&self, note: &str) {
        if !self.shared.quiet {
            output::note(note);
        }
    }
}
