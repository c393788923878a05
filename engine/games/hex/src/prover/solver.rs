//! The prover's answers for positions as the game holds them, which are neither filled in nor
//! turned.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use foregone_core::{
    job::{CacheUse, Setting, Settings},
    methods::search::{AlphaBeta, Archive, Bounds, Controls, Guide, Proofs, Prover, Search, Work},
    rules::{Game, Result, Value},
};

use super::{
    board::{Board, Position},
    cell_set::Cell,
    lookahead::good_move,
    node::Nodes,
    settings,
    shortest_win::shortest_win,
};
use crate::rules::{self, Hex};

/// A thread's connections and lessons usually take up to this much for each pair of cells and word of a
/// bitboard.
const SCRATCH_BYTES: usize = 64;
/// With this many times as much, they never run short.
const AMPLE_SCRATCH: usize = 32;
/// They may also count on this much of the memory that a job sets aside for each thread.
const THREAD_SCRATCH_BYTES: usize = 1 << 20;
/// However near the deadline is, the shortest win is looked for this long.
const LEAST_SHORTEST_WIN_TIME: Duration = Duration::from_millis(500);

/// Proves Hex by its connections, in the narrowest bitboards that hold the board.
pub struct HexProver;

impl<const V: usize> Prover<Hex<V>> for HexProver {
    fn open(&self, hex: &Hex<V>, bytes: usize, threads: usize) -> Box<dyn Proofs<Hex<V>>> {
        if hex.is_misere() {
            // In the misère game a stone can hurt its owner, so none of the theorems here holds.
            return AlphaBeta(Misere).open(hex, bytes, threads);
        }
        // The constant keeps the wider solvers from being compiled for a game of one word.
        if const { V == 1 } {
            return Box::new(Solver::<1>::new(Board::of(hex), bytes, threads));
        }
        match hex.cells() {
            ..=64 => Box::new(Solver::<1>::new(Board::of(hex), bytes, threads)),
            65..=128 => Box::new(Solver::<2>::new(Board::of(hex), bytes, threads)),
            _ => Box::new(Solver::<6>::new(Board::of(hex), bytes, threads)),
        }
    }

    fn bounds(&self, _: &Hex<V>, _: &rules::Position<V>) -> Bounds {
        Bounds::within(1)
    }

    fn settings(&self, hex: &Hex<V>) -> Vec<Setting> {
        if hex.is_misere() {
            return AlphaBeta(Misere).settings(hex);
        }
        [settings::declared(), Search::<Nodes<1>>::settings()].concat()
    }
}

/// The proofs on one board.
pub struct Solver<const W: usize> {
    pub search: Search<Nodes<W>>,
    /// How many threads the budget has room for.
    threads: usize,
}

fn value(wins: bool) -> Value {
    Value::of(if wins { 1 } else { -1 })
}

impl<const W: usize> Solver<W> {
    /// The threads' connections get their usual memory, or more if the budget is ample. If they
    /// would take over three quarters of it, fewer threads are used, and the last finds fewer
    /// connections.
    pub fn new(mut board: Board<W>, bytes: usize, threads: usize) -> Self {
        let usual = board.cells * board.cells * W * SCRATCH_BYTES;
        let most = bytes / 4 * 3;
        let threads = threads
            .min(most / usual.saturating_sub(THREAD_SCRATCH_BYTES).max(1))
            .max(1);
        let scratch = (bytes / 8 / threads)
            .clamp(usual, AMPLE_SCRATCH * usual)
            .min(most / threads);
        board.scratch_bytes = THREAD_SCRATCH_BYTES + scratch;
        Solver {
            search: Search::new(Nodes::new(board), bytes - threads * scratch),
            threads,
        }
    }

    /// Whether the mover wins an unfinished position, and a winning move or else a stubborn one.
    pub fn answer(
        &self,
        at: &Position<W>,
        controls: &Controls<Position<W>>,
    ) -> Option<(bool, Cell)> {
        let nodes = self.search.game();
        let (node, is_turned) = nodes.node(at);
        let proved = self.search.prove(&node, controls)?;
        // Filling in survives any move, so the node's winning move wins here. A win that names none
        // needs none: the mover would win even by passing.
        let best = proved.best.map(|cell| {
            if is_turned {
                nodes.board.cells as Cell - 1 - cell
            } else {
                cell
            }
        });
        let best = best.or_else(|| good_move(&nodes.board, at, controls.stop))?;
        Some((proved.wins, best))
    }

    /// Runs `search` with the game's controls, converted to the prover's positions.
    fn under<const V: usize, T>(
        &self,
        controls: &Controls<rules::Position<V>>,
        search: impl FnOnce(&Controls<Position<W>>) -> T,
    ) -> T {
        let probe = |at: &Position<W>| controls.tables?(&at.in_game());
        search(&Controls {
            threads: controls.threads.min(self.threads),
            stop: controls.stop,
            tables: controls.tables.and(Some(&probe)),
            depth: None,
        })
    }
}

impl<const V: usize, const W: usize> Proofs<Hex<V>> for Solver<W> {
    fn configure(&mut self, settings: &Settings) -> Result<()> {
        settings::configure(&mut self.search.game_mut().board, settings)?;
        self.search.configure(settings)
    }

    fn prove(
        &self,
        at: &rules::Position<V>,
        controls: &Controls<rules::Position<V>>,
    ) -> Result<Option<(Value, rules::Cell)>> {
        let answer = self.under(controls, |controls| {
            self.answer(&Position::of(at), controls)
        });
        Ok(answer.map(|(wins, best)| (value(wins), rules::Cell(best))))
    }

    fn values(
        &self,
        positions: &[rules::Position<V>],
        controls: &Controls<rules::Position<V>>,
    ) -> Result<Vec<Option<Value>>> {
        let roots: Vec<_> = positions
            .iter()
            .map(|at| self.search.game().node(&Position::of(at)).0)
            .collect();
        let results = self.under(controls, |controls| {
            self.search.prove_each(&roots, controls)
        });
        Ok(results
            .into_iter()
            .map(|proved| Some(value(proved?.wins)))
            .collect())
    }

    fn advise(
        &self,
        at: &rules::Position<V>,
        proved: Option<(Value, rules::Cell)>,
        deadline: Instant,
    ) -> Option<rules::Cell> {
        let board = &self.search.game().board;
        let at = Position::of(at);
        let winning = proved
            .filter(|(value, _)| value.margin > 0)
            .map(|(_, best)| best.0);
        let win_deadline = deadline.max(Instant::now() + LEAST_SHORTEST_WIN_TIME);
        let shortest = shortest_win(board, &at, &|| Instant::now() >= win_deadline);
        shortest
            .or(winning)
            .or_else(|| good_move(board, &at, &|| Instant::now() >= deadline))
            .map(rules::Cell)
    }

    fn work(&self) -> Work {
        self.search.work()
    }

    fn caches(&self) -> Vec<CacheUse> {
        let lessons = CacheUse {
            name: "lessons".into(),
            probes: self.search.work().expanded,
            hits: self.search.game().lesson_hits.load(Relaxed),
        };
        vec![self.search.cache_use(), lessons]
    }

    fn encoding(&self) -> &'static str {
        "hex-carriers/1"
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.search.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.search.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(self.search.archive())
    }
}

/// Keys for misère Hex on up to 127 cells: the lesser of a position and its half turn.
#[derive(Clone)]
struct Misere;

impl<const V: usize> Guide<Hex<V>> for Misere {
    /// Black's stones, with the mover in the top bit, and White's.
    type Key = [[u64; 2]; 2];

    const ENCODING: &'static str = "hex-misere-bounds/1";

    fn key(&self, hex: &Hex<V>, at: &rules::Position<V>) -> Option<Self::Key> {
        let words = |at: &rules::Position<V>| at.stones.map(|stones| stones.resized().0);
        if hex.cells() >= 128 {
            return None;
        }
        let mut key = words(at);
        hex.twins(at, |twin| key = key.min(words(&twin)));
        key[0][1] |= (at.mover().index() as u64) << 63;
        Some(key)
    }

    fn bounds(&self, _: &Hex<V>, _: &rules::Position<V>) -> Bounds {
        Bounds::within(1)
    }
}
