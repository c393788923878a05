//! Solves a tier with cycles without storing its moves, for a game that can [take them back](super::Keyed::origins).
//!
//! Positions are solved in Dijkstra's order, as in `cycles`, and each tells those that lead to it. A position's moves
//! are counted only when one is first found to lose, so the draws that are far from any result are never looked at.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use rustc_hash::FxHashMap;

use super::{
    Key, Keyed,
    codec::Code,
    draft::{self, Node},
    space::Link,
    work::{Budget, Work},
};
use crate::{
    job::{Job, Task},
    rules::{Error, Result, text::grouped},
};

/// Positions that one thread takes at a time.
const BATCH_KEYS: usize = 256;

/// This pass's view of a game. Each adds distinct keys to an empty list, or fails if it is given nonsense.
pub trait Retreat<K>: Sync {
    /// The unsettled positions of the same tier that lead to this one.
    fn origins(&self, key: K, keys: &mut Vec<K>) -> Option<()>;

    /// The positions of the same tier that this one leads to, unless it is settled.
    fn children(&self, key: K, keys: &mut Vec<K>) -> Option<()>;
}

fn is_open<G: Keyed>(game: &G, at: &G::Position) -> bool {
    game.settled(at).or_else(|| game.end(at)).is_none()
}

impl<G: Keyed> Retreat<G::Key> for G {
    fn origins(&self, key: G::Key, keys: &mut Vec<G::Key>) -> Option<()> {
        Keyed::origins(self, &self.position(key)?, |at| {
            keys.extend(self.key(&at).filter(|_| is_open(self, &at)))
        });
        keys.sort_unstable();
        keys.dedup();
        Some(())
    }

    fn children(&self, key: G::Key, keys: &mut Vec<G::Key>) -> Option<()> {
        let at = self.position(key)?;
        if is_open(self, &at) {
            self.moves(&at, |mv| {
                let next = self.play(&at, mv).next;
                keys.extend(
                    (self.tier(&next) == self.tier(&at))
                        .then(|| self.key(&next))
                        .flatten(),
                );
            });
        }
        keys.sort_unstable();
        keys.dedup();
        Some(())
    }
}

/// The keys whose values are certain unless a better one comes up first, by the size of the margin and the distance.
type Queue<K> = BTreeMap<(i16, Reverse<u32>), Vec<K>>;

struct Tier<'a, K> {
    game: &'a dyn Retreat<K>,
    number: u32,
    /// For each 64 neighbouring keys: which are in the tier, and the place of the first.
    index: FxHashMap<K, (u64, usize)>,
    nodes: Vec<AtomicU64>,
    /// The memory that is left for the queue.
    spare: u64,
}

/// Every piece of the tier has a draft, with at least the best of the moves that leave the tier. They end up final.
/// `report` is told the share of the tier that has been given a result.
pub fn solve<K: Key>(
    game: &dyn Retreat<K>,
    work: &mut Work<K>,
    number: u32,
    task: &Task,
    report: impl Fn(String, f64),
) -> Result<()> {
    let (job, mut queue) = (task.job(), Queue::new());
    let tier = Tier::load(game, work, number, job)?;
    let (pieces, round) = (
        work.tiers[&number].pieces.len(),
        64 * BATCH_KEYS * job.threads(),
    );
    let (mut begun, mut solved) = (
        0,
        tier.nodes
            .iter()
            .filter(|node| Node::of(node).is_solved())
            .count(),
    );
    loop {
        if task.checkpoint_is_due() || job.check_stopped().is_err() {
            draft::save(&tier.nodes, work, number, job)?;
            work.pause(0, task)?;
        }
        let found = if begun < pieces {
            let some = &work.tiers[&number].pieces[begun..pieces.min(begun + 4 * job.threads())];
            begun += some.len();
            job.map(some, |piece| {
                Ok((0, tier.begin(&piece.run.keys(&work.packs)?)?))
            })?
        } else {
            let Some(mut class) = queue.last_entry() else {
                break;
            };
            let (Reverse(plies), keep) = (class.key().1, class.get().len().saturating_sub(round));
            let mut keys = if keep == 0 {
                class.remove()
            } else {
                class.get_mut().split_off(keep)
            };
            // Neighbours have origins in common.
            keys.sort_unstable();
            let activity = format!(
                "{} results found among the cycles, up to {plies} plies",
                grouped(solved)
            );
            report(activity, solved as f64 / tier.nodes.len() as f64);
            job.map(keys.chunks(BATCH_KEYS), |keys| tier.settle(keys))?
        };
        for (count, certain) in found {
            solved += count;
            for (key, best) in certain {
                queue
                    .entry((best.margin().abs(), Reverse(best.plies())))
                    .or_default()
                    .push(key);
            }
        }
        if queue
            .values()
            .map(|keys| (keys.capacity() * size_of::<K>()) as u64)
            .sum::<u64>()
            > tier.spare
        {
            return Err(job.out_of_memory("a tier with cycles"));
        }
    }
    for node in tier.nodes.iter().filter(|node| !Node::of(node).is_solved()) {
        node.store(Node::fresh(Code::DRAW).solved().0, Relaxed);
    }
    draft::save(&tier.nodes, work, number, job)
}

impl<'a, K: Key> Tier<'a, K> {
    fn load(game: &'a dyn Retreat<K>, work: &Work<K>, number: u32, job: &Job) -> Result<Self> {
        let (pieces, mut words) = (&work.tiers[&number].pieces, 0);
        for piece in pieces {
            words += piece
                .run
                .keys(&work.packs)?
                .chunk_by(|&a, &b| a >> 6 == b >> 6)
                .count();
        }
        let count: usize = pieces.iter().map(|piece| piece.run.count as usize).sum();
        let slots = (words / 7 * 8 + 8).next_power_of_two();
        let bytes = count * size_of::<Node>() + slots * (size_of::<(K, u64, usize)>() + 1);
        let spare = Budget::of(job).cycles().checked_sub(bytes as u64);
        let spare = spare.ok_or_else(|| job.out_of_memory("a tier with cycles"))?;
        let (mut index, mut nodes) = (
            FxHashMap::<K, (u64, usize)>::default(),
            Vec::with_capacity(count),
        );
        index.reserve(words);
        for piece in pieces {
            for (key, node) in piece
                .run
                .keys(&work.packs)?
                .into_iter()
                .zip(draft::read(piece, &work.packs)?)
            {
                index.entry(key >> 6).or_insert((0, nodes.len())).0 |= 1 << (key.widen() % 64);
                nodes.push(AtomicU64::new(node.0));
            }
        }
        Ok(Tier {
            game,
            number,
            index,
            nodes,
            spare,
        })
    }

    #[inline(always)]
    fn node(&self, key: K) -> Option<&AtomicU64> {
        let (&(word, first), bit) = (self.index.get(&(key >> 6))?, 1 << (key.widen() % 64));
        (word & bit != 0).then(|| &self.nodes[first + (word & (bit - 1)).count_ones() as usize])
    }

    fn wrong(&self) -> Error {
        Error::Failed(format!(
            "the game's keys or origins are wrong: its moves in tier {} do not add up",
            self.number
        ))
    }

    fn count_children(&self, key: K, scratch: &mut Vec<K>) -> Result<u32> {
        scratch.clear();
        self.game
            .children(key, scratch)
            .map(|()| scratch.len() as u32)
            .ok_or_else(|| self.wrong())
    }

    /// Finds those of a piece's keys that are certain already: the ends, or the edge of the saved work.
    fn begin(&self, keys: &[K]) -> Result<Vec<(K, Code)>> {
        let (mut certain, mut scratch) = (Vec::new(), Vec::new());
        for &key in keys {
            let place = self.node(key).ok_or_else(|| self.wrong())?;
            let mut node = Node::of(place);
            if node.best() != Code::NONE && node.needs_count() {
                node = node.counted(self.count_children(key, &mut scratch)?);
                place.store(node.0, Relaxed);
            }
            certain.extend(node.is_certain().then_some((key, node.best())));
        }
        Ok(certain)
    }

    /// Fixes the values of these keys. Returns how many were new, and the keys that have become certain by it.
    fn settle(&self, keys: &[K]) -> Result<(usize, Vec<(K, Code)>)> {
        let (mut news, mut scratch, mut certain, mut count) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for &key in keys {
            let place = self.node(key).ok_or_else(|| self.wrong())?;
            let solve = |bits| (!Node(bits).is_solved()).then(|| Node(bits).solved().0);
            let Ok(before) = place.fetch_update(Relaxed, Relaxed, solve) else {
                continue;
            };
            let worth = Link {
                parent: 0,
                gain: 0,
                again: false,
            }
            .worth(Node(before).best(), true)?;
            scratch.clear();
            self.game
                .origins(key, &mut scratch)
                .ok_or_else(|| self.wrong())?;
            news.extend(scratch.iter().map(|&origin| (origin, worth)));
            count += 1;
        }
        // Short loops of their own let the processor wait for many cache misses at once. An origin that is not in
        // the tier is one that play never reaches.
        let news: Vec<_> = news
            .into_iter()
            .filter_map(|(key, worth)| Some((self.node(key)?, key, worth)))
            .collect();
        let seen: Vec<_> = news.iter().map(|(place, ..)| Node::of(place)).collect();
        for (&(place, key, worth), _) in news.iter().zip(seen).filter(|(_, node)| !node.is_solved())
        {
            if worth.margin() < 0 && Node::of(place).needs_count() {
                let children = self.count_children(key, &mut scratch)?;
                let count = |bits| {
                    Node(bits)
                        .needs_count()
                        .then(|| Node(bits).counted(children).0)
                };
                // Another thread may have counted them meanwhile.
                let _ = place.fetch_update(Relaxed, Relaxed, count);
            }
            let told = place.fetch_update(Relaxed, Relaxed, |bits| Some(Node(bits).told(worth)?.0));
            let (before, after) = told
                .ok()
                .and_then(|bits| Some((bits, Node(bits).told(worth)?)))
                .ok_or_else(|| self.wrong())?;
            certain
                .extend((after.0 != before && after.is_certain()).then_some((key, after.best())));
        }
        Ok((count, certain))
    }
}
