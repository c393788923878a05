//! The loader of games that are written in files. A catalog holds one, or none if files may not be
//! named.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    fs::{File, Metadata},
    io::Read,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;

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

/// A cache of the games that have been read from files. Clones share it.
#[derive(Clone, Default)]
pub struct Files {
    loaded: Arc<Mutex<Cache>>,
    /// The most memory for one game. `None` means the default budget.
    pub memory: Option<u64>,
    /// When reading is given up.
    pub deadline: Option<Instant>,
}

/// Keyed by the absolute path, and by the type that the file was parsed into.
type Cache = HashMap<(PathBuf, TypeId), Loaded>;
/// What a parser made of a file.
type Parsed = Arc<dyn Any + Send + Sync>;
type Parser<'a> = dyn Fn(&mut dyn Read) -> Result<Parsed> + 'a;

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
    rules: Parsed,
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
            self.metadata.len() == now.len() && self.metadata.modified().ok() == Some(changed);
        let is_old = self
            .read_at
            .duration_since(changed)
            .is_ok_and(|age| age > CLOCK_TICK);
        let is_pipe = !now.is_file() && !self.metadata.is_file();
        (is_same && is_old) || is_pipe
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

/// One way to split what follows the colon into a path and variants.
struct Reading<'a> {
    path: &'a str,
    variants: Vec<&'static str>,
}

impl<'a> Reading<'a> {
    /// The reading that takes one more variant off the end of the path, if one is there.
    fn shorter(&self, offered: &[&'static str]) -> Option<Reading<'a>> {
        let (path, last) = self.path.rsplit_once('+')?;
        let variant = offered
            .iter()
            .find(|variant| variant.eq_ignore_ascii_case(last.trim()))?;
        if self.variants.contains(variant) {
            return None;
        }
        let mut variants = self.variants.clone();
        variants.push(variant);
        Some(Reading {
            path: path.trim_end(),
            variants,
        })
    }
}

impl<'a> GameFile<'a> {
    /// Takes the variants off the end of `whole`, unless only the path with them is a file.
    pub(super) fn new(
        family: &str,
        whole: &'a str,
        offered: &'static [&'static str],
        files: Option<&'a Files>,
    ) -> Result<GameFile<'a>> {
        let family = family.to_ascii_lowercase();
        let longest = Reading {
            path: whole,
            variants: Vec::new(),
        };
        let mut readings: Vec<_> =
            std::iter::successors(Some(longest), |reading| reading.shorter(offered)).collect();
        readings.reverse();
        let files = match readings[0].path {
            "" => {
                return Err(Error::Input(format!(
                    "{family} needs a file, as in {family}:game.txt; or try {family}:{EXAMPLE}"
                )));
            }
            EXAMPLE => None,
            _ if files.is_none() => {
                return Err(Error::Input(format!(
                    "files cannot be named here; there is only {family}:{EXAMPLE}"
                )));
            }
            _ => files,
        };
        let found = readings
            .iter()
            .position(|reading| files.is_none() || located(reading.path).exists());
        let Reading { path, variants } = readings.swap_remove(found.unwrap_or(0));
        Ok(GameFile {
            family,
            path,
            offered,
            variants,
            files,
        })
    }

    /// Whether this variant follows the path.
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
        let mut name = format!("{}:{}", self.family, self.path);
        for variant in self.offered.iter().filter(|variant| self.has(variant)) {
            name.push('+');
            name.push_str(variant);
        }
        name
    }

    /// What `parse` makes of the file, or of the family's `example`. A file is read again only if
    /// it may have changed.
    pub fn load<T: Any + Send + Sync>(
        &self,
        example: &str,
        parse: impl Fn(&mut dyn Read) -> Result<T>,
    ) -> Result<Arc<T>> {
        let parse = |text: &mut dyn Read| -> Result<Parsed> { Ok(Arc::new(parse(text)?)) };
        let parsed = self.load_as(TypeId::of::<T>(), example, &parse)?;
        Ok(parsed.downcast().expect("the cache is keyed by type"))
    }

    fn load_as(&self, type_id: TypeId, example: &str, parse: &Parser) -> Result<Parsed> {
        let Some(files) = self.files else {
            return parse(&mut example.as_bytes());
        };
        let unreadable = |cause| self.unreadable(&cause);
        let path = located(self.path);
        let read_at = SystemTime::now();
        let metadata = path.metadata().map_err(unreadable)?;
        let mut cache = files.loaded.lock();
        let key = (std::path::absolute(&path).map_err(unreadable)?, type_id);
        if let Some(known) = cache.get(&key).filter(|known| known.is_fresh(&metadata)) {
            return Ok(Arc::clone(&known.rules));
        }
        cache.remove(&key);
        if metadata.len() > MOST_BYTES {
            return Err(self.too_large());
        }
        let file = Timed {
            file: File::open(&path).map_err(unreadable)?,
            deadline: files.deadline,
            is_late: false,
        };
        // A pipe does not tell its length, so the limit is kept while reading too.
        let mut file = file.take(MOST_BYTES + 1);
        let parsed = parse(&mut file);
        if file.get_ref().is_late {
            return Err(Error::Stopped(Interruption::TimeLimit));
        }
        if file.limit() == 0 {
            return Err(self.too_large());
        }
        let rules = parsed.map_err(|error| error.in_file(self.path.as_ref()))?;
        let loaded = Loaded {
            rules: Arc::clone(&rules),
            metadata,
            read_at,
        };
        cache.insert(key, loaded);
        Ok(rules)
    }

    fn too_large(&self) -> Error {
        Error::Refused(format!("{}: a game's file must be under 4 GiB", self.path))
    }

    /// The error for a file that cannot be read. A misspelt variant makes a path that is no file.
    fn unreadable(&self, cause: &std::io::Error) -> Error {
        let hint = match self.path.rsplit_once('+') {
            Some((path, last)) if path == EXAMPLE || located(path).is_file() => {
                let offered = self.offered.join(", +");
                format!("; {} is none of +{offered}", text::quote(last))
            }
            _ => String::new(),
        };
        Error::Input(format!("cannot read {}: {cause}{hint}", self.path))
    }
}
