//! The forward pass: finds every reachable key. A tier's pending runs are merged a range of keys at a time, and each
//! range is expanded at once into runs for later tiers.

use std::collections::BTreeSet;

use super::{
    Key,
    blob::Packs,
    closure,
    space::{Children, Forward, owner},
    work::{Budget, PIECE_KEYS, Piece, Run, Work},
};
use crate::{
    job::{Job, Task, decode, encode},
    rules::{Error, Result, text::grouped},
};

/// The most keys in a pending run. A run is decoded whole by every range that it overlaps, so they are short.
pub const RUN_KEYS: usize = 1 << 9;

/// Runs with their tiers, for each rank.
type Post<K> = Vec<Vec<(u32, Run<K>)>>;

/// The keys from the first bound up to the second; `None` is no bound.
type KeyRange<K> = (Option<K>, Option<K>);

/// Adds this rank's share of these seeds to the work.
pub fn seed<K: Key>(work: &mut Work<K>, mut seeds: Children<K>, task: &Task) -> Result<()> {
    let mut post = empty_post(task.job().ranks());
    sort_into_runs(&mut seeds, &mut post);
    receive(work, post.swap_remove(task.job().rank()));
    task.job().check_stopped()?;
    work.keep_to_budget(task)
}

/// `estimate` is the number of keys that this rank may expect, and `share` this pass's part of the progress.
pub fn run<K: Key>(
    space: &dyn Forward<K>,
    work: &mut Work<K>,
    estimate: Option<f64>,
    share: f64,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let mut found = work.keys(|_| true);
    let report = |found: u64| {
        let fraction = estimate.map_or(0.0, |estimate| (found as f64 / estimate).min(1.0));
        job.progress().advance(
            format!("{} positions found", grouped(found * job.ranks() as u64)),
            share * fraction,
        );
    };
    while let Some(tier) = job
        .share(work.pending.keys().next().copied())?
        .into_iter()
        .flatten()
        .min()
    {
        if !space.tiers_rise() {
            found += closure::run(space, work, tier, task, |done| report(found + done))?;
            continue;
        }
        loop {
            found += round(space, work, tier, job)?;
            report(found);
            if work.pause(usize::from(work.pending.contains_key(&tier)), task)? == 0 {
                break;
            }
        }
    }
    Ok(())
}

/// Merges and expands the next few ranges of `tier`, and returns the number of distinct keys in them.
fn round<K: Key>(space: &dyn Forward<K>, work: &mut Work<K>, tier: u32, job: &Job) -> Result<u64> {
    let mut runs = work.pending.remove(&tier).unwrap_or_default();
    runs.sort_unstable_by_key(|run| run.first);
    let unit = unit(&runs, job);
    let ranges = cut(&runs, work.merged_below, unit, 8 * job.threads());
    let packs = &work.packs;
    let each = |&range| expand(space, tier, &merge(&runs, range, packs)?, unit, job.ranks());
    let results: Vec<Expansion<K>> = job.map(&ranges, each)?;

    work.merged_below = ranges.last().and_then(|range| range.1);
    let (left, merged): (Vec<_>, Vec<_>) = runs
        .into_iter()
        .partition(|run| work.merged_below.is_some_and(|bound| run.last >= bound));
    work.resident -= merged.iter().map(Run::resident).sum::<u64>();
    if !left.is_empty() {
        work.pending.insert(tier, left);
    }

    let (entry, mut post, mut found) = (
        work.tiers.entry(tier).or_default(),
        empty_post(job.ranks()),
        0,
    );
    for Expansion {
        pieces,
        next,
        post: more,
        moves,
    } in results
    {
        job.progress().count("moves", moves);
        found += pieces
            .iter()
            .map(|piece| u64::from(piece.run.count))
            .sum::<u64>();
        work.resident += pieces.iter().map(|piece| piece.run.resident()).sum::<u64>();
        entry.pieces.extend(pieces);
        entry
            .next
            .extend(next.into_iter().filter(|&next| next != tier));
        post.iter_mut()
            .zip(more)
            .for_each(|(runs, more)| runs.extend(more));
    }
    job.progress().count("keys", found);
    receive(work, std::mem::take(&mut post[job.rank()]));
    for message in job.exchange(
        post.into_iter()
            .map(|runs| encode(&runs))
            .collect::<Result<_>>()?,
    )? {
        receive(work, decode(&message)?);
    }
    Ok(found)
}

/// How many pending keys make a range. Every range may have to open a run from every earlier range, so the square root
/// keeps that waste in proportion.
fn unit<K>(runs: &[Run<K>], job: &Job) -> usize {
    let keys: usize = runs.iter().map(|run| run.count as usize).sum();
    let affordable = Budget::of(job).scratch as usize / job.threads() / (20 * size_of::<K>());
    (128 * keys.isqrt())
        .min(keys / (4 * job.threads()))
        .min(affordable)
        .max(2 * RUN_KEYS)
}

/// Up to `most` ranges from `start`, each with about `unit` keys of these runs, which are sorted by their first.
fn cut<K: Key>(runs: &[Run<K>], start: Option<K>, unit: usize, most: usize) -> Vec<KeyRange<K>> {
    let (mut ranges, mut low, mut keys) = (Vec::new(), start, 0);
    for run in runs.iter().filter(|run| Some(run.first) >= start) {
        if keys >= unit && Some(run.first) > low {
            ranges.push((low.replace(run.first), Some(run.first)));
            keys = 0;
            if ranges.len() == most {
                return ranges;
            }
        }
        keys += run.count as usize;
    }
    ranges.extend((!runs.is_empty()).then_some((low, None)));
    ranges
}

/// The distinct keys of these runs that lie in the range, in order.
fn merge<K: Key>(runs: &[Run<K>], (low, high): KeyRange<K>, packs: &Packs) -> Result<Vec<K>> {
    let (mut keys, mut decoded) = (Vec::new(), Vec::new());
    let below_high = |key: K| high.is_none_or(|high| key < high);
    for run in runs
        .iter()
        .take_while(|run| below_high(run.first))
        .filter(|run| Some(run.last) >= low)
    {
        decoded.clear();
        run.add_to(&mut decoded, packs)?;
        keys.extend(
            &decoded[decoded.partition_point(|&key| Some(key) < low)
                ..decoded.partition_point(|&key| below_high(key))],
        );
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}

struct Expansion<K> {
    pieces: Vec<Piece<K>>,
    next: BTreeSet<u32>,
    post: Post<K>,
    moves: u64,
}

fn expand<K: Key>(
    space: &dyn Forward<K>,
    tier: u32,
    keys: &[K],
    unit: usize,
    ranks: usize,
) -> Result<Expansion<K>> {
    let pieces = keys
        .chunks(PIECE_KEYS)
        .map(|keys| Piece::new(Run::new(keys)))
        .collect();
    let mut expansion = Expansion {
        pieces,
        next: BTreeSet::new(),
        post: empty_post(ranks),
        moves: 0,
    };
    let (mut children, mut batches) = (Children::default(), keys.chunks(RUN_KEYS).peekable());
    while let Some(batch) = batches.next() {
        space.expand(batch, &mut children, &mut expansion.next)?;
        let waiting: usize = children.values().map(Vec::len).sum();
        if waiting >= 4 * unit || batches.peek().is_none() {
            expansion.moves += waiting as u64;
            check_tiers(space, tier, &children)?;
            sort_into_runs(&mut children, &mut expansion.post);
        }
    }
    Ok(expansion)
}

pub fn check_tiers<K>(space: &dyn Forward<K>, tier: u32, children: &Children<K>) -> Result<()> {
    match children
        .keys()
        .any(|&next| next < tier || (next == tier && space.tiers_rise()))
    {
        true => Err(Error::Failed(format!(
            "the game's tiers are wrong: a move from tier {tier} does not rise"
        ))),
        false => Ok(()),
    }
}

fn empty_post<K>(ranks: usize) -> Post<K> {
    std::iter::repeat_with(Vec::new).take(ranks).collect()
}

/// Empties `children` into runs for the ranks that own them.
fn sort_into_runs<K: Key>(children: &mut Children<K>, post: &mut Post<K>) {
    for (&tier, keys) in children {
        keys.sort_unstable();
        keys.dedup();
        let runs = |keys: &[K]| {
            keys.chunks(RUN_KEYS)
                .map(|keys| (tier, Run::new(keys)))
                .collect::<Vec<_>>()
        };
        if let [only] = &mut post[..] {
            only.extend(runs(keys));
        } else {
            let mut shares = vec![Vec::new(); post.len()];
            keys.iter()
                .for_each(|&key| shares[owner(key, post.len())].push(key));
            post.iter_mut()
                .zip(shares)
                .for_each(|(post, share)| post.extend(runs(&share)));
        }
        keys.clear();
    }
}

pub fn receive<K: Key>(work: &mut Work<K>, runs: Vec<(u32, Run<K>)>) {
    work.unsaved = true;
    for (tier, run) in runs {
        work.resident += run.resident();
        work.pending.entry(tier).or_default().push(run);
    }
}
