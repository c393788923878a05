//! A game with its chosen methods, while it still has its own types.

use std::sync::Arc;

use super::{AnyGame, Oracle};
use crate::{
    methods::{
        Solver, Theory,
        search::{AlphaBeta, ByText, Prover},
    },
    rules::{Error, Notation, Result},
    table::{Label, Table},
};

/// A game and the methods that solve it.
pub struct Entry<G: Notation> {
    pub(super) game: G,
    pub(super) solvers: Vec<Arc<dyn Solver<G>>>,
    pub(super) prover: Arc<dyn Prover<G>>,
    pub(super) theory: Option<Arc<dyn Theory<G>>>,
    pub(super) kin: Kin,
}

/// The names of related games, for advice.
#[derive(Clone, Default)]
pub(super) struct Kin {
    pub(super) smaller: Option<String>,
    pub(super) served_by: Option<String>,
}

impl<G: Notation> Entry<G> {
    /// A game with no tables yet, which is searched by the text of its positions.
    pub fn new(game: G) -> Entry<G> {
        Entry::with_prover(game, AlphaBeta(ByText))
    }

    /// [`Entry::new`] and [`Entry::proved_by`] in one, which spares compiling the search that would be replaced.
    pub fn with_prover(game: G, prover: impl Prover<G> + 'static) -> Entry<G> {
        Entry {
            game,
            solvers: Vec::new(),
            prover: Arc::new(prover),
            theory: None,
            kin: Kin::default(),
        }
    }

    /// Adds a method, such as [`Sweep`](crate::methods::sweep::Sweep). A table is built by the first that offers it,
    /// unless another is asked for by name.
    #[must_use]
    pub fn with(mut self, solver: impl Solver<G> + 'static) -> Entry<G> {
        self.solvers.push(Arc::new(solver));
        self
    }

    /// Sets how its positions are proved: by [`AlphaBeta`] with a guide.
    #[must_use]
    pub fn proved_by(self, prover: impl Prover<G> + 'static) -> Entry<G> {
        Entry {
            prover: Arc::new(prover),
            ..self
        }
    }

    /// Sets a theorem that answers whatever no table covers.
    #[must_use]
    pub fn settled_by(self, theory: impl Theory<G> + 'static) -> Entry<G> {
        Entry {
            theory: Some(Arc::new(theory)),
            ..self
        }
    }

    /// Names the next size down, which is suggested when this one is hopeless.
    #[must_use]
    pub fn smaller(mut self, name: Option<String>) -> Entry<G> {
        self.kin.smaller = name;
        self
    }

    /// Names another game whose table serves this one, and which is suggested when it is quicker to build.
    #[must_use]
    pub fn served_by(mut self, name: Option<String>) -> Entry<G> {
        self.kin.served_by = name;
        self
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Reads these tables with the game's own types, which is the fastest way to ask. Each must serve the game.
    pub fn oracle(&self, tables: Vec<Table>) -> Result<Oracle<G>> {
        Oracle::new(self, tables, None)
    }

    /// Erases the game's types.
    pub fn erase(&self) -> AnyGame {
        let copy = Entry {
            game: self.game.clone(),
            solvers: self.solvers.clone(),
            prover: self.prover.clone(),
            theory: self.theory.clone(),
            kin: self.kin.clone(),
        };
        AnyGame::new(copy)
    }

    /// The place of the solver that reads a table with this label.
    pub(super) fn reader_of(&self, label: &Label) -> Option<usize> {
        let contents = Label::of_game(String::new(), &self.game.revision()).contents;
        self.solvers.iter().position(|solver| {
            solver.method() == label.method
                && solver.offers(&self.game, label)
                && label.contents == contents
                && (contents.is_some() || solver.serves(&self.game, &label.game))
        })
    }

    pub(super) fn solver(&self, label: &Label) -> Result<&dyn Solver<G>> {
        let place = self
            .reader_of(label)
            .filter(|_| label.game == self.game.name());
        let unknown = || Error::Input(format!("{} has no such table: {label}", self.game.name()));
        Ok(&*self.solvers[place.ok_or_else(unknown)?])
    }
}
