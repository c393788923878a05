//! Which table a command about a whole table reads.
//!
//! A command must give the same data whatever has been built since it was last run. So a table
//! that covers only part of a game is read only when the options name it, and where two complete
//! tables would give different data, the user chooses.

use std::path::{Path, PathBuf};

use clap::Args;
use foregone_engine::{
    AnyGame, Book, Error, Result, Table,
    rules::{
        Label,
        text::{quote, shell_word},
    },
};

use crate::{arguments::Scope, context::Context, suggestion, table_cache::is_not_covered, wording};

/// The most tables that a message offers.
const MAX_OFFERED: usize = 5;

#[derive(Args)]
pub struct TableChoice {
    #[command(flatten)]
    pub scope: Scope,
    /// Read this table file, not the tables in the folder
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["method", "distance", "from", "pieces", "plies"])]
    pub table: Option<PathBuf>,
}

impl TableChoice {
    /// Opens the game with this name. `--from` gives its size, if the name does not. With
    /// `--table`, the file gives what is left out.
    pub fn game(&self, context: &Context, name: Option<&str>) -> Result<AnyGame> {
        match (name, &self.table) {
            (_, Some(path)) => game_of_table(context, name, path),
            (Some(name), None) => context.catalog.open_for(name, self.scope.from.as_deref()),
            (None, None) => Err(Error::Input("name a game, as in hex:5".into())),
        }
    }

    /// Asks the table that the options name, or else the game's one complete table.
    pub fn ask<T>(
        &self,
        context: &Context,
        game: &AnyGame,
        question: impl FnOnce(&Book) -> Result<T>,
    ) -> Result<T> {
        let label = game.label(&self.scope.options())?;
        if let Some(path) = &self.table {
            return question(&game.book(vec![Table::open(path)?])?);
        }
        let all = context.folder.book(game)?;
        let chosen = if self.scope.is_given() {
            all.tables()
                .into_iter()
                .find(|table| *table.label() == label)
        } else {
            only_complete(game, &all)?
        };
        let answer = match (chosen, all.damage()) {
            (Some(table), _) => question(&game.book(vec![table])?),
            (None, Some(damage)) => Err(damage.clone()),
            (None, None) => Err(Error::not_covered(game.name().into())),
        };
        answer.map_err(|error| advise(error, game, &label, &all))
    }
}

/// The game that is named, if the name tells it, and otherwise that of the table at `path`.
pub fn game_of_table(context: &Context, name: Option<&str>, path: &Path) -> Result<AnyGame> {
    let catalog = &context.catalog;
    if let Some(name) = name
        && let Some(game) = catalog.open_by_name(name)?
    {
        return Ok(game);
    }
    let table = Table::open(path)?;
    let held = &table.label().game;
    if let Some(name) = name
        && catalog.family_of(name)?.name != catalog.family_of(held)?.name
    {
        let path = path.display();
        let cause = format!(
            "{path} is a table of {}, not of {}",
            quote(held),
            quote(name)
        );
        return Err(Error::Input(cause));
    }
    catalog.open(held).map_err(|error| {
        let words = format!(
            "the table is of {}; if its file has moved, name the game",
            quote(held)
        );
        if table.label().contents.is_some() {
            wording::advised(error, words)
        } else {
            error.in_file(path)
        }
    })
}

/// If the error is that no table covers the game, adds how to build one or read a part of one.
fn advise(error: Error, game: &AnyGame, label: &Label, all: &Book) -> Error {
    if !is_not_covered(&error) {
        return error;
    }
    let mut words = format!("build one with: {}", suggestion::solve_command(game, label));
    let mut partial = all.tables();
    partial.retain(|table| !table.label().is_complete());
    if !partial.is_empty() {
        words += &format!("; or read a part of it with {}", offers(game, &partial));
    }
    wording::advised(error, words)
}

/// The complete table, if all that list the game's positions would give the same data.
fn only_complete(game: &AnyGame, all: &Book) -> Result<Option<Table>> {
    // The file that cannot be read may be the one that the command has read until now.
    if let Some(damage) = all.damage() {
        return Err(damage.clone());
    }
    let mut complete = all.tables();
    complete.retain(|table| table.label().is_complete());
    if complete.len() <= 1 {
        return Ok(complete.pop());
    }
    let mut kinds = Vec::new();
    let mut different = Vec::new();
    for table in complete {
        let size = match game.book(vec![table.clone()])?.listing_size() {
            Ok(size) => Some(size),
            Err(error) => match error.root() {
                Error::NotCovered { .. } => continue,
                Error::Damaged(_) => return Err(error),
                _ => None,
            },
        };
        let kind = (table.label().method.clone(), table.label().distance, size);
        if !kinds.contains(&kind) {
            kinds.push(kind);
            different.push(table);
        }
    }
    if different.len() > 1 {
        return Err(Error::Input(format!(
            "{} has tables that would give different data; choose with {}",
            game.name(),
            offers(game, &different)
        )));
    }
    Ok(different.pop())
}

/// The options that choose each of these tables.
fn offers(game: &AnyGame, tables: &[Table]) -> String {
    let mut offers = Vec::new();
    for table in tables.iter().take(MAX_OFFERED) {
        if table.label().game == game.name() {
            offers.push(wording::options(table.label()));
        } else {
            let path = shell_word(&table.path().to_string_lossy());
            offers.push(format!("--table {path}"));
        }
    }
    offers.join(", or ")
}
