//! A result as it is shown to users.

use serde::Serialize;

use super::{Outcome, Value};

/// A value in the terms of its game. They are ordered by outcome, then score, then distance, for
/// listing; to choose a move, compare [`Value`]s, since a misère player wants a low score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Verdict {
    /// Who wins.
    pub outcome: Outcome,
    /// The mover's score, in a game that keeps one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<i32>,
    /// Plies to the end, where known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<u32>,
}

impl Verdict {
    /// The verdict of a search that was stopped before it finished.
    pub const UNKNOWN: Verdict = Verdict {
        outcome: Outcome::Unknown,
        score: None,
        distance: None,
    };

    /// The outcome and distance of `value`, with no score.
    #[inline]
    pub fn of(value: Value) -> Verdict {
        Verdict {
            outcome: value.outcome(),
            score: None,
            distance: value.plies,
        }
    }

    /// The same, with the margin as the score.
    #[inline]
    pub fn scored(value: Value) -> Verdict {
        Verdict {
            score: Some(value.margin.into()),
            ..Verdict::of(value)
        }
    }

    /// The sort key. The loser prefers a long game, and anyone else a short one.
    #[inline]
    fn preference(&self) -> (Outcome, Option<i32>, Option<i64>) {
        let sign = if self.outcome == Outcome::Loss { 1 } else { -1 };
        let distance = self.distance.map(|plies| i64::from(plies) * sign);
        (self.outcome, self.score, distance)
    }
}

impl Ord for Verdict {
    #[inline]
    fn cmp(&self, other: &Verdict) -> std::cmp::Ordering {
        self.preference().cmp(&other.preference())
    }
}

impl PartialOrd for Verdict {
    fn partial_cmp(&self, other: &Verdict) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.outcome)?;
        if let Some(score) = self.score {
            write!(f, ", score {score}")?;
        }
        if let Some(plies) = self.distance {
            write!(f, ", distance {plies}")?;
        }
        Ok(())
    }
}
