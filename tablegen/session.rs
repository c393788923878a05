//! The commands as calls, for a [`Host`]. Options are still words, so that the host and the
//! command line cannot come to differ in what they mean.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Parser;
use foregone_engine::{AnyGame, Book, Catalog, Detail, Error, Result, entry::Boards};

use crate::{
    arguments::{self, Shared},
    commands::{Arguments, Filters, TableChoice},
    context::Context,
    host::Host,
    monitor, svg,
    table_cache::{Source, TableCache},
    wording, words,
};

/// Runs commands inside another program, and keeps tables open from one question to the next.
/// Threads may share it.
///
/// ```
/// use foregone::{Host, Session, engine::Catalog};
///
/// let session = Session::new(Catalog::standard(), Some("tables".into()), None)?;
/// let host = Host::default();
/// assert_eq!(session.run(&host, vec!["games".into(), "--json".into()])?, 0);
/// assert!(host.take_output().starts_with(b"{"));
/// # Ok::<(), foregone::engine::Error>(())
/// ```
pub struct Session {
    catalog: Catalog,
    folder: PathBuf,
    cache: TableCache,
}

/// A position's picture.
pub struct Drawing {
    /// In characters.
    pub text: String,
    /// As SVG, if the game has such a picture.
    pub svg: Option<String>,
}

/// The options of `export` that choose a sample, besides its size and its seed.
#[derive(Parser)]
struct Sampling {
    game: String,
    #[arg(long)]
    sample: usize,
    #[arg(long)]
    seed: u64,
    #[arg(long)]
    per_ply: bool,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    choice: TableChoice,
    #[command(flatten)]
    shared: Shared,
}

impl Session {
    /// A session on a folder of tables, or on the default one. With `table`, [`Session::book`] reads
    /// that file alone.
    pub fn new(catalog: Catalog, dir: Option<PathBuf>, table: Option<PathBuf>) -> Result<Session> {
        let dir = dir.map_or_else(crate::context::default_folder, Ok)?;
        // The host may change its working directory.
        let folder = std::path::absolute(&dir).map_err(|cause| Error::io("open", &dir, &cause))?;
        let source = match table {
            Some(path) => Source::File(path),
            None => Source::WatchedFolder(foregone_engine::Folder::new(&folder)),
        };
        Ok(Session {
            catalog,
            folder,
            cache: TableCache::new(source),
        })
    }

    /// The games.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The folder of tables.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs the command that these words give, after the program's name, and returns its exit code.
    pub fn run(&self, host: &Host, words: Vec<OsString>) -> Result<u8> {
        let _hosted = host.enter();
        let Arguments { shared, command } = self.parse(words)?;
        let code = command.run(&self.context(shared)?);
        // A folder's time may be too coarse to show that the command has added a table.
        self.cache.clear();
        code
    }

    /// The positions that `export` gives with these words, which follow its name, as arrays.
    pub fn sample(&self, host: &Host, words: Vec<OsString>) -> Result<Boards> {
        let _hosted = host.enter();
        let options: Sampling = self.parse(words)?;
        let context = self.context(options.shared)?;
        let game = options.choice.game(&context, Some(&options.game))?;
        let mut filter = options.filters.filter();
        filter.sample = Some(options.sample);
        filter.seed = options.seed;
        filter.per_ply = options.per_ply;
        options.choice.ask(&context, &game, |book| {
            context.monitored(game.name(), |job| book.sample(&filter, job))
        })
    }

    /// A game's tables as they are now, which are those that `lookup` would try first.
    pub fn book(&self, game: &AnyGame) -> Result<Arc<Book>> {
        Ok(Arc::clone(&self.cache.get(game)?.book))
    }

    /// Draws a position. With `results`, its moves are marked as far as the tables know them.
    pub fn draw(&self, game: &AnyGame, position: &str, results: bool) -> Result<Drawing> {
        let mut picture = game.view(position)?.picture;
        let text = picture.text.clone();
        if picture.shapes.is_empty() {
            return Ok(Drawing { text, svg: None });
        }
        let look_up = || self.book(game)?.lookup(position, Detail::Moves);
        if results && let Ok(answer) = look_up() {
            picture = svg::marks::with_results(picture, &answer);
        }
        let svg = Some(svg::standalone(&[&picture]));
        Ok(Drawing { text, svg })
    }

    /// An error's whole message, as the program would print it.
    pub fn message(error: &Error) -> String {
        wording::error(error)
    }

    /// Reads a size as `--memory` does.
    pub fn bytes(size: &str) -> Result<u64> {
        arguments::bytes(size).map_err(Error::Input)
    }

    /// Reads a length of time as `--time-limit` does.
    pub fn duration(time: &str) -> Result<std::time::Duration> {
        arguments::duration(time).map_err(Error::Input)
    }

    fn parse<T: Parser>(&self, mut words: Vec<OsString>) -> Result<T> {
        words.insert(0, "foregone".into());
        T::try_parse_from(words).map_err(|error| Error::Input(words::first_paragraph(&error)))
    }

    fn context(&self, mut shared: Shared) -> Result<Context> {
        shared.dir = Some(self.folder.clone());
        let deadline = monitor::deadline_after(shared.time_limit);
        let catalog = self.catalog.clone().reading_within(shared.memory, deadline);
        Context::new(catalog, shared)
    }
}
