//! `plan`: estimates the cost of solves. It also decides which solves are refused as hopeless.

use clap::Args;
use foregone_engine::{AnyGame, Error, Job, Options, Result, job, rules::Label};
use serde_json::json;

use crate::{
    arguments::{Scope, Tuning},
    context::Context,
    output, wording,
};

/// Ends the refusal of a solve that only the estimate speaks against.
const OVERRIDE: &str = "(--ignore-plan tries anyway)";

/// Estimate the memory, disk and time that a solve needs, without building anything
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone plan hex:7x6
  foregone plan pawns:4x5..9 --memory 8G --threads 16")]
pub struct Plan {
    /// The games, as in hex:6 or pawns:1..20
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    tuning: Tuning,
}

/// A table that a command is asked to build or to plan.
pub struct Target {
    pub game: AnyGame,
    pub label: Label,
}

/// Every table that these names and options ask for. A mistake in any of them is found before
/// work starts on the first.
pub fn targets(context: &Context, names: &[String], scope: &Scope) -> Result<Vec<Target>> {
    let mut games = Vec::new();
    for name in names {
        match &scope.from {
            Some(from) if !context.catalog.has_range(name) => {
                games.push(context.catalog.open_for(name, Some(from))?);
            }
            _ => games.extend(context.catalog.open_all(name)?),
        }
    }
    let options = scope.options();
    let mut targets = Vec::new();
    for game in games {
        let label = game.label(&options)?;
        targets.push(Target { game, label });
    }
    Ok(targets)
}

/// Why a solve would be refused, with the largest size that would fit. It is `None` if the solve
/// is worth trying.
pub fn refusal(
    context: &Context,
    Target { game, label }: &Target,
    options: &Options,
    job: &Job,
) -> Result<Option<Error>> {
    let alternative = || {
        let largest = largest_that_fits(context, game, options, job)?;
        Some(format!("the largest that would fit is {largest}"))
    };
    let plan = match game.plan(label, job) {
        Ok(plan) => plan,
        Err(limit) if matches!(limit.root(), Error::Refused(_)) => {
            return Ok(Some(match alternative() {
                Some(words) => wording::advised(limit, words),
                None => limit,
            }));
        }
        Err(other) => return Err(other),
    };
    let Some(obstacle) = context.folder.obstacle(&plan, job) else {
        return Ok(None);
    };
    let reason = format!("{} is hopeless here: {obstacle}", label.game);
    Ok(Some(match alternative() {
        Some(words) => wording::advised(Error::Refused(reason), format!("{words} {OVERRIDE}")),
        None => Error::Refused(format!("{reason} {OVERRIDE}")),
    }))
}

/// The largest smaller game, or number of pieces, whose table this machine can build.
fn largest_that_fits(
    context: &Context,
    game: &AnyGame,
    options: &Options,
    job: &Job,
) -> Option<String> {
    if options.from.is_some() {
        return None;
    }
    let fits = |game: &AnyGame, options: &Options| {
        let plan = game.label(options).and_then(|label| game.plan(&label, job));
        plan.is_ok_and(|plan| context.folder.has_room_for(&plan, job))
    };
    if let Some(asked) = options.pieces {
        let mut largest = None;
        let mut fewer = options.clone();
        for pieces in 1..asked {
            fewer.pieces = Some(pieces);
            if !fits(game, &fewer) {
                break;
            }
            largest = Some(format!("--pieces {pieces}"));
        }
        return largest;
    }
    let mut game = game.clone();
    loop {
        game = context.catalog.open(game.smaller()?).ok()?;
        if fits(&game, options) {
            return Some(game.name().into());
        }
    }
}

impl Plan {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let job = &context.job()?.clone().with_settings(self.tuning.settings());
        for target in targets(context, &self.games, &self.scope)? {
            self.print(context, &target, job)?;
        }
        Ok(0)
    }

    fn print(&self, context: &Context, target: &Target, job: &Job) -> Result<()> {
        let Target { game, label } = target;
        let refusal = refusal(context, target, &self.scope.options(), job)?;
        let plan = match game.plan(label, job) {
            Ok(plan) => plan,
            Err(limit) => return Err(refusal.unwrap_or(limit)),
        };
        let is_finished = context.folder.holds(game, label);
        let refusal = is_finished.clone().err().or(refusal);
        let refusal = refusal.as_ref().map(wording::error);
        let fits = context.folder.has_room_for(&plan, job);
        let free_disk = job::free_disk(context.folder.path());
        if context.shared.json {
            return output::json(&json!({
                "game": label.game,
                "method": label.method,
                "threads": job.threads(),
                "seconds": plan.seconds,
                "memory": plan.memory.round(),
                "least_memory": plan.least_memory.round(),
                "memory_budget": job.memory(),
                "disk": plan.disk.round(),
                "disk_free": free_disk,
                "rough": plan.rough,
                "fits": fits,
                "refusal": refusal,
            }));
        }
        let verdict = match refusal {
            _ if is_finished == Ok(true) => "it is finished already".into(),
            Some(refusal) => format!("solve would refuse: {refusal}"),
            None if plan.rough => "these figures are a rough guess".into(),
            None if fits => "it fits".into(),
            None => "it may not fit".into(),
        };
        let costs = describe_costs(&plan, job, free_disk);
        output::line(format!("{label}\n{costs}\n  {verdict}"))
    }
}

fn describe_costs(plan: &job::Plan, job: &Job, free_disk: Option<u64>) -> String {
    let memory = format!(
        "{} (the budget must be at least {}, and is {})",
        output::size(plan.memory),
        output::size(plan.least_memory),
        output::size(job.memory() as f64),
    );
    let mut disk = output::size(plan.disk);
    if let Some(free) = free_disk {
        disk += &format!(" ({} is free)", output::size(free as f64));
    }
    let time = output::time(plan.seconds);
    let threads = match job.threads() {
        1 => "1 thread".into(),
        threads => format!("{threads} threads"),
    };
    format!("  memory  {memory}\n  disk    {disk}\n  time    {time} on {threads}")
}
