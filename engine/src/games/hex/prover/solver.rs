//! Answers for positions as the game holds them: neither filled in nor turned.

use std::time::Instant;

use super::{Bitboard, Board, Cell, Colour, Position, advice::good_move, haste::quickest_win, node::Nodes};
use crate::{
    games::hex::rules::{self, Hex},
    job::{decode, encode},
    methods::search::{AlphaBeta, Bounds, Controls, Guide, Proofs, Proved, Prover, Search, Work},
    rules::{Error, Game, Result, Value},
};

/// A thread's connections take up to about this much for each pair of cells and word of a bitboard.
const SCRATCH_BYTES: usize = 64;

/// Proves Hex by its connections, in the narrowest bitboards that hold the board.
pub struct HexProver;

impl<const V: usize> Prover<Hex<V>> for HexProver {
    fn open(&self, hex: &Hex<V>, bytes: usize, threads: usize) -> Box<dyn Proofs<Hex<V>>> {
        match hex.cells() {
            // In the misère game a stone can hurt its owner, so none of the theorems here holds.
            _ if hex.is_misere() => AlphaBeta(Misere).open(hex, bytes, threads),
            ..=64 => Box::new(Solver::<1>::new(Board::of(hex), bytes, threads)),
            65..=128 => Box::new(Solver::<2>::new(Board::of(hex), bytes, threads)),
            _ => Box::new(Solver::<6>::new(Board::of(hex), bytes, threads)),
        }
    }
}

/// The proofs on one board.
pub struct Solver<const W: usize>(pub Search<Nodes<W>>);

/// A saved result: the words of Black's stones, White's and the carrier; whether White moves, and whether the mover
/// wins; the best move; and the work.
type Saved = (Vec<u64>, [bool; 2], Option<Cell>, u32);

fn value(wins: bool) -> Value {
    Value::of(if wins { 1 } else { -1 })
}

impl<const W: usize> Solver<W> {
    pub fn new(board: Board<W>, bytes: usize, threads: usize) -> Self {
        let scratch = threads * board.cells * board.cells * W * SCRATCH_BYTES;
        Solver(Search::new(Nodes { board }, bytes.saturating_sub(scratch)))
    }

    /// Whether the mover wins an unfinished position, and a winning move or else a stubborn one.
    pub fn answer(&self, at: &Position<W>, controls: &Controls<Position<W>>) -> Option<(bool, Cell)> {
        let nodes = self.0.game();
        let (node, is_turned) = nodes.node(at);
        let proved = self.0.prove(&node, controls)?;
        // Filling in survives any move, so the node's winning move wins here. A win that names none needs none: the
        // mover would win even by passing.
        let best = proved.best.map(|cell| if is_turned { nodes.board.cells as Cell - 1 - cell } else { cell });
        Some((proved.wins, best.or_else(|| good_move(&nodes.board, at, None))?))
    }

    /// Runs `search` under the game's controls.
    fn under<const V: usize, T>(
        controls: &Controls<rules::Position<V>>,
        search: impl FnOnce(&Controls<Position<W>>) -> T,
    ) -> T {
        let probe = |at: &Position<W>| controls.tables?(&at.in_game());
        search(&Controls {
            threads: controls.threads,
            stop: controls.stop,
            tables: controls.tables.and(Some(&probe)),
            depth: None,
        })
    }
}

impl<const V: usize, const W: usize> Proofs<Hex<V>> for Solver<W> {
    fn prove(
        &self,
        at: &rules::Position<V>,
        controls: &Controls<rules::Position<V>>,
    ) -> Result<Option<(Value, rules::Cell)>> {
        let answer = Self::under(controls, |controls| self.answer(&Position::of(at), controls));
        Ok(answer.map(|(wins, best)| (value(wins), rules::Cell(best))))
    }

    fn values(
        &self,
        positions: &[rules::Position<V>],
        controls: &Controls<rules::Position<V>>,
    ) -> Result<Vec<Option<Value>>> {
        let roots: Vec<_> = positions.iter().map(|at| self.0.game().node(&Position::of(at)).0).collect();
        let results = Self::under(controls, |controls| self.0.prove_each(&roots, controls));
        Ok(results.into_iter().map(|proved| Some(value(proved?.wins))).collect())
    }

    fn advise(
        &self,
        at: &rules::Position<V>,
        proved: Option<(Value, rules::Cell)>,
        deadline: Instant,
    ) -> Option<rules::Cell> {
        let (board, at) = (&self.0.game().board, Position::of(at));
        let winning = proved.filter(|(value, _)| value.margin > 0).map(|(_, best)| best.0);
        quickest_win(board, &at).or(winning).or_else(|| good_move(board, &at, Some(deadline))).map(rules::Cell)
    }

    fn work(&self) -> Work {
        self.0.work()
    }

    fn encoding(&self) -> &'static str {
        "hex-carriers/1"
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let saved = |(at, proved, work): (Position<W>, Proved<Nodes<W>>, u32)| -> Saved {
            let words = [at.stones[0].0, at.stones[1].0, proved.proof.0].concat();
            (words, [at.mover == Colour::White, proved.wins], proved.best, work)
        };
        self.0.results().try_for_each(|piece| each(encode(&piece.map(saved).collect::<Vec<_>>())?))
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        for (words, [white_moves, wins], best, work) in decode::<Vec<Saved>>(piece)? {
            let (&[black, white, carrier], []) = words.as_chunks::<W>() else {
                return Err(Error::Damaged("a saved result is for another board".into()));
            };
            let at = Position { stones: [black, white].map(Bitboard), mover: Colour::BOTH[usize::from(white_moves)] };
            self.0.restore(at, Proved { wins, best, proof: Bitboard(carrier) }, work);
        }
        Ok(())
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
        let mut key = (hex.cells() < 128).then(|| words(at))?;
        hex.twins(at, |twin| key = key.min(words(&twin)));
        key[0][1] |= (at.mover() as u64) << 63;
        Some(key)
    }

    fn bounds(&self, _: &Hex<V>, _: &rules::Position<V>) -> Bounds {
        Bounds::within(1)
    }
}
