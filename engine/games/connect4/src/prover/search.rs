//! One thread's alpha-beta search with a null window: is the score at least some target?

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use arrayvec::ArrayVec;
use foregone_core::{
    methods::search::{Bounds, Controls, TranspositionTable},
    rules::Side,
};

use super::{
    cache::{Cache, Slot},
    node::{Node, Tactics},
};
use crate::{
    bitboard::{Bits, first_cell},
    rules::{MOST_COLUMNS, Position},
};

/// The expansions between two looks at whether to stop.
const POLL_EXPANSIONS: u64 = 1 << 10;
/// A result that cost this many expansions is also put in the table that is saved.
const LASTING_WORK: u64 = 1 << 10;
/// Solved tables are asked within so many plies of the root, and wherever the work is lasting.
const TABLE_PLIES: i32 = 8;
/// With fewer plies to look ahead, a position is too cheap for threads to keep out of each other's way.
const SHARED_PLIES: i32 = 14;
/// With this many, it pays to look for a child that is known to be good enough before searching any.
const CUT_PLIES: i32 = 8;
const BUSY_SLOTS: usize = 1 << 10;

/// The search was told to stop, or another thread has the answer.
pub struct Halted;

/// What lasts from one search to the next, besides the cache.
pub struct Memory {
    /// The results that were costly, and so are worth saving.
    ///
    /// A position costs at least as much as any that follows it, and one that a stop leaves open is
    /// entered too. So the entries form a tree, and a position is looked for only if its parent was
    /// found.
    pub lasting: TranspositionTable<u128, Bounds>,
    pub expanded: AtomicU64,
    pub table_hits: AtomicU64,
    /// The keys of positions that some thread is searching. They only steer the others.
    busy: Vec<AtomicU64>,
}

impl Memory {
    pub fn new(lasting_bytes: usize) -> Memory {
        Memory {
            lasting: TranspositionTable::new(lasting_bytes),
            expanded: AtomicU64::new(0),
            table_hits: AtomicU64::new(0),
            busy: (0..BUSY_SLOTS).map(|_| AtomicU64::new(0)).collect(),
        }
    }
}

/// The position that was asked about.
#[derive(Clone, Copy)]
pub struct Root {
    pub room: i32,
    pub mover: Side,
    /// Whether play from it can reach both a position and its mirror image.
    pub has_mirror_images: bool,
}

/// A move that is worth searching.
#[derive(Clone, Copy)]
pub struct Child<B> {
    pub node: Node<B>,
    promise: u32,
}

pub type Children<B> = ArrayVec<Child<B>, MOST_COLUMNS>;

/// The positions after these moves, the most promising first.
#[inline(always)]
pub fn list_children<B: Bits, const ROWS: usize>(
    tactics: &Tactics<B, ROWS>,
    node: &Node<B>,
    mut moves: B,
    children: &mut Children<B>,
) {
    while !moves.is_zero() {
        let cell = first_cell(moves);
        moves = moves ^ cell;
        let node = tactics.after(node, cell);
        let child = Child {
            node,
            promise: tactics.promise(cell, &node),
        };
        let mut place = children.len();
        children.push(child);
        while place > 0 && children[place - 1].promise < child.promise {
            children[place] = children[place - 1];
            place -= 1;
        }
        children[place] = child;
    }
}

/// One thread's state.
pub struct Search<'a, B, const ROWS: usize, const WIDE: bool> {
    pub tactics: &'a Tactics<B, ROWS>,
    pub cache: &'a Cache<WIDE>,
    pub memory: &'a Memory,
    pub controls: &'a Controls<'a, Position>,
    pub root: Root,
    /// Whether other threads search the same position.
    pub is_shared: bool,
    /// Set once any of them has ended.
    pub is_over: &'a AtomicBool,
    /// It halts when [`Memory::expanded`] reaches this.
    pub pause_at: u64,
    /// Its own expansions, which start at 0.
    pub expanded: u64,
}

impl<B: Bits, const ROWS: usize, const WIDE: bool> Search<'_, B, ROWS, WIDE> {
    /// [`Search::bound`] for a child of the root.
    pub fn run(mut self, node: &Node<B>, target: i32) -> Result<i32, Halted> {
        let bound = self.bound(node, target, true);
        self.is_over.store(true, Relaxed);
        let unreported = self.expanded % POLL_EXPANSIONS;
        self.memory.expanded.fetch_add(unreported, Relaxed);
        bound
    }

    /// A bound on the score: a lower one if it is at least `target`, and else an upper one. The
    /// mover must not be able to win at once.
    #[inline(always)]
    fn bound(&mut self, node: &Node<B>, target: i32, may_last: bool) -> Result<i32, Halted> {
        let moves = self.tactics.safe_moves(node);
        if moves.is_zero() {
            Ok(node.loss_to(1))
        } else if node.loss_to(2) >= target {
            Ok(node.loss_to(2))
        } else if node.win_with(2) < target {
            Ok(node.win_with(2))
        } else {
            self.bound_by_moves(node, moves, target, may_last)
        }
    }

    /// The same, given the safe moves.
    fn bound_by_moves(
        &mut self,
        node: &Node<B>,
        moves: B,
        target: i32,
        may_last: bool,
    ) -> Result<i32, Halted> {
        let tactics = self.tactics;
        if moves == first_cell(moves) {
            return Ok(-self.bound(&tactics.after(node, moves), 1 - target, may_last)?);
        }
        if let Some(most) = tactics.follow_up_bound(node)
            && most < target
        {
            return Ok(most);
        }

        let work_before = self.expanded;
        self.count_expansion()?;
        let key = self.key(node);
        let slot = self.cache.slot(key);
        let mut children = Children::new();
        list_children(tactics, node, moves, &mut children);
        let is_lost = |child: &Child<B>| tactics.safe_moves(&child.node).is_zero();
        if children.iter().any(is_lost) {
            return Ok(node.win_with(2));
        }

        let mut known = Known {
            low: node.loss_to(2),
            high: node.win_with(3),
        };
        if known.high < target {
            return Ok(known.high);
        }
        known.learn(self.cache.get(slot));
        if let Some(bound) = known.answer(target) {
            return Ok(bound);
        }
        let lasts = may_last && known.learn(self.memory.lasting.get(&key));
        if self.controls.tables.is_some() && (may_last || self.root.room - node.room < TABLE_PLIES)
        {
            self.ask_tables(node, &mut known);
        }
        if let Some(bound) = known.answer(target) {
            return Ok(bound);
        }

        let plies_ahead = node.room - 2 * target.abs();
        let best = if plies_ahead >= CUT_PLIES
            && let Some(bound) = self.cut_by_cache(&children, target)
        {
            Ok(bound)
        } else if self.is_shared && plies_ahead >= SHARED_PLIES {
            self.best_of_shared(&children, target, lasts)
        } else {
            self.best_of(&children, target, lasts)
        };
        match best {
            Ok(best) if best >= target => known.low = best,
            Ok(best) => known.high = best,
            Err(Halted) => {}
        }
        self.remember(key, slot, known, self.expanded - work_before);
        best
    }

    /// Searches the children in turn, until one reaches the target.
    #[inline(always)]
    fn best_of(&mut self, children: &[Child<B>], target: i32, lasts: bool) -> Result<i32, Halted> {
        let mut best = i32::MIN;
        for child in children {
            best = best.max(-self.bound(&child.node, 1 - target, lasts)?);
            if best >= target {
                break;
            }
        }
        Ok(best)
    }

    /// The same, but after the first child, those that another thread is searching are left to the
    /// last. This is the method known as ABDADA.
    #[inline(never)]
    fn best_of_shared(
        &mut self,
        children: &[Child<B>],
        target: i32,
        lasts: bool,
    ) -> Result<i32, Halted> {
        let mut best = self.best_of(&children[..1], target, lasts)?;
        let mut deferred = Children::new();
        for child in &children[1..] {
            if best >= target {
                return Ok(best);
            }
            let key = self.key(&child.node);
            let mark = (key ^ key >> 64) as u64;
            let hash = mark.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let busy = &self.memory.busy[(hash >> (64 - BUSY_SLOTS.ilog2())) as usize];
            if busy.swap(mark, Relaxed) == mark {
                deferred.push(*child);
                continue;
            }
            let bound = self.bound(&child.node, 1 - target, lasts);
            busy.store(0, Relaxed);
            best = best.max(-bound?);
        }
        if best >= target {
            return Ok(best);
        }
        Ok(best.max(self.best_of(&deferred, target, lasts)?))
    }

    /// A lower bound that reaches the target, if a child is known to give one without a search.
    #[inline(always)]
    fn cut_by_cache(&self, children: &[Child<B>], target: i32) -> Option<i32> {
        let mut slots = ArrayVec::<Slot, MOST_COLUMNS>::new();
        for child in children {
            if let Some(most) = self.tactics.follow_up_bound(&child.node)
                && -most >= target
            {
                return Some(-most);
            }
            slots.push(self.cache.slot(self.key(&child.node)));
        }
        let known = slots.into_iter().filter_map(|slot| self.cache.get(slot));
        let mut bounds = known.map(|bounds| -i32::from(bounds.high));
        bounds.find(|&bound| bound >= target)
    }

    /// A position's key does not say whose turn it is, since that does not change the score.
    #[inline(always)]
    fn key(&self, node: &Node<B>) -> u128 {
        let key = self.tactics.board.encode(node.own, node.filled);
        if self.root.has_mirror_images {
            key.min(self.tactics.board.mirror(key)).into()
        } else {
            key.into()
        }
    }

    #[inline(always)]
    fn remember(&self, key: u128, slot: Slot, known: Known, work: u64) {
        let bounds = Bounds {
            low: known.low as i16,
            high: known.high as i16,
        };
        self.cache.put(slot, bounds, work);
        if work >= LASTING_WORK {
            self.memory.lasting.put(key, bounds, work);
        }
    }

    #[cold]
    fn ask_tables(&self, node: &Node<B>, known: &mut Known) {
        let plies = (self.root.room - node.room) as usize;
        let mover = Side::after(self.root.mover.index() + plies);
        let mut discs = [(node.filled ^ node.own).into(); 2];
        discs[mover] = node.own.into();
        let at = Position { discs, mover };
        if let Some(value) = self.controls.tables.and_then(|probe| probe(&at)) {
            self.memory.table_hits.fetch_add(1, Relaxed);
            let [low, high] = node.scores(value);
            known.low = known.low.max(low);
            known.high = known.high.min(high);
        }
    }

    #[inline(always)]
    fn count_expansion(&mut self) -> Result<(), Halted> {
        self.expanded += 1;
        if self.expanded.is_multiple_of(POLL_EXPANSIONS) && self.must_halt() {
            return Err(Halted);
        }
        Ok(())
    }

    #[cold]
    fn must_halt(&self) -> bool {
        let expanded = self.memory.expanded.fetch_add(POLL_EXPANSIONS, Relaxed) + POLL_EXPANSIONS;
        expanded >= self.pause_at || self.is_over.load(Relaxed) || (self.controls.stop)()
    }
}

/// The least and the most that a score can be.
#[derive(Clone, Copy)]
struct Known {
    low: i32,
    high: i32,
}

impl Known {
    /// Narrows them by what a table holds, and returns whether it holds anything.
    #[inline(always)]
    fn learn(&mut self, stored: Option<Bounds>) -> bool {
        if let Some(bounds) = stored {
            self.low = self.low.max(bounds.low.into());
            self.high = self.high.min(bounds.high.into());
        }
        stored.is_some()
    }

    /// The bound that tells whether the score reaches the target, if either does.
    #[inline(always)]
    fn answer(&self, target: i32) -> Option<i32> {
        if self.low >= target {
            Some(self.low)
        } else {
            (self.high < target).then_some(self.high)
        }
    }
}
