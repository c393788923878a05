//! A simplex dictionary: one feasible basis of the polytope `Ax ≤ b, x ≥ 0`.
//!
//! Row `i` is the equation `divisor · basic[i] + Σ entry[i][j] · nonbasic[j] = entry[i][0]`. Row 0
//! is the same equation for the objective, which is maximised. Ties are broken lexicographically,
//! as if constraint `i` were perturbed by `ε^i`. That makes the polytope simple, so no sequence of
//! improving pivots can cycle, however degenerate the game.

use std::cmp::Ordering;

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;

use super::integers::Integers;

/// If two approximate products differ by this fraction of their size, the exact products are in the
/// same order.
const MARGIN: f64 = 1e-12;

/// A row and a column.
pub(super) type Pivot = (usize, usize);

#[derive(Clone)]
pub(super) struct Dictionary {
    exact: Integers,
    /// The entries in floating point. They decide nearly every comparison, and `exact` decides the
    /// rest.
    approximate: Vec<f64>,
    /// The basic variable of each row. The first element is unused.
    basic: Vec<usize>,
    /// The nonbasic variable of each column. The first element is unused.
    nonbasic: Vec<usize>,
}

impl Dictionary {
    /// Numbers the variables from 0: those of the rows, and then those of the columns. No `b` may
    /// be negative.
    pub fn new(exact: Integers) -> Dictionary {
        let basic = (0..exact.rows).map(|row| row.wrapping_sub(1)).collect();
        let nonbasic = (0..exact.columns)
            .map(|column| (exact.rows + column).wrapping_sub(2))
            .collect();
        Dictionary {
            approximate: exact.approximate(),
            exact,
            basic,
            nonbasic,
        }
    }

    fn rows(&self) -> std::ops::Range<usize> {
        1..self.exact.rows
    }

    fn columns(&self) -> std::ops::Range<usize> {
        1..self.exact.columns
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.approximate[row * self.exact.columns + column]
    }

    pub fn cost(&self) -> f64 {
        self.exact.cost()
    }

    pub fn bytes(&self) -> u64 {
        self.exact.bytes() + 8 * self.approximate.len() as u64
    }

    /// The number of edges that leave this basis. Their columns count from 1.
    pub fn edges(&self) -> usize {
        self.columns().len()
    }

    /// A key that identifies the basis: the basic or the nonbasic variables, whichever are fewer,
    /// sorted.
    pub fn basis(&self) -> Vec<usize> {
        let variables = if self.nonbasic.len() < self.basic.len() {
            &self.nonbasic
        } else {
            &self.basic
        };
        let mut fewer = variables[1..].to_vec();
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

    /// The nonbasic variables, each with its reduced cost, times the same factor as in
    /// [`Self::weight`].
    pub fn prices(&self) -> impl Iterator<Item = (usize, BigInt)> {
        self.columns()
            .map(|column| (self.nonbasic[column], self.exact.big((0, column))))
    }

    /// The sign of the determinant of these two rows and two columns.
    #[inline(always)]
    fn minor(&self, [top, bottom]: [usize; 2], [left, right]: [usize; 2]) -> Ordering {
        let diagonal = self.at(top, left) * self.at(bottom, right);
        let antidiagonal = self.at(bottom, left) * self.at(top, right);
        if (diagonal - antidiagonal).abs() > MARGIN * (diagonal.abs() + antidiagonal.abs()) {
            return if diagonal < antidiagonal {
                Ordering::Less
            } else {
                Ordering::Greater
            };
        }
        self.exact
            .compare_products([(top, left), (bottom, right), (bottom, left), (top, right)])
    }

    /// Whether the variable of `row` reaches zero before that of `rival`, as the variable of
    /// `column` grows.
    #[inline(always)]
    fn blocks_first(&self, row: usize, rival: usize, column: usize) -> bool {
        self.minor([row, rival], [0, column])
            .then_with(|| self.break_tie(row, rival, column))
            .is_lt()
    }

    /// Orders two rows that tie in the ratio test. The least variable whose perturbation tells them
    /// apart decides.
    #[inline(always)]
    fn break_tie(&self, row: usize, rival: usize, column: usize) -> Ordering {
        let mut deciding = self.basic[row].min(self.basic[rival]);
        let mut order = self.basic[rival].cmp(&self.basic[row]);
        for other in self.columns().filter(|&other| other != column) {
            if self.nonbasic[other] < deciding {
                let sign = self.minor([row, rival], [other, column]);
                if sign.is_ne() {
                    deciding = self.nonbasic[other];
                    order = sign;
                }
            }
        }
        order
    }

    /// The pivot that the minimum ratio test picks in a column. A bounded polytope always has one.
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
        let mut nonbasic = self.nonbasic.clone();
        std::mem::swap(&mut basic[row], &mut nonbasic[column]);
        Dictionary {
            approximate: exact.approximate(),
            exact,
            basic,
            nonbasic,
        }
    }

    /// The pivots to this basis's children in Avis and Fukuda's reverse search. They are the pivots
    /// that the simplex method would undo under Bland's rule, which takes the least variable that
    /// raises the objective. They form a spanning tree of the bases, rooted at the optimum.
    pub fn children(&self) -> impl Iterator<Item = Pivot> {
        self.columns()
            .filter(|&column| self.at(0, column) > 0.0)
            .filter_map(|column| self.edge(column))
            .filter(|&pivot| self.is_reverse_pivot(pivot))
    }

    /// Whether no variable less than the one that leaves would raise the objective after a pivot.
    #[inline]
    fn is_reverse_pivot(&self, (row, column): Pivot) -> bool {
        self.columns()
            .filter(|&other| other != column && self.nonbasic[other] < self.basic[row])
            .all(|other| self.minor([0, row], [other, column]).is_ge())
    }

    /// Whether this is the lexicographically least basis of its vertex. A degenerate vertex has
    /// several bases, and this holds for exactly one of them.
    pub fn is_lex_min(&self) -> bool {
        let has_no_lesser_pivot = |row: usize| {
            self.columns().all(|column| {
                self.nonbasic[column] > self.basic[row] || self.at(row, column) == 0.0
            })
        };
        self.rows()
            .filter(|&row| self.at(row, 0) == 0.0)
            .all(has_no_lesser_pivot)
    }

    /// The squared slope of a column's edge, with `row` as the objective.
    fn slope(&self, row: usize, column: usize) -> f64 {
        let squared_length: f64 = self
            .rows()
            .map(|other| self.at(other, column).powi(2))
            .sum();
        self.at(row, column).powi(2) / squared_length
    }

    /// Pivots along the steepest edge among the columns that `is_uphill` accepts, with `row` as the
    /// objective. Returns whether there was one.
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
        let steepest = self
            .columns()
            .filter(|&column| is_uphill(self, column))
            .map(|column| (self.slope(row, column), column))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let Some(pivot) = steepest.and_then(|(_, column)| self.edge(column)) else {
            return Ok(false);
        };
        *self = self.pivot(pivot);
        Ok(true)
    }

    /// Pivots to an optimal basis.
    pub fn maximise(&mut self, job: &Job) -> Result<()> {
        while self.climb(0, |here, column| here.at(0, column) < 0.0, job)? {}
        Ok(())
    }

    /// The face on which these variables are zero, or `None` if it is empty. Returns the root of
    /// its search tree, whose variables are renumbered, and the number that each of them has here.
    pub fn face(mut self, zeros: &[usize], job: &Job) -> Result<Option<(Dictionary, Vec<usize>)>> {
        let mut is_fixed = vec![false; self.basic.len() + self.nonbasic.len()];
        for &variable in zeros {
            while let Some(row) = self.rows().find(|&row| self.basic[row] == variable) {
                let lowers_variable = |here: &Self, column: usize| {
                    !is_fixed[here.nonbasic[column]] && here.at(row, column) > 0.0
                };
                if self.climb(row, lowers_variable, job)? {
                    continue;
                }
                if self.at(row, 0) > 0.0 {
                    return Ok(None);
                }
                // The variable is zero. Fix every variable that would raise it, so that it stays
                // zero.
                for column in self.columns() {
                    is_fixed[self.nonbasic[column]] |= self.at(row, column) < 0.0;
                }
                break;
            }
            is_fixed[variable] = true;
        }
        let rows: Vec<_> = (0..self.exact.rows).collect();
        let mut columns = vec![0];
        columns.extend(
            self.columns()
                .filter(|&column| !is_fixed[self.nonbasic[column]]),
        );
        let mut exact = self.exact.select(&rows, &columns);
        // Make every nonbasic variable lower the objective, so that this basis is the only optimum.
        exact.level_first_row();
        let mut variables = self.basic[1..].to_vec();
        variables.extend(columns[1..].iter().map(|&column| self.nonbasic[column]));
        Ok(Some((Dictionary::new(exact), variables)))
    }
}
