//! Brings a finished sweep into a table in the order of its keys, however many ranks and pieces it was in.
//!
//! The last rank merges the pieces and encodes them. Meanwhile rank 0 compresses and writes the round before.

use std::ops::Range;

use super::{
    Key,
    blob::{Blob, Packs},
    codec::Code,
    tally::Tally,
    work::{PIECE_KEYS, Piece, Run, Work},
};
use crate::{
    job::{Job, Task, decode, encode},
    rules::Result,
    table::Storage,
};

/// Pieces that a rank sends at a time.
const PARCEL: usize = 2;

/// An encoding of a sweep's result, as the sections `groups` and `directory`.
pub trait Encoder<K> {
    const ENCODING: &'static str;

    /// Takes the next keys of a tier and their values, and adds any whole groups to `out`. Tiers come in rising order.
    fn add(&mut self, tier: u32, keys: &[K], codes: &[Code], out: &mut Vec<u8>);

    /// Adds the last group to `out`, and returns the directory.
    fn end(self, out: &mut Vec<u8>) -> Vec<u8>;
}

/// Writes the task's table on rank 0. The other ranks feed it.
pub fn write<K: Key, E: Encoder<K>>(work: &mut Work<K>, encoder: E, task: &Task) -> Result<()> {
    let (job, mut tally) = (task.job(), Tally::default());
    job.share(work.tally.clone())?
        .iter()
        .for_each(|part| tally.add(part));
    if job.rank() != 0 {
        return stream(work, encoder, task, &mut |_| Ok(())).map(drop);
    }
    task.write_table(E::ENCODING, |out| {
        out.section("groups", Storage::Zstd)?;
        let directory = stream(work, encoder, task, &mut |groups| {
            job.parallel(|| {
                out.write(groups).and_then(|()| {
                    if job.ranks() > 1 {
                        out.catch_up()
                    } else {
                        Ok(())
                    }
                })
            })
        })?;
        job.parallel(|| {
            out.section("directory", Storage::Raw)?;
            out.write(&directory)?;
            out.json("census", &tally)
        })
    })
}

/// Gives rank 0's `sink` the groups, and returns the directory there.
fn stream<K: Key>(
    work: &mut Work<K>,
    mut encoder: impl Encoder<K>,
    task: &Task,
    sink: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<Vec<u8>> {
    let (job, last, mut groups) = (task.job(), task.job().ranks() - 1, Vec::new());
    let (total, mut sent) = (
        work.tiers
            .values()
            .map(|tier| tier.pieces.len())
            .sum::<usize>()
            .max(1),
        0,
    );
    for tier in work.tiers.keys().copied().collect::<Vec<_>>() {
        let counts = job.share(work.tiers[&tier].pieces.len())?;
        let mut sources: Vec<_> = counts
            .into_iter()
            .map(|pieces| Source {
                unsent: 0..pieces,
                ..Source::default()
            })
            .collect();
        while work.pause(
            usize::from(sources.iter().any(|source| !source.unsent.is_empty())),
            task,
        )? > 0
        {
            let mine = &work.tiers[&tier].pieces[next_parcel(&mut sources, job)?];
            let received = trade(mine, std::mem::take(&mut groups), &work.packs, job)?;
            if job.rank() == 0 {
                sink(&received[last])?;
            }
            sent += mine.len();
            job.progress().advance(
                "writing the table",
                0.92 + 0.08 * sent as f64 / total as f64,
            );
            if job.rank() == last {
                for (rank, (source, message)) in sources.iter_mut().zip(received).enumerate() {
                    let theirs: Vec<Piece<K>> = if rank == last {
                        Vec::new()
                    } else {
                        decode(&message)?
                    };
                    for piece in if rank == last { mine } else { &theirs } {
                        piece.run.add_to(&mut source.keys, &work.packs)?;
                        source
                            .codes
                            .extend(piece.codes(task.label().distance, &work.packs)?);
                    }
                }
                let (keys, codes) = merge(&mut sources);
                encoder.add(tier, &keys, &codes, &mut groups);
            }
        }
    }
    let directory = encoder.end(&mut groups);
    sink(&to_first(groups, job)?)?;
    to_first(directory, job)
}

/// Rank 0 gets the last rank's bytes, and the others get none.
fn to_first(bytes: Vec<u8>, job: &Job) -> Result<Vec<u8>> {
    let mut messages = vec![Vec::new(); job.ranks()];
    messages[0] = bytes;
    Ok(job.exchange(messages)?.pop().unwrap_or_default())
}

/// One rank's part of a tier. Every rank follows `unsent`; only the last holds keys.
#[derive(Default)]
struct Source<K> {
    unsent: Range<usize>,
    keys: Vec<K>,
    codes: Vec<Code>,
}

/// The pieces that this rank sends next: some, if the last rank is running short of its keys.
fn next_parcel<K>(sources: &mut [Source<K>], job: &Job) -> Result<Range<usize>> {
    let short: Vec<bool> = sources
        .iter()
        .map(|source| source.keys.len() < PIECE_KEYS)
        .collect();
    let start = sources[job.rank()].unsent.start;
    for (Source { unsent, .. }, short) in sources
        .iter_mut()
        .zip(job.share(short)?.pop().unwrap_or_default())
    {
        unsent.start = unsent.end.min(unsent.start + PARCEL * usize::from(short));
    }
    Ok(start..sources[job.rank()].unsent.start)
}

/// The last rank sends rank 0 the groups, and the others send the last their pieces.
fn trade<K: Key>(
    pieces: &[Piece<K>],
    groups: Vec<u8>,
    packs: &Packs,
    job: &Job,
) -> Result<Vec<Vec<u8>>> {
    let (last, mut messages) = (job.ranks() - 1, vec![Vec::new(); job.ranks()]);
    let load = |blob: &Option<Blob>| {
        blob.as_ref()
            .map(|blob| Ok(Blob::Held(packs.read(blob)?.into())))
            .transpose()
    };
    let copy = |piece: &Piece<K>| {
        Ok(Piece {
            values: load(&piece.values)?,
            ..Piece::new(Run {
                gaps: load(&piece.run.gaps)?,
                ..piece.run
            })
        })
    };
    if job.rank() == last {
        messages[0] = groups;
    } else {
        messages[last] = encode(&pieces.iter().map(copy).collect::<Result<Vec<_>>>()?)?;
    }
    job.exchange(messages)
}

/// Takes out, in order, the entries that none still to come can precede. Neighbouring keys share a rank, so it copies
/// stretches.
fn merge<K: Key>(sources: &mut [Source<K>]) -> (Vec<K>, Vec<Code>) {
    let unfinished = sources.iter().filter(|source| !source.unsent.is_empty());
    let bound = unfinished
        .filter_map(|source| source.keys.last())
        .min()
        .copied();
    let (mut keys, mut codes, mut taken) = (Vec::new(), Vec::new(), vec![0; sources.len()]);
    loop {
        let (mut least, mut second) = (None::<(K, usize)>, bound);
        for head in sources
            .iter()
            .zip(&taken)
            .enumerate()
            .filter_map(|(rank, (source, &at))| Some((*source.keys.get(at)?, rank)))
        {
            let beaten = if least.is_none_or(|least| head < least) {
                least.replace(head)
            } else {
                Some(head)
            };
            second = second.into_iter().chain(beaten.map(|(key, _)| key)).min();
        }
        let Some((_, rank)) = least.filter(|&(key, _)| bound.is_none_or(|bound| key <= bound))
        else {
            break;
        };
        let (source, start) = (&sources[rank], taken[rank]);
        taken[rank] += source.keys[start..]
            .iter()
            .take_while(|&&key| second.is_none_or(|second| key <= second))
            .count();
        keys.extend_from_slice(&source.keys[start..taken[rank]]);
        codes.extend_from_slice(&source.codes[start..taken[rank]]);
    }
    for (source, taken) in sources.iter_mut().zip(taken) {
        source.keys.drain(..taken);
        source.codes.drain(..taken);
    }
    (keys, codes)
}
