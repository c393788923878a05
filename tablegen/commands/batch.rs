//! The tables that `solve` or `plan` is asked for: by names, by ranges, or by a job file.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Args, Command, CommandFactory, FromArgMatches, Parser};
use foregone_engine::{
    AnyGame, Error, Job, Result,
    job::MAX_THREADS,
    rules::{Advice, Label, Place, text},
};
use serde::Serialize;

use crate::{
    arguments::{self, EachLimit, Scope, Tuning},
    context::Context,
    input::{job_file, whole},
    output::{Failure, Subject},
    words,
};

/// The most tables in one batch.
const MAX_ITEMS: usize = 100_000;
/// The most mistakes in a job file that are reported.
const MAX_MISTAKES: usize = 20;
const CHECKPOINT_EVERY: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Batch {
    /// The games, as in hex:5; any number may be a range, as in pawns:3..4x2..6
    #[arg(required_unless_present = "jobs", value_name = "GAME")]
    games: Vec<String>,
    /// Read jobs from this file, or from standard input for -: on each line, a game and its own
    /// options
    #[arg(long, value_name = "FILE")]
    jobs: Option<PathBuf>,
    #[command(flatten)]
    options: ItemOptions,
}

/// The options that a line of a job file may give. Those of the command line are its defaults.
#[derive(Args, Clone)]
pub struct ItemOptions {
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    pub limit: EachLimit,
    /// Build a table again, even if it exists
    #[arg(long)]
    pub force: bool,
    /// Try a solve that would be refused because of its estimated cost
    #[arg(long)]
    pub ignore_plan: bool,
    /// How often to save the work [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = arguments::duration)]
    checkpoint_every: Option<Duration>,
    #[arg(skip)]
    pub threads: Option<usize>,
    #[arg(skip)]
    pub memory: Option<u64>,
}

/// A line of a job file.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Line {
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    options: ItemOptions,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    #[arg(long, value_name = "SIZE", value_parser = arguments::bytes)]
    memory: Option<u64>,
    #[arg(long, value_name = "TIME", value_parser = arguments::duration, conflicts_with = "each_limit")]
    time_limit: Option<Duration>,
}

/// The options that only the command line can give.
const WHOLE_BATCH_OPTIONS: [&str; 6] = [
    "--dir",
    "--jobs",
    "--json",
    "--progress",
    "--quiet",
    "--verbose",
];

/// A table that a command is asked to build or to plan.
pub struct Target {
    pub game: AnyGame,
    pub label: Label,
}

/// One item of a batch.
pub struct Item {
    /// The game's full name or, if it cannot be opened, the name as it was typed.
    pub name: String,
    /// A size that is past its game's limits fails when its turn comes, as a hopeless one does.
    pub target: Result<Target>,
    pub options: Arc<ItemOptions>,
    /// Its line in the job file.
    pub input_line: Option<usize>,
}

/// The fields by which JSON says which item it is about.
#[derive(Serialize)]
pub struct Identity<'a> {
    #[serde(flatten)]
    label: Option<&'a Label>,
    #[serde(flatten)]
    game: Option<Subject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_line: Option<usize>,
}

impl Item {
    pub fn label(&self) -> Option<&Label> {
        self.target.as_ref().ok().map(|target| &target.label)
    }

    /// The table's label in words.
    pub fn title(&self) -> String {
        self.label().map_or(self.name.clone(), Label::to_string)
    }

    pub fn identity(&self) -> Identity<'_> {
        let game = self.name.clone();
        Identity {
            label: self.label(),
            game: self.label().is_none().then_some(Subject::Game { game }),
            input_line: self.input_line,
        }
    }

    /// The job for this item. A line of a job file may ask for fewer threads or less memory than
    /// `whole` has. It gets more only if the command line sets no limit.
    pub fn job(&self, context: &Context, whole: &Job) -> Result<Job> {
        let options = &self.options;
        let mut job = whole.clone();
        if let Some(threads) = options.threads {
            let most = context.shared.threads.first().copied();
            let threads = threads.min(most.unwrap_or(threads));
            job = context.job_on(Some(threads))?;
        }
        if let Some(memory) = options.memory {
            job = job.with_memory(memory.min(context.shared.memory.unwrap_or(memory)));
        }
        Ok(job
            .with_settings(options.tuning.settings())
            .with_checkpoints_every(options.checkpoint_every.unwrap_or(CHECKPOINT_EVERY)))
    }
}

impl Batch {
    /// Every table that is asked for, in order. Any mistake is found before work starts on the first.
    pub fn items(&self, context: &Context) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        add_items(context, &self.games, self.options.clone(), None, &mut items)?;
        if let Some(path) = &self.jobs {
            self.add_jobs(context, path, &mut items)?;
        }
        Ok(items)
    }

    /// Adds the jobs of a file. Of several mistakes, all but the last are printed here.
    fn add_jobs(&self, context: &Context, path: &Path, items: &mut Vec<Item>) -> Result<()> {
        let lines = job_file::read(path).map_err(|error| advise_on_number(error, path))?;
        let path = whole::name(path);
        if lines.is_empty() {
            let cause = "it has no jobs; write a game on each line, as in hex:5 --distance";
            return Err(Error::Input(cause.into()).in_file(path));
        }
        let mut parser = Line::command();
        let mut mistakes = Vec::new();
        for line in lines {
            let added = line.words.and_then(|words| {
                let parsed = parse_line(context, &mut parser, words)?;
                let options = parsed.options_over(&self.options);
                add_items(context, &parsed.games, options, Some(line.number), items)
            });
            if let Err(error) = added {
                mistakes.push(error.at(Place::Line(line.number)).in_file(path));
            }
            if mistakes.len() == MAX_MISTAKES || items.len() > MAX_ITEMS {
                break;
            }
        }
        let Some(last) = mistakes.pop() else {
            return Ok(());
        };
        if context.ranks.as_ref().is_none_or(|ranks| ranks.is_first()) {
            for mistake in &mistakes {
                Failure::with_line_of(mistake).print(context.shared.json)?;
            }
        }
        Err(last)
    }
}

/// In many programs, `--jobs 4` means four threads.
fn advise_on_number(error: Error, path: &Path) -> Error {
    match path.to_str().filter(|name| name.parse::<u16>().is_ok()) {
        Some(number) => error.advised(Advice::give("threads", &[number])),
        None => error,
    }
}

fn parse_line(context: &Context, parser: &mut Command, words: Vec<String>) -> Result<Line> {
    for word in &words {
        let option = word.split('=').next().unwrap_or_default();
        if WHOLE_BATCH_OPTIONS.contains(&option) {
            return Err(Error::Input(format!(
                "{option} is for the whole batch, so give it on the command line"
            )));
        }
    }
    // A line may be a whole command, pasted from a script.
    let mut own = &words[..];
    for name in ["foregone", "solve"] {
        if own
            .first()
            .is_some_and(|word| word.eq_ignore_ascii_case(name))
        {
            own = &own[1..];
        }
    }
    let own = words::normalise(own.iter().map(OsString::from).collect(), &context.catalog);
    parser
        .try_get_matches_from_mut(own)
        .and_then(|matches| Line::from_arg_matches(&matches))
        .map_err(|error| Error::Input(words::first_paragraph(&error)))
}

impl Line {
    fn options_over(&self, defaults: &ItemOptions) -> ItemOptions {
        let own = &self.options;
        let each_limit = own.limit.each_limit.or(self.time_limit);
        let assignments = [&defaults.tuning, &own.tuning].map(|tuning| &tuning.assignments[..]);
        ItemOptions {
            scope: own.scope.over(&defaults.scope),
            tuning: Tuning {
                assignments: assignments.concat(),
            },
            limit: EachLimit {
                each_limit: each_limit.or(defaults.limit.each_limit),
            },
            force: own.force || defaults.force,
            ignore_plan: own.ignore_plan || defaults.ignore_plan,
            checkpoint_every: own.checkpoint_every.or(defaults.checkpoint_every),
            threads: self.threads.map(usize::from),
            memory: self.memory,
        }
    }
}

fn add_items(
    context: &Context,
    names: &[String],
    options: ItemOptions,
    input_line: Option<usize>,
    items: &mut Vec<Item>,
) -> Result<()> {
    let options = Arc::new(options);
    for name in names {
        for member in context.catalog.members(name)? {
            let target = match target(context, &member.name, &options) {
                Err(error) if !matches!(error.root(), Error::Refused(_)) => return Err(error),
                target => target,
            };
            let name = match &target {
                Ok(target) => target.label.game.clone(),
                Err(_) => member.name,
            };
            items.push(Item {
                name,
                target,
                options: Arc::clone(&options),
                input_line,
            });
        }
        if items.len() > MAX_ITEMS {
            return Err(Error::Refused(format!(
                "a batch may have at most {} tables",
                text::grouped(MAX_ITEMS)
            )));
        }
    }
    Ok(())
}

fn target(context: &Context, name: &str, options: &ItemOptions) -> Result<Target> {
    let scope = &options.scope;
    let game = context.catalog.open_for(name, scope.from.as_deref())?;
    let label = game.label(&scope.options())?;
    game.check_settings(&label, &options.tuning.settings())?;
    Ok(Target { game, label })
}
