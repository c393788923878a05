//! What a search has found of one question, kept from one attempt to the next.

use crate::{
    methods::{
        search::{Controls, Proofs},
        step_values,
    },
    rules::{Error, Notation, Result, Value},
};

/// The positions that the moves leave are made in batches of about this much memory.
const BATCH_BYTES: usize = 1 << 20;
/// What is held with each of those positions.
const STEP_BYTES: usize = 64;

pub struct Found<G: Notation> {
    pub best: Option<(Value, G::Move)>,
    pub line: Option<Vec<G::Move>>,
    /// The worth of each move that was asked about.
    pub worths: Vec<Option<Value>>,
    /// The search was not stopped, so what it lacks is out of its reach.
    pub ended: bool,
}

impl<G: Notation> Found<G> {
    /// Nothing yet, of a position and so many of its moves.
    pub fn new(moves: usize) -> Found<G> {
        Found {
            best: None,
            line: None,
            worths: vec![None; moves],
            ended: false,
        }
    }

    /// Proves what is still missing of the position, of `moves` and, if asked, of a line. Says whether that is all.
    pub fn complete(
        &mut self,
        (game, at): (&G, &G::Position),
        (moves, line): (&[G::Move], bool),
        proofs: &dyn Proofs<G>,
        controls: &Controls<G::Position>,
    ) -> Result<bool> {
        let distances = proofs.abilities().distances;
        if self.best.is_none() {
            self.best = proofs
                .prove(at, controls)?
                .map(|(value, mv)| (value.keeping(distances), mv));
        }
        if let (Some(best), None, true) = (self.best, &self.line, line) {
            self.line = proofs.best_line(at, best, controls)?;
        }
        // Some moves may be settled within a depth that does not settle the position.
        if self.best.is_some() || controls.depth.is_some() {
            self.value_moves((game, at), moves, proofs, controls)?;
        }
        if self.contradicts_itself() {
            return Err(Error::Failed(format!(
                "the search's result for '{}' is not its best move's",
                game.show(at)
            )));
        }
        Ok(self.best.is_some() && self.line.is_some() == line && !self.worths.contains(&None))
    }

    /// Proves the worth of each move that lacks one, until it is told to stop.
    fn value_moves(
        &mut self,
        (game, at): (&G, &G::Position),
        moves: &[G::Move],
        proofs: &dyn Proofs<G>,
        controls: &Controls<G::Position>,
    ) -> Result<()> {
        let distances = proofs.abilities().distances;
        let open: Vec<_> = (0..moves.len())
            .filter(|&place| self.worths[place].is_none())
            .collect();
        let bytes = STEP_BYTES + size_of::<G::Position>() + game.heap_bytes(at);
        for (count, batch) in open.chunks(BATCH_BYTES.div_ceil(bytes)).enumerate() {
            if count > 0 && (controls.stop)() {
                break;
            }
            let steps = batch.iter().map(|&place| game.play(at, moves[place]));
            let worths = step_values(game, steps, |next| {
                match controls.depth.map(|plies| plies - 1) {
                    Some(0) => Ok(vec![None; next.len()]),
                    depth => proofs.values(next, &Controls { depth, ..*controls }),
                }
            })?;
            for (&place, worth) in batch.iter().zip(worths) {
                self.worths[place] = worth.map(|worth| worth.keeping(distances));
            }
        }
        Ok(())
    }

    fn contradicts_itself(&self) -> bool {
        let (Some((value, _)), Some(most)) = (self.best, self.worths.iter().flatten().max()) else {
            return false;
        };
        let measured = value.plies.is_some() && most.plies.is_some();
        !self.worths.contains(&None)
            && (most.margin != value.margin || (measured && most.plies != value.plies))
    }
}

/// The names of a line's moves.
pub fn show_line<G: Notation>(game: &G, from: &G::Position, line: Vec<G::Move>) -> Vec<String> {
    let mut at = from.clone();
    let show = |mv| {
        let name = game.show_move(&at, mv);
        at = game.play(&at, mv).next;
        name
    };
    line.into_iter().map(show).collect()
}
