//! The game that a name such as `hive:QAAG+queen-first` asks for.

use foregone_core::{
    entry::Request,
    rules::{Error, Result, text},
};

use super::rules::Hive;

/// The variant in which the queen may be a player's first piece.
pub const QUEEN_FIRST: &str = "queen-first";
/// The variant with no draw by repetition.
pub const NO_REPETITION: &str = "no-repetition";

/// The game with the pieces and the variants of a request.
pub fn game(request: &Request) -> Result<Hive> {
    let mut queen_first = false;
    let mut repetition = true;
    for variant in request
        .variant
        .iter()
        .flat_map(|variants| variants.split('+'))
    {
        match variant.trim().to_ascii_lowercase().as_str() {
            QUEEN_FIRST => queen_first = true,
            NO_REPETITION => repetition = false,
            _ => {
                let variant = text::quote(variant);
                return Err(Error::Input(format!(
                    "hive has no variant {variant}; it has +{QUEEN_FIRST} and +{NO_REPETITION}"
                )));
            }
        }
    }
    Ok(Hive::new(request.size, repetition)?.with_queen_first(queen_first))
}
