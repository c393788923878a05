//! What a search of heaps saves: the values of single heaps, and the results of its alpha-beta
//! search.
//!
//! ```text
//! a piece of the search   | its bytes | OF_SEARCH |
//! a run of values         | 2 bytes for each | the first heap: 8 bytes | OF_RUN |
//! the same in a snapshot  | 2 bytes for each | OF_NEXT_RUN |
//! ```

use foregone_core::{
    methods::search::{Archive, Pieces, SHARDS, invalid_record},
    rules::Result,
};

use super::HeapProofs;

const OF_SEARCH: u8 = 0;
/// It starts where the last such run ended.
const OF_NEXT_RUN: u8 = 1;
const OF_RUN: u8 = 2;

/// A run starts at a multiple of this, and is no longer. Each is a part, numbered after those of
/// the search.
const RUN_HEAPS: u64 = 1 << 18;
const FIRST_RUN_PART: u64 = SHARDS as u64;
/// A little more than the memory that a sequence takes for each heap.
const HEAP_BYTES: u64 = 7;

fn tagged(mut piece: Vec<u8>, tag: u8) -> Vec<u8> {
    piece.push(tag);
    piece
}

/// The first heap of a run, and its values.
fn read_run(run: &[u8]) -> Result<(u64, &[u8])> {
    let (values, first) = run.split_last_chunk().ok_or_else(invalid_record)?;
    Ok((u64::from_le_bytes(*first), values))
}

impl HeapProofs {
    pub(super) fn save_pieces(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let mut state = self.saved.lock();
        let sequence = self.sequence.lock();
        while state.saved < sequence.computed() {
            let first = state.saved / RUN_HEAPS * RUN_HEAPS;
            state.saved = sequence.computed().min(first + RUN_HEAPS);
            let run = (first..state.saved)
                .map_while(|heap| sequence.get(heap))
                .flat_map(u16::to_le_bytes);
            each(tagged(run.chain(first.to_le_bytes()).collect(), OF_RUN))?;
        }
        self.search
            .save(&mut |piece| each(tagged(piece, OF_SEARCH)))
    }

    pub(super) fn restore_piece(&self, piece: &[u8]) -> Result<()> {
        let mut state = self.saved.lock();
        let (first, run) = match piece.split_last() {
            Some((&OF_SEARCH, piece)) => return self.search.restore(piece),
            Some((&OF_RUN, run)) => read_run(run)?,
            Some((&OF_NEXT_RUN, run)) => {
                let first = state.next_run;
                state.next_run += run.len() as u64 / 2;
                (first, run)
            }
            _ => return Err(invalid_record()),
        };
        // The values that are past the budget stay on disk, for a search with a larger one.
        if first > self.bytes / HEAP_BYTES {
            return Ok(());
        }
        let longest = state.early.entry(first).or_default();
        if run.len() > longest.len() {
            *longest = run.to_vec();
        }
        let mut sequence = self.sequence.lock();
        while let Some(next) = state
            .early
            .first_entry()
            .filter(|next| *next.key() <= sequence.computed())
        {
            let (first, run) = next.remove_entry();
            let known_bytes = 2 * (sequence.computed() - first) as usize;
            sequence
                .restore(run.get(known_bytes..).unwrap_or_default())
                .ok_or_else(invalid_record)?;
            state.saved = sequence.computed();
        }
        Ok(())
    }

    fn search_archive(&self) -> Result<&dyn Archive> {
        self.search.archive().ok_or_else(invalid_record)
    }
}

impl Archive for HeapProofs {
    fn part(&self, piece: &[u8]) -> Result<u64> {
        match piece.split_last() {
            Some((&OF_SEARCH, piece)) => self.search_archive()?.part(piece),
            Some((&OF_RUN, run)) => Ok(FIRST_RUN_PART + read_run(run)?.0 / RUN_HEAPS),
            _ => Err(invalid_record()),
        }
    }

    fn merge(
        &self,
        part: u64,
        pieces: Pieces,
        bytes: usize,
        each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        if part < FIRST_RUN_PART {
            let untagged = |each: &mut dyn FnMut(&[u8]) -> Result<()>| {
                pieces(&mut |piece| {
                    each(
                        piece
                            .strip_suffix(&[OF_SEARCH])
                            .ok_or_else(invalid_record)?,
                    )
                })
            };
            return self
                .search_archive()?
                .merge(part, &untagged, bytes, &mut |piece| {
                    each(tagged(piece, OF_SEARCH))
                });
        }
        // The runs of a part start at the same heap, so the longest holds the others.
        let mut longest = Vec::new();
        pieces(&mut |piece| {
            if piece.len() > longest.len() {
                longest = piece.to_vec();
            }
            Ok(())
        })?;
        each(longest)
    }

    fn backlog(&self) -> usize {
        let saved = self.saved.lock().saved;
        let unsaved = self.sequence.lock().computed() - saved;
        2 * unsaved as usize + self.search.archive().map_or(0, Archive::backlog)
    }

    fn save_again(&self) {
        self.saved.lock().saved = 0;
        if let Some(archive) = self.search.archive() {
            archive.save_again();
        }
    }

    fn raise_least_saved_work(&self, doublings: u32) {
        if let Some(archive) = self.search.archive() {
            archive.raise_least_saved_work(doublings);
        }
    }
}
