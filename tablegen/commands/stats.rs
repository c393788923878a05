//! `stats`: counts a table's positions by result.

use std::collections::BTreeSet;

use clap::Args;
use foregone_engine::{
    Outcome, Result,
    methods::{BigUint, Count, PlyCounts, Statistics},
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
  foregone stats connect4:4x5 --by-ply
  foregone stats hex:4 --method sweep --distance --json")]
pub struct Stats {
    /// The game, as in hex:5; it may be left out with --table
    #[arg(required_unless_present = "table")]
    game: Option<String>,
    /// Also count the positions after each number of moves
    #[arg(long)]
    by_ply: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    by_ply: Option<Vec<PlyCounts>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes_by_level: Vec<u64>,
}

impl Stats {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = self.choice.game(context, self.game.as_deref())?;
        let (table, mut statistics) = self.choice.ask(context, &game, |book| {
            context.monitored(game.name(), |job| {
                if self.by_ply {
                    book.statistics_by_ply(job)
                } else {
                    book.statistics(job)
                }
            })
        })?;
        let by_ply = self.by_ply.then(|| std::mem::take(&mut statistics.by_ply));
        let mut nodes_by_level = std::mem::take(&mut statistics.nodes_by_level);
        if !context.shared.verbose {
            nodes_by_level.clear();
        }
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
                by_ply,
                nodes_by_level,
            })?;
        } else {
            let summary = summary(&statistics);
            output::line(format!("{}, from {path}\n{summary}", game.name()))?;
            if let Some(plies) = by_ply {
                output::line(format!("\n{}", output::columns(&ply_rows(&plies), "  ")))?;
            }
            if !nodes_by_level.is_empty() {
                let rows = level_rows(&nodes_by_level);
                output::line(format!("\n{}", output::columns(&rows, "  ")))?;
            }
        }
        Ok(0)
    }
}

/// A heading, and a row for each level of a diagram, from its root down.
fn level_rows(nodes_by_level: &[u64]) -> Vec<[String; 3]> {
    let total = nodes_by_level.iter().sum::<u64>().max(1) as f64;
    let mut rows = vec![["level", "nodes", "share"].map(String::from)];
    for (level, &nodes) in nodes_by_level.iter().enumerate() {
        let share = format!("{:.1}%", 100.0 * nodes as f64 / total);
        rows.push([level.to_string(), grouped(nodes), share]);
    }
    rows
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

/// A heading, and a row for each ply with a column for each outcome that occurs.
fn ply_rows(plies: &[PlyCounts]) -> Vec<Vec<String>> {
    let counts = plies.iter().flat_map(|ply| &ply.counts);
    let outcomes: BTreeSet<Outcome> = counts.map(|count| count.verdict.outcome).collect();
    let sum = |counts: &[Count], outcome: Option<Outcome>| {
        let has_outcome = |count: &&Count| outcome.is_none_or(|it| it == count.verdict.outcome);
        let wanted = counts.iter().filter(has_outcome);
        grouped(wanted.map(|count| &count.positions).sum::<BigUint>())
    };

    let mut heading = vec!["ply".to_string()];
    heading.extend(outcomes.iter().rev().map(Outcome::to_string));
    heading.extend(["all".into(), "of them finished".into()]);
    let mut rows = vec![heading];
    for ply in plies {
        let mut row = vec![ply.ply.to_string()];
        row.extend(
            outcomes
                .iter()
                .rev()
                .map(|&outcome| sum(&ply.counts, Some(outcome))),
        );
        row.extend([grouped(&ply.positions), sum(&ply.finished, None)]);
        rows.push(row);
    }
    rows
}
