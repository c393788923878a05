//! The loader of games that are written in files. A catalog holds one, or none if files may not be named.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    fs::{File, Metadata},
    io::Read,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use crate::{
    job::default_memory,
    rules::{Error, Interruption, Result, text},
};

/// The largest game file.
const MOST_BYTES: u64 = (1 << 32) - 1;
/// The path that stands for a family's built-in example.
const EXAMPLE: &str = "@example";
/// On the coarsest file systems, two edits this close together may leave the same time on a file.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// What has been read, by its path and by what it was read as. Clones share it.
#[derive(Clone, Default)]
pub struct Files {
    loaded: Arc<Mutex<HashMap<(PathBuf, TypeId), Loaded>>>,
    /// The most memory for one game. `None`: the default budget.
    pub memory: Option<u64>,
    /// When reading is given up.
    pub deadline: Option<Instant>,
}

/// A file that can be read only until a deadline.
struct Timed {
    file: File,
    deadline: Option<Instant>,
    is_late: bool,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.is_late = self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline);
        if self.is_late {
            Err(std::io::ErrorKind::TimedOut.into())
        } else {
            self.file.read(buffer)
        }
    }
}

impl Files {
    /// The files that have been read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.loaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .keys()
            .map(|(path, _)| path.clone())
            .collect()
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Files")
    }
}

struct Loaded {
    rules: Arc<dyn Any + Send + Sync>,
    metadata: Metadata,
    read_at: SystemTime,
}

impl Loaded {
    /// Whether the file is surely as it was. A pipe cannot be read again, so it always is.
    fn is_fresh(&self, now: &Metadata) -> bool {
        let Ok(changed) = now.modified() else {
            return false;
        };
        let is_same =
            (self.metadata.len(), self.metadata.modified().ok()) == (now.len(), Some(changed));
        let is_old = self
            .read_at
            .duration_since(changed)
            .is_ok_and(|age| age > CLOCK_TICK);
        (is_same && is_old) || !(now.is_file() || self.metadata.is_file())
    }
}

/// The file in a game's name, and the variants that follow it.
pub struct GameFile<'a> {
    family: String,
    path: &'a str,
    offered: &'static [&'static str],
    variants: Vec<&'static str>,
    /// `None` for the example.
    files: Option<&'a Files>,
}

/// No shell expands a tilde in the middle of a word, so that is done here.
fn located(path: &str) -> PathBuf {
    let at_home = path
        .strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| path.into())
}

impl<'a> GameFile<'a> {
    /// Takes the variants off the end of `whole`, unless only the path with them is a file.
    pub(super) fn new(
        family: &str,
        whole: &'a str,
        offered: &'static [&'static str],
        files: Option<&'a Files>,
    ) -> Result<GameFile<'a>> {
        let shorten = |(path, variants): &(&'a str, Vec<&'static str>)| {
            let (path, last) = path.rsplit_once('+')?;
            let variant = offered
                .iter()
                .find(|variant| variant.eq_ignore_ascii_case(last.trim()))?;
            (!variants.contains(variant))
                .then(|| (path.trim_end(), [variants, &[*variant][..]].concat()))
        };
        let mut readings: Vec<_> =
            std::iter::successors(Some((whole, Vec::new())), shorten).collect();
        readings.reverse();
        let (family, shortest) = (family.to_ascii_lowercase(), readings[0].0);
        if shortest.is_empty() {
            return Err(Error::Input(format!(
                "{family} needs a file, as in {family}:game.txt; or try {family}:{EXAMPLE}"
            )));
        }
        let forbidden = || {
            Error::Input(format!(
                "files cannot be named here; there is only {family}:{EXAMPLE}"
            ))
        };
        let files = (shortest != EXAMPLE)
            .then(|| files.ok_or_else(forbidden))
            .transpose()?;
        let found = readings
            .iter()
            .position(|(path, _)| files.is_none() || located(path).exists());
        let (path, variants) = readings.swap_remove(found.unwrap_or(0));
        Ok(GameFile {
            family,
            path,
            offered,
            variants,
            files,
        })
    }

    pub fn has(&self, variant: &str) -> bool {
        self.variants.contains(&variant)
    }

    /// The most bytes that the game may take in memory.
    pub fn memory(&self) -> u64 {
        self.files
            .and_then(|files| files.memory)
            .unwrap_or_else(default_memory)
    }

    /// The game's full name.
    pub fn name(&self) -> String {
        let variants = self.offered.iter().filter(|variant| self.has(variant));
        variants.fold(format!("{}:{}", self.family, self.path), |name, variant| {
            name + "+" + variant
        })
    }

    /// What `parse` makes of the file, or of the family's `example`. A file is read again only if it may have changed.
    pub fn load<T: Any + Send + Sync>(
        &self,
        example: &str,
        parse: impl Fn(&mut dyn Read) -> Result<T>,
    ) -> Result<Arc<T>> {
        let Some(files) = self.files else {
            return parse(&mut example.as_bytes()).map(Arc::new);
        };
        let (path, read_at) = (located(self.path), SystemTime::now());
        let metadata = path.metadata().map_err(|cause| self.unreadable(&cause))?;
        let mut loaded = files.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (
            std::path::absolute(&path).map_err(|cause| self.unreadable(&cause))?,
            TypeId::of::<T>(),
        );
        let known = loaded.get(&key).filter(|known| known.is_fresh(&metadata));
        if let Some(rules) = known.and_then(|known| Arc::clone(&known.rules).downcast().ok()) {
            return Ok(rules);
        }
        loaded.remove(&key);
        let too_large =
            || Error::Refused(format!("{}: a game's file must be under 4 GiB", self.path));
        if metadata.len() > MOST_BYTES {
            return Err(too_large());
        }
        let file = File::open(&path).map_err(|cause| self.unreadable(&cause))?;
        let mut file = Timed {
            file,
            deadline: files.deadline,
            is_late: false,
        }
        .take(MOST_BYTES + 1);
        let rules = Arc::new(match parse(&mut file) {
            _ if file.get_ref().is_late => Err(Error::Stopped(Interruption::TimeLimit)),
            _ if file.limit() == 0 => Err(too_large()),
            parsed => parsed.map_err(|error| error.in_file(self.path.as_ref())),
        }?);
        loaded.insert(
            key,
            Loaded {
                rules: rules.clone(),
                metadata,
                read_at,
            },
        );
        Ok(rules)
    }

    fn unreadable(&self, cause: &std::io::Error) -> Error {
        let hint = self
            .path
            .rsplit_once('+')
            .filter(|(path, _)| *path == EXAMPLE || located(path).is_file());
        let hint = hint.map(|(_, last)| {
            format!(
                "; {} is none of +{}",
                text::quote(last),
                self.offered.join(", +")
            )
        });
        Error::Input(format!(
            "cannot read {}: {cause}{}",
            self.path,
            hint.unwrap_or_default()
        ))
    }
}
