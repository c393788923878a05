//! Proves a position's result and its distance, by a series of searches with a null window.
//!
//! Each search asks whether the score reaches a target. One whose target is a quick win or loss
//! looks only a few plies ahead, so those come first. All threads search the same position, and
//! share what they find.

mod cache;
mod node;
mod search;

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use foregone_core::{
    methods::search::{Abilities, Archive, Bounds, Controls, Proofs, Prover, Work},
    rules::{Result, Value},
};
use parking_lot::Mutex;

use super::{
    bitboard::Bits,
    rules::{Connect4, Position, RED, STANDARD, YELLOW},
};
use cache::{Cache, NARROW_BITS};
use node::{Node, Tactics};
use search::{Children, Memory, Root, Search, list_children};

/// A search runs on one thread for this many expansions, since most are over by then.
const SOLO_EXPANSIONS: u64 = 1 << 12;

/// How far one search moves an end of the range that the score is known to be in.
const TARGET_STEP: i32 = 2;
/// Searches for scores this near to a tie all cost about as much, so the tie is tried first.
const CLOSE_SCORE: i32 = 8;

/// The prover of Connect Four.
pub struct NullWindows;

impl Prover<Connect4> for NullWindows {
    fn open(&self, game: &Connect4, bytes: usize, _: usize) -> Box<dyn Proofs<Connect4>> {
        let size = game.size();
        if game.board.pitch() * size.columns > NARROW_BITS as usize {
            Box::new(Scores::<u128, 0, true>::new(game, bytes))
        } else if size.rows == STANDARD.rows {
            Box::new(Scores::<u64, { STANDARD.rows }, false>::new(game, bytes))
        } else {
            Box::new(Scores::<u64, 0, false>::new(game, bytes))
        }
    }

    fn bounds(&self, _: &Connect4, _: &Position) -> Bounds {
        Bounds::within(1)
    }
}

/// What has been proved of one board.
struct Scores<B, const ROWS: usize, const WIDE: bool> {
    tactics: Tactics<B, ROWS>,
    memory: Memory,
    cache: Mutex<GrowingCache<WIDE>>,
}

/// A cache that starts small, so that a short search touches little memory.
struct GrowingCache<const WIDE: bool> {
    cache: Option<Arc<Cache<WIDE>>>,
    /// The most that the old cache and the new may take together while it grows.
    most_bytes: usize,
}

impl<const WIDE: bool> GrowingCache<WIDE> {
    /// A cache for a search that has made so many expansions, and the number at which to ask again.
    fn fit(&mut self, expanded: u64) -> Result<(Arc<Cache<WIDE>>, u64)> {
        let mut cache = match &self.cache {
            Some(cache) => Arc::clone(cache),
            None => Arc::new(Cache::smallest()?),
        };
        let outgrown_at = loop {
            let fits = |&doublings: &u32| {
                cache.bytes().saturating_mul(1 + (1 << doublings)) <= self.most_bytes
            };
            let Some(doublings) = [2, 1].into_iter().find(fits) else {
                break u64::MAX;
            };
            let outgrown_at = 2 * cache.capacity();
            if expanded < outgrown_at {
                break outgrown_at;
            }
            match cache.grown(doublings) {
                Ok(larger) => cache = Arc::new(larger),
                // The system may refuse what the budget allows. The search is then only slower.
                Err(_) => self.most_bytes = 0,
            }
        };
        self.cache = Some(Arc::clone(&cache));
        Ok((cache, outgrown_at))
    }
}

impl<B: Bits, const ROWS: usize, const WIDE: bool> Scores<B, ROWS, WIDE> {
    fn new(game: &Connect4, bytes: usize) -> Self {
        let lasting_bytes = bytes / 4;
        Scores {
            tactics: Tactics::new(game.size()),
            memory: Memory::new(lasting_bytes),
            cache: Mutex::new(GrowingCache {
                cache: None,
                most_bytes: bytes - lasting_bytes,
            }),
        }
    }

    /// A bound on the score of a child of the root: a lower one if it is at least `target`, and
    /// else an upper one. `None`: it was stopped.
    fn bound(
        &self,
        root: Root,
        node: &Node<B>,
        target: i32,
        controls: &Controls<Position>,
    ) -> Result<Option<i32>> {
        let expanded = || self.memory.expanded.load(Relaxed);
        let shared_from = match controls.threads {
            ..=1 => u64::MAX,
            _ => expanded() + SOLO_EXPANSIONS,
        };
        // It pauses to call in the other threads, and to grow the cache. What it has found by then
        // is in the cache, so it soon gets back to where it was.
        loop {
            let mut growing = self.cache.lock();
            let (cache, outgrown_at) = growing.fit(expanded())?;
            drop(growing);
            let is_shared = expanded() >= shared_from;
            let pause_at = if is_shared {
                outgrown_at
            } else {
                outgrown_at.min(shared_from)
            };

            let is_over = AtomicBool::new(false);
            let found = OnceLock::new();
            let run = || {
                let search = Search {
                    tactics: &self.tactics,
                    cache: &cache,
                    memory: &self.memory,
                    controls,
                    root,
                    is_shared,
                    is_over: &is_over,
                    pause_at,
                    expanded: 0,
                };
                if let Ok(bound) = search.run(node, target) {
                    found.get_or_init(|| bound);
                }
            };
            if is_shared {
                controls.on_each_thread(&run);
            } else {
                run();
            }
            if found.get().is_some() || expanded() < pause_at || (controls.stop)() {
                return Ok(found.into_inner());
            }
        }
    }

    /// The score of a position whose mover has these safe moves and cannot win at once, and the
    /// cell of a best move.
    fn best_move(
        &self,
        root: Root,
        node: &Node<B>,
        moves: B,
        controls: &Controls<Position>,
    ) -> Result<Option<(i32, B)>> {
        let mut children = Children::new();
        list_children(&self.tactics, node, moves, &mut children);
        // The first child is the best that is known, and scores at least `low`.
        let mut low = node.loss_to(2);
        let mut high = node.win_with(2);
        while low < high {
            let target = next_target(low, high);
            let mut best = i32::MIN;
            for place in 0..children.len() {
                let child = &children[place].node;
                let Some(bound) = self.bound(root, child, 1 - target, controls)? else {
                    return Ok(None);
                };
                best = best.max(-bound);
                if best >= target {
                    children[..=place].rotate_right(1);
                    break;
                }
            }
            if best >= target {
                low = best;
            } else {
                high = best;
            }
        }
        Ok(Some((low, children[0].node.filled ^ node.filled)))
    }
}

/// The next target for a score from `low` to `high`: above the first, and at most the second.
fn next_target(low: i32, high: i32) -> i32 {
    if (-CLOSE_SCORE..0).contains(&low) && (0..=CLOSE_SCORE).contains(&high) {
        return 0;
    }
    // The end that is further from a tie is the cheaper one to move.
    if high > -low {
        (high + 1 - TARGET_STEP).max(low + 1).max(1)
    } else {
        (low + TARGET_STEP).min(high).min(0)
    }
}

impl<B: Bits, const ROWS: usize, const WIDE: bool> Proofs<Connect4> for Scores<B, ROWS, WIDE> {
    fn abilities(&self) -> Abilities {
        Abilities {
            distances: true,
            ..Abilities::default()
        }
    }

    fn prove(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<(Value, u8)>> {
        let board = &self.tactics.board;
        let discs = at.discs.map(B::truncate);
        let node = self.tactics.node(discs[at.mover], B::truncate(at.filled()));
        let playable = board.playable(node.filled);
        let wins = playable & node.own_threats;
        let safe_moves = self.tactics.safe_moves(&node);
        let best = if !wins.is_zero() {
            Some((node.win_with(1), wins))
        } else if safe_moves.is_zero() {
            // All moves lose as soon, but a block at least makes the opponent find the other win.
            let blocks = playable & node.other_threats;
            Some((
                node.loss_to(1),
                if blocks.is_zero() { playable } else { blocks },
            ))
        } else {
            let root = Root {
                room: node.room,
                mover: at.mover,
                has_mirror_images: (discs[RED] & board.mirror(discs[YELLOW])).is_zero(),
            };
            self.best_move(root, &node, safe_moves, controls)?
        };
        Ok(best.map(|(score, cells)| (node.value(score), board.column_of(cells) as u8)))
    }

    fn work(&self) -> Work {
        Work {
            expanded: self.memory.expanded.load(Relaxed),
            table_hits: self.memory.table_hits.load(Relaxed),
        }
    }

    fn encoding(&self) -> &'static str {
        "connect4-scores/1"
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.memory.lasting.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.memory.lasting.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(&self.memory.lasting)
    }
}
