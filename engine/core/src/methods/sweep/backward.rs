//! The backward pass, which gives each tier its values, last tier first.
//!
//! A position's moves are looked up (probed) in a [`Window`] on the tiers that they lead to. Where
//! those tiers do not fit in the window at once, they are cut into parts, and a slice of the tier
//! is probed against each part in turn.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    blob::Blob,
    budget::Budget,
    codec::{self, Code, Number},
    cycles,
    draft::{self, Node},
    probe::{ActiveBlock, Prober},
    settings,
    space::{ReachableSpace, Scope, Space},
    unmoves,
    window::{self, Window, WindowRequest},
    work::{BLOCK_KEYS, BlockId, Work},
};
use crate::{
    job::{Job, Task},
    rules::{Error, Result, text::grouped},
};

/// A generous guess at the memory that one block's probes of other ranks take.
const REMOTE_PROBE_BYTES: u64 = 16 << 20;

/// Solves every tier. `share` is this pass's part of the whole progress.
///
/// With `unmoves`, a tier's moves to later tiers are probed first, and its cycles are then solved
/// by un-move generation.
pub fn run<K: Number>(
    space: &dyn Space<K>,
    unmoves: Option<&dyn ReachableSpace<K>>,
    work: &mut Work<K>,
    share: Range<f64>,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let _phase = job.progress().phase("solving positions");
    let next_tiers = next_tiers_of_all_ranks(work, job)?;
    let mut last_users = BTreeMap::new();
    for (&tier, next) in next_tiers.iter().rev() {
        for &probed in next {
            last_users.insert(probed, tier);
        }
    }
    let pass = BackwardPass {
        space,
        uses_unmoves: unmoves.is_some(),
        task,
        last_users,
        round_size: blocks_per_round(job)?,
        batch_keys: settings::value(&settings::probe_batch(), job)?,
        total_keys: work.count_keys(),
        share,
    };
    let mut window = Window::default();
    for (&tier, next) in next_tiers.iter().rev() {
        pass.probe_tier(work, &mut window, tier, next)?;
        if let Some(unmoves) = unmoves {
            // The cycles need the window's memory.
            window = Window::default();
            pass.solve_drafts(unmoves, work, tier)?;
        }
    }
    Ok(())
}

/// For each tier, the tiers that any rank will probe to solve it.
fn next_tiers_of_all_ranks<K>(work: &Work<K>, job: &Job) -> Result<BTreeMap<u32, BTreeSet<u32>>> {
    let mut own = Vec::new();
    for (&number, tier) in &work.tiers {
        own.push((number, tier.next.clone()));
    }
    let mut all = BTreeMap::<u32, BTreeSet<u32>>::new();
    for (tier, next) in job.share(own)?.into_iter().flatten() {
        all.entry(tier).or_default().extend(next);
    }
    Ok(all)
}

/// How many blocks are probed in one round.
fn blocks_per_round(job: &Job) -> Result<usize> {
    let blocks = settings::value(&settings::round(), job)? * job.threads();
    if job.ranks() == 1 {
        return Ok(blocks);
    }
    // A round's probes of other ranks are all held at once.
    let affordable = Budget::of(job).scratch / REMOTE_PROBE_BYTES;
    Ok(blocks.min(job.threads().max(affordable as usize)))
}

/// Up to `most` blocks of a tier that have neither values nor a draft.
fn unsolved_blocks<K: Number>(work: &Work<K>, tier: u32, most: usize) -> Vec<ActiveBlock<K>> {
    let blocks = work.tiers[&tier].blocks.iter().enumerate();
    blocks
        .filter(|(_, block)| block.values.is_none() && block.draft.is_none())
        .take(most)
        .map(|(index, _)| ActiveBlock::new(BlockId { tier, index }))
        .collect()
}

/// What stays the same from tier to tier.
struct BackwardPass<'a, K> {
    space: &'a dyn Space<K>,
    uses_unmoves: bool,
    task: &'a Task<'a>,
    /// For each tier, the lowest tier that probes it, which is the last to be solved.
    last_users: BTreeMap<u32, u32>,
    /// How many blocks are probed in one round.
    round_size: usize,
    batch_keys: usize,
    total_keys: u64,
    share: Range<f64>,
}

impl<K: Number> BackwardPass<'_, K> {
    /// Whether a tier's cycles are solved from a stored list of the moves inside it.
    fn stores_moves(&self) -> bool {
        !self.space.tiers_rise() && !self.uses_unmoves
    }

    fn report(&self, activity: String, solved_keys: f64) {
        let width = self.share.end - self.share.start;
        let fraction = self.share.start + width * solved_keys / self.total_keys.max(1) as f64;
        self.task.job().progress().advance(activity, fraction);
    }

    /// How many blocks are probed against every part of the later tiers before any is stored.
    fn blocks_per_slice(&self, parts: usize) -> usize {
        let job = self.task.job();
        if self.stores_moves() {
            // Cycles can only be solved with the whole tier at hand.
            usize::MAX
        } else if parts == 1 {
            self.round_size
        } else {
            // Each slice decodes every part again, so slices are as large as memory allows.
            let block_bytes = BLOCK_KEYS * size_of::<Code>();
            self.round_size
                .max(Budget::of(job).scratch as usize / 2 / block_bytes)
        }
    }

    /// Probes the moves of a tier in the `next` tiers, and gives each block its values or a draft.
    fn probe_tier(
        &self,
        work: &mut Work<K>,
        window: &mut Window<K>,
        tier: u32,
        next: &BTreeSet<u32>,
    ) -> Result<()> {
        let task = self.task;
        let job = task.job();
        let scope = if !self.uses_unmoves {
            Scope::All
        } else if next.is_empty() {
            Scope::Ends
        } else {
            Scope::Exits
        };
        let limit = Budget::of(job).window;
        let parts = window::parts(work, next, limit);
        let most_parts = work.pause_for_rounds(parts.len().max(1), task)?;
        let round_size = self.round_size;
        let slice_size = self.blocks_per_slice(most_parts);
        let is_needed_later = |held| self.last_users.get(&held).is_some_and(|&user| user < tier);
        loop {
            let mut slice = unsolved_blocks(work, tier, slice_size);
            let rounds = work.pause_for_rounds(slice.len().div_ceil(round_size), task)?;
            if rounds == 0 {
                return Ok(());
            }
            for part in 0..most_parts {
                let request = WindowRequest {
                    probed: next,
                    wanted: parts.get(part).map_or(&[], Vec::as_slice),
                    is_needed_later: &is_needed_later,
                    limit,
                    distance: self.space.distance(),
                };
                window.load(work, &request, job)?;
                for round in 0..rounds {
                    let prober = Prober {
                        space: self.space,
                        work,
                        window,
                        scope,
                        batch_keys: self.batch_keys,
                        job,
                    };
                    // A rank with no blocks left must still answer the others.
                    prober.probe(slice.chunks_mut(round_size).nth(round).unwrap_or_default())?;
                    if self.stores_moves() {
                        cycles::check_room(&slice, job)?;
                    }
                    if rounds * most_parts > 1 {
                        work.pause(task)?;
                    }
                }
            }
            self.finish_slice(work, tier, slice)?;
            let solved = grouped(work.tally.keys * job.ranks() as u64);
            self.report(format!("{solved} positions solved"), work.tally.keys as f64);
        }
    }

    /// Keeps what the probes found: values, or drafts if the moves inside the tier were left out.
    fn finish_slice(
        &self,
        work: &mut Work<K>,
        tier: u32,
        mut slice: Vec<ActiveBlock<K>>,
    ) -> Result<()> {
        let job = self.task.job();
        if !slice.iter().all(ActiveBlock::found_every_target) {
            return Err(Error::Failed(format!(
                "the game's keys are wrong: a move from tier {tier} leads to no known position"
            )));
        }
        let probes = slice.iter().map(|block| block.probes() as u64).sum();
        job.progress().count("probes", probes);

        if self.uses_unmoves {
            let drafts = job.map(&slice, |block| {
                draft::compress(block.best.iter().copied().map(Node::uncounted))
            })?;
            for (block, draft) in slice.iter().zip(drafts) {
                work.block_mut(block.id).open = block.open;
                work.set_draft(block.id, Some(draft));
            }
            return Ok(());
        }
        if self.stores_moves() {
            let mut keys = Vec::new();
            for block in &work.tiers[&tier].blocks {
                block.run.append_to(&mut keys, &work.packs)?;
            }
            cycles::solve(&keys, &mut slice, job)?;
        }
        self.store(work, &slice)
    }

    /// Solves the cycles of a tier by un-moves, and turns its drafts into values.
    fn solve_drafts(
        &self,
        space: &dyn ReachableSpace<K>,
        work: &mut Work<K>,
        tier: u32,
    ) -> Result<()> {
        let job = self.task.job();
        let blocks = &work.tiers[&tier].blocks;
        let mut drafts = Vec::new();
        let mut keys = 0.0;
        for (index, block) in blocks.iter().enumerate() {
            if block.draft.is_some() {
                drafts.push(BlockId { tier, index });
                keys += f64::from(block.run.count);
            }
        }
        let solved_before = work.tally.keys as f64;
        // If a checkpoint has values for any block, the tier's other drafts are already final.
        if drafts.len() == blocks.len() {
            let report = |activity, share: f64| self.report(activity, solved_before + share * keys);
            unmoves::solve(space, work, tier, self.task, &report)?;
        }
        for ids in drafts.chunks(4 * job.threads()) {
            work.pause(self.task)?;
            let solved = job.map(ids, |&id| {
                let block = work.block(id);
                let nodes = draft::read(block, &work.packs)?;
                let mut solved = ActiveBlock::new(id);
                solved.best = nodes.into_iter().map(Node::best).collect();
                solved.open = block.open;
                Ok(solved)
            })?;
            self.store(work, &solved)?;
            for &id in ids {
                work.set_draft(id, None);
            }
            let activity = format!("{} positions solved", grouped(work.tally.keys));
            self.report(activity, solved_before + keys);
        }
        Ok(())
    }

    /// Stores the final values of these blocks, and counts them.
    fn store(&self, work: &mut Work<K>, solved: &[ActiveBlock<K>]) -> Result<()> {
        let space = self.space;
        let encoded = self.task.job().map(solved, |block| {
            if block.best.contains(&Code::NONE) {
                return Err(Error::Failed(
                    "the game's rules are wrong: an unfinished position has no move".into(),
                ));
            }
            let mut bytes = Vec::new();
            codec::put_values(&block.best, space.distance(), &mut bytes);
            let keys = work.block(block.id).run.keys(&work.packs)?;
            let tally = space.tally(&keys, &block.best)?;
            Ok((Blob::Held(bytes[..].into()), tally))
        })?;
        for (block, (values, tally)) in solved.iter().zip(encoded) {
            work.resident += values.resident();
            work.tally.add(&tally);
            work.unsaved = true;
            let stored = work.block_mut(block.id);
            stored.values = Some(values);
            stored.open = block.open;
        }
        Ok(())
    }
}
