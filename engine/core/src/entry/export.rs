//! Lists or samples a table's positions, with their results.

mod filter;
mod folds;
mod position;
mod reach;
mod sieve;
mod strata;

use super::{
    answer::{Answer, Detail},
    book::{Book, Source},
    dynamic::{DynListing, DynPopulation, Positions, Rendered},
    open_table::OpenTable,
};
use crate::{
    job::Job,
    methods::sample::SCAN_SLOTS,
    rules::{Advice, Error, Result, text},
};
use strata::Strata;

pub(super) use folds::{check_fold_count, fold_of};
pub(super) use sieve::Sieve;

pub use filter::Filter;
pub use folds::{Folds, MAX_FOLDS};

/// The largest sample. It is held in memory, so that no position is drawn twice.
pub const MAX_SAMPLE: usize = 100_000_000;
/// Positions that one thread answers at a time.
const BATCH: usize = 1 << 11;
/// Moves that one thread answers at a time.
const BATCH_MOVES: u64 = 1 << 16;
/// About the memory that a sample takes for each position, besides the position itself.
const SAMPLE_ENTRY_BYTES: usize = 100;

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

    /// The positions of the sample that a filter asks for.
    pub(super) fn draw_sample(&self, filter: &Filter, job: &Job) -> Result<Box<dyn Positions>> {
        self.ask_population(|open, population| {
            let export = Export::new(self, open, population, filter, job)?;
            let listing = export.listing(population)?;
            let chosen = export.draw_sample(population, &*listing, filter.sample.unwrap_or(0))?;
            chosen
                .filter(|chosen| chosen.count() > 0)
                .ok_or_else(none_passes)
        })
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
    if filter.per_ply && filter.sample.is_none() {
        let error = Error::Input("only a sample can be drawn equally from each ply".into());
        return Err(error.advised(Advice::give("sample", &[])));
    }
    book.ask_population(|open, population| {
        Export::new(book, open, population, filter, job)?.run(population, render, sink)
    })
}

fn none_passes() -> Error {
    Error::Input("no position of the table passes the filters".into())
}

struct Export<'a> {
    book: &'a Book,
    open: &'a OpenTable,
    filter: &'a Filter,
    sieve: Sieve<'a>,
    job: &'a Job,
}

impl<'a> Export<'a> {
    fn new(
        book: &'a Book,
        open: &'a OpenTable,
        population: &dyn DynPopulation,
        filter: &'a Filter,
        job: &'a Job,
    ) -> Result<Export<'a>> {
        Ok(Export {
            book,
            open,
            filter,
            sieve: Sieve::new(book, open, population, filter, job)?,
            job,
        })
    }

    fn listing<'b>(&self, population: &'b dyn DynPopulation) -> Result<Box<dyn DynListing + 'b>> {
        population.listing(self.filter.plies.as_ref().unwrap_or(&(0..=u32::MAX)))
    }

    fn run(&self, population: &dyn DynPopulation, render: &Render, sink: &mut Sink) -> Result<u64> {
        let filter = self.filter;
        let listing = self.listing(population)?;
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
            if let Some(chosen) = self.draw_sample(population, &*listing, wanted)? {
                self.emit_sample(&*chosen, largest_batch.min(BATCH), render, &mut emit)?;
            }
        } else {
            let render = |batch| {
                self.render(
                    &*self.sieve.keep_passing(batch, filter.plies.as_ref())?,
                    render,
                )
            };
            listing.scan(largest_batch.min(SCAN_SLOTS), self.job, &render, &mut emit)?;
        }
        if count == 0 {
            return Err(none_passes());
        }
        Ok(count)
    }

    fn draw_sample(
        &self,
        population: &dyn DynPopulation,
        listing: &dyn DynListing,
        wanted: usize,
    ) -> Result<Option<Box<dyn Positions>>> {
        let filter = self.filter;
        if wanted == 0 {
            return Err(Error::Input("a sample has at least one position".into()));
        }
        // The plies are drawn apart, and then joined and shuffled.
        let copies = if filter.per_ply { 3 } else { 1 };
        let bytes_each = copies * self.book.rules().position_bytes() + SAMPLE_ENTRY_BYTES;
        if wanted > MAX_SAMPLE || (wanted * bytes_each) as u64 > self.job.memory() {
            return Err(Error::Refused(format!(
                "a sample must fit in memory, and have at most {} positions",
                text::grouped(MAX_SAMPLE)
            )));
        }
        if filter.per_ply {
            let strata = Strata {
                rules: self.book.rules(),
                population,
                plies: filter.plies.clone().unwrap_or(0..=u32::MAX),
                sieve: &|batch, plies| self.sieve.keep_passing(batch, Some(plies)),
                wanted,
                seed: filter.seed,
                job: self.job,
            };
            return strata.draw();
        }
        let keep_passing = |batch| self.sieve.keep_passing(batch, filter.plies.as_ref());
        listing
            .sample(&keep_passing, wanted, filter.seed, self.job)
            .map(Some)
    }

    /// Renders a sample in rounds of a few batches for each thread, which bounds the memory.
    fn emit_sample(
        &self,
        chosen: &dyn Positions,
        batch_size: usize,
        render: &Render,
        emit: &mut dyn FnMut(Rendered) -> Result<()>,
    ) -> Result<()> {
        let total = chosen.count();
        let round_size = 4 * batch_size * self.job.threads();
        for first in (0..total).step_by(round_size) {
            self.job.check_stopped()?;
            let fraction = first as f64 / total as f64;
            self.job.progress().advance("writing", fraction);
            let round: Vec<usize> = (first..total.min(first + round_size)).collect();
            let render = |batch: &[usize]| self.render(&*chosen.select(batch), render);
            for rendered in self.job.map(round.chunks(batch_size), render)? {
                emit(rendered)?;
            }
        }
        Ok(())
    }

    fn render(&self, positions: &dyn Positions, render: &Render) -> Result<Rendered> {
        let detail = if self.filter.moves {
            Detail::Moves
        } else {
            Detail::Result
        };
        let source = Source::Table(self.open);
        let mut answers = Vec::with_capacity(positions.count());
        for (index, value) in self.sieve.values(positions)?.into_iter().enumerate() {
            let at = positions.at(index);
            answers.push(self.book.answer_from(source, at, value, detail, None)?);
        }
        Ok(Rendered {
            answers: answers.len(),
            bytes: render(&answers)?,
        })
    }
}
