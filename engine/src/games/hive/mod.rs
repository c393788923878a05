//! Hive: pieces are placed and moved on an endless grid of hexagons, to surround the other side's queen.

mod advice;
mod atlas;
mod bits;
mod board;
mod frame;
mod keys;
mod move_string;
mod moves;
mod notation;
mod picture;
mod pieces;
mod repetition;
mod report;
mod rules;
mod search;
mod set_up;
mod siege;
mod tables;

pub use board::Move;
pub use rules::{Hive, MAX_MOVES, Position};

use crate::{
    entry::{AnyGame, Entry, Family, Request},
    rules::{Notation, Result},
};

/// The catalog's line for Hive.
pub const FAMILY: Family = Family::new(
    "hive",
    "Surround the other queen; a position is a UHP GameString. hive, hive:QAAG (only those pieces a side), \
     hive+no-repetition.",
    ["hive:QA", "wA1 bA1 wA1- wQ /wA1"],
    open,
)
.with_position_report(report::report);

fn game(request: &Request) -> Result<Hive> {
    Hive::new(request.size, !request.has_variant(Some("no-repetition"))?)
}

fn open(request: &Request) -> Result<AnyGame> {
    Ok(game(request)?.entry().erase())
}

impl Hive {
    /// The game with its methods.
    pub fn entry(self) -> Entry<Self> {
        let smaller = self.smaller().map(|game| game.name());
        Entry::with_prover(self, search::HiveProver).with(tables::Tables).smaller(smaller)
    }
}
