//! `solve`: builds tables.

mod attempt;
mod report;
mod schedule;

use std::collections::BTreeMap;

use clap::Args;
use foregone_engine::{Error, Job, Result};

use super::batch::{Batch, Item};
use crate::context::Context;
use attempt::{Attempt, Runner};
use report::Reporter;

/// Build a table of the result of every position of a game
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone solve hex:5 pawns:1..12 bridge:13
  foregone solve hex:4 --method sweep --distance
  foregone solve pawns:8x8 --pieces 4
  foregone solve hex:7x6 --memory 16G --time-limit 2h
  foregone solve pawns:3..5x2..8 --each-limit 10m
  foregone solve --jobs night.txt --json --progress json

A solve that is stopped keeps its work, and the same command resumes it.")]
pub struct Solve {
    #[command(flatten)]
    batch: Batch,
}

impl Solve {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let items = self.batch.items(context)?;
        let runner = Runner::start(context)?;
        let mut reporter = Reporter::new(context, items.len());
        match &context.ranks {
            Some(ranks) => {
                let group = context.job()?.clone().with_peers(Some(ranks.peers()));
                run_on_ranks(&runner, &items, &group, &mut reporter)?;
            }
            None => {
                let all: Vec<_> = items.iter().collect();
                schedule::run(&runner, &all, &mut |item, attempt| {
                    reporter.report(item, &attempt)
                })?;
            }
        }
        Ok(reporter.finish())
    }
}

/// The solves that cannot be split among the ranks are dealt out to them, and done first. Then all
/// the ranks do each of the others together, and the first reports.
fn run_on_ranks(
    runner: &Runner,
    items: &[Item],
    group: &Job,
    reporter: &mut Reporter,
) -> Result<()> {
    let splits = |item: &Item| {
        let target = item.target.as_ref();
        target.is_ok_and(|target| target.game.splits(&target.label))
    };
    let batch = Vec::from_iter(items.iter().map(|item| (item.name.clone(), splits(item))));
    let batches = group.share(batch)?;
    if let Some(rank) = batches.iter().position(|batch| *batch != batches[0]) {
        return Err(Error::Input(format!(
            "rank {rank} has other jobs than rank 0; give every rank the same command and the same \
             files"
        )));
    }
    let (indexes, own): (Vec<_>, Vec<_>) = items
        .iter()
        .enumerate()
        .filter(|(_, item)| !splits(item))
        .skip(group.rank())
        .step_by(group.ranks())
        .unzip();
    let mut attempts = Vec::new();
    schedule::run(runner, &own, &mut |_, attempt| {
        attempts.push(attempt);
        Ok(())
    })?;
    let by_rank = group.share(Vec::from_iter(indexes.into_iter().zip(attempts)))?;
    let mut dealt: BTreeMap<usize, Attempt> = by_rank.into_iter().flatten().collect();

    for (index, item) in items.iter().enumerate() {
        let attempt = match dealt.remove(&index) {
            Some(attempt) => attempt,
            None => runner.attempt_on_all_ranks(item)?,
        };
        if group.rank() == 0 {
            reporter.report(item, &attempt)?;
        }
    }
    Ok(())
}
