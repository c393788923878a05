//! Whether one table makes another redundant.
//!
//! A wrong "yes" would destroy work, so it needs an argument, and a check besides:
//!
//! - A method's table covers what follows from any position in it. So of two tables by one method,
//!   the one whose scope lies within the other's is redundant. Its positions are compared, or a
//!   sample of them if they are many.
//! - A sweep's table covers only the positions that it lists. So it is redundant if all of those
//!   are found in the other table.
//!
//! Other tables may cover more than they list, as a Hex diagram does, and are never replaced by a
//! table of another method. Nor is one that lists nothing, such as a pattern database.

use num_bigint::BigUint;

use super::{
    any_game::AnyGame,
    book::Book,
    dynamic::{DynListing, Positions, Rendered},
    open_table::OpenTable,
};
use crate::{
    job::Job,
    methods::{
        sample::{MOST_SLOTS_TO_SCAN, SCAN_SLOTS},
        sweep,
    },
    rules::{Advice, Error, Result, text},
    table::Table,
};

/// A listing of up to this many slots is compared in full, even where a sample would do.
const FEW_SLOTS: u64 = 1 << 16;
const SAMPLE: usize = 1 << 12;

impl AnyGame {
    /// Whether `other` is known to answer every position that `table`, which is of this game,
    /// answers, and to tell as much about each. If so, the checksums of `other` have been verified.
    ///
    /// It is an error if the two disagree.
    pub fn is_redundant(&self, table: &Table, other: &Table, job: &Job) -> Result<bool> {
        // What a search has proved need not include what follows from it.
        if table.label().is_by_search() || other.label().is_by_search() {
            return Ok(false);
        }
        if table.label().distance && !other.label().distance {
            return Ok(false);
        }
        let books = [table, other].map(|table| self.book(vec![table.clone()]));
        let [Ok(book), Ok(other_book)] = books else {
            return Ok(false);
        };
        let comparison = Comparison {
            book: &book,
            other_book: &other_book,
            job,
        };
        match comparison.run() {
            Ok(true) => job.parallel(|| other.verify()).map(|()| true),
            Err(error) if !matches!(error.root(), Error::NotCovered { .. }) => Err(error),
            _ => Ok(false),
        }
    }
}

/// Two books, each of one table.
struct Comparison<'a> {
    book: &'a Book,
    other_book: &'a Book,
    job: &'a Job,
}

impl Comparison<'_> {
    fn own(&self) -> &OpenTable {
        &self.book.solved_tables()[0]
    }

    fn other(&self) -> &OpenTable {
        &self.other_book.solved_tables()[0]
    }

    /// [`Error::NotCovered`] means the same as `false`.
    fn run(&self) -> Result<bool> {
        let is_nested = self.is_nested()?;
        // Only a table of Grundy values is sure to tell them.
        let lists_all =
            self.own().table.label().method == sweep::METHOD && !self.book.game().has_grundy();
        if !is_nested && !lists_all {
            return Ok(false);
        }
        let Some(covered) = self.book.covered()? else {
            return Ok(false);
        };
        let other_covered = self.other_book.covered()?;
        if is_nested && other_covered.is_none_or(|other| other < covered) {
            return Ok(false);
        }
        self.book.ask_population(|_, population| {
            self.compare_listing(&*population.listing(&(0..=u32::MAX))?, is_nested)
        })
    }

    /// Whether the tables are by one method, and the scope of the first lies within the other's.
    fn is_nested(&self) -> Result<bool> {
        let label = self.own().table.label();
        let other = self.other().table.label();
        if label.method != other.method {
            return Ok(false);
        }
        if let Some(from) = &label.from {
            let at = self.book.rules().read(from)?;
            return Ok(self.other().reader()?.value(at.as_ref())?.is_some());
        }
        Ok(match label.pieces {
            Some(pieces) => other.pieces >= Some(pieces),
            None => label.is_complete() && other.is_complete(),
        })
    }

    fn compare_listing(&self, listing: &dyn DynListing, is_nested: bool) -> Result<bool> {
        let slots = listing.slots();
        if is_nested && slots > BigUint::from(FEW_SLOTS) {
            let sample = listing.sample(&Ok, SAMPLE, 0, self.job)?;
            self.compare(&*sample)?;
            return Ok(true);
        }
        if slots > BigUint::from(MOST_SLOTS_TO_SCAN) {
            return Ok(false);
        }
        let compare = |positions: Box<dyn Positions>| {
            self.compare(&*positions)?;
            Ok(Rendered::default())
        };
        listing.scan(SCAN_SLOTS, self.job, &compare, &mut |_| Ok(()))?;
        Ok(true)
    }

    /// Fails with [`Error::NotCovered`] if the other table lacks one of these positions.
    fn compare(&self, positions: &dyn Positions) -> Result<()> {
        let rules = self.book.rules();
        let distances = self.own().has_distances();
        let values = self.own().reader()?.values(positions)?;
        let other_values = self.other().reader()?.values(positions)?;
        for (index, pair) in values.into_iter().zip(other_values).enumerate() {
            let at = positions.at(index);
            match pair {
                (Some(a), Some(b)) if a.keeping(distances) == b.keeping(distances) => {}
                _ if rules.end(at).is_some() => {}
                (Some(_), Some(_)) => {
                    return Err(Error::Failed(format!(
                        "{} and {} disagree on {}",
                        self.own().table.path().display(),
                        self.other().table.path().display(),
                        text::quote(&rules.show(at))
                    ))
                    .advised(Advice::Audit));
                }
                _ => return Err(Error::not_covered(rules.name())),
            }
        }
        Ok(())
    }
}
