//! Parallel depth-first proof-number search: Nagai's df-pn, with Pawlewicz and Lew's widened
//! thresholds.
//!
//! A position is won only through a child proved won for its mover, and lost only when the game
//! lists no child. The numbers merely choose where to look, so no rounding, race or forgotten entry
//! can change a result. Threads share the table, and spread out because a child looks costlier for
//! each thread already below it.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{
    archive::{Archive, Knowledge},
    provable::{Child, Expansion, Numbers, Provable, Proved},
    prover::{Controls, Counters, Work},
    transposition::TranspositionTable,
    tuning::{Steering, cache_setting},
};
use crate::{
    job::{CacheUse, Setting, Settings},
    rules::Result,
};

/// Sums over transpositions can grow exponentially; this keeps them finite.
const LARGEST: f32 = 1e30;
/// A child's limits exceed its numbers by at least this factor, so that rounding cannot stall the
/// search.
const HEADROOM: f32 = 1.001;
/// A position seems lost unless its loss looks this many times costlier to prove than its win.
const LOSS_RATIO: f32 = 4.0;
/// How much costlier a child looks for each thread that is still expanding it.
const EXPANSION_PENALTY: f32 = 1000.0;

const UNLIMITED: Numbers = Numbers {
    win: f32::INFINITY,
    loss: f32::INFINITY,
};

/// What is known of a position.
enum State<G: Provable> {
    Open(Numbers, G::Notes),
    Proved(Proved<G>),
}

impl<G: Provable> Clone for State<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Provable> Copy for State<G> {}

impl<G: Provable> Knowledge<G::Key> for State<G> {
    type Record = G::Record;

    const LEAST_SAVED_WORK: u32 = 1;

    /// A result is never replaced by an estimate.
    fn learn(&mut self, new: Self) {
        match (*self, new) {
            (State::Proved(_), State::Open(..)) => {}
            (State::Proved(proved), _) if !proved.lacks_move() => {}
            _ => *self = new,
        }
    }

    fn is_lasting(&self, _: &G::Key) -> bool {
        matches!(self, State::Proved(_))
    }

    fn into_record(self, key: G::Key, work: u32) -> Option<G::Record> {
        let State::Proved(proved) = self else {
            return None;
        };
        Some(G::record(key, proved, work))
    }

    fn from_record(record: G::Record) -> Option<(G::Key, Self, u32)> {
        let (key, proved, work) = G::from_record(record)?;
        Some((key, State::Proved(proved), work))
    }
}

/// A proof-number search of a [`Provable`] game, with what it has proved so far.
pub struct Search<G: Provable> {
    game: G,
    table: TranspositionTable<G::Key, State<G>>,
    steering: Steering,
    /// Counts the results found while another thread was below them; a change tells threads to
    /// check their paths.
    overtakings: AtomicU64,
    counters: Counters,
}

impl<G: Provable> Search<G> {
    /// A search whose table grows to at most `bytes`. It always has room for 2,048 entries.
    pub fn new(game: G, bytes: usize) -> Self {
        Self {
            game,
            table: TranspositionTable::new(bytes),
            steering: Steering::USUAL,
            overtakings: AtomicU64::new(0),
            counters: Counters::default(),
        }
    }

    /// The game being searched.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game, to be set up before the search begins.
    pub fn game_mut(&mut self) -> &mut G {
        &mut self.game
    }

    /// What can be set for any such search. A game's prover declares these with its own.
    pub fn settings() -> Vec<Setting> {
        let mut settings = Vec::from(Steering::settings());
        settings.push(cache_setting());
        settings
    }

    /// Takes the values of [`Search::settings`], before the search begins.
    pub fn configure(&mut self, settings: &Settings) -> Result<()> {
        self.steering = Steering::chosen(settings)?;
        self.table.configure(settings)
    }

    /// The use of its transposition table so far.
    pub fn cache_use(&self) -> CacheUse {
        self.table.cache_use()
    }

    /// The result of `root`, or `None` if stopped first.
    pub fn prove(&self, root: &G::Position, controls: &Controls<G::Position>) -> Option<Proved<G>> {
        self.prove_each(std::slice::from_ref(root), controls)
            .pop()
            .flatten()
    }

    /// The result of each root that was proved before the stop. Threads take a root each, then help
    /// with the rest.
    pub fn prove_each(
        &self,
        roots: &[G::Position],
        controls: &Controls<G::Position>,
    ) -> Vec<Option<Proved<G>>> {
        let results = Mutex::new(vec![None; roots.len()]);
        let next_unclaimed = AtomicUsize::new(0);
        let stopped = AtomicBool::new(false);
        let run = || {
            let mut worker = Worker::new(self, controls, &stopped);
            let claimed = std::iter::repeat_with(|| next_unclaimed.fetch_add(1, Relaxed))
                .take_while(|&index| index < roots.len());
            for index in claimed.chain(0..roots.len()) {
                if results.lock()[index].is_none()
                    && let Some(proved) = worker.prove(&roots[index])
                {
                    results.lock()[index].get_or_insert(proved);
                }
            }
        };
        controls.on_each_thread(&run);
        results.into_inner()
    }

    /// The counts so far. It may be called while a proof runs.
    pub fn work(&self) -> Work {
        self.counters.read()
    }

    /// The results in the table, each with the expansions that it cost.
    pub fn results(&self) -> impl Iterator<Item = (G::Key, Proved<G>, u32)> {
        self.table
            .entries()
            .into_iter()
            .filter_map(|(key, state, work)| match state {
                State::Proved(proved) if work > 0 => Some((key, proved, work)),
                _ => None,
            })
    }

    /// Gives the results that are waiting to be saved, as pieces.
    pub fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.table.save(each)
    }

    /// Takes back a piece that was saved for the same game. It is trusted.
    pub fn restore(&self, piece: &[u8]) -> Result<()> {
        self.table.restore(piece)
    }

    /// Merges and limits its saved pieces.
    pub fn archive(&self) -> &dyn Archive {
        &self.table
    }
}

/// One thread of a search.
struct Worker<'a, G: Provable> {
    search: &'a Search<G>,
    controls: &'a Controls<'a, G::Position>,
    stopped: &'a AtomicBool,
    scratch: G::Scratch,
    spare_lists: Vec<Vec<Child<G>>>,
    path: Vec<G::Key>,
    overtakings_seen: u64,
    /// The depth of a position on the path that another thread has proved.
    overtaken_at: Option<usize>,
    expanded: u64,
}

/// What the children say of their parent.
enum Selection<G: Provable> {
    /// This child is proved.
    Decided(usize, Proved<G>),
    /// The parent's numbers, the child to try, and the cost of a win through the second-best child.
    Open {
        numbers: Numbers,
        best: usize,
        rival: f32,
    },
}

impl<'a, G: Provable> Worker<'a, G> {
    fn new(
        search: &'a Search<G>,
        controls: &'a Controls<'a, G::Position>,
        stopped: &'a AtomicBool,
    ) -> Self {
        Self {
            search,
            controls,
            stopped,
            scratch: G::Scratch::default(),
            spare_lists: Vec::new(),
            path: Vec::new(),
            overtakings_seen: 0,
            overtaken_at: None,
            expanded: 0,
        }
    }

    fn prove(&mut self, root: &G::Position) -> Option<Proved<G>> {
        // Even a root that is settled at once may be slow to expand, and there may be hundreds.
        while !self.must_stop() {
            if let State::Proved(proved) = self.visit(root, UNLIMITED) {
                return Some(proved);
            }
        }
        None
    }

    /// Searches `at` until it is proved or one of its numbers reaches its limit.
    fn visit(&mut self, at: &G::Position, limits: Numbers) -> State<G> {
        let search = self.search;
        let key = search.game.key(at);
        let expanded_before = self.expanded;
        let known = match search.table.get(&key) {
            // A solved table names no move, so a root is searched even where one has answered.
            Some(State::Proved(proved)) if self.path.is_empty() && proved.lacks_move() => None,
            Some(proved @ State::Proved(_)) => return proved,
            Some(State::Open(numbers, notes)) => Some((Expansion::Open(notes), numbers)),
            None => None,
        };
        let below = search.table.threads_below(&key);
        below.fetch_add(1, Relaxed);
        let (expansion, numbers) = known.unwrap_or_else(|| (self.expand(at), Numbers::UNIT));
        let state = match expansion {
            Expansion::Settled(proved) => State::Proved(proved),
            Expansion::Open(notes) => {
                let mut children = self.spare_lists.pop().unwrap_or_default();
                self.path.push(key);
                let state = self.descend(at, notes, numbers, limits, &mut children);
                self.path.pop();
                self.overtaken_at = self.overtaken_at.filter(|&depth| depth < self.path.len());
                self.spare_lists.push(children);
                state
            }
        };
        let work = self.expanded - expanded_before;
        if let State::Proved(proved) = &state {
            search.game.learn(at, proved, work, &mut self.scratch);
        }
        search.table.put(key, state, work);
        if below.fetch_sub(1, Relaxed) > 1 && matches!(state, State::Proved(_)) {
            search.overtakings.fetch_add(1, Relaxed);
        }
        state
    }

    fn expand(&mut self, at: &G::Position) -> Expansion<G> {
        let search = self.search;
        if !self.path.is_empty()
            && let Some(value) = self.controls.tables.and_then(|tables| tables(at))
        {
            search.counters.table_hits.fetch_add(1, Relaxed);
            let wins = value.margin > 0;
            return Expansion::Settled(Proved {
                wins,
                best: None,
                proof: search.game.bare_proof(at),
            });
        }
        self.expanded += 1;
        search.counters.expanded.fetch_add(1, Relaxed);
        search.game.expand(at, &mut self.scratch)
    }

    /// Searches the children of an expanded position, always through the one that looks cheapest to
    /// prove.
    fn descend(
        &mut self,
        at: &G::Position,
        mut notes: G::Notes,
        mut latest: Numbers,
        limits: Numbers,
        list: &mut Vec<Child<G>>,
    ) -> State<G> {
        let game = &self.search.game;
        let mut last_refuted = None;
        loop {
            list.clear();
            game.children(at, &notes, list);
            if list.is_empty() {
                return State::Proved(Proved {
                    wins: false,
                    best: last_refuted,
                    proof: game.lost(at, &notes),
                });
            }
            let (index, proved) = loop {
                let (numbers, best, rival) = match self.select(list, latest) {
                    Selection::Decided(index, proved) => break (index, proved),
                    Selection::Open {
                        numbers,
                        best,
                        rival,
                    } => (numbers, best, rival),
                };
                if numbers.win >= limits.win || numbers.loss >= limits.loss || self.must_return() {
                    return State::Open(numbers, notes);
                }
                latest = numbers;
                let child = &mut list[best];
                let win = limits.win.min(rival * self.search.steering.widening) / child.handicap;
                let loss = limits.loss - numbers.loss + child.guess.loss;
                let limits = Numbers {
                    win: win.max(child.guess.win * HEADROOM),
                    loss: loss.max(child.guess.loss * HEADROOM),
                };
                // The answer is kept here as well as in the table, so that a full table cannot undo
                // the progress.
                match self.visit(&child.position, limits.across(child.again)) {
                    State::Proved(proved) => break (best, proved),
                    State::Open(numbers, _) => child.guess = numbers.across(child.again),
                }
            };
            let Child { mv, again, .. } = list[index];
            if proved.wins == again {
                return State::Proved(Proved {
                    wins: true,
                    best: Some(mv),
                    proof: game.won(at, mv, proved.proof),
                });
            }
            game.refute(at, &mut notes, mv, proved.proof);
            last_refuted = Some(mv);
        }
    }

    /// Brings each child's `guess` up to date from the table, and sums them up.
    fn select(&self, children: &mut [Child<G>], latest: Numbers) -> Selection<G> {
        // A lost position needs all its children, so threads spread out there; in a won one, they
        // help with the best.
        let seems_lost = latest.loss < latest.win * LOSS_RATIO;
        let mut numbers = Numbers {
            win: LARGEST,
            loss: 0.0,
        };
        let mut best = 0;
        let mut cheapest = f32::INFINITY;
        let mut rival = f32::INFINITY;
        for (index, child) in children.iter_mut().enumerate() {
            let key = self.search.game.key(&child.position);
            let mut penalty = if seems_lost {
                self.search.steering.busy_penalty
            } else {
                0.0
            };
            match self.search.table.get(&key) {
                Some(State::Proved(proved)) => return Selection::Decided(index, proved),
                Some(State::Open(numbers, _)) => child.guess = numbers.across(child.again),
                None => penalty = EXPANSION_PENALTY,
            }
            let mut cost = child.guess.win * child.handicap;
            numbers = Numbers {
                win: numbers.win.min(cost),
                loss: LARGEST.min(numbers.loss + child.guess.loss),
            };
            if self.controls.threads > 1 {
                let threads = self.search.table.threads_below(&key).load(Relaxed);
                cost *= 1.0 + penalty * threads as f32;
            }
            if cost < cheapest {
                best = index;
                rival = cheapest;
                cheapest = cost;
            } else {
                rival = rival.min(cost);
            }
        }
        Selection::Open {
            numbers,
            best,
            rival,
        }
    }

    /// Whether the caller wants to stop, or another thread has proved a position on this one's
    /// path.
    fn must_return(&mut self) -> bool {
        let overtakings = self.search.overtakings.load(Relaxed);
        if self.controls.threads > 1 && overtakings != self.overtakings_seen {
            self.overtakings_seen = overtakings;
            self.overtaken_at = (0..self.path.len()).find(|&depth| {
                match self.search.table.get(&self.path[depth]) {
                    Some(State::Proved(proved)) => depth > 0 || !proved.lacks_move(),
                    _ => false,
                }
            });
        }
        self.must_stop() || self.overtaken_at.is_some()
    }

    fn must_stop(&self) -> bool {
        if (self.controls.stop)() {
            self.stopped.store(true, Relaxed);
        }
        self.stopped.load(Relaxed)
    }
}
