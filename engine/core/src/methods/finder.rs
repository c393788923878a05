//! Finding positions in a table that is too large to list, by the table's own structure.

use std::ops::RangeInclusive;

use crate::{
    job::Job,
    rules::{Game, Outcome, Result, Value},
};

/// What is asked of a position's value, and of its moves' values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pattern {
    /// The number of moves that have been made.
    pub plies: RangeInclusive<u32>,
    /// The outcome for the player to move.
    pub outcome: Option<Outcome>,
    /// The number of plies to the end.
    pub distance: Option<RangeInclusive<u32>>,
    /// The game is not over.
    pub unfinished: bool,
    /// Some move has a lower margin than the best.
    pub decisive: bool,
    /// There are several moves, and just one has the best [grade](Pattern::grade).
    pub only_move: bool,
    /// The grades with one player to move and with the other add up to less than 0.
    pub zugzwang: bool,
    /// Whether a grade is a margin, and not just its sign.
    pub by_score: bool,
}

impl Pattern {
    /// How good a value is, as far as the pattern tells values apart.
    #[inline]
    pub fn grade(&self, value: Value) -> i32 {
        if self.by_score {
            value.margin.into()
        } else {
            value.margin.signum().into()
        }
    }
}

/// Takes a position, and returns whether more are wanted.
pub type Visitor<'a, P> = dyn FnMut(P) -> Result<bool> + 'a;

/// A way to find positions without going through a [`Listing`](super::Listing). It suits a game in
/// which each move adds one piece.
pub trait Finder<G: Game> {
    /// The greatest distance that any position could have.
    fn most_plies(&self) -> u32;

    /// Visits every listed position that fits the pattern, once, in order of ply. It may visit a
    /// few that do not, since the caller tests each.
    fn find(&self, pattern: &Pattern, job: &Job, visit: &mut Visitor<G::Position>) -> Result<()>;
}
