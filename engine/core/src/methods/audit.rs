//! Checks a table's values against the rules, position by position. Each value must equal the worth
//! of the position's best move.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use num_bigint::BigUint;

use super::{Audit, Listing, Reader, sample::Draws, step_values};
use crate::{
    job::Job,
    rules::{Notation, Result, Value},
    table::Table,
};

/// How many random slots one thread checks at a time.
const SHARE_SLOTS: usize = 128;

/// Checks one table. A [`Reader`] uses it to implement [`Reader::audit`].
pub struct Auditor<'a, G: Notation> {
    /// The rules.
    pub game: &'a G,
    /// The reader whose values are checked.
    pub reader: &'a dyn Reader<G>,
    /// The file that is reported as damaged if a value is wrong.
    pub table: &'a Table,
}

impl<G: Notation> Auditor<'_, G> {
    /// Checks that the table holds each position, and that its value is what the rules make of the
    /// values one move on.
    pub fn check(&self, positions: &[G::Position]) -> Result<()> {
        let game = self.game;
        let distance = self.table.label().distance;
        let moves: Vec<_> = positions.iter().map(|at| game.legal_moves(at)).collect();
        let steps = positions
            .iter()
            .zip(&moves)
            .flat_map(|(at, moves)| moves.iter().map(|&mv| game.play(at, mv)));
        let all_worths = step_values(game, steps, |next| self.reader.values(next))?;
        let stored = self.reader.values(positions)?;

        let mut rest = &all_worths[..];
        for ((at, moves), stored) in positions.iter().zip(&moves).zip(stored) {
            let (worths, later) = rest.split_at(moves.len());
            rest = later;
            if worths.contains(&None) {
                let cause = format!("it lacks a position that follows '{}'", game.show(at));
                return Err(self.table.damaged(cause));
            }
            let best = worths.iter().flatten().max().copied();
            let expected = game.end(at).or(best).map(|value| value.keeping(distance));
            if stored.map(|value| value.keeping(distance)) != expected {
                return Err(self.table.damaged(format!(
                    "it has {} for '{}', where the rules give {}",
                    self.describe(at, stored),
                    game.show(at),
                    self.describe(at, expected)
                )));
            }
        }
        Ok(())
    }

    fn describe(&self, at: &G::Position, value: Option<Value>) -> String {
        match value {
            Some(value) => format!("'{}'", self.game.verdict(at, value)),
            None => "nothing".into(),
        }
    }

    /// Checks the whole table, in parallel. `batch` gives some positions for each number below
    /// `batches`, and together those must be all that the table holds.
    pub fn check_all(
        &self,
        batches: usize,
        job: &Job,
        batch: impl Fn(usize) -> Result<Vec<G::Position>> + Sync,
    ) -> Result<Audit> {
        check_batches(batches, job, &|number| self.check(&batch(number)?))
    }

    /// Checks `count` random positions of `listing`, and a line of play from some of them. Returns
    /// how many positions it checked.
    pub fn sample(&self, listing: &dyn Listing<G>, count: usize, job: &Job) -> Result<u64> {
        check_random_slots(listing.slots(), count, job, &|slots| {
            let mut positions = Vec::new();
            for slot in slots {
                positions.extend(listing.positions(slot, 1)?);
            }
            self.add_line_of_play(&mut positions, 2 * slots.len());
            self.check(&positions)?;
            Ok(positions.len() as u64)
        })
    }

    /// Plays on from the first position, and adds those that it meets until there are `most`. Play
    /// leads to kinds of position that a listing may lack, such as the middle of a trick.
    fn add_line_of_play(&self, positions: &mut Vec<G::Position>, most: usize) {
        let Some(mut at) = positions.first().cloned() else {
            return;
        };
        while positions.len() < most {
            let moves = self.game.legal_moves(&at);
            if moves.is_empty() {
                return;
            }
            at = self
                .game
                .play(&at, moves[positions.len() % moves.len()])
                .next;
            if self.game.end(&at).is_none() {
                positions.push(at.clone());
            }
        }
    }
}

/// Calls `check` with each number below `batches`, in parallel.
fn check_batches(
    batches: usize,
    job: &Job,
    check: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<Audit> {
    let started = AtomicUsize::new(0);
    job.each(batches, &|number| {
        job.check_stopped()?;
        let fraction = started.fetch_add(1, Relaxed) as f64 / batches as f64;
        job.progress().advance("checking values", fraction);
        check(number)
    })?;
    Ok(Audit::exhaustive(
        "every position's value is the best of its moves",
    ))
}

/// Draws `count` numbers below `slots`, calls `check` on shares of them in parallel, and adds up
/// what it returns.
fn check_random_slots(
    slots: BigUint,
    count: usize,
    job: &Job,
    check: &(dyn Fn(&[BigUint]) -> Result<u64> + Sync),
) -> Result<u64> {
    let drawn: Vec<BigUint> = Draws::new(slots, 0).take(count).collect();
    let shares: Vec<_> = drawn.chunks(SHARE_SLOTS).collect();
    let checked = AtomicU64::new(0);
    job.each(shares.len(), &|share| {
        job.check_stopped()?;
        checked.fetch_add(check(shares[share])?, Relaxed);
        Ok(())
    })?;
    Ok(checked.into_inner())
}
