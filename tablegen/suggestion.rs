//! What to do about a position that no table covers: which table to build, and the commands that
//! would answer it.

use foregone_engine::{
    AnyGame, Catalog, Error, Folder, Job, Options, Result, Table,
    rules::{Label, text},
};

use crate::wording;

/// A table is built without asking if its estimated time is shorter than this.
const QUICK_SECONDS: f64 = 1.0;
/// The longest position that an error's advice repeats.
const MAX_REPEATED_BYTES: usize = 400;

/// A table that could be built on this machine to answer a position.
pub struct BuildSuggestion {
    /// The game to solve. It may be another game, whose tables serve the one that was asked about.
    pub game: AnyGame,
    pub label: Label,
    /// The estimated time of the solve.
    pub seconds: f64,
}

impl BuildSuggestion {
    /// Prefers a quick complete table, then any complete table, then a table from the position.
    /// It never suggests one of the tables that have been `tried`.
    pub fn find(
        catalog: &Catalog,
        folder: &Folder,
        tried: &[Table],
        game: &AnyGame,
        position: &str,
        job: &Job,
    ) -> Result<Option<BuildSuggestion>> {
        let mut games = vec![game.clone()];
        if let Some(name) = game.served_by() {
            games.push(catalog.open(name)?);
        }
        let complete: Vec<_> = games
            .iter()
            .filter_map(|game| BuildSuggestion::if_feasible(game, &Options::default(), folder, job))
            .collect();
        let was_tried = |suggestion: &BuildSuggestion| {
            tried.iter().any(|table| *table.label() == suggestion.label)
        };
        if !complete.is_empty() && !complete.iter().any(was_tried) {
            // Very short times count as equal, so that the game's own table then comes first.
            let cost = |suggestion: &BuildSuggestion| suggestion.seconds.max(QUICK_SECONDS / 2.0);
            return Ok(complete
                .into_iter()
                .min_by(|a, b| cost(a).total_cmp(&cost(b))));
        }
        let mut options = Options::default();
        options.from = Some(position.into());
        let partial = BuildSuggestion::if_feasible(game, &options, folder, job);
        Ok(partial.filter(|suggestion| !was_tried(suggestion)))
    }

    /// The table that the options describe, if this machine can build it.
    fn if_feasible(
        game: &AnyGame,
        options: &Options,
        folder: &Folder,
        job: &Job,
    ) -> Option<BuildSuggestion> {
        let label = game.label(options).ok()?;
        let plan = game.plan(&label, job).ok()?;
        // A full disk does not rule out a quick table, which need not be kept.
        let is_quick = plan.seconds < QUICK_SECONDS && plan.least_memory <= job.memory() as f64;
        if !is_quick && !folder.has_room_for(&plan, job) {
            return None;
        }
        Some(BuildSuggestion {
            game: game.clone(),
            label,
            seconds: plan.seconds,
        })
    }

    /// Whether the table may be built without asking.
    pub fn is_quick(&self) -> bool {
        self.seconds < QUICK_SECONDS
    }

    /// The command that builds the table.
    pub fn command(&self) -> String {
        solve_command(&self.game, &self.label)
    }
}

/// Adds to the error for an uncovered position the commands that would answer it.
pub fn advise(
    uncovered: Error,
    suggestion: Option<&BuildSuggestion>,
    game: &AnyGame,
    position: &str,
) -> Error {
    let is_long = text::trim(position).len() > MAX_REPEATED_BYTES;
    let search = prove_command(game, if is_long { "POSITION" } else { position });
    let words = match suggestion {
        Some(suggestion) => {
            let solve = suggestion.command();
            format!("build one with: {solve}; or search: {search}")
        }
        None => format!(
            "any table that would needs more memory, free disk or time than this machine has; \
             search instead: {search}"
        ),
    };
    wording::advised(uncovered, words)
}

/// The command that builds a table. It leaves out the method if that is the default.
pub fn solve_command(game: &AnyGame, label: &Label) -> String {
    let mut options = Options::default();
    options.distance = label.distance;
    options.from = label.from.clone();
    options.pieces = label.pieces;
    options.plies = label.plies;
    let mut arguments = wording::arguments(label);
    if game.label(&options).is_ok_and(|default| default == *label) {
        arguments = arguments.replacen(&format!(" --method {}", label.method), "", 1);
    }
    format!("foregone solve {arguments}")
}

/// The command that searches a position, or the start if the position is empty.
pub fn prove_command(game: &AnyGame, position: &str) -> String {
    // Spaces are kept as they are, since they may be part of a quoted name.
    let words = text::trim(position).replace(['\r', '\n', '\t'], " ");
    let position = if words.is_empty() { "start" } else { &words };
    let arguments = [game.name(), position].map(text::shell_word).join(" ");
    format!("foregone prove {arguments}")
}
