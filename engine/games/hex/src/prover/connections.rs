//! Virtual connections of one colour, by Anshelevich's H-search.
//!
//! The *points* are the empty cells, the colour's groups, and its two sides with the stones joined
//! to them. A connection between points is a strategy that joins them using only the empty cells of
//! its carrier, given that its ends are the colour's. As Henderson and Hayward showed, it may then
//! count on what those ends capture. Small carriers are combined first and the lists are bounded,
//! so some connections are missed; none is false.

use foregone_core::rules::Side;

use super::{
    board::{Board, Position},
    cell_set::Cell,
    inferior::Gains,
    link::Link,
};
use crate::bitboard::Bitboard;

/// An empty cell, a group (by its lowest stone), or a side (the two numbers past the last cell).
pub type Point = u16;

/// A full connection, seen from one end.
#[derive(Clone, Copy)]
struct Arm<const W: usize> {
    to: Point,
    size: u16,
    carrier: Bitboard<W>,
    /// The far end if it is an empty cell, which the other arm's carrier must then avoid.
    end: Bitboard<W>,
    gained: Bitboard<W>,
}

/// A way for the colour to join its sides, given the move.
#[derive(Clone, Copy)]
pub struct Threat<const W: usize> {
    /// The move to make, or `None` if any will do.
    pub key: Option<Cell>,
    pub carrier: Bitboard<W>,
}

/// How far to search.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Until there is one threat.
    Threat,
    /// Until no cell is in all the threats.
    Win,
}

/// Bounds on carriers' sizes. Connections between two empty cells are the bulk of the work, and
/// long ones seldom matter.
#[derive(Clone, Copy, Default)]
struct Bounds {
    /// Only carriers below this size are combined.
    carrier: usize,
    /// The largest carrier that may join two empty cells.
    between_cells: u16,
    /// The largest arm that may join two empty cells through a third one.
    loose_arm: u16,
}

impl Goal {
    /// Its share of a thread's memory for connections. A thread keeps one search of each kind.
    fn share(self, bytes: usize) -> usize {
        match self {
            Self::Threat => bytes / 4,
            Self::Win => bytes / 4 * 3,
        }
    }

    /// The mover seldom has a threat, since the last move had to stop those known, so that search
    /// is the cheaper one. The network was fitted with these bounds.
    fn bounds(self) -> Bounds {
        match self {
            Self::Threat => Bounds {
                carrier: 12,
                between_cells: 2,
                loose_arm: 0,
            },
            Self::Win => Bounds {
                carrier: 64,
                between_cells: 6,
                loose_arm: 2,
            },
        }
    }
}

/// The connections of the last position searched. It keeps its memory from one to the next.
#[derive(Default)]
pub struct Connections<const W: usize> {
    links: Vec<Link<W>>,
    links_used: usize,
    /// How many full connections have been found.
    fulls: usize,
    /// The threats found. Each narrowed the cells common to those before it.
    pub threats: Vec<Threat<W>>,
    /// For each point, what a stone there would gain.
    pub gains: Vec<Gains<W>>,
    /// The cells that are in every threat.
    common: Bitboard<W>,
    empty: Bitboard<W>,
    points: usize,
    /// For each pair of points, one more than its index in `links`, or 0.
    index: Vec<u32>,
    /// For each point, the connections already combined: to groups and sides, and to empty cells.
    arms: Vec<[Vec<Arm<W>>; 2]>,
    /// Connections still to combine, as link and carrier, by the carrier's size.
    queue: Vec<Vec<(u32, Bitboard<W>)>>,
    /// No carrier in `queue` is smaller than this.
    smallest: usize,
    /// Working space: the full connections that the OR rule has just made.
    found: Vec<Bitboard<W>>,
    bounds: Bounds,
    /// Working space: the arms that the AND rule can combine with a new one.
    fitting: Vec<usize>,
    /// For each point, the empty cells connected to it by an empty carrier.
    touching: Vec<Bitboard<W>>,
}

impl<const W: usize> Connections<W> {
    /// Searches a position in which `colour` has not yet joined its sides. Returns whether it
    /// reached `goal`.
    pub fn search(&mut self, board: &Board<W>, at: &Position<W>, colour: Side, goal: Goal) -> bool {
        self.reset(board, at);
        self.bounds = goal.bounds();
        board.gains_by_cell(at, colour, &mut self.gains);
        self.add_neighbours(board, at, colour);
        let most_bytes = goal.share(board.connection_bytes);
        while self.smallest < self.queue.len().min(self.bounds.carrier) && self.bytes() < most_bytes
        {
            let Some((link, carrier)) = self.queue[self.smallest].pop() else {
                self.smallest += 1;
                continue;
            };
            let link = &self.links[link as usize];
            if link.fulls.list().contains(&carrier) {
                let [a, b] = link.ends;
                let to_a = self.arm(a, carrier);
                let to_b = self.arm(b, carrier);
                self.extend(a, to_b);
                self.extend(b, to_a);
                if !self.threats.is_empty() && (goal == Goal::Threat || self.common.is_empty()) {
                    return true;
                }
            }
        }
        false
    }

    /// About the memory of the connections found. A full one has two arms and a place in the queue,
    /// and the lists that hold those may be half empty.
    fn bytes(&self) -> usize {
        self.links_used * size_of::<Link<W>>() + self.fulls * 5 * size_of::<Arm<W>>()
    }

    /// The pairs of points that have any connection.
    pub fn links(&self) -> &[Link<W>] {
        &self.links[..self.links_used]
    }

    fn reset(&mut self, board: &Board<W>, at: &Position<W>) {
        for link in &self.links[..self.links_used] {
            let [a, b] = link.ends.map(usize::from);
            self.index[a * self.points + b] = 0;
        }
        self.links_used = 0;
        self.fulls = 0;
        self.points = board.cells + 2;
        self.index.resize(self.points * self.points, 0);
        self.arms.resize_with(self.points, Default::default);
        for arms in self.arms.iter_mut().flatten() {
            arms.clear();
        }
        self.queue.resize_with(board.cells + 1, Vec::new);
        for waiting in &mut self.queue {
            waiting.clear();
        }
        self.touching.clear();
        self.touching.resize(self.points, Bitboard::EMPTY);
        self.threats.clear();
        self.empty = board.empty(at);
        self.common = self.empty;
    }

    /// Points that touch are connected with an empty carrier.
    fn add_neighbours(&mut self, board: &Board<W>, at: &Position<W>, colour: Side) {
        let mut stones = at.stones(colour);

        for (point, side) in (board.cells as Point..).zip(board.sides[colour]) {
            let group = board.flood(side, stones);
            stones -= group;
            self.add_touching(point, side | board.around(group));
        }
        while let Some(first) = stones.first() {
            let group = board.flood(Bitboard::of(first), stones);
            stones -= group;
            self.add_touching(first, board.around(group));
        }
        let mut later = self.empty;
        for cell in self.empty.members() {
            later -= Bitboard::of(cell);
            self.add_touching(cell, board.around(Bitboard::of(cell)) & later);
        }
    }

    /// Connects a point to the empty ones among `cells`, with an empty carrier.
    fn add_touching(&mut self, point: Point, cells: Bitboard<W>) {
        for cell in (cells & self.empty).members() {
            self.add_full(point, cell, Bitboard::EMPTY);
        }
    }

    fn arm(&self, to: Point, carrier: Bitboard<W>) -> Arm<W> {
        Arm {
            to,
            carrier,
            size: carrier.len() as u16,
            end: Bitboard::of(to) & self.empty,
            gained: self.gains[usize::from(to)].all(),
        }
    }

    fn is_side(&self, point: Point) -> bool {
        usize::from(point) + 2 >= self.points
    }

    /// The AND rule. Theorem: two full connections from `middle`, whose carriers avoid each other
    /// and each other's ends, join those ends: fully if `middle` is a group, and else by first
    /// playing there. The carriers may share cells that the three points gain, which are as good as
    /// stones, if all those gains join the carrier.
    fn extend(&mut self, middle: Point, new: Arm<W>) {
        if self.is_side(middle) {
            return;
        }
        let key = Bitboard::of(middle) & self.empty;
        let contested = new.carrier - new.gained - self.gains[usize::from(middle)].all();
        // Points that touch need no other connection.
        let barred = new.carrier | self.touching[usize::from(new.to)];
        let mut fitting = std::mem::take(&mut self.fitting);
        let mut arms = std::mem::take(&mut self.arms[usize::from(middle)]);
        for (kind, list) in arms.iter().enumerate() {
            let spare = if kind == 0 || new.end.is_empty() {
                u16::MAX
            } else if key.is_empty() || new.size <= self.bounds.loose_arm {
                let Some(spare) = self.bounds.between_cells.checked_sub(new.size) else {
                    continue;
                };
                spare
            } else {
                continue;
            };
            // Picking out the arms that fit without branching is faster, as the test is
            // unpredictable.
            fitting.resize(fitting.len().max(list.len()), 0);
            let mut count = 0;
            for (i, old) in list.iter().enumerate() {
                let clash = ((old.carrier & contested) - old.gained)
                    | (old.carrier & new.end)
                    | (barred & old.end);
                fitting[count] = i;
                count += usize::from(clash.is_empty() & (old.to != new.to) & (old.size <= spare));
            }
            for old in fitting[..count].iter().map(|&i| &list[i]) {
                let shared = old.carrier & new.carrier;
                let mut carrier = old.carrier | new.carrier | key;
                if !shared.is_empty() {
                    let gains =
                        [middle, new.to, old.to].map(|point| self.gains[usize::from(point)]);
                    carrier = Gains::secure(&gains, shared, carrier) - old.end - new.end;
                }
                if self.is_side(old.to) && self.is_side(new.to) {
                    self.add_threat(key.first(), carrier);
                } else if key.is_empty() {
                    self.add_full(old.to, new.to, carrier);
                } else {
                    self.add_semi(old.to, new.to, carrier);
                }
            }
        }
        let [to_stones, to_cells] = &mut arms;
        if new.end.is_empty() {
            to_stones.push(new);
        } else {
            to_cells.push(new);
        }
        self.arms[usize::from(middle)] = arms;
        self.fitting = fitting;
    }

    fn add_threat(&mut self, key: Option<Cell>, carrier: Bitboard<W>) {
        if key.is_none() {
            self.threats.clear();
            self.common = Bitboard::EMPTY;
        } else if !self.threats.is_empty() && self.common.within(carrier) {
            return;
        }
        self.common &= carrier;
        self.threats.push(Threat { key, carrier });
    }

    /// The index of the link between two points, which is made if there is none.
    #[inline(always)]
    fn link(&mut self, a: Point, b: Point) -> usize {
        let ends = [a.min(b), a.max(b)];
        let slot = &mut self.index[usize::from(ends[0]) * self.points + usize::from(ends[1])];
        if *slot == 0 {
            if self.links_used == self.links.len() {
                self.links.push(Link::UNUSED);
            }
            self.links[self.links_used].reuse(ends, ends.map(|end| self.gains[usize::from(end)]));
            self.links_used += 1;
            *slot = self.links_used as u32;
        }
        *slot as usize - 1
    }

    fn add_full(&mut self, a: Point, b: Point, carrier: Bitboard<W>) {
        let link = self.link(a, b);
        if self.links[link].add_full(carrier) {
            self.enqueue(link, carrier);
        }
    }

    #[inline(always)]
    fn add_semi(&mut self, a: Point, b: Point, carrier: Bitboard<W>) {
        let link = self.link(a, b);
        self.links[link].add_semi(carrier, &mut self.found);
        while let Some(full) = self.found.pop() {
            self.enqueue(link, full);
        }
    }

    fn enqueue(&mut self, link: usize, carrier: Bitboard<W>) {
        let size = carrier.len();
        if size == 0 {
            let [a, b] = self.links[link].ends;
            self.touching[usize::from(a)] |= Bitboard::of(b) & self.empty;
            self.touching[usize::from(b)] |= Bitboard::of(a) & self.empty;
        }
        self.fulls += 1;
        self.queue[size].push((link as u32, carrier));
        self.smallest = self.smallest.min(size);
    }
}
