//! `review`

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{
    Result,
    entry::{self, Mistake},
};

use super::prove::{Saving, UNSETTLED, exit_code};
use crate::{context::Context, output, question};

/// Go through a saved game from its end, and name each move that threw away a win
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone review game.sgf --time-limit 1m\n  foregone review moves.txt --game pawns:4x5"
)]
pub struct Review {
    /// Hex SGF, or with --game a position and its moves as they would be typed
    file: PathBuf,
    /// The game, where the file does not tell
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    saving: Saving,
}

impl Review {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let (name, record) = question::read_record(&context.catalog, self.game.as_deref(), &self.file)?;
        let game = context.catalog.open_for(&name, Some(record.position(None)?))?;
        let (book, (job, monitor)) = (context.folder.book(&game)?, self.saving.start(context)?);
        let review =
            monitor.watch(game.name(), || book.searcher(Some(&context.folder), &job)?.review(&record, &job))?;
        if context.shared.json { output::json(&review) } else { output::line(describe(&review)) }?;
        if review.stopped.is_none() && review.reviewed_from > 1 {
            context.note(&format!("the search cannot settle move {}", review.reviewed_from - 1));
            return Ok(UNSETTLED);
        }
        Ok(exit_code(context, review.stopped))
    }
}

fn describe(review: &entry::Review) -> String {
    let (first, last) = (review.reviewed_from, review.plies);
    let span = match first {
        _ if last == 0 => return format!("{}: the game has no moves", review.game),
        _ if first > last => {
            return format!("{}: the search was stopped before it could judge move {last}", review.game);
        }
        1 => format!("moves 1 to {last}"),
        _ => format!("moves {first} to {last}; the search was stopped at move {}", first - 1),
    };
    let line = |Mistake { ply, player, name, had, left, better, .. }: &Mistake| {
        format!("\n  {ply}. {player} {name} turned a {had} into a {left}; {} would have kept it", better.join(" or "))
    };
    let mistakes: String = review.mistakes.iter().map(line).collect();
    let none = "\n  none of them changed the result";
    format!("{}: reviewed {span}{}", review.game, if mistakes.is_empty() { none } else { &mistakes })
}
