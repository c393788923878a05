//! Alpha-beta search with null windows: "is the margin at least n?" is asked until the bounds meet.
//!
//! The table holds only bounds that have been proved, so no race or forgotten entry can change a
//! result. Every thread searches the same root. Past a position's first move, a thread defers the
//! moves that another is below (ABDADA).
//!
//! A thread's *path* is the line of play that it is in. For each ply it holds one position and a
//! bounded batch of moves, however wide the game is, and all of that counts against the budget.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{
    archive::Archive,
    guide::{Bounds, Guide},
    prover::{Controls, Counters, Proofs, Prover, Work},
    transposition::TranspositionTable,
    tuning::{AlphaBetaRules, cache_setting},
};
use crate::{
    job::{CacheUse, Setting, Settings},
    rules::{Advice, Error, Game, Result, Step, Value},
};

/// The longest line of play that is searched. A game that goes round in cycles passes it at once.
pub const MAX_PLIES: usize = 2_000;
/// A thread reports its work, and asks whether to stop, each time that it has looked at this many
/// moves.
const POLL_MOVES: usize = 256;
/// A move counts once more for each so many bytes that its position has on the heap.
const MOVE_BYTES: usize = 256;
/// The room for the moves along a path. A position takes at most an eighth of what is left, and
/// lists the rest later.
const BRANCH_BYTES: usize = 512 << 10;
/// A position may always hold this many of its moves.
const LEAST_BATCH: usize = 8;
/// With positions of up to this size, the longest path fits in the memory that a job sets aside for
/// each thread.
const SMALL_POSITION_BYTES: usize = 256;
/// How much of that memory a path of larger positions may count on.
const THREAD_PATH_BYTES: usize = 1 << 20;
/// Such a path gets this much more, and its share of an eighth of the budget, as far as half the
/// budget goes.
const LARGE_PATH_BYTES: usize = 12 << 20;

/// Searches any game whose play must end, with the help of a [`Guide`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AlphaBeta<H>(pub H);

impl<G: Game, H: Guide<G>> Prover<G> for AlphaBeta<H> {
    fn open(&self, game: &G, bytes: usize, threads: usize) -> Box<dyn Proofs<G>> {
        let is_small = !std::mem::needs_drop::<G::Position>()
            && size_of::<G::Position>() <= SMALL_POSITION_BYTES;
        let budget = Budget::new(bytes, threads, is_small);
        Box::new(AlphaBetaSearch {
            game: game.clone(),
            guide: self.0.clone(),
            rules: AlphaBetaRules::ALL,
            table: TranspositionTable::new(budget.table_bytes),
            most_path_bytes: budget.most_path_bytes,
            counters: Counters::default(),
        })
    }

    fn bounds(&self, game: &G, at: &G::Position) -> Bounds {
        self.0.bounds(game, at)
    }

    fn settings(&self, game: &G) -> Vec<Setting> {
        let mut settings = self.0.settings(game);
        settings.extend(AlphaBetaRules::settings());
        settings.push(cache_setting());
        settings
    }
}

/// How a search's memory is divided between its table and its threads' paths.
struct Budget {
    table_bytes: usize,
    most_path_bytes: usize,
}

impl Budget {
    fn new(bytes: usize, threads: usize, has_small_positions: bool) -> Budget {
        if has_small_positions {
            return Budget {
                table_bytes: bytes,
                most_path_bytes: usize::MAX,
            };
        }
        let wanted = threads
            .saturating_mul(LARGE_PATH_BYTES)
            .saturating_add(bytes / 8);
        let for_paths = wanted.min(bytes / 2);
        Budget {
            table_bytes: bytes - for_paths,
            // The allocator rounds a block up by as much as an eighth.
            most_path_bytes: (THREAD_PATH_BYTES + for_paths / threads.max(1)) / 8 * 7,
        }
    }
}

/// What has been proved of a game's margins.
struct AlphaBetaSearch<G: Game, H: Guide<G>> {
    game: G,
    guide: H,
    rules: AlphaBetaRules,
    table: TranspositionTable<H::Key, Bounds>,
    /// The most memory for each thread's path.
    most_path_bytes: usize,
    counters: Counters,
}

/// Why a thread gave up.
enum Halt {
    Stopped,
    TooLong,
    /// Its path had no room for this ply.
    NoRoom(usize),
}

/// The error for a thread that ended with no best move, or `None` if it was only stopped.
#[cold]
fn failure(halt: Option<Halt>, threads: usize) -> Option<Error> {
    match halt {
        Some(Halt::Stopped) => None,
        Some(Halt::TooLong) => Some(Error::Refused(format!(
            "a search follows at most {MAX_PLIES} plies, and play from here goes on longer or \
             goes round in cycles"
        ))),
        Some(Halt::NoRoom(ply)) => {
            let error = Error::out_of_memory(format!("a line of {ply} plies does not fit"));
            // Each thread holds a line of its own.
            if threads > 1 {
                Some(error.advised(Advice::give("threads", &["1"])))
            } else {
                Some(error)
            }
        }
        None => Some(Error::Failed(
            "the rules give no move in a position that is not finished".into(),
        )),
    }
}

/// What a thread found, unless it gave up.
type Searched<T> = std::result::Result<T, Halt>;

/// A move that the bounds known do not decide, and the key of the position that it leaves.
#[derive(Clone, Copy)]
struct Branch<M, K> {
    mv: M,
    key: Option<K>,
}

/// The highest bound that a position's moves have given so far.
struct Best<M> {
    margin: i32,
    mv: Option<M>,
}

impl<M> Best<M> {
    fn update(&mut self, margin: i32, mv: M) {
        if margin > self.margin {
            *self = Best {
                margin,
                mv: Some(mv),
            };
        }
    }
}

struct Thread<'a, G: Game, H: Guide<G>> {
    search: &'a AlphaBetaSearch<G, H>,
    controls: &'a Controls<'a, G::Position>,
    /// Some thread has finished or given up.
    over: &'a AtomicBool,
    /// The current batch of branches of every position on the path, the deepest last.
    branches: Vec<Branch<G::Move, H::Key>>,
    /// The heap memory of the positions on the path.
    position_bytes: usize,
    /// Where the call stack stood when the thread began.
    stack_base: usize,
    expanded: u64,
    /// How many of those expansions the counters have been told of.
    reported: u64,
    /// The moves left until it next asks whether to stop.
    moves_until_poll: usize,
}

/// The least and the most that a step is worth to its maker, given the bounds of the position that
/// it leaves.
fn worth<P>(step: &Step<P>, next: Bounds) -> [i32; 2] {
    let gain = i32::from(step.gain);
    let [low, high] = [next.low, next.high].map(i32::from);
    if step.again {
        [gain + low, gain + high]
    } else {
        [gain - high, gain - low]
    }
}

/// What a search's result says: a lower bound if it reaches the target, and else an upper one.
#[inline]
fn bound(result: i32, target: i32) -> Bounds {
    let margin = result.clamp(-i32::from(i16::MAX), i16::MAX.into()) as i16;
    if result >= target {
        Bounds {
            low: margin,
            high: i16::MAX,
        }
    } else {
        Bounds {
            low: -i16::MAX,
            high: margin,
        }
    }
}

/// The bound that settles whether the margin reaches the target, if one does.
#[inline]
fn decided([low, high]: [i32; 2], target: i32) -> Option<i32> {
    if low >= target {
        Some(low)
    } else if high < target {
        Some(high)
    } else {
        None
    }
}

/// About where the call stack stands.
fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

impl<G: Game, H: Guide<G>> AlphaBetaSearch<G, H> {
    /// The bounds that need no search, and the key if they leave anything open.
    fn known(&self, at: &G::Position, looks_up: bool) -> (Bounds, Option<H::Key>) {
        let mut bounds = match self.game.end(at) {
            Some(end) => Bounds::exactly(end.margin),
            None if self.rules.guided_bounds => self.guide.bounds(&self.game, at),
            None => Bounds::within(i16::MAX),
        };
        let key = if bounds.low < bounds.high {
            self.guide.key(&self.game, at)
        } else {
            None
        };
        if looks_up && let Some(stored) = self.stored(key) {
            bounds.narrow(stored);
        }
        (bounds, key)
    }

    /// Whether some thread is searching below the position with this key.
    fn is_busy(&self, key: &H::Key) -> bool {
        self.table.threads_below(key).load(Relaxed) > 0
    }

    fn stored(&self, key: Option<H::Key>) -> Option<Bounds> {
        self.table.get(&key?)
    }
}

impl<'a, G: Game, H: Guide<G>> Thread<'a, G, H> {
    const BRANCH_SIZE: usize = size_of::<Branch<G::Move, H::Key>>();

    fn new(
        search: &'a AlphaBetaSearch<G, H>,
        controls: &'a Controls<'a, G::Position>,
        over: &'a AtomicBool,
    ) -> Self {
        Thread {
            search,
            controls,
            over,
            branches: Vec::new(),
            position_bytes: 0,
            stack_base: stack_address(),
            expanded: 0,
            reported: 0,
            moves_until_poll: 0,
        }
    }

    /// Narrows the bounds on the root until they meet, and then finds a move that reaches them.
    fn prove(&mut self, at: &G::Position) -> Searched<Option<(Value, G::Move)>> {
        let (mut bounds, key) = self.search.known(at, true);
        while bounds.low < bounds.high {
            let target = 1.clamp(i32::from(bounds.low) + 1, bounds.high.into());
            bounds.narrow(self.visit(at, key, target, 0)?);
        }
        let best = self.expand(at, None, bounds.low.into(), 0)?;
        Ok(best.mv.map(|mv| (Value::of(bounds.low), mv)))
    }

    /// Bounds that settle whether the margin of `at` reaches the target.
    fn visit(
        &mut self,
        at: &G::Position,
        key: Option<H::Key>,
        target: i32,
        ply: usize,
    ) -> Searched<Bounds> {
        let AlphaBetaSearch {
            table, counters, ..
        } = self.search;
        let before = self.expanded;
        let bounds = if let Some(value) = self.controls.tables.and_then(|tables| tables(at)) {
            counters.table_hits.fetch_add(1, Relaxed);
            Bounds::exactly(value.margin)
        } else {
            let below = key
                .filter(|_| self.controls.threads > 1)
                .map(|key| table.threads_below(&key));
            if let Some(below) = below {
                below.fetch_add(1, Relaxed);
            }
            let best = self.expand(at, key, target, ply);
            if let Some(below) = below {
                below.fetch_sub(1, Relaxed);
            }
            bound(best?.margin, target)
        };
        if let Some(key) = key {
            table.put(key, bounds, self.expanded - before);
        }
        Ok(bounds)
    }

    /// A lower bound that reaches the target, or else an upper bound below it. Without `key`, no
    /// other thread's result for `at` is taken, so a lower bound comes with its move.
    fn expand(
        &mut self,
        at: &G::Position,
        key: Option<H::Key>,
        target: i32,
        ply: usize,
    ) -> Searched<Best<G::Move>> {
        self.check_path(ply)?;
        self.expanded += 1;
        let search = self.search;
        let first = self.branches.len();
        let mut best = Best {
            margin: i32::MIN,
            mv: None,
        };
        let mut unlisted = Some(0);
        while let Some(skipped) = unlisted
            && best.margin < target
        {
            unlisted = self.list(at, skipped, target, &mut best)?;
            let listed = self.branches.len();
            let mut place = first;
            while best.margin < target && place < self.branches.len() {
                let branch = self.branches[place];
                let is_first = place == first;
                let may_defer = place < listed && search.rules.defers;
                place += 1;
                if !is_first && self.controls.threads > 1 {
                    let own = search.stored(key);
                    if let Some(margin) =
                        own.and_then(|own| decided([own.low.into(), own.high.into()], target))
                    {
                        self.branches.truncate(first);
                        return Ok(Best { margin, mv: None });
                    }
                    if may_defer && branch.key.is_some_and(|key| search.is_busy(&key)) {
                        self.branches.push(branch);
                        continue;
                    }
                }
                // The search of an earlier move may have passed through this one's position.
                let stored = if is_first && search.rules.early_cutoffs {
                    None
                } else {
                    search.stored(branch.key)
                };
                best.update(self.follow(at, branch, stored, target, ply)?, branch.mv);
            }
            self.branches.truncate(first);
        }
        Ok(best)
    }

    /// Goes through the moves after the first `skipped`. It updates `best` with those that the
    /// bounds known decide, and adds a batch of the others to the branches. If there was no room
    /// for all, it returns how many to skip next time.
    fn list(
        &mut self,
        at: &G::Position,
        skipped: usize,
        target: i32,
        best: &mut Best<G::Move>,
    ) -> Searched<Option<usize>> {
        let search = self.search;
        let room = (BRANCH_BYTES / Self::BRANCH_SIZE.max(1)).saturating_sub(self.branches.len());
        let full = self.branches.len() + LEAST_BATCH.max(room / 8);
        let mut count = 0;
        let mut unlisted = None;
        let mut stopped = false;
        let mut look_at = |mv| {
            count += 1;
            // The first listing looks at every move, since any may decide the position at once.
            let has_enough = skipped > 0 && unlisted.is_some();
            if count <= skipped || best.margin >= target || has_enough || stopped {
                return;
            }
            stopped = self.must_stop(at);
            let step = search.game.play(at, mv);
            let (bounds, key) = search.known(&step.next, search.rules.early_cutoffs);
            match decided(worth(&step, bounds), target) {
                Some(margin) => best.update(margin, mv),
                None if self.branches.len() < full => self.branches.push(Branch { mv, key }),
                None => unlisted = unlisted.or(Some(count - 1)),
            }
        };
        if search.rules.guided_moves {
            search.guide.moves(&search.game, at, &mut look_at);
        } else {
            search.game.moves(at, &mut look_at);
        }
        if stopped {
            Err(Halt::Stopped)
        } else {
            Ok(unlisted)
        }
    }

    /// The bound on a branch's worth that settles whether it reaches the target, given what is
    /// stored of its position.
    fn follow(
        &mut self,
        at: &G::Position,
        branch: Branch<G::Move, H::Key>,
        stored: Option<Bounds>,
        target: i32,
        ply: usize,
    ) -> Searched<i32> {
        if self.must_stop(at) {
            return Err(Halt::Stopped);
        }
        let step = self.search.game.play(at, branch.mv);
        if let Some(margin) = stored.and_then(|stored| decided(worth(&step, stored), target)) {
            return Ok(margin);
        }
        let needed = target - i32::from(step.gain);
        // The mover reaches `needed` unless the opponent reaches `1 - needed`.
        let next_target = if step.again { needed } else { 1 - needed };
        let bytes = self.search.game.heap_bytes(&step.next);
        self.position_bytes += bytes;
        let bounds = self.visit(&step.next, branch.key, next_target, ply + 1)?;
        self.position_bytes -= bytes;
        let [low, high] = worth(&step, bounds);
        Ok(if low >= target { low } else { high })
    }

    /// Counts a move from this position, and now and then asks whether to stop.
    #[inline]
    fn must_stop(&mut self, at: &G::Position) -> bool {
        let cost = 1 + self.search.game.heap_bytes(at) / MOVE_BYTES;
        if let Some(left) = self.moves_until_poll.checked_sub(cost) {
            self.moves_until_poll = left;
            return false;
        }
        self.moves_until_poll = POLL_MOVES;
        self.report();
        self.over.load(Relaxed) || (self.controls.stop)()
    }

    fn report(&mut self) {
        let unreported = self.expanded - self.reported;
        self.search.counters.expanded.fetch_add(unreported, Relaxed);
        self.reported = self.expanded;
    }

    /// Fails if the path cannot take this ply.
    fn check_path(&self, ply: usize) -> Searched<()> {
        let stack_bytes = self.stack_base.abs_diff(stack_address());
        let bytes = stack_bytes + self.position_bytes + self.branches.len() * Self::BRANCH_SIZE;
        if ply >= MAX_PLIES {
            Err(Halt::TooLong)
        } else if bytes > self.search.most_path_bytes {
            Err(Halt::NoRoom(ply))
        } else {
            Ok(())
        }
    }
}

impl<G: Game, H: Guide<G>> Proofs<G> for AlphaBetaSearch<G, H> {
    fn configure(&mut self, settings: &Settings) -> Result<()> {
        self.rules = AlphaBetaRules::chosen(settings)?;
        self.guide.configure(&self.game, settings)?;
        self.table.configure(settings)
    }

    fn prove(
        &self,
        at: &G::Position,
        controls: &Controls<G::Position>,
    ) -> Result<Option<(Value, G::Move)>> {
        let over = AtomicBool::new(false);
        let outcome = Mutex::new(Ok(None));
        controls.on_each_thread(&|| {
            let mut thread = Thread::new(self, controls, &over);
            let searched = thread.prove(at);
            over.store(true, Relaxed);
            thread.report();
            let found = match searched {
                Ok(Some(found)) => Ok(Some(found)),
                unproved => match failure(unproved.err(), controls.threads) {
                    Some(error) => Err(error),
                    None => return,
                },
            };
            let mut outcome = outcome.lock();
            // One thread's proof stands, whatever became of the others.
            if !matches!(*outcome, Ok(Some(_))) {
                *outcome = found;
            }
        });
        outcome.into_inner()
    }

    fn work(&self) -> Work {
        self.counters.read()
    }

    fn caches(&self) -> Vec<CacheUse> {
        vec![self.table.cache_use()]
    }

    fn depends_on(&self) -> Settings {
        self.guide.depends_on()
    }

    fn encoding(&self) -> &'static str {
        H::ENCODING
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.table.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.table.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(&self.table)
    }
}
