//! Hints: the costliest entries of a search's transposition table, kept beside its results.
//!
//! A later search starts from them. Whatever they lack of a proof was cheap, so the proof can be
//! played against any defence with little search. They are in the search's own encoding, and one
//! that has another encoding passes them over.
//!
//! ```text
//! section `hints:ENCODING`   for each piece: its part (8 bytes), its length (4 bytes), its bytes
//! ```

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use crate::{
    entry::{checkpoint::encoding_of, dynamic::DynProofs},
    job::Job,
    rules::Result,
    table::{Section, Storage, Table, Writer},
};

const PREFIX: &str = "hints:";
const HEADING_BYTES: usize = 12;
/// The most that is kept at a time of a search that cannot pick out its costliest results.
const MOST_UNCHOSEN_BYTES: usize = 64 << 20;
/// A merge takes a sixteenth of the budget, which a transposition table leaves spare, or this much.
const LEAST_MERGE_BYTES: u64 = 1 << 20;

fn section_name(proofs: &dyn DynProofs) -> String {
    format!("{PREFIX}{}", encoding_of(proofs))
}

fn add(writer: &mut Writer, part: u64, piece: &[u8]) -> Result<()> {
    writer.write(&part.to_le_bytes())?;
    writer.write(&(piece.len() as u32).to_le_bytes())?;
    writer.write(piece)
}

/// Writes the search's results that cost at least so many expansions.
pub fn write(writer: &mut Writer, proofs: &dyn DynProofs, least_work: u32) -> Result<()> {
    let Some(archive) = proofs.archive() else {
        return Ok(());
    };
    writer.section(&section_name(proofs), Storage::Zstd)?;
    let mut add_piece = |piece: Vec<u8>| add(writer, archive.part(&piece)?, &piece);
    if archive.give_costliest(least_work, &mut add_piece)? {
        return Ok(());
    }
    let mut bytes = 0;
    archive.save_again();
    proofs.save(&mut |piece| {
        bytes += piece.len();
        if bytes <= MOST_UNCHOSEN_BYTES {
            add_piece(piece)?;
        }
        Ok(())
    })
}

/// One section of hints.
struct Hints {
    section: Section,
    /// Where the pieces of each part lie.
    parts: BTreeMap<u64, Vec<Range<usize>>>,
}

impl Hints {
    fn open(table: &Table, name: &str) -> Result<Option<Hints>> {
        if !table.sections().any(|(held, _)| held == name) {
            return Ok(None);
        }
        let section = table.section(name)?;
        let mut parts = BTreeMap::<u64, Vec<_>>::new();
        let mut next = 0;
        while next < section.len() {
            let start = next + HEADING_BYTES;
            let heading = section.read(next..start)?;
            let part = u64::from_le_bytes(std::array::from_fn(|byte| heading[byte]));
            let length = u32::from_le_bytes(std::array::from_fn(|byte| heading[8 + byte]));
            next = start.saturating_add(length as usize);
            if next > section.len() {
                return Err(table.damaged("its hints make no sense"));
            }
            parts.entry(part).or_default().push(start..next);
        }
        Ok(Some(Hints { section, parts }))
    }

    fn pieces(&self, part: u64, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        for range in self.parts.get(&part).into_iter().flatten() {
            each(&self.section.read(range.clone())?)?;
        }
        Ok(())
    }
}

fn section_names(table: &Table) -> impl Iterator<Item = &str> {
    let names = table.sections().map(|(name, _)| name);
    names.filter(|name| name.starts_with(PREFIX))
}

/// Checks that each section of hints is made of whole pieces.
pub fn check(table: &Table) -> Result<()> {
    for name in section_names(table) {
        Hints::open(table, name)?;
    }
    Ok(())
}

/// Gives a search the hints that a table has for it, until the job is told to stop.
pub fn restore(table: &Table, proofs: &dyn DynProofs, job: &Job) -> Result<()> {
    let Some(hints) = Hints::open(table, &section_name(proofs))? else {
        return Ok(());
    };
    for &part in hints.parts.keys() {
        hints.pieces(part, &mut |piece| {
            job.check_stopped()?;
            proofs.restore(piece).map_err(|cause| table.damaged(cause))
        })?;
    }
    Ok(())
}

/// Writes the hints of all the tables, with each position once. Those in another encoding cannot be
/// merged, so they are copied, but only from the tables that are about to be `replaced`.
pub fn merge(
    writer: &mut Writer,
    tables: &[Table],
    replaced: &[Table],
    proofs: &dyn DynProofs,
    job: &Job,
) -> Result<()> {
    let own_name = section_name(proofs);
    let mut copied: BTreeSet<_> = replaced.iter().flat_map(section_names).collect();
    if let Some(archive) = proofs.archive() {
        copied.remove(&*own_name);
        let mut sources = Vec::new();
        for table in tables {
            sources.extend(Hints::open(table, &own_name)?);
        }
        let parts: BTreeSet<_> = sources
            .iter()
            .flat_map(|hints| hints.parts.keys())
            .collect();
        let bytes = LEAST_MERGE_BYTES.max(job.usable_memory() / 16);
        let bytes = bytes.try_into().unwrap_or(usize::MAX);
        writer.section(&own_name, Storage::Zstd)?;
        for &part in parts {
            let pieces = |each: &mut dyn FnMut(&[u8]) -> Result<()>| {
                for hints in &sources {
                    hints.pieces(part, each)?;
                }
                Ok(())
            };
            archive.merge(part, &pieces, bytes, &mut |piece| add(writer, part, &piece))?;
        }
    }
    for name in copied {
        writer.section(name, Storage::Zstd)?;
        for table in replaced {
            if let Some(hints) = Hints::open(table, name)? {
                hints.section.scan(|bytes| writer.write(bytes))?;
            }
        }
    }
    Ok(())
}
