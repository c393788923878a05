//! `plan`, and the refusal of hopeless solves.

use clap::Args;
use foregone_engine::{AnyGame, Error, Job, Options, Result, job, table::Label};
use serde_json::json;

use crate::{arguments::Scope, context::Context, output};

/// Estimate the memory, disk and time of a solve, and build nothing
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone plan hex:7x6\n  foregone plan pawns:4x5..9 --memory 8G --threads 16"
)]
pub struct Plan {
    /// The games, as in hex:6 or pawns:1..20
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

/// Every table that these names and options ask for. A mistake in any is found before work starts on one.
pub fn wanted(context: &Context, names: &[String], scope: &Scope) -> Result<Vec<(AnyGame, Label)>> {
    let open = |name: &String| match &scope.from {
        Some(from) if !name.contains("..") => Ok(vec![context.catalog.open_for(name, Some(from))?]),
        _ => context.catalog.open_all(name),
    };
    let games = names
        .iter()
        .map(open)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten();
    games
        .map(|game| game.label(&scope.options()).map(|label| (game, label)))
        .collect()
}

/// Why a solve would be refused, with the largest size that would fit. `None`: it is worth trying.
pub fn refusal(
    context: &Context,
    game: &AnyGame,
    label: &Label,
    options: &Options,
    job: &Job,
) -> Result<Option<Error>> {
    let (reason, remedy) = match game.plan(label, job) {
        Ok(plan) => match context.folder.obstacle(&plan, job) {
            Some(obstacle) => (
                format!("{} is hopeless here: {obstacle}", label.game),
                " (--ignore-plan tries anyway)",
            ),
            None => return Ok(None),
        },
        Err(limit) if matches!(limit.root(), Error::Refused(_)) => {
            (crate::wording::error(&limit), "")
        }
        Err(other) => return Err(other),
    };
    let fits = largest_that_fits(context, game, options, job)
        .map(|fits| format!("; the largest that would fit is {fits}"));
    Ok(Some(Error::Refused(format!(
        "{reason}{}{remedy}",
        fits.unwrap_or_default()
    ))))
}

fn largest_that_fits(
    context: &Context,
    game: &AnyGame,
    options: &Options,
    job: &Job,
) -> Option<String> {
    let fits = |game: &AnyGame, options: &Options| {
        let plan = game.label(options).and_then(|label| game.plan(&label, job));
        plan.is_ok_and(|plan| context.folder.has_room_for(&plan, job))
    };
    let with_pieces = |pieces| {
        let mut options = options.clone();
        options.pieces = Some(pieces);
        options
    };
    match options.pieces {
        _ if options.from.is_some() => None,
        Some(most) => (1..most)
            .take_while(|&pieces| fits(game, &with_pieces(pieces)))
            .last()
            .map(|pieces| format!("--pieces {pieces}")),
        None => {
            let smaller = |game: &AnyGame| context.catalog.open(game.smaller()?).ok();
            std::iter::successors(smaller(game), smaller)
                .find(|game| fits(game, options))
                .map(|game| game.name().into())
        }
    }
}

impl Plan {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let (job, options) = (context.job()?, self.scope.options());
        for (game, label) in wanted(context, &self.games, &self.scope)? {
            let refusal = refusal(context, &game, &label, &options, job)?;
            let plan = game
                .plan(&label, job)
                .map_err(|limit| refusal.clone().unwrap_or(limit))?;
            let held = context.folder.holds(&game, &label);
            let refusal = held.clone().err().or(refusal);
            let memory = job.memory();
            let disk = job::free_disk(context.folder.path());
            if context.shared.json {
                output::json(&json!({
                    "game": label.game, "method": label.method, "threads": job.threads(), "seconds": plan.seconds,
                    "memory": plan.memory.round(), "least_memory": plan.least_memory.round(), "memory_budget": memory,
                    "disk": plan.disk.round(), "disk_free": disk, "rough": plan.rough,
                    "fits": context.folder.has_room_for(&plan, job), "refusal": refusal.as_ref().map(crate::wording::error),
                }))?;
                continue;
            }
            let verdict = match refusal {
                _ if held == Ok(true) => "it is finished already".into(),
                Some(refusal) => format!("solve would refuse: {}", crate::wording::error(&refusal)),
                None if plan.rough => "these figures are a rough guess".into(),
                None if context.folder.has_room_for(&plan, job) => "it fits".into(),
                None => "it may not fit".into(),
            };
            output::line(format_args!(
                "{}\n  memory  {} (the budget must be at least {}, and is {})\n  disk    {}{}\n  time    {} on {} thread{}\n  {verdict}",
                label.to_string(),
                output::size(plan.memory),
                output::size(plan.least_memory),
                output::size(memory as f64),
                output::size(plan.disk),
                disk.map_or(String::new(), |free| format!(
                    " ({} is free)",
                    output::size(free as f64)
                )),
                output::time(plan.seconds),
                job.threads(),
                if job.threads() == 1 { "" } else { "s" },
            ))?;
        }
        Ok(0)
    }
}
