//! `plan`: estimates the cost of solves. It also decides which solves are refused as hopeless.

use clap::Args;
use foregone_engine::{AnyGame, Error, Job, Options, Result, job, rules::Advice};
use serde::Serialize;
use serde_json::json;

use super::batch::{Batch, Identity, Item, Target};
use crate::{
    context::Context,
    output::{self, Failure},
    wording,
};

/// Estimate the memory, disk and time that a solve needs
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone plan hex:7x6
  foregone plan pawns:4x5..9 --memory 8G --threads 16
  foregone plan --jobs night.txt --each-limit 1h

It takes the options of solve, and says what that would have left to do.")]
pub struct Plan {
    #[command(flatten)]
    batch: Batch,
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
    let mut error = Error::Refused(format!("{} is hopeless here: {obstacle}", label.game));
    if let Some(words) = alternative() {
        error = wording::advised(error, words);
    }
    Ok(Some(error.advised(Advice::Override("ignore-plan".into()))))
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

/// What `solve` would find for one item.
struct Forecast {
    job: Job,
    plan: job::Plan,
    is_finished: bool,
    refusal: Option<Error>,
    has_saved_work: bool,
    /// The share of the solve that its saved work holds, if that is known.
    done: Option<f64>,
}

impl Forecast {
    /// It fails if there can be no estimate.
    fn of(context: &Context, item: &Item) -> Result<Forecast> {
        let target = item.target.as_ref().map_err(Error::clone)?;
        let Target { game, label } = target;
        let options = &item.options;
        let job = item.job(context, context.job()?)?;
        let hopeless = refusal(context, target, &options.scope.options(), &job)?;
        let plan = match game.plan(label, &job) {
            Ok(plan) => plan,
            Err(limit) => return Err(hopeless.unwrap_or(limit)),
        };
        let is_held = context.folder.holds(game, label);
        let saved = context.folder.saved_work(label);
        Ok(Forecast {
            job,
            plan,
            is_finished: is_held == Ok(true) && !options.force,
            refusal: is_held.err().or(hopeless.filter(|_| !options.ignore_plan)),
            has_saved_work: saved.is_some(),
            done: saved.and_then(|work| work.done),
        })
    }

    fn fraction_done(&self) -> Option<f64> {
        match (self.is_finished, self.has_saved_work) {
            (true, _) => Some(1.0),
            (false, true) => self.done,
            (false, false) => Some(0.0),
        }
    }

    fn seconds_left(&self) -> f64 {
        self.plan.seconds * (1.0 - self.fraction_done().unwrap_or(0.0))
    }

    fn print(&self, context: &Context, item: &Item) -> Result<()> {
        let Forecast { job, plan, .. } = self;
        let refusal = self.refusal.as_ref().map(wording::error);
        let fits = context.folder.has_room_for(plan, job);
        let free_disk = job::free_disk(context.folder.path());
        if context.shared.json {
            let fields = json!({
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
                "finished": self.is_finished,
                "done": self.fraction_done(),
                "seconds_left": self.seconds_left(),
            });
            return output::json(&Printed {
                item: item.identity(),
                fields,
            });
        }
        let mut lines = vec![item.title(), describe_costs(plan, job, free_disk)];
        if self.has_saved_work && !self.is_finished {
            lines.push(match self.done {
                Some(done) => format!(
                    "  saved   {} is done, and about {} is left",
                    output::percent(done),
                    output::time(self.seconds_left())
                ),
                None => "  saved   some work, which does not say how much is done".into(),
            });
        }
        lines.push(match refusal {
            _ if self.is_finished => "  it is finished already".into(),
            Some(refusal) => format!("  solve would refuse: {refusal}"),
            None if plan.rough => "  these figures are a rough guess".into(),
            None if fits => "  it fits".into(),
            None => "  it may not fit".into(),
        });
        output::line(lines.join("\n"))
    }
}

#[derive(Serialize)]
struct Printed<'a, T> {
    #[serde(flatten)]
    item: Identity<'a>,
    #[serde(flatten)]
    fields: T,
}

/// What a batch has left to do. The costs are those of the tables that are to do.
#[derive(Default, Serialize)]
struct Total {
    tables: usize,
    finished: usize,
    refused: usize,
    to_do: usize,
    /// How many of those would be stopped by their own limit, and count only up to it.
    past_limit: usize,
    /// The sum, as if they ran one after another.
    seconds: f64,
    /// The most that any needs.
    memory: f64,
    /// The sum of the peaks.
    disk: f64,
    disk_free: Option<u64>,
    rough: bool,
}

impl Total {
    fn add(&mut self, item: &Item, forecast: &Forecast) {
        if forecast.is_finished {
            self.finished += 1;
            return;
        }
        if forecast.refusal.is_some() {
            self.refused += 1;
            return;
        }
        let limit = item.options.limit.each_limit;
        let limit = limit.map_or(f64::INFINITY, |limit| limit.as_secs_f64());
        self.to_do += 1;
        self.past_limit += usize::from(forecast.seconds_left() > limit);
        self.seconds += forecast.seconds_left().min(limit);
        self.memory = self.memory.max(forecast.plan.memory.round());
        self.disk += forecast.plan.disk.round();
        self.rough |= forecast.plan.rough;
    }

    fn describe(&self) -> String {
        let mut lines = vec![format!(
            "total of {} tables: {} finished, {} refused, {} to do",
            self.tables, self.finished, self.refused, self.to_do
        )];
        if self.to_do > 0 {
            lines.push(format!(
                "  memory  {} for the largest",
                output::size(self.memory)
            ));
            lines.push(format!(
                "  disk    {}",
                describe_disk(self.disk, self.disk_free)
            ));
            lines.push(format!("  time    {}", output::time(self.seconds)));
        }
        if self.past_limit > 0 {
            lines.push(format!("  --each-limit would stop {}", self.past_limit));
        }
        if self.disk_free.is_some_and(|free| self.disk > free as f64) {
            lines.push("  together they may not fit on the disk".into());
        }
        if self.rough {
            lines.push("  some of these figures are a rough guess".into());
        }
        lines.join("\n")
    }
}

impl Plan {
    /// The exit code is that of the first item that has no estimate.
    pub fn run(&self, context: &Context) -> Result<u8> {
        let json = context.shared.json;
        let items = self.batch.items(context)?;
        context.job()?;
        let mut total = Total {
            tables: items.len(),
            disk_free: job::free_disk(context.folder.path()),
            ..Total::default()
        };
        let mut code = None;
        for item in &items {
            match Forecast::of(context, item) {
                Ok(forecast) => {
                    forecast.print(context, item)?;
                    total.add(item, &forecast);
                }
                Err(error) => {
                    code.get_or_insert(error.code());
                    total.refused += 1;
                    let fields = Failure::of(&error);
                    output::error_about(&item.name, &fields);
                    if json {
                        output::json(&Printed {
                            item: item.identity(),
                            fields,
                        })?;
                    } else if items.len() > 1 {
                        output::line(format!("{}\n  no estimate: {error}", item.title()))?;
                    }
                }
            }
        }
        if items.len() > 1 && json {
            // Standard output has one object for each table, and nothing else.
            context.event("summary", Some(&total.describe()), &json!(total));
        } else if items.len() > 1 {
            output::line(total.describe())?;
        }
        Ok(code.unwrap_or(0))
    }
}

fn describe_disk(bytes: f64, free: Option<u64>) -> String {
    let size = output::size(bytes);
    match free {
        Some(free) => format!("{size} ({} is free)", output::size(free as f64)),
        None => size,
    }
}

fn describe_costs(plan: &job::Plan, job: &Job, free_disk: Option<u64>) -> String {
    let memory = format!(
        "{} (the budget must be at least {}, and is {})",
        output::size(plan.memory),
        output::size(plan.least_memory),
        output::size(job.memory() as f64),
    );
    let disk = describe_disk(plan.disk, free_disk);
    let time = output::time(plan.seconds);
    let threads = output::count(job.threads(), "thread");
    format!("  memory  {memory}\n  disk    {disk}\n  time    {time} on {threads}")
}
