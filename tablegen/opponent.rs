//! The program as a player: perfect where it has a proof, and careless to a chosen degree.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use foregone_engine::{
    AnyGame, Book, Detail, Error, Outcome, Result, entry::MoveAnswer, rules::Verdict,
};
use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::Serialize;

use crate::thinker::Thinker;

/// The level that never errs on purpose. Each one below it makes one more move in ten at random.
pub const PERFECT: u8 = 10;

/// A move to play.
#[derive(Serialize)]
pub struct Choice {
    #[serde(rename = "move")]
    pub name: String,
    /// Whether the position's result was proved. If not, the move is only the program's guess.
    pub proved: bool,
    /// The position's result, for the player to move.
    #[serde(flatten)]
    pub verdict: Verdict,
}

pub fn level(text: &str) -> std::result::Result<u8, String> {
    let level = if text.eq_ignore_ascii_case("perfect") {
        Some(PERFECT)
    } else {
        text.trim().parse().ok()
    };
    level
        .filter(|&level| level <= PERFECT)
        .ok_or_else(|| format!("a level is from 0 to {PERFECT}, or perfect"))
}

/// A seed for a user who gives none. It is short, so that it can be typed again.
pub fn seed_from_clock() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.subsec_micros().into())
}

/// Any of the best moves, if a table ranks the moves finely enough that none of those dawdles.
pub fn from_table(book: &Book, position: &str, random: &mut ChaCha8Rng) -> Option<Choice> {
    let answer = book.lookup(position, Detail::Moves).ok()?;
    let (best, verdict): (Vec<_>, _) = (answer.best_moves().collect(), answer.verdict);
    let name = best
        .choose(random)
        .filter(|_| verdict.distance.is_some() || verdict.score.is_some())?
        .to_string();
    Some(Choice {
        name,
        proved: true,
        verdict,
    })
}

/// The best move that can be found in about this time.
pub fn from_search(
    thinker: &mut Thinker,
    book: &Arc<Book>,
    position: &str,
    time: Duration,
) -> Result<Choice> {
    let chosen = thinker.choose(book, position, time)?;
    let MoveAnswer { name, verdict, .. } =
        chosen.ok_or_else(|| Error::Input("the game is already over".into()))?;
    Ok(Choice {
        name,
        proved: verdict.outcome != Outcome::Unknown,
        verdict,
    })
}

/// What a player of this level does, who knows that `best` is best. Above level 0, none overlooks a win on the spot.
pub fn graded(
    best: Choice,
    level: u8,
    game: &AnyGame,
    position: &str,
    random: &mut ChaCha8Rng,
) -> Result<Choice> {
    let ends_well =
        best.verdict.outcome == Outcome::Win && game.play(position, &best.name)?.end.is_some();
    if random.random_range(0..PERFECT) < level || (level > 0 && ends_well) {
        return Ok(best);
    }
    Ok(Choice {
        name: game
            .view(position)?
            .moves
            .choose(random)
            .cloned()
            .unwrap_or(best.name),
        ..best
    })
}
