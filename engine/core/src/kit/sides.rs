//! Helpers for two players: their names, and the value of a game in which the mover has no move.

use super::pasted::words::is_decoration;
use crate::{
    methods::{
        search::{Bounds, ByKey, Guide},
        sweep::Keyed,
    },
    rules::{Error, Result, Value, text},
};

/// The player to move, in a game where both have the same moves, so that a position does not tell
/// them apart.
pub const EITHER: &str = "player";

/// The value of a game that is over because the mover has no move.
#[inline]
pub fn stuck(misere: bool) -> Value {
    Value::after(if misere { 1 } else { -1 }, 0)
}

/// Reads the mover after a set-up, by any of these pairs of names; the first is the usual one. "To
/// move" may follow, and so may the quotes of a spreadsheet or the end of a frame.
pub fn read_mover<'a>(rest: &'a str, names: &[[&'static str; 2]]) -> Result<(usize, &'a str)> {
    let (word, rest) = text::first_word(rest);
    let word = word.trim_matches(is_decoration);
    let found = names
        .iter()
        .find_map(|&names| text::mover(word, names).ok());
    let (side, _) = match found {
        Some(found) => found,
        // The error is worded with the usual names.
        None => text::mover(word, names[0])?,
    };

    let (to, after_to) = text::first_word(rest);
    let (verb, after_verb) = text::first_word(after_to);
    let is_verb = |known: &str| verb.trim_end_matches('.').eq_ignore_ascii_case(known);
    let says_to_move = to.eq_ignore_ascii_case("to") && (is_verb("move") || is_verb("play"));
    let rest = if says_to_move { after_verb } else { rest };
    if rest.chars().all(is_decoration) {
        return Ok((side, ""));
    }
    Ok((side, rest))
}

/// Reads a player's name alone.
pub fn read_player(name: &str, names: &[[&'static str; 2]]) -> Result<usize> {
    match read_mover(name, names) {
        Ok((side, rest)) if text::trim(rest).is_empty() => Ok(side),
        _ => Err(Error::Input(format!(
            "{} is not a player: {}",
            text::quote(name),
            names[0].join(" or ")
        ))),
    }
}

/// Guides the search of a game that is only won or lost, so that it never asks whether a win could
/// be larger.
#[derive(Clone, Copy)]
pub struct Unscored;

impl<G: Keyed> Guide<G> for Unscored {
    type Key = G::Key;

    const ENCODING: &'static str = <ByKey as Guide<G>>::ENCODING;

    fn key(&self, game: &G, at: &G::Position) -> Option<G::Key> {
        game.key(at)
    }

    fn bounds(&self, _: &G, _: &G::Position) -> Bounds {
        Bounds::within(1)
    }
}
