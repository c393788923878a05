//! Checks a table of values against the rules the plain way, with a look at every move. It takes no solver's shortcut.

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
    reader::ValueReader,
    rules::{Heaps, Position, Rule, pair_moves},
};

/// An audit looks at about this many moves at most, which takes some seconds. Past that it samples.
const MOST_WORK: f64 = 1.5e10;
/// What a place costs besides its moves, and what a move of a pair costs, in moves of a single heap.
const PLACE_WORK: f64 = 1000.0;
const PAIR_WORK: f64 = 3.0;
/// Places that one thread takes at a time.
const BATCH: usize = 64;

impl ValueReader {
    fn position_in(&self, place: u64) -> Position {
        if self.game.is_pair() {
            Position::new(Grid::cell(place))
        } else {
            Position::new([place])
        }
    }

    /// The places that the moves from this one lead to, where no move splits a heap.
    fn followers(&self, place: u64) -> Vec<u64> {
        match &self.game.rule {
            Rule::Breaking(code) => code.unsplit(place).collect(),
            Rule::Pair(leaps) => pair_moves(leaps, Grid::cell(place))
                .map(|[x, y]| Grid::index(x, y))
                .collect(),
            Rule::Nim => (0..place).collect(),
        }
    }

    fn check_place(&self, place: u64, values: &[u16]) -> Result<()> {
        let (misere, value) = (self.game.misere, |place: u64| values[place as usize]);
        let wrong = |what: &str, stored: u32, expected: u32| {
            let at = self.game.show(&self.position_in(place));
            Err(self.table.damaged(format!(
                "it has {what} {stored} for '{at}', where the rules give {expected}"
            )))
        };
        let followers = self.followers(place);
        let expected = match self.game.code().filter(|code| code.splits()) {
            Some(code) => mex(code
                .moves(place, u64::MAX)
                .map(|[smaller, larger]| value(smaller) ^ value(larger))),
            None if misere => {
                u32::from(followers.is_empty() || followers.iter().any(|&next| value(next) == 0))
            }
            None => mex(followers.iter().map(|&next| value(next))),
        };
        if expected != u32::from(value(place)) {
            return wrong("the value", value(place).into(), expected);
        }
        let Some(plies) = &self.plies else {
            return Ok(());
        };
        let worth = |&next: &u64| {
            Ok(
                Value::after(Heaps::result(value(next) != 0).margin, plies.get(next)?)
                    .before(0, false),
            )
        };
        let best = followers
            .iter()
            .map(worth)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .max();
        match (
            plies.get(place)?,
            best.and_then(|best| best.plies).unwrap_or(0),
        ) {
            (stored, expected) if stored != expected => wrong("the distance", stored, expected),
            _ => Ok(()),
        }
    }

    pub fn check_values(&self, job: &Job) -> Result<Audit> {
        // A period is proved again, by checking as many of its repeats as the theorem asks for.
        let evidence = self
            .period
            .zip(self.game.code())
            .and_then(|(period, code)| period.evidence(code));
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
        let weight = if self.game.is_pair() { PAIR_WORK } else { 1.0 }
            * if self.plies.is_some() { 4.0 } else { 1.0 };
        let (places, affordable) = (
            places as usize,
            (MOST_WORK / (PLACE_WORK + moves * weight)).ceil() as usize,
        );
        let sample = (places > affordable).then(|| {
            // A sample that is not exhaustive need not be as dear.
            rand::seq::index::sample(
                &mut ChaCha8Rng::seed_from_u64(0),
                places,
                affordable.div_ceil(8),
            )
            .into_vec()
        });
        let (count, done) = (
            sample.as_ref().map_or(places, Vec::len),
            AtomicUsize::new(0),
        );
        job.each(count.div_ceil(BATCH), &|batch| {
            job.check_stopped()?;
            job.progress().advance(
                "checking values",
                done.fetch_add(BATCH, Ordering::Relaxed) as f64 / count as f64,
            );
            let place =
                |number: usize| sample.as_ref().map_or(number, |sample| sample[number]) as u64;
            (batch * BATCH..count)
                .take(BATCH)
                .try_for_each(|number| self.check_place(place(number), &values))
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
