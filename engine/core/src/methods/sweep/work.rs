//! One rank's share of a sweep in progress, and the pauses at which it is spilled, saved or
//! stopped.
//!
//! A checkpoint stores these structs with postcard, so the order of their fields must not change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    blob::{self, Blob, Packs},
    budget::Budget,
    codec::{self, Code, Number},
    space::{Location, Space},
    tally::Tally,
    witness::Witness,
};
use crate::{
    job::{Checkpoint, Layout, Task, decode, encode},
    rules::{Advice, Error, Result},
    table::Storage,
};

const CHECKPOINT_ENCODING: &str = "sweep-work/2";
const WITNESSES_SECTION: &str = "witnesses";
const WORK_SECTION: &str = "work";
/// The most keys in a block.
pub const BLOCK_KEYS: usize = 1 << 15;
/// The most keys in a pending run. A run is decoded whole for every range of keys that it
/// overlaps, so runs are short.
pub const RUN_KEYS: usize = 1 << 9;
/// The least memory that a sweep can work in.
const LEAST_BYTES: u64 = 8 << 20;
/// About how many runs are sampled to test what a checkpoint's keys mean.
const SAMPLED_RUNS: usize = 32;

fn layout() -> Layout {
    let codes = [Code::NONE.0, Code::DRAW.0];
    Layout::new(CHECKPOINT_ENCODING)
        .with("size of pieces", BLOCK_KEYS, 32_768)
        .with("codes of values", codes, [0, 0x8000_0000_u32])
}

/// Up to [`SAMPLED_RUNS`] evenly spaced items.
fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(1 + items.len() / SAMPLED_RUNS)
}

/// The error for saved work that passes its checksums, but cannot be decoded.
pub fn garbled() -> Error {
    Error::damaged("the sweep's saved work".as_ref(), "it makes no sense", None)
        .advised(Advice::Rebuild)
}

/// Distinct keys in rising order, compressed.
#[derive(Serialize, Deserialize)]
pub struct Run<K> {
    pub first: K,
    pub last: K,
    pub count: u32,
    /// The gaps between the keys, or `None` if they are every number from `first` to `last`.
    pub gaps: Option<Blob>,
}

impl<K: Number> Run<K> {
    /// Compresses `keys`, which must not be empty.
    pub fn new(keys: &[K]) -> Run<K> {
        let mut gaps = Vec::new();
        codec::put_keys(keys, &mut gaps);
        Run {
            first: keys[0],
            last: keys[keys.len() - 1],
            count: keys.len() as u32,
            gaps: Some(Blob::Held(gaps[..].into())),
        }
    }

    /// Appends the run's keys to `keys`.
    pub fn append_to(&self, keys: &mut Vec<K>, packs: &Packs) -> Result<()> {
        let Some(gaps) = &self.gaps else {
            keys.extend((0..self.count).map(|offset| self.first + K::narrow(offset.into())));
            return Ok(());
        };
        let bytes = packs.read(gaps)?;
        codec::take_keys(self.first, self.count as usize, &mut &bytes[..], keys).ok_or_else(garbled)
    }

    pub fn keys(&self, packs: &Packs) -> Result<Vec<K>> {
        let mut keys = Vec::new();
        self.append_to(&mut keys, packs)?;
        Ok(keys)
    }

    /// The bytes that it holds in memory.
    pub fn resident(&self) -> u64 {
        self.gaps.as_ref().map_or(0, Blob::resident)
    }
}

/// A run of a tier's keys, with their values once those are known.
#[derive(Serialize, Deserialize)]
pub struct Block<K> {
    pub run: Run<K>,
    pub values: Option<Blob>,
    /// Provisional values, while the tier is being solved by un-moves.
    pub draft: Option<Blob>,
    /// Whether any of its positions is not settled, and so may be probed.
    pub open: bool,
}

impl<K: Number> Block<K> {
    pub fn new(run: Run<K>) -> Block<K> {
        Block {
            run,
            values: None,
            draft: None,
            open: false,
        }
    }

    /// Decodes the block's values.
    pub fn codes(&self, distance: bool, packs: &Packs) -> Result<Vec<Code>> {
        let bytes = packs.read(self.values.as_ref().ok_or_else(garbled)?)?;
        codec::take_values(self.run.count as usize, distance, &bytes).ok_or_else(garbled)
    }

    fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.run.gaps.iter().chain(&self.values).chain(&self.draft)
    }

    fn blobs_mut(&mut self) -> impl Iterator<Item = &mut Blob> {
        let gaps = self.run.gaps.iter_mut();
        gaps.chain(&mut self.values).chain(&mut self.draft)
    }
}

/// Where a block is in the work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId {
    pub tier: u32,
    /// Its index among the tier's blocks.
    pub index: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tier<K> {
    /// The blocks, in the order of their keys.
    pub blocks: Vec<Block<K>>,
    /// The later tiers that moves from its unsettled positions lead to.
    pub next: BTreeSet<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Work<K> {
    pub tiers: BTreeMap<u32, Tier<K>>,
    /// Keys that moves have led to, by tier, in runs that may overlap and repeat one another.
    pub pending: BTreeMap<u32, Vec<Run<K>>>,
    /// In the first pending tier, the keys below this are in blocks already.
    pub merged_below: Option<K>,
    /// How many runs of the first pending tier have been expanded, if it has cycles.
    pub expanded: usize,
    /// The positions that have their values.
    pub tally: Tally,
    packs_made: u32,
    /// The packs that the last checkpoint needs, and those that the one before it needs.
    saved_packs: [BTreeSet<u32>; 2],
    /// The bytes of the blobs in memory.
    #[serde(skip)]
    pub resident: u64,
    /// Whether anything has changed since the last checkpoint.
    #[serde(skip)]
    pub unsaved: bool,
    #[serde(skip)]
    resumed: bool,
    #[serde(skip)]
    pub packs: Packs,
    #[serde(skip)]
    witnesses: Vec<Witness<K>>,
}

/// What a rank finds at the start of a sweep.
pub struct Opened<K> {
    pub work: Work<K>,
    /// If another number of ranks saved the checkpoint: the work of some of those, which has yet to
    /// be dealt.
    pub of_other_ranks: Option<Vec<Work<K>>>,
}

/// What one rank tells the others at a pause.
#[derive(Serialize, Deserialize)]
struct Vote {
    rounds: usize,
    unsaved: bool,
    checkpoint_is_due: bool,
    running: Result<()>,
}

impl<K: Number> Work<K> {
    /// Resumes from the task's checkpoint, or starts with no keys.
    pub fn open(space: &dyn Space<K>, task: &Task) -> Result<Opened<K>> {
        let job = task.job();
        if job.usable_memory() < LEAST_BYTES {
            return Err(job.out_of_memory("the sweep"));
        }
        let mut saved = Vec::new();
        let mut saved_ranks = 0;
        let resumed = task.resume_from_any_ranks(&layout(), &mut |ranks, checkpoints| {
            saved.clear();
            saved_ranks = ranks;
            for checkpoint in checkpoints {
                saved.push(Work::load(checkpoint, space, task)?);
            }
            Ok(())
        })?;
        let mut work = Work::default();
        let mut of_other_ranks = None;
        if resumed && saved_ranks == job.ranks() {
            work = saved.swap_remove(0);
        } else if resumed {
            of_other_ranks = Some(saved);
        }
        work.resumed = resumed;
        work.packs = Packs(task.file(blob::EXTENSION));
        work.remove_unused_packs(task)?;
        Ok(Opened {
            work,
            of_other_ranks,
        })
    }

    pub fn is_new(&self) -> bool {
        !self.resumed
    }

    /// Picks the witnesses for later checkpoints. The work must have its first keys.
    pub fn choose_witnesses(&mut self, space: &dyn Space<K>) {
        self.witnesses.clear();
        for &(_, key) in sample(&self.first_keys()) {
            self.witnesses.extend(Witness::walk(key, space));
        }
    }

    /// The location of the first key of each run.
    fn first_keys(&self) -> Vec<Location<K>> {
        let mut keys = Vec::new();
        for (&number, tier) in &self.tiers {
            keys.extend(tier.blocks.iter().map(|block| (number, block.run.first)));
        }
        for (&number, runs) in &self.pending {
            keys.extend(runs.iter().map(|run| (number, run.first)));
        }
        keys
    }

    /// Fails unless the keys of this checkpoint mean what they did when it was saved.
    fn check_keys(&self, checkpoint: &Checkpoint, space: &dyn Space<K>) -> Result<()> {
        let Checkpoint { author, file } = checkpoint;
        let keys = self.first_keys();
        for &(_, key) in &keys {
            if space.owner(key, author.ranks) != author.rank {
                return Err(Layout::mismatch("sharing of keys among ranks"));
            }
        }
        let agrees = if file.sections().any(|(name, _)| name == WITNESSES_SECTION) {
            let bytes = file.section(WITNESSES_SECTION)?.read_all()?;
            decode::<Vec<Witness<K>>>(&bytes)
                .is_ok_and(|witnesses| witnesses.iter().all(|witness| witness.agrees(space)))
        } else {
            // With no witnesses, each key must at least be valid, and in the tier that holds it.
            sample(&keys).all(|&(tier, key)| space.relocate(key) == Some((tier, key)))
        };
        if !agrees {
            return Err(Layout::mismatch("numbering of positions"));
        }
        Ok(())
    }

    fn load(checkpoint: &Checkpoint, space: &dyn Space<K>, task: &Task) -> Result<Work<K>> {
        let bytes = checkpoint.file.section(WORK_SECTION)?.read_all()?;
        let mut work: Work<K> = decode(&bytes).map_err(|_| Layout::mismatch("lists of keys"))?;
        work.packs = Packs(task.file_of(checkpoint.author, blob::EXTENSION));
        work.check_keys(checkpoint, space)?;
        // Damage to a pack must be found now, while an older checkpoint can still be used.
        let blobs: Vec<&Blob> = work.blobs().collect();
        let check = |index: usize| work.packs.read(blobs[index]).map(drop);
        task.job().each(blobs.len(), &check)?;
        Ok(work)
    }

    /// The blocks of all the tiers.
    pub fn blocks(&self) -> impl Iterator<Item = &Block<K>> {
        self.tiers.values().flat_map(|tier| &tier.blocks)
    }

    pub fn block(&self, id: BlockId) -> &Block<K> {
        &self.tiers[&id.tier].blocks[id.index]
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block<K> {
        &mut self.tiers.entry(id.tier).or_default().blocks[id.index]
    }

    fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let pending = self.pending.values().flatten().flat_map(|run| &run.gaps);
        self.blocks().flat_map(Block::blobs).chain(pending)
    }

    /// The number of keys in all the blocks.
    pub fn count_keys(&self) -> u64 {
        self.blocks().map(|block| u64::from(block.run.count)).sum()
    }

    /// Adds a run to those that wait to be merged into a tier.
    pub fn add_pending(&mut self, tier: u32, run: Run<K>) {
        self.resident += run.resident();
        self.pending.entry(tier).or_default().push(run);
        self.unsaved = true;
    }

    /// Adds a block at the end of a tier.
    pub fn add_block(&mut self, tier: u32, block: Block<K>) {
        self.resident += block.blobs().map(Blob::resident).sum::<u64>();
        self.tiers.entry(tier).or_default().blocks.push(block);
        self.unsaved = true;
    }

    /// Notes that solving `tier` will probe these tiers.
    pub fn add_next_tiers(&mut self, tier: u32, next: BTreeSet<u32>) {
        let later = next.into_iter().filter(|&next| next != tier);
        self.tiers.entry(tier).or_default().next.extend(later);
    }

    pub fn set_draft(&mut self, id: BlockId, draft: Option<Blob>) {
        self.resident += draft.as_ref().map_or(0, Blob::resident);
        let old = std::mem::replace(&mut self.block_mut(id).draft, draft);
        self.resident -= old.as_ref().map_or(0, Blob::resident);
        self.unsaved = true;
    }

    /// A point that every rank reaches with its work in a consistent state. The work is spilled,
    /// saved or stopped here if need be.
    pub fn pause(&mut self, task: &Task) -> Result<()> {
        self.pause_for_rounds(0, task)?;
        Ok(())
    }

    /// Pauses, and returns whether any rank has more to do.
    pub fn pause_while(&mut self, has_more: bool, task: &Task) -> Result<bool> {
        Ok(self.pause_for_rounds(has_more.into(), task)? > 0)
    }

    /// Pauses, and returns the most `rounds` that any rank needs. Every rank must then make that
    /// many, since each round is a collective call.
    pub fn pause_for_rounds(&mut self, rounds: usize, task: &Task) -> Result<usize> {
        let job = task.job();
        self.keep_to_budget(task)?;
        let votes = job.share(Vote {
            rounds,
            unsaved: self.unsaved,
            checkpoint_is_due: task.checkpoint_is_due(),
            running: job.check_stopped(),
        })?;
        let unsaved = votes.iter().any(|vote| vote.unsaved);
        let is_due = votes.iter().any(|vote| vote.checkpoint_is_due);
        let stop = votes.iter().find_map(|vote| vote.running.clone().err());
        if unsaved && (is_due || stop.is_some()) {
            self.save(task)?;
        }
        match stop {
            Some(error) => Err(error),
            None => Ok(votes.iter().map(|vote| vote.rounds).max().unwrap_or(0)),
        }
    }

    /// Spills the blobs if they take more than their share of memory.
    pub fn keep_to_budget(&mut self, task: &Task) -> Result<()> {
        if self.resident > Budget::of(task.job()).blobs {
            self.spill(task)?;
            self.remove_unused_packs(task)?;
        }
        Ok(())
    }

    /// Moves every blob to disk. Pending runs get a pack of their own, which can be removed once
    /// they are merged.
    fn spill(&mut self, task: &Task) -> Result<()> {
        task.prepare_to_write()?;
        let pending_pack = self.packs_made;
        let blocks_pack = self.packs_made + 1;
        self.packs_made += 2;

        let runs = self.pending.values_mut().flatten();
        let gaps = runs.flat_map(|run| &mut run.gaps);
        self.packs.spill(pending_pack, gaps)?;

        let blocks = self.tiers.values_mut().flat_map(|tier| &mut tier.blocks);
        let blobs = blocks.flat_map(Block::blobs_mut);
        self.packs.spill(blocks_pack, blobs)?;
        self.resident = 0;
        Ok(())
    }

    fn packs_in_use(&self) -> BTreeSet<u32> {
        self.blobs().filter_map(Blob::pack).collect()
    }

    fn save(&mut self, task: &Task) -> Result<()> {
        self.spill(task)?;
        let needed = self.packs_in_use();
        for &pack in needed.difference(&self.saved_packs[0]) {
            self.packs.sync(pack)?;
        }
        self.saved_packs = [needed, std::mem::take(&mut self.saved_packs[0])];
        task.save(&layout(), |out| {
            out.section(WITNESSES_SECTION, Storage::Raw)?;
            out.write(&encode(&self.witnesses)?)?;
            out.section(WORK_SECTION, Storage::Raw)?;
            out.write(&encode(self)?)
        })?;
        self.unsaved = false;
        self.remove_unused_packs(task)
    }

    fn remove_unused_packs(&self, task: &Task) -> Result<()> {
        let mut needed = self.packs_in_use();
        needed.extend(self.saved_packs.iter().flatten());
        for number in task.numbered(blob::EXTENSION)? {
            if let Ok(pack) = u32::try_from(number)
                && !needed.contains(&pack)
            {
                self.packs.remove(pack);
            }
        }
        Ok(())
    }
}
