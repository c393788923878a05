//! A matrix for fraction-free pivoting. Its entries take one machine word each while they fit, and
//! more after.
//!
//! A pivot turns each entry into `(a·p − b·c) / d`, where `d` is the pivot before, and that
//! division is exact (Bareiss). So it needs no long division, and no product wider than its result:
//! modulo a power of two that holds the result, dividing by the odd part of `d` is multiplying by
//! its inverse. Each pivot bounds its results first, and takes as many words as the bound asks for,
//! so nothing can overflow.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::grid::Grid;

/// 2^64.
const WORD: f64 = 18_446_744_073_709_551_616.0;
/// Approximations read this many words, and are scaled so that the product of two is in a double's
/// range.
const APPROXIMATED_WORDS: usize = 14;
const SCALE: f64 = f64::from_bits((1023 - 448) << 52);

/// Calls a method that is compiled separately for the commonest widths, so that its loops unroll. 0
/// stands for any width.
macro_rules! by_width {
    ($integers:ident.$method:ident($($argument:expr),*)) => {
        match $integers.width {
            1 => $integers.$method::<1>($($argument),*),
            2 => $integers.$method::<2>($($argument),*),
            3 => $integers.$method::<3>($($argument),*),
            4 => $integers.$method::<4>($($argument),*),
            _ => $integers.$method::<0>($($argument),*),
        }
    };
}

#[derive(Clone)]
pub(super) struct Integers {
    pub rows: usize,
    pub columns: usize,
    /// The number of words in an entry, which is in two's complement with its lowest word first.
    width: usize,
    /// Every entry, and the divisor, is in `-2^bits..2^bits`.
    bits: usize,
    /// The entries row by row, and then the divisor: the last pivot, or 1.
    words: Vec<u64>,
}

impl Integers {
    pub fn new(grid: &Grid) -> Integers {
        let bits = grid.bits().max(1);
        let divisor = BigInt::from(1);
        let width = bits / 64 + 1;
        let mut words = vec![0; (grid.cells.len() + 1) * width];
        for (entry, cell) in words
            .chunks_exact_mut(width)
            .zip(grid.cells.iter().chain([&divisor]))
        {
            for (word, digit) in entry.iter_mut().zip(cell.iter_u64_digits()) {
                *word = digit;
            }
            if *cell < BigInt::ZERO {
                negate(entry);
            }
        }
        Integers {
            rows: grid.rows,
            columns: grid.columns,
            width,
            bits,
            words,
        }
    }

    fn entry(&self, (row, column): (usize, usize)) -> &[u64] {
        &self.words[(row * self.columns + column) * self.width..][..self.width]
    }

    /// The row and column at which the divisor can be read like an entry.
    pub fn divisor(&self) -> (usize, usize) {
        (self.rows, 0)
    }

    pub fn sign(&self, place: (usize, usize)) -> Ordering {
        let entry = self.entry(place);
        if fill(entry) != 0 {
            Ordering::Less
        } else if entry.iter().any(|&word| word != 0) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    pub fn big(&self, place: (usize, usize)) -> BigInt {
        match self.entry(place) {
            &[word] => BigInt::from(word as i64),
            entry => {
                let bytes: Vec<_> = entry.iter().flat_map(|word| word.to_le_bytes()).collect();
                BigInt::from_signed_bytes_le(&bytes)
            }
        }
    }

    /// Compares the product of the first two entries with that of the last two.
    pub fn compare_products(&self, places: [(usize, usize); 4]) -> Ordering {
        if self.bits < 64 {
            let [a, b, c, d] = places.map(|place| i128::from(self.entry(place)[0] as i64));
            return (a * b).cmp(&(c * d));
        }
        let [a, b, c, d] = places.map(|place| self.big(place));
        (a * b).cmp(&(c * d))
    }

    /// A measure of the time that a pivot takes.
    pub fn cost(&self) -> f64 {
        (self.rows * self.columns * (4 + self.width * self.width)) as f64
    }

    pub fn bytes(&self) -> u64 {
        8 * self.words.len() as u64
    }

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Integers {
        by_width!(self.select_at(rows, columns))
    }

    fn select_at<const WIDTH: usize>(&self, rows: &[usize], columns: &[usize]) -> Integers {
        let width = if WIDTH == 0 { self.width } else { WIDTH };
        let mut words = Vec::with_capacity((rows.len() * columns.len() + 1) * width);
        for &row in rows {
            for &column in columns.iter() {
                words.extend_from_slice(&self.entry((row, column))[..width]);
            }
        }
        words.extend_from_slice(self.entry(self.divisor()));
        Integers {
            rows: rows.len(),
            columns: columns.len(),
            words,
            ..*self
        }
    }

    /// Sets each entry of the first row to the divisor.
    pub fn level_first_row(&mut self) {
        let divisor = self.words.len() - self.width;
        for column in 0..self.columns {
            self.words.copy_within(divisor.., column * self.width);
        }
    }

    /// The matrix after a pivot on an entry that is not zero, with only its first `columns`
    /// columns.
    pub fn pivot(&self, place: (usize, usize), columns: usize) -> Integers {
        // A numerator is at most 2^(2·bits + 1), and the divisor at least 2^(length − 1). The
        // quotient appears still multiplied by the divisor's power of two, and takes a bit for its
        // sign.
        let divisor = self.entry(self.divisor());
        let width = (2 * self.bits + 4 - bit_length(divisor, self.width) + trailing_zeros(divisor))
            .div_ceil(64);
        if width == self.width {
            return by_width!(self.pivot_at(place, columns));
        }
        let resized = self.resized(width);
        by_width!(resized.pivot_at(place, columns))
    }

    fn resized(&self, width: usize) -> Integers {
        let mut words = Vec::with_capacity(self.words.len() / self.width * width);
        for entry in self.words.chunks_exact(self.width) {
            words.extend(
                (0..width).map(|place| entry.get(place).copied().unwrap_or_else(|| fill(entry))),
            );
        }
        Integers {
            width,
            words,
            ..*self
        }
    }

    fn pivot_at<const WIDTH: usize>(
        &self,
        (pivot_row, pivot_column): (usize, usize),
        columns: usize,
    ) -> Integers {
        let width = if WIDTH == 0 { self.width } else { WIDTH };
        let pivot = &self.entry((pivot_row, pivot_column))[..width];
        let divisor = &self.entry(self.divisor())[..width];
        let shift = trailing_zeros(divisor);
        let end = self.rows * columns * width;
        // The scratch space follows the entries, to save an allocation.
        let mut words = vec![0; end + 3 * width];
        let (entries, scratch) = words.split_at_mut(end);
        let (inverse, scratch) = scratch.split_at_mut(width);
        let (own_factor, scratch) = scratch.split_at_mut(width);
        let other_factor = &mut scratch[..width];
        // With `d` the odd part of the divisor, set `own_factor` to `pivot / d` and `inverse` to
        // `−1 / d`.
        own_factor.copy_from_slice(divisor);
        shift_right(own_factor, shift);
        invert(inverse, own_factor, other_factor);
        own_factor.fill(0);
        add_product(own_factor, pivot, inverse);
        negate(inverse);

        let line = |row: usize| &self.words[row * self.columns * width..][..columns * width];
        for (row, new_line) in entries.chunks_exact_mut(columns * width).enumerate() {
            let crossing = &self.entry((row, pivot_column))[..width];
            if row == pivot_row {
                new_line.copy_from_slice(line(row));
            } else {
                other_factor.fill(0);
                add_product(other_factor, crossing, inverse);
                let old = line(row)
                    .chunks_exact(width)
                    .zip(line(pivot_row).chunks_exact(width));
                for (new, (own, other)) in new_line.chunks_exact_mut(width).zip(old) {
                    add_product(new, own, own_factor);
                    add_product(new, other, other_factor);
                    shift_right(new, shift);
                }
            }
            match new_line.chunks_exact_mut(width).nth(pivot_column) {
                Some(new) if row == pivot_row => new.copy_from_slice(divisor),
                Some(new) => {
                    new.copy_from_slice(crossing);
                    negate(new);
                }
                None => {}
            }
        }
        words.truncate(end);
        words.extend_from_slice(pivot);
        Integers {
            rows: self.rows,
            columns,
            width,
            bits: bit_length(&words, width),
            words,
        }
    }

    /// The entries as doubles, all on one scale. Each has the right sign, and is either infinite or
    /// within 1e-14 of its size.
    pub fn approximate(&self) -> Vec<f64> {
        by_width!(self.approximate_at())
    }

    fn approximate_at<const WIDTH: usize>(&self) -> Vec<f64> {
        let width = if WIDTH == 0 { self.width } else { WIDTH };
        let unread = if WIDTH == 0 {
            (self.bits / 64 + 1).saturating_sub(APPROXIMATED_WORDS)
        } else {
            0
        };
        self.words
            .chunks_exact(width)
            .map(|entry| approximate_entry::<WIDTH>(entry, unread))
            .collect()
    }
}

/// An entry as a scaled double, ignoring its lowest `unread` words. It is infinite if that loses
/// too much precision.
#[inline(always)]
fn approximate_entry<const WIDTH: usize>(entry: &[u64], unread: usize) -> f64 {
    if WIDTH == 1 {
        return entry[0] as i64 as f64 * SCALE;
    }
    let fill = fill(entry);
    let size = entry[unread..]
        .iter()
        .rev()
        .fold(0.0, |sum, word| sum * WORD + (word ^ fill) as f64);
    let is_lost = unread > 0 && size < WORD && entry.iter().any(|&word| word != 0);
    let size = if is_lost {
        f64::INFINITY
    } else {
        (size + (fill & 1) as f64) * SCALE
    };
    f64::from_bits(size.to_bits() | fill << 63)
}

/// The word that extends a number upwards: all ones if it is negative.
#[inline(always)]
fn fill(number: &[u64]) -> u64 {
    (number[number.len() - 1] as i64 >> 63) as u64
}

/// The least `n` such that each of these numbers is in `-2^n..2^n`.
#[inline(always)]
fn bit_length(numbers: &[u64], width: usize) -> usize {
    for place in (0..width).rev() {
        let used = numbers
            .chunks_exact(width)
            .fold(0, |used, number| used | (number[place] ^ fill(number)));
        if let Some(highest) = used.checked_ilog2() {
            return 64 * place + highest as usize + 1;
        }
    }
    0
}

/// How many times 2 divides a number that is not zero.
#[inline(always)]
fn trailing_zeros(number: &[u64]) -> usize {
    number
        .iter()
        .position(|&word| word != 0)
        .map_or(0, |place| {
            64 * place + number[place].trailing_zeros() as usize
        })
}

#[inline(always)]
fn negate(number: &mut [u64]) {
    let mut carry = true;
    for word in number {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

#[inline(always)]
fn shift_right(number: &mut [u64], shift: usize) {
    let fill = fill(number);
    let width = number.len();
    if shift >= 64 {
        number.copy_within(shift / 64.., 0);
        number[width - shift / 64..].fill(fill);
    }
    for place in 0..width {
        let above = number.get(place + 1).copied().unwrap_or(fill);
        number[place] =
            ((u128::from(above) << 64 | u128::from(number[place])) >> (shift % 64)) as u64;
    }
}

/// Adds `number · times` to `sum`. Like the functions below, it works modulo the width of its first
/// argument.
#[inline(always)]
fn add_multiple(sum: &mut [u64], number: &[u64], times: u64) {
    let mut carry = 0;
    for (word, &other) in sum.iter_mut().zip(number) {
        (*word, carry) = other.carrying_mul_add(times, *word, carry);
    }
}

#[inline(always)]
fn add_product(sum: &mut [u64], first: &[u64], second: &[u64]) {
    for (place, &times) in first.iter().enumerate() {
        add_multiple(&mut sum[place..], second, times);
    }
}

/// Finds the inverse of an odd number a word at a time, each chosen to clear a word of
/// `odd·inverse − 1`.
#[inline(always)]
fn invert(inverse: &mut [u64], odd: &[u64], rest: &mut [u64]) {
    // The first guess is right to 5 bits, and each of Newton's steps doubles that.
    let mut lowest = odd[0].wrapping_mul(3) ^ 2;
    for _ in 0..4 {
        lowest = lowest.wrapping_mul(2u64.wrapping_sub(lowest.wrapping_mul(odd[0])));
    }
    rest.fill(u64::MAX);
    for (place, word) in inverse.iter_mut().enumerate() {
        *word = rest[place].wrapping_neg().wrapping_mul(lowest);
        add_multiple(&mut rest[place..], odd, *word);
    }
}
