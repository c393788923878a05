//! Answers positions from tables. Where no table covers one, it builds a table or searches if that
//! is quick, and otherwise says which command to run.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use foregone_engine::{Answer, AnyGame, Book, Detail, Error, Folder, Result, Table};
use parking_lot::Mutex;

use crate::{
    context::Context,
    monitor,
    search::TimedSearch,
    suggestion::{self, BuildSuggestion},
    table_cache::{OpenTables, Source, TableCache, is_damage, is_not_covered},
    wording,
};

/// The limits of a search that takes the place of a quick table.
const SEARCH_BYTES: u64 = 256 << 20;
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// The game that an [`Answerer`] is asked about.
enum Asked {
    Game(AnyGame),
    /// A name that leaves out the size, so that each position may be of another game.
    Name(String),
}

/// Answers positions of the game with one name. The threads that answer a batch share it.
pub struct Answerer<'a> {
    context: &'a Context,
    asked: Asked,
    deadline: Option<Instant>,
    cache: TableCache,
    /// Made on first use, since most lookups never search.
    search: Mutex<Option<TimedSearch>>,
}

impl<'a> Answerer<'a> {
    /// With `table`, it reads that file alone, and builds nothing.
    pub fn new(context: &'a Context, name: &str, table: Option<&Path>) -> Result<Answerer<'a>> {
        let asked = match context.catalog.open_by_name(name)? {
            Some(game) => Asked::Game(game),
            None => Asked::Name(name.into()),
        };
        let source = match table {
            Some(path) => {
                // A file that is not a table fails the whole command, not each line of a batch.
                Table::open(path)?;
                Source::File(path.into())
            }
            None => Source::Folder(context.folder.clone()),
        };
        Ok(Answerer::with_source(context, asked, source))
    }

    /// For a game that is open already.
    pub fn for_game(context: &'a Context, game: AnyGame) -> Answerer<'a> {
        let source = Source::Folder(context.folder.clone());
        Answerer::with_source(context, Asked::Game(game), source)
    }

    fn with_source(context: &'a Context, asked: Asked, source: Source) -> Answerer<'a> {
        Answerer {
            context,
            asked,
            deadline: monitor::deadline_after(context.shared.time_limit),
            cache: TableCache::new(source),
            search: Mutex::default(),
        }
    }

    /// The game that a position is of.
    pub fn game(&self, position: &str) -> Result<AnyGame> {
        match &self.asked {
            Asked::Game(game) => Ok(game.clone()),
            Asked::Name(name) => self.context.catalog.open_for(name, Some(position)),
        }
    }

    fn tables(&self, position: &str) -> Result<Arc<OpenTables>> {
        self.cache.get(&self.game(position)?)
    }

    /// The tables for a position's game.
    pub fn book(&self, position: &str) -> Result<Arc<Book>> {
        Ok(Arc::clone(&self.tables(position)?.book))
    }

    /// The same, without the books that ship with the program.
    pub fn own_book(&self, position: &str) -> Result<Arc<Book>> {
        Ok(Arc::clone(&self.tables(position)?.own_book))
    }

    /// Answers from the existing tables alone.
    pub fn look_up(&self, position: &str, detail: Detail) -> Result<Answer> {
        let tables = self.tables(position)?;
        tables.book.lookup_until(position, detail, self.deadline)
    }

    /// Answers from the existing tables, or else by any means that is quick.
    pub fn answer(&self, position: &str, detail: Detail) -> Result<Answer> {
        let mut answer = self.look_up(position, detail);
        // A damaged file may be whole again, as it is after a backup has been copied over it.
        if answer.as_ref().is_err_and(is_damage) && self.cache.reopen(&self.game(position)?).is_ok()
        {
            answer = self.look_up(position, detail);
        }
        match answer {
            Err(error) if is_not_covered(&error) => self.answer_uncovered(position, detail, error),
            answer => answer,
        }
    }

    fn answer_uncovered(&self, position: &str, detail: Detail, uncovered: Error) -> Result<Answer> {
        let context = self.context;
        let game = self.game(position)?;
        let tried = self.book(position)?.tables();
        let suggestion = BuildSuggestion::find(
            &context.catalog,
            &context.folder,
            &tried,
            &game,
            position,
            context.job()?,
        )?;
        match &suggestion {
            Some(quick) if quick.is_quick() && !self.cache.reads_one_file() => {
                if quick.label.is_complete() {
                    self.answer_from_complete_table(position, detail, quick, &uncovered)
                } else {
                    self.answer_keeping_nothing(position, detail, quick)
                }
            }
            _ => Err(suggestion::advise(
                uncovered,
                suggestion.as_ref(),
                &game,
                position,
            )),
        }
    }

    /// Builds the game's complete table. If it cannot be written to the folder, it is kept until
    /// the program ends.
    fn answer_from_complete_table(
        &self,
        position: &str,
        detail: Detail,
        suggestion: &BuildSuggestion,
        uncovered: &Error,
    ) -> Result<Answer> {
        let context = self.context;
        // Any advice on the error is left out of the note, since the new table makes it needless.
        let built = format!("{uncovered}, so {} was built", suggestion.label);
        match self.build(&context.folder, suggestion) {
            Ok(table) => context.note(&format!("{built}: {}", table.path().display())),
            Err(cause) if matches!(cause.root(), Error::Failed(_) | Error::Exhausted(_)) => {
                let Ok(table) = self.build_unstored(suggestion) else {
                    return self.search(position, detail).ok_or(cause);
                };
                let cause = wording::error(&cause);
                context.note(&format!("{built}, but not kept: {cause}"));
                self.cache.add_unstored(table);
            }
            Err(other) => return Err(other),
        }
        self.cache.clear();
        let tables = self.book(position)?.tables();
        if tables
            .iter()
            .any(|table| *table.label() == suggestion.label)
        {
            // Even the complete table may lack a position that play cannot reach.
            self.answer(position, detail)
        } else {
            self.look_up(position, detail)
        }
    }

    /// Answers a position for which a table from that position is quick to build. The table is not
    /// kept, because it would serve hardly any other position.
    fn answer_keeping_nothing(
        &self,
        position: &str,
        detail: Detail,
        suggestion: &BuildSuggestion,
    ) -> Result<Answer> {
        // A search is usually far quicker, but it may not give distances.
        if !suggestion.label.distance
            && let Some(answer) = self.search(position, detail)
        {
            return Ok(answer);
        }
        let table = self.build_unstored(suggestion)?;
        let book = suggestion.game.book(vec![table])?;
        book.lookup_until(position, detail, self.deadline)
    }

    /// The complete answer by search, if that is quick.
    fn search(&self, position: &str, detail: Detail) -> Option<Answer> {
        if detail == Detail::Line || monitor::has_passed(self.deadline) {
            return None;
        }
        let job = self.context.job().ok()?;
        let book = self.book(position).ok()?;
        let mut search = self.search.lock();
        let search = search.get_or_insert_with(|| {
            let memory = job.memory().min(SEARCH_BYTES);
            TimedSearch::quiet(&job.clone().with_memory(memory))
        });
        let all_moves = detail == Detail::Moves;
        let mut answer = search
            .prove(&book, position, all_moves, Some(SEARCH_TIME))
            .ok()?;
        if answer.stopped.is_some() || answer.is_unsettled() {
            return None;
        }
        // The work counts depend on the questions before this one, so they are left out.
        answer.work = None;
        Some(answer)
    }

    fn build(&self, folder: &Folder, suggestion: &BuildSuggestion) -> Result<Table> {
        let label = &suggestion.label;
        let solved = self.context.monitored(&label.game, |job| {
            folder.solve(&suggestion.game, label, job)
        })?;
        Ok(solved.table)
    }

    /// Builds a table in a temporary folder. The file is removed at once, but stays mapped.
    fn build_unstored(&self, suggestion: &BuildSuggestion) -> Result<Table> {
        // Free the search's memory for the solve.
        *self.search.lock() = None;
        let scratch = tempfile::tempdir()
            .map_err(|cause| Error::io("write to", &std::env::temp_dir(), &cause))?;
        self.build(&Folder::new(scratch.path()), suggestion)
    }
}
