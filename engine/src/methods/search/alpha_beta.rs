//! Alpha-beta search with null windows: "is the margin at least n?" is asked until the bounds meet.
//!
//! The table holds only bounds that have been proved, so no race or forgotten entry can change a result. Every thread
//! searches the same root. Past a position's first move, a thread puts off the moves that another is below (ABDADA).

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{
    Bounds, Controls, Counters, Guide, Proofs, Prover, Work,
    table::{Knowledge, Table},
};
use crate::{
    job::{decode, encode},
    rules::{Error, Game, Result, Step, Value},
};

/// The longest line of play that is searched. A game that goes round in cycles passes it at once.
pub const MAX_PLIES: usize = 2_000;
/// A thread reports its work, and asks whether to stop, after this many expansions.
const STRIDE: u64 = 64;
/// A result that took fewer expansions is found again about as fast as it is read back.
const SAVED_WORK: u32 = 4;

/// Searches any game whose play must end, with the help of a [`Guide`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AlphaBeta<H>(pub H);

impl<G: Game, H: Guide<G>> Prover<G> for AlphaBeta<H> {
    fn open(&self, game: &G, bytes: usize, _: usize) -> Box<dyn Proofs<G>> {
        let (game, guide) = (game.clone(), self.0.clone());
        Box::new(Margins { game, guide, table: Table::new(bytes), counters: Counters::default() })
    }
}

/// What has been proved of a game's margins.
struct Margins<G: Game, H: Guide<G>> {
    game: G,
    guide: H,
    table: Table<H::Key, Bounds>,
    counters: Counters,
}

/// Why a thread gave up.
enum Halt {
    Stopped,
    TooLong,
}

/// A move that the bounds known do not decide.
struct Branch<G: Game, K> {
    mv: G::Move,
    step: Step<G::Position>,
    key: Option<K>,
}

struct Thread<'a, G: Game, H: Guide<G>> {
    margins: &'a Margins<G, H>,
    controls: &'a Controls<'a, G::Position>,
    /// Some thread has finished or given up.
    over: &'a AtomicBool,
    /// The branches of every position on the path, the deepest last. One that is being searched is taken out.
    branches: Vec<Option<Branch<G, H::Key>>>,
    expanded: u64,
}

/// The least and the most that a step is worth to its maker, given the bounds of the position that it leaves.
fn worth<P>(step: &Step<P>, next: Bounds) -> [i32; 2] {
    let (gain, low, high) = (i32::from(step.gain), i32::from(next.low), i32::from(next.high));
    if step.again { [gain + low, gain + high] } else { [gain - high, gain - low] }
}

/// What a search's result says: a lower bound if it reaches the target, and else an upper one.
fn bound(result: i32, target: i32) -> Bounds {
    let margin = result.clamp(-i32::from(i16::MAX), i16::MAX.into()) as i16;
    if result >= target { Bounds { low: margin, high: i16::MAX } } else { Bounds { low: -i16::MAX, high: margin } }
}

/// The bound that settles whether the margin reaches the target, if one does.
fn decided([low, high]: [i32; 2], target: i32) -> Option<i32> {
    (low >= target).then_some(low).or((high < target).then_some(high))
}

impl<G: Game, H: Guide<G>> Margins<G, H> {
    /// The bounds that need no search, and the key if they leave anything open.
    fn known(&self, at: &G::Position) -> (Bounds, Option<H::Key>) {
        let end = self.game.end(at).map(|end| Bounds::exactly(end.margin));
        let mut bounds = end.unwrap_or_else(|| self.guide.bounds(&self.game, at));
        let key = if bounds.low < bounds.high { self.guide.key(&self.game, at) } else { None };
        key.and_then(|key| self.table.get(&key)).inspect(|&stored| bounds.learn(stored));
        (bounds, key)
    }
}

impl<G: Game, H: Guide<G>> Thread<'_, G, H> {
    fn prove(&mut self, at: &G::Position) -> std::result::Result<Option<(Value, G::Move)>, Halt> {
        let (mut bounds, key) = self.margins.known(at);
        while bounds.low < bounds.high {
            let target = 1.clamp(i32::from(bounds.low) + 1, bounds.high.into());
            bounds.learn(self.visit(at, key, target, 0)?);
        }
        let (_, best) = self.expand(at, None, bounds.low.into(), 0)?;
        Ok(best.map(|best| (Value::of(bounds.low), best)))
    }

    /// Bounds that settle whether the margin of `at` reaches the target.
    fn visit(
        &mut self,
        at: &G::Position,
        key: Option<H::Key>,
        target: i32,
        ply: usize,
    ) -> std::result::Result<Bounds, Halt> {
        let (Margins { table, counters, .. }, before) = (self.margins, self.expanded);
        let bounds = if let Some(value) = self.controls.tables.and_then(|tables| tables(at)) {
            counters.table_hits.fetch_add(1, Relaxed);
            Bounds::exactly(value.margin)
        } else {
            let crowd = key.filter(|_| self.controls.threads > 1).map(|key| table.crowd(&key));
            crowd.inspect(|crowd| _ = crowd.fetch_add(1, Relaxed));
            let found = self.expand(at, key, target, ply);
            crowd.inspect(|crowd| _ = crowd.fetch_sub(1, Relaxed));
            bound(found?.0, target)
        };
        key.inspect(|&key| table.put(key, bounds, self.expanded - before));
        Ok(bounds)
    }

    /// A lower bound that reaches the target, or else an upper bound below it. Without `key`, no other thread's result
    /// for `at` is taken, so a lower bound comes with its move.
    fn expand(
        &mut self,
        at: &G::Position,
        key: Option<H::Key>,
        target: i32,
        ply: usize,
    ) -> std::result::Result<(i32, Option<G::Move>), Halt> {
        self.count(ply)?;
        let (margins, first) = (self.margins, self.branches.len());
        let mut best = (i32::MIN, None);
        let weigh = |best: &mut (i32, _), found: i32, mv| {
            if found > best.0 {
                *best = (found, Some(mv));
            }
        };
        margins.guide.moves(&margins.game, at, |mv| {
            if best.0 < target {
                let step = margins.game.play(at, mv);
                let (bounds, key) = margins.known(&step.next);
                match decided(worth(&step, bounds), target) {
                    Some(found) => weigh(&mut best, found, mv),
                    None => self.branches.push(Some(Branch { mv, step, key })),
                }
            }
        });
        let (listed, mut next) = (self.branches.len(), first);
        while best.0 < target && next < self.branches.len() {
            let (place, branch) = (next, self.branches[next].take());
            next += 1;
            let Some(Branch { mv, step, key: next_key }) = branch else { continue };
            if place > first && self.controls.threads > 1 {
                let own = key.and_then(|key| margins.table.get(&key));
                if let Some(found) = own.and_then(|own| decided([own.low.into(), own.high.into()], target)) {
                    best = (found, None);
                    break;
                }
                if place < listed && next_key.is_some_and(|key| margins.table.crowd(&key).load(Relaxed) > 0) {
                    self.branches.push(Some(Branch { mv, step, key: next_key }));
                    continue;
                }
            }
            // The search of an earlier move may have passed through this one's position.
            let stored = next_key.filter(|_| place > first).and_then(|key| margins.table.get(&key));
            let found = match stored.and_then(|stored| decided(worth(&step, stored), target)) {
                Some(found) => found,
                None => {
                    let needed = target - i32::from(step.gain);
                    let bounds =
                        self.visit(&step.next, next_key, if step.again { needed } else { 1 - needed }, ply + 1)?;
                    let [low, high] = worth(&step, bounds);
                    if low >= target { low } else { high }
                }
            };
            weigh(&mut best, found, mv);
        }
        self.branches.truncate(first);
        Ok(best)
    }

    fn count(&mut self, ply: usize) -> std::result::Result<(), Halt> {
        if self.expanded.is_multiple_of(STRIDE) && (self.over.load(Relaxed) || (self.controls.stop)()) {
            return Err(Halt::Stopped);
        }
        self.expanded += 1;
        if self.expanded.is_multiple_of(STRIDE) {
            self.margins.counters.expanded.fetch_add(STRIDE, Relaxed);
        }
        if ply < MAX_PLIES { Ok(()) } else { Err(Halt::TooLong) }
    }
}

impl<G: Game, H: Guide<G>> Proofs<G> for Margins<G, H> {
    fn prove(&self, at: &G::Position, controls: &Controls<G::Position>) -> Result<Option<(Value, G::Move)>> {
        let (over, outcome) = (AtomicBool::new(false), Mutex::new(Ok(None)));
        controls.on_each_thread(&|| {
            let mut thread = Thread { margins: self, controls, over: &over, branches: Vec::new(), expanded: 0 };
            let found = thread.prove(at);
            over.store(true, Relaxed);
            self.counters.expanded.fetch_add(thread.expanded % STRIDE, Relaxed);
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = match found {
                Ok(Some(found)) => Ok(Some(found)),
                Ok(None) => Err(Error::Failed("the rules give no move in a position that is not finished".into())),
                Err(Halt::TooLong) => Err(Error::Refused(format!(
                    "a search follows at most {MAX_PLIES} plies, and play from here goes on longer or goes round in cycles"
                ))),
                Err(Halt::Stopped) => return,
            };
        });
        outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) -> Work {
        self.counters.read()
    }

    fn encoding(&self) -> &'static str {
        H::ENCODING
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.table.pieces(SAVED_WORK).try_for_each(|piece| each(encode(&piece)?))
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        let entries: Vec<(H::Key, Bounds, u32)> = decode(piece)?;
        entries.into_iter().for_each(|(key, bounds, work)| self.table.put(key, bounds, work.into()));
        Ok(())
    }
}
