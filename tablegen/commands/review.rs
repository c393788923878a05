//! `review`: finds the mistakes in saved games.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use foregone_engine::{
    Error, Result, entry,
    rules::{Record, SavedGame},
};

use super::prove::{UNSETTLED, stop_code};
use crate::{
    answerer::Answerer,
    answers,
    arguments::Searching,
    context::Context,
    input::saved::{self, Games},
    origin::Origin,
    search::ResumableSearch,
};

/// Name each move of a saved game that made its result worse
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone review game.sgf --time-limit 1m
  foregone review moves.txt --game pawns:4x5")]
pub struct Review {
    /// The saved game: Hex in SGF or as links, or, with --game, a position and its moves as they
    /// would be typed
    file: PathBuf,
    /// The game, if the file does not say which it is
    #[arg(long)]
    game: Option<String>,
    /// If the file holds several games, take only this one, counting from 1
    #[arg(long, value_name = "N")]
    game_number: Option<NonZeroUsize>,
    #[command(flatten)]
    searching: Searching,
}

impl Review {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let in_file = |error: Error| error.in_file(&self.file);
        let text = saved::read_file(&self.file)?;
        let name = match &self.game {
            Some(name) => name,
            None => saved::detect_family(&context.catalog, &text).map_err(in_file)?,
        };
        let answerer = Answerer::new(context, name, None)?;
        let games = Games::find(context.catalog.family_of(name)?, &text, self.game_number)
            .map_err(in_file)?;
        let record = match games {
            Games::Typed => saved::typed_record(&context.catalog, name, &text),
            Games::One(game) => game.read(),
            Games::Several(games) => {
                return ResumableSearch::run(context, &self.searching, |search| {
                    self.review_all(context, search, &answerer, &games)
                });
            }
        };
        let record = record.map_err(in_file)?;
        ResumableSearch::run(context, &self.searching, |search| {
            let review = self.print(context, search, &answerer, None, &record);
            Ok(exit_code(context, &review.map_err(in_file)?))
        })
    }

    /// Reviews each game in turn. The exit code is the first failure's, and a signal ends the
    /// batch.
    fn review_all(
        &self,
        context: &Context,
        search: &mut ResumableSearch,
        answerer: &Answerer,
        games: &[(Origin, SavedGame)],
    ) -> Result<u8> {
        let mut code = 0;
        for (origin, game) in games {
            let review = game
                .read()
                .and_then(|record| self.print(context, search, answerer, Some(origin), &record));
            if let Err(error) = &review {
                answers::print_failure(
                    context.shared.json,
                    origin,
                    &error.clone().in_file(&self.file),
                )?;
            }
            if let Some(signal) = search.signal() {
                return Ok(stop_code(context, Some(signal)));
            }
            if code == 0 {
                code = match review {
                    Ok(review) => exit_code(context, &review),
                    Err(error) => error.code(),
                };
            }
        }
        Ok(code)
    }

    /// Reviews a game, and prints what was found.
    fn print(
        &self,
        context: &Context,
        search: &mut ResumableSearch,
        answerer: &Answerer,
        origin: Option<&Origin>,
        record: &Record,
    ) -> Result<entry::Review> {
        let end = record.position(None)?;
        search.check_settings(&answerer.game(end)?)?;
        let book = answerer.book(end)?;
        // A review skips any move that it cannot read, so a game of another size must fail here.
        book.draw(end)?;
        let subject = origin.map_or_else(|| self.file.display().to_string(), Origin::to_string);
        let review = search.ask(&subject, &book, |searcher, job| {
            searcher.review(record, job)
        })?;
        answers::print(context.shared.json, origin, &review, &|| {
            Ok(describe(&review))
        })?;
        Ok(review)
    }
}

/// The exit code of a review. If it did not reach the first move, a note says why.
fn exit_code(context: &Context, review: &entry::Review) -> u8 {
    if review.stopped.is_none() && review.reviewed_from > 1 {
        context.note(&format!(
            "the search cannot settle move {}",
            review.reviewed_from - 1
        ));
        return UNSETTLED;
    }
    stop_code(context, review.stopped)
}

fn describe(review: &entry::Review) -> String {
    let game = &review.game;
    let first = review.reviewed_from;
    let last = review.plies;
    if last == 0 {
        return format!("{game}: the game has no moves");
    }
    if first > last {
        return format!("{game}: the search was stopped before it could judge move {last}");
    }
    let mut text = format!("{game}: reviewed moves {first} to {last}");
    if first != 1 {
        text += &format!("; the search was stopped at move {}", first - 1);
    }
    for mistake in &review.mistakes {
        text += &format!(
            "\n  {}. {} {} turned a {} into a {}; {} would have kept it",
            mistake.ply,
            mistake.player,
            mistake.name,
            mistake.had,
            mistake.left,
            mistake.better.join(" or ")
        );
    }
    if review.mistakes.is_empty() {
        text += "\n  none of them changed the result";
    }
    text
}
