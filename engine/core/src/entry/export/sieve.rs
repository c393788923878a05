//! Tests positions against a filter.

use std::ops::RangeInclusive;

use super::{filter::Filter, folds::Folds, position::ply_of, reach::Reach};
use crate::{
    entry::{
        book::Book,
        dynamic::{DynPopulation, PositionRef, Positions},
        open_table::OpenTable,
    },
    job::Job,
    rules::{Advice, Error, Result, Value, text},
};

/// A filter, made ready for the positions of one table.
pub struct Sieve<'a> {
    book: &'a Book,
    open: &'a OpenTable,
    filter: &'a Filter,
    reach: Reach,
}

impl<'a> Sieve<'a> {
    pub fn new(
        book: &'a Book,
        open: &'a OpenTable,
        population: &dyn DynPopulation,
        filter: &'a Filter,
        job: &Job,
    ) -> Result<Sieve<'a>> {
        let reach = if filter.reachable {
            Reach::new(book.rules(), open.table.label(), population, job)?
        } else {
            Reach::Everywhere
        };
        Ok(Sieve {
            book,
            open,
            filter,
            reach,
        })
    }

    /// The values of positions that the table lists.
    pub fn values(&self, positions: &dyn Positions) -> Result<Vec<Value>> {
        self.open.listed_values(self.book.rules(), positions)
    }

    /// The positions of these plies that pass the filter. The tests that need no value come first.
    pub fn keep_passing(
        &self,
        mut positions: Box<dyn Positions>,
        plies: Option<&RangeInclusive<u32>>,
    ) -> Result<Box<dyn Positions>> {
        let filter = self.filter;
        positions = retain(positions, |_, at| self.passes_by_rules(at, plies))?;
        if filter.outcome.is_some() || filter.decisive || filter.canonical {
            let values = self.values(&*positions)?;
            positions = retain(positions, |index, at| {
                self.passes_by_table(at, values[index])
            })?;
        }
        Ok(positions)
    }

    fn passes_by_rules(
        &self,
        at: PositionRef,
        plies: Option<&RangeInclusive<u32>>,
    ) -> Result<bool> {
        let rules = self.book.rules();
        let filter = self.filter;
        let setting = if filter.per_ply { "per-ply" } else { "ply" };
        if let Some(plies) = plies
            && !plies.contains(&ply_of(rules, at, setting)?)
        {
            return Ok(false);
        }
        let must_be_unfinished = filter.unfinished || filter.decisive;
        let is_in = |folds: &Folds| folds.holds(rules, at);
        Ok((!must_be_unfinished || rules.end(at).is_none())
            && self.reach.includes(rules, at)
            && filter.folds.as_ref().is_none_or(is_in))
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
