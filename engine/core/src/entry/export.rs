//! Lists or samples a table's positions, with their results.

use std::ops::RangeInclusive;

use super::{
    Detail, Oracle,
    book::{Render, Sink},
    oracle::Volume,
};
use crate::{
    job::Job,
    methods::{Population, sample},
    rules::{
        Error, Notation, Outcome, Result, Value,
        text::{grouped, quote},
    },
};

/// The largest sample. It is held in memory, so that no position is drawn twice.
pub const MAX_SAMPLE: usize = 100_000_000;
/// Positions that one thread answers at a time.
const BATCH: usize = 1 << 11;
/// Moves that one thread answers at a time.
const BATCH_MOVES: u64 = 1 << 16;

/// Which of a table's population to export. The default is all of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only this many, distinct and uniform over those that pass.
    pub sample: Option<usize>,
    /// The same seed gives the same sample, on any number of threads.
    pub seed: u64,
    /// Only positions after this many moves.
    pub plies: Option<RangeInclusive<u32>>,
    /// Only games that are not over.
    pub unfinished: bool,
    /// Only this outcome.
    pub outcome: Option<Outcome>,
    /// Only positions where the choice of move changes the outcome or the score.
    pub decisive: bool,
    /// Only one of each set of symmetric twins.
    pub canonical: bool,
    /// Give each move's result too.
    pub moves: bool,
}

struct Export<'a, G: Notation> {
    oracle: &'a Oracle<G>,
    volume: &'a Volume<G>,
    filter: &'a Filter,
}

pub(super) fn run<G: Notation>(
    oracle: &Oracle<G>,
    volume: &Volume<G>,
    population: &dyn Population<G>,
    filter: &Filter,
    job: &Job,
    render: &Render,
    sink: &mut Sink,
) -> Result<u64> {
    let export = Export {
        oracle,
        volume,
        filter,
    };
    let listing = population.listing(filter.plies.as_ref().unwrap_or(&(0..=u32::MAX)))?;
    let moves = if filter.moves || filter.decisive {
        listing.most_moves().max(1)
    } else {
        1
    };
    let (mut count, most) = (0, BATCH_MOVES.div_ceil(moves) as usize);
    let mut emit = |(positions, bytes): (usize, Vec<u8>)| {
        volume.table.check_unwritten()?;
        count += positions as u64;
        if positions > 0 { sink(bytes) } else { Ok(()) }
    };
    match filter.sample {
        None => {
            let digest = |batch| export.rendered(&export.sieve(batch)?, render);
            sample::scan_by(&*listing, most.min(sample::SCAN_SLOTS), job, digest, emit)?;
        }
        Some(0) => return Err(Error::Input("a sample has at least one position".into())),
        Some(wanted)
            if wanted > MAX_SAMPLE
                || (wanted * (size_of::<G::Position>() + 100)) as u64 > job.memory() =>
        {
            let most = grouped(MAX_SAMPLE);
            return Err(Error::Refused(format!(
                "a sample must fit in memory, and have at most {most} positions"
            )));
        }
        Some(wanted) => {
            let chosen = sample::sample(
                &*listing,
                &|batch| export.sieve(batch),
                (wanted, filter.seed),
                job,
            )?;
            let batch = most.min(BATCH);
            let round = 4 * batch * job.threads();
            for (number, positions) in chosen.chunks(round).enumerate() {
                job.check_stopped()?;
                job.progress()
                    .advance("writing", (number * round) as f64 / chosen.len() as f64);
                job.map(positions.chunks(batch), |batch| {
                    export.rendered(batch, render)
                })?
                .into_iter()
                .try_for_each(&mut emit)?;
            }
        }
    }
    if count == 0 {
        Err(Error::Input(
            "no position of the table passes the filters".into(),
        ))
    } else {
        Ok(count)
    }
}

impl<G: Notation> Export<'_, G> {
    fn values(&self, positions: &[G::Position]) -> Result<Vec<Value>> {
        let (game, table) = (&self.oracle.game, &self.volume.table);
        let values = positions
            .iter()
            .zip(self.volume.reader(game)?.values(positions)?);
        let values = values
            .map(|(at, stored)| Some(game.end(at).or(stored)?.keeping(table.label().distance)));
        values
            .collect::<Option<_>>()
            .ok_or_else(|| table.damaged("it lists a position that it has no value for"))
    }

    fn rendered(&self, positions: &[G::Position], render: &Render) -> Result<(usize, Vec<u8>)> {
        let detail = if self.filter.moves {
            Detail::Moves
        } else {
            Detail::Result
        };
        let answer = |(at, value)| self.oracle.answer_from(self.volume, at, value, detail);
        let answers: Vec<_> = positions
            .iter()
            .zip(self.values(positions)?)
            .map(answer)
            .collect::<Result<_>>()?;
        Ok((answers.len(), render(&answers)?))
    }

    /// The positions that pass the filter.
    fn sieve(&self, mut positions: Vec<G::Position>) -> Result<Vec<G::Position>> {
        let (game, filter) = (&self.oracle.game, self.filter);
        if let Some(plies) = &filter.plies {
            if positions.iter().any(|at| game.insight().ply(at).is_none()) {
                return Err(Error::Input(format!(
                    "a position of {} does not tell its ply, so --ply cannot be used",
                    game.name()
                )));
            }
            positions.retain(|at| {
                game.insight()
                    .ply(at)
                    .is_some_and(|ply| plies.contains(&ply))
            });
        }
        if filter.unfinished || filter.decisive {
            positions.retain(|at| game.end(at).is_none());
        }
        if filter.outcome.is_none() && !filter.decisive && !filter.canonical {
            return Ok(positions);
        }
        let (values, mut passed) = (self.values(&positions)?, Vec::new());
        for (at, value) in positions.into_iter().zip(values) {
            if filter
                .outcome
                .is_none_or(|outcome| game.verdict(&at, value).outcome == outcome)
                && (!filter.decisive || self.is_decisive(&at, value)?)
                && (!filter.canonical || self.is_canonical(&at)?)
            {
                passed.push(at);
            }
        }
        Ok(passed)
    }

    fn is_decisive(&self, at: &G::Position, value: Value) -> Result<bool> {
        if self.oracle.game.insight().is_crowded(at) {
            let at = quote(&self.oracle.game.show(at));
            return Err(Error::Refused(format!(
                "--decisive compares every move, and {at} has too many to list"
            )));
        }
        let worst = self
            .volume
            .ranked_moves(&self.oracle.game, at, value)?
            .pop();
        Ok(worst.is_some_and(|(_, worst)| worst.keeping(false) != value.keeping(false)))
    }

    /// Whether no twin that the table holds is written before it in the alphabet.
    fn is_canonical(&self, at: &G::Position) -> Result<bool> {
        let (game, mut earlier) = (&self.oracle.game, Vec::new());
        let text = game.show(at);
        game.twins(at, |twin| {
            earlier.extend((game.show(&twin) < text).then_some(twin))
        });
        Ok(self
            .volume
            .reader(game)?
            .values(&earlier)?
            .iter()
            .all(Option::is_none))
    }
}
