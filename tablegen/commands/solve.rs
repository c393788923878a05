//! `solve`

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use clap::Args;
use foregone_engine::{
    Answer, AnyGame, Detail, Error, Job, Result, Table, rules::text::grouped, table::Label,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{plan, stats, tables::Description};
use crate::{
    arguments::{self, Scope},
    context::Context,
    monitor::Monitor,
    output,
};

/// Build the complete table of each game
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone solve hex:5 pawns:1..12 bridge:13
  foregone solve hex:4 --method sweep --distance
  foregone solve pawns:8x8 --pieces 4
  foregone solve hex:7x6 --memory 16G --time-limit 2h

A solve that is stopped keeps its work, and the same command resumes it.")]
pub struct Solve {
    /// The games, as in hex:5; a range such as pawns:1..20 is a batch
    #[arg(required = true, value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    scope: Scope,
    /// Build a table even if it is finished
    #[arg(long)]
    force: bool,
    /// Try a solve that the plan calls hopeless
    #[arg(long)]
    ignore_plan: bool,
    /// How often to save the work
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = arguments::duration)]
    checkpoint_every: Duration,
}

/// How one solve went. It may travel from another rank.
#[derive(Clone, Serialize, Deserialize)]
struct Attempt {
    /// Whether the table was built now.
    built: Result<bool>,
    seconds: f64,
    work: BTreeMap<String, u64>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    table: Description,
    positions: Option<String>,
    seconds: f64,
    built: bool,
    work: &'a BTreeMap<String, u64>,
    start: Option<Answer>,
}

impl Solve {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let wanted = plan::wanted(context, &self.games, &self.scope)?;
        let alone = context
            .job()?
            .clone()
            .with_checkpoints_every(self.checkpoint_every);
        let all = alone
            .clone()
            .with_peers(context.ranks.as_ref().map(|ranks| ranks.peers()));
        let monitor = context.monitor(alone.progress()).catch_signals()?;
        let attempt =
            |place: usize, job: &Job| self.attempt(context, &wanted[place], job, &monitor);

        // What cannot be split among the ranks is dealt to them, and done first.
        let whole = (0..wanted.len())
            .filter(|&place| all.ranks() > 1 && !wanted[place].0.splits(&wanted[place].1));
        let mine = whole
            .skip(all.rank())
            .step_by(all.ranks())
            .map(|place| (place, attempt(place, &alone)));
        let mut dealt: BTreeMap<usize, Attempt> = all
            .share(mine.collect::<Vec<_>>())?
            .into_iter()
            .flatten()
            .collect();

        let (mut counts, mut code, mut stopped) = ([0; 3], None, false);
        for (place, (game, label)) in wanted.iter().enumerate() {
            let Some(attempt) = dealt
                .remove(&place)
                .or_else(|| (!stopped).then(|| attempt(place, &all)))
            else {
                continue;
            };
            stopped |= matches!(attempt.built, Err(Error::Stopped(_)));
            if all.rank() > 0 {
                continue;
            }
            attempt.notes.iter().for_each(|note| context.note(note));
            match attempt
                .built
                .clone()
                .and_then(|built| print(context, game, label, built, &attempt).map(|()| built))
            {
                Ok(built) => counts[usize::from(!built)] += 1,
                Err(error) => {
                    // A stop decides the exit code, so that a scheduler's script can tell that there is more to do.
                    code = if stopped {
                        Some(error.code())
                    } else {
                        code.or(Some(error.code()))
                    };
                    counts[2] += usize::from(!matches!(error, Error::Stopped(_)));
                    complain(context, label, &error)?;
                }
            }
        }
        if wanted.len() > 1 {
            let ([built, kept, failed], left) =
                (counts, wanted.len() - counts.iter().sum::<usize>());
            let left = if left > 0 {
                format!(", {left} left to do")
            } else {
                String::new()
            };
            context.note(&format!(
                "{} tables: {built} solved, {kept} already finished, {failed} failed{left}",
                wanted.len()
            ));
        }
        Ok(code.unwrap_or(0))
    }

    fn attempt(
        &self,
        context: &Context,
        (game, label): &(AnyGame, Label),
        job: &Job,
        monitor: &Monitor,
    ) -> Attempt {
        let (started, folder) = (Instant::now(), &context.folder);
        let go_ahead = || {
            job.check_stopped()?;
            let is_needed = !folder.holds(game, label)? || self.force;
            let refusal = (is_needed && !self.ignore_plan)
                .then(|| plan::refusal(context, game, label, &self.scope.options(), job));
            refusal.transpose()?.flatten().map_or(Ok(()), Err)
        };
        let solve = || {
            job.share(go_ahead())?.into_iter().collect::<Result<()>>()?;
            Ok(if self.force {
                folder.solve_again(game, label, job)
            } else {
                folder.solve(game, label, job)
            }?
            .built)
        };
        let built = monitor.watch(&label.game, solve);
        let mut work = BTreeMap::new();
        let counts: Vec<_> = job
            .progress()
            .take_work()
            .into_iter()
            .map(|(what, amount)| (what.to_string(), amount))
            .collect();
        for (what, amount) in job.share(counts).into_iter().flatten().flatten() {
            *work.entry(what).or_default() += amount;
        }
        Attempt {
            built,
            seconds: started.elapsed().as_secs_f64(),
            work,
            notes: job.progress().take_notes(),
        }
    }
}

fn complain(context: &Context, label: &Label, error: &Error) -> Result<()> {
    let cause = crate::wording::error(error);
    let message = match error.root() {
        Error::Stopped(_) | Error::Exhausted(_) if context.folder.has_saved_work(label) => {
            format!("{cause}; the work saved so far is kept, and the same command resumes it")
        }
        Error::Stopped(_) | Error::Exhausted(_) => format!("{cause}; no work was saved"),
        _ => cause,
    };
    output::error(if message.starts_with(&label.game) {
        message.clone()
    } else {
        format!("{}: {message}", label.game)
    });
    if context.shared.json {
        output::json(&json!({"game": label.game, "code": error.code(), "error": message}))
    } else {
        Ok(())
    }
}

fn print(
    context: &Context,
    game: &AnyGame,
    label: &Label,
    built: bool,
    attempt: &Attempt,
) -> Result<()> {
    let table = Table::open_for(context.folder.path_of(label), label)?;
    let (book, first) = (
        game.book(vec![table.clone()])?,
        label.from.as_deref().or(game.has_start().then_some("")),
    );
    let start = match first.map(|position| book.lookup(position, Detail::Moves)) {
        Some(Err(Error::NotCovered { .. })) => None,
        start => start.transpose()?,
    };
    let positions = match book.covered() {
        // A pattern database holds estimates, and no position's result.
        Err(Error::NotCovered { .. }) => Some(0u8.into()),
        covered => covered?,
    }
    .map(|positions| positions.to_string());
    if context.shared.json {
        let Attempt {
            seconds, ref work, ..
        } = *attempt;
        return output::json(&Printed {
            table: Description::of(&table),
            positions,
            seconds,
            built,
            work,
            start,
        });
    }
    let result = match &start {
        Some(start) => {
            let moves: Vec<_> = start.winning_moves().collect();
            let moves = if moves.is_empty() {
                "none".into()
            } else {
                output::moves(&moves)
            };
            format!(
                "  {} to move: {}\n  winning moves: {moves}",
                start.to_move, start.verdict
            )
        }
        // The job may have been told to stop by now, and a finished table should still be reported.
        None => match book.statistics(&context.job()?.clone().with_progress(Default::default())) {
            Err(Error::NotCovered { .. }) => {
                "  it holds estimates for prove, and no results".into()
            }
            census => stats::summary(&census?.1),
        },
    };
    output::line(format_args!(
        "{}\n{result}\n  {} positions, {}, {}\n  {}",
        label.to_string(),
        positions.map_or("all".into(), grouped),
        output::size(table.bytes() as f64),
        if built {
            output::time(attempt.seconds)
        } else {
            "already finished".into()
        },
        table.path().display(),
    ))
}
