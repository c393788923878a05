//! What the network is told about a move. Everything is relative to the mover, and nothing depends
//! on the board's size.

use super::{
    board::{Board, Position},
    cell_set::Cell,
    circuit::Circuit,
    connections::Connections,
};
use crate::{bitboard::Bitboard, rules::WHITE};

const PER_COLOUR: usize = 22;
const OF_POSITION: usize = 8;
pub const FEATURES: usize = 2 * PER_COLOUR + OF_POSITION;

pub type Features = [f32; FEATURES];

// The kinds of point, as indexes into the counts of a `Role`.
const SIDE: usize = 0;
const GROUP: usize = 1;
const EMPTY_CELL: usize = 2;

/// How one colour's connections involve one point.
#[derive(Clone, Copy, Default)]
struct Role {
    /// Full connections to sides, to groups and to empty cells.
    fulls: [f32; 3],
    /// Sides and groups to which there are only semis.
    semis: [f32; 2],
    /// Full connections between groups and sides that a hostile stone here would put at risk.
    probes: f32,
    /// Those that it would not, although a carrier includes it.
    nudges: f32,
    /// Groups and sides that would lose all their semis to a hostile stone here.
    cuts: f32,
}

/// One colour's view of a position.
#[derive(Default)]
pub struct View<const W: usize> {
    pub connections: Connections<W>,
    pub circuit: Circuit<W>,
    roles: Vec<Role>,
}

impl<const W: usize> View<W> {
    /// Solves the circuit and counts the roles, once the connections have been searched.
    pub fn measure(&mut self, board: &Board<W>, empty: Bitboard<W>) {
        self.circuit
            .solve(&self.connections, empty, board.cells + 2);
        let roles = &mut self.roles;
        roles.clear();
        roles.resize(board.cells + 2, Role::default());
        for link in self.connections.links() {
            let kinds = link.ends.map(|end| {
                if empty.holds(end) {
                    EMPTY_CELL
                } else if usize::from(end) < board.cells {
                    GROUP
                } else {
                    SIDE
                }
            });
            let fulls = link.fulls.list();
            for (end, far) in link.ends.into_iter().zip([kinds[1], kinds[0]]) {
                let role = &mut roles[usize::from(end)];
                if !fulls.is_empty() {
                    role.fulls[far] += 1.0;
                } else if far != EMPTY_CELL {
                    role.semis[far] += 1.0;
                }
            }
            if kinds.contains(&EMPTY_CELL) {
                continue;
            }
            if let Some(smallest) = fulls.first() {
                let weak = fulls
                    .iter()
                    .fold(*smallest, |weak, &carrier| weak & carrier);
                for cell in weak.members() {
                    roles[usize::from(cell)].probes += 1.0;
                }
                for cell in (*smallest - weak).members() {
                    roles[usize::from(cell)].nudges += 1.0;
                }
            } else {
                for cell in (link.common & empty).members() {
                    roles[usize::from(cell)].cuts += 1.0;
                }
            }
        }
    }

    /// This colour's half of the features of a move. Their order is that of the network's weights.
    fn describe(
        &self,
        cell: Cell,
        ring: &[Bitboard<W>; 6],
        side_distance: usize,
    ) -> [f32; PER_COLOUR] {
        let point = usize::from(cell);
        let role = self.roles[point];
        let gains = self.connections.gains[point];
        let flow = self.circuit.flows[point];
        let share = flow.through / self.circuit.total;
        let few = |count: f32| count / (count + 2.0) * 2.0;
        let [a, b, c, d, e, f] = ring.map(|stones| f32::from(stones.holds(cell)));
        [
            2.0 * share,
            share.sqrt(),
            (flow.at_risk / self.circuit.total).sqrt(),
            2.0 * (flow.volts - 0.5).abs(),
            role.fulls[SIDE],
            few(role.fulls[GROUP]),
            role.fulls[EMPTY_CELL] / 16.0,
            role.semis[SIDE],
            few(role.semis[GROUP]),
            few(role.probes),
            few(role.nudges),
            few(role.cuts),
            few(gains.captured.len() as f32),
            few(gains.dead.len() as f32),
            f32::from(side_distance == 0),
            f32::from(side_distance == 1),
            a,
            b,
            c,
            d,
            e,
            f,
        ]
    }
}

/// The features of each of `moves`, lowest cell first, from the mover's and the opponent's measured
/// views.
pub fn describe<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    views: &[View<W>; 2],
    moves: Bitboard<W>,
    out: &mut Vec<Features>,
) {
    let colours = [at.mover, !at.mover];
    // Swapping rows with columns swaps the colours' parts, and reverses the order of the
    // directions.
    let rings = colours.map(|colour| {
        let mut ring = board.ring(at.stones(colour), colour);
        if at.mover == WHITE {
            ring.reverse();
        }
        ring
    });
    let threats = &views[1].connections.threats;
    let keys: Bitboard<W> = threats.iter().filter_map(|threat| threat.key).collect();
    let [own, other] = [0, 1].map(|i| views[i].circuit.total.ln());
    let sizes = [moves, board.empty(at)].map(|cells| (cells.len() as f32).ln() - 2.5);
    let smallest = threats
        .iter()
        .map(|threat| threat.carrier.len())
        .min()
        .unwrap_or(0) as f32
        / 16.0;
    let threat_count = (threats.len() as f32).sqrt() / 2.0;
    out.clear();
    for cell in moves.members() {
        let mut features = [0.0; FEATURES];
        for i in 0..2 {
            let part = views[i].describe(cell, &rings[i], board.side_distance(cell, colours[i]));
            features[i * PER_COLOUR..][..PER_COLOUR].copy_from_slice(&part);
        }
        let is_key = f32::from(keys.holds(cell));
        let rest = [
            own - 1.0,
            other - 1.0,
            2.0 * (own - other),
            sizes[0],
            sizes[1],
            smallest,
            threat_count,
            is_key,
        ];
        features[2 * PER_COLOUR..].copy_from_slice(&rest);
        out.push(features);
    }
}
