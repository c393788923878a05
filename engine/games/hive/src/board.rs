//! Where the pieces are, and what a move does to them. A board has no history.

use foregone_core::rules::Side;
use serde::{Deserialize, Serialize};

use super::pieces::{BLACK, Bug, PIECES, Piece, Pieces, WHITE};

/// A cell of the endless grid: 256 times its row, plus its column, wrapping round. Each row starts
/// half a cell further right than the one above. A hive is at most 28 cells across, so it never
/// meets itself, however far it wanders.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cell(u16);

/// Columns and rows to each neighbour, clockwise from the one on the right.
pub const DIRECTIONS: [[i32; 2]; 6] = [[1, 0], [0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1]];

impl Cell {
    pub const ORIGIN: Cell = Cell(0);

    /// The cell so many columns to the right and rows down.
    #[inline(always)]
    pub fn plus(self, [columns, rows]: [i32; 2]) -> Cell {
        Cell(self.0.wrapping_add((256 * rows + columns) as u16))
    }

    /// The columns and rows from a cell that is less than 128 away.
    #[inline(always)]
    pub fn minus(self, other: Cell) -> [i32; 2] {
        self.past(other.plus([-128, -128]))
            .map(|distance| distance as i32 - 128)
    }

    /// The same, from a cell that is neither right of this one nor below it.
    #[inline(always)]
    pub fn past(self, corner: Cell) -> [usize; 2] {
        self.0.wrapping_sub(corner.0).to_le_bytes().map(usize::from)
    }

    pub fn neighbours(self) -> [Cell; 6] {
        DIRECTIONS.map(|direction| self.plus(direction))
    }

    #[inline(always)]
    pub fn touches(self, other: Cell) -> bool {
        let apart = (self.0.wrapping_sub(other.0) as i16).unsigned_abs();
        (apart == 1) | (apart == 255) | (apart == 256)
    }
}

/// Placing a piece, moving one, or passing.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// The piece that is placed or moved, or `None` for a pass.
    pub(super) piece: Option<Piece>,
    pub(super) to: Cell,
    /// The piece by which the cell was named, if the move was typed. It is written back in the same
    /// way.
    pub(super) beside: Option<Piece>,
}

impl Move {
    pub(super) const PASS: Move = Move {
        piece: None,
        to: Cell::ORIGIN,
        beside: None,
    };

    #[inline(always)]
    pub(super) fn new(piece: Piece, to: Cell) -> Move {
        Move {
            piece: Some(piece),
            to,
            beside: None,
        }
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Move) -> bool {
        (self.piece, self.to) == (other.piece, other.to)
    }
}

/// One hive, the hands, and the turn. Like pieces come into play in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Board {
    cells: [Cell; PIECES],
    /// 0 in the hand, 1 on the ground, and more on top of the hive.
    levels: [u8; PIECES],
    /// The pieces of this game.
    pub set: Pieces,
    pub placed: Pieces,
    /// The pieces on top of another.
    pub raised: Pieces,
    /// The pieces under another.
    pub covered: Pieces,
    /// The piece that was just moved, if any: for this turn it cannot move, throw or be thrown.
    pub resting: Pieces,
    /// [`BLACK_TO_MOVE`] and [`QUEEN_FIRST`]. Checkpoints store boards, and have one byte for both.
    flags: u8,
}

const BLACK_TO_MOVE: u8 = 1;
/// The rule that the queen may be a player's first piece.
const QUEEN_FIRST: u8 = 2;

impl Board {
    pub fn empty(set: Pieces, queen_first: bool) -> Board {
        Board {
            cells: [Cell::ORIGIN; PIECES],
            levels: [0; PIECES],
            set,
            placed: Pieces::NONE,
            raised: Pieces::NONE,
            covered: Pieces::NONE,
            resting: Pieces::NONE,
            flags: if queen_first { QUEEN_FIRST } else { 0 },
        }
    }

    /// The start of the same game.
    pub fn cleared(&self) -> Board {
        Board::empty(self.set, self.allows_queen_first())
    }

    #[inline(always)]
    pub fn allows_queen_first(&self) -> bool {
        self.flags & QUEEN_FIRST != 0
    }

    #[inline(always)]
    pub fn mover(&self) -> Side {
        if self.flags & BLACK_TO_MOVE == 0 {
            WHITE
        } else {
            BLACK
        }
    }

    /// The same pieces with this side to move, and none of them resting.
    #[inline(always)]
    pub fn with_mover(&self, side: Side) -> Board {
        let mover = if side == BLACK { BLACK_TO_MOVE } else { 0 };
        Board {
            flags: self.flags & !BLACK_TO_MOVE | mover,
            resting: Pieces::NONE,
            ..*self
        }
    }

    #[inline(always)]
    pub fn cell(&self, piece: Piece) -> Cell {
        self.cells[piece.index()]
    }

    #[inline(always)]
    pub fn level(&self, piece: Piece) -> u8 {
        self.levels[piece.index()]
    }

    /// The pieces that a side has yet to place.
    #[inline(always)]
    pub fn hand(&self, side: Side) -> Pieces {
        (self.set - self.placed) & Pieces::of(side)
    }

    /// One piece for each occupied cell: the highest.
    #[inline(always)]
    pub fn tops(&self) -> Pieces {
        self.placed - self.covered
    }

    #[inline]
    pub fn top(&self, cell: Cell) -> Option<Piece> {
        self.tops().find(|&piece| self.cell(piece) == cell)
    }

    /// The one of `among` that is on this cell at this level.
    #[inline(always)]
    pub fn piece_at(&self, mut among: Pieces, cell: Cell, level: u8) -> Option<Piece> {
        among.find(|&piece| self.cell(piece) == cell && self.level(piece) == level)
    }

    /// Whether either side's pillbug is in play.
    #[inline(always)]
    pub fn has_pillbug(&self) -> bool {
        !(self.placed & Bug::Pillbug.pieces()).is_empty()
    }

    /// The pieces on a cell, from the ground up.
    pub fn stack(&self, cell: Cell) -> Vec<Piece> {
        let mut stack: Vec<_> = self
            .placed
            .filter(|&piece| self.cell(piece) == cell)
            .collect();
        stack.sort_by_key(|&piece| self.level(piece));
        stack
    }

    /// The top left corner of the least box that holds the hive, and the box's columns and rows.
    #[inline(always)]
    pub fn bounds(&self) -> (Cell, [usize; 2]) {
        let Some(any) = self.placed.first() else {
            return (Cell::ORIGIN, [0, 0]);
        };
        // Distances from a point far above and to the left are never negative.
        let far = self.cell(any).plus([-128, -128]);
        let mut low = [128; 2];
        let mut high = [128; 2];
        for piece in self.tops() {
            let [column, row] = self.cell(piece).past(far);
            low = [low[0].min(column), low[1].min(row)];
            high = [high[0].max(column), high[1].max(row)];
        }
        let corner = far.plus(low.map(|least| least as i32));
        (corner, [high[0] - low[0] + 1, high[1] - low[1] + 1])
    }

    /// How many of the cells round a side's queen are occupied: 0 while it is in the hand.
    #[inline]
    pub fn queen_neighbours(&self, side: Side) -> u8 {
        let queen = Piece::queen(side);
        if !self.placed.has(queen) {
            return 0;
        }
        let centre = self.cell(queen);
        // This runs at every node of a search. It has no branch, so that it can be vectorised.
        self.cells
            .iter()
            .zip(self.levels)
            .map(|(cell, level)| u8::from(cell.touches(centre) & (level == 1)))
            .sum()
    }

    /// For each side, whether its queen is surrounded.
    #[inline]
    pub fn surrounded(&self) -> [bool; 2] {
        [
            self.queen_neighbours(WHITE) == 6,
            self.queen_neighbours(BLACK) == 6,
        ]
    }

    /// Puts a piece that is on no other onto a cell, over the piece `under`.
    #[inline(always)]
    pub fn put(&mut self, piece: Piece, cell: Cell, under: Option<Piece>) {
        self.cells[piece.index()] = cell;
        self.levels[piece.index()] = under.map_or(1, |under| self.level(under) + 1);
        self.placed = self.placed | Pieces::only(piece);
        if let Some(under) = under {
            self.raised = self.raised | Pieces::only(piece);
            self.covered = self.covered | Pieces::only(under);
        }
    }

    /// The board after a legal move.
    #[inline(always)]
    pub fn after(&self, mv: Move) -> Board {
        let mut next = self.with_mover(!self.mover());
        let Some(piece) = mv.piece else { return next };
        if self.raised.has(piece) {
            let under = self.piece_at(self.covered, self.cell(piece), self.level(piece) - 1);
            next.covered = self.covered - under.map_or(Pieces::NONE, Pieces::only);
            next.raised = self.raised - Pieces::only(piece);
        }
        let under = if (Pieces::CLIMBERS & self.placed).has(piece) {
            self.top(mv.to)
        } else {
            None
        };
        next.put(piece, mv.to, under);
        next.resting = Pieces::only(piece);
        next
    }

    /// A quick test that is true wherever the resting piece takes a move away, and in some other
    /// cases too. Only a pillbug's power can make a resting piece matter.
    #[inline]
    pub fn rest_may_matter(&self) -> bool {
        let Some(piece) = self.resting.first() else {
            return false;
        };
        if !self.has_pillbug() {
            return false;
        }
        let mut throwers = self.tops() & Pieces::THROWERS & Pieces::of(self.mover());
        piece.side() == self.mover()
            || throwers.any(|thrower| self.cell(thrower).touches(self.cell(piece)))
    }

    /// The same board, with a piece resting only if that takes a move away.
    #[inline]
    pub fn without_idle_rest(&self) -> Board {
        let free = self.with_mover(self.mover());
        if self.rest_may_matter() && self.count_choices() != free.count_choices() {
            *self
        } else {
            free
        }
    }

    /// The same hive with each cell moved, and with like pieces numbered in the order of their
    /// cells and levels.
    pub fn rearranged(&self, moved: impl Fn(Cell) -> Cell) -> Board {
        let mut order: arrayvec::ArrayVec<_, PIECES> = self.placed.collect();
        order.sort_unstable_by_key(|&piece| (moved(self.cell(piece)), self.level(piece)));
        let mut board = self.cleared().with_mover(self.mover());
        let mut last = None;
        for old in order {
            let new = (Pieces::of_kind(old.kind()) - board.placed)
                .first()
                .unwrap_or(old);
            let under = last.filter(|_| self.raised.has(old));
            board.put(new, moved(self.cell(old)), under);
            if self.resting.has(old) {
                board.resting = Pieces::only(new);
            }
            last = Some(new);
        }
        board
    }

    /// The same hive as a set-up gives it: against the origin, and numbered in reading order.
    pub fn normalised(&self) -> Board {
        let (corner, _) = self.bounds();
        self.rearranged(|cell| Cell::ORIGIN.plus(cell.minus(corner)))
    }

    /// A canonical form for the rule of repetition. Two boards have the same one exactly if they
    /// are the same position: like pieces on the same cells, the same player to move, and the same
    /// legal moves.
    pub fn identity(&self) -> Board {
        self.without_idle_rest().rearranged(|cell| cell)
    }

    /// Whether the identities are equal. Cheap tests come first, and reject most pairs.
    #[inline]
    pub fn is_same(&self, other: &Board) -> bool {
        let sum = |board: &Board| {
            board
                .cells
                .iter()
                .fold(0u16, |sum, cell| sum.wrapping_add(cell.0))
        };
        (self.mover(), self.placed) == (other.mover(), other.placed)
            && sum(self) == sum(other)
            && self.identity() == other.identity()
    }
}
