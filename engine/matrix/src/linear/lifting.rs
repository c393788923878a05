//! Solves a square system of linear equations exactly, by Dixon's method.
//!
//! The matrix is factored once, modulo a prime. Each step then finds one more digit of the solution
//! in that base, and enough digits determine its fractions. Nearly all the work is on machine
//! words.

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::grid::Grid;

/// Sums of 2^15 products of this many bits fit in 128 bits with a sign, and no game has so many
/// strategies.
const DIGIT_BITS: usize = 56;
const PRIME: i64 = (1 << DIGIT_BITS) - 5;

fn dot(first: &[i64], second: &[i64]) -> i128 {
    first
        .iter()
        .zip(second)
        .map(|(&a, &b)| i128::from(a) * i128::from(b))
        .sum()
}

fn reduce(number: i128) -> i64 {
    number.rem_euclid(PRIME.into()) as i64
}

fn residue(number: &BigInt) -> i64 {
    (number % PRIME).to_i64().unwrap_or(0).rem_euclid(PRIME)
}

/// The digit at `place` of a number's magnitude in base `2^DIGIT_BITS`, with the number's sign.
fn signed_digit(number: &BigInt, place: usize) -> i64 {
    let shifted = number.magnitude() >> (place * DIGIT_BITS);
    let low = shifted.iter_u64_digits().next().unwrap_or(0);
    let digit = (low % (1 << DIGIT_BITS)) as i64;
    if number.is_negative() { -digit } else { digit }
}

/// `LU` modulo the prime, with the rows in `order`. `L` has ones on its diagonal, which holds the
/// inverses of `U`'s.
struct Factors {
    order: Vec<usize>,
    rows: Vec<Vec<i64>>,
}

impl Factors {
    /// `None` if the matrix is singular modulo the prime.
    fn new(matrix: &Grid, job: &Job) -> Result<Option<Factors>> {
        let size = matrix.rows;
        let mut rows: Vec<Vec<_>> = (0..size)
            .map(|row| matrix.row(row).iter().map(residue).collect())
            .collect();
        let mut order: Vec<_> = (0..size).collect();
        for step in 0..size {
            job.check_stopped()?;
            let mut column = Vec::with_capacity(size);
            for (place, row) in rows.iter().enumerate() {
                column.push(reduce(
                    i128::from(row[step]) - dot(&row[..place.min(step)], &column),
                ));
            }
            let Some(pivot) = (step..size).find(|&row| column[row] != 0) else {
                return Ok(None);
            };
            rows.swap(step, pivot);
            order.swap(step, pivot);
            column.swap(step, pivot);
            let inverse = column[step].extended_gcd(&PRIME).x.rem_euclid(PRIME);
            column[step] = 1;
            for entry in column[step..].iter_mut() {
                *entry = reduce(i128::from(*entry) * i128::from(inverse));
            }
            for (row, entry) in rows.iter_mut().zip(column) {
                row[step] = entry;
            }
        }
        Ok(Some(Factors { order, rows }))
    }

    fn solve(&self, sides: &[BigInt]) -> Vec<i64> {
        let mut solution = Vec::with_capacity(sides.len());
        for (row, &place) in self.rows.iter().zip(&self.order) {
            solution.push(reduce(
                i128::from(residue(&sides[place])) - dot(row, &solution),
            ));
        }
        for (place, row) in self.rows.iter().enumerate().rev() {
            let rest = reduce(
                i128::from(solution[place]) - dot(&row[place + 1..], &solution[place + 1..]),
            );
            solution[place] = reduce(i128::from(rest) * i128::from(row[place]));
        }
        solution
    }
}

/// The solution of `matrix · x = sides` as numerators and their positive denominator, or `None` if
/// it looks singular.
pub(super) fn solve(
    matrix: &Grid,
    sides: &[BigInt],
    job: &Job,
) -> Result<Option<(Vec<BigInt>, BigInt)>> {
    let Some(factors) = Factors::new(matrix, job)? else {
        return Ok(None);
    };
    let size = matrix.rows;
    // By Cramer's rule and Hadamard's bound, no numerator or denominator is longer than this.
    let squared_length = |row: usize| {
        matrix
            .row(row)
            .iter()
            .chain([&sides[row]])
            .map(|x| x * x)
            .sum::<BigInt>()
    };
    let squared_bits: usize = (0..size)
        .map(|row| squared_length(row).bits() as usize)
        .sum();
    let bits = squared_bits / 2 + 1;
    let layers: Vec<Vec<_>> = (0..matrix.bits().div_ceil(DIGIT_BITS))
        .map(|place| {
            matrix
                .cells
                .iter()
                .map(|cell| signed_digit(cell, place))
                .collect()
        })
        .collect();

    let mut rest = sides.to_vec();
    let mut solution = vec![BigInt::ZERO; size];
    let mut modulus = BigInt::from(1);
    while modulus.bits() as usize <= 2 * bits + 2 {
        job.check_stopped()?;
        let digits = factors.solve(&rest);
        for (row, rest) in rest.iter_mut().enumerate() {
            for (place, layer) in layers.iter().enumerate() {
                *rest -= BigInt::from(dot(&layer[row * size..], &digits)) << (place * DIGIT_BITS);
            }
            *rest /= PRIME;
        }
        for (unknown, digit) in solution.iter_mut().zip(digits) {
            *unknown += &modulus * digit;
        }
        modulus *= PRIME;
    }

    // The first unknown's denominator is most of the common one, so the others cost little.
    let mut denominator = BigInt::from(1);
    for unknown in &solution {
        job.check_stopped()?;
        denominator *= denominator_of(unknown * &denominator % &modulus, &modulus, bits);
    }
    let signed = |number: BigInt| {
        if number.bits() as usize > bits {
            number - &modulus
        } else {
            number
        }
    };
    let numerators = solution
        .iter()
        .map(|unknown| signed(unknown * &denominator % &modulus))
        .collect();
    Ok((!denominator.is_zero()).then_some((numerators, denominator)))
}

/// The denominator of the one fraction with terms of at most `bits` that has this residue, by
/// Euclid's algorithm.
fn denominator_of(residue: BigInt, modulus: &BigInt, bits: usize) -> BigInt {
    let mut before = (modulus.clone(), BigInt::ZERO);
    let mut now = (residue, BigInt::from(1));
    while now.0.bits() as usize > bits {
        let (quotient, remainder) = before.0.div_rem(&now.0);
        let next = (remainder, before.1 - quotient * &now.1);
        before = std::mem::replace(&mut now, next);
    }
    now.1.abs()
}
