//! `export`

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};
use foregone_engine::{
    Answer, Error, Outcome, Result,
    entry::{Filter, MoveAnswer},
    rules::{Verdict, text::grouped},
};

use super::choice::Choice;
use crate::{arguments, context::Context, output};

/// Write a table's positions and results as CSV, or with --json as JSON Lines
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone export pawns:3 --unfinished
  foregone export hex:6 --sample 1000 --seed 1 --ply 4..12 --decisive --moves --json
  foregone export pawns:any --automaton")]
pub struct Export {
    /// The game, as in hex:6
    game: String,
    /// Only this many, distinct and uniform over those that pass the filters
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The same seed gives the same sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Only positions after this many moves; both ends count
    #[arg(long, value_name = "A..B", value_parser = arguments::range)]
    ply: Option<RangeInclusive<u32>>,
    /// Only games that are not over
    #[arg(long)]
    unfinished: bool,
    /// Only this outcome for the player to move
    #[arg(long, ignore_case = true)]
    outcome: Option<Wanted>,
    /// Only positions where the choice of move changes the outcome or the score
    #[arg(long)]
    decisive: bool,
    /// Only one of each set of symmetric twins
    #[arg(long)]
    canonical: bool,
    /// Add each move's result
    #[arg(long)]
    moves: bool,
    /// Write the table as a finite automaton, where it is one
    #[arg(long, conflicts_with_all = ["sample", "ply", "unfinished", "outcome", "decisive", "canonical", "moves"])]
    automaton: bool,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wanted {
    Win,
    Loss,
    Tie,
    Draw,
}

const COLUMNS: [&str; 6] = [
    "game", "position", "to_move", "outcome", "score", "distance",
];

impl Export {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = context
            .catalog
            .open_for(&self.game, self.choice.scope.from.as_deref())?;
        if self.automaton {
            return output::bytes(
                self.choice
                    .ask(context, &game, |book| book.automaton())?
                    .as_bytes(),
            )
            .map(|()| 0);
        }
        let (json, grundy) = (context.shared.json, game.has_grundy());
        let more = [grundy.then_some("grundy"), self.moves.then_some("moves")]
            .into_iter()
            .flatten();
        let columns: Vec<_> = COLUMNS.into_iter().chain(more).collect();
        let render = |answers: &[Answer]| {
            let mut buffer = Vec::new();
            match json {
                true => answers
                    .iter()
                    .try_for_each(|answer| output::add_json(answer, &mut buffer))
                    .map(|()| buffer),
                false => csv(answers, grundy)
                    .map_err(|cause| Error::Failed(format!("cannot write CSV: {cause}"))),
            }
        };
        // The heading waits for the first rows, so that a failure prints nothing.
        let mut heading = (!json).then(|| columns.join(","));
        let sink = |rows: Vec<u8>| {
            heading
                .take()
                .map_or(Ok(()), output::line)
                .and_then(|()| output::bytes(&rows))
        };
        let export = |book: &foregone_engine::Book| {
            context.watched(game.name(), |job| {
                book.export(&self.filter(), job, render, sink)
            })
        };
        let written = self.choice.ask(context, &game, export)?;
        if self.sample.is_some_and(|wanted| written < wanted as u64) {
            context.note(&format!(
                "only {} positions pass the filters, and all of them were written",
                grouped(written)
            ));
        }
        Ok(0)
    }

    fn filter(&self) -> Filter {
        let mut filter = Filter::default();
        (filter.sample, filter.seed, filter.plies, filter.moves) =
            (self.sample, self.seed, self.ply.clone(), self.moves);
        (filter.unfinished, filter.decisive, filter.canonical) =
            (self.unfinished, self.decisive, self.canonical);
        filter.outcome = self.outcome.map(|wanted| match wanted {
            Wanted::Win => Outcome::Win,
            Wanted::Loss => Outcome::Loss,
            Wanted::Tie => Outcome::Tie,
            Wanted::Draw => Outcome::Draw,
        });
        filter
    }
}

/// Text that a spreadsheet would take for a formula gets a space before it, which `lookup` ignores.
fn inert(text: &str) -> String {
    format!(
        "{}{text}",
        if text.starts_with(['=', '+', '-', '@']) {
            " "
        } else {
            ""
        }
    )
}

/// A move is `name:outcome`, and then `:score` and `:distance` where the table has them.
fn csv(answers: &[Answer], has_grundy: bool) -> csv::Result<Vec<u8>> {
    let numbers = |verdict: Verdict| {
        [
            verdict.score.map(i64::from),
            verdict.distance.map(i64::from),
        ]
        .map(|number| number.map(|n| n.to_string()))
    };
    let show_move = |MoveAnswer { name, verdict, .. }: &MoveAnswer| {
        numbers(*verdict)
            .into_iter()
            .flatten()
            .fold(format!("{name}:{}", verdict.outcome), |shown, number| {
                shown + ":" + &number
            })
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for answer in answers {
        let [score, distance] = numbers(answer.verdict).map(Option::unwrap_or_default);
        let grundy = has_grundy.then(|| {
            answer
                .grundy
                .map(|grundy| grundy.to_string())
                .unwrap_or_default()
        });
        let moves = answer.moves.as_ref().map(|moves| {
            inert(&output::moves(
                &moves.iter().map(show_move).collect::<Vec<_>>(),
            ))
        });
        let (position, outcome) = (inert(&answer.position), answer.verdict.outcome.to_string());
        let cells: [&str; 6] = [
            &answer.game,
            &position,
            answer.to_move,
            &outcome,
            &score,
            &distance,
        ];
        writer.write_record(
            cells
                .into_iter()
                .chain(grundy.as_deref())
                .chain(moves.as_deref()),
        )?;
    }
    writer
        .into_inner()
        .map_err(|cause| cause.into_error().into())
}
