//! Which table a command about a whole table reads.
//!
//! A command must give the same data whatever has been built since it was last run. So a table that covers only part of
//! a game is read only when the options name it, and where two complete tables would give different data, the user
//! chooses.

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{AnyGame, Book, Error, Result, Table, rules::text::shell_word, table::Label};

use crate::{arguments::Scope, context::Context, remedy};

/// The most tables that a message offers.
const MOST_OFFERED: usize = 5;

#[derive(Args)]
pub struct Choice {
    #[command(flatten)]
    pub scope: Scope,
    /// Read this file, not the folder's tables
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "distance", "from", "pieces"])]
    pub table: Option<PathBuf>,
}

impl Choice {
    /// Asks the table that the options name, or else the game's one complete table.
    pub fn ask<T>(
        &self,
        context: &Context,
        game: &AnyGame,
        ask: impl FnOnce(&Book) -> Result<T>,
    ) -> Result<T> {
        let label = game.label(&self.scope.options())?;
        if let Some(path) = &self.table {
            return ask(&game.book(vec![Table::open(path)?])?);
        }
        let all = context.folder.book(game)?;
        let (complete, partial): (Vec<_>, Vec<_>) = all
            .tables()
            .into_iter()
            .partition(|table| table.label().is_complete());
        let chosen = match self.scope.is_given() {
            true => all
                .tables()
                .into_iter()
                .find(|table| *table.label() == label),
            false => only_complete(game, &all, complete)?,
        };
        let answer = match (chosen, all.damage()) {
            (Some(table), _) => ask(&game.book(vec![table])?),
            (None, Some(damage)) => Err(damage.clone()),
            (None, None) => Err(Error::not_covered(game.name().into())),
        };
        let Err(uncovered @ Error::NotCovered { .. }) = answer else {
            return answer;
        };
        let mut message = format!("build one with: {}", remedy::solve_command(game, &label));
        if !partial.is_empty() {
            message += &format!("; or read a part of it with {}", offers(game, &partial));
        }
        Err(crate::wording::advised(uncovered, message))
    }
}

/// The complete table, if all that count the game's positions would give the same data.
fn only_complete(game: &AnyGame, all: &Book, complete: Vec<Table>) -> Result<Option<Table>> {
    // The file that cannot be read may be the one that the command has read until now.
    if let Some(damage) = all.damage() {
        return Err(damage.clone());
    }
    if complete.len() <= 1 {
        return Ok(complete.into_iter().next());
    }
    let mut kinds = Vec::new();
    let mut different = Vec::new();
    for table in complete {
        let size = match game.book(vec![table.clone()])?.listing_size() {
            Err(Error::NotCovered { .. }) => continue,
            Err(damage @ Error::Damaged(_)) => return Err(damage),
            size => size.ok(),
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
    let is_own = |label: &Label| label.game == game.name();
    let options = |table: &Table| match is_own(table.label()) {
        true => crate::wording::options(table.label()),
        false => format!("--table {}", shell_word(&table.path().to_string_lossy())),
    };
    tables
        .iter()
        .take(MOST_OFFERED)
        .map(options)
        .collect::<Vec<_>>()
        .join(", or ")
}
