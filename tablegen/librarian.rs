//! Finds the tables that answer a question. Where there is none, it builds one that is quick, or says what to run.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use dashmap::DashMap;
use foregone_engine::{Answer, AnyGame, Book, Detail, Error, Options, Result, Table, rules::text, table::Label};

use crate::{arguments::Scope, context::Context, output};

/// A table is built unasked if its plan is shorter than this.
const QUICK_SECONDS: f64 = 1.0;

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
        let advice =
            |what: String| Error::NotCovered(format!("{what}; build one with: foregone solve {}", short(game, &label)));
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

/// The arguments of `solve` for a label, without a method that goes without saying.
fn short(game: &AnyGame, label: &Label) -> String {
    let mut options = Options::default();
    (options.distance, options.from, options.pieces) = (label.distance, label.from.clone(), label.pieces);
    match game.label(&options) {
        Ok(default) if default == *label => label.arguments().replacen(&format!(" --method {}", label.method), "", 1),
        _ => label.arguments(),
    }
}

/// A position as one word of a command, unless it is too long to repeat.
fn shell_word(position: &str) -> String {
    let words = text::trim(position).split_whitespace().collect::<Vec<_>>().join(" ");
    match words.len() {
        0 => "start".into(),
        1..=400 if !words.contains('\'') => format!("'{words}'"),
        _ => "POSITION".into(),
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
        let (_, has_size) = context.catalog.family_of(name)?;
        let fixed =
            context.catalog.open(name).map(Some).or_else(|error| if has_size { Err(error) } else { Ok(None) })?;
        Ok(Librarian { context, name, table: table.map(Table::open).transpose()?, fixed, books: DashMap::new() })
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
        let search = format!("foregone prove {} {}", text::shell_word(game.name()), shell_word(position));
        let Some((builder, label, seconds)) = self.remedy(&game, position)? else {
            return Err(Error::NotCovered(format!(
                "{uncovered}, and any table that would is too large for this machine; search instead: {search}"
            )));
        };
        let command = format!("foregone solve {}", short(&builder, &label));
        if seconds >= QUICK_SECONDS || self.table.is_some() {
            return Err(Error::NotCovered(format!("{uncovered}; build one with: {command}; or search: {search}")));
        }
        let solution = context.watched(&label.game, |job| context.folder.solve(&builder, &label, job))?;
        context.note(&format!(
            "{uncovered}, so {} was built: {}",
            output::describe(&label),
            solution.table.path().display()
        ));
        self.books.clear();
        match self.book(position)?.lookup(position, detail) {
            // The game's own table may lack a position that play cannot reach.
            Err(Error::NotCovered(_)) if solution.built => self.answer(position, detail),
            answer => answer,
        }
    }

    /// A table that is not here, might cover the position and is not hopeless, with its time. A quick complete one
    /// comes first, then any complete one, then one from the position.
    fn remedy(&self, game: &AnyGame, position: &str) -> Result<Option<(AnyGame, Label, f64)>> {
        let (folder, job) = (&self.context.folder, self.context.job()?);
        let weigh = |game: &AnyGame, options: &Options| {
            let label = game.label(options).ok()?;
            let plan = game.plan(&label, job).ok()?;
            folder.has_room_for(&plan, job).then(|| (game.clone(), label, plan.seconds))
        };
        let serving = game.served_by().map(|name| self.context.catalog.open(name)).transpose()?;
        let complete: Vec<_> =
            [game].into_iter().chain(&serving).filter_map(|game| weigh(game, &Options::default())).collect();
        let is_here = |label: &Label| self.table.is_none() && folder.path_of(label).exists();
        if !complete.is_empty() && !complete.iter().any(|(_, label, _)| is_here(label)) {
            return Ok(complete
                .into_iter()
                .min_by(|a, b| a.2.max(QUICK_SECONDS / 2.0).total_cmp(&b.2.max(QUICK_SECONDS / 2.0))));
        }
        let mut options = Options::default();
        options.from = Some(position.into());
        Ok(weigh(game, &options).filter(|(_, label, _)| !is_here(label)))
    }
}
