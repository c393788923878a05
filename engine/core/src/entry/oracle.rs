//! A book that is asked with the game's own types.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use super::{
    adapter::ReaderAdapter,
    answer::{Answer, Detail},
    any_game::Options,
    book::Book,
    dynamic::PositionRef,
    folder::Folder,
    open_table::OpenTable,
    typed::Entry,
};
use crate::{
    job::Job,
    rules::{Notation, Result, Value},
    table::Table,
};

/// A [`Book`] that takes the game's own positions in place of text: the fastest way to ask.
pub struct Oracle<G: Notation> {
    game: Arc<G>,
    book: Book,
    /// One for each of the book's tables.
    readers: Vec<TypedReader<G>>,
}

/// A table's reader with its type restored, on first use. It is `None` if the table cannot be read.
type TypedReader<G> = OnceLock<Option<Arc<ReaderAdapter<G>>>>;

impl<G: Notation> Entry<G> {
    /// Opens these tables for lookups with the game's own types. Each must serve the game.
    pub fn oracle(&self, tables: Vec<Table>) -> Result<Oracle<G>> {
        let readers = tables.iter().map(|_| OnceLock::new()).collect();
        Ok(Oracle {
            game: Arc::clone(&self.game),
            book: self.erase().book(tables)?,
            readers,
        })
    }
}

impl Folder {
    /// Opens a game's table with the game's own types. It builds the table first if need be, unless
    /// the plan shows that the solve could not finish here.
    pub fn oracle<G: Notation>(
        &self,
        entry: &Entry<G>,
        options: &Options,
        job: &Job,
    ) -> Result<Oracle<G>> {
        let table = self.solve_if_feasible(&entry.erase(), options, job)?;
        entry.oracle(vec![table])
    }
}

impl<G: Notation> Oracle<G> {
    /// The value of a position.
    #[inline]
    pub fn value(&self, at: &G::Position) -> Result<Value> {
        // This loop is the book's own, specialised for the game because callers ask millions of
        // times. When it finds nothing, the book turns to its other sources or reports the failure.
        for (open, reader) in self.book.solved_tables().iter().zip(&self.readers) {
            if let Some(value) = self.game.end(at).or_else(|| stored_value(open, reader, at))
                && open.table.check_unchanged().is_ok()
            {
                return Ok(value.keeping(open.has_distances()));
            }
        }
        self.book.value(PositionRef::new(at))
    }

    /// The result of a position, in as much detail as is asked for.
    pub fn answer(&self, at: &G::Position, detail: Detail) -> Result<Answer> {
        self.book.answer(PositionRef::new(at), detail, None)
    }
}

#[inline]
fn stored_value<G: Notation>(
    open: &OpenTable,
    reader: &TypedReader<G>,
    at: &G::Position,
) -> Option<Value> {
    let reader = reader.get_or_init(|| {
        let reader: Arc<dyn Any + Send + Sync> = open.reader().ok()?.clone();
        reader.downcast().ok()
    });
    reader.as_ref()?.inner.value(at).ok()?
}
