//! A game's open tables, asked in text.

use std::{sync::Arc, time::Instant};

use num_bigint::BigUint;

use super::{
    Answer, Detail, Filter, Folder, Oracle, Searcher, export, oracle::Volume, order::sorted,
};
use crate::{
    job::Job,
    methods::{Audit, Population, Reader, Statistics},
    rules::{Error, Notation, Result},
    table::Table,
};

/// Turns a batch of answers into bytes, on any thread.
pub(super) type Render<'a> = dyn Fn(&[Answer]) -> Result<Vec<u8>> + Sync + 'a;
/// Takes those bytes, in order.
pub(super) type Sink<'a> = dyn FnMut(Vec<u8>) -> Result<()> + 'a;

/// The tables of one game. Any number of threads may ask it at once.
///
/// What concerns a whole table, such as its census, comes from the first that covers the game: complete ones first, and
/// of those the one without distances. To be sure which table that is, give the book only one.
pub struct Book(Arc<dyn Erased>);

trait Erased: Send + Sync {
    fn lookup(&self, position: &str, detail: Detail, deadline: Option<Instant>) -> Result<Answer>;
    fn tables(&self) -> Vec<Table>;
    fn damage(&self) -> Option<&Error>;
    fn is_stale(&self) -> bool;
    fn listing_size(&self) -> Result<BigUint>;
    fn searcher(self: Arc<Self>, folder: Option<&Folder>, job: &Job) -> Result<Searcher>;
    fn draw(&self, position: &str) -> Result<String>;
    fn covered(&self) -> Result<Option<BigUint>>;
    fn statistics(&self, job: &Job) -> Result<(Table, Statistics)>;
    fn export(&self, filter: &Filter, job: &Job, render: &Render, sink: &mut Sink) -> Result<u64>;
    fn automaton(&self) -> Result<String>;
    fn check(&self, job: &Job) -> Result<()>;
    fn audit(&self, job: &Job) -> Result<Audit>;
}

impl<G: Notation> Oracle<G> {
    /// Asks the first table that counts the game's positions.
    fn population<T>(
        &self,
        mut ask: impl FnMut(&Volume<G>, &dyn Population<G>) -> Result<T>,
    ) -> Result<T> {
        self.whole(|volume, reader| {
            ask(
                volume,
                reader.as_population().ok_or_else(|| self.uncovered(None))?,
            )
        })
    }

    /// Asks the first table that does not answer [`Error::NotCovered`].
    fn whole<T>(&self, mut ask: impl FnMut(&Volume<G>, &dyn Reader<G>) -> Result<T>) -> Result<T> {
        let volumes = sorted(&self.volumes, |volume| {
            (volume.is_partial(), volume.table.label().distance)
        });
        let mut answers = volumes.into_iter().map(|volume| {
            let answer = ask(volume, volume.reader(&self.game)?);
            volume.table.check_unwritten().and(answer)
        });
        let answer = answers.find(|answer| !matches!(answer, Err(Error::NotCovered { .. })));
        answer.unwrap_or_else(|| Err(self.uncovered(None)))
    }
}

impl<G: Notation> Erased for Oracle<G> {
    fn lookup(&self, position: &str, detail: Detail, deadline: Option<Instant>) -> Result<Answer> {
        self.answer_until(&self.game.read(position)?, detail, deadline)
    }

    fn tables(&self) -> Vec<Table> {
        self.volumes
            .iter()
            .map(|volume| volume.table.clone())
            .collect()
    }

    fn damage(&self) -> Option<&Error> {
        self.damage.as_ref()
    }

    fn is_stale(&self) -> bool {
        self.volumes
            .iter()
            .any(|volume| volume.table.check_unchanged().is_err())
    }

    fn listing_size(&self) -> Result<BigUint> {
        self.population(|_, population| Ok(population.listing(&(0..=u32::MAX))?.slots()))
    }

    fn searcher(self: Arc<Self>, folder: Option<&Folder>, job: &Job) -> Result<Searcher> {
        Searcher::new(self, folder, job)
    }

    fn draw(&self, position: &str) -> Result<String> {
        Ok(self.game.draw(&self.game.read(position)?))
    }

    fn covered(&self) -> Result<Option<BigUint>> {
        self.population(|_, population| population.covered())
    }

    fn statistics(&self, job: &Job) -> Result<(Table, Statistics)> {
        self.population(|volume, population| {
            Ok((volume.table.clone(), population.statistics(job)?))
        })
    }

    fn export(&self, filter: &Filter, job: &Job, render: &Render, sink: &mut Sink) -> Result<u64> {
        self.population(|volume, population| {
            export::run(self, volume, population, filter, job, render, sink)
        })
    }

    fn automaton(&self) -> Result<String> {
        let none = || {
            Error::Input(format!(
                "the table of {} is not an automaton",
                self.game.name()
            ))
        };
        self.population(|_, population| population.automaton().ok_or_else(none))
    }

    fn check(&self, job: &Job) -> Result<()> {
        self.whole(|volume, reader| {
            job.parallel(|| volume.table.verify().and_then(|()| reader.check()))
        })
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.check(job)?;
        self.whole(|_, reader| reader.audit(job))
    }
}

impl Book {
    pub(super) fn new<G: Notation>(oracle: Oracle<G>) -> Book {
        Book(Arc::new(oracle))
    }

    /// The result of a position: a set-up, moves from the start, or both. No text means the start.
    pub fn lookup(&self, position: &str, detail: Detail) -> Result<Answer> {
        self.0.lookup(position, detail, None)
    }

    /// [`Book::lookup`], which gives up on a best line with [`Error::Stopped`] once the deadline has passed.
    pub fn lookup_until(
        &self,
        position: &str,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        self.0.lookup(position, detail, deadline)
    }

    /// Its tables, in the order in which a lookup tries them.
    pub fn tables(&self) -> Vec<Table> {
        self.0.tables()
    }

    /// Why a file that might have served could not be used, if there was one.
    pub fn damage(&self) -> Option<&Error> {
        self.0.damage()
    }

    /// Whether one of its tables has been seen to change since it was opened. A new book reads the files as they are.
    pub fn is_stale(&self) -> bool {
        self.0.is_stale()
    }

    /// The number of slots that [`Book::export`] draws positions from.
    pub fn listing_size(&self) -> Result<BigUint> {
        self.0.listing_size()
    }

    /// A search that reads these tables and keeps to the job's memory. With a folder, it saves its work there when it
    /// is stopped, and takes up what was saved before.
    pub fn searcher(&self, folder: Option<&Folder>, job: &Job) -> Result<Searcher> {
        Arc::clone(&self.0).searcher(folder, job)
    }

    /// Draws a position for a terminal. It needs no table.
    pub fn draw(&self, position: &str) -> Result<String> {
        self.0.draw(position)
    }

    /// The number of positions that the table answers for, unless there is no end to them.
    pub fn covered(&self) -> Result<Option<BigUint>> {
        self.0.covered()
    }

    /// The table, and its positions by result.
    pub fn statistics(&self, job: &Job) -> Result<(Table, Statistics)> {
        self.0.statistics(job)
    }

    /// Answers the positions that pass `filter`, and returns how many did. `render` turns batches of them into bytes
    /// on the job's threads, and `sink` gets those in an order that depends only on the table and the filter.
    pub fn export(
        &self,
        filter: &Filter,
        job: &Job,
        render: impl Fn(&[Answer]) -> Result<Vec<u8>> + Sync,
        mut sink: impl FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<u64> {
        self.0.export(filter, job, &render, &mut sink)
    }

    /// The table as a finite automaton in text.
    pub fn automaton(&self) -> Result<String> {
        self.0.automaton()
    }

    /// Checks the table's checksums and SHA-256, and that its contents are possible.
    pub fn check(&self, job: &Job) -> Result<()> {
        self.0.check(job)
    }

    /// [`Book::check`], and then checks the table's values against the rules.
    pub fn audit(&self, job: &Job) -> Result<Audit> {
        self.0.audit(job)
    }
}
