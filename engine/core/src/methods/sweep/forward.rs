//! The forward pass, which finds every reachable key.
//!
//! A tier's pending runs are merged a range of keys at a time. Each range becomes blocks of the
//! tier, and is expanded at once into pending runs for later tiers. Tiers that may have cycles are
//! left to [`closure`].

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use super::{
    blob::Packs,
    budget::Budget,
    closure,
    codec::Number,
    merge, settings,
    space::{Children, ReachableSpace, check_tiers, owner_by_hash},
    work::{BLOCK_KEYS, Block, RUN_KEYS, Run, Work},
};
use crate::{
    job::{Job, Task, decode, encode},
    rules::{Result, text::grouped},
};

/// How many seeds are sorted into runs at a time.
const SEED_BATCH: usize = 1 << 16;

/// For each rank, the runs that are to be sent to it, each with its tier.
pub type Outbox<K> = Vec<Vec<(u32, Run<K>)>>;

/// The keys from `start` up to, but not including, `end`. A missing bound is no limit.
#[derive(Clone, Copy)]
struct KeyRange<K> {
    start: Option<K>,
    end: Option<K>,
}

/// What comes of one range of a tier's keys.
struct Expansion<K> {
    blocks: Vec<Block<K>>,
    /// The tiers that solving these blocks will probe.
    next: BTreeSet<u32>,
    outbox: Outbox<K>,
    moves: u64,
}

/// Adds this rank's share of the seeds to the work.
pub fn seed<K: Number>(
    space: &dyn ReachableSpace<K>,
    work: &mut Work<K>,
    task: &Task,
) -> Result<()> {
    let mut batch = Children::default();
    let mut count = 0usize;
    space.seeds(&mut |tier, key| {
        batch.entry(tier).or_default().push(key);
        count += 1;
        if count.is_multiple_of(SEED_BATCH) {
            add_seeds(work, std::mem::take(&mut batch), task)?;
        }
        Ok(())
    })?;
    add_seeds(work, batch, task)
}

fn add_seeds<K: Number>(work: &mut Work<K>, mut seeds: Children<K>, task: &Task) -> Result<()> {
    let job = task.job();
    let mut outbox = empty_outbox(job.ranks());
    sort_into_runs(&mut seeds, &mut outbox);
    receive(work, outbox.swap_remove(job.rank()));
    job.check_stopped()?;
    work.keep_to_budget(task)
}

/// Expands tiers until none is pending. `estimate` is the number of keys that this rank may
/// expect, and `share` is this pass's part of the whole progress.
pub fn run<K: Number>(
    space: &dyn ReachableSpace<K>,
    work: &mut Work<K>,
    estimate: Option<f64>,
    share: f64,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let report = |found: u64| {
        let fraction = estimate.map_or(0.0, |estimate| (found as f64 / estimate).min(1.0));
        let activity = format!("{} positions found", grouped(found * job.ranks() as u64));
        job.progress().advance(activity, share * fraction);
    };
    let mut found = work.count_keys();
    while let Some(tier) = first_pending_tier(work, job)? {
        if !space.tiers_rise() {
            found += closure::run(space, work, tier, task, &|done| report(found + done))?;
            continue;
        }
        loop {
            found += expand_round(space, work, tier, job)?;
            report(found);
            if !work.pause_while(work.pending.contains_key(&tier), task)? {
                break;
            }
        }
    }
    Ok(())
}

/// The lowest tier that is pending on any rank.
fn first_pending_tier<K>(work: &Work<K>, job: &Job) -> Result<Option<u32>> {
    let firsts = job.share(work.pending.keys().next().copied())?;
    Ok(firsts.into_iter().flatten().min())
}

/// Merges and expands the next few ranges of a tier. Returns the number of distinct keys in them.
fn expand_round<K: Number>(
    space: &dyn ReachableSpace<K>,
    work: &mut Work<K>,
    tier: u32,
    job: &Job,
) -> Result<u64> {
    let mut runs = work.pending.remove(&tier).unwrap_or_default();
    runs.sort_unstable_by_key(|run| run.first);
    let range_keys = keys_per_range(&runs, job)?;
    // The children of a round are all held at once, so it takes fewer ranges than it would blocks.
    let most = settings::value(&settings::round(), job)?.div_ceil(2) * job.threads();
    let ranges = next_ranges(&runs, work.merged_below, range_keys, most);
    let sort_keys = settings::value(&settings::sort_batch(), job)?.min(4 * range_keys);
    let ranks = job.ranks();
    let expansions = job.map(&ranges, |&range| {
        let keys = merge_range(&runs, range, &work.packs)?;
        expand(space, tier, &keys, sort_keys, ranks)
    })?;

    work.merged_below = ranges.last().and_then(|range| range.end);
    for run in runs {
        if work.merged_below.is_some_and(|bound| run.last >= bound) {
            work.pending.entry(tier).or_default().push(run);
        } else {
            work.resident -= run.resident();
        }
    }

    // Every rank must have every tier, even one in which it holds no keys.
    work.tiers.entry(tier).or_default();
    let mut outboxes = Vec::new();
    let mut found = 0;
    for expansion in expansions {
        job.progress().count("moves", expansion.moves);
        for block in expansion.blocks {
            found += u64::from(block.run.count);
            work.add_block(tier, block);
        }
        work.add_next_tiers(tier, expansion.next);
        outboxes.push(expansion.outbox);
    }
    job.progress().count("keys", found);
    deliver(outboxes, work, job)?;
    Ok(found)
}

/// Sends each rank its runs, and takes in those that belong here.
pub fn deliver<K: Number>(outboxes: Vec<Outbox<K>>, work: &mut Work<K>, job: &Job) -> Result<()> {
    let mut outbox = empty_outbox(job.ranks());
    for part in outboxes {
        for (runs, more) in outbox.iter_mut().zip(part) {
            runs.extend(more);
        }
    }
    receive(work, std::mem::take(&mut outbox[job.rank()]));
    let messages = job.map(outbox, |runs| encode(&runs))?;
    for message in job.exchange(messages)? {
        receive(work, decode(&message)?);
    }
    Ok(())
}

fn receive<K: Number>(work: &mut Work<K>, runs: Vec<(u32, Run<K>)>) {
    work.unsaved = true;
    for (tier, run) in runs {
        work.add_pending(tier, run);
    }
}

/// How many pending keys make a range. Every range may have to decode a run that starts in each
/// earlier range, and the square root keeps that waste in proportion to the useful work.
fn keys_per_range<K>(runs: &[Run<K>], job: &Job) -> Result<usize> {
    let keys: usize = runs.iter().map(|run| run.count as usize).sum();
    let affordable = Budget::of(job).scratch as usize / job.threads() / (20 * size_of::<K>());
    let most = affordable.min(settings::value(&settings::merge_batch(), job)?);
    let wanted = (128 * keys.isqrt()).min(keys / (4 * job.threads()));
    Ok(wanted.min(most).max(2 * RUN_KEYS))
}

/// Up to `most` consecutive ranges from `from`, each with about `range_keys` keys. The runs must
/// be sorted by their first keys.
fn next_ranges<K: Number>(
    runs: &[Run<K>],
    from: Option<K>,
    range_keys: usize,
    most: usize,
) -> Vec<KeyRange<K>> {
    let mut ranges = Vec::new();
    let mut start = from;
    let mut keys = 0;
    for run in runs.iter().filter(|run| Some(run.first) >= from) {
        let end = Some(run.first);
        if keys >= range_keys && end > start {
            ranges.push(KeyRange { start, end });
            if ranges.len() == most {
                return ranges;
            }
            start = end;
            keys = 0;
        }
        keys += run.count as usize;
    }
    if !runs.is_empty() {
        ranges.push(KeyRange { start, end: None });
    }
    ranges
}

/// The distinct keys of these runs that lie in the range, in order. Runs that do not overlap are
/// first joined end to end, which leaves few lists to merge.
fn merge_range<K: Number>(runs: &[Run<K>], range: KeyRange<K>, packs: &Packs) -> Result<Vec<K>> {
    let is_before_start = |key: K| Some(key) < range.start;
    let is_before_end = |key: K| range.end.is_none_or(|end| key < end);
    let mut lists: Vec<Vec<K>> = Vec::new();
    // The last key of each list, with its index.
    let mut ends = BinaryHeap::new();
    let mut decoded = Vec::new();
    for run in runs.iter().take_while(|run| is_before_end(run.first)) {
        if is_before_start(run.last) {
            continue;
        }
        decoded.clear();
        run.append_to(&mut decoded, packs)?;
        let start = decoded.partition_point(|&key| is_before_start(key));
        let end = decoded.partition_point(|&key| is_before_end(key));
        let keys = &decoded[start..end];
        let Some(&last) = keys.last() else {
            continue;
        };
        let index = match ends.peek() {
            Some(&Reverse((lowest, index))) if lowest < keys[0] => {
                ends.pop();
                index
            }
            _ => {
                lists.push(Vec::new());
                lists.len() - 1
            }
        };
        lists[index].extend_from_slice(keys);
        ends.push(Reverse((last, index)));
    }
    Ok(merge::distinct(lists))
}

fn expand<K: Number>(
    space: &dyn ReachableSpace<K>,
    tier: u32,
    keys: &[K],
    sort_keys: usize,
    ranks: usize,
) -> Result<Expansion<K>> {
    let blocks = keys.chunks(BLOCK_KEYS).map(Run::new).map(Block::new);
    let mut expansion = Expansion {
        blocks: blocks.collect(),
        next: BTreeSet::new(),
        outbox: empty_outbox(ranks),
        moves: 0,
    };
    let mut children = Children::default();
    let mut batches = keys.chunks(RUN_KEYS).peekable();
    while let Some(batch) = batches.next() {
        if space.expand(batch, &mut children)? {
            expansion.next.extend(children.keys());
        }
        let waiting: usize = children.values().map(Vec::len).sum();
        if waiting >= sort_keys || batches.peek().is_none() {
            expansion.moves += waiting as u64;
            check_tiers(space, tier, &children)?;
            sort_into_runs(&mut children, &mut expansion.outbox);
        }
    }
    Ok(expansion)
}

pub fn empty_outbox<K>(ranks: usize) -> Outbox<K> {
    std::iter::repeat_with(Vec::new).take(ranks).collect()
}

/// Empties `children` into runs for the ranks that own them.
pub fn sort_into_runs<K: Number>(children: &mut Children<K>, outbox: &mut Outbox<K>) {
    let mut shares = vec![Share::default(); outbox.len()];
    for (&tier, keys) in children {
        keys.sort_unstable();
        keys.dedup();
        if let [runs] = &mut outbox[..] {
            runs.extend(keys.chunks(RUN_KEYS).map(|keys| (tier, Run::new(keys))));
        } else {
            deal(tier, keys, &mut shares, outbox);
        }
        keys.clear();
    }
}

/// The keys that are gathering for one rank's next run.
#[derive(Clone)]
struct Share<K> {
    keys: [K; RUN_KEYS],
    count: usize,
}

impl<K: Number> Default for Share<K> {
    fn default() -> Share<K> {
        Share {
            keys: [K::zero(); RUN_KEYS],
            count: 0,
        }
    }
}

/// Divides sorted keys among their owners. The shares start and end empty.
fn deal<K: Number>(tier: u32, keys: &[K], shares: &mut [Share<K>], outbox: &mut Outbox<K>) {
    let ranks = shares.len();
    for &key in keys {
        let rank = owner_by_hash(key, ranks);
        let share = &mut shares[rank];
        let count = share.count % RUN_KEYS;
        share.keys[count] = key;
        share.count = count + 1;
        if count + 1 == RUN_KEYS {
            outbox[rank].push((tier, Run::new(&share.keys)));
            share.count = 0;
        }
    }
    for (share, runs) in shares.iter_mut().zip(outbox) {
        if share.count > 0 {
            runs.push((tier, Run::new(&share.keys[..share.count])));
            share.count = 0;
        }
    }
}
