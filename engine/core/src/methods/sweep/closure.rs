//! The forward pass over a tier whose moves may stay inside it: breadth first, with the keys seen so far in memory.
//!
//! The tier's pending runs are the queue, so a checkpoint needs only the number of them that have been expanded.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    Key,
    forward::{self, RUN_KEYS},
    space::{Children, Forward},
    work::{Budget, PIECE_KEYS, Piece, Run, Work},
};
use crate::{
    job::{Job, Task},
    rules::Result,
};

/// What the children of a run may take, at a generous guess.
const RUN_BYTES: u64 = 1 << 18;

/// A set of keys, as a word of bits for each 64 neighbours. A game whose keys are close together fits in the cache.
#[derive(Default)]
struct Seen<K> {
    words: FxHashMap<K, u64>,
    count: u64,
}

impl<K: Key> Seen<K> {
    #[inline(always)]
    fn has(&self, key: K) -> bool {
        self.words
            .get(&(key >> 6))
            .is_some_and(|word| word >> (key.widen() % 64) & 1 != 0)
    }

    /// Adds keys, and leaves in the list those that were new.
    fn admit(&mut self, keys: &mut Vec<K>, job: &Job) -> Result<()> {
        // A map that grows holds its old slots and twice as many new ones, of which an eighth stay empty.
        let slots = 7 * (self.words.len() + keys.len()) / 2;
        if (slots * (size_of::<(K, u64)>() + 1)) as u64 > Budget::of(job).cycles() {
            return Err(job.out_of_memory("a tier with cycles"));
        }
        keys.retain(|&key| {
            let (word, bit) = (
                self.words.entry(key >> 6).or_default(),
                1 << (key.widen() % 64),
            );
            std::mem::replace(word, *word | bit) & bit == 0
        });
        self.count += keys.len() as u64;
        Ok(())
    }

    fn load(&mut self, runs: &[Run<K>], work: &Work<K>, job: &Job) -> Result<()> {
        runs.iter()
            .try_for_each(|run| self.admit(&mut run.keys(&work.packs)?, job))
    }

    /// All the keys in order, in runs of this length.
    fn runs(&self, length: usize) -> Vec<Run<K>> {
        let (mut words, mut runs, mut keys) =
            (Vec::from_iter(self.words.keys()), Vec::new(), Vec::new());
        words.sort_unstable();
        for high in words {
            let mut word = self.words[high];
            while word != 0 {
                keys.push(*high << 6 | K::narrow(word.trailing_zeros().into()));
                word &= word - 1;
                if keys.len() == length {
                    runs.push(Run::new(&keys));
                    keys.clear();
                }
            }
        }
        runs.extend((!keys.is_empty()).then(|| Run::new(&keys)));
        runs
    }
}

struct Expansion<K> {
    /// Sorted and distinct, and in the tier only those not yet seen.
    children: Children<K>,
    next: BTreeSet<u32>,
    moves: u64,
}

/// Turns the first pending tier into its pieces, and returns the number of its keys. `report` is told how many of them
/// have been expanded.
pub fn run<K: Key>(
    space: &dyn Forward<K>,
    work: &mut Work<K>,
    tier: u32,
    task: &Task,
    report: impl Fn(u64),
) -> Result<u64> {
    let (job, mut seen) = (task.job(), Seen::default());
    // Seeds repeat one another. In order they are also quicker to expand, since neighbours have children in common.
    let mut queue = work.pending.remove(&tier).unwrap_or_default();
    let waiting = queue.split_off(work.expanded.min(queue.len()));
    seen.load(&waiting, work, job)?;
    work.resident -= waiting.into_iter().map(|run| run.resident()).sum::<u64>();
    let (sorted, unexpanded) = (seen.runs(RUN_KEYS), seen.count);
    seen.load(&queue, work, job)?;
    work.pending.insert(tier, queue);
    forward::receive(work, sorted.into_iter().map(|run| (tier, run)).collect());

    let mut done = seen.count - unexpanded;
    let round = ((Budget::of(job).scratch / RUN_BYTES) as usize).clamp(1, 128 * job.threads());
    while work.expanded < work.pending[&tier].len() {
        work.pause(0, task)?;
        let queue = &work.pending[&tier][work.expanded..];
        let queue = &queue[..round.min(queue.len())];
        let shares = queue.chunks(queue.len().div_ceil(8 * job.threads()));
        let expansions = job.map(shares, |runs| expand(space, runs, tier, &seen, work))?;
        done += queue.iter().map(|run| u64::from(run.count)).sum::<u64>();
        work.expanded += queue.len();
        for Expansion {
            children,
            next,
            moves,
        } in expansions
        {
            job.progress().count("moves", moves);
            work.tiers
                .entry(tier)
                .or_default()
                .next
                .extend(next.into_iter().filter(|&next| next != tier));
            for (target, mut keys) in children {
                if target == tier {
                    seen.admit(&mut keys, job)?;
                }
                forward::receive(
                    work,
                    keys.chunks(RUN_KEYS)
                        .map(|keys| (target, Run::new(keys)))
                        .collect(),
                );
            }
        }
        report(done);
    }

    work.resident -= work
        .pending
        .remove(&tier)
        .into_iter()
        .flatten()
        .map(|run| run.resident())
        .sum::<u64>();
    let pieces: Vec<_> = seen.runs(PIECE_KEYS).into_iter().map(Piece::new).collect();
    work.resident += pieces.iter().map(|piece| piece.run.resident()).sum::<u64>();
    (
        work.tiers.entry(tier).or_default().pieces,
        work.expanded,
        work.unsaved,
    ) = (pieces, 0, true);
    job.progress().count("keys", seen.count);
    work.pause(0, task).map(|_| seen.count)
}

fn expand<K: Key>(
    space: &dyn Forward<K>,
    runs: &[Run<K>],
    tier: u32,
    seen: &Seen<K>,
    work: &Work<K>,
) -> Result<Expansion<K>> {
    let (mut children, mut next, mut moves, mut fresh) =
        (Children::default(), BTreeSet::new(), 0, Vec::new());
    for run in runs {
        space.expand(&run.keys(&work.packs)?, &mut children, &mut next)?;
        if let Some(inside) = children.get_mut(&tier) {
            moves += inside.len();
            fresh.extend(inside.drain(..).filter(|&key| !seen.has(key)));
        }
    }
    moves += children.values().map(Vec::len).sum::<usize>();
    children.insert(tier, fresh);
    forward::check_tiers(space, tier, &children)?;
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
