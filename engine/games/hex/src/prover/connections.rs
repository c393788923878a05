//! Virtual connections of one colour, by Anshelevich's H-search.
//!
//! The *anchors* are the colour's two sides, with the stones joined to them, and its other groups.
//! The *points* are the anchors and the empty cells. A connection between points is a strategy that
//! joins them using only the empty cells of its carrier, given that its ends are the colour's. As
//! Henderson and Hayward showed, it may then count on what those ends capture.
//!
//! Connections grow outwards from the anchors, by the [`Steps`] between empty cells. Small carriers
//! are combined first and the lists are bounded, so some connections are missed; none is false.

use foregone_core::rules::Side;

use super::{
    block::{Block, Lanes, each},
    board::{Board, Position},
    cell_set::Cell,
    inferior::Gains,
    link::{Combinations, Link},
    steps::{Jumps, Steps},
    vectors::with_lanes,
};
use crate::bitboard::Bitboard;

/// An empty cell, or the number of cells plus the number of an anchor.
type Point = usize;

/// The sides are the first anchors.
pub const SIDES: usize = 2;
/// A set of anchors is one word. Any more groups only make the cells around them touch.
const MOST_ANCHORS: usize = 64;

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

impl Goal {
    /// Only carriers below this size are combined. The mover seldom has a threat, since the last
    /// move had to stop those known, so that search is the shorter one. The network was fitted with
    /// these bounds.
    fn carrier_bound(self) -> usize {
        match self {
            Self::Threat => 16,
            Self::Win => 48,
        }
    }
}

/// A full connection that waits for the AND rule.
#[derive(Clone, Copy)]
struct Waiting<const W: usize> {
    carrier: Bitboard<W>,
    point: u16,
    anchor: u8,
    slot: u8,
}

/// Full connections by the size of their carriers.
#[derive(Default)]
struct Queue<const W: usize> {
    by_size: Vec<Vec<Waiting<W>>>,
    /// A bit for each size that has any.
    sizes: u64,
}

impl<const W: usize> Queue<W> {
    #[inline(always)]
    fn push(&mut self, anchor: usize, point: Point, slot: usize, carrier: Bitboard<W>) {
        let size = carrier.len();
        if let Some(list) = self.by_size.get_mut(size) {
            self.sizes |= 1 << size;
            list.push(Waiting {
                carrier,
                point: point as u16,
                anchor: anchor as u8,
                slot: slot as u8,
            });
        }
    }
}

/// What is known of one anchor's links.
#[derive(Clone, Copy, Default)]
struct Anchor<const W: usize> {
    /// The cells with a full connection that the AND rule has taken up.
    reached: Bitboard<W>,
    /// The cells and the later anchors whose links wait for the OR rule.
    ripe_cells: Bitboard<W>,
    ripe_anchors: u64,
}

/// The connections of the last position searched. It keeps its memory from one to the next.
#[derive(Default)]
pub struct Connections<const W: usize> {
    /// The threats found. Each narrowed the cells common to those before it.
    pub threats: Vec<Threat<W>>,
    /// For each point, what a stone there would gain. An anchor gains nothing.
    pub gains: Vec<Gains<W>>,
    pub steps: Steps<W>,
    /// The empty cells around each side and group.
    pub liberties: Vec<Bitboard<W>>,
    /// The cells that are in every threat.
    common: Bitboard<W>,
    cells: usize,
    points: usize,
    anchors: Vec<Anchor<W>>,
    /// A row for each anchor, and in it a link to each point. Two anchors share the first's link.
    links: Vec<Link<W>>,
    carriers: Vec<Block<W>>,
    /// For each point, the anchors with a full connection that the AND rule has taken up.
    anchored: Vec<u64>,
    queue: Queue<W>,
    combinations: Combinations<W>,
}

impl<const W: usize> Connections<W> {
    /// The memory that a search needs on a board of so many cells, with so many anchors.
    fn bytes(cells: usize, anchors: usize) -> usize {
        // Most links have no full connection, so two places in the queue for each is ample.
        let link = size_of::<Link<W>>() + size_of::<Block<W>>() + 2 * size_of::<Waiting<W>>();
        cells * size_of::<Jumps<W>>() + anchors * (cells + anchors) * link
    }

    /// Searches a position in which `colour` has not yet joined its sides. Returns whether it
    /// reached `goal`.
    pub fn search(&mut self, board: &Board<W>, at: &Position<W>, colour: Side, goal: Goal) -> bool {
        board.gains_by_cell(at, colour, &mut self.gains);
        with_lanes!(board.vectors, |lanes| {
            self.start(board, at, colour, goal);
            self.grow(lanes, goal)
        })
    }

    /// The number of anchors, which is 0 if there was no memory for the sides.
    pub fn anchors(&self) -> usize {
        self.anchors.len()
    }

    /// An anchor's links to each cell, and then to each anchor.
    #[inline(always)]
    pub fn links(&self, anchor: usize) -> &[Link<W>] {
        &self.links[anchor * self.points..][..self.points]
    }

    /// The cells that an anchor has a full connection to.
    #[inline(always)]
    pub fn reached(&self, anchor: usize) -> Bitboard<W> {
        self.anchors[anchor].reached
    }

    /// The carriers of one of those links.
    #[inline(always)]
    pub fn carriers(&self, anchor: usize, point: Point) -> &Block<W> {
        &self.carriers[anchor * self.points + point]
    }

    /// Finds the anchors and the steps, and connects each anchor to the cells around it.
    #[inline(always)]
    fn start(&mut self, board: &Board<W>, at: &Position<W>, colour: Side, goal: Goal) {
        let empty = board.empty(at);
        let mut stones = at.stones(colour);
        self.liberties.clear();
        for side in board.sides[colour] {
            let group = board.flood(side, stones);
            stones -= group;
            self.liberties.push((side | board.around(group)) & empty);
        }
        while !stones.is_empty() {
            let group = board.flood(stones.lowest(), stones);
            stones -= group;
            self.liberties.push(board.around(group) & empty);
        }
        self.steps
            .find_touching(board, empty, &self.liberties[SIDES..]);
        let anchors = (SIDES..=self.liberties.len().min(MOST_ANCHORS))
            .rfind(|&anchors| Self::bytes(board.cells, anchors) <= board.connection_bytes())
            .filter(|_| board.switches.connections)
            .unwrap_or(0);
        if anchors > 0 {
            self.steps.find_jumps(
                empty,
                &self.gains,
                goal == Goal::Win && board.switches.detours,
            );
        }
        self.threats.clear();
        self.common = empty;
        self.cells = board.cells;
        self.points = board.cells + anchors;
        self.gains.resize(self.points, Gains::NONE);
        self.anchors.clear();
        self.anchors.resize(anchors, Anchor::default());
        self.anchored.clear();
        self.anchored.resize(self.points, 0);
        self.links.clear();
        self.links.resize(anchors * self.points, Link::NONE);
        if let Some(more) = self.links.len().checked_sub(self.carriers.len()) {
            self.carriers.reserve_exact(more);
            self.carriers.resize(self.links.len(), Block::EMPTY);
        }
        self.queue.sizes = 0;
        self.queue
            .by_size
            .resize_with(goal.carrier_bound(), Vec::new);
        for list in &mut self.queue.by_size {
            list.clear();
        }
        for anchor in 0..anchors {
            for cell in self.liberties[anchor].members().map(usize::from) {
                let index = anchor * self.points + cell;
                self.links[index].touch(&mut self.carriers[index]);
                self.queue.push(anchor, cell, 0, Bitboard::EMPTY);
            }
        }
    }

    /// Applies the AND rule to the smallest carriers and then the OR rule, for as long as they find
    /// more.
    #[inline(always)]
    fn grow(&mut self, lanes: impl Lanes, goal: Goal) -> bool {
        while let Some(size) = each(self.queue.sizes).next() {
            while let Some(new) = self.queue.by_size[size].pop() {
                let anchor = usize::from(new.anchor);
                let point = usize::from(new.point);
                let index = anchor * self.points + point;
                if self.links[index].take_up(&self.carriers[index], new.slot.into(), new.carrier) {
                    self.extend(lanes, anchor, point, new.carrier);
                }
            }
            self.queue.sizes &= !(1 << size);
            if !self.threats.is_empty() && (goal == Goal::Threat || self.common.is_empty()) {
                return true;
            }
            self.combine(lanes);
        }
        false
    }

    /// The AND rule, on a new full connection and those before it.
    ///
    /// Theorem: two full connections from a middle point, whose carriers avoid each other and each
    /// other's ends, join those ends: fully if the middle is a group, and else by first playing
    /// there. The carriers may share cells that the three points gain, which are as good as stones,
    /// if all those gains join the carrier.
    #[inline(always)]
    fn extend(&mut self, lanes: impl Lanes, anchor: usize, point: Point, carrier: Bitboard<W>) {
        if point < self.cells {
            self.step_from(lanes, anchor, point, carrier);
            self.meet_at(lanes, anchor, point, carrier);
            self.anchors[anchor].reached |= Bitboard::of(point as Cell);
        } else {
            self.anchored[self.cells + anchor] |= 1 << (point - self.cells);
        }
        self.anchored[point] |= 1 << anchor;
        let mut ends = [self.cells + anchor, point];
        for _ in 0..if point < self.cells { 1 } else { 2 } {
            if ends[0] >= self.cells + SIDES {
                self.pass_through(lanes, ends[0] - self.cells, ends[1], carrier);
            }
            ends.reverse();
        }
    }

    /// The AND rule from an anchor, through an empty cell, to other empty cells.
    #[inline(always)]
    fn step_from(&mut self, lanes: impl Lanes, anchor: usize, middle: Point, carrier: Bitboard<W>) {
        let row = anchor * self.points;
        let links = &mut self.links[row..][..self.cells];
        let carriers = &mut self.carriers[row..][..self.cells];
        let gains = &self.gains[..self.cells];
        let keyed = carrier | Bitboard::of(middle as Cell);
        let mut ripe = Bitboard::EMPTY;
        for end in (self.steps.touching[middle] - carrier - self.liberties[anchor]).members() {
            let link = &mut links[usize::from(end)];
            if link.add_semi(lanes, &mut carriers[usize::from(end)], keyed) {
                ripe |=
                    Bitboard::of(end).only_if(link.common.within(gains[usize::from(end)].all()));
            }
        }
        let jumps = &self.steps.jumps[middle];
        for slot in each(lanes.avoiding(&jumps.needs, jumps.slots(), carrier)) {
            let end = jumps.ends[slot];
            let gain = gains[usize::from(end)];
            let mut semi = keyed | jumps.carriers[slot];
            let shared = carrier & jumps.carriers[slot];
            if !shared.is_empty() {
                semi = Gains::secure(&[gains[middle], gain], shared, semi) - Bitboard::of(end);
            }
            let link = &mut links[usize::from(end)];
            if link.add_semi(lanes, &mut carriers[usize::from(end)], semi) {
                ripe |= Bitboard::of(end).only_if(link.common.within(gain.all()));
            }
        }
        self.anchors[anchor].ripe_cells |= ripe;
    }

    /// The AND rule from an anchor, through an empty cell, to other anchors.
    #[inline(always)]
    fn meet_at(&mut self, lanes: impl Lanes, anchor: usize, middle: Point, carrier: Bitboard<W>) {
        let gain = self.gains[middle];
        let keyed = carrier | Bitboard::of(middle as Cell);
        for other in each(self.anchored[middle] & !(1 << anchor)) {
            let old = other * self.points + middle;
            let settled = self.links[old].settled_fulls();
            let first = anchor.min(other);
            let second = anchor.max(other);
            for slot in
                each(lanes.head_avoiding(&self.carriers[old], settled, carrier - gain.all()))
            {
                let theirs = self.carriers[old].get(slot);
                let semi = keyed | theirs | gain.captured.only_if(theirs.meets(carrier));
                if second < SIDES {
                    self.add_threat(Some(middle as Cell), semi);
                    continue;
                }
                let index = first * self.points + self.cells + second;
                let link = &mut self.links[index];
                if link.add_semi(lanes, &mut self.carriers[index], semi) {
                    self.anchors[first].ripe_anchors |= u64::from(link.common.is_empty()) << second;
                }
            }
        }
    }

    /// The AND rule from a point, through a group, to the group's other anchors. If the point is an
    /// anchor, it goes to the group's cells too.
    #[inline(always)]
    fn pass_through(&mut self, lanes: impl Lanes, group: usize, from: Point, carrier: Bitboard<W>) {
        let first_anchor = self.cells;
        let anchors = each(self.anchored[first_anchor + group]).map(|anchor| first_anchor + anchor);
        let cells = (self.anchors[group].reached - carrier).only_if(from >= first_anchor);
        for to in anchors.chain(cells.members().map(usize::from)) {
            if to == from {
                continue;
            }
            let (anchor, point) = self.ends(from, to);
            let gain = self.gains[point];
            let (old_anchor, old_point) = self.ends(self.cells + group, to);
            let old = old_anchor * self.points + old_point;
            let end = Bitboard::of(from as Cell).only_if(from < self.cells);
            let settled = self.links[old].settled_fulls();
            for slot in each(lanes.head_avoiding(
                &self.carriers[old],
                settled,
                (carrier - gain.all()) | end,
            )) {
                let theirs = self.carriers[old].get(slot);
                let full = carrier | theirs | gain.captured.only_if(theirs.meets(carrier));
                let index = anchor * self.points + point;
                if (anchor, point) == (0, self.cells + 1) {
                    self.add_threat(None, full);
                } else if let Some(slot) =
                    self.links[index].add_full(lanes, &mut self.carriers[index], full)
                {
                    self.queue.push(anchor, point, slot, full);
                }
            }
        }
    }

    /// The row and the column of the link between two points, of which one at least is an anchor.
    #[inline(always)]
    fn ends(&self, a: Point, b: Point) -> (usize, Point) {
        let low = a.min(b);
        let high = a.max(b);
        if low < self.cells {
            (high - self.cells, low)
        } else {
            (low - self.cells, high)
        }
    }

    /// Applies the OR rule to the links that wait for it.
    #[inline(always)]
    fn combine(&mut self, lanes: impl Lanes) {
        for anchor in 0..self.anchors.len() {
            let cells = std::mem::take(&mut self.anchors[anchor].ripe_cells);
            let anchors = std::mem::take(&mut self.anchors[anchor].ripe_anchors);
            let anchors = each(anchors).map(|other| self.cells + other);
            for point in cells.members().map(usize::from).chain(anchors) {
                let index = anchor * self.points + point;
                let gain = self.gains[point];
                self.links[index].combine(
                    lanes,
                    &mut self.carriers[index],
                    gain.all(),
                    gain.captured,
                    &mut self.combinations,
                    #[inline(always)]
                    |slot, carrier| self.queue.push(anchor, point, slot, carrier),
                );
            }
        }
    }

    #[inline(always)]
    fn add_threat(&mut self, key: Option<Cell>, carrier: Bitboard<W>) {
        if key.is_none() {
            let is_better =
                |old: &Threat<W>| old.key.is_none() && old.carrier.len() <= carrier.len();
            if self.threats.first().is_some_and(is_better) {
                return;
            }
            self.threats.clear();
            self.common = Bitboard::EMPTY;
        } else if !self.threats.is_empty() && self.common.within(carrier) {
            return;
        }
        self.common &= carrier;
        self.threats.push(Threat { key, carrier });
    }
}
