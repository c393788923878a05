//! The games. Each folder has a game's rules, its notation, what it adds to a method, and its report.
//!
//! Those with their own types here can be asked without text. Every game can be had from a [`Catalog`](crate::Catalog).

pub mod bridge;
pub(crate) mod chomp;
pub(crate) mod domineering;
pub(crate) mod graph;
pub(crate) mod heaps;
pub mod hex;
pub mod hive;
mod own;
mod pasted;
pub mod pawns;
pub(crate) mod poset;
pub(crate) mod positional;
mod sides;
pub(crate) mod slide;
mod squares;
mod subsets;

/// The suffix of a game's name for this variant.
fn misere_suffix(misere: bool) -> &'static str {
    if misere { "+misere" } else { "" }
}
