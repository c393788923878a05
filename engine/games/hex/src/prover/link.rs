//! The virtual connections between one pair of points, and the OR rule that makes full ones from
//! semi ones.

use super::block::{Block, HEAD, Lanes, Slots, each};
use crate::bitboard::Bitboard;

/// The slots for full connections, and for semis.
const FULLS: Slots = HEAD;
const SEMIS: Slots = !HEAD;
/// Past these slots, a semi is kept only if it narrows the cells common to all.
const USUAL_SEMIS: Slots = SEMIS >> 4 & SEMIS;
/// Past this many, the same goes for a full connection.
const USUAL_FULLS: u32 = 4;
/// How many semis may make one full connection.
const MOST_COMBINED: usize = 7;

/// What joins two points. A *full* connection holds even if the opponent moves first; a *semi*
/// needs the first move. The carriers are in a [`Block`] of their own, which is never wiped.
#[derive(Clone, Copy)]
pub struct Link<const W: usize> {
    /// The slots in use.
    live: Slots,
    /// The slots that the AND rule (for a full connection) or the OR rule (for a semi) has yet to
    /// take up.
    fresh: Slots,
    /// The cells common to every semi seen.
    pub common: Bitboard<W>,
    /// The cells common to every full connection: only they threaten the link.
    pub weak: Bitboard<W>,
    /// A carrier that has all these cells is not wanted.
    unwanted: Bitboard<W>,
}

/// Some semis taken together, and the ways to add another.
#[derive(Clone, Copy, Default)]
pub struct Combination<const W: usize> {
    common: Bitboard<W>,
    union: Bitboard<W>,
    /// The semis that may still be added, and those of them to try next.
    useful: Slots,
    branches: Slots,
}

/// Working space for the OR rule.
pub type Combinations<const W: usize> = [Combination<W>; MOST_COMBINED];

impl<const W: usize> Link<W> {
    pub const NONE: Self = Self {
        live: 0,
        fresh: 0,
        common: Bitboard::ALL,
        weak: Bitboard::ALL,
        unwanted: Bitboard::ALL,
    };

    #[inline(always)]
    pub fn fulls(&self) -> Slots {
        self.live & FULLS
    }

    #[inline(always)]
    pub fn semis(&self) -> Slots {
        self.live & SEMIS
    }

    /// The full connections that the AND rule has taken up.
    #[inline(always)]
    pub fn settled_fulls(&self) -> Slots {
        self.fulls() & !self.fresh
    }

    /// Takes up a full connection, unless a better one has replaced it.
    #[inline(always)]
    pub fn take_up(&mut self, carriers: &Block<W>, slot: usize, carrier: Bitboard<W>) -> bool {
        let is_there = (self.live & self.fresh) >> slot & 1 == 1 && carriers.get(slot) == carrier;
        self.fresh &= !(Slots::from(is_there) << slot);
        is_there
    }

    /// Whether a full connection within these cells could not improve on those known.
    #[inline(always)]
    fn needs_no_full(&self, lanes: impl Lanes, carriers: &Block<W>, carrier: Bitboard<W>) -> bool {
        (lanes.head_avoiding(carriers, self.live, !carrier) != 0) | self.unwanted.within(carrier)
    }

    /// Adds a full connection. Returns its slot, if it is new and was kept.
    #[inline(always)]
    pub fn add_full(
        &mut self,
        lanes: impl Lanes,
        carriers: &mut Block<W>,
        carrier: Bitboard<W>,
    ) -> Option<usize> {
        if self.needs_no_full(lanes, carriers, carrier) {
            return None;
        }
        self.live &= !lanes.holding(carriers, self.live, carrier);
        let slot = each(FULLS & !self.live).next()?;
        self.put(carriers, slot, carrier);
        self.weak &= carrier;
        if self.fulls().count_ones() >= USUAL_FULLS {
            self.unwanted = self.weak;
        }
        Some(slot)
    }

    /// Adds the one connection that two points need if they touch.
    #[inline(always)]
    pub fn touch(&mut self, carriers: &mut Block<W>) {
        self.put(carriers, 0, Bitboard::EMPTY);
        self.weak = Bitboard::EMPTY;
    }

    /// Adds a semi, if it is new and there is room.
    #[inline(always)]
    pub fn add_semi(
        &mut self,
        lanes: impl Lanes,
        carriers: &mut Block<W>,
        carrier: Bitboard<W>,
    ) -> bool {
        if (lanes.avoiding(carriers, self.live, !carrier) != 0) | self.unwanted.within(carrier) {
            return false;
        }
        self.live &= !lanes.holding(carriers, self.semis(), carrier);
        let room = if self.common.within(carrier) {
            USUAL_SEMIS
        } else {
            SEMIS
        };
        let Some(slot) = each(room & !self.live).next() else {
            return false;
        };
        self.put(carriers, slot, carrier);
        self.common &= carrier;
        true
    }

    #[inline(always)]
    fn put(&mut self, carriers: &mut Block<W>, slot: usize, carrier: Bitboard<W>) {
        carriers.set(slot, carrier);
        self.live |= 1 << slot;
        self.fresh |= 1 << slot;
    }

    /// The OR rule, on every combination that has a fresh semi. It gives `found` the slot and the
    /// carrier of each new full connection.
    ///
    /// Theorem: semis with no cell in common make a full connection on the union of their carriers,
    /// since any intrusion misses one of them. Cells that an end has `gained` may be common, if the
    /// carrier includes the cells that `secure` them.
    #[inline(always)]
    pub fn combine(
        &mut self,
        lanes: impl Lanes,
        carriers: &mut Block<W>,
        gained: Bitboard<W>,
        secure: Bitboard<W>,
        stack: &mut Combinations<W>,
        mut found: impl FnMut(usize, Bitboard<W>),
    ) {
        let mut depth = 0;
        let mut top = Combination {
            common: Bitboard::ALL,
            union: Bitboard::EMPTY,
            useful: self.semis(),
            branches: self.semis() & self.fresh,
        };
        self.fresh &= FULLS;
        loop {
            let Some(slot) = each(top.branches & self.live).next() else {
                if depth == 0 {
                    return;
                }
                depth -= 1;
                top = stack[depth];
                continue;
            };
            // Later branches need not use this semi: every such combination is tried in this one.
            top.branches &= !(1 << slot);
            top.useful &= !(1 << slot);
            let semi = carriers.get(slot);
            let union = top.union | semi;
            let common = top.common & semi;
            if self.needs_no_full(lanes, carriers, union) {
                continue;
            }
            let mut targets = common - gained;
            if targets.is_empty() {
                let carrier = if common.is_empty() {
                    union
                } else {
                    union | secure
                };
                if let Some(slot) = self.add_full(lanes, carriers, carrier) {
                    found(slot, carrier);
                }
                // Going on past a connection that leans on gains may find a smaller one.
                if carrier == union {
                    continue;
                }
                targets = common;
            }
            let useful = top.useful & self.live & !lanes.holding(carriers, SEMIS, common);
            if lanes.common(carriers, useful).meets(targets) || depth + 1 == MOST_COMBINED {
                continue;
            }
            stack[depth] = top;
            depth += 1;
            top = Combination {
                common,
                union,
                useful,
                // Some semi must avoid each target, and so the first.
                branches: lanes.avoiding(carriers, useful, targets.lowest()),
            };
        }
    }
}
