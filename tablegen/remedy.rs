//! What to do about a position that no table covers: which table to build, and the commands that would answer it.

use foregone_engine::{
    AnyGame, Catalog, Error, Folder, Job, Options, Result, Table, rules::text, table::Label,
};

/// A table is built unasked if its plan is shorter than this.
const QUICK_SECONDS: f64 = 1.0;

/// A table that might cover a position, and is not hopeless.
pub struct Remedy {
    /// The game to solve, which may be one that serves the game asked about.
    pub game: AnyGame,
    pub label: Label,
    seconds: f64,
}

impl Remedy {
    /// A quick complete table comes first, then any complete one, then one from the position. The tables that have been
    /// `tried` are no remedy.
    pub fn find(
        catalog: &Catalog,
        folder: &Folder,
        tried: &[Table],
        game: &AnyGame,
        position: &str,
        job: &Job,
    ) -> Result<Option<Remedy>> {
        let weigh = |game: &AnyGame, options: &Options| {
            let label = game.label(options).ok()?;
            let plan = game.plan(&label, job).ok()?;
            // A full disk does not stop a quick table, which need not be kept.
            let is_quick = plan.seconds < QUICK_SECONDS && plan.least_memory <= job.memory() as f64;
            (is_quick || folder.has_room_for(&plan, job)).then(|| Remedy {
                game: game.clone(),
                label,
                seconds: plan.seconds,
            })
        };
        let serving = game
            .served_by()
            .map(|name| catalog.open(name))
            .transpose()?;
        let complete: Vec<_> = [game]
            .into_iter()
            .chain(&serving)
            .filter_map(|game| weigh(game, &Options::default()))
            .collect();
        let has_failed = |remedy: &Remedy| tried.iter().any(|table| *table.label() == remedy.label);
        if !complete.is_empty() && !complete.iter().any(has_failed) {
            let wait = |remedy: &Remedy| remedy.seconds.max(QUICK_SECONDS / 2.0);
            return Ok(complete
                .into_iter()
                .min_by(|a, b| wait(a).total_cmp(&wait(b))));
        }
        let mut options = Options::default();
        options.from = Some(position.into());
        Ok(weigh(game, &options).filter(|remedy| !has_failed(remedy)))
    }

    pub fn is_quick(&self) -> bool {
        self.seconds < QUICK_SECONDS
    }

    pub fn command(&self) -> String {
        solve_command(&self.game, &self.label)
    }
}

/// The error for what is `uncovered`, with the commands that would answer.
pub fn advice(uncovered: Error, remedy: Option<&Remedy>, game: &AnyGame, position: &str) -> Error {
    let search = prove_command(game, position);
    let words = match remedy {
        Some(remedy) => format!("build one with: {}; or search: {search}", remedy.command()),
        None => format!(
            "any table that would needs more memory, free disk or time than this machine has; search instead: {search}"
        ),
    };
    crate::wording::advised(uncovered, words)
}

/// The command that builds a table, without a method that goes without saying.
pub fn solve_command(game: &AnyGame, label: &Label) -> String {
    let mut options = Options::default();
    (options.distance, options.from, options.pieces) =
        (label.distance, label.from.clone(), label.pieces);
    let arguments = match game.label(&options) {
        Ok(default) if default == *label => crate::wording::arguments(&label).replacen(
            &format!(" --method {}", label.method),
            "",
            1,
        ),
        _ => crate::wording::arguments(&label),
    };
    format!("foregone solve {arguments}")
}

/// The command that searches a position, which it gives as one word unless that is too long to repeat.
pub fn prove_command(game: &AnyGame, position: &str) -> String {
    // Spaces are kept as they are, since they may be part of a quoted name.
    let words = text::trim(position).replace(['\r', '\n', '\t'], " ");
    let position = match words.len() {
        0 => "start".into(),
        1..=400 => text::shell_word(&words),
        _ => "POSITION".into(),
    };
    format!(
        "foregone prove {} {position}",
        text::shell_word(game.name())
    )
}
