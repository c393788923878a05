//! The games that requests have named, with their open tables. It notices when a table comes, goes or changes.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use dashmap::DashMap;
use foregone_engine::{AnyGame, Book, Catalog, Folder, Result};

use super::{paths::Paths, reply};

/// With more games open than this, all are closed.
const MOST_OPEN: usize = 64;

pub struct Shelf {
    /// It reads no file.
    pub catalog: Catalog,
    pub folder: Folder,
    pub paths: Paths,
    /// The games that the command line named.
    pub named: Vec<Named>,
    /// It opens those alone, and reads a file again if it has changed.
    trusted: Catalog,
    open: DashMap<String, Arc<Open>>,
}

/// The names of a game from the command line.
pub struct Named {
    typed: String,
    full: String,
    /// The full name as clients see it, which holds no absolute path.
    pub public: String,
}

/// A game and its tables.
pub struct Open {
    pub game: AnyGame,
    pub book: Arc<Book>,
    /// The JSON of its statistics, once they have been counted.
    pub statistics: OnceLock<Vec<u8>>,
    /// The folder and then the tables, as they were just before those were opened.
    stamps: Vec<(PathBuf, Stamp)>,
}

/// A file's length, and when it last changed.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &PathBuf) -> Stamp {
    fs::metadata(path)
        .and_then(|file| Ok((file.len(), file.modified()?)))
        .ok()
}

impl Open {
    fn is_fresh(&self) -> bool {
        !self.book.is_stale() && self.stamps.iter().all(|(path, then)| stamp(path) == *then)
    }

    pub fn largest_table_bytes(&self) -> u64 {
        self.stamps
            .iter()
            .skip(1)
            .filter_map(|(_, stamp)| Some((*stamp)?.0))
            .max()
            .unwrap_or(0)
    }
}

impl Shelf {
    pub fn new(trusted: Catalog, folder: Folder, names: &[String]) -> Result<Shelf> {
        let games = names
            .iter()
            .map(|name| trusted.open(name))
            .collect::<Result<Vec<_>>>()?;
        let paths = Paths::new(
            folder.path(),
            &games.iter().map(AnyGame::name).collect::<Vec<_>>(),
        );
        let name = |(typed, game): (&String, &AnyGame)| Named {
            typed: typed.clone(),
            full: game.name().into(),
            public: paths.public(game.name()),
        };
        let named = names.iter().zip(&games).map(name).collect();
        let catalog = trusted.clone().without_files();
        Ok(Shelf {
            catalog,
            folder,
            paths,
            named,
            trusted,
            open: DashMap::new(),
        })
    }

    /// The game with this name, which may leave out a size that the position shows.
    pub fn game(&self, name: &str, position: &str) -> Result<AnyGame> {
        reply::within_limit("a game's name", name)?;
        reply::within_limit("a position", position)?;
        self.trusted(name)
            .unwrap_or_else(|| self.catalog.open_for(&self.as_meant(name), Some(position)))
    }

    /// Fails if the name is wrong whatever the position.
    pub fn check_name(&self, name: &str) -> Result<()> {
        reply::within_limit("a game's name", name)?;
        self.trusted(name).map_or_else(
            || self.catalog.open_by_name(&self.as_meant(name)).map(drop),
            |game| game.map(drop),
        )
    }

    /// A plus that was typed into an address arrives as a space. But a name such as `Hex 5x5` has a space of its own.
    fn as_meant(&self, name: &str) -> String {
        let name = name.trim();
        if !name.contains(':') && self.catalog.family_of(name).is_ok() {
            name.into()
        } else {
            name.replace(' ', "+")
        }
    }

    fn trusted(&self, name: &str) -> Option<Result<AnyGame>> {
        let named = self
            .named
            .iter()
            .find(|named| named.typed == name || named.full == name || named.public == name)?;
        Some(self.trusted.open(&named.typed))
    }

    /// The game's tables as they are now.
    pub fn tables(&self, game: &AnyGame) -> Result<Arc<Open>> {
        let open = self.open.get(game.name()).map(|open| Arc::clone(&open));
        open.filter(|open| open.game.has_rules_of(game) && open.is_fresh())
            .map_or_else(|| self.reopen(game), Ok)
    }

    pub fn reopen(&self, game: &AnyGame) -> Result<Arc<Open>> {
        let stamped = |path: PathBuf| (path.clone(), stamp(&path));
        let mut stamps = vec![stamped(self.folder.path().into())];
        let files = self.folder.files()?.into_iter();
        stamps.extend(
            files
                .filter(|(_, label)| label.as_ref().is_none_or(|it| game.reads(it)))
                .map(|it| stamped(it.0)),
        );
        let book = self.folder.book(game)?.into();
        let open = Arc::new(Open {
            game: game.clone(),
            book,
            statistics: OnceLock::new(),
            stamps,
        });
        if self.open.len() >= MOST_OPEN {
            self.open.clear();
        }
        self.open.insert(game.name().into(), Arc::clone(&open));
        Ok(open)
    }
}
