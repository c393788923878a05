//! Lists or samples a table's positions, with their results.

use std::ops::RangeInclusive;

use super::{
    answer::{Answer, Detail},
    book::{Book, Source},
    dynamic::{DynListing, DynPopulation, PositionRef, Positions, Rendered},
    open_table::OpenTable,
};
use crate::{
    job::Job,
    methods::sample::SCAN_SLOTS,
    rules::{Advice, Error, Outcome, Result, Value, text},
};

/// The largest sample. It is held in memory, so that no position is drawn twice.
pub const MAX_SAMPLE: usize = 100_000_000;
/// Positions that one thread answers at a time.
const BATCH: usize = 1 << 11;
/// Moves that one thread answers at a time.
const BATCH_MOVES: u64 = 1 << 16;
/// About the memory that a sample takes for each position, besides the position itself.
const SAMPLE_ENTRY_BYTES: usize = 100;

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

impl Book {
    /// Answers the positions that pass `filter`, and returns how many did. `render` turns batches
    /// of answers into bytes on the job's threads, and `sink` gets those in an order that depends
    /// only on the table and the filter.
    pub fn export(
        &self,
        filter: &Filter,
        job: &Job,
        render: impl Fn(&[Answer]) -> Result<Vec<u8>> + Sync,
        mut sink: impl FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<u64> {
        export(self, filter, job, &render, &mut sink)
    }
}

/// Turns a batch of answers into bytes, on any thread.
type Render<'a> = dyn Fn(&[Answer]) -> Result<Vec<u8>> + Sync + 'a;
/// Takes those bytes, in order.
type Sink<'a> = dyn FnMut(Vec<u8>) -> Result<()> + 'a;

fn export(
    book: &Book,
    filter: &Filter,
    job: &Job,
    render: &Render,
    sink: &mut Sink,
) -> Result<u64> {
    book.ask_population(|open, population| {
        let export = Export {
            book,
            open,
            filter,
            job,
            render,
        };
        export.run(population, sink)
    })
}

struct Export<'a> {
    book: &'a Book,
    open: &'a OpenTable,
    filter: &'a Filter,
    job: &'a Job,
    render: &'a Render<'a>,
}

impl Export<'_> {
    fn run(&self, population: &dyn DynPopulation, sink: &mut Sink) -> Result<u64> {
        let filter = self.filter;
        let listing = population.listing(filter.plies.as_ref().unwrap_or(&(0..=u32::MAX)))?;
        let moves_each = if filter.moves || filter.decisive {
            listing.most_moves().max(1)
        } else {
            1
        };
        let largest_batch = BATCH_MOVES.div_ceil(moves_each) as usize;
        let mut count = 0;
        let mut emit = |rendered: Rendered| {
            self.open.table.check_unwritten()?;
            count += rendered.answers as u64;
            if rendered.answers > 0 {
                sink(rendered.bytes)?;
            }
            Ok(())
        };
        if let Some(wanted) = filter.sample {
            let chosen = self.draw_sample(&*listing, wanted)?;
            self.emit_sample(&*chosen, largest_batch.min(BATCH), &mut emit)?;
        } else {
            let render = |batch| self.render(&*self.keep_passing(batch)?);
            listing.scan(largest_batch.min(SCAN_SLOTS), self.job, &render, &mut emit)?;
        }
        if count == 0 {
            return Err(Error::Input(
                "no position of the table passes the filters".into(),
            ));
        }
        Ok(count)
    }

    fn draw_sample(&self, listing: &dyn DynListing, wanted: usize) -> Result<Box<dyn Positions>> {
        if wanted == 0 {
            return Err(Error::Input("a sample has at least one position".into()));
        }
        let bytes_each = self.book.rules().position_bytes() + SAMPLE_ENTRY_BYTES;
        if wanted > MAX_SAMPLE || (wanted * bytes_each) as u64 > self.job.memory() {
            return Err(Error::Refused(format!(
                "a sample must fit in memory, and have at most {} positions",
                text::grouped(MAX_SAMPLE)
            )));
        }
        let keep_passing = |batch| self.keep_passing(batch);
        listing.sample(&keep_passing, wanted, self.filter.seed, self.job)
    }

    /// Renders a sample in rounds of a few batches for each thread, which bounds the memory.
    fn emit_sample(
        &self,
        chosen: &dyn Positions,
        batch_size: usize,
        emit: &mut dyn FnMut(Rendered) -> Result<()>,
    ) -> Result<()> {
        let total = chosen.count();
        let round_size = 4 * batch_size * self.job.threads();
        for first in (0..total).step_by(round_size) {
            self.job.check_stopped()?;
            let fraction = first as f64 / total as f64;
            self.job.progress().advance("writing", fraction);
            let round: Vec<usize> = (first..total.min(first + round_size)).collect();
            let render = |batch: &[usize]| self.render(&*chosen.select(batch));
            for rendered in self.job.map(round.chunks(batch_size), render)? {
                emit(rendered)?;
            }
        }
        Ok(())
    }

    fn values(&self, positions: &dyn Positions) -> Result<Vec<Value>> {
        let stored = self.open.reader()?.values(positions)?;
        let mut values = Vec::with_capacity(stored.len());
        for (index, stored) in stored.into_iter().enumerate() {
            let Some(value) = self.book.rules().end(positions.at(index)).or(stored) else {
                let cause = "it lists a position that it has no value for";
                return Err(self.open.table.damaged(cause));
            };
            values.push(value.keeping(self.open.has_distances()));
        }
        Ok(values)
    }

    fn render(&self, positions: &dyn Positions) -> Result<Rendered> {
        let detail = if self.filter.moves {
            Detail::Moves
        } else {
            Detail::Result
        };
        let source = Source::Table(self.open);
        let mut answers = Vec::with_capacity(positions.count());
        for (index, value) in self.values(positions)?.into_iter().enumerate() {
            let at = positions.at(index);
            answers.push(self.book.answer_from(source, at, value, detail, None)?);
        }
        Ok(Rendered {
            answers: answers.len(),
            bytes: (self.render)(&answers)?,
        })
    }

    /// The positions that pass the filter. The tests that need no value come first.
    fn keep_passing(&self, mut positions: Box<dyn Positions>) -> Result<Box<dyn Positions>> {
        let filter = self.filter;
        if filter.plies.is_some() || filter.unfinished || filter.decisive {
            positions = retain(positions, |_, at| self.passes_by_rules(at))?;
        }
        if filter.outcome.is_some() || filter.decisive || filter.canonical {
            let values = self.values(&*positions)?;
            positions = retain(positions, |index, at| {
                self.passes_by_table(at, values[index])
            })?;
        }
        Ok(positions)
    }

    fn passes_by_rules(&self, at: PositionRef) -> Result<bool> {
        let rules = self.book.rules();
        if let Some(plies) = &self.filter.plies {
            let Some(ply) = rules.ply(at) else {
                let name = self.book.game().name();
                let error = Error::Input(format!("a position of {name} does not tell its ply"));
                return Err(error.advised(Advice::Omit(vec!["ply".into()])));
            };
            if !plies.contains(&ply) {
                return Ok(false);
            }
        }
        let must_be_unfinished = self.filter.unfinished || self.filter.decisive;
        Ok(!must_be_unfinished || rules.end(at).is_none())
    }

    fn passes_by_table(&self, at: PositionRef, value: Value) -> Result<bool> {
        let filter = self.filter;
        let has_outcome = |outcome| self.book.rules().verdict(at, value).outcome == outcome;
        Ok(filter.outcome.is_none_or(has_outcome)
            && (!filter.decisive || self.is_decisive(at, value)?)
            && (!filter.canonical || self.is_canonical(at)?))
    }

    /// Whether the worst move changes the outcome or the score.
    fn is_decisive(&self, at: PositionRef, value: Value) -> Result<bool> {
        let rules = self.book.rules();
        if rules.is_crowded(at) {
            let error = Error::Refused(format!(
                "finding decisive positions compares every move, and {} has too many to list",
                text::quote(&rules.show(at))
            ));
            return Err(error.advised(Advice::Omit(vec!["decisive".into()])));
        }
        let worst = self.open.rank(rules, at, value)?.order.pop();
        Ok(worst.is_some_and(|worst| worst.worth.keeping(false) != value.keeping(false)))
    }

    /// Whether the table holds no symmetric twin whose text comes earlier in the alphabet.
    fn is_canonical(&self, at: PositionRef) -> Result<bool> {
        let rules = self.book.rules();
        let text = rules.show(at);
        let earlier = retain(rules.twins(at), |_, twin| Ok(rules.show(twin) < text))?;
        let values = self.open.reader()?.values(&*earlier)?;
        Ok(values.iter().all(Option::is_none))
    }
}

/// The positions that pass a test, which is given each with its index.
fn retain(
    positions: Box<dyn Positions>,
    passes: impl Fn(usize, PositionRef) -> Result<bool>,
) -> Result<Box<dyn Positions>> {
    let mut passed = Vec::new();
    for index in 0..positions.count() {
        if passes(index, positions.at(index))? {
            passed.push(index);
        }
    }
    if passed.len() == positions.count() {
        Ok(positions)
    } else {
        Ok(positions.select(&passed))
    }
}
