//! Searches a table for positions of some kind: zugzwangs, only moves, scores and distances.

mod turn;

use std::{collections::BTreeMap, ops::RangeInclusive};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    answer::{Answer, Detail},
    book::{Book, Source},
    dynamic::{DynListing, DynPopulation, DynRules, Position, PositionRef, Positions},
    export::{Filter, Sieve},
    open_table::OpenTable,
};
use crate::{
    job::Job,
    methods::{
        Pattern,
        sample::{MOST_SLOTS_TO_SCAN, Scan, Span},
    },
    rules::{Advice, Error, Outcome, Result, Value, text},
};
use turn::FallbackSearch;

/// About how many moves one thread looks at in one go.
const BATCH_MOVES: u64 = 1 << 12;
/// About the memory of a position that has been found, besides the position itself.
const ENTRY_BYTES: usize = 160;

/// Which positions to find.
///
/// ```
/// use foregone_core::entry::{Order, Query};
///
/// let mut query = Query::default();
/// query.zugzwang = true;
/// query.order = Some(Order::FewestPieces);
/// query.filter.canonical = true;
/// assert_eq!(query.limit, 10);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// The filters of an export. Those that draw a sample are ignored.
    pub filter: Filter,
    /// Only positions in which each player would rather that the other were to move.
    pub zugzwang: bool,
    /// Only positions with several moves, of which just one is best.
    pub only_move: bool,
    /// Whether those two compare scores, and not just outcomes.
    pub by_score: bool,
    /// Only this score for the player to move.
    pub score: Option<i32>,
    /// Only these numbers of plies to the end.
    pub distance: Option<RangeInclusive<u32>>,
    /// Which come first. Equal ones, and all if there is no order, come in an order that depends
    /// only on the table.
    pub order: Option<Order>,
    /// The most positions to give.
    pub limit: usize,
}

/// An order of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// By the number of pieces, stones or tokens.
    FewestPieces,
    /// By the number of plies to the end, the greatest first.
    Longest,
}

/// How a search of a table went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// The positions that were given.
    pub found: usize,
    /// Positions that were left out, because their result with the other player to move could not
    /// be had. Any of them may be a zugzwang.
    pub undecided: u64,
}

impl Default for Query {
    fn default() -> Query {
        Query {
            filter: Filter::default(),
            zugzwang: false,
            only_move: false,
            by_score: false,
            score: None,
            distance: None,
            order: None,
            limit: 10,
        }
    }
}

impl Query {
    /// Whether it can only be put to a table with distances.
    pub fn needs_distances(&self) -> bool {
        self.distance.is_some() || self.order == Some(Order::Longest)
    }

    fn plies(&self) -> RangeInclusive<u32> {
        self.filter.plies.clone().unwrap_or(0..=u32::MAX)
    }

    fn pattern(&self) -> Pattern {
        Pattern {
            plies: self.plies(),
            outcome: self.filter.outcome,
            distance: self.distance.clone(),
            unfinished: self.filter.unfinished,
            decisive: self.filter.decisive,
            only_move: self.only_move,
            zugzwang: self.zugzwang,
            by_score: self.by_score,
        }
    }
}

impl Book {
    /// Gives `each` the first positions that fit a query, with their moves. They are among those
    /// that [`Book::export`] lists.
    pub fn find(
        &self,
        query: &Query,
        job: &Job,
        each: &mut dyn FnMut(Answer) -> Result<()>,
    ) -> Result<Findings> {
        self.ask_population(|open, population| {
            // The tests need the value of every move.
            if open.is_by_search() {
                let cause = "positions can be found only in a solved table, and not in an opening \
                             book or among kept proofs";
                return Err(Error::Input(cause.into()));
            }
            if query.needs_distances() && !open.has_distances() {
                let path = open.table.path().display();
                return Err(Error::Input(format!("{path} has no distances")));
            }
            let examiner = Examiner {
                rules: self.rules(),
                open,
                sieve: Sieve::new(self, open, population, &query.filter, job)?,
                query,
            };
            let mut search = TableSearch {
                examiner: &examiner,
                job,
                fallback: FallbackSearch::new(self.game(), open, job),
                best: BTreeMap::new(),
                admitted: 0,
                undecided: 0,
            };
            search.run(population)?;
            for position in search.best.values() {
                job.check_stopped()?;
                let at = position.at(0);
                let value = examiner.value(at)?;
                let answer = self.answer_from(Source::Table(open), at, value, Detail::Moves, None);
                open.table.check_unwritten()?;
                each(answer?)?;
            }
            Ok(Findings {
                found: search.best.len(),
                undecided: search.undecided,
            })
        })
    }
}

/// A position's place in the query's order. The least comes first.
type Rank = i64;

/// A position that has passed every test that its table can decide.
struct Candidate {
    rank: Rank,
    /// A list of just that position.
    position: Box<dyn Positions>,
    doubt: Option<Doubt>,
}

/// What is still to be decided of a candidate for a zugzwang.
enum Doubt {
    /// The position with the other player to move is not in the table.
    Outside { passed: Position, own_grade: i32 },
    /// The game has no such position.
    Unpassable,
}

/// Tests positions, on any thread.
struct Examiner<'a> {
    rules: &'a dyn DynRules,
    open: &'a OpenTable,
    sieve: Sieve<'a>,
    query: &'a Query,
}

impl Examiner<'_> {
    fn value(&self, at: PositionRef) -> Result<Value> {
        let value = self.open.value(self.rules, at)?;
        value.ok_or_else(|| self.open.missing_value())
    }

    /// How good a value is for the player to move at `at`. It is 0 where the players are level.
    fn grade(&self, at: PositionRef, value: Value) -> i32 {
        match self.rules.verdict(at, value).outcome {
            _ if self.query.by_score => value.margin.into(),
            Outcome::Win => 1,
            Outcome::Loss => -1,
            _ => 0,
        }
    }

    fn rank(&self, at: PositionRef, value: Value) -> Result<Rank> {
        match self.query.order {
            None => Ok(0),
            // Endless play has no distance, and comes last.
            Some(Order::Longest) => Ok(value.plies.map_or(1, |plies| -Rank::from(plies))),
            Some(Order::FewestPieces) => {
                let pieces = self.rules.pieces(at);
                let pieces = pieces.or_else(|| self.rules.ply(at).map(u64::from));
                let pieces = pieces.ok_or_else(|| self.lacks("count its pieces", "order"))?;
                Ok(pieces.try_into().unwrap_or(Rank::MAX))
            }
        }
    }

    fn lacks(&self, ability: &str, setting: &str) -> Error {
        let name = self.rules.name();
        let error = Error::Input(format!("a position of {name} does not {ability}"));
        error.advised(Advice::Omit(vec![setting.into()]))
    }

    /// The candidates among some positions that rank before `bar`.
    fn examine(&self, batch: Box<dyn Positions>, bar: Option<Rank>) -> Result<Vec<Candidate>> {
        let batch = self
            .sieve
            .keep_passing(batch, self.query.filter.plies.as_ref())?;
        let mut candidates = Vec::new();
        for index in 0..batch.count() {
            let at = batch.at(index);
            let value = self.value(at)?;
            let rank = self.rank(at, value)?;
            if bar.is_some_and(|bar| rank >= bar)
                || !self.has_wanted_value(at, value)?
                || (self.query.only_move && !self.has_only_move(at, value)?)
            {
                continue;
            }
            let mut doubt = None;
            if self.query.zugzwang {
                match self.is_zugzwang(at, value)? {
                    Ok(true) => {}
                    Ok(false) => continue,
                    Err(open) => doubt = Some(open),
                }
            }
            let position = batch.select(&[index]);
            candidates.push(Candidate {
                rank,
                position,
                doubt,
            });
        }
        Ok(candidates)
    }

    fn has_wanted_value(&self, at: PositionRef, value: Value) -> Result<bool> {
        if let Some(wanted) = self.query.score {
            let score = self.rules.verdict(at, value).score;
            if score.is_none() && !value.endless {
                return Err(self.lacks("have a score", "score"));
            }
            if score != Some(wanted) {
                return Ok(false);
            }
        }
        let has_distance =
            |range: &RangeInclusive<u32>| value.plies.is_some_and(|plies| range.contains(&plies));
        Ok(self.query.distance.as_ref().is_none_or(has_distance))
    }

    fn has_only_move(&self, at: PositionRef, value: Value) -> Result<bool> {
        let grade = self.grade(at, value);
        // If even the best move loses, all are as good.
        if self.rules.end(at).is_some() || (grade < 0 && !self.query.by_score) {
            return Ok(false);
        }
        if self.rules.is_crowded(at) {
            let error = Error::Refused(format!(
                "finding only moves compares every move, and {} has too many to list",
                text::quote(&self.rules.show(at))
            ));
            return Err(error.advised(Advice::Omit(vec!["only-move".into()])));
        }
        let order = self.open.rank(self.rules, at, value)?.order;
        Ok(order
            .get(1)
            .is_some_and(|second| self.grade(at, second.worth) < grade))
    }

    /// Whether a position is a zugzwang, or else why the table cannot tell.
    fn is_zugzwang(
        &self,
        at: PositionRef,
        value: Value,
    ) -> Result<std::result::Result<bool, Doubt>> {
        let own_grade = self.grade(at, value);
        if self.rules.end(at).is_some() || (own_grade > 0 && !self.query.by_score) {
            return Ok(Ok(false));
        }
        let Some(passed) = turn::passed(self.rules, at) else {
            return Ok(Err(Doubt::Unpassable));
        };
        Ok(match self.open.value(self.rules, passed.as_ref())? {
            Some(other) => Ok(own_grade + self.grade(passed.as_ref(), other) < 0),
            None => Err(Doubt::Outside { passed, own_grade }),
        })
    }
}

/// One search of one table.
struct TableSearch<'a> {
    examiner: &'a Examiner<'a>,
    job: &'a Job,
    fallback: FallbackSearch<'a>,
    /// The best positions so far, by rank and then by when they were found.
    best: BTreeMap<(Rank, u64), Box<dyn Positions>>,
    admitted: u64,
    undecided: u64,
}

impl TableSearch<'_> {
    fn query(&self) -> &Query {
        self.examiner.query
    }

    fn is_full(&self) -> bool {
        self.best.len() >= self.query().limit
    }

    /// The rank that a position must come before, once the list is full.
    fn bar(&self) -> Option<Rank> {
        let last = self.best.keys().next_back();
        self.is_full()
            .then(|| last.map_or(Rank::MIN, |&(rank, _)| rank))
    }

    fn run(&mut self, population: &dyn DynPopulation) -> Result<()> {
        if let Some(most_plies) = population.finder_plies() {
            return self.use_finder(population, most_plies);
        }
        let listing = population.listing(&self.query().plies())?;
        match self.query().order {
            None => self.scan(&*listing, true),
            Some(Order::FewestPieces) if self.can_go_by_ply(population, &*listing)? => {
                self.scan_by_ply(population, listing.slots())
            }
            Some(_) if listing.slots() > BigUint::from(MOST_SLOTS_TO_SCAN) => {
                let error = Error::Refused(format!(
                    "an order needs every position of the table, and it has more than {}",
                    text::grouped(MOST_SLOTS_TO_SCAN)
                ));
                Err(error.advised(Advice::Omit(vec!["order".into()])))
            }
            Some(_) => self.scan(&*listing, false),
        }
    }

    /// A finder goes by ply, and so by pieces. For the longest, it is asked for each distance.
    fn use_finder(&mut self, population: &dyn DynPopulation, most_plies: u32) -> Result<()> {
        let examiner = self.examiner;
        let job = self.job;
        let mut patterns = vec![examiner.query.pattern()];
        if examiner.query.order == Some(Order::Longest) {
            let wanted = examiner.query.distance.clone().unwrap_or(0..=most_plies);
            let distances = (0..=most_plies).rev().filter(|it| wanted.contains(it));
            let with_distance = |plies| Pattern {
                distance: Some(plies..=plies),
                ..examiner.query.pattern()
            };
            patterns = distances.map(with_distance).collect();
        }
        for pattern in patterns {
            let mut visit = |position: Box<dyn Positions>| {
                let plies = examiner.value(position.at(0))?.plies;
                let is_wanted =
                    |range: &RangeInclusive<u32>| plies.is_some_and(|it| range.contains(&it));
                if pattern.distance.as_ref().is_none_or(is_wanted) {
                    self.admit(examiner.examine(position, None)?)?;
                }
                Ok(!self.is_full())
            };
            population.find(&pattern, job, &mut visit)?;
            if self.is_full() {
                break;
            }
        }
        Ok(())
    }

    /// Whether a position's pieces are its ply, and the table can list one ply alone.
    fn can_go_by_ply(&self, population: &dyn DynPopulation, all: &dyn DynListing) -> Result<bool> {
        let count = all.slots().to_usize().unwrap_or(usize::MAX).min(64);
        let some = all.positions(&BigUint::ZERO, count)?;
        if some.count() == 0 || self.examiner.rules.pieces(some.at(0)).is_some() {
            return Ok(false);
        }
        let first_ply = *self.query().plies().start();
        Ok(population.listing(&(first_ply..=first_ply))?.slots() < all.slots())
    }

    fn scan_by_ply(&mut self, population: &dyn DynPopulation, slots: BigUint) -> Result<()> {
        let mut scanned = BigUint::ZERO;
        for ply in self.query().plies() {
            self.job.check_stopped()?;
            let listing = population.listing(&(ply..=ply))?;
            self.scan(&*listing, true)?;
            scanned += listing.slots();
            if self.is_full() || scanned >= slots {
                break;
            }
        }
        Ok(())
    }

    /// Reads a listing. If `is_in_order`, no position outranks those before it, so it stops early.
    fn scan(&mut self, listing: &dyn DynListing, is_in_order: bool) -> Result<()> {
        let batch = BATCH_MOVES.div_ceil(listing.most_moves().max(1)) as usize;
        let mut scan = Scan::new(listing.slots(), batch);
        while !(is_in_order && self.is_full())
            && let Some(spans) = scan.next_round(self.job)?
        {
            let examiner = self.examiner;
            let bar = self.bar();
            let examine =
                |span: Span| examiner.examine(listing.positions(&span.first, span.count)?, bar);
            for candidates in self.job.map(spans, examine)? {
                self.admit(candidates)?;
            }
        }
        Ok(())
    }

    /// Adds to the best positions. A doubt is settled only if the position would be among them.
    fn admit(&mut self, mut candidates: Vec<Candidate>) -> Result<()> {
        candidates.sort_by_key(|candidate| candidate.rank);
        for candidate in candidates {
            if self.bar().is_some_and(|bar| candidate.rank >= bar) {
                break;
            }
            if !self.is_cleared(candidate.doubt)? {
                continue;
            }
            let rules = self.examiner.rules;
            let bytes = rules.position_bytes() + rules.heap_bytes(candidate.position.at(0));
            if (self.best.len() * (bytes + ENTRY_BYTES)) as u64 > self.job.usable_memory() {
                return Err(self.job.out_of_memory("the positions that were found"));
            }
            self.admitted += 1;
            self.best
                .insert((candidate.rank, self.admitted), candidate.position);
            if self.best.len() > self.query().limit {
                self.best.pop_last();
            }
        }
        Ok(())
    }

    fn is_cleared(&mut self, doubt: Option<Doubt>) -> Result<bool> {
        let Some(doubt) = doubt else {
            return Ok(true);
        };
        if let Doubt::Outside { passed, own_grade } = doubt
            && let Some(other) = self.fallback.value(passed.as_ref())?
        {
            return Ok(own_grade + self.examiner.grade(passed.as_ref(), other) < 0);
        }
        self.undecided += 1;
        Ok(false)
    }
}
