//! Shannon's electrical model, with a wire for each virtual connection. It orders moves and decides
//! nothing.
//!
//! A voltage is put across one colour's sides. The current through a cell says how much the cell
//! matters, and the total how well the colour stands.

use super::{
    connections::{Connections, SIDES},
    vectors::add_scaled,
};
use crate::bitboard::Bitboard;

/// Keeps the equations solvable when a point is cut off from both sides.
const LEAK: f32 = 1e-4;

/// A wire's conductance, by how many of its ends are anchors.
const CONDUCTANCES: [f32; 3] = [1.0, 2.0, 4.0];

/// The matrix's rows are cut into chunks of this many numbers, which fill two vectors.
const CHUNK: usize = 16;

type Chunk = [f32; CHUNK];

struct Wire<const W: usize> {
    /// The rows of its ends, the lower first.
    ends: [u16; 2],
    conductance: f32,
    /// The cells in every carrier: only they threaten the connection, and each adds to its
    /// resistance.
    weak: Bitboard<W>,
}

/// The state of one empty cell.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub volts: f32,
    pub through: f32,
    /// The current in the wires that a hostile stone here would threaten.
    pub at_risk: f32,
}

/// The last circuit solved. It keeps its memory from one to the next.
///
/// Each point has a row: first the empty cells in order, which keeps the matrix nearly banded, then
/// the groups, and last the sides.
#[derive(Default)]
pub struct Circuit<const W: usize> {
    pub total: f32,
    wires: Vec<Wire<W>>,
    /// Each empty cell's row.
    rows: Vec<u16>,
    /// The upper triangle of the conductances between points.
    matrix: Vec<Chunk>,
    /// By row: the inverse of the point's whole conductance, its voltage, and its current.
    resistances: Vec<f32>,
    volts: Vec<Chunk>,
    through: Vec<f32>,
    /// By row: the first row that it is wired to. Elimination adds no wire to one before that.
    earliest: Vec<usize>,
    /// Working space: where some earlier rows start, and how much of each to add to this one.
    shares: Vec<(usize, f32)>,
    /// By cell.
    at_risk: Vec<f32>,
}

impl<const W: usize> Circuit<W> {
    /// Finds the flows through the `empty` cells, on a board of so many `cells`.
    #[inline(always)]
    pub fn solve(&mut self, of: &Connections<W>, empty: Bitboard<W>, cells: usize) {
        let unknowns = empty.len() + of.anchors().saturating_sub(SIDES);
        self.lay_wires(of, empty, cells, unknowns);
        self.eliminate(unknowns);
        let volts = self.volts.as_flattened();
        self.through.clear();
        self.through.resize(unknowns + SIDES, 0.0);
        self.at_risk.clear();
        self.at_risk.resize(cells, 0.0);
        for wire in &self.wires {
            let [a, b] = wire.ends.map(usize::from);
            let current = wire.conductance * (volts[a] - volts[b]).abs();
            self.through[a] += current;
            self.through[b] += current;
            for cell in wire.weak.members() {
                self.at_risk[usize::from(cell)] += current;
            }
        }
        self.total = self.through[unknowns + 1].max(LEAK);
    }

    #[inline(always)]
    pub fn flow(&self, cell: usize) -> Flow {
        let row = usize::from(self.rows[cell]);
        Flow {
            volts: self.volts.as_flattened()[row],
            through: self.through[row],
            at_risk: self.at_risk[cell],
        }
    }

    #[inline(always)]
    fn lay_wires(
        &mut self,
        of: &Connections<W>,
        empty: Bitboard<W>,
        cells: usize,
        unknowns: usize,
    ) {
        self.rows.resize(cells, 0);
        for (row, cell) in (0..).zip(empty.members()) {
            self.rows[usize::from(cell)] = row;
        }
        let rows = &self.rows;
        let wires = &mut self.wires;
        wires.clear();
        let mut lay = |a: u16, b: u16, anchors: usize, weak: Bitboard<W>| {
            wires.push(Wire {
                ends: [a.min(b), a.max(b)],
                conductance: CONDUCTANCES[anchors] / (1 + weak.len()) as f32,
                weak,
            });
        };
        let mut later = empty;
        for cell in empty.members().map(usize::from) {
            later -= later.lowest();
            let touching = of.steps.touching[cell];
            for other in (touching & later).members().map(usize::from) {
                lay(rows[cell], rows[other], 0, Bitboard::EMPTY);
            }
            for other in (of.steps.bridged[cell] & later).members().map(usize::from) {
                let middles = touching & of.steps.touching[other];
                lay(
                    rows[cell],
                    rows[other],
                    0,
                    middles.only_if(middles.len() == 2),
                );
            }
        }
        let anchor_row = |anchor: usize| match anchor.checked_sub(SIDES) {
            Some(group) => (empty.len() + group) as u16,
            None => (unknowns + anchor) as u16,
        };
        for anchor in 0..of.anchors() {
            let links = of.links(anchor);
            for cell in of.reached(anchor).members().map(usize::from) {
                lay(rows[cell], anchor_row(anchor), 1, links[cell].weak);
            }
            for (other, link) in links[cells..].iter().enumerate() {
                if link.fulls() != 0 {
                    lay(anchor_row(anchor), anchor_row(other), 2, link.weak);
                }
            }
        }
    }

    /// Gaussian elimination, as the star-mesh transform: each point in turn is replaced by wires
    /// between its neighbours. Nothing is subtracted, so no pivoting is needed.
    #[inline(always)]
    fn eliminate(&mut self, unknowns: usize) {
        let width = (unknowns + SIDES).div_ceil(CHUNK);
        self.matrix.clear();
        self.matrix.resize(unknowns * width, [0.0; CHUNK]);
        let entries = self.matrix.as_flattened_mut();
        self.earliest.clear();
        self.earliest.extend(0..unknowns + SIDES);
        for wire in &self.wires {
            let [a, b] = wire.ends.map(usize::from);
            entries[a * width * CHUNK + b] = wire.conductance;
            self.earliest[b] = self.earliest[b].min(a);
        }
        self.resistances.clear();
        self.shares.resize(unknowns, (0, 0.0));
        for row in 0..unknowns {
            let (above, rest) = self.matrix.split_at_mut(row * width);
            // The earlier points that were wired to this one are picked out without a branch.
            let mut count = 0;
            for earlier in self.earliest[row]..row {
                let resistance = self.resistances[earlier];
                let conductance = above.as_flattened()[earlier * width * CHUNK + row];
                self.shares[count] = (earlier * width, conductance * resistance);
                count += usize::from(conductance.to_bits() != 0);
            }
            let mut sums = [0.0; CHUNK];
            for column in row / CHUNK..width {
                let mut chunk = rest[column];
                for &(start, share) in &self.shares[..count] {
                    add_scaled(&mut chunk, &above[start + column], share);
                }
                // A chunk may reach back past the diagonal.
                let diagonal = row as i32 - (column * CHUNK) as i32;
                for i in 0..CHUNK {
                    chunk[i] = if i as i32 > diagonal { chunk[i] } else { 0.0 };
                    sums[i] += chunk[i];
                }
                rest[column] = chunk;
            }
            self.resistances.push(1.0 / (sum(sums) + LEAK));
        }
        self.volts.clear();
        self.volts.resize(width, [0.0; CHUNK]);
        self.volts.as_flattened_mut()[unknowns] = 1.0;
        for row in (0..unknowns).rev() {
            let first = row / CHUNK;
            let mut sums = [0.0; CHUNK];
            for (chunk, volts) in self.matrix[row * width..][first..width]
                .iter()
                .zip(&self.volts[first..])
            {
                for i in 0..CHUNK {
                    sums[i] += chunk[i] * volts[i];
                }
            }
            self.volts.as_flattened_mut()[row] = sum(sums) * self.resistances[row];
        }
    }
}

/// Adds by halves, which suits vectors.
#[inline(always)]
fn sum(mut chunk: Chunk) -> f32 {
    for half in [8, 4, 2, 1] {
        for i in 0..half {
            chunk[i] += chunk[i + half];
        }
    }
    chunk[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        prover::{
            board::{Board, Position},
            connections::Goal,
        },
        rules::{BLACK, Hex},
    };

    #[test]
    fn the_currents_into_each_point_cancel() {
        let board = Board::<2>::of(&Hex::<2>::new(9, 8, false).unwrap());
        let at = [27, 44, 50, 12, 3]
            .into_iter()
            .fold(Position::START, Position::after);
        let mut connections = Connections::default();
        connections.search(&board, &at, BLACK, Goal::Win);
        let mut circuit = Circuit::default();
        circuit.solve(&connections, board.empty(&at), board.cells);
        let volts = circuit.volts.as_flattened();
        let mut inflows = vec![0.0; circuit.through.len()];
        for wire in &circuit.wires {
            let [a, b] = wire.ends.map(usize::from);
            let current = wire.conductance * (volts[a] - volts[b]);
            inflows[a] -= current;
            inflows[b] += current;
        }
        let sink = inflows.pop().unwrap();
        let source = inflows.pop().unwrap();
        assert!(inflows.iter().all(|inflow| inflow.abs() < 2.0 * LEAK));
        assert!(sink > 1.0 && (source + sink).abs() < 0.01);
        assert!((circuit.total - sink).abs() < LEAK);
    }
}
