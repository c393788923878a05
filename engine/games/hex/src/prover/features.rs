//! What the network is told about a move. Everything is relative to the mover, the board is turned
//! so that the move is in its first half, and nothing depends on the board's size.

use std::array::from_fn;

use foregone_core::rules::Side;

use super::{
    block::each,
    board::{Board, Position},
    cell_set::Cell,
    circuit::Circuit,
    connections::{Connections, SIDES},
    lessons::Recalled,
    link::Link,
};
use crate::{bitboard::Bitboard, rules::WHITE};

const PER_COLOUR: usize = 40;
const OF_PLACE: usize = 12;
const OF_POSITION: usize = 20;
pub const FEATURES: usize = 2 * PER_COLOUR + OF_PLACE + OF_POSITION;

pub type Features = [f32; FEATURES];

/// How the connections between one colour's anchors depend on one cell.
#[derive(Clone, Copy, Default)]
struct Role {
    /// Full connections that a hostile stone here would put at risk: those to a side, and the rest.
    probes: [f32; 2],
    /// Those that it would not, although a carrier includes it.
    nudges: f32,
    /// Links that would lose all their semis to a hostile stone here.
    cuts: f32,
}

/// One colour's view of a position.
#[derive(Default)]
pub struct View<const W: usize> {
    pub connections: Connections<W>,
    pub circuit: Circuit<W>,
    pub recalled: Recalled<W>,
    roles: Vec<Role>,
}

/// Brings a count into the range from 0 to 2.
#[inline(always)]
fn few(count: f32) -> f32 {
    count / (count + 2.0) * 2.0
}

#[inline(always)]
fn few_cells<const W: usize>(cells: Bitboard<W>) -> f32 {
    few(cells.len() as f32)
}

/// Whether a link is full, and how safely; or else whether it has semis, and how nearly full it is.
#[inline(always)]
fn describe_link<const W: usize>(link: &Link<W>) -> [f32; 4] {
    let is_full = f32::from(link.fulls() != 0);
    let is_semi = f32::from(link.semis() != 0) * (1.0 - is_full);
    [
        is_full,
        is_full * 4.0 / (4 + link.weak.len()) as f32,
        is_semi,
        is_semi * 3.0 / (2 + link.common.len()) as f32,
    ]
}

impl<const W: usize> View<W> {
    /// Solves the circuit and counts the roles, once the connections have been searched.
    #[inline(always)]
    pub fn measure(&mut self, board: &Board<W>, empty: Bitboard<W>) {
        let connections = &self.connections;
        self.circuit.solve(connections, empty, board.cells);
        let roles = &mut self.roles;
        roles.clear();
        roles.resize(board.cells, Role::default());
        for anchor in 0..connections.anchors() {
            for (point, link) in connections
                .links(anchor)
                .iter()
                .enumerate()
                .skip(board.cells)
            {
                if let Some(slot) = each(link.fulls()).next() {
                    for cell in link.weak.members() {
                        roles[usize::from(cell)].probes[usize::from(anchor >= SIDES)] += 1.0;
                    }
                    let carrier = connections.carriers(anchor, point).get(slot);
                    for cell in (carrier - link.weak).members() {
                        roles[usize::from(cell)].nudges += 1.0;
                    }
                } else if link.semis() != 0 {
                    for cell in link.common.members() {
                        roles[usize::from(cell)].cuts += 1.0;
                    }
                }
            }
        }
    }

    /// This colour's part of the features of a move, apart from the stones around it.
    #[inline(always)]
    fn describe(&self, neighbours: Bitboard<W>, cell: Cell, is_turned: bool, out: &mut [f32]) {
        let point = usize::from(cell);
        let connections = &self.connections;
        let mut sides = [[0.0; 4]; SIDES];
        let mut group_fulls = 0.0;
        let mut group_semis = 0.0;
        let mut group_touches = 0.0;
        for anchor in 0..connections.anchors() {
            let link = &connections.links(anchor)[point];
            if anchor < SIDES {
                sides[anchor ^ usize::from(is_turned)] = describe_link(link);
            } else {
                group_fulls += f32::from(link.fulls() != 0);
                group_semis += f32::from((link.fulls() == 0) & (link.semis() != 0));
                group_touches += f32::from(connections.liberties[anchor].holds(cell));
            }
        }
        let mut nearby = 0.0;
        for neighbour in neighbours.members() {
            nearby += self.circuit.flow(neighbour.into()).through;
        }
        let role = self.roles[point];
        let gains = connections.gains[point];
        let hint = self.recalled.hints[point];
        let flow = self.circuit.flow(point);
        let scale = 1.0 / self.circuit.total;
        let share = flow.through * scale;
        out[..8].copy_from_slice(sides.as_flattened());
        out[8..].copy_from_slice(&[
            2.0 * share,
            share.sqrt(),
            (flow.at_risk * scale).sqrt(),
            (flow.volts - 0.5) * if is_turned { -2.0 } else { 2.0 },
            0.5 * nearby * scale,
            few(group_fulls),
            few(group_semis),
            few(group_touches),
            connections.steps.touching[point].len() as f32 / 8.0,
            connections.steps.bridged[point].len() as f32 / 8.0,
            few(role.probes[0]),
            few(role.probes[1]),
            few(role.nudges),
            few(role.cuts),
            few_cells(gains.captured),
            few_cells(gains.dead),
            hint.best_key,
            few(hint.keys),
            few(hint.missing),
            hint.carried / (self.recalled.misses[0] + 0.5),
        ]);
    }

    /// This colour's part of the features of the position.
    #[inline(always)]
    fn summarise(&self, empty: Bitboard<W>) -> [f32; 7] {
        let connections = &self.connections;
        let [near, far] = from_fn(|side| {
            let has_sides = connections.anchors() > 0;
            let reached = if has_sides {
                connections.reached(side).len()
            } else {
                0
            };
            2.0 * reached as f32 / empty.len() as f32
        });
        let [one, two, three] = self.recalled.misses.map(few);
        [
            self.circuit.total.ln() - 1.0,
            near.min(far),
            near.max(far),
            few((connections.liberties.len() - SIDES) as f32),
            one,
            two,
            three,
        ]
    }
}

/// The cells that have a stone of `colour` next to them, and then a bridge away, in each direction
/// as the mover sees it.
#[inline(always)]
fn surroundings<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    colour: Side,
) -> [[Bitboard<W>; 6]; 2] {
    let mut ring = board.ring(at.stones(colour), colour);
    let mut bridges: [_; 6] = from_fn(|d| board.beside(ring[(d + 1) % 6])[d]);
    // Swapping rows with columns swaps the colours' parts, and reverses the order of the
    // directions.
    if at.mover == WHITE {
        ring.reverse();
        bridges[..5].reverse();
    }
    [ring, bridges]
}

/// The features of each of `moves`, lowest cell first, from the mover's and the opponent's measured
/// views. The mover's other `open` moves are dominated.
#[inline(always)]
pub fn describe<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    views: &[View<W>; 2],
    [moves, open]: [Bitboard<W>; 2],
    out: &mut Vec<Features>,
) {
    let empty = board.empty(at);
    let stones = [
        surroundings(board, at, at.mover),
        surroundings(board, at, !at.mover),
    ];
    let threats = views[1]
        .connections
        .threats
        .iter()
        .chain(&views[1].recalled.threats);
    let keys: Bitboard<W> = threats.clone().filter_map(|threat| threat.key).collect();
    let smallest = threats.map(|threat| threat.carrier.len()).min();
    let own = views[0].summarise(empty);
    let other = views[1].summarise(empty);
    let mut common = [0.0; FEATURES];
    let of_position = &mut common[FEATURES - OF_POSITION..];
    of_position[..7].copy_from_slice(&own);
    of_position[7..14].copy_from_slice(&other);
    of_position[14..].copy_from_slice(&[
        2.0 * (own[0] - other[0]),
        (moves.len() as f32).ln() - 2.0,
        2.0 * ((empty.len() as f32).ln() - 3.6),
        f32::from(smallest.is_some()),
        smallest.unwrap_or(0) as f32 / 16.0,
        few_cells(keys),
    ]);
    out.clear();
    out.resize(moves.len(), common);
    for (features, cell) in out.iter_mut().zip(moves.members()) {
        let mut along = board.side_distances(cell, at.mover);
        let mut across = board.side_distances(cell, !at.mover);
        let is_turned = (along[0], across[0]) > (along[1], across[1]);
        if is_turned {
            along.reverse();
            across.reverse();
        }
        let neighbours = board.neighbours[usize::from(cell)];
        for (i, part) in features.chunks_exact_mut(PER_COLOUR).enumerate() {
            let (around, rest) = part.split_at_mut(12);
            for (six, sets) in around.chunks_exact_mut(6).zip(&stones[i]) {
                for d in 0..3 {
                    let shift = 3 * usize::from(is_turned);
                    six[d + shift] = f32::from(sets[d].holds(cell));
                    six[d + 3 - shift] = f32::from(sets[d + 3].holds(cell));
                }
            }
            views[i].describe(neighbours & empty, cell, is_turned, rest);
        }
        let of_place = &mut features[2 * PER_COLOUR..][..OF_PLACE];
        for (three, distance) in of_place
            .chunks_exact_mut(3)
            .zip([along[0], across[0], across[1]])
        {
            for (line, feature) in three.iter_mut().enumerate() {
                *feature = f32::from(line == distance);
            }
        }
        of_place[9..].copy_from_slice(&[
            f32::from(keys.holds(cell)),
            few_cells(views[0].connections.gains[usize::from(cell)].all() & open),
            few_cells(neighbours & open),
        ]);
    }
}
