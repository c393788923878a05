//! Solves a tier with cycles without storing its moves, for a game that generates un-moves.
//!
//! Positions are solved in the order of Dijkstra's algorithm, as in [`cycles`](super::cycles), and
//! each is backed up to its parents. A position's children are counted only when one of its moves
//! is first found to lose, so the draws that are far from any result are never visited.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use rustc_hash::FxHashMap;

use super::{
    budget::{Budget, cycles_do_not_fit},
    codec::{Code, Number},
    draft::{self, Node},
    space::ReachableSpace,
    work::Work,
};
use crate::{
    job::{Job, Task},
    rules::{Error, Result, text::grouped},
};

/// How many positions one thread takes at a time.
const BATCH_KEYS: usize = 256;

/// The order in which values become final. The greatest is next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    margin_size: i16,
    plies: Reverse<u32>,
}

/// The keys whose values are certain unless a better one comes up first.
#[derive(Default)]
struct Queue<K>(BTreeMap<Priority, Vec<K>>);

impl<K> Queue<K> {
    fn push(&mut self, key: K, best: Code) {
        let priority = Priority {
            margin_size: best.margin().abs(),
            plies: Reverse(best.plies()),
        };
        self.0.entry(priority).or_default().push(key);
    }

    /// Takes up to `most` keys of the highest priority, and returns them with their distance.
    fn pop(&mut self, most: usize) -> Option<(u32, Vec<K>)> {
        let mut bucket = self.0.last_entry()?;
        let Reverse(plies) = bucket.key().plies;
        let keys = match bucket.get().len().saturating_sub(most) {
            0 => bucket.remove(),
            kept => bucket.get_mut().split_off(kept),
        };
        Some((plies, keys))
    }

    fn bytes(&self) -> u64 {
        let capacity: usize = self.0.values().map(Vec::capacity).sum();
        (capacity * size_of::<K>()) as u64
    }
}

/// What one thread found in a batch of keys.
#[derive(Default)]
struct Findings<K> {
    /// How many values it made final.
    solved: usize,
    /// The keys that are now to be queued, with their values.
    certain: Vec<(K, Code)>,
}

/// Makes the drafts of a tier final. Every block must have one, which holds at least the worth of
/// the best move that leaves the tier. `report` is told the share of the tier that is solved.
pub fn solve<K: Number>(
    space: &dyn ReachableSpace<K>,
    work: &mut Work<K>,
    number: u32,
    task: &Task,
    report: &dyn Fn(String, f64),
) -> Result<()> {
    let job = task.job();
    let tier = LoadedTier::load(space, work, number, job)?;
    let blocks = work.tiers[&number].blocks.len();
    let mut queue = Queue::default();
    let mut scanned_blocks = 0;
    let nodes = tier.nodes.iter().map(Node::load);
    let mut solved = nodes.filter(|node| node.is_solved()).count();
    loop {
        if task.checkpoint_is_due() || job.check_stopped().is_err() {
            draft::save(&tier.nodes, work, number, job)?;
            work.pause(task)?;
        }
        let findings = if scanned_blocks < blocks {
            let end = blocks.min(scanned_blocks + 4 * job.threads());
            let round = &work.tiers[&number].blocks[scanned_blocks..end];
            scanned_blocks = end;
            job.map(round, |block| tier.scan(&block.run.keys(&work.packs)?))?
        } else if let Some((plies, mut keys)) = queue.pop(64 * BATCH_KEYS * job.threads()) {
            // Neighbouring keys have parents in common, so this order saves cache misses.
            keys.sort_unstable();
            let activity = format!(
                "{} results found among the cycles, up to {plies} plies",
                grouped(solved)
            );
            report(activity, solved as f64 / tier.nodes.len() as f64);
            job.map(keys.chunks(BATCH_KEYS), |keys| tier.settle(keys))?
        } else {
            break;
        };
        for found in findings {
            solved += found.solved;
            for (key, best) in found.certain {
                queue.push(key, best);
            }
        }
        if queue.bytes() > tier.spare_bytes {
            return Err(cycles_do_not_fit(job));
        }
    }
    for cell in &tier.nodes {
        if !Node::load(cell).is_solved() {
            cell.store(Node::uncounted(Code::DRAW).solved().0, Relaxed);
        }
    }
    draft::save(&tier.nodes, work, number, job)
}

/// The part of a tier's index that covers 64 neighbouring keys.
struct IndexWord {
    /// A bit for each key that is in the tier.
    present: u64,
    /// The index of the node of the lowest such key.
    first: usize,
}

/// A solved child's worth, to be backed up to one parent.
struct Update<'a, K> {
    cell: &'a AtomicU64,
    parent: K,
    worth: Code,
}

/// A tier whose nodes are all in memory.
struct LoadedTier<'a, K> {
    space: &'a dyn ReachableSpace<K>,
    number: u32,
    /// Finds a key's node, by all but the low 6 bits of the key.
    index: FxHashMap<K, IndexWord>,
    nodes: Vec<AtomicU64>,
    /// The memory that is left for the queue.
    spare_bytes: u64,
}

impl<'a, K: Number> LoadedTier<'a, K> {
    fn load(
        space: &'a dyn ReachableSpace<K>,
        work: &Work<K>,
        number: u32,
        job: &Job,
    ) -> Result<Self> {
        let blocks = &work.tiers[&number].blocks;
        let mut words = 0;
        let mut count = 0;
        for block in blocks {
            let keys = block.run.keys(&work.packs)?;
            words += keys.chunk_by(|&a, &b| a >> 6 == b >> 6).count();
            count += keys.len();
        }
        let slots = (words / 7 * 8 + 8).next_power_of_two();
        let bytes = count * size_of::<Node>() + slots * (size_of::<(K, IndexWord)>() + 1);
        let Some(spare_bytes) = Budget::of(job).cycles().checked_sub(bytes as u64) else {
            return Err(cycles_do_not_fit(job));
        };

        let mut index = FxHashMap::default();
        index.reserve(words);
        let mut nodes = Vec::with_capacity(count);
        for block in blocks {
            let keys = block.run.keys(&work.packs)?;
            for (key, node) in keys.into_iter().zip(draft::read(block, &work.packs)?) {
                let word = index.entry(key >> 6).or_insert(IndexWord {
                    present: 0,
                    first: nodes.len(),
                });
                word.present |= 1 << (key.widen() % 64);
                nodes.push(AtomicU64::new(node.0));
            }
        }
        Ok(LoadedTier {
            space,
            number,
            index,
            nodes,
            spare_bytes,
        })
    }

    #[inline(always)]
    fn cell(&self, key: K) -> Option<&AtomicU64> {
        let word = self.index.get(&(key >> 6))?;
        let bit = 1 << (key.widen() % 64);
        if word.present & bit == 0 {
            return None;
        }
        let lower_keys = (word.present & (bit - 1)).count_ones();
        Some(&self.nodes[word.first + lower_keys as usize])
    }

    fn inconsistent(&self) -> Error {
        Error::Failed(format!(
            "the game's keys or origins are wrong: its moves in tier {} do not add up",
            self.number
        ))
    }

    /// The number of distinct children that a position has in the tier.
    fn count_children(&self, key: K, scratch: &mut Vec<K>) -> Result<u32> {
        scratch.clear();
        self.space
            .children_in_tier(key, scratch)
            .ok_or_else(|| self.inconsistent())?;
        scratch.sort_unstable();
        scratch.dedup();
        Ok(scratch.len() as u32)
    }

    /// Sets `parents` to the distinct parents that a position has in the tier.
    fn list_parents(&self, key: K, parents: &mut Vec<K>) -> Result<()> {
        parents.clear();
        self.space
            .parents_in_tier(key, parents)
            .ok_or_else(|| self.inconsistent())?;
        parents.sort_unstable();
        parents.dedup();
        Ok(())
    }

    /// Finds the keys of a block that are certain already: the ends of the game, and the frontier
    /// of any work that was resumed.
    fn scan(&self, keys: &[K]) -> Result<Findings<K>> {
        let mut findings = Findings::default();
        let mut scratch = Vec::new();
        for &key in keys {
            let cell = self.cell(key).ok_or_else(|| self.inconsistent())?;
            let mut node = Node::load(cell);
            if node.best() != Code::NONE && node.needs_count() {
                node = node.with_count(self.count_children(key, &mut scratch)?);
                cell.store(node.0, Relaxed);
            }
            if node.is_certain() {
                findings.certain.push((key, node.best()));
            }
        }
        Ok(findings)
    }

    /// Makes the values of these keys final, and backs them up to their parents.
    fn settle(&self, keys: &[K]) -> Result<Findings<K>> {
        let mut findings = Findings::default();
        let mut scratch = Vec::new();
        let mut unmoves = Vec::new();
        for &key in keys {
            let cell = self.cell(key).ok_or_else(|| self.inconsistent())?;
            let solve = |node: Node| (!node.is_solved()).then(|| node.solved());
            let Some(node) = Node::update(cell, solve) else {
                continue;
            };
            let worth = node.best().before(0, false, true)?;
            self.list_parents(key, &mut scratch)?;
            unmoves.extend(scratch.iter().map(|&parent| (parent, worth)));
            findings.solved += 1;
        }

        // These two loops are short, so that the processor can wait for many cache misses at once.
        let mut updates = Vec::with_capacity(unmoves.len());
        for (parent, worth) in unmoves {
            // A parent that is not in the tier is one that play never reaches.
            if let Some(cell) = self.cell(parent) {
                updates.push(Update {
                    cell,
                    parent,
                    worth,
                });
            }
        }
        let load = |update: &Update<K>| Node::load(update.cell);
        let nodes: Vec<_> = updates.iter().map(load).collect();

        for (update, node) in updates.iter().zip(nodes) {
            if !node.is_solved()
                && let Some(best) = self.apply(update, &mut scratch)?
            {
                findings.certain.push((update.parent, best));
            }
        }
        Ok(findings)
    }

    /// Updates a parent, and returns its value if it is now to be queued.
    #[inline(always)]
    fn apply(&self, update: &Update<K>, scratch: &mut Vec<K>) -> Result<Option<Code>> {
        if update.worth.margin() < 0 && Node::load(update.cell).needs_count() {
            let children = self.count_children(update.parent, scratch)?;
            // Another thread may have counted them meanwhile.
            Node::update(update.cell, |node| {
                node.needs_count().then(|| node.with_count(children))
            });
        }
        let add_child = |node: Node| node.with_child(update.worth);
        let before = Node::update(update.cell, add_child).ok_or_else(|| self.inconsistent())?;
        let after = add_child(before).ok_or_else(|| self.inconsistent())?;
        Ok((after != before && after.is_certain()).then(|| after.best()))
    }
}
