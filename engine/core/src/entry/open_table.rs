//! One table of a book, with its reader.
//!
//! A table is a mapped file, which another program may overwrite. So whatever is read from it is
//! followed by `Table::check_unchanged`, before it is believed.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use super::dynamic::{
    DynReader, DynRules, DynSolver, Known, Moves, PositionRef, Positions, RankedMove,
};
use crate::{
    rules::{Error, Result, Value, text},
    table::Table,
};

/// A table, whose reader is opened on first use.
#[derive(Clone)]
pub struct OpenTable {
    pub table: Table,
    solver: Arc<dyn DynSolver>,
    reader: OnceLock<Result<Arc<dyn DynReader>>>,
}

/// A position's moves, in order of merit.
pub struct Ranking {
    pub moves: Moves,
    /// The best first. Equal moves keep their order.
    pub order: Vec<RankedMove>,
}

impl Ranking {
    pub fn new(moves: Moves, worths: impl IntoIterator<Item = Value>) -> Ranking {
        let mut order = Vec::with_capacity(moves.len());
        for (index, worth) in worths.into_iter().enumerate() {
            order.push(RankedMove { index, worth });
        }
        order.sort_by_key(|mv| Reverse(mv.worth));
        Ranking { moves, order }
    }
}

impl OpenTable {
    pub fn new(table: Table, solver: Arc<dyn DynSolver>) -> OpenTable {
        OpenTable {
            table,
            solver,
            reader: OnceLock::new(),
        }
    }

    pub fn reader(&self) -> Result<&Arc<dyn DynReader>> {
        let open = || {
            let reader = self.solver.open(&self.table);
            self.table.check_unchanged().and(reader)
        };
        self.reader.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// Whether it is a book or holds kept proofs, and so may lack some moves of its positions.
    pub fn is_by_search(&self) -> bool {
        self.table.label().is_by_search()
    }

    pub fn is_partial(&self) -> bool {
        !self.table.label().is_complete()
    }

    #[inline]
    pub fn has_distances(&self) -> bool {
        self.table.label().distance
    }

    /// The value of a position, which comes from the rules if the game is over.
    pub fn value(&self, rules: &dyn DynRules, at: PositionRef) -> Result<Option<Value>> {
        let value = match rules.end(at) {
            Some(end) => Some(end),
            None => self.reader()?.value(at)?,
        };
        self.table.check_unchanged()?;
        Ok(value.map(|value| value.keeping(self.has_distances())))
    }

    /// The values of positions that it lists.
    pub fn listed_values(
        &self,
        rules: &dyn DynRules,
        positions: &dyn Positions,
    ) -> Result<Vec<Value>> {
        let stored = self.reader()?.values(positions)?;
        let mut values = Vec::with_capacity(stored.len());
        for (index, stored) in stored.into_iter().enumerate() {
            let value = rules.end(positions.at(index)).or(stored);
            let value = value.ok_or_else(|| self.missing_value())?;
            values.push(value.keeping(self.has_distances()));
        }
        Ok(values)
    }

    /// The error for a position that it lists, and has no value for.
    pub fn missing_value(&self) -> Error {
        self.table
            .damaged("it lists a position that it has no value for")
    }

    /// What it holds of an unfinished position.
    pub fn known(&self, at: PositionRef) -> Result<Option<Known>> {
        let known = self.reader()?.kept(at);
        self.table.check_unchanged().and(known)
    }

    pub fn grundy(&self, at: PositionRef) -> Result<Option<u64>> {
        let grundy = self.reader()?.grundy(at);
        self.table.check_unchanged().and(grundy)
    }

    /// Ranks every move of a position with this value; in a crowded position, some best ones. A table
    /// that was made by search ranks only the moves that it holds.
    pub fn rank(&self, rules: &dyn DynRules, at: PositionRef, value: Value) -> Result<Ranking> {
        if self.is_by_search() {
            return self.rank_held(rules.legal_moves(at), at);
        }
        let moves = if rules.is_crowded(at) {
            self.reader()?.best_moves(at)?
        } else {
            rules.legal_moves(at)
        };
        let worths = self.checked_worths(rules, at, value, &moves, moves.len())?;
        Ok(Ranking::new(moves, worths))
    }

    fn rank_held(&self, moves: Moves, at: PositionRef) -> Result<Ranking> {
        let worths = self.reader()?.move_values(at, &moves, moves.len())?;
        self.table.check_unchanged()?;
        let filled = worths.iter().map(|worth| worth.unwrap_or(Value::DRAW));
        let mut ranking = Ranking::new(moves, filled);
        ranking.order.retain(|mv| worths[mv.index].is_some());
        Ok(ranking)
    }

    /// Some best moves, if the reader knows them without trying every move. The first is checked.
    pub fn best_moves(&self, rules: &dyn DynRules, at: PositionRef, value: Value) -> Result<Moves> {
        let moves = self.reader()?.best_moves(at)?;
        if !moves.is_empty() {
            self.checked_worths(rules, at, value, &moves, 1)?;
        }
        Ok(moves)
    }

    /// The worths of the first `count` moves. The best must equal `value`, or the table is damaged.
    fn checked_worths(
        &self,
        rules: &dyn DynRules,
        at: PositionRef,
        value: Value,
        moves: &Moves,
        count: usize,
    ) -> Result<Vec<Value>> {
        let worths = self.reader()?.move_values(at, moves, count)?;
        self.table.check_unchanged()?;
        let distances = self.has_distances();
        let worths: Option<Vec<Value>> = worths
            .into_iter()
            .map(|worth| Some(worth?.keeping(distances)))
            .collect();
        match worths {
            Some(worths) if worths.iter().max().is_none_or(|&best| best == value) => Ok(worths),
            _ => Err(self.contradiction(rules, at)),
        }
    }

    /// The error for a position whose value does not agree with its moves.
    pub fn contradiction(&self, rules: &dyn DynRules, at: PositionRef) -> Error {
        self.table.damaged(format!(
            "its value for {} is not that of its best move",
            text::quote(&rules.show(at))
        ))
    }
}
