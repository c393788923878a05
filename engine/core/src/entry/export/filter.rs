//! Which positions are wanted.

use std::ops::RangeInclusive;

use super::folds::Folds;
use crate::rules::Outcome;

/// Which of a table's population to export. The default is all of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only this many, distinct and uniform over those that pass.
    pub sample: Option<usize>,
    /// The same seed gives the same sample, on any number of threads.
    pub seed: u64,
    /// Draw the sample equally from each ply, and uniformly within each. A ply that has fewer
    /// positions than its share gives them all, and the others make up the number.
    pub per_ply: bool,
    /// Only positions that play can reach from the start, or from the position that the table was
    /// built from. In a game with no start, that is all of them.
    pub reachable: bool,
    /// Only positions in these folds.
    pub folds: Option<Folds>,
    /// Only positions after this many moves.
    pub plies: Option<RangeInclusive<u32>>,
    /// Only games that are not over.
    pub unfinished: bool,
    /// Only this outcome.
    pub outcome: Option<Outcome>,
    /// Only positions where the choice of move changes the outcome or the score.
    pub decisive: bool,
    /// Only one of each set of symmetric twins.
    pub canonical: bool,
    /// Give each move's result too.
    pub moves: bool,
}
