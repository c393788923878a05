//! The forward pass over a tier whose moves may stay inside it. It is a breadth-first search, with
//! the keys seen so far in memory.
//!
//! The tier's pending runs are the queue, so a checkpoint needs only the number of them that have
//! been expanded.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    blob::Packs,
    budget::{Budget, cycles_do_not_fit},
    codec::Number,
    space::{Children, ReachableSpace, check_tiers},
    work::{BLOCK_KEYS, Block, RUN_KEYS, Run, Work},
};
use crate::{
    job::{Job, Task},
    rules::Result,
};

/// A generous guess at the memory that the children of one run take.
const RUN_BYTES: u64 = 1 << 18;

/// A sparse bit set, with a word for each 64 neighbouring keys. If a game's keys are close
/// together, it fits in the processor's cache.
#[derive(Default)]
struct KeySet<K> {
    words: FxHashMap<K, u64>,
    count: u64,
}

impl<K: Number> KeySet<K> {
    #[inline(always)]
    fn contains(&self, key: K) -> bool {
        self.words
            .get(&(key >> 6))
            .is_some_and(|word| word >> (key.widen() % 64) & 1 != 0)
    }

    /// Adds keys to the set, and leaves in the list only those that were new.
    fn insert_all(&mut self, keys: &mut Vec<K>, job: &Job) -> Result<()> {
        // While a map grows it holds its old slots and twice as many new ones, and it always keeps
        // an eighth of its slots empty.
        let slots = 7 * (self.words.len() + keys.len()) / 2;
        if (slots * (size_of::<(K, u64)>() + 1)) as u64 > Budget::of(job).cycles() {
            return Err(cycles_do_not_fit(job));
        }
        keys.retain(|&key| {
            let word = self.words.entry(key >> 6).or_default();
            let bit = 1 << (key.widen() % 64);
            let is_new = *word & bit == 0;
            *word |= bit;
            is_new
        });
        self.count += keys.len() as u64;
        Ok(())
    }

    fn insert_runs(&mut self, runs: &[Run<K>], packs: &Packs, job: &Job) -> Result<()> {
        for run in runs {
            self.insert_all(&mut run.keys(packs)?, job)?;
        }
        Ok(())
    }

    /// All the keys in order, in runs of this length.
    fn to_runs(&self, length: usize) -> Vec<Run<K>> {
        let mut prefixes: Vec<K> = self.words.keys().copied().collect();
        prefixes.sort_unstable();
        let mut runs = Vec::new();
        let mut keys = Vec::new();
        for prefix in prefixes {
            let mut word = self.words[&prefix];
            while word != 0 {
                keys.push(prefix << 6 | K::narrow(word.trailing_zeros().into()));
                word &= word - 1;
                if keys.len() == length {
                    runs.push(Run::new(&keys));
                    keys.clear();
                }
            }
        }
        if !keys.is_empty() {
            runs.push(Run::new(&keys));
        }
        runs
    }
}

/// What comes of some runs of the queue.
struct Expansion<K> {
    /// Sorted and distinct keys. Those in the same tier had not been seen before.
    children: Children<K>,
    /// The tiers that solving these runs will probe.
    next: BTreeSet<u32>,
    moves: u64,
}

/// Turns the first pending tier into blocks, and returns the number of its keys. `report` is told
/// how many of them have been expanded.
pub fn run<K: Number>(
    space: &dyn ReachableSpace<K>,
    work: &mut Work<K>,
    tier: u32,
    task: &Task,
    report: &dyn Fn(u64),
) -> Result<u64> {
    let job = task.job();
    let mut seen = KeySet::default();
    let mut done = prepare_queue(work, tier, &mut seen, job)?;

    let affordable_runs = (Budget::of(job).scratch / RUN_BYTES) as usize;
    let runs_per_round = affordable_runs.clamp(1, 128 * job.threads());
    while work.expanded < work.pending[&tier].len() {
        work.pause(task)?;
        let waiting = &work.pending[&tier][work.expanded..];
        let round = &waiting[..runs_per_round.min(waiting.len())];
        let shares = round.chunks(round.len().div_ceil(8 * job.threads()));
        let expansions = job.map(shares, |runs| expand(space, runs, tier, &seen, &work.packs))?;
        done += round.iter().map(|run| u64::from(run.count)).sum::<u64>();
        work.expanded += round.len();
        work.unsaved = true;
        for expansion in expansions {
            job.progress().count("moves", expansion.moves);
            work.add_next_tiers(tier, expansion.next);
            for (target, mut keys) in expansion.children {
                if target == tier {
                    seen.insert_all(&mut keys, job)?;
                }
                for chunk in keys.chunks(RUN_KEYS) {
                    work.add_pending(target, Run::new(chunk));
                }
            }
        }
        report(done);
    }

    for run in work.pending.remove(&tier).unwrap_or_default() {
        work.resident -= run.resident();
    }
    work.expanded = 0;
    for run in seen.to_runs(BLOCK_KEYS) {
        work.add_block(tier, Block::new(run));
    }
    job.progress().count("keys", seen.count);
    work.pause(task)?;
    Ok(seen.count)
}

/// Fills `seen` from the tier's queue, and returns how many of its keys have been expanded.
///
/// The runs that are still waiting are sorted, since seeds may repeat one another. Keys in order
/// are also quicker to expand, because neighbours have children in common.
fn prepare_queue<K: Number>(
    work: &mut Work<K>,
    tier: u32,
    seen: &mut KeySet<K>,
    job: &Job,
) -> Result<u64> {
    let mut expanded = work.pending.remove(&tier).unwrap_or_default();
    let waiting = expanded.split_off(work.expanded.min(expanded.len()));
    seen.insert_runs(&waiting, &work.packs, job)?;
    for run in waiting {
        work.resident -= run.resident();
    }
    let sorted = seen.to_runs(RUN_KEYS);
    let waiting_keys = seen.count;

    seen.insert_runs(&expanded, &work.packs, job)?;
    work.pending.insert(tier, expanded);
    work.unsaved = true;
    for run in sorted {
        work.add_pending(tier, run);
    }
    Ok(seen.count - waiting_keys)
}

fn expand<K: Number>(
    space: &dyn ReachableSpace<K>,
    runs: &[Run<K>],
    tier: u32,
    seen: &KeySet<K>,
    packs: &Packs,
) -> Result<Expansion<K>> {
    let mut children = Children::default();
    let mut next = BTreeSet::new();
    let mut moves = 0;
    let mut unseen = Vec::new();
    for run in runs {
        if space.expand(&run.keys(packs)?, &mut children)? {
            next.extend(children.keys());
        }
        if let Some(inside) = children.get_mut(&tier) {
            moves += inside.len();
            unseen.extend(inside.drain(..).filter(|&key| !seen.contains(key)));
        }
    }
    moves += children.values().map(Vec::len).sum::<usize>();
    children.insert(tier, unseen);
    check_tiers(space, tier, &children)?;
    for keys in children.values_mut() {
        keys.sort_unstable();
        keys.dedup();
    }
    Ok(Expansion {
        children,
        next,
        moves: moves as u64,
    })
}
