//! What a lookup returns. It serialises to the JSON of an answer.

use serde::Serialize;

use crate::{
    methods::search::Work,
    rules::{Interruption, Outcome, Verdict},
};

/// How much a lookup should tell. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// The position's result.
    Result,
    /// Every move's result.
    Moves,
    /// A best line to the end.
    Line,
}

/// Where an answer came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// A solved table, an opening book or kept proofs. The last two may leave some moves unknown.
    Table,
    /// A proof by search, which may have read tables at its leaves.
    Search,
    /// A published theorem, with no table and no search.
    Theory,
}

/// The result of a position, for the player to move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The game's full name.
    pub game: String,
    /// The position, as it can be typed back in.
    pub position: String,
    /// The player to move.
    pub to_move: &'static str,
    /// The result.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The position's Grundy value, where it has one that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grundy: Option<u64>,
    /// The game's own fields, such as the tricks already taken.
    #[serde(flatten)]
    pub facts: serde_json::Map<String, serde_json::Value>,
    /// Where the result came from.
    pub basis: Basis,
    /// The moves, best first; equal moves are in the game's own order. A search may give only a
    /// best one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveAnswer>>,
    /// Whether `moves` has every move.
    pub moves_complete: bool,
    /// Whether the position has too many moves to list, so that `moves` has only some best ones.
    #[serde(skip)]
    pub crowded: bool,
    /// Best play by both sides, to the end of the game or until a position comes round again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_line: Option<Vec<String>>,
    /// What a search did to find the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
    /// Why a search ended before it had all that was asked for.
    #[serde(skip)]
    pub stopped: Option<Interruption>,
}

/// The result of a move, for the player who makes it, and counting that move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MoveAnswer {
    /// The move, as it can be typed back in.
    #[serde(rename = "move")]
    pub name: String,
    /// Its result.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The Grundy value of the position that it leaves, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grundy: Option<u64>,
}

impl MoveAnswer {
    #[inline]
    pub(super) fn new(name: String, verdict: Verdict) -> MoveAnswer {
        MoveAnswer {
            name,
            verdict,
            grundy: None,
        }
    }
}

impl Answer {
    /// Whether a search ran to its end and still left the result, or a move's, unknown, because it
    /// lies past the depth.
    pub fn is_unsettled(&self) -> bool {
        let is_unknown = |verdict: Verdict| verdict.outcome == Outcome::Unknown;
        let has_unknown_move = self.moves.iter().flatten().any(|mv| is_unknown(mv.verdict));
        self.basis == Basis::Search
            && self.stopped.is_none()
            && (is_unknown(self.verdict) || has_unknown_move)
    }

    /// The moves that are as good as any.
    pub fn best_moves(&self) -> impl Iterator<Item = &str> {
        self.moves
            .iter()
            .flatten()
            .take_while(|mv| mv.verdict == self.verdict)
            .map(|mv| mv.name.as_str())
    }

    /// The moves that win.
    pub fn winning_moves(&self) -> impl Iterator<Item = &str> {
        self.moves
            .iter()
            .flatten()
            .filter(|mv| mv.verdict.outcome == Outcome::Win)
            .map(|mv| mv.name.as_str())
    }
}
