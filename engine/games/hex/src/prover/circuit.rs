//! Shannon's electrical model, with a wire for each virtual connection. It orders moves and decides
//! nothing.
//!
//! A voltage is put across one colour's sides. The current through a cell says how much the cell
//! matters, and the total how well the colour stands.

use super::connections::{Connections, Point};
use crate::bitboard::Bitboard;

/// Keeps the equations solvable when a point is cut off from both sides.
const LEAK: f32 = 1e-4;

/// A wire's conductance, by how many of its ends are groups or sides.
const CONDUCTANCES: [f32; 3] = [1.0, 2.0, 4.0];

struct Wire<const W: usize> {
    ends: [Point; 2],
    conductance: f32,
    /// The cells in every carrier: only they threaten the connection, and each adds to its
    /// resistance.
    weak: Bitboard<W>,
}

/// The state of one point.
#[derive(Clone, Copy)]
pub struct Flow {
    pub volts: f32,
    pub through: f32,
    /// The current in the wires that a hostile stone here would threaten.
    pub at_risk: f32,
}

/// The last circuit solved. It keeps its memory from one to the next.
#[derive(Default)]
pub struct Circuit<const W: usize> {
    /// Indexed by point.
    pub flows: Vec<Flow>,
    pub total: f32,
    wires: Vec<Wire<W>>,
    /// Each point's row, or `usize::MAX`.
    rows: Vec<usize>,
    /// The upper triangle of Kirchhoff's equations, each row followed by its right-hand side.
    matrix: Vec<f32>,
    volts: Vec<f32>,
}

impl<const W: usize> Circuit<W> {
    /// Finds the flows through the `points`, of which the last two are the sides.
    pub fn solve(&mut self, of: &Connections<W>, empty: Bitboard<W>, points: usize) {
        let source = points - 2;
        let sink = points - 1;
        self.wires.clear();
        self.rows.clear();
        self.rows.resize(points, usize::MAX);
        // Empty cells come first and in order, which keeps the matrix nearly banded.
        let mut n = 0;
        for cell in empty.members() {
            self.rows[usize::from(cell)] = n;
            n += 1;
        }
        for link in of.links() {
            let Some(weak) = link.fulls.list().iter().copied().reduce(|a, b| a & b) else {
                continue;
            };
            let stones = link.ends.iter().filter(|&&end| !empty.holds(end)).count();
            let conductance = CONDUCTANCES[stones] / (1 + weak.len()) as f32;
            self.wires.push(Wire {
                ends: link.ends,
                conductance,
                weak,
            });
            for end in link.ends.map(usize::from) {
                if end < source && self.rows[end] == usize::MAX {
                    self.rows[end] = n;
                    n += 1;
                }
            }
        }
        self.write_equations(n, source);
        self.eliminate(n);
        self.rows[source] = n;
        self.rows[sink] = n + 1;
        self.volts.extend([1.0, 0.0]);
        let volts = |row: &usize| self.volts.get(*row).copied().unwrap_or(0.0);
        self.flows.clear();
        self.flows.extend(self.rows.iter().map(|row| Flow {
            volts: volts(row),
            through: 0.0,
            at_risk: 0.0,
        }));
        for wire in &self.wires {
            let Wire {
                ends,
                conductance,
                weak,
            } = *wire;
            let [a, b] = ends.map(usize::from);
            let current = conductance * (self.flows[a].volts - self.flows[b].volts).abs();
            self.flows[a].through += current;
            self.flows[b].through += current;
            for cell in weak.members() {
                self.flows[usize::from(cell)].at_risk += current;
            }
        }
        self.total = self.flows[sink].through.max(LEAK);
    }

    /// Writes Kirchhoff's current law for the `n` points of unknown voltage.
    fn write_equations(&mut self, n: usize, source: usize) {
        let width = n + 1;
        self.matrix.clear();
        self.matrix.resize(n * width, 0.0);
        for row in 0..n {
            self.matrix[row * width + row] = LEAK;
        }
        for wire in &self.wires {
            let Wire {
                ends, conductance, ..
            } = *wire;
            // A link's ends are in order, and never both sides.
            let [a, b] = ends.map(|end| self.rows[usize::from(end)]);
            self.matrix[a * width + a] += conductance;
            if b < n {
                self.matrix[b * width + b] += conductance;
                self.matrix[a.min(b) * width + a.max(b)] -= conductance;
            } else if usize::from(ends[1]) == source {
                self.matrix[a * width + n] += conductance;
            }
        }
    }

    /// Gaussian elimination. The matrix is symmetric and diagonally dominant, so it needs no
    /// pivoting.
    fn eliminate(&mut self, n: usize) {
        let width = n + 1;
        for row in 0..n {
            let (pivot, below) = self.matrix[row * width..].split_at_mut(width);
            let inverse = 1.0 / pivot[row];
            for (other, target) in (row + 1..n).zip(below.chunks_exact_mut(width)) {
                let factor = pivot[other] * inverse;
                if factor != 0.0 {
                    for (entry, &by) in target[other..].iter_mut().zip(&pivot[other..]) {
                        *entry -= factor * by;
                    }
                }
            }
        }
        self.volts.clear();
        self.volts.resize(n, 0.0);
        for row in (0..n).rev() {
            let line = &self.matrix[row * width..][..width];
            let known: f32 = line[row + 1..n]
                .iter()
                .zip(&self.volts[row + 1..])
                .map(|(a, volts)| a * volts)
                .sum();
            self.volts[row] = (line[n] - known) / line[row];
        }
    }
}
