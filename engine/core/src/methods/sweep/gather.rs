//! Writes a finished sweep as a table, in the order of its keys, whatever ranks and blocks held
//! them.
//!
//! The last rank merges the blocks and encodes them. Meanwhile rank 0 compresses and writes the
//! output of the round before.

use std::ops::Range;

use super::{
    blob::{Blob, Packs},
    codec::{Code, Number},
    tally::{self, Tally},
    work::{BLOCK_KEYS, Block, Run, Work},
};
use crate::{
    job::{Job, Task, decode, encode},
    rules::Result,
    table::Storage,
};

/// The section that holds the encoded entries, in groups that can each be decoded alone.
pub const GROUPS_SECTION: &str = "groups";
/// The section that says where each group is.
pub const DIRECTORY_SECTION: &str = "directory";
/// The share of a sweep's time that has passed when it starts to write its table.
pub const PROGRESS_AT_START: f64 = 0.92;
/// How many blocks a rank sends in one round.
const BLOCKS_PER_ROUND: usize = 2;

/// An encoding of a sweep's result, as groups and a directory.
pub trait Encoder<K> {
    /// The name of the encoding.
    fn encoding(&self) -> &'static str;

    /// Takes the next keys of a tier and their values, and appends any whole groups to `out`.
    /// Tiers come in rising order.
    fn add(&mut self, tier: u32, keys: &[K], codes: &[Code], out: &mut Vec<u8>);

    /// Appends the last group to `out`, and returns the directory.
    fn finish(&mut self, out: &mut Vec<u8>) -> Vec<u8>;
}

/// Writes the task's table on rank 0. Every rank must call it.
pub fn write<K: Number>(
    work: &mut Work<K>,
    encoder: &mut dyn Encoder<K>,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let mut tally = Tally::default();
    for part in job.share(work.tally.clone())? {
        tally.add(&part);
    }
    if job.rank() != 0 {
        stream(work, encoder, task, &mut |_| Ok(()))?;
        return Ok(());
    }
    let has_peers = job.ranks() > 1;
    task.write_table(encoder.encoding(), |out| {
        out.section(GROUPS_SECTION, Storage::Zstd)?;
        let mut write_groups = |groups: &[u8]| {
            job.parallel(|| {
                out.write(groups)?;
                if has_peers {
                    out.catch_up()?;
                }
                Ok(())
            })
        };
        let directory = stream(work, encoder, task, &mut write_groups)?;
        job.parallel(|| {
            out.section(DIRECTORY_SECTION, Storage::Raw)?;
            out.write(&directory)?;
            out.json(tally::SECTION, &tally)
        })
    })
}

/// One rank's part of a tier. Every rank keeps track of `unsent`, but only the last holds entries.
#[derive(Default)]
struct Source<K> {
    /// The indexes of the blocks that the rank has yet to send.
    unsent: Range<usize>,
    /// The keys that have been received, but not yet merged.
    keys: Vec<K>,
    codes: Vec<Code>,
}

impl<K: Number> Source<K> {
    fn append(&mut self, blocks: &[Block<K>], distance: bool, packs: &Packs) -> Result<()> {
        for block in blocks {
            block.run.append_to(&mut self.keys, packs)?;
            self.codes.extend(block.codes(distance, packs)?);
        }
        Ok(())
    }
}

/// Encodes all the tiers. On rank 0, it gives `sink` the groups and returns the directory.
fn stream<K: Number>(
    work: &mut Work<K>,
    encoder: &mut dyn Encoder<K>,
    task: &Task,
    sink: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<Vec<u8>> {
    let job = task.job();
    let distance = task.label().distance;
    let last_rank = job.ranks() - 1;
    let total_blocks = work.blocks().count().max(1);
    let mut sent_blocks = 0;
    let mut groups = Vec::new();
    let tiers: Vec<u32> = work.tiers.keys().copied().collect();
    for tier in tiers {
        let mut sources = Vec::new();
        for blocks in job.share(work.tiers[&tier].blocks.len())? {
            sources.push(Source {
                unsent: 0..blocks,
                ..Source::default()
            });
        }
        while work.pause_while(sources.iter().any(|source| !source.unsent.is_empty()), task)? {
            let own = &work.tiers[&tier].blocks[blocks_to_send(&mut sources, job)?];
            let received = exchange(own, std::mem::take(&mut groups), &work.packs, job)?;
            if job.rank() == 0 {
                sink(&received[last_rank])?;
            }
            sent_blocks += own.len();
            let sent = sent_blocks as f64 / total_blocks as f64;
            let fraction = PROGRESS_AT_START + (1.0 - PROGRESS_AT_START) * sent;
            job.progress().advance("writing the table", fraction);

            if job.rank() == last_rank {
                for (rank, message) in received.into_iter().enumerate().take(last_rank) {
                    let blocks: Vec<Block<K>> = decode(&message)?;
                    sources[rank].append(&blocks, distance, &work.packs)?;
                }
                sources[last_rank].append(own, distance, &work.packs)?;
                let (keys, codes) = merge(&mut sources);
                encoder.add(tier, &keys, &codes, &mut groups);
            }
        }
    }
    let directory = encoder.finish(&mut groups);
    sink(&send_to_first(groups, job)?)?;
    send_to_first(directory, job)
}

/// Returns the last rank's `bytes` on rank 0, and nothing on the others.
fn send_to_first(bytes: Vec<u8>, job: &Job) -> Result<Vec<u8>> {
    let mut messages = vec![Vec::new(); job.ranks()];
    messages[0] = bytes;
    Ok(job.exchange(messages)?.pop().unwrap_or_default())
}

/// The blocks that this rank sends next. It sends some only if the last rank is running short of
/// its keys.
fn blocks_to_send<K>(sources: &mut [Source<K>], job: &Job) -> Result<Range<usize>> {
    let is_short: Vec<bool> = sources
        .iter()
        .map(|source| source.keys.len() < BLOCK_KEYS)
        .collect();
    let on_last_rank = job.share(is_short)?.pop().unwrap_or_default();
    let start = sources[job.rank()].unsent.start;
    for (source, is_short) in sources.iter_mut().zip(on_last_rank) {
        if is_short {
            let unsent = &mut source.unsent;
            unsent.start = unsent.end.min(unsent.start + BLOCKS_PER_ROUND);
        }
    }
    Ok(start..sources[job.rank()].unsent.start)
}

/// The last rank sends its groups to rank 0, and the others send their blocks to the last.
fn exchange<K: Number>(
    blocks: &[Block<K>],
    groups: Vec<u8>,
    packs: &Packs,
    job: &Job,
) -> Result<Vec<Vec<u8>>> {
    let last_rank = job.ranks() - 1;
    let mut messages = vec![Vec::new(); job.ranks()];
    if job.rank() == last_rank {
        messages[0] = groups;
    } else {
        let mut copies = Vec::new();
        for block in blocks {
            copies.push(copy_into_memory(block, packs)?);
        }
        messages[last_rank] = encode(&copies)?;
    }
    job.exchange(messages)
}

/// A copy of a solved block that another rank can read, since it refers to none of the packs here.
fn copy_into_memory<K: Number>(block: &Block<K>, packs: &Packs) -> Result<Block<K>> {
    let load = |blob: &Option<Blob>| -> Result<Option<Blob>> {
        match blob {
            Some(blob) => Ok(Some(Blob::Held(packs.read(blob)?.into()))),
            None => Ok(None),
        }
    };
    let mut copy = Block::new(Run {
        gaps: load(&block.run.gaps)?,
        ..block.run
    });
    copy.values = load(&block.values)?;
    Ok(copy)
}

/// Removes and returns, in order, the entries that no entry still to be sent can precede.
/// Neighbouring keys share a rank, so it copies whole stretches from one source at a time.
fn merge<K: Number>(sources: &mut [Source<K>]) -> (Vec<K>, Vec<Code>) {
    let unfinished = sources.iter().filter(|source| !source.unsent.is_empty());
    let safe_up_to = unfinished
        .filter_map(|source| source.keys.last().copied())
        .min()
        .unwrap_or(K::max_value());
    let mut keys = Vec::new();
    let mut codes = Vec::new();
    let mut taken = vec![0; sources.len()];
    loop {
        let heads = sources.iter().enumerate().filter_map(|(rank, source)| {
            let key = *source.keys.get(taken[rank])?;
            (key <= safe_up_to).then_some((key, rank))
        });
        let Some((_, rank)) = heads.clone().min() else {
            break;
        };
        let other_heads = heads.filter(|&(_, other)| other != rank);
        let limit = other_heads.map(|(key, _)| key).min().unwrap_or(safe_up_to);

        let source = &sources[rank];
        let start = taken[rank];
        let rest = source.keys[start..].iter();
        let end = start + rest.take_while(|&&key| key <= limit).count();
        keys.extend_from_slice(&source.keys[start..end]);
        codes.extend_from_slice(&source.codes[start..end]);
        taken[rank] = end;
    }
    for (source, taken) in sources.iter_mut().zip(taken) {
        source.keys.drain(..taken);
        source.codes.drain(..taken);
    }
    (keys, codes)
}
