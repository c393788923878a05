//! Reads a table of kept proofs, or an opening book.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{audit, file::Results, hints, listing::TextListing};
use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynListing, DynPopulation, DynReader, Known, Moves, PositionRef, Positions},
        known::{self, Recall},
    },
    job::Job,
    methods::{Audit, BigUint, Statistics},
    rules::{Result, Value},
    table::Table,
};

pub struct KeptReader {
    game: AnyGame,
    results: Results,
}

impl KeptReader {
    pub fn open(game: &AnyGame, table: &Table) -> Result<KeptReader> {
        Ok(KeptReader {
            game: game.clone(),
            results: Results::open(table)?,
        })
    }

    /// Gives each result with its position, which stands for its twins too.
    fn for_each(&self, each: &mut dyn FnMut(PositionRef, Value) -> Result<()>) -> Result<()> {
        for result in self.results.iter() {
            let (key, known) = result?;
            let position = known::position_of(self.game.rules(), &key);
            let position = position.map_err(|cause| self.results.table().damaged(cause))?;
            each(position.as_ref(), known.value)?;
        }
        Ok(())
    }
}

impl DynReader for KeptReader {
    fn kept(&self, at: PositionRef) -> Result<Option<Known>> {
        self.results.get(&known::key(self.game.rules(), at))
    }

    fn value(&self, at: PositionRef) -> Result<Option<Value>> {
        Ok(self.kept(at)?.map(|known| known.value))
    }

    fn values(&self, positions: &dyn Positions) -> Result<Vec<Option<Value>>> {
        let indexes = 0..positions.count();
        indexes
            .map(|index| self.value(positions.at(index)))
            .collect()
    }

    fn move_values(
        &self,
        at: PositionRef,
        moves: &Moves,
        count: usize,
    ) -> Result<Vec<Option<Value>>> {
        let rules = self.game.rules();
        let recall = Recall {
            rules,
            prover: &*self.game.parts().prover,
            distances: self.results.table().label().distance,
            known: &|at| self.kept(at),
        };
        let worth = |index| {
            let step = rules.play(at, moves, index);
            let next = recall.position(step.next.as_ref())?;
            Ok(next.map(|next| step.worth(next.value)))
        };
        (0..count).map(worth).collect()
    }

    fn check(&self) -> Result<()> {
        self.for_each(&mut |_, _| Ok(()))?;
        hints::check(self.results.table())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        audit::audit(&self.game, &self.results, job)
    }

    fn population(&self) -> Option<Box<dyn DynPopulation + '_>> {
        Some(Box::new(self))
    }

    fn grundy(&self, _: PositionRef) -> Result<Option<u64>> {
        Ok(None)
    }

    fn best_moves(&self, _: PositionRef) -> Result<Moves> {
        Ok(Moves::new(Vec::<()>::new()))
    }

    fn best_line(&self, _: PositionRef) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

impl DynPopulation for &KeptReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        let mut count = 0;
        self.for_each(&mut |at, _| {
            count += known::texts(self.game.rules(), at).len();
            Ok(())
        })?;
        Ok(Some(count.into()))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        let rules = self.game.rules();
        let mut counts = HashMap::<_, BigUint>::new();
        self.for_each(&mut |at, value| {
            *counts.entry(rules.verdict(at, value)).or_default() += known::texts(rules, at).len();
            job.check_stopped()
        })?;
        let population = match self.results.table().label().plies {
            Some(plies) => format!("the positions of the book, up to ply {plies}, and their twins"),
            None => "the positions that searches have kept, and their twins".into(),
        };
        Ok(Statistics::new(population, counts))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn DynListing + '_>> {
        let rules = self.game.rules();
        let mut texts = Vec::new();
        self.for_each(&mut |at, _| {
            texts.extend(known::texts(rules, at));
            Ok(())
        })?;
        Ok(Box::new(TextListing { rules, texts }))
    }

    /// Searches may have been asked about any set-up, but a book follows play from its start.
    fn is_closure(&self) -> bool {
        self.results.table().label().plies.is_some()
    }

    fn automaton(&self) -> Option<String> {
        None
    }
}
