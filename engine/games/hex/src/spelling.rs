//! The words of typed Hex: the players' names, and the moves that are not cells.

use foregone_core::rules::{Error, Result, Side, text};

use super::rules::MAX_SIDE;

/// The names of the players.
pub const SIDES: [&str; 2] = ["black", "white"];

// The moves that are not cells, by their names in SGF.
pub const PASS: &str = "pass";
pub const RESIGN: &str = "resign";
pub const SWAP_PIECES: &str = "swap-pieces";
const SWAP_SIDES: &str = "swap-sides";
/// What may stand among the cells, as players and as HexWorld's links spell it, each with its name
/// in SGF. No spelling is the start of a later one.
const SPELLINGS: [(&str, &str); 13] = [
    (SWAP_PIECES, SWAP_PIECES),
    (SWAP_SIDES, SWAP_SIDES),
    ("swap", SWAP_PIECES),
    (PASS, PASS),
    (RESIGN, RESIGN),
    ("forfeit", RESIGN),
    (":s", SWAP_PIECES),
    (":S", SWAP_SIDES),
    (":p", PASS),
    (":rb", RESIGN),
    (":rw", RESIGN),
    (":fb", RESIGN),
    (":fw", RESIGN),
];

/// Reads a side's name or its initial.
pub fn read_side(name: &str) -> Result<Side> {
    match text::mover(name, SIDES) {
        Ok((side, rest)) if text::trim(rest).is_empty() => Ok(Side::BOTH[side]),
        _ => Err(Error::Input(format!(
            "{} is not a player: black or white",
            text::quote(name)
        ))),
    }
}

/// The entry of [`SPELLINGS`] that `word` starts with. Letter case counts only after a colon.
pub fn spelling_at(word: &str) -> Option<(&'static str, &'static str)> {
    if word.as_bytes().get(1).is_none_or(u8::is_ascii_digit) {
        return None;
    }
    SPELLINGS
        .into_iter()
        .find(|(spelling, _)| match word.get(..spelling.len()) {
            Some(start) if spelling.starts_with(':') => start == *spelling,
            Some(start) => start.eq_ignore_ascii_case(spelling),
            None => false,
        })
}

/// The moves of a word such as `c3b4:pd2`. A cell ends with its digits, and what is no move is
/// given whole.
pub fn split_moves(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match (spelling_at(word), text::read_square(word)) {
            (Some((spelling, _)), _) => spelling.len(),
            (_, Some((_, rest))) => word.len() - rest.len(),
            _ => word.len(),
        };
        let (first, rest) = word.split_at(length);
        word = rest;
        Some(first).filter(|first| !first.is_empty())
    })
}

/// Whether the first word of `text`, after any move number, has the form of one or more moves.
pub fn starts_with_move(text: &str) -> bool {
    let is_cell = |word| text::read_square(word).is_some_and(|((_, column), _)| column < MAX_SIDE);
    let is_move = |word| is_cell(word) || spelling_at(word).is_some();
    text::moves(text)
        .next()
        .is_some_and(|first| split_moves(first).all(is_move))
}
