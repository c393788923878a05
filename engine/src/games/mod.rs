//! The games. Each folder has a game's rules, its notation, what it adds to a method, and its report.

pub mod bridge;
pub(crate) mod chomp;
pub(crate) mod domineering;
pub(crate) mod graph;
pub mod heaps;
pub mod hex;
pub mod hive;
mod own;
pub mod pawns;
pub(crate) mod poset;
pub(crate) mod positional;
mod sides;
pub mod slide;
mod squares;
mod subsets;

/// The suffix of a game's name for this variant.
fn misere_suffix(misere: bool) -> &'static str {
    if misere { "+misere" } else { "" }
}
