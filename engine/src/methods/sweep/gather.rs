//! Brings a finished sweep to rank 0 in the order of its keys, however many ranks and pieces it was in.

use super::{
    Key,
    blob::Blob,
    codec::Code,
    tally::Tally,
    work::{Piece, Run, Work},
};
use crate::{
    job::{Task, decode, encode},
    rules::Result,
    table::Writer,
};

/// Pieces that a rank sends at a time.
const PARCEL: usize = 2;

/// An encoding of a sweep's result.
pub trait Encoder<K>: Send {
    const ENCODING: &'static str;

    fn begin(&mut self, out: &mut Writer) -> Result<()>;

    /// Takes the next keys of a tier and their values. Tiers come in rising order.
    fn add(&mut self, tier: u32, keys: &[K], codes: &[Code], out: &mut Writer) -> Result<()>;

    fn end(&mut self, out: &mut Writer) -> Result<()>;
}

/// Writes the task's table on rank 0. The other ranks feed it.
pub fn write<K: Key, E: Encoder<K>>(work: &mut Work<K>, mut encoder: E, task: &Task) -> Result<()> {
    let (job, mut tally) = (task.job(), Tally::default());
    job.share(work.tally.clone())?.iter().for_each(|part| tally.add(part));
    if job.rank() != 0 {
        return stream(work, task, &mut |_, _, _| Ok(()));
    }
    task.write_table(E::ENCODING, |out| {
        let mut written = 0;
        encoder.begin(out)?;
        stream(work, task, &mut |tier, keys, codes| {
            written += keys.len();
            job.watch().advance("writing the table", 0.92 + 0.08 * written as f64 / tally.keys as f64);
            job.parallel(|| encoder.add(tier, keys, codes, out))
        })?;
        job.parallel(|| encoder.end(out).and_then(|()| out.json("census", &tally)))
    })
}

type Sink<'a, K> = dyn FnMut(u32, &[K], &[Code]) -> Result<()> + 'a;

fn stream<K: Key>(work: &mut Work<K>, task: &Task, sink: &mut Sink<K>) -> Result<()> {
    for tier in work.tiers.keys().copied().collect::<Vec<_>>() {
        let counts = task.job().share(work.tiers[&tier].pieces.len())?;
        let mut sources: Vec<_> =
            counts.into_iter().map(|pieces| Source { unsent: 0..pieces, ..Source::default() }).collect();
        while work.pause(usize::from(sources.iter().any(|source| !source.unsent.is_empty())), task)? > 0 {
            refill(work, tier, &mut sources, task)?;
            // No key still to come is below the last that its rank has sent.
            let bound = sources
                .iter()
                .filter(|source| !source.unsent.is_empty())
                .filter_map(|source| source.keys.last())
                .min()
                .copied();
            let (keys, codes) = merge(&mut sources, bound);
            sink(tier, &keys, &codes)?;
        }
    }
    Ok(())
}

/// One rank's part of a tier. Every rank follows `unsent`; only rank 0 holds keys.
#[derive(Default)]
struct Source<K> {
    unsent: std::ops::Range<usize>,
    keys: Vec<K>,
    codes: Vec<Code>,
}

/// Fetches more from each rank that rank 0 is running short of.
fn refill<K: Key>(work: &Work<K>, tier: u32, sources: &mut [Source<K>], task: &Task) -> Result<()> {
    let job = task.job();
    let short: Vec<bool> = sources.iter().map(|source| source.keys.len() < super::work::PIECE_KEYS).collect();
    let mut mine = 0..0;
    for (rank, (source, short)) in sources.iter_mut().zip(job.share(short)?.swap_remove(0)).enumerate() {
        let parcel = source.unsent.start..source.unsent.end.min(source.unsent.start + PARCEL * usize::from(short));
        source.unsent.start = parcel.end;
        if rank == job.rank() {
            mine = parcel;
        }
    }
    let (mine, mut messages) = (&work.tiers[&tier].pieces[mine], vec![Vec::new(); job.ranks()]);
    if job.rank() != 0 {
        let load =
            |blob: &Option<Blob>| blob.as_ref().map(|blob| Ok(Blob::Held(work.packs.read(blob)?.into()))).transpose();
        let copy = |piece: &Piece<K>| {
            Ok(Piece {
                run: Run { gaps: load(&piece.run.gaps)?, ..piece.run },
                values: load(&piece.values)?,
                draft: None,
                open: false,
            })
        };
        messages[0] = encode(&mine.iter().map(copy).collect::<Result<Vec<_>>>()?)?;
        return job.exchange(messages).map(drop);
    }
    for (rank, (source, message)) in sources.iter_mut().zip(job.exchange(messages)?).enumerate() {
        let sent: Vec<Piece<K>> = if rank == 0 { Vec::new() } else { decode(&message)? };
        for piece in if rank == 0 { mine } else { &sent } {
            piece.run.add_to(&mut source.keys, &work.packs)?;
            source.codes.extend(piece.codes(task.label().distance, &work.packs)?);
        }
    }
    Ok(())
}

/// Takes the entries up to `bound` out of the sources, in order. Neighbouring keys share a rank, so it copies stretches.
fn merge<K: Key>(sources: &mut [Source<K>], bound: Option<K>) -> (Vec<K>, Vec<Code>) {
    let (mut keys, mut codes, mut taken) = (Vec::new(), Vec::new(), vec![0; sources.len()]);
    loop {
        let (mut least, mut second) = (None::<(K, usize)>, bound);
        for head in sources
            .iter()
            .zip(&taken)
            .enumerate()
            .filter_map(|(rank, (source, &at))| Some((*source.keys.get(at)?, rank)))
        {
            let beaten = if least.is_none_or(|least| head < least) { least.replace(head) } else { Some(head) };
            second = second.into_iter().chain(beaten.map(|(key, _)| key)).min();
        }
        let Some((_, rank)) = least.filter(|&(key, _)| bound.is_none_or(|bound| key <= bound)) else { break };
        let (source, start) = (&sources[rank], taken[rank]);
        taken[rank] +=
            source.keys[start..].iter().take_while(|&&key| second.is_none_or(|second| key <= second)).count();
        keys.extend_from_slice(&source.keys[start..taken[rank]]);
        codes.extend_from_slice(&source.codes[start..taken[rank]]);
    }
    for (source, taken) in sources.iter_mut().zip(taken) {
        source.keys.drain(..taken);
        source.codes.drain(..taken);
    }
    (keys, codes)
}
