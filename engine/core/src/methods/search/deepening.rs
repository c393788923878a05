//! Iterative-deepening A* for puzzles: depth-first searches to a rising bound, cut off by a lower
//! bound on what is left.
//!
//! A *way* is a small number that tells a move from its siblings. A *path* is a list of ways, and
//! paths are in dictionary order. Threads take subtrees in that order and the first solution in it
//! stands, so the result does not depend on them. A stopped search is a bound and a path: no
//! solution is shorter than the bound, and the first of that length is not before the path. That
//! holds under any estimate.

use std::{
    ops::ControlFlow::{self, Break, Continue},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    archive::{self, Archive, Knowledge, Pieces},
    prover::{Controls, Counters, Work},
};
use crate::rules::Result;

/// The most moves that a position has.
pub const WAYS: usize = 4;
/// A thread reports its work, and asks whether to stop, after this many expansions.
const POLL_EXPANSIONS: u64 = 1 << 12;
/// A bound is shared among threads once the position has cost this many expansions.
const SHARED_WORK: u64 = 1 << 12;
/// Subtrees differ greatly in size, so it takes many to keep a thread busy to the end.
const SUBTREES_PER_THREAD: usize = 128;
/// Past this many remembered positions, the cheaper half is forgotten.
const MOST_BOOKMARKS: usize = 4096;
/// About the memory of a bookmark with its key, on a large board.
const BOOKMARK_BYTES: usize = 1024;

/// What [`Deepening`] asks of a puzzle: one position, as the root of a tree of moves, with a lower
/// bound on the moves left at each node.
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

    /// A number that tells a move from its siblings, whatever the estimates. A solution is a list
    /// of these.
    fn way(node: Self::Node) -> u8;

    /// No solution from the node is shorter.
    fn estimate(node: Self::Node) -> u32;

    /// Whether the puzzle is solved. It is asked only where the estimate is 0.
    fn is_goal(&self, board: &Self::Board) -> bool;

    /// Lists the moves with an estimate of at most `most`, by rising way, and returns how many
    /// there are. It may leave out any that is not on the first of the shortest solutions.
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

    /// Fails if the estimates can no longer be trusted, as when their file has been overwritten. It
    /// is asked often.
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
struct Bookmark {
    bound: u32,
    path: Vec<u8>,
    /// The path is a solution.
    solved: bool,
    cost: u64,
}

impl Knowledge<Vec<u8>> for Bookmark {
    type Record = (Vec<u8>, Bookmark);

    const LEAST_SAVED_WORK: u32 = 0;

    /// Keeps the bookmark that has come further.
    fn learn(&mut self, new: Bookmark) {
        let cost = self.cost.max(new.cost);
        if (new.solved, new.bound, &new.path) > (self.solved, self.bound, &self.path) {
            *self = new;
        }
        self.cost = cost;
    }

    fn into_record(self, key: Vec<u8>, _: u32) -> Option<Self::Record> {
        Some((key, self))
    }

    fn from_record((key, bookmark): Self::Record) -> Option<(Vec<u8>, Bookmark, u32)> {
        Some((key, bookmark, 0))
    }
}

/// Iterative-deepening A* (IDA*) for one puzzle. A search of a position resumes where the last
/// search of that position ended.
#[derive(Default)]
pub struct Deepening {
    bookmarks: Mutex<FxHashMap<Vec<u8>, Bookmark>>,
    counters: Counters,
}

impl Deepening {
    /// The encoding of [`Deepening::save`].
    pub const ENCODING: &str = "deepening/1";

    /// Looks for a solution of at most `most` moves. With no such limit, the position must have
    /// one.
    pub fn shortest<D: Descent, P>(
        &self,
        descent: &D,
        most: u32,
        controls: &Controls<P>,
    ) -> Result<Reach> {
        let key = descent.key();
        let (_, root) = descent.root();
        let estimate = D::estimate(root);
        let mut bookmark = self.bookmarks.lock().get(&key).cloned().unwrap_or_default();
        if !bookmark.solved && bookmark.bound < estimate {
            bookmark.bound = estimate;
            bookmark.path.clear();
        }
        descent.check()?;
        let stop = || (controls.stop)() || descent.check().is_err();
        let mut stopped = false;
        while !bookmark.solved && !stopped && bookmark.bound <= most {
            let before = self.work();
            let threads = if bookmark.cost < SHARED_WORK {
                1
            } else {
                controls.threads
            };
            let controls = Controls {
                threads,
                stop: &stop,
                ..*controls
            };
            let iteration = Iteration {
                descent,
                bound: bookmark.bound,
                counters: &self.counters,
            };
            let ending = iteration.run(&bookmark.path, &controls);
            descent.check()?;
            if let Some(Ending { end, path, .. }) = ending {
                bookmark.solved = end == End::Goal;
                bookmark.path = path;
                stopped = end == End::Halt;
            } else {
                bookmark.bound += D::STEP;
                bookmark.path.clear();
            }
            bookmark.cost += self.work().since(before).expanded;
        }
        let reach = if bookmark.solved && bookmark.path.len() <= most as usize {
            Reach::Solved(bookmark.path.clone())
        } else if stopped {
            Reach::Stopped
        } else {
            Reach::Beyond
        };
        self.remember(key, bookmark);
        Ok(reach)
    }

    /// The distance of the position with this key, if it has been solved and not forgotten.
    pub fn known(&self, key: &[u8]) -> Option<u32> {
        self.bookmarks
            .lock()
            .get(key)
            .filter(|bookmark| bookmark.solved)
            .map(|bookmark| bookmark.path.len() as u32)
    }

    fn remember(&self, key: Vec<u8>, bookmark: Bookmark) {
        let mut bookmarks = self.bookmarks.lock();
        if bookmarks.len() >= MOST_BOOKMARKS {
            let mut costs: Vec<_> = bookmarks.values().map(|bookmark| bookmark.cost).collect();
            let median = *costs.select_nth_unstable(MOST_BOOKMARKS / 2).1;
            bookmarks.retain(|_, bookmark| bookmark.cost > median);
        }
        bookmarks.entry(key).or_default().learn(bookmark);
    }

    /// The counts so far. It may be called while a search runs.
    pub fn work(&self) -> Work {
        self.counters.read()
    }

    /// Where each search stands.
    pub fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let bookmarks = self.bookmarks.lock().clone();
        archive::write(
            bookmarks
                .into_iter()
                .map(|(key, bookmark)| (key, bookmark, 0)),
            each,
        )
    }

    /// Takes back what was saved for the same puzzle. It is trusted.
    pub fn restore(&self, piece: &[u8]) -> Result<()> {
        for result in archive::read(piece)? {
            let (key, bookmark, _) = result?;
            self.remember(key, bookmark);
        }
        Ok(())
    }
}

impl Archive for Deepening {
    /// Bookmarks are few, so they are all in one part.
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
        archive::merge::<Vec<u8>, Bookmark>(pieces, bytes / BOOKMARK_BYTES, each)
    }
}

/// Why a subtree was not searched to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Goal,
    Halt,
}

/// Where the search of a subtree ended early, and why.
struct Ending {
    subtree: usize,
    end: End,
    path: Vec<u8>,
}

/// The search to one bound.
struct Iteration<'a, D> {
    descent: &'a D,
    bound: u32,
    counters: &'a Counters,
}

impl<D: Descent> Iteration<'_, D> {
    /// The first path from `resume` on that is a solution, or at which the search was stopped.
    fn run<P>(&self, resume: &[u8], controls: &Controls<P>) -> Option<Ending> {
        let root = self.descent.root();
        let wanted = if controls.threads > 1 {
            controls.threads * SUBTREES_PER_THREAD
        } else {
            0
        };
        let subtrees = self.subtrees(&root, resume, wanted);
        let next_unclaimed = AtomicUsize::new(0);
        // Subtrees after the first that ended early cannot change the result.
        let first_ended = AtomicUsize::new(subtrees.len());
        let endings = Mutex::new(Vec::new());
        controls.on_each_thread(&|| {
            let claimed = std::iter::repeat_with(|| next_unclaimed.fetch_add(1, Relaxed));
            for subtree in claimed.take_while(|&subtree| subtree < first_ended.load(Relaxed)) {
                let halt = || first_ended.load(Relaxed) < subtree || (controls.stop)();
                if let Some((end, path)) = self.search_subtree(&root, &subtrees[subtree], &halt) {
                    first_ended.fetch_min(subtree, Relaxed);
                    endings.lock().push(Ending { subtree, end, path });
                }
            }
        });
        endings.lock().drain(..).min_by_key(|ending| ending.subtree)
    }

    /// Searches below `prefix`. If that ends early, it returns why, and the whole path from the
    /// root.
    fn search_subtree(
        &self,
        root: &(D::Board, D::Node),
        prefix: &[u8],
        halt: &dyn Fn() -> bool,
    ) -> Option<(End, Vec<u8>)> {
        let (board, node) = self.follow(root, prefix)?;
        let mut depth_first = DepthFirst {
            descent: self.descent,
            counters: self.counters,
            halt,
            board,
            trail: Vec::new(),
            expanded: 0,
        };
        let flow = depth_first.search(node, self.bound - prefix.len() as u32);
        let unreported = depth_first.expanded % POLL_EXPANSIONS;
        self.counters.expanded.fetch_add(unreported, Relaxed);
        let end = flow.break_value()?;
        let path = prefix.iter().chain(depth_first.trail.iter().rev());
        Some((end, path.copied().collect()))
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

    /// The roots of what is left from `resume` on, in order. The highest are split until there are
    /// enough.
    fn subtrees(&self, root: &(D::Board, D::Node), resume: &[u8], wanted: usize) -> Vec<Vec<u8>> {
        let mut paths = vec![resume.to_vec()];
        for depth in (0..resume.len()).rev() {
            let siblings = self.branches(root, &resume[..depth]).into_iter();
            paths.extend(siblings.filter(|path| path[depth] > resume[depth]));
        }
        while paths.len() < wanted
            && let Some(least) = paths.iter().map(Vec::len).min()
            && least < self.bound as usize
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
struct DepthFirst<'a, D: Descent> {
    descent: &'a D,
    counters: &'a Counters,
    halt: &'a dyn Fn() -> bool,
    board: D::Board,
    /// The ways back up from where the search ended.
    trail: Vec<u8>,
    expanded: u64,
}

impl<D: Descent> DepthFirst<'_, D> {
    fn search(&mut self, node: D::Node, left: u32) -> ControlFlow<End> {
        if D::estimate(node) == 0 && self.descent.is_goal(&self.board) {
            return Break(End::Goal);
        }
        let Some(left) = left.checked_sub(1) else {
            return Continue(());
        };
        if self.expanded.is_multiple_of(POLL_EXPANSIONS) && (self.halt)() {
            return Break(End::Halt);
        }
        self.expanded += 1;
        if self.expanded.is_multiple_of(POLL_EXPANSIONS) {
            self.counters.expanded.fetch_add(POLL_EXPANSIONS, Relaxed);
        }
        let mut children = [node; WAYS];
        let count = self
            .descent
            .children(&self.board, node, left, &mut children);
        for &child in &children[..count] {
            self.descent.enter(&mut self.board, child);
            if let Break(end) = self.search(child, left) {
                self.trail.push(D::way(child));
                return Break(end);
            }
            self.descent.leave(&mut self.board, child);
        }
        Continue(())
    }
}
