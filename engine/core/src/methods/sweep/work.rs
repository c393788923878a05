//! One rank's share of a sweep in progress, and the pauses at which it is spilled, saved or stopped.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Key,
    blob::{self, Blob, Packs},
    codec::{self, Code},
    tally::Tally,
    window::PieceId,
    witness::{Meaning, Witness},
};
use crate::{
    job::{Job, Layout, Task, decode, encode},
    rules::{Error, Result},
    table::{Storage, Table},
};

const CHECKPOINT_ENCODING: &str = "sweep-work/2";
/// The most keys in a piece.
pub const PIECE_KEYS: usize = 1 << 15;
/// The least memory that a sweep can work in.
const LEAST_BYTES: u64 = 8 << 20;
const WITNESSES: &str = "witnesses";
/// About how many runs stand for all, where the meaning of keys is tested.
const SAMPLED_RUNS: usize = 32;

fn layout() -> Layout {
    Layout::new(CHECKPOINT_ENCODING)
        .with("size of pieces", PIECE_KEYS, 32_768)
        .with(
            "codes of values",
            [Code::NONE.0, Code::DRAW.0],
            [0, 0x8000_0000_u32],
        )
}

/// Evenly spaced items.
fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(1 + items.len() / SAMPLED_RUNS)
}

/// Shares of the memory budget. They add up, because an allocator does not hand one's freed pages to another.
#[derive(Clone, Copy)]
pub struct Budget {
    pub blobs: u64,
    pub window: u64,
    pub scratch: u64,
}

impl Budget {
    pub fn of(job: &Job) -> Budget {
        let tenth = job.usable_memory() / 10;
        Budget {
            blobs: 3 * tenth,
            window: 3 * tenth,
            scratch: 2 * tenth,
        }
    }

    /// What a tier with cycles may take, when there is no window.
    pub fn cycles(self) -> u64 {
        self.window + self.scratch
    }
}

/// Distinct keys in rising order.
#[derive(Serialize, Deserialize)]
pub struct Run<K> {
    pub first: K,
    pub last: K,
    pub count: u32,
    /// `None`: every number from `first` to `last`.
    pub gaps: Option<Blob>,
}

impl<K: Key> Run<K> {
    /// `keys` must not be empty.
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

    pub fn add_to(&self, keys: &mut Vec<K>, packs: &Packs) -> Result<()> {
        let Some(gaps) = &self.gaps else {
            keys.extend((0..self.count).map(|step| self.first + K::narrow(step.into())));
            return Ok(());
        };
        codec::take_keys(
            self.first,
            self.count as usize,
            &mut &packs.read(gaps)?[..],
            keys,
        )
        .ok_or_else(garbled)
    }

    pub fn keys(&self, packs: &Packs) -> Result<Vec<K>> {
        let mut keys = Vec::new();
        self.add_to(&mut keys, packs).map(|()| keys)
    }

    pub fn resident(&self) -> u64 {
        self.gaps.as_ref().map_or(0, Blob::resident)
    }
}

pub fn garbled() -> Error {
    Error::damaged("the sweep's saved work".as_ref(), "it makes no sense", None)
        .advised(crate::rules::Advice::Rebuild)
}

/// A run of a tier's keys, and in time their values.
#[derive(Serialize, Deserialize)]
pub struct Piece<K> {
    pub run: Run<K>,
    pub values: Option<Blob>,
    /// Values that are not final, in a tier that is solved by `retreat`.
    pub draft: Option<Blob>,
    /// Whether any of its positions is not settled, and so may be asked for.
    pub open: bool,
}

impl<K: Key> Piece<K> {
    pub fn new(run: Run<K>) -> Piece<K> {
        Piece {
            run,
            values: None,
            draft: None,
            open: false,
        }
    }

    pub fn codes(&self, distance: bool, packs: &Packs) -> Result<Vec<Code>> {
        let bytes = packs.read(self.values.as_ref().ok_or_else(garbled)?)?;
        codec::take_values(self.run.count as usize, distance, &bytes).ok_or_else(garbled)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tier<K> {
    /// In the order of their keys.
    pub pieces: Vec<Piece<K>>,
    /// The later tiers that moves from its unsettled positions lead to.
    pub next: BTreeSet<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Work<K> {
    pub tiers: BTreeMap<u32, Tier<K>>,
    /// Keys that moves have led to, by tier, in runs that overlap and repeat one another.
    pub pending: BTreeMap<u32, Vec<Run<K>>>,
    /// The keys below this, in the first pending tier, are in its pieces already.
    pub merged_below: Option<K>,
    /// How many runs of the first pending tier have been expanded, if it has cycles.
    pub expanded: usize,
    /// The positions that have their values.
    pub tally: Tally,
    packs_made: u32,
    /// The packs that the last checkpoint and the one before it need.
    saved_packs: [BTreeSet<u32>; 2],
    /// The bytes of the blobs in memory.
    #[serde(skip)]
    pub resident: u64,
    #[serde(skip)]
    pub unsaved: bool,
    #[serde(skip)]
    resumed: bool,
    #[serde(skip)]
    pub packs: Packs,
    #[serde(skip)]
    witnesses: Vec<Witness<K>>,
}

impl<K: Key> Work<K> {
    /// The work of the task's checkpoint, or none.
    pub fn open(meaning: &dyn Meaning<K>, task: &Task) -> Result<Work<K>> {
        if task.job().usable_memory() < LEAST_BYTES {
            return Err(task.job().out_of_memory("the sweep"));
        }
        let packs = Packs(task.file(blob::EXTENSION));
        let resumed = task.resume(&layout(), |file| {
            Work::load(file, meaning, &packs, task.job())
        })?;
        let work = Work {
            resumed: resumed.is_some(),
            packs,
            ..resumed.unwrap_or_default()
        };
        work.remove_unused_packs(task).map(|()| work)
    }

    pub fn is_new(&self) -> bool {
        !self.resumed
    }

    /// Picks the keys by which checkpoints will show what all their keys mean. The work must have its first keys.
    pub fn choose_witnesses(&mut self, meaning: &dyn Meaning<K>) {
        let keys = self.first_keys();
        self.witnesses = sample(&keys)
            .flat_map(|&(_, key)| Witness::walk(key, meaning))
            .collect();
    }

    /// The tier and the first key of each run.
    fn first_keys(&self) -> Vec<(u32, K)> {
        let mut keys = Vec::new();
        for (&number, tier) in &self.tiers {
            keys.extend(tier.pieces.iter().map(|piece| (number, piece.run.first)));
        }
        for (&number, runs) in &self.pending {
            keys.extend(runs.iter().map(|run| (number, run.first)));
        }
        keys
    }

    /// Fails unless the keys of this checkpoint mean what they did when it was saved.
    fn check_keys(&self, file: &Table, meaning: &dyn Meaning<K>, job: &Job) -> Result<()> {
        let keys = self.first_keys();
        if keys
            .iter()
            .any(|&(_, key)| meaning.owner(key, job.ranks()) != job.rank())
        {
            return Err(Layout::mismatch("sharing of keys among ranks"));
        }
        let agrees = if file.sections().any(|(name, _)| name == WITNESSES) {
            let witnesses = decode::<Vec<Witness<K>>>(&file.section(WITNESSES)?.read_all()?);
            witnesses.is_ok_and(|witnesses| witnesses.iter().all(|witness| witness.agrees(meaning)))
        } else {
            // With no witnesses, each key must at least be that of a position in the tier where it was saved.
            sample(&keys)
                .all(|&(tier, key)| meaning.neighbourhood(key).first() == Some(&(tier, key)))
        };
        if agrees {
            Ok(())
        } else {
            Err(Layout::mismatch("numbering of positions"))
        }
    }

    fn load(file: &Table, meaning: &dyn Meaning<K>, packs: &Packs, job: &Job) -> Result<Work<K>> {
        let work: Work<K> = decode(&file.section("work")?.read_all()?)
            .map_err(|_| Layout::mismatch("lists of keys"))?;
        work.check_keys(file, meaning, job)?;
        let blobs: Vec<&Blob> = work.blobs().collect();
        job.each(blobs.len(), &|place| packs.read(blobs[place]).map(drop))?;
        Ok(work)
    }

    fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let pieces = self.tiers.values().flat_map(|tier| &tier.pieces);
        let pending = self.pending.values().flatten().flat_map(|run| &run.gaps);
        pieces
            .flat_map(|piece| {
                piece
                    .run
                    .gaps
                    .iter()
                    .chain(&piece.values)
                    .chain(&piece.draft)
            })
            .chain(pending)
    }

    /// The number of keys in the pieces of which `wanted` holds.
    pub fn keys(&self, wanted: impl Fn(&Piece<K>) -> bool) -> u64 {
        let pieces = self.tiers.values().flat_map(|tier| &tier.pieces);
        pieces
            .filter(|piece| wanted(piece))
            .map(|piece| u64::from(piece.run.count))
            .sum()
    }

    pub fn set_draft(&mut self, (tier, place): PieceId, draft: Option<Blob>) {
        self.resident += draft.as_ref().map_or(0, Blob::resident);
        let old = std::mem::replace(
            &mut self.tiers.entry(tier).or_default().pieces[place].draft,
            draft,
        );
        self.resident -= old.as_ref().map_or(0, Blob::resident);
        self.unsaved = true;
    }

    /// A point that every rank reaches with its work in order. It spills, saves or stops if need be, and returns the
    /// greatest `more` of any rank.
    pub fn pause(&mut self, more: usize, task: &Task) -> Result<usize> {
        let job = task.job();
        self.keep_to_budget(task)?;
        let votes = job.share((
            more,
            self.unsaved,
            task.checkpoint_is_due(),
            job.check_stopped(),
        ))?;
        let (unsaved, due) = (
            votes.iter().any(|vote| vote.1),
            votes.iter().any(|vote| vote.2),
        );
        let going_on = votes.iter().try_for_each(|vote| vote.3.clone());
        if unsaved && (due || going_on.is_err()) {
            self.save(task)?;
        }
        going_on.map(|()| votes.iter().map(|vote| vote.0).max().unwrap_or(0))
    }

    /// Spills the blobs if they take more than their share of memory.
    pub fn keep_to_budget(&mut self, task: &Task) -> Result<()> {
        if self.resident > Budget::of(task.job()).blobs {
            self.spill(task)?;
            self.remove_unused_packs(task)?;
        }
        Ok(())
    }

    /// Pending runs get a pack of their own, which can go once they are merged.
    fn spill(&mut self, task: &Task) -> Result<()> {
        task.prepare_to_write()?;
        self.packs_made += 2;
        self.packs.spill(
            self.packs_made - 2,
            self.pending
                .values_mut()
                .flatten()
                .flat_map(|run| &mut run.gaps),
        )?;
        let pieces = self.tiers.values_mut().flat_map(|tier| &mut tier.pieces);
        self.packs.spill(
            self.packs_made - 1,
            pieces.flat_map(|piece| {
                piece
                    .run
                    .gaps
                    .iter_mut()
                    .chain(&mut piece.values)
                    .chain(&mut piece.draft)
            }),
        )?;
        self.resident = 0;
        Ok(())
    }

    fn save(&mut self, task: &Task) -> Result<()> {
        self.spill(task)?;
        let needed: BTreeSet<u32> = self.blobs().filter_map(Blob::pack).collect();
        needed
            .difference(&self.saved_packs[0])
            .try_for_each(|&pack| self.packs.sync(pack))?;
        self.saved_packs = [needed, std::mem::take(&mut self.saved_packs[0])];
        task.save(&layout(), |out| {
            out.section(WITNESSES, Storage::Raw)?;
            out.write(&encode(&self.witnesses)?)?;
            out.section("work", Storage::Raw)?;
            out.write(&encode(self)?)
        })?;
        self.unsaved = false;
        self.remove_unused_packs(task)
    }

    fn remove_unused_packs(&self, task: &Task) -> Result<()> {
        let needed: BTreeSet<u32> = self
            .blobs()
            .filter_map(Blob::pack)
            .chain(self.saved_packs.iter().flatten().copied())
            .collect();
        let on_disk = task
            .numbered(blob::EXTENSION)?
            .into_iter()
            .filter_map(|pack| u32::try_from(pack).ok());
        on_disk
            .filter(|pack| !needed.contains(pack))
            .for_each(|pack| self.packs.remove(pack));
        Ok(())
    }
}
