//! A game of any type, which takes and gives text. It also chooses the solver for each table.

use std::{any::Any, sync::Arc};

use super::{
    dynamic::{DynProofs, DynProver, DynRules, DynSolver, DynTheory},
    view::{Played, View},
};
use crate::{
    job::{Job, Plan, Setting, Settings},
    rules::{Advice, Error, Label, Record, Result, text},
};

/// Which of a game's tables is meant. The default is the complete table, by the first method that
/// offers it.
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
    /// An opening book: cover every position up to this many plies from the start, by search.
    pub plies: Option<u32>,
}

/// A game of any type, whose positions and moves are text. Clones are cheap.
///
/// [`Entry::erase`](super::Entry::erase) makes one.
#[derive(Clone)]
pub struct AnyGame(Arc<Parts>);

/// Makes the solvers that a game has through its search. They hold the game, so it cannot hold them.
type SearchSolvers = fn(&AnyGame) -> Vec<Arc<dyn DynSolver>>;

/// With less than this for its transposition table, a search would forget faster than it learns.
const LEAST_SEARCH_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub(super) struct Parts {
    name: String,
    rules: Arc<dyn DynRules>,
    /// In order of preference.
    pub solvers: Vec<Arc<dyn DynSolver>>,
    pub prover: Arc<dyn DynProver>,
    search_solvers: SearchSolvers,
    pub theory: Option<Arc<dyn DynTheory>>,
    pub capabilities: Vec<Arc<dyn Any + Send + Sync>>,
    pub smaller: Option<String>,
    pub served_by: Option<String>,
    pub note: Option<String>,
}

impl AnyGame {
    pub(super) fn new(
        rules: Arc<dyn DynRules>,
        prover: Arc<dyn DynProver>,
        search_solvers: SearchSolvers,
    ) -> AnyGame {
        AnyGame(Arc::new(Parts {
            name: rules.name(),
            rules,
            solvers: Vec::new(),
            prover,
            search_solvers,
            theory: None,
            capabilities: Vec::new(),
            smaller: None,
            served_by: None,
            note: None,
        }))
    }

    pub(super) fn parts(&self) -> &Parts {
        &self.0
    }

    /// Changes this game, and none of its clones.
    pub(super) fn parts_mut(&mut self) -> &mut Parts {
        Arc::make_mut(&mut self.0)
    }

    pub(super) fn rules(&self) -> &dyn DynRules {
        &*self.0.rules
    }

    /// A search that has proved nothing yet, that holds at most `bytes`, and has the job's settings.
    pub(super) fn open_search(&self, bytes: u64, job: &Job) -> Result<Box<dyn DynProofs>> {
        if bytes < LEAST_SEARCH_BYTES {
            return Err(job.out_of_memory("a search"));
        }
        let bytes = bytes.try_into().unwrap_or(usize::MAX);
        let mut proofs = self.0.prover.open(bytes, job.threads());
        proofs.configure(job.settings())?;
        Ok(proofs)
    }

    /// The full name, such as `hex:5x5`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether the other game is the same as this. Two that were read from one file at different
    /// times may not be.
    pub fn has_rules_of(&self, other: &AnyGame) -> bool {
        self.name() == other.name() && self.rules().revision() == other.rules().revision()
    }

    /// Whether the game has one start position.
    pub fn has_start(&self) -> bool {
        self.rules().start().is_some()
    }

    /// Whether its positions have Grundy values.
    pub fn has_grundy(&self) -> bool {
        self.rules().has_grundy()
    }

    /// What the game [supplies](super::Entry::supplying) of this type, if anything.
    pub fn capability<T: Any>(&self) -> Option<&T> {
        let mut supplied = self.0.capabilities.iter();
        supplied.find_map(|capability| capability.downcast_ref())
    }

    /// The game that a position's text goes through: its set-up, and then each move.
    pub fn record(&self, text: &str) -> Result<Record> {
        self.rules().record(text)
    }

    /// A position as a set-up, with the player of this name to move.
    pub fn with_mover(&self, position: &str, name: &str) -> Result<String> {
        let rules = self.rules();
        let at = rules.read(position)?;
        let changed = rules.with_mover(at.as_ref(), name)?;
        Ok(rules.show(changed.as_ref()))
    }

    /// A position's picture and its legal moves.
    pub fn view(&self, position: &str) -> Result<View> {
        View::new(self.rules(), position)
    }

    /// The set-up that these clicks on a position's picture make in the editor, or `None` if it
    /// takes another click.
    pub fn edit(&self, position: &str, spots: &[&str]) -> Result<Option<String>> {
        let rules = self.rules();
        let at = rules.read(position)?;
        let edited = rules.edit(at.as_ref(), spots)?;
        Ok(edited.map(|edited| rules.show(edited.as_ref())))
    }

    /// Makes the move of this name in a position.
    pub fn play(&self, position: &str, name: &str) -> Result<Played> {
        Played::new(self.rules(), position, name)
    }

    /// A position to begin from, in a game with no start.
    pub fn deal(&self, seed: u64) -> Option<String> {
        let at = self.rules().deal(seed)?;
        Some(self.rules().show(at.as_ref()))
    }

    /// The name of the next size down.
    pub fn smaller(&self) -> Option<&str> {
        self.0.smaller.as_deref()
    }

    /// The name of another game whose table serves this one.
    pub fn served_by(&self) -> Option<&str> {
        self.0.served_by.as_deref()
    }

    /// What a user who names this game should be told, since they may have meant another.
    pub fn note(&self) -> Option<&str> {
        self.0.note.as_deref()
    }

    /// The label of the table that these options mean, or why there is no such table.
    pub fn label(&self, options: &Options) -> Result<Label> {
        let mut label = self.base_label();
        label.pieces = options.pieces;
        if let Some(from) = &options.from {
            label.from = self.unless_start(from)?;
        }
        let book = options.plies.map(|_| Label::BOOK);
        let method = options.method.as_deref().or(book);
        label.method = method.unwrap_or_default().to_lowercase();
        label.plies = options.plies;
        if label.is_by_search() || label.plies.is_some() {
            return self.search_label(label, options.distance);
        }
        let solvers = self.solvers_named(method)?;
        // A game with cycles has distances whether they are asked for or not.
        for distance in [options.distance, true] {
            label.distance = distance;
            if let Some(solver) = solvers.iter().find(|solver| solver.offers(&label)) {
                label.method = solver.method().into();
                return Ok(label);
            }
        }
        label.distance = options.distance;
        Err(not_offered(&label, options.method.as_deref()))
    }

    /// Completes the label of a book or of kept proofs. Those have distances if the search does.
    fn search_label(&self, mut label: Label, wants_distances: bool) -> Result<Label> {
        let refuse = |cause: String, advice| Err(Error::Input(cause).advised(advice));
        if label.plies.is_some() && label.method != Label::BOOK {
            let cause = "only an opening book has a number of plies".into();
            return refuse(cause, Advice::Omit(vec!["method".into()]));
        }
        if label.plies.is_none() && label.method == Label::BOOK {
            let cause = "an opening book needs a number of plies".into();
            return refuse(cause, Advice::give("plies", &["N"]));
        }
        if !self.reads(&label) {
            return Err(not_offered(&label, Some(&label.method)));
        }
        let search = self.0.prover.open(LEAST_SEARCH_BYTES as usize, 1);
        label.distance = search.abilities().distances;
        if wants_distances && !label.distance {
            let cause = format!("the search of {} gives no distances", self.name());
            return refuse(cause, Advice::Omit(vec!["distance".into()]));
        }
        Ok(label)
    }

    /// Whether a table with this label serves the game.
    pub fn reads(&self, label: &Label) -> bool {
        self.solver_that_reads(label).is_some()
    }

    /// Whether the solve of this table is shared among a job's peers.
    pub fn splits(&self, label: &Label) -> bool {
        self.solver_that_builds(label)
            .is_ok_and(|solver| solver.splits())
    }

    /// The names of its methods, in order of preference.
    pub fn methods(&self) -> Vec<&'static str> {
        let mut methods = Vec::new();
        for solver in &self.0.solvers {
            if !methods.contains(&solver.method()) {
                methods.push(solver.method());
            }
        }
        methods
    }

    /// What can be set for the solve of this table.
    pub fn settings(&self, label: &Label) -> Result<Vec<Setting>> {
        Ok(self.solver_that_builds(label)?.settings(label))
    }

    /// Refuses a setting that the solve of this table lacks, or a value that it does not take.
    pub fn check_settings(&self, label: &Label, chosen: &Settings) -> Result<()> {
        let owner = format!("the {} method of {}", label.method, self.name());
        chosen.check(&self.settings(label)?, &owner)
    }

    /// Estimates the solve of this table, or refuses one that is past a stated limit.
    pub fn plan(&self, label: &Label, job: &Job) -> Result<Plan> {
        self.solver_that_builds(label)?.plan(label, job)
    }

    /// What the labels of all its tables have in common.
    pub(super) fn base_label(&self) -> Label {
        Label::of_game(self.name().into(), &self.rules().revision())
    }

    /// A position as a set-up, or `None` if it is the start.
    fn unless_start(&self, position: &str) -> Result<Option<String>> {
        let rules = self.rules();
        let set_up = rules.show(rules.read(position)?.as_ref());
        let start = rules.start().map(|start| rules.show(start.as_ref()));
        Ok(Some(set_up).filter(|set_up| start.as_ref() != Some(set_up)))
    }

    /// The solvers of one method, or all of them.
    fn solvers_named(&self, method: Option<&str>) -> Result<Vec<&dyn DynSolver>> {
        let mut solvers: Vec<_> = self.0.solvers.iter().map(|solver| &**solver).collect();
        let Some(method) = method else {
            return Ok(solvers);
        };
        solvers.retain(|solver| solver.method().eq_ignore_ascii_case(method));
        if solvers.is_empty() {
            return Err(Error::Input(format!(
                "{} has no method {}; it has: {}",
                self.name(),
                text::quote(method),
                self.methods().join(", ")
            )));
        }
        Ok(solvers)
    }

    /// The solver that reads a table with this label, which may be of another size, with its place
    /// in the order of preference.
    pub(super) fn solver_that_reads(&self, label: &Label) -> Option<(usize, Arc<dyn DynSolver>)> {
        let solvers = if label.is_by_search() {
            (self.0.search_solvers)(self)
        } else {
            self.0.solvers.clone()
        };
        // A game from a file is known by its contents, whatever its path.
        let contents = self.base_label().contents;
        solvers.into_iter().enumerate().find(|(_, solver)| {
            solver.method() == label.method
                && solver.offers(label)
                && label.contents == contents
                && (contents.is_some() || solver.serves(&label.game))
        })
    }

    pub(super) fn solver_that_builds(&self, label: &Label) -> Result<Arc<dyn DynSolver>> {
        match self.solver_that_reads(label) {
            Some((_, solver)) if label.game == self.name() => Ok(solver),
            _ => Err(Error::Input(format!(
                "{} has no such table: {label}",
                self.name()
            ))),
        }
    }
}

/// The error for a table that no solver offers, or that the method asked for does not.
fn not_offered(label: &Label, method: Option<&str>) -> Error {
    let mut settings = Vec::new();
    let mut features = Vec::new();
    for (is_given, setting, feature) in [
        (label.distance, "distance", "distances"),
        (label.from.is_some(), "from", "another start"),
        (label.pieces.is_some(), "pieces", "a limit on the pieces"),
    ] {
        if is_given {
            settings.push(setting.to_string());
            features.push(feature);
        }
    }
    let game = &label.game;
    let problem = match method {
        Some(method) => format!("the {method} method cannot solve {game}"),
        None => format!("{game} cannot be solved"),
    };
    if settings.is_empty() {
        return Error::Input(format!("{problem} as a whole"));
    }
    Error::Input(format!("{problem} with {}", features.join(" and ")))
        .advised(Advice::Omit(settings))
}
