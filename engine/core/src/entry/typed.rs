//! Joins a game to its methods, while it still has its own types.

use std::{any::Any, sync::Arc};

use super::{
    adapter::{Adapter, Rules},
    any_game::AnyGame,
    kept,
};
use crate::{
    methods::{
        Solver, Theory,
        search::{AlphaBeta, ByText, Prover},
    },
    rules::Notation,
};

/// A game together with the methods that solve it and the search that proves its positions.
///
/// ```
/// use foregone_core::{
///     entry::Entry,
///     job::Job,
///     rules::{Game, Notation, Result, Step, Value},
/// };
///
/// /// Take one or two tokens from a heap of ten. The last player to move wins.
/// #[derive(Clone)]
/// struct Tokens;
///
/// impl Game for Tokens {
///     type Position = u8;
///     type Move = u8;
///
///     fn start(&self) -> Option<u8> {
///         Some(10)
///     }
///
///     fn end(&self, heap: &u8) -> Option<Value> {
///         (*heap == 0).then_some(Value::after(-1, 0))
///     }
///
///     fn moves(&self, heap: &u8, mut each: impl FnMut(u8)) {
///         for taken in 1..=2.min(*heap) {
///             each(taken);
///         }
///     }
///
///     fn play(&self, heap: &u8, taken: u8) -> Step<u8> {
///         Step::turn(heap - taken)
///     }
/// }
///
/// impl Notation for Tokens {
///     fn name(&self) -> String {
///         "tokens".into()
///     }
///
///     fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(u8, &'a str)>> {
///         Ok(text.parse().ok().map(|heap| (heap, "")))
///     }
///
///     fn show(&self, heap: &u8) -> String {
///         heap.to_string()
///     }
///
///     fn show_move(&self, _: &u8, taken: u8) -> String {
///         format!("take{taken}")
///     }
///
///     fn mover(&self, _: &u8) -> &'static str {
///         "player"
///     }
/// }
///
/// let game = Entry::new(Tokens).erase();
/// let job = Job::new(Some(1))?;
/// let mut searcher = game.book(Vec::new())?.searcher(None, &job)?;
/// let answer = searcher.prove("start", true, &job)?;
/// assert_eq!(Vec::from_iter(answer.winning_moves()), ["take1"]);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
pub struct Entry<G: Notation> {
    pub(super) game: Arc<G>,
    erased: AnyGame,
}

impl<G: Notation> Entry<G> {
    /// A game with no solvers yet. Its search is alpha-beta, keyed by the text of a position.
    pub fn new(game: G) -> Entry<G> {
        Entry::with_prover(game, AlphaBeta(ByText))
    }

    /// [`Entry::new`] and [`Entry::proved_by`] in one. The default search is then never compiled
    /// for this game, which shortens the build.
    pub fn with_prover(game: G, prover: impl Prover<G> + 'static) -> Entry<G> {
        let game = Arc::new(game);
        let rules = Arc::new(Rules(Arc::clone(&game)));
        let prover = Arc::new(Adapter::new(&game, prover));
        Entry {
            game,
            erased: AnyGame::new(rules, prover, kept::solvers),
        }
    }

    /// Adds a method, such as [`Sweep`](crate::methods::sweep::Sweep). A table is built by the
    /// first method that offers it, unless another is asked for by name.
    #[must_use]
    pub fn with(mut self, solver: impl Solver<G> + 'static) -> Entry<G> {
        let solver: Arc<dyn Solver<G>> = Arc::new(solver);
        let solver = Arc::new(Adapter::new(&self.game, solver));
        self.erased.parts_mut().solvers.push(solver);
        self
    }

    /// Sets the search that proves its positions, such as [`AlphaBeta`] with a guide.
    #[must_use]
    pub fn proved_by(mut self, prover: impl Prover<G> + 'static) -> Entry<G> {
        self.erased.parts_mut().prover = Arc::new(Adapter::new(&self.game, prover));
        self
    }

    /// Sets a theorem that answers whatever no table covers.
    #[must_use]
    pub fn settled_by(mut self, theory: impl Theory<G> + 'static) -> Entry<G> {
        self.erased.parts_mut().theory = Some(Arc::new(Adapter::new(&self.game, theory)));
        self
    }

    /// Adds a capability that another crate defines, such as values for sums of games.
    /// [`AnyGame::capability`] finds it by its type.
    #[must_use]
    pub fn supplying(mut self, capability: impl Any + Send + Sync) -> Entry<G> {
        let capabilities = &mut self.erased.parts_mut().capabilities;
        capabilities.push(Arc::new(capability));
        self
    }

    /// Names the next size down, which is suggested when this one is too large to solve.
    #[must_use]
    pub fn smaller(mut self, name: Option<String>) -> Entry<G> {
        self.erased.parts_mut().smaller = name;
        self
    }

    /// Names another game whose table serves this one. It is suggested when it is quicker to build.
    #[must_use]
    pub fn served_by(mut self, name: Option<String>) -> Entry<G> {
        self.erased.parts_mut().served_by = name;
        self
    }

    /// Sets what a user who names this game should be told, since they may have meant another.
    #[must_use]
    pub fn noting(mut self, note: String) -> Entry<G> {
        self.erased.parts_mut().note = Some(note);
        self
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The same game with its types hidden, so that it takes and gives text.
    pub fn erase(&self) -> AnyGame {
        self.erased.clone()
    }
}
