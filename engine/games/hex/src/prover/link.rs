//! The virtual connections between one pair of points, and the OR rule that makes full ones from
//! semi ones.

use super::inferior::Gains;
use crate::bitboard::Bitboard;

/// The most full connections that are kept for one pair of points.
const MOST_FULLS: usize = 12;
/// Past this many, only a semi that narrows the cells common to all is kept.
const USUAL_SEMIS: usize = 16;
const MOST_SEMIS: usize = 24;
/// How many semis may make one full connection.
const MOST_COMBINED: u32 = 5;

/// A short list of carriers, none within another.
pub struct Carriers<const W: usize, const N: usize> {
    len: usize,
    items: [Bitboard<W>; N],
}

impl<const W: usize, const N: usize> Carriers<W, N> {
    const NONE: Self = Self {
        len: 0,
        items: [Bitboard::EMPTY; N],
    };

    pub fn list(&self) -> &[Bitboard<W>] {
        &self.items[..self.len]
    }

    /// Whether a listed carrier does the same with no more cells.
    fn covers(&self, carrier: Bitboard<W>) -> bool {
        self.list().iter().any(|old| old.within(carrier))
    }

    /// Removes the carriers that contain this one. The loop is hot, so it has no branch.
    fn drop_supersets(&mut self, carrier: Bitboard<W>) {
        let mut kept = 0;
        for i in 0..self.len {
            let old = self.items[i];
            self.items[kept] = old;
            kept += usize::from(!carrier.within(old));
        }
        self.len = kept;
    }

    /// Adds `carrier` unless `limit` others remain.
    fn add(&mut self, carrier: Bitboard<W>, limit: usize) -> bool {
        self.drop_supersets(carrier);
        let has_room = self.len < limit;
        if has_room {
            self.items[self.len] = carrier;
            self.len += 1;
        }
        has_room
    }
}

/// What joins two points. A *full* connection holds even if the opponent moves first; a *semi*
/// needs the first move.
pub struct Link<const W: usize> {
    pub ends: [u16; 2],
    /// What stones on the two ends would gain: the opponent achieves nothing by playing there.
    gained: Bitboard<W>,
    gains: [Gains<W>; 2],
    /// The cells common to every semi seen.
    pub common: Bitboard<W>,
    pub fulls: Carriers<W, MOST_FULLS>,
    semis: Carriers<W, MOST_SEMIS>,
}

impl<const W: usize> Link<W> {
    pub const UNUSED: Self = Self {
        ends: [0; 2],
        gained: Bitboard::EMPTY,
        gains: [Gains::NONE; 2],
        common: Bitboard::EMPTY,
        fulls: Carriers::NONE,
        semis: Carriers::NONE,
    };

    /// Starts again for another pair, without the cost of wiping the lists.
    pub fn reuse(&mut self, ends: [u16; 2], gains: [Gains<W>; 2]) {
        self.ends = ends;
        self.gains = gains;
        self.gained = gains[0].all() | gains[1].all();
        self.common = Bitboard([!0; W]);
        self.fulls.len = 0;
        self.semis.len = 0;
    }

    /// Adds a full connection. Returns whether it is new and was kept.
    pub fn add_full(&mut self, carrier: Bitboard<W>) -> bool {
        let added = !self.fulls.covers(carrier) && self.fulls.add(carrier, MOST_FULLS);
        if added {
            self.semis.drop_supersets(carrier);
        }
        added
    }

    /// Adds a semi, and appends to `found` the new full connections that it completes.
    #[inline(always)]
    pub fn add_semi(&mut self, carrier: Bitboard<W>, found: &mut Vec<Bitboard<W>>) {
        if self.fulls.covers(carrier) || self.semis.covers(carrier) {
            return;
        }
        let narrows = !self.common.within(carrier);
        self.common &= carrier;
        if self.common.within(self.gained) {
            let every_semi = (1 << self.semis.len) - 1;
            self.combine(carrier, carrier, every_semi, MOST_COMBINED - 1, found);
        }
        if !self.fulls.covers(carrier) {
            let limit = if narrows { MOST_SEMIS } else { USUAL_SEMIS };
            self.semis.add(carrier, limit);
        }
    }

    /// The OR rule. Theorem: semis with no cell in common make a full connection on the union of
    /// their carriers, since any intrusion misses one of them. Gained cells may be common, if all
    /// of those join the carrier.
    fn combine(
        &mut self,
        common: Bitboard<W>,
        union: Bitboard<W>,
        allowed: u32,
        depth: u32,
        found: &mut Vec<Bitboard<W>>,
    ) {
        let contested = common - self.gained;
        if contested.is_empty() {
            let carrier = Gains::secure(&self.gains, common, union)
                - Bitboard::of(self.ends[0])
                - Bitboard::of(self.ends[1]);
            if !self.fulls.covers(carrier) && self.fulls.add(carrier, MOST_FULLS) {
                found.push(carrier);
            }
        }
        // Going on past a connection that leans on gains may find a smaller one that does not.
        let targets = if contested.is_empty() {
            common
        } else {
            contested
        };
        if depth == 0 {
            return;
        }
        let Some(cell) = targets.first() else {
            return;
        };
        // Some semi must avoid this cell; the last one must avoid them all.
        let avoid = if depth > 1 {
            Bitboard::of(cell)
        } else {
            targets
        };
        // The first two are sets of semis, with a bit for each.
        let mut useful = 0u32;
        let mut branches = 0u32;
        let mut unavoidable = targets;
        for i in members(allowed) {
            let semi = self.semis.items[i];
            useful |= u32::from(!common.within(semi)) << i;
            branches |= u32::from(!semi.meets(avoid)) << i;
            unavoidable &= semi;
        }
        if !unavoidable.is_empty() {
            return;
        }
        for i in members(branches) {
            let semi = self.semis.items[i];
            // Later branches need not use this semi: every such combination is tried in this one.
            useful &= !(1 << i);
            if !self.fulls.covers(union | semi) {
                self.combine(common & semi, union | semi, useful, depth - 1, found);
            }
        }
    }
}

/// The indices of the set bits.
fn members(mask: u32) -> impl Iterator<Item = usize> {
    Bitboard([u64::from(mask)]).members().map(usize::from)
}
