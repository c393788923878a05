//! Checks a table's values against the rules, position by position: each must equal the best of its moves.

use std::sync::atomic::{AtomicUsize, Ordering};

use num_bigint::BigUint;
use serde::Serialize;

use super::{Listing, Reader, sample::Draws, step_values};
use crate::{
    job::Job,
    rules::{Notation, Result, Value},
    table::Table,
};

/// How far a table's values were checked against the rules. None was found wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Every value was checked.
    pub exhaustive: bool,
    /// How many random positions were checked, where not all were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<u64>,
    /// How it was done, in words.
    pub checked: String,
}

impl Audit {
    /// An audit of every value.
    pub fn exhaustive(checked: &str) -> Audit {
        Audit {
            exhaustive: true,
            sampled: None,
            checked: checked.into(),
        }
    }

    /// An audit that rests on so many random positions.
    pub fn sampled(positions: u64, checked: String) -> Audit {
        Audit {
            exhaustive: false,
            sampled: Some(positions),
            checked,
        }
    }
}

/// A table under audit.
pub struct Auditor<'a, G: Notation> {
    pub game: &'a G,
    pub reader: &'a dyn Reader<G>,
    pub table: &'a Table,
}

impl<G: Notation> Auditor<'_, G> {
    /// Checks that the table holds each position, and that its value is what the rules make of the next ones.
    pub fn check(&self, positions: &[G::Position]) -> Result<()> {
        let (game, distance) = (self.game, self.table.label().distance);
        let moves: Vec<_> = positions.iter().map(|at| game.legal_moves(at)).collect();
        let steps = positions
            .iter()
            .zip(&moves)
            .flat_map(|(at, moves)| moves.iter().map(|&mv| game.play(at, mv)));
        let mut worths = step_values(game, steps, |next| self.reader.values(next))?.into_iter();
        let stored = self.reader.values(positions)?;
        for ((at, moves), stored) in positions.iter().zip(&moves).zip(stored) {
            let options: Option<Vec<Value>> = worths.by_ref().take(moves.len()).collect();
            let Some(options) = options else {
                return Err(self.table.damaged(format!(
                    "it lacks a position that follows '{}'",
                    game.show(at)
                )));
            };
            let expected = game
                .end(at)
                .or(options.into_iter().max())
                .map(|value| value.keeping(distance));
            if stored.map(|value| value.keeping(distance)) != expected {
                let [stored, expected] = [stored, expected].map(|value| {
                    value.map_or("nothing".into(), |value| {
                        format!("'{}'", game.verdict(at, value))
                    })
                });
                let at = game.show(at);
                return Err(self.table.damaged(format!(
                    "it has {stored} for '{at}', where the rules give {expected}"
                )));
            }
        }
        Ok(())
    }

    /// Checks every batch of positions that `batch` gives for the numbers below `batches`: all that the table holds.
    pub fn check_all(
        &self,
        batches: usize,
        job: &Job,
        batch: impl Fn(usize) -> Result<Vec<G::Position>> + Sync,
    ) -> Result<Audit> {
        let done = AtomicUsize::new(0);
        let check = |number| {
            job.check_stopped()?;
            job.progress().advance(
                "checking values",
                done.fetch_add(1, Ordering::Relaxed) as f64 / batches as f64,
            );
            self.check(&batch(number)?)
        };
        job.each(batches, &check)?;
        Ok(Audit::exhaustive(
            "every position's value is the best of its moves",
        ))
    }

    /// Checks `count` random positions of `listing`, and a line of play from some of them. Returns how many it checked.
    pub fn sample(&self, listing: &dyn Listing<G>, count: usize, job: &Job) -> Result<u64> {
        let slots: Vec<BigUint> = Draws::new(listing.slots(), 0).take(count).collect();
        let share = |slots: &[BigUint]| {
            job.check_stopped()?;
            let mut positions = Vec::new();
            slots.iter().try_for_each(|slot| {
                listing
                    .positions(slot, 1)
                    .map(|found| positions.extend(found))
            })?;
            // Play leads to kinds of position that a listing may lack, such as the middle of a trick.
            let mut at = positions.first().cloned();
            while let Some(here) = at.filter(|_| positions.len() < 2 * slots.len()) {
                let moves = self.game.legal_moves(&here);
                at = moves
                    .get(positions.len() % moves.len().max(1))
                    .map(|&mv| self.game.play(&here, mv).next);
                positions.extend(at.clone().filter(|next| self.game.end(next).is_none()));
            }
            self.check(&positions).map(|()| positions.len() as u64)
        };
        Ok(job.map(slots.chunks(128), share)?.iter().sum())
    }
}
