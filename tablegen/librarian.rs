//! Finds the tables that answer a question. Where there is none, it finds a quick way to the answer, or says what to run.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use dashmap::DashMap;
use foregone_engine::{Answer, AnyGame, Book, Detail, Error, Folder, Result, Table};

use crate::{
    context::Context,
    remedy::{self, Remedy},
    thinker::Thinker,
};

/// The most memory and time for a search that stands in for a quick table.
const SEARCH_BYTES: u64 = 256 << 20;
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// Answers positions of the game with one name. If that leaves out the size, each position may be of another game.
pub struct Librarian<'a> {
    context: &'a Context,
    name: &'a str,
    /// The one table to read, in place of the folder's.
    table: Option<PathBuf>,
    /// The game, where the name alone tells it.
    fixed: Option<AnyGame>,
    deadline: Option<Instant>,
    /// Open tables by game, shared by the threads that answer a batch.
    books: DashMap<String, Arc<Book>>,
    /// Complete tables that were built, and that the folder could not take.
    unstored: Mutex<Vec<Table>>,
    thinker: Mutex<Option<Thinker>>,
}

impl<'a> Librarian<'a> {
    /// With `table`, it reads that file alone, and builds nothing.
    pub fn new(
        context: &'a Context,
        name: &'a str,
        table: Option<&PathBuf>,
    ) -> Result<Librarian<'a>> {
        let fixed = context.catalog.open_by_name(name)?;
        // A file that is no table fails the command, not each line of a batch.
        table.map(Table::open).transpose()?;
        Ok(Librarian {
            name,
            table: table.cloned(),
            ..Librarian::of(context, fixed)
        })
    }

    /// For a game that is open already.
    pub fn for_game(context: &'a Context, game: AnyGame) -> Librarian<'a> {
        Librarian::of(context, Some(game))
    }

    fn of(context: &'a Context, fixed: Option<AnyGame>) -> Librarian<'a> {
        Librarian {
            context,
            name: "",
            table: None,
            fixed,
            deadline: context
                .shared
                .time_limit
                .and_then(|limit| Instant::now().checked_add(limit)),
            books: DashMap::new(),
            unstored: Mutex::default(),
            thinker: Mutex::default(),
        }
    }

    fn game(&self, position: &str) -> Result<AnyGame> {
        self.fixed.clone().map_or_else(
            || self.context.catalog.open_for(self.name, Some(position)),
            Ok,
        )
    }

    /// The tables for a position's game. They are opened again if one has been overwritten.
    pub fn book(&self, position: &str) -> Result<Arc<Book>> {
        let game = self.game(position)?;
        let known = self.books.get(game.name()).map(|book| Arc::clone(&book));
        let book = match known {
            Some(book) if !book.is_stale() => return Ok(book),
            // The file of `--table` served once, so whatever is wrong with it now is damage.
            Some(_) => self.open(&game).map_err(|error| match &self.table {
                Some(path) if error.code() != 4 => Error::damaged(path, error, None),
                _ => error,
            })?,
            None => self.open(&game)?,
        };
        let book = Arc::new(book);
        self.books.insert(game.name().into(), Arc::clone(&book));
        Ok(book)
    }

    fn open(&self, game: &AnyGame) -> Result<Book> {
        if let Some(path) = &self.table {
            return game.book(vec![Table::open(path)?]);
        }
        let stored = self.context.folder.book(game)?;
        let unstored = self.unstored.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tables: Vec<_> = unstored
            .iter()
            .filter(|table| game.reads(table.label()))
            .cloned()
            .collect();
        if tables.is_empty() {
            return Ok(stored);
        }
        tables.extend(stored.tables());
        game.book(tables)
    }

    /// Answers from the tables that are open.
    pub fn look_up(&self, position: &str, detail: Detail) -> Result<Answer> {
        self.book(position)?
            .lookup_until(position, detail, self.deadline)
    }

    /// Answers from the tables that there are, and else by any means that is quick.
    pub fn answer(&self, position: &str, detail: Detail) -> Result<Answer> {
        let mut answer = self.look_up(position, detail);
        if let Err(Error::Damaged(_) | Error::Misnamed { .. }) =
            answer.as_ref().map_err(Error::root)
        {
            // The file may be whole again, as after a backup has been copied over it.
            let game = self.game(position)?;
            if let Ok(book) = self.open(&game) {
                self.books.insert(game.name().into(), Arc::new(book));
                answer = self.look_up(position, detail);
            }
        }
        match answer {
            Err(uncovered @ Error::NotCovered { .. }) => {
                self.answer_uncovered(position, detail, uncovered)
            }
            answer => answer,
        }
    }

    fn answer_uncovered(&self, position: &str, detail: Detail, uncovered: Error) -> Result<Answer> {
        let context = self.context;
        let game = self.game(position)?;
        let open = self.book(position)?.tables();
        let remedy = Remedy::find(
            &context.catalog,
            &context.folder,
            &open,
            &game,
            position,
            context.job()?,
        )?;
        match remedy {
            Some(remedy) if remedy.is_quick() && self.table.is_none() => {
                match remedy.label.is_complete() {
                    true => self.answer_from_complete(position, detail, &remedy, &uncovered),
                    false => self.answer_alone(position, detail, &remedy),
                }
            }
            remedy => Err(remedy::advice(uncovered, remedy.as_ref(), &game, position)),
        }
    }

    /// Builds the game's complete table. If the folder cannot take it, it lasts until the program ends.
    fn answer_from_complete(
        &self,
        position: &str,
        detail: Detail,
        remedy: &Remedy,
        uncovered: &Error,
    ) -> Result<Answer> {
        let built = format!("{uncovered}, so {} was built", remedy.label.to_string());
        match self.build(&self.context.folder, remedy) {
            Ok(table) => self
                .context
                .note(&format!("{built}: {}", table.path().display())),
            Err(cause) if matches!(cause.root(), Error::Failed(_) | Error::Exhausted(_)) => {
                let Ok(table) = self.build_unstored(remedy) else {
                    return self.search(position, detail).ok_or(cause);
                };
                self.context
                    .note(&format!("{built}, but not kept: {cause}"));
                self.unstored
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(table);
            }
            Err(other) => return Err(other),
        }
        self.books.clear();
        let book = self.book(position)?;
        match book
            .tables()
            .iter()
            .any(|table| *table.label() == remedy.label)
        {
            // Even that table may lack a position that play cannot reach.
            true => self.answer(position, detail),
            false => self.look_up(position, detail),
        }
    }

    /// Answers a position whose own table is quick, and keeps nothing: that table would serve hardly any other.
    fn answer_alone(&self, position: &str, detail: Detail, remedy: &Remedy) -> Result<Answer> {
        // A search is usually far quicker, but it may not give distances.
        if !remedy.label.distance
            && let Some(answer) = self.search(position, detail)
        {
            return Ok(answer);
        }
        remedy
            .game
            .book(vec![self.build_unstored(remedy)?])?
            .lookup_until(position, detail, self.deadline)
    }

    /// The whole answer by search, if that is quick.
    fn search(&self, position: &str, detail: Detail) -> Option<Answer> {
        let is_late = self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline);
        if detail == Detail::Line || is_late {
            return None;
        }
        let job = self.context.job().ok()?;
        let book = self.book(position).ok()?;
        let mut thinker = self.thinker.lock().unwrap_or_else(PoisonError::into_inner);
        let thinker = thinker.get_or_insert_with(|| {
            Thinker::new(
                &job.clone().with_memory(job.memory().min(SEARCH_BYTES)),
                true,
            )
        });
        let all_moves = detail == Detail::Moves;
        let answer = thinker.within(&book, Some(SEARCH_TIME), |searcher, job| {
            searcher.prove(position, all_moves, job)
        });
        let mut answer = answer
            .ok()
            .filter(|answer| answer.stopped.is_none() && !answer.is_unsettled())?;
        // The work depends on the questions before this one.
        answer.work = None;
        Some(answer)
    }

    fn build(&self, folder: &Folder, remedy: &Remedy) -> Result<Table> {
        let solve = |job: &_| folder.solve(&remedy.game, &remedy.label, job);
        Ok(self.context.watched(&remedy.label.game, solve)?.table)
    }

    /// Builds a table in a temporary folder. Its file is removed at once, and its map outlives that.
    fn build_unstored(&self, remedy: &Remedy) -> Result<Table> {
        // The table gets the memory that the search had.
        *self.thinker.lock().unwrap_or_else(PoisonError::into_inner) = None;
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::io("write to", &std::env::temp_dir(), &cause))?;
        self.build(&Folder::new(scratch.path()), remedy)
    }
}
