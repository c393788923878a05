//! A game with its chosen methods. Its types are erased here, once: from [`AnyGame`] on it is text in, data out.

mod answer;
mod book;
mod export;
mod family;
mod files;
mod folder;
mod journal;
mod oracle;
mod report;
mod review;
mod searcher;
mod source;
mod view;

use std::sync::Arc;

pub use answer::{Answer, Basis, Detail, MoveAnswer};
pub use book::Book;
pub use export::{Filter, MAX_SAMPLE};
pub use family::{Family, Request};
pub(crate) use files::{Files, GameFile};
pub use folder::{Folder, Solution};
pub use oracle::Oracle;
pub use report::{Block, Example, Finding, Report};
pub use review::{Mistake, Review};
pub use searcher::Searcher;
pub use view::{Played, View};

use crate::{
    job::{Job, Plan, Task},
    methods::{
        Solver, Theory,
        search::{AlphaBeta, ByText, Prover},
    },
    rules::{Error, Notation, Record, Result, Turn},
    table::{Label, Table},
};

/// Which of a game's tables is meant. The default is the complete one, by the game's default method.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The method's name.
    pub method: Option<String>,
    /// Also store plies to the end.
    pub distance: bool,
    /// Cover only what follows from this position.
    pub from: Option<String>,
    /// Cover every endgame with at most this many pieces.
    pub pieces: Option<u32>,
}

/// A game and the methods that solve it.
pub struct Entry<G: Notation> {
    game: G,
    solvers: Vec<Arc<dyn Solver<G>>>,
    prover: Arc<dyn Prover<G>>,
    theory: Option<Arc<dyn Theory<G>>>,
    kin: Kin,
}

/// The names of related games, for advice.
#[derive(Clone, Default)]
struct Kin {
    smaller: Option<String>,
    served_by: Option<String>,
}

impl<G: Notation> Entry<G> {
    /// A game with no tables yet, which is searched by the text of its positions.
    pub fn new(game: G) -> Entry<G> {
        Entry { game, solvers: Vec::new(), prover: Arc::new(AlphaBeta(ByText)), theory: None, kin: Kin::default() }
    }

    /// Adds a method. A table is built by the first that offers it, unless another is asked for by name.
    #[must_use]
    pub fn with(mut self, solver: impl Solver<G> + 'static) -> Entry<G> {
        self.solvers.push(Arc::new(solver));
        self
    }

    /// Sets how its positions are proved.
    #[must_use]
    pub fn proved_by(self, prover: impl Prover<G> + 'static) -> Entry<G> {
        Entry { prover: Arc::new(prover), ..self }
    }

    /// Sets a theorem that answers whatever no table covers.
    #[must_use]
    pub(crate) fn settled_by(self, theory: impl Theory<G> + 'static) -> Entry<G> {
        Entry { theory: Some(Arc::new(theory)), ..self }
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
        AnyGame { name: self.game.name().into(), kin: self.kin.clone(), entry: Arc::new(copy) }
    }

    /// The place of the solver that reads a table with this label.
    fn reader_of(&self, label: &Label) -> Option<usize> {
        let contents = Label::of_game(String::new(), &self.game.revision()).contents;
        self.solvers.iter().position(|solver| {
            solver.method() == label.method
                && solver.offers(&self.game, label)
                && label.contents == contents
                && (contents.is_some() || solver.serves(&self.game, &label.game))
        })
    }

    fn solver(&self, label: &Label) -> Result<&dyn Solver<G>> {
        let place = self.reader_of(label).filter(|_| label.game == self.game.name());
        let unknown = || Error::Input(format!("{} has no such table: {}", self.game.name(), label.arguments()));
        Ok(&*self.solvers[place.ok_or_else(unknown)?])
    }
}

trait Erased: Send + Sync {
    fn label(&self, options: &Options) -> Result<Label>;
    fn revision(&self) -> String;
    fn has_start(&self) -> bool;
    fn has_grundy(&self) -> bool;
    fn record(&self, text: &str) -> Result<Record>;
    fn with_mover(&self, position: &str, name: &str) -> Result<String>;
    fn view(&self, position: &str) -> Result<View>;
    fn edit(&self, position: &str, spots: &[&str]) -> Result<Option<String>>;
    fn deal(&self, seed: u64) -> Option<String>;
    fn play(&self, position: &str, name: &str) -> Result<Played>;
    fn reads(&self, label: &Label) -> bool;
    fn splits(&self, label: &Label) -> bool;
    fn plan(&self, label: &Label, job: &Job) -> Result<Plan>;
    fn solve(&self, task: &Task) -> Result<()>;
    fn book(&self, tables: Vec<Table>, damage: Option<Error>) -> Result<Book>;
}

impl<G: Notation> Erased for Entry<G> {
    fn label(&self, options: &Options) -> Result<Label> {
        let (game, name) = (&self.game, self.game.name());
        let from = options.from.as_deref().map(|from| game.read(from).map(|at| game.show(&at))).transpose()?;
        let from = from.filter(|from| game.start().is_none_or(|start| game.show(&start) != *from));
        let asked = |solver: &&Arc<dyn Solver<G>>| {
            options.method.as_ref().is_none_or(|method| solver.method().eq_ignore_ascii_case(method))
        };
        let mut label = Label { from, pieces: options.pieces, ..Label::of_game(name.clone(), &game.revision()) };
        // A game with cycles has distances whether they are asked for or not.
        for distance in [options.distance, true] {
            label.distance = distance;
            if let Some(solver) = self.solvers.iter().filter(asked).find(|solver| solver.offers(game, &label)) {
                return Ok(Label { method: solver.method().into(), ..label });
            }
        }
        let mut methods: Vec<_> = self.solvers.iter().map(|solver| solver.method()).collect();
        methods.dedup();
        let flags =
            [(options.distance, "--distance"), (label.from.is_some(), "--from"), (label.pieces.is_some(), "--pieces")];
        let flags: Vec<_> = flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect();
        Err(Error::Input(match &options.method {
            Some(method) if !self.solvers.iter().any(|solver| asked(&solver)) => {
                format!("{name} has no method {}; it has: {}", crate::rules::text::quote(method), methods.join(", "))
            }
            Some(method) => format!("the {method} method cannot solve {name} with {}", flags.join(" and ")),
            None => format!("{name} cannot be solved with {}", flags.join(" and ")),
        }))
    }

    fn revision(&self) -> String {
        self.game.revision()
    }

    fn has_start(&self) -> bool {
        self.game.start().is_some()
    }

    fn has_grundy(&self) -> bool {
        self.game.has_grundy()
    }

    fn record(&self, text: &str) -> Result<Record> {
        let (game, mut record) = (&self.game, Record::default());
        let end = game.replay(text, |at, mv| {
            record.push(Turn::new(game.show_with_turn(at), game.mover(at), game.show_move(at, mv)))
        })?;
        Ok(record.ending_at(game.show_with_turn(&end)))
    }

    fn with_mover(&self, position: &str, name: &str) -> Result<String> {
        Ok(self.game.show_with_turn(&self.game.with_mover(&self.game.read(position)?, name)?))
    }

    fn view(&self, position: &str) -> Result<View> {
        View::new(&self.game, position)
    }

    fn edit(&self, position: &str, spots: &[&str]) -> Result<Option<String>> {
        Ok(self.game.edit(&self.game.read(position)?, spots)?.map(|edited| self.game.show_with_turn(&edited)))
    }

    fn play(&self, position: &str, name: &str) -> Result<Played> {
        Played::new(&self.game, position, name)
    }

    fn deal(&self, seed: u64) -> Option<String> {
        self.game.deal(seed).map(|at| self.game.show(&at))
    }

    fn reads(&self, label: &Label) -> bool {
        self.reader_of(label).is_some()
    }

    fn splits(&self, label: &Label) -> bool {
        self.solver(label).is_ok_and(|solver| solver.splits(&self.game))
    }

    fn plan(&self, label: &Label, job: &Job) -> Result<Plan> {
        self.solver(label)?.plan(&self.game, label, job)
    }

    fn solve(&self, task: &Task) -> Result<()> {
        self.solver(task.label())?.solve(&self.game, task)
    }

    fn book(&self, tables: Vec<Table>, damage: Option<Error>) -> Result<Book> {
        Oracle::new(self, tables, damage).map(Book::new)
    }
}

/// Any game, behind text. Clones are cheap.
#[derive(Clone)]
pub struct AnyGame {
    name: Arc<str>,
    kin: Kin,
    entry: Arc<dyn Erased>,
}

impl AnyGame {
    /// The full name, such as `hex:5x5`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the other game is the same as this. Two that were read from one file at different times may not be.
    pub fn has_rules_of(&self, other: &AnyGame) -> bool {
        self.name == other.name && self.entry.revision() == other.entry.revision()
    }

    /// Whether the game has one start position.
    pub fn has_start(&self) -> bool {
        self.entry.has_start()
    }

    /// Whether its positions have Grundy values.
    pub fn has_grundy(&self) -> bool {
        self.entry.has_grundy()
    }

    /// The game that a position's text goes through: its set-up, and then each move.
    pub fn record(&self, text: &str) -> Result<Record> {
        self.entry.record(text)
    }

    /// A position as a set-up, with the player of this name to move.
    pub fn with_mover(&self, position: &str, name: &str) -> Result<String> {
        self.entry.with_mover(position, name)
    }

    /// A position's picture and its legal moves.
    pub fn view(&self, position: &str) -> Result<View> {
        self.entry.view(position)
    }

    /// The set-up that these clicks on a position's picture make in the editor. `None`: it takes another click.
    pub fn edit(&self, position: &str, spots: &[&str]) -> Result<Option<String>> {
        self.entry.edit(position, spots)
    }

    /// Makes the move of this name in a position.
    pub fn play(&self, position: &str, name: &str) -> Result<Played> {
        self.entry.play(position, name)
    }

    /// A position to begin from, in a game with no start.
    pub fn deal(&self, seed: u64) -> Option<String> {
        self.entry.deal(seed)
    }

    /// The name of the next size down.
    pub fn smaller(&self) -> Option<&str> {
        self.kin.smaller.as_deref()
    }

    /// The name of another game whose table serves this one.
    pub fn served_by(&self) -> Option<&str> {
        self.kin.served_by.as_deref()
    }

    /// The label of the table that these options mean, or why there is no such table.
    pub fn label(&self, options: &Options) -> Result<Label> {
        self.entry.label(options)
    }

    /// Whether a table with this label serves the game.
    pub fn reads(&self, label: &Label) -> bool {
        self.entry.reads(label)
    }

    /// Whether the solve of this table is shared among a job's peers.
    pub fn splits(&self, label: &Label) -> bool {
        self.entry.splits(label)
    }

    /// Estimates the solve of this table, or refuses one that is past a stated limit.
    pub fn plan(&self, label: &Label, job: &Job) -> Result<Plan> {
        self.entry.plan(label, job)
    }

    /// Reads these tables. Each must serve the game.
    pub fn book(&self, tables: Vec<Table>) -> Result<Book> {
        self.entry.book(tables, None)
    }
}
