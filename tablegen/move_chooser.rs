//! Chooses the program's moves. It plays perfectly where it has a proof, unless a lower level
//! makes some of its moves random.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use foregone_engine::{AnyGame, Book, Detail, Error, Outcome, Result, rules::Verdict};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::Serialize;

use crate::search::TimedSearch;

/// The level that never errs on purpose. Each level below makes one more move in ten at random.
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

/// Parses the value of `--level`.
pub fn level(text: &str) -> std::result::Result<u8, String> {
    if text.eq_ignore_ascii_case("perfect") {
        return Ok(PERFECT);
    }
    match text.trim().parse() {
        Ok(level @ ..=PERFECT) => Ok(level),
        _ => Err(format!("a level is from 0 to {PERFECT}, or perfect")),
    }
}

/// A seed for a user who gives none. It is short, so that it is easy to type again.
pub fn seed_from_clock() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.subsec_micros().into())
}

/// The best move that a search finds within about `time`.
pub fn best_by_search(
    search: &mut TimedSearch,
    book: &Arc<Book>,
    position: &str,
    time: Duration,
) -> Result<Choice> {
    let Some(best) = search.choose(book, position, time)? else {
        return Err(Error::Input("the game is already over".into()));
    };
    Ok(Choice {
        name: best.name,
        proved: best.verdict.outcome != Outcome::Unknown,
        verdict: best.verdict,
    })
}

/// A player of some level. The same seed gives the same choices.
pub struct MoveChooser {
    level: u8,
    random: ChaCha8Rng,
}

impl MoveChooser {
    pub fn new(level: u8, seed: u64) -> MoveChooser {
        MoveChooser {
            level,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    /// A random one of the best moves in a table. It is `None` unless the table has distances or
    /// scores, since a winning move might otherwise make no progress.
    pub fn best_in_table(&mut self, book: &Book, position: &str) -> Option<Choice> {
        let answer = book.lookup(position, Detail::Moves).ok()?;
        let best: Vec<_> = answer.best_moves().collect();
        let name = best.choose(&mut self.random)?;
        let verdict = answer.verdict;
        if verdict.distance.is_none() && verdict.score.is_none() {
            return None;
        }
        Some(Choice {
            name: name.to_string(),
            proved: true,
            verdict,
        })
    }

    /// The move that this player makes, given the best one. Above level 0, it never overlooks a
    /// move that wins at once.
    pub fn choose(&mut self, best: Choice, game: &AnyGame, position: &str) -> Result<Choice> {
        let wins_at_once =
            best.verdict.outcome == Outcome::Win && game.play(position, &best.name)?.end.is_some();
        let plays_best = self.random.random_range(0..PERFECT) < self.level;
        if plays_best || (self.level > 0 && wins_at_once) {
            return Ok(best);
        }
        let moves = game.view(position)?.moves;
        let name = moves.choose(&mut self.random).cloned().unwrap_or(best.name);
        Ok(Choice { name, ..best })
    }
}
