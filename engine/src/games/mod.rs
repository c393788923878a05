//! The games. Each folder has a game's rules, its notation, what it adds to a method, and its report.

pub mod bridge;
pub mod heaps;
pub mod hex;
pub mod pawns;
pub mod slide;
mod subsets;

/// The suffix of a game's name for this variant.
fn misere_suffix(misere: bool) -> &'static str {
    if misere { "+misere" } else { "" }
}
