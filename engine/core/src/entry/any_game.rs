//! Any game, behind text.

use std::sync::Arc;

use super::{Book, Entry, Oracle, Played, View, typed::Kin};
use crate::{
    job::{Job, Plan, Task},
    methods::Solver,
    rules::{Error, Notation, Record, Result},
    table::{Label, Table},
};

/// Which of a game's tables is meant. The default is the complete one, by the game's default method.
#[derive(Clone, Debug, Default)]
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

pub(super) trait Erased: Send + Sync {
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
        let from = options
            .from
            .as_deref()
            .map(|from| game.read(from).map(|at| game.show(&at)))
            .transpose()?;
        let from = from.filter(|from| game.start().is_none_or(|start| game.show(&start) != *from));
        let asked = |solver: &&Arc<dyn Solver<G>>| {
            options
                .method
                .as_ref()
                .is_none_or(|method| solver.method().eq_ignore_ascii_case(method))
        };
        let mut label = Label {
            from,
            pieces: options.pieces,
            ..Label::of_game(name.clone(), &game.revision())
        };
        // A game with cycles has distances whether they are asked for or not.
        for distance in [options.distance, true] {
            label.distance = distance;
            if let Some(solver) = self
                .solvers
                .iter()
                .filter(asked)
                .find(|solver| solver.offers(game, &label))
            {
                return Ok(Label {
                    method: solver.method().into(),
                    ..label
                });
            }
        }
        let mut methods: Vec<_> = self.solvers.iter().map(|solver| solver.method()).collect();
        methods.dedup();
        let flags = [
            (options.distance, "--distance"),
            (label.from.is_some(), "--from"),
            (label.pieces.is_some(), "--pieces"),
        ];
        let flags: Vec<_> = flags
            .into_iter()
            .filter_map(|(given, flag)| given.then_some(flag))
            .collect();
        Err(Error::Input(match &options.method {
            Some(method) if !self.solvers.iter().any(|solver| asked(&solver)) => {
                format!(
                    "{name} has no method {}; it has: {}",
                    crate::rules::text::quote(method),
                    methods.join(", ")
                )
            }
            Some(method) => format!(
                "the {method} method cannot solve {name} with {}",
                flags.join(" and ")
            ),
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
        self.game.insight().has_grundy()
    }

    fn record(&self, text: &str) -> Result<Record> {
        self.game.record(text)
    }

    fn with_mover(&self, position: &str, name: &str) -> Result<String> {
        Ok(self.game.show(
            &self
                .game
                .set_ups()
                .with_mover(&self.game.read(position)?, name)?,
        ))
    }

    fn view(&self, position: &str) -> Result<View> {
        View::new(&self.game, position)
    }

    fn edit(&self, position: &str, spots: &[&str]) -> Result<Option<String>> {
        Ok(self
            .game
            .edit(&self.game.read(position)?, spots)?
            .map(|edited| self.game.show(&edited)))
    }

    fn play(&self, position: &str, name: &str) -> Result<Played> {
        Played::new(&self.game, position, name)
    }

    fn deal(&self, seed: u64) -> Option<String> {
        self.game.set_ups().deal(seed).map(|at| self.game.show(&at))
    }

    fn reads(&self, label: &Label) -> bool {
        self.reader_of(label).is_some()
    }

    fn splits(&self, label: &Label) -> bool {
        self.solver(label)
            .is_ok_and(|solver| solver.splits(&self.game))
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
    pub(super) entry: Arc<dyn Erased>,
}

impl AnyGame {
    pub(super) fn new<G: Notation>(entry: Entry<G>) -> AnyGame {
        AnyGame {
            name: entry.game.name().into(),
            kin: entry.kin.clone(),
            entry: Arc::new(entry),
        }
    }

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
