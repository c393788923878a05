//! What follows from results that searches have kept: a position's key, its moves and its line.
//!
//! Only the values of positions are kept. A move is known if the position that it leaves is, so
//! nothing has to be translated between a position and its twins.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    answer::{Answer, MoveAnswer},
    dynamic::{DynProver, DynRules, Known, Moves, Position, PositionRef},
};
use crate::rules::{Error, Result, Step, Value, Verdict, text};

/// A position's moves are not looked up if that would take about this many bytes of text.
const MOST_MOVE_BYTES: usize = 4 << 20;

/// A position's text, whatever moves led to it.
pub fn set_up(rules: &dyn DynRules, at: PositionRef) -> String {
    let bare = rules.show_without_history(at);
    bare.unwrap_or_else(|| rules.show(at))
}

/// The texts of a position and of its twins, in order. A position whose history can change its value
/// stands alone, with that history.
pub fn texts(rules: &dyn DynRules, at: PositionRef) -> Vec<String> {
    if rules.depends_on_history(at) {
        return vec![rules.show(at)];
    }
    let show = |at| set_up(rules, at);
    let twins = rules.twins(at);
    let mut texts = vec![show(at)];
    texts.extend((0..twins.count()).map(|index| show(twins.at(index))));
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// The text under which a position and its twins are kept.
pub fn key(rules: &dyn DynRules, at: PositionRef) -> String {
    texts(rules, at).swap_remove(0)
}

/// The position that is kept under this key.
pub fn position_of(rules: &dyn DynRules, key_text: &str) -> Result<Position> {
    match rules.read(key_text) {
        Ok(at) if key(rules, at.as_ref()) == key_text => Ok(at),
        _ => Err(Error::Failed(format!(
            "{} does not read back as the position that it was written for",
            text::quote(key_text)
        ))),
    }
}

/// The value of the position that a step leaves, given the step's worth to its maker.
pub fn value_after(step: &Step<Position>, worth: Value) -> Value {
    let later = worth.margin.saturating_sub(step.gain);
    Value {
        margin: if step.again {
            later
        } else {
            later.saturating_neg()
        },
        plies: worth.plies.map(|plies| plies.saturating_sub(1)),
        endless: worth.endless,
    }
}

/// Draws conclusions from what is known of a game's positions.
pub struct Recall<'a> {
    pub rules: &'a dyn DynRules,
    pub prover: &'a dyn DynProver,
    /// Whether values have distances. If so, one that lacks its distance counts as unknown.
    pub distances: bool,
    /// What is known of an unfinished position.
    pub known: &'a dyn Fn(PositionRef) -> Result<Option<Known>>,
}

/// A position's legal moves, with the worths that are known.
pub struct KnownMoves {
    pub moves: Moves,
    pub worths: Vec<Option<Value>>,
    /// The position's value, as it was given or as its moves prove it.
    pub value: Option<Value>,
    /// The index of a best move: if possible, one whose line is kept.
    pub best: Option<usize>,
}

/// The names and results of moves, best first and with the unknown ones last.
pub fn ranked(
    rules: &dyn DynRules,
    at: PositionRef,
    mut moves: Vec<(String, Option<Value>)>,
) -> Vec<MoveAnswer> {
    // A higher score is not always a better one, so the order is that of the values.
    moves.sort_by_key(|&(_, worth)| Reverse(worth));
    let answer = |(name, worth)| MoveAnswer::new(name, verdict(rules, at, worth));
    moves.into_iter().map(answer).collect()
}

pub fn verdict(rules: &dyn DynRules, at: PositionRef, value: Option<Value>) -> Verdict {
    value.map_or(Verdict::UNKNOWN, |value| rules.verdict(at, value))
}

impl KnownMoves {
    /// Puts the moves in an answer.
    pub fn add_to(&self, answer: &mut Answer, rules: &dyn DynRules, at: PositionRef) {
        let named = |(index, &worth)| (rules.show_move(at, &self.moves, index), worth);
        let moves = self.worths.iter().enumerate().map(named).collect();
        answer.moves = Some(ranked(rules, at, moves));
        answer.moves_complete = !self.worths.contains(&None);
    }

    /// Whether a move is better than the position's value, or all are known and worse.
    pub fn contradict(&self) -> bool {
        let most = self.worths.iter().copied().max().flatten();
        let are_all_known = !self.worths.is_empty() && !self.worths.contains(&None);
        self.value.is_some() && (most > self.value || (are_all_known && most != self.value))
    }
}

impl Recall<'_> {
    /// What is known of any position.
    pub fn position(&self, at: PositionRef) -> Result<Option<Known>> {
        if let Some(end) = self.rules.end(at) {
            return Ok(Some(Known {
                value: end.keeping(self.distances),
                has_line: true,
            }));
        }
        let Some(mut known) = (self.known)(at)? else {
            return Ok(None);
        };
        known.value = known.value.keeping(self.distances);
        let lacks_distance = self.distances && known.value.plies.is_none() && !known.value.endless;
        Ok(Some(known).filter(|_| !lacks_distance))
    }

    /// The moves of a position with this value, or `None` if there are too many to look up.
    pub fn moves(&self, at: PositionRef, value: Option<Value>) -> Result<Option<KnownMoves>> {
        let rules = self.rules;
        let is_wide =
            || rules.count_moves(at).saturating_mul(rules.show(at).len()) > MOST_MOVE_BYTES;
        if rules.is_crowded(at) || (rules.end(at).is_none() && is_wide()) {
            return Ok(None);
        }
        let moves = rules.legal_moves(at);
        let mut worths = Vec::with_capacity(moves.len());
        // For each move: whether its line is kept, and whether its position is.
        let mut merits = Vec::with_capacity(moves.len());
        for index in 0..moves.len() {
            let step = rules.play(at, &moves, index);
            let next = self.position(step.next.as_ref())?;
            worths.push(match next {
                Some(next) => Some(step.worth(next.value)),
                None => value.filter(|&value| self.is_worth_at_least(&step, value)),
            });
            merits.push(next.map(|next| next.has_line));
        }
        let value = value.or_else(|| self.value_by_moves(at, &worths));
        let best = (0..moves.len())
            .rev()
            .filter(|&index| value.is_some() && worths[index] == value)
            .max_by_key(|&index| merits[index]);
        Ok(Some(KnownMoves {
            moves,
            worths,
            value,
            best,
        }))
    }

    /// Whether the prover's bounds show that a step is worth at least this. No move is worth more
    /// than its position, so one that is worth at least that value is worth exactly that.
    fn is_worth_at_least(&self, step: &Step<Position>, value: Value) -> bool {
        if self.distances {
            return false;
        }
        let bounds = self.prover.bounds(step.next.as_ref());
        let worst = if step.again { bounds.low } else { bounds.high };
        step.worth(Value::of(worst)).margin >= value.margin
    }

    /// The best worth, if every move is known or none could be better.
    fn value_by_moves(&self, at: PositionRef, worths: &[Option<Value>]) -> Option<Value> {
        let most = worths.iter().copied().max()??;
        let is_best_possible = !self.distances && most.margin >= self.prover.bounds(at).high;
        (is_best_possible || !worths.contains(&None)).then_some(most)
    }

    /// The names of the moves of a best line, if one is known to the end of the game, or until a
    /// drawn position repeats.
    pub fn line(&self, first: PositionRef) -> Result<Option<Vec<String>>> {
        let rules = self.rules;
        let mut line = Vec::new();
        let mut seen = HashSet::new();
        let mut reached: Option<Position> = None;
        loop {
            let at = reached.as_ref().map_or(first, Position::as_ref);
            if rules.end(at).is_some() {
                return Ok(Some(line));
            }
            let Some(Known { value, .. }) = self.position(at)? else {
                return Ok(None);
            };
            if !seen.insert(rules.show(at)) {
                return Ok(value.endless.then_some(line));
            }
            let Some(KnownMoves {
                moves,
                best: Some(best),
                ..
            }) = self.moves(at, Some(value))?
            else {
                return Ok(None);
            };
            line.push(rules.show_move(at, &moves, best));
            reached = Some(rules.play(at, &moves, best).next);
        }
    }
}
