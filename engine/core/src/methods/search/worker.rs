//! One thread's depth-first proof-number search (Nagai's df-pn, with Pawlewicz and Lew's widened thresholds).
//!
//! A position is won only through a child proved won for its mover, and lost only when the game lists no child. The
//! numbers merely choose where to look, so no rounding, race or forgotten entry can change a result. Threads share the
//! table, and spread out because a child looks dearer for each thread already below it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Child, Controls, Expansion, Numbers, Provable, Proved, Search, proof_numbers::State};

/// Sums over transpositions can grow exponentially; this keeps them finite.
const LARGEST: f32 = 1e30;
/// A child's limits exceed its numbers by at least this factor, so that rounding cannot stall the search.
const HEADROOM: f32 = 1.001;
/// A child is searched until it looks this many times dearer than its rival, which saves switching back and forth.
const WIDENING: f32 = 1.3;
/// A position seems lost unless its loss looks this many times dearer to prove than its win.
const DOUBT: f32 = 4.0;
/// How much dearer a child looks for each thread below it: usually, and while that thread is still expanding it.
const CROWDED: f32 = 3.0;
const BEING_EXPANDED: f32 = 1000.0;

pub(super) struct Worker<'a, G: Provable> {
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
enum Survey<G: Provable> {
    /// This child is proved.
    Decided(usize, Proved<G>),
    /// The parent's numbers, the child to try, and what its rival's win would cost.
    Open {
        numbers: Numbers,
        best: usize,
        rival: f32,
    },
}

impl<'a, G: Provable> Worker<'a, G> {
    pub fn new(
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

    pub fn prove(&mut self, root: &G::Position) -> Option<Proved<G>> {
        // Even a root that is settled at once may be slow to expand, and there may be hundreds.
        while !self.must_stop() {
            if let State::Proved(proved) = self.visit(
                root,
                Numbers {
                    win: f32::INFINITY,
                    loss: f32::INFINITY,
                },
            ) {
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
        let crowd = search.table.crowd(&key);
        crowd.fetch_add(1, Relaxed);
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
        search
            .table
            .put(key, state, self.expanded - expanded_before);
        if crowd.fetch_sub(1, Relaxed) > 1 && matches!(state, State::Proved(_)) {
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
                let (numbers, best, rival) = match self.survey(list, latest) {
                    Survey::Decided(index, proved) => break (index, proved),
                    Survey::Open {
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
                let win = limits.win.min(rival * WIDENING) / child.handicap;
                let loss = limits.loss - numbers.loss + child.guess.loss;
                let limits = Numbers {
                    win: win.max(child.guess.win * HEADROOM),
                    loss: loss.max(child.guess.loss * HEADROOM),
                };
                // The answer is kept here as well as in the table, so that a crowded table cannot undo the progress.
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
    fn survey(&self, children: &mut [Child<G>], latest: Numbers) -> Survey<G> {
        // A lost position needs all its children, so threads part there; in a won one, they help with the best.
        let seems_lost = latest.loss < latest.win * DOUBT;
        let mut numbers = Numbers {
            win: LARGEST,
            loss: 0.0,
        };
        let (mut best, mut cheapest, mut rival) = (0, f32::INFINITY, f32::INFINITY);
        for (index, child) in children.iter_mut().enumerate() {
            let key = self.search.game.key(&child.position);
            let mut dislike = if seems_lost { CROWDED } else { 0.0 };
            match self.search.table.get(&key) {
                Some(State::Proved(proved)) => return Survey::Decided(index, proved),
                Some(State::Open(numbers, _)) => child.guess = numbers.across(child.again),
                None => dislike = BEING_EXPANDED,
            }
            let mut cost = child.guess.win * child.handicap;
            numbers = Numbers {
                win: numbers.win.min(cost),
                loss: LARGEST.min(numbers.loss + child.guess.loss),
            };
            if self.controls.threads > 1 {
                cost *= 1.0 + dislike * self.search.table.crowd(&key).load(Relaxed) as f32;
            }
            if cost < cheapest {
                (best, rival, cheapest) = (index, cheapest, cost);
            } else {
                rival = rival.min(cost);
            }
        }
        Survey::Open {
            numbers,
            best,
            rival,
        }
    }

    /// Whether the caller wants to stop, or another thread has proved a position on this one's path.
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
