//! A hive on bitboards: which pieces hold it together, and where each can go.

use super::{
    bits::Bits,
    board::{Board, Cell},
    pieces::{Bug, Piece, Pieces},
};

/// A board laid on a grid with an empty margin all round.
pub struct Frame<'a, const W: usize> {
    board: &'a Board,
    corner: Cell,
    pub occupied: Bits<W>,
    /// The cells with a piece of the mover's on top.
    pub own: Bits<W>,
    /// The cells with more than one piece.
    stacks: Bits<W>,
}

/// For each direction, the cells from which a piece on the ground can slide that way.
pub struct Slides<const W: usize>([Bits<W>; 6]);

impl<const W: usize> Slides<W> {
    /// Of the two cells beside the way, just one must be occupied: two are a gate, and none loses touch with the hive.
    #[inline(always)]
    pub fn among(others: Bits<W>) -> Self {
        let seen = others.sightings();
        Slides(std::array::from_fn(|way| {
            (seen[(way + 5) % 6] ^ seen[(way + 1) % 6]) - seen[way]
        }))
    }

    #[inline(always)]
    pub fn from(&self, cells: Bits<W>) -> Bits<W> {
        let go = |way: usize| (cells & self.0[way]).stepped(way);
        go(0) | go(1) | go(2) | go(3) | go(4) | go(5)
    }

    /// Three slides, to no cell twice.
    #[inline(always)]
    fn spider(&self, start: Bits<W>) -> Bits<W> {
        let mut ends = Bits::EMPTY;
        self.from(start).each(|first| {
            let first = Bits::only(first);
            ends = ends | (self.from(self.from(first) - start) - first);
        });
        ends - start
    }
}

impl<'a, const W: usize> Frame<'a, W> {
    /// The most columns or rows of a hive that fits.
    pub const ROOM: usize = Bits::<W>::SIDE - 2;

    /// `corner` is that of the hive's bounds.
    #[inline(always)]
    pub fn new(board: &'a Board, corner: Cell) -> Self {
        let [occupied, own, stacks] = [Bits::EMPTY; 3];
        let frame = Frame {
            board,
            corner: corner.plus([-1, -1]),
            occupied,
            own,
            stacks,
        };
        let own = frame.cells(board.tops() & Pieces::of(board.mover()));
        let occupied = own | frame.cells(board.tops() - Pieces::of(board.mover()));
        Frame {
            occupied,
            own,
            stacks: frame.cells(board.raised),
            ..frame
        }
    }

    #[inline(always)]
    pub fn bit(&self, piece: Piece) -> usize {
        let [column, row] = self.board.cell(piece).past(self.corner);
        row * Bits::<W>::SIDE + column
    }

    #[inline(always)]
    pub fn cell(&self, bit: usize) -> Cell {
        self.corner.plus([
            (bit % Bits::<W>::SIDE) as i32,
            (bit / Bits::<W>::SIDE) as i32,
        ])
    }

    #[inline(always)]
    pub fn cells(&self, pieces: Pieces) -> Bits<W> {
        pieces.fold(Bits::EMPTY, |cells, piece| {
            cells | Bits::only(self.bit(piece))
        })
    }

    /// Where the mover may place a piece: beside its own and away from the other side's, but for its first.
    #[inline(always)]
    pub fn entries(&self, is_first: bool) -> Bits<W> {
        match is_first {
            true if self.occupied.is_empty() => Bits::only(Bits::<W>::SIDE + 1),
            true => self.occupied.around() - self.occupied,
            false => self.own.around() - (self.occupied - self.own).around() - self.occupied,
        }
    }

    /// The articulation points of the hive among the `asked` cells, and perhaps others.
    ///
    /// A cell whose neighbours form one arc is never one. With more arcs it is, unless they meet again round a hole.
    /// Euler's formula counts the holes, so only a hive that has one is searched.
    #[inline(always)]
    pub fn joints(&self, asked: Bits<W>) -> Bits<W> {
        let (hive, seen) = (self.occupied, self.occupied.sightings());
        let (mut one, mut two) = (Bits::EMPTY, Bits::EMPTY);
        for way in 0..6 {
            let arc_starts = seen[way] - seen[(way + 5) % 6];
            (one, two) = (one | arc_starts, two | one & arc_starts);
        }
        // Cells less edges plus triangles, each counted at its first cell in reading order, is one less the holes.
        let (ends, forks) = (
            hive - (seen[0] | seen[1] | seen[2]),
            (hive & seen[0] & seen[2]) - seen[1],
        );
        if ends.len() == forks.len() + 1 {
            two & hive
        } else {
            self.joints_by_flood(two & hive & asked)
        }
    }

    fn joints_by_flood(&self, suspects: Bits<W>) -> Bits<W> {
        let mut joints = Bits::EMPTY;
        suspects.each(|bit| {
            let rest = self.occupied - Bits::only(bit);
            let (neighbours, mut seed) = (Bits::only(bit).around() & rest, 0);
            neighbours.each(|neighbour| seed = neighbour);
            if !(neighbours - Bits::only(seed).flood(|cells| cells.around() & rest)).is_empty() {
                joints = joints | Bits::only(bit);
            }
        });
        joints
    }

    fn height(&self, bit: usize) -> u8 {
        match self.stacks.has(bit) {
            true => self
                .board
                .top(self.cell(bit))
                .map_or(0, |top| self.board.level(top)),
            false => self.occupied.has(bit).into(),
        }
    }

    /// The neighbours that a piece with `floor` others under it is not kept from by a gate of two stacks, both higher
    /// than where it starts and where it lands. It says nothing of gates on the ground.
    #[inline(always)]
    fn climbs(&self, bit: usize, floor: impl Fn() -> u8) -> Bits<W> {
        let mut open = Bits::only(bit).around();
        let near = open & self.stacks;
        if !near.is_empty() && near.len() > 1 {
            let beside = |way: usize| bit.wrapping_add_signed(Bits::<W>::STEPS[way % 6]);
            for way in 0..6 {
                let gate = self
                    .height(beside(way + 5))
                    .min(self.height(beside(way + 1)));
                if gate > floor().max(self.height(beside(way))).max(1) {
                    open = open - Bits::only(beside(way));
                }
            }
        }
        open
    }

    #[inline(always)]
    fn jumps(&self, bit: usize) -> Bits<W> {
        let mut ends = Bits::EMPTY;
        for step in Bits::<W>::STEPS {
            let mut end = bit.wrapping_add_signed(step);
            if self.occupied.has(end) {
                while self.occupied.has(end) {
                    end = end.wrapping_add_signed(step);
                }
                ends = ends | Bits::only(end);
            }
        }
        ends
    }

    /// Up, across and down.
    fn ladybug(&self, bit: usize) -> Bits<W> {
        let (others, mut across, mut ends) =
            (self.occupied - Bits::only(bit), Bits::EMPTY, Bits::EMPTY);
        (self.climbs(bit, || 0) & others)
            .each(|up| across = across | self.climbs(up, || self.height(up)));
        (across & others).each(|top| ends = ends | self.climbs(top, || self.height(top)));
        ends - self.occupied
    }

    /// The pieces as which a piece on the ground moves: itself, or for a mosquito those that it touches.
    #[inline(always)]
    fn models(&self, piece: Piece) -> Pieces {
        if piece.bug() != Bug::Mosquito {
            return Pieces::only(piece);
        }
        let touched = self
            .board
            .tops()
            .filter(|&other| self.board.cell(other).touches(self.board.cell(piece)));
        touched.fold(Pieces::NONE, |models, other| models | Pieces::only(other))
    }

    /// Where an uncovered piece could go by its own power, were it free to leave.
    #[inline(always)]
    pub fn reach(&self, piece: Piece) -> Bits<W> {
        let bit = self.bit(piece);
        if self.board.raised.has(piece) {
            return self.climbs(bit, || self.board.level(piece) - 1);
        }
        let (models, start, mut ends) = (self.models(piece), Bits::only(bit), Bits::EMPTY);
        let is = |bug: Bug| !(models & bug.pieces()).is_empty();
        let steps = is(Bug::Queen) | is(Bug::Beetle) | is(Bug::Pillbug);
        if steps | is(Bug::Ant) | is(Bug::Spider) {
            let slides = Slides::among(self.occupied - start);
            if is(Bug::Ant) {
                ends = start.flood(|cells| slides.from(cells)) - start;
            } else {
                ends = if steps { slides.from(start) } else { ends };
                ends = if is(Bug::Spider) {
                    ends | slides.spider(start)
                } else {
                    ends
                };
            }
        }
        ends = if is(Bug::Beetle) {
            ends | self.climbs(bit, || 0) & self.occupied
        } else {
            ends
        };
        ends = if is(Bug::Grasshopper) {
            ends | self.jumps(bit)
        } else {
            ends
        };
        if is(Bug::Ladybug) {
            ends | self.ladybug(bit)
        } else {
            ends
        }
    }

    /// The cells from which an uncovered piece could lift another, were that free to leave, and those where it could
    /// set it down.
    #[inline(always)]
    pub fn throws(&self, piece: Piece) -> [Bits<W>; 2] {
        if self.board.raised.has(piece) || (self.models(piece) & Bug::Pillbug.pieces()).is_empty() {
            return [Bits::EMPTY; 2];
        }
        let open = self.climbs(self.bit(piece), || 1);
        [(open & self.occupied) - self.stacks, open - self.occupied]
    }
}
