//! Iterative-deepening A* for puzzles: depth-first searches to a rising bound, cut off by a lower bound on what is left.
//!
//! A *path* is a list of ways, and paths are in dictionary order. Threads take subtrees in that order and the first
//! solution in it stands, so the result does not depend on them. A stopped search is a bound and a path: no solution
//! is shorter than the bound, and the first of that length is not before the path. That holds under any estimate.

use std::{
    ops::ControlFlow::{self, Break, Continue},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Archive, Controls, Counters, Knowledge, Pieces, Work, archive};
use crate::rules::Result;

/// The most moves that a position has.
pub const WAYS: usize = 4;
/// A thread reports its work, and asks whether to stop, after this many expansions.
const STRIDE: u64 = 1 << 12;
/// A bound is shared among threads once the position has cost this many expansions.
const SHARED_WORK: u64 = 1 << 12;
/// Subtrees differ greatly in size, so it takes many to keep a thread busy to the end.
const SUBTREES_A_THREAD: usize = 128;
/// Past this many remembered positions, the cheaper half is forgotten.
const MOST_MARKS: usize = 4096;
/// About the memory of a mark with its key, on a large board.
const MARK_BYTES: usize = 1024;

/// One position of a puzzle, as the root of a tree of moves.
pub trait Descent: Sync {
    /// What moves change in place.
    type Board: Clone + Sync;
    /// A move with the estimate after it, or the root.
    type Node: Copy + Sync;

    /// The lengths of all solutions, and the root's estimate, differ by multiples of this.
    const STEP: u32;

    /// Names the position exactly.
    fn key(&self) -> Vec<u8>;

    /// The position before any move.
    fn root(&self) -> (Self::Board, Self::Node);

    /// Tells a move from its siblings, whatever the estimates.
    fn way(node: Self::Node) -> u8;

    /// No solution from the node is shorter.
    fn estimate(node: Self::Node) -> u32;

    /// Whether the puzzle is solved. It is asked only where the estimate is 0.
    fn is_goal(&self, board: &Self::Board) -> bool;

    /// Lists the moves with an estimate of at most `most`, by rising way, and returns how many there are. It may leave
    /// out any that is not on the first of the shortest solutions.
    fn children(
        &self,
        board: &Self::Board,
        node: Self::Node,
        most: u32,
        out: &mut [Self::Node; WAYS],
    ) -> usize;

    /// Makes a move.
    fn enter(&self, board: &mut Self::Board, child: Self::Node);

    /// Takes back the last move.
    fn leave(&self, board: &mut Self::Board, child: Self::Node);

    /// Fails if the estimates can no longer be trusted, as when their file has been overwritten. It is asked often.
    fn check(&self) -> Result<()>;
}

/// How a search ended.
pub enum Reach {
    /// The first of the shortest solutions.
    Solved(Vec<u8>),
    /// None is as short as was asked.
    Beyond,
    /// It was told to stop.
    Stopped,
}

/// How far the search of one position has come.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Mark {
    bound: u32,
    path: Vec<u8>,
    /// The path is a solution.
    solved: bool,
    cost: u64,
}

impl Knowledge<Vec<u8>> for Mark {
    type Record = (Vec<u8>, Mark);

    const LEAST_SAVED_WORK: u32 = 0;

    /// Keeps the mark that has come further.
    fn learn(&mut self, new: Mark) {
        let cost = self.cost.max(new.cost);
        if (new.solved, new.bound, &new.path) > (self.solved, self.bound, &self.path) {
            *self = new;
        }
        self.cost = cost;
    }

    fn into_record(self, key: Vec<u8>, _: u32) -> Option<Self::Record> {
        Some((key, self))
    }

    fn from_record((key, mark): Self::Record) -> Option<(Vec<u8>, Mark, u32)> {
        Some((key, mark, 0))
    }
}

/// The searches of one puzzle. Each goes on from where the last of its position ended.
#[derive(Default)]
pub struct Deepening {
    marks: Mutex<FxHashMap<Vec<u8>, Mark>>,
    counters: Counters,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Deepening {
    /// The encoding of [`Deepening::save`].
    pub const ENCODING: &str = "deepening/1";

    /// Looks for a solution of at most `most` moves. With no such limit, the position must have one.
    pub fn shortest<D: Descent, P>(
        &self,
        descent: &D,
        most: u32,
        controls: &Controls<P>,
    ) -> Result<Reach> {
        let (key, estimate) = (descent.key(), D::estimate(descent.root().1));
        let mut mark = lock(&self.marks).get(&key).cloned().unwrap_or_default();
        if !mark.solved && mark.bound < estimate {
            (mark.bound, mark.path) = (estimate, Vec::new());
        }
        descent.check()?;
        let stop = || (controls.stop)() || descent.check().is_err();
        let mut stopped = false;
        while !mark.solved && !stopped && mark.bound <= most {
            let (before, threads) = (
                self.work(),
                if mark.cost < SHARED_WORK {
                    1
                } else {
                    controls.threads
                },
            );
            let round = Round {
                descent,
                bound: mark.bound,
                counters: &self.counters,
            };
            let ending = round.run(
                &mark.path,
                &Controls {
                    threads,
                    stop: &stop,
                    ..*controls
                },
            );
            descent.check()?;
            match ending {
                Some((end, path)) => {
                    (mark.solved, stopped, mark.path) = (end == End::Goal, end == End::Halt, path)
                }
                None => (mark.bound, mark.path) = (mark.bound + D::STEP, Vec::new()),
            }
            mark.cost += self.work().since(before).expanded;
        }
        let reach = match (mark.solved && mark.path.len() <= most as usize, stopped) {
            (true, _) => Reach::Solved(mark.path.clone()),
            (_, true) => Reach::Stopped,
            _ => Reach::Beyond,
        };
        self.remember(key, mark);
        Ok(reach)
    }

    /// The distance of the position with this key, if it has been solved and not forgotten.
    pub fn known(&self, key: &[u8]) -> Option<u32> {
        lock(&self.marks)
            .get(key)
            .filter(|mark| mark.solved)
            .map(|mark| mark.path.len() as u32)
    }

    fn remember(&self, key: Vec<u8>, mark: Mark) {
        let mut marks = lock(&self.marks);
        if marks.len() >= MOST_MARKS {
            let mut costs: Vec<_> = marks.values().map(|mark| mark.cost).collect();
            let median = *costs.select_nth_unstable(MOST_MARKS / 2).1;
            marks.retain(|_, mark| mark.cost > median);
        }
        marks.entry(key).or_default().learn(mark);
    }

    /// The counts so far. It may be called while a search runs.
    pub fn work(&self) -> Work {
        self.counters.read()
    }

    /// Where each search stands.
    pub fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let marks = lock(&self.marks).clone();
        archive::write(marks.into_iter().map(|(key, mark)| (key, mark, 0)), each)
    }

    /// Takes back what was saved for the same puzzle. It is trusted.
    pub fn restore(&self, piece: &[u8]) -> Result<()> {
        for result in archive::read(piece)? {
            let (key, mark, _) = result?;
            self.remember(key, mark);
        }
        Ok(())
    }
}

impl Archive for Deepening {
    /// Marks are few, so they are all in one part.
    fn part(&self, _: &[u8]) -> Result<u64> {
        Ok(0)
    }

    fn merge(
        &self,
        _: u64,
        pieces: Pieces,
        bytes: usize,
        each: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        archive::merge::<Vec<u8>, Mark>(pieces, bytes / MARK_BYTES, each)
    }
}

/// Why a subtree was not searched to its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Goal,
    Halt,
}

/// The search to one bound.
struct Round<'a, D> {
    descent: &'a D,
    bound: u32,
    counters: &'a Counters,
}

impl<D: Descent> Round<'_, D> {
    /// The first path from `resume` on that is a solution, or at which the search was stopped.
    fn run<P>(&self, resume: &[u8], controls: &Controls<P>) -> Option<(End, Vec<u8>)> {
        let root = self.descent.root();
        let wanted = if controls.threads > 1 {
            controls.threads * SUBTREES_A_THREAD
        } else {
            0
        };
        let subtrees = self.subtrees(&root, resume, wanted);
        let (next, first_end, ends) = (
            AtomicUsize::new(0),
            AtomicUsize::new(subtrees.len()),
            Mutex::new(Vec::new()),
        );
        controls.on_each_thread(&|| {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for place in places.take_while(|&place| place < first_end.load(Relaxed)) {
                let Some((board, node)) = self.follow(&root, &subtrees[place]) else {
                    continue;
                };
                let halt = || first_end.load(Relaxed) < place || (controls.stop)();
                let (descent, counters) = (self.descent, self.counters);
                let mut diver = Diver {
                    descent,
                    counters,
                    halt: &halt,
                    board,
                    trail: Vec::new(),
                    expanded: 0,
                };
                let flow = diver.dive(node, self.bound - subtrees[place].len() as u32);
                counters
                    .expanded
                    .fetch_add(diver.expanded % STRIDE, Relaxed);
                if let Break(end) = flow {
                    first_end.fetch_min(place, Relaxed);
                    let path = subtrees[place].iter().chain(diver.trail.iter().rev());
                    lock(&ends).push((place, end, path.copied().collect::<Vec<_>>()));
                }
            }
        });
        lock(&ends)
            .drain(..)
            .min()
            .map(|(_, end, path)| (end, path))
    }

    /// The children that are within the bound, if they come after so many moves.
    fn children(
        &self,
        board: &D::Board,
        node: D::Node,
        made: u32,
    ) -> impl Iterator<Item = D::Node> + use<D> {
        let mut children = [node; WAYS];
        let count = self
            .bound
            .checked_sub(made)
            .map(|most| self.descent.children(board, node, most, &mut children));
        children.into_iter().take(count.unwrap_or(0))
    }

    /// The position after a path, unless the bound cuts that off.
    fn follow(&self, root: &(D::Board, D::Node), path: &[u8]) -> Option<(D::Board, D::Node)> {
        let (mut board, mut node) = root.clone();
        for (made, &way) in (1..).zip(path) {
            node = self
                .children(&board, node, made)
                .find(|&child| D::way(child) == way)?;
            self.descent.enter(&mut board, node);
        }
        Some((board, node))
    }

    /// The paths that are one move longer, and within the bound.
    fn branches(&self, root: &(D::Board, D::Node), path: &[u8]) -> Vec<Vec<u8>> {
        let Some((board, node)) = self.follow(root, path) else {
            return Vec::new();
        };
        self.children(&board, node, path.len() as u32 + 1)
            .map(|child| [path, &[D::way(child)]].concat())
            .collect()
    }

    /// The roots of what is left from `resume` on, in order. The highest are split until there are enough.
    fn subtrees(&self, root: &(D::Board, D::Node), resume: &[u8], wanted: usize) -> Vec<Vec<u8>> {
        let later = (0..resume.len()).rev().flat_map(|depth| {
            self.branches(root, &resume[..depth])
                .into_iter()
                .filter(move |path| path[depth] > resume[depth])
        });
        let mut paths: Vec<_> = [resume.to_vec()].into_iter().chain(later).collect();
        while paths.len() < wanted
            && let Some(least) = paths
                .iter()
                .map(Vec::len)
                .min()
                .filter(|&least| least < self.bound as usize)
        {
            let split = |path: Vec<u8>| {
                if path.len() == least {
                    self.branches(root, &path)
                } else {
                    vec![path]
                }
            };
            paths = paths.into_iter().flat_map(split).collect();
        }
        paths
    }
}

/// One thread in one subtree.
struct Diver<'a, D: Descent> {
    descent: &'a D,
    counters: &'a Counters,
    halt: &'a dyn Fn() -> bool,
    board: D::Board,
    /// The ways back up from where the search ended.
    trail: Vec<u8>,
    expanded: u64,
}

impl<D: Descent> Diver<'_, D> {
    fn dive(&mut self, node: D::Node, left: u32) -> ControlFlow<End> {
        if D::estimate(node) == 0 && self.descent.is_goal(&self.board) {
            return Break(End::Goal);
        }
        let Some(left) = left.checked_sub(1) else {
            return Continue(());
        };
        if self.expanded.is_multiple_of(STRIDE) && (self.halt)() {
            return Break(End::Halt);
        }
        self.expanded += 1;
        if self.expanded.is_multiple_of(STRIDE) {
            self.counters.expanded.fetch_add(STRIDE, Relaxed);
        }
        let mut children = [node; WAYS];
        let count = self
            .descent
            .children(&self.board, node, left, &mut children);
        for &child in &children[..count] {
            self.descent.enter(&mut self.board, child);
            if let Break(end) = self.dive(child, left) {
                self.trail.push(D::way(child));
                return Break(end);
            }
            self.descent.leave(&mut self.board, child);
        }
        Continue(())
    }
}
