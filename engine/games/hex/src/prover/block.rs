//! Thirty-two sets of cells side by side, and the questions that H-search asks of all of them at
//! once.

use std::array::from_fn;

use crate::bitboard::Bitboard;

/// The number of sets in a block.
pub const SLOTS: usize = 32;
/// The first slots, which [`Lanes::head_avoiding`] reads.
pub const HEAD: Slots = 0xff;

/// Some of a block's slots, with a bit for each.
pub type Slots = u32;

/// The sets are stored word by word, so that one vector holds the same word of several.
#[derive(Clone)]
#[repr(align(64))]
pub struct Block<const W: usize>(pub [[u64; SLOTS]; W]);

impl<const W: usize> Block<W> {
    pub const EMPTY: Self = Self([[0; SLOTS]; W]);

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Bitboard<W> {
        Bitboard(from_fn(|word| self.0[word][slot % SLOTS]))
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, cells: Bitboard<W>) {
        for word in 0..W {
            self.0[word][slot % SLOTS] = cells.0[word];
        }
    }
}

/// The indices of the set bits, lowest first.
#[inline(always)]
pub fn each(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    Bitboard([bits.into()]).members().map(usize::from)
}

/// A way to compute with blocks. Every way gives the same answers as these plain loops.
pub trait Lanes: Copy {
    /// Runs `work`, compiled for this way's instructions as far as it is inlined.
    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// The slots of `among` that have none of `cells`.
    #[inline(always)]
    fn avoiding<const W: usize>(self, block: &Block<W>, among: Slots, cells: Bitboard<W>) -> Slots {
        each(among).fold(0, |found, slot| {
            found | Slots::from(!block.get(slot).meets(cells)) << slot
        })
    }

    /// As [`Lanes::avoiding`], for the slots in [`HEAD`] alone.
    #[inline(always)]
    fn head_avoiding<const W: usize>(
        self,
        block: &Block<W>,
        among: Slots,
        cells: Bitboard<W>,
    ) -> Slots {
        self.avoiding(block, among & HEAD, cells)
    }

    /// The slots of `among` that have all of `cells`.
    #[inline(always)]
    fn holding<const W: usize>(self, block: &Block<W>, among: Slots, cells: Bitboard<W>) -> Slots {
        each(among).fold(0, |found, slot| {
            found | Slots::from(cells.within(block.get(slot))) << slot
        })
    }

    /// The cells that are in every slot of `among`.
    #[inline(always)]
    fn common<const W: usize>(self, block: &Block<W>, among: Slots) -> Bitboard<W> {
        each(among).fold(Bitboard::ALL, |common, slot| common & block.get(slot))
    }
}

/// The way that every processor has.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Lanes for Portable {}
