//! The short full connections between two empty cells. Longer ones would be most of H-search's
//! work, and seldom matter.

use super::{
    block::{Block, SLOTS, Slots},
    board::Board,
    cell_set::Cell,
    inferior::Gains,
};
use crate::bitboard::Bitboard;

/// The connections from one empty cell that have a carrier.
#[derive(Clone)]
pub struct Jumps<const W: usize> {
    /// What another carrier must avoid to be joined to each: its far end, and the cells of its
    /// carrier that neither end gains.
    pub needs: Block<W>,
    pub carriers: [Bitboard<W>; SLOTS],
    pub ends: [Cell; SLOTS],
    len: usize,
}

impl<const W: usize> Jumps<W> {
    const NONE: Self = Self {
        needs: Block::EMPTY,
        carriers: [Bitboard::EMPTY; SLOTS],
        ends: [0; SLOTS],
        len: 0,
    };

    #[inline(always)]
    pub fn slots(&self) -> Slots {
        ((1u64 << self.len) - 1) as Slots
    }
}

/// One colour's connections between empty cells. Each list is indexed by cell.
#[derive(Default)]
pub struct Steps<const W: usize> {
    /// The cells that are next to a cell, or next to a group that is.
    pub touching: Vec<Bitboard<W>>,
    /// The cells that a cell does not touch, but shares two touching cells with.
    pub bridged: Vec<Bitboard<W>>,
    pub jumps: Vec<Jumps<W>>,
    /// The cells that a cell does not touch, and shares just one touching cell with.
    two_away: Vec<Bitboard<W>>,
}

impl<const W: usize> Steps<W> {
    /// Finds which of the `empty` cells touch, given the empty cells around each group.
    #[inline(always)]
    pub fn find_touching(&mut self, board: &Board<W>, empty: Bitboard<W>, groups: &[Bitboard<W>]) {
        self.touching.clear();
        self.touching
            .extend(board.neighbours.iter().map(|&cells| cells & empty));
        for &liberties in groups {
            for cell in liberties.members() {
                self.touching[usize::from(cell)] |= liberties - Bitboard::of(cell);
            }
        }
        self.bridged.resize(board.cells, Bitboard::EMPTY);
        self.two_away.resize(board.cells, Bitboard::EMPTY);
        for cell in empty.members() {
            let touching = self.touching[usize::from(cell)];
            let mut once = Bitboard::EMPTY;
            let mut twice = Bitboard::EMPTY;
            for middle in touching.members() {
                let next = self.touching[usize::from(middle)];
                twice |= once & next;
                once |= next;
            }
            self.two_away[usize::from(cell)] = once - twice - touching - Bitboard::of(cell);
            self.bridged[usize::from(cell)] = twice - touching - Bitboard::of(cell);
        }
    }

    /// Finds the connections with carriers. Each is an instance of the OR rule: a cell that touches
    /// both ends is a semi, so two such cells make a bridge, and one is enough if an end gains it.
    #[inline(always)]
    pub fn find_jumps(&mut self, empty: Bitboard<W>, gains: &[Gains<W>], with_detours: bool) {
        self.jumps.resize(self.touching.len(), Jumps::NONE);
        for cell in empty.members() {
            self.jumps[usize::from(cell)].len = 0;
        }
        let mut later = empty;
        for from in empty.members() {
            later -= Bitboard::of(from);
            let touching = self.touching[usize::from(from)];
            let bridged = self.bridged[usize::from(from)];
            for to in (bridged & later).members() {
                let middles = touching & self.touching[usize::from(to)];
                let first = middles.lowest();
                let second = (middles - first).lowest();
                let third = (middles - first - second).lowest();
                self.add(from, to, first | second, gains);
                if !third.is_empty() {
                    self.add(from, to, first | third, gains);
                    self.add(from, to, second | third, gains);
                }
            }
            let gain = gains[usize::from(from)];
            for middle in (gain.all() & touching).members() {
                let far = self.touching[usize::from(middle)] - touching - bridged;
                for to in (far - Bitboard::of(from)).members() {
                    let carrier = (Bitboard::of(middle) | gain.captured) - Bitboard::of(to);
                    self.add(from, to, carrier, gains);
                }
            }
        }
        if with_detours {
            self.find_detours(empty, gains);
        }
    }

    /// Joins two cells that share one touching cell, if a jump and a step make a second semi that
    /// avoids it.
    #[inline(always)]
    fn find_detours(&mut self, empty: Bitboard<W>, gains: &[Gains<W>]) {
        for from in empty.members() {
            let cell = usize::from(from);
            let touching = self.touching[cell];
            let mut wanted = self.two_away[cell];
            for slot in 0..self.jumps[cell].len {
                let key = self.jumps[cell].ends[slot];
                let semi = self.jumps[cell].carriers[slot] | Bitboard::of(key);
                let mut ends = (self.touching[usize::from(key)] & wanted) - semi;
                // Most jumps are bridges, and most ends share one of the bridge's two cells.
                let middles = semi & touching;
                for middle in [middles, middles - middles.lowest()] {
                    ends -= self.touching[middle.first().map_or(cell, usize::from)];
                }
                for to in ends.members() {
                    let middle = touching & self.touching[usize::from(to)];
                    if !middle.meets(semi) {
                        self.add(from, to, semi | middle, gains);
                        wanted -= Bitboard::of(to);
                        self.two_away[usize::from(to)] -= Bitboard::of(from);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, a: Cell, b: Cell, carrier: Bitboard<W>, gains: &[Gains<W>]) {
        let contested = carrier - gains[usize::from(a)].all() - gains[usize::from(b)].all();
        for (from, to) in [(a, b), (b, a)] {
            let jumps = &mut self.jumps[usize::from(from)];
            if jumps.len < SLOTS {
                jumps.needs.set(jumps.len, contested | Bitboard::of(to));
                jumps.carriers[jumps.len] = carrier;
                jumps.ends[jumps.len] = to;
                jumps.len += 1;
            }
        }
    }
}
