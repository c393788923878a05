//! `stats`

use clap::Args;
use foregone_engine::{
    Result,
    methods::{BigUint, Count, Statistics},
    rules::text::grouped,
};
use serde::Serialize;

use super::choice::Choice;
use crate::{context::Context, output};

/// Count a table's positions by result
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone stats hex:5\n  foregone stats hex:4 --method sweep --distance --json"
)]
pub struct Stats {
    /// The game, as in hex:5
    game: String,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Serialize)]
struct Printed<'a> {
    game: &'a str,
    path: String,
    positions: String,
    #[serde(flatten)]
    census: Statistics,
}

impl Stats {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = context
            .catalog
            .open_for(&self.game, self.choice.scope.from.as_deref())?;
        let (table, mut census) = self.choice.ask(context, &game, |book| {
            context.watched(game.name(), |job| book.statistics(job))
        })?;
        let wins = census
            .counts
            .iter()
            .filter(|count| count.verdict.outcome == foregone_engine::Outcome::Win);
        if let Some(longest) = wins.filter_map(|count| count.verdict.distance).max() {
            census.facts.insert("longest_win".into(), longest.into());
        }
        if context.shared.json {
            let (path, positions) = (
                table.path().display().to_string(),
                total(&census).to_string(),
            );
            return output::json(&Printed {
                game: game.name(),
                path,
                positions,
                census,
            })
            .map(|()| 0);
        }
        output::line(format_args!(
            "{}, from {}\n{}",
            game.name(),
            table.path().display(),
            summary(&census)
        ))
        .map(|()| 0)
    }
}

fn total(census: &Statistics) -> BigUint {
    census.counts.iter().map(|count| &count.positions).sum()
}

/// A census for people.
pub fn summary(census: &Statistics) -> String {
    let mut lines = vec![format!("  population: {}", census.population)];
    lines.extend(census.facts.iter().map(|(name, fact)| {
        format!(
            "  {}: {}",
            name.replace('_', " "),
            fact.as_str().map_or_else(|| fact.to_string(), String::from)
        )
    }));
    if !census.counts.is_empty() {
        let finished = |count: &Count| {
            census
                .finished
                .iter()
                .find(|finished| finished.verdict == count.verdict)
        };
        let row = |count: &Count| {
            vec![
                count.verdict.to_string(),
                grouped(&count.positions),
                finished(count).map_or(String::new(), |over| grouped(&over.positions)),
            ]
        };
        let heading = ["for the mover", "positions", "of them finished"]
            [..2 + usize::from(!census.finished.is_empty())]
            .iter();
        let mut rows = vec![heading.map(|&name| name.into()).collect()];
        rows.extend(
            census
                .counts
                .iter()
                .map(row)
                .chain([vec!["all".into(), grouped(total(census))]]),
        );
        lines.push(output::columns(&rows, "  "));
    }
    lines.join("\n")
}
