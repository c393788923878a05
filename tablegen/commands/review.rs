//! `review`

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use foregone_engine::{
    Error, Result,
    entry::{self, Mistake},
    rules::{Record, SavedGame},
};

use super::prove::{Desk, Saving, UNSETTLED, exit_code, signal};
use crate::{
    answers::{self, Origin},
    context::Context,
    librarian::Librarian,
    saved::{self, Games},
};

/// Go through a saved game from its end, and name each move that threw away a win
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone review game.sgf --time-limit 1m\n  foregone review moves.txt --game pawns:4x5"
)]
pub struct Review {
    /// Hex in SGF or as links, or with --game a position and its moves as they would be typed
    file: PathBuf,
    /// The game, where the file does not tell
    #[arg(long)]
    game: Option<String>,
    /// Of a file's several games, take only this one, counting from 1
    #[arg(long, value_name = "N")]
    game_number: Option<NonZeroUsize>,
    #[command(flatten)]
    saving: Saving,
}

impl Review {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let in_file = |error: Error| error.in_file(&self.file);
        let text = saved::read_file(&self.file)?;
        let name = match &self.game {
            Some(name) => name,
            None => saved::family_told(&context.catalog, &text).map_err(in_file)?,
        };
        let librarian = Librarian::new(context, name, None)?;
        let games = Games::find(context.catalog.family_of(name)?, &text, self.game_number)
            .map_err(in_file)?;
        let record = match games {
            Games::Typed => saved::typed_record(&context.catalog, name, &text),
            Games::One(game) => game.read(),
            Games::Several(games) => return self.review_all(context, &librarian, &games),
        };
        let record = record.map_err(in_file)?;
        let mut desk = Desk::new(context, &self.saving)?;
        let review = self
            .print(&mut desk, &librarian, None, &record)
            .map_err(in_file)?;
        Ok(review_code(context, &review))
    }

    /// Reviews each game in turn. The exit code is the first failure's, and a signal ends the batch.
    fn review_all(
        &self,
        context: &Context,
        librarian: &Librarian,
        games: &[(Origin, SavedGame)],
    ) -> Result<u8> {
        let mut desk = Desk::new(context, &self.saving)?;
        let mut code = 0;
        for (origin, game) in games {
            let review = game
                .read()
                .and_then(|record| self.print(&mut desk, librarian, Some(origin), &record));
            if let Err(error) = &review {
                answers::print_failure(
                    context.shared.json,
                    origin,
                    &error.clone().in_file(&self.file),
                )?;
            }
            if let Some(signal) = signal(&desk.job) {
                return Ok(exit_code(context, Some(signal)));
            }
            if code == 0 {
                code = review
                    .map_or_else(|error| error.code(), |review| review_code(context, &review));
            }
        }
        Ok(code)
    }

    /// Reviews a game, and prints what was found.
    fn print(
        &self,
        desk: &mut Desk,
        librarian: &Librarian,
        origin: Option<&Origin>,
        record: &Record,
    ) -> Result<entry::Review> {
        let end = record.position(None)?;
        let book = librarian.book(end)?;
        // A review passes over any move that it cannot read, so a game of another size must fail here.
        book.draw(end)?;
        let subject = origin.map_or_else(|| self.file.display().to_string(), Origin::to_string);
        let review = desk.ask(&subject, &book, |searcher, job| {
            searcher.review(record, job)
        })?;
        answers::print(desk.context.shared.json, origin, &review, || {
            Ok(describe(&review))
        })?;
        Ok(review)
    }
}

/// The exit code of a review, after a word on why it did not reach the first move.
fn review_code(context: &Context, review: &entry::Review) -> u8 {
    if review.stopped.is_none() && review.reviewed_from > 1 {
        context.note(&format!(
            "the search cannot settle move {}",
            review.reviewed_from - 1
        ));
        return UNSETTLED;
    }
    exit_code(context, review.stopped)
}

fn describe(review: &entry::Review) -> String {
    let (first, last) = (review.reviewed_from, review.plies);
    let span = match first {
        _ if last == 0 => return format!("{}: the game has no moves", review.game),
        _ if first > last => {
            return format!(
                "{}: the search was stopped before it could judge move {last}",
                review.game
            );
        }
        1 => format!("moves 1 to {last}"),
        _ => format!(
            "moves {first} to {last}; the search was stopped at move {}",
            first - 1
        ),
    };
    let line = |Mistake {
                    ply,
                    player,
                    name,
                    had,
                    left,
                    better,
                    ..
                }: &Mistake| {
        format!(
            "\n  {ply}. {player} {name} turned a {had} into a {left}; {} would have kept it",
            better.join(" or ")
        )
    };
    let mistakes: String = review.mistakes.iter().map(line).collect();
    let none = "\n  none of them changed the result";
    format!(
        "{}: reviewed {span}{}",
        review.game,
        if mistakes.is_empty() { none } else { &mistakes }
    )
}
