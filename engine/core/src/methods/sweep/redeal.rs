//! Deals the work that one number of ranks has saved among another number.
//!
//! Each rank reads the checkpoints of some of the old ranks, and sends every key to its new owner.
//! The old ranks will each have come a different way through the tier in hand. Only what lies below
//! the least of their places counts as done, and the rest of that tier is done again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    blob::{Blob, Packs},
    codec::{self, Number},
    entries::Entries,
    forward,
    shuffle::{Order, Pace, Route, Selection, Shuffle, Source},
    space::{Children, Space},
    tally::Tally,
    work::{BLOCK_KEYS, Block, Opened, RUN_KEYS, Run, Work},
};
use crate::{
    job::{Job, Stretch, Task, decode, encode},
    rules::Result,
};

/// How many blocks of a perfect index a rank sends in one round.
const INDEX_BLOCKS_PER_ROUND: usize = 16;
/// The most keys that a thread sorts into pending runs in one round.
const PENDING_KEYS_PER_ROUND: usize = 1 << 15;

/// What some of the old ranks held of one tier.
#[derive(Default, Serialize, Deserialize)]
struct TierSurvey<K> {
    next: BTreeSet<u32>,
    is_open: bool,
    is_indexed: bool,
    has_values: bool,
    first_unsolved: Option<K>,
}

/// The first key that has not been merged into blocks, with its tier. The key is `None` at the
/// start of a tier.
type Frontier<K> = (u32, Option<K>);

/// Resumes from the task's checkpoint, whatever ranks saved it, or starts with no keys.
pub fn open<K: Number>(space: &dyn Space<K>, task: &Task) -> Result<Work<K>> {
    let Opened {
        mut work,
        of_other_ranks,
    } = Work::open(space, task)?;
    if let Some(old) = of_other_ranks {
        deal(space, &old, &mut work, task)?;
    }
    Ok(work)
}

/// Fills `work`, which is empty, from the old ranks' work. Every rank must call it, each with the
/// work of different old ranks.
fn deal<K: Number>(
    space: &dyn Space<K>,
    old: &[Work<K>],
    work: &mut Work<K>,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let _phase = job.progress().phase("dealing saved work");
    job.progress().advance("dealing the saved work", 0.0);
    let frontier = frontier(old, job)?;
    let mut dealer = Dealer {
        space,
        old,
        work,
        task,
        pace: Pace::agree::<K>(job)?,
        undone: Tally::default(),
    };
    for (tier, survey) in survey(old, job)? {
        dealer.work.add_next_tiers(tier, survey.next.clone());
        match frontier {
            Some((pending, merged_below)) if pending == tier => {
                dealer.deal_merging(tier, merged_below)?;
            }
            _ if survey.is_indexed => dealer.deal_index(tier)?,
            _ => dealer.deal_keys(tier, &survey)?,
        }
    }
    dealer.deal_pending()?;
    dealer.deal_tally()?;
    work.merged_below = frontier.and_then(|(_, key)| key);
    work.unsaved = true;
    Ok(())
}

/// The least frontier of all the old ranks, unless the forward pass was over.
fn frontier<K: Number>(old: &[Work<K>], job: &Job) -> Result<Option<Frontier<K>>> {
    let of_rank = |work: &Work<K>| Some((*work.pending.keys().next()?, work.merged_below));
    let own = old.iter().filter_map(of_rank).min();
    Ok(job.share(own)?.into_iter().flatten().min())
}

/// What all the old ranks held of each tier.
fn survey<K: Number>(old: &[Work<K>], job: &Job) -> Result<BTreeMap<u32, TierSurvey<K>>> {
    let mut own = Vec::new();
    for (&number, tier) in old.iter().flat_map(|work| &work.tiers) {
        let blocks = &tier.blocks;
        let unsolved = blocks.iter().find(|block| block.values.is_none());
        let part = TierSurvey {
            next: tier.next.clone(),
            is_open: blocks.iter().any(|block| block.open),
            is_indexed: blocks.iter().any(|block| block.run.gaps.is_none()),
            has_values: blocks.iter().any(|block| block.values.is_some()),
            first_unsolved: unsolved.map(|block| block.run.first),
        };
        own.push((number, part));
    }
    let mut all = BTreeMap::<u32, TierSurvey<K>>::new();
    for (number, part) in job.share(own)?.into_iter().flatten() {
        let whole = all.entry(number).or_default();
        whole.next.extend(part.next);
        whole.is_open |= part.is_open;
        whole.is_indexed |= part.is_indexed;
        whole.has_values |= part.has_values;
        let firsts = [whole.first_unsolved, part.first_unsolved];
        whole.first_unsolved = firsts.into_iter().flatten().min();
    }
    Ok(all)
}

struct Dealer<'a, K> {
    space: &'a dyn Space<K>,
    old: &'a [Work<K>],
    work: &'a mut Work<K>,
    task: &'a Task<'a>,
    pace: Pace,
    /// The positions that had values, and will be solved again.
    undone: Tally,
}

impl<'a, K: Number> Dealer<'a, K> {
    fn sources(&self, tier: u32) -> Vec<Source<'a, K>> {
        let source = |work: &'a Work<K>| {
            Some(Source {
                blocks: &work.tiers.get(&tier)?.blocks,
                packs: &work.packs,
            })
        };
        self.old.iter().filter_map(source).collect()
    }

    /// Returns whether any rank has more to do. Half-dealt work is never saved: a stop leaves the
    /// old checkpoint as it was.
    fn pause_while(&mut self, has_more: bool) -> Result<bool> {
        let job = self.task.job();
        self.work.keep_to_budget(self.task)?;
        let mut any_has_more = false;
        for vote in job.share(job.check_stopped().map(|()| has_more))? {
            any_has_more |= vote?;
        }
        Ok(any_has_more)
    }

    /// Deals a tier whose keys are all in blocks.
    fn deal_keys(&mut self, tier: u32, survey: &TierSurvey<K>) -> Result<()> {
        let solved = survey.has_values.then_some(survey.is_open);
        let Some(bound) = survey.first_unsolved.filter(|_| survey.has_values) else {
            return self.deal_blocks(tier, Selection::All, solved);
        };
        self.deal_blocks(tier, Selection::Below(bound), solved)?;
        let rest = Selection::From(bound);
        self.deal_blocks(tier, rest, None)?;
        let space = self.space;
        for Source { blocks, packs } in self.sources(tier) {
            let blocks = blocks[rest.blocks(blocks)].iter();
            let solved = blocks.filter(|block| block.values.is_some());
            let tallies = self.task.job().map(solved, |block| {
                let chunk = rest.read(block, true, space.distance(), packs)?;
                space.tally(&chunk.keys, &chunk.codes)
            })?;
            for tally in &tallies {
                self.undone.add(tally);
            }
        }
        Ok(())
    }

    /// Deals the tier that was being merged. Keys past the frontier become pending again.
    fn deal_merging(&mut self, tier: u32, merged_below: Option<K>) -> Result<()> {
        let bound = merged_below.unwrap_or_default();
        self.deal_blocks(tier, Selection::Below(bound), None)?;
        let rest = Selection::From(bound);
        let mut batches = Vec::new();
        for Source { blocks, packs } in self.sources(tier) {
            for block in &blocks[rest.blocks(blocks)] {
                batches.push(Batch {
                    tier,
                    runs: std::slice::from_ref(&block.run),
                    packs,
                });
            }
        }
        self.deal_runs(&batches)
    }

    /// Moves some keys of a tier into blocks on their owners. If they are solved, `solved` says
    /// whether their blocks are open.
    fn deal_blocks(
        &mut self,
        tier: u32,
        selection: Selection<K>,
        solved: Option<bool>,
    ) -> Result<()> {
        let job = self.task.job();
        let distance = self.space.distance();
        let order = Order {
            space: self.space,
            selection,
            has_values: solved.is_some(),
            route: Route::ToOwner,
            pace: self.pace,
        };
        let sources = self.sources(tier);
        let mut shuffle = Shuffle::new(order, &sources);
        let mut waiting = Entries::default();
        while self.pause_while(!shuffle.is_done())? {
            let mut entries = std::mem::take(&mut waiting);
            entries.append(shuffle.round(&sources, job)?);
            if !shuffle.is_done() {
                waiting = entries.split_off(entries.len() / BLOCK_KEYS * BLOCK_KEYS);
            }
            let blocks = job.map(entries.ranges(BLOCK_KEYS), |range| {
                let chunk = entries.copy(range);
                let mut block = Block::new(Run::new(&chunk.keys));
                if let Some(is_open) = solved {
                    let mut values = Vec::new();
                    codec::put_values(&chunk.codes, distance, &mut values);
                    block.values = Some(Blob::Held(values.into()));
                    block.open = is_open;
                }
                Ok(block)
            })?;
            for block in blocks {
                self.work.add_block(tier, block);
            }
        }
        Ok(())
    }

    /// Deals a tier of a perfect index, whose blocks move whole.
    fn deal_index(&mut self, tier: u32) -> Result<()> {
        let job = self.task.job();
        let mut unsent = Vec::new();
        for Source { blocks, packs } in self.sources(tier) {
            unsent.extend(blocks.iter().map(|block| (block, packs)));
        }
        let mut rounds = unsent.chunks(INDEX_BLOCKS_PER_ROUND);
        while self.pause_while(rounds.len() > 0)? {
            let mut outbox: Vec<Vec<Block<K>>> = (0..job.ranks()).map(|_| Vec::new()).collect();
            for &(block, packs) in rounds.next().unwrap_or_default() {
                let mut copy = Block::new(Run {
                    gaps: None,
                    ..block.run
                });
                copy.open = block.open;
                if let Some(values) = &block.values {
                    copy.values = Some(Blob::Held(packs.read(values)?.into()));
                }
                outbox[self.space.owner(block.run.first, job.ranks())].push(copy);
            }
            for message in job.exchange(outbox.iter().map(encode).collect::<Result<_>>()?)? {
                for block in decode::<Vec<Block<K>>>(&message)? {
                    self.work.add_block(tier, block);
                }
            }
        }
        let blocks = &mut self.work.tiers.entry(tier).or_default().blocks;
        blocks.sort_unstable_by_key(|block| block.run.first);
        Ok(())
    }

    fn deal_pending(&mut self) -> Result<()> {
        let mut batches = Vec::new();
        for work in self.old {
            for (&tier, runs) in &work.pending {
                let size = PENDING_KEYS_PER_ROUND / RUN_KEYS;
                batches.extend(runs.chunks(size).map(|runs| Batch {
                    tier,
                    runs,
                    packs: &work.packs,
                }));
            }
        }
        self.deal_runs(&batches)
    }

    /// Makes the keys of these runs pending on their owners.
    fn deal_runs(&mut self, batches: &[Batch<K>]) -> Result<()> {
        let job = self.task.job();
        let ranks = job.ranks();
        let mut rounds = batches.chunks(4 * job.threads());
        while self.pause_while(rounds.len() > 0)? {
            let outboxes = job.map(rounds.next().unwrap_or_default(), |batch| {
                let mut keys = Vec::new();
                for run in batch.runs {
                    run.append_to(&mut keys, batch.packs)?;
                }
                let mut children = Children::from_iter([(batch.tier, keys)]);
                let mut outbox = forward::empty_outbox(ranks);
                forward::sort_into_runs(&mut children, &mut outbox);
                Ok(outbox)
            })?;
            forward::deliver(outboxes, self.work, job)?;
        }
        Ok(())
    }

    /// Gives rank 0 the counts by result, and each rank the number of its own solved keys.
    fn deal_tally(&mut self) -> Result<()> {
        let job = self.task.job();
        let mut own = Tally::default();
        for work in self.old {
            own.add(&work.tally);
        }
        let all = job.share((own, std::mem::take(&mut self.undone)))?;
        let mut tally = Tally::default();
        if job.rank() == 0 {
            for (counted, _) in &all {
                tally.add(counted);
            }
            for (_, undone) in &all {
                tally.remove(undone);
            }
        }
        let solved = self.work.blocks().filter(|block| block.values.is_some());
        tally.keys = solved.map(|block| u64::from(block.run.count)).sum();
        self.work.tally = tally;
        Ok(())
    }
}

/// Runs of one tier, which one thread sorts for their owners.
struct Batch<'a, K> {
    tier: u32,
    runs: &'a [Run<K>],
    packs: &'a Packs,
}
