//! The rules of a positional game on up to 128 cells.

use std::sync::Arc;

use arrayvec::ArrayVec;
use foregone_core::{
    kit::{
        game_file::{Contents, Vertices},
        squares::Squares,
        subsets::{lowest, members},
    },
    rules::{Game, Side, Step, Value},
};

/// The side that starts. In a Maker-Breaker game it is Maker.
pub const BLACK: Side = Side::First;
pub const WHITE: Side = Side::Second;

/// What the cells are called, and how they are laid out.
pub enum Cells {
    Grid(Squares),
    Named(Box<NamedCells>),
}

/// The cells of a game that comes from a file.
pub struct NamedCells {
    pub vertices: Vertices,
    /// The digest of the file.
    pub contents: Contents,
}

/// A hypergraph.
pub struct Board {
    pub cells: Cells,
    /// The winning sets, each with a bit for each cell.
    pub sets: Vec<u128>,
}

/// A board, and the variant that is played on it.
#[derive(Clone)]
pub struct Positional {
    pub name: Arc<str>,
    pub board: Arc<Board>,
    /// The number of cells.
    pub size: usize,
    /// Maker-Breaker: White has no sets, and wins if the board fills up.
    pub breaker: bool,
    /// Every win is a loss.
    pub misere: bool,
}

/// A colouring, in which at most one side has a whole set, and the side to move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub stones: [u128; 2],
    pub mover: Side,
}

impl Position {
    pub const EMPTY: Position = Position {
        stones: [0; 2],
        mover: BLACK,
    };

    #[inline]
    pub fn filled(&self) -> u128 {
        self.stones[BLACK] | self.stones[WHITE]
    }

    pub fn owner(&self, cell: usize) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.stones[side] >> cell & 1 == 1)
    }
}

impl Positional {
    pub fn new(name: String, board: Arc<Board>, breaker: bool, misere: bool) -> Positional {
        let size = match &board.cells {
            Cells::Grid(squares) => squares.count(),
            Cells::Named(named) => named.vertices.0.len(),
        };
        Positional {
            name: name.into(),
            board,
            size,
            breaker,
            misere,
        }
    }

    /// The sets that end the game when this side holds one.
    #[inline]
    pub fn sets(&self, side: Side) -> &[u128] {
        if self.breaker && side == WHITE {
            &[]
        } else {
            &self.board.sets
        }
    }

    /// Those of its sets that a side holds.
    #[inline]
    pub fn whole_sets(&self, at: &Position, side: Side) -> impl Iterator<Item = u128> {
        let others = !at.stones[side];
        self.sets(side)
            .iter()
            .copied()
            .filter(move |set| set & others == 0)
    }

    #[inline]
    pub fn holds_a_set(&self, at: &Position, side: Side) -> bool {
        self.whole_sets(at, side).next().is_some()
    }

    /// What `side` lacks of each set in which the other has no stone.
    #[inline]
    pub fn open_sets(&self, at: &Position, side: Side) -> impl Iterator<Item = u128> {
        let own = at.stones[side];
        let others = at.stones[!side];
        self.sets(side)
            .iter()
            .filter(move |&set| set & others == 0)
            .map(move |set| set & !own)
    }

    #[inline]
    pub fn empty_cells(&self, at: &Position) -> u128 {
        lowest(self.size) & !at.filled()
    }

    /// The side that wins when `side` gets what it plays for: a set, or as Breaker a full board.
    #[inline]
    pub fn winner(&self, side: Side) -> Side {
        if self.misere { !side } else { side }
    }

    /// The value for `mover` if so many empty cells are filled and nobody completes a set.
    #[inline]
    pub fn value_when_filled(&self, mover: Side, empty: usize) -> Value {
        let margin = if !self.breaker {
            0
        } else if self.winner(WHITE) == mover {
            1
        } else {
            -1
        };
        Value::after(margin, empty as u32)
    }

    /// Whether play from `base` reaches a colouring of alternate play. Any whole sets must all have
    /// come with the last stone.
    pub fn reaches(&self, base: &Position, at: &Position) -> bool {
        let mut last_stones = !base.filled();
        for set in self.whole_sets(at, !at.mover) {
            last_stones &= set;
        }
        at == base || (last_stones != 0 && !self.holds_a_set(at, at.mover))
    }

    /// What each symmetry of a grid makes of a position's stones. Some may be alike.
    #[inline]
    pub fn images(&self, at: &Position) -> ArrayVec<[u128; 2], 8> {
        let mut images = ArrayVec::from_iter([at.stones]);
        let Cells::Grid(squares) = self.board.cells else {
            return images;
        };
        if squares.rows == squares.columns {
            images.push(at.stones.map(|stones| transposed(stones, squares.rows)));
        }
        for place in 0..images.len() {
            let [black, white] = images[place].map(|stones| squares.images(stones));
            images.extend(black.into_iter().zip(white).map(<[u128; 2]>::from));
        }
        images
    }
}

/// Some cells of a square board, with rows and columns exchanged.
#[inline]
fn transposed(cells: u128, side: usize) -> u128 {
    members(cells)
        .map(|cell| 1 << (cell % side * side + cell / side))
        .sum()
}

impl Game for Positional {
    type Position = Position;
    type Move = u8;

    fn start(&self) -> Option<Position> {
        Some(Position::EMPTY)
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        for side in Side::BOTH {
            if self.holds_a_set(at, side) {
                let margin = if self.winner(side) == at.mover { 1 } else { -1 };
                return Some(Value::after(margin, 0));
            }
        }
        (self.empty_cells(at) == 0).then(|| self.value_when_filled(at.mover, 0))
    }

    #[inline]
    fn moves(&self, at: &Position, mut each: impl FnMut(u8)) {
        for cell in members(self.empty_cells(at)) {
            each(cell as u8);
        }
    }

    #[inline]
    fn play(&self, at: &Position, cell: u8) -> Step<Position> {
        let mut stones = at.stones;
        stones[at.mover] |= 1 << cell;
        Step::turn(Position {
            stones,
            mover: !at.mover,
        })
    }

    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let mut images = self.images(at);
        images.sort_unstable();
        for alike in images.chunk_by(|a, b| a == b) {
            if alike[0] != at.stones {
                each(Position {
                    stones: alike[0],
                    ..*at
                });
            }
        }
    }
}
