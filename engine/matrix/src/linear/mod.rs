//! Exact linear programming.
//!
//! A large program is solved in floating point first, but only to guess which constraints bind. The
//! solutions of the program and its dual are then found exactly, and accepted if they prove each
//! other optimal. If they do not, the exact simplex method starts from the beginning.

mod guess;
mod lifting;

use std::cmp::Ordering;

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use rayon::prelude::*;

use super::{Mix, dictionary::Dictionary, grid::Grid, integers::Integers};

/// With fewer constraints or variables than this, the exact method is as quick as a guess.
const GUESS_FROM: usize = 16;

/// Basic optimal solutions of a program and its dual, each times some positive factor.
pub(super) struct Optimum {
    pub primal: Vec<BigInt>,
    dual: Vec<BigInt>,
}

/// Maximises `cx` subject to `Ax ≤ b` and `x ≥ 0`, which must be bounded, with `b ≥ 0`. The
/// tableau's first row is `0, −c`, and the others are `b, A`. If `is_shown`, it reports its
/// progress.
pub(super) fn maximise(tableau: &Grid, is_shown: bool, job: &Job) -> Result<Optimum> {
    let report = |activity: &str, fraction: f64| {
        if is_shown {
            job.progress().advance(activity, fraction);
        }
    };
    if tableau.rows.min(tableau.columns) > GUESS_FROM {
        let report_guess = |share: f64| report("solving in floating point", 0.7 * share);
        if let Some(basis) = guess::basis(tableau, &report_guess, job)? {
            report("making the solution exact", 0.7);
            if let Some(optimum) = certify(tableau, &basis, job)? {
                return Ok(optimum);
            }
        }
        report(
            "pivoting exactly, since floating point is too coarse for this game",
            0.0,
        );
    }
    pivot_exactly(tableau, job)
}

fn pivot_exactly(tableau: &Grid, job: &Job) -> Result<Optimum> {
    let mut dictionary = Dictionary::new(Integers::new(tableau));
    dictionary.maximise(job)?;
    let slacks = tableau.rows - 1;
    let variables = tableau.rows + tableau.columns - 2;
    let mut primal = vec![BigInt::ZERO; variables];
    let mut dual = vec![BigInt::ZERO; variables];
    for (variable, row) in dictionary.positive() {
        primal[variable] = dictionary.weight(row);
    }
    for (variable, price) in dictionary.prices() {
        dual[variable] = price;
    }
    dual.truncate(slacks);
    Ok(Optimum {
        primal: primal.split_off(slacks),
        dual,
    })
}

/// The optimum, if it is where the tableau's `rows` bind and only its `columns` are used.
fn certify(
    tableau: &Grid,
    [rows, columns]: &[Vec<usize>; 2],
    job: &Job,
) -> Result<Option<Optimum>> {
    let square = tableau.select(rows, columns);
    let bounds: Vec<_> = rows.iter().map(|&row| tableau.at(row, 0).clone()).collect();
    let gains: Vec<_> = columns
        .iter()
        .map(|&column| -tableau.at(0, column))
        .collect();
    let (primal, dual) = rayon::join(
        || lifting::solve(&square, &bounds, job),
        || lifting::solve(&square.transposed(), &gains, job),
    );
    let (Some((x, x_denominator)), Some((y, y_denominator))) = (primal?, dual?) else {
        return Ok(None);
    };

    let used = |row: usize| -> BigInt {
        x.iter()
            .zip(columns)
            .map(|(weight, &column)| weight * tableau.at(row, column))
            .sum()
    };
    let priced = |column: usize| -> BigInt {
        y.iter()
            .zip(rows)
            .map(|(weight, &row)| weight * tableau.at(row, column))
            .sum()
    };
    let is_primal_feasible = || {
        (1..tableau.rows)
            .into_par_iter()
            .all(|row| used(row) <= tableau.at(row, 0) * &x_denominator)
    };
    let is_dual_feasible = || {
        (1..tableau.columns)
            .into_par_iter()
            .all(|column| priced(column) >= -tableau.at(0, column) * &y_denominator)
    };
    let has_no_gap = || (used(0) * &y_denominator + priced(0) * &x_denominator).is_zero();
    let is_nonnegative = !x.iter().chain(&y).any(Signed::is_negative);
    // By weak duality, feasible solutions with equal objectives are both optimal.
    if !(is_nonnegative && is_primal_feasible() && is_dual_feasible() && has_no_gap()) {
        return Ok(None);
    }
    Ok(Some(Optimum {
        primal: scatter(x, columns, tableau.columns),
        dual: scatter(y, rows, tableau.rows),
    }))
}

/// A weight for each of the rows or columns `1..count` of a tableau: `weights` at `places`, and
/// zero elsewhere.
fn scatter(weights: Vec<BigInt>, places: &[usize], count: usize) -> Vec<BigInt> {
    let mut all = vec![BigInt::ZERO; count - 1];
    for (weight, place) in weights.into_iter().zip(places) {
        all[place - 1] = weight;
    }
    all
}

/// The sign of a zero-sum game's value to the row player, whose payoffs these are, and an extreme
/// optimal mix for each player.
pub(super) fn minimax(payoffs: &Grid, is_shown: bool, job: &Job) -> Result<(Ordering, [Mix; 2])> {
    // With positive payoffs, the column player wants the greatest total weight that holds every row
    // to 1.
    let shift = 1 - payoffs.range().0;
    let tableau = Grid::new(
        payoffs.rows + 1,
        payoffs.columns + 1,
        |row, column| match (row, column) {
            (0, _) | (_, 0) => BigInt::from(row.min(1)) - column.min(1),
            _ => payoffs.at(row - 1, column - 1) + &shift,
        },
    );
    let Optimum { primal, dual } = maximise(&tableau, is_shown, job)?;
    let [row, column] = [dual, primal].map(|weights| Mix::new(weights.into_iter().enumerate()));
    let scaled_value = column.weigh(payoffs.row(row.support()[0]));
    Ok((scaled_value.cmp(&BigInt::ZERO), [row, column]))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_guess_is_accepted_only_if_it_is_optimal() {
        let job = Job::new(Some(1)).unwrap();
        let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(1);
        for bits in [10, 60, 120] {
            let tableau = Grid::new(21, 25, |row, column| match (row, column) {
                (0, _) | (_, 0) => BigInt::from(row.min(1)) - column.min(1),
                _ => random.random_range(1..1i128 << bits).into(),
            });
            let mixes = |Optimum { primal, dual }| {
                [primal, dual].map(|all| Mix::new(all.into_iter().enumerate()))
            };
            let basis = guess::basis(&tableau, &|_| (), &job).unwrap().unwrap();
            let certified = certify(&tableau, &basis, &job).unwrap().unwrap();
            assert_eq!(
                mixes(certified),
                mixes(pivot_exactly(&tableau, &job).unwrap())
            );
            for side in 0..2 {
                for other in (1..21).filter(|other| !basis[side].contains(other)) {
                    let mut wrong = basis.clone();
                    wrong[side][0] = other;
                    assert!(certify(&tableau, &wrong, &job).unwrap().is_none());
                }
            }
        }
    }
}
