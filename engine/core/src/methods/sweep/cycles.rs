//! Solves a tier whose moves may stay inside it, by working back from what is known. What is left is a draw.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Key, backward::Sheet, codec::Code, space::Link, work::Budget};
use crate::{
    job::Job,
    rules::{Error, Result},
};

/// A tier's moves, listed by the position that they lead to.
struct Graph {
    /// Each move with its child, sorted by that. Parents are numbered across the tier.
    moves: Vec<(u32, Link)>,
    /// Where each child's moves start.
    starts: Vec<usize>,
    best: Vec<Code>,
    /// How many of each position's moves have no worth yet.
    waiting: Vec<u32>,
    solved: Vec<bool>,
}

/// Refuses a tier with so many positions and moves inside it, if they cannot fit.
pub fn check_room(keys: usize, moves: usize, job: &Job) -> Result<()> {
    match keys > u32::MAX as usize || (32 * (moves + keys)) as u64 > Budget::of(job).cycles() {
        true => Err(job.out_of_memory("a tier with cycles")),
        false => Ok(()),
    }
}

/// `sheets` are all the pieces of the tier with these keys, and hold the best of the moves that leave it.
pub fn solve<K: Key>(keys: &[K], sheets: &mut [Sheet<K>], job: &Job) -> Result<()> {
    let count: usize = sheets.iter().map(|sheet| sheet.inside.len()).sum();
    check_room(keys.len(), count, job)?;
    let (mut moves, mut best) = (Vec::with_capacity(count), Vec::with_capacity(keys.len()));
    for sheet in sheets.iter_mut() {
        let place = |(link, key): (Link, K)| {
            (
                keys.partition_point(|&other| other < key) as u32,
                Link {
                    parent: link.parent + best.len() as u32,
                    ..link
                },
            )
        };
        moves.extend(std::mem::take(&mut sheet.inside).into_iter().map(place));
        best.extend(&sheet.best);
    }
    moves.sort_unstable_by_key(|&(child, _)| child);
    let (mut starts, mut waiting) = (vec![0; keys.len() + 1], vec![0; keys.len()]);
    for &(child, link) in &moves {
        starts[child as usize + 1] += 1;
        waiting[link.parent as usize] += 1;
    }
    (1..starts.len()).for_each(|child| starts[child] += starts[child - 1]);

    let mut graph = Graph {
        moves,
        starts,
        best,
        waiting,
        solved: vec![false; keys.len()],
    };
    graph.solve_acyclic_part()?;
    graph.solve_the_rest()?;
    let mut values = graph
        .best
        .iter()
        .zip(&graph.solved)
        .map(|(&best, &solved)| if solved { best } else { Code::DRAW });
    sheets
        .iter_mut()
        .flat_map(|sheet| &mut sheet.best)
        .zip(&mut values)
        .for_each(|(best, value)| *best = value);
    Ok(())
}

impl Graph {
    /// Fixes a position's value, and tells `changed` of each unsolved parent.
    fn settle(&mut self, child: usize, mut changed: impl FnMut(&Graph, usize)) -> Result<()> {
        self.solved[child] = true;
        for place in self.starts[child]..self.starts[child + 1] {
            let link = self.moves[place].1;
            let parent = link.parent as usize;
            if !self.solved[parent] {
                self.best[parent] = self.best[parent].max(link.worth(self.best[child], true)?);
                self.waiting[parent] -= 1;
                changed(self, parent);
            }
        }
        Ok(())
    }

    /// Positions from which play cannot go round: each is solved once all its moves are.
    fn solve_acyclic_part(&mut self) -> Result<()> {
        let mut ready: Vec<usize> = (0..self.best.len())
            .filter(|&at| self.waiting[at] == 0)
            .collect();
        while let Some(at) = ready.pop() {
            self.settle(at, |graph, parent| {
                ready.extend((graph.waiting[parent] == 0).then_some(parent))
            })?;
        }
        Ok(())
    }

    /// Dijkstra's order, by the size of the margin and then by distance. A move that scores nothing keeps the size of
    /// a margin and adds a ply, so when a win or a tie comes up, no unsolved move can beat it. A loss is certain only
    /// once every move is known.
    fn solve_the_rest(&mut self) -> Result<()> {
        if self
            .moves
            .iter()
            .any(|&(child, link)| link.gain != 0 && !self.solved[child as usize])
        {
            return Err(Error::Refused(
                "the sweep cannot solve a game whose moves score on the way round a cycle".into(),
            ));
        }
        let candidate = |graph: &Graph, at: usize| {
            let best = graph.best[at];
            let certain = if best.margin() < 0 {
                graph.waiting[at] == 0
            } else {
                best != Code::DRAW
            };
            (certain && !graph.solved[at]).then(|| (best.margin().abs(), Reverse(best.plies()), at))
        };
        let mut queue: BinaryHeap<_> = (0..self.best.len())
            .filter_map(|at| candidate(self, at))
            .collect();
        while let Some((_, _, at)) = queue.pop() {
            if !self.solved[at] {
                self.settle(at, |graph, parent| queue.extend(candidate(graph, parent)))?;
            }
        }
        Ok(())
    }
}
