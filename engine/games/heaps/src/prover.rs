//! Proves a position with no table: from its parts' values, found in memory, or for a misère sum by alpha-beta search.

mod saved;

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use foregone_core::{
    methods::{
        grundy::{Code, Grid, MAX_HEAPS, MAX_SIDE, Remoteness, Sequence},
        search::{AlphaBeta, Archive, ByKey, Controls, Proofs, Prover, Work},
    },
    rules::{Error, Game, Interruption, Result, Value, text::grouped},
};

use super::{
    rules::{Heaps, Move, Position, Rule},
    sums::Parts,
};
use saved::Values;

/// Larger sums have no keys, so alpha-beta would remember nothing. They are bounded in heaps, and if those can be
/// split, in tokens.
const MAX_SEARCHED_HEAPS: usize = 128;
const MAX_SEARCHED_TOKENS: u64 = 300;

pub struct ByParts;

impl Prover<Heaps> for ByParts {
    fn open(&self, game: &Heaps, bytes: usize, threads: usize) -> Box<dyn Proofs<Heaps>> {
        let bytes = if game.misere && !game.splits() {
            bytes / 2
        } else {
            bytes
        };
        Box::new(Known {
            game: game.clone(),
            bytes: bytes as u64,
            sequence: Sequence::new(game.code().unwrap_or(&Code::default()), game.misere).into(),
            saved: Mutex::default(),
            partners: Mutex::default(),
            computed: AtomicU64::new(0),
            search: AlphaBeta(ByKey).open(game, bytes, threads),
        })
    }
}

struct Known {
    game: Heaps,
    bytes: u64,
    sequence: Mutex<Sequence>,
    saved: Mutex<Values>,
    /// For each larger heap of a pair so far, the smaller with which it is lost. A row has at most one.
    partners: Mutex<Vec<Option<u64>>>,
    computed: AtomicU64,
    search: Box<dyn Proofs<Heaps>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Known {
    fn with_parts<T>(&self, code: &Code, ask: impl FnOnce(Parts) -> T) -> T {
        let sequence = lock(&self.sequence);
        let value = |heap| Ok(sequence.get(heap).map(u64::from));
        ask(Parts {
            game: &self.game,
            code,
            value: &value,
            span: sequence.values().len() as u64,
        })
    }

    /// Finds the values up to this heap, and says whether it got there before the stop.
    fn extend(&self, code: &Code, last: u64, controls: &Controls<Position>) -> Result<bool> {
        if code.unequal && last >= MAX_HEAPS {
            return Err(Error::Refused(format!(
                "a heap of {} is proved up to {}",
                self.game.title,
                grouped(MAX_HEAPS - 1)
            )));
        }
        while lock(&self.sequence).get(last).is_none() {
            if (controls.stop)() {
                return Ok(false);
            }
            let mut sequence = lock(&self.sequence);
            if sequence.bytes() > self.bytes {
                return Err(Error::Exhausted(
                    "out of memory: the values of the heaps do not fit; raise --memory".into(),
                ));
            }
            let before = sequence.computed();
            sequence.advance(last)?;
            self.computed
                .fetch_add(sequence.computed() - before, Relaxed);
        }
        Ok(true)
    }

    fn prove_pair(
        &self,
        leaps: &[[u64; 2]],
        at: &Position,
        controls: &Controls<Position>,
    ) -> Result<Option<(Value, Move)>> {
        let (last, misere, mut partners) = (
            at.heaps[0].max(at.heaps[1]),
            self.game.misere,
            lock(&self.partners),
        );
        if last > MAX_SIDE {
            return Err(Error::Refused(format!(
                "a heap of {} is proved up to {}",
                self.game.title,
                grouped(MAX_SIDE)
            )));
        }
        if last as usize >= partners.len() {
            // The grid starts afresh, so it at least doubles. Only a stop can fail it.
            let grid = Grid {
                last: (2 * partners.len() as u64).clamp(last, MAX_SIDE) as usize,
                leaps,
            };
            let _ = grid.remoteness(misere, &mut |row| {
                if row.len() > partners.len() {
                    partners.push(
                        (0..)
                            .zip(row)
                            .find(|(_, plies)| Remoteness::is_lost((**plies).into(), misere))
                            .map(|(x, _)| x),
                    );
                    self.computed.fetch_add(row.len() as u64, Relaxed);
                }
                if (controls.stop)() {
                    Err(Error::Stopped(Interruption::TimeLimit))
                } else {
                    Ok(())
                }
            });
        }
        if last as usize >= partners.len() {
            return Ok(None);
        }
        let wins = |mv: &Move| matches!(*mv, Move::Both([x, y]) if partners[x.max(y) as usize] == Some(x.min(y)));
        let best = self
            .game
            .options(at)
            .find(wins)
            .map(|mv| (Heaps::result(true), mv));
        Ok(best.or_else(|| Some((Heaps::result(false), self.game.options(at).next()?))))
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
                "a misère sum is searched with at most {MAX_SEARCHED_HEAPS} heaps, and if they can be split, \
                 at most {MAX_SEARCHED_TOKENS} tokens"
            )));
        }
        self.search.prove(at, controls)
    }
}

impl Proofs<Heaps> for Known {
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
                self.with_parts(code, |parts| {
                    Ok(parts
                        .sum(at)?
                        .map(|sum| Heaps::result(sum != 0))
                        .zip(parts.best_moves(at, 1)?.pop()))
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
        let value = |at: &Position| {
            let known = match (self.game.code(), &at.heaps[..]) {
                (Some(code), _) => self
                    .with_parts(code, |parts| parts.sum(at))?
                    .map(|sum| sum != 0),
                (_, &[x, y]) => lock(&self.partners)
                    .get(x.max(y) as usize)
                    .map(|&lost| lost != Some(x.min(y))),
                _ => None,
            };
            known.map_or_else(
                || Ok(self.prove(at, controls)?.map(|(value, _)| value)),
                |wins| Ok(Some(Heaps::result(wins))),
            )
        };
        positions.iter().map(value).collect()
    }

    fn grundy(&self, at: &Position) -> Option<u64> {
        match self.game.code() {
            _ if self.game.misere => None,
            Some(code) => self.with_parts(code, |parts| parts.sum(at).ok()?),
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
