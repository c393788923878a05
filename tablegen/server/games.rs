//! The games that requests may name. Only the command line can name a game's file.

use foregone_engine::{AnyGame, Catalog, Folder, Result};

use super::{paths::Paths, reply};

/// Opens the games that requests name.
pub struct ServedGames {
    /// A catalog that reads no files, for the names in requests.
    pub catalog: Catalog,
    pub folder: Folder,
    pub paths: Paths,
    /// The games that the command line named.
    pub named: Vec<NamedGame>,
    /// Opens only the `named` games. It reads a file again if that has changed.
    trusted: Catalog,
}

/// The names of a game from the command line.
pub struct NamedGame {
    typed: String,
    full: String,
    /// The full name as clients see it, which holds no absolute path.
    pub public: String,
}

impl ServedGames {
    /// The games of the catalog that need no file, and those with these names.
    pub fn new(trusted: Catalog, folder: Folder, names: &[String]) -> Result<ServedGames> {
        let mut games = Vec::new();
        for name in names {
            games.push(trusted.open(name)?);
        }
        let full_names: Vec<_> = games.iter().map(AnyGame::name).collect();
        let paths = Paths::new(folder.path(), &full_names);
        let mut named = Vec::new();
        for (typed, full) in names.iter().zip(full_names) {
            named.push(NamedGame {
                typed: typed.clone(),
                full: full.into(),
                public: paths.public(full),
            });
        }
        Ok(ServedGames {
            catalog: trusted.clone().without_files(),
            folder,
            paths,
            named,
            trusted,
        })
    }

    /// The game with this name, which may leave out a size that the position shows.
    pub fn game(&self, name: &str, position: &str) -> Result<AnyGame> {
        reply::check_length("a game's name", name)?;
        reply::check_length("a position", position)?;
        match self.find_named(name) {
            Some(named) => self.trusted.open(&named.typed),
            None => self.catalog.open_for(&self.normalise(name), Some(position)),
        }
    }

    /// Fails if the name is wrong whatever the position.
    pub fn check_name(&self, name: &str) -> Result<()> {
        reply::check_length("a game's name", name)?;
        if let Some(named) = self.find_named(name) {
            self.trusted.open(&named.typed)?;
        } else {
            self.catalog.open_by_name(&self.normalise(name))?;
        }
        Ok(())
    }

    /// Restores a plus sign, which arrives as a space if it was typed into a URL. A name such as
    /// `Hex 5x5` keeps its space.
    fn normalise(&self, name: &str) -> String {
        let name = name.trim();
        if !name.contains(':') && self.catalog.family_of(name).is_ok() {
            name.into()
        } else {
            name.replace(' ', "+")
        }
    }

    fn find_named(&self, name: &str) -> Option<&NamedGame> {
        self.named
            .iter()
            .find(|named| named.typed == name || named.full == name || named.public == name)
    }
}
