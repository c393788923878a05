//! Proves a position with no table: from its parts' values, found in memory, or for a misère sum by
//! alpha-beta search.

mod saved;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use foregone_core::{
    job::{CacheUse, Setting, Settings},
    methods::{
        grundy::{Code, Grid, MAX_HEAPS, MAX_SIDE, Remoteness, Sequence},
        search::{AlphaBeta, Archive, ByKey, Controls, Proofs, Prover, Work},
    },
    rules::{Error, Game, Interruption, Result, Value, text::grouped},
};
use parking_lot::Mutex;

use super::{
    rules::{Heaps, Move, Position, Rule},
    sums::HeapValues,
};

/// Larger sums have no keys, so alpha-beta would remember nothing. They are bounded in heaps, and
/// if those can be split, in tokens.
const MAX_SEARCHED_HEAPS: usize = 128;
const MAX_SEARCHED_TOKENS: u64 = 300;

/// The prover of the heap games.
pub struct HeapProver;

impl Prover<Heaps> for HeapProver {
    fn open(&self, game: &Heaps, bytes: usize, threads: usize) -> Box<dyn Proofs<Heaps>> {
        let bytes = if game.misere && !game.splits() {
            bytes / 2
        } else {
            bytes
        };
        Box::new(HeapProofs {
            game: game.clone(),
            bytes: bytes as u64,
            sequence: Sequence::new(game.code().unwrap_or(&Code::default()), game.misere).into(),
            saved: Mutex::default(),
            partners: Mutex::default(),
            computed: AtomicU64::new(0),
            search: AlphaBeta(ByKey).open(game, bytes, threads),
        })
    }

    /// Only a misère sum is searched.
    fn settings(&self, game: &Heaps) -> Vec<Setting> {
        if game.misere {
            AlphaBeta(ByKey).settings(game)
        } else {
            Vec::new()
        }
    }
}

/// What a search has proved so far.
struct HeapProofs {
    game: Heaps,
    /// The memory budget of the sequence.
    bytes: u64,
    sequence: Mutex<Sequence>,
    saved: Mutex<SaveState>,
    /// For each larger heap of a pair so far, the smaller with which it is lost. A row has at most
    /// one.
    partners: Mutex<Vec<Option<u64>>>,
    /// How many heaps or pairs have been computed.
    computed: AtomicU64,
    search: Box<dyn Proofs<Heaps>>,
}

/// How far the values of single heaps are on disk.
#[derive(Default)]
struct SaveState {
    /// The heaps below this need no saving.
    saved: u64,
    /// Where the next run of a snapshot starts.
    next_run: u64,
    /// Runs that were read before those that they follow, by their first heap.
    early: BTreeMap<u64, Vec<u8>>,
}

impl HeapProofs {
    fn with_heap_values<T>(&self, code: &Code, ask: impl FnOnce(HeapValues) -> T) -> T {
        let sequence = self.sequence.lock();
        let value = |heap| Ok(sequence.get(heap).map(u64::from));
        ask(HeapValues {
            game: &self.game,
            code,
            value: &value,
            span: sequence.values().len() as u64,
        })
    }

    /// Finds the values up to this heap, and says whether it got there before the stop.
    fn extend(&self, code: &Code, last: u64, controls: &Controls<Position>) -> Result<bool> {
        if code.unequal && last >= MAX_HEAPS {
            return Err(self.too_large(MAX_HEAPS - 1));
        }
        while self.sequence.lock().get(last).is_none() {
            if (controls.stop)() {
                return Ok(false);
            }
            let mut sequence = self.sequence.lock();
            if sequence.bytes() > self.bytes {
                return Err(Error::out_of_memory("the values of the heaps do not fit"));
            }
            let before = sequence.computed();
            sequence.advance(last)?;
            self.computed
                .fetch_add(sequence.computed() - before, Relaxed);
        }
        Ok(true)
    }

    fn too_large(&self, most: u64) -> Error {
        Error::Refused(format!(
            "a heap of {} is proved up to {}",
            self.game.title,
            grouped(most)
        ))
    }

    /// Finds the lost pairs in the rows of this grid that `partners` lacks, until told to stop.
    fn extend_partners(
        &self,
        grid: Grid,
        partners: &mut Vec<Option<u64>>,
        controls: &Controls<Position>,
    ) {
        let misere = self.game.misere;
        let is_lost = |&plies: &u16| Remoteness::is_lost(plies.into(), misere);
        // Only a stop can fail it, and the caller sees that from the rows that are missing.
        let _ = grid.remoteness(misere, &mut |row| {
            if row.len() > partners.len() {
                let partner = row.iter().position(is_lost);
                partners.push(partner.map(|heap| heap as u64));
                self.computed.fetch_add(row.len() as u64, Relaxed);
            }
            if (controls.stop)() {
                return Err(Error::Stopped(Interruption::TimeLimit));
            }
            Ok(())
        });
    }

    fn prove_pair(
        &self,
        leaps: &[[u64; 2]],
        at: &Position,
        controls: &Controls<Position>,
    ) -> Result<Option<(Value, Move)>> {
        let last = at.heaps[0].max(at.heaps[1]);
        if last > MAX_SIDE {
            return Err(self.too_large(MAX_SIDE));
        }
        let mut partners = self.partners.lock();
        if last as usize >= partners.len() {
            // The grid is computed from the start each time, so it at least doubles.
            let side = (2 * partners.len() as u64).clamp(last, MAX_SIDE);
            let grid = Grid {
                last: side as usize,
                leaps,
            };
            self.extend_partners(grid, &mut partners, controls);
        }
        if last as usize >= partners.len() {
            return Ok(None);
        }
        for mv in self.game.iter_moves(at) {
            if let Move::Both([x, y]) = mv
                && partners[x.max(y) as usize] == Some(x.min(y))
            {
                return Ok(Some((Heaps::result(true), mv)));
            }
        }
        let any_move = self.game.iter_moves(at).next();
        Ok(any_move.map(|mv| (Heaps::result(false), mv)))
    }

    /// Whether the mover wins, if that follows from what has been computed already.
    fn known_result(&self, at: &Position) -> Result<Option<bool>> {
        if let Some(code) = self.game.code() {
            let sum = self.with_heap_values(code, |values| values.sum(at))?;
            return Ok(sum.map(|sum| sum != 0));
        }
        let [x, y] = at.heaps[..] else {
            return Ok(None);
        };
        let partner = self.partners.lock().get(x.max(y) as usize).copied();
        Ok(partner.map(|partner| partner != Some(x.min(y))))
    }

    fn prove_sum(
        &self,
        at: &Position,
        controls: &Controls<Position>,
    ) -> Result<Option<(Value, Move)>> {
        let tokens = self.game.live(at).fold(0, u64::saturating_add);
        if at.heaps.len() > MAX_SEARCHED_HEAPS
            || (self.game.splits() && tokens > MAX_SEARCHED_TOKENS)
        {
            return Err(Error::Refused(format!(
                "a misère sum is searched with at most {MAX_SEARCHED_HEAPS} heaps, and if they \
                 can be split, at most {MAX_SEARCHED_TOKENS} tokens"
            )));
        }
        self.search.prove(at, controls)
    }
}

impl Proofs<Heaps> for HeapProofs {
    fn configure(&mut self, settings: &Settings) -> Result<()> {
        self.search.configure(settings)
    }

    fn prove(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<(Value, Move)>> {
        let game = &self.game;
        match &game.rule {
            Rule::Pair(leaps) => self.prove_pair(leaps, at, controls),
            Rule::Breaking(code)
                if !game.misere || (!code.splits() && game.live(at).count() == 1) =>
            {
                if !self.extend(code, game.live(at).max().unwrap_or(0), controls)? {
                    return Ok(None);
                }
                self.with_heap_values(code, |values| {
                    let value = values.sum(at)?.map(|sum| Heaps::result(sum != 0));
                    let best = values.best_moves(at, 1)?.pop();
                    Ok(value.zip(best))
                })
            }
            _ => self.prove_sum(at, controls),
        }
    }

    /// Once a position is proved, what its moves leave is known, and needs no best move.
    fn values(
        &self,
        positions: &[Position],
        controls: &Controls<Position>,
    ) -> Result<Vec<Option<Value>>> {
        let mut values = Vec::with_capacity(positions.len());
        for at in positions {
            let value = match self.known_result(at)? {
                Some(wins) => Some(Heaps::result(wins)),
                None => self.prove(at, controls)?.map(|(value, _)| value),
            };
            values.push(value);
        }
        Ok(values)
    }

    fn grundy(&self, at: &Position) -> Option<u64> {
        match self.game.code() {
            _ if self.game.misere => None,
            Some(code) => self.with_heap_values(code, |parts| parts.sum(at).ok()?),
            None => self.game.end(at).map(|_| 0),
        }
    }

    fn work(&self) -> Work {
        let work = self.search.work();
        Work {
            expanded: work.expanded + self.computed.load(Relaxed),
            ..work
        }
    }

    fn caches(&self) -> Vec<CacheUse> {
        self.search.caches()
    }

    fn encoding(&self) -> &'static str {
        "heap-proofs/1"
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.save_pieces(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.restore_piece(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(self)
    }
}
