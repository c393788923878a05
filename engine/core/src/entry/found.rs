//! What a search has found of one question, kept from one attempt to the next.

use super::{
    dynamic::{BestMove, DynControls, DynProofs, DynRules, Moves, PositionRef},
    known::KnownMoves,
};
use crate::rules::{Error, Result, Value};

/// The positions that the moves leave are made in batches of about this much memory.
const BATCH_BYTES: usize = 1 << 20;
/// The memory that is held with each of those positions.
const STEP_BYTES: usize = 64;

/// What is asked of an unfinished position, besides its value and a best move.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub rules: &'a dyn DynRules,
    pub at: PositionRef<'a>,
    /// The moves whose worths are wanted.
    pub moves: Option<&'a Moves>,
    pub wants_line: bool,
}

impl Question<'_> {
    fn move_count(&self) -> usize {
        self.moves.map_or(0, Moves::len)
    }

    /// The name under which a checkpoint lists the question while it is open.
    pub fn name(&self) -> String {
        let position = self.rules.show(self.at);
        match self.move_count() {
            0 => position,
            _ => position + ", every move",
        }
    }

    /// The same for the searches that play its proof out.
    pub fn name_of_line(&self) -> String {
        self.rules.show(self.at) + ", best line"
    }
}

pub struct Found {
    pub best: Option<BestMove>,
    pub line: Option<Moves>,
    /// The worth of each move that was asked about.
    pub worths: Vec<Option<Value>>,
    /// The search was not stopped, so whatever it lacks is out of its reach.
    pub ended: bool,
}

impl Found {
    pub fn new(question: &Question) -> Found {
        Found {
            best: None,
            line: None,
            worths: vec![None; question.move_count()],
            ended: false,
        }
    }

    /// Takes what was known before any search.
    pub fn learn(&mut self, question: &Question, known: &KnownMoves) {
        if question.moves.is_some() {
            self.worths.clone_from(&known.worths);
        }
        // A prover gives a line only from a move that it has just proved.
        if !question.wants_line {
            self.best = known.value.zip(known.best).map(|(value, index)| BestMove {
                value,
                mv: question.rules.only_move(&known.moves, index),
            });
        }
    }

    /// Whether nothing is missing.
    pub fn is_complete(&self, question: &Question) -> bool {
        let has_line = self.line.is_some() == question.wants_line;
        self.best.is_some() && has_line && !self.worths.contains(&None)
    }

    /// Proves what is still missing, until it is told to stop. Returns whether nothing is missing.
    pub fn complete(
        &mut self,
        question: &Question,
        proofs: &dyn DynProofs,
        controls: &DynControls,
    ) -> Result<bool> {
        if self.best.is_none()
            && let Some(mut best) = proofs.prove(question.at, controls)?
        {
            best.value = best.value.keeping(proofs.abilities().distances);
            self.best = Some(best);
        }
        if let Some(best) = &self.best
            && question.wants_line
            && self.line.is_none()
        {
            self.line = proofs.best_line(question.at, best, controls)?;
        }
        // Some moves may be settled within a depth that does not settle the position.
        if self.best.is_some() || controls.depth.is_some() {
            self.prove_moves(question, proofs, controls)?;
        }
        if self.contradicts_itself() {
            return Err(Error::Failed(format!(
                "the search's result for '{}' is not its best move's",
                question.rules.show(question.at)
            )));
        }
        Ok(self.is_complete(question))
    }

    /// Proves the worth of each move that lacks one, until it is told to stop.
    fn prove_moves(
        &mut self,
        question: &Question,
        proofs: &dyn DynProofs,
        controls: &DynControls,
    ) -> Result<()> {
        let Question { rules, at, .. } = *question;
        let Some(moves) = question.moves else {
            return Ok(());
        };
        let distances = proofs.abilities().distances;
        let after_move = DynControls {
            depth: controls.depth.map(|plies| plies - 1),
            ..*controls
        };
        let unproved: Vec<_> = (0..moves.len())
            .filter(|&index| self.worths[index].is_none())
            .collect();
        let step_bytes = STEP_BYTES + rules.position_bytes() + rules.heap_bytes(at);
        let batches = unproved.chunks(BATCH_BYTES.div_ceil(step_bytes));
        for (number, batch) in batches.enumerate() {
            if number > 0 && (controls.stop)() {
                break;
            }
            let worths = proofs.move_values(at, moves, batch, &after_move)?;
            for (&index, worth) in batch.iter().zip(worths) {
                self.worths[index] = worth.map(|worth| worth.keeping(distances));
            }
        }
        Ok(())
    }

    /// Whether every move has its worth, and the best of them is not the position's value.
    fn contradicts_itself(&self) -> bool {
        let Some(BestMove { value, .. }) = self.best else {
            return false;
        };
        let Some(most) = self.worths.iter().flatten().max() else {
            return false;
        };
        let have_distances = value.plies.is_some() && most.plies.is_some();
        let differ = most.margin != value.margin || (have_distances && most.plies != value.plies);
        differ && !self.worths.contains(&None)
    }
}
