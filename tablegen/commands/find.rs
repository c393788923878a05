//! `find`: searches a table for zugzwangs, only moves, scores and distances.

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use foregone_engine::{
    Answer, AnyGame, Book, Error, Job, Options, Result, Table,
    entry::{self, Query},
    rules::text::grouped,
};

use super::{export::Filters, table_choice::game_of_table};
use crate::{answers, arguments, context::Context, output, suggestion, wording};

/// A missing table is built without asking if it is planned to take less than this.
const QUICK_SECONDS: f64 = 60.0;

/// Find zugzwangs, only moves, scores and distances in a table
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone find pawns:4x2..5 --zugzwang --order fewest-pieces
  foregone find hex:5 --only-move --order fewest-pieces --canonical
  foregone find pawns:4x4 --outcome win --order longest --limit 1
  foregone find hex:4 --distance 5..7 --json

A table that is missing is built, if that takes under a minute.")]
pub struct Find {
    /// The games, which may be left out with --table; over several, or a range, it stops at the
    /// first that has any such position
    #[arg(required_unless_present = "table", value_name = "GAME")]
    games: Vec<String>,
    /// Only positions in which each player would rather that the other were to move
    #[arg(long)]
    zugzwang: bool,
    /// Only positions with several moves, of which just one is best
    #[arg(long)]
    only_move: bool,
    /// For --zugzwang and --only-move, a better score counts, and not just a better outcome
    #[arg(long)]
    by_score: bool,
    /// Only positions with this score for the player to move
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    score: Option<i32>,
    /// Only positions this many plies from the end; the range includes both ends
    #[arg(long, value_name = "A..B", value_parser = arguments::range)]
    distance: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    filters: Filters,
    /// Which positions come first [default: the table's own order]
    #[arg(long, ignore_case = true)]
    order: Option<Order>,
    /// The most positions to give
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
    /// Search the table of this method [default: the first that suits the game]
    #[arg(long, value_hint = ValueHint::Other)]
    method: Option<String>,
    /// Search the table of the positions that can be reached from this one
    #[arg(
        long,
        value_name = "POSITION",
        conflicts_with = "pieces",
        allow_hyphen_values = true
    )]
    from: Option<String>,
    /// Search the table of every endgame with at most this many pieces
    #[arg(long, value_name = "N")]
    pieces: Option<u32>,
    /// Search this table file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "from", "pieces"])]
    table: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// The fewest pieces, stones or tokens first
    FewestPieces,
    /// The most plies to the end first
    Longest,
}

impl Find {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut names = Vec::new();
        for name in &self.games {
            let members = context.catalog.members(name)?;
            names.extend(members.into_iter().map(|member| Some(member.name)));
        }
        if names.is_empty() {
            names.push(None);
        }
        let query = self.query();
        let job = context.job()?;
        let monitor = context.monitor(job.progress()).catch_signals()?;
        for name in &names {
            let game = match (&self.table, name.as_deref()) {
                (Some(path), name) => game_of_table(context, name, path)?,
                (None, name) => {
                    let name = name.unwrap_or_default();
                    context.catalog.open_for(name, self.from.as_deref())?
                }
            };
            let name = game.name();
            let findings = monitor.watch(name, || {
                let book = game.book(vec![self.table(context, &game, &query, job)?])?;
                book.find(&query, job, &mut |answer| print(context, &book, &answer))
            })?;
            if findings.undecided > 0 {
                context.note(&format!(
                    "{name}: {} positions were left out, since their results with the other \
                     player to move are not known",
                    grouped(findings.undecided)
                ));
            }
            if findings.found > 0 {
                break;
            }
            let decided = if findings.undecided > 0 { " other" } else { "" };
            let none = format!("{name}: no{decided} position passes the filters");
            if context.shared.json {
                context.note(&none);
            } else {
                output::line(none)?;
            }
        }
        Ok(0)
    }

    fn query(&self) -> Query {
        let mut query = Query::default();
        query.filter = self.filters.filter();
        query.zugzwang = self.zugzwang;
        query.only_move = self.only_move;
        query.by_score = self.by_score;
        query.score = self.score;
        query.distance = self.distance.clone();
        query.limit = self.limit.get();
        query.order = self.order.map(|order| match order {
            Order::FewestPieces => entry::Order::FewestPieces,
            Order::Longest => entry::Order::Longest,
        });
        query
    }

    /// The table that the options name. No other is read in its place, so the positions that are
    /// found do not depend on what else has been built.
    fn table(&self, context: &Context, game: &AnyGame, query: &Query, job: &Job) -> Result<Table> {
        if let Some(path) = &self.table {
            return Table::open(path);
        }
        let mut options = Options::default();
        options.method = self.method.clone();
        options.distance = query.needs_distances();
        options.from = self.from.clone();
        options.pieces = self.pieces;
        let label = game.label(&options)?;
        let folder = &context.folder;
        if folder.holds(game, &label)? {
            return Table::open_for(folder.path_of(&label), &label);
        }
        let plan = game.plan(&label, job)?;
        if plan.seconds > QUICK_SECONDS || !folder.has_room_for(&plan, job) {
            let command = suggestion::solve_command(game, &label);
            let uncovered = Error::not_covered(label.to_string());
            return Err(wording::advised(
                uncovered,
                format!("build one with: {command}"),
            ));
        }
        let table = folder.solve(game, &label, job)?.table;
        job.progress()
            .note(format!("built {}", table.path().display()));
        Ok(table)
    }
}

fn print(context: &Context, book: &Book, answer: &Answer) -> Result<()> {
    answers::print(context.shared.json, None, answer, &|| {
        let picture = book.draw(&answer.position)?;
        Ok(answers::describe(answer, picture) + "\n")
    })
}
