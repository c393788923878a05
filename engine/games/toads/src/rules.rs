//! The rules of Toads and Frogs on two bit masks, and their keys for the sweep.

use foregone_core::{
    kit::{
        sides::stuck,
        subsets::{binomial, members},
    },
    methods::sweep::Keyed,
    rules::{Game, Step, Value},
};

/// The most squares. A key has two bits for each, and one for the mover.
pub const MOST_SQUARES: usize = 63;
pub const TOADS: usize = 0;
pub const FROGS: usize = 1;

#[derive(Clone, Copy)]
pub struct Toads {
    pub squares: usize,
    /// How many toads start at the left end, and how many frogs at the right.
    pub animals: usize,
    pub misere: bool,
}

/// A row of squares. The lowest bit is the one at the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strip {
    /// The squares of the [`TOADS`], and those of the [`FROGS`].
    pub animals: [u64; 2],
    pub squares: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub strip: Strip,
    /// [`TOADS`] or [`FROGS`].
    pub mover: usize,
}

/// A move: a step or a jump.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: u8,
    pub to: u8,
}

/// The mask of the first so many squares.
#[inline]
pub fn first(squares: usize) -> u64 {
    (1 << squares) - 1
}

impl Strip {
    #[inline]
    pub fn empty(self) -> u64 {
        first(self.squares.into()) & !(self.animals[TOADS] | self.animals[FROGS])
    }

    /// The kind of animal on a square, if there is one.
    pub fn occupant(self, square: usize) -> Option<usize> {
        self.animals.iter().position(|set| set >> square & 1 == 1)
    }

    /// The animals of one side that can move.
    #[inline]
    pub fn mobile(self, side: usize) -> u64 {
        let before = |set: u64| if side == TOADS { set >> 1 } else { set << 1 };
        let can_step = before(self.empty());
        self.animals[side] & (can_step | before(can_step & self.animals[1 - side]))
    }

    /// The one move of a mobile animal.
    #[inline]
    pub fn hop(self, from: usize, side: usize) -> Hop {
        let ahead = |square: usize| {
            if side == TOADS {
                square + 1
            } else {
                square - 1
            }
        };
        let mut to = ahead(from);
        if self.empty() >> to & 1 == 0 {
            to = ahead(to);
        }
        Hop {
            from: from as u8,
            to: to as u8,
        }
    }

    #[inline]
    pub fn hops(self, side: usize) -> impl Iterator<Item = Hop> {
        members(self.mobile(side)).map(move |from| self.hop(from, side))
    }

    #[inline]
    pub fn after(mut self, hop: Hop, side: usize) -> Strip {
        self.animals[side] ^= 1 << hop.from | 1 << hop.to;
        self
    }

    /// The strip from its other end, with the two kinds exchanged. It must have a square.
    #[inline]
    pub fn mirrored(self) -> Strip {
        let reversed = |set: u64| set.reverse_bits() >> (64 - self.squares);
        Strip {
            animals: [self.animals[FROGS], self.animals[TOADS]].map(reversed),
            ..self
        }
    }
}

impl Game for Toads {
    type Position = Position;
    type Move = Hop;

    fn start(&self) -> Option<Position> {
        let toads = first(self.animals);
        let strip = Strip {
            animals: [toads, toads << (self.squares - self.animals)],
            squares: self.squares as u8,
        };
        Some(Position {
            strip,
            mover: TOADS,
        })
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        (at.strip.mobile(at.mover) == 0).then(|| stuck(self.misere))
    }

    #[inline]
    fn moves(&self, at: &Position, mut each: impl FnMut(Hop)) {
        for hop in at.strip.hops(at.mover) {
            each(hop);
        }
    }

    #[inline]
    fn play(&self, at: &Position, hop: Hop) -> Step<Position> {
        Step::turn(Position {
            strip: at.strip.after(hop, at.mover),
            mover: 1 - at.mover,
        })
    }
}

/// ```text
/// | 1 bit: the frogs are to move | a bit for each square: a frog | a bit for each square: a toad |
/// ```
impl Keyed for Toads {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Position) -> Option<u128> {
        let [toads, frogs] = at.strip.animals.map(u128::from);
        Some(((at.mover as u128) << self.squares | frogs) << self.squares | toads)
    }

    fn position(&self, key: u128) -> Option<Position> {
        let animals = [key, key >> self.squares].map(|bits| bits as u64 & first(self.squares));
        let mover = key >> (2 * self.squares);
        let strip = Strip {
            animals,
            squares: self.squares as u8,
        };
        (mover < 2 && animals[TOADS] & animals[FROGS] == 0).then_some(Position {
            strip,
            mover: mover as usize,
        })
    }

    /// How far the animals are from their own ends, in all.
    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        let advance = |strip: Strip| members(strip.animals[TOADS]).sum::<usize>();
        (advance(at.strip) + advance(at.strip.mirrored())) as u32
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// With three empty squares or more, play reaches a large share of the ways to place the
    /// animals. The exponents are fitted to strips of 9 to 15 squares.
    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let strip = from.copied().or(self.start())?.strip;
        let [toads, frogs] = strip.animals.map(|set| set.count_ones() as usize);
        let placements =
            binomial(self.squares, toads) as f64 * binomial(self.squares - toads, frogs) as f64;
        let gaps = strip.empty().count_ones().min(3) as usize;
        Some(placements.powf([0.0, 0.3, 0.58, 0.93][gaps]))
    }
}
