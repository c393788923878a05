//! A hive on bitboards: which pieces hold it together, and where each can go.

use super::{
    bitboard::Bitboard,
    board::{Board, Cell},
    pieces::{Bug, Piece, Pieces},
};

/// A board laid on a grid with an empty margin all round.
pub struct Frame<'a, const W: usize> {
    board: &'a Board,
    corner: Cell,
    pub occupied: Bitboard<W>,
    /// The cells with a piece of the mover's on top.
    pub own: Bitboard<W>,
    /// The cells with more than one piece.
    stacks: Bitboard<W>,
}

/// The reach of a pillbug's power to move another piece.
#[derive(Clone, Copy)]
pub struct Throws<const W: usize> {
    /// The cells from which it can lift a piece.
    pub from: Bitboard<W>,
    /// The cells on which it can set one down.
    pub to: Bitboard<W>,
}

impl<const W: usize> Throws<W> {
    pub const NONE: Self = Throws {
        from: Bitboard::EMPTY,
        to: Bitboard::EMPTY,
    };
}

/// For each direction, the cells from which a piece on the ground can slide that way.
pub struct Slides<const W: usize>([Bitboard<W>; 6]);

impl<const W: usize> Slides<W> {
    /// The slides that these other pieces allow. Exactly one of the two cells beside a step must be
    /// occupied: two form a gate, and with none the piece loses touch with the hive.
    #[inline(always)]
    pub fn among(others: Bitboard<W>) -> Self {
        let seen = others.neighbours_by_direction();
        Slides(std::array::from_fn(|way| {
            (seen[(way + 5) % 6] ^ seen[(way + 1) % 6]) - seen[way]
        }))
    }

    /// The cells one slide away from these.
    #[inline(always)]
    pub fn from(&self, cells: Bitboard<W>) -> Bitboard<W> {
        let go = |way: usize| (cells & self.0[way]).stepped(way);
        go(0) | go(1) | go(2) | go(3) | go(4) | go(5)
    }

    /// Where a spider ends: after three slides, with no cell visited twice.
    #[inline(always)]
    fn spider(&self, start: Bitboard<W>) -> Bitboard<W> {
        let mut ends = Bitboard::EMPTY;
        self.from(start).each(|first| {
            let first = Bitboard::only(first);
            ends = ends | (self.from(self.from(first) - start) - first);
        });
        ends - start
    }
}

impl<'a, const W: usize> Frame<'a, W> {
    /// The most columns or rows of a hive that fits.
    pub const ROOM: usize = Bitboard::<W>::SIDE - 2;

    /// Lays out a board. `corner` is the top left corner of the hive's bounds.
    #[inline(always)]
    pub fn new(board: &'a Board, corner: Cell) -> Self {
        let mut frame = Frame {
            board,
            corner: corner.plus([-1, -1]),
            occupied: Bitboard::EMPTY,
            own: Bitboard::EMPTY,
            stacks: Bitboard::EMPTY,
        };
        let movers = Pieces::of(board.mover());
        frame.own = frame.cells(board.tops() & movers);
        frame.occupied = frame.own | frame.cells(board.tops() - movers);
        frame.stacks = frame.cells(board.raised);
        frame
    }

    #[inline(always)]
    pub fn bit(&self, piece: Piece) -> usize {
        let [column, row] = self.board.cell(piece).past(self.corner);
        row * Bitboard::<W>::SIDE + column
    }

    #[inline(always)]
    pub fn cell(&self, bit: usize) -> Cell {
        self.corner.plus([
            (bit % Bitboard::<W>::SIDE) as i32,
            (bit / Bitboard::<W>::SIDE) as i32,
        ])
    }

    #[inline(always)]
    pub fn cells(&self, pieces: Pieces) -> Bitboard<W> {
        pieces.fold(Bitboard::EMPTY, |cells, piece| {
            cells | Bitboard::only(self.bit(piece))
        })
    }

    /// Where the mover may place a piece: beside its own pieces and away from the other side's. A
    /// side's first piece may go anywhere beside the hive.
    #[inline(always)]
    pub fn placement_cells(&self, is_first: bool) -> Bitboard<W> {
        if !is_first {
            self.own.around() - (self.occupied - self.own).around() - self.occupied
        } else if self.occupied.is_empty() {
            Bitboard::only(Bitboard::<W>::SIDE + 1)
        } else {
            self.occupied.around() - self.occupied
        }
    }

    /// The articulation points of the hive among the `asked` cells, and perhaps others.
    ///
    /// A cell whose neighbours form one arc is never one. With more arcs it is, unless they meet
    /// again round a hole. Euler's formula counts the holes, so only a hive that has one is
    /// searched.
    #[inline(always)]
    pub fn articulation_points(&self, asked: Bitboard<W>) -> Bitboard<W> {
        let hive = self.occupied;
        let seen = hive.neighbours_by_direction();
        let mut one_arc = Bitboard::EMPTY;
        let mut two_arcs = Bitboard::EMPTY;
        for way in 0..6 {
            let arc_starts = seen[way] - seen[(way + 5) % 6];
            two_arcs = two_arcs | one_arc & arc_starts;
            one_arc = one_arc | arc_starts;
        }
        // Cells - edges + triangles = 1 - holes. Counting each at its first cell in reading order,
        // an end adds one to that sum, a fork takes one away, and other cells add nothing.
        let ends = hive - (seen[0] | seen[1] | seen[2]);
        let forks = (hive & seen[0] & seen[2]) - seen[1];
        if ends.len() == forks.len() + 1 {
            two_arcs & hive
        } else {
            self.articulation_points_by_flood(two_arcs & hive & asked)
        }
    }

    /// Those of the `suspects` without which a flood fill cannot reach all their neighbours.
    fn articulation_points_by_flood(&self, suspects: Bitboard<W>) -> Bitboard<W> {
        let mut articulation_points = Bitboard::EMPTY;
        suspects.each(|bit| {
            let rest = self.occupied - Bitboard::only(bit);
            let neighbours = Bitboard::only(bit).around() & rest;
            let mut seed = 0;
            neighbours.each(|neighbour| seed = neighbour);
            let reached = Bitboard::only(seed).flood(|cells| cells.around() & rest);
            if !(neighbours - reached).is_empty() {
                articulation_points = articulation_points | Bitboard::only(bit);
            }
        });
        articulation_points
    }

    /// The number of pieces on a cell.
    fn height(&self, bit: usize) -> u8 {
        if self.stacks.has(bit) {
            let top = self.board.top(self.cell(bit));
            top.map_or(0, |top| self.board.level(top))
        } else {
            self.occupied.has(bit).into()
        }
    }

    /// The neighbours to which a piece with `floor` others under it can climb. Two stacks form a
    /// gate if both are higher than where it starts and where it lands. Gates on the ground are not
    /// considered.
    #[inline(always)]
    fn climbs(&self, bit: usize, floor: impl Fn() -> u8) -> Bitboard<W> {
        let mut open = Bitboard::only(bit).around();
        let near = open & self.stacks;
        if !near.is_empty() && near.len() > 1 {
            let beside = |way: usize| bit.wrapping_add_signed(Bitboard::<W>::STEPS[way % 6]);
            for way in 0..6 {
                let gate = self
                    .height(beside(way + 5))
                    .min(self.height(beside(way + 1)));
                if gate > floor().max(self.height(beside(way))).max(1) {
                    open = open - Bitboard::only(beside(way));
                }
            }
        }
        open
    }

    /// Where a grasshopper lands.
    #[inline(always)]
    fn jumps(&self, bit: usize) -> Bitboard<W> {
        let mut ends = Bitboard::EMPTY;
        for step in Bitboard::<W>::STEPS {
            let mut end = bit.wrapping_add_signed(step);
            if self.occupied.has(end) {
                while self.occupied.has(end) {
                    end = end.wrapping_add_signed(step);
                }
                ends = ends | Bitboard::only(end);
            }
        }
        ends
    }

    /// Where a ladybug ends: one step up, one across the top of the hive, and one down.
    fn ladybug(&self, bit: usize) -> Bitboard<W> {
        let others = self.occupied - Bitboard::only(bit);
        let first_steps = self.climbs(bit, || 0) & others;
        let mut across = Bitboard::EMPTY;
        first_steps.each(|up| across = across | self.climbs(up, || self.height(up)));
        let mut ends = Bitboard::EMPTY;
        (across & others).each(|top| ends = ends | self.climbs(top, || self.height(top)));
        ends - self.occupied
    }

    /// The pieces whose powers a piece on the ground has: itself, or for a mosquito those that it
    /// touches.
    #[inline(always)]
    fn power_sources(&self, piece: Piece) -> Pieces {
        if piece.bug() != Bug::Mosquito {
            return Pieces::only(piece);
        }
        let cell = self.board.cell(piece);
        self.board
            .tops()
            .filter(|&other| self.board.cell(other).touches(cell))
            .collect()
    }

    /// Where an uncovered piece could go by its own power, were it free to leave.
    #[inline(always)]
    pub fn reach(&self, piece: Piece) -> Bitboard<W> {
        let bit = self.bit(piece);
        if self.board.raised.has(piece) {
            return self.climbs(bit, || self.board.level(piece) - 1);
        }
        let power_sources = self.power_sources(piece);
        let start = Bitboard::only(bit);
        let mut ends = Bitboard::EMPTY;
        let is = |bug: Bug| !(power_sources & bug.pieces()).is_empty();
        let steps = is(Bug::Queen) | is(Bug::Beetle) | is(Bug::Pillbug);
        if steps | is(Bug::Ant) | is(Bug::Spider) {
            let slides = Slides::among(self.occupied - start);
            if is(Bug::Ant) {
                ends = start.flood(|cells| slides.from(cells)) - start;
            } else {
                if steps {
                    ends = slides.from(start);
                }
                if is(Bug::Spider) {
                    ends = ends | slides.spider(start);
                }
            }
        }
        if is(Bug::Beetle) {
            ends = ends | self.climbs(bit, || 0) & self.occupied;
        }
        if is(Bug::Grasshopper) {
            ends = ends | self.jumps(bit);
        }
        if is(Bug::Ladybug) {
            ends = ends | self.ladybug(bit);
        }
        ends
    }

    /// What an uncovered piece could do with a pillbug's power, if the piece thrown were free to
    /// leave.
    #[inline(always)]
    pub fn throws(&self, piece: Piece) -> Throws<W> {
        if self.board.raised.has(piece)
            || (self.power_sources(piece) & Bug::Pillbug.pieces()).is_empty()
        {
            return Throws::NONE;
        }
        let open = self.climbs(self.bit(piece), || 1);
        Throws {
            from: (open & self.occupied) - self.stacks,
            to: open - self.occupied,
        }
    }
}
