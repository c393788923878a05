//! Writes a finished sweep as a table, in the order of its keys, whatever ranks and blocks held
//! them.
//!
//! In each round every rank gets a stretch of the entries, which it encodes, compresses and writes
//! on all its threads.

use super::{
    codec::{Code, Number},
    entries::{Chunk, Entries},
    shuffle::{Order, Pace, Route, Selection, Shuffle, Source},
    space::Space,
    tally::{self, Tally},
    work::{BLOCK_KEYS, Work},
};
use crate::{
    job::{Aligner, JointWriter, Task},
    rules::Result,
    table::Storage,
};

/// The section that holds the encoded entries, in groups that can each be decoded alone.
pub const GROUPS_SECTION: &str = "groups";
/// The section that says where each group is.
pub const DIRECTORY_SECTION: &str = "directory";
/// The share of a sweep's time that has passed when it starts to write its table.
pub const PROGRESS_AT_START: f64 = 0.88;

/// An encoding of a sweep's result, as groups and a directory.
pub struct Encoding<K> {
    pub name: &'static str,
    /// The entries in a full group. It divides [`BLOCK_KEYS`].
    pub group_keys: usize,
    /// Whether a group may hold the end of one tier and the start of the next.
    pub spans_tiers: bool,
    /// Appends a group, given its keys, its values and whether they have distances.
    pub put_group: fn(&[K], &[Code], bool, &mut Vec<u8>),
    /// Appends a group's entry in the directory.
    pub put_entry: fn(&GroupEntry<K>, &mut Vec<u8>),
}

/// What the directory may say of a group.
pub struct GroupEntry<K> {
    pub tier: u32,
    pub first: K,
    pub count: u32,
    /// Where it ends in its section.
    pub end: u64,
}

/// Writes the task's table. Every rank must call it.
pub fn write<K: Number>(
    space: &dyn Space<K>,
    work: &mut Work<K>,
    encoding: &Encoding<K>,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let _phase = job.progress().phase("writing");
    let mut tally = Tally::default();
    for part in job.share(work.tally.clone())? {
        tally.add(&part);
    }
    task.write_jointly(encoding.name, &mut |out| {
        out.section(GROUPS_SECTION, Storage::Zstd)?;
        let directory = write_groups(space, work, encoding, out, task)?;
        out.section(DIRECTORY_SECTION, Storage::Raw)?;
        for part in directory {
            out.append(part)?;
        }
        out.json(tally::SECTION, &tally)
    })
}

/// Returns this rank's part of the directory from each round.
fn write_groups<K: Number>(
    space: &dyn Space<K>,
    work: &mut Work<K>,
    encoding: &Encoding<K>,
    out: &mut JointWriter,
    task: &Task,
) -> Result<Vec<Vec<u8>>> {
    let job = task.job();
    let order = Order {
        space,
        selection: Selection::All,
        has_values: true,
        route: Route::InOrder,
        pace: Pace::agree::<K>(job)?,
    };
    let total_keys: u64 = job.share(work.count_keys())?.iter().sum();
    let mut groups = Aligner::<Entries<K>>::new(encoding.group_keys);
    let mut directory = Vec::new();
    let tiers: Vec<u32> = work.tiers.keys().copied().collect();
    for &tier in &tiers {
        let ends_group = !encoding.spans_tiers || Some(&tier) == tiers.last();
        let mut shuffle = Shuffle::new(order, &source(work, tier));
        while !shuffle.is_done() {
            work.pause(task)?;
            let entries = shuffle.round(&source(work, tier), job)?;
            let entries = groups.align(entries, ends_group && shuffle.is_done(), job)?;
            let entries = entries.part;
            let encoded = job.map(entries.ranges(BLOCK_KEYS), |range| {
                Ok(encode(
                    &entries.copy(range),
                    tier,
                    encoding,
                    space.distance(),
                ))
            })?;
            directory.push(append(encoded, encoding, out)?);

            let written = groups.position() as f64 / total_keys.max(1) as f64;
            let fraction = PROGRESS_AT_START + (1.0 - PROGRESS_AT_START) * written;
            job.progress().advance("writing the table", fraction);
        }
    }
    Ok(directory)
}

fn source<K>(work: &Work<K>, tier: u32) -> [Source<'_, K>; 1] {
    [Source {
        blocks: &work.tiers[&tier].blocks,
        packs: &work.packs,
    }]
}

/// Consecutive groups, whose ends are counted from the start of `bytes`.
#[derive(Default)]
struct Encoded<K> {
    bytes: Vec<u8>,
    groups: Vec<GroupEntry<K>>,
}

fn encode<K: Number>(
    chunk: &Chunk<K>,
    tier: u32,
    encoding: &Encoding<K>,
    distance: bool,
) -> Encoded<K> {
    let mut encoded = Encoded::default();
    let keys = chunk.keys.chunks(encoding.group_keys);
    for (keys, codes) in keys.zip(chunk.codes.chunks(encoding.group_keys)) {
        (encoding.put_group)(keys, codes, distance, &mut encoded.bytes);
        encoded.groups.push(GroupEntry {
            tier,
            first: keys[0],
            count: keys.len() as u32,
            end: encoded.bytes.len() as u64,
        });
    }
    encoded
}

/// Writes this rank's groups of a round, and returns their part of the directory.
fn append<K>(
    encoded: Vec<Encoded<K>>,
    encoding: &Encoding<K>,
    out: &mut JointWriter,
) -> Result<Vec<u8>> {
    let parts: Vec<&[u8]> = encoded.iter().map(|part| &part.bytes[..]).collect();
    let mut offset = out.append(parts.concat())?;
    let mut directory = Vec::new();
    for part in encoded {
        for mut group in part.groups {
            group.end += offset;
            (encoding.put_entry)(&group, &mut directory);
        }
        offset += part.bytes.len() as u64;
    }
    directory.shrink_to_fit();
    Ok(directory)
}
