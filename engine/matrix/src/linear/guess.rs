//! The simplex method in floating point. Its result is only a guess, which the caller verifies
//! exactly.

use foregone_core::{job::Job, rules::Result};
use num_traits::ToPrimitive;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::grid::Grid;

/// Smaller entries are taken for rounding errors, and never pivoted on.
const LEAST_PIVOT: f64 = 1e-9;
/// Smaller gains and differences of ratios are taken for zero.
const NOISE: f64 = 1e-12;
/// The entries that a thread updates at a time.
const BLOCK: usize = 1 << 16;

/// The rows that seem to bind at the optimum, and as many columns that seem to be used. `report` is
/// told the share done.
pub(super) fn basis(
    tableau: &Grid,
    report: &dyn Fn(f64),
    job: &Job,
) -> Result<Option<[Vec<usize>; 2]>> {
    let rows = tableau.rows;
    let columns = tableau.columns;
    let width = tableau.columns + 1;
    let mut entries = scaled(tableau);
    // Variables are named for the row or, after the rows, the column that they start in.
    let mut basic: Vec<_> = (0..rows).collect();
    let mut nonbasic: Vec<_> = (rows..rows + columns).collect();
    let mut lengths = vec![1.0; width];
    let expected_pivots = 2.5 * rows.min(columns) as f64;
    for pivots in 0..20 * (rows + columns) {
        job.check_stopped()?;
        report(pivots as f64 / expected_pivots.max(1.05 * pivots as f64));
        let slope = |column: usize| entries[column].powi(2) / (1.0 + lengths[column]);
        let uphill = (1..columns).filter(|&column| entries[column] < -NOISE);
        let Some(column) = uphill.max_by(|&a, &b| slope(a).total_cmp(&slope(b))) else {
            let binding = nonbasic[1..]
                .iter()
                .copied()
                .filter(|&variable| variable < rows)
                .collect();
            let used = basic
                .iter()
                .filter_map(|variable| variable.checked_sub(rows))
                .collect();
            return Ok(Some([binding, used]));
        };
        let ratio =
            |row: usize, side: usize| entries[row * width + side] / entries[row * width + column];
        let sooner = |best: usize, row: usize| {
            let lead = ratio(best, 0).max(0.0) - ratio(row, 0).max(0.0);
            if lead > NOISE || (lead >= -NOISE && ratio(row, columns) < ratio(best, columns)) {
                row
            } else {
                best
            }
        };
        let blocking = (1..rows).filter(|row| entries[row * width + column] > LEAST_PIVOT);
        let Some(row) = blocking.reduce(sooner) else {
            break;
        };
        lengths = pivot(&mut entries, width, row, column);
        std::mem::swap(&mut basic[row], &mut nonbasic[column]);
    }
    Ok(None)
}

/// The tableau with entries of at most 1, and a last column of random bounds that breaks ties in
/// the true ones.
fn scaled(tableau: &Grid) -> Vec<f64> {
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(0);
    let width = tableau.columns + 1;
    let mut entries = Vec::with_capacity(tableau.rows * width);
    let largest = |entries: &mut dyn Iterator<Item = &f64>| {
        entries.fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most))
    };
    for row in 0..tableau.rows {
        let line: Vec<_> = tableau
            .row(row)
            .iter()
            .map(|cell| cell.to_f64().unwrap_or(f64::NAN))
            .collect();
        let scale = largest(&mut line.iter());
        entries.extend(line.iter().map(|entry| entry / scale));
        entries.push(random.random_range(1.0..2.0));
    }
    let scale = largest(&mut entries.iter().step_by(width));
    for bound in entries.iter_mut().step_by(width) {
        *bound /= scale;
    }
    entries
}

/// Returns the squared length of each column afterwards, by which the steepest edge is chosen.
fn pivot(entries: &mut [f64], width: usize, row: usize, column: usize) -> Vec<f64> {
    let line = &mut entries[row * width..][..width];
    let size = std::mem::replace(&mut line[column], 1.0);
    let divided: Vec<_> = line.iter().map(|entry| entry / size).collect();
    // The update below then leaves `divided` in the pivot's row.
    line.fill(0.0);
    line[column] = -1.0;
    let update = |block: &mut [f64]| {
        let mut lengths = vec![0.0; width];
        for line in block.chunks_exact_mut(width) {
            let factor = std::mem::take(&mut line[column]);
            for ((entry, other), length) in line.iter_mut().zip(&divided).zip(&mut lengths) {
                *entry -= factor * other;
                *length += *entry * *entry;
            }
        }
        lengths
    };
    // The sums are taken in a fixed order, so that the guess does not depend on the threads.
    let blocks: Vec<_> = entries
        .par_chunks_mut(BLOCK.div_ceil(width) * width)
        .map(update)
        .collect();
    (0..width)
        .map(|column| blocks.iter().map(|lengths| lengths[column]).sum())
        .collect()
}
