//! Optional helpers for writing a game. None of them is particular to one game.
//!
//! | module | helps with |
//! |---|---|
//! | [`squares`] | A rectangular board: its size, its text and its picture. |
//! | [`subsets`] | Sets as bit masks, and their ranks in the combinatorial number system. |
//! | [`sides`] | The players' names, and games that are only won or lost. |
//! | [`pasted`] | Boards as people paste them, with frames, labels and spaces. |
//! | [`game_file`] | Games whose rules are lists of names in a text file. |

pub mod game_file;
pub mod pasted;
pub mod sides;
pub mod squares;
pub mod subsets;

/// The suffix of a game's name for the misère variant, in which each result is reversed.
pub fn misere_suffix(misere: bool) -> &'static str {
    if misere { "+misere" } else { "" }
}
