//! Checks a table of values against the rules, by trying every move. It uses none of the solver's
//! shortcuts.

use std::sync::atomic::{AtomicUsize, Ordering};

use foregone_core::{
    job::Job,
    methods::{
        Audit,
        grundy::{Grid, mex},
    },
    rules::{Notation, Result, Value},
};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{
    rules::{Heaps, Position, Rule, pair_moves},
    value_table::ValueTable,
};

/// An audit looks at about this many moves at most, which takes some seconds. Past that it samples.
const MOST_WORK: f64 = 1.5e10;
/// What a place costs besides its moves, and what a move of a pair costs, in moves of a single
/// heap.
const PLACE_WORK: f64 = 1000.0;
const PAIR_WORK: f64 = 3.0;
/// Places that one thread takes at a time.
const BATCH: usize = 64;

impl ValueTable {
    fn position_in(&self, place: u64) -> Position {
        if self.game.is_pair() {
            Position::new(Grid::cell(place))
        } else {
            Position::new([place])
        }
    }

    /// The places that the moves from this one lead to, where no move splits a heap.
    fn successors(&self, place: u64) -> Vec<u64> {
        match &self.game.rule {
            Rule::Breaking(code) => code.unsplit(place).collect(),
            Rule::Pair(leaps) => pair_moves(leaps, Grid::cell(place))
                .map(|[x, y]| Grid::index(x, y))
                .collect(),
            Rule::Nim => (0..place).collect(),
        }
    }

    fn check_place(&self, place: u64, values: &[u16]) -> Result<()> {
        let misere = self.game.misere;
        let value = |place: u64| values[place as usize];
        let wrong = |what: &str, stored: u32, expected: u32| {
            let at = self.game.show(&self.position_in(place));
            Err(self.table.damaged(format!(
                "it has {what} {stored} for '{at}', where the rules give {expected}"
            )))
        };
        let successors = self.successors(place);
        let expected = match self.game.code().filter(|code| code.splits()) {
            Some(code) => mex(code
                .moves(place, u64::MAX)
                .map(|[smaller, larger]| value(smaller) ^ value(larger))),
            None if misere => {
                u32::from(successors.is_empty() || successors.iter().any(|&next| value(next) == 0))
            }
            None => mex(successors.iter().map(|&next| value(next))),
        };
        if expected != u32::from(value(place)) {
            return wrong("the value", value(place).into(), expected);
        }
        let Some(plies) = &self.plies else {
            return Ok(());
        };
        let mut best = None;
        for &next in &successors {
            let margin = Heaps::result(value(next) != 0).margin;
            let worth = Value::after(margin, plies.get(next)?).before(0, false);
            best = best.max(Some(worth));
        }
        let stored = plies.get(place)?;
        let expected = best.and_then(|best| best.plies).unwrap_or(0);
        if stored != expected {
            return wrong("the distance", stored, expected);
        }
        Ok(())
    }

    pub fn check_values(&self, job: &Job) -> Result<Audit> {
        // A period is proved again, by checking as many of its repeats as the theorem asks for.
        let evidence = self.period_evidence();
        let places = self
            .plies
            .as_ref()
            .map_or(evidence.unwrap_or(self.values.len()), |plies| plies.len());
        if 2 * places > job.usable_memory() {
            return Err(job.out_of_memory("the values to be checked"));
        }
        let mut values = Vec::with_capacity(places as usize);
        for place in 0..places {
            job.check_stopped()?;
            values.push(self.value_in(place)?.unwrap_or(0) as u16);
        }
        let moves = self.game.count_moves(&self.position_in(places / 2).heaps) as f64;
        let mut weight = if self.game.is_pair() { PAIR_WORK } else { 1.0 };
        if self.plies.is_some() {
            weight *= 4.0;
        }
        let places = places as usize;
        let affordable = (MOST_WORK / (PLACE_WORK + moves * weight)).ceil() as usize;
        let sample = (places > affordable).then(|| {
            // A check that cannot be exhaustive anyway gets an eighth of the time.
            rand::seq::index::sample(
                &mut ChaCha8Rng::seed_from_u64(0),
                places,
                affordable.div_ceil(8),
            )
            .into_vec()
        });
        let count = sample.as_ref().map_or(places, Vec::len);
        let done = AtomicUsize::new(0);
        job.each(count.div_ceil(BATCH), &|batch| {
            job.check_stopped()?;
            job.progress().advance(
                "checking values",
                done.fetch_add(BATCH, Ordering::Relaxed) as f64 / count as f64,
            );
            for number in (batch * BATCH..count).take(BATCH) {
                let place = sample.as_ref().map_or(number, |sample| sample[number]);
                self.check_place(place as u64, &values)?;
            }
            Ok(())
        })?;
        Ok(match (sample, evidence) {
            (Some(_), _) => Audit::sampled(
                count as u64,
                "each one's value follows from those of all its moves".into(),
            ),
            (_, Some(_)) => Audit::exhaustive(
                "every value follows from those of its moves, as far as proves the period",
            ),
            _ => Audit::exhaustive("every value follows from those of its moves"),
        })
    }
}
