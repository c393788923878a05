//! Finds the tables that answer a question. Where there is none, it builds one that is quick, or says what to run.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use dashmap::DashMap;
use foregone_engine::{Answer, AnyGame, Book, Detail, Error, Result, Table};

use crate::{
    arguments::Scope,
    context::Context,
    output,
    remedy::{self, Remedy},
};

/// Which table a command about a whole table reads.
#[derive(Args)]
pub struct Choice {
    #[command(flatten)]
    pub scope: Scope,
    /// Read this file, not the folder's tables
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "distance", "from", "pieces"])]
    pub table: Option<PathBuf>,
}

impl Choice {
    /// Asks the game's tables, or the one that the options name.
    pub fn ask<T>(&self, context: &Context, game: &AnyGame, ask: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let label = game.label(&self.scope.options())?;
        let advice = |what: String| {
            Error::NotCovered(format!("{what}; build one with: {}", remedy::solve_command(game, &label)))
        };
        let book = match &self.table {
            Some(path) => return ask(&game.book(vec![Table::open(path)?])?),
            None if !self.scope.is_given() => context.folder.book(game)?,
            None if context.folder.path_of(&label).exists() => {
                game.book(vec![Table::open(context.folder.path_of(&label))?])?
            }
            None => game.book(Vec::new())?,
        };
        ask(&book).map_err(|error| if let Error::NotCovered(what) = error { advice(what) } else { error })
    }
}

/// Answers positions of the game with one name. If that leaves out the size, each position may be of another game.
pub struct Librarian<'a> {
    context: &'a Context,
    name: &'a str,
    table: Option<Table>,
    /// The game, where the name alone tells it.
    fixed: Option<AnyGame>,
    /// Open tables by game, shared by the threads that answer a batch.
    books: DashMap<String, Arc<Book>>,
}

impl<'a> Librarian<'a> {
    /// With `table`, it reads that file alone, and builds nothing.
    pub fn new(context: &'a Context, name: &'a str, table: Option<&PathBuf>) -> Result<Librarian<'a>> {
        let fixed = context.catalog.open_by_name(name)?;
        Ok(Librarian { context, name, table: table.map(Table::open).transpose()?, fixed, books: DashMap::new() })
    }

    /// For a game that is open already.
    pub fn for_game(context: &'a Context, game: AnyGame) -> Librarian<'a> {
        Librarian { context, name: "", table: None, fixed: Some(game), books: DashMap::new() }
    }

    fn game(&self, position: &str) -> Result<AnyGame> {
        self.fixed.clone().map_or_else(|| self.context.catalog.open_for(self.name, Some(position)), Ok)
    }

    /// The tables for a position's game.
    pub fn book(&self, position: &str) -> Result<Arc<Book>> {
        let game = self.game(position)?;
        if let Some(book) = self.books.get(game.name()) {
            return Ok(Arc::clone(&book));
        }
        let book = self
            .table
            .as_ref()
            .map_or_else(|| self.context.folder.book(&game), |table| game.book(vec![table.clone()]))?;
        Ok(Arc::clone(&self.books.entry(game.name().into()).or_insert(book.into())))
    }

    /// Answers from the tables that there are, and else from a quick new one.
    pub fn answer(&self, position: &str, detail: Detail) -> Result<Answer> {
        let uncovered = match self.book(position)?.lookup(position, detail) {
            Err(Error::NotCovered(uncovered)) => uncovered,
            answer => return answer,
        };
        let (game, context) = (self.game(position)?, self.context);
        let in_use = self.table.is_none();
        let remedy = Remedy::find(&context.catalog, &context.folder, in_use, &game, position, context.job()?)?;
        let Some(Remedy { game: builder, label, .. }) = remedy.as_ref().filter(|it| it.is_quick() && in_use) else {
            return Err(remedy::advice(&uncovered, remedy.as_ref(), &game, position));
        };
        let solution = context.watched(&label.game, |job| context.folder.solve(builder, label, job))?;
        context.note(&format!(
            "{uncovered}, so {} was built: {}",
            output::describe(label),
            solution.table.path().display()
        ));
        self.books.clear();
        match self.book(position)?.lookup(position, detail) {
            // The game's own table may lack a position that play cannot reach.
            Err(Error::NotCovered(_)) if solution.built => self.answer(position, detail),
            answer => answer,
        }
    }
}
