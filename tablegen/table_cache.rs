//! The cache of open tables, for the commands that answer many questions and for the server.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use dashmap::DashMap;
use foregone_engine::{AnyGame, Book, Error, Folder, Result, Table};
use parking_lot::Mutex;

use crate::{shipped, wording};

/// A cache that watches its folder is emptied when it holds this many games.
const MAX_WATCHED_GAMES: usize = 64;

/// Where a cache finds tables, and which changes it notices. Every cache opens a game's tables
/// again once one of them is seen to have been overwritten.
pub enum Source {
    /// One file alone.
    File(PathBuf),
    /// A folder. A question costs no call to the file system.
    Folder(Folder),
    /// A folder that is checked at every question, for a program that stays up. The cache notices
    /// when a table is added, removed or changed, or when a game's rules change. It is also
    /// bounded, since clients can name any number of games.
    WatchedFolder(Folder),
}

/// Open tables by game. Threads may share it.
pub struct TableCache {
    source: Source,
    by_game: DashMap<String, Arc<OpenTables>>,
    /// Complete tables that were built, but could not be written to the folder.
    unstored: Mutex<Vec<Table>>,
}

/// A game and its tables.
pub struct OpenTables {
    pub game: AnyGame,
    pub book: Arc<Book>,
    /// The same without the books that ship with the program, for a user who asks for a proof.
    pub own_book: Arc<Book>,
    /// The JSON of the tables' statistics, once the server has counted them.
    pub statistics: OnceLock<Vec<u8>>,
    /// Only for a watched folder.
    snapshot: Option<Snapshot>,
}

/// The state of a folder and of a game's files in it, just before those were opened.
struct Snapshot {
    folder: Stamp,
    files: Vec<Stamp>,
}

/// The length and the modification time of a file. They are `None` if it cannot be read.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    bytes: Option<u64>,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &Path) -> Stamp {
        let metadata = fs::metadata(path).ok();
        Stamp {
            path: path.into(),
            bytes: metadata.as_ref().map(fs::Metadata::len),
            modified: metadata.and_then(|metadata| metadata.modified().ok()),
        }
    }

    fn is_current(&self) -> bool {
        Stamp::of(&self.path) == *self
    }
}

impl Snapshot {
    fn take(folder: &Folder, game: &AnyGame) -> Result<Snapshot> {
        let mut snapshot = Snapshot {
            folder: Stamp::of(folder.path()),
            files: Vec::new(),
        };
        for (path, label) in folder.files()? {
            // A file whose name gives no label may hold a table of any game.
            if label.is_none_or(|label| game.reads(&label)) {
                snapshot.files.push(Stamp::of(&path));
            }
        }
        Ok(snapshot)
    }

    fn is_current(&self) -> bool {
        self.folder.is_current() && self.files.iter().all(Stamp::is_current)
    }
}

impl OpenTables {
    fn is_current_for(&self, game: &AnyGame) -> bool {
        if self.book.is_stale() {
            return false;
        }
        match &self.snapshot {
            Some(snapshot) => self.game.has_rules_of(game) && snapshot.is_current(),
            None => true,
        }
    }

    /// The size of the largest of the game's files in a watched folder.
    pub fn largest_table_bytes(&self) -> u64 {
        let files = self.snapshot.iter().flat_map(|snapshot| &snapshot.files);
        files.filter_map(|file| file.bytes).max().unwrap_or(0)
    }
}

impl TableCache {
    pub fn new(source: Source) -> TableCache {
        TableCache {
            source,
            by_game: DashMap::new(),
            unstored: Mutex::default(),
        }
    }

    /// Whether it reads one file alone, so that a new table in the folder would be of no use.
    pub fn reads_one_file(&self) -> bool {
        matches!(self.source, Source::File(_))
    }

    /// A game's tables. They are opened on first use, and again after they have changed.
    pub fn get(&self, game: &AnyGame) -> Result<Arc<OpenTables>> {
        let cached = self.by_game.get(game.name()).map(|open| Arc::clone(&open));
        let Some(cached) = cached else {
            return self.reopen(game);
        };
        if cached.is_current_for(game) {
            return Ok(cached);
        }
        self.reopen(game).map_err(|error| match &self.source {
            // The file served once, so whatever is wrong with it now is damage.
            Source::File(path) if !is_damage(&error) => {
                Error::damaged(path, wording::error(&error), None)
            }
            _ => error,
        })
    }

    /// Opens a game's tables as they are now. If that fails, the cache stays as it was.
    pub fn reopen(&self, game: &AnyGame) -> Result<Arc<OpenTables>> {
        let snapshot = match &self.source {
            Source::WatchedFolder(folder) => Some(Snapshot::take(folder, game)?),
            Source::File(_) | Source::Folder(_) => None,
        };
        let own_book = Arc::new(self.open_book(game)?);
        let shipped = shipped::books(game)?;
        let book = if shipped.is_empty() || self.reads_one_file() {
            Arc::clone(&own_book)
        } else {
            Arc::new(own_book.with_tables(shipped)?)
        };
        if snapshot.is_some() && self.by_game.len() >= MAX_WATCHED_GAMES {
            self.clear();
        }
        let open = Arc::new(OpenTables {
            game: game.clone(),
            book,
            own_book,
            statistics: OnceLock::new(),
            snapshot,
        });
        self.by_game.insert(game.name().into(), Arc::clone(&open));
        Ok(open)
    }

    /// Closes every game's tables, so that the next question finds any new ones.
    pub fn clear(&self) {
        self.by_game.clear();
    }

    /// Adds a table that is not in the folder. It serves the games that are opened from now on.
    pub fn add_unstored(&self, table: Table) {
        self.unstored.lock().push(table);
    }

    fn open_book(&self, game: &AnyGame) -> Result<Book> {
        let stored = match &self.source {
            Source::File(path) => return game.book(vec![Table::open(path)?]),
            Source::Folder(folder) | Source::WatchedFolder(folder) => folder.book(game)?,
        };
        let mut tables = self.unstored.lock().clone();
        tables.retain(|table| game.reads(table.label()));
        if tables.is_empty() {
            return Ok(stored);
        }
        tables.extend(stored.tables());
        game.book(tables)
    }
}

/// Whether an error says that a table's file is damaged, or holds another table than it should.
pub fn is_damage(error: &Error) -> bool {
    matches!(error.root(), Error::Damaged(_) | Error::Misnamed { .. })
}

/// Whether an error says that no table covers the question.
pub fn is_not_covered(error: &Error) -> bool {
    matches!(error.root(), Error::NotCovered { .. })
}
