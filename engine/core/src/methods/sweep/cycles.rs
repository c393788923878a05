//! Solves a tier whose moves may stay inside it, from a stored list of those moves. Values spread
//! back from the positions that are known, and what is left is a draw.
//!
//! [`retrograde`](crate::methods::retrograde) also solves a graph of stored moves, but only one
//! with wins, ties and losses, plain moves, and ends at distance 0. That lets it use a first-in,
//! first-out queue and 4 bytes a move. Here a position starts with the worth of its best exit, at
//! any margin and distance, and a move may score or keep the turn. That takes a priority queue, a
//! sort and 12 bytes a move. One solver for both would make large graphs pay those costs.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    budget::{Budget, cycles_do_not_fit},
    codec::{Code, Number},
    probe::ActiveBlock,
    space::Edge,
};
use crate::{
    job::Job,
    rules::{Error, Result, Step, Value},
};

/// The memory that is allowed for each position and each move.
const ITEM_BYTES: usize = 32;

/// Refuses a tier if the positions and moves of these blocks cannot fit in memory.
pub fn check_room<K>(blocks: &[ActiveBlock<K>], job: &Job) -> Result<()> {
    let keys: usize = blocks.iter().map(|block| block.best.len()).sum();
    let moves: usize = blocks.iter().map(|block| block.inside.len()).sum();
    if keys > u32::MAX as usize || cycle_bytes(keys, moves) > Budget::of(job).cycles() {
        return Err(cycles_do_not_fit(job));
    }
    Ok(())
}

/// Gives the blocks their final values. They are all the blocks of the tier with these keys, and
/// hold the worth of the best move that leaves it.
pub fn solve<K: Number>(keys: &[K], blocks: &mut [ActiveBlock<K>], job: &Job) -> Result<()> {
    check_room(blocks, job)?;
    let mut moves = Vec::with_capacity(blocks.iter().map(|block| block.inside.len()).sum());
    let mut best = Vec::with_capacity(keys.len());
    for block in blocks.iter_mut() {
        for (mut edge, key) in std::mem::take(&mut block.inside) {
            edge.parent += best.len() as u32;
            let child = keys.partition_point(|&other| other < key) as u32;
            moves.push(Move { child, edge });
        }
        best.extend_from_slice(&block.best);
    }

    let mut graph = TierGraph::new(moves, best);
    graph.solve_acyclic_part()?;
    graph.solve_cyclic_part()?;
    let values = blocks.iter_mut().flat_map(|block| &mut block.best);
    for (at, value) in values.enumerate() {
        *value = if graph.solved[at] {
            graph.best[at]
        } else {
            Code::DRAW
        };
    }
    Ok(())
}

/// The bytes that [`solve_cycles`] allocates for so many positions and moves.
pub fn cycle_bytes(positions: usize, moves: usize) -> u64 {
    (ITEM_BYTES * (positions + moves)) as u64
}

/// The values of some numbered positions among which play may go round in cycles.
///
/// `exits` has the worth of each one's best move to any other position, if it has such a move.
/// `moves` are those that stay among them, each after the position that it is made in.
pub fn solve_cycles(
    exits: &[Option<Value>],
    moves: &mut dyn Iterator<Item = (u32, Step<u32>)>,
) -> Result<Vec<Value>> {
    let encode = |exit: &Option<Value>| exit.map_or(Ok(Code::NONE), |it| Code::new(it, true));
    let best = exits.iter().map(encode).collect::<Result<_>>()?;
    let moves = moves.map(|(parent, Step { next, gain, again })| Move {
        child: next,
        edge: Edge {
            parent,
            gain,
            again,
        },
    });
    let mut graph = TierGraph::new(moves.collect(), best);
    graph.solve_acyclic_part()?;
    graph.solve_cyclic_part()?;
    let value = |(best, is_solved): (Code, bool)| match is_solved {
        true => best.value(true),
        false => Value::DRAW,
    };
    Ok(graph
        .best
        .into_iter()
        .zip(graph.solved)
        .map(value)
        .collect())
}

/// A move inside the tier. Its parent and its child are numbered across the whole tier.
struct Move {
    child: u32,
    edge: Edge,
}

/// A position whose value is certain unless a better one comes up first. The greatest is next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    margin_size: i16,
    plies: Reverse<u32>,
    at: usize,
}

struct TierGraph {
    /// The moves, sorted by child.
    moves: Vec<Move>,
    /// Where the moves to each child start, and where the last end.
    starts: Vec<usize>,
    /// The worth of each position's best move so far.
    best: Vec<Code>,
    /// How many of each position's moves have no worth yet.
    waiting: Vec<u32>,
    solved: Vec<bool>,
}

impl TierGraph {
    fn new(mut moves: Vec<Move>, best: Vec<Code>) -> TierGraph {
        moves.sort_unstable_by_key(|mv| mv.child);
        let mut starts = vec![0; best.len() + 1];
        let mut waiting = vec![0; best.len()];
        for mv in &moves {
            starts[mv.child as usize + 1] += 1;
            waiting[mv.edge.parent as usize] += 1;
        }
        for child in 1..starts.len() {
            starts[child] += starts[child - 1];
        }
        TierGraph {
            moves,
            starts,
            solved: vec![false; best.len()],
            best,
            waiting,
        }
    }

    /// Makes a position's value final, backs it up, and calls `changed` with each unsolved parent.
    fn settle(&mut self, child: usize, mut changed: impl FnMut(&TierGraph, usize)) -> Result<()> {
        self.solved[child] = true;
        for index in self.starts[child]..self.starts[child + 1] {
            let edge = self.moves[index].edge;
            let parent = edge.parent as usize;
            if !self.solved[parent] {
                self.best[parent] = self.best[parent].max(edge.worth(self.best[child], true)?);
                self.waiting[parent] -= 1;
                changed(self, parent);
            }
        }
        Ok(())
    }

    /// Solves the positions from which play cannot reach a cycle, each once all its children are.
    fn solve_acyclic_part(&mut self) -> Result<()> {
        let mut ready: Vec<usize> = (0..self.best.len())
            .filter(|&at| self.waiting[at] == 0)
            .collect();
        while let Some(at) = ready.pop() {
            self.settle(at, |graph, parent| {
                if graph.waiting[parent] == 0 {
                    ready.push(parent);
                }
            })?;
        }
        Ok(())
    }

    fn candidate(&self, at: usize) -> Option<Candidate> {
        let best = self.best[at];
        let is_certain = if best.margin() < 0 {
            self.waiting[at] == 0
        } else {
            best != Code::DRAW
        };
        (is_certain && !self.solved[at]).then(|| Candidate {
            margin_size: best.margin().abs(),
            plies: Reverse(best.plies()),
            at,
        })
    }

    /// Solves the rest in the order of Dijkstra's algorithm: larger margins first, and then shorter
    /// distances. A move that scores nothing keeps the size of a margin and adds a ply, so when a
    /// win or a tie comes up, no unsolved move can beat it. A loss is certain only once every move
    /// is known.
    fn solve_cyclic_part(&mut self) -> Result<()> {
        let scores_in_cycle = |mv: &Move| mv.edge.gain != 0 && !self.solved[mv.child as usize];
        if self.moves.iter().any(scores_in_cycle) {
            return Err(Error::Refused(
                "the sweep cannot solve a game whose moves score on the way round a cycle".into(),
            ));
        }
        let mut queue: BinaryHeap<_> = (0..self.best.len())
            .filter_map(|at| self.candidate(at))
            .collect();
        while let Some(Candidate { at, .. }) = queue.pop() {
            if self.solved[at] {
                continue;
            }
            self.settle(at, |graph, parent| {
                if let Some(candidate) = graph.candidate(parent) {
                    queue.push(candidate);
                }
            })?;
        }
        Ok(())
    }
}
