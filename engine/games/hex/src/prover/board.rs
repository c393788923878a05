//! The board's geometry, and positions on it.

use foregone_core::rules::Side;

use super::{cell_set::Cell, switches::Switches, vectors::Vectors};
use crate::{
    bitboard::Bitboard,
    rules::{self, BLACK, Hex, WHITE},
};

/// Any stones, with either side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<const W: usize> {
    pub stones: [Bitboard<W>; 2],
    pub mover: Side,
}

impl<const W: usize> Position<W> {
    /// The empty board, with Black to move.
    #[cfg(any(test, feature = "training"))]
    pub const START: Self = Self {
        stones: [Bitboard::EMPTY; 2],
        mover: BLACK,
    };

    /// A position of the game, whose cells must fit in `W` words.
    pub fn of<const V: usize>(at: &rules::Position<V>) -> Self {
        Self {
            stones: at.stones.map(Bitboard::resized),
            mover: at.mover(),
        }
    }

    /// The same position, as the game holds it.
    pub fn in_game<const V: usize>(&self) -> rules::Position<V> {
        rules::Position::new(self.stones.map(Bitboard::resized), self.mover)
    }

    /// One colour's stones.
    pub fn stones(&self, colour: Side) -> Bitboard<W> {
        self.stones[colour]
    }

    /// With empty `cells` given to `colour`, and the same mover.
    pub fn with(mut self, colour: Side, cells: Bitboard<W>) -> Self {
        self.stones[colour] |= cells;
        self
    }

    /// After a move on an empty cell.
    pub fn after(self, cell: Cell) -> Self {
        Self {
            mover: !self.mover,
            ..self.with(self.mover, Bitboard::of(cell))
        }
    }
}

/// A rectangle of at most `64 * W` cells.
#[derive(Clone, Debug)]
pub struct Board<const W: usize> {
    columns: u32,
    pub cells: usize,
    all: Bitboard<W>,
    /// The two edges of the board that each colour must join.
    pub sides: [[Bitboard<W>; 2]; 2],
    /// The cells next to each cell.
    pub neighbours: Vec<Bitboard<W>>,
    /// The vector instructions to use, if any.
    pub vectors: Option<Vectors>,
    pub switches: Switches,
    /// The memory that one thread's connections and lessons may take. Past it, fewer are kept.
    pub scratch_bytes: usize,
}

impl<const W: usize> Board<W> {
    /// The geometry of a game's board, whose cells must fit in `W` words.
    pub fn of<const V: usize>(hex: &Hex<V>) -> Self {
        let sides = Side::BOTH.map(|side| hex.edges(side).map(Bitboard::resized));
        let all = hex.empty_cells(&hex.empty_board()).resized();
        let mut board = Self {
            columns: hex.columns() as u32,
            cells: hex.cells(),
            all,
            sides,
            neighbours: Vec::new(),
            vectors: Vectors::detect(),
            switches: Switches::DEFAULT,
            scratch_bytes: usize::MAX,
        };
        board.neighbours = all
            .members()
            .map(|cell| board.around(Bitboard::of(cell)))
            .collect();
        board
    }

    /// The part of a thread's memory for one colour's connections.
    pub fn connection_bytes(&self) -> usize {
        self.scratch_bytes / 8 * 3
    }

    /// The part for both colours' lessons.
    pub fn lesson_bytes(&self) -> usize {
        self.scratch_bytes / 4
    }

    /// The cells without a stone.
    pub fn empty(&self, at: &Position<W>) -> Bitboard<W> {
        self.all - at.stones[BLACK] - at.stones[WHITE]
    }

    /// The colour whose sides are joined.
    pub fn winner(&self, at: &Position<W>) -> Option<Side> {
        Side::BOTH.into_iter().find(|&colour| {
            let [near, far] = self.sides[colour];
            self.flood(near, at.stones(colour)).meets(far)
        })
    }

    /// For each direction, the cells whose neighbour that way is in `set`. The directions go round
    /// the cell from the north, so `d` and `d + 3` are opposite.
    #[inline(always)]
    pub fn beside(&self, set: Bitboard<W>) -> [Bitboard<W>; 6] {
        let [west, east] = self.sides[WHITE];
        let to_east = set - west;
        let to_west = set - east;
        let row = self.columns as usize;
        let north = (set << row) & self.all;
        let north_east = (to_east << (row - 1)) & self.all;
        [
            north,
            north_east,
            to_east >> 1,
            set >> row,
            to_west >> (row - 1),
            to_west << 1,
        ]
    }

    /// As [`Board::beside`] for a colour's stones, counting its sides as rows of stones just off
    /// the board. The spot off an obtuse corner counts for both colours: the winner is the same
    /// whichever has it.
    #[inline(always)]
    pub fn ring(&self, stones: Bitboard<W>, colour: Side) -> [Bitboard<W>; 6] {
        let [near, far] = self.sides[colour];
        let [n, ne, e, s, sw, w] = self.beside(stones);
        match colour {
            BLACK => [n | near, ne | near, e, s | far, sw | far, w],
            WHITE => [n, ne | far, e | far, s, sw | near, w | near],
        }
    }

    /// The cells next to any of `set`.
    #[inline(always)]
    pub fn around(&self, set: Bitboard<W>) -> Bitboard<W> {
        self.beside(set)
            .into_iter()
            .fold(Bitboard::EMPTY, |all, some| all | some)
    }

    /// The components of `region` that meet `seeds`.
    pub fn flood(&self, seeds: Bitboard<W>, region: Bitboard<W>) -> Bitboard<W> {
        let mut reached = seeds & region;
        loop {
            let next = reached | self.around(reached) & region;
            if next == reached {
                return reached;
            }
            reached = next;
        }
    }

    /// How many rows or columns lie between `cell` and each of `colour`'s sides.
    pub fn side_distances(&self, cell: Cell, colour: Side) -> [usize; 2] {
        let cell = u32::from(cell);
        let columns = self.columns;
        let (line, lines) = match colour {
            BLACK => (cell / columns, self.cells as u32 / columns),
            WHITE => (cell % columns, columns),
        };
        [line as usize, (lines - 1 - line) as usize]
    }

    /// The position turned half round, which keeps each colour's sides.
    pub fn turned(&self, at: &Position<W>) -> Position<W> {
        Position {
            stones: at.stones.map(|stones| stones.reversed(self.cells)),
            mover: at.mover,
        }
    }
}
