//! `stats`: counts a table's positions by result.

use clap::Args;
use foregone_engine::{
    Outcome, Result,
    methods::{BigUint, Statistics},
    rules::text::grouped,
};
use serde::Serialize;

use super::table_choice::TableChoice;
use crate::{context::Context, output};

/// Count a table's positions by result
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone stats hex:5
  foregone stats hex:4 --method sweep --distance --json")]
pub struct Stats {
    /// The game, as in hex:5; it may be left out with --table
    #[arg(required_unless_present = "table")]
    game: Option<String>,
    #[command(flatten)]
    choice: TableChoice,
}

#[derive(Serialize)]
struct Printed<'a> {
    game: &'a str,
    path: String,
    positions: String,
    #[serde(flatten)]
    statistics: Statistics,
}

impl Stats {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = self.choice.game(context, self.game.as_deref())?;
        let (table, mut statistics) = self.choice.ask(context, &game, |book| {
            context.monitored(game.name(), |job| book.statistics(job))
        })?;
        let longest_win = statistics
            .counts
            .iter()
            .filter(|count| count.verdict.outcome == Outcome::Win)
            .filter_map(|count| count.verdict.distance)
            .max();
        if let Some(plies) = longest_win {
            statistics.facts.insert("longest_win".into(), plies.into());
        }
        let path = table.path().display().to_string();
        if context.shared.json {
            output::json(&Printed {
                game: game.name(),
                path,
                positions: total(&statistics).to_string(),
                statistics,
            })?;
        } else {
            let summary = summary(&statistics);
            output::line(format!("{}, from {path}\n{summary}", game.name()))?;
        }
        Ok(0)
    }
}

fn total(statistics: &Statistics) -> BigUint {
    statistics.counts.iter().map(|count| &count.positions).sum()
}

/// Statistics as text for people.
pub fn summary(statistics: &Statistics) -> String {
    let mut lines = vec![format!("  population: {}", statistics.population)];
    for (name, fact) in &statistics.facts {
        let name = name.replace('_', " ");
        match fact.as_str() {
            Some(text) => lines.push(format!("  {name}: {text}")),
            None => lines.push(format!("  {name}: {fact}")),
        }
    }
    if !statistics.counts.is_empty() {
        lines.push(output::columns(&count_rows(statistics), "  "));
    }
    lines.join("\n")
}

/// A heading, a row for each result, and a total.
fn count_rows(statistics: &Statistics) -> Vec<Vec<String>> {
    let mut heading = vec!["for the mover".into(), "positions".into()];
    if !statistics.finished.is_empty() {
        heading.push("of them finished".into());
    }
    let mut rows = vec![heading];
    for count in &statistics.counts {
        let finished = statistics
            .finished
            .iter()
            .find(|finished| finished.verdict == count.verdict);
        rows.push(vec![
            count.verdict.to_string(),
            grouped(&count.positions),
            finished.map_or(String::new(), |finished| grouped(&finished.positions)),
        ]);
    }
    rows.push(vec!["all".into(), grouped(total(statistics))]);
    rows
}
