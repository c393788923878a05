//! Hive against a second, plain set of rules, and against searches that try every line with its
//! whole history.

mod plain;
mod rules;
mod saved;
mod search;
mod tables;

use foregone_engine::{
    games::hive::{Hive, Position},
    rules::Game,
};
use rand::{RngExt, rngs::ChaCha8Rng};

const QUEEN_FIRST: &str = "+queen-first";

/// The game with these pieces a side, or with all of them if there are none. [`QUEEN_FIRST`] may
/// follow them.
fn hive(name: &str) -> Hive {
    let pieces = name.trim_end_matches(QUEEN_FIRST);
    let game = Hive::new(Some(pieces).filter(|pieces| !pieces.is_empty()), true).unwrap();
    game.with_queen_first(name.ends_with(QUEEN_FIRST))
}

/// The positions of one random game from the start. There is no last one if the game does not end.
fn random_game(game: Hive, random: &mut ChaCha8Rng) -> impl Iterator<Item = Position> {
    std::iter::successors(game.start(), move |at| {
        let moves = game.legal_moves(at);
        if moves.is_empty() {
            return None;
        }
        let mv = moves[random.random_range(0..moves.len())];
        Some(game.play(at, mv).next)
    })
}
