//! The must-play region: where the mover has to play, given the ways in which the opponent is known
//! to win.
//!
//! A *refutation* is a carrier of the opponent's win if it were their turn. H-search supplies some,
//! and each refuted move another. Theorem: a move outside a refutation loses, because the mover
//! could be given every cell outside it. So the mover must play in all of them at once, and if no
//! cell is in all, their union carries the loss.

use crate::bitboard::Bitboard;

/// How many refutations are kept apart. Any more are merged.
const LISTED: usize = 12;

/// The refutations of one position, and the region that they leave.
#[derive(Clone, Copy)]
pub struct MustPlay<const W: usize> {
    /// The cells in every refutation.
    region: Bitboard<W>,
    listed: [Bitboard<W>; LISTED],
    len: u8,
    /// The intersection and the union of the refutations that no longer fit in the list.
    merged_region: Bitboard<W>,
    merged_union: Bitboard<W>,
}

/// Some of a position's refutations, taken together.
pub struct Confinement<const W: usize> {
    /// The cells in any of them.
    pub union: Bitboard<W>,
    /// The cells in all of them, where the mover may still play.
    pub region: Bitboard<W>,
}

impl<const W: usize> MustPlay<W> {
    pub fn new(empty: Bitboard<W>) -> Self {
        Self {
            region: empty,
            listed: [Bitboard::EMPTY; LISTED],
            len: 0,
            merged_region: empty,
            merged_union: Bitboard::EMPTY,
        }
    }

    pub fn region(&self) -> Bitboard<W> {
        self.region
    }

    pub fn add(&mut self, refutation: Bitboard<W>) {
        if usize::from(self.len) == LISTED {
            self.drop_needless(self.region);
        }
        if usize::from(self.len) == LISTED {
            self.len -= 1;
            self.merged_region &= self.listed[LISTED - 1];
            self.merged_union |= self.listed[LISTED - 1];
        }
        self.region &= refutation;
        self.listed[usize::from(self.len)] = refutation;
        self.len += 1;
    }

    /// Drops refutations, largest first, while the cells in all the others stay within `allowed`.
    fn drop_needless(&mut self, allowed: Bitboard<W>) {
        let mut len = usize::from(self.len);
        self.listed[..len].sort_by_key(|refutation| refutation.len());
        for i in (0..len).rev() {
            let others = (0..len)
                .filter(|&j| j != i)
                .fold(self.merged_region, |common, j| common & self.listed[j]);
            if others.within(allowed) {
                self.listed.copy_within(i + 1..len, i);
                len -= 1;
            }
        }
        self.len = len as u8;
    }

    /// Picks enough refutations to confine the mover to `allowed`.
    pub fn confine(mut self, allowed: Bitboard<W>) -> Confinement<W> {
        self.drop_needless(allowed);
        let mut union = self.merged_union;
        let mut region = self.merged_region;
        for &refutation in &self.listed[..usize::from(self.len)] {
            union |= refutation;
            region &= refutation;
        }
        Confinement { union, region }
    }
}
