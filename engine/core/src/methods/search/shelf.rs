//! The tables that a search may use besides solved ones, such as pattern databases.

use std::sync::Arc;

use crate::{
    job::Job,
    methods::Solver,
    rules::{Game, Notation, Result},
    table::Table,
};

/// A game's tables as its prover sees them. It is passed down from whoever knows the folder.
pub trait TableSource<G: Game> {
    /// The threads, the budget and the watch.
    fn job(&self) -> &Job;

    /// The tables that serve the game, by any method.
    fn tables(&self) -> Vec<Table>;

    /// The solver's usual table of the game, which is built now unless a whole one is in the folder. `None`: the search
    /// may not write, or the table cannot be built here, and the user has been told why.
    fn build(&self, solver: Arc<dyn Solver<G>>) -> Result<Option<Table>>
    where
        G: Notation;
}
