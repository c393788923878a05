//! `export`: writes a table's positions and results.

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};
use foregone_engine::{
    Answer, AnyGame, Error, Outcome, Result,
    entry::{Filter, Folds, MoveAnswer},
    rules::text::grouped,
};

use super::table_choice::TableChoice;
use crate::{arguments, context::Context, output};

/// Write a table's positions, or a sample, as CSV or JSON
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone export pawns:3 --unfinished
  foregone export hex:6 --sample 1000 --seed 1 --ply 4..12 --decisive --moves --json
  foregone export hex:5 --sample 9000 --per-ply --reachable --unfinished --fold 2..5/5
  foregone export pawns:any --automaton")]
pub struct Export {
    /// The game, as in hex:6; it may be left out with --table
    #[arg(required_unless_present = "table")]
    game: Option<String>,
    /// Write only this many distinct positions, drawn uniformly from those that pass the filters
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The seed of the sample; the same seed gives the same sample
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Draw the sample equally from each ply, as far as each has positions
    #[arg(long, requires = "sample")]
    per_ply: bool,
    #[command(flatten)]
    filters: Filters,
    /// Add each move's result
    #[arg(long)]
    moves: bool,
    /// Write the table as a finite automaton, if it is one
    #[arg(long, conflicts_with_all = ROW_OPTIONS)]
    automaton: bool,
    #[command(flatten)]
    choice: TableChoice,
}

/// The options that choose among a table's positions.
#[derive(Args)]
pub struct Filters {
    /// Only positions that play can reach
    #[arg(long)]
    reachable: bool,
    /// Only these folds, as in 1/5 or 2..5/5; a position and its symmetric twins always share a fold
    #[arg(long, value_name = "A..B/N")]
    fold: Option<Folds>,
    /// Only positions after this many moves; the range includes both ends
    #[arg(long, value_name = "A..B", value_parser = arguments::range)]
    ply: Option<RangeInclusive<u32>>,
    /// Only positions in which the game is not over
    #[arg(long)]
    unfinished: bool,
    /// Only positions with this outcome for the player to move
    #[arg(long, ignore_case = true)]
    outcome: Option<Wanted>,
    /// Only positions where the choice of move changes the outcome or the score
    #[arg(long)]
    decisive: bool,
    /// Only one position from each set of symmetric positions
    #[arg(long)]
    canonical: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wanted {
    Win,
    Loss,
    Tie,
    Draw,
}

/// The options that choose rows or columns, which an automaton does not have.
const ROW_OPTIONS: [&str; 10] = [
    "per_ply",
    "reachable",
    "fold",
    "sample",
    "ply",
    "unfinished",
    "outcome",
    "decisive",
    "canonical",
    "moves",
];

const COLUMNS: [&str; 6] = [
    "game", "position", "to_move", "outcome", "score", "distance",
];

impl Export {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = self.choice.game(context, self.game.as_deref())?;
        if self.automaton {
            let automaton = self.choice.ask(context, &game, |book| book.automaton())?;
            output::bytes(automaton.as_bytes())?;
            return Ok(0);
        }
        let written = self.write_rows(context, &game)?;
        if self.sample.is_some_and(|wanted| written < wanted as u64) {
            context.note(&format!(
                "only {} positions pass the filters, and all of them were written",
                grouped(written)
            ));
        }
        Ok(0)
    }

    /// Writes the positions that pass the filters, and returns their number.
    fn write_rows(&self, context: &Context, game: &AnyGame) -> Result<u64> {
        let json = context.shared.json;
        let has_grundy = game.has_grundy();
        let render = |answers: &[Answer]| {
            if json {
                json_rows(answers)
            } else {
                csv_rows(answers, has_grundy)
                    .map_err(|cause| Error::Failed(format!("cannot write CSV: {cause}")))
            }
        };
        // The heading waits for the first rows, so that a failure prints nothing.
        let mut heading = (!json).then(|| self.heading(has_grundy));
        let write = |rows: Vec<u8>| {
            if let Some(heading) = heading.take() {
                output::line(heading)?;
            }
            output::bytes(&rows)
        };
        self.choice.ask(context, game, |book| {
            context.monitored(game.name(), |job| {
                book.export(&self.filter(), job, render, write)
            })
        })
    }

    fn heading(&self, has_grundy: bool) -> String {
        let mut columns = COLUMNS.to_vec();
        if has_grundy {
            columns.push("grundy");
        }
        if self.moves {
            columns.push("moves");
        }
        columns.join(",")
    }

    fn filter(&self) -> Filter {
        let mut filter = self.filters.filter();
        filter.sample = self.sample;
        filter.seed = self.seed;
        filter.per_ply = self.per_ply;
        filter.moves = self.moves;
        filter
    }
}

impl Filters {
    /// The same choice, in the engine's terms.
    pub fn filter(&self) -> Filter {
        let mut filter = Filter::default();
        filter.reachable = self.reachable;
        filter.folds = self.fold.clone();
        filter.plies = self.ply.clone();
        filter.unfinished = self.unfinished;
        filter.decisive = self.decisive;
        filter.canonical = self.canonical;
        filter.outcome = self.outcome.map(|wanted| match wanted {
            Wanted::Win => Outcome::Win,
            Wanted::Loss => Outcome::Loss,
            Wanted::Tie => Outcome::Tie,
            Wanted::Draw => Outcome::Draw,
        });
        filter
    }
}

fn json_rows(answers: &[Answer]) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    for answer in answers {
        output::add_json(answer, &mut buffer)?;
    }
    Ok(buffer)
}

fn csv_rows(answers: &[Answer], has_grundy: bool) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for answer in answers {
        writer.write_field(&answer.game)?;
        writer.write_field(escape_formula(&answer.position))?;
        writer.write_field(answer.to_move)?;
        writer.write_field(answer.verdict.outcome.to_string())?;
        writer.write_field(optional_cell(answer.verdict.score))?;
        writer.write_field(optional_cell(answer.verdict.distance))?;
        if has_grundy {
            writer.write_field(optional_cell(answer.grundy))?;
        }
        if let Some(moves) = &answer.moves {
            let moves: Vec<_> = moves.iter().map(show_move).collect();
            writer.write_field(escape_formula(&output::moves(&moves)))?;
        }
        // An empty record ends the row.
        writer.write_record(None::<&[u8]>)?;
    }
    writer
        .into_inner()
        .map_err(|cause| cause.into_error().into())
}

fn optional_cell(number: Option<impl ToString>) -> String {
    number.map_or_else(String::new, |number| number.to_string())
}

/// A move is `name:outcome`, followed by `:score` and `:distance` where the table has them.
fn show_move(mv: &MoveAnswer) -> String {
    let mut shown = format!("{}:{}", mv.name, mv.verdict.outcome);
    if let Some(score) = mv.verdict.score {
        shown += &format!(":{score}");
    }
    if let Some(distance) = mv.verdict.distance {
        shown += &format!(":{distance}");
    }
    shown
}

/// Puts a space before text that a spreadsheet would take for a formula. `lookup` ignores it.
pub fn escape_formula(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) {
        format!(" {text}")
    } else {
        text.into()
    }
}
