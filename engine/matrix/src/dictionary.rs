//! A corner of the polytope `Ax ≤ b, x ≥ 0`, as the simplex method sees it.
//!
//! Row `i` says `divisor · basic[i] + Σ entry[i][j] · free[j] = entry[i][0]`, and row 0 says the same of the objective,
//! which is to be raised. Ties are broken lexicographically, as if constraint `i` were loosened by `ε^i`. That makes the
//! polytope simple, so no sequence of improving pivots can cycle, however degenerate the game.

use std::cmp::Ordering;

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;

use super::integers::Integers;

/// Products of approximations that differ by this share of their size are surely in the right order.
const MARGIN: f64 = 1e-12;

/// A row and a column.
pub(super) type Pivot = (usize, usize);

#[derive(Clone)]
pub(super) struct Dictionary {
    exact: Integers,
    /// Decides nearly every comparison. What it leaves in doubt goes to `exact`.
    rough: Vec<f64>,
    /// The variable of each row, and that of each column. The first of each is unused.
    basic: Vec<usize>,
    free: Vec<usize>,
}

impl Dictionary {
    /// Numbers the variables from 0: those of the rows, and then those of the columns. No `b` may be negative.
    pub fn new(exact: Integers) -> Dictionary {
        let basic = (0..exact.rows).map(|row| row.wrapping_sub(1)).collect();
        let free = (0..exact.columns)
            .map(|column| (exact.rows + column).wrapping_sub(2))
            .collect();
        Dictionary {
            rough: exact.approximate(),
            exact,
            basic,
            free,
        }
    }

    fn rows(&self) -> std::ops::Range<usize> {
        1..self.exact.rows
    }

    fn columns(&self) -> std::ops::Range<usize> {
        1..self.exact.columns
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.rough[row * self.exact.columns + column]
    }

    pub fn cost(&self) -> f64 {
        self.exact.cost()
    }

    pub fn bytes(&self) -> u64 {
        self.exact.bytes() + 8 * self.rough.len() as u64
    }

    /// How many edges leave it. Their columns count from 1.
    pub fn edges(&self) -> usize {
        self.columns().len()
    }

    /// What tells it from the other corners.
    pub fn basis(&self) -> Vec<usize> {
        let mut fewer = if self.free.len() < self.basic.len() {
            &self.free
        } else {
            &self.basic
        }[1..]
            .to_vec();
        fewer.sort_unstable();
        fewer
    }

    /// The variables that are not zero here, each with its row.
    pub fn positive(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows()
            .filter(|&row| self.at(row, 0) > 0.0)
            .map(|row| (self.basic[row], row))
    }

    /// The value of a row's variable, times a factor that is the same for all.
    pub fn weight(&self, row: usize) -> BigInt {
        self.exact.big((row, 0))
    }

    /// The free variables, each with what a unit of it takes from the objective, times that same factor.
    pub fn prices(&self) -> impl Iterator<Item = (usize, BigInt)> {
        self.columns()
            .map(|column| (self.free[column], self.exact.big((0, column))))
    }

    /// The sign of the determinant of these two rows and two columns.
    #[inline(always)]
    fn minor(&self, [top, bottom]: [usize; 2], [left, right]: [usize; 2]) -> Ordering {
        let falling = self.at(top, left) * self.at(bottom, right);
        let rising = self.at(bottom, left) * self.at(top, right);
        if (falling - rising).abs() > MARGIN * (falling.abs() + rising.abs()) {
            return if falling < rising {
                Ordering::Less
            } else {
                Ordering::Greater
            };
        }
        self.exact
            .compare_products([(top, left), (bottom, right), (bottom, left), (top, right)])
    }

    /// Whether the variable of `row` reaches zero before that of `rival`, as the variable of `column` grows.
    #[inline(always)]
    fn blocks_first(&self, row: usize, rival: usize, column: usize) -> bool {
        let loosened = || {
            let mut first = (
                self.basic[row].min(self.basic[rival]),
                self.basic[rival].cmp(&self.basic[row]),
            );
            for other in self.columns().filter(|&other| other != column) {
                if self.free[other] < first.0 {
                    let order = self.minor([row, rival], [other, column]);
                    first = if order.is_eq() {
                        first
                    } else {
                        (self.free[other], order)
                    };
                }
            }
            first.1
        };
        self.minor([row, rival], [0, column])
            .then_with(loosened)
            .is_lt()
    }

    /// The pivot at the far end of a column's edge. In a bounded polytope there is one.
    pub fn edge(&self, column: usize) -> Option<Pivot> {
        let blocking = self.rows().filter(|&row| self.at(row, column) > 0.0);
        let row = blocking.reduce(|best, row| {
            if self.blocks_first(row, best, column) {
                row
            } else {
                best
            }
        })?;
        Some((row, column))
    }

    pub fn pivot(&self, (row, column): Pivot) -> Dictionary {
        let exact = self.exact.pivot((row, column), self.exact.columns);
        let mut basic = self.basic.clone();
        let mut free = self.free.clone();
        std::mem::swap(&mut basic[row], &mut free[column]);
        Dictionary {
            rough: exact.approximate(),
            exact,
            basic,
            free,
        }
    }

    /// The pivots that the simplex method would undo, if it always took the least variable that raises the objective.
    /// They form a tree of all the corners, whose root is the optimum (Avis and Fukuda's reverse search).
    pub fn children(&self) -> impl Iterator<Item = Pivot> {
        let is_undone = |&(row, column): &Pivot| {
            let lesser = self
                .columns()
                .filter(|&other| other != column && self.free[other] < self.basic[row]);
            lesser
                .into_iter()
                .all(|other| self.minor([0, row], [other, column]).is_ge())
        };
        self.columns()
            .filter(|&column| self.at(0, column) > 0.0)
            .filter_map(|column| self.edge(column))
            .filter(is_undone)
    }

    /// Several corners of the loosened polytope may be one vertex of the true one. This holds for just one of them:
    /// that whose basis is lexicographically least.
    pub fn is_first_at_vertex(&self) -> bool {
        self.rows()
            .filter(|&row| self.at(row, 0) == 0.0)
            .all(|row| {
                self.columns().all(|column| {
                    self.free[column] > self.basic[row] || self.at(row, column) == 0.0
                })
            })
    }

    /// Pivots along the steepest of these columns' edges, as `row` measures them. Returns whether there was one.
    fn climb(
        &mut self,
        row: usize,
        is_uphill: impl Fn(&Self, usize) -> bool,
        job: &Job,
    ) -> Result<bool> {
        job.check_stopped()?;
        if 3 * self.bytes() > job.usable_memory() {
            return Err(job.out_of_memory("a linear program"));
        }
        let slope = |column: usize| {
            self.at(row, column).powi(2)
                / self
                    .rows()
                    .map(|other| self.at(other, column).powi(2))
                    .sum::<f64>()
        };
        let slopes = self
            .columns()
            .filter(|&column| is_uphill(self, column))
            .map(|column| (slope(column), column));
        let pivot = slopes
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .and_then(|(_, column)| self.edge(column));
        Ok(pivot.map(|pivot| *self = self.pivot(pivot)).is_some())
    }

    /// Moves to where the objective is greatest.
    pub fn maximise(&mut self, job: &Job) -> Result<()> {
        while self.climb(0, |here, column| here.at(0, column) < 0.0, job)? {}
        Ok(())
    }

    /// The face on which these variables are zero, unless it is empty: the root of its tree, whose variables are
    /// numbered afresh, and what each of them was numbered here.
    pub fn face(mut self, zeros: &[usize], job: &Job) -> Result<Option<(Dictionary, Vec<usize>)>> {
        let mut is_fixed = vec![false; self.basic.len() + self.free.len()];
        for &variable in zeros {
            while let Some(row) = self.rows().find(|&row| self.basic[row] == variable) {
                if self.climb(
                    row,
                    |here, column| !is_fixed[here.free[column]] && here.at(row, column) > 0.0,
                    job,
                )? {
                    continue;
                }
                if self.at(row, 0) > 0.0 {
                    return Ok(None);
                }
                // It is zero, and stays so as long as nothing moves that would raise it.
                for column in self.columns() {
                    is_fixed[self.free[column]] |= self.at(row, column) < 0.0;
                }
                break;
            }
            is_fixed[variable] = true;
        }
        let columns: Vec<_> = [0]
            .into_iter()
            .chain(self.columns().filter(|&at| !is_fixed[self.free[at]]))
            .collect();
        let mut exact = self
            .exact
            .select(&(0..self.exact.rows).collect::<Vec<_>>(), &columns);
        // Every free variable now lowers the objective, so this corner is the one optimum.
        exact.level_first_row();
        let names = self.basic[1..]
            .iter()
            .copied()
            .chain(columns[1..].iter().map(|&column| self.free[column]));
        Ok(Some((Dictionary::new(exact), names.collect())))
    }
}
