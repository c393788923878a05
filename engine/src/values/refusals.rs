//! Why the games that supply no values have none.

use crate::{Error, partizan::no_value};

const BY_GOAL: &str = "values add up only when the last player to move wins";

/// What keeps each of the standard families out of sums.
const REASONS: &[(&[&str], &str)] = &[
    (&["hex"], "it is decided by joining two sides"),
    (
        &["mnk", "positional", "connect4"],
        "it is decided by completing a line or a set",
    ),
    (
        &["pawns"],
        "it is scored, with reaching the far rank worth more than the last move",
    ),
    (&["bridge"], "it is scored in tricks"),
    (
        &["hive"],
        "it is loopy, since play can go on for ever, and is decided by surrounding a queen",
    ),
    (&["slide"], "it is a puzzle for one player"),
];

/// The refusal of a family that is known to have no values.
pub fn of_family(family: &str) -> Option<Error> {
    let (_, reason) = REASONS.iter().find(|(names, _)| names.contains(&family))?;
    Some(no_value(family, &format!("{reason}; {BY_GOAL}")))
}

/// The refusal of any game that supplies no values.
pub fn of_game(family: &str, name: &str) -> Error {
    of_family(family).unwrap_or_else(|| no_value(name, "its rules supply no valuation"))
}
