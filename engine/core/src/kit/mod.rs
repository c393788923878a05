//! Pieces that several games share: boards of squares, sets as bits, the names of players, and games in text files.

pub mod game_file;
pub mod pasted;
pub mod sides;
pub mod squares;
pub mod subsets;

/// The suffix of a game's name for the misère variant, in which each result is reversed.
pub fn misere_suffix(misere: bool) -> &'static str {
    if misere { "+misere" } else { "" }
}
