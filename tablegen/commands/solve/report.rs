//! Prints how each solve of a batch went, and a summary of them all.

use std::collections::BTreeMap;

use foregone_engine::{Answer, Book, Detail, Error, Result, Table, rules::text::grouped};
use serde::Serialize;
use serde_json::json;

use super::attempt::Attempt;
use crate::{
    commands::{
        batch::{Identity, Item, Target},
        stats,
        tables::Description,
    },
    context::Context,
    output::{self, Failure},
    table_cache::is_not_covered,
    usage::UsageReport,
    wording,
};

/// What became of an item.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Solved,
    AlreadyFinished,
    Failed,
    Stopped,
    NotStarted,
}

#[derive(Serialize)]
struct PrintedTable<'a> {
    #[serde(flatten)]
    table: Description,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_line: Option<usize>,
    status: Status,
    positions: Option<String>,
    seconds: f64,
    built: bool,
    work: &'a BTreeMap<String, u64>,
    usage: &'a UsageReport,
    start: Option<Answer>,
}

#[derive(Serialize)]
struct PrintedFailure<'a> {
    #[serde(flatten)]
    failure: Failure,
    #[serde(flatten)]
    item: Identity<'a>,
    status: Status,
    seconds: f64,
    /// The share of the solve that its saved work holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    done: Option<f64>,
}

pub struct Reporter<'a> {
    context: &'a Context,
    is_batch: bool,
    statuses: Vec<Status>,
    code: Option<u8>,
    /// The stop that was last printed as an error.
    last_stop: Option<Error>,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a Context, items: usize) -> Reporter<'a> {
        Reporter {
            context,
            is_batch: items > 1,
            statuses: Vec::new(),
            code: None,
            last_stop: None,
        }
    }

    /// Prints an attempt's notes, and then its table or its failure.
    pub fn report(&mut self, item: &Item, attempt: &Attempt) -> Result<()> {
        for note in &attempt.notes {
            self.context.note(note);
        }
        let status = match self.print_table(item, attempt) {
            Ok(status) => status,
            Err(error) => self.print_failure(item, attempt, error)?,
        };
        self.statuses.push(status);
        let mut fields = json!(item.identity());
        fields["status"] = json!(status);
        self.context.event("item", None, &fields);
        Ok(())
    }

    /// Prints the summary of a batch, and returns the exit code.
    pub fn finish(self) -> u8 {
        let count = |wanted| {
            self.statuses
                .iter()
                .filter(|&&status| status == wanted)
                .count()
        };
        let total = self.statuses.len();
        let solved = count(Status::Solved);
        let finished = count(Status::AlreadyFinished);
        let failed = count(Status::Failed);
        let left = total - solved - finished - failed;
        let mut text = format!(
            "{total} tables: {solved} solved, {finished} already finished, {failed} failed"
        );
        if left > 0 {
            text += &format!(", {left} left to do");
        }
        let fields = json!({
            "tables": total,
            "solved": solved,
            "already_finished": finished,
            "failed": failed,
            "left": left,
        });
        if self.is_batch {
            self.context.event("summary", Some(&text), &fields);
        }
        self.code.unwrap_or(0)
    }

    fn print_failure(
        &mut self,
        item: &Item,
        attempt: &Attempt,
        mut error: Error,
    ) -> Result<Status> {
        let status = match error.root() {
            Error::Stopped(_) if attempt.was_started => Status::Stopped,
            Error::Stopped(_) => Status::NotStarted,
            _ => Status::Failed,
        };
        // A stop decides the exit code, so that a scheduler's script can tell that there is more
        // to do.
        if status != Status::Failed || self.code.is_none() {
            self.code = Some(error.code());
        }
        // The items after a stop do not each repeat it.
        let is_news = status != Status::NotStarted || self.last_stop.as_ref() != Some(&error);
        if status != Status::Failed {
            self.last_stop = Some(error.clone());
        }
        let folder = &self.context.folder;
        let saved = item.label().and_then(|label| folder.saved_work(label));
        if matches!(error.root(), Error::Stopped(_) | Error::Exhausted(_)) {
            let words = match (&saved, status) {
                (Some(_), _) => "the work saved so far is kept, and the same command resumes it",
                (None, Status::NotStarted) => "it was not started, and no work was saved",
                (None, _) => "no work was saved",
            };
            error = wording::advised(error, words.into());
        }
        let failure = Failure::of(&error);
        if is_news {
            output::error_about(&item.name, &failure);
        }
        let done = saved.and_then(|work| work.done);
        if self.context.shared.json {
            output::json(&PrintedFailure {
                failure,
                item: item.identity(),
                status,
                seconds: attempt.seconds,
                done,
            })?;
        } else if self.is_batch {
            let mut words = match status {
                Status::NotStarted => "not started".into(),
                Status::Stopped => format!("stopped after {}", output::time(attempt.seconds)),
                _ => format!("failed: {}", error.root()),
            };
            if let Some(done) = done {
                words += &format!("; {} is done and saved", output::percent(done));
            }
            output::line(format!("{}\n  {words}", item.title()))?;
        }
        Ok(status)
    }

    /// Whether the table was built now. One whose turn came after a stop may be there all the same.
    fn was_built(&self, item: &Item, target: &Target, attempt: &Attempt) -> Result<bool> {
        let is_there = || self.context.folder.holds(&target.game, &target.label) == Ok(true);
        if !attempt.was_started && !item.options.force && is_there() {
            return Ok(false);
        }
        attempt.built.clone()
    }

    fn print_table(&self, item: &Item, attempt: &Attempt) -> Result<Status> {
        let context = self.context;
        let target = item.target.as_ref().map_err(Error::clone)?;
        let built = self.was_built(item, target, attempt)?;
        let status = if built {
            Status::Solved
        } else {
            Status::AlreadyFinished
        };
        let Target { game, label } = target;
        let table = Table::open_for(context.folder.path_of(label), label)?;
        let book = game.book(vec![table.clone()])?;
        let start = answer_start(target, &book)?;
        let positions = match book.covered() {
            Ok(covered) => covered.map(|positions| positions.to_string()),
            // A pattern database holds estimates, and no position's result.
            Err(error) if is_not_covered(&error) => Some("0".into()),
            Err(error) => return Err(error),
        };
        if context.shared.json {
            output::json(&PrintedTable {
                table: Description::of(&table),
                input_line: item.input_line,
                status,
                positions,
                seconds: attempt.seconds,
                built,
                work: &attempt.work,
                usage: &attempt.usage,
                start,
            })?;
            return Ok(status);
        }
        let mut lines = vec![label.to_string()];
        match &start {
            Some(start) => lines.push(describe_start(start)),
            None if attempt.was_started => lines.push(describe_contents(context, &book)?),
            // Counting may take long, and the batch has been told to stop.
            None => {}
        }
        let positions = positions.map_or("all".into(), grouped);
        let size = output::size(table.bytes() as f64);
        let time = if built {
            output::time(attempt.seconds)
        } else {
            "already finished".into()
        };
        lines.push(format!("  {positions} positions, {size}, {time}"));
        lines.push(format!("  {}", table.path().display()));
        if context.shared.verbose && built {
            lines.push(attempt.usage.describe());
        }
        output::line(lines.join("\n"))?;
        Ok(status)
    }
}

/// The answer for the position from which the table starts, if it covers one.
fn answer_start(target: &Target, book: &Book) -> Result<Option<Answer>> {
    let position = match &target.label.from {
        Some(from) => from.as_str(),
        None if target.game.has_start() => "",
        None => return Ok(None),
    };
    match book.lookup(position, Detail::Moves) {
        Ok(answer) => Ok(Some(answer)),
        Err(error) if is_not_covered(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn describe_start(start: &Answer) -> String {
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

/// The statistics of a table that covers no starting position.
fn describe_contents(context: &Context, book: &Book) -> Result<String> {
    // The job may have been told to stop by now, and a finished table should still be reported.
    let job = context.job()?.clone().with_progress(Default::default());
    match book.statistics(&job) {
        Ok((_, statistics)) => Ok(stats::summary(&statistics)),
        Err(error) if is_not_covered(&error) => {
            Ok("  it holds estimates for prove, and no results".into())
        }
        Err(error) => Err(error),
    }
}
