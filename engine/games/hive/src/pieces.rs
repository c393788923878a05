//! The pieces, their names, and sets of them.
//!
//! ```text
//! piece  0  1  2  3  4  5  6  7  8  9  10 11 12 13 | 14 to 27
//!        Q  S1 S2 B1 B2 G1 G2 G3 A1 A2 A3 M  L  P  | the same for Black
//! ```

use std::fmt;

use Bug::*;
use foregone_core::rules::Side;
use serde::{Deserialize, Serialize};

/// In Hive, White moves first.
pub const WHITE: Side = Side::First;
pub const BLACK: Side = Side::Second;
pub const SIDES: [&str; 2] = ["white", "black"];
pub const TITLES: [&str; 2] = ["White", "Black"];
/// The number of pieces that each side has in the full game.
const PIECES_PER_SIDE: usize = 14;
pub const PIECES: usize = 2 * PIECES_PER_SIDE;

/// A kind of piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    Queen,
    Spider,
    Beetle,
    Grasshopper,
    Ant,
    Mosquito,
    Ladybug,
    Pillbug,
}

impl Bug {
    pub const ALL: [Bug; 8] = [
        Queen,
        Spider,
        Beetle,
        Grasshopper,
        Ant,
        Mosquito,
        Ladybug,
        Pillbug,
    ];
    pub const EXPANSIONS: [Bug; 3] = [Mosquito, Ladybug, Pillbug];

    pub fn letter(self) -> char {
        char::from(b"QSBGAMLP"[self as usize])
    }

    /// The bug with this initial, in either case.
    pub fn of_letter(letter: char) -> Option<Bug> {
        Bug::ALL
            .into_iter()
            .find(|bug| bug.letter().eq_ignore_ascii_case(&letter))
    }

    pub fn name(self) -> &'static str {
        [
            "queen",
            "spider",
            "beetle",
            "grasshopper",
            "ant",
            "mosquito",
            "ladybug",
            "pillbug",
        ][self as usize]
    }

    /// Its pieces of both colours.
    #[inline(always)]
    pub const fn pieces(self) -> Pieces {
        Pieces::for_both([0x1, 0x6, 0x18, 0xe0, 0x700, 0x800, 0x1000, 0x2000][self as usize])
    }
}

/// One of the 28 pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece(u8);

impl Piece {
    #[inline(always)]
    pub fn queen(side: Side) -> Piece {
        Piece((side.index() * PIECES_PER_SIDE) as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn side(self) -> Side {
        if self.index() < PIECES_PER_SIDE {
            WHITE
        } else {
            BLACK
        }
    }

    /// A number that like pieces share: 8 times the side, plus the bug.
    #[inline(always)]
    pub fn kind(self) -> usize {
        const KINDS: [u8; 32] = [
            0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8, 9, 9, 10, 10, 11, 11, 11, 12, 12, 12, 13,
            14, 15, 0, 0, 0, 0,
        ];
        KINDS[self.index() % 32].into()
    }

    #[inline(always)]
    pub fn bug(self) -> Bug {
        Bug::ALL[self.kind() % 8]
    }

    /// Reads a name such as `wA2`, in either case. With no number, it is the first of its kind.
    pub fn read(name: &str) -> Option<Piece> {
        let mut letters = name.chars();
        let side = match letters.next()? {
            'w' | 'W' => WHITE,
            'b' | 'B' => BLACK,
            _ => return None,
        };
        let mut alike = Bug::of_letter(letters.next()?)?.pieces() & Pieces::of(side);
        match letters.as_str() {
            "" | "1" => alike.next(),
            "2" => alike.nth(1),
            "3" => alike.nth(2),
            _ => None,
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let alike = Pieces::of_kind(self.kind());
        write!(f, "{}{}", &SIDES[self.side()][..1], self.bug().letter())?;
        if alike.len() > 1 {
            write!(f, "{}", 1 + alike.take_while(|other| other != self).count())
        } else {
            Ok(())
        }
    }
}

/// A set of pieces, a bit for each. As an iterator it gives them in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pieces(u32);

impl Pieces {
    pub const NONE: Pieces = Pieces(0);
    pub const ALL: Pieces = Pieces::for_both(0x3fff);
    pub const BASE: Pieces = Pieces::for_both(0x7ff);
    /// Those that can stay on top of the hive.
    pub const CLIMBERS: Pieces = Pieces(Beetle.pieces().0 | Mosquito.pieces().0);
    /// Those that may be able to throw another.
    pub const THROWERS: Pieces = Pieces(Pillbug.pieces().0 | Mosquito.pieces().0);

    const fn for_both(white: u32) -> Pieces {
        Pieces(white | white << PIECES_PER_SIDE)
    }

    #[inline(always)]
    pub fn of(side: Side) -> Pieces {
        Pieces(0x3fff << (side.index() * PIECES_PER_SIDE))
    }

    #[inline(always)]
    pub fn of_kind(kind: usize) -> Pieces {
        Bug::ALL[kind % 8].pieces() & Pieces::of(if kind < 8 { WHITE } else { BLACK })
    }

    #[inline(always)]
    pub fn only(piece: Piece) -> Pieces {
        Pieces(1 << piece.0)
    }

    #[inline(always)]
    pub fn has(self, piece: Piece) -> bool {
        self.0 >> piece.0 & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn first(mut self) -> Option<Piece> {
        self.next()
    }

    /// The lowest of each kind, where those of a kind are consecutive, as they are in a hand.
    #[inline(always)]
    pub fn first_of_each_kind(self) -> Pieces {
        const SECONDS_AND_THIRDS: u32 = Pieces::for_both(0b110_1101_0100).0;
        Pieces(self.0 & !(self.0 << 1 & SECONDS_AND_THIRDS))
    }
}

impl Iterator for Pieces {
    type Item = Piece;

    #[inline(always)]
    fn next(&mut self) -> Option<Piece> {
        let first = (self.0 != 0).then(|| Piece(self.0.trailing_zeros() as u8));
        self.0 &= self.0.wrapping_sub(1);
        first
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Pieces {}

impl FromIterator<Piece> for Pieces {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Pieces {
        pieces
            .into_iter()
            .fold(Pieces::NONE, |set, piece| set | Pieces::only(piece))
    }
}

impl std::ops::BitAnd for Pieces {
    type Output = Pieces;

    #[inline(always)]
    fn bitand(self, other: Pieces) -> Pieces {
        Pieces(self.0 & other.0)
    }
}

impl std::ops::BitOr for Pieces {
    type Output = Pieces;

    #[inline(always)]
    fn bitor(self, other: Pieces) -> Pieces {
        Pieces(self.0 | other.0)
    }
}

impl std::ops::Sub for Pieces {
    type Output = Pieces;

    #[inline(always)]
    fn sub(self, other: Pieces) -> Pieces {
        Pieces(self.0 & !other.0)
    }
}
