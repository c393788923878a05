//! One round of the backward pass: looks up the moves of some blocks, here and on other ranks.

use super::{
    codec::{Code, Number},
    space::{Edge, Location, Probes, Scope, Space},
    window::Window,
    work::{BLOCK_KEYS, BlockId, Work},
};
use crate::{job::Job, rules::Result};

/// A probe is sent to another rank as a tier of this many bytes, and then a key.
const TIER_BYTES: usize = size_of::<u32>();

/// A block of positions whose values are being computed.
pub struct ActiveBlock<K> {
    pub id: BlockId,
    /// The worth of the best move found so far from each position.
    pub best: Vec<Code>,
    /// Whether any of its positions is not settled.
    pub open: bool,
    /// The moves that stay inside the tier, each with the key that it leads to.
    pub inside: Vec<(Edge, K)>,
    /// How many moves are probed against each part of the later tiers.
    probes: usize,
    /// How many were found, in all the parts so far.
    hits: usize,
}

impl<K> ActiveBlock<K> {
    pub fn new(id: BlockId) -> ActiveBlock<K> {
        ActiveBlock {
            id,
            best: Vec::new(),
            open: false,
            inside: Vec::new(),
            probes: 0,
            hits: 0,
        }
    }

    pub fn probes(&self) -> usize {
        self.probes
    }

    /// Whether every move that leaves the tier was found in exactly one part, as it must be.
    pub fn found_every_target(&self) -> bool {
        self.probes == self.hits + self.inside.len()
    }

    /// Takes the value of each edge's target, which is [`Code::NONE`] if it was not in the window.
    fn apply(
        &mut self,
        edges: &[Edge],
        answers: impl Iterator<Item = Code>,
        distance: bool,
    ) -> Result<()> {
        for (edge, next) in edges.iter().zip(answers) {
            if next != Code::NONE {
                let best = &mut self.best[edge.parent as usize];
                *best = edge.worth(next, distance)?.max(*best);
                self.hits += 1;
            }
        }
        Ok(())
    }
}

/// Probes blocks against the present contents of every rank's window.
pub struct Prober<'a, K> {
    pub space: &'a dyn Space<K>,
    pub work: &'a Work<K>,
    pub window: &'a Window<K>,
    pub scope: Scope,
    /// How many positions have their moves generated and probed together.
    pub batch_keys: usize,
    pub job: &'a Job,
}

impl<K: Number> Prober<'_, K> {
    const TARGET_BYTES: usize = TIER_BYTES + size_of::<K>();

    /// Raises the best values of these blocks. Every rank must call it.
    pub fn probe(&self, blocks: &mut [ActiveBlock<K>]) -> Result<()> {
        let job = self.job;
        // Only this thread may talk to the peers, so the workers are given these two numbers.
        let own_rank = job.rank();
        let ranks = job.ranks();
        let remote = job.map(blocks.iter_mut(), |block| {
            self.probe_locally(block, own_rank, ranks)
        })?;
        if ranks == 1 {
            return Ok(());
        }

        let requests = (0..ranks).map(|rank| Self::encode_request(&remote, rank));
        let mut replies = Vec::new();
        for request in job.exchange(requests.collect())? {
            let shares = request.chunks(BLOCK_KEYS * Self::TARGET_BYTES);
            replies.push(job.map(shares, |share| Ok(self.reply(share)))?.concat());
        }
        for (rank, reply) in job.exchange(replies)?.iter().enumerate() {
            let (words, _) = reply.as_chunks();
            let mut answers = words.iter().map(|&word| Code(u32::from_ne_bytes(word)));
            for (block, by_rank) in blocks.iter_mut().zip(&remote) {
                block.apply(&by_rank[rank].edges, &mut answers, self.space.distance())?;
            }
        }
        Ok(())
    }

    /// The targets that all the blocks need from one rank, in order.
    fn encode_request(remote: &[Vec<Probes<K>>], rank: usize) -> Vec<u8> {
        let lists = remote.iter().map(|by_rank| &by_rank[rank].targets);
        let count: usize = lists.clone().map(Vec::len).sum();
        let mut bytes = Vec::with_capacity(count * Self::TARGET_BYTES);
        for (tier, key) in lists.flatten() {
            bytes.extend_from_slice(&tier.to_ne_bytes());
            bytes.extend_from_slice(bytemuck::bytes_of(key));
        }
        bytes
    }

    fn decode_target(bytes: &[u8]) -> Location<K> {
        let tier = bytemuck::pod_read_unaligned(&bytes[..TIER_BYTES]);
        let key = bytemuck::pod_read_unaligned(&bytes[TIER_BYTES..]);
        (tier, key)
    }

    /// Answers part of another rank's request.
    fn reply(&self, request: &[u8]) -> Vec<u8> {
        let targets = request.chunks_exact(Self::TARGET_BYTES);
        let targets: Vec<_> = targets.map(Self::decode_target).collect();
        let mut answers = Vec::new();
        self.window.look_up(&targets, &mut answers);
        let words: Vec<_> = answers.iter().map(|code| code.0.to_ne_bytes()).collect();
        words.into_flattened()
    }

    /// Makes the probes that this rank can answer, and returns the others by rank.
    fn probe_locally(
        &self,
        block: &mut ActiveBlock<K>,
        own_rank: usize,
        ranks: usize,
    ) -> Result<Vec<Probes<K>>> {
        let space = self.space;
        let keys = self.work.block(block.id).run.keys(&self.work.packs)?;
        block.best.resize(keys.len(), Code::NONE);
        block.inside.clear();
        block.probes = 0;
        let mut by_rank = Vec::new();
        by_rank.resize_with(ranks, Probes::default);
        let mut answers = Vec::new();
        for (number, batch) in keys.chunks(self.batch_keys).enumerate() {
            let first = number * self.batch_keys;
            let best = &mut block.best[first..];
            block.open |= space.back_up(batch, first, self.scope, best, &mut by_rank)?;

            let Probes { edges, targets } = &mut by_rank[own_rank];
            if !space.tiers_rise() {
                for (&edge, &(tier, key)) in edges.iter().zip(targets.iter()) {
                    if tier == block.id.tier {
                        block.inside.push((edge, key));
                    }
                }
            }
            block.probes += edges.len();
            self.window.look_up(targets, &mut answers);
            block.apply(edges, answers.drain(..), space.distance())?;
            targets.clear();
            edges.clear();
        }
        for probes in &by_rank {
            block.probes += probes.edges.len();
        }
        Ok(by_rank)
    }
}
