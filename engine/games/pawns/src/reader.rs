//! [`Reader`] for the tables of three ranks. It only converts positions and moves, so that little
//! code is compiled for each form of the game.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    methods::{Audit, Listing, Population, Reader, Shortcuts, Statistics},
    rules::{Notation, Result, Value},
};
use num_bigint::BigUint;

use super::{board::Board, stored::StoredAutomaton, words::Words};

pub struct PawnsReader<G> {
    pub game: G,
    pub stored: StoredAutomaton,
}

impl<G: Board + Notation> Reader<G> for PawnsReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        Ok(self.stored.value(&self.game.grid(at)))
    }

    fn move_values(
        &self,
        game: &G,
        at: &G::Position,
        moves: &[G::Move],
    ) -> Result<Vec<Option<Value>>> {
        let moves: Vec<_> = moves.iter().map(|&mv| game.shift(mv)).collect();
        Ok(self.stored.move_values(&game.grid(at), &moves))
    }

    fn check(&self) -> Result<()> {
        // The whole table was read and checked when it was opened.
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.stored.audit(job)
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<G> {
        self
    }
}

impl<G: Board + Notation> Shortcuts<G> for PawnsReader<G> {
    fn best_line(&self, at: &G::Position) -> Result<Option<Vec<String>>> {
        let grid = self.game.grid(at).into_owned();
        self.stored.best_line(grid).map(Some)
    }
}

impl<G: Board + Notation> Population<G> for PawnsReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(self.stored.covered())
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        self.stored.statistics(job)
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(WordListing {
            game: &self.game,
            words: self.stored.words(plies)?,
        }))
    }

    fn automaton(&self) -> Option<String> {
        self.stored.to_text()
    }
}

struct WordListing<'a, G> {
    game: &'a G,
    words: Words<'a>,
}

impl<G: Board + Notation> Listing<G> for WordListing<'_, G> {
    fn slots(&self) -> BigUint {
        self.words.count()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let grids = (0..count).map_while(|step| self.words.nth(first + step));
        Ok(grids.map(|grid| self.game.position_of(grid)).collect())
    }
}
