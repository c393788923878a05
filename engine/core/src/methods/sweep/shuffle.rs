//! Reads a tier's blocks on all the ranks in the order of their keys, and moves each entry to the
//! rank that needs it.
//!
//! A round takes every entry up to some key, wherever it is held. Samples of those cut them into
//! *stripes* of about equal size, and each stripe is merged by one thread.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    blob::Packs,
    budget::Budget,
    codec::{Code, Number},
    entries::{Chunk, Entries, Parcel},
    settings,
    space::Space,
    work::{BLOCK_KEYS, Block},
};
use crate::{
    job::{Job, Stretch, decode, encode},
    rules::Result,
};

/// About how many copies of a round's entries are in memory at once.
const COPIES: usize = 5;
const ENTRIES_PER_THREAD: usize = 8 * BLOCK_KEYS;
const STRIPES_PER_THREAD: usize = 4;
const SAMPLES_PER_STRIPE: usize = 16;

/// The size of the rounds, which suits every rank.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pace {
    /// The entries that a rank reads ahead.
    entries: usize,
    /// The stripes that a rank merges.
    stripes: usize,
}

impl Pace {
    /// Every rank must call it.
    pub fn agree<K>(job: &Job) -> Result<Pace> {
        let entry_bytes = size_of::<K>() + size_of::<Code>();
        let affordable = Budget::of(job).scratch as usize / (COPIES * entry_bytes);
        let batch = settings::value(&settings::merge_batch(), job)?.min(ENTRIES_PER_THREAD);
        let mut pace = Pace {
            entries: affordable.min(batch * job.threads()),
            stripes: STRIPES_PER_THREAD * job.threads(),
        };
        for other in job.share(pace)? {
            pace.entries = pace.entries.min(other.entries);
            pace.stripes = pace.stripes.min(other.stripes);
        }
        Ok(pace)
    }
}

/// The blocks of one tier that one rank holds or once held, and that rank's packs.
#[derive(Clone, Copy)]
pub struct Source<'a, K> {
    pub blocks: &'a [Block<K>],
    pub packs: &'a Packs,
}

/// Which keys of a tier are read.
#[derive(Clone, Copy)]
pub enum Selection<K> {
    All,
    Below(K),
    From(K),
}

impl<K: Number> Selection<K> {
    /// The indexes of the blocks that hold any of these keys.
    pub fn blocks(self, blocks: &[Block<K>]) -> Range<usize> {
        match self {
            Selection::All => 0..blocks.len(),
            Selection::Below(end) => 0..blocks.partition_point(|block| block.run.first < end),
            Selection::From(start) => {
                blocks.partition_point(|block| block.run.last < start)..blocks.len()
            }
        }
    }

    /// Decodes these keys of a block, and their values if `has_values`.
    pub fn read(
        self,
        block: &Block<K>,
        has_values: bool,
        distance: bool,
        packs: &Packs,
    ) -> Result<Chunk<K>> {
        let mut chunk = Chunk {
            keys: block.run.keys(packs)?,
            codes: Vec::new(),
        };
        if has_values {
            chunk.codes = block.codes(distance, packs)?;
        }
        let (Selection::Below(bound) | Selection::From(bound)) = self else {
            return Ok(chunk);
        };
        let rest = chunk.split_off(chunk.keys.partition_point(|&key| key < bound));
        Ok(match self {
            Selection::From(_) => rest,
            _ => chunk,
        })
    }
}

/// Where entries go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Rank 0 gets the first part of each round, rank 1 the next, and so on.
    InOrder,
    /// Each goes to the rank that owns its key.
    ToOwner,
}

/// What is to be moved, and how.
#[derive(Clone, Copy)]
pub struct Order<'a, K> {
    pub space: &'a dyn Space<K>,
    pub selection: Selection<K>,
    pub has_values: bool,
    pub route: Route,
    pub pace: Pace,
}

/// How far one source has been read.
struct Cursor<K> {
    unread: Range<usize>,
    /// Entries that have been decoded, but not taken by a round.
    waiting: Entries<K>,
}

/// A stripe's entries from one source, for one rank.
enum Piece<K> {
    Own(Chunk<K>),
    Packed(Parcel<K>),
}

pub struct Shuffle<'a, K> {
    order: Order<'a, K>,
    cursors: Vec<Cursor<K>>,
    is_done: bool,
}

impl<'a, K: Number> Shuffle<'a, K> {
    pub fn new(order: Order<'a, K>, sources: &[Source<K>]) -> Shuffle<'a, K> {
        let start = |source: &Source<K>| Cursor {
            unread: order.selection.blocks(source.blocks),
            waiting: Entries::default(),
        };
        Shuffle {
            order,
            cursors: sources.iter().map(start).collect(),
            is_done: false,
        }
    }

    /// Whether the last round is over. It is the same on every rank.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Returns this rank's entries of the next round, in order. Every rank must call it, with the
    /// sources that it began with.
    pub fn round(&mut self, sources: &[Source<K>], job: &Job) -> Result<Entries<K>> {
        self.read_ahead(sources, job)?;
        let mut taken = self.take(job)?;
        if job.ranks() == 1 && taken.len() == 1 {
            return Ok(taken.swap_remove(0));
        }
        let stripes = self.send(&taken, job)?;
        drop(taken);
        let merged = job.map(stripes, |pieces| {
            let mut chunks = Vec::new();
            for piece in pieces {
                chunks.push(match piece {
                    Piece::Own(chunk) => chunk,
                    Piece::Packed(parcel) => parcel.unpack()?,
                });
            }
            Ok(Chunk::merge(chunks))
        })?;
        let mut entries = Entries::default();
        for chunk in merged {
            entries.push(chunk);
        }
        Ok(entries)
    }

    fn read_ahead(&mut self, sources: &[Source<K>], job: &Job) -> Result<()> {
        let order = self.order;
        let share = order.pace.entries / sources.len().max(1);
        let mut wanted = Vec::new();
        for (number, cursor) in self.cursors.iter_mut().enumerate() {
            let mut count = cursor.waiting.len();
            while count <= share
                && let Some(index) = cursor.unread.next()
            {
                let block = &sources[number].blocks[index];
                count += block.run.count as usize;
                wanted.push((number, block));
            }
        }
        let distance = order.space.distance();
        let chunks = job.map(&wanted, |&(number, block)| {
            let packs = sources[number].packs;
            order
                .selection
                .read(block, order.has_values, distance, packs)
        })?;
        for ((number, _), chunk) in wanted.into_iter().zip(chunks) {
            self.cursors[number].waiting.push(chunk);
        }
        Ok(())
    }

    /// Takes from each source the entries that no unread entry on any rank can precede.
    fn take(&mut self, job: &Job) -> Result<Vec<Entries<K>>> {
        let unfinished = self.cursors.iter().filter(|at| !at.unread.is_empty());
        let own_bound = unfinished.filter_map(|at| at.waiting.last_key()).min();
        let bound = job.share(own_bound)?.into_iter().flatten().min();
        self.is_done = bound.is_none();
        let mut taken = Vec::new();
        for Cursor { waiting, .. } in &mut self.cursors {
            let rest = waiting.split_off(waiting.count_through(bound.unwrap_or(K::max_value())));
            taken.push(std::mem::replace(waiting, rest));
        }
        Ok(taken)
    }

    /// Sends each piece to its rank, and returns the pieces of each stripe that is merged here.
    fn send(&self, taken: &[Entries<K>], job: &Job) -> Result<Vec<Vec<Piece<K>>>> {
        let Order { route, pace, .. } = self.order;
        let ranks = job.ranks();
        let own_rank = job.rank();
        let count = match route {
            Route::InOrder => ranks * pace.stripes,
            Route::ToOwner => pace.stripes,
        };
        let lasts = last_keys_of_stripes(taken, count, SAMPLES_PER_STRIPE * pace.stripes, job)?;
        let by_stripe = job.map(0..lasts.len(), |stripe| {
            let mut pieces = Vec::new();
            for entries in taken {
                let start = match stripe {
                    0 => 0,
                    _ => entries.count_through(lasts[stripe - 1]),
                };
                let chunk = entries.copy(start..entries.count_through(lasts[stripe]));
                for (rank, chunk) in self.address(chunk, stripe, ranks) {
                    if chunk.keys.is_empty() {
                        continue;
                    }
                    let piece = if rank == own_rank {
                        Piece::Own(chunk)
                    } else {
                        Piece::Packed(chunk.pack(self.order.space.distance()))
                    };
                    pieces.push((rank, piece));
                }
            }
            Ok(pieces)
        })?;

        let mut stripes: Vec<Vec<Piece<K>>> = (0..pace.stripes).map(|_| Vec::new()).collect();
        let mut outbox: Vec<Vec<_>> = (0..ranks).map(|_| Vec::new()).collect();
        for (stripe, pieces) in (0..pace.stripes).cycle().zip(by_stripe) {
            for (rank, piece) in pieces {
                match piece {
                    Piece::Own(_) => stripes[stripe].push(piece),
                    Piece::Packed(parcel) => outbox[rank].push((stripe, parcel)),
                }
            }
        }
        let messages = outbox.iter().map(encode).collect::<Result<_>>()?;
        for message in job.exchange(messages)? {
            for (stripe, parcel) in decode::<Vec<(usize, Parcel<K>)>>(&message)? {
                stripes[stripe].push(Piece::Packed(parcel));
            }
        }
        stripes.retain(|pieces| !pieces.is_empty());
        Ok(stripes)
    }

    /// Divides a stripe's entries by the rank that they are for.
    fn address(&self, chunk: Chunk<K>, stripe: usize, ranks: usize) -> Vec<(usize, Chunk<K>)> {
        let order = self.order;
        if order.route == Route::InOrder {
            return vec![(stripe / order.pace.stripes, chunk)];
        }
        let mut shares: Vec<_> = (0..ranks).map(|rank| (rank, Chunk::default())).collect();
        for (index, &key) in chunk.keys.iter().enumerate() {
            let (_, share) = &mut shares[order.space.owner(key, ranks)];
            share.keys.push(key);
            share.codes.extend(chunk.codes.get(index));
        }
        shares
    }
}

/// Cuts the entries of all the ranks into at most `count` stripes of about equal size, going by
/// about so many samples from each rank. The last stripe ends with the last key.
fn last_keys_of_stripes<K: Number>(
    taken: &[Entries<K>],
    count: usize,
    samples: usize,
    job: &Job,
) -> Result<Vec<K>> {
    let held: usize = taken.iter().map(Entries::len).sum();
    let mut own = Vec::new();
    for entries in taken {
        for range in entries.ranges(held.div_ceil(samples).max(1)) {
            own.push((entries.key(range.end - 1), range.len()));
        }
    }
    let mut all = job.share(own)?.concat();
    all.sort_unstable();
    let total: usize = all.iter().map(|&(_, weight)| weight).sum();
    let mut lasts = Vec::new();
    let mut passed = 0;
    for (key, weight) in all {
        passed += weight;
        if passed * count >= (lasts.len() + 1) * total {
            lasts.push(key);
        }
    }
    Ok(lasts)
}
