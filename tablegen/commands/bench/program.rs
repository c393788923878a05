//! A build of the program, and how to run one of its commands.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};

use foregone_engine::{Error, Result, job::Progress};
use serde::Deserialize;
use tempfile::TempDir;

use super::{
    case::Step,
    child::{self, Ended},
    provenance::Build,
};

/// A signal from the terminal may end a child this long before the monitor sees it too.
const SIGNAL_DELAY: Duration = Duration::from_millis(60);
/// How much of a child's standard error, or of its version, is read.
const MAX_MESSAGE_BYTES: u64 = 4096;

/// What every run shares.
pub struct Lab<'a> {
    /// The folder that holds the runs' own folders.
    pub scratch: &'a Path,
    /// It is given to each run, since the default would vary with what is free.
    pub memory: u64,
    pub progress: &'a Progress,
}

pub struct Program {
    pub path: PathBuf,
    pub build: Build,
    modified: Option<SystemTime>,
}

/// A folder of tables for one run, with the run's output beside it. Dropping it removes both.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new(lab: &Lab) -> Result<Workspace> {
        let cannot_create = |cause| Error::io("create a folder in", lab.scratch, &cause);
        let workspace = Workspace(tempfile::tempdir_in(lab.scratch).map_err(cannot_create)?);
        fs::create_dir(workspace.tables()).map_err(cannot_create)?;
        Ok(workspace)
    }

    /// A new workspace with the finished tables of this one, and none of its saved work.
    pub fn fork(&self, lab: &Lab) -> Result<Workspace> {
        let fork = Workspace::new(lab)?;
        for (path, _) in foregone_engine::Folder::new(self.tables()).files()? {
            let link = fork.tables().join(path.file_name().unwrap_or_default());
            fs::hard_link(&path, &link)
                .or_else(|_| fs::copy(&path, &link).map(drop))
                .map_err(|cause| Error::io("write", &link, &cause))?;
        }
        Ok(fork)
    }

    fn tables(&self) -> PathBuf {
        self.0.path().join("tables")
    }

    /// The file of the last command's standard output.
    pub fn output(&self) -> PathBuf {
        self.0.path().join("output")
    }

    fn errors(&self) -> PathBuf {
        self.0.path().join("errors")
    }

    /// The lines of the last command's standard output. They are not held in memory, because on
    /// Linux a child's peak memory counts its parent's heap.
    pub fn lines(&self) -> Result<impl Iterator<Item = Result<String>> + use<>> {
        let path = self.output();
        let file = File::open(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        let lines = BufReader::new(file).lines();
        Ok(lines.map(move |line| line.map_err(|cause| Error::io("read", &path, &cause))))
    }

    /// Why the last command failed, in its own words.
    fn complaint(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Failure {
            error: String,
        }

        let mut lines = self.lines().ok()?.map_while(Result::ok);
        match lines.find_map(|line| serde_json::from_str::<Failure>(&line).ok()) {
            Some(failure) => Some(failure.error),
            None => Some(start_of(&self.errors())).filter(|text| !text.is_empty()),
        }
    }
}

fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(file) = File::open(path) {
        let _ = file.take(MAX_MESSAGE_BYTES).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).trim().into()
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Program {
    /// The program that is running.
    pub fn this() -> Result<Program> {
        let path = crate::host::program_path()
            .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))?;
        Ok(Program {
            modified: modified(&path),
            path,
            build: Build::this(),
        })
    }

    /// Another build, by its path or by a name on the `PATH`.
    pub fn other(name: &Path, lab: &Lab) -> Result<Program> {
        let path = match std::path::absolute(name) {
            Ok(path) if path.is_file() => path,
            _ => name.into(),
        };
        let workspace = Workspace::new(lab)?;
        let mut command = Command::new(&path);
        command.arg("--version").stdin(Stdio::null());
        launch(&mut command, &workspace, lab)
            .map_err(|cause| Error::Input(format!("cannot run {}: {cause}", name.display())))?;
        lab.progress.check()?;
        let Some(build) = Build::parse(&start_of(&workspace.output())) else {
            let name = name.display();
            return Err(Error::Input(format!("{name} is not a build of foregone")));
        };
        Ok(Program {
            modified: modified(&path),
            path,
            build,
        })
    }

    /// Runs a command with `--json` in a workspace. It is an error if the command fails.
    pub fn run(&self, step: &Step, threads: usize, at: &Workspace, lab: &Lab) -> Result<Ended> {
        let ended = self.attempt(step, threads, at, lab)?;
        if ended.status.success() {
            return Ok(ended);
        }
        std::thread::sleep(SIGNAL_DELAY);
        lab.progress.check()?;
        let cause = at.complaint().unwrap_or_else(|| ended.status.to_string());
        let message = format!("{} {step} failed: {cause}", self.path.display());
        Err(match ended.status.code() {
            Some(2) => Error::Input(message),
            _ => Error::Failed(message),
        })
    }

    /// The same, where the caller looks at how it ended.
    pub fn attempt(&self, step: &Step, threads: usize, at: &Workspace, lab: &Lab) -> Result<Ended> {
        lab.progress.check()?;
        if modified(&self.path) != self.modified {
            let path = self.path.display();
            return Err(Error::Failed(format!(
                "{path} changed during the benchmark"
            )));
        }
        let mut command = Command::new(&self.path);
        command.args([&step.words[0], "--json", "--quiet", "--dir"]);
        command.arg(at.tables());
        for (option, value) in [("--threads", threads as u64), ("--memory", lab.memory)] {
            if step.option(option).is_none() {
                command.arg(option).arg(value.to_string());
            }
        }
        command.args(&step.words[1..]).stdin(input_of(step)?);
        let ended = launch(&mut command, at, lab);
        let ended = ended.map_err(|cause| Error::io("run", &self.path, &cause))?;
        lab.progress.check()?;
        Ok(ended)
    }
}

fn input_of(step: &Step) -> Result<Stdio> {
    let Some(path) = &step.input else {
        return Ok(Stdio::null());
    };
    let file = File::open(path)
        .map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
    Ok(file.into())
}

fn launch(command: &mut Command, at: &Workspace, lab: &Lab) -> io::Result<Ended> {
    command.stdout(File::create(at.output())?);
    command.stderr(File::create(at.errors())?);
    child::run(command, &|| lab.progress.check().is_err())
}
